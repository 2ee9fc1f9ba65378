// Resolves the types written in the user's modules, across imports, into what a value must look like.

import { exported, exposed, load, modules } from "./modules.mjs";
import { counterpart, spellings, type Variant } from "./spec.mjs";

type WrittenMember = { name: string; declared: Written; optional: boolean };
/** A type as `types.rs` writes it. */
type Written =
  | { is: "unknown" }
  | { is: "keyword" | "enum" | "typeof"; name: string }
  | { is: "literal"; value: unknown }
  | { is: "named"; name: string; arguments: Written[] }
  | { is: "union" | "intersection" | "tuple"; parts: Written[] }
  | { is: "object"; members: WrittenMember[] }
  | { is: "function"; parameters: WrittenMember[]; rest: boolean; result: Written }
  | { is: "class"; name: string; base: Written; members: WrittenMember[] }
  | { is: "keyof"; of: Written }
  | { is: "indexed"; of: Written; by: Written };
type Link = { from: string | null; name: string };
type Table<T> = Record<string, T>;
export type Declarations = {
  types: Table<{ parameters: string[]; body: Written }>;
  values: Table<Written>;
  imports: Table<Link>;
  exports: Table<Link>;
  stars: string[];
};

/** Types may recurse, so their parts are resolved on demand. */
export type Lazy = () => Declared;
export type Member = { name: string; declared: Lazy; optional: boolean };
export type Declared = {
  is: "unknown" | "keyword" | "literal" | "union" | "tuple" | "array" | "set" | "map" | "dictionary" | "object" | "class" | "function";
  /** For messages. For a literal that is an enum's member, the member's name. */
  name: string;
  /** A literal's value or a class's constructor. */
  value?: any;
  /** A union's alternatives, a collection's arguments, or a function's result. */
  parts: Lazy[];
  /** Properties or parameters. */
  members: Member[];
  rest?: boolean;
};
type Scope = { path: string; generics: Map<string, Lazy> };
/** A name in the module that declares it. */
type Place = { path: string; name: string };

const make = (is: Declared["is"], name: string, more: Partial<Declared> = {}): Declared => ({ is, name, parts: [], members: [], ...more });
export const UNKNOWN = make("unknown", "unknown");
export const part = (declared: Declared, index: number): Declared => declared.parts[index]?.() ?? UNKNOWN;
export const alternatives = (declared: Declared): Declared[] =>
  declared.is === "union" ? declared.parts.flatMap((one) => alternatives(one())) : [declared];
const own = <T,>(table: Table<T> | undefined, name: string) => (table && Object.hasOwn(table, name) ? table[name] : undefined);
const literal = (value: unknown, name = String(value)) => make("literal", name, { value });

export function union(all: Declared[]): Declared {
  return all.length === 1 ? all[0] : make("union", all.map((one) => one.name).join(" | "), { parts: all.map((one) => () => one) });
}

/** Thrown for a module that is imported only for its types, when one of them turns out to be a class or an enum. */
class NotLoaded {
  constructor(readonly path: string) {}
}
const attempted = new Set<string>();

export async function withModulesLoaded<T>(work: () => T): Promise<T> {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof NotLoaded)) throw thrown;
    // A package may have no code at all. The user's own modules must load.
    await load(thrown.path).catch((error) => (thrown.path in modules ? Promise.reject(error) : undefined));
    attempted.add(thrown.path);
    return withModulesLoaded(work);
  }
}

function valueAt({ path, name }: Place): any {
  if (!attempted.has(path)) throw new NotLoaded(path);
  const [first, ...rest] = name.split(".");
  return rest.reduce((value, key) => value?.[key], own(exposed.get(path), first) ?? exported.get(path)?.[first]);
}

/** Follows a name, which may have dots, through imports to its declaration. */
function locate(path: string, dotted: string): Place | undefined {
  const [first, ...rest] = dotted.split(".");
  const declarations = modules[path]?.declarations;
  if (own(declarations?.types, first) || own(declarations?.values, first)) return { path, name: dotted };
  const link = own(declarations?.imports, first);
  return link && follow(path, link, rest);
}

function follow(path: string, link: Link, rest: string[]): Place | undefined {
  const dotted = (link.name === "*" ? rest : [link.name, ...rest]).join(".");
  if (link.from === null) return locate(path, dotted);
  const from = modules[path]?.imports[link.from];
  return from === undefined ? undefined : locateExport(from, dotted);
}

