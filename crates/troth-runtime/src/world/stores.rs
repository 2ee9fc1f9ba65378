//! Reading and writing stores, and the flows that guard them.

use troth_library::{List, Map, Meter, Value};
use troth_sema::program::{Flow, Program, SlotId, SlotKind, StateOp};

use super::{Undo, World, grown};
use crate::{Cause, Refusal};

impl World {
    pub(super) fn record(&self, store: SlotId, key: &Value) -> Option<&Value> {
        if let Value::Map(records) = self.slots.get(store.0 as usize)? { records.get(key) } else { None }
    }

    pub(super) fn all(&self, slot: SlotId, meter: &mut Meter) -> Value {
        match self.slots.get(slot.0 as usize) {
            Some(Value::Map(records)) => {
                meter.touch(records.len() * size_of::<Value>());
                records.values().cloned().collect::<List>().into()
            }
            Some(log @ Value::List(_)) => log.clone(),
            _ => List::default().into(),
        }
    }

    pub(super) fn write(
        &mut self,
        program: &Program,
        op: StateOp,
        store: SlotId,
        record: Value,
        meter: &mut Meter,
    ) -> Result<(), Cause> {
        let SlotKind::Store { key, flows } = &program[store].kind else { unreachable!("only a store is written") };
        let key = record.fields()[*key as usize].clone();
        match (op, self.record(store, &key)) {
            (StateOp::Introduce(_), Some(_)) => return Ok(()),
            (StateOp::Insert(_), Some(_)) => return Err(Refusal::Taken(store, key).into()),
            (StateOp::Update(_), None) => return Err(Refusal::Missing(store, key).into()),
            (StateOp::Insert(_) | StateOp::Update(_), old) => Refusal::unless_flowing(flows, old, &record)?,
            _ => {}
        }
        let records = grown(&mut self.slots, store, Value::UNIT);
        if let Value::Word(_) = records {
            *records = Map::new().into();
        }
        meter.touch(4 * size_of::<Value>());
        let old = records.map_mut(meter).insert(key.clone(), record);
        self.journal.extend((!self.open.is_empty()).then_some(Undo::Record(store, key, old)));
        Ok(())
    }

    pub(super) fn delete(&mut self, store: SlotId, key: Value, meter: &mut Meter) -> Result<(), Cause> {
        if self.record(store, &key).is_none() {
            return Err(Refusal::Missing(store, key).into());
        }
        let old = self.slots[store.0 as usize].map_mut(meter).remove(&key);
        self.journal.extend((!self.open.is_empty()).then_some(Undo::Record(store, key, old)));
        Ok(())
    }
}

impl Refusal {
    /// Whether a record may take the place of `old`, or with none be created.
    pub fn unless_flowing(flows: &[Flow], old: Option<&Value>, new: &Value) -> Result<(), Refusal> {
        flows.iter().try_for_each(|flow| {
            let state =
                |record: &Value| flow.path.iter().fold(record, |of, &index| &of.fields()[index as usize]).variant();
            let (from, to) = (old.map(state), state(new));
            let is_legal =
                from.map_or_else(|| flow.starts.contains(&to), |from| from == to || flow.arrows.contains(&(from, to)));
            if is_legal { Ok(()) } else { Err(Refusal::Transition { flow: flow.ty, from, to }) }
        })
    }
}
