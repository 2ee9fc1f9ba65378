// Everything that a call can come to other than a value.

import { originalPlace } from "./modules.mjs";

const FRAMES_SHOWN = 12;
const LONGEST_MESSAGE = 2000;
const WORKER_FOLDER = new URL(".", import.meta.url).href;

export type Problem = { problem: string; message: string; raises?: number };

/** These are thrown often and need no stack, so they are not Errors. */
class Finding {
  message: string;
  constructor(message: string) {
    this.message = message;
  }
}
/** The code does not fit the spec, whatever the input. */
export class Blocked extends Finding {}
/** A declared type cannot hold this input. */
export class OutOfRange extends Finding {}
/** A result does not have the spec's shape. */
export class Unfit extends Finding {}

export function problem(kind: string, message: string): Problem {
  return { problem: kind, message: message.toWellFormed() };
}

export function show(value: unknown): string {
  try {
    const text = typeof value === "object" || typeof value === "string" ? JSON.stringify(value) : String(value);
    return text.slice(0, 200);
  } catch {
    return "an object";
  }
}

function headline(error: unknown): string {
  const text = error instanceof Error ? `${error.constructor.name}: ${error.message}` : `threw ${show(error)}`;
  return text.slice(0, LONGEST_MESSAGE);
}

/** The exception, then the user's frames from the innermost out. */
export function report(error: unknown): string {
  if (error instanceof Finding) return error.message;
  if (!(error instanceof Error)) return headline(error);
  const frames = String(error.stack)
    .split("\n")
    .filter((line) => /^\s+at .*\//.test(line) && !line.includes(WORKER_FOLDER) && !line.includes("node:"))
    .slice(0, FRAMES_SHOWN)
    .map((line) => `  ${line.trim().replace(/(\/.*):(\d+):(\d+)/, (_, path, row, column) => originalPlace(path, +row, +column))}`);
  const cause = error.cause === undefined ? [] : [`caused by ${headline(error.cause)}`];
  return [headline(error), ...frames, ...cause].join("\n");
}

/** A built-in type has a range. A class that validates its fields is part of the code under test. */
export function whileBuilding(error: unknown, raises: string[]): Problem {
  return error instanceof OutOfRange ? problem("out_of_range", error.message) : whileCalling(error, raises);
}

export function whileCalling(error: unknown, raises: string[]): Problem {
  if (error instanceof Unfit) return problem("unfit", error.message);
  const names = error instanceof Error ? [error.name] : [];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) names.push(kind.constructor?.name);
  // The root class stands only for itself, or it would excuse every crash.
  const ranked = names.filter((name) => name !== "Error" || Object(error).constructor?.name === "Error");
  const index = ranked.map((name) => raises.findIndex((wanted) => wanted.split(".").at(-1) === name)).find((at) => at >= 0);
  return index === undefined ? problem("failed", report(error)) : { ...problem("refused", headline(error)), raises: index };
}
