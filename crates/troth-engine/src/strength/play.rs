//! Takes a sequence's steps one by one, to see all that a test could: each answer, and the state that is left.

use std::collections::{BTreeMap, BTreeSet};

use troth_evidence::Row;
use troth_library::{List, Meter, Value};
use troth_runtime::{Entry, Flavor, Machine, Step, World, show};
use troth_sema::program::{FunctionId, Move, Program, Sequence, SlotId, SlotKind, StateOp, TypeId, Verb};

use super::hunt::Ending;
use crate::explain;

/// The actions of one sequence, on one machine.
pub(super) struct Player<'p> {
    sequence: &'p Sequence,
    entries: BTreeMap<FunctionId, Entry>,
}

pub(super) struct Played {
    /// For each step.
    results: Vec<Option<Value>>,
    world: World,
    /// The slots that its actions may change.
    changed: BTreeSet<SlotId>,
}

impl<'p> Player<'p> {
    pub fn new(machine: &mut Machine<'p>, sequence: &'p Sequence) -> Player<'p> {
        let actions = sequence.moves.iter().filter_map(|step| step.action());
        Player { sequence, entries: actions.map(|id| (id, machine.function(id, Flavor::default()))).collect() }
    }

    /// `None` if a limit ended a step, or it needs a function that has no body.
    pub fn play(&self, machine: &mut Machine, steps: &Value) -> Option<Played> {
        let program = machine.program();
        let mut played = Played { results: Vec::new(), world: World::default(), changed: BTreeSet::new() };
        let apply = |world: &mut World, op, argument: Value| {
            world.apply(program, op, &mut [argument], &mut Meter { fuel: i64::MAX, memory_limit: usize::MAX }, 0).ok()
        };
        for step in steps.list().iter() {
            let (world, mut status, mut result) = (&mut played.world, 200, None);
            match self.sequence.moves[step.variant() as usize] {
                Move::Seed(store) => _ = apply(world, StateOp::Introduce(store), step.fields()[0].fields()[0].clone())?,
                Move::Misuse(_) => status = 400,
                Move::Act(action) => {
                    apply(world, StateOp::Stage(action), step.clone())?;
                    match machine.evaluate_in(world, self.entries[&action], step.fields()[1].fields()) {
                        Step::Done(value) => result = Some(value),
                        failed => status = (Ending::from(failed) == Ending::Faults).then_some(world.status)?,
                    }
                    let effects = program[action].action.iter().flat_map(|action| &action.effects);
                    played.changed.extend(effects.filter(|(verb, _)| *verb != Verb::Reads).map(|&(_, slot)| slot));
                }
            }
            apply(world, StateOp::Settle(step.variant()), i64::from(status).into())?;
            played.results.push(result);
        }
        Some(played)
    }

    /// Statements that take the steps and pin all that comes of them.
    pub fn pin(&self, machine: &mut Machine, steps: &Value) -> Option<Vec<String>> {
        let is_played = |step: &Value| !matches!(self.sequence.moves[step.variant() as usize], Move::Misuse(_));
        let steps = &steps.list().iter().filter(is_played).collect::<List>().into();
        let (program, played) = (machine.program(), self.play(machine, steps)?);
        let (outcomes, row) = (&played.world.outcomes, &mut Row::default());
        let mut statements = explain::steps(program, self.sequence, steps, outcomes, &played.results, row);
        statements.extend(played.changed.iter().map(|&slot| contents_equation(program, &played.world, slot)));
        Some(statements)
    }
}

impl Played {
    pub fn differs_from(&self, other: &Played, program: &Program) -> bool {
        let statuses = |played: &Played| played.world.outcomes.iter().map(|it| it.status).collect::<Vec<_>>();
        self.results != other.results
            || statuses(self) != statuses(other)
            || self
                .changed
                .iter()
                .any(|&slot| self.world.contents(program, slot) != other.world.contents(program, slot))
    }
}

fn contents_equation(program: &Program, world: &World, id: SlotId) -> String {
    let (slot, contents) = (&program[id], world.contents(program, id));
    let (list, items): (_, Vec<_>) = match slot.kind {
        SlotKind::Store { .. } => (format!("{}.all()", slot.name), contents.map().values().cloned().collect()),
        SlotKind::Event => (format!("emitted({})", slot.name), contents.list().iter().collect()),
        SlotKind::Calls(_) => (format!("{}.calls()", slot.name), contents.list().iter().collect()),
    };
    if slot.item == TypeId::UNIT || program[slot.item].parts(0).is_empty() && matches!(slot.kind, SlotKind::Event) {
        return format!("assert {list}.len() == {}", items.len());
    }
    let items: Vec<_> = items.iter().map(|item| show::source(program, slot.item, item)).collect();
    format!("assert {list} == [{}]", items.join(", "))
}
