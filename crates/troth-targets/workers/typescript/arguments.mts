// Builds functions that turn wire values into what the code declares.

import { contextMaker } from "./context.mjs";
import { alternatives, type Declared, isAbsence, type Member, optionFor, part, tagOf, union, UNKNOWN } from "./declared.mjs";
import { mentions } from "./modules.mjs";
import { Blocked, OutOfRange } from "./problems.mjs";
import type { Results } from "./results.mjs";
import { conversion, same } from "./scalars.mjs";
import { counterpart, describe, isPlain, plain, shapes, spellings, tyingKnots } from "./spec.mjs";
import type { Convert, EnumShape, Field, RecordShape, Shape, Variant } from "./spec.mjs";

/** A property or parameter, and how to get it from the array of wire values. */
type Filling = { name: string; place: number; convert: Convert };

function mismatch(shape: Shape, declared: Declared): never {
  throw new Blocked(`the spec's ${describe(shape)} cannot be passed as ${declared.name}`);
}

/** Where no type says, a field is in camel case, unless the source only ever spells it as the spec does. */
function undeclaredName(name: string): string {
  const camel = name.replace(/(?<=[^_])_+(.)/g, (_, letter) => letter.toUpperCase());
  return camel !== name && mentions(name) && !mentions(camel) ? name : camel;
}

function assigning(fillings: Filling[], start: () => any): Convert {
  return (values) => {
    const object = start();
    for (const { name, place, convert } of fillings) {
      const value = convert(values[place]);
      if (value !== undefined) object[name] = value;
    }
    return object;
  };
}

const isMethod = (member: Member) => member.declared().is === "function";
const constructorOf = (declared: Declared) => declared.members.find((member) => member.name === "constructor")?.declared();

export class Arguments {
  private readonly tied = tyingKnots();

  constructor(private readonly isTolerant: boolean, private readonly results: Results) {}

  /** Turns one call's wire values into its argument list. */
  forCall(callee: string, signature: Declared, parameters: Field[]): (values: unknown[]) => unknown[] {
    const slots = signature.members;
    const last = slots.length - 1;
    const holder = alternatives(slots[last]?.declared() ?? UNKNOWN).find((option) => !isAbsence(option)) ?? UNKNOWN;
    const named = parameters.slice(last);
    const isRecord = named.length === 1 && ["record", "enum", "option", "map", "context"].includes(shapes[named[0].shape].kind);
    const isDestructured = holder.is === "unknown" && slots[last]?.name === "" && named.length > 1;
    // A last parameter such as `{ seats, at }: Options` takes the remaining arguments by name.
    if (named.length > 0 && !isRecord && (holder.is === "object" || isDestructured)) {
      const leading = this.inOrder(callee, slots.slice(0, last), parameters.slice(0, last).map(({ shape }) => shape), false);
      const options = this.record({ kind: "record", name: `the parameters of ${callee}`, fields: named }, holder);
      return (values) => [...leading(values.slice(0, last)), options(values.slice(last))];
    }
    return this.inOrder(callee, slots, parameters.map(({ shape }) => shape), signature.is !== "function" || signature.rest === true);
  }

  private inOrder(callee: string, slots: Member[], items: number[], isOpen: boolean): Convert {
    if (items.length > slots.length && !isOpen) {
      throw new Blocked(`${callee} takes ${slots.length} values, and the spec has ${items.length}`);
    }
    this.requireAll(callee, slots.slice(items.length));
    const converts = items.map((item, place) => this.member(callee, item, slots[place]));
    return (values) => {
      for (let place = 0; place < converts.length; place++) values[place] = converts[place](values[place]);
      return values;
    };
  }

  private requireAll(holder: string, unfilled: Member[]): void {
    const mayBeLeftOut = (member: Member) => alternatives(member.declared()).some(({ name }) => name === "undefined");
    const needed = unfilled.find((member) => !member.optional && member.declared().is !== "unknown" && !mayBeLeftOut(member));
    if (needed) throw new Blocked(`${holder} needs \`${needed.name}\`, which the spec does not have`);
  }

