//! `troth conform`, and the choice of targets.

use serde_json::json;

use crate::support::{Folder, repository};

const GATE: &str = r#"
enum Verdict { In, Out }
decision admit(age: Int in 0..=130) -> Verdict {
  rule adult when age >= 18 => In
  default => Out
}
fn double(n: Int in 0..=9) -> Int { n * 2 }
test "adult" { assert admit(20) == In }
test "minor" { assert admit(9) == Out and admit(9) != In }
test "both" { assert admit(double(9)) == In }
test "arithmetic" { assert 1 + 1 == 2 }
"#;

fn gate(more: &str) -> Folder {
    Folder::with(&[("gate.troth", &format!("{GATE}{more}"))])
}

#[test]
fn the_matrix_exposes_the_one_language_that_drifts() {
    let folder = Folder::copy_of(&repository().join("examples/five-languages"));
    let printed = folder.text("conform");
    let manual = std::fs::read_to_string(repository().join("docs/conform.md")).unwrap();
    let shown = manual.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(printed.contains(shown), "{printed}");
    folder.replace("csharp/Pricing.cs", "/ 100)", "/ 100, MidpointRounding.AwayFromZero)");
    folder.troth("conform --strict").exits(0).lacks(json!({"origin": "emitted"}));
}

#[test]
fn emitted_code_stands_in_where_nothing_is_bound() {
    let folder = gate("impl double { python \"gate.py:double\" }");
    folder.write("gate.py", "def double(n):\n    return n + n\n");
    folder.troth("test").exits(0).lacks(json!({"origin": "emitted"}));
    folder.troth("test --mode semantic").exits(0).lacks(json!({"target": "python"}));
    folder
        .troth("test --target py --target js")
        .exits(0)
        .has(json!({"name": "admit", "kind": "conformance", "target": "python", "origin": "emitted", "status": "PASS"}))
        .has(json!({"name": "both", "target": "python", "origin": "bound", "status": "PASS"}))
        .lacks(json!({"name": "both", "target": "python", "origin": "emitted"}))
        .has(json!({"name": "both", "target": "typescript", "origin": "emitted", "status": "PASS"}))
        .lacks(json!({"name": "arithmetic", "origin": "emitted"}));
    assert!(folder.text("test --target ts").contains("typescript (emitted)"));
}

#[test]
fn declared_targets_are_the_columns_and_show_what_they_lack() {
    let folder = gate(
        "targets python\nfn rate() -> Int\ntest \"rated\" { assert rate() > 0 }\npub fn bump(var n: Int) { n = 0 }",
    );
    folder
        .troth("conform --run ts")
        .exits(0)
        .has(json!({"name": "adult", "target": "python", "status": "PASS"}))
        .has(json!({"name": "adult", "target": "typescript", "status": "PASS"}))
        .has(json!({"name": "rated", "target": "python", "status": "UNVERIFIED"}))
        .has(json!({"name": "bump", "target": "python", "status": "UNVERIFIED", "message": "~`var` parameter"}));
    folder.troth("conform --targets ts --strict").exits(1).lacks(json!({"target": "python"}));
}

#[test]
fn a_missing_toolchain_is_skipped_unless_it_is_named_or_bound() {
    let folder = gate("");
    let absent =
        ["typescript", "java", "csharp", "go"].map(|name| format!("[targets.{name}]\nruntime = \"no-{name}\"\n"));
    folder.write("troth.toml", absent.concat());
    let on_go = |status: &str| json!({"name": "adult", "target": "go", "status": status, "message": "~no-go"});
    folder
        .troth("test --all-targets")
        .exits(0)
        .has(on_go("UNVERIFIED"))
        .has(json!({"target": "python", "status": "PASS"}));
    assert!(folder.text("conform --all-targets").contains("go (emitted) is UNVERIFIED: there is no program no-go"));
    folder.troth("test --all-targets --strict").exits(1);
    folder.troth("test --target go").exits(1).has(on_go("BLOCKED"));
    folder.troth("conform --all-targets --run go").exits(1).has(on_go("BLOCKED"));
    folder.write("gate.troth", format!("{GATE}impl admit {{ go \"gate.go:Admit\" }}"));
    folder.write("gate.go", "package gate\n");
    folder.troth("test --all-targets").exits(1).has(on_go("BLOCKED"));
}

#[test]
fn emitted_code_runs_inside_a_project_of_the_same_language() {
    let folder = gate("");
    folder.write("troth.toml", "[targets.python]\nsetup = \"absent.py:setup\"\n");
    folder.write("Broken.csproj", "<Project");
    folder.write("go.mod", "module other\n\ngo 1.22\n");
    folder.write("go.work", "go 1.22\n\nuse .\n");
    folder.troth("test --target py,cs,go --strict").exits(0).has(json!({"target": "go", "status": "PASS"}));
}

