//! Many calls of one function, and what came of each.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The arguments of many calls, as wire JSON.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// Every argument, each after a comma.
    text: Vec<u8>,
    /// Where in `text` each call starts.
    starts: Vec<usize>,
}

impl Batch {
    /// Adds a call. Give it its arguments in order with [`Batch::argument`].
    #[inline]
    pub fn begin_call(&mut self) {
        self.starts.push(self.text.len());
    }

    /// The buffer to append the next argument to: one JSON value, with no line break.
    #[inline]
    pub fn argument(&mut self) -> &mut Vec<u8> {
        self.text.push(b',');
        &mut self.text
    }

    /// The number of calls.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Forgets the calls and keeps the memory.
    pub fn clear(&mut self) {
        self.text.clear();
        self.starts.clear();
    }

    /// The arguments of some of the calls, separated by commas.
    pub(crate) fn arguments(&self, calls: Range<usize>) -> &[u8] {
        let end = self.starts.get(calls.end).copied().unwrap_or(self.text.len());
        self.text[self.starts[calls.start]..end].get(1..).unwrap_or_default()
    }
}

/// What came of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply<'a> {
    /// The result, as wire JSON.
    Value(&'a str),
    /// The exception at this index of `raises`, or with no index a Go error.
    Refused { raises: Option<usize>, message: &'a str },
    /// Any other exception, with the user's part of the traceback.
    Failed(&'a str),
    /// A declared type cannot hold the input, so the code was not called.
    OutOfRange(&'a str),
    /// The result does not fit its shape.
    Unfit(&'a str),
    /// The call ran past its time limit. No replies follow.
    Hung,
    /// The process ended during the call. No replies follow.
    Exited(&'a str),
    /// The process ended or hung during this call or one shortly before it, and did not when they were made again.
    /// No replies follow.
    Unrepeatable(&'a str),
}

/// A reply other than a value. Workers report the first four; the rest are observed from outside.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "problem", rename_all = "snake_case")]
pub(crate) enum Problem {
    Refused {
        raises: Option<usize>,
        message: String,
    },
    Failed {
        message: String,
    },
    OutOfRange {
        message: String,
    },
    Unfit {
        message: String,
    },
    #[serde(skip)]
    Hung,
    #[serde(skip)]
    Exited(String),
    #[serde(skip)]
    Unrepeatable(String),
}

#[derive(Clone, Debug)]
enum Entry {
    Value(Range<usize>),
    Problem(Box<Problem>),
}

/// The replies to a batch, in order. They stop early only at `Hung`, `Exited` or `Unrepeatable`.
#[derive(Clone, Debug, Default)]
pub struct Replies {
    text: String,
    entries: Vec<Entry>,
    /// For an action, where in `text` each is.
    transcripts: Vec<Range<usize>>,
}

impl Replies {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn get(&self, call: usize) -> Option<Reply<'_>> {
        self.entries.get(call).map(|entry| self.reply(entry))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Reply<'_>> {
        self.entries.iter().map(|entry| self.reply(entry))
    }

    /// What a call of an action asked of its context, as JSON. A call that hung or exited has none.
    pub fn transcript(&self, call: usize) -> Option<&str> {
        self.transcripts.get(call).map(|range| &self.text[range.clone()])
    }

    #[inline]
    fn reply<'a>(&'a self, entry: &'a Entry) -> Reply<'a> {
        match entry {
            Entry::Value(range) => Reply::Value(&self.text[range.clone()]),
            Entry::Problem(problem) => match &**problem {
                Problem::Refused { raises, message } => Reply::Refused { raises: *raises, message },
                Problem::Failed { message } => Reply::Failed(message),
                Problem::OutOfRange { message } => Reply::OutOfRange(message),
                Problem::Unfit { message } => Reply::Unfit(message),
                Problem::Hung => Reply::Hung,
                Problem::Exited(how) => Reply::Exited(how),
                Problem::Unrepeatable(what) => Reply::Unrepeatable(what),
            },
        }
    }

    pub(crate) fn push(&mut self, problem: Problem) {
        self.entries.push(Entry::Problem(Box::new(problem)));
    }

    pub(crate) fn truncate(&mut self, calls: usize) {
        self.entries.truncate(calls);
        self.transcripts.truncate(calls);
    }

    /// Adds a worker's answer to `count` calls. `review` may amend or reject each problem.
    pub(crate) fn extend_from_line(
        &mut self,
        line: &str,
        count: usize,
        is_action: bool,
        review: impl Fn(&mut Problem) -> Result<(), String>,
    ) -> Result<(), String> {
        let replies: Vec<&RawValue> = serde_json::from_str(line).map_err(|error| error.to_string())?;
        if replies.len() != count {
            return Err(format!("{} replies to {count} calls", replies.len()));
        }
        let base = self.text.len();
        self.text.push_str(line);
        self.entries.reserve(count);
        let place = |part: &str| {
            let start = base + (part.as_ptr().addr() - line.as_ptr().addr());
            start..start + part.len()
        };
        for mut reply in replies.into_iter().map(RawValue::get) {
            if is_action {
                let [transcript, outcome]: [&RawValue; 2] =
                    serde_json::from_str(reply).map_err(|error| error.to_string())?;
                self.transcripts.push(place(transcript.get()));
                reply = outcome.get();
            }
            if reply.starts_with('{') {
                let mut problem = serde_json::from_str(reply).map_err(|error| error.to_string())?;
                review(&mut problem)?;
                self.push(problem);
            } else {
                self.entries.push(Entry::Value(place(reply)));
            }
        }
        Ok(())
    }
}
