//! The stores, events, integrations and roles that the files declare.

use troth_syntax::Diagnostic;
use troth_syntax::tree::{self, Clause, Name, Nature, Resource, Verb};

use super::{Context, Declaration, DeclarationId, ModuleId, NamedId, SECRET, Source};
use crate::program::{Action, SlotId, TypeId};
use crate::types::{ERROR, Head};

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub owner: NamedId,
    /// For an integration, which of its functions.
    pub operation: Option<DeclarationId>,
}

/// What a name must be declared as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Store,
    Event,
    Integration,
    Role,
}

impl Sort {
    fn of(nature: Nature) -> Option<Sort> {
        match nature {
            Nature::Store { .. } => Some(Sort::Store),
            Nature::Event => Some(Sort::Event),
            Nature::Integration(_) => Some(Sort::Integration),
            Nature::Role => Some(Sort::Role),
            Nature::Data | Nature::Flow(_) => None,
        }
    }
}

impl<'a> Context<'a> {
    pub(super) fn collect_state(&mut self, owner: NamedId) {
        let environment = self[owner].environment;
        match self[owner].tree.nature {
            Nature::Store { .. } | Nature::Event => self.slots.push(Slot { owner, operation: None }),
            Nature::Role => self.roles.push(owner),
            Nature::Integration(operations) => {
                self.require_distinct("a function", operations.iter().map(|function| function.name));
                for function in operations {
                    let (name, source) = (function.name, Source::Operation(function, SlotId(self.slots.len() as u32)));
                    let declared = Declaration {
                        name,
                        source,
                        environment,
                        public: false,
                        doc: None,
                        parameters: &[],
                        result: None,
                    };
                    let operation = Some(self.add(declared));
                    self.slots.push(Slot { owner, operation });
                }
            }
            Nature::Flow(flow) => {
                for &(state, at) in flow.repeats {
                    self.mention(at, self[owner].written_variants()[state as usize].name.span);
                }
                self.warn_of_unreachable_states(owner, flow);
            }
            Nature::Data => {}
        }
    }

    fn warn_of_unreachable_states(&mut self, owner: NamedId, flow: &tree::Flow) {
        let mut seen = crate::program::Seen::of(flow.starts.iter().copied());
        let mut unreached: Vec<_> = self[owner].written_variants().iter().map(|state| Some(state.name)).collect();
        while let Some(state) = seen.take() {
            unreached[state as usize] = None;
            seen.extend(flow.arrows.iter().filter(|(from, _)| *from == state).map(|&(_, to)| to));
        }
        for Name { text, span } in unreached.into_iter().flatten() {
            let message = format!("`{text}` is unreachable: no arrows lead to it from the start");
            self.diagnostics.push(Diagnostic::warning("unreachable-state", span, message));
        }
    }

    /// The rules that need every type to be resolved.
    pub(super) fn validate_state(&mut self) {
        for id in (0..self.named.len() as u32).map(NamedId) {
            let nature = self[id].tree.nature;
            match nature {
                Nature::Store { key } if self.key_of(id).is_none() && self.alias(id).ty != ERROR => {
                    let held = self.alias(id).ty;
                    let message = format!("`{}` is not a record with a field `{}`", self.show(held), key.text);
                    self.error("unknown-field", key.span, message);
                }
                Nature::Event => {
                    for (field, part) in self[id].fields().unwrap_or_default().iter().zip(self[id].variants[0].parts) {
                        if self.holds_secret(part.ty) {
                            self.error("exposed-secret", field.name.span, "an event cannot hold a `Secret`");
                        }
                    }
                }
                _ => {}
            }
        }
        for slot in (0..self.slots.len() as u32).map(SlotId) {
            let item = self.item_of(slot);
            if self.holds_function(item) {
                let span = self[self.slots[slot.0 as usize].owner].tree.name.span;
                self.error("function-as-data", span, "a function cannot be stored, emitted or sent");
            }
        }
    }

    pub fn holds_secret(&self, ty: TypeId) -> bool {
        self.reaches(ty, &|head| head == Head::Named(SECRET), &mut Vec::new())
    }

