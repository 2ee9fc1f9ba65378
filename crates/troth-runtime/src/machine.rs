//! Starts, runs and resumes cases.

use troth_library::{Fault, Value};
use troth_sema::program::{Catching, ConditionKind, Expr, Function, FunctionId, FunctionKind, LocalId, Program};

use crate::fiber::{Fiber, Limits};
use crate::image::{Entry, Externals, Flavor, Image, Memo, Pending, Source, Stop, Unit};
use crate::interpret::{Memory, Pause};
use crate::native::{Held, Tier};
use crate::op::Op;
use crate::{Cause, Failure, Frame, Shown, Sightings, Tiering, Trace, Watchlist, World, compile};

/// How many frames a trace keeps at each end.
const TRACE_ENDS: usize = 6;

/// How far a case got.
#[derive(Debug)]
pub enum Step {
    Done(Value),
    /// An `assume` did not hold.
    Rejected,
    /// The host must answer this function's call on [`Fiber::arguments`], and [`Machine::resume`].
    Waiting(FunctionId),
    Failed(Box<Failure>),
}

pub struct Machine<'p> {
    source: Source<'p>,
    image: Image<'p>,
    memory: Memory,
    tier: Tier,
    /// For [`Machine::evaluate`].
    spare: Fiber,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, externals: &'p Externals, limits: Limits) -> Machine<'p> {
        let source = Source { program, externals, watchlist: None, patches: &[], folds_constants: true };
        Machine {
            source,
            image: Image::new(program),
            memory: Memory::default(),
            tier: Tier::new(limits.native),
            spare: Fiber::new(limits),
        }
    }

    /// Makes a new machine fit for [`Machine::patched`].
    pub fn patchable(mut self) -> Machine<'p> {
        // Native code would outlive a patch.
        (self.source.folds_constants, self.tier) = (false, Tier::new(Tiering::Never));
        self
    }

    /// Makes a new machine note its [`Machine::sightings`].
    pub fn watching(mut self, watchlist: &'p Watchlist) -> Machine<'p> {
        (self.source.watchlist, self.memory.sightings) = (Some(watchlist), Sightings::for_watchlist(watchlist));
        self.source.folds_constants = false;
        self
    }

    pub fn sightings(&mut self) -> &mut Sightings {
        &mut self.memory.sightings
    }

    /// What code with [`Flavor::traced`] has noted.
    pub fn trace(&mut self) -> &mut Trace {
        &mut self.memory.trace
    }

    /// How many functions have been compiled to native code.
    pub fn native_count(&self) -> usize {
        self.tier.count()
    }

    pub fn limits(&self) -> Limits {
        self.spare.limits
    }

    pub fn program(&self) -> &'p Program {
        self.image.program
    }

    pub fn function(&mut self, function: FunctionId, flavor: Flavor) -> Entry {
        let mut pending = Vec::new();
        let code = self.image.function(function, flavor, &mut pending);
        self.compile(self.source, pending);
        Entry { code, checked: true }
    }

    /// An expression within `function`, on the model, as a function of the given locals.
    pub fn fragment(&mut self, function: FunctionId, expr: &Expr, parameters: Vec<LocalId>) -> Entry {
        let mut pending = Vec::new();
        let code = self.image.queue(function, Flavor::default(), Unit::Fragment { expr, parameters }, &mut pending);
        self.compile(self.source, pending);
        Entry { code, checked: true }
    }

    /// Runs `work` with these functions in place of the model's own. It may use only entries that were made before.
    pub fn patched<T>(&mut self, patches: &[(FunctionId, Function)], work: impl FnOnce(&mut Self) -> T) -> T {
        let size = self.image.size();
        let pending: Vec<_> = patches.iter().flat_map(|(function, _)| self.image.compiled(*function)).collect();
        let originals: Vec<_> =
            pending.iter().map(|unit| (unit.code as usize, self.image.codes[unit.code as usize].clone())).collect();
        self.compile(Source { patches, ..self.source }, pending);
        self.forget_constants();
        let result = work(self);
        self.image.shrink_to(size);
        originals.into_iter().for_each(|(index, code)| self.image.codes[index] = code);
        self.forget_constants();
        result
    }

    /// Makes each constant be computed again when it is next used.
    pub fn forget_constants(&mut self) {
        self.memory.remembered.drain(..).for_each(|memo| self.memory.memos[memo as usize] = None);
    }

    fn compile<'s>(&mut self, source: Source<'s>, mut pending: Vec<Pending<'s>>) {
        while let Some(next) = pending.pop() {
            compile::compile(&mut self.image, source, next, &mut pending);
        }
        self.memory.memos.resize(self.memory.memos.len().max(self.image.memos.len()), None);
        self.memory.trace.make_room(self.image.edges);
        self.memory.probes.resize(self.image.item_rules.len() * 2, false);
    }

    /// Runs a new case on `fiber`.
    #[inline]
    pub fn start(&mut self, fiber: &mut Fiber, entry: Entry, arguments: &[Value]) -> Step {
        load(&self.image, fiber, entry, arguments);
        run(&self.image, &mut self.memory, &mut self.tier, fiber)
    }

    /// Runs code that is on the model. If that asks a language model, it waits and cannot be resumed.
    #[inline]
    pub fn evaluate(&mut self, entry: Entry, arguments: &[Value]) -> Step {
        load(&self.image, &mut self.spare, entry, arguments);
        run(&self.image, &mut self.memory, &mut self.tier, &mut self.spare)
    }

    /// Runs a case for each row of words in `table`, as native code. It stops short of any that needs more than that,
    /// which [`Machine::start`] must then run.
    pub fn start_each(&mut self, fiber: &mut Fiber, entry: Entry, table: &[i64]) -> Held {
        self.tier.run_each(&self.image, &mut self.memory, fiber, entry.code, table)
    }

    /// Like [`Machine::evaluate`], in this state rather than an empty one.
    pub fn evaluate_in(&mut self, world: &mut World, entry: Entry, arguments: &[Value]) -> Step {
        load(&self.image, &mut self.spare, entry, arguments);
        std::mem::swap(&mut self.spare.world, world);
        let step = run(&self.image, &mut self.memory, &mut self.tier, &mut self.spare);
        std::mem::swap(&mut self.spare.world, world);
        step
    }

    /// Goes on with the answer to the call that `fiber` waits for.
    pub fn resume(&mut self, fiber: &mut Fiber, answer: Result<Value, Cause>) -> Step {
        let (arguments, result) = fiber.request.take().expect("the fiber is waiting");
        fiber.values[arguments].fill(Value::UNIT);
        match answer {
            Ok(value) => fiber.frame().put(result, value),
            Err(cause) => {
                if let Some(failure) = unwind(&self.image, fiber, cause) {
                    return Step::Failed(failure);
                }
            }
        }
        run(&self.image, &mut self.memory, &mut self.tier, fiber)
    }

    /// Each rule about a list's items in a check that has met a list so far, and whether it has met an item.
    pub fn item_rules(&self, check: FunctionId, flavor: Flavor) -> impl Iterator<Item = (Frame, bool)> {
        let rules = self.image.item_rules.iter().zip(self.memory.probes.chunks(2));
        rules
            .filter(move |((rule, of), met)| rule.function == check && *of == flavor && met[0])
            .map(|((rule, _), met)| (*rule, met[1]))
    }
}

