//! Finding z3, and what the threads that use it share.

mod cache;
mod process;
mod session;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use cache::Cache;
use process::Process;
pub use session::Solver;
pub(crate) use session::{Answer, Effort};

/// In z3's own units of work, of which it does some millions a second.
pub const DEFAULT_LIMIT: u32 = 10_000_000;

#[derive(Debug, thiserror::Error)]
pub enum Missing {
    #[error("z3 was not found; install it with `pip install z3-solver`, or set TROTH_Z3 to its path")]
    NotInstalled,
    #[error("there is no z3 at {}; correct the path, or install it with `pip install z3-solver`", .0.display())]
    NotAt(PathBuf),
}

/// An installed z3. Threads share it, and each takes a [`Solver`] of its own.
pub struct Z3 {
    path: PathBuf,
    /// Changes when the executable does.
    identity: String,
    limit: u32,
    cache: Option<Cache>,
    dump: Option<Mutex<File>>,
    /// The answers of this run, by the digest of their question. A slot is locked while its question is out.
    answers: Mutex<FxHashMap<String, Arc<Mutex<Option<String>>>>>,
    /// Processes that no [`Solver`] is using.
    idle: Mutex<Vec<Process>>,
    version: OnceLock<Option<String>>,
    sent: AtomicU64,
    breakdown: OnceLock<String>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Z3 {
    /// Looks at the setting (a path from the project's root), `TROTH_Z3`, `PATH`, the folder of this executable and the
    /// project's virtual environment. Starts nothing.
    pub fn find(configured: Option<&Path>, project_root: &Path) -> Result<Z3, Missing> {
        let variable = || env::var_os("TROTH_Z3").filter(|path| !path.is_empty()).map(PathBuf::from);
        if let Some(path) = configured.map(|path| project_root.join(path)).or_else(variable) {
            return Z3::at(&path).ok_or(Missing::NotAt(path));
        }
        let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .chain(env::current_exe().ok().and_then(|own| own.parent().map(Path::to_owned)))
            .chain([".venv", "venv"].map(|name| project_root.join(name).join(scripts)))
            .find_map(|folder| Z3::at(&folder.join(format!("z3{}", env::consts::EXE_SUFFIX))))
            .ok_or(Missing::NotInstalled)
    }

    fn at(path: &Path) -> Option<Z3> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let path = std::path::absolute(path).ok()?;
        Some(Z3 {
            identity: format!("{} {} {:?}", path.display(), file.len(), file.modified().ok()),
            path,
            limit: DEFAULT_LIMIT,
            cache: None,
            dump: None,
            answers: Mutex::default(),
            idle: Mutex::default(),
            version: OnceLock::new(),
            sent: AtomicU64::new(0),
            breakdown: OnceLock::new(),
        })
    }

    /// Keeps answers in `folder`, and trusts those that are there.
    pub fn with_cache(self, folder: &Path) -> Z3 {
        Z3 { cache: Some(Cache::new(folder)), ..self }
    }

    /// The work that one query may take. See [`DEFAULT_LIMIT`].
    pub fn with_limit(self, limit: u32) -> Z3 {
        // To z3, zero means no limit.
        Z3 { limit: limit.max(1), ..self }
    }

    /// Writes every query that is sent to `file`, which `z3 FILE` runs as it is.
    pub fn with_dump(self, file: File) -> Z3 {
        Z3 { dump: Some(Mutex::new(file)), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Such as `4.13.0`. `None` if the executable does not run, or is not z3.
    pub fn version(&self) -> Option<&str> {
        let ask = || {
            let output = Command::new(&self.path).arg("--version").stdin(Stdio::null()).output().ok()?;
            let text = String::from_utf8(output.stdout).ok()?;
            Some(text.strip_prefix("Z3 version ")?.split_whitespace().next()?.to_owned())
        };
        self.version.get_or_init(|| self.remembered("version", || ask().ok_or(())).ok()).as_deref()
    }

    /// How many queries have gone to the solver rather than to the cache.
    pub fn queries_sent(&self) -> u64 {
        self.sent.load(Ordering::Relaxed)
    }

    /// The first time that the process died, hung or talked nonsense, if it has.
    pub fn breakdown(&self) -> Option<&str> {
        self.breakdown.get().map(String::as_str)
    }

    /// Cheap: it takes a process only for a query that no cache can answer, and gives it back when dropped.
    pub fn solver(&self) -> Solver<'_> {
        Solver::new(self)
    }

    /// What `ask` gave for this question before, with this executable and limit. Else it asks, and keeps any `Ok`.
    pub fn remembered<E>(&self, question: &str, ask: impl FnOnce() -> Result<String, E>) -> Result<String, E> {
        let name = cache::digest(&[&self.identity, &self.limit.to_string(), question]);
        let slot = Arc::clone(lock(&self.answers).entry(name.clone()).or_default());
        let mut slot = lock(&slot);
        if let Some(answer) = slot.clone().or_else(|| self.cache.as_ref()?.get(&name)) {
            return Ok(answer);
        }
        let answer = slot.insert(ask()?);
        if let Some(cache) = &self.cache {
            // An answer that cannot be kept is only asked for again.
            let _ = cache.put(&name, answer);
        }
        Ok(answer.clone())
    }
}
