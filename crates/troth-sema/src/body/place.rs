//! Changing a variable: assignment, and passing it to a `var` parameter.

use troth_library::Native;
use troth_syntax::Span;
use troth_syntax::tree::{self, Operator};

use super::doings::holds;
use super::operator::lowered;
use super::{Body, binding, node, preceded, take};
use crate::declare::{Declaration, Source};
use crate::program::{Condition, Expr, ExprKind, LocalId, Pattern, TypeId};

/// What runs around a change.
#[derive(Default)]
pub(super) struct Changes {
    /// Holds the indexes of places that are mentioned again.
    before: Vec<Expr>,
    /// Checks the refinements that the change could break.
    after: Vec<Expr>,
}

/// The one entry of a collection that a change adds or replaces.
struct Entry {
    /// Its index in a list, or its key in a map.
    key: Option<Expr>,
    item: Expr,
}

/// The place that holds this one.
fn container(place: &Expr) -> Option<&Expr> {
    if let ExprKind::Field { of, .. } | ExprKind::Index { of, .. } = &place.kind { Some(of) } else { None }
}

/// The place and all that hold it, from the inside out.
fn containers(place: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(place), |place| container(place))
}

fn root(place: &Expr) -> Option<LocalId> {
    if let ExprKind::Local(local) = containers(place).last()?.kind { Some(local) } else { None }
}

fn may_overlap(first: &Expr, second: &Expr) -> bool {
    let (first, second): (Vec<_>, Vec<_>) = (containers(first).collect(), containers(second).collect());
    first.iter().rev().zip(second.iter().rev()).all(|(a, b)| match (&a.kind, &b.kind) {
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Field { index: a, .. }, ExprKind::Field { index: b, .. }) => a == b,
        _ => true,
    })
}

