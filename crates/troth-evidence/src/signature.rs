//! SSH signatures, made and checked by `ssh-keygen` as git's are.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use tempfile::NamedTempFile;

use crate::{Diagnostic, store, tool};

/// Keeps a signature that was made for git or for a login from counting here.
const NAMESPACE: &str = "troth";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signed {
    No,
    /// The signature is not of these contents.
    Broken,
    /// By a key that is not among the allowed signers.
    ByStranger,
    By(String),
}

fn ssh_keygen(operation: &str) -> Command {
    let mut command = Command::new("ssh-keygen");
    command.args(["-Y", operation, "-n", NAMESPACE]);
    command
}

/// `key` is a private key, or the public half of one that the SSH agent holds.
pub(crate) fn sign(key: &Path, message: &[u8]) -> Result<String, Diagnostic> {
    let refused = |cause| Diagnostic::error("cannot-sign", format!("cannot sign with `{}`: {cause}", key.display()));
    tool::run(ssh_keygen("sign").arg("-f").arg(key), message)?.map_err(refused)
}

/// `signers` is an allowed-signers file.
pub(crate) fn check(signature: Option<&str>, message: &[u8], signers: Option<&Path>) -> Result<Signed, Diagnostic> {
    let read = |path| store::read_text(path).map_err(|cause| Diagnostic::unreadable(path, cause));
    let signers = signers.map(read).transpose()?;
    let Some(signature) = signature else { return Ok(Signed::No) };
    let file = scratch(signature)?;
    let run = |command: &mut Command| tool::run(command.arg("-s").arg(file.path()), message);
    if run(&mut ssh_keygen("check-novalidate"))?.is_err() {
        return Ok(Signed::Broken);
    }
    let Some(signers) = signers else { return Ok(Signed::ByStranger) };
    let signers = scratch(&signers)?;
    for principal in run(ssh_keygen("find-principals").arg("-f").arg(signers.path()))?.unwrap_or_default().lines() {
        if run(ssh_keygen("verify").args(["-I", principal, "-f"]).arg(signers.path()))?.is_ok() {
            return Ok(Signed::By(principal.into()));
        }
    }
    Ok(Signed::ByStranger)
}

fn scratch(text: &str) -> Result<NamedTempFile, Diagnostic> {
    let file = NamedTempFile::new().and_then(|mut file| writeln!(file, "{text}").map(|()| file));
    file.map_err(|cause| Diagnostic::unwritable(&std::env::temp_dir(), cause))
}
