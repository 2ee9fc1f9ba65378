//! The generated reference, and the examples that the README shows.

use std::fmt::Write;
use std::{env, fs};

use serde_json::json;

use crate::support::{Folder, repository};

#[test]
fn the_library_reference_is_current() {
    let mut page = String::from(
        "# The library\n\nEvery function here is in scope in every spec, and `x.f(a)` is `f(x, a)`. There is no I/O, \
         clock or randomness.\n",
    );
    for (title, mut declarations) in troth_library::sections() {
        write!(page, "\n## {title}\n\n| Function | Gives |\n| --- | --- |\n").unwrap();
        declarations.sort_by_key(|declaration| declaration.name());
        for declaration in declarations {
            writeln!(page, "| `{}` | {} |", declaration.signature(), declaration.doc()).unwrap();
        }
    }
    let path = repository().join("docs/library.md");
    if env::var_os("TROTH_UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run this test with TROTH_UPDATE_DOCS=1");
}

#[test]
fn the_readme_finds_the_planted_bug_and_its_fix_passes() {
    let folder = Folder::copy_of(&repository().join("examples/refunds"));
    let failure = folder.text("test");
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    for line in shown.lines().map(|line| line.split(" (").next().unwrap()).filter(|line| line.trim() != "...") {
        assert!(
            failure.replace("examples/refunds/", "").contains(&line.replace("examples/refunds/", "")),
            "{line}\n{failure}"
        );
    }
    folder.replace("shop/refunds.py", ">= RETURN_WINDOW", "> RETURN_WINDOW");
    folder.troth("test").exits(0).has(json!({"kind": "conformance", "target": "python", "status": "PASS"}));
}

#[test]
fn the_standard_library_meets_its_specs() {
    Folder::copy_of(&repository().join("examples/standard-library")).troth("test --strict").exits(0);
}
