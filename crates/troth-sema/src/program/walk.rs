//! Ways to look through expressions.

use super::{Arm, Expr, ExprKind, Function, LocalId, Pattern, Rule};

/// The body of both `each_child` and `each_child_mut`, which differ only in how they borrow.
macro_rules! visit_children {
    ($expr:ident, $visit:ident $(, $mutable:tt)?) => {{
        use ExprKind::*;
        match &$($mutable)? $expr.kind {
            Literal(_) | Local(_) | Break | Continue => {}
            Unary { operand: only, .. }
            | Lambda { body: only, .. }
            | Field { of: only, .. }
            | Let { value: only, .. }
            | Validate(only)
            | Return(only)
            | Assume(only)
            | Faults(only)
            | Fail(only) => $visit(only),
            Require(condition) => $visit(&$($mutable)? condition.holds),
            Binary { left: first, right: second, .. }
            | Index { of: first, index: second }
            | Assign { place: first, value: second }
            | While { condition: first, body: second }
            | For { list: first, body: second, .. } => [first, second].into_iter().for_each(|child| $visit(child)),
            Within { value: first, low: second, high: third, .. }
            | ForRange { low: first, high: second, body: third, .. } => {
                [first, second, third].into_iter().for_each(|child| $visit(child));
            }
            Interpolate(all)
            | Call { arguments: all, .. }
            | Native { arguments: all, .. }
            | State { arguments: all, .. }
            | Construct { fields: all, .. }
            | List(all)
            | Block(all)
            | MatchedRule { arguments: all, .. } => all.into_iter().for_each($visit),
            Apply { callee, arguments } => [&$($mutable)? **callee].into_iter().chain(arguments).for_each($visit),
            If { condition, then, otherwise } => {
                [condition, then].into_iter().chain(otherwise).for_each(|child| $visit(child));
            }
            Assert { condition, message } => [condition].into_iter().chain(message).for_each(|child| $visit(child)),
            Match { subject, arms } => {
                $visit(subject);
                arms.into_iter().flat_map(|Arm { guard, value, .. }| guard.into_iter().chain([value])).for_each($visit);
            }
            Rules(rules) => {
                rules.into_iter().flat_map(|Rule { when, then, .. }| when.into_iter().chain([then])).for_each($visit);
            }
        }
    }};
}

impl Expr {
    /// Calls `visit` on each direct subexpression, in the order of evaluation.
    pub fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit_children!(self, visit);
    }

    /// Like [`Expr::each_child`], to change them.
    pub fn each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit_children!(self, visit, mut);
    }

    /// Calls `visit` on this expression and everything in it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    /// Whether it may leave its function early, so that the rest of it need not run.
    pub fn returns(&self) -> bool {
        let mut found = matches!(self.kind, ExprKind::Return(_));
        if !matches!(self.kind, ExprKind::Lambda { .. }) {
            self.each_child(&mut |child| found = found || child.returns());
        }
        found
    }

    /// The locals that this expression uses but does not bind, in the order of first use.
    pub fn free_locals(&self) -> Vec<LocalId> {
        let (mut bound, mut free) = (Vec::new(), Vec::new());
        self.walk(&mut |expr| match &expr.kind {
            ExprKind::Local(local) if !bound.contains(local) && !free.contains(local) => free.push(*local),
            ExprKind::Lambda { parameters, .. } => bound.extend(parameters),
            ExprKind::For { item, .. } | ExprKind::ForRange { item, .. } => bound.push(*item),
            ExprKind::Let { pattern, .. } => pattern.each_local(&mut |local| bound.push(local)),
            ExprKind::Match { arms, .. } => {
                arms.iter().for_each(|arm| arm.pattern.each_local(&mut |local| bound.push(local)));
            }
            _ => {}
        });
        free
    }
}

impl Pattern {
    /// Calls `visit` on each local that the pattern binds.
    pub fn each_local(&self, visit: &mut dyn FnMut(LocalId)) {
        match self {
            Pattern::Wildcard | Pattern::Literal(_) | Pattern::Range { .. } => {}
            Pattern::Bind(local) => visit(*local),
            Pattern::Construct { fields, .. } => fields.iter().for_each(|field| field.each_local(visit)),
            Pattern::List { items, rest } => {
                items.iter().chain(rest.as_deref()).for_each(|item| item.each_local(visit))
            }
            Pattern::Or(alternatives) => alternatives.iter().take(1).for_each(|first| first.each_local(visit)),
        }
    }
}

impl Function {
    /// Calls `visit` on every expression in the conditions and the body.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        let conditions = self.requires.iter().chain(&self.ensures).map(|condition| &condition.holds);
        conditions.chain(&self.body).for_each(|expr| expr.walk(visit));
    }
}
