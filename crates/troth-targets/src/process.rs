//! A running worker: one line out, one line back, within a time limit.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;
use troth_guard::Guard;

use crate::sandbox::Restraints;
use crate::spawn;

/// How often to look for an exit, which closes no pipe while a child of the worker holds it open.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
const ERROR_BYTES_KEPT: usize = 16 << 10;
const OVERHEARD_BYTES_KEPT: usize = 64 << 20;
const LONGEST_REPLY: usize = 1 << 30;

/// Why no answer came.
pub enum Stop {
    TimedOut,
    Ended(String),
}

pub struct Process {
    child: Child,
    guard: Guard,
    requests: PipeWriter,
    replies: PipeReader,
    errors: Option<PipeReader>,
    reply: Vec<u8>,
    error_tail: Vec<u8>,
    tail_length: usize,
    _scratch: TempDir,
}

impl Process {
    pub fn spawn(
        mut command: Command,
        on_stdio: bool,
        overhears: bool,
        restraints: Option<Restraints>,
        scratch: TempDir,
    ) -> io::Result<Self> {
        let ((their_requests, requests), (replies, their_replies)) = (io::pipe()?, io::pipe()?);
        let (errors, their_errors) = io::pipe()?;
        rustix::io::ioctl_fionbio(&requests, true)?;
        rustix::io::ioctl_fionbio(&replies, true)?;
        rustix::io::ioctl_fionbio(&errors, true)?;
        let output = if overhears { their_errors.try_clone()?.into() } else { Stdio::null() };
        let tail_length = if overhears { OVERHEARD_BYTES_KEPT } else { ERROR_BYTES_KEPT };
        command.stderr(their_errors).process_group(0);
        let channel = if on_stdio {
            command.stdin(their_requests).stdout(their_replies);
            None
        } else {
            command.stdin(Stdio::null()).stdout(output);
            Some([their_requests.into(), their_replies.into()])
        };
        let child = spawn::spawn(command, channel, restraints)?;
        let guard = Guard::over(child.id(), Some(scratch.path()))?;
        let (errors, reply, error_tail) = (Some(errors), Vec::new(), Vec::new());
        Ok(Self { child, guard, requests, replies, errors, reply, error_tail, tail_length, _scratch: scratch })
    }

    /// Sends a line and gives the line that answers it. After an error the process is of no more use.
    pub fn exchange(&mut self, mut request: &[u8], limit: Duration) -> Result<&str, Stop> {
        let deadline = Instant::now() + limit;
        self.reply.clear();
        self.error_tail.clear();
        loop {
            match self.requests.write(request) {
                Ok(written) => request = &request[written..],
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(_) => return Err(self.ended()),
            }
            let (has_reply, has_errors) = self.wait(!request.is_empty());
            if has_errors {
                self.read_errors();
            }
            let is_closed = has_reply && read_available(&self.replies, &mut self.reply);
            if self.reply.ends_with(b"\n") {
                return std::str::from_utf8(&self.reply).map_err(|_| Stop::Ended("the reply is not UTF-8".into()));
            } else if is_closed || (!has_reply && !matches!(self.child.try_wait(), Ok(None))) {
                return Err(self.ended());
            } else if self.reply.len() > LONGEST_REPLY {
                return Err(Stop::Ended("the reply is longer than a gigabyte".into()));
            } else if Instant::now() >= deadline {
                return Err(Stop::TimedOut);
            }
        }
    }

    /// During the last exchange.
    pub fn printed(&mut self) -> std::borrow::Cow<'_, str> {
        self.read_errors();
        String::from_utf8_lossy(&self.error_tail)
    }

    /// Waits at most one tick. Says whether there is a reply to read, and whether there is error output.
    fn wait(&self, is_sending: bool) -> (bool, bool) {
        let mut pipes = vec![PollFd::new(&self.replies, PollFlags::IN)];
        pipes.extend(self.errors.as_ref().map(|errors| PollFd::new(errors, PollFlags::IN)));
        pipes.extend(is_sending.then(|| PollFd::new(&self.requests, PollFlags::OUT)));
        // An interrupted wait is the same as one that saw nothing.
        let _ = poll(&mut pipes, Some(&TICK));
        (!pipes[0].revents().is_empty(), self.errors.is_some() && !pipes[1].revents().is_empty())
    }

    fn read_errors(&mut self) {
        self.errors.take_if(|errors| read_available(errors, &mut self.error_tail));
        self.error_tail.drain(..self.error_tail.len().saturating_sub(self.tail_length));
    }

    fn ended(&mut self) -> Stop {
        // The pipes close a moment before the exit status is known.
        let patience = Instant::now() + Duration::from_millis(500);
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < patience {
            self.read_errors();
            std::thread::sleep(Duration::from_micros(200));
        }
        self.read_errors();
        let how = match self.child.try_wait() {
            Ok(Some(status)) => format!("the process ended ({status})"),
            _ => "the process closed its connection to Troth".to_owned(),
        };
        Stop::Ended(format!("{how}\n{}", abridged(&String::from_utf8_lossy(&self.error_tail))).trim_end().to_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.guard.end(&mut self.child);
    }
}

/// Appends what can be read without waiting, up to a bound that keeps a flood from outlasting the time limit.
/// Says whether the pipe has closed.
fn read_available(pipe: &PipeReader, into: &mut Vec<u8>) -> bool {
    const BOUND: usize = 1 << 20;
    match pipe.take(BOUND as u64).read_to_end(into) {
        Ok(count) => count < BOUND,
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    }
}

/// The start and end of a long text: runtimes put the cause of a crash at one or the other.
fn abridged(text: &str) -> String {
    const LINES: usize = 8;
    let mut lines: Vec<String> = text.trim().lines().map(|line| line.chars().take(300).collect()).collect();
    if lines.len() > 2 * LINES {
        lines.splice(LINES..lines.len() - LINES, ["...".to_owned()]);
    }
    lines.join("\n")
}
