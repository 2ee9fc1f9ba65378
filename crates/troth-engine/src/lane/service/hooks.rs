//! Brings a service's data into line with a case's, and reads back what a request did to it.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};
use troth_evidence::Status;
use troth_library::{Meter, Value};
use troth_runtime::json::{for_service, from_json};
use troth_runtime::{Machine, Refusal, World};
use troth_sema::program::{FunctionId, Program, SlotId, SlotKind, StateOp, Verb};

use super::request::Request;
use super::{Service, lacking};
use crate::explain;
use crate::lane::context::{broke, illegal_transition};
use crate::lane::{Ending, Link};

/// How many replies a service is given for one function and one request.
const REPLIES: usize = 8;

/// What a service holds.
#[derive(Default)]
pub(crate) struct Served {
    pub(super) stores: Vec<Value>,
    /// How long each log was when it was last read.
    logged: BTreeMap<SlotId, usize>,
}

fn meter() -> Meter {
    Meter { fuel: 0, memory_limit: usize::MAX }
}

/// The arguments of a call, from its entry in a log.
fn arguments_of<'v>(program: &Program, function: FunctionId, entry: &'v Value) -> &'v [Value] {
    if program[function].parameters.len() == 1 { std::slice::from_ref(entry) } else { entry.fields() }
}

impl Service<'_> {
    fn hook(&self, name: &str, line: Option<&str>, body: Option<Map<String, Json>>) -> Result<String, Ending> {
        let line = line.ok_or_else(|| lacking(&format!("a `{name}` hook under [http]")))?;
        let response = self.send(&Request::hook(line, body))?;
        if response.status != 200 {
            return Err(Ending::Halted(
                Status::Blocked,
                format!("the `{name}` hook, {line}, answers {}", response.status),
            ));
        }
        Ok(response.body)
    }
}

