//! `troth.toml`.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use troth_evidence::{Diagnostic, store};
use troth_runtime::Limits;
use troth_sema::program::Language;
use troth_targets::Settings;

use super::files::{absolute, relative};

pub(super) const FILE: &str = "troth.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub test: Test,
    pub limits: Limits,
    #[serde(deserialize_with = "by_language")]
    targets: BTreeMap<Language, Settings>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    pub cases: Option<NonZero<u64>>,
    pub seed: Option<u64>,
}

impl Config {
    pub fn target(&self, language: Language) -> Settings {
        self.targets.get(&language).cloned().unwrap_or_default()
    }
}

fn by_language<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<Language, Settings>, D::Error> {
    let mut targets = BTreeMap::new();
    for (name, settings) in BTreeMap::<String, Settings>::deserialize(deserializer)? {
        let language: Language = name.parse().map_err(D::Error::custom)?;
        if targets.insert(language, settings).is_some() {
            return Err(D::Error::custom(format!("{} has two tables", language.name())));
        }
    }
    Ok(targets)
}

/// The root and settings of the one project that all of `paths` are in.
pub(super) fn find(paths: &[PathBuf]) -> Result<(PathBuf, Config), Diagnostic> {
    let here = Path::new(".");
    let nearest =
        |path: &Path| absolute(path).ancestors().find(|folder| folder.join(FILE).is_file()).map(Path::to_owned);
    let first = paths.first().map_or(here, PathBuf::as_path);
    let root = nearest(first);
    if let Some(other) = paths.iter().skip(1).find(|path| nearest(path) != root) {
        let message = format!("`{}` and `{}` are in different projects", first.display(), other.display());
        return Err(Diagnostic::error("mixed-projects", message).with_help(format!("run once for each {FILE}")));
    }
    match root {
        Some(root) => Ok((relative(here, &root), read(&relative(here, &root.join(FILE)))?)),
        None => Ok((here.into(), Config::default())),
    }
}

fn read(path: &Path) -> Result<Config, Diagnostic> {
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
