// Colours a spec with VS Code's own engine.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const { Registry } = require("vscode-textmate");

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")).buffer);
  const onigLib = Promise.resolve(oniguruma);
  const registry = new Registry({ onigLib, loadGrammar: async () => require(process.env.GRAMMAR) });
  const grammar = await registry.loadGrammar("source.troth");
  const line = 'never "a ${Tier}" (test: Int) covers "R" { fee(test) > 1.5 } // why';
  const scopes = grammar.tokenizeLine(line, null).tokens.map((it) => [line.slice(it.startIndex, it.endIndex), it.scopes.at(-1)]);
  for (const [text, scope] of Object.entries({ never: "storage", Tier: "entity.name.type", covers: "keyword", fee: "entity.name.function", 1.5: "constant", "// why": "comment" })) {
    assert(scopes.some(([own, found]) => own === text && found.startsWith(scope)), text);
  }
  assert(!scopes.some(([own]) => own === "test"), "a parameter is no keyword");
}

main();
