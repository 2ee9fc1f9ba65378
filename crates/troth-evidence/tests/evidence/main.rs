//! The rules that turn rows and stored files into verdicts, each held to its table.

mod freshness;
mod junit;
mod ledger;
mod record;
mod report;
mod shard;

use std::path::{Path, PathBuf};
use std::process::Command;

use troth_evidence::{Basis, Row, Status};

fn row(id: &str, status: Status) -> Row {
    Row { id: id.into(), status, basis: (status == Status::Pass).then_some(Basis::Tested), ..Row::default() }
}

fn shell(folder: &Path, script: &str) {
    assert!(Command::new("bash").args(["-euc", script]).current_dir(folder).status().unwrap().success(), "{script}");
}

/// A new key, and a list of allowed signers in which it is `name`'s.
fn key(folder: &Path, name: &str) -> (PathBuf, PathBuf) {
    shell(folder, &format!("ssh-keygen -qt ed25519 -N '' -f {name}; echo {name} $(cat {name}.pub) > {name}.signers"));
    (folder.join(name), folder.join(format!("{name}.signers")))
}