#[inline]
fn load(image: &Image, fiber: &mut Fiber, entry: Entry, arguments: &[Value]) {
    let code = &image.codes[entry.code as usize];
    fiber.reset(if entry.checked { code.start } else { code.body }, code.registers);
    fiber.result = code.result;
    let mut frame = fiber.frame();
    for (&register, argument) in code.parameters.iter().zip(arguments) {
        frame.put_copy(register, argument);
    }
}

#[inline]
fn run(image: &Image, memory: &mut Memory, tier: &mut Tier, fiber: &mut Fiber) -> Step {
    loop {
        let cause = match tier.advance(image, memory, fiber) {
            Pause::Offered => continue,
            Pause::Returned => {
                fiber.clean = true;
                return Step::Done(fiber.result.map_or(Value::UNIT, |result| fiber.frame().take(result)));
            }
            Pause::Rejected => return Step::Rejected,
            Pause::Requested(function) => return Step::Waiting(function),
            Pause::Needs(memo) => match compute(image, memory, tier, fiber.limits, memo) {
                Ok(()) => {
                    fiber.at.pc -= 1;
                    continue;
                }
                Err(Failure { cause, trace, .. }) => match unwind(image, fiber, cause) {
                    Some(outer) => {
                        return Step::Failed(Failure { trace: [trace, outer.trace].concat(), ..*outer }.into());
                    }
                    None => continue,
                },
            },
            Pause::Refuel => match fiber.refuel() {
                Ok(()) => continue,
                Err(fault) => {
                    // The fiber may have just jumped, so blame the next instruction rather than the one before it.
                    fiber.at.pc += 1;
                    fault.into()
                }
            },
            Pause::Refused => fiber.refusal.take().expect("the instruction left its cause"),
            Pause::Stopped(stop) => stop_cause(image, fiber, stop),
            Pause::Faulted(fault) => Cause::Fault(fault, operands(image, fiber)),
        };
        if let Some(failure) = unwind(image, fiber, cause) {
            return Step::Failed(failure);
        }
    }
}

