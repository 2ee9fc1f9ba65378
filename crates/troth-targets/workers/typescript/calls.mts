// Finds bound functions and calls them in batches.

import { isBuiltin } from "node:module";
import { Arguments } from "./arguments.mjs";
import { takeTranscript } from "./context.mjs";
import { part, signature, withModulesLoaded } from "./declared.mjs";
import { exposed, load, packages } from "./modules.mjs";
import { Blocked, problem, report, whileBuilding, whileCalling } from "./problems.mjs";
import { Results } from "./results.mjs";
import type { Load, Reference } from "./spec.mjs";

export type Hook = () => unknown;
export type Run = (values: unknown[], count: number, fresh: boolean) => Promise<unknown[]>;
/** A function and what holds it. An instance method has no `value`, and its holder is its class. */
type Found = { path: string; holder: any; name: string; value: any };

/** The current case's receivers, by the function that made them. */
const receivers = new Map<unknown, any>();

async function find(reference: Reference): Promise<Found> {
  const path = reference.file ?? (isBuiltin(reference.module) ? reference.module : packages[reference.module]);
  if (path === undefined) throw new Blocked(`cannot find the module ${reference.module}`);
  const exports = await load(path);
  const names = reference.name.split(".");
  const byDefault = exports.default?.name === names[0] ? { [names[0]]: exports.default } : exports.default;
  const top = [exports, exposed.get(path), byDefault].find((scope) => scope?.[names[0]] !== undefined);
  const holder = names.slice(0, -1).reduce((value, name) => value?.[name], top);
  const name = names[names.length - 1];
  const isInherited = typeof holder === "function" && holder[name] === Reflect.get(Function.prototype, name);
  const value = isInherited ? undefined : holder?.[name];
  // A method may also be a property of the instance, which only the declarations show.
  const isMethod = async () => name in holder.prototype || (await withModulesLoaded(() => signature(path, reference.name, true))).is === "function";
  if (typeof value === "function") return { path, holder, name, value };
  if (holder?.prototype && (await isMethod())) return { path, holder, name, value: undefined };
  throw new Blocked(`${reference.module} has no function \`${reference.name}\``);
}

export async function hook(reference: Reference | null): Promise<Hook | undefined> {
  if (reference === null) return undefined;
  const { holder, value } = await find(reference);
  if (value === undefined) throw new Blocked(`\`${reference.name}\` needs an instance, so it cannot be called alone`);
  return /^class\b/.test(String(value)) ? () => new value() : () => value.call(holder);
}

/** What makes a method's receiver, and the key that receivers are shared by. */
async function receiverMaker(request: Load, { holder, value }: Found): Promise<[unknown, Hook] | undefined> {
  const make = await hook(request.receiver);
  if (make) return [JSON.stringify(request.receiver), make];
  if (value !== undefined) return undefined;
  if (holder.length > 0) throw new Blocked(`${holder.name} needs arguments; name a function that makes one with \`self\``);
  return [holder, () => new holder()];
}

async function collected(items: AsyncIterable<unknown>): Promise<unknown[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

export async function prepare(request: Load, reset: Hook | undefined): Promise<{ run: Run; hasReceiver: boolean }> {
  const found = await find(request.function);
  const maker = await receiverMaker(request, found);
  const [decode, encode] = await withModulesLoaded(() => {
    const declared = signature(found.path, request.function.name, found.value === undefined);
    const results = new Results(found.path);
    const decoder = new Arguments(request.within !== null, results).forCall(request.function.name, declared, request.parameters);
    const returned = part(declared, 0);
    return [decoder, request.fallible ? results.outcome(request.result, returned, request.raises) : results.encoder(request.result, returned)] as const;
  });
  const width = request.parameters.length;

  async function begin(fresh: boolean): Promise<void> {
    if (fresh) receivers.clear();
    if (fresh) await reset?.();
    if (maker && !receivers.has(maker[0])) receivers.set(maker[0], await maker[1]());
  }

  /** Gives a promise only if the function does, which keeps plain calls fast. */
  function call(values: unknown[]): unknown {
    let given;
    try {
      given = decode(values);
    } catch (error) {
      return whileBuilding(error, request.raises);
    }
    try {
      const result = maker ? receivers.get(maker[0])[found.name](...given) : found.value.apply(found.holder, given);
      const isPending = typeof result === "object" && (typeof result?.then === "function" || result?.[Symbol.asyncIterator]);
      if (!isPending) return encode(result);
      return Promise.resolve(result.then ? result : collected(result)).then(encode).catch((error) => whileCalling(error, request.raises));
    } catch (error) {
      return whileCalling(error, request.raises);
    }
  }

  const run: Run = async (values, count, fresh) => {
    const replies = [];
    if (fresh) receivers.clear();
    for (let index = 0; index < count; index++) {
      const failure = reset || maker ? await begin(fresh).catch((error) => problem("failed", `before the call: ${report(error)}`)) : undefined;
      const reply = failure ?? call(values.slice(index * width, (index + 1) * width));
      const outcome = reply instanceof Promise ? await reply : reply;
      replies.push(request.action ? [takeTranscript(), outcome] : outcome);
    }
    return replies;
  };
  return { run, hasReceiver: maker !== undefined };
}
