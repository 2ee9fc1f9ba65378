//! The child process, which ends when this is dropped.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use troth_guard::Guard;

const END: &str = "end-of-reply";

pub(super) struct Process {
    child: Child,
    guard: Guard,
    /// Each pipe has a thread, so that a solver that hangs cannot block the caller.
    input: Sender<String>,
    lines: Receiver<String>,
}

impl Process {
    pub fn start(path: &Path) -> Result<Process, String> {
        let mut command = Command::new(path);
        command
            .args(["-smt2", "-in", "-memory:2048"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0);
        let unstarted = |error| format!("{} did not start: {error}", path.display());
        let mut child = command.spawn().map_err(unstarted)?;
        let guard = Guard::over(child.id(), None).map_err(unstarted)?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((input, texts), (output, lines)) = (channel::<String>(), channel());
        thread::spawn(move || texts.into_iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
        thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| output.send(line))
        });
        Ok(Process { child, guard, input, lines })
    }

    /// Sends commands, and gives all that they print on one line.
    pub fn exchange(&mut self, commands: &str, patience: Duration) -> Result<String, String> {
        let stopped = || "the solver stopped before it answered".to_owned();
        self.input.send(format!("{commands}(echo \"{END}\")\n")).map_err(|_| stopped())?;
        let (deadline, mut reply) = (Instant::now() + patience, Vec::new());
        loop {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout);
            match left.and_then(|left| self.lines.recv_timeout(left)) {
                Ok(line) if line == END => return Ok(reply.join(" ")),
                Ok(line) if reply.is_empty() && !is_expected(&line) => return Err(garbled(&line)),
                Ok(line) => reply.push(line),
                Err(RecvTimeoutError::Disconnected) => return Err(stopped()),
                Err(RecvTimeoutError::Timeout) => {
                    return Err(format!("the solver gave no answer in {} seconds", patience.as_secs()));
                }
            }
        }
    }
}

fn is_expected(line: &str) -> bool {
    matches!(line, "sat" | "unsat" | "unknown") || line.starts_with('(')
}

pub(super) fn garbled(reply: &str) -> String {
    format!("the solver's reply made no sense: {:?}", reply.chars().take(120).collect::<String>())
}

impl Drop for Process {
    fn drop(&mut self) {
        self.guard.end(&mut self.child);
    }
}
