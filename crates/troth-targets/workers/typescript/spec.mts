// The spec's side of a binding: its shapes and names.

export type ScalarKind = "unit" | "bool" | "int" | "float" | "decimal" | "string" | "bytes" | "date" | "instant" | "duration" | "uuid";
export type Field = { name: string; shape: number };
export type Variant = { name: string; spelling: string | null; payload: number[] };
export type RecordShape = { kind: "record"; name: string; fields: Field[] };
export type EnumShape = { kind: "enum"; name: string; variants: Variant[] };
export type ContextShape = { kind: "context"; operations: { name: string; parameters: number[]; result: number | null }[] };
export type Shape =
  | { kind: ScalarKind }
  | { kind: "list" | "set" | "option"; item: number }
  | { kind: "map"; key: number; value: number }
  | { kind: "tuple"; items: number[] }
  | RecordShape
  | EnumShape
  | ContextShape;

export type Reference = { file: string | null; module: string; name: string };
export type Load = {
  type: "load";
  id: number;
  function: Reference;
  receiver: Reference | null;
  parameters: Field[];
  result: number;
  fallible: boolean;
  raises: string[];
  within: number | null;
  action: boolean;
};

/** Wire values and the user's values are both beyond the type checker. */
export type Convert = (value: any) => any;

/** The properties that may say which variant an object is. */
export const TAGS = ["kind", "type", "tag", "_tag", "status"];

export const shapes: Shape[] = [];

/** What a name has in common across snake, kebab, camel and Pascal case. */
export function plain(name: string): string {
  return name.replace(/_|\b-\b/g, "").toLowerCase();
}

/** The name that is one of those wanted, exactly if possible. */
export function counterpart(wanted: string[], names: string[]): string | undefined {
  const similar = () => wanted.flatMap((name) => names.filter((other) => plain(other) === plain(name)))[0];
  return wanted.find((name) => names.includes(name)) ?? similar();
}

export function spellings(variant: Variant): string[] {
  return variant.spelling === null ? [variant.name] : [variant.spelling, variant.name];
}

export function isPlain(shape: EnumShape): boolean {
  return shape.variants.every((variant) => variant.payload.length === 0);
}

export function describe(shape: Shape): string {
  return "name" in shape ? shape.name : shape.kind[0].toUpperCase() + shape.kind.slice(1);
}

/** Builds converters so that a recursive type meets its own converter again. */
export function tyingKnots(): (key: string, make: () => Convert) => Convert {
  const unfinished = new Map<string, Convert>();
  return (key, make) => {
    const known = unfinished.get(key);
    if (known) return known;
    let finished: Convert;
    unfinished.set(key, (value) => finished(value));
    try {
      return (finished = make());
    } finally {
      unfinished.delete(key);
    }
  };
}
