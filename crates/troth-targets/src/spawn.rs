//! What must happen in a child between `fork` and `exec`. All of this crate's unsafe code is here.

#![allow(unsafe_code, reason = "the standard library has no safe way to run code before exec")]

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use crate::sandbox::Restraints;

/// Where a built-in worker finds requests and sends replies, out of reach of the code's printing and reading.
const CHANNEL: [RawFd; 2] = [3, 4];

pub fn spawn(mut command: Command, channel: Option<[OwnedFd; 2]>, restraints: Option<Restraints>) -> io::Result<Child> {
    // Copies above the channel's numbers, so that placing one end cannot overwrite the other.
    let ends = channel.iter().flatten().map(|end| rustix::io::fcntl_dupfd_cloexec(end, CHANNEL[1] + 1));
    let ends = ends.collect::<Result<Vec<_>, _>>()?;
    let before_exec = move || {
        restraints.as_ref().map_or(Ok(()), Restraints::apply)?;
        for (end, number) in ends.iter().zip(CHANNEL) {
            // SAFETY: `end` is open, and nothing in the child uses what `number` referred to again.
            succeeded(unsafe { libc::dup2(end.as_raw_fd(), number) }.into())?;
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls on data prepared beforehand. It neither allocates nor locks.
    unsafe { command.pre_exec(before_exec) };
    command.spawn()
}

/// The `landlock` crate's own way to do this allocates, which a forked child must not.
#[cfg(target_os = "linux")]
pub fn enter_ruleset(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: the call takes a descriptor and flags, and touches no memory.
    succeeded(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
}

/// Keeps files and sockets that Troth itself inherited from reaching the program that is about to start.
#[cfg(target_os = "linux")]
pub fn close_inherited_on_exec() -> io::Result<()> {
    // SAFETY: the call takes numbers and only sets a flag on descriptors.
    succeeded(unsafe { libc::syscall(libc::SYS_close_range, CHANNEL[0], u32::MAX, libc::CLOSE_RANGE_CLOEXEC) })
}

fn succeeded(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