  private member(holder: string, index: number, member: Member | undefined): Convert {
    try {
      return this.convert(index, member?.declared() ?? UNKNOWN, member?.optional);
    } catch (cause) {
      throw cause instanceof Blocked ? new Blocked(`\`${member?.name}\` of ${holder}: ${cause.message}`) : cause;
    }
  }

  private convert(index: number, declared: Declared, isOptional = false): Convert {
    const shape = shapes[index];
    if (shape.kind === "context") return contextMaker(shape, declared, this.results, (result, returned) => this.convert(result, returned));
    if (shape.kind === "option") return this.option(shape.item, declared, isOptional);
    const options = alternatives(declared).filter((option) => !isAbsence(option));
    if (shape.kind === "enum") return this.tied(`${index} ${declared.name}`, () => this.enumeration(shape, options, declared.name));
    if (!("item" in shape || "key" in shape || "items" in shape || "fields" in shape)) {
      return conversion(shape.kind, declared, this.isTolerant) ?? mismatch(shape, declared);
    }
    const causes = [];
    for (const option of options) {
      try {
        return this.composite(index, option);
      } catch (cause) {
        if (!(cause instanceof Blocked)) throw cause;
        causes.push(cause.message);
      }
    }
    return causes.length > 0 ? raise(new Blocked(causes.join("; "))) : mismatch(shape, declared);
  }

  private option(item: number, declared: Declared, isOptional: boolean): Convert {
    const present = this.convert(item, declared);
    const names = alternatives(declared).map((option) => (isAbsence(option) || option.is === "unknown" ? option.name : ""));
    if (isOptional || names.includes("undefined") || names.includes("unknown")) {
      return (value) => (value === null ? undefined : present(value));
    }
    if (names.includes("null")) return (value) => (value === null ? null : present(value));
    return (value) => (value === null ? raise(new OutOfRange(`${declared.name} cannot hold None`)) : present(value));
  }

  private composite(index: number, declared: Declared): Convert {
    const shape = shapes[index];
    const is = (...kinds: Declared["is"][]) => declared.is === "unknown" || kinds.includes(declared.is);
    if (shape.kind === "record") return this.tied(`${index} ${declared.name}`, () => this.record(shape, declared));
    if ("item" in shape && is("array", "set")) {
      const item = this.convert(shape.item, part(declared, 0));
      const items: Convert = item === same ? same : (values) => values.map((value: unknown) => item(value));
      return (shape.kind === "set" ? is("set") : declared.is === "set") ? (values) => new Set(items(values)) : items;
    }
    if (shape.kind === "map" && is("map", "dictionary")) {
      const [key, value] = [this.convert(shape.key, part(declared, 0)), this.convert(shape.value, part(declared, 1))];
      const pairs: Convert = (entries) => entries.map((entry: unknown[]) => [key(entry[0]), value(entry[1])]);
      const isObject = shapes[shape.key].kind === "string" ? is("dictionary") : declared.is === "dictionary";
      return isObject ? (entries) => Object.fromEntries(pairs(entries)) : (entries) => new Map(pairs(entries));
    }
    if (shape.kind === "tuple" && is("tuple", "array")) {
      const parts = declared.is === "tuple" ? declared.parts : shape.items.map(() => () => part(declared, 0));
      const slots = parts.map((one, place) => ({ name: String(place), declared: one, optional: false }));
      return this.inOrder("the tuple", slots, shape.items, false);
    }
    return mismatch(shape, declared);
  }

  private record(shape: RecordShape, declared: Declared): Convert {
    if (declared.is === "class") return this.instance(shape, declared);
    if (!["object", "unknown", "dictionary"].includes(declared.is)) mismatch(shape, declared);
    const isOpen = declared.is !== "object" || declared.rest === true;
    const tag = tagOf(declared);
    const isTagged = tag !== undefined && !counterpart([tag.name], shape.fields.map(({ name }) => name));
    const members = declared.members.filter((member) => !(isTagged && member.name === tag.name));
    return assigning(this.byName(shape, declared.name, members, isOpen), isTagged ? () => ({ [tag.name]: tag.literal.value }) : () => ({}));
  }

