//! A boolean decision as a tree of conditions.

use troth_runtime::Turn;
use troth_sema::program::{BinaryOp, Expr, ExprKind, UnaryOp};
use troth_syntax::Span;

pub(super) struct Formula<'p> {
    pub expr: &'p Expr,
    /// From left to right.
    pub conditions: Vec<&'p Expr>,
}

/// One way in which a decision was made.
#[derive(Clone)]
pub(super) struct Way {
    /// `None` for a condition that did not run.
    pub values: Vec<Option<bool>>,
    pub outcome: bool,
    /// The conditions that the others did not mask: had one been otherwise, the outcome could have been too.
    pub deciders: Vec<usize>,
    pub witness: u32,
}

enum Shape<'p> {
    Not(&'p Expr),
    /// Where `left` is `settling`, the whole is `settled`. Otherwise it is `right`.
    Join {
        left: &'p Expr,
        settling: bool,
        settled: bool,
        right: &'p Expr,
    },
    Condition,
}

fn shape(expr: &Expr) -> Shape<'_> {
    match &expr.kind {
        ExprKind::Unary { op: UnaryOp::Not, operand } => Shape::Not(operand),
        ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right } => {
            Shape::Join { left, settling: *op == BinaryOp::Or, settled: *op != BinaryOp::And, right }
        }
        _ => Shape::Condition,
    }
}

/// Whether an expression is a decision wherever it stands.
pub(super) fn is_decision(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary { op, .. } if op.is_comparison() => true,
        ExprKind::Within { .. } => true,
        _ => !matches!(shape(expr), Shape::Condition),
    }
}

impl<'p> Formula<'p> {
    pub fn of(expr: &'p Expr) -> Formula<'p> {
        let (mut conditions, mut pending) = (Vec::new(), vec![expr]);
        while let Some(part) = pending.pop() {
            match shape(part) {
                Shape::Not(operand) => pending.push(operand),
                Shape::Join { left, right, .. } => pending.extend([right, left]),
                Shape::Condition => conditions.push(part),
            }
        }
        Formula { expr, conditions }
    }

    /// The ways that a machine saw, from the decision's first turn. One that a fault cut short is no way.
    pub fn ways(&self, turns: &[Turn], first: u32) -> Vec<Way> {
        let (mut ways, mut path, mut pending) = (Vec::new(), Vec::new(), vec![(first, 0, None)]);
        while let Some((turn, depth, step)) = pending.pop() {
            path.truncate(depth);
            path.extend(step.map(|(truth, _)| truth));
            let Turn { next, witnesses } = turns[turn as usize];
            let taken = [true, false].into_iter().filter(|&truth| next[usize::from(truth)] != 0);
            pending.extend(
                taken.map(|truth| (next[usize::from(truth)], path.len(), Some((truth, witnesses[usize::from(truth)])))),
            );
            if let (Some((_, witness)), [0, 0]) = (step, next) {
                let mut way =
                    Way { values: vec![None; self.conditions.len()], outcome: false, deciders: Vec::new(), witness };
                if let Some(outcome) = self.replay(self.expr, &mut path.iter().copied(), &mut 0, &mut way) {
                    ways.push(Way { outcome, ..way });
                }
            }
        }
        ways
    }

    /// `next` is no later than the first condition of `expr`.
    fn replay(
        &self,
        expr: &Expr,
        path: &mut impl Iterator<Item = bool>,
        next: &mut usize,
        way: &mut Way,
    ) -> Option<bool> {
        match shape(expr) {
            Shape::Not(operand) => self.replay(operand, path, next, way).map(|truth| !truth),
            Shape::Join { left, settling, settled, right } => {
                let start = way.deciders.len();
                if self.replay(left, path, next, way)? == settling {
                    return Some(settled);
                }
                let middle = way.deciders.len();
                let outcome = self.replay(right, path, next, way)?;
                if outcome == settled {
                    way.deciders.drain(start..middle);
                }
                Some(outcome)
            }
            Shape::Condition => {
                *next += self.conditions[*next..].iter().position(|&condition| std::ptr::eq(condition, expr))?;
                way.deciders.push(*next);
                way.values[*next] = path.next();
                way.values[*next]
            }
        }
    }

    /// The values that parts of the decision must have for a condition to decide it with this value.
    pub fn demands(&self, condition: usize, value: bool) -> Vec<(Span, bool)> {
        let mut demands = vec![(self.conditions[condition].span, value)];
        unmask(self.expr, self.conditions[condition], value, &mut demands);
        demands
    }
}

/// If `expr` holds `condition`, gives the value that it then has.
fn unmask(expr: &Expr, condition: &Expr, value: bool, demands: &mut Vec<(Span, bool)>) -> Option<bool> {
    match shape(expr) {
        Shape::Not(operand) => unmask(operand, condition, value, demands).map(|truth| !truth),
        Shape::Join { left, settling, settled, right } => match unmask(left, condition, value, demands) {
            Some(truth) if truth == settling => Some(settled),
            Some(_) => {
                demands.push((right.span, !settled));
                Some(!settled)
            }
            None => unmask(right, condition, value, demands),
        },
        Shape::Condition => std::ptr::eq(expr, condition).then_some(value),
    }
}
