//! How far a generated number goes on a side that its conditions leave open.

use troth_syntax::Span;
use troth_syntax::tree::Operator;

use super::condition::Term;
use crate::kit::{Parsed, unsupported, with_help};

/// A number that has no bound on one side reaches this far.
const REACH: f64 = 1000.0;

/// Whether a condition bounds the variable from below, and from above.
type Sides = [bool; 2];

pub struct Bounds<'a> {
    variable: &'a str,
    closed: Sides,
    /// For an open side. They take in every number that the variable is compared with.
    lowest: f64,
    highest: f64,
    /// A comparison that may bound the variable, though it is not plain where.
    unclear: Option<Span>,
}

impl<'a> Bounds<'a> {
    pub fn of(variable: &'a str) -> Self {
        Bounds { variable, closed: [false; 2], lowest: 0.0, highest: REACH, unclear: None }
    }

    pub fn note(&mut self, condition: &Term) {
        let [low, high] = self.sides(condition, true);
        self.closed = [self.closed[0] || low, self.closed[1] || high];
    }

    /// The conditions that close the open sides.
    pub fn missing(&self) -> Parsed<impl Iterator<Item = (Operator, i64)>> {
        if let Some(span) = self.unclear.filter(|_| self.closed != [true; 2]) {
            let help = format!("write it as `{0} >= low and {0} <= high`, or add that", self.variable);
            return Err(with_help(unsupported(span, "this bound"), help));
        }
        let all =
            [(Operator::GreaterEqual, self.lowest.floor() as i64), (Operator::LessEqual, self.highest.ceil() as i64)];
        Ok(all.into_iter().zip(self.closed).filter(|(_, is_closed)| !is_closed).map(|(bound, _)| bound))
    }

    /// Of the values for which the term is `truth`.
    fn sides(&mut self, term: &Term, truth: bool) -> Sides {
        match *term {
            Term::Not(operand, _) => self.sides(operand, !truth),
            Term::Binary(operator @ (Operator::And | Operator::Or), left, right, _) => {
                let (left, right) = (self.sides(left, truth), self.sides(right, truth));
                let both_hold = (operator == Operator::And) == truth;
                [0, 1].map(|side| if both_hold { left[side] || right[side] } else { left[side] && right[side] })
            }
            Term::In(item, options, _) if truth && self.is_it(item) => {
                options.iter().for_each(|option| self.widen(option, [true; 2]));
                [true; 2]
            }
            Term::Binary(operator, left, right, span) => {
                let [low, high] = match operator {
                    Operator::Equal | Operator::NotEqual => [(operator == Operator::Equal) == truth; 2],
                    Operator::Greater | Operator::GreaterEqual => [truth, !truth],
                    Operator::Less | Operator::LessEqual => [!truth, truth],
                    _ => return [false; 2],
                };
                let (other, sides) = if self.is_it(left) { (right, [low, high]) } else { (left, [high, low]) };
                if (self.is_it(left) || self.is_it(right)) && !self.moves(other) {
                    self.widen(other, sides);
                    return sides;
                }
                if low != high && (self.moves(left) || self.moves(right)) {
                    self.unclear = Some(span);
                }
                [false; 2]
            }
            _ => [false; 2],
        }
    }

    fn widen(&mut self, bound: &Term, sides: Sides) {
        let Some(bound) = number(bound).filter(|_| sides != [false; 2]) else { return };
        self.lowest = self.lowest.min(if !sides[0] && bound <= 0.0 { bound - REACH } else { bound });
        self.highest = self.highest.max(if !sides[1] && bound >= REACH { bound + REACH } else { bound });
    }

    fn is_it(&self, term: &Term) -> bool {
        matches!(term, Term::Name(name) if name.text == self.variable)
    }

    /// Whether the term grows or shrinks with the variable. A remainder only goes round.
    fn moves(&self, term: &Term) -> bool {
        match *term {
            Term::Negate(operand, _) => self.moves(operand),
            Term::Binary(Operator::Remainder, ..) => false,
            Term::Binary(_, left, right, _) => self.moves(left) || self.moves(right),
            _ => self.is_it(term),
        }
    }
}

fn number(term: &Term) -> Option<f64> {
    match term {
        Term::Literal(literal) => literal.text.parse().ok(),
        Term::Negate(operand, _) => number(operand).map(|size| -size),
        _ => None,
    }
}
