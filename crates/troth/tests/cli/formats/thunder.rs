use serde_json::json;

use super::{edited, end_as, is_refused, samples};
use crate::support::{Folder, Run};

const FILE: &str = "parcels.thunder";

fn run(text: &str) -> Run {
    Folder::with(&[("a.thunder", text)]).troth("test")
}

#[test]
fn cases_claims_and_declarations() {
    (samples().troth("test parcels.thunder").exits(0))
        .has(json!({"name": "Postage / heavy parcel", "status": "PASS", "line": 27}))
        .has(json!({"name": "Postage / case 3", "status": "PASS"}))
        .has(json!({"name": "Parcel / posted twice", "status": "PASS"}))
        .has(json!({"name": "LightIsNoFreight", "status": "PASS"}))
        .has(json!({"id": "PAR-G-001", "name": "heavy parcels go by freight", "status": "PASS"}))
        .has(json!({"name": "weight >= 0", "status": "UNVERIFIED"}))
        .has(json!({"name": "weight <= 0", "status": "UNVERIFIED"}))
        .has(json!({"name": "every parcel is logged", "status": "UNVERIFIED", "notes": {"any": "~by evidence"}}))
        .has(json!({"kind": "never", "status": "UNVERIFIED"}))
        .has(json!({"kind": "scenario", "status": "UNVERIFIED"}))
        .has(json!({"kind": "evaluation", "status": "UNVERIFIED"}));
}

#[test]
fn a_wrong_expectation_fails() {
    let fails = |old, new, name: &str| edited(FILE, old, new).exits(1).has(json!({"name": name, "status": "FAIL"}));
    fails("expect Freight", "expect Letter", "Postage / heavy parcel")
        .has(json!({"id": "PAR-G-001", "status": "FAIL"}));
    fails("matchedRule == default", "matchedRule == bulky", "Postage / light");
    fails("    invalid", "    valid", "Parcel / posted twice");
    fails("expect Sent", "expect Packed", "Parcel / posted twice");
    fails("never the parcel is returned", "never The parcel is handed over.", "Collected");
    fails("test Parcel", "test Parcle", "Parcle / all the way");
    fails("grams <= 900", "grams <= 9000", "LightIsNoFreight").has(json!({"counterexample": {"grams": 2001}}));
}

#[test]
fn nothing_that_runs_is_passed_over() {
    let mistakes = [
        ("expect Freight", "expct Freight", "unexpected-token", 29),
        ("    expect Freight\n", "", "missing-body", 27),
        (", insured false", "", "argument-count", 27),
        ("grams 2500", "grams lots", "type-mismatch", 28),
        ("grams > 2000 and", "grams > 2000 adn", "unexpected-token", 18),
        ("when insured", "when insured\n      and grams > 5", "unexpected-token", 22),
        ("when insured", "when insured\n    when grams > 5", "repeated-clause", 22),
        ("result != Freight", "result > Freight", "unexpected-token", 73),
        ("result != Freight", "reslt != Freight", "unexpected-token", 73),
        ("to Sent", "to Snet", "unknown-variant", 49),
        ("leaks == 0", "leaks are rare", "unexpected-token", 103),
        ("  verify Post\n", "  id PAR-G-001\n", "repeated-id", 90),
    ];
    for (old, new, code, line) in mistakes {
        is_refused(edited(FILE, old, new), json!({"code": code, "line": line}));
    }
    let warning = json!({"code": "unknown-block", "severity": "warning", "help": "~scenario"});
    edited(FILE, "scenario Collected", "scenaro Collected").exits(0).reports(json!({"diagnostics": [warning]}));
}

#[test]
fn a_decision_in_prose_is_unverified() {
    (edited(FILE, "when insured", "when the sender has paid extra").exits(0))
        .has(json!({"name": "Postage", "status": "UNVERIFIED"}))
        .has(json!({"name": "Postage / light", "status": "UNVERIFIED"}))
        .has(json!({"id": "PAR-G-001", "status": "UNVERIFIED"}));
}

#[test]
fn conditions_mean_what_they_do_in_thunderlang() {
    let holding = [
        ("a / b == 0.5", "a 1, b 2"),
        ("a % b == -1", "a -7, b 3"),
        ("not a / b >= 0 and not a / b < 0 and a / b != 0 and a / b + 1 == 1", "a 5, b 0"),
        ("a == 7 AND b = 'x, y'", "a \"007\", b \"x, y\""),
        ("a < b && !class", "a apple, b pear, class 0"),
        ("order.total * 2 > limit", "order.total 10.5, limit 20"),
        ("EU == region || region in [1, US]", "region 1.0"),
        ("in_stock == \"true\" and match", "in_stock true, match yes"),
    ];
    for (condition, given) in holding {
        let decision = format!("decision D\n  rule\n    when {condition}\n    return Yes\n  default No\n");
        run(&format!("{decision}test d\n  case\n    given {given}\n    expect Yes\n")).exits(0);
    }
    let gap = "decision D\n  rule r\n    when n > 1\n    return Yes\ntest D\n  case\n    given n 0\n    expect ";
    run(&format!("{gap}null")).exits(0);
    run(&format!("{gap}Yes")).exits(1);
}

