//! Holds each emitter to the VM, with the real toolchain and its strictest checker.
//!
//! `TROTH_SAMPLES=FROM..TO` runs other generated programs, and `TROTH_KEEP=FOLDER` keeps the specs there.

mod library;
#[path = "../support/mod.rs"]
mod support;

use std::env;

use serde_json::Value as Json;
use support::{Folder, repository};
use troth_testkit::Sample;

/// The solver's search for boundaries would take most of the time, and a busy machine must fail no call.
const SETTINGS: &str = "[solver]\nlimit = 1\n[targets.LANGUAGE]\ncall_seconds = 60\n";

fn agrees_with_the_model(language: &str, strict_check: &str) {
    let folder = Folder::copy_of(&repository().join("crates/troth/tests/emitted/specs"));
    folder.write("troth.toml", SETTINGS.replace("LANGUAGE", language));
    folder.write("library.troth", library::spec());
    let seeds = env::var("TROTH_SAMPLES").unwrap_or("0..24".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        folder.write(&format!("sample{seed}.troth"), Sample::new(seed).source.replace("\nfn entry", "\npub fn entry"));
    }
    if let Ok(kept) = env::var("TROTH_KEEP") {
        folder.shell(&format!("cp -R . {}", shlex::try_quote(&kept).unwrap()));
    }

    let run = folder.troth(&format!("test --target {language} --cases 100"));
    assert_ne!(run.exit, 2, "{:#}", run.report["diagnostics"]);
    let describe = |row: &Json| format!("{} {} {}: {}\n", row["file"], row["name"], row["input"], row["message"]);
    let wrong: String = run.rows().iter().filter(|row| row["status"] != "PASS").map(describe).collect();
    assert!(wrong.is_empty(), "{wrong}");
    let compared = run.rows().iter().filter(|row| row["kind"] == "conformance").count();
    folder.shell(&format!("test $(cat *.troth | grep -c '^pub ') = {compared}"));

    folder.troth(&format!("emit --target {language}")).exits(0);
    folder.shell(&format!("cd generated/{language}; {{ {strict_check}; }} >&2"));
}

#[test]
fn python() {
    agrees_with_the_model(
        "python",
        "mypy --strict --python-version 3.9 . && ruff check --isolated --target-version py39 --select E9,F",
    );
}

#[test]
fn typescript() {
    agrees_with_the_model("typescript", "tsc --strict --noEmit --target es2020 --lib es2020 --module es2020 *.ts");
}

#[test]
fn java() {
    agrees_with_the_model("java", "javac -encoding ascii -Xlint:all -Werror -d classes *.java");
}

#[test]
fn csharp() {
    let check = "references=($DOTNET_ROOT/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll); \
        dotnet $DOTNET_ROOT/sdk/*/Roslyn/bincore/csc.dll -nologo -langversion:12 -warn:9999 -warnaserror -t:library \
        ${references[@]/#/-r:} *.cs";
    agrees_with_the_model("csharp", check);
}

/// `bools` would object to a generated program's own `a or a`.
#[test]
fn go() {
    agrees_with_the_model("go", "printf 'module emitted\\ngo 1.22\\n' > go.mod; go vet -bools=false ./...");
}
