// The context of an action. Each method is noted in a transcript, and answered from a list that Troth sends.

import { type Declared, part, UNKNOWN } from "./declared.mjs";
import { OutOfRange, problem, Unfit } from "./problems.mjs";
import type { Results } from "./results.mjs";
import { type ContextShape, type Convert, plain } from "./spec.mjs";

type Method = { index: number; encoders: Convert[]; decode: Convert | undefined };

let transcript: unknown[] = [];

export function takeTranscript(): unknown[] {
  const taken = transcript;
  transcript = [];
  return taken;
}

/** The transcript is closed, so nothing more that the code does counts. */
const STOPPED = Symbol("stopped");

function context(methods: Map<string, Method>, answers: unknown[]): object {
  const entries = transcript;
  let isOpen = true;
  function stop(...last: unknown[]): never {
    if (isOpen) entries.push(...last);
    isOpen = false;
    throw STOPPED;
  }
  function ask(name: string, given: unknown[]): unknown {
    const method = methods.get(plain(name));
    if (!isOpen || !method) return stop(problem("failed", name));
    try {
      if (given.length > method.encoders.length) throw new Unfit(`it takes ${method.encoders.length} arguments, not ${given.length}`);
      entries.push([method.index, ...method.encoders.map((encode, place) => encode(given[place]))]);
      return method.decode && (answers.length > 0 ? method.decode(answers.shift()) : stop());
    } catch (cause) {
      if (cause instanceof Unfit) stop(problem("unfit", `\`${name}\`: ${cause.message}`));
      throw cause instanceof OutOfRange ? stop(problem("out_of_range", cause.message)) : cause;
    }
  }
  const isMethod = (name: string | symbol): name is string => typeof name === "string" && name !== "then" && name !== "toJSON";
  return new Proxy({}, { get: (_, name) => (isMethod(name) ? (...given: unknown[]) => ask(name, given) : undefined) });
}

export function contextMaker(shape: ContextShape, declared: Declared, results: Results, decoder: (shape: number, declared: Declared) => Convert): Convert {
  const methods = shape.operations.map(({ name, parameters, result }, index): [string, Method] => {
    const signature = declared.members.find((member) => plain(member.name) === plain(name))?.declared() ?? UNKNOWN;
    const encoders = parameters.map((parameter, place) => results.encoder(parameter, signature.members[place]?.declared() ?? UNKNOWN));
    return [plain(name), { index, encoders, decode: result === null ? undefined : decoder(result, part(signature, 0)) }];
  });
  const byName = new Map(methods);
  return (answers) => context(byName, answers);
}
