//! MC/DC, coverage and assurance.

use serde_json::{Value as Json, json};

use crate::support::{Folder, Run, matches};

fn mcdc(spec: &str) -> Run {
    Folder::with(&[("a.troth", spec)]).troth("mcdc").exits(0)
}

#[track_caller]
fn has_condition(run: &Run, condition: Json) {
    let pattern = json!({"mcdc": {"decisions": {"any": {"conditions": {"any": condition}}}}});
    assert!(matches(&pattern, &run.report), "{pattern}: {:#}", run.report["mcdc"]);
}

#[test]
fn decisions_are_seen_wherever_they_stand_and_the_offered_tests_complete_them() {
    let spec = "
fn f(a: Bool, b: Bool, n: Int in 0..=1_000_000, items: List[Int]) -> Bool {
  let both = a and b
  if both { return not (n > 777 or items.is_empty()) }
  items.any(|item| item in 5..=9) implies a
}
test \"one\" { assert f(true, true, 0, [1]) }\n";
    let run = mcdc(spec).reports(json!({"mcdc": {"shown": 0, "total": 8}}));
    let decisions = run.report["mcdc"]["decisions"].as_array().unwrap();
    let conditions = decisions.iter().flat_map(|decision| decision["conditions"].as_array().unwrap());
    let missing = conditions.flat_map(|condition| condition["missing"].as_array().unwrap());
    let tests: Vec<_> = missing.map(|missing| missing["test"].as_str().unwrap()).collect();
    mcdc(&(spec.to_owned() + &tests.join("\n"))).reports(json!({"mcdc": {"shown_by_examples": 8}}));
}

#[test]
fn twenty_conditions_are_measured_and_generated_cases_count_apart() {
    let terms: Vec<_> = (0..20).map(|n| format!("n == {n}")).collect();
    let checks =
        "test \"ends\" { assert f(0) and not f(20) }\nproperty \"all\" (n: Int in 0..=20) { assert f(n) == (n < 20) }";
    let run = mcdc(&format!("fn f(n: Int) -> Bool {{ {} }}\n{checks}", terms.join(" or ")));
    run.reports(json!({"mcdc": {"shown": 20, "shown_by_examples": 1, "total": 20}}));
}

#[test]
fn masking_coupled_and_constant_conditions_are_named() {
    let run = mcdc(
        "const IS_OPEN = true
fn either(a: Bool, b: Bool, c: Bool) -> Bool { (a and b) or c }
fn twice(a: Bool, b: Bool) -> Bool { a and b and a }
fn open(a: Bool) -> Bool { a and IS_OPEN }
test \"masked\" { assert either(false, false, true) and not either(true, false, false) }
property \"all\" (a: Bool, b: Bool) { assert twice(a, b) == (open(a) and b) }",
    );
    has_condition(&run, json!({"text": "c", "pair": {"kind": "masking", "when_true": {"vector": "F-T"}}}));
    has_condition(&run, json!({"text": "b", "pair": {"kind": "unique-cause"}}));
    has_condition(&run, json!({"text": "a", "nature": "coupled", "status": "impossible"}));
    has_condition(&run, json!({"text": "IS_OPEN", "nature": "constant", "status": "impossible"}));
}

const SHOP: &str = r#"goal "Fees are fair"
targets python
requirement "R-1" must "Gold is free"
requirement "R-2" should "Lateness costs"
decision fee(is_gold: Bool, days: Int) -> Int {
  rule gold when is_gold => 0
  rule late when days > 30 => 12
  default => 5
}
fn label(n: Int) -> String covers "R-2" {
  match n {
    0 => "free"
    _ => "paid"
  }
}
test "gold" covers "R-1" { assert matched_rule(fee(true, 0)) == "gold" and label(0) == "free" }
guarantee "gold is free" verify by test "gold"
never "fees are hidden"
"#;

