//! Compiles each file in `tests/specs`. A line that must get a diagnostic says so in a comment: `// error: code` or
//! `// warning: code`, with `"words"` after it that the rendered diagnostic must hold. Any other diagnostic fails.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{compile_with, rendered};

fn specs() -> BTreeSet<PathBuf> {
    fs::read_dir("tests/specs").unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

fn problems(path: &Path) -> Vec<String> {
    let compilation = compile_with(&[path.into()], Path::new("tests/specs/modules"), |path| fs::read_to_string(path));
    let (sources, mut unexpected, mut problems) = (&compilation.sources, compilation.diagnostics.clone(), Vec::new());
    for (text, line) in fs::read_to_string(path).unwrap().lines().zip(1..) {
        for note in text.split("// ").filter(|note| note.starts_with("error: ") || note.starts_with("warning: ")) {
            let (label, words) = note.trim().split_once(" \"").unwrap_or((note.trim(), "\""));
            let found = unexpected.iter().position(|found| {
                let said = format!("{} {:?} {:?}", found.message, found.help, found.labels);
                (found.span.file.0, sources.line(found.span)) == (0, line)
                    && format!("{}: {}", found.severity.name(), found.code) == label
                    && said.contains(words.strip_suffix('"').unwrap())
            });
            match found {
                Some(index) => _ = unexpected.remove(index),
                None => problems.push(format!("{}:{line}: missing {note}", path.display())),
            }
        }
    }
    problems.extend(unexpected.iter().map(|found| format!("unexpected {}", found.render(sources, false))));
    problems
}

#[test]
fn each_spec_gets_the_diagnostics_that_it_names() {
    assert!(!specs().is_empty());
    let problems: Vec<_> = specs().iter().flat_map(|path| problems(path)).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn garbled_specs_never_panic() {
    for path in specs() {
        for garbled in troth_testkit::garblings(&fs::read_to_string(&path).unwrap()) {
            let outcome = std::panic::catch_unwind(|| {
                let read =
                    |wanted: &Path| if wanted == path { Ok(garbled.clone()) } else { fs::read_to_string(wanted) };
                rendered(&compile_with(std::slice::from_ref(&path), Path::new("tests/specs/modules"), read))
            });
            assert!(outcome.is_ok(), "this spec panics:\n{garbled}");
        }
    }
}

/// The codes in the calls that make diagnostics, whose first argument is always a literal.
fn codes_in(folder: &Path, codes: &mut BTreeSet<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            codes_in(&path, codes);
            continue;
        }
        let text: String = fs::read_to_string(path).unwrap().split_whitespace().collect();
        for call in ["error(\"", "error_in_troth(\"", "warning(\"", ".fail(\"", "misuse(\"", "code:\""] {
            codes.extend(text.split(call).skip(1).map(|rest| rest.split('"').next().unwrap().to_string()));
        }
    }
}

#[test]
fn the_manual_lists_exactly_the_codes_in_use() {
    let mut used = BTreeSet::new();
    ["src", "../troth-syntax/src", "../troth-readers/src"]
        .iter()
        .for_each(|folder| codes_in(Path::new(folder), &mut used));
    let manual = fs::read_to_string("../../docs/diagnostics.md").unwrap();
    let listed = manual.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split('`').next()?.to_string()));
    assert_eq!(listed.collect::<BTreeSet<_>>(), used);
}

#[test]
fn the_examples_in_the_language_reference_compile() {
    let manual = fs::read_to_string("../../docs/language.md").unwrap();
    let examples: String = manual.split("```troth\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let compilation = crate::support::compile_texts(&[("reference.troth", &examples)]);
    assert!(examples.contains("fn ") && compilation.program.is_some(), "{}", rendered(&compilation));
}
