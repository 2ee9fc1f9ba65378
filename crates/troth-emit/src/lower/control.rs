//! Statements, and the expressions that choose between blocks.

use troth_sema::program::{self as sema, BinaryOp, ExprKind, Rule, TypeId};

use super::{Flavor, Lowerer};
use crate::code::{Block, Expr, Form, Kind, Statement, Type, VariableId};

/// Where a value goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sink {
    Discard,
    Assign(VariableId),
    Return,
}

impl<'p> Lowerer<'p> {
    pub(super) fn run(&mut self, expr: &'p sema::Expr, sink: Sink) -> Option<()> {
        let gives_rule_name = self.frame.flavor == Flavor::RuleName && matches!(expr.kind, ExprKind::Rules(_));
        if sink != Sink::Discard && expr.ty == TypeId::UNIT && !gives_rule_name {
            self.run(expr, Sink::Discard)?;
            return self.deliver(Expr::UNIT, sink);
        }
        match &expr.kind {
            ExprKind::Block(all) => {
                let Some((last, leading)) = all.split_last() else { return Some(()) };
                leading.iter().try_for_each(|statement| self.run(statement, Sink::Discard))?;
                self.run(last, sink)?;
            }
            ExprKind::Let { pattern, value } => {
                let value = self.borrowed(value)?;
                self.destructure(pattern, value)?;
            }
            ExprKind::Assign { place, value } => self.assign(place, value)?,
            ExprKind::Require(condition) => self.require(condition)?,
            ExprKind::Validate(record) => {
                let record = self.borrowed(record)?;
                let record = self.reusable("changed", record);
                let rebuilt = self.construct(&record.ty, 0, self.all_parts(&record, 0));
                self.discard(rebuilt);
            }
            ExprKind::If { condition, then, otherwise } => {
                let condition = self.value(condition)?;
                let then = self.block(|this| this.run(then, sink));
                let otherwise = self.block(|this| otherwise.as_ref().map(|otherwise| this.run(otherwise, sink)));
                self.branch(condition, then, otherwise)?;
            }
            ExprKind::Match { subject, arms } => self.matching(subject, arms, sink)?,
            ExprKind::Rules(rules) => self.rules(rules, sink)?,
            ExprKind::While { condition, body } => self.repeat_while(condition, body)?,
            ExprKind::For { item, list, body } => {
                let mut list = self.value(list)?;
                if matches!(list.kind, Kind::Collection(_)) {
                    list = self.hold("items", list);
                }
                let (item, body) = (self.declare(*item), self.block(|this| this.run(body, Sink::Discard)));
                self.push(Statement::For(item, list, body));
            }
            ExprKind::ForRange { item, low, high, inclusive, body } => {
                let [low, high] = self.some_operands([low, high])?;
                let (low, high) = (if *inclusive { self.hold("start", low) } else { low }, self.hold("end", high));
                let item = self.declare(*item);
                self.frame.variables[item].is_reassigned = true;
                let body = self.block(|this| this.run(body, Sink::Discard));
                self.push(Statement::Count { item, low, high, inclusive: *inclusive, body });
            }
            ExprKind::Break => self.push(Statement::Break),
            ExprKind::Continue => self.push(Statement::Continue),
            ExprKind::Return(value) => self.run(value, Sink::Return)?,
            ExprKind::Fail(message) => {
                let message = self.value(message)?;
                self.fault(message)?
            }
            ExprKind::Assert { condition, message } => {
                let (text, holds) = (self.source_text(condition.span), self.value(condition)?);
                self.when(holds.negated(), |this| {
                    let message = message.as_ref().map_or(Some(Expr::text(text)), |message| this.value(message));
                    this.frame.out.extend(message.map(|message| Statement::Throw("BrokenPromise", message)));
                })?;
            }
            ExprKind::Assume(_) => unreachable!("only a check may assume"),
            _ => {
                let value = self.borrowed(expr)?;
                self.deliver(value, sink)?;
            }
        }
        self.goes_on()
    }

    fn deliver(&mut self, value: Expr, sink: Sink) -> Option<()> {
        match sink {
            Sink::Discard => self.discard(value),
            Sink::Assign(id) => {
                let value = self.kept(value);
                self.push(Statement::Assign(id, value));
            }
            Sink::Return => self.leave(value)?,
        }
        Some(())
    }

