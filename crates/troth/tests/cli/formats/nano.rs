use serde_json::json;

use super::{edited, end_as, is_outside, samples};
use crate::support::Folder;

const FILE: &str = "shapes.nano";

#[test]
fn shadows_run_and_contracts_are_searched() {
    (samples().troth("test shapes.nano --mutate").exits(0))
        .has(json!({"kind": "shadow", "name": "fill", "status": "PASS"}))
        .has(json!({"kind": "contract", "name": "share", "status": "PASS"}))
        .reports(json!({"mutation": {"mutants": {"any": {"file": FILE, "line": 6}}}}));
    edited(FILE, "}) 10)", "}) 11)").exits(1).has(json!({"kind": "shadow", "name": "area", "status": "FAIL"}));
    edited(FILE, "(<= result", "(< result").exits(1).has(json!({"kind": "contract", "status": "FAIL"}));
}

#[test]
fn the_shadows_of_imports_run_unless_they_are_left_out() {
    let folder = samples();
    folder.write(
        "main.nano",
        "import \"shapes.nano\"\nfn main() -> int { return (share 0 1) }\nshadow main { assert (== (main) 0) }",
    );
    folder.replace(FILE, "}) 10)", "}) 11)");
    folder.troth("test main.nano").exits(1).has(json!({"name": "area", "status": "FAIL"}));
    folder.troth("test main.nano --root-shadows-only").exits(0);
}

#[test]
fn a_letter_is_a_type_variable_and_a_struct_needs_no_name() {
    let text = "struct Pt { x: int }\nfn same(it: T) -> T { return it }\nshadow same { assert (== (same { x: 1 }).x (same 1)) }";
    Folder::with(&[("a.nano", text)]).troth("test").exits(0).has(json!({"name": "same", "status": "PASS"}));
}

#[test]
fn a_shadow_that_asserts_nothing_is_no_pass() {
    let folder = Folder::with(&[("a.nano", "fn f() -> int { return 1 }\nshadow f { (println (f)) }")]);
    folder.troth("test").exits(1).has(json!({"status": "INCONCLUSIVE"}));
}

#[test]
fn what_is_out_of_scope_is_refused() {
    is_outside("a.nano", "\nextern fn getpid() -> int", "`extern`", 2);
    is_outside("a.nano", "fn f() -> int {\n  unsafe { return 1 }\n}", "`unsafe`", 2);
    is_outside("a.nano", "\ngpu fn f() -> int { return 1 }", "`gpu`", 2);
    let aliased =
        "fn f() -> int {\n let a: array<int> = [1]\n let b: array<int> = a\n (array_set b 0 2)\n return (at a 0)\n}";
    is_outside("a.nano", aliased, "storage that it shares", 5);
}

#[test]
fn one_array_under_two_names_is_refused_however_it_came_there() {
    for body in [
        "let t: (array<int>, array<int>) = (a, a) (array_set t.0 0 2) return (at t.1 0)",
        "let q: P = { ..p, y: p.x } (array_set q.x 0 2) return (at q.y 0)",
        "(array_push p.m p.y) (array_set p.y 0 2) return (at (at p.m 0) 0)",
        "let mut b = [1] let mut c = [1] let mut d = [1]
         for i in (range 0 3) { set d c set c b set b a } (array_set d 0 2) return (at a 0)",
    ] {
        let text = format!(
            "struct P {{ m: array<array<int>>, x: array<int>, y: array<int> }}
fn f() -> int {{ let a = [1] let p: P = P {{ m: [], x: [1], y: [1] }} {body} }}\nshadow f {{ assert (== (f) 1) }}"
        );
        let run = Folder::with(&[("a.nano", &text)]).troth("test");
        super::is_refused(run, json!({"code": "not-supported"}));
    }
}

#[test]
fn a_number_too_large_to_read_is_not_zero() {
    for (digits, status) in [("12px", "PASS"), ("99999999999999999999", "FAIL")] {
        let text =
            format!("fn f() -> int {{ return (string_to_int \"{digits}\") }}\nshadow f {{ assert (<= (f) 12) }}");
        Folder::with(&[("a.nano", &text)]).troth("test").has(json!({"kind": "shadow", "status": status}));
    }
}

#[test]
fn a_shadow_runs_what_is_written() {
    let library = "fn is_space(c: int) -> bool { return false }\nfn max(a: int, b: int) -> int { return 0 }
        extern fn abs(n: int) -> int";
    let items = "import \"lib.nano\"\nlet mut g: int = 0\nfn f() -> int { return g }";
    let bodies = [
        ("assert (is_space 32)", "FAIL"),
        ("assert (== (max 1 2) 2)", "FAIL"),
        ("assert (== (abs -1) 1)", "PASS"),
        ("assert true (> (f) 5)", "unused-value"),
        ("let read = fn() -> int { return g } set g 5 assert (== (read) 0)", "not-supported"),
        ("let read = fn() -> int { return (f) } set g 5 assert (== (read) 0)", "not-supported"),
        ("assert (== 'ab' 97)", "invalid-literal"),
    ];
    end_as(
        "a.nano",
        &[("lib.nano", library)],
        &bodies.map(|(body, end)| (format!("{items}\nshadow f {{ {body} }}"), end)),
    );
}
