//! One rule for each kind of expression.

use std::rc::Rc;

use troth_library::{Native, Value};
use troth_sema::program::{
    BinaryOp, Condition, ConditionKind, Counting, Expr, ExprKind, Literal, LocalId, Rule, TypeId, UnaryOp,
};

use super::control::Target;
use super::sequence::Sequence;
use super::symbol::Closure;
use super::{Encoder, Flow, Site, Stop, Symbol};
use crate::term::{Constant, Op, Sort, Term};

impl<'a> Encoder<'a> {
    pub(super) fn bind(&mut self, local: LocalId, value: Symbol<'a>) {
        self.frame.locals[local.0 as usize] = Some(value);
    }

    pub(super) fn local(&self, local: LocalId) -> Symbol<'a> {
        self.frame.locals[local.0 as usize].clone().expect("a local is bound before it is read")
    }

    pub(super) fn evaluate(&mut self, expr: &'a Expr) -> Flow<'a> {
        self.spend(1)?;
        let value = self.value(expr)?;
        if expr.ty == TypeId::BOOL {
            self.see_value(expr, value.term());
        }
        // A statement's branches may end in values of any types.
        if expr.ty == TypeId::UNIT { self.unit() } else { Some(value) }
    }

    /// Like `evaluate`, for a branch of `whole`.
    pub(super) fn evaluate_as(&mut self, whole: TypeId, expr: &'a Expr) -> Flow<'a> {
        let value = self.evaluate(expr)?;
        if whole == TypeId::UNIT { self.unit() } else { Some(value) }
    }

    pub(super) fn term(&mut self, expr: &'a Expr) -> Option<Term<'a>> {
        Some(self.evaluate(expr)?.term())
    }

    /// The condition of a branch, a loop or a rule.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Option<Term<'a>> {
        let truth = self.term(expr)?;
        Some(self.see(Site::of(expr, 2), truth, None))
    }

    pub(super) fn each(&mut self, exprs: &'a [Expr]) -> Option<Vec<Symbol<'a>>> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn value(&mut self, expr: &'a Expr) -> Flow<'a> {
        let terms = self.terms;
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Local(local) => Some(self.local(*local)),
            ExprKind::Unary { op: UnaryOp::Not, operand } => Some((!self.term(operand)?).into()),
            ExprKind::Unary { op: UnaryOp::Negate, operand } => {
                self.evaluate(operand).and_then(|value| self.negated(&value))
            }
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right } => {
                let left = self.term(left)?;
                let goes_on = if *op == BinaryOp::Or { !left } else { left };
                if self.implication.is_some_and(|asserted| std::ptr::eq(asserted, expr)) {
                    self.exercised = self.exercised | (self.reached() & left);
                }
                self.branch(goes_on, |this| this.evaluate(right), |_| Some(terms.truth(*op != BinaryOp::And).into()))
            }
            ExprKind::Binary { op, left, right } => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                if op.is_comparison() {
                    return Some(self.compare(Site::of(expr, 0), *op, &left, &right).into());
                }
                self.arithmetic(*op, &left, &right)
            }
            ExprKind::Within { value, low, high, inclusive } => {
                let (value, low, high) = (self.evaluate(value)?, self.evaluate(low)?, self.evaluate(high)?);
                let from = self.compare(Site::of(expr, 0), BinaryOp::GreaterOrEqual, &value, &low);
                let op = if *inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less };
                Some((from & self.compare(Site::of(expr, 1), op, &value, &high)).into())
            }
            ExprKind::Interpolate(parts) => {
                let text = parts.iter().try_fold(terms.text(""), |text, part| {
                    let value = self.evaluate(part)?;
                    Some(text.binary(Op::Concat, self.shown(part.ty, &value)))
                });
                text.map(Symbol::from)
            }
            ExprKind::Call { function, arguments } => self.call(*function, arguments),
            ExprKind::MatchedRule { decision, arguments } => self.matched_rule(*decision, arguments),
            ExprKind::Native { native, arguments } => self.with_arguments(
                arguments,
                |at| at == 0 && native.changes_receiver(),
                |this, values| this.native(*native, arguments, values, expr.ty),
            ),
            ExprKind::Apply { callee, arguments } => {
                let (Symbol::Function(closures), arguments) = (self.evaluate(callee)?, self.each(arguments)?) else {
                    unreachable!("only a function is applied")
                };
                self.apply(&closures, &arguments, expr.ty)
            }
            ExprKind::Lambda { .. } => {
                let (function, in_contract) = (self.frame.function, self.frame.in_contract);
                let closure = Closure { lambda: expr, function, locals: self.frame.locals.clone(), in_contract };
                Some(Symbol::Function([(terms.truth(true), Rc::new(closure))].into()))
            }
            ExprKind::Construct { variant, fields } => {
                let fields = self.each(fields)?;
                self.validate(expr.ty, *variant, &fields)?;
                Some(Symbol::construct(terms, *variant, fields))
            }
            ExprKind::List(items) => Some(Sequence::of(terms, self.each(items)?).into()),
            ExprKind::Field { of, index } => Some(self.evaluate(of)?.field(*index).clone()),
            ExprKind::Index { of, index } => {
                let (whole, index) = (self.evaluate(of)?, self.evaluate(index)?);
                self.index(of.ty, &whole, &index)
            }
            ExprKind::Block(body) => body.iter().try_fold(self.unit()?, |_, statement| self.evaluate(statement)),
            ExprKind::If { condition, then, otherwise } => {
                let condition = self.condition(condition)?;
                let Some(otherwise) = otherwise else { return self.when(condition, |this| this.evaluate(then)) };
                self.branch(
                    condition,
                    |this| this.evaluate_as(expr.ty, then),
                    |this| this.evaluate_as(expr.ty, otherwise),
                )
            }
            ExprKind::Match { subject, arms } => {
                self.evaluate(subject).and_then(|value| self.arms(&value, arms, expr.ty))
            }
            ExprKind::Rules(rules) => self.rules(rules, &|this, rule| this.evaluate_as(expr.ty, &rule.then)),
            ExprKind::Faults(operand) => {
                let locals = self.frame.locals.clone();
                let (_, stops) = self.attempt(|this| this.evaluate(operand));
                self.frame.locals = locals;
                for (stop, before, here) in stops.each.iter().filter(|(stop, ..)| *stop != Stop::Fault) {
                    self.stop_if(stop.clone(), *before & *here)?;
                }
                Some(stops.any(|stop| *stop == Stop::Fault).into())
            }
            ExprKind::State { .. } => self.give_up(crate::USES_STATE),
            _ => self.statement(expr).and_then(|()| self.unit()),
        }
    }

    fn statement(&mut self, expr: &'a Expr) -> Option<()> {
        match &expr.kind {
            ExprKind::Let { pattern, value } => self
                .evaluate(value)
                .and_then(|value| self.matches(pattern, &value))
                .filter(|matched| !matched.is(false))
                .map(drop),
            ExprKind::Assign { place, value } => {
                let (place, value) = (self.place(place)?, self.evaluate(value)?);
                self.store(&place, value)
            }
            ExprKind::Require(condition) => self.require(condition),
            ExprKind::Validate(record) => {
                let value = self.evaluate(record)?;
                self.validate(record.ty, 0, value.data().fields_of(0).unwrap_or_default())
            }
            ExprKind::While { condition, body } => self.while_loop(condition, body).map(drop),
            ExprKind::For { item, list, body } => {
                self.evaluate(list).and_then(|list| self.for_each(*item, &list, body)).map(drop)
            }
            ExprKind::ForRange { item, low, high, inclusive, body } => {
                let (low, high) = (self.term(low)?, self.term(high)?);
                self.for_range(*item, low, high + u8::from(*inclusive), body).map(drop)
            }
            ExprKind::Break => self.jump(Target::Break, self.unit()?).map(drop),
            ExprKind::Continue => self.jump(Target::Continue, self.unit()?).map(drop),
            ExprKind::Return(value) => {
                self.evaluate(value).and_then(|value| self.jump(Target::Return, value)).map(drop)
            }
            ExprKind::Assert { condition, message } => {
                self.asserted = self.asserted | self.reached();
                let outer = self.implication;
                match self.program[self.frame.function].counting(condition) {
                    Counting::Always => self.exercised = self.exercised | self.reached(),
                    Counting::OnceApplied(implication) => self.implication = Some(implication),
                    Counting::Never => {}
                }
                let holds = self.term(condition);
                self.implication = outer;
                let holds = holds?;
                let fail = |this: &mut Self| {
                    this.each(message.as_deref().map_or(&[], std::slice::from_ref))
                        .and_then(|_| this.stop(Stop::Assertion))
                };
                self.when(!holds, fail).map(drop)
            }
            ExprKind::Assume(condition) => self.term(condition).and_then(|holds| self.stop_if(Stop::Rejected, !holds)),
            ExprKind::Fail(message) => self.evaluate(message).and_then(|_| self.stop(Stop::Fault)).map(drop),
            _ => unreachable!("`value` takes the other kinds"),
        }
    }

    pub(super) fn require(&mut self, condition: &'a Condition) -> Option<()> {
        let holds = self.unwatched(|this| this.term(&condition.holds))?;
        self.stop_if(if condition.kind == ConditionKind::Ensures { Stop::Broken } else { Stop::Fault }, !holds)
    }

    pub(super) fn rules(&mut self, rules: &'a [Rule], outcome: &dyn Fn(&mut Self, &'a Rule) -> Flow<'a>) -> Flow<'a> {
        let Some((rule, later)) = rules.split_first() else { return self.stop(Stop::Fault) };
        let matches = rule.when.as_ref().map_or(Some(self.terms.truth(true)), |when| self.condition(when))?;
        self.branch(matches, |this| outcome(this, rule), |this| this.rules(later, outcome))
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Flow<'a> {
        match literal {
            Literal::Unit => self.unit(),
            Literal::Bool(truth) => self.known(TypeId::BOOL, &(*truth).into()),
            Literal::Int(int) => self.known(TypeId::INT, &(*int).into()),
            Literal::Decimal(decimal) => self.known(TypeId::DECIMAL, &(*decimal).into()),
            Literal::Float(float) => self.known(TypeId::FLOAT, &(*float).into()),
            Literal::String(text) => self.known(TypeId::STRING, &text.clone().into()),
        }
    }

    pub(super) fn known(&mut self, ty: TypeId, value: &Value) -> Flow<'a> {
        Symbol::from_value(self.terms, self.program, ty, value)
            .or_else(|| self.give_up("it has a character above U+1FFFF, which the solver cannot spell"))
    }

    fn native(&mut self, native: Native, exprs: &[Expr], arguments: &mut [Symbol<'a>], result: TypeId) -> Flow<'a> {
        // On constants the library's own code gives the answer.
        let constants =
            exprs.iter().zip(&*arguments).map(|(expr, symbol)| symbol.to_value(self.program, expr.ty, &mut None));
        if !matches!(native, Native::ListPush | Native::ListLen)
            && let Some(mut values) = constants.collect::<Option<Vec<Value>>>()
        {
            self.spend(values.iter().map(Value::shallow_size).sum::<usize>() / 64)?;
            return match native.function()(&mut values, &mut Constant::meter()) {
                Ok(value) if native.changes_receiver() => {
                    arguments[0] = self.known(exprs[0].ty, &values[0])?;
                    self.known(result, &value)
                }
                Ok(value) => self.known(result, &value),
                Err(fault) if fault.is_limit() => self.give_up("it builds a value too large to put to the solver"),
                Err(_) => self.stop(Stop::Fault),
            };
        }
        match &arguments[0] {
            Symbol::Sequence(_) => self.collection_native(native, exprs[0].ty, arguments),
            Symbol::Scalar(text) if text.sort() == Sort::Text => self.text_native(native, arguments),
            _ => self.number_native(native, arguments),
        }
    }
}
