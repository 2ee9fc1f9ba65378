//! Reads conditions for what can be built directly: bounds, lengths, places, patterns, choices and repairs.
//!
//! A hint must follow from the condition, since no value outside it is ever made, not even in a proof by enumeration.
//! Missing one costs only speed: whatever is not understood exactly stays as a filter.

use std::collections::BTreeMap;

use troth_library::{List, Native, Text, Value};
use troth_runtime::{Entry, Machine, Step};
use troth_sema::program::{
    Arm, BinaryOp, EnumKind, Expr, ExprKind, FunctionId, FunctionKind, Literal, LocalId, Pattern, Program, Type,
    TypeId, UnaryOp,
};

use crate::node::{Edge, Operand, Repair};

#[derive(Default)]
pub(crate) struct Hints<'p> {
    pub bounds: Vec<(Edge, Operand, &'p Expr)>,
    pub lengths: Vec<(Edge, Operand, &'p Expr)>,
    pub places: Option<u32>,
    pub pattern: Option<Text>,
    pub choices: Option<Operand>,
    pub repairs: Vec<Repair>,
    pub conditions: Vec<Conjunct<'p>>,
    pub parts: BTreeMap<Part, Hints<'p>>,
}

pub(crate) struct Conjunct<'p> {
    pub function: FunctionId,
    pub holds: &'p Expr,
    /// The subject, then the earlier members of its group.
    pub parameters: Vec<LocalId>,
    /// Whether the hints say all that it says.
    pub is_built: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// Of a list or set, or a map's key.
    Item,
    MapValue,
    Field {
        variant: u32,
        index: u32,
    },
}

/// The value that a condition is about, and what else the condition may read.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub function: FunctionId,
    pub local: LocalId,
    pub earlier: &'a [LocalId],
    /// The condition is checked whole further out, so here it only steers.
    pub is_advisory: bool,
}

impl Subject<'_> {
    fn advisory(self) -> Subject<'static> {
        Subject { function: self.function, local: self.local, earlier: &[], is_advisory: true }
    }

    fn parameters(&self) -> Vec<LocalId> {
        std::iter::once(self.local).chain(self.earlier.iter().copied()).collect()
    }

    fn is(&self, expr: &Expr) -> bool {
        matches!(bare(expr).kind, ExprKind::Local(local) if local == self.local)
    }
}

/// The parts of `a and b and c`.
pub(crate) fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match &bare(condition).kind {
        ExprKind::Binary { op: BinaryOp::And, left, right } if !condition.returns() => {
            [conjuncts(left), conjuncts(right)].concat()
        }
        ExprKind::Literal(Literal::Bool(true)) => Vec::new(),
        _ => vec![bare(condition)],
    }
}

fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Block(only) if only.len() == 1 => bare(&only[0]),
        _ => expr,
    }
}

pub(crate) struct Reader<'m, 'p> {
    pub machine: &'m mut Machine<'p>,
}

