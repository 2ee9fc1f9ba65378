//! What users' code may touch while it is fed generated inputs.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod platform;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

pub use platform::Restraints;

use crate::{Grants, Language};

const SYSTEM_FOLDERS: &[&str] = &[
    "/bin",
    "/etc",
    "/gnu/store",
    "/home/linuxbrew",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/opt",
    "/proc",
    "/run/systemd/resolve",
    "/sbin",
    "/snap",
    "/sys",
    "/usr",
    "/dev/random",
    "/dev/urandom",
];
const WRITABLE_DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full"];
const INHERITED_VARIABLES: &[&str] = &["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

/// How runtimes word each kind of denial, in lower case.
const NETWORK_SIGNS: &[&str] =
    &["operation not permitted", "eperm", "socketexception", "name resolution", "eai_again", "unknownhost", "gaierror"];
const FILE_SIGNS: &[&str] = &[
    "permission denied",
    "eacces",
    "accessdenied",
    "unauthorizedaccess",
    "unable to open database",
    "readonly database",
];
const MEMORY_SIGNS: &[&str] =
    &["memoryerror", "out of memory", "outofmemory", "allocation failed", "cannot allocate memory"];

/// Whether users' code runs in the sandbox, from strongest to weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confinement {
    InForce,
    /// `troth.toml` turns it off.
    Off,
    /// This system has no Landlock. Time limits and the cleared environment still apply.
    Unavailable,
}

impl Confinement {
    /// What this system can give.
    pub fn best() -> Confinement {
        if platform::is_available() { Confinement::InForce } else { Confinement::Unavailable }
    }
}

pub struct Sandbox {
    language: Language,
    grants: Grants,
    readable: BTreeSet<PathBuf>,
    writable: Vec<PathBuf>,
    memory_mb: u32,
}

impl Sandbox {
    /// The code may read `libraries`, and `projects` with the repositories that they are in.
    pub(crate) fn new(
        language: Language,
        grants: &Grants,
        root: &Path,
        projects: impl Iterator<Item = PathBuf>,
        libraries: impl Iterator<Item = PathBuf>,
        memory_mb: u32,
    ) -> Result<Self, String> {
        let granted =
            |paths: &[PathBuf]| paths.iter().map(|path| granted_path(path, root)).collect::<Result<Vec<_>, _>>();
        let mut readable: BTreeSet<_> = SYSTEM_FOLDERS.iter().map(PathBuf::from).chain(libraries).collect();
        readable.extend(projects.map(repository).chain(granted(&grants.read)?));
        let writable = WRITABLE_DEVICES.iter().map(PathBuf::from).chain(granted(&grants.write)?).collect();
        Ok(Self { language, grants: grants.clone(), readable, writable, memory_mb })
    }

    pub fn confinement(&self) -> Confinement {
        if self.grants.off { Confinement::Off } else { Confinement::best() }
    }

    /// Rules can only allow, so a folder that holds one of these real paths gives way to all else that is in it.
    pub(crate) fn hide(&mut self, hidden: &[PathBuf]) {
        let mut pending = Vec::from_iter(std::mem::take(&mut self.readable));
        while let Some(path) = pending.pop() {
            let Ok(real) = path.canonicalize() else { continue };
            if !hidden.iter().any(|secret| secret.starts_with(&real)) {
                self.readable.insert(path);
            } else if !hidden.contains(&real) {
                let entries = real.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
                pending.extend(entries.filter(|entry| !entry.is_symlink()));
            }
        }
    }

    /// Gives the command its environment, and prepares the restraints that it is to start under.
    pub fn enclose(&self, command: &mut Command, scratch: &Path) -> io::Result<Option<Restraints>> {
        if !self.grants.off {
            command.env_clear().env("HOME", scratch);
        }
        command.env("TMPDIR", scratch).env("TZ", "UTC").env("LANG", "C.UTF-8");
        let inherited = INHERITED_VARIABLES.iter().copied().chain(self.grants.pass_env.iter().map(String::as_str));
        command.envs(inherited.filter_map(|name| Some((name, env::var_os(name)?))));
        if self.confinement() != Confinement::InForce {
            return Ok(None);
        }
        let writable = self.writable.iter().map(PathBuf::as_path).chain([scratch]);
        let readable = self.readable.iter().map(PathBuf::as_path);
        Restraints::new(readable, writable, self.grants.network, u64::from(self.memory_mb) << 20).map(Some)
    }

    /// Adds the setting that would help, to a message that reads like a denial.
    pub fn explained(&self, message: String) -> String {
        let lower = message.to_lowercase();
        let shows = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        let (name, is_confined) = (self.language.name(), self.confinement() == Confinement::InForce);
        let advice = if is_confined && !self.grants.network && shows(NETWORK_SIGNS) {
            format!("The sandbox allows no network. To allow it, set `network = true` under [targets.{name}.sandbox]")
        } else if is_confined && shows(FILE_SIGNS) {
            format!(
                "The sandbox allows reading the project and writing in the temporary folder. \
                 To allow more, list the path in `read` or `write` under [targets.{name}.sandbox]"
            )
        } else if shows(MEMORY_SIGNS) {
            format!("The code may use {} MB. To allow more, set `memory_mb` under [targets.{name}]", self.memory_mb)
        } else {
            return message;
        };
        format!("{message}\n{advice} in troth.toml.")
    }
}

fn granted_path(path: &Path, root: &Path) -> Result<PathBuf, String> {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    let path = in_home.unwrap_or_else(|| root.join(path));
    path.canonicalize().map_err(|error| format!("troth.toml grants access to {}: {error}", path.display()))
}

/// Whether a folder holds a user's own files at large, and so is never opened just for being near a project.
pub fn is_personal(folder: &Path) -> bool {
    env::home_dir().is_some_and(|home| home.join(".local").starts_with(folder)) || folder.parent().is_none()
}

fn repository(folder: PathBuf) -> PathBuf {
    let found = folder.ancestors().take_while(|above| !is_personal(above)).find(|above| above.join(".git").exists());
    found.unwrap_or(&folder).to_owned()
}
