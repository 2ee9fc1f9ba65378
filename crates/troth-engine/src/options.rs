//! What to run, and how hard.

use std::num::NonZero;
use std::path::PathBuf;

use troth_evidence::Kind;
use troth_sema::program::Language;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Text that a check's name, id or path must hold.
    pub pattern: Option<String>,
    /// Every kind, if empty.
    pub kinds: Vec<Kind>,
    /// Gives every function a structural check, not only the bound ones.
    pub structural: bool,
    pub root_shadows_only: bool,
    pub targets: Targets,
    pub cases: Option<NonZero<u64>>,
    pub seed: Option<u64>,
    pub jobs: Option<NonZero<usize>>,
    /// Puts the solver to work on the model, and analyses decisions.
    pub proves: bool,
    /// Takes none of the solver's answers from disk.
    pub distrusts_cache: bool,
    pub saved_queries: Option<PathBuf>,
}

impl Options {
    /// Whether some checks or targets are left out.
    pub(crate) fn is_partial(&self) -> bool {
        self.pattern.is_some() || !self.kinds.is_empty() || self.root_shadows_only || self.targets != Targets::Bound
    }
}

/// What runs beside the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Targets {
    /// Every implementation that an `impl` names.
    #[default]
    Bound,
    None,
    /// These languages alone.
    Named(Vec<Language>),
}
