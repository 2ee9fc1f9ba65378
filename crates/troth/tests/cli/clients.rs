//! The servers, the page and the grammar, each under a real client.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::support::{Folder, TROTH, repository};

fn drive(script: &str, folder: &Folder) {
    let tools = env::var_os("TROTH_TOOLS").expect("run scripts/install-tools, and source its env");
    let mut node = Command::new("node");
    node.arg(repository().join("crates/troth/tests/clients").join(script)).current_dir(folder.path());
    node.env("NODE_PATH", Path::new(&tools).join("npm/node_modules")).env("TROTH", TROTH);
    let output = node.env("GRAMMAR", repository().join("editors/vscode/syntaxes/troth.json")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn an_editor_is_served() {
    drive("lsp.cjs", &Folder::with(&[]));
}

#[test]
fn an_agent_is_served() {
    drive("mcp.cjs", &Folder::with(&[]));
}

#[test]
fn the_grammar_colours_a_spec() {
    drive("grammar.cjs", &Folder::with(&[]));
}

#[test]
fn the_page_works_in_a_browser() {
    let spec = r#"
requirement "R-1" must "Late returns cost more"
requirement "R-2" may "Nothing covers this"
flow Stage { start Open -> Paid, Open -> Void }
type Bill { id: Int, stage: Stage }
store Bills: Bill by id
decision fee(days: Int) -> Int {
  rule lost when days > 300 => 20
  rule late when days > 30 => 12
  default => 5
}
fn unused() -> Int { 1 }
test "</script><script>alert(1)</script> <img src=x>" covers "R-1" { assert fee(40) == 12 }
guarantee "it is never free" (days: Int in 0..=99) { fee(days) > 0 }
never "cards are logged"
fn is_open() -> Bool { true }
test "open" { assert is_open() }
evaluation "cheap" (days: Int) dataset "days.jsonl" require small >= 0.5 { measure small = days < 9 }
"#;
    let large: String = (0..50_000).map(|n| format!("test \"case {n}\" {{ assert {n} != 41234 }}\n")).collect();
    let folder = Folder::with(&[("small.troth", spec), ("large.troth", &large), ("days.jsonl", "1\n2\n3\n40\n")]);
    folder.shell(
        "$TROTH test small.troth --mutate --coverage --json > saved.json; $TROTH report saved.json --html small.html",
    );
    folder.shell("! $TROTH test large.troth --html large.html");
    drive("page.cjs", &folder);
}
