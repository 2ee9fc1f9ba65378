//! Reads bounds off refinements, so that an input's variables can be made no wider than its type.
//!
//! A fact must follow from the conditions. Missing one costs only speed, since the conditions are encoded in full too.

use std::collections::BTreeMap;

use troth_library::{Decimal, Native};
use troth_sema::program::{BinaryOp, Expr, ExprKind, FunctionKind, LocalId, Pattern, TypeId};

use super::{Calls, Encoder, Symbol};

/// A way from a value to something about it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    /// A variant, and one of its fields.
    Field(u32, u32),
    /// Every item of a list or set, or every key of a map.
    Items,
    /// Every value of a map.
    Values,
    Len,
    Places,
}

#[derive(Clone, Default)]
pub(super) struct Facts {
    pub low: Option<Decimal>,
    pub high: Option<Decimal>,
    /// Of a length: an `assume` puts it at most here, so it is worth making this much room.
    pub room: Option<Decimal>,
    parts: BTreeMap<Step, Facts>,
}

impl Facts {
    pub fn at(&self, step: Step) -> &Facts {
        static NONE: Facts = Facts { low: None, high: None, room: None, parts: BTreeMap::new() };
        self.parts.get(&step).unwrap_or(&NONE)
    }

    /// Of a parameter, or of a record's field.
    pub fn part(&self, index: usize) -> &Facts {
        self.at(Step::Field(0, index as u32))
    }

    fn reach(&mut self, path: &[Step]) -> &mut Facts {
        path.iter().fold(self, |facts, step| facts.parts.entry(*step).or_default())
    }

    fn narrow(&mut self, low: Option<Decimal>, high: Option<Decimal>) {
        (self.low, self.high) = (self.low.max(low), self.high.into_iter().chain(high).min());
    }

    /// Takes in what is known of the fields of a validator, as facts about `variant`.
    pub fn add_fields(&mut self, variant: u32, fields: &Facts) {
        for (step, facts) in &fields.parts {
            let Step::Field(_, index) = step else { continue };
            self.reach(&[Step::Field(variant, *index)]).add(facts);
        }
    }

    fn add(&mut self, other: &Facts) {
        self.narrow(other.low, other.high);
        other.parts.iter().for_each(|(step, facts)| self.reach(&[*step]).add(facts));
    }

    /// Takes the upper bounds in `assumed` as hints.
    pub fn make_room(&mut self, assumed: &Facts) {
        self.room = assumed.high;
        assumed.parts.iter().for_each(|(step, facts)| self.reach(&[*step]).make_room(facts));
    }
}

/// Where each local in scope stands within the subjects.
type Paths = BTreeMap<LocalId, Vec<Step>>;

/// How many calls of predicates are looked into, one inside another.
const DEPTH: u32 = 4;

impl<'a> Encoder<'a> {
    /// What is known of `subjects`, as the [parts](Facts::part) of one value, where all `conditions` hold.
    pub(super) fn facts(&mut self, subjects: &[LocalId], conditions: impl Iterator<Item = &'a Expr>) -> Facts {
        let paths = subjects.iter().zip(0..).map(|(&local, index)| (local, vec![Step::Field(0, index)])).collect();
        let mut facts = Facts::default();
        conditions.for_each(|condition| self.learn(condition, &paths, &mut facts, DEPTH));
        facts
    }

