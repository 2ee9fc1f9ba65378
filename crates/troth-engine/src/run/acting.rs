//! Calls of actions on a lane: which go to the real code, and how each is held to the model.

use troth_evidence::Kind;
use troth_library::Value;
use troth_runtime::{Cause, Failure, Machine, Refusal, Step, World};
use troth_sema::program::{ExprKind, FunctionId, Program, Seen, SlotId, Verb};

use super::remote::{Together, Wait};
use super::trial::Stop;
use crate::explain;
use crate::lane::{Acted, Answer, Ending, Errand, Lane, difference};

/// What the model makes of a call.
struct Expected {
    outcome: Result<Value, Box<Failure>>,
    world: World,
}

impl Expected {
    fn of(machine: &mut Machine, action: FunctionId, arguments: &[Value], mut world: World) -> Expected {
        let outcome = match machine.act(&mut world, action, arguments) {
            Step::Done(result) => Ok(result),
            Step::Failed(failure) => Err(failure),
            Step::Rejected | Step::Waiting(_) => {
                let cause =
                    Cause::Unprepared("a mock of real code can neither `assume` nor ask a language model".into());
                Err(Failure { cause, trace: Vec::new(), omitted_frames: 0, outcomes: Vec::new() }.into())
            }
        };
        Expected { outcome, world }
    }

    fn status(&self) -> u16 {
        if self.outcome.is_ok() { 200 } else { self.world.status }
    }

    /// Whether it refuses for a reason that the action's signature or a flow gives.
    fn is_barred(&self) -> bool {
        let is_bar = |cause: &Cause| matches!(cause, Cause::Refused(Refusal::Caller(..) | Refusal::Transition { .. }));
        self.outcome.as_ref().is_err_and(|failure| {
            is_bar(&failure.cause) || matches!(failure.cause, Cause::Condition { .. }) && self.status() == 400
        })
    }
}

/// Real code cannot be told that its caller has every role, so it gets the first that needs no more said.
fn with_a_caller(program: &Program, action: FunctionId, world: &World) -> Result<World, Cause> {
    let mut world = world.detached();
    if world.caller.is_none() {
        let plain_roles =
            (1..=program.state.roles.len() as u32).filter(|&caller| program.role(caller - 1).fields.is_empty());
        let caller =
            plain_roles.chain([0]).find(|&caller| program[action].action.iter().all(|gate| gate.admits(caller)));
        let unnamed = || {
            Cause::Unprepared(format!(
                "the real `{}` needs a caller: name one first, with `caller`",
                program[action].name
            ))
        };
        world.caller = Some(Value::data(caller.ok_or_else(unnamed)?, []));
    }
    Ok(world)
}

/// The slots that a check reads, as opposed to those that the lane's actions do.
fn read_by(program: &Program, check: FunctionId, lane: &Lane) -> Vec<SlotId> {
    let (mut seen, mut slots) = (Seen::of([program.subject(check)]), Vec::new());
    while let Some(id) = seen.take() {
        let mut visit = |expr: &troth_sema::program::Expr| match expr.kind {
            ExprKind::Call { function, .. } => seen.extend([function]),
            ExprKind::State { op, .. } if op.verb() == Some(Verb::Reads) => slots.extend(op.slot()),
            _ => {}
        };
        match lane.runs(id) {
            true => program[id].ensures.iter().for_each(|condition| condition.holds.walk(&mut visit)),
            false => program[id].walk(&mut visit),
        }
    }
    slots
}

impl<Case: AsRef<[Value]>> Together<'_, '_, '_, '_, Case> {
    /// Answers the cases that wait for this action. The error is why it is blocked.
    pub(super) fn act(&mut self, action: FunctionId, round: Vec<Wait>, starts_cases: bool) -> Result<(), String> {
        let (program, lane) = (self.machine.program(), self.link.lane);
        let is_subject = program.subject(self.trial.function) == action;
        // An action's own checks blame it alone, so the steps that lead up to it are the model's.
        let is_background = self.trial.kind.is_derived()
            && !is_subject
            && lane.service.as_ref().is_none_or(|service| service.can_be_seeded());
        let mut calls = Vec::new();
        for wait in round {
            let fiber = &self.fibers[wait.case];
            let world = match with_a_caller(program, action, &fiber.world) {
                Ok(world) => world,
                Err(cause) => {
                    self.proceed(wait.case, Err(cause), false);
                    continue;
                }
            };
            let arguments = fiber.arguments().to_vec();
            let needs_model = is_background || is_subject || lane.service.is_some();
            match needs_model.then(|| Expected::of(self.machine, action, &arguments, world.detached())) {
                Some(expected) if is_background => self.follow_model(wait.case, expected),
                expected => calls.push((wait, arguments, world, expected)),
            }
        }
        let outcomes = match &lane.service {
            None => {
                let calls =
                    calls.iter_mut().map(|(_, arguments, world, _)| (arguments.as_slice(), std::mem::take(world)));
                self.link.converse(self.machine, action, calls.collect(), starts_cases)?
            }
            Some(service) => {
                let (read, is_structural) =
                    (read_by(program, self.trial.function, lane), self.trial.kind == Kind::Structural && is_subject);
                let request = |(_, arguments, world, expected): &mut (Wait, Vec<Value>, World, Option<Expected>)| {
                    let (Expected { outcome, world: model }, world) = (expected.as_ref()?, std::mem::take(world));
                    let errand = Errand {
                        action,
                        arguments,
                        world,
                        model,
                        model_succeeds: outcome.is_ok(),
                        read: &read,
                        is_structural,
                    };
                    Some(self.link.request(service, self.machine, errand))
                };
                calls.iter_mut().map(request).collect()
            }
        };
        for ((wait, arguments, _, expected), acted) in calls.into_iter().zip(outcomes) {
            match (acted, expected) {
                (Some(acted), Some(expected)) if self.is_turned_away(action, &arguments, &acted, &expected) => {
                    self.follow_model(wait.case, expected)
                }
                (Some(acted), expected) => self.settle(&wait, acted, expected.filter(|_| is_subject)),
                (None, _) => self.waiting.push(wait),
            }
        }
        Ok(())
    }

