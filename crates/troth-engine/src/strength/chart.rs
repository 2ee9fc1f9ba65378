//! The statements, branches and decisions of some functions, each with its probe.

use troth_runtime::Watchlist;
use troth_sema::program::{Expr, ExprKind, FunctionId, Literal, Program};
use troth_syntax::Span;

use super::formula::{Formula, is_decision};

#[derive(Default)]
pub(super) struct Chart<'p> {
    pub watchlist: Watchlist,
    pub functions: Vec<FunctionId>,
    /// Each statement and condition, at the index of its mark.
    pub marks: Vec<(FunctionId, Span)>,
    /// At the index of their first turns.
    pub decisions: Vec<Decision<'p>>,
    /// Each `match`, with the marks of its arms.
    pub matches: Vec<(Span, Vec<u32>)>,
}

pub(super) struct Decision<'p> {
    pub function: FunctionId,
    pub formula: Formula<'p>,
    pub role: Role<'p>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role<'p> {
    Value,
    /// Of an `if`, a `while` or an arm.
    Branch,
    Rule(&'p str),
}

/// Assertions and refinements say what must hold of the logic. They are no part of it.
pub(super) fn is_logic(expr: &Expr) -> bool {
    !matches!(expr.kind, ExprKind::Assert { .. } | ExprKind::Require(_) | ExprKind::Validate(_))
}

impl<'p> Chart<'p> {
    pub fn of(program: &'p Program, functions: Vec<FunctionId>) -> Chart<'p> {
        let mut chart = Chart::default();
        for &function in &functions {
            program[function].body.iter().for_each(|body| chart.statement(function, body));
        }
        Chart { functions, ..chart }
    }

    fn mark(&mut self, function: FunctionId, expr: &Expr) -> u32 {
        let mark = self.watchlist.mark(expr);
        self.marks.extend((mark as usize == self.marks.len()).then_some((function, expr.span)));
        mark
    }

    /// A block starts where its first statement does.
    fn statement(&mut self, function: FunctionId, expr: &'p Expr) {
        if !matches!(&expr.kind, ExprKind::Block(_) | ExprKind::Rules(_)) {
            self.mark(function, expr);
        }
        self.visit(function, expr);
    }

    fn decision(&mut self, function: FunctionId, expr: &'p Expr, role: Role<'p>) {
        let (formula, place) = (Formula::of(expr), self.decisions.len());
        let conditions = formula.conditions.clone();
        assert_eq!(self.watchlist.decision(expr, conditions.iter().copied()) as usize, place);
        self.decisions.push(Decision { function, formula, role });
        self.mark(function, expr);
        for condition in conditions {
            self.mark(function, condition);
            self.look_inside(function, condition);
        }
    }

    fn visit(&mut self, function: FunctionId, expr: &'p Expr) {
        if is_decision(expr) {
            self.decision(function, expr, Role::Value);
        } else if is_logic(expr) {
            self.look_inside(function, expr);
        }
    }

    fn look_inside(&mut self, function: FunctionId, expr: &'p Expr) {
        match &expr.kind {
            ExprKind::Block(body) => body.iter().for_each(|statement| self.statement(function, statement)),
            ExprKind::If { condition, then, otherwise } => {
                self.decision(function, condition, Role::Branch);
                [then].into_iter().chain(otherwise).for_each(|branch| self.statement(function, branch));
            }
            ExprKind::While { condition, body } => {
                if !matches!(condition.kind, ExprKind::Literal(Literal::Bool(true))) {
                    self.decision(function, condition, Role::Branch);
                }
                self.statement(function, body);
            }
            ExprKind::Rules(rules) => {
                for rule in rules {
                    rule.when.iter().for_each(|when| self.decision(function, when, Role::Rule(&rule.name)));
                    self.statement(function, &rule.then);
                }
            }
            ExprKind::Match { subject, arms } => {
                self.visit(function, subject);
                let marks = arms.iter().map(|arm| {
                    arm.guard.iter().for_each(|guard| self.decision(function, guard, Role::Branch));
                    self.visit(function, &arm.value);
                    self.mark(function, &arm.value)
                });
                let marks = marks.collect();
                self.matches.push((expr.span, marks));
            }
            ExprKind::Lambda { body, .. } => self.statement(function, body),
            _ => expr.each_child(&mut |child| self.visit(function, child)),
        }
    }
}
