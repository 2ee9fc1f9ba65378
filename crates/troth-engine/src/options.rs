//! What to run, and how hard.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use troth_evidence::Kind;
use troth_sema::program::{Language, Module};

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
    /// The targets whose outputs come from a file, so that no emitted code stands in for them.
    pub fed: Vec<Language>,
    /// The emitted code is to be written out, so it runs even beside a binding, and every binding runs too.
    pub ships: bool,
    pub cases: Option<NonZero<u64>>,
    pub seed: Option<u64>,
    pub jobs: Option<NonZero<usize>>,
    /// Puts the solver to work on the model, and analyses decisions.
    pub proves: bool,
    /// How long to fuzz, in all.
    pub fuzzes_for: Option<Duration>,
    pub fails_fast: bool,
    /// Notes what the checks reach in the model, for mutation, MC/DC, coverage and assurance.
    pub surveys: bool,
    /// Notes what they reach in bound Python and JavaScript too.
    pub covers_code: bool,
    /// Takes none of the solver's answers from disk.
    pub distrusts_cache: bool,
    pub saved_queries: Option<PathBuf>,
    /// The text may be unsaved, so nothing is kept of what it shows.
    pub is_preview: bool,
    /// Whether snapshots or a language model answer `think` and `judge`.
    pub asking: crate::Asking,
    /// How often each case runs in an evaluation, or in a check that asks.
    pub repeat: Option<NonZero<u16>>,
    /// In dollars.
    pub budget: Option<f64>,
}

impl Options {
    /// Whether some checks or targets are left out.
    pub(crate) fn is_partial(&self) -> bool {
        self.pattern.is_some()
            || !self.kinds.is_empty()
            || self.root_shadows_only
            || matches!(self.targets, Targets::None | Targets::Named(_))
    }
}

/// What runs beside the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Targets {
    /// Every implementation that an `impl` names.
    #[default]
    Bound,
    None,
    /// These languages alone, with emitted code where nothing is bound.
    Named(Vec<Language>),
    /// Every implementation, and emitted code in these languages and in those that its spec declares.
    Declared(Vec<Language>),
    /// Every language. One that is neither bound nor among these may lack its toolchain.
    All(Vec<Language>),
}

impl Targets {
    pub(crate) fn names(&self, language: Language) -> bool {
        match self {
            Targets::Bound | Targets::None => false,
            Targets::Named(named) | Targets::Declared(named) | Targets::All(named) => named.contains(&language),
        }
    }

    /// Whether the module is wanted as emitted code in this language.
    pub(crate) fn emits(&self, language: Language, module: &Module) -> bool {
        match self {
            Targets::All(_) => true,
            Targets::Declared(_) if module.targets.contains(&language) => true,
            _ => self.names(language),
        }
    }
}
