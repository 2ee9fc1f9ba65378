//! The table `[targets.NAME]` of `troth.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// How one language's code is run. Paths are relative to the project's root.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The `python`, `node`, `java`, `dotnet` or `go` program to use.
    pub runtime: Option<PathBuf>,
    /// More places to import from: folders, jars or assemblies.
    pub paths: Vec<PathBuf>,
    /// A function to run once in each worker, before any bound code loads.
    pub setup: Option<String>,
    /// A function to run before each case.
    pub reset: Option<String>,
    #[serde(deserialize_with = "seconds")]
    pub call_seconds: f64,
    #[serde(deserialize_with = "seconds")]
    pub load_seconds: f64,
    /// For each run of a compiler.
    #[serde(deserialize_with = "seconds")]
    pub build_seconds: f64,
    pub memory_mb: u32,
    /// The time that Python and JavaScript code sees.
    pub clock: Option<jiff::Timestamp>,
    /// Environment variables to set.
    pub env: BTreeMap<String, String>,
    /// What every binding may do.
    pub sandbox: Grants,
    /// What single bindings may do besides, by the function's name in the spec or by its reference.
    pub bindings: BTreeMap<String, Grants>,
    /// Whether to keep what the code prints, so that it can be searched for secrets.
    #[serde(skip)]
    pub overhears: bool,
    #[serde(skip)]
    pub seal: Option<Seal>,
}

/// Shuts in code that nobody has read yet. It gets no hooks, paths, variables or grants, and sees none of the project.
#[derive(Clone, Debug, PartialEq)]
pub struct Seal {
    /// All code under this folder is sealed.
    pub folder: PathBuf,
    /// What it cannot read, even within a system folder or a library.
    pub hidden: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            runtime: None,
            paths: Vec::new(),
            setup: None,
            reset: None,
            call_seconds: 2.0,
            load_seconds: 60.0,
            build_seconds: 300.0,
            memory_mb: 4096,
            clock: None,
            env: BTreeMap::new(),
            sandbox: Grants::default(),
            bindings: BTreeMap::new(),
            overhears: false,
            seal: None,
        }
    }
}

impl Settings {
    pub(crate) fn call_limit(&self) -> Duration {
        Duration::from_secs_f64(self.call_seconds)
    }

    pub(crate) fn load_limit(&self) -> Duration {
        Duration::from_secs_f64(self.load_seconds)
    }

    pub(crate) fn seal_on(&self, folder: &Path) -> Option<&Seal> {
        self.seal.as_ref().filter(|seal| folder.starts_with(&seal.folder))
    }

    /// Everything granted to the binding that goes by these names.
    pub(crate) fn grants(&self, names: [&str; 2]) -> Grants {
        let mut all = self.sandbox.clone();
        for more in names.into_iter().filter_map(|name| self.bindings.get(name)) {
            all.off |= more.off;
            all.network |= more.network;
            all.read.extend_from_slice(&more.read);
            all.write.extend_from_slice(&more.write);
            all.pass_env.extend_from_slice(&more.pass_env);
        }
        all
    }
}

/// Exceptions to the sandbox.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    /// No sandbox at all.
    pub off: bool,
    pub network: bool,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Environment variables to inherit.
    pub pass_env: Vec<String>,
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    const DAY: f64 = 86_400.0;
    match f64::deserialize(deserializer)? {
        seconds if seconds > 0.0 && seconds <= DAY => Ok(seconds),
        seconds => Err(D::Error::custom(format!("a time limit is above 0 and at most {DAY} seconds, not {seconds}"))),
    }
}
