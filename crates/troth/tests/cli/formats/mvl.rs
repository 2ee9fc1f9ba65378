use serde_json::json;

use super::{edited, is_outside, is_refused, samples};
use crate::support::Folder;

const FILE: &str = "shelf.mvl";

#[test]
fn all_five_mechanisms_run() {
    let folder = samples();
    (folder.troth("test shelf.mvl").exits(0))
        .has(json!({"kind": "test", "name": "test_restock", "status": "PASS"}))
        .has(json!({"kind": "scenario", "status": "PASS"}));
    folder.troth("test --property shelf.mvl").exits(0).has(json!({"kind": "property"})).lacks(json!({"kind": "test"}));
    folder.troth("fuzz shelf.mvl --duration 1s").exits(0).has(json!({"name": "fuzz_counts", "status": "PASS"}));
    let run = folder.troth("mcdc shelf.mvl");
    assert!(run.report["mcdc"]["shown"].as_u64() >= Some(3), "{:#}", run.report);
}

#[test]
fn a_wrong_expectation_fails() {
    let fails = |old, new, kind: &str| edited(FILE, old, new).exits(1).has(json!({"kind": kind, "status": "FAIL"}));
    fails("restock(2, 3), 5", "restock(2, 3), 6", "test");
    fails("{ have + more }", "{ have - more }", "property").has(json!({"counterexample": {"a": 0, "b": 0, "c": 1}}));
    fails("Refusal::Empty)\n}", "Refusal::Short(1))\n}", "scenario");
    fails("let _ = text.parse_int();", "assert(text.len() < 3)", "fuzz");
}

#[test]
fn a_byte_has_eight_bits_and_the_librarys_assertions_count() {
    let tests = "test fn byte() -> Unit { let b: Byte = from_int(200); assert_eq(b.wrapping_add(b).to_int(), 144) }
        test fn holds() -> Unit { assert_contains(\"abc\", \"b\") }
        test fn lacks() -> Unit { assert_len([1], 2) }";
    (Folder::with(&[("a.mvl", tests)]).troth("test").exits(1))
        .has(json!({"name": "byte", "status": "PASS"}))
        .has(json!({"name": "holds", "status": "PASS"}))
        .has(json!({"name": "lacks", "status": "FAIL", "line": 3}));
}

#[test]
fn an_external_test_sees_only_what_is_public() {
    let folder = samples();
    folder.write("shelf_test.mvl", "use shelf.{restock}\ntest fn outside() -> Unit { assert_eq(restock(1, 2), 3) }");
    folder.troth("test shelf_test.mvl").exits(0).has(json!({"name": "outside", "status": "PASS"}));
    folder.replace("shelf_test.mvl", "assert_eq(restock(1, 2), 3)", "assert(may_sell(true, true, true))");
    is_refused(folder.troth("test shelf_test.mvl"), json!({"code": "private-item", "line": 2}));
}

#[test]
fn what_is_out_of_scope_is_refused() {
    is_outside("a.mvl", "\nactor Till { count: Int }", "`actor`", 2);
    is_outside("a.mvl", "\nextern \"rust\" { fn now() -> Int; }", "`extern`", 2);
    is_outside("a.mvl", "\nuse std.io.{read_file}", "`std.io`", 2);
}
