//! The program's own constants, and the landmarks that they and a range give.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use troth_library::{Decimal, Text, Value, pattern, time};
use troth_runtime::Machine;
use troth_sema::program::{Expr, ExprKind, FunctionId, FunctionKind, Literal, Pattern, TypeId};

use crate::hints::{evaluate, library_call};
use crate::node::Shape;
use crate::random;
use crate::range::Range;

/// Lengths past this are not worth their cost.
pub(crate) const LONGEST: i64 = 4096;
/// But a string's declared bound is, up to this. A model that is quadratic in a longer value would hit its limits.
pub(crate) const LONGEST_BOUND: i64 = 10_000;
/// Any constant in the first range may be a limit on a count. In the second, one that a length is compared with is.
const CAPACITIES: [RangeInclusive<i64>; 2] = [16..=128, 16..=1024];
/// Where integer types of other languages end.
const WIDTHS: [u32; 6] = [7, 8, 15, 31, 32, 53];
const UNITS_OF_TIME: [i64; 4] = [time::MICROS_PER_DAY, 3_600_000_000, 60_000_000, 1_000_000];
/// The turn of a century, leap days, and the end of 32-bit time.
const DAYS: [&str; 7] =
    ["1900-03-01", "2000-01-01", "2000-02-29", "2024-02-29", "2024-12-31", "2027-01-31", "2038-01-19"];

type Constants = BTreeSet<(TypeId, Value)>;

pub(crate) struct Dictionary {
    constants: Constants,
    /// Those that the logic uses, as opposed to the bounds of types.
    thresholds: Constants,
    pub texts: Vec<Text>,
    /// What the logic matches or parses text against.
    pub formats: Vec<random::Pattern>,
    /// What the logic may count up to, and usual sequences of steps are too short to reach.
    pub capacities: Vec<usize>,
}

impl Dictionary {
    pub fn of(machine: &mut Machine, functions: &[FunctionId]) -> Dictionary {
        let program = machine.program();
        let (mut constants, mut thresholds) = (Constants::new(), Constants::new());
        let (mut formats, mut capacities) = (BTreeSet::new(), BTreeSet::new());
        for &id in functions.iter().filter(|&&id| program[id].kind != FunctionKind::Library) {
            let function = &program[id];
            for condition in &function.requires {
                collect(machine, id, &condition.holds, &mut constants);
            }
            for logic in function.body.iter().chain(function.ensures.iter().map(|condition| &condition.holds)) {
                collect(machine, id, logic, &mut thresholds);
                logic.walk(&mut |expr| {
                    formats.extend(format(machine, id, expr));
                    capacities.extend(length_limit(machine, id, expr).filter(|limit| CAPACITIES[1].contains(limit)));
                });
            }
        }
        constants.extend(thresholds.iter().cloned());
        let texts = constants.iter().filter(|(ty, _)| *ty == TypeId::STRING).map(|(_, text)| text.text().clone());
        let formats = formats
            .iter()
            .filter(|regex| pattern::is_usable(regex))
            .filter_map(|regex| random::Pattern::new(regex))
            .collect();
        let counts = thresholds.iter().filter(|(ty, _)| *ty == TypeId::INT).map(|(_, count)| count.word());
        capacities.extend(counts.filter(|count| CAPACITIES[0].contains(count)));
        let capacities = capacities.into_iter().map(|capacity| capacity as usize).collect();
        Dictionary { texts: texts.collect(), formats, capacities, constants, thresholds }
    }

