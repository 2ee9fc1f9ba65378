//! `init`, `fmt`, `--watch` and completions.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::support::Folder;

#[test]
fn a_new_project_passes_and_nothing_is_overwritten() {
    let folder = Folder::with(&[]);
    folder.troth("init").exits(0);
    folder.troth("test --strict").exits(0);
    folder.troth("fmt --check").exits(0);
    folder.write("shipping.troth", "// mine");
    folder.troth("init").exits(2);
    assert_eq!(folder.read("shipping.troth"), "// mine");
}

#[test]
fn a_draft_of_python_finds_a_crash_at_once() {
    let code = r#"
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Literal, Optional

class Tier(Enum):
    GOLD_PLUS = 1
    PLAIN = 2

Speed = Literal["next-day", "slow"]

@dataclass
class Item:
    price: Decimal
    note: Optional[str]

def mean(items: list["Item"], tier: Tier) -> Decimal:
    return (sum(item.price for item in items) / len(items)).quantize(Decimal(1))

def days(speed: Speed, match: int | None = None) -> tuple[int, bool]:
    if match == 0:
        raise ValueError("none")
    return {"next-day": 1, "slow": 5}[speed], True

class Counter:
    def days(self, n: int) -> int:
        return n + 1

def untyped(thing):
    pass
"#;
    let folder = Folder::with(&[("src/shop.py", code), ("marks.py", "open('ran', 'w')\ndef f() -> int: return 1")]);
    folder.troth("init --from src/shop.py").exits(0);
    assert!(folder.read("shop.troth").contains("//   untyped"));
    (folder.troth("test").exits(1))
        .has(
            json!({"name": "mean", "status": "FAIL", "counterexample": {"items": []}, "message": "~ZeroDivisionError"}),
        )
        .has(json!({"name": "days", "status": "PASS"}))
        .has(json!({"name": "Counter_days", "status": "PASS"}));
    folder.troth("init --from marks.py").exits(0);
    assert!(!folder.path().join("ran").exists());
    folder.write("broken.py", "def f(");
    folder.troth("init --from broken.py").exits(2).reports(json!({"diagnostics": [{"message": "~line 1"}]}));
}

#[test]
fn a_draft_of_typescript_finds_a_crash_at_once() {
    let code = r#"
export enum Tier { Gold, Plain }
interface Order { lines: { name: string; note?: string }[]; speed: "next-day" | "slow"; tier: Tier }
export const firstName = async (order: Order): Promise<string> => order.lines[0].name;
export function half(amount: number, cap?: number): number {
  if (amount < 0) throw new RangeError("negative");
  return Math.min(amount / 2, cap ?? amount);
}
export function loose(thing: any) {}
"#;
    let folder = Folder::with(&[("shop.ts", code)]);
    folder.troth("init specs --from shop.ts").exits(0);
    (folder.troth("test specs").exits(1))
        .has(json!({"name": "firstName", "status": "FAIL", "counterexample": {"order": {"lines": []}}}))
        .has(json!({"name": "half", "status": "PASS"}));
}

#[test]
fn fmt_keeps_the_mark_line_ends_links_and_broken_files() {
    let folder = Folder::with(&[("real/a.txt", "\u{feff}const  A=1 // one\r\n"), ("b.troth", "fn  f( {")]);
    folder.shell("chmod 640 real/a.txt; ln -s real/a.txt a.troth");
    folder.troth("fmt --check a.troth").exits(1).reports(json!({"changed": ["a.troth"]}));
    folder.troth("fmt").exits(2);
    assert_eq!([folder.read("real/a.txt"), folder.read("b.troth")], ["\u{feff}const A = 1 // one\r\n", "fn  f( {"]);
    folder.shell("test -L a.troth; test $(stat -c %a real/a.txt) = 640");
    folder.shell("test \"$(echo 'const  B=2' | $TROTH fmt -)\" = 'const B = 2'");
}

