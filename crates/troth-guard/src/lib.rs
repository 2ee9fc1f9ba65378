//! Ends a child process when Troth ends, however that happens.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// Waits for Troth to end in any way, which closes its standard input, and then clears up.
const SCRIPT: &str = r#"read -r _; kill -s KILL -- "-$1"; shift; rm -rf -- "$@""#;

/// Kills a process group when it is dropped, or when Troth ends first.
pub struct Guard {
    group: Pid,
    watcher: Child,
}

impl Guard {
    /// `leader` was started with `process_group(0)`. If Troth ends first, `scratch` is removed too.
    pub fn over(leader: u32, scratch: Option<&Path>) -> io::Result<Guard> {
        let group = leader.try_into().ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?;
        let watcher = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "troth-guard", &leader.to_string()])
            .args(scratch)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .inspect_err(|_| _ = kill_process_group(group, Signal::KILL))?;
        Ok(Guard { group, watcher })
    }

    /// Kills the group now, and waits for its leader.
    pub fn end(&self, leader: &mut Child) {
        // Both fail only if it has already ended.
        _ = kill_process_group(self.group, Signal::KILL);
        _ = leader.wait();
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        _ = kill_process_group(self.group, Signal::KILL);
        _ = self.watcher.kill();
        _ = self.watcher.wait();
    }
}