    fn rules(&mut self, rules: &'p [Rule], sink: Sink) -> Option<()> {
        let Some((rule, later)) = rules.split_first() else {
            return self.fault(Expr::text(format!("no rule of `{}` matches", self.written().name)));
        };
        let applies = rule.when.as_ref().map_or(Some(Expr::bool(true)), |when| self.value(when))?;
        let then = self.block(|this| {
            if this.frame.flavor == Flavor::RuleName {
                return this.deliver(Expr::text(rule.name.clone()), sink);
            }
            rule.when.as_ref().inspect(|_| this.push(Statement::Comment(format!("Rule: {}", rule.name).into())));
            this.run(&rule.then, sink)
        });
        let otherwise = self.block(|this| this.rules(later, sink));
        self.branch(applies, then, otherwise)
    }

    fn repeat_while(&mut self, condition: &'p sema::Expr, body: &'p sema::Expr) -> Option<()> {
        let (holds, before) = self.nested(|this| this.value(condition));
        // Java calls code unreachable where a loop's condition is constant.
        let mut varies = false;
        holds.iter().for_each(|holds| holds.walk(&mut |part| varies |= matches!(part.kind, Kind::Variable(_))));
        let (head, test) = if before.is_empty() && varies { (holds, Some(Expr::bool(true))) } else { (None, holds) };
        let body = self.block(|this| {
            this.frame.out.extend(before);
            this.when(test?.negated(), |this| this.push(Statement::Break))?;
            this.run(body, Sink::Discard)
        });
        self.push(Statement::While(head, body));
        self.goes_on()
    }

    /// The value of an `if`, a `match` or a decision's rules.
    pub(super) fn chosen(&mut self, expr: &'p sema::Expr, ty: Type) -> Option<Expr> {
        let result = self.variable("result", ty);
        let (ends, mut statements) = self.nested(|this| this.run(expr, Sink::Assign(result)));
        let direct = statements.last().and_then(|last| self.as_expression(last, result));
        match direct {
            Some(_) => _ = statements.pop(),
            None if ends.is_some() => self.push(Statement::Let(result, None)),
            None => {}
        }
        self.frame.out.extend(statements);
        self.frame.variables[result].is_reassigned = true;
        ends.map(|()| direct.unwrap_or_else(|| self.read(result)))
    }

    /// What the statement assigns to `result`, if it does nothing else and the target can say so in an expression.
    fn as_expression(&self, statement: &Statement, result: VariableId) -> Option<Expr> {
        let only = |block: &Block| if let [only] = &block[..] { self.as_expression(only, result) } else { None };
        let (condition, then, otherwise) = match statement {
            Statement::Assign(id, value) if *id == result => return Some(value.clone()),
            Statement::If(condition, then, otherwise) => (condition.clone(), only(then)?, only(otherwise)?),
            _ => return None,
        };
        // Type checkers disagree on the type of a choice between variants.
        let is_mixed = |ty: &Type| {
            matches!(ty, Type::Option(_)) || matches!(self.unit.form(ty), Some(Form::Union | Form::Function(_)))
        };
        let ty = then.ty.clone();
        match (then.truth(), otherwise.truth()) {
            (Some(true), _) => Some(condition.logic(BinaryOp::Or, otherwise)),
            (Some(false), _) => Some(condition.negated().and(otherwise)),
            (_, Some(true)) => Some(condition.negated().logic(BinaryOp::Or, then)),
            (_, Some(false)) => Some(condition.and(then)),
            _ if !self.dialect.has_conditional || self.unit.holds(&ty, is_mixed) => None,
            _ => Some(Kind::Conditional([condition, then, otherwise].into()).of(ty)),
        }
    }

    /// `left and right`, or with `or`, where the right side may need statements.
    pub(super) fn short_circuit(
        &mut self,
        left: Expr,
        op: BinaryOp,
        right: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Option<Expr> {
        let settling = op == BinaryOp::Or;
        if let Some(truth) = left.truth() {
            return if truth == settling { Some(left) } else { right(self) };
        }
        let (right, mut statements) = self.nested(right);
        if statements.is_empty() {
            return Some(left.logic(op, right?));
        }
        let holds = self.named_value("holds", Expr::bool(settling));
        self.frame.variables[holds].is_reassigned = true;
        statements.extend(right.map(|right| Statement::Assign(holds, right)));
        self.branch(if settling { left.negated() } else { left }, statements, Block::new())?;
        Some(self.read(holds))
    }
}