function locateExport(path: string, dotted: string, seen: string[] = []): Place | undefined {
  const module = modules[path];
  const [first, ...rest] = dotted.split(".");
  const link = own(module?.declarations.exports, first);
  if (link) return follow(path, link, rest);
  if (!module || (!module.code && module.declarations.stars.length === 0)) return { path, name: dotted };
  const sources = module.declarations.stars.flatMap((star) => module.imports[star] ?? []).filter((other) => !seen.includes(other));
  const places = sources.flatMap((other) => locateExport(other, dotted, [...seen, path]) ?? []);
  return places.find((place) => modules[place.path]?.code) ?? places[0];
}

/** The type of an exported or top-level value, or with `ofInstance` of a member of that class's instances. */
export function signature(path: string, dotted: string, ofInstance: boolean): Declared {
  const place = locateExport(path, dotted) ?? locate(path, dotted);
  if (!place) return UNKNOWN;
  const [first, ...rest] = place.name.split(".");
  const start = ofInstance ? named(place.path, first) : typeOfValue({ path: place.path, name: first });
  return rest.reduce(property, start);
}

/** The type that a module means by a name. */
export function named(path: string, name: string): Declared {
  return resolve({ is: "named", name, arguments: [] }, { path, generics: new Map() });
}

function property(holder: Declared, name: string): Declared {
  return holder.members.findLast((member) => member.name === name)?.declared() ?? UNKNOWN;
}

function typeOfValue({ path, name }: Place): Declared {
  const written = own(modules[path]?.declarations.values, name);
  return written ? resolve(written, { path, generics: new Map() }) : UNKNOWN;
}

function resolve(written: Written, scope: Scope): Declared {
  const lazy = (inner: Written) => () => resolve(inner, scope);
  const members = (list: WrittenMember[]) => list.map((member) => ({ ...member, declared: lazy(member.declared) }));
  switch (written.is) {
    case "unknown":
      return UNKNOWN;
    case "keyword":
      return make("keyword", written.name);
    case "literal":
      return literal(written.value);
    case "named":
      return scope.generics.get(written.name)?.() ?? instantiate(written.name, written.arguments.map(lazy), scope);
    case "union":
      return union(written.parts.map((one) => resolve(one, scope)));
    case "intersection":
      return intersection(written.parts.map((one) => resolve(one, scope)));
    case "tuple":
      return make("tuple", "a tuple", { parts: written.parts.map(lazy) });
    case "object":
      return make("object", `{ ${written.members.map((member) => member.name).join(", ")} }`, { members: members(written.members) });
    case "function":
      return make("function", "a function", { members: members(written.parameters), rest: written.rest, parts: [lazy(written.result)] });
    case "class": {
      const all = merged([...resolve(written.base, scope).members, ...members(written.members)]);
      return make("class", written.name, { value: valueAt({ path: scope.path, name: written.name }), members: all });
    }
    case "enum":
      return ofRuntimeValue(valueAt({ path: scope.path, name: written.name }), written.name);
    case "typeof":
      return ofConstant(locate(scope.path, written.name));
    case "keyof": {
      const keys = resolve(written.of, scope).members.map((member) => literal(member.name));
      return keys.length > 0 ? union(keys) : UNKNOWN;
    }
    case "indexed":
      return indexed(resolve(written.of, scope), resolve(written.by, scope));
  }
}

function merged(members: Member[]): Member[] {
  return [...new Map(members.map((member) => [member.name, member])).values()];
}

function intersection(parts: Declared[]): Declared {
  const split = parts.findIndex((one) => one.is === "union");
  if (split >= 0) return union(alternatives(parts[split]).map((one) => intersection(parts.with(split, one))));
  // A brand, as in `string & { brand: "Id" }`, exists only for the type checker.
  const concrete = parts.find((one) => one.is !== "object" && one.is !== "unknown");
  const name = parts.map((one) => one.name).join(" & ");
  const members = merged(parts.flatMap((one) => one.members));
  return concrete ?? make("object", name, { members, rest: parts.some((one) => one.is === "unknown" || one.rest) });
}

function indexed(holder: Declared, key: Declared): Declared {
  if (holder.is === "array") return part(holder, 0);
  if (holder.is === "tuple") return key.is === "literal" ? part(holder, key.value) : union(holder.parts.map((one) => one()));
  return union(alternatives(key).map((one) => property(holder, one.value)));
}

