//! The flag `--sign`.

use std::path::{Path, PathBuf};

use clap::Args;
use troth_evidence::Diagnostic;
use troth_evidence::git::Git;

#[derive(Args)]
pub struct Signing {
    /// Sign with this SSH key [default: git's `user.signingkey`]
    #[arg(long, value_name = "KEY")]
    sign: Option<Option<PathBuf>>,
}

impl Signing {
    pub fn key(&self, root: &Path) -> Result<Option<PathBuf>, Diagnostic> {
        let unnamed = || {
            Diagnostic::error("usage", "there is no key to sign with")
                .with_help("name one, as in `--sign ~/.ssh/id_ed25519`")
        };
        self.sign.clone().map(|key| key.or_else(|| Git { root }.signing_key()).ok_or_else(unnamed)).transpose()
    }
}
