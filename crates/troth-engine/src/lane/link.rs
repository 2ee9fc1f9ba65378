//! One thread's line to a lane: batches of arguments out, answers in the spec's own terms back.

use troth_evidence::{Origin, Status};
use troth_library::Value;
use troth_runtime::{Cause, Flavor, Machine, Step, World, show};
use troth_sema::program::{FunctionId, Type, TypeId};
use troth_targets::{Batch, Replies, Reply, Target, Worker};

use super::secrets::{Texts, leak};
use super::service::Served;
use super::shapes::outcomes;
use super::{Lane, difference, wire};
use crate::explain;

/// How much of a reply that cannot be read is shown.
const EXCERPT: usize = 200;
/// In bytes. Reading a result takes many times its length in memory.
const LONGEST_RESULT: usize = 16 << 20;

pub(crate) struct Link<'p> {
    pub lane: &'p Lane<'p>,
    /// `None` for a service.
    worker: Option<Worker>,
    pub(super) quotes_large_integers: bool,
    pub(super) batch: Batch,
    /// What a service holds, while that is known.
    pub(super) served: Option<Served>,
}

/// What came of calling an action's implementation, in a copy of the case's state.
pub(crate) struct Acted {
    pub ending: Ending,
    pub world: World,
    /// All that the code was given.
    pub texts: Texts,
}

pub(crate) enum Ending {
    Answer(Answer),
    /// As a model would have: with a status, or for want of a mock.
    Stopped(Cause),
    /// The check cannot go on.
    Halted(Status, String),
}

/// What came of calling an implementation.
pub(crate) enum Answer {
    Value(Value),
    /// It refused without saying how, so the model's `Err` is taken for its own.
    Borrowed(Value),
    /// It refused as its binding allows, but that stands for no `Err`.
    Raised(String),
    /// It threw what its binding does not name.
    Threw(String),
    /// It exited, or gave what its type does not allow.
    Broke(String),
    Hung(String),
    /// A type that the code declares cannot hold the input.
    OutOfRange(String),
    Unrepeatable(String),
}

impl Answer {
    pub fn redact(&mut self, texts: &Texts) {
        use Answer::*;
        if let Raised(text) | Threw(text) | Broke(text) | Hung(text) | OutOfRange(text) | Unrepeatable(text) = self {
            texts.redact(text);
        }
    }
}

