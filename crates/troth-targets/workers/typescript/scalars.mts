// Turns single wire values into the types that code declares for them.

import { alternatives, type Declared } from "./declared.mjs";
import { OutOfRange, show } from "./problems.mjs";
import type { Convert, ScalarKind } from "./spec.mjs";

export const same: Convert = (value) => value;

function beyond(declared: string, value: unknown): never {
  throw new OutOfRange(`${declared} cannot hold ${value}`);
}

/** The significant digits of a number, however it is written. */
function digits(text: string): string {
  return text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
}

const safeInteger: Convert = (value) => (typeof value === "number" ? value : beyond("a number", value));
const exactNumber: Convert = (text) => (text.length < 16 || digits(String(+text)) === digits(text) ? +text : beyond("a number", text));
const wholeBigInt: Convert = (text) => (/\.\d*[1-9]/.test(text) ? beyond("a bigint", text) : BigInt(text.split(".")[0]));
const date: Convert = (text) => (/\.\d{3}0*[1-9]/.test(text) ? beyond("a Date", text) : new Date(text));
const milliseconds: Convert = (microseconds) => safeInteger(microseconds) / 1000;

/** For each kind, the types that can stand for it. The first is used where none is declared. */
const CONVERSIONS: Record<ScalarKind, Record<string, Convert>> = {
  unit: { undefined: () => undefined, null: same },
  bool: { boolean: same },
  int: { number: safeInteger, bigint: BigInt },
  float: { number: Number },
  decimal: { number: exactNumber, string: same, bigint: wholeBigInt },
  string: { string: same },
  bytes: {
    Buffer: (bytes) => Buffer.from(bytes),
    Uint8Array: (bytes) => Uint8Array.from(bytes),
    ArrayBuffer: (bytes) => Uint8Array.from(bytes).buffer,
    Array: same,
  },
  date: { Date: date, string: same },
  instant: { Date: date, string: same, number: (text) => date(text).getTime() },
  duration: { number: milliseconds },
  uuid: { string: same },
};

/** How to make the declared type, or nothing if it cannot stand for this kind of value. */
export function conversion(kind: ScalarKind, declared: Declared, isTolerant: boolean): Convert | undefined {
  const table = kind === "decimal" && isTolerant ? { ...CONVERSIONS.decimal, number: Number } : CONVERSIONS[kind];
  const [usualName, usual] = Object.entries(table)[0];
  const options = alternatives(declared);
  const allows = (name: string) => options.some((option) => option.is !== "literal" && option.name === name);
  if (options.some((option) => option.is === "unknown")) return usual;
  if (kind === "int" && allows("number") && allows("bigint")) return (value) => (typeof value === "number" ? value : BigInt(value));

  const wrapper = options.find((option) => option.is === "class" && !Object.hasOwn(table, option.name) && option.value !== Date);
  const wrap = wrapper && wrapping(kind, wrapper, isTolerant);
  // Of `number | string | Decimal`, a decimal takes the one that loses nothing.
  if (kind === "decimal" && (wrap || allows("string"))) return wrap ?? same;
  const listed = Object.entries(table).find(([name]) => allows(name));
  if (listed || wrap) return listed?.[1] ?? wrap;

  const choices = options.filter((option) => option.is === "literal" && typeof option.value === usualName).map(({ value }) => value);
  if (choices.length === 0) return undefined;
  return (value) => (choices.includes(usual(value)) ? usual(value) : beyond(declared.name, show(value)));
}

/** A class that is made from one value, such as Decimal or URL. */
function wrapping(kind: ScalarKind, wrapper: Declared, isTolerant: boolean): Convert | undefined {
  const [first, ...others] = wrapper.members.find((member) => member.name === "constructor")?.declared().members ?? [];
  if (typeof wrapper.value !== "function" || others.some((parameter) => !parameter.optional)) return undefined;
  const declared = first?.declared();
  const isOpen = declared ? declared.is === "unknown" || declared.name.includes(wrapper.name) : wrapper.rest;
  const inner = isOpen ? same : declared && conversion(kind, declared, isTolerant);
  return inner && ((value) => new wrapper.value(inner(value)));
}
