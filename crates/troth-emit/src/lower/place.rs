//! Changing variables and their parts. Only an owner changes in place: a part is copied, changed and put back.

use rustc_hash::FxHashSet;
use troth_sema::program::{self as sema, BinaryOp, ExprKind, LocalId, Program};

use super::Lowerer;
use crate::code::{Expr, Kind, Statement, Type, VariableId};

/// The locals that a function changes.
#[derive(Default)]
pub(super) struct Changes {
    pub whole: FxHashSet<LocalId>,
    pub in_place: FxHashSet<LocalId>,
}

/// With its indexes already computed.
pub(super) enum Place {
    Variable(VariableId),
    Field(Box<Place>, usize),
    Index(Box<Place>, Expr),
}

impl Changes {
    pub fn within(program: &Program, function: &sema::Function) -> Changes {
        let mut changes = Changes::default();
        changes
            .in_place
            .extend(function.parameters.iter().filter(|parameter| parameter.mutable).map(|parameter| parameter.local));
        function.walk(&mut |expr| changes.note(program, expr));
        changes
    }

    pub fn has(&self, local: LocalId) -> bool {
        self.whole.contains(&local) || self.in_place.contains(&local)
    }

    fn note(&mut self, program: &Program, expr: &sema::Expr) {
        match &expr.kind {
            ExprKind::Assign { place, value } => {
                let is_whole = matches!(place.kind, ExprKind::Local(_)) && appended(program, place, value).is_none();
                if is_whole { &mut self.whole } else { &mut self.in_place }.extend(root(place));
            }
            ExprKind::Native { native, arguments } if native.changes_receiver() => {
                self.in_place.extend(root(&arguments[0]))
            }
            ExprKind::Call { function, arguments } => {
                let changed =
                    arguments.iter().zip(&program[*function].parameters).filter(|(_, parameter)| parameter.mutable);
                for local in changed.filter_map(|(place, _)| root(place)) {
                    self.whole.insert(local);
                    self.in_place.insert(local);
                }
            }
            _ => {}
        }
    }
}

fn root(place: &sema::Expr) -> Option<LocalId> {
    match &place.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::Field { of, .. } | ExprKind::Index { of, .. } => root(of),
        _ => None,
    }
}

/// The `more` of `list += more`, if that leaves the list alone.
fn appended<'p>(program: &Program, place: &sema::Expr, value: &'p sema::Expr) -> Option<&'p sema::Expr> {
    let (ExprKind::Local(list), sema::Type::List(_)) = (&place.kind, &program[place.ty]) else { return None };
    let ExprKind::Binary { op: BinaryOp::Add, left, right } = &value.kind else { return None };
    let is_append = matches!(left.kind, ExprKind::Local(read) if read == *list) && !right.free_locals().contains(list);
    is_append.then_some(right)
}

impl<'p> Lowerer<'p> {
    pub(super) fn assign(&mut self, place: &'p sema::Expr, value: &'p sema::Expr) -> Option<()> {
        let target = self.place(place)?;
        if let Some(more) = appended(self.program(), place, value) {
            let more = self.borrowed(more)?;
            self.change(&target, |this, list| this.helper("list_extend", Type::Unit, [list, more]));
            return Some(());
        }
        let value = self.borrowed(value)?;
        let value = match target {
            Place::Variable(id) if self.frame.variables[id].is_owner => self.unshared(value),
            _ => self.kept(value),
        };
        self.store(&target, value);
        Some(())
    }

    pub(super) fn place(&mut self, place: &'p sema::Expr) -> Option<Place> {
        Some(match &place.kind {
            ExprKind::Field { of, index } => Place::Field(self.place(of)?.into(), *index as usize),
            ExprKind::Index { of, index } => {
                let (of, index) = (self.place(of)?, self.borrowed(index)?);
                Place::Index(of.into(), self.hold("index", index))
            }
            _ => match root(place).map(|local| &self.frame.locals[&local].kind) {
                Some(&Kind::Variable(id)) => Place::Variable(id),
                _ => unreachable!("the checker allows only places here"),
            },
        })
    }

    pub(super) fn fetch(&mut self, place: &Place) -> Expr {
        match place {
            Place::Variable(id) => self.read(*id),
            Place::Field(of, index) => {
                let of = self.fetch(of);
                self.part(&of, 0, *index)
            }
            Place::Index(of, index) => {
                let of = self.fetch(of);
                self.item_at(of, index.clone())
            }
        }
    }

    /// For an owner, the value must be unshared.
    pub(super) fn store(&mut self, place: &Place, value: Expr) {
        match place {
            Place::Variable(id) => self.push(Statement::Assign(*id, value)),
            Place::Field(of, index) => {
                let whole = self.fetch(of);
                let whole = self.reusable("whole", whole);
                let mut fields = self.all_parts(&whole, 0);
                fields[*index] = value;
                self.store(of, self.build(&whole.ty, 0, fields));
            }
            Place::Index(of, index) => {
                self.change(of, |this, whole| match whole.ty {
                    Type::Bytes => this.helper("with_byte_at", Type::Bytes, [whole, index.clone(), value]),
                    Type::List(_) => this.helper("list_set", Type::Unit, [whole, index.clone(), value]),
                    _ => {
                        let [map, key] = this.keyed(whole, index.clone());
                        this.helper("map_set", Type::Unit, [map, key, value])
                    }
                });
            }
        }
    }

    /// Makes a call that changes the collection in a place, and gives its result. Of bytes, the call gives new ones.
    pub(super) fn change(&mut self, place: &Place, call: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let current = self.fetch(place);
        if current.ty == Type::Bytes {
            let changed = call(self, current);
            self.store(place, changed);
            return Expr::UNIT;
        }
        let owner = if let Place::Variable(id) = place { *id } else { self.owner("changed", current) };
        let call = call(self, self.changed(owner));
        let result = if call.ty == Type::Unit {
            self.discard(call);
            Expr::UNIT
        } else {
            self.hold("taken", call)
        };
        if !matches!(place, Place::Variable(_)) {
            self.store(place, self.read(owner));
        }
        result
    }
}