#[test]
fn fed_results_are_graded_and_only_assumed() {
    let folder = gate("targets python");
    folder.write(
        "r.json",
        r#"{"py": {"adult": "In", "minor": "In", "both": [18, "In"]}, "go": {"adult": 1, "both": 18}}"#,
    );
    let fed = |name: &str, target: &str, status: &str| json!({"name": name, "target": target, "origin": "fed", "status": status});
    folder
        .troth("conform --results r.json")
        .exits(1)
        .has(json!({"name": "adult", "target": "python", "status": "PASS", "basis": "assumed"}))
        .has(json!({"name": "minor", "target": "python", "status": "FAIL", "expected": "Out", "actual": "In"}))
        .has(fed("both", "python", "PASS"))
        .has(fed("adult", "go", "FAIL"))
        .has(fed("both", "go", "FAIL"))
        .has(fed("minor", "go", "UNVERIFIED"))
        .lacks(json!({"name": "arithmetic", "origin": "fed"}))
        .lacks(json!({"origin": "emitted"}));
    folder
        .troth("conform --results r.json --run py")
        .has(json!({"origin": "emitted"}))
        .has(fed("minor", "python", "FAIL"));
    folder.troth("test --results r.json --pattern minor").exits(1).lacks(json!({"name": "adult"}));
}

#[test]
fn fed_results_meet_the_assertions_where_there_is_no_model() {
    let folder = gate("fn rate() -> Int\ntest \"rated\" { assert rate() > 0 }");
    folder.write("r.json", r#"{"java": {"rated": 1}, "go": {"rated": 0}}"#);
    folder
        .troth("conform --results r.json --pattern rated")
        .has(json!({"target": "java", "status": "PASS"}))
        .has(json!({"target": "go", "status": "FAIL", "message": "~rate() > 0"}));
}

#[test]
fn nothing_in_a_results_file_is_skipped() {
    let folder = gate("");
    for (results, message) in [
        (r#"{"cobol": {}}"#, "~no target `cobol`"),
        (r#"{"python": {"adlut": "In"}}"#, "~did you mean `adult`"),
        (r#"{"python": {"adult": "In"}, "py": {"adult": "Out"}}"#, "~two results"),
        (r#"{"python": {"adult": "Out", "adult": "In"}}"#, "~two results"),
        (r#"{"python": 1}"#, "~expected"),
    ] {
        folder.write("r.json", results);
        folder
            .troth("conform --results r.json")
            .exits(2)
            .reports(json!({"diagnostics": {"any": {"message": message}}}));
    }
    folder.troth("conform --results absent.json").exits(2);
}

#[test]
fn a_pattern_made_of_constants_is_emitted() {
    let spec =
        "const DIGITS = \"[0-9]+\"\npub fn is_pair(text: String) -> Bool { text.matches(\"${DIGITS}-${DIGITS}\") }";
    Folder::with(&[("a.troth", spec)])
        .troth("conform --targets py")
        .exits(0)
        .has(json!({"origin": "emitted", "status": "PASS"}));
}

#[test]
fn a_fed_result_must_meet_its_type_its_contract_and_an_assertion() {
    let spec = "fn f() -> Int in 0..=9 ensures result > 2
test \"idle\" { let _ = f() }\ntest \"low\" { assert f() < 5 }\ntest \"high\" { assert f() > 5 }
test \"twice\" { assert f() > 5 }";
    let results = r#"{"python": {"idle": 3, "low": 1, "high": 10, "twice": [6, 0]}}"#;
    (Folder::with(&[("a.troth", spec), ("r.json", results)]).troth("test --results r.json").exits(1))
        .has(json!({"name": "idle", "status": "FAIL", "message": "~no assertion"}))
        .has(json!({"name": "low", "status": "FAIL", "message": "~ensures"}))
        .has(json!({"name": "high", "status": "FAIL", "message": "~outside its type"}))
        .has(json!({"name": "twice", "status": "FAIL", "message": "~more results"}));
}

#[test]
fn a_result_may_nest_deep_but_not_be_endless() {
    let spec = "type Node { next: Option[Node] }
fn chain(n: Int in 199..=200) -> Option[Node] {
  var head: Option[Node] = None
  for _ in 0..n { head = Some(Node { next: head }) }
  head
}
fn text() -> String { \"\" }
impl chain { python \"a.py:chain\" }
impl text { python \"a.py:text\" }";
    let code = "def chain(n): return {'next': chain(n - 1)} if n else None\ndef text(): return 'a' * 17_000_000";
    let run = Folder::with(&[("a.troth", spec), ("a.py", code)]).troth("test --pattern conformance");
    run.has(json!({"name": "chain", "status": "PASS"})).has(json!({"name": "text", "message": "~longer than 16 MB"}));
}
