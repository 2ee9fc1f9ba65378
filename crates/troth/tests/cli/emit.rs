//! `troth emit` and `troth build`.

use serde_json::json;

use crate::support::Folder;

const FEES: &str = r#"
type Order { days: Int in 0..=90 }
/// Late returns cost more.
pub fn fee(order: Order) -> Decimal { if order.days > 30 { 12.50 } else { 5 } }
test "late" { assert fee(Order { days: 31 }) == 12.50 }
"#;

fn declaring(targets: &str) -> Folder {
    Folder::with(&[("fees.troth", &format!("targets {targets}\n{FEES}"))])
}

#[test]
fn each_spec_becomes_a_file_that_stands_alone() {
    let folder = Folder::with(&[
        ("fees.troth", &FEES.replace("type", "pub type")),
        (
            "shop/total.troth",
            "use fees.{fee, Order}\npub fn total(orders: List[Order]) -> Decimal { orders.map(fee).sum() }",
        ),
        ("fees_test.troth", "use fees.{fee, Order}\ntest \"early\" { assert fee(Order { days: 1 }) == 5 }"),
    ]);
    let files = folder.troth("emit --target py").exits(0).report["files"].clone();
    assert_eq!(files.as_array().unwrap().len(), 2, "{files}");
    let fees = folder.read("generated/python/fees_model.py");
    assert!(fees.contains("def fee(order: Order) -> Decimal:\n    \"\"\"Late returns cost more.\"\"\""), "{fees}");
    assert!(!fees.contains("_add_decimals"), "{fees}");
    folder.write(
        "generated/python/caller.py",
        "from total_model import Fault, Order, total\n\
         assert str(total([Order(31), Order(1)])) == '17.5'\n\
         try:\n    total([Order(91)])\nexcept Fault as fault:\n    print(fault)\n",
    );
    folder.shell(
        "rm generated/python/fees_model.py; python3 generated/python/caller.py | grep -F 'must be Int in 0..=90'",
    );
}

#[test]
fn the_place_and_the_package_can_be_chosen() {
    let folder = declaring("java, csharp");
    folder.troth("emit --out src --package com.shop").exits(0);
    assert!(folder.read("src/java/FeesModel.java").contains("\npackage com.shop;\n"));
    assert!(folder.read("src/csharp/FeesModel.cs").contains("\nnamespace Com.Shop;\n"));
    folder.shell("test ! -e src/python; test ! -e generated");
}

#[test]
fn specs_of_one_name_get_different_files() {
    let folder = Folder::with(&[("a/fees.troth", FEES), ("b/fees.troth", &FEES.replace("\"late\"", "\"later\""))]);
    folder.troth("emit --target go").exits(0);
    folder.shell("test -f generated/go/afeesmodel/a_fees_model.go -a -f generated/go/bfeesmodel/b_fees_model.go");
    folder.troth("emit a --target go").exits(0);
    folder.troth("emit b --target go").exits(2).reports(json!({"diagnostics": {"any": {"code": "would-overwrite"}}}));
}

#[test]
fn bad_usage_and_files_in_the_way_write_nothing() {
    let folder = Folder::with(&[("fees.troth", FEES), ("generated/python/fees_model.py", "mine\n")]);
    for arguments in
        ["emit", "build", "emit --target command", "emit --target cobol", "emit --target java --package a.class"]
    {
        folder.troth(arguments).exits(2).reports(json!({"diagnostics": {"any": {"code": "usage"}}}));
    }
    folder.troth("emit --target ts,py").exits(2).reports(json!({"diagnostics": {"any": {"code": "would-overwrite"}}}));
    folder.shell("test $(find generated -type f) = generated/python/fees_model.py; grep -x mine generated/python/*");
    Folder::with(&[("a.troth", "test \"t\" { assert true }")]).troth("emit --target go").exits(3);
}

#[test]
fn what_a_language_cannot_say_is_named() {
    let folder = Folder::with(&[(
        "odd.troth",
        "pub fn fits(text: String, pattern: String) -> Bool { text.matches(pattern) }\n\
         pub fn count(lists: List[List[Int]]) -> Int { lists.to_set().len() }\n\
         pub fn plain(on: Bool) -> Bool { not on }\n\
         fn rate() -> Int\n\
         pub fn twice() -> Int { rate() * 2 }\n\
         test \"fits\" { assert fits(\"a\", \"a+\") }\n\
         type Odd { reals: Set[Float] }",
    )]);
    let mut run = folder.troth("emit --target python").exits(2);
    for (line, message) in
        [(1, "~`fits` cannot be emitted"), (2, "~cannot hold a list"), (5, "~`rate`, which has no body"), (7, "~`Odd`")]
    {
        run = run.reports(json!({"diagnostics": {"any": {"code": "cannot-emit", "line": line, "message": message}}}));
    }
    folder.shell("test ! -e generated");
    folder
        .troth("test --target python")
        .exits(1)
        .has(json!({"name": "fits", "kind": "test", "target": "python", "status": "BLOCKED"}))
        .has(json!({"name": "count", "status": "BLOCKED", "message": "~cannot be emitted"}))
        .has(json!({"name": "plain", "origin": "emitted", "status": "PASS"}));
}

#[test]
fn a_function_with_no_code_is_left_out_with_a_warning() {
    let folder =
        Folder::with(&[("fees.troth", &format!("{FEES}fn rate() -> Int\npub fn same[T](value: T) -> T {{ value }}"))]);
    let warning = |message: &str| json!({"diagnostics": {"any": {"code": "not-emitted", "message": message}}});
    folder
        .troth("emit --target ts")
        .exits(0)
        .reports(warning("~`rate` has no body"))
        .reports(warning("~`same` is generic"));
}

#[test]
fn build_writes_only_what_has_passed() {
    let folder = declaring("python");
    folder.troth("build").exits(0).has(json!({"name": "fee", "origin": "emitted", "status": "PASS"}));
    let built = folder.read("generated/python/fees_model.py");
    folder.replace("fees.troth", "{ 12.50 }", "{ 13 }");
    assert!(folder.text("build").ends_with("nothing was written\n"));
    assert_eq!(folder.read("generated/python/fees_model.py"), built);
}

#[test]
fn build_tests_the_emitted_code_beside_a_binding_and_every_binding() {
    let folder = Folder::with(&[
        ("fees.troth", &format!("{FEES}impl fee {{ python \"fees.py:fee\" }}")),
        ("fees.py", "def fee(order):\n    return '12.5' if order.days >= 30 else '5'\n"),
    ]);
    folder.troth("build --target ts").exits(1).has(json!({"target": "python", "origin": "bound", "status": "FAIL"}));
    folder.shell("test ! -e generated");
    folder.replace("fees.py", ">=", ">");
    folder
        .troth("build --target py")
        .exits(0)
        .has(json!({"name": "late", "origin": "bound", "status": "PASS"}))
        .has(json!({"name": "late", "origin": "emitted", "status": "PASS"}));
}
