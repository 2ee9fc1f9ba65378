use serde_json::json;

use super::{edited, end_as, is_outside, is_refused, samples};
use crate::support::Folder;

const FILE: &str = "hire.carrot";
const TEST: &str = "A guest pays for handling";

#[test]
fn tests_contracts_and_structural_checks_run() {
    (samples().troth("test hire.carrot").exits(0))
        .has(json!({"name": TEST, "status": "PASS"}))
        .has(json!({"kind": "contract", "name": "Handling", "status": "PASS"}))
        .has(json!({"kind": "structural", "name": "Close", "status": "PASS"}));
}

#[test]
fn a_wrong_expectation_fails() {
    for (old, new) in
        [("(23.0)", "(20.0)"), ("== Stage.Back", "== Out"), ("\"Guest\"", "\"Club\""), ("Out -> Back", "Back -> Out")]
    {
        edited(FILE, old, new).exits(1).has(json!({"name": TEST, "status": "FAIL"}));
    }
    edited(FILE, "fee = 0 ", "fee = -1 ").exits(1).has(json!({"kind": "contract", "counterexample": {"plan": "Club"}}));
}

#[test]
fn effects_must_be_declared_and_rows_bound() {
    is_refused(edited(FILE, "updates store.Rental", ""), json!({"code": "undeclared-effect"}));
    is_refused(edited(FILE, "reads store.Rental,", "reads"), json!({"code": "undeclared-effect"}));
    is_refused(edited(FILE, "guest = given", "given"), json!({"code": "unknown-name", "help": "~guest = given"}));
}

#[test]
fn a_hole_blocks_its_checks_until_it_is_filled() {
    let folder = samples();
    folder.replace(FILE, "fee = 3.0", "fee: Float = @(\"The usual fee, which is 3\")");
    folder.troth("test hire.carrot").exits(1).has(json!({"name": TEST, "status": "BLOCKED"}));
    folder.troth("generate hire.carrot --command 'echo 3.0'").exits(0);
    folder.troth("test hire.carrot").exits(0);
    let whole = "function Twice(n: Int) -> Int { }\ntest \"t\" { asserts Twice(2) == 4 }";
    Folder::with(&[("a.carrot", whole)]).troth("test").exits(1).has(json!({"name": "t", "status": "BLOCKED"}));
}

#[test]
fn a_domain_may_be_spread_over_a_folder() {
    let folder = samples();
    let rows = "given store.Member { plan: \"A\" }\n given store.Member { plan: \"B\" }";
    let assertion = "asserts store.Member(\"\").plan == \"A\" && Handling(\"Club\") == 0";
    folder.write("more.carrot", format!("domain Hire {{ test \"apart\" {{\n{rows}\n{assertion}\n}} }}"));
    folder.troth("test more.carrot").exits(0).has(json!({"name": "apart", "status": "PASS"}));
}

#[test]
fn what_is_out_of_scope_is_refused() {
    for word in ["frontend", "view", "state", "identity", "rule"] {
        is_outside("a.carrot", &format!("domain D {{\n  {word} X {{ }}\n}}"), word, 2);
    }
    is_outside("a.carrot", "function F() { implements {\n  loop { }\n} }", "`loop`", 2);
    is_outside("a.carrot", "\nfunction F() -> Stream<Int> { }", "`Stream`", 2);
}

#[test]
fn nothing_hides_behind_something_else() {
    let fee = "domain D { function Fee() -> Int { implements { return 1 } } }";
    let texts = [
        ("domain D { test \"t\" { asserts Fee() == 1 } }", "repeated-name"),
        ("test \"t\" { asserts true\n 1 > 2 }", "unused-value"),
        ("model M { a: Int { primary }\n b: Int { primary } }", "not-supported"),
    ];
    end_as("c.carrot", &[("a.carrot", fee), ("b.carrot", fee)], &texts);
}