#[test]
fn coverage_lists_each_gap_and_exports_lcov() {
    let folder = Folder::with(&[("a.troth", SHOP)]);
    let share = |covered, total| json!({"covered": covered, "total": total});
    folder.troth("test --coverage --lcov out.info").exits(0).reports(json!({"coverage": {
        "goals": share(1, 1), "requirements": share(2, 2), "traces": share(1, 2), "guarantees": share(1, 1),
        "prohibitions": share(0, 1), "targets": share(0, 1), "lines": share(3, 6), "branches": share(2, 6),
        "rules": {"covered": 1, "gaps": {"any": {"name": "fee.late", "line": 7}}}, "overall": 60.0,
    }}));
    let lcov = folder.read("out.info");
    assert!(
        ["a.troth\n", "BRDA:6,0,1,0\nBRDA:7,1,0,-\n", "DA:12,1\nDA:13,0\nLF:6\nLH:3\n"]
            .iter()
            .all(|part| lcov.contains(part)),
        "{lcov}"
    );
    folder.replace("a.troth", "never \"fees are hidden\"", "");
    folder.troth("test --strict").exits(0);
    folder.troth("test --strict --coverage").exits(1);
}

#[test]
fn probes_see_the_same_in_native_code() {
    let spec = "fn steps(n: Int, limit: Int) -> Int {
  var count = 0
  for i in 0..n { if i % 3 == 0 and (i < limit or limit == 7) { count += 1 } }
  count
}
property \"few\" (n: Int in 0..=20, limit: Int) { assert steps(n, limit) <= n }
test \"two\" { assert steps(9, 5) == 2 }";
    let [interpreted, native] = ["never", "always"].map(|tier| {
        let folder = Folder::with(&[("a.troth", spec), ("troth.toml", &format!("[limits]\nnative = \"{tier}\""))]);
        folder.troth("test --coverage --lcov out.info --cases 30000").exits(0);
        (folder.read("out.info"), folder.troth("mcdc --jobs 1").report)
    });
    assert_eq!(native, interpreted);
}

#[test]
fn making_inputs_and_derived_checks_cover_nothing() {
    let spec = "fn is_even(n: Int) -> Bool { n % 2 == 0 }
property \"p\" (n: Int in 0..=9 where is_even(n)) { assert n < 9 }";
    let run = Folder::with(&[("a.troth", spec)]).troth("test --coverage --structural");
    run.exits(0).reports(json!({"coverage": {"lines": {"covered": 0, "total": 1}}}));
}

#[test]
fn assurance_follows_markdown_links_to_real_results() {
    let page = "### Requirement 1: Gold is free [MUST]
**Implementation:** `a.troth::fee`
**Tests:** `a.troth::gold`,
`a.troth::gold` again
```
### Requirement 1: only an example
```
### Requirement 2: Old code [MAY]
**Implementation:** `old.py::charge`
**Tests:** `old.py`
### Requirement 3: Refunds [SHOULD]
**Implementation:** `refunds.troth` (planned)
";
    let name = ".openspec/specs/001-fees/spec.md";
    let folder = Folder::with(&[("a.troth", SHOP), ("old.py", "def charge(): pass"), (name, page)]);
    let found = |requirement| json!({"requirements": {"any": requirement}});
    (folder.troth("assurance").exits(0))
        .reports(found(json!({"id": "R-1", "status": "PASS", "implementation": ["a.troth::fee", "a.troth::label"]})))
        .reports(found(json!({"id": "R-2", "status": "UNVERIFIED", "implementation": ["a.troth::label"]})))
        .reports(found(json!({"id": "001-fees/1", "status": "PASS", "lines": {"covered": 1, "total": 3}})))
        .reports(found(json!({"id": "001-fees/2", "status": "UNVERIFIED", "notes": {"any": "~does not run"}})))
        .reports(found(json!({"id": "001-fees/3", "status": "NOT_APPLICABLE"})));
    folder.replace("a.troth", "== \"free\"", "== \"paid\"");
    folder.troth("assurance").exits(1).reports(found(json!({"id": "001-fees/1", "status": "FAIL"})));
    for (link, broken) in
        [("::fee", "::fees"), ("::gold` again", "::gol`"), ("::charge", "::charg"), ("`old.py`", "`new.py`")]
    {
        folder.write(name, page.replace(link, broken));
        folder.troth("assurance").exits(2).reports(json!({"diagnostics": {"any": {"code": "broken-link"}}}));
    }
}

