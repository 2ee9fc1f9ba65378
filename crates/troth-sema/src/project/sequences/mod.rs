//! Makes each claim about state, and each action's derived checks, a function of a list of steps.

mod driver;
mod steps;

use std::collections::BTreeSet;

use steps::StepTypes;

use crate::program::{Action, ConditionKind, FunctionId, Move, Program, Seen, Sequence, SlotId, StateOp, Verb};

/// An action, and what every sequence needs to know of it.
struct Actor {
    id: FunctionId,
    needs: BTreeSet<SlotId>,
    has_model: bool,
}

pub(super) fn derive(program: &mut Program) {
    let actions = program.function_ids().filter(|&id| program[id].action.is_some()).map(|id| {
        let has_model = program.reached_from([id]).iter().all(|&part| program[part].body.is_some());
        Actor { id, needs: needs(program, id), has_model }
    });
    let (actions, mut types): (Vec<_>, _) = (actions.collect(), StepTypes::default());
    let claims = program.checks.iter().filter(|check| check.kind.is_claim()).filter_map(|check| check.function);
    for claim in claims.collect::<Vec<_>>() {
        let (ops, called) = reach(program, claim);
        // One that is `given` its state is about that state alone.
        if program.uses_state(claim) && !ops.iter().any(|op| matches!(op, StateOp::Given(_))) {
            invariant(program, claim, &ops, &called, &actions, &mut types);
        }
    }
    for action in &actions {
        harness(program, action, &actions, &mut types);
    }
}

/// The operations that a function may lead to, and the actions.
fn reach(program: &Program, function: FunctionId) -> (Vec<StateOp>, Vec<FunctionId>) {
    let mut reached = program.reached_from([function]);
    let ops = reached.iter().flat_map(|&id| program[id].state_ops()).collect();
    reached.retain(|&id| program[id].action.is_some());
    (ops, reached)
}

fn declared(program: &Program, action: FunctionId) -> &Action {
    program[action].action.as_ref().expect("it is an action")
}

/// The slots on which the outcome of `function` may depend. A write to a store depends on what is there.
fn needs(program: &Program, function: FunctionId) -> BTreeSet<SlotId> {
    let (ops, actions) = reach(program, function);
    let used = ops.into_iter().filter_map(|op| op.verb().zip(op.slot()));
    let declared = actions.into_iter().flat_map(|action| declared(program, action).effects.clone());
    used.chain(declared)
        .filter(|&(verb, slot)| verb == Verb::Reads || program[slot].is_store())
        .map(|(_, slot)| slot)
        .collect()
}

fn changes(program: &Program, action: FunctionId, slots: &BTreeSet<SlotId>) -> bool {
    declared(program, action).effects.iter().any(|(verb, slot)| *verb != Verb::Reads && slots.contains(slot))
}

/// Those of `actions` that bear on the `watched` slots, to which it adds all that they depend on in turn.
fn moves(
    program: &Program,
    watched: &mut BTreeSet<SlotId>,
    actions: Vec<&Actor>,
    subject: Option<FunctionId>,
) -> Vec<Move> {
    let mut chosen: BTreeSet<_> = subject.into_iter().collect();
    let mut settled = None;
    while settled.replace(watched.len()) != Some(watched.len()) {
        for action in &actions {
            if changes(program, action.id, watched) && chosen.insert(action.id) {
                watched.extend(&action.needs);
            }
        }
    }
    let is_created =
        |slot| chosen.iter().any(|&action| declared(program, action).effects.contains(&(Verb::Creates, slot)));
    let seeds =
        watched.iter().filter(|&&slot| program[slot].is_store() && !is_created(slot)).map(|&slot| Move::Seed(slot));
    seeds.chain(chosen.iter().copied().map(Move::Act)).collect()
}

fn invariant(
    program: &mut Program,
    function: FunctionId,
    ops: &[StateOp],
    called: &[FunctionId],
    actions: &[Actor],
    types: &mut StepTypes,
) {
    let read = needs(program, function);
    let mut watched = read.clone();
    let moves = moves(program, &mut watched, actions.iter().collect(), None);
    // A claim that only asks an action for its answer learns from seeded records too.
    let is_telling = |step: &Move| step.action().map_or(!called.is_empty(), |action| changes(program, action, &read));
    let telling = moves.iter().zip(0..).filter(|(step, _)| is_telling(step)).map(|(_, index)| index).collect();
    if moves.is_empty() && !called.is_empty() {
        return;
    }
    let only_reads = called.is_empty() && ops.iter().all(|op| op.verb() == Some(Verb::Reads));
    let step = types.of(program, &moves);
    let sequence = Sequence { function, subject: None, step, moves, telling, watched: watched.into_iter().collect() };
    driver::drive(program, &sequence, only_reads);
    program.state.sequences.push(sequence);
}

/// Whether its signature refines an argument, or anything within one.
fn is_refined(program: &Program, action: FunctionId) -> bool {
    let mut types = Seen::of(program[action].parameter_locals().map(|local| local.ty));
    while let Some(ty) = types.take() {
        if program[ty].validators().next().is_some() {
            return true;
        }
        types.extend(program[ty].contents());
    }
    program[action].requires.iter().any(|condition| condition.kind == ConditionKind::Refinement)
}

fn harness(program: &mut Program, subject: &Actor, actions: &[Actor], types: &mut StepTypes) {
    let (action, mut watched) = (subject.id, subject.needs.clone());
    let mut moves =
        moves(program, &mut watched, actions.iter().filter(|other| other.has_model).collect(), Some(action));
    let telling =
        moves.iter().position(|&step| step == Move::Act(action)).map(|index| index as u32).into_iter().collect();
    moves.extend((!program[action].bindings.is_empty() && is_refined(program, action)).then_some(Move::Misuse(action)));
    let step = types.of(program, &moves);
    let function = driver::blank_check(program, action);
    let sequence =
        Sequence { function, subject: Some(action), step, moves, telling, watched: watched.into_iter().collect() };
    driver::drive(program, &sequence, true);
    program.state.sequences.push(sequence);
}
