use serde_json::json;

use super::{edited, end_as, is_outside, is_refused, samples};
use crate::support::Folder;

const FILE: &str = "desk.test.tl";

#[test]
fn thinklangs_snapshots_are_replayed_in_order() {
    (samples().troth("test desk.test.tl --replay").exits(0))
        .has(json!({"name": "plain values", "status": "PASS"}))
        .has(json!({"name": "a ticket is filed", "status": "PASS", "usage": {"replayed": 2}}))
        .has(json!({"name": "guards ask again", "status": "PASS", "usage": {"replayed": 5}}));
}

#[test]
fn a_wrong_expectation_fails() {
    edited(FILE, "urgency >= 4", "urgency >= 5").exits(1).has(json!({"name": "a ticket is filed", "status": "FAIL"}));
    edited(FILE, "retry(2)", "retry(1)").exits(1).has(json!({"status": "FAIL", "message": "~contains_none"}));
    edited(FILE, "unwrap()", "expect(0.95)").exits(1).has(json!({"status": "FAIL", "message": "~confidence"}));
    edited(FILE, "\"Advise\"", "\"Complain\"").exits(1).has(json!({"status": "STALE"}));
    edited(FILE, "filed.json", "missing.json").exits(1).has(json!({"status": "BLOCKED"}));
    for (old, new) in [("\"passes\": true", "\"passes\": false"), ("\"urgency\": 4", "\"urgency\": 9")] {
        let folder = samples();
        folder.replace("filed.json", old, new);
        folder.troth("test desk.test.tl").exits(1).has(json!({"name": "a ticket is filed", "status": "FAIL"}));
    }
}

#[test]
fn a_folder_gives_only_its_test_files() {
    let folder =
        Folder::with(&[("a.test.tl", "test \"t\" { assert 1 < 2 }"), ("program.tl", "try { } catch E (e) { }")]);
    folder.troth("test").exits(0);
    folder.write("b.tl", "mission Both\nnever ThunderLang is taken for ThinkLang\n");
    folder.troth("test").exits(0).has(json!({"kind": "never"}));
}

#[test]
fn what_is_out_of_scope_is_refused() {
    let outside = [
        ("try { print 1 } catch ThinkError (e) { print 2 }", "`try`"),
        ("let a = agent<string>(\"go\")", "`agent`"),
        ("let a = map_think<string>([1], \"go\")", "`map_think`"),
        ("tool find(q: string): string { print q }", "`tool`"),
        ("type T { a: int | string }", "union"),
        ("assert [1] == [1]", "two arrays"),
    ];
    outside.iter().for_each(|(code, construct)| is_outside("a.tl", &format!("let n = 1\n{code}"), construct, 2));
    is_refused(edited(FILE, "without context: pin", "without context: pn"), json!({"code": "unknown-name"}));
    is_refused(edited(FILE, "assert n > 0 &&", "assert n > 0 nad"), json!({"code": "unexpected-token"}));
}

#[test]
fn what_would_have_no_effect_is_refused() {
    let items = "type U { ssn: string\n length: int }\nfn f(b: bool) { if b { 1 } else { 2 } }\nlet u: U = { ssn: \"1\", length: 1 }";
    let ask = "let a = think<U>(\"x\")";
    let bodies = [
        ("assert true\n 1 > 2", "unused-value"),
        ("assert true\n print 1 > 2\n if true { print 1 == 2 }", "PASS"),
        ("assert f(true) == f(false)", "type-mismatch"),
        (&format!("{ask} with context: u without context: u.ssn"), "unknown-name"),
        (&format!("{ask} with context: u.ssn without context: u"), "unknown-name"),
        (&format!("{ask} with context: \"a\".trim() without context: \"b\".trim()"), "unknown-name"),
        ("let a = u |> think<U>(\"x\") without context: u", "unknown-name"),
        (&format!("{ask} guard {{ length: 1..100 }}\n assert a.length > 0"), "FAIL"),
        (&format!("{ask} guard {{ length: 900..900 }}\n assert a.length > 0"), "PASS"),
        ("assert true }\ntype R { @rnage(\"1..9\") n: int", "unknown-name"),
    ];
    let replies = r#"{"version": 1, "entries": [{"response": {"value": {"ssn": "1", "length": 900}}}]}"#;
    let texts = bodies.map(|(body, end)| (format!("{items}\ntest \"t\" replay(\"r.json\") {{ {body} }}"), end));
    end_as("a.test.tl", &[("r.json", replies)], &texts);
}