    /// The constants as they might stand in bytes or text.
    pub fn tokens(&self) -> Vec<Vec<u8>> {
        let spellings = self.constants.iter().flat_map(|(ty, value)| match (*ty, value) {
            (_, Value::Text(text)) => vec![text.as_bytes().to_vec()],
            (TypeId::INT, &Value::Word(word)) => {
                let width = (word.unsigned_abs().max(1).ilog2() as usize / 8 + 1).next_power_of_two();
                vec![
                    word.to_le_bytes()[..width].into(),
                    word.to_be_bytes()[8 - width..].into(),
                    word.to_string().into(),
                ]
            }
            _ => Vec::new(),
        });
        spellings.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The distances worth putting between two numbers of a type.
    pub fn gaps(&self, ty: TypeId, shape: &Shape) -> Vec<Value> {
        if !matches!(shape, Shape::Word { .. } | Shape::Decimal { .. }) {
            return Vec::new();
        }
        let places = shape.places();
        let gaps = self.thresholds.iter().flat_map(|(of, value)| distances(*of, value, ty));
        gaps.flat_map(|gap| neighbours(ty, &gap, places)).collect::<BTreeSet<Value>>().into_iter().collect()
    }

    /// The values, or lengths, that a node should be sure to try.
    pub fn landmarks(&self, ty: TypeId, shape: &Shape) -> Vec<Value> {
        let (ty, range, ends) = match (shape, shape.lengths()) {
            (Shape::Word { bounds, .. } | Shape::Decimal { bounds, .. } | Shape::Float { bounds }, _) => {
                (ty, bounds.fixed, 2)
            }
            (_, Some((low, high))) if high <= shape.longest_tried() => (TypeId::INT, Range::Word(low, high), 2),
            // It has no upper edge to test.
            (_, Some((low, _))) => (TypeId::INT, Range::Word(low, LONGEST.max(low)), 1),
            _ => return Vec::new(),
        };
        let mut marks: Vec<Value> = self.constants.iter().filter_map(|(of, value)| converted(*of, value, ty)).collect();
        marks.extend(converted(TypeId::INT, &Value::Word(0), ty));
        let places = shape.places();
        marks.extend(range.ends().into_iter().take(ends));
        if shape.lengths().is_none() {
            marks.extend(customary(ty));
        }
        let around = marks.iter().flat_map(|mark| neighbours(ty, mark, places));
        let fits =
            |value: &Value| range.contains(value) && places.is_none_or(|places| value.decimal().places() <= places);
        around.filter(fits).collect::<BTreeSet<Value>>().into_iter().collect()
    }
}

/// The 50 of `items.len() > 50`.
fn length_limit<'p>(machine: &mut Machine<'p>, function: FunctionId, expr: &'p Expr) -> Option<i64> {
    let (program, ExprKind::Binary { op, left, right }) = (machine.program(), &expr.kind) else { return None };
    let is_length = |side| matches!(library_call(program, side), Some(("len" | "count", _)));
    let is_constant = |side: &Expr| match side.kind {
        ExprKind::Call { function, .. } => program[function].kind == FunctionKind::Constant,
        _ => is_literal(side),
    };
    let (_, limit) = [(left, right), (right, left)].into_iter().find(|(a, b)| is_length(a) && is_constant(b))?;
    (op.is_comparison() && limit.ty == TypeId::INT).then(|| Some(evaluate(machine, function, limit)?.word()))?
}

fn collect<'p>(machine: &mut Machine<'p>, function: FunctionId, root: &'p Expr, constants: &mut Constants) {
    root.walk(&mut |expr| match &expr.kind {
        ExprKind::Literal(literal) => constants.extend(literal_constant(literal)),
        ExprKind::Match { arms, .. } => arms.iter().for_each(|arm| pattern_constants(&arm.pattern, constants)),
        // Such as `date("2027-01-31")`, `days(30)` and `60 * 60`.
        ExprKind::Call { arguments, .. } if is_time(expr.ty) && arguments.iter().all(is_literal) => {
            constants.extend(evaluate(machine, function, expr).map(|value| (expr.ty, value)));
        }
        ExprKind::Binary { op, left, right } if !op.is_comparison() && is_literal(left) && is_literal(right) => {
            constants.extend(evaluate(machine, function, expr).map(|value| (expr.ty, value)));
        }
        _ => {}
    });
}

/// A regular expression for the text that this call accepts.
fn format<'p>(machine: &mut Machine<'p>, function: FunctionId, call: &'p Expr) -> Option<Text> {
    const DATE: &str = "(19|20)[0-9]{2}-(0[1-9]|1[0-2])-([0-2][0-9]|3[01])";
    Some(match library_call(machine.program(), call)? {
        ("matches", [_, regex]) if regex.free_locals().is_empty() => evaluate(machine, function, regex)?.text().clone(),
        ("parse_int", _) => "[-+]?[0-9]{1,19}".into(),
        ("parse_decimal" | "parse_float", _) => r"[-+]?[0-9]{0,6}(\.[0-9]{0,4})?([eE][-+]?[0-9])?".into(),
        ("parse_date", _) => DATE.into(),
        ("parse_instant", _) => {
            format!(r"{DATE}T[0-2][0-9](:[0-5][0-9]){{2}}(\.[0-9]{{3}})?(Z|[-+]0[0-9]:[03]0)").into()
        }
        ("parse_uuid", _) => "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}".into(),
        _ => return None,
    })
}