impl Link<'_> {
    /// Those that the service's actions declare.
    pub(super) fn slots(&self) -> Vec<SlotId> {
        let program = &self.lane.project.program;
        let effects =
            || self.lane.functions().flat_map(|id| program[id].action.iter().flat_map(|action| &action.effects));
        program.slot_ids().filter(|slot| effects().any(|(_, declared)| declared == slot)).collect()
    }

    pub(super) fn stores(&self, world: &World) -> Vec<Value> {
        let program = &self.lane.project.program;
        self.slots()
            .into_iter()
            .filter(|&slot| program[slot].is_store())
            .map(|store| world.contents(program, store))
            .collect()
    }

    /// A service keeps its own data for as long as that is what the case expects.
    pub(super) fn prepare(&mut self, service: &Service, world: &World) -> Result<(), Ending> {
        let (program, stores) = (&self.lane.project.program, self.stores(world));
        if self.served.as_ref().is_some_and(|served| served.stores == stores) || self.slots().is_empty() {
            return Ok(());
        }
        let named = self.slots().into_iter().filter(|&slot| program[slot].is_store()).zip(&stores);
        let records = named.filter(|(_, records)| !records.map().is_empty()).map(|(store, records)| {
            let records = records.map().values().map(|record| for_service(program, program[store].item, record));
            (program[store].name.to_string(), records.collect())
        });
        let records: Map<_, _> = records.collect();
        service.hook("reset", service.settings.reset.as_deref(), None)?;
        if !records.is_empty() {
            service.hook("seed", service.settings.seed.as_deref(), Some(records))?;
        }
        self.served = Some(Served { stores, ..Served::default() });
        Ok(())
    }

    /// A closure is asked about the calls that the model made.
    pub(super) fn send_replies(
        &self,
        service: &Service,
        machine: &mut Machine,
        action: FunctionId,
        world: &World,
        model: &World,
    ) -> Result<(), Ending> {
        let (program, mut body) = (machine.program(), Map::new());
        for slot in program[action].action.iter().flat_map(|action| action.slots(Verb::Calls)) {
            let (SlotKind::Calls(function), mut scratch) = (&program[slot].kind, world.detached()) else { continue };
            let mut apply = |op| scratch.apply(program, op, &mut [], &mut meter(), 0).ok();
            let replies: Vec<_> = if apply(StateOp::Call(slot)) == Some(true.into()) {
                let (calls, before) = (model.contents(program, slot), world.contents(program, slot).list().len());
                let ask = |entry| {
                    self.call_integration(machine, &mut scratch, *function, arguments_of(program, *function, &entry))
                        .ok()
                };
                calls.list().iter().skip(before).map_while(ask).collect()
            } else {
                (0..REPLIES).map_while(|_| apply(StateOp::Reply(slot))).collect()
            };
            let replies = replies.iter().map(|reply| for_service(program, program[*function].result, reply));
            body.insert(program[slot].name.to_string(), replies.collect());
        }
        if body.is_empty() {
            Ok(())
        } else {
            service.hook("mock", service.settings.mock.as_deref(), Some(body)).map(drop)
        }
    }

    /// Puts what the service now holds in `world`, and gives the slots that it did not show.
    pub(super) fn inspect(
        &mut self,
        service: &Service,
        machine: &mut Machine,
        action: FunctionId,
        world: &mut World,
        has_succeeded: bool,
    ) -> Result<Vec<SlotId>, Ending> {
        let (program, slots) = (machine.program(), self.slots());
        let Some(line) = service.settings.inspect.as_deref().filter(|_| !slots.is_empty()) else { return Ok(slots) };
        let unreadable =
            |what: &str| Ending::Halted(Status::Blocked, format!("the `inspect` hook, {line}, gives {what}"));
        let shown: Map<String, Json> = serde_json::from_str(&service.hook("inspect", Some(line), None)?)
            .map_err(|_| unreadable("no JSON object"))?;
        let mut unseen = Vec::new();
        for slot in slots {
            let (name, ty) = (program[slot].name.as_str(), program[slot].item);
            let Some(items) = shown.get(name) else {
                unseen.push(slot);
                continue;
            };
            let read = |json| {
                let unfit = |cause| broke(format!("`{name}` now holds what does not fit the spec{cause}"));
                let item = from_json(program, ty, json).ok_or_else(|| unfit(String::new()))?;
                machine
                    .admit(ty, &item)
                    .map_err(|failure| unfit(format!(": {}", explain::cause(self.lane.project, &failure))))?;
                Ok(item)
            };
            let items = items.as_array().ok_or_else(|| unreadable(&format!("no list for `{name}`")))?;
            let items = items.iter().map(read).collect::<Result<Vec<_>, _>>()?;
            for verb in self.absorb(machine, world, slot, items)? {
                let effect = format!("{} {name}", verb.word());
                if !program[action].action.iter().any(|action| action.effects.contains(&(verb, slot))) {
                    return Err(broke(format!("it has the effect `{effect}`, which it does not declare")));
                } else if !has_succeeded && verb != Verb::Calls {
                    return Err(broke(format!("it fails, and still has the effect `{effect}`")));
                }
            }
        }
        Ok(unseen)
    }

    /// Gives the effects that it took to get to these items.
    fn absorb(
        &mut self,
        machine: &mut Machine,
        world: &mut World,
        slot: SlotId,
        items: Vec<Value>,
    ) -> Result<Vec<Verb>, Ending> {
        let (program, mut verbs) = (machine.program(), Vec::new());
        if let SlotKind::Store { key, flows } = &program[slot].kind {
            let (before, count) = (world.contents(program, slot), items.len());
            let after: troth_library::Map =
                items.into_iter().map(|record| (record.fields()[*key as usize].clone(), record)).collect();
            if after.len() < count {
                return Err(broke(format!("`{}` now holds two records with one key", program[slot].name)));
            }
            for (key, record) in after.iter().filter(|(key, record)| before.map().get(key) != Some(record)) {
                let old = before.map().get(key);
                Refusal::unless_flowing(flows, old, record).map_err(|illegal| illegal_transition(program, &illegal))?;
                verbs.push(if old.is_some() { Verb::Updates } else { Verb::Creates });
            }
            verbs.extend(before.map().keys().any(|key| !after.contains_key(key)).then_some(Verb::Deletes));
            world.replace(slot, after.into());
            return Ok(verbs);
        }
        let known = self.served.get_or_insert_default().logged.insert(slot, items.len()).unwrap_or(0);
        for mut entry in items.into_iter().skip(known) {
            if let SlotKind::Calls(function) = program[slot].kind {
                self.call_integration(machine, world, function, arguments_of(program, function, &entry))?;
                verbs.push(Verb::Calls);
            } else {
                world
                    .apply(program, StateOp::Emit(slot), std::slice::from_mut(&mut entry), &mut meter(), 0)
                    .map_err(Ending::Stopped)?;
                verbs.push(Verb::Emits);
            }
        }
        Ok(verbs)
    }
}
