// Builds functions that turn what the code returns into wire values. Declared types only help to tell variants apart.

import { alternatives, type Declared, labels, named, optionFor, part, tagOf, UNKNOWN } from "./declared.mjs";
import { problem, show, Unfit } from "./problems.mjs";
import { counterpart, describe, isPlain, plain, shapes, spellings, TAGS, tyingKnots } from "./spec.mjs";
import type { Convert, EnumShape, RecordShape, ScalarKind, Shape, Variant } from "./spec.mjs";

function unfit(expected: string, value: unknown): never {
  throw new Unfit(`expected ${expected}, got ${show(value)}`);
}

const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;
/** What a class such as Decimal or URL prints as. */
const textOf = (value: any) => (isObject(value) && !Array.isArray(value) ? String(value.toString?.()) : value);

function integer(value: any): number | string {
  if (Number.isSafeInteger(value)) return value;
  const isExact = typeof value === "bigint" || (isObject(value) && /^-?\d+$/.test(textOf(value)));
  const whole = isExact ? BigInt(textOf(value)) : undefined;
  if (whole === undefined || BigInt.asIntN(64, whole) !== whole) unfit("an exact 64-bit Int", value);
  return Number.isSafeInteger(Number(whole)) ? Number(whole) : String(whole);
}

function decimal(value: any): string {
  const text = Array.isArray(value) ? "" : String(textOf(value));
  return /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? text : unfit("a Decimal", value);
}

/** Text goes on for Troth to judge, since `new Date` would take February 30 for a day in March. */
function instant(value: any): string {
  const held = isObject(value) && typeof value.valueOf?.() === "number" ? value.valueOf() : textOf(value);
  const text = typeof held === "number" ? new Date(held).toJSON() : held;
  const parts = typeof text === "string" && /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:[\d:.]+)(Z|[+-][\d:]+)?)?$/i.exec(text);
  return parts ? `${parts[1]}T${parts[2] ?? "00:00:00"}${parts[3] ?? "Z"}` : unfit("an Instant", value);
}

function unit(value: any): null {
  // None of a generator's body has run yet.
  if (value?.[Symbol.toStringTag] === "Generator") Array.from(value);
  return null;
}

const readsAsRefusal = (value: any): boolean => value === false || value instanceof Error || (Boolean(value?.error) && typeof value.error !== "function");

function bytes(value: any): number[] {
  const items = value instanceof ArrayBuffer ? new Uint8Array(value) : value;
  const isBytes = items instanceof Uint8Array || (Array.isArray(items) && items.every((item) => item === (item & 255)));
  return isBytes ? [...items] : unfit("Bytes", value);
}

const SCALARS: Record<ScalarKind, Convert> = {
  unit,
  bool: (value) => (typeof value === "boolean" ? value : unfit("a Bool", value)),
  int: integer,
  float: (value) => (Number.isFinite(value) ? value : typeof value === "number" ? String(value) : Number(isObject(value) ? decimal(value) : unfit("a Float", value))),
  decimal,
  string: (value) => (typeof value === "string" && value.isWellFormed() ? value : value instanceof URL ? value.href : unfit("a String", value)),
  bytes,
  date: (value) => /^(.{10})T[0:.]+(Z|[+-][0:]+)$/i.exec(instant(value))?.[1] ?? unfit("a Date, at midnight UTC", value),
  instant,
  duration: (value) => (typeof value === "number" ? integer(Math.round(value * 1000)) : unfit("a Duration in milliseconds", value)),
  uuid: (value) => (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(textOf(value)) ? textOf(value).toLowerCase() : unfit("a Uuid", value)),
};

function itemsOf(value: any, shape: Shape): unknown[] {
  return isObject(value) && Symbol.iterator in value ? [...value] : unfit(`a ${describe(shape)}`, value);
}

/** An object's keys are strings, whatever they stand for. */
function keyReader(shape: Shape): Convert {
  if (shape.kind === "bool") return (key) => (key === "true" || key === "false" ? key === "true" : key);
  return ["int", "float", "enum"].includes(shape.kind) ? (key) => (String(Number(key)) === key ? Number(key) : key) : (key) => key;
}

