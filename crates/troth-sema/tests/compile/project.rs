//! Files, ids and evidence.

use std::path::Path;

use troth_sema::program::{CheckId, Evidence, Language};

use crate::support::{compile_texts, compile_with, rendered};

fn ids(files: &[(&str, &str)]) -> Vec<String> {
    compile_texts(files).program.unwrap().checks.iter().map(|check| check.id.to_string()).collect()
}

#[test]
fn an_id_is_a_slug_until_two_meet() {
    let ids =
        ids(&[("a.troth", r#"never "Café: it's open" never "total >= 0" never "total <= 0" never "x" id "X-1""#)]);
    assert_eq!([&ids[0], &ids[3]], ["café-it-s-open", "X-1"]);
    assert!(ids[1].starts_with("total-0-") && ids[2].starts_with("total-0-") && ids[1] != ids[2], "{ids:?}");
}

#[test]
fn ids_are_the_same_from_any_folder_and_in_any_order() {
    let spec = "never \"same\"";
    let mut moved = ids(&[("../specs/deep/b.troth", spec), ("../specs/a.troth", spec)]);
    moved.reverse();
    assert_eq!(ids(&[("a.troth", spec), ("deep/b.troth", spec)]), moved);
    assert_ne!(moved[0], moved[1]);
}

#[test]
fn a_file_is_read_once_however_it_is_reached() {
    let roots = ["a.troth".into(), "./x/../b.troth".into(), std::path::absolute("a.troth").unwrap()];
    let mut reads = 0;
    let compilation = compile_with(&roots, Path::new("."), |path| {
        reads += 1;
        Ok(if path.ends_with("a.troth") { "use b.{b}\npub fn a() { b() }" } else { "use a.{a}\npub fn b() { a() }" }
            .into())
    });
    assert_eq!((reads, compilation.program.unwrap().modules.len()), (2, 2));
}

#[test]
fn an_unreadable_root_is_named_with_the_cause() {
    let compilation = compile_with(&["bad.troth".into()], Path::new("."), |_| Err(std::io::Error::other("not UTF-8")));
    assert_eq!(rendered(&compilation), "error[unreadable-file]: cannot read `bad.troth`: not UTF-8\n");
    assert!(compilation.program.is_none());
}

#[test]
fn evidence_is_found_in_the_own_file_first_and_then_anywhere() {
    let other = r#"test "both" { assert true } test "far" id "F" { assert true }"#;
    let own = r#"test "both" { assert true } never "n" verify by test "both" verify by test "F""#;
    let program = compile_texts(&[("other.troth", other), ("own.troth", own)]).program.unwrap();
    assert!(matches!(program.checks[3].evidence[..], [Evidence::Test(CheckId(2)), Evidence::Test(CheckId(1))]));
}

#[test]
fn a_binding_keeps_its_clauses() {
    let spec = r#"
        enum Refusal { Late, BadSeats }
        fn quote() -> Result[Int, Refusal]
        impl quote { javascript "q.js:quote" self "f.js:make" raises A, errors.B => BadSeats within 1e-6 }"#;
    let program = compile_texts(&[("a.troth", spec)]).program.unwrap();
    let binding = &program.functions[0].bindings[0];
    assert_eq!((binding.language, binding.within), (Language::TypeScript, Some(1e-6)));
    assert_eq!((binding.reference.as_str(), binding.receiver.as_deref()), ("q.js:quote", Some("f.js:make")));
    let raises: Vec<_> = binding.raises.iter().map(|raises| (raises.exception.as_str(), raises.variant)).collect();
    assert_eq!(raises, [("A", Some(1)), ("errors.B", Some(1))]);
}
