//! The state of one case: its stores and logs, its caller and its mocks.

mod mocks;
mod stores;

use troth_library::{Fault, List, Map, Meter, Value};
use troth_sema::program::{ConditionKind, FunctionId, Program, SlotId, SlotKind, StateOp};

use crate::{Cause, Refusal};
use mocks::Mock;

#[derive(Clone, Debug, Default)]
pub struct World {
    /// A map for each store and a list for each log, or `()` for one that is untouched.
    pub(crate) slots: Vec<Value>,
    mocks: Vec<Mock>,
    /// `None` has every role.
    pub caller: Option<Value>,
    /// The actions that have started and not ended, and how to undo what they have done.
    open: Vec<Open>,
    journal: Vec<Undo>,
    copies: Vec<Vec<Value>>,
    /// Of the last failure.
    pub status: u16,
    /// Of each step of a sequence so far.
    pub outcomes: Vec<Outcome>,
    /// The logs that the last step may call into, and how long each was before it.
    staged: Vec<(SlotId, usize)>,
    /// The first function that the last step called more often than it had replies for.
    pub starved: Option<SlotId>,
    /// What integrations were given out of secrets.
    revealed: Vec<Value>,
    is_used: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub variant: u32,
    pub status: u16,
    /// How often it called each of the first few functions that it may.
    pub calls: [u8; 8],
}

#[derive(Clone, Copy, Debug)]
struct Open {
    journal: usize,
    catches: usize,
    is_admitted: bool,
}

#[derive(Clone, Debug)]
enum Undo {
    /// A key, and what it held.
    Record(SlotId, Value, Option<Value>),
    Event(SlotId),
    Whole(SlotId, Value),
}

fn grown<T: Clone>(table: &mut Vec<T>, SlotId(index): SlotId, blank: T) -> &mut T {
    if table.len() <= index as usize {
        table.resize(index as usize + 1, blank);
    }
    &mut table[index as usize]
}

