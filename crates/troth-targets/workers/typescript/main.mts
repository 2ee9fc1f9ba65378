// Troth's Node worker. It answers the messages of docs/protocol.md.

import { type Hook, hook, prepare, type Run } from "./calls.mjs";
import { freeze } from "./clock.mjs";
import { require } from "./modules.mjs";
import { report } from "./problems.mjs";
import { type Load, type Reference, type Shape, shapes } from "./spec.mjs";

type Start = { type: "start"; shapes: Shape[]; clock: number | null; setup: Reference | null; reset: Reference | null };
type Call = { type: "call"; id: number; count: number; fresh: boolean; arguments: unknown[] };

const { readSync, writeFileSync } = require("node:fs") as typeof import("node:fs");
// Kept now, in case the code installs fake timers.
const { setImmediate } = globalThis;
const [REQUESTS, REPLIES] = [3, 4];
const NEWLINE = 10;

const coverage = process.env.TROTH_COVERAGE ? await import("./coverage.mjs") : undefined;
const runs = new Map<number, Run>();
let reset: Hook | undefined;
let buffer = Buffer.allocUnsafe(1 << 20);

function nextLine(): string {
  let length = 0;
  do {
    if (length === buffer.length) buffer = Buffer.concat([buffer], 2 * length);
    const count = readSync(REQUESTS, buffer, length, buffer.length - length, null);
    if (count === 0) process.exit();
    length += count;
  } while (buffer[length - 1] !== NEWLINE);
  return buffer.toString("utf8", 0, length);
}

async function start(request: Start): Promise<boolean> {
  shapes.push(...request.shapes);
  if (request.clock !== null) freeze(request.clock);
  await (await hook(request.setup))?.();
  reset = await hook(request.reset);
  return false;
}

async function load(request: Load): Promise<boolean> {
  const { run, hasReceiver } = await prepare(request, reset);
  runs.set(request.id, run);
  return hasReceiver;
}

async function answer(request: Start | Load | Call | { type: "coverage" }): Promise<unknown> {
  if (request.type === "coverage") return coverage?.report();
  if (request.type === "call") return runs.get(request.id)?.(request.arguments, request.count, request.fresh);
  try {
    return { type: "ready", receiver: await (request.type === "start" ? start(request) : load(request)) };
  } catch (error) {
    return { type: "blocked", message: report(error).toWellFormed() };
  }
}

// Without this, Node would exit on a promise that never settles, where the code has really hung.
setInterval(() => {}, 1 << 30);
// The build's folder is not the code's business.
process.argv.length = 2;

for (;;) {
  const reply = await answer(JSON.parse(nextLine()));
  // A rejection that nothing handles ends the process here, before its calls are reported as sound.
  await new Promise((resolve) => setImmediate(resolve));
  writeFileSync(REPLIES, `${JSON.stringify(reply)}\n`);
}
