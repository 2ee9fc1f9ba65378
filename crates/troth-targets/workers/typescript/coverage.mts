// V8's own counts of the blocks that ran, in the functions that were entered.

import { readFileSync } from "node:fs";
import { type Profiler, Session } from "node:inspector";
import { fileURLToPath } from "node:url";
import { modules, originalLine, scripts } from "./modules.mjs";

const session = new Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

const hasCode = (text: string): boolean => /[^\s{}();,]/.test(text);

function seen(file: string, functions: Profiler.FunctionCoverage[]): object {
  const source = readFileSync(file, "utf8");
  const text = scripts.get(file) ?? source;
  const lastLine = source.split("\n").length;
  const starts = [0, ...[...text.matchAll(/\n/g)].map((match) => match.index + 1)];
  // A compiled module has one line before its own. What Troth added to it is on line 0.
  const lineAt = (offset: number): number => {
    const index = starts.findLastIndex((start) => start <= offset);
    const line = originalLine(file, index + (scripts.has(file) ? 0 : 1), offset - starts[index] + 1) ?? 0;
    return line > lastLine ? 0 : line;
  };
  const isOwn = ({ ranges: [whole] }: Profiler.FunctionCoverage): boolean => whole.endOffset < text.length;
  const all = functions.filter(isOwn).flatMap(({ ranges }) => ranges.map((range) => ({ ...range, whole: ranges[0] })));
  const lines: Record<number, number> = {};
  for (const offset of [...text.matchAll(/^[ \t]*(?=[^\s{}()/*])/gm)].map((match) => match.index + match[0].length)) {
    const inner = all.findLast((range) => range.startOffset <= offset && offset < range.endOffset);
    if (inner?.whole.count && lineAt(offset)) lines[lineAt(offset)] = Math.max(inner.count, lines[lineAt(offset)] ?? 0);
  }
  const blocks = all.filter((range) => range.whole.count).map(({ startOffset: start, endOffset: end, count, whole }) => {
    const code = text.slice(start, end).replace(/^[\s{}();,]+/, "");
    const isBranch = start !== whole.startOffset && hasCode(code);
    return { start, end, count, line: lineAt(end - code.length), name: isBranch ? `\`${code.split("\n")[0].slice(0, 60).toWellFormed()}\`` : "" };
  });
  return { file, lines, blocks };
}

export function report(): object[] {
  let found: Profiler.ScriptCoverage[] = [];
  session.post("Profiler.takePreciseCoverage", (_, coverage) => (found = coverage.result));
  const files = found.map(({ url, functions }) => ({ file: url.startsWith("file:") ? fileURLToPath(url) : url, functions }));
  return files.filter(({ file }) => file in modules).map(({ file, functions }) => seen(file, functions));
}
