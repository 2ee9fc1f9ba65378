//! One thread's connection to a target. It restarts processes, and traces a crash or a hang to one call.

use std::ops::Range;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use crate::batch::Problem;
use crate::process::{Process, Stop};
use crate::program::Program;
use crate::protocol::{self, Answer};
use crate::target::{Placement, Prepared};
use crate::{Batch, Language, Replies};

/// How many calls go in a function's first message, before its speed is known.
const FIRST_STRIDE: usize = 16;
/// A message is sized to take this share of one call's time limit, so that slow calls do not add up to a timeout.
const SHARE_OF_LIMIT: u32 = 20;

/// A callable that is ready to be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loaded {
    /// Whether it is a method, whose receiver lasts for one case.
    pub has_receiver: bool,
}

pub struct Worker {
    target: Arc<Prepared>,
    /// For each of the target's programs, its process if it is running.
    sessions: Vec<Option<Session>>,
    /// For each callable, why it cannot be loaded, once that is known.
    blocked: Vec<Option<String>>,
    /// For each callable, how many calls to send in one message.
    strides: Vec<usize>,
    request: Vec<u8>,
    printed: String,
}

struct Session {
    process: Process,
    loaded: Vec<Option<Loaded>>,
    /// False when a case has begun in another process, and this one still holds the state of an earlier case.
    is_in_case: bool,
}

/// Some calls of a batch.
#[derive(Clone, Copy)]
struct Calls<'a> {
    callable: usize,
    batch: &'a Batch,
    new_case: bool,
}

impl Worker {
    pub(crate) fn new(target: Arc<Prepared>) -> Self {
        Self {
            sessions: target.programs.iter().map(|_| None).collect(),
            blocked: vec![None; target.placements.len()],
            strides: vec![FIRST_STRIDE; target.placements.len()],
            request: Vec::new(),
            printed: String::new(),
            target,
        }
    }

    /// Loads a callable if need be. The error is why it is blocked.
    pub fn status(&mut self, callable: usize) -> Result<Loaded, String> {
        let placement = self.target.placements[callable].as_ref().map_err(String::clone)?;
        if let Some(cause) = &self.blocked[callable] {
            return Err(cause.clone());
        }
        load(&self.target, placement, &mut self.sessions[placement.program]).map_err(|cause| {
            let cause = self.target.programs[placement.program].sandbox.explained(cause);
            self.blocked[callable].insert(cause).clone()
        })
    }

    /// Makes a batch of calls. The error is why the callable is blocked.
    ///
    /// With `new_case` each call starts a case of its own: `reset` runs and receivers are made afresh. Without it the
    /// calls continue the current case.
    pub fn call(&mut self, callable: usize, batch: &Batch, new_case: bool) -> Result<Replies, String> {
        let has_state = self.status(callable)?.has_receiver || self.target.settings.reset.is_some();
        let calls = Calls { callable, batch, new_case };
        let mut replies = Replies::default();
        self.printed.clear();
        while replies.len() < batch.len() {
            // A case's state is lost in a restart, so calls that continue one cannot be searched afterwards.
            let stride = if has_state && !new_case { 1 } else { self.strides[callable] };
            let range = replies.len()..batch.len().min(replies.len() + stride);
            let last_word = match self.send(calls, range.clone(), &mut replies)? {
                None => None,
                Some(stop) if range.len() == 1 => Some(blame(stop)),
                Some(stop) => self.search(calls, range, stop, &mut replies)?,
            };
            if let Some(problem) = last_word {
                replies.push(problem);
                break;
            }
        }
        Ok(replies)
    }

    /// What the code printed during the last batch, if the settings say to overhear it.
    pub fn printed(&self) -> &str {
        &self.printed
    }

    /// Repeats, one at a time, calls that together ended in `stop`.
    fn search(
        &mut self,
        calls: Calls,
        range: Range<usize>,
        stop: Stop,
        replies: &mut Replies,
    ) -> Result<Option<Problem>, String> {
        self.status(calls.callable)?;
        let started = Instant::now();
        for call in range.clone() {
            if let Some(stop) = self.send(calls, call..call + 1, replies)? {
                return Ok(Some(blame(stop)));
            }
        }
        let what = match stop {
            // The calls are slow enough to have used up the time between them.
            Stop::TimedOut if started.elapsed() > self.target.settings.call_limit() / 2 => return Ok(None),
            Stop::TimedOut => "the code hung".to_owned(),
            Stop::Ended(how) => how,
        };
        replies.truncate(range.end - 1);
        let count = range.len();
        Ok(Some(Problem::Unrepeatable(format!("in a run of {count} calls, but not when they were made again: {what}"))))
    }