impl<'a> Body<'a, '_> {
    pub(super) fn assign(
        &mut self,
        operator: Option<Operator>,
        place: &'a tree::Expr<'a>,
        value: &'a tree::Expr<'a>,
        span: Span,
    ) -> Expr {
        let (mut place, mut changes) = (self.infer(place, None), Changes::default());
        self.change(&mut place, operator.is_some(), None, &mut changes);
        let mut value = self.infer(value, Some(place.ty));
        if let Some(op) = operator.and_then(lowered) {
            value = self.arithmetic(op, place.clone(), value, span);
        }
        let reported = self.diagnostics.len();
        self.coerce(&mut value, place.ty);
        if let (ExprKind::Local(local), TypeId::INT, TypeId::DECIMAL) = (&place.kind, place.ty, value.ty)
            && let Some(mismatch) = self.diagnostics.get_mut(reported)
        {
            let name = &self.locals[local.0 as usize].name;
            mismatch.help(format!("declare it as `var {name}: Decimal`, or convert the value with `.to_int()`"));
        }
        self.surround(changes, node(ExprKind::Assign { place: place.into(), value: value.into() }, TypeId::UNIT, span))
    }

    pub(super) fn change_arguments(&mut self, callee: &Declaration, arguments: &mut [Expr]) -> Changes {
        let parameters = callee.function().map_or(&[][..], |function| function.parameters);
        let changed = (0..arguments.len()).filter(|&index| parameters[index].mutable);
        let mut changes = Changes::default();
        let mut added = self.added_entry(callee, arguments, &mut changes.before);
        for index in changed.clone() {
            let mut earlier = changed.clone().take_while(|&other| other < index).map(|other| &arguments[other]);
            if root(&arguments[index]).is_some() && earlier.any(|other| may_overlap(other, &arguments[index])) {
                self.error("not-assignable", arguments[index].span, "two `var` arguments may be the same place")
                    .help("copy one into a `var` of its own first");
            }
            self.change(&mut arguments[index], false, added.take(), &mut changes);
        }
        changes
    }

    /// What `push` or `insert` adds to a refined variable. The arguments are then held, to be mentioned again.
    fn added_entry(&mut self, callee: &Declaration, arguments: &mut [Expr], before: &mut Vec<Expr>) -> Option<Entry> {
        let adds = match callee.source {
            Source::Native(_, native) => matches!(native, Native::ListPush | Native::ListInsert | Native::SetInsert),
            _ => callee.environment.module == self.context.library_module() && callee.name.text == "insert",
        };
        let (receiver, others) = arguments.split_first_mut().filter(|_| adds)?;
        if !matches!(receiver.kind, ExprKind::Local(local) if self.is_refined(local)) {
            return None;
        }
        for argument in others.iter_mut() {
            let local = self.hold(take(argument), before);
            *argument = self.read(local, argument.span);
        }
        let (item, key) = others.split_last()?;
        Some(Entry { key: key.first().cloned(), item: item.clone() })
    }

    fn is_refined(&self, local: LocalId) -> bool {
        self.invariants.iter().any(|(owner, conditions)| *owner == local && !conditions.is_empty())
    }

    /// A condition on all the items, keys or values of `local`, as one on the only entry that could now break it.
    fn narrowed(&self, condition: &Condition, local: LocalId, entry: &Entry) -> Option<Condition> {
        let ExprKind::Call { arguments, .. } = &condition.holds.kind else { return None };
        let [items, Expr { kind: ExprKind::Lambda { parameters, body }, .. }] = &arguments[..] else { return None };
        let (whole, part) = match &items.kind {
            ExprKind::Native { native: Native::Keys, arguments } => (&arguments[0], entry.key.as_ref()?),
            ExprKind::Native { native: Native::Values, arguments } => (&arguments[0], &entry.item),
            _ => (items, &entry.item),
        };
        let is_whole = |expr: &Expr| matches!(expr.kind, ExprKind::Local(read) if read == local);
        // The other entries still pass only if the test rests on nothing that can have changed.
        let is_unsettled = |expr: &Expr| match expr.kind {
            ExprKind::Local(read) => self.variables.iter().any(|it| it.mutable && it.value.local == read),
            _ => matches!(expr.kind, ExprKind::Return(_)),
        };
        let &[parameter] = &parameters[..] else { return None };
        let is_settled = !holds(body, is_unsettled);
        (self.calls_library(&condition.holds, "all") && is_whole(whole) && is_settled).then(|| Condition {
            holds: preceded(vec![binding(Pattern::Bind(parameter), part.clone())], (**body).clone()),
            ..*condition
        })
    }

    pub(super) fn surround(&mut self, changes: Changes, change: Expr) -> Expr {
        let Changes { before: mut statements, after } = changes;
        if after.is_empty() {
            return preceded(statements, change);
        }
        let span = change.span;
        if change.ty == TypeId::UNIT {
            statements.push(change);
            statements.extend(after);
            return node(ExprKind::Block(statements), TypeId::UNIT, span);
        }
        let result = self.hold(change, &mut statements);
        statements.extend(after);
        preceded(statements, self.read(result, span))
    }

    fn change(&mut self, place: &mut Expr, is_read_too: bool, added: Option<Entry>, changes: &mut Changes) {
        let Some(local) = self.changeable_root(place) else { return };
        if is_read_too
            || self.is_refined(local)
            || containers(place).skip(1).any(|holder| self.has_validator(holder.ty))
        {
            self.hold_indexes(place, &mut changes.before);
        }
        let replaced = containers(place).find_map(|holder| match &holder.kind {
            ExprKind::Index { of, index } if matches!(of.kind, ExprKind::Local(_)) && self.is_refined(local) => {
                Some(Entry { key: Some((**index).clone()), item: holder.clone() })
            }
            _ => None,
        });
        let entry = added.or(replaced);
        let recheck = |condition: &Condition| {
            let narrowed = entry.as_ref().and_then(|entry| self.narrowed(condition, local, entry));
            ExprKind::Require(narrowed.unwrap_or_else(|| condition.clone()).into())
        };
        let records = containers(place).skip(1).filter(|holder| self.has_validator(holder.ty));
        let conditions = self.invariants.iter().filter(|(owner, _)| *owner == local).flat_map(|(_, all)| all);
        let checks = records.map(|record| ExprKind::Validate(record.clone().into()));
        let checks = checks.chain(conditions.map(recheck));
        changes.after.extend(checks.map(|kind| node(kind, TypeId::UNIT, place.span)));
    }

    fn has_validator(&self, ty: TypeId) -> bool {
        self.named(ty).is_some_and(|id| self.context[id].variants.iter().any(|variant| variant.validator.is_some()))
    }

    fn hold_indexes(&mut self, place: &mut Expr, statements: &mut Vec<Expr>) {
        match &mut place.kind {
            ExprKind::Field { of, .. } => self.hold_indexes(of, statements),
            ExprKind::Index { of, index } => {
                self.hold_indexes(of, statements);
                let local = self.hold(take(index), statements);
                **index = self.read(local, index.span);
            }
            _ => {}
        }
    }

    fn changeable_root(&mut self, place: &Expr) -> Option<LocalId> {
        if self.is_broken(place.ty) {
            return None;
        }
        let variable =
            root(place).and_then(|local| self.variables.iter().rev().find(|variable| variable.value.local == local));
        let Some(&super::Variable { name, value, mutable, .. }) = variable else {
            self.error("not-assignable", place.span, "only a `var` of the right type, or a part of one, can change");
            return None;
        };
        if value.local.0 < self.frame.first_local {
            let message = format!("{} cannot change `{}`, which is declared outside it", self.frame.what, name.text);
            self.error("not-assignable", place.span, message).help("use a `for` loop, or change a copy inside");
        } else if !mutable {
            self.error("not-assignable", place.span, format!("`{}` cannot change", name.text))
                .label(name.span, "declared without `var`");
        }
        Some(value.local)
    }
}
