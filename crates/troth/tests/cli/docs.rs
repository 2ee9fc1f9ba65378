//! The generated references, and the examples and links in every page.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::json;

use crate::support::{Folder, TROTH, repository};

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
    require_current("library.md", &page);
}

fn require_current(name: &str, page: &str) {
    let path = repository().join("docs").join(name);
    if env::var_os("TROTH_UPDATE_DOCS").is_some() {
        fs::write(&path, page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run this test with TROTH_UPDATE_DOCS=1");
}

#[test]
fn the_flags_are_current_and_every_command_has_an_example() {
    let (folder, mut page) = (Folder::with(&[]), String::from("# Flags\n\nThis is what `troth COMMAND -h` prints.\n"));
    let help = folder.text("-h");
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    for command in listed.filter(|command| *command != "help") {
        let help = folder.text(&format!("{command} -h"));
        assert!(help.contains(&format!(":\n  troth {command}")), "`{command}` has no example");
        write!(page, "\n## {command}\n\n```text\n{help}```\n").unwrap();
    }
    assert!(page.contains("## prove"));
    require_current("flags.md", &page);
}

#[test]
fn every_code_that_a_command_can_give_is_listed() {
    let search =
        r#"cat $(find crates/*/src -name '*.rs') | tr -d ' \n' | grep -oP 'Diagnostic::(error|warning)\("\K[a-z-]+'"#;
    let codes = Command::new("bash").args(["-c", search]).current_dir(repository()).output().unwrap().stdout;
    let pages =
        ["commands", "diagnostics"].map(|name| fs::read_to_string(repository().join(format!("docs/{name}.md"))));
    let (codes, pages) = (String::from_utf8(codes).unwrap(), pages.map(Result::unwrap).concat());
    assert!(codes.contains("usage"));
    assert_eq!(codes.lines().find(|code| !pages.contains(&format!("`{code}`"))), None);
}

/// Each page's path and text.
fn pages() -> Vec<(PathBuf, String)> {
    let listed = Command::new("find").arg(repository().join("docs")).args(["-name", "*.md"]).output().unwrap().stdout;
    let paths = str::from_utf8(&listed).unwrap().lines().map(PathBuf::from).chain([repository().join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect::<String>()
    };
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        for link in
            prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|it| !it.contains("://"))
        {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section =
                || fs::read_to_string(&target).unwrap().lines().any(|it| it.starts_with('#') && anchor(it) == section);
            if !target.exists() || !section.is_empty() && !has_section() {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_example_works() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let (folder, apart, mut spec) = (Folder::with(&[]), Folder::with(&[]), String::new());
        for (title, code) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            let error_in = |name, text: &str, command| {
                apart.write(name, text);
                Some(apart.text(command)).filter(|printed| printed.contains("error["))
            };
            let problem = match title.split_once(' ').unwrap_or((title, "")) {
                ("troth", "fragment") => error_in("a.troth", code, "fmt a.troth"),
                ("troth", "") => {
                    spec += code;
                    error_in("a.troth", &spec, "test a.troth --mode semantic")
                }
                ("toml", "") => error_in("set/troth.toml", code, "check set"),
                ("console", _) => session(&folder, code),
                (_, "") => None,
                (_, name) => {
                    folder.write(name, code);
                    None
                }
            };
            broken.extend(problem.map(|problem| format!("{}:\n{problem}", path.display())));
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

/// Runs each command, and says so if it does not print the lines below it, or prints an error that they do not show.
fn session(folder: &Folder, transcript: &str) -> Option<String> {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    transcript.strip_prefix("$ ")?.split("\n$ ").find_map(|exchange| {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let mut shell = Command::new("bash");
        shell.args(["-c", &format!("troth() {{ \"$0\" \"$@\"; }}; {command}"), TROTH]).current_dir(folder.path());
        let output = shell.output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        let is_shown = expected.lines().all(|line| words(&printed).contains(&words(line)));
        (!is_shown || expected.is_empty() && !output.status.success()).then(|| format!("$ {command}\n{printed}"))
    })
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

#[test]
fn the_income_tax_claims_are_proved() {
    let run = Folder::copy_of(&repository().join("examples/income-tax")).troth("prove --strict").exits(0);
    run.has(json!({"name": "the taper makes a 60% band", "basis": "proved"}));
}
