//! JUnit, SARIF, annotations and Markdown.

use serde_json::{Value as Json, json};

use crate::support::{Folder, matches};

const SPEC: &str = r#"
test "fine" { assert true }
test "<b>&amp; ]]> `x`, 50%: \u{1}\n::error::[a](b) {0}" { assert 1 == 2 }
never "unchecked"
"#;

fn counts(folder: &Folder) -> String {
    let script = "import xml.etree.ElementTree as x; r = x.parse('out.xml'); \
                  print(*(len(list(r.iter(tag))) for tag in ('testcase', 'failure', 'error', 'skipped')), end='')";
    folder.shell(&format!("python3 -c \"{script}\" > counts.txt"));
    folder.read("counts.txt")
}

#[test]
fn a_name_stays_text_in_every_format() {
    let folder = Folder::with(&[("my, spec.troth", SPEC)]);
    let printed = folder.text("test --junit out.xml --sarif out.sarif --markdown out.md --github --json");
    assert_eq!(counts(&folder), "3 1 0 1");
    let commands: Vec<_> = printed.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), 2, "{printed}");
    assert!(
        commands[0].starts_with("::error file=my%2C spec.troth,line=3,title=FAIL test <b>&amp; ]]> `x`%2C 50%25%3A")
    );
    assert!(commands[1].starts_with("::warning "));
    assert!(
        folder
            .read("out.md")
            .contains("\n`` FAIL test <b>&amp; ]]> `x`, 50%: \\u{1}\\n::error::[a](b) {0} on model ``")
    );
    let place =
        json!([{"physicalLocation": {"artifactLocation": {"uri": "my%2C%20spec.troth"}, "region": {"startLine": 3}}}]);
    let results =
        json!([{"level": "error", "locations": place, "message": {"text": "~[a\\](b) {{0}}"}}, {"level": "warning"}]);
    let sarif: Json = serde_json::from_str(&folder.read("out.sarif")).unwrap();
    assert!(matches(&json!({"runs": [{"results": results}]}), &sarif), "{sarif:#}");
}

#[test]
fn no_file_reads_as_a_pass_when_the_run_is_not_one() {
    let folder = Folder::with(&[("a.troth", "fn f(n: Int) -> Int { n + 1 }\ntest \"t\" { assert f(1) > 0 }")]);
    folder.troth("test --junit out.xml --sarif out.sarif --html out.html --markdown out.md").exits(0);
    assert_eq!(counts(&folder), "1 0 0 0");
    for (flags, exit) in [("--mutate --strict", 1), ("--pattern nothing", 3), ("missing.troth", 2)] {
        folder
            .troth(&format!("test {flags} --junit out.xml --sarif out.sarif --html out.html --markdown out.md"))
            .exits(exit);
        assert!(counts(&folder).ends_with(" 0 1 0"), "{flags}");
        assert!(!folder.read("out.md").contains("passed") && !folder.read("out.html").contains("every check passed"));
    }
}

#[test]
fn a_report_replaces_only_a_report_and_shows_only_its_own_source() {
    let folder = Folder::with(&[("a.troth", SPEC), ("README.md", "# Mine"), ("bad.json", "{}")]);
    folder.troth("test --markdown README.md").exits(2);
    folder.troth("test --lcov README.md").exits(2);
    assert_eq!(folder.read("README.md"), "# Mine");
    folder.write("saved.json", format!("\u{feff}{:#}", folder.troth("test").report).replace('\n', "\r\n"));
    folder.replace("a.troth", "1 == 2", "9 == 9");
    folder.troth("report saved.json --html out.html").exits(1).has(json!({"status": "FAIL"}));
    assert!(!folder.read("out.html").contains("9 == 9"));
    folder.troth("report bad.json").exits(2).reports(json!({"diagnostics": [{"code": "invalid-report"}]}));
}

#[test]
fn a_saved_report_is_as_red_as_its_run_was() {
    let spec = "test \"fine\" { assert true }\nnever \"unchecked\"";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[policy]\nno_unverified = true")]);
    for (command, verdict) in [("test --strict", "there are gaps"), ("gate", "the evidence is not accepted")] {
        folder.write("saved.json", folder.troth(command).exits(1).report.to_string());
        folder.troth("report saved.json --markdown out.md").exits(1);
        assert!(folder.read("out.md").contains(verdict), "{command}");
    }
    folder.shell("$TROTH test --strict --shard 1/1 --json > 1.json || true");
    folder.troth("merge 1.json").exits(1);
}

#[test]
fn a_message_is_no_command_to_a_ci_runner() {
    let folder = Folder::with(&[("a.troth", r#"test "t" { fail("oh\n ::stop-commands::x") }"#)]);
    let printed = folder.text("test");
    assert!(printed.contains("stop-commands") && !printed.lines().any(|line| line.trim().starts_with("::")));
}