/// A constant has limits of its own, so that no case's verdict depends on whether it was the first to need it.
#[cold]
fn compute(image: &Image, memory: &mut Memory, tier: &mut Tier, limits: Limits, memo: u32) -> Result<(), Failure> {
    let (Memo { code, arguments }, mut fiber) = (&image.memos[memo as usize], Fiber::new(limits));
    load(image, &mut fiber, Entry { code: *code, checked: true }, arguments);
    match run(image, memory, tier, &mut fiber) {
        Step::Done(value) => memory.memos[memo as usize] = Some(value),
        Step::Failed(failure) => return Err(*failure),
        Step::Rejected | Step::Waiting(_) => unreachable!("a constant is on the model, and assumes nothing"),
    }
    memory.remembered.push(memo);
    Ok(())
}

/// Moves to the innermost catch that takes it, or gives the failure that ends the case.
#[cold]
fn unwind(image: &Image, fiber: &mut Fiber, mut cause: Cause) -> Option<Box<Failure>> {
    fiber.world.status = fiber.world.status_of(&cause, fiber.catches.len());
    let needed = match &cause {
        Cause::Condition { kind: ConditionKind::Refinement, .. } if fiber.world.status == 400 => {
            Some(Catching::Malformed)
        }
        Cause::Refused(_) => Some(Catching::Refusals),
        _ if fiber.world.status < 500 => Some(Catching::Refusals),
        Cause::Assertion { .. } => Some(Catching::Assertions),
        other => other.is_caught().then_some(Catching::Faults),
    };
    let catch = needed.and_then(|needed| fiber.catches.iter().rposition(|&(_, _, catching)| catching >= needed));
    fiber.world.roll_back(catch.map_or(0, |index| index + 1), &mut fiber.meter);
    if let Some((position, callers, _)) = catch.and_then(|index| fiber.catches.drain(index..).next()) {
        fiber.callers.truncate(callers);
        fiber.at = position;
        return None;
    }
    fiber.world.redact(&mut cause);
    let positions = std::iter::once(&fiber.at).chain(fiber.callers.iter().rev());
    let mut trace: Vec<Frame> = positions
        .map(|position| image.origins[position.pc as usize - 1])
        .filter(|frame| {
            !matches!(
                image.program[frame.function].kind,
                FunctionKind::Library | FunctionKind::Validator | FunctionKind::Integration | FunctionKind::Request(_)
            )
        })
        .collect();
    let omitted_frames = trace.len().saturating_sub(2 * TRACE_ENDS);
    if omitted_frames > 0 {
        trace.drain(TRACE_ENDS..TRACE_ENDS + omitted_frames);
    }
    Some(Box::new(Failure { cause, trace, omitted_frames, outcomes: fiber.world.outcomes.clone() }))
}

/// The operands of the integer arithmetic that has just faulted.
#[cold]
fn operands(image: &Image, fiber: &mut Fiber) -> Option<(i64, i64)> {
    let op = image.ops[fiber.at.pc as usize - 1];
    let words = fiber.frame().words;
    match op {
        Op::Add { a, b, .. } | Op::Subtract { a, b, .. } | Op::Multiply { a, b, .. } | Op::Divide { a, b, .. } => {
            Some((words[usize::from(a)], words[usize::from(b)]))
        }
        _ => None,
    }
}

#[cold]
fn stop_cause(image: &Image, fiber: &mut Fiber, stop: u32) -> Cause {
    match &image.stops[stop as usize] {
        Stop::Assertion { condition, notes, message } => {
            let message = message.map(|message| fiber.frame().take(message).text().clone());
            let operands = fiber.notes.drain(..).filter(|(note, _)| notes.contains(note)).map(|(note, value)| {
                let (label, ty) = image.notes[note as usize];
                Shown { label, ty, value }
            });
            Cause::Assertion { condition: *condition, message, operands: operands.collect() }
        }
        Stop::Condition { kind, span, locals } => {
            let frame = fiber.frame();
            let locals = locals.iter().map(|(name, ty, register)| Shown {
                label: name.clone(),
                ty: *ty,
                value: frame.peek(*register),
            });
            Cause::Condition { kind: *kind, span: *span, locals: locals.collect() }
        }
        Stop::Fail { message } => Fault::Other(fiber.frame().peek(*message).text().clone()).into(),
        Stop::NoRule(decision) => {
            Fault::other(format!("no rule of `{}` matches", image.program[*decision].name)).into()
        }
        Stop::NoBody(function) => Cause::NoBody(*function),
        Stop::TooLarge => Fault::OutOfMemory.into(),
    }
}
