//! What integrations reply.

use troth_library::Value;
use troth_sema::program::{FunctionId, Mocking, Program, SlotId, Verb};

use super::{World, grown};
use crate::Cause;

#[derive(Clone, Debug)]
pub(super) enum Mock {
    None,
    Value(Value),
    Closure(Value),
    Sequence {
        replies: Value,
        used: usize,
    },
    /// A step of a sequence, which holds the first reply at `field` and a list of later ones after it.
    Drawn {
        step: Value,
        field: usize,
        used: usize,
    },
}

impl Mock {
    pub fn of(mocking: Mocking, value: Value) -> Mock {
        match mocking {
            Mocking::Value => Mock::Value(value),
            Mocking::Sequence => Mock::Sequence { replies: value, used: 0 },
            Mocking::Closure => Mock::Closure(value),
        }
    }
}

impl World {
    pub(super) fn stage(&mut self, program: &Program, action: FunctionId, step: Value) {
        (self.caller, self.starved) = (Some(step.fields()[0].clone()), None);
        self.staged.clear();
        for (index, slot) in program[action].action.iter().flat_map(|action| action.slots(Verb::Calls)).enumerate() {
            *grown(&mut self.mocks, slot, Mock::None) =
                Mock::Drawn { step: step.clone(), field: 2 + 2 * index, used: 0 };
            self.staged.push((slot, self.entries(slot)));
        }
    }

    fn entries(&self, log: SlotId) -> usize {
        if let Some(Value::List(entries)) = self.slots.get(log.0 as usize) { entries.len() } else { 0 }
    }

    pub(super) fn calls_in_step(&self) -> [u8; 8] {
        let mut counts = [0; 8];
        for (count, &(log, before)) in counts.iter_mut().zip(&self.staged) {
            *count = (self.entries(log) - before).try_into().unwrap_or(u8::MAX);
        }
        counts
    }

    pub(super) fn reply(&mut self, program: &Program, slot: SlotId) -> Result<Value, Cause> {
        let name = &program[slot].name;
        match grown(&mut self.mocks, slot, Mock::None) {
            Mock::None => {
                Err(Cause::Unprepared(format!("`{name}` is called with no mock: write `mock {name} => reply` first")))
            }
            Mock::Value(reply) | Mock::Closure(reply) => Ok(reply.clone()),
            Mock::Sequence { replies, used } => {
                *used += 1;
                let spent =
                    || Cause::Unprepared(format!("call {used} of `{name}` has no reply: its mock lists too few"));
                replies.list().get(*used - 1).ok_or_else(spent)
            }
            Mock::Drawn { step, field, used } => {
                let (first, later) = (&step.fields()[*field], step.fields()[*field + 1].list());
                if *used > later.len() {
                    self.starved.get_or_insert(slot);
                }
                let reply = (*used).min(later.len()).checked_sub(1).and_then(|index| later.get(index));
                *used += 1;
                Ok(reply.as_ref().unwrap_or(first).fields()[0].clone())
            }
        }
    }
}