    /// The index and type of a store's key.
    pub fn key_of(&mut self, store: NamedId) -> Option<(u32, TypeId)> {
        let held = self.alias(store).ty;
        let (Nature::Store { key }, Head::Named(record)) = (self[store].tree.nature, self.types.shape(held).head)
        else {
            return None;
        };
        let index = self[record].field_named(key.text)?;
        self.mention(key.span, self[record].fields()?[index as usize].name.span);
        Some((index, self.parts(held, 0)[index as usize]))
    }

    /// The type of what a slot holds.
    pub fn item_of(&mut self, slot: SlotId) -> TypeId {
        let Slot { owner, operation } = self.slots[slot.0 as usize];
        match (operation.map(|operation| self[operation].parameters), self[owner].tree.nature) {
            (Some([only]), _) => only.ty,
            (Some(all), _) => self.types.make(Head::Tuple, &all.iter().map(|written| written.ty).collect::<Vec<_>>()),
            (None, Nature::Store { .. }) => self.alias(owner).ty,
            (None, _) => self.types.make(Head::Named(owner), &[]),
        }
    }

    pub fn slot_name(&self, slot: SlotId) -> String {
        let Slot { owner, operation } = self.slots[slot.0 as usize];
        let member = operation.map(|operation| format!(".{}", self[operation].name.text));
        format!("{}{}", self[owner].tree.name.text, member.unwrap_or_default())
    }

    pub fn find_sort(&self, module: ModuleId, sort: Sort, name: &str) -> Option<NamedId> {
        self.find_type(module, name).filter(|&id| Sort::of(self[id].tree.nature) == Some(sort))
    }

    /// Like [`Context::find_sort`], and reports a name that it does not find.
    pub fn require_sort(&mut self, module: ModuleId, sort: Sort, name: Name) -> Option<NamedId> {
        let found = self.find_sort(module, sort, name.text);
        self.mention_type(module, name);
        if found.is_none() {
            let word = ["store", "event", "integration", "role"][sort as usize];
            let known = self[module].types.keys().copied().filter(|name| self.find_sort(module, sort, name).is_some());
            let known: Vec<_> = known.collect();
            self.error("unknown-name", name.span, format!("there is no {word} `{}`", name.text))
                .suggest(name.text, known);
        }
        found
    }

    pub fn require_role(&mut self, module: ModuleId, name: Name) -> Option<u32> {
        let id = self.require_sort(module, Sort::Role, name)?;
        self.roles.iter().position(|&role| role == id).map(|role| role as u32)
    }

    /// The slots that a resource names: for a bare integration, one for each of its functions.
    pub fn require_slots(&mut self, module: ModuleId, sort: Sort, resource: Resource) -> Vec<SlotId> {
        let Some(owner) = self.require_sort(module, sort, resource.name) else { return Vec::new() };
        let member = |slot: &Slot| slot.operation.map(|operation| self[operation].name.text);
        let own = (0..).map(SlotId).zip(&self.slots).filter(|(_, slot)| slot.owner == owner);
        let members: Vec<_> = own.clone().filter_map(|(_, slot)| member(slot)).collect();
        let named = own.filter(|(_, slot)| resource.member.is_none_or(|wanted| member(slot) == Some(wanted.text)));
        let slots: Vec<_> = named.map(|(id, _)| id).collect();
        if let Some(Name { text, span }) = resource.member.filter(|_| slots.is_empty()) {
            self.error("unknown-name", span, format!("`{}` has no function `{text}`", resource.name.text))
                .suggest(text, members);
        } else if let Some(member) = resource.member
            && let Some(operation) = self.slots[slots[0].0 as usize].operation
        {
            self.mention(member.span, self[operation].name.span);
        }
        slots
    }

    pub fn action(&mut self, module: ModuleId, clauses: &[Clause]) -> Action {
        let mut action = Action::default();
        for clause in clauses {
            match *clause {
                Clause::Allow(role) => action.roles.extend(self.require_role(module, role)),
                Clause::Effect(verb, resource) => {
                    let sort = match verb {
                        Verb::Calls => Sort::Integration,
                        Verb::Emits => Sort::Event,
                        _ => Sort::Store,
                    };
                    action
                        .effects
                        .extend(self.require_slots(module, sort, resource).into_iter().map(|slot| (verb, slot)));
                }
                _ => {}
            }
        }
        action.effects.sort_unstable();
        action.effects.dedup();
        action
    }
}
