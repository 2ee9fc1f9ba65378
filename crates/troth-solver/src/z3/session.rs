//! Asks whether terms can be true: of the cache, or else of the process.

use std::io::Write;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::process::{Process, garbled};
use super::{Z3, lock};
use crate::term::{Model, Script, TOO_LARGE, Term};

/// One thread's line to z3.
pub struct Solver<'z> {
    z3: &'z Z3,
    process: Option<Process>,
}

pub(crate) enum Answer {
    Yes(Model),
    No,
    Unknown(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    Full,
    /// For inputs that are only nice to have.
    Slight,
}

/// In bytes. z3 does not count all the work of reading a script toward its limit.
const LARGEST_SCRIPT: usize = 600_000;
const UNDECIDED: &str = "the solver could not decide it within its limit";
/// After this many undecided cases, the rest of a query is left undecided too.
const UNDECIDED_CASES: usize = 3;

impl<'z> Solver<'z> {
    pub(super) fn new(z3: &'z Z3) -> Solver<'z> {
        Solver { z3, process: None }
    }

    pub(crate) fn satisfy(&mut self, goal: Term) -> Answer {
        self.satisfy_each(goal.terms.truth(true), &[goal], Effort::Full).remove(0)
    }

    /// For each case, whether it can be true together with `shared`. All go in one query, which starts from a reset.
    pub(crate) fn satisfy_each<'a>(&mut self, shared: Term<'a>, cases: &[Term<'a>], effort: Effort) -> Vec<Answer> {
        let is_open = |case: Term<'a>| (shared & case).constant().is_none();
        let open: Vec<Term> = cases.iter().copied().filter(|&case| is_open(case)).collect();
        let slight = self.z3.limit.div_ceil(50);
        let limit = if effort == Effort::Full { self.z3.limit } else { slight };
        // z3 takes a lone assertion and one with assumptions in different ways, and each decides some that the other
        // cannot. The second is far quicker to start.
        let (alone, assuming): (&[Term], &[Term]) = (&[], &[shared.terms.truth(true)]);
        let mut answers = match open[..] {
            [] => Vec::new(),
            [only] => self.query(shared & only, assuming, slight),
            _ => self.query(shared, &open, limit),
        };
        let retries = match (open.len(), effort) {
            (1, Effort::Full) => vec![alone, assuming],
            (1, Effort::Slight) | (_, Effort::Full) => vec![alone],
            (_, Effort::Slight) => Vec::new(),
        };
        for form in retries {
            let undecided = answers
                .iter_mut()
                .zip(&open)
                .filter(|(answer, _)| matches!(answer, Answer::Unknown(why) if why == UNDECIDED));
            for (answer, &case) in undecided.take(UNDECIDED_CASES) {
                *answer = self.query(shared & case, form, limit).remove(0);
            }
        }
        let mut answers = answers.into_iter();
        let each = cases.iter().map(|&case| match shared & case {
            goal if goal.is(true) => Answer::Yes(Model::default()),
            goal if goal.is(false) => Answer::No,
            goal => confirmed(answers.next().expect("each open case has an answer"), goal),
        });
        each.collect()
    }

    /// One answer for each case or, with none, one for `given` alone.
    fn query<'a>(&mut self, given: Term<'a>, cases: &[Term<'a>], limit: u32) -> Vec<Answer> {
        let script = Script::of(given, cases);
        let commands = commands(&script, cases.len(), limit);
        if script.text.len() > LARGEST_SCRIPT {
            return commands.iter().map(|_| Answer::Unknown(TOO_LARGE.into())).collect();
        }
        let question = commands.concat();
        let read = |replies: &str| {
            let answers = replies.lines().map(|reply| read(reply, &script).ok_or_else(|| garbled(reply)));
            answers.collect::<Result<Vec<_>, _>>()
        };
        let replies = self.z3.remembered(&question, || {
            let replies = self.send(&commands, script.variables.len(), limit)?;
            read(&replies).map(|_| replies)
        });
        replies.and_then(|replies| read(&replies)).unwrap_or_else(|reason| {
            self.process = None;
            self.z3.breakdown.get_or_init(|| reason.clone());
            commands.iter().map(|_| Answer::Unknown(reason.clone())).collect()
        })
    }

    /// Gives one line for each command.
    fn send(&mut self, commands: &[String], variables: usize, limit: u32) -> Result<String, String> {
        let process = match &mut self.process {
            Some(process) => process,
            none => {
                let idle = lock(&self.z3.idle).pop();
                none.insert(idle.map_or_else(|| Process::start(&self.z3.path), Ok)?)
            }
        };
        self.z3.sent.fetch_add(1, Ordering::Relaxed);
        // The limit on work ends a query. This is for a solver that hangs, or fails to count what it does.
        let patience = Duration::from_secs(10 + u64::from(limit) / 100_000);
        let get_values =
            format!("(get-value ({}))\n", (0..variables).map(|n| format!("v{n}")).collect::<Vec<_>>().join(" "));
        let (mut replies, mut sent) = (Vec::new(), String::new());
        for command in commands {
            if replies.iter().filter(|reply| *reply == "unknown").count() >= UNDECIDED_CASES {
                replies.push("unknown".to_owned());
                continue;
            }
            sent += command;
            let mut reply = process.exchange(command, patience)?;
            if reply == "sat" && variables > 0 {
                sent += &get_values;
                reply += &process.exchange(&get_values, patience)?;
            }
            // The limit can also run out while z3 takes in the assertions. Nothing it says after that counts.
            if reply.starts_with("(error") && (reply.contains("canceled") || reply.contains("resource limit")) {
                replies.resize(commands.len(), "unknown".to_owned());
                break;
            }
            replies.push(reply);
        }
        if let Some(dump) = &self.z3.dump {
            let written = lock(dump).write_all(sent.as_bytes());
            written.map_err(|error| format!("the query could not be saved: {error}"))?;
        }
        Ok(replies.join("\n"))
    }
}

impl Drop for Solver<'_> {
    fn drop(&mut self) {
        lock(&self.z3.idle).extend(self.process.take());
    }
}

/// One piece of text for each case. The first also sets the scene.
fn commands(script: &Script, cases: usize, limit: u32) -> Vec<String> {
    let scene = format!("(reset)\n(set-option :rlimit {limit})\n{}", script.text);
    if cases == 0 {
        return vec![scene + "(check-sat)\n"];
    }
    let before = |case| if case == 0 { &scene } else { "" };
    // At each `(push)`, z3 would walk the whole scene again.
    (0..cases).map(|case| format!("{}(check-sat-assuming (c{case}))\n", before(case))).collect()
}

fn read(reply: &str, script: &Script) -> Option<Answer> {
    Some(match reply {
        "unsat" => Answer::No,
        "unknown" => Answer::Unknown(UNDECIDED.into()),
        _ => Answer::Yes(Model::read(&script.variables, reply.strip_prefix("sat")?)?),
    })
}

/// The solver guesses at some functions, so its example counts only if it holds when they are really computed.
fn confirmed(answer: Answer, goal: Term) -> Answer {
    let Answer::Yes(mut model) = answer else { return answer };
    if model.evaluate(goal).is(true) {
        return Answer::Yes(model);
    }
    Answer::Unknown(match goal.terms.guessed_in(goal) {
        Some(name) => format!("it depends on `{name}`, which the solver cannot compute"),
        None => "the solver gave an example that does not hold".into(),
    })
}