    /// Whether the code threw on an invalid record and did nothing else, as it must where its own type validates one.
    fn is_turned_away(&mut self, action: FunctionId, arguments: &[Value], acted: &Acted, expected: &Expected) -> bool {
        let program = self.machine.program();
        let mut typed = program[action].parameter_locals().zip(arguments);
        let mut slots = program[action].action.iter().flat_map(|action| &action.effects).map(|&(_, slot)| slot);
        matches!(acted.ending, Ending::Answer(Answer::Threw(_)))
            && self.link.lane.service.is_none()
            && typed.any(|(local, argument)| self.machine.admit(local.ty, argument).is_err())
            && slots.all(|slot| acted.world.contents(program, slot) == expected.world.contents(program, slot))
    }

    fn follow_model(&mut self, case: usize, expected: Expected) {
        let (program, status) = (self.machine.program(), expected.status());
        self.fibers[case].world.adopt(program, expected.world, expected.outcome.is_ok());
        self.proceed(case, expected.outcome.map_err(|_| Refusal::ByHand(status).into()), false);
    }

    fn settle(&mut self, wait: &Wait, Acted { mut ending, mut world, texts }: Acted, expected: Option<Expected>) {
        if let Some(mismatch) = expected.and_then(|expected| self.mismatch(wait.function, &expected, &ending, &world)) {
            ending = Ending::Answer(Answer::Broke(mismatch));
        }
        texts.secret.iter().for_each(|secret| world.reveal(secret.clone().into()));
        let has_succeeded = matches!(ending, Ending::Answer(Answer::Value(_) | Answer::Borrowed(_)));
        self.fibers[wait.case].world.adopt(self.machine.program(), world, has_succeeded);
        if let Ending::Answer(answer) = &mut ending {
            answer.redact(&texts);
        }
        match ending {
            Ending::Answer(Answer::Value(result)) => self.proceed(wait.case, Ok(result), false),
            Ending::Answer(Answer::Borrowed(error)) => {
                self.tally.borrowed += 1;
                self.proceed(wait.case, Ok(error), false)
            }
            // Whatever an action throws is its 500.
            Ending::Answer(Answer::Threw(message)) => self.resume(wait, Answer::Raised(message)),
            Ending::Answer(answer) => self.resume(wait, answer),
            Ending::Stopped(cause) => self.proceed(wait.case, Err(cause), false),
            Ending::Halted(status, message) => self.stop(wait.case, Stop::Halted(status, message)),
        }
    }

    fn mismatch(&self, action: FunctionId, expected: &Expected, ending: &Ending, world: &World) -> Option<String> {
        let (project, program) = (self.link.lane.project, self.machine.program());
        let (target, within) = (self.link.lane.language.name(), self.link.lane.binding(action).within);
        let (status, result) = match ending {
            Ending::Answer(Answer::Value(result) | Answer::Borrowed(result)) => (200, Some(result)),
            Ending::Stopped(Cause::Refused(refusal)) => (refusal.status(), None),
            _ => return None,
        };
        let is_compared = self.trial.kind == Kind::Conformance;
        if status != expected.status() && (is_compared || self.trial.kind == Kind::Structural && expected.is_barred()) {
            let why = expected.outcome.as_ref().err().map(|failure| format!("\n{}", explain::cause(project, failure)));
            return Some(format!(
                "the model answers {}, and {target} answers {status}{}",
                expected.status(),
                why.unwrap_or_default()
            ));
        }
        let differ = |what: &str, ty, ours: Option<&Value>, theirs: Option<&Value>| {
            let shown =
                |value: Option<&Value>| value.map_or("nothing".into(), |value| explain::brief(program, ty, value));
            let detail = match ours.zip(theirs) {
                Some((ours, theirs)) => difference(program, ty, ours, theirs, within)
                    .map(|_| explain::contrast(program, ty, ours, theirs, within))?,
                None => ours.or(theirs).map(|_| String::new())?,
            };
            Some(format!("{what} the model has {}, and {target} has {}{detail}", shown(ours), shown(theirs)))
        };
        let in_slot = |slot: SlotId| {
            let (ours, theirs) = (expected.world.contents(program, slot), world.contents(program, slot));
            let (what, ty) = (format!("in `{}`", program[slot].name), program[slot].item);
            match (&ours, &theirs) {
                (Value::Map(a), Value::Map(b)) => {
                    a.keys().chain(b.keys()).find_map(|key| differ(&what, ty, a.get(key), b.get(key)))
                }
                _ => (0..ours.list().len().max(theirs.list().len())).find_map(|index| {
                    differ(&what, ty, ours.list().get(index).as_ref(), theirs.list().get(index).as_ref())
                }),
            }
        };
        // The writes and events of a failure are undone.
        let standing = program[action]
            .action
            .iter()
            .flat_map(|action| &action.effects)
            .filter(|(verb, _)| *verb == Verb::Calls || status == 200 && *verb != Verb::Reads);
        let result = || differ("as its result", program[action].result, expected.outcome.as_ref().ok(), result);
        is_compared.then(|| result().or_else(|| standing.map(|&(_, slot)| slot).find_map(in_slot)))?
    }
}