function propertyNames(value: any): string[] {
  return value === null || value === Object.prototype ? [] : [...Object.getOwnPropertyNames(value), ...propertyNames(Object.getPrototypeOf(value))];
}

export class Results {
  private readonly tied = tyingKnots();

  /** `path` is the bound module, where an enum is looked for by name if the result's type is left to inference. */
  constructor(private readonly path: string) {}

  /** Opens a returned `{ ok: true, value }` or `{ kind: "Ok", value }`. A returned error is a refusal. */
  outcome(index: number, declared: Declared, raises: string[]): Convert {
    const shape = shapes[index];
    const ownNames = ("fields" in shape ? shape.fields : "variants" in shape ? shape.variants : []).map(({ name }) => plain(name));
    if (ownNames.some((name) => ["ok", "err", "value", "error"].includes(name))) return this.encoder(index, declared);
    const success = alternatives(declared).find((option) => labels(option).some((label) => ["ok", "true"].includes(plain(label))));
    const encode = this.encoder(index, success?.members.find(({ name }) => name === "value")?.declared() ?? declared);
    const nameOf = (value: any) => String(isObject(value) ? (TAGS.map((tag) => value[tag]).find(Boolean) ?? value.constructor?.name) : value);
    const labelOf = (value: any) => plain(nameOf(value));
    return (value) => {
      const label = !isObject(value) ? "" : typeof value.ok === "boolean" ? (value.ok ? "ok" : "err") : labelOf(value);
      if (label !== "ok" && label !== "err" && shape.kind === "unit" && readsAsRefusal(value)) unfit("Ok(())", value);
      if (label !== "err") return encode(label === "ok" ? value.value : value);
      const error = value.error ?? value.value;
      const place = raises.findIndex((name) => plain(name) === labelOf(error));
      // Troth tells the variant by how the message starts.
      const message = isObject(error) ? `${nameOf(error)}: ${show(error)}` : show(error);
      return { ...problem("refused", message), raises: place < 0 ? undefined : place };
    };
  }

  encoder(index: number, declared: Declared): Convert {
    const shape = shapes[index];
    const inner = (place: number) => part(alternatives(declared).find((option) => option.parts.length > 0) ?? UNKNOWN, place);
    switch (shape.kind) {
      case "option": {
        const item = this.encoder(shape.item, declared);
        return (value) => (value === null || value === undefined ? null : item(value));
      }
      case "list":
      case "set": {
        const item = this.encoder(shape.item, inner(0));
        return (value) => itemsOf(value, shape).map((one) => item(one));
      }
      case "map": {
        const [key, item, read] = [this.encoder(shape.key, inner(0)), this.encoder(shape.value, inner(1)), keyReader(shapes[shape.key])];
        return (value) => {
          if (value instanceof Map) return [...value].map(([name, one]) => [key(name), item(one)]);
          if (!isObject(value) || Symbol.iterator in value) unfit("a Map", value);
          return Object.entries(value).map(([name, one]) => [key(read(name)), item(one)]);
        };
      }
      case "tuple": {
        const items = this.inOrder(shape.items, shape.items.map((_, place) => inner(place)), "a Tuple");
        return (value) => items(itemsOf(value, shape));
      }
      case "record":
        return this.tied(`${index} ${declared.name}`, () => this.record(shape, declared));
      case "enum":
        return this.tied(`${index} ${declared.name}`, () => this.enumeration(shape, declared.is === "unknown" ? named(this.path, shape.name) : declared));
      case "context":
        return (value) => unfit("data", value);
      default:
        return SCALARS[shape.kind];
    }
  }

  private inOrder(indexes: number[], declared: Declared[], expected: string): Convert {
    const encoders = indexes.map((index, place) => this.encoder(index, declared[place] ?? UNKNOWN));
    return (values) => (values.length === encoders.length ? encoders.map((encode, place) => encode(values[place])) : unfit(`${expected} of ${encoders.length} values`, values));
  }

