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
    let in_both_tiers = |spec: PathBuf| {
        ["never", "always"].map(|native| {
            let (name, spec) =
                (format!("{} (native: {native})", spec.strip_prefix(&root).unwrap().display()), spec.clone());
            Trial::test(name, move || Ok(run(&spec, native)?))
        })
    };
    let trials =
        specs.filter(|path| path.extension().is_some_and(|end| end == "troth")).flat_map(in_both_tiers).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run(spec: &Path, native: &str) -> Result<(), String> {
    let text = fs::read_to_string(spec).unwrap();
    let command = text.lines().next().and_then(|line| line.strip_prefix("// troth ")).unwrap_or("test");
    let name = spec.file_name().unwrap().to_str().unwrap();
    let folder = Folder::copy_of(spec.parent().unwrap());
    let settings = fs::read_to_string(spec.with_file_name("troth.toml")).unwrap_or_default();
    let (before, limits) = settings.split_once("[limits]").unwrap_or((&settings, ""));
    folder.write("troth.toml", format!("{before}[limits]\nnative = \"{native}\"\n{limits}"));
    let run = folder.troth(&format!("{command} {name}"));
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
