//! A program that speaks the protocol itself.

use troth_targets::Language;

use crate::support::Project;

#[test]
fn the_documented_worker_runs_and_broken_ones_are_named() {
    let manual = include_str!("../../../../docs/protocol.md");
    let mut project = Project::new(Language::Command);
    project.write("add.py", manual.split("```python\n").nth(1).unwrap().split("```").next().unwrap());
    let adder = format!("'{}' add.py", crate::support::tools().join("python/bin/python").display());
    project.settings.sandbox.read.push(crate::support::tools());
    project.check(&[
        (&adder, "a: int, b: int -> int", "2, 3", "5"),
        ("sh -c 'read line; echo hello'", "-> int", "", "blocked: *breaks the protocol*hello"),
        ("no-such-program", "-> int", "", "blocked: *no program `no-such-program`*"),
    ]);
}