#[test]
fn a_branch_of_real_code_that_the_spec_never_drove_is_a_gap() {
    let spec = "fn fee(days: Int in 0..=60) -> Int { if days > 30 { 12 } else { 5 } }
impl fee { python \"a.py:fee\", typescript \"a.ts:fee\" }";
    let python = "def fee(days):\n    if days > 365:\n        return 0\n    if days > 30:\n        return 12\n    return 5\ndef unused():\n    pass\n";
    let typescript = "type Days = number;\n\nexport function fee(days: Days): number {\n  if (days > 365) {\n    return 0;\n  }\n  return days > 30 ? 12 : 5;\n}\n";
    let folder = Folder::with(&[("a.troth", spec), ("a.py", python), ("a.ts", typescript)]);
    let run = folder.troth("test --coverage --lcov out.info").exits(0);
    let gaps = |key: &str| {
        let gaps = run.report["coverage"][key]["gaps"].as_array().unwrap().iter();
        gaps.map(|gap| format!("{}:{} {}", gap["file"].as_str().unwrap(), gap["line"], gap["name"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(gaps("code_lines"), ["a.py:3 ", "a.ts:5 "]);
    assert_eq!(gaps("code_branches"), ["a.py:2 `days > 365` is true", "a.ts:5 `return 0;`"]);
    assert!(["SF:a.py\n", "SF:a.ts\n"].iter().all(|file| folder.read("out.info").contains(file)));
}

#[test]
fn a_requirement_is_not_met_by_a_check_that_misses_its_code() {
    let spec = r#"requirement "R-1" must "Fees are charged"
fn fee() -> Int covers "R-1" { 5 }
test "elsewhere" covers "R-1" { assert true }"#;
    let unmet = json!({"status": "UNVERIFIED", "notes": ["~none of its checks reaches"]});
    Folder::with(&[("a.troth", spec)]).troth("assurance").reports(json!({"requirements": [unmet]}));
}

#[test]
fn a_requirement_is_found_however_its_heading_is_written_and_code_that_nothing_runs_does_not_meet_it() {
    let page = "~~~\n```\n~~~\n### requirement 1: a\n### **REQUIREMENT\t2: b** [MAY]
**Implementation:** `old.py::charge`\n**Tests:** `a.troth::t`";
    let folder =
        Folder::with(&[("a.troth", "test \"t\" { assert true }"), ("old.py", "def charge(): pass"), ("r.md", page)]);
    let second = json!({"strength": "may", "status": "UNVERIFIED", "notes": ["~no check runs"]});
    folder.troth("assurance r.md --strict").exits(1).reports(json!({"requirements": [{"id": "r/1"}, second]}));
}

#[test]
fn a_rejected_case_shows_no_condition_and_one_about_state_is_no_constant() {
    let spec = "fn f(n: Int) -> Int { if n > 50 { 1 } else { 0 } }
property \"p\" (n: Int in 0..=99) { let r = f(n); assume n <= 50; assert r == 0 }
type S { id: Int }
store Ss: S by id
action crowd() -> Int reads Ss { if Ss.all().len() >= 2 { 1 } else { 0 } }
test \"t\" { assert crowd() == 0 }";
    let run = Folder::with(&[("a.troth", spec)]).troth("mcdc --strict").exits(1);
    run.reports(json!({"mcdc": {"shown": 0, "impossible": 0, "total": 2}}));
}