    fn learn(&mut self, holds: &'a Expr, paths: &Paths, facts: &mut Facts, depth: u32) {
        match &holds.kind {
            ExprKind::Block(only) if only.len() == 1 => self.learn(&only[0], paths, facts, depth),
            // What follows a `return` need not hold.
            ExprKind::Binary { op: BinaryOp::And, left, right } if !holds.returns() => {
                [left, right].into_iter().for_each(|side| self.learn(side, paths, facts, depth));
            }
            ExprKind::Binary { op, left, right } if op.is_comparison() => {
                self.learn_bound(left, *op, right, paths, facts);
                self.learn_bound(right, op.flipped(), left, paths, facts);
            }
            ExprKind::Within { value, low, high, inclusive } if !holds.returns() => {
                self.learn_bound(value, BinaryOp::GreaterOrEqual, low, paths, facts);
                self.learn_bound(
                    value,
                    if *inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less },
                    high,
                    paths,
                    facts,
                );
            }
            ExprKind::Match { subject, arms }
                if arms.iter().all(|arm| is_whole_variant(&arm.pattern) && arm.guard.is_none()) =>
            {
                let Some(whole) = path(subject, paths) else { return };
                let mut seen = Vec::new();
                for arm in arms {
                    let Pattern::Construct { variant, fields } = &arm.pattern else { continue };
                    if !seen.contains(variant) {
                        seen.push(*variant);
                        let bound = fields.iter().zip(0..).filter_map(|(field, index)| match field {
                            Pattern::Bind(local) => {
                                Some((*local, [&whole[..], &[Step::Field(*variant, index)]].concat()))
                            }
                            _ => None,
                        });
                        self.learn(&arm.value, &bound.collect(), facts, depth);
                    }
                }
            }
            ExprKind::Call { function, arguments } if depth > 0 && !holds.returns() => {
                let function = &self.program[*function];
                if function.kind != FunctionKind::Library {
                    let passed = function.parameters.iter().zip(arguments);
                    let inner =
                        passed.filter_map(|(parameter, argument)| Some((parameter.local, path(argument, paths)?)));
                    let is_pure = function.parameters.iter().all(|parameter| !parameter.mutable);
                    let Some(body) =
                        function.body.as_ref().filter(|_| is_pure && !matches!(self.calls, Calls::Arbitrary(..)))
                    else {
                        return;
                    };
                    self.learn(body, &inner.collect(), facts, depth - 1);
                } else if let ("all", [items, test]) = (function.name.as_str(), arguments.as_slice())
                    && let ExprKind::Lambda { parameters, body } = &test.kind
                    && let ([item], Some(each)) = (parameters.as_slice(), items_path(items, paths))
                {
                    self.learn(body, &[(*item, each)].into(), facts, depth);
                }
            }
            _ => {}
        }
    }

    fn learn_bound(&mut self, subject: &Expr, op: BinaryOp, bound: &'a Expr, paths: &Paths, facts: &mut Facts) {
        let Some((path, bound)) = path(subject, paths).and_then(|path| Some((path, self.number(bound)?))) else {
            return;
        };
        let gap = Decimal::from(i64::from(subject.ty != TypeId::DECIMAL));
        let (low, high) = match op {
            BinaryOp::Less => (None, bound.minus(gap).ok()),
            BinaryOp::LessOrEqual => (None, Some(bound)),
            BinaryOp::Greater => (bound.plus(gap).ok(), None),
            BinaryOp::GreaterOrEqual => (Some(bound), None),
            BinaryOp::Equal => (Some(bound), Some(bound)),
            _ => (None, None),
        };
        facts.reach(&path).narrow(low, high);
    }

    /// The value of a number or time that is written with no variables.
    fn number(&mut self, expr: &'a Expr) -> Option<Decimal> {
        let mut is_closed =
            matches!(expr.ty, TypeId::INT | TypeId::DECIMAL | TypeId::DATE | TypeId::INSTANT | TypeId::DURATION);
        expr.walk(&mut |part| {
            use ExprKind::*;
            is_closed &= matches!(
                part.kind,
                Literal(_) | Unary { .. } | Binary { .. } | Call { .. } | Native { .. } | Field { .. }
            );
        });
        let calls = std::mem::replace(&mut self.calls, Calls::Bodies);
        let asserted = self.asserted;
        let (value, stops) = self.attempt(|this| this.unwatched(|this| is_closed.then(|| this.evaluate(expr))?));
        (self.calls, self.asserted) = (calls, asserted);
        match value.filter(|_| stops.passed.is(true))? {
            Symbol::Decimal(scaled) => scaled.units.constant()?.to_decimal(scaled.scale),
            int => int.term().as_i64().map(Decimal::from),
        }
    }
}

fn is_whole_variant(pattern: &Pattern) -> bool {
    let is_free = |field: &Pattern| matches!(field, Pattern::Bind(_) | Pattern::Wildcard);
    matches!(pattern, Pattern::Construct { fields, .. } if fields.iter().all(is_free))
}

fn path(expr: &Expr, paths: &Paths) -> Option<Vec<Step>> {
    use Native::*;
    let (of, step) = match &expr.kind {
        ExprKind::Local(local) => return paths.get(local).cloned(),
        ExprKind::Field { of, index } => (&**of, Step::Field(0, *index)),
        ExprKind::Native { native: ListLen | BytesLen | SetLen | MapLen | TextLen, arguments } => {
            (&arguments[0], Step::Len)
        }
        ExprKind::Native { native: Places, arguments } => (&arguments[0], Step::Places),
        _ => return None,
    };
    Some([path(of, paths)?, vec![step]].concat())
}

fn items_path(items: &Expr, paths: &Paths) -> Option<Vec<Step>> {
    let (of, step) = match &items.kind {
        ExprKind::Native { native: Native::Keys, arguments } => (&arguments[0], Step::Items),
        ExprKind::Native { native: Native::Values, arguments } => (&arguments[0], Step::Values),
        _ => (items, Step::Items),
    };
    Some([path(of, paths)?, vec![step]].concat())
}
