// Starts `troth lsp` for .troth files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @type {() => Promise<void>} */
exports.activate = () => {
  const command = vscode.workspace.getConfiguration("troth").get("path", "troth");
  client = new LanguageClient(
    "troth",
    "Troth",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file", language: "troth" }],
      synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/{*.troth,troth.toml,*.fill,*.snapshots.json,*.jsonl,*.csv}") },
    },
  );
  return client.start();
};

/** @type {() => Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
