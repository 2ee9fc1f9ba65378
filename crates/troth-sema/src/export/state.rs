//! The declared slots and roles, in the program's terms.

use troth_syntax::tree::Nature;
use troth_syntax::{Diagnostic, Span};

use super::Exporter;
use crate::body::check_store;
use crate::program::{Flow, Slot, SlotId, SlotKind, State, TypeId};
use crate::types::Head;

impl Exporter<'_, '_> {
    pub(super) fn export_state(&mut self) -> State {
        if self.context.has_errors() {
            return State::default();
        }
        let slots = (0..self.context.slots.len() as u32).map(|slot| self.export_slot(SlotId(slot))).collect();
        let roles = self.context.roles.clone().into_iter().map(|role| {
            let ty = self.context.types.make(Head::Named(role), &[]);
            self.export_type(ty, self.context[role].tree.name.span)
        });
        State { slots, roles: roles.collect(), sequences: Vec::new() }
    }

    fn export_slot(&mut self, id: SlotId) -> Slot {
        let (slot, item) = (self.context.slots[id.0 as usize], self.context.item_of(id));
        let (span, is_event) =
            (self.context[slot.owner].tree.name.span, matches!(self.context[slot.owner].tree.nature, Nature::Event));
        let kind = match slot.operation {
            Some(operation) => SlotKind::Calls(self.instance(operation, &[], None)),
            None if is_event => SlotKind::Event,
            None => {
                let (key, _) = self.context.key_of(slot.owner).expect("a store with no key is an error");
                SlotKind::Store { key, flows: self.flows_in(item, Vec::new(), span) }
            }
        };
        let validator = check_store(self.context, slot.owner).map(|template| self.export_check(template));
        Slot { name: self.context.slot_name(id).into(), item: self.export_type(item, span), kind, validator }
    }

    fn flows_in(&mut self, ty: TypeId, path: Vec<u32>, store: Span) -> Vec<Flow> {
        let head = self.context.types.shape(ty).head;
        let flow_of = |head: Head| match head {
            Head::Named(id) if let Nature::Flow(flow) = self.context[id].tree.nature => Some(flow),
            _ => None,
        };
        if let Some(flow) = flow_of(head) {
            return vec![Flow {
                path,
                ty: self.export_type(ty, store),
                starts: flow.starts.into(),
                arrows: flow.arrows.into(),
            }];
        }
        if !self.context.reaches(ty, &|head| flow_of(head).is_some(), &mut Vec::new()) {
            return Vec::new();
        }
        if head != Head::Tuple && !matches!(head, Head::Named(id) if self.context[id].fields().is_some()) {
            let message = format!("the flow inside `{}` is not checked in this store", self.context.show(ty));
            let warning = self.context.diagnostics.push_mut(Diagnostic::warning("unchecked-flow", store, message));
            warning.help("a flow is checked in a field of the stored record, or of a record within it");
            return Vec::new();
        }
        let parts = self.context.parts(ty, 0).into_iter().zip(0..);
        parts.flat_map(|(part, index)| self.flows_in(part, [&path[..], &[index]].concat(), store)).collect()
    }
}