impl<'p> Link<'p> {
    /// The error is why the lane is blocked.
    pub fn to(lane: &'p Lane<'p>) -> Result<Link<'p>, String> {
        let target = lane.service.is_none().then(|| lane.target()).transpose()?;
        let quotes_large_integers = target.is_some_and(Target::quotes_large_integers);
        Ok(Link {
            lane,
            worker: target.map(Target::connect),
            quotes_large_integers,
            batch: Batch::default(),
            served: None,
        })
    }

    fn worker(&mut self) -> &mut Worker {
        self.worker.as_mut().expect("only actions are bound to a service")
    }

    pub(super) fn printed(&self) -> &str {
        self.worker.as_ref().map_or("", Worker::printed)
    }

    /// The text in a call's arguments, if there are secrets to look out for.
    pub(super) fn texts(&self, function: FunctionId, arguments: &[Value]) -> Texts {
        let program = &self.lane.project.program;
        let arguments = if self.lane.settings.overhears { arguments } else { &[] };
        Texts::of(program, program[function].parameter_locals().map(|local| local.ty).zip(arguments))
    }

    /// Whether a call of `function` may see what earlier calls of the same case did.
    pub fn keeps_state(&mut self, function: FunctionId) -> Result<bool, String> {
        let callable = self.lane.bindings[&function].0;
        let loaded = self.worker().status(callable)?;
        Ok(loaded.has_receiver || self.lane.settings.reset.is_some())
    }

    /// The replies may stop short, after a hang or an exit. The error is why the function is blocked.
    pub fn call<'v>(
        &mut self,
        function: FunctionId,
        calls: impl Iterator<Item = &'v [Value]>,
        starts_cases: bool,
    ) -> Result<Replies, String> {
        self.batch.clear();
        for arguments in calls {
            self.batch.begin_call();
            self.write_arguments(function, arguments);
        }
        self.send(function, starts_cases)
    }

    #[inline]
    pub(super) fn write_arguments(&mut self, function: FunctionId, arguments: &[Value]) {
        let (program, quotes_large_integers) = (&self.lane.project.program, self.quotes_large_integers);
        for (local, argument) in program[function].parameter_locals().zip(arguments) {
            wire::Writer { program, quotes_large_integers, out: self.batch.argument() }.value(local.ty, argument);
        }
    }

    pub(super) fn send(&mut self, function: FunctionId, starts_cases: bool) -> Result<Replies, String> {
        let (callable, batch) = (self.lane.bindings[&function].0, std::mem::take(&mut self.batch));
        let replies = self.worker().call(callable, &batch, starts_cases);
        self.batch = batch;
        replies
    }

    #[inline]
    pub fn answer(&self, machine: &mut Machine, function: FunctionId, arguments: &[Value], reply: Reply) -> Answer {
        if !self.lane.settings.overhears {
            return self.read(machine, function, arguments, reply);
        }
        self.answer_given(machine, function, arguments, reply, &self.texts(function, arguments))
    }

    /// For code that has been given these texts.
    pub(super) fn answer_given(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: &[Value],
        reply: Reply,
        texts: &Texts,
    ) -> Answer {
        let program = machine.program();
        let mut answer = self.read(machine, function, arguments, reply);
        let place = match (&answer, reply) {
            _ if texts.show_in(self.printed()) => Some("what it prints"),
            (_, Reply::Refused { message, .. } | Reply::Failed(message)) if texts.show_in(message) => {
                Some("an exception")
            }
            (Answer::Value(result), _) if texts.show_within(program, program[function].result, result) => {
                Some("its result")
            }
            _ => None,
        };
        answer.redact(texts);
        place.map_or(answer, |place| Answer::Broke(leak(place)))
    }

    fn read(&self, machine: &mut Machine, function: FunctionId, arguments: &[Value], reply: Reply) -> Answer {
        match reply {
            Reply::Value(text) => self.result(machine, function, text).map_or_else(Answer::Broke, Answer::Value),
            Reply::Refused { raises, message } => self
                .refusal(machine, function, arguments, raises, message)
                .unwrap_or_else(|| Answer::Raised(message.into())),
            Reply::Failed(message) if self.lane.origin == Origin::Emitted && !is_emitted_fault(message) => {
                Answer::Broke(message.into())
            }
            Reply::Failed(message) => Answer::Threw(message.into()),
            Reply::OutOfRange(message) => Answer::OutOfRange(message.into()),
            Reply::Unfit(message) => Answer::Broke(format!("its result does not fit the spec: {message}")),
            Reply::Exited(how) => Answer::Broke(how.into()),
            Reply::Unrepeatable(what) => Answer::Unrepeatable(what.into()),
            Reply::Hung => Answer::Hung(format!(
                "it did not return within {} s; to allow more, set `call_seconds` under [targets.{}] in troth.toml",
                self.lane.settings.call_seconds,
                self.lane.language.name()
            )),
        }
    }

    /// The model's result, where this one differs from it by no more than the binding's tolerance. With that in its
    /// place, a test's exact comparisons raise no false alarm.
    pub fn snapped(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: &[Value],
        result: &Value,
    ) -> Option<Value> {
        let (program, within) = (machine.program(), self.lane.binding(function).within?);
        let is_near =
            |model: &Value| difference(program, program[function].result, model, result, Some(within)).is_none();
        ask_model(machine, function, arguments).filter(|model| model != result && is_near(model))
    }

    fn result(&self, machine: &mut Machine, function: FunctionId, text: &str) -> Result<Value, String> {
        let program = machine.program();
        let outcomes = outcomes(program, program[function].result).filter(|_| self.lane.origin == Origin::Bound);
        let ty = outcomes.map_or(program[function].result, |(ok, _)| ok);
        if text.len() > LONGEST_RESULT {
            return Err(format!("its result is longer than {} MB of JSON", LONGEST_RESULT >> 20));
        }
        let Some(value) = wire::read(program, ty, text) else {
            let excerpt = &text[..text.floor_char_boundary(EXCERPT)];
            return Err(format!("its result does not fit the spec's `{}`: {excerpt}", show::type_name(program, ty)));
        };
        if let Err(failure) = machine.admit(ty, &value) {
            let cause = explain::cause(self.lane.project, &failure);
            return Err(format!("its result does not fit the spec: {cause}"));
        }
        Ok(if outcomes.is_some() { Value::data(0, [value]) } else { value })
    }

    /// The `Err` that an exception stands for.
    fn refusal(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: &[Value],
        raises: Option<usize>,
        message: &str,
    ) -> Option<Answer> {
        let program = machine.program();
        let (_, error) = outcomes(program, program[function].result)?;
        let raises = raises.map(|index| &self.lane.binding(function).raises[index]);
        let named = |text: &str| named_variant(&program[error], text);
        let tied = raises.and_then(|raises| raises.variant).or_else(|| named(message));
        let tied = tied.or_else(|| named(&raises?.exception));
        let only = match &program[error] {
            Type::Enum(declared) if declared.variants.len() == 1 => Some(0),
            Type::Unit => Some(0),
            _ => None,
        };
        let own = |error: Value| Answer::Value(Value::data(1, [error]));
        if let Some(variant) = tied.or(only).filter(|&variant| program[error].parts(variant).is_empty()) {
            return Some(own(Value::data(variant, [])));
        }
        let agrees =
            |result: &Value| result.variant() == 1 && tied.is_none_or(|tied| result.fields()[0].variant() == tied);
        let borrowed = ask_model(machine, function, arguments).filter(agrees).map(Answer::Borrowed);
        borrowed.or_else(|| (error == TypeId::STRING).then(|| own(message.into())))
    }
}