  private record(shape: RecordShape, declared: Declared): Convert {
    const members = alternatives(declared).flatMap((option) => option.members);
    const fields = shape.fields.map(({ name, shape: index }) => {
      const member = members.find((one) => plain(one.name) === plain(name));
      const encode = this.encoder(index, member?.declared() ?? UNKNOWN);
      return { name, key: member?.name ?? name, encode, isOptional: shapes[index].kind === "option" };
    });
    return (value) => {
      if (!isObject(value) || Array.isArray(value)) unfit(shape.name, value);
      return fields.map((field) => {
        if (!(field.key in value)) field.key = counterpart([field.name], propertyNames(value)) ?? field.key;
        if (!(field.key in value) && !field.isOptional) throw new Unfit(`the field \`${field.name}\` of ${shape.name} is missing`);
        try {
          return field.encode(value[field.key]);
        } catch (cause) {
          throw cause instanceof Unfit ? new Unfit(`in the field \`${field.name}\`: ${cause.message}`) : cause;
        }
      });
    };
  }

  private enumeration(shape: EnumShape, declared: Declared): Convert {
    const options = alternatives(declared);
    const matched = shape.variants.map((variant) => optionFor(variant, options));
    const tags = [...options.flatMap((option) => tagOf(option)?.name ?? []), ...TAGS];
    const by = (key: (variant: Variant) => string) => new Map<unknown, number>(shape.variants.map((variant, index) => [key(variant), index]));
    const [known, plainNames, plainSpellings] = [by((one) => spellings(one)[0]), by((one) => plain(one.name)), by((one) => plain(spellings(one)[0]))];
    matched.forEach((option, index) => {
      const literal = option && (tagOf(option)?.literal ?? option);
      if (literal?.is === "literal") known.set(literal.value, index);
    });
    // Text is the spelling exactly, or the name in any case. The name of a class or a key may also be the spelling in another case.
    const byLabel = (label: unknown) => known.get(label) ?? (typeof label === "string" ? plainNames.get(plain(label)) : undefined);
    const byName = (name = "") => byLabel(name) ?? plainSpellings.get(plain(name));
    const ofObject = (value: any) => tags.map((tag) => byLabel(value[tag])).find((index) => index !== undefined) ?? byName(value.constructor?.name) ?? byName(Object.keys(value).join());
    const indexOf = (value: any) => (isObject(value) ? ofObject(value) : byLabel(value)) ?? unfit(`a variant of ${shape.name}`, value);
    if (isPlain(shape)) return indexOf;
    const payloads = shape.variants.map((variant, index) => this.payload(variant, matched[index] ?? UNKNOWN, tags));
    return (value) => {
      const index = indexOf(value);
      return [index, ...payloads[index](value)];
    };
  }

  private payload(variant: Variant, declared: Declared, tags: string[]): Convert {
    if (variant.payload.length === 0) return () => [];
    const members = declared.is === "object" ? declared.members.filter((member) => member.name !== tagOf(declared)?.name) : [];
    const only = shapes[variant.payload[0]];
    const isWhole = variant.payload.length === 1 && only.kind === "record" && only.name === declared.name;
    const values = this.inOrder(variant.payload, isWhole ? [declared] : members.map((member) => member.declared()), variant.name);
    const isTag = ([key, label]: [string, unknown]) => tags.includes(key) && counterpart(spellings(variant), [String(label)]);
    return (value) => {
      if (!isObject(value)) unfit(`${variant.name} with its values`, value);
      if (isWhole) return values([value]);
      if (members.length > 0) return values(members.slice(0, variant.payload.length).map(({ name }) => value[name]));
      const entries = Object.entries(value).filter((entry) => !isTag(entry));
      const isWrapped = entries.length === 1 && counterpart(spellings(variant), [entries[0][0]]) && Array.isArray(entries[0][1]);
      return values(isWrapped ? entries[0][1] : entries.map(([, held]) => held));
    };
  }
}
