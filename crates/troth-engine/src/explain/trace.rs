//! A sequence that failed: as data, as lines to read, and as statements to paste.

use serde_json::Value as Json;
use troth_evidence::{Row, TraceStep};
use troth_library::Value;
use troth_runtime::json::to_json;
use troth_runtime::{Outcome, show};
use troth_sema::program::{FunctionId, Move, Program, Sequence, SlotId, TypeId, Verb};

use super::{call, equation, named};

pub(crate) fn move_name(program: &Program, step: Move) -> String {
    match step {
        Move::Act(action) => program[action].name.to_string(),
        Move::Misuse(action) => format!("{}, malformed", program[action].name),
        Move::Seed(store) => format!("given {}", program[store].name),
    }
}

/// Adds the steps to the row, and gives the statements that take them. Those pin any `results` that are given.
pub(crate) fn steps(
    program: &Program,
    sequence: &Sequence,
    steps: &Value,
    outcomes: &[Outcome],
    results: &[Option<Value>],
    row: &mut Row,
) -> Vec<String> {
    let mut statements = Vec::new();
    for (index, value) in steps.list().iter().enumerate().take(outcomes.len() + 1) {
        let (kind, types) = (sequence.moves[value.variant() as usize], program[sequence.step].parts(value.variant()));
        let result = results.get(index).and_then(Option::as_ref);
        let step = Step { program, fields: value.fields(), types: &types, outcome: outcomes.get(index), result };
        let (mut data, mut own) =
            (TraceStep { status: step.outcome.map(|outcome| outcome.status), ..TraceStep::default() }, Vec::new());
        let line = match kind {
            Move::Seed(_) if data.status != Some(200) => continue,
            Move::Seed(store) => step.seed(store, &mut data, &mut own),
            Move::Act(action) | Move::Misuse(action) => step.act(action, &mut data, &mut own),
        };
        row.input.push(format!("{}. {line}", row.trace.len() + 1));
        row.trace.push(data);
        statements.append(&mut own);
    }
    row.input.extend(row.trace.is_empty().then(|| "no steps: every store is empty".into()));
    statements
}

struct Step<'a> {
    program: &'a Program,
    fields: &'a [Value],
    types: &'a [TypeId],
    outcome: Option<&'a Outcome>,
    result: Option<&'a Value>,
}

impl Step<'_> {
    fn seed(&self, store: SlotId, data: &mut TraceStep, statements: &mut Vec<String>) -> String {
        let (slot, record) = (&self.program[store], &self.fields[0].fields()[0]);
        data.action = move_name(self.program, Move::Seed(store));
        if let Json::Object(fields) = to_json(self.program, slot.item, record) {
            data.arguments = fields;
        }
        let source = show::source(self.program, slot.item, record);
        statements.push_mut(format!("{}{}", data.action, &source[source.find(" {").unwrap_or(0)..])).clone()
    }

    fn act(&self, action: FunctionId, data: &mut TraceStep, statements: &mut Vec<String>) -> String {
        let Step { program, fields, types, outcome, result } = *self;
        let (caller, arguments) = (&fields[0], fields[1].fields());
        (data.action, data.arguments) = (program[action].name.to_string(), named(program, action, arguments));
        data.caller = to_json(program, types[0], caller);
        let who = match caller.fields() {
            [record] => show::source(program, program[types[0]].parts(caller.variant())[0], record),
            _ => show::source(program, types[0], caller),
        };
        statements.push(format!("caller {who}"));
        let mut line = format!("{who}: {}", call(program, &program[action], arguments));
        let called = program[action].action.iter().flat_map(|action| action.slots(Verb::Calls));
        for (index, slot) in called.enumerate() {
            let (at, calls) =
                (2 + 2 * index, outcome.and_then(|outcome| outcome.calls.get(index)).map_or(1, |&calls| calls.into()));
            if calls == 0 {
                continue;
            }
            let (name, ty) = (&program[slot].name, program[types[at]].parts(0)[0]);
            let mut replies: Vec<_> = [fields[at].clone()]
                .into_iter()
                .chain(fields[at + 1].list().iter())
                .map(|reply| reply.fields()[0].clone())
                .collect();
            if let [_, .., last] = &replies[..] {
                replies.resize(calls.max(replies.len()), last.clone());
            }
            let shown = replies.iter().map(|reply| show::source(program, ty, reply)).collect::<Vec<_>>().join(", ");
            let shown = if replies.len() > 1 { format!("[{shown}]") } else { shown };
            data.replies.insert(name.to_string(), replies.iter().map(|reply| to_json(program, ty, reply)).collect());
            statements.push(format!("mock {name} => {shown}"));
            line += &format!(", with {name} => {shown}");
        }
        let call = call(program, &program[action], arguments);
        statements.push(match (outcome, result.filter(|_| program[action].result != TypeId::UNIT)) {
            (_, Some(result)) => equation(program, &call, program[action].result, result),
            (Some(outcome), _) => format!("assert status({call}) == {}", outcome.status),
            (None, _) => format!("assert status({call}) < 500"),
        });
        line + &outcome
            .filter(|outcome| outcome.status != 200)
            .map(|outcome| format!(" ({})", outcome.status))
            .unwrap_or_default()
    }
}