    /// Sends one message. Either all its replies are added, or none is and the process is gone.
    fn send(&mut self, calls: Calls, range: Range<usize>, replies: &mut Replies) -> Result<Option<Stop>, String> {
        let Calls { callable, batch, new_case } = calls;
        self.status(callable)?;
        if new_case {
            self.sessions.iter_mut().flatten().for_each(|session| session.is_in_case = false);
        }
        let Placement { program, load } = self.target.placements[callable].as_ref().map_err(String::clone)?;
        let session = self.sessions[*program].as_mut().expect("a loaded callable has a process");
        let fresh = !std::mem::replace(&mut session.is_in_case, true);
        protocol::write_call(&mut self.request, callable, range.len(), fresh, batch.arguments(range.clone()));

        let (sandbox, limit) = (&self.target.programs[*program].sandbox, self.target.settings.call_limit());
        let review = |problem: &mut Problem| match problem {
            Problem::Refused { raises: Some(index), .. } if *index >= load.raises.len() => {
                Err(format!("`raises` has no item {index}"))
            }
            Problem::Refused { message, .. } | Problem::Failed { message } => {
                *message = sandbox.explained(std::mem::take(message));
                Ok(())
            }
            _ => Ok(()),
        };
        let started = Instant::now();
        let answered = (session.process.exchange(&self.request, limit)).and_then(|line| {
            replies
                .extend_from_line(line, range.len(), load.action, review)
                .map_err(|why| Stop::Ended(garbled(line, why)))
        });
        if self.target.settings.overhears {
            self.printed += &session.process.printed();
        }
        self.strides[callable] = next_stride(self.strides[callable], range.len(), started.elapsed(), limit);
        let Err(stop) = answered else { return Ok(None) };
        self.sessions[*program] = None;
        replies.truncate(range.start);
        Ok(Some(match stop {
            Stop::Ended(how) => Stop::Ended(sandbox.explained(how)),
            Stop::TimedOut => Stop::TimedOut,
        }))
    }
}

/// Python may import more files during a call. A worker lists them all when it is asked to load something again.
impl Drop for Worker {
    fn drop(&mut self) {
        for session in self.sessions.iter_mut().flatten().filter(|_| self.target.settings.covers()) {
            let answer = session.process.exchange(crate::coverage::REQUEST, self.target.settings.load_limit());
            let seen: Vec<_> = answer.ok().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
            self.target.seen.lock().unwrap_or_else(PoisonError::into_inner).extend(seen);
        }
        for session in self.sessions.iter_mut().filter(|_| self.target.language == Language::Python) {
            let loaded =
                session.as_mut().and_then(|session| session.loaded.iter_mut().position(|slot| slot.take().is_some()));
            if let Some(Ok(placement)) = loaded.map(|callable| &self.target.placements[callable]) {
                _ = load(&self.target, placement, session);
            }
        }
    }
}

fn next_stride(stride: usize, sent: usize, took: Duration, limit: Duration) -> usize {
    let affordable = (limit / SHARE_OF_LIMIT).div_duration_f64(took) * sent as f64;
    // Early cases are the smallest, so a few quick calls say little about many.
    (affordable as usize).clamp(1, stride.max(sent * FIRST_STRIDE))
}

fn blame(stop: Stop) -> Problem {
    match stop {
        Stop::TimedOut => Problem::Hung,
        Stop::Ended(how) => Problem::Exited(how),
    }
}

fn garbled(line: &str, why: impl std::fmt::Display) -> String {
    format!("the reply breaks the protocol ({why}): {}", line.trim_end().chars().take(200).collect::<String>())
}

/// Makes sure that `slot` holds a process in which the callable is loaded.
fn load(target: &Prepared, placement: &Placement, slot: &mut Option<Session>) -> Result<Loaded, String> {
    let id = placement.load.id;
    if let Some(loaded) = slot.as_ref().and_then(|session| session.loaded[id]) {
        return Ok(loaded);
    }
    let mut session = slot.take().map_or_else(|| start(target, &target.programs[placement.program]), Ok)?;
    let answer = ask(target, &mut session.process, &protocol::line(&placement.load)?)?;
    session.loaded[id] = answer.as_ref().ok().copied();
    *slot = Some(session);
    answer
}

fn start(target: &Prepared, program: &Program) -> Result<Session, String> {
    let mut process = program.spawn()?;
    ask(target, &mut process, &program.greeting)??;
    Ok(Session { process, loaded: vec![None; target.placements.len()], is_in_case: false })
}

/// Sends `start` or `load`. The outer error is the end of the process; the inner one is its answer.
fn ask(target: &Prepared, process: &mut Process, request: &[u8]) -> Result<Result<Loaded, String>, String> {
    let line = process.exchange(request, target.settings.load_limit()).map_err(|stop| match stop {
        Stop::Ended(how) => format!("while loading, {how}"),
        Stop::TimedOut => format!(
            "loading took more than {} s; to allow more, set `load_seconds` under [targets.{}] in troth.toml",
            target.settings.load_seconds,
            target.language.name()
        ),
    })?;
    Ok(match serde_json::from_str(line).map_err(|error| garbled(line, error))? {
        Answer::Ready { receiver, files } => {
            target.note_files(files);
            Ok(Loaded { has_receiver: receiver })
        }
        Answer::Blocked { message } => Err(message),
    })
}