/// What an error calls itself before it says more, without its package: `TooFew` for `shop.TooFew: 0.5 seats`.
fn headword(message: &str) -> &str {
    let head = message.split([':', '(', '[', '{', '@']).next().unwrap_or_default().trim();
    let head = head.trim_matches(['"', '\'', '.']);
    let is_qualified = !head.contains(char::is_whitespace);
    head.rsplit_once(['.', '$']).filter(|_| is_qualified).map_or(head, |(_, last)| last)
}

/// The variant that an error is, where it reads as just that: `"TooFew"`, `Refusal.TOO_FEW`, `TooFew(1)` or `too few`.
fn named_variant(error: &Type, message: &str) -> Option<u32> {
    let Type::Enum(declared) = error else { return None };
    let letters = |text: &str| {
        text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>()
    };
    let (whole, said) = (message.trim_matches(['"', '\'']), letters(headword(message)));
    let spelt = declared.variants.iter().position(|variant| variant.outside_name.as_deref() == Some(whole));
    spelt.or_else(|| declared.variants.iter().position(|variant| letters(&variant.name) == said)).map(|it| it as u32)
}

/// Any other exception is a bug in the translation, even where the model faults.
fn is_emitted_fault(message: &str) -> bool {
    ["Fault", "BrokenPromise"].contains(&headword(message.trim_start_matches("panic with ")))
}

fn ask_model(machine: &mut Machine, function: FunctionId, arguments: &[Value]) -> Option<Value> {
    let entry = machine.function(function, Flavor::default());
    if let Step::Done(value) = machine.evaluate(entry.unchecked(), arguments) { Some(value) } else { None }
}
