//! `troth.toml`.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use troth_evidence::policy::Policy;
use troth_evidence::{Diagnostic, store};
use troth_runtime::Limits;
use troth_sema::program::Language;
use troth_targets::Settings;

use super::files::{absolute, relative};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub test: Test,
    pub limits: Limits,
    pub solver: Solver,
    pub evidence: Evidence,
    pub policy: Policy,
    pub http: super::Http,
    model: troth_ai::Settings,
    pub generate: Generate,
    #[serde(deserialize_with = "by_language")]
    targets: BTreeMap<Language, Settings>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    pub cases: Option<NonZero<u64>>,
    pub seed: Option<u64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Solver {
    pub path: Option<PathBuf>,
    /// The work that one query may take, in z3's own units.
    pub limit: Option<NonZero<u32>>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Evidence {
    pub command_seconds: NonZero<u32>,
    pub allowed_signers: Option<PathBuf>,
    /// More files and folders whose change makes a proof stale.
    pub inputs: Vec<PathBuf>,
}

impl Default for Evidence {
    fn default() -> Evidence {
        let command_seconds = NonZero::new(600).expect("it is not zero");
        Evidence { command_seconds, allowed_signers: None, inputs: Vec::new() }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Generate {
    /// For each hole.
    pub attempts: NonZero<u32>,
    /// The author, in place of a model.
    pub command: Option<String>,
    pub command_seconds: NonZero<u32>,
}

impl Default for Generate {
    fn default() -> Generate {
        let (attempts, command_seconds) = const { (NonZero::new(5).unwrap(), NonZero::new(600).unwrap()) };
        Generate { attempts, command: None, command_seconds }
    }
}

impl Config {
    pub const FILE: &str = "troth.toml";

    pub(crate) fn read(path: &Path) -> Result<Config, Diagnostic> {
        let invalid = |message: String| Diagnostic {
            file: Some(path.display().to_string()),
            ..Diagnostic::error("invalid-config", message)
        };
        let text = store::read_text(path).map_err(|cause| invalid(format!("cannot read it: {cause}")))?;
        toml::from_str(&text).map_err(|error| Diagnostic {
            line: error.span().map(|span| text[..span.start].matches('\n').count() as u32 + 1),
            ..invalid(error.message().into())
        })
    }

    pub(crate) fn model(&self, options: &crate::Options) -> troth_ai::Settings {
        let mut settings = self.model.clone();
        settings.budget = options.budget.or(settings.budget);
        settings
    }

    pub fn target(&self, language: Language) -> Settings {
        self.targets.get(&language).cloned().unwrap_or_default()
    }
}

fn by_language<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<Language, Settings>, D::Error> {
    let mut targets = BTreeMap::new();
    for (name, settings) in BTreeMap::<String, Settings>::deserialize(deserializer)? {
        let language: Language = name.parse().map_err(D::Error::custom)?;
        if language == Language::Http {
            return Err(D::Error::custom("a service's settings go under [http]"));
        }
        if targets.insert(language, settings).is_some() {
            return Err(D::Error::custom(format!("{} has two tables", language.name())));
        }
    }
    Ok(targets)
}

/// The root and settings of the one project that all of `paths` are in. With no `troth.toml`, the root is `start`.
pub(super) fn find(start: &Path, paths: &[PathBuf]) -> Result<(PathBuf, Config), Diagnostic> {
    let here = Path::new(".");
    let nearest =
        |path: &Path| absolute(path).ancestors().find(|folder| folder.join(Config::FILE).is_file()).map(Path::to_owned);
    let first = paths.first().map_or(start, PathBuf::as_path);
    let root = nearest(first);
    if let Some(other) = paths.iter().skip(1).find(|path| nearest(path) != root) {
        let message = format!("`{}` and `{}` are in different projects", first.display(), other.display());
        return Err(
            Diagnostic::error("mixed-projects", message).with_help(format!("run once for each {}", Config::FILE))
        );
    }
    match root {
        Some(root) => Ok((relative(here, &root), Config::read(&relative(here, &root.join(Config::FILE)))?)),
        None => Ok((relative(here, start), Config::default())),
    }
}
