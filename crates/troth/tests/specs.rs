//! Each `.troth` file in a folder of `specs/` is one test, run with the rest of its folder beside it.
//!
//! Every row must PASS, but for those that a `// expect {...}` comment describes. Such comments stand right above the
//! item, and each must match one of its rows. A first line of `// troth prove` changes the command.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use serde_json::Value as Json;
use support::{Folder, matches};

fn main() {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/specs");
    let specs = list(&root).into_iter().flat_map(|folder| list(&folder));
    let trial =
        |spec: PathBuf| Trial::test(spec.strip_prefix(&root).unwrap().display().to_string(), move || Ok(run(&spec)?));
    let trials = specs.filter(|path| path.extension().is_some_and(|end| end == "troth")).map(trial).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run(spec: &Path) -> Result<(), String> {
    let text = fs::read_to_string(spec).unwrap();
    let command = text.lines().next().and_then(|line| line.strip_prefix("// troth ")).unwrap_or("test");
    let name = spec.file_name().unwrap().to_str().unwrap();
    let run = Folder::copy_of(spec.parent().unwrap()).troth(&format!("{command} {name}"));
    if run.rows().is_empty() {
        return Err(format!("nothing ran: {:#}", run.report["diagnostics"]));
    }
    let expected = expectations(&text);
    let unmet = expected.iter().filter(|pattern| !run.rows().iter().any(|row| matches(pattern, row)));
    let unmet = unmet.map(|pattern| {
        let rows: Json = run.rows().iter().filter(|row| row["line"] == pattern["line"]).cloned().collect();
        format!("expected {pattern}\namong {rows}")
    });
    let is_surprise = |row: &&Json| row["status"] != "PASS" && !expected.iter().any(|pattern| matches(pattern, row));
    let problems: Vec<_> =
        unmet.chain(run.rows().iter().filter(is_surprise).map(|row| format!("unexpected {row}"))).collect();
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n\n")) }
}

fn expectations(text: &str) -> Vec<Json> {
    let (mut all, mut waiting) = (Vec::new(), Vec::<Json>::new());
    for (number, line) in (1..).zip(text.lines()) {
        match line.strip_prefix("// expect ") {
            Some(pattern) => waiting.push(serde_json::from_str(pattern).expect(line)),
            None => waiting.iter_mut().for_each(|pattern| pattern["line"] = number.into()),
        }
        all.extend(waiting.extract_if(.., |pattern| !pattern["line"].is_null()));
    }
    all
}