#[test]
fn thunderlangs_command_lines_work() {
    let folder = samples();
    let troth = |arguments: &str| folder.troth(&arguments.replace("FILE", FILE));
    troth("test FILE --properties --cases 100 --seed 7").exits(0).has(json!({"cases": 100, "seed": 7}));
    troth("test FILE --scenarios").exits(0).lacks(json!({"kind": "test"}));
    troth("test FILE --contracts").exits(0).has(json!({"id": "PAR-G-001", "status": "PASS"}));
    troth("test FILE --evals --strict").exits(1);
    troth(r#"test FILE --evals --results '{"accuracy": 0.98, "leaks": 0}'"#).exits(0).has(json!({"status": "PASS"}));
    troth(r#"test FILE --evals --results '{"accuracy": 0.98}'"#).exits(1);
    troth("test FILE --coverage").exits(0).reports(json!({"coverage": {"rules": {"covered": 2, "total": 2}}}));
    troth("test FILE --mutate --strict").exits(1).reports(json!({"mutation": {"mutants": {"any": {"line": 18}}}}));
    troth("test FILE --target python").exits(0).has(json!({"name": "Postage / light", "target": "python"}));
    folder.write("fed.json", r#"{"python": {"Postage / light": "Letter", "Postage / heavy parcel": "Letter"}}"#);
    (troth("conform FILE --results fed.json").exits(1))
        .has(json!({"name": "Postage / light", "target": "python", "status": "PASS"}))
        .has(json!({"name": "Postage / heavy parcel", "target": "python", "status": "FAIL"}));
}

#[test]
fn a_proof_is_written_beside_the_file() {
    let (folder, verify) = (samples(), "verify parcels.thunder-proof.json parcels.thunder");
    folder.troth("prove parcels.thunder").exits(0).has(json!({"name": "LightIsNoFreight", "basis": "proved"}));
    folder.troth(verify).exits(0).reports(json!({"proof": {"status": "VALID"}}));
    folder.troth("verify").exits(0);
    folder.troth("verify parcels.thunder-proof.json shelf.mvl").exits(1);
    folder.replace(FILE, "grams > 2000", "grams > 2100");
    folder.troth(verify).exits(1).reports(json!({"proof": {"status": "STALE"}}));
}

#[test]
fn a_change_to_a_producer_selects_its_consumers() {
    let claim = |name: &str| format!("guarantee {name} holds\n");
    let folder = Folder::with(&[
        ("billing.thunder", &format!("service Billing\n  publishes\n    Billed\n{}", claim("billing"))),
        ("mail.thunder", &format!("service Mail\nconsumes\n  Billed\n{}", claim("mail"))),
        ("other.thunder", &format!("event Shipped\n{}", claim("other"))),
    ]);
    folder.shell("git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm first");
    folder.replace("billing.thunder", "service Billing", "why\n  money\nservice Billing");
    (folder.troth("test --changed").exits(0))
        .has(json!({"name": "billing holds"}))
        .has(json!({"name": "mail holds", "selected_because": "~event Billed"}))
        .lacks(json!({"name": "other holds"}));
}

const GATE: &str = "decision D\n  inputs\n    age\n  rule minor\n    when age < 18\n    return No\n  default return Yes
test D\n  case kid\n    given age 5\n    expect No\n";

#[test]
fn what_is_kept_as_a_note_hides_no_claim_or_case() {
    let walk = "lifecycle L\n  state A\n  state B\ntest L\n  case\n    expect\n      result != ";
    let endings = [
        ("why\n  test it\n  valid ages vary\nexamples\n  expect Yes\nnote pm:\n  when in doubt, ask", "PASS"),
        ("  case adult\n    given age 20\n    expect Yes", "PASS"),
        ("mission M\n  never leak the age", "UNVERIFIED"),
        ("service S\n  notes\n    test D\n      case\n        expect Yes", "UNVERIFIED"),
        ("note pm: and the rule\n    expect Yes", "FAIL"),
        ("expect Yes\nexpect Yes", "UNVERIFIED"),
        ("gaurantee minors stay out", "UNVERIFIED"),
        ("Never minors get in", "UNVERIFIED"),
        ("guarantees\n  g\n    verify test D\n    verfy audit", "UNVERIFIED"),
        ("guarantee g\n  verify test D\n  because law\n    verify audit", "UNVERIFIED"),
        ("guarantee g\n  verify by formal D", "UNVERIFIED"),
        ("never (a or b) and c\n  verify test D\nnever a or (b and c)", "UNVERIFIED"),
        (&format!("{walk}B"), "PASS"),
        (&format!("{walk}C"), "unknown-name"),
        ("lifecycle L\n  state A\n  terminal C", "unknown-variant"),
    ];
    end_as("a.thunder", &[], &endings.map(|(ending, end)| (format!("{GATE}{ending}"), end)));
}

#[test]
fn a_default_bound_cuts_off_nothing_that_a_condition_names() {
    let conditions = [
        ("age > 17", "PASS"),
        ("age < -5 or age > 17", "FAIL"),
        ("age == -3 or age > 17", "FAIL"),
        ("not (age >= -5 and age <= 17)", "FAIL"),
        ("age > 17 and age % 5 < 2", "PASS"),
        ("age + 1 < 0 or age > 17", "not-supported"),
        ("age > 17 and age < 99 and age * 2 < 50", "PASS"),
    ];
    let property = |it| format!("{GATE}property P\n  forAll\n    age: Integer where {it}\n  decide D\n  expect Yes");
    end_as("a.thunder", &[], &conditions.map(|(condition, end)| (property(condition), end)));
}
