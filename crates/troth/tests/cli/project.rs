//! Finding specs and settings, and choosing checks.

use serde_json::json;

use crate::support::{Folder, Run};

const PASSING: &str = "test \"one\" { assert true }\n";

#[test]
fn an_empty_selection_is_no_pass() {
    let folder = Folder::with(&[("a.troth", PASSING), ("empty/readme.txt", "")]);
    folder.troth("test --pattern zzz").exits(3);
    folder.troth("test --properties").exits(3);
    folder.troth("test empty").exits(3);
    folder.troth("test absent.troth").exits(2);
    folder.troth("test empty/readme.txt").exits(2);
}

#[test]
fn nothing_unknown_is_skipped() {
    let folder = Folder::with(&[("a.troth", PASSING)]);
    for arguments in ["test --propertes", "test --target cobol", "test --cases 0", "test --mode fast", "tset"] {
        folder.troth(arguments).exits(2).reports(json!({"diagnostics": {"any": {"code": "usage"}}}));
    }
    for config in ["[tset]", "[test]\ncase = 5", "[targets.cobol]", "[targets.python]\ntimeout = 1", "[limits\n"] {
        folder.write("troth.toml", config);
        folder.troth("test").exits(2).reports(json!({"diagnostics": {"any": {"code": "invalid-config"}}}));
    }
}

#[test]
fn a_gap_fails_only_under_strict() {
    let folder = Folder::with(&[("a.troth", "never \"unchecked\"")]);
    folder.troth("test").exits(0);
    folder.troth("test --strict").exits(1);
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let spec = "\u{feff}property \"café\" (text: String) {\r\n\tassert text.len() >= 0\r\n}\r\n";
    let folder = Folder::with(&[("my specs/é.troth", spec), ("troth.toml", "\u{feff}[test]\r\ncases = 7\r\n")]);
    folder.troth("test").exits(0).has(json!({"name": "café", "cases": 7}));
    folder.write("my specs/é.troth", [0xFF, 0xFE, b't', 0]);
    folder.troth("test").exits(2).reports(json!({"diagnostics": {"any": {"message": "~UTF-8"}}}));
}

#[test]
fn the_project_is_found_from_a_folder_inside_it() {
    let test = "use shop.rates.{RATE}\ntest \"rate\" { assert RATE == 20 }";
    let folder = Folder::with(&[("troth.toml", ""), ("shop/rates.troth", "pub const RATE = 20"), ("t/a.troth", test)]);
    Run::of(folder.command("test").current_dir(folder.path().join("shop")))
        .exits(0)
        .has(json!({"file": "../t/a.troth"}));
}

#[test]
fn a_nested_project_is_left_out_aloud() {
    let folder = Folder::with(&[("a.troth", PASSING), ("inner/troth.toml", ""), ("inner/b.troth", "broken")]);
    folder.troth("test").exits(0).reports(json!({"diagnostics": {"any": {"code": "nested-project"}}}));
    folder.troth("test inner").exits(2);
}

#[test]
fn evidence_runs_wherever_it_is_and_whatever_is_selected() {
    let claim = "guarantee \"sums hold\" verify by test \"two and two\"";
    let folder = Folder::with(&[
        ("a.troth", claim),
        ("b.troth", "property \"two and two\" (n: Int in 2..=2) { assert n + n == 5 }\ntest \"x\" { assert true }"),
    ]);
    folder
        .troth("test a.troth --pattern sums")
        .exits(1)
        .has(json!({"name": "sums hold", "status": "FAIL", "file": "a.troth", "test": null}))
        .lacks(json!({"name": "x"}));
    folder.replace("a.troth", "two and two", "two");
    folder.troth("test a.troth").exits(2);
}

#[test]
fn shadows_run_dependencies_first_and_before_main() {
    let library =
        "pub fn twice(n: Int) -> Int { n * 2 }\nshadow twice { assert twice(2) == 5 }\ntest \"t\" { assert false }";
    let app = "use library.{twice}\nfn main() -> Int { four(3) }\nfn four(n: Int) -> Int { twice(twice(n)) }\nshadow four { assert four(1) == 4 }";
    let folder = Folder::with(&[("library.troth", library), ("app.troth", app)]);
    let run = folder.troth("test app.troth").exits(1);
    assert_eq!(run.rows().iter().map(|row| &row["name"]).collect::<Vec<_>>(), ["twice", "four"]);
    folder.troth("run app.troth").exits(1).reports(json!({"result": null}));
    assert_eq!(folder.text("run app.troth --root-shadows-only"), "12\n");
    assert_eq!(folder.text("run --root-shadows-only app.troth four -2"), "-8\n");
    folder.troth("run --root-shadows-only app.troth four many").exits(2);
}

#[test]
fn structural_extends_to_every_function() {
    let folder = Folder::with(&[("a.troth", &format!("fn head(items: List[Int]) -> Int {{ items[0] }}\n{PASSING}"))]);
    folder.troth("test").exits(0);
    folder.troth("test --structural").exits(1).has(json!({"kind": "structural", "counterexample": {"items": []}}));
}