impl World {
    #[inline]
    pub(crate) fn reset(&mut self) {
        if std::mem::take(&mut self.is_used) {
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.slots.clear();
        self.mocks.clear();
        self.open.clear();
        self.journal.clear();
        self.copies.clear();
        self.outcomes.clear();
        self.revealed.clear();
        self.staged.clear();
        (self.caller, self.starved) = (None, None);
    }

    /// A store's map, or a log's list.
    pub fn contents(&self, program: &Program, slot: SlotId) -> Value {
        match self.slots.get(slot.0 as usize) {
            None | Some(Value::Word(_)) if program[slot].is_store() => Map::new().into(),
            None | Some(Value::Word(_)) => List::default().into(),
            Some(contents) => contents.clone(),
        }
    }

    /// What it held is not kept for an undo.
    pub fn replace(&mut self, slot: SlotId, contents: Value) {
        self.is_used = true;
        *grown(&mut self.slots, slot, Value::UNIT) = contents;
    }

    fn log(&mut self, slot: SlotId, entry: Value, meter: &mut Meter) {
        let log = grown(&mut self.slots, slot, Value::UNIT);
        if let Value::Word(_) = log {
            *log = List::default().into();
        }
        log.list_mut(meter).push(entry);
    }

    /// A copy in which no action is under way, to try one in.
    pub fn detached(&self) -> World {
        let World { slots, mocks, caller, .. } = self;
        World { slots: slots.clone(), mocks: mocks.clone(), caller: caller.clone(), is_used: true, ..World::default() }
    }

    /// Takes over what an action did in a detached copy. If it failed, only its calls stand.
    pub fn adopt(&mut self, program: &Program, other: World, has_succeeded: bool) {
        (self.mocks, self.is_used) = (other.mocks, true);
        self.revealed.extend(other.revealed);
        for (slot, contents) in (0..).map(SlotId).zip(other.slots) {
            let stands = matches!(program[slot].kind, SlotKind::Calls(_));
            if stands || has_succeeded {
                let old = std::mem::replace(grown(&mut self.slots, slot, Value::UNIT), contents);
                self.journal.extend((!stands && !self.open.is_empty()).then_some(Undo::Whole(slot, old)));
            }
        }
    }

    /// `catches` is how many the case has open. It may take from the arguments.
    #[inline(never)]
    pub fn apply(
        &mut self,
        program: &Program,
        op: StateOp,
        arguments: &mut [Value],
        meter: &mut Meter,
        catches: usize,
    ) -> Result<Value, Cause> {
        self.is_used = true;
        let first = arguments.first_mut().map_or(Value::UNIT, Value::take);
        match op {
            StateOp::Get(store) => return Ok(self.record(store, &first).cloned().into()),
            StateOp::Fetch(store) => {
                return self.record(store, &first).cloned().ok_or(Refusal::Missing(store, first).into());
            }
            StateOp::All(slot) => return Ok(self.all(slot, meter)),
            StateOp::Insert(store) | StateOp::Update(store) | StateOp::Introduce(store) => {
                self.write(program, op, store, first, meter)?
            }
            StateOp::Given(store) => return self.write(program, op, store, first.clone(), meter).map(|()| first),
            StateOp::Delete(store) => self.delete(store, first, meter)?,
            StateOp::Emit(event) => {
                self.log(event, first, meter);
                self.journal.extend((!self.open.is_empty()).then_some(Undo::Event(event)));
            }
            StateOp::Call(slot) => {
                self.log(slot, first, meter);
                return Ok(matches!(self.mocks.get(slot.0 as usize), Some(Mock::Closure(_))).into());
            }
            StateOp::Reply(slot) => return self.reply(program, slot),
            StateOp::Mock(slot, mocking) => *grown(&mut self.mocks, slot, Mock::None) = Mock::of(mocking, first),
            StateOp::Reveal => {
                self.reveal(first.fields()[0].clone());
                return Ok(first.fields()[0].clone());
            }
            StateOp::Become(variant) => {
                self.caller = Some(Value::data(variant, (!arguments.is_empty()).then_some(first)))
            }
            StateOp::CallerIs(variant) => {
                return Ok(self.caller.as_ref().is_none_or(|caller| caller.variant() == variant).into());
            }
            StateOp::Attribute { role, field } => {
                return self.attribute(program, &program.role(role.into()).fields[usize::from(field)].name);
            }
            StateOp::Reject(status) => return Err(Refusal::ByHand(status).into()),
            StateOp::Status(_) => return Ok(i64::from(self.status).into()),
            StateOp::IsReal(_) => unreachable!("it is compiled to a constant"),
            StateOp::Stage(action) => self.stage(program, action, first),
            StateOp::Settle(variant) => {
                self.outcomes.push(Outcome { variant, status: first.word() as u16, calls: self.calls_in_step() })
            }
            StateOp::Save => {
                self.copies.push(self.slots.clone());
                self.mocks.clear();
                self.caller = None;
                return Ok((self.copies.len() - 1).into());
            }
            StateOp::Release => {
                let copy = self.copies.drain(first.word() as usize..).next();
                if let Some(slots) = copy.filter(|_| arguments[1].word() != 0) {
                    self.slots = slots;
                }
            }
            StateOp::Enter(action) => {
                self.admit_caller(program, action)?;
                self.open.push(Open { journal: self.journal.len(), catches, is_admitted: false });
            }
            StateOp::Admit => self.open.last_mut().into_iter().for_each(|open| open.is_admitted = true),
            StateOp::Leave => {
                self.open.pop();
                if self.open.is_empty() {
                    self.journal.clear();
                }
            }
        }
        Ok(Value::UNIT)
    }

    pub(crate) fn admit_caller(&self, program: &Program, action: FunctionId) -> Result<(), Refusal> {
        match (self.caller.as_ref().map(Value::variant), &program[action].action) {
            (Some(caller), Some(gate)) if !gate.admits(caller) => Err(Refusal::Caller(action, caller)),
            _ => Ok(()),
        }
    }

    pub fn attribute(&self, program: &Program, name: &str) -> Result<Value, Cause> {
        let unnamed = || Cause::Unprepared(format!("`caller.{name}` needs a caller: name one first, with `caller`"));
        let caller = self.caller.as_ref().ok_or_else(unnamed)?;
        let role = caller.variant().checked_sub(1).ok_or(Refusal::ByHand(401))?;
        let field =
            program.role(role).fields.iter().position(|field| field.name == name).ok_or(Refusal::ByHand(403))?;
        Ok(caller.fields()[0].fields()[field].clone())
    }

    /// Keeps a value, and its parts, out of what a failure shows.
    pub fn reveal(&mut self, value: Value) {
        self.is_used = true;
        self.revealed.push(value);
    }

    /// An integration's log and its mock hold what was revealed with no type to say so.
    pub(crate) fn redact(&self, cause: &mut Cause) {
        let is_safe = |value: &Value| !self.revealed.iter().any(|secret| holds(value, secret));
        match cause {
            _ if self.revealed.is_empty() => {}
            Cause::Assertion { operands, message, .. } => {
                operands.retain(|shown| is_safe(&shown.value));
                *message = message.take().filter(|text| is_safe(&text.clone().into()));
            }
            Cause::Condition { locals, .. } => locals.retain(|shown| is_safe(&shown.value)),
            Cause::Fault(fault, operands) => {
                *operands = operands.filter(|&(a, b)| is_safe(&a.into()) && is_safe(&b.into()));
                if matches!(fault, Fault::Other(text) if !is_safe(&text.clone().into())) {
                    *fault = Fault::other("a fault whose message holds a secret");
                }
            }
            Cause::Refused(refusal) => {
                if matches!(refusal, Refusal::Missing(_, key) | Refusal::Taken(_, key) if !is_safe(key)) {
                    *refusal = Refusal::ByHand(refusal.status());
                }
            }
            _ => {}
        }
    }

    /// The status of a failure that a catch at this depth would take.
    pub(crate) fn status_of(&self, cause: &Cause, catches: usize) -> u16 {
        let is_at_the_door = || self.open.last().is_none_or(|open| !open.is_admitted || open.catches < catches);
        match cause {
            Cause::Refused(refusal) => refusal.status(),
            Cause::Condition { kind: ConditionKind::Refinement | ConditionKind::Requires, .. } if is_at_the_door() => {
                400
            }
            _ => 500,
        }
    }

    /// Undoes the actions that started while at least this many catches were open.
    pub(crate) fn roll_back(&mut self, catches: usize, meter: &mut Meter) {
        while let Some(open) = self.open.pop_if(|open| open.catches >= catches) {
            for undo in self.journal.drain(open.journal..).rev() {
                match undo {
                    Undo::Record(SlotId(store), key, Some(old)) => {
                        _ = self.slots[store as usize].map_mut(meter).insert(key, old)
                    }
                    Undo::Record(SlotId(store), key, None) => {
                        _ = self.slots[store as usize].map_mut(meter).remove(&key)
                    }
                    Undo::Event(SlotId(event)) => {
                        let log = self.slots[event as usize].list_mut(meter);
                        log.remove(log.len() - 1);
                    }
                    Undo::Whole(SlotId(slot), old) => self.slots[slot as usize] = old,
                }
            }
        }
    }
}

fn holds(value: &Value, secret: &Value) -> bool {
    match (value, secret) {
        (Value::Text(text), Value::Text(secret)) => !secret.is_empty() && text.contains(secret.as_str()),
        (Value::Word(a), Value::Word(b)) => a == b,
        (Value::Float(a), Value::Float(b)) => a == b,
        (Value::Decimal(a), Value::Decimal(b)) => a == b,
        (Value::Bytes(a), Value::Bytes(b)) => a == b,
        (_, Value::List(items)) => items.iter().any(|item| holds(value, &item)),
        (_, Value::Set(items)) => items.iter().any(|item| holds(value, item)),
        (_, Value::Map(entries)) => entries.iter().any(|(key, item)| holds(value, key) || holds(value, item)),
        (_, Value::Data(_, parts)) => parts.iter().any(|part| holds(value, part)),
        (Value::List(items), _) => items.iter().any(|item| holds(&item, secret)),
        (Value::Set(items), _) => items.iter().any(|item| holds(item, secret)),
        (Value::Map(entries), _) => entries.iter().any(|(key, item)| holds(key, secret) || holds(item, secret)),
        _ => value.fields().iter().any(|part| holds(part, secret)),
    }
}