/// Gives each report in turn, or null if none comes.
fn reports_of(watch: &mut std::process::Child) -> impl Fn() -> Json + use<> {
    let (lines, (sender, reports)) = (BufReader::new(watch.stdout.take().unwrap()).lines(), mpsc::channel());
    std::thread::spawn(move || lines.map_while(Result::ok).for_each(|line| _ = sender.send(line)));
    move || serde_json::from_str(&reports.recv_timeout(Duration::from_secs(60)).unwrap_or_default()).unwrap_or_default()
}

#[test]
fn a_watch_runs_only_what_a_save_concerns() {
    let spec = "fn one() -> Int { 1 }\nfn two() -> Int\nimpl two { python \"../code/a.py:two\" }
test \"one\" { assert one() == 1 }\ntest \"two\" { assert two() == 2 }";
    let folder = Folder::with(&[("specs/a.troth", spec), ("troth.toml", ""), ("code/a.py", "def two(): return 2")]);
    let mut watch = folder.command("test --watch --json").stdout(Stdio::piped()).spawn().unwrap();
    let next = reports_of(&mut watch);
    let after = |name: &str, old: &str, new: &str| {
        (!old.is_empty()).then(|| folder.replace(name, old, new));
        let report = next();
        let tests = report["checks"].as_array().into_iter().flatten().filter(|row| row["kind"] == "test");
        tests.map(|row| format!("{} {}", row["name"], row["status"]).replace('"', "")).collect::<Vec<_>>().join(", ")
    };
    let seen = [
        after("", "", ""),
        after("specs/a.troth", "{ 1 }", "{ 2 - 1 }"),
        after("code/a.py", "return 2", "return 30"),
        after("specs/a.troth", "{ 2 - 1 }", "{ 3 - 2 }"),
        after("specs/a.troth", "{ 3 - 2 }", "{ 3 - }"),
        after("specs/a.troth", "{ 3 - }", "{ 3 - 2 }"),
    ];
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert_eq!(seen, ["one PASS, two PASS", "one PASS", "two FAIL", "one PASS, two FAIL", "", "one PASS, two FAIL"]);
}

#[test]
fn a_watch_follows_a_dataset_that_git_ignores() {
    let spec = r#"evaluation "e" (n: Int) dataset "data/rows.jsonl" require small == 1 { measure small = n < 9 }"#;
    let folder = Folder::with(&[("a.troth", spec), ("data/rows.jsonl", "1"), (".gitignore", "data/")]);
    folder.shell("git init --quiet");
    let mut watch = folder.command("test --watch --json").stdout(Stdio::piped()).spawn().unwrap();
    let next = reports_of(&mut watch);
    let before = next();
    folder.write("data/rows.jsonl", "10");
    let after = next();
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert_eq!([&before["outcome"], &after["outcome"]], ["clean", "red"]);
}

#[test]
fn bash_completes_a_command() {
    let script = "source <($TROTH completions bash); COMP_WORDS=(troth pro); COMP_CWORD=1; _troth troth pro troth";
    Folder::with(&[]).shell(&format!("set +u; {script}; test $COMPREPLY = prove"));
}

#[test]
fn a_drafted_root_exception_excuses_no_crash() {
    let python = "def f(a: int) -> int:\n    if a > 50:\n        raise Exception('big')\n    return 1 // a";
    let typescript = "export function f({ xs }: { xs: string[] }): number {
  if (xs.length > 50) throw new Error('many');
  return xs[0].length;
}";
    for (name, code, crash) in [("a.py", python, "~ZeroDivisionError"), ("a.ts", typescript, "~TypeError")] {
        let folder = Folder::with(&[(name, code)]);
        folder.troth(&format!("init --from {name}")).exits(0);
        folder.troth("test").exits(1).has(json!({"status": "FAIL", "message": crash}));
    }
    let shy = "from typing import Literal\ndef f(unit: Literal['m', 'M']) -> int:\n    raise ValueError(unit)";
    let folder = Folder::with(&[("a.py", shy)]);
    folder.troth("init --from a.py").exits(0);
    folder.troth("test").exits(0).has(json!({"notes": {"any": "~refused every input"}}));
}
