// What emitted TypeScript calls. Only the parts that a model needs are copied into it.
/* oxlint-disable no-unused-vars */

// Parts.

/** The model has no answer: an overflow, a bad index, or a broken `requires` or refinement. */
export class Fault extends Error {}

/** An `ensures` or an `assert` of the model is false. */
export class BrokenPromise extends Error {}

function faults(action: () => void): boolean {
  try {
    action();
    return false;
  } catch (error) {
    if (error instanceof Fault) return true;
    throw error;
  }
}

function isVariant(value: { readonly kind: string }, kind: string): boolean {
  return value.kind === kind;
}

function atMost(count: bigint, most: bigint, what: string): bigint {
  if (count < 0n || count > most) throw new Fault(`${what} must be from 0 to ${most}, not ${count}`);
  return count;
}

function fitInt(whole: bigint): bigint {
  if (BigInt.asIntN(64, whole) !== whole) throw new Fault("integer overflow");
  return whole;
}

function nonZero(divisor: bigint): bigint {
  if (divisor === 0n) throw new Fault("division by zero");
  return divisor;
}

function addInts(a: bigint, b: bigint): bigint {
  return fitInt(a + b);
}

function subtractInts(a: bigint, b: bigint): bigint {
  return fitInt(a - b);
}

function multiplyInts(a: bigint, b: bigint): bigint {
  return fitInt(a * b);
}

function divideInts(a: bigint, b: bigint): bigint {
  return fitInt(a / nonZero(b));
}

function remainderInts(a: bigint, b: bigint): bigint {
  return a % nonZero(b);
}

function shiftBitsLeft(whole: bigint, bits: bigint): bigint {
  return BigInt.asIntN(64, whole << atMost(bits, 63n, "a shift"));
}

function shiftBitsRight(whole: bigint, bits: bigint): bigint {
  return whole >> atMost(bits, 63n, "a shift");
}

/** An exact number of up to 28 digits, such as `new Decimal("12.50")`. */
export class Decimal {
  /** The digits, as a whole number. */
  readonly units: bigint;
  /** How many of them follow the point. The last of those is not 0. */
  readonly places: number;

  constructor(text: string) {
    if (!/^-?\d+(\.\d+)?$/.test(text)) throw new Fault(`${text} is not a decimal`);
    const [whole = "", fraction = ""] = text.split(".");
    this.places = fraction.replace(/0+$/, "").length;
    this.units = BigInt(whole + fraction.slice(0, this.places));
    if (this.places > 28 || this.units >= 10n ** 28n || -this.units >= 10n ** 28n) {
      throw new Fault("decimal overflow: the exact result needs more than 28 digits");
    }
  }

  toString(): string {
    return decimalText(this.units, this.places);
  }

  toJSON(): string {
    return this.toString();
  }
}

function decimalText(units: bigint, places: number): string {
  const digits = String(units < 0n ? -units : units).padStart(places + 1, "0");
  const point = digits.length - places;
  return (units < 0n ? "-" : "") + digits.slice(0, point) + (places > 0 ? "." : "") + digits.slice(point);
}

function scaledDecimal(units: bigint, places: number): Decimal {
  return new Decimal(decimalText(units, places));
}

/** The units of both at one number of places, and that number. */
function alignDecimals(a: Decimal, b: Decimal): [bigint, bigint, number] {
  const places = Math.max(a.places, b.places);
  return [a.units * 10n ** BigInt(places - a.places), b.units * 10n ** BigInt(places - b.places), places];
}

function roundedQuotient(a: bigint, b: bigint, rounding: "away" | "even" | "down"): bigint {
  const [quotient, rest] = [a / nonZero(b), a % b];
  const sign = rest === 0n ? 0n : rest < 0n === b < 0n ? 1n : -1n;
  const pastHalf = 4n * rest * rest - b * b;
  const goesOut = pastHalf > 0n || (pastHalf === 0n && (rounding === "away" || quotient % 2n !== 0n));
  return (rounding === "down" ? sign < 0n : goesOut) ? quotient + sign : quotient;
}

function addDecimals(a: Decimal, b: Decimal): Decimal {
  const [left, right, places] = alignDecimals(a, b);
  return scaledDecimal(left + right, places);
}

function subtractDecimals(a: Decimal, b: Decimal): Decimal {
  const [left, right, places] = alignDecimals(a, b);
  return scaledDecimal(left - right, places);
}

function multiplyDecimals(a: Decimal, b: Decimal): Decimal {
  return scaledDecimal(a.units * b.units, a.places + b.places);
}

/** Rounds halves to even at 12 places. */
function divideDecimals(a: Decimal, b: Decimal): Decimal {
  const [left, right] = alignDecimals(a, b);
  return scaledDecimal(roundedQuotient(left * 10n ** 12n, right, "even"), 12);
}

function remainderDecimals(a: Decimal, b: Decimal): Decimal {
  const [left, right, places] = alignDecimals(a, b);
  return scaledDecimal(left % nonZero(right), places);
}

function compareDecimals(a: Decimal, b: Decimal): bigint {
  const [left, right] = alignDecimals(a, b);
  return left - right;
}

function roundedDecimal(x: Decimal, places: bigint, rounding: "away" | "even" | "down"): Decimal {
  const dropped = BigInt(x.places) - atMost(places, 28n, "the number of places");
  return dropped > 0n ? scaledDecimal(roundedQuotient(x.units, 10n ** dropped, rounding), Number(places)) : x;
}

function roundDecimal(x: Decimal, places: bigint): Decimal {
  return roundedDecimal(x, places, "away");
}

function roundDecimalEven(x: Decimal, places: bigint): Decimal {
  return roundedDecimal(x, places, "even");
}

