//! What a person reads.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::support::Folder;

#[test]
fn failures_come_last_and_the_summary_keeps_kinds_of_evidence_apart() {
    let spec = r#"
property "small" (n: Int in 0..=9) { assert n < 10 }
property "wrong" (n: Int in 0..=9) { assert n + 1 < 8 }
test "right" { assert true }
never "unchecked""#;
    let text = Folder::with(&[("a.troth", spec)]).text("test");
    let expected = r#"a.troth
  PASS        property  small      model  proved on all 10 cases
  FAIL        property  wrong      model
  PASS        test      right      model  tested
  UNVERIFIED  never     unchecked  model  nothing checks it

FAIL property wrong on model  a.troth:3
  `n + 1 < 8` is false
    n     = 7
    n + 1 = 8
  input      n = 7
  repeat     troth test a.troth --pattern wrong
  as a test  test "wrong: a case that failed" {
               let n: Int = 7
               assert n + 1 < 8
             }

1 failed, 1 proved, 1 tested, 1 unverified ("#;
    assert!(text.contains(expected), "{text}");
}

#[test]
fn a_name_cannot_redraw_the_terminal() {
    let folder = Folder::with(&[("a.troth", r#"test "a\u{1b}[2J\nPASS" { assert false, "\u{1b}[H" }"#)]);
    let output = folder.command("test").env("CLICOLOR_FORCE", "1").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("\x1b[31m") && text.contains(r"a\u{1b}[2J\nPASS"), "{text}");
    assert!(!text.contains("\x1b[2J") && !text.contains("\x1b[H"), "{text}");
}

#[test]
fn the_printed_test_and_command_both_fail_again() {
    let spec = r#"
enum Shape { Dot, Box(Int, Decimal) }
type Scene { shapes: List[Shape], tags: Map[String, Set[Int]], at: Option[Instant] }
fixture limit { let limit = 2 }
property "few shapes" (scene: Scene, name: String) using limit {
  assume name != ""
  assert scene.shapes.len() + scene.tags.len() < limit or scene.at.is_none()
}
never "it's early" (n: Int, wait: Duration) {
  if wait < days(3) { return false }
  n > 5
}
fn bytes_of(bytes: Bytes) -> Int ensures result < 3 { bytes.len() }
"#;
    let folder = Folder::with(&[("my spec.troth", spec)]);
    let run = folder.troth("test --seed 7").exits(1);
    assert_eq!(run.rows().len(), 3);
    for row in run.rows() {
        let again = folder.troth(row["repeat"].as_str().unwrap().strip_prefix("troth ").unwrap()).exits(1);
        again.has(json!({"id": row["id"], "counterexample": row["counterexample"]}));
        folder.write("my spec.troth", format!("{spec}{}", row["test"].as_str().unwrap()));
        folder.troth("test --pattern 'a case that failed'").exits(1).has(json!({"kind": "test", "status": "FAIL"}));
    }
}

#[test]
fn a_large_report_arrives_whole_through_a_slow_pipe() {
    let spec: String = (0..16_000).map(|n| format!("test \"case {n}\" {{ assert {n} >= 0 }}\n")).collect();
    let folder = Folder::with(&[("a.troth", &spec)]);
    let mut child = folder.command("test --json").stdout(Stdio::piped()).spawn().unwrap();
    let (mut pipe, mut text) = (child.stdout.take().unwrap(), Vec::new());
    while pipe.by_ref().take(40_000).read_to_end(&mut text).unwrap() > 0 {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success() && text.len() > 2_000_000);
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&text).unwrap()["summary"]["tested"], 16_000);
    assert!(folder.text("test").lines().count() < 5);
}

/// The code waits for the file `seen`, so the run cannot end before its failure has been shown.
#[test]
fn a_failure_shows_while_other_checks_still_run() {
    let spec = "test \"early\" { assert 1 == 2 }
fn wait(n: Int) -> Int\nimpl wait { python \"a.py:wait\" }
property \"long\" (n: Int in 0..=99_999) { assert wait(n) == n }";
    let code = "import os, time\ndef wait(n):\n    os.path.exists('seen') or time.sleep(0.01)\n    return n";
    Folder::with(&[("a.troth", spec), ("a.py", code)]).shell(
        "$TROTH test --cases 90000 > /dev/null 2> errors & run=$!
        until grep -qs 'FAIL.*early' errors; do kill -0 $run; sleep 0.02; done
        touch seen; ! wait $run",
    );
}
