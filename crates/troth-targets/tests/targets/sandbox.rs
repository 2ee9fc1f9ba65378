//! The limits that do not depend on the language. `rules.rs` holds each runtime to those on files and the network.

use std::time::Duration;
use std::{fs, thread};

use troth_targets::{Confinement, Grants, Language};

use crate::support::{Project, call};

const CODE: &str = r#"
import os, pathlib, subprocess, tempfile
def variable(name): return os.environ.get(name)
def read(path): return pathlib.Path(path).read_text()
def hoard(): return len(bytearray(600 << 20))
def scratch():
    pathlib.Path(tempfile.gettempdir(), "note").write_text("x")
    return tempfile.gettempdir()
def detach(): return subprocess.Popen(["sleep", "60"], start_new_session=True).pid
"#;

fn project() -> Project {
    let project = Project::new(Language::Python);
    project.write("code.py", CODE);
    project
}

#[test]
fn the_environment_is_inherited_only_by_grant() {
    let mut project = project();
    let row = |expected| [("code.py:variable", "name: string -> option(string)", r#""CARGO_PKG_NAME""#, expected)];
    project.check(&row("null"));
    project
        .settings
        .bindings
        .insert("variable".into(), Grants { pass_env: vec!["CARGO_PKG_NAME".into()], ..Grants::default() });
    project.check(&row(r#""troth-targets""#));
}

#[test]
fn files_outside_the_project_are_read_only_by_grant() {
    let mut project = project();
    project.write("../private.txt", "secret");
    let row = |expected| [("code.py:read", "path: string -> string", r#""../private.txt""#, expected)];
    project.check(&row("failed: PermissionError*`read` or `write` under [targets.python.sandbox]*"));
    project.settings.sandbox.read.push("../private.txt".into());
    project.check(&row(r#""secret""#));
    project.settings.sandbox = Grants { off: true, ..Grants::default() };
    project.bind("code.py:scratch", "-> string");
    assert_eq!(project.target().confinement(), Confinement::Off);
}

#[test]
fn memory_is_limited() {
    let mut project = project();
    project.settings.memory_mb = 256;
    project.check(&[("code.py:hoard", "-> int", "", "failed: MemoryError*`memory_mb`*")]);
}

#[test]
fn nothing_is_left_behind() {
    let mut project = project();
    project.bind("code.py:scratch", "-> string");
    project.bind("code.py:detach", "-> int");
    let mut worker = project.target().connect();
    let scratch: String = serde_json::from_str(&call(&mut worker, 0, &[""], true)[0]).unwrap();
    let status = format!("/proc/{}/stat", call(&mut worker, 1, &[""], true)[0]);
    let is_running = || fs::read_to_string(&status).is_ok_and(|status| !status.contains(") Z"));
    assert!(is_running() && fs::exists(&scratch).unwrap());
    drop(worker);
    (0..500).take_while(|_| is_running()).for_each(|_| thread::sleep(Duration::from_millis(10)));
    assert!(!is_running() && !fs::exists(&scratch).unwrap());
}
