//! Troth or a child of it is killed: no process is left, no file is spoilt, and the next run works.

use serde_json::json;

use crate::support::Folder;

const SPEC: &str = "fn twice(n: Int in 0..=99) -> Int { 2 * n }\n";

/// Shell functions about the Troth whose process is `$run`. `all_end` kills what it finds left, and fails.
const PROCESSES: &str = r#"
start() { rm -f held; env --default-signal=INT $TROTH "$@" --json > report.json 2> /dev/null & run=$!; }
until_held() { until test -e held; do kill -0 $run; sleep 0.02; done; }
family() { for child in $(cat /proc/$1/task/*/children 2> /dev/null); do echo $child; family $child; done; }
all_end() {
  test $# -gt 0
  for id; do
    for _ in {1..1000}; do grep -qs '^State:.[^Z]' /proc/$id/status || continue 2; sleep 0.02; done
    ps -o args= -p $id >&2; kill -9 "$@"; return 1
  done
}
until_guarded() {
  until all=$(family $run); grep -qs troth-guard $(printf '/proc/%s/cmdline ' $all); do kill -0 $run; sleep 0.02; done
}
signal_troth() { until_held; sleep 0.2; until_guarded; kill -$1 $run; wait $run || true; all_end $all; }
"#;

/// The code returns its argument. While there is a file `hold`, it makes the file `held` and never returns.
#[track_caller]
fn outlasts_every_kill(language: &str, file: &str, name: &str, code: &str) {
    let spec = format!("fn same(n: Int in 0..=9) -> Int {{ n }}\nimpl same {{ {language} \"{file}:{name}\" }}");
    let settings = format!("[targets.{language}]\ncall_seconds = 600\nsandbox.write = [\".\"]");
    let folder = Folder::with(&[("a.troth", &spec), ("troth.toml", &settings), (file, code), ("hold", "")]);
    folder.shell(&format!(
        r#"{PROCESSES}
        echo '<testsuites/>' > old.xml
        for signal in KILL TERM INT; do
          start prove --pattern conformance --out proof.json --junit old.xml; signal_troth $signal
        done
        test ! -e proof.json -a ! -e old.xml

        start test --pattern conformance; until_held; all=$(family $run); rm hold
        for id in $all; do grep -qs troth-guard /proc/$id/cmdline || kill -9 $id || true; done
        wait $run || true; all_end $all"#
    ));
    folder.troth("report report.json").exits(1).has(json!({"status": "INCONCLUSIVE", "message": "~SIGKILL"}));
    folder.troth("test --pattern conformance").exits(0);
}

#[test]
fn python_outlasts_every_kill() {
    let code = "import os, subprocess, time
def same(n):
    if os.path.exists('hold'):
        subprocess.Popen(['sleep', '600'])
        open('held', 'w').close()
        time.sleep(600)
    return n";
    outlasts_every_kill("python", "a.py", "same", code);
}

#[test]
fn typescript_outlasts_every_kill() {
    let code = "import { existsSync, writeFileSync } from 'node:fs';
export function same(n: number): number {
  if (existsSync('hold')) { writeFileSync('held', ''); for (;;) {} }
  return n;
}";
    outlasts_every_kill("typescript", "a.ts", "same", code);
}

#[test]
fn java_outlasts_every_kill() {
    let code = r#"class A { static long same(long n) throws Exception {
  if (new java.io.File("hold").exists()) { new java.io.File("held").createNewFile(); Thread.sleep(600_000); }
  return n;
} }"#;
    outlasts_every_kill("java", "A.java", "A.same", code);
}

#[test]
fn csharp_outlasts_every_kill() {
    let code = r#"public static class A { public static long Same(long n) {
  if (System.IO.File.Exists("hold")) { System.IO.File.Create("held"); System.Threading.Thread.Sleep(600_000); }
  return n;
} }"#;
    outlasts_every_kill("csharp", "A.cs", "A.Same", code);
}

#[test]
fn go_outlasts_every_kill() {
    let code = r#"package a
import ("os"; "time")
func Same(n int) int {
	if _, err := os.Stat("hold"); err == nil { os.Create("held"); time.Sleep(time.Hour) }
	return n
}"#;
    outlasts_every_kill("go", "a.go", "Same", code);
}

#[test]
fn a_command_ends_with_troth_and_the_last_record_stays_whole() {
    let spec = "guarantee \"g\" verify by command \"if test -e hold; then sleep 600 & touch held; wait; fi\"";
    let folder = Folder::with(&[("a.troth", spec), (".gitignore", "h*ld\nreport.json")]);
    folder.troth("prove --out proof.json").exits(0);
    folder.shell(&format!(
        "{PROCESSES}
        touch hold; for signal in KILL TERM INT; do start prove --out proof.json; signal_troth $signal; done; rm hold"
    ));
    folder.troth("verify proof.json").exits(0);
    folder.troth("ledger").exits(0);
}

#[test]
fn a_worker_that_dies_while_loading_blocks_one_run() {
    let spec = format!("{SPEC}impl twice {{ python \"a.py:twice\" }}");
    let code = "import os\nif os.path.exists('dies'): os.kill(os.getpid(), 9)\ndef twice(n): return 2 * n";
    let folder = Folder::with(&[("a.troth", &spec), ("a.py", code), ("dies", "")]);
    folder.troth("test").exits(1).has(json!({"status": "BLOCKED", "message": "~while loading"}));
    folder.shell("rm dies");
    folder.troth("test").exits(0);
}

#[test]
fn a_build_that_is_killed_is_made_again() {
    let spec = "fn same(n: Int in 0..=1) -> Int { n }\nimpl same { java \"A.java:A.same\" }";
    let folder = Folder::with(&[("a.troth", spec), ("A.java", "class A { static long same(long n) { return n; } }")]);
    folder.shell(&format!(
        r#"{PROCESSES}
        start test
        until all=$(family $run); grep -qs javac $(printf '/proc/%s/cmdline ' $all); do kill -0 $run; sleep 0.02; done
        kill -9 $run $all || true; wait $run || true; all_end $all"#
    ));
    folder.troth("test").exits(0).has(json!({"target": "java", "status": "PASS"}));
}

#[test]
fn a_busy_solver_ends_with_troth() {
    let spec = "guarantee \"g\" (a: Int in 0..=99_999, b: Int in 0..=99_999) { a < b or b <= a + a }";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[solver]\npath = \"z3\"")]);
    folder.shell(&format!(
        r#"{PROCESSES}
        printf '#!/bin/sh\nread -r _; touch held; exec sleep 600\n' > z3; chmod +x z3
        for signal in KILL TERM INT; do start prove; signal_troth $signal; done"#
    ));
    folder.write("troth.toml", "");
    folder.troth("prove").exits(0).has(json!({"basis": "proved"}));
}

#[test]
fn a_busy_toolchain_ends_with_troth() {
    let spec = format!("{SPEC}impl twice {{ python \"a.py:twice\" }}");
    let settings = "[targets.python]\nruntime = \"./python\"";
    let folder = Folder::with(&[("a.troth", &spec), ("a.py", "def twice(n): return 2 * n"), ("troth.toml", settings)]);
    folder.shell(&format!(
        r#"{PROCESSES}
        printf '#!/bin/sh\ntouch "%s/held"; exec sleep 600\n' "$PWD" > python; chmod +x python
        for signal in KILL TERM INT; do start test --jobs 1; signal_troth $signal; done"#
    ));
    folder.write("troth.toml", "");
    folder.troth("test").exits(0);
}

#[test]
fn the_run_that_an_agent_asked_for_ends_with_the_server() {
    let requests = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"test","arguments":{}}}
"#;
    let spec = "guarantee \"g\" verify by command \"touch held; exec sleep 600\"";
    Folder::with(&[("a.troth", spec), ("requests", requests)]).shell(&format!(
        "{PROCESSES}
        mkfifo input; exec 3<> input
        for signal in KILL TERM INT; do
          rm -f held; cat requests >&3
          env --default-signal=INT $TROTH mcp < input &> /dev/null & run=$!
          signal_troth $signal
        done"
    ));
}