  private byName(shape: RecordShape, holder: string, members: Member[], isOpen: boolean): Filling[] {
    const fillings = shape.fields.map((field, place) => {
      const name = counterpart([field.name], members.map((member) => member.name));
      if (name === undefined && !isOpen) throw new Blocked(`the field \`${field.name}\` of ${shape.name} has no counterpart in ${holder}`);
      const convert = this.member(holder, field.shape, members.find((member) => member.name === name));
      return { name: name ?? undeclaredName(field.name), place, convert };
    });
    this.requireAll(holder, members.filter((member) => !fillings.some(({ name }) => name === member.name)));
    return fillings;
  }

  /** A class takes its fields as its constructor's parameters, as one object, or else by assignment. */
  private instance(shape: RecordShape, declared: Declared): Convert {
    const parameters = constructorOf(declared)?.members ?? [];
    const Class = declared.value;
    if (typeof Class !== "function") throw new Blocked(`the class ${declared.name} is declared but not defined`);
    if (parameters.length === 0) {
      const fields = declared.members.filter((member) => !isMethod(member));
      return assigning(this.byName(shape, declared.name, fields, fields.length === 0), () => new Class());
    }
    if (parameters.length === 1 && !shape.fields.some(({ name }) => plain(name) === plain(parameters[0].name))) {
      const [given] = alternatives(parameters[0].declared());
      const whole = this.record(shape, given.is === "class" ? { ...given, is: "object", members: given.members.filter((member) => !isMethod(member)) } : given);
      return (values) => new Class(whole(values));
    }
    const named = assigning(this.byName(shape, declared.name, parameters, false), () => ({}));
    return (values) => {
      const given = named(values);
      return new Class(...parameters.map(({ name }) => given[name]));
    };
  }

  private enumeration(shape: EnumShape, options: Declared[], name: string): Convert {
    const makers = shape.variants.map((variant) => {
      const found = optionFor(variant, options);
      const maker = found ? this.variant(variant, found) : this.undeclaredVariant(variant, union(options));
      return maker ?? raise(new Blocked(`the variant \`${variant.name}\` of ${shape.name} has no counterpart in ${name}`));
    });
    return isPlain(shape) ? (index) => makers[index]([]) : (values) => makers[values[0]](values.slice(1));
  }

  private variant(variant: Variant, declared: Declared): Convert | undefined {
    if (declared.is === "literal") return variant.payload.length === 0 ? () => declared.value : undefined;
    const [only] = variant.payload.map((index) => shapes[index]);
    if (variant.payload.length === 1 && only.kind === "record" && only.name === declared.name) {
      const whole = this.record(only, declared);
      return (values) => whole(values[0]);
    }
    if (declared.is === "class") {
      const values = this.inOrder(declared.name, constructorOf(declared)?.members ?? [], variant.payload, false);
      return (payload) => new declared.value(...values(payload));
    }
    const members = declared.members.filter((member) => member.name !== tagOf(declared)?.name);
    if (members.length < variant.payload.length) return undefined;
    const fields = variant.payload.map((shape, place) => ({ name: members[place].name, shape }));
    return this.record({ kind: "record", name: variant.name, fields }, declared);
  }

  private undeclaredVariant(variant: Variant, declared: Declared): Convert | undefined {
    const [name] = spellings(variant);
    const allows = (wanted: string) => alternatives(declared).some((option) => option.is !== "literal" && option.name === wanted);
    if (variant.payload.length === 0) return allows("unknown") || allows("string") ? () => name : undefined;
    const values = this.inOrder(name, [], variant.payload, true);
    return allows("unknown") ? (payload) => ({ [name]: values(payload) }) : undefined;
  }
}

function raise(thrown: unknown): never {
  throw thrown;
}
