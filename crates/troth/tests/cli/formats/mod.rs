//! Files in other formats.

mod carrot;
mod mvl;
mod nano;
mod think;
mod thunder;

use serde_json::{Value as Json, json};

use crate::support::{Folder, Run, repository};

const SAMPLES: [&str; 5] = ["parcels.thunder", "desk.test.tl", "shapes.nano", "shelf.mvl", "hire.carrot"];

fn samples() -> Folder {
    Folder::copy_of(&repository().join("crates/troth/tests/samples"))
}

/// The report on a sample with one edit.
#[track_caller]
fn edited(file: &str, old: &str, new: &str) -> Run {
    let folder = samples();
    folder.replace(file, old, new);
    folder.troth(&format!("test {file}"))
}

#[track_caller]
fn is_refused(run: Run, diagnostic: Json) {
    run.exits(2).reports(json!({"diagnostics": {"any": diagnostic}}));
}

#[track_caller]
fn is_outside(file: &str, text: &str, construct: &str, line: u32) {
    let run = Folder::with(&[(file, text)]).troth(&format!("test {file}"));
    is_refused(run, json!({"code": "not-supported", "message": format!("~{construct}"), "line": line}));
}

/// Each text, as this file, must end as it says: with that error's code, or with a row of that status.
#[track_caller]
fn end_as(file: &str, beside: &[(&str, &str)], texts: &[(impl AsRef<str>, &str)]) {
    let folder = Folder::with(beside);
    for (text, end) in texts {
        folder.write(file, text.as_ref());
        let run = folder.troth(&format!("test {file} --strict"));
        let (exit, ends): (_, Vec<_>) = match *end {
            "PASS" | "FAIL" | "UNVERIFIED" => {
                (i32::from(*end != "PASS"), run.rows().iter().map(|row| &row["status"]).collect())
            }
            _ => (2, run.report["diagnostics"].as_array().into_iter().flatten().map(|it| &it["code"]).collect()),
        };
        assert!(run.exit == exit && ends.contains(&&json!(end)), "no {end} in {}\n{:#}", text.as_ref(), run.report);
    }
}

fn verdicts(run: &Run) -> Vec<String> {
    run.rows().iter().map(|row| format!("{} {} {}", row["kind"], row["name"], row["status"])).collect()
}

#[test]
fn a_folder_of_all_five_runs_as_one_project() {
    let run = samples().troth("test").exits(0).reports(json!({"diagnostics": []}));
    for file in SAMPLES {
        run.row(json!({"file": file, "status": "PASS"}));
    }
}

#[test]
fn converted_source_has_the_same_verdicts_and_comments() {
    let mistakes = [
        ("expect Freight", "expect Letter", "// ferries"),
        ("n / 2 == 3.5", "n / 2 == 3", "// A model judges this one."),
        ("7 2) 3)", "7 2) 4)", "// Areas, in whole units."),
        ("restock(2, 3), 5", "restock(2, 3), 6", "// Both are counts."),
        ("(23.0)", "(20.0)", "// Members on the club plan pay no handling fee."),
    ];
    for (file, (right, wrong, comment)) in SAMPLES.into_iter().zip(mistakes) {
        let folder = samples();
        for exit in [0, 1] {
            folder.shell(&format!("$TROTH convert {file} > converted.troth"));
            let [before, after] = [file, "converted.troth"].map(|it| folder.troth(&format!("test {it}")).exits(exit));
            assert_eq!(verdicts(&before), verdicts(&after), "{}", folder.read("converted.troth"));
            folder.write(file, folder.read(file).replace(right, wrong));
        }
        assert!(folder.read("converted.troth").contains(comment), "{}", folder.read("converted.troth"));
    }
}

#[test]
fn what_does_not_compile_is_not_converted() {
    let folder = Folder::with(&[("a.nano", "fn f() -> int { return missing }"), ("b.troth", "")]);
    is_refused(folder.troth("convert a.nano"), json!({"code": "unknown-name", "line": 1}));
    is_refused(folder.troth("convert b.troth"), json!({"code": "unknown-format"}));
}