/** `typeof` a function is its signature, and of a constant list or table is its contents. */
function ofConstant(place: Place | undefined): Declared {
  if (!place) return UNKNOWN;
  const value = valueAt(place);
  if (typeof value === "function") return typeOfValue(place);
  const of = (item: unknown, name?: string) => () => (Object(item) === item ? UNKNOWN : literal(item, name));
  if (Array.isArray(value)) return make("tuple", place.name, { parts: value.map((item) => of(item)) });
  if (Object(value) !== value) return literal(value);
  const members = Object.entries(value).map(([name, item]) => ({ name, declared: of(item, name), optional: false }));
  return make("object", place.name, { members });
}

/** A class, an enum or an enum's member, known only by its value. */
function ofRuntimeValue(value: any, name: string): Declared {
  if (typeof value === "function") return make("class", value.name || name, { value, rest: true });
  if (typeof value === "string" || typeof value === "number") return literal(value, name.split(".").at(-1));
  const entries = Object.entries(value ?? {}).filter(([key]) => Number.isNaN(Number(key)));
  const isEnum = entries.length > 0 && entries.every(([, item]) => Object(item) !== item);
  return isEnum ? make("union", name, { parts: entries.map(([key, item]) => () => literal(item, key)) }) : UNKNOWN;
}

function instantiate(name: string, given: Lazy[], scope: Scope): Declared {
  const place = locate(scope.path, name);
  if (!place) return builtIn(name, given);
  const types = modules[place.path]?.declarations.types;
  const [first, ...rest] = place.name.split(".");
  const generic = own(types, first)?.body.is === "enum" && rest.length > 0 ? undefined : own(types, rest.at(-1) ?? first);
  if (!generic) return ofRuntimeValue(valueAt(place), name);
  const generics = new Map(generic.parameters.map((parameter, index) => [parameter, given[index] ?? (() => UNKNOWN)]));
  const declared = resolve(generic.body, { path: place.path, generics });
  return declared.is === "object" || declared.is === "union" ? { ...declared, name } : declared;
}

const COLLECTIONS: Table<Declared["is"]> = { Array: "array", Iterable: "array", ArrayLike: "array", Set: "set", Map: "map" };

function builtIn(name: string, given: Lazy[]): Declared {
  const [first, second] = [0, 1].map((index) => given[index] ?? (() => UNKNOWN));
  const collection = own(COLLECTIONS, name.replace(/^Readonly/, ""));
  if (collection) return make(collection, name, { parts: given });
  const edited = (edit: (members: Member[]) => Member[]) => ({ ...first(), members: edit(first().members) });
  const isListed = (member: Member) => alternatives(second()).some((key) => key.value === member.name);
  switch (name) {
    case "Record":
      return make("dictionary", name, { parts: given });
    case "Readonly":
    case "Promise":
    case "PromiseLike":
    case "Awaited":
      return first();
    case "Partial":
    case "Required":
      return edited((members) => members.map((member) => ({ ...member, optional: name === "Partial" })));
    case "Pick":
    case "Omit":
      return edited((members) => members.filter((member) => isListed(member) === (name === "Pick")));
    case "NonNullable":
      return union(alternatives(first()).filter((one) => !isAbsence(one)));
    default: {
      const value = Reflect.get(globalThis, name);
      return typeof value === "function" && value !== Object ? make("class", name, { value, rest: true }) : UNKNOWN;
    }
  }
}

export function isAbsence(declared: Declared): boolean {
  return declared.is === "keyword" && (declared.name === "null" || declared.name === "undefined");
}

/** The property of an object type that can have only one value, as in `kind: "circle"`. */
export function tagOf(declared: Declared): { name: string; literal: Declared } | undefined {
  const candidates = declared.members.map((member) => ({ name: member.name, literal: member.declared() }));
  return candidates.find((candidate) => candidate.literal.is === "literal");
}

/** The names by which an alternative of a union may match a variant. */
export function labels(declared: Declared): string[] {
  const tag = declared.is === "literal" ? declared : tagOf(declared)?.literal;
  return tag ? [String(tag.value), tag.name, declared.name] : [declared.name];
}

/** The member of a union that stands for a variant. */
export function optionFor(variant: Variant, options: Declared[]): Declared | undefined {
  const label = counterpart(spellings(variant), options.flatMap(labels));
  return options.find((option) => label !== undefined && labels(option).includes(label));
}