impl<'p> Reader<'_, 'p> {
    pub fn read(&mut self, hints: &mut Hints<'p>, subject: Subject, condition: &'p Expr) {
        for holds in conjuncts(condition) {
            let is_built = self.absorb(hints, subject, holds).is_some();
            if !subject.is_advisory {
                hints.conditions.push(Conjunct {
                    function: subject.function,
                    holds,
                    parameters: subject.parameters(),
                    is_built,
                });
            }
        }
    }

    /// Adds the hints that `holds` gives. `Some` if they say all that it says.
    fn absorb(&mut self, hints: &mut Hints<'p>, subject: Subject, holds: &'p Expr) -> Option<()> {
        match &holds.kind {
            // What follows a `return` need not hold.
            _ if holds.returns() => None,
            ExprKind::Within { value, low, high, inclusive } => {
                let low = self.compare(hints, subject, value, BinaryOp::GreaterOrEqual, low);
                let op = if *inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less };
                self.compare(hints, subject, value, op, high).and(low)
            }
            ExprKind::Binary { op, left, right } if op.is_comparison() => self
                .compare(hints, subject, left, *op, right)
                .or_else(|| self.compare(hints, subject, right, op.flipped(), left)),
            ExprKind::Binary { op: BinaryOp::Or, .. } => {
                hints.choices =
                    Some(Operand::Fixed(self.alternatives(subject, holds)?.into_iter().collect::<List>().into()));
                None
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => match self.library_call(operand)? {
                ("is_empty", [of]) => self.not_empty(hints, subject, of),
                _ => None,
            },
            ExprKind::Match { subject: of, arms } if subject.is(of) => self.variants(hints, subject, of.ty, arms),
            ExprKind::Call { function, arguments } if self.library_call(holds).is_none() => {
                self.predicate(hints, subject, *function, arguments)
            }
            _ => self.library_predicate(hints, subject, holds),
        }
    }

    fn compare(
        &mut self,
        hints: &mut Hints<'p>,
        subject: Subject,
        left: &'p Expr,
        op: BinaryOp,
        right: &'p Expr,
    ) -> Option<()> {
        if op == BinaryOp::Equal && !subject.is_advisory {
            self.repair(hints, subject, left, right);
        }
        if op == BinaryOp::NotEqual {
            let is_empty = match &right.kind {
                ExprKind::Literal(Literal::String(text)) => text.is_empty(),
                ExprKind::List(items) => items.is_empty(),
                _ => false,
            };
            return is_empty.then(|| self.not_empty(hints, subject, left)).flatten();
        }
        let (measure, of) = match self.library_call(left) {
            Some((measure @ ("len" | "places"), [of])) => (measure, of),
            _ => ("", left),
        };
        let (hints, subject, is_exact) = self.locate(hints, subject, of)?;
        let bound = self.operand(subject, right)?;
        let edges: &[(bool, bool)] = match op {
            BinaryOp::Less => &[(false, true)],
            BinaryOp::LessOrEqual => &[(false, false)],
            BinaryOp::Greater => &[(true, true)],
            BinaryOp::GreaterOrEqual => &[(true, false)],
            _ => &[(true, false), (false, false)],
        };
        let edges = edges.iter().map(|&(is_low, is_strict)| (Edge { is_low, is_strict }, bound.clone(), right));
        match (measure, &bound) {
            ("len", _) => hints.lengths.extend(edges),
            ("places", Operand::Fixed(most))
                if matches!(op, BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Equal) =>
            {
                let most =
                    u32::try_from(most.word().min(28) - i64::from(op == BinaryOp::Less && most.word() <= 28)).ok()?;
                hints.places = Some(most.min(hints.places.unwrap_or(most)));
                (op != BinaryOp::Equal).then_some(())?;
            }
            ("", _) if is_measured(left.ty) => hints.bounds.extend(edges),
            ("", Operand::Fixed(only)) if op == BinaryOp::Equal => {
                hints.choices = Some(Operand::Fixed(List::from_iter([only.clone()]).into()));
                return None;
            }
            _ => return None,
        }
        is_exact.then_some(())
    }

    /// Notes how to make `left == right` true by changing the subject.
    fn repair(&mut self, hints: &mut Hints<'p>, subject: Subject, left: &'p Expr, right: &'p Expr) {
        let repair = match (&left.kind, self.library_call(left), self.library_call(right)) {
            (ExprKind::Binary { op: BinaryOp::Remainder, left: value, right: divisor }, ..)
                if subject.is(value) && value.ty == TypeId::INT =>
            {
                let (Some(divisor), Some(remainder)) = (self.constant(subject, divisor), self.constant(subject, right))
                else {
                    return;
                };
                Repair::Stride { divisor: divisor.word(), remainder: remainder.word() }
            }
            // `it.distinct().len() == it.len()`
            (_, Some(("len", [fewer])), Some(("len", [all])))
                if subject.is(all) && fewer.ty == all.ty && !subject.is(fewer) =>
            {
                Repair::Apply(self.fragment(subject, fewer))
            }
            _ if subject.is(right)
                && !subject.is(left)
                && !(is_measured(left.ty) && self.operand(subject, left).is_some()) =>
            {
                Repair::Apply(self.fragment(subject, left))
            }
            _ => return,
        };
        hints.repairs.push(repair);
    }

    fn not_empty(&mut self, hints: &mut Hints<'p>, subject: Subject, of: &'p Expr) -> Option<()> {
        let (hints, _, is_exact) = self.locate(hints, subject, of)?;
        hints.lengths.push((Edge { is_low: true, is_strict: true }, Operand::Fixed(Value::Word(0)), of));
        is_exact.then_some(())
    }

    fn library_predicate(&mut self, hints: &mut Hints<'p>, subject: Subject, holds: &'p Expr) -> Option<()> {
        match self.library_call(holds)? {
            ("all", [items, test]) => {
                let (of, part) = match self.library_call(items) {
                    Some(("keys" | "to_list", [of])) => (of, Part::Item),
                    Some(("values", [of])) => (of, Part::MapValue),
                    _ => (items, Part::Item),
                };
                let (hints, subject, is_exact) = self.locate(hints, subject, of)?;
                let ExprKind::Lambda { parameters, body } = &test.kind else { return None };
                let &[local] = parameters.as_slice() else { return None };
                let is_item = match self.machine.program()[of.ty] {
                    Type::List(_) | Type::Set(_) => true,
                    Type::Map(..) => self.library_call(items).is_some_and(|(name, _)| name != "to_list"),
                    _ => false,
                };
                is_item.then(|| self.read_part(hints, part, Subject { local, ..subject }, body))?.filter(|()| is_exact)
            }
            ("matches", [text, pattern]) => {
                let (hints, subject, is_exact) = self.locate(hints, subject, text)?;
                let pattern = self.constant(subject, pattern)?.text().clone();
                // Strings are made from one pattern, so a second one filters.
                (hints.pattern.is_none() && troth_library::pattern::is_usable(&pattern)).then_some(())?;
                hints.pattern = Some(pattern);
                is_exact.then_some(())
            }
            ("contains", [list, item])
                if subject.is(item) && matches!(self.machine.program()[list.ty], Type::List(_)) =>
            {
                hints.choices = Some(self.operand(subject, list)?);
                None
            }
            (place @ ("starts_with" | "ends_with" | "contains"), [text, part])
                if text.ty == TypeId::STRING && subject.is(text) =>
            {
                let part = regex_syntax::escape(self.constant(subject, part)?.text());
                let (before, after) =
                    (if place == "starts_with" { "" } else { ".*" }, if place == "ends_with" { "" } else { ".*" });
                hints.pattern.get_or_insert(format!("(?s){before}{part}{after}").into());
                None
            }
            ("is_sorted", [list]) if subject.is(list) && !subject.is_advisory => {
                hints.repairs.push(Repair::Sort);
                None
            }
            _ => None,
        }
    }

    /// Looks inside `valid(it)`, where the spec defines `valid`.
    fn predicate(
        &mut self,
        hints: &mut Hints<'p>,
        subject: Subject,
        function: FunctionId,
        arguments: &[Expr],
    ) -> Option<()> {
        let callee = &self.machine.program()[function];
        // One level only, which also keeps recursion out.
        let position = arguments.iter().position(|argument| subject.is(argument)).filter(|_| !subject.is_advisory)?;
        let inner = Subject { function, local: callee.parameters[position].local, earlier: &[], is_advisory: true };
        self.read(hints, inner, callee.body.as_ref()?);
        None
    }

    /// The conditions on what an `Option` or `Result` holds.
    fn variants(&mut self, hints: &mut Hints<'p>, subject: Subject, ty: TypeId, arms: &'p [Arm]) -> Option<()> {
        matches!(&self.machine.program()[ty], Type::Enum(declared) if declared.kind != EnumKind::Declared)
            .then_some(())?;
        let mut seen = Vec::new();
        let mut reached = arms.split_inclusive(|arm| matches!(arm.pattern, Pattern::Wildcard)).take(1).flatten();
        reached.try_for_each(|arm| {
            let is_trivial = conjuncts(&arm.value).is_empty();
            match &arm.pattern {
                _ if arm.guard.is_some() => None,
                Pattern::Construct { variant, fields } if !seen.contains(variant) => {
                    seen.push(*variant);
                    match fields[..] {
                        [Pattern::Bind(local)] => self.read_part(
                            hints,
                            Part::Field { variant: *variant, index: 0 },
                            Subject { local, ..subject },
                            &arm.value,
                        ),
                        [] | [Pattern::Wildcard] => is_trivial.then_some(()),
                        _ => None,
                    }
                }
                Pattern::Wildcard => is_trivial.then_some(()),
                _ => None,
            }
        })
    }

    fn read_part(&mut self, hints: &mut Hints<'p>, part: Part, subject: Subject, condition: &'p Expr) -> Option<()> {
        let is_contained = condition.free_locals().iter().all(|local| subject.parameters().contains(local));
        self.read(
            hints.parts.entry(part).or_default(),
            if is_contained { subject } else { subject.advisory() },
            condition,
        );
        is_contained.then_some(())
    }

    /// The hints of the subject, or of the field of it that `path` names; and whether hints there are exact.
    fn locate<'h, 's>(
        &self,
        hints: &'h mut Hints<'p>,
        subject: Subject<'s>,
        path: &Expr,
    ) -> Option<(&'h mut Hints<'p>, Subject<'s>, bool)> {
        match &bare(path).kind {
            ExprKind::Field { of, index } => {
                let (hints, ..) = self.locate(hints, subject, of)?;
                Some((
                    hints.parts.entry(Part::Field { variant: 0, index: *index }).or_default(),
                    subject.advisory(),
                    false,
                ))
            }
            _ => subject.is(path).then_some((hints, subject, true)),
        }
    }

    /// The constants of `it == a or it == b`.
    fn alternatives(&mut self, subject: Subject, condition: &'p Expr) -> Option<Vec<Value>> {
        match &bare(condition).kind {
            ExprKind::Binary { op: BinaryOp::Or, left, right } => {
                Some([self.alternatives(subject, left)?, self.alternatives(subject, right)?].concat())
            }
            ExprKind::Binary { op: BinaryOp::Equal, left, right } if subject.is(left) => {
                Some(vec![self.constant(subject, right)?])
            }
            _ => None,
        }
    }

    fn operand(&mut self, subject: Subject, expr: &'p Expr) -> Option<Operand> {
        match expr.free_locals().as_slice() {
            [] => evaluate(self.machine, subject.function, expr).map(Operand::Fixed),
            locals => locals
                .iter()
                .all(|local| subject.earlier.contains(local))
                .then(|| Operand::Computed(self.machine.fragment(subject.function, expr, subject.earlier.to_vec()))),
        }
    }

    fn constant(&mut self, subject: Subject, expr: &'p Expr) -> Option<Value> {
        expr.free_locals().is_empty().then(|| evaluate(self.machine, subject.function, expr))?
    }

    fn fragment(&mut self, subject: Subject, expr: &'p Expr) -> Entry {
        self.machine.fragment(subject.function, expr, subject.parameters())
    }

    fn library_call(&self, expr: &'p Expr) -> Option<(&'p str, &'p [Expr])> {
        library_call(self.machine.program(), expr)
    }
}

/// The name and arguments of a call into the library.
pub(crate) fn library_call<'p>(program: &'p Program, expr: &'p Expr) -> Option<(&'p str, &'p [Expr])> {
    match &bare(expr).kind {
        ExprKind::Native { native, arguments } => Some((Native::name(*native), arguments)),
        ExprKind::Call { function, arguments } => {
            let function = &program[*function];
            (function.kind == FunctionKind::Library).then_some((function.name.as_str(), arguments))
        }
        _ => None,
    }
}

/// The value of an expression that reads no locals.
pub(crate) fn evaluate<'p>(machine: &mut Machine<'p>, function: FunctionId, expr: &'p Expr) -> Option<Value> {
    let entry = machine.fragment(function, expr, Vec::new());
    match machine.evaluate(entry, &[]) {
        Step::Done(value) => Some(value),
        _ => None,
    }
}

/// Whether values of the type are drawn from a range.
fn is_measured(ty: TypeId) -> bool {
    matches!(ty, TypeId::INT | TypeId::DECIMAL | TypeId::FLOAT | TypeId::DATE | TypeId::INSTANT | TypeId::DURATION)
}
