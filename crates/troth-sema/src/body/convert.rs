//! Makes values fit the types that are required of them: literals take the type, and `Int` widens to `Decimal`.

use troth_library::Native;
use troth_syntax::tree;

use super::{Body, Hint, literal, node, take};
use crate::declare::{OPTION, RESULT, SECRET, Source};
use crate::program::{BinaryOp, Expr, ExprKind, Literal, TypeId};
use crate::types::{ERROR, Head};

/// What it takes to make a value fit, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    DecimalLiteral,
    FloatLiteral,
    Widened,
}

impl Body<'_, '_> {
    /// Converts `value` to `target`, or reports that it cannot.
    pub(super) fn coerce(&mut self, value: &mut Expr, target: TypeId) {
        if value.ty == target {
            return;
        }
        if self.probe(|body| body.adapt(value, target, false)).is_some() {
            self.adapt(value, target, true);
        } else {
            self.report_mismatch(value, target);
        }
    }

    /// Infers what it must for `value` to fit `target`. The value changes only with `convert`.
    fn adapt(&mut self, value: &mut Expr, target: TypeId, convert: bool) -> Option<Fit> {
        let (from, target) = (self.resolve(value.ty), self.resolve(target));
        if from == TypeId::NEVER || self.unify(from, target) {
            return Some(Fit::Exact);
        }
        if let (TypeId::INT, TypeId::DECIMAL | TypeId::FLOAT) | (TypeId::DECIMAL, TypeId::FLOAT) = (from, target) {
            return self.adapt_number(value, target, convert);
        }
        if let (Head::Named(SECRET), &[inside], ExprKind::Literal(_)) =
            (self.shape(target).head, self.shape(target).arguments, &value.kind)
        {
            self.adapt(value, inside, convert)?;
            if convert {
                *value = node(ExprKind::Construct { variant: 0, fields: vec![take(value)] }, target, value.span);
            }
            return Some(Fit::Widened);
        }
        let mut worst = Fit::Exact;
        for (part, target) in self.open_parts(value, target)? {
            worst = worst.max(self.adapt(part, target, convert)?);
        }
        if convert {
            value.ty = target;
        }
        Some(worst)
    }

