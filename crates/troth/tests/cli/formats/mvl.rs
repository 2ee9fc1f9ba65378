use serde_json::json;

use super::{edited, end_as, is_outside, is_refused, samples};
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

#[test]
fn nothing_in_a_test_is_dropped() {
    let items =
        "const T: List[Int] = [1, 2];\ntype Pos = Int where self > 0\nfn zero(n: Int) -> Unit { assert_eq(n, 0) }";
    let sum = "Unit { let n: ref Int = 0; for i in range(0, 3) invariant";
    let tests = [
        ("Unit { assert(true); 2 < 1 }", "unused-value"),
        ("Unit { let ok: Bool = false; assert(true); ok }", "unused-value"),
        ("Unit { zero(0); zero\n(5); }", "unused-value"),
        ("Unit { assert_eq(T[0], T[1]) }", "not-supported"),
        ("Unit { let xs: List[Int] = [1]; let ys: List[Int] = xs[0]; assert_eq(xs, ys) }", "not-supported"),
        (&format!("{sum} n <= 2 {{ n = n + 1; }} assert(true) }}"), "FAIL"),
        (&format!("{sum} n == i {{ n = n + 1; }} assert(true) }}"), "PASS"),
        ("Unit { let f = |x: Int| -> Pos { x }; assert_eq(f(1), 1) }", "PASS"),
        ("Unit { let f = |x: Int| -> Pos { return x }; assert_eq(f(-1), -1) }", "FAIL"),
        ("Option[Int] { assert(true); None }", "FAIL"),
        ("Result[Bool, String] { Ok(false) }", "FAIL"),
        ("Int { assert(true); 1 }", "not-supported"),
        ("Unit { assert(true) }\neffect Log > Clock\ntset fn bad() -> Unit { assert(false) }", "unexpected-token"),
    ];
    end_as("a.mvl", &[], &tests.map(|(rest, end)| (format!("{items}\ntest fn t() -> {rest}"), end)));
}

#[test]
fn a_name_means_the_one_function_that_the_user_wrote() {
    let beside = [
        (
            "text.mvl",
            "pub fn pad_right(s: String, n: Int, fill: String) -> String { s }\nfn from_int(n: Int) -> Int { 0 }",
        ),
        ("a.mvl", "pub fn fee() -> Int { 1 }"),
        ("b.mvl", "pub fn fee() -> Int { 2 }"),
    ];
    let tests = [
        ("test fn t() -> Bool { pad_right(\"a\", 2, \".\") == \"a.\" }", "FAIL"),
        ("test fn t() -> Bool { from_int(1).to_int() == 1 }", "private-item"),
        ("use a.{fee}\nuse b.{fee}\ntest fn t() -> Bool { fee() == 1 }", "repeated-name"),
        ("use a.{fee}\nuse b\ntest fn t() -> Bool { fee() == 1 }", "PASS"),
    ];
    end_as("text_test.mvl", &beside, &tests);
}
