//! Runs the real binary in a folder of its own.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value as Json;
use tempfile::TempDir;

pub const TROTH: &str = env!("CARGO_BIN_EXE_troth");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Folder(TempDir);

pub struct Run {
    pub exit: i32,
    pub report: Json,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn copy_of(source: &Path) -> Folder {
        let folder = Folder::with(&[]);
        assert!(Command::new("cp").arg("-R").arg(source.join(".")).arg(folder.path()).status().unwrap().success());
        _ = fs::remove_dir_all(folder.path().join(".troth"));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, text.replace(old, new));
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(TROTH);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.path());
        command
    }

    /// What a person would see: standard error, then standard output.
    pub fn text(&self, arguments: &str) -> String {
        let Output { stdout, stderr, .. } = self.command(arguments).output().unwrap();
        String::from_utf8([stderr, stdout].concat()).unwrap()
    }

    #[track_caller]
    pub fn troth(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn shell(&self, script: &str) {
        let mut command = Command::new("bash");
        command.args(["-euc", script]).env("TROTH", TROTH).current_dir(self.path());
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Run {
        let Output { status, stdout, stderr } = command.arg("--json").output().unwrap();
        let report = serde_json::from_slice(&stdout);
        let report = report.unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(&stderr)));
        Run { exit: status.code().unwrap(), report }
    }

    pub fn rows(&self) -> &[Json] {
        self.report["checks"].as_array().unwrap()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.exit, code, "{:#}", self.report);
        self
    }

    #[track_caller]
    pub fn row(&self, pattern: Json) -> &Json {
        let found = self.rows().iter().find(|row| matches(&pattern, row));
        found.unwrap_or_else(|| panic!("no row matches {pattern}: {:#}", self.report))
    }

    #[track_caller]
    pub fn has(self, pattern: Json) -> Run {
        self.row(pattern);
        self
    }

    #[track_caller]
    pub fn lacks(self, pattern: Json) -> Run {
        assert!(!self.rows().iter().any(|row| matches(&pattern, row)), "a row matches {pattern}: {:#}", self.report);
        self
    }

    #[track_caller]
    pub fn reports(self, pattern: Json) -> Run {
        assert!(matches(&pattern, &self.report), "the report does not match {pattern}: {:#}", self.report);
        self
    }
}

/// An object matches one with at least its keys. `"~text"` matches a string that holds the text, and `{"any": p}` a
/// list with an item that matches `p`.
pub fn matches(pattern: &Json, actual: &Json) -> bool {
    match (pattern, actual) {
        (Json::String(text), Json::String(whole)) if text.starts_with('~') => whole.contains(&text[1..]),
        (Json::Object(keys), Json::Array(items)) if keys.contains_key("any") => {
            items.iter().any(|item| matches(&keys["any"], item))
        }
        (Json::Object(keys), Json::Object(_)) => keys.iter().all(|(key, part)| matches(part, &actual[key])),
        (Json::Array(parts), Json::Array(items)) => {
            parts.len() == items.len() && parts.iter().zip(items).all(|(part, item)| matches(part, item))
        }
        _ => pattern == actual,
    }
}