#[test]
fn other_line_ends_and_a_byte_order_mark_change_nothing() {
    let folder = samples();
    let before = verdicts(&folder.troth("test"));
    SAMPLES.iter().for_each(|file| folder.write(file, format!("\u{feff}{}", folder.read(file).replace('\n', "\r\n"))));
    assert_eq!(verdicts(&folder.troth("test")), before);
    SAMPLES.iter().for_each(|file| folder.write(file, folder.read(file).replace('\n', "")));
    assert_eq!(verdicts(&folder.troth("test")), before);
}

#[test]
fn a_file_that_is_cut_short_or_lacks_a_line_never_crashes() {
    let folder = samples();
    for file in SAMPLES {
        let text = folder.read(file);
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let cut = (0..text.len()).step_by(41).map(|end| text[..end].to_owned());
        for damaged in cut.chain((0..lines.len()).map(|at| [&lines[..at], &lines[at + 1..]].concat().concat())) {
            folder.write(file, &damaged);
            assert!(matches!(folder.troth(&format!("check {file}")).exit, 0 | 2), "{damaged}");
        }
        folder.write(file, text);
    }
}

#[test]
fn deep_nesting_is_an_error() {
    let deep = format!("{}1{}", "(".repeat(50_000), ")".repeat(50_000));
    let files = [
        ("a.thunder", format!("decision D\n  rule r\n    when x > {deep}\n    return A\n")),
        ("a.test.tl", format!("test \"t\" {{ assert {deep} }}")),
        ("a.nano", format!("fn f() -> int {{ return {deep} }}")),
        ("a.mvl", format!("fn f() -> Int {{ {deep} }}")),
        ("a.carrot", format!("test \"t\" {{ asserts {deep} }}")),
    ];
    for (file, text) in files {
        is_refused(Folder::with(&[(file, &text)]).troth("check"), json!({"code": "too-deep", "message": "~2000"}));
    }
}

#[test]
fn the_formatter_leaves_them_alone() {
    let folder = samples();
    let before = SAMPLES.map(|file| folder.read(file));
    folder.troth("fmt").exits(3);
    folder.troth("fmt shelf.mvl").exits(3);
    assert_eq!(SAMPLES.map(|file| folder.read(file)), before);
}

#[test]
fn a_troth_spec_imports_from_them() {
    let folder = samples();
    let claim = "guarantee \"light\" (grams: Int in 0..=2000) { Postage(grams, \"Islands\", false) == \"Letter\" }";
    folder.write("more.troth", format!("use parcels.{{Postage}}\n{claim}"));
    folder.troth("test more.troth").exits(0).has(json!({"name": "light", "basis": "proved"}));
    folder.write("mixed.nano", "extern fn getpid() -> int\nfn two() -> int { return 2 }");
    folder.write("more.troth", "use mixed.{two}\ntest \"two\" { assert two() == 2 }");
    folder.troth("test more.troth").exits(0);
    folder.replace("more.troth", "{two}", "{two, getpid}");
    is_refused(folder.troth("test more.troth"), json!({"code": "not-supported", "file": "mixed.nano"}));
}

#[test]
fn a_check_that_is_lost_or_cannot_fail_is_no_strict_pass() {
    let decision =
        "mission M\ndecision D\n  inputs\n    age\n  rule a\n    when age > 1\n    return Yes\n  default\n    return No
test D\n  case ok\n    given age 2\n    expect Yes\n";
    let case = "  case bad\n    given age 1\n    expect Yes";
    for (file, text, exit) in [
        ("a.thunder", decision.into(), 0),
        ("a.thunder", format!("{decision}tset D\n{case}"), 1),
        ("a.thunder", format!("{decision}goal\n  g\n test D\n{case}"), 1),
        ("a.thunder", format!("{decision}guarantee g\n  verify test D\n  verify by formal\n    a proof"), 1),
        ("a.thunder", decision.replace("expect Yes", "expect\n      result != Yse"), 2),
        ("a.mvl", "type V = Bool\ntest fn t() -> V { assert(1 == 1); false }".into(), 1),
        ("a.mvl", "scenario fn s() -> Bool { assert(1 == 1); false }".into(), 2),
        ("a.mvl", "test fn t() -> Unit { let b: Byte = from_int(200); assert_eq((b + b).to_int(), 400) }".into(), 1),
        ("a.nano", "fn f() -> int { return 1 }\nshadow f { assert (== (f) 1) (== (f) 2) }".into(), 2),
    ] {
        assert_eq!(Folder::with(&[(file, &text)]).troth("test --strict").exit, exit, "{text}");
    }
}
