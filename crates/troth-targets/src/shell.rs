//! Runs a compiler, or a command line that a spec names, within a time limit and outside the sandbox. Its process group
//! ends when it does, or when Troth does.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use troth_guard::Guard;

const TICK: Duration = Duration::from_millis(5);

pub struct Shell(TempDir);

pub struct Ended {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub output: String,
    pub errors: String,
}

impl Shell {
    pub fn new() -> io::Result<Shell> {
        tempfile::tempdir().map(Shell)
    }

    /// A folder that lasts as long as this does.
    pub fn scratch(&self) -> &Path {
        self.0.path()
    }

    pub fn run<'a>(
        &self,
        line: &str,
        folder: &Path,
        environment: impl IntoIterator<Item = (&'a str, &'a OsStr)>,
        limit: Duration,
    ) -> io::Result<Ended> {
        self.finish(Command::new("/bin/sh").args(["-c", line]).current_dir(folder).envs(environment), limit)
    }

    pub(crate) fn finish(&self, command: &mut Command, limit: Duration) -> io::Result<Ended> {
        let [output, errors] = ["output", "errors"].map(|name| self.scratch().join(name));
        let mut child = command
            .stdin(Stdio::null())
            .stdout(File::create(&output)?)
            .stderr(File::create(&errors)?)
            .process_group(0)
            .spawn()?;
        let guard = Guard::over(child.id(), Some(self.scratch()))?;
        let started = Instant::now();
        while matches!(child.try_wait(), Ok(None)) && started.elapsed() < limit {
            thread::sleep(TICK);
        }
        let status = child.try_wait();
        guard.end(&mut child);
        let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Ended { status: status?, output: text(output)?, errors: text(errors)? })
    }
}