    /// The parts of a value that is built in place, each with the type that `target` needs of it.
    fn open_parts<'e>(&mut self, value: &'e mut Expr, target: TypeId) -> Option<Vec<(&'e mut Expr, TypeId)>> {
        let (own, shape) = (self.shape(value.ty), self.shape(target));
        if own.head != shape.head || own.arguments.len() != shape.arguments.len() || shape.arguments.is_empty() {
            return None;
        }
        let (parts, target) = match &mut value.kind {
            ExprKind::Construct { variant, fields } => {
                return Some(fields.iter_mut().zip(self.parts(target, *variant)).collect());
            }
            ExprKind::List(items) => (items.iter_mut().collect(), shape.arguments[0]),
            ExprKind::Native { native: Native::ToMap | Native::ToSet, arguments } => {
                let item =
                    if shape.head == Head::Map { self.make(Head::Tuple, shape.arguments) } else { shape.arguments[0] };
                (arguments.iter_mut().collect(), self.make(Head::List, &[item]))
            }
            other => (outcomes(other)?, target),
        };
        Some(parts.into_iter().map(|part| (part, target)).collect())
    }

    /// Fits each value to its target without converting it. Infers nothing when it fails.
    ///
    /// The first value to meet an unknown type decides it. So when a later one is wider, that one goes first instead.
    pub(super) fn fit_all(&mut self, values: &mut [(&mut Expr, TypeId)]) -> Option<Fit> {
        let (start, mut leader) = (self.checkpoint(), None);
        for _ in [TypeId::INT, TypeId::DECIMAL, TypeId::FLOAT] {
            let outcome = leader.into_iter().chain(0..values.len()).try_fold(Fit::Exact, |worst, index| {
                let (value, target): &mut (&mut Expr, TypeId) = &mut values[index];
                self.adapt(value, *target, false).map(|fit| worst.max(fit)).ok_or(index)
            });
            match outcome {
                Ok(fit) => return Some(fit),
                Err(misfit) => leader = Some(misfit),
            }
            self.go_back(start);
        }
        None
    }

    /// Converts all values to one type, if there is one.
    pub(super) fn common_type(&mut self, values: &mut [&mut Expr]) -> Option<TypeId> {
        if let [first, rest @ ..] = values
            && rest.iter().all(|value| value.ty == first.ty)
        {
            return Some(self.resolve(first.ty));
        }
        let common = self.fresh();
        self.fit_all(&mut values.iter_mut().map(|value| (&mut **value, common)).collect::<Vec<_>>())?;
        values.iter_mut().for_each(|value| self.coerce(value, common));
        Some(self.resolve(common))
    }

    /// The type of branches or items. Where they disagree the hint, or else the first, is held to be right.
    pub(super) fn join(&mut self, values: &mut [&mut Expr], hint: Hint) -> TypeId {
        self.common_type(values).unwrap_or_else(|| {
            let first = values.iter().map(|value| value.ty).find(|&ty| ty != TypeId::NEVER);
            let target = hint.or(first).unwrap_or(ERROR);
            values.iter_mut().for_each(|value| self.coerce(value, target));
            target
        })
    }

    fn report_mismatch(&mut self, mut value: &Expr, target: TypeId) {
        let found = value.ty;
        while let ExprKind::Block(statements) = &value.kind
            && let Some(last) = statements.last().filter(|last| last.ty == found)
        {
            value = last;
        }
        if !self.is_broken(found) && !self.is_broken(target) {
            let help = self.mismatch_help(value, target);
            let message = format!("expected `{}`, found `{}`", self.show(target), self.show(found));
            self.error("type-mismatch", value.span, message).help = help.map(String::from);
        }
    }

    fn mismatch_help(&mut self, value: &Expr, target: TypeId) -> Option<&'static str> {
        if matches!(value.kind, ExprKind::If { otherwise: None, .. }) {
            return Some("an `if` with no `else` has no value");
        }
        self.conversion_help(value.ty, target)
    }

    pub(super) fn conversion_help(&mut self, found: TypeId, target: TypeId) -> Option<&'static str> {
        let (found, target) = (self.resolve(found), self.resolve(target));
        let mut wraps = |outer: TypeId, id, inner: TypeId| {
            let shape = self.shape(outer);
            shape.head == Head::Named(id) && self.probe(|body| body.unify(shape.arguments[0], inner))
        };
        Some(match (found, target) {
            (TypeId::INT | TypeId::DECIMAL, TypeId::FLOAT) => "convert it with `.to_float()`",
            (TypeId::FLOAT, TypeId::DECIMAL) => "convert it with `.to_decimal()`",
            (TypeId::FLOAT | TypeId::DECIMAL, TypeId::INT) => "convert it with `.to_int()`",
            _ if wraps(target, OPTION, found) => "wrap it in `Some(...)`",
            _ if wraps(target, SECRET, found) => "wrap it in `secret(...)`",
            _ if wraps(found, SECRET, target) => "a `Secret` leaves only by `.reveal()`, as an integration's argument",
            _ if wraps(target, RESULT, found) => "wrap it in `Ok(...)`",
            _ if wraps(found, OPTION, target) || wraps(found, RESULT, target) => {
                "take the value out with `match`, `?`, `.unwrap()` or `.unwrap_or(...)`"
            }
            (TypeId::INT | TypeId::DECIMAL | TypeId::FLOAT, TypeId::STRING) => "write it in a string: `\"${value}\"`",
            _ => return None,
        })
    }

    fn adapt_number(&mut self, value: &mut Expr, target: TypeId, convert: bool) -> Option<Fit> {
        if is_made_of_literals(value) {
            if convert {
                retype(value, target);
            }
            return Some(if target == TypeId::DECIMAL { Fit::DecimalLiteral } else { Fit::FloatLiteral });
        }
        if target != TypeId::DECIMAL {
            return None;
        }
        if convert {
            if self.context.is_troth(value.span) {
                self.report_truncation(value);
            }
            let kind = ExprKind::Native { native: Native::IntToDecimal, arguments: vec![take(value)] };
            *value = node(kind, target, value.span);
        }
        Some(Fit::Widened)
    }

    /// `20 / 100` is a fifth where a `Decimal` is expected, and giving the 20 a name must not quietly make it 0.
    fn report_truncation(&mut self, widened: &mut Expr) {
        let ExprKind::Binary { op: BinaryOp::Divide, left, right } = &widened.kind else {
            return outcomes(&mut widened.kind).into_iter().flatten().for_each(|part| self.report_truncation(part));
        };
        let (span, message) = (widened.span, "this drops its remainder before it becomes a `Decimal`");
        let known = self.whole_number(left).zip(self.whole_number(right));
        let report = match known.and_then(|(left, right)| left.checked_div(right).zip(left.checked_rem(right))) {
            Some((_, 0)) => return,
            Some((0, _)) => self.error("integer-division", span, message),
            _ => self.warning("integer-division", span, message),
        };
        report.help("write `a.to_decimal() / b`, or `(a / b).to_decimal()` to divide integers");
    }

    /// The value of a whole literal, or of a constant that is one.
    fn whole_number(&self, value: &Expr) -> Option<i64> {
        if let ExprKind::Literal(Literal::Int(number)) = value.kind {
            return Some(number);
        }
        let Source::Constant(constant) = self.context[self.callee(value)?].source else { return None };
        if let tree::ExprKind::Whole(digits) = constant.value.kind { digits.parse().ok() } else { None }
    }
}

/// The subexpressions that have an expression's own type and decide its value.
fn outcomes(kind: &mut ExprKind) -> Option<Vec<&mut Expr>> {
    Some(match kind {
        ExprKind::Unary { operand, .. } => vec![operand],
        ExprKind::Binary { left, right, .. } => vec![left, right],
        ExprKind::Block(statements) => vec![statements.last_mut()?],
        ExprKind::If { then, otherwise: Some(otherwise), .. } => vec![then, otherwise],
        ExprKind::Match { arms, .. } => arms.iter_mut().map(|arm| &mut arm.value).collect(),
        _ => return None,
    })
}

/// Whether a number comes from literals alone, so that it can be of any numeric type.
pub(super) fn is_made_of_literals(value: &mut Expr) -> bool {
    match &mut value.kind {
        _ if value.ty == TypeId::NEVER => true,
        ExprKind::Literal(_) => true,
        // From the right, since a long chain grows to the left.
        other => outcomes(other).is_some_and(|parts| parts.into_iter().rev().all(is_made_of_literals)),
    }
}

fn retype(value: &mut Expr, target: TypeId) {
    if value.ty == TypeId::NEVER {
        return;
    }
    value.ty = target;
    match &mut value.kind {
        ExprKind::Literal(number) => literal::retype(number, target),
        other => outcomes(other).into_iter().flatten().for_each(|part| retype(part, target)),
    }
}