function floorDecimal(x: Decimal, places: bigint): Decimal {
  return roundedDecimal(x, places, "down");
}

function decimalToInt(x: Decimal): bigint {
  return fitInt(x.units / 10n ** BigInt(x.places));
}

function floatToInt(x: number): bigint {
  return fitInt(Number.isFinite(x) ? BigInt(Math.trunc(x)) : 2n ** 63n);
}

function powFloat(x: number, exponent: number): number {
  return x === 1 || (x === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY) ? 1 : x ** exponent;
}

function checkedIndex(index: bigint, length: number): number {
  if (index < 0n || index >= length) throw new Fault(`index ${index} is out of range: the length is ${length}`);
  return Number(index);
}

/** By Unicode scalar values, where `<` would go by UTF-16 units. */
function compareTexts(a: string, b: string): bigint {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return BigInt((a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1));
}

function codePoints(text: string): bigint[] {
  return Array.from(text, (letter) => BigInt(letter.codePointAt(0) ?? 0));
}

function fromCodePoint(code: bigint): string {
  if (code < 0n || code > 0x10ffffn || (code >= 0xd800n && code <= 0xdfffn)) {
    throw new Fault(`${code} is not a Unicode scalar value`);
  }
  return String.fromCodePoint(Number(code));
}

function sliceText(text: string, from: bigint, to: bigint): string {
  return sliceList(Array.from(text), from, to).join("");
}

function splitText(text: string, separator: string): string[] {
  if (separator === "") throw new Fault("`split` needs a separator that is not empty");
  return text.split(separator);
}

function byteAt(data: Uint8Array, index: bigint): bigint {
  return BigInt(data[checkedIndex(index, data.length)]!);
}

function listToBytes(numbers: bigint[]): Uint8Array {
  return Uint8Array.from(numbers, (one) => Number(atMost(one, 255n, "a byte")));
}

function bytesToList(data: Uint8Array): bigint[] {
  return Array.from(data, (one) => BigInt(one));
}

function listItem<T>(items: T[], index: bigint): T {
  return items[checkedIndex(index, items.length)] as T;
}

function listSet<T>(items: T[], index: bigint, item: T): void {
  items[checkedIndex(index, items.length)] = item;
}

function listExtend<T>(items: T[], more: T[]): void {
  for (const item of more) items.push(item);
}

function listInsert<T>(items: T[], index: bigint, item: T): void {
  items.splice(checkedIndex(index, items.length + 1), 0, item);
}

function listRemove<T>(items: T[], index: bigint): T {
  return items.splice(checkedIndex(index, items.length), 1)[0] as T;
}

function sliceList<T>(items: T[], from: bigint, to: bigint): T[] {
  if (from < 0n || from > to || to > items.length) {
    throw new Fault(`the slice ${from}..${to} is out of range: the length is ${items.length}`);
  }
  return items.slice(Number(from), Number(to));
}

/** The items are wrapped, since `sort` would put `undefined` last. */
function sortList<T>(items: T[], compare: (a: T, b: T) => bigint): T[] {
  const wrapped = items.map((item) => ({ item }));
  return wrapped.sort((a, b) => Number(compare(a.item, b.item))).map(({ item }) => item);
}

function listContains<T>(items: T[], item: T, compare: (a: T, b: T) => bigint): boolean {
  return items.some((other) => compare(other, item) === 0n);
}

function distinctItems<T>(items: T[], compare: (a: T, b: T) => bigint): T[] {
  return items.filter((item, index) => items.findIndex((other) => compare(other, item) === 0n) === index);
}

function compareLists<T>(left: T[], right: T[], compare: (a: T, b: T) => bigint): bigint {
  for (let index = 0; index < left.length && index < right.length; index++) {
    const order = compare(left[index] as T, right[index] as T);
    if (order !== 0n) return order;
  }
  return BigInt(left.length - right.length);
}

/** A set or map tells objects apart by identity, so this finds the very one that it holds. */
function storedKey<T>(keys: T[], key: T, compare: (a: T, b: T) => bigint): T {
  return keys.find((other) => compare(other, key) === 0n) ?? key;
}

function mapValue<K, V>(entries: Map<K, V>, key: K): V {
  if (!entries.has(key)) throw new Fault("the map has no such key");
  return entries.get(key) as V;
}

/** A date is text, such as "2027-01-31". */
function dateOf(text: string): string {
  return text;
}

function showDate(date: string): string {
  return date;
}

/** An instant is text, such as "2027-01-31T09:00:00.25Z", since a `Date` holds no microseconds. */
function instantOf(text: string): string {
  return text;
}

function epochDay(date: string): bigint {
  return BigInt(Date.parse(date) / 86_400_000);
}

function fromEpochDay(count: bigint): string {
  return fromEpochMicroseconds(count * 86_400_000_000n).slice(0, 10);
}

function epochMicroseconds(instant: string): bigint {
  const fraction = /\.(\d+)/.exec(instant)?.[1] ?? "";
  return BigInt(Date.parse(instant.replace(/\.\d+/, ""))) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6));
}

function fromEpochMicroseconds(count: bigint): string {
  const sinceYearOne = count + 62_135_596_800_000_000n;
  if (sinceYearOne < 0n || count >= 253_402_300_800_000_000n) throw new Fault("the year is not from 1 to 9999");
  const fraction = sinceYearOne % 1_000_000n;
  const seconds = new Date(Number((count - fraction) / 1000n)).toISOString().slice(0, 19);
  return seconds + ("." + String(fraction).padStart(6, "0")).replace(/\.?0*$/, "") + "Z";
}

/** A duration is a count of microseconds. */
function durationOf(count: bigint): bigint {
  return count;
}

function durationLength(duration: bigint): bigint {
  return duration;
}
