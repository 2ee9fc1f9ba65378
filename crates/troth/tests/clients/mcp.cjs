// Drives `troth mcp` with the protocol's own TypeScript client.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.env.TROTH, args: ["mcp"], env: process.env }));
  const call = (name, given) => client.callTool({ name, arguments: given });
  const report = async (name, given) => JSON.parse((await call(name, given)).content[0].text);

  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name).sort(), ["check", "guide", "prove", "test"]);
  assert.match((await call("guide", {})).content[0].text, /guarantee "/);
  assert.equal((await report("check", {})).verdict, "there was nothing to check");
  fs.writeFileSync("a.troth", "fn f() -> Int { g() }");
  assert.equal((await report("check", {})).diagnostics[0].code, "unknown-name");

  fs.writeFileSync("a.troth", 'guarantee "wide" (n: Int) { n > 0 or n <= 0 }\nproperty "small" (n: Int in 0..=9) { assert n < 7 }');
  const tested = await report("test", { paths: ["a.troth"] });
  assert.deepEqual([tested.verdict, tested.checks[0].counterexample], ["some checks did not pass", { n: 7 }]);
  const proved = await report("prove", { pattern: "wide" });
  assert.deepEqual([proved.verdict, proved.checks[0].basis], ["every check passed", "proved"]);

  fs.writeFileSync("--sign", "");
  assert.equal((await report("prove", { paths: ["--sign"] })).diagnostics[0].code, "unknown-format");
  assert((await call("check", { paths: [".."] })).isError);
  assert((await call("prove", { sign: true }).catch(() => ({ isError: true }))).isError);
  await client.close();
}

main();