/// A constant as a distance between two values of a type. A bare number may count any unit of time.
fn distances(from: TypeId, value: &Value, between: TypeId) -> Vec<Value> {
    match (from, between) {
        (TypeId::INT, _) if value.word() == 0 => Vec::new(),
        (TypeId::INT, TypeId::DATE) | (TypeId::DURATION, TypeId::INSTANT | TypeId::DURATION) => vec![value.clone()],
        (TypeId::DURATION, TypeId::DATE) => vec![(value.word() / time::MICROS_PER_DAY).into()],
        (TypeId::INT, TypeId::INSTANT | TypeId::DURATION) => {
            UNITS_OF_TIME.iter().filter_map(|unit| unit.checked_mul(value.word())).map(Value::from).collect()
        }
        (TypeId::INT | TypeId::DECIMAL, TypeId::INT | TypeId::DECIMAL) => {
            Vec::from_iter(converted(from, value, between))
        }
        _ => Vec::new(),
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(_))
}

fn is_time(ty: TypeId) -> bool {
    matches!(ty, TypeId::DATE | TypeId::INSTANT | TypeId::DURATION)
}

fn literal_constant(literal: &Literal) -> Option<(TypeId, Value)> {
    match literal {
        Literal::Unit | Literal::Bool(_) => None,
        Literal::Int(int) => Some((TypeId::INT, (*int).into())),
        Literal::Decimal(decimal) => Some((TypeId::DECIMAL, (*decimal).into())),
        Literal::Float(float) => Some((TypeId::FLOAT, (*float).into())),
        Literal::String(text) => Some((TypeId::STRING, text.clone().into())),
    }
}

fn pattern_constants(pattern: &Pattern, constants: &mut Constants) {
    match pattern {
        Pattern::Literal(literal) => constants.extend(literal_constant(literal)),
        Pattern::Range { low, high } => constants.extend([low, high].map(|&end| (TypeId::INT, end.into()))),
        Pattern::Construct { fields: parts, .. } | Pattern::List { items: parts, .. } | Pattern::Or(parts) => {
            parts.iter().for_each(|part| pattern_constants(part, constants));
        }
        Pattern::Wildcard | Pattern::Bind(_) => {}
    }
}

/// A constant as a value of another type, where that makes sense.
fn converted(from: TypeId, value: &Value, to: TypeId) -> Option<Value> {
    match (from, to) {
        _ if from == to => Some(value.clone()),
        (TypeId::INT, TypeId::DECIMAL) => Some(Decimal::from(value.word()).into()),
        (TypeId::INT, TypeId::FLOAT) => Some((value.word() as f64).into()),
        (TypeId::INT, _) if value.word() == 0 => Some(value.clone()),
        (TypeId::DECIMAL, TypeId::INT) => {
            i64::try_from(value.decimal().round(0, troth_library::Rounding::Floor).units()).ok().map(Value::from)
        }
        (TypeId::DATE, TypeId::INSTANT) => Some((value.word() * time::MICROS_PER_DAY).into()),
        _ => None,
    }
}

/// Values that trouble programs whatever their constants.
fn customary(ty: TypeId) -> Vec<Value> {
    match ty {
        TypeId::INT => WIDTHS.iter().flat_map(|width| [1i64 << width, -(1 << width)]).map(Value::from).collect(),
        TypeId::FLOAT => [0.1, 0.5, 1.0, -1.0, f64::MIN_POSITIVE, 9_007_199_254_740_992.0].map(Value::from).into(),
        TypeId::DATE | TypeId::INSTANT => {
            DAYS.iter().filter_map(|day| converted(TypeId::DATE, &time::parse_date(day)?.into(), ty)).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn neighbours(ty: TypeId, mark: &Value, places: Option<u32>) -> Vec<Value> {
    match *mark {
        Value::Float(float) => [float.next_down(), float, float.next_up()].map(Value::from).into(),
        Value::Decimal(decimal) => {
            let step = Decimal::new(1, places.unwrap_or(decimal.places().max(2))).unwrap_or(Decimal::ZERO);
            [decimal.minus(step), Ok(decimal), decimal.plus(step)].into_iter().flatten().map(Value::from).collect()
        }
        _ => {
            let steps: &[i64] = if ty == TypeId::INSTANT || ty == TypeId::DURATION {
                &[-1_000_000, -1000, 0, 1000, 1_000_000]
            } else {
                &[-1, 0, 1]
            };
            steps.iter().filter_map(|&step| mark.word().checked_add(step)).map(Value::from).collect()
        }
    }
}
