// Drives `troth lsp` with the protocol library that VS Code uses.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { createProtocolConnection } = require("vscode-languageserver-protocol/node");

const LIBRARY = `/// What a thing costs.
pub type Item { price: Int in 0..=9 }
pub enum Tier { Gold, Plain }
/// Twice the price.
pub fn cost(item: Item) -> Int { item.price * 2 }
`;
const SPEC = `use lib.{Item, Tier, cost}
fn make(price: Int in 0..=9) -> Item { Item { price } }
guarantee "é😀 even" (item: Item) { cost(item) % 2 == 0 }
never "dear" (item: Item) { cost(item) > 17 and Tier.Gold != Plain }
guarantee "outside" verify by command "touch ran"
impl make { python "boom.py:make" }
`;

async function main() {
  fs.writeFileSync("lib.troth", LIBRARY);
  fs.writeFileSync("my spec.troth", "");
  fs.writeFileSync("other.troth", 'use lib.{cost, Item}\ntest "t" { assert cost(Item { price: 1 }) == 2 }\n');
  fs.writeFileSync("boom.py", "open('ran', 'w')");
  const server = spawn(process.env.TROTH, ["lsp"], { cwd: "/", stdio: ["pipe", "pipe", "inherit"] });
  const client = createProtocolConnection(server.stdout, server.stdin);
  const uri = pathToFileURL("my spec.troth").href;
  const textDocument = { uri };
  let [listener, text, version] = [() => {}, SPEC, 1];
  client.onNotification("textDocument/publishDiagnostics", ({ diagnostics }) => listener(diagnostics));
  client.listen();
  const published = (code) => new Promise((done) => (listener = (all) => all.some((it) => it.code === code) && done(all)));
  const edit = (changed) => {
    text = changed;
    client.sendNotification("textDocument/didChange", { textDocument: { uri, version: ++version }, contentChanges: [{ text }] });
  };
  const at = (marked) => {
    const lines = text.slice(0, text.indexOf(marked.replace("^", "")) + marked.indexOf("^")).split("\n");
    return { line: lines.length - 1, character: lines.at(-1).length };
  };
  const ask = (what, marked, more) => client.sendRequest(`textDocument/${what}`, { textDocument, position: at(marked), ...more });
  const renamed = async (marked, newName) =>
    Object.values((await ask("rename", marked, { newName })).changes).flatMap((edits) => edits.map((it) => it.newText));

  await client.sendRequest("initialize", { rootUri: pathToFileURL(".").href, capabilities: {} });
  client.sendNotification("initialized", {});
  client.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId: "troth", version, text } });
  const [failure] = await published("FAIL");
  assert.equal(failure.range.start.line, 3);
  assert.match(failure.message, /price: 9/);
  const lenses = (await client.sendRequest("textDocument/codeLens", { textDocument })).map((it) => it.command.title);
  assert.deepEqual(lenses.slice(-3), ["proved in the model", "fail in the model", "unverified in the model"]);

  assert.match((await ask("hover", "co^st(item) %")).contents.value, /pub fn cost\(item: Item\) -> Int\n```\nTwice the price/);
  assert.match((await ask("hover", "cost(it^em) %")).contents.value, /item: Item/);
  const definition = await ask("definition", "co^st(item) %");
  assert.deepEqual([definition.uri.endsWith("/lib.troth"), definition.range.start], [true, { line: 4, character: 7 }]);
  assert.equal((await ask("definition", "Tier.Go^ld")).range.start.line, 2);
  assert.equal((await ask("references", "co^st(item) %", { context: { includeDeclaration: true } })).length, 6);

  assert.equal((await renamed("co^st(item) %", "charge")).length, 6);
  assert.deepEqual(await renamed("make(pri^ce", "cents"), ["cents", "price: cents"]);
  await assert.rejects(renamed("fn ma^ke", "cost"), /would not mean the same/);
  await assert.rejects(renamed("fn ma^ke", "let"), /cannot be a name/);
  edit(`${SPEC}fn f(a: Item) -> Int { let b = 1; a.price.abs() + b }`);
  assert.deepEqual((await renamed("a.pri^ce", "cents")).sort(), ["cents", "cents", "cents", "cents", "cents: price"]);
  await assert.rejects(renamed("let ^b", "a"), /would not mean the same/);
  await assert.rejects(renamed(".a^bs", "size"), /not declared/);
  const earlier = text;
  edit(`flow F { start New, New -> Void, New -> Paid, Paid -> Void }
role A { tenant: String }, B { tenant: String }
action who() -> String { caller.tenant + "gold tier" }`);
  assert.equal((await renamed("New -> Vo^id", "Cancelled")).length, 2);
  await assert.rejects(renamed("A { ten^ant", "org"), /would not mean the same/);
  await assert.rejects(renamed("go^ld tier", "silver"), /not declared/);
  edit(earlier);

  edit(text.replace("a.price.abs() + b", "a."));
  await published("unexpected-token");
  const offered = (await ask("completion", "; a.^")).map((it) => it.label);
  assert(offered.includes("price") && offered.includes("cost") && !offered.includes("trim"), offered.join());
  edit(SPEC.replace("% 2", "% twoo"));
  assert.deepEqual((await published("unknown-name"))[0].range.start, at("^twoo"));
  edit("fn  f()->Int{1}");
  const [formatted] = await client.sendRequest("textDocument/formatting", { textDocument, options: {} });
  assert.equal(formatted.newText, "fn f() -> Int { 1 }\n");

  await client.sendRequest("shutdown");
  client.sendNotification("exit");
  assert.deepEqual(await once(server, "exit"), [0, null]);
  assert(!fs.existsSync("ran") && !fs.existsSync(".troth"), "the server ran code or kept state");
}

setTimeout(() => assert.fail("no answer"), 60_000).unref();
main();
