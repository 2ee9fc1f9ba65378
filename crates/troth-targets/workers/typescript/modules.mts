// Runs the modules that Troth compiled, each under its own path, and leaves packages and CommonJS to Node.

import { createRequire, isBuiltin, SourceMap, type SourceMapping } from "node:module";
import type { Declarations } from "./declared.mjs";

// Importing these would load all that they export lazily, at a cost in starting time.
export const require = createRequire(import.meta.url);
const { readFileSync } = require("node:fs") as typeof import("node:fs");
const { dirname, join, relative } = require("node:path") as typeof import("node:path");
const { pathToFileURL } = require("node:url") as typeof import("node:url");
const { runInThisContext } = require("node:vm") as typeof import("node:vm");

export type Exports = Record<string, any>;
type Module = {
  code: string | null;
  error: string | null;
  imports: Record<string, string | undefined>;
  required: string[];
  declarations: Declarations;
};
type Index = { packages: Record<string, string | undefined>; modules: Record<string, Module | undefined> };

const build = process.argv[2];
const read = (name: string) => readFileSync(join(build, name), "utf8");
export const { packages, modules }: Index = JSON.parse(read("modules.json"));

/** What each module that has begun to run exports. */
export const exported = new Map<string, Exports>();
/** The top-level values of each compiled module that has run, exported or not. */
export const exposed = new Map<string, Exports>();
/** The exports of compiled modules that assigned to `module.exports`. */
const assigned = new WeakSet<object>();
/** The text that each compiled module ran as. */
export const scripts = new Map<string, string>();
const running = new Map<string, Promise<void>>();

/** What compiled decorators call. */
const babelHelpers = {
  decorate(decorators: any[], target: any, key?: string, descriptor?: PropertyDescriptor | null) {
    const isClass = key === undefined;
    const first = isClass ? target : descriptor === null ? Object.getOwnPropertyDescriptor(target, key) : descriptor;
    const apply = (result: any, decorator: any) => (isClass ? decorator?.(result) : decorator?.(target, key, result)) || result;
    const result = decorators.reduceRight(apply, first);
    if (!isClass && result) Object.defineProperty(target, key, result);
    return result;
  },
  decorateParam: (index: number, decorator: any) => (target: any, key: string) => void decorator(target, key, index),
  decorateMetadata: (key: string, value: unknown) => (Reflect as any).metadata?.(key, value),
};

/** Loads a file or a built-in module. `importers` are the modules waiting for it, so that a cycle does not wait. */
export async function load(path: string, importers: string[] = []): Promise<Exports> {
  const module = modules[path];
  if (module?.error) throw new SyntaxError(module.error);
  const begin = () => (module?.code ? run(path, module, [...importers, path]) : loadInNode(path));
  if (!running.has(path)) running.set(path, Promise.resolve().then(begin));
  if (!importers.includes(path)) await running.get(path);
  return exported.get(path) ?? {};
}

async function loadInNode(path: string): Promise<void> {
  if (/\.d\.[cm]?ts$/.test(path)) return;
  const isCommonJs = isBuiltin(path) || path in modules || /\.(json|node)$/.test(path);
  const namespace = isCommonJs ? undefined : await import(pathToFileURL(path).href);
  exported.set(path, isCommonJs || path in require.cache ? withDefault(require(path)) : namespace);
}

/** CommonJS exports as TypeScript sees them under `esModuleInterop`. */
function withDefault(exports: any): Exports {
  if (exports?.__esModule) return exports;
  const get = (_: object, name: string | symbol) => (name === "default" ? exports : name === "then" ? undefined : exports?.[name]);
  return new Proxy({ ...exports }, { get });
}

async function run(path: string, module: Module, importers: string[]): Promise<void> {
  const exports: Exports = {};
  const commonJs = { exports };
  const nodeRequire = createRequire(path);
  exported.set(path, exports);
  const importFrom = (specifier: string) => {
    const found = isBuiltin(specifier) ? specifier : (module.imports[specifier] ?? nodeRequire.resolve(specifier));
    return load(found, importers);
  };
  const compiled = new Map<string, Exports>();
  for (const specifier of module.required.filter((name) => modules[module.imports[name] ?? ""]?.code)) {
    const required = await importFrom(specifier);
    compiled.set(specifier, assigned.has(required) ? required.default : required);
  }
  const given = {
    __vite_ssr_exports__: exports,
    __vite_ssr_import__: importFrom,
    __vite_ssr_dynamic_import__: async (specifier: string) => importFrom(specifier),
    __vite_ssr_exportAll__: (other: Exports) => exportAll(other, exports),
    __vite_ssr_import_meta__: { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) },
    __troth_expose__: (values: Exports) => exposed.set(path, values),
    babelHelpers,
    require: Object.assign((specifier: string) => compiled.get(specifier) ?? nodeRequire(specifier), nodeRequire),
    module: commonJs,
    exports,
    __filename: path,
    __dirname: dirname(path),
  };
  // The inner function lets the module declare its own `require` or `__dirname`.
  const source = `(${Object.keys(given)}) => async () => { "use strict";\n${read(module.code ?? "")}\n}`;
  scripts.set(path, source);
  await runInThisContext(source, { filename: path, lineOffset: -1 })(...Object.values(given))();
  if (commonJs.exports !== exports) {
    const replaced = withDefault(commonJs.exports);
    assigned.add(replaced);
    exported.set(path, replaced);
  }
}

function exportAll(from: Exports, to: Exports): void {
  for (const name of Object.keys(from).filter((key) => key !== "default" && !Object.hasOwn(to, key))) {
    Object.defineProperty(to, name, { enumerable: true, configurable: true, get: () => from[name] });
  }
}

const sourceMaps = new Map<string, SourceMap>();

/** Where a place in compiled code is in the user's source. */
export const originalPlace = (path: string, line: number, column: number): string =>
  `${relative(".", path)}:${originalLine(path, line, column) ?? line}`;

/** Nothing for a line that the compiler added. */
export function originalLine(path: string, line: number, column: number): number | undefined {
  const code = modules[path]?.code;
  if (!code) return line;
  if (!sourceMaps.has(path)) sourceMaps.set(path, new SourceMap(JSON.parse(read(`${code}.map`))));
  const entry: Partial<SourceMapping> = sourceMaps.get(path)?.findEntry(line - 1, column - 1) ?? {};
  return entry.originalLine !== undefined && entry.generatedLine === line - 1 ? entry.originalLine + 1 : undefined;
}

let sourceText: string | undefined;

/** Whether the user's source has this word in it. */
export function mentions(word: string): boolean {
  sourceText ??= Object.keys(modules).map((path) => readFileSync(path, "utf8")).join("\n");
  return sourceText.split(word).slice(1).some((after) => !/^\w/.test(after));
}
