//! Blocks, choices, loops and the other statements.

use troth_sema::program::{BinaryOp, Expr, ExprKind, LocalId, Rule};

use super::{Compiler, Loop};
use crate::image::Stop;
use crate::op::{Bank, Label, Op, Register};

impl<'p> Compiler<'_, '_, 'p> {
    pub(super) fn statement_or_value(&mut self, expr: &'p Expr, dst: Option<Register>) {
        match &expr.kind {
            ExprKind::Block(body) => {
                for (index, statement) in body.iter().enumerate() {
                    self.compile(statement, dst.filter(|_| index + 1 == body.len()));
                }
            }
            ExprKind::If { condition, then, otherwise } => {
                let end = self.label();
                self.guarded(Some(condition), otherwise.is_some().then_some(end), |this| this.compile(then, dst));
                otherwise.iter().for_each(|otherwise| self.compile(otherwise, dst));
                self.place_label(end);
            }
            ExprKind::Match { subject, arms } => self.match_arms(subject, arms, dst),
            ExprKind::Rules(rules) => self.rules(rules, dst),
            ExprKind::While { condition, body } => {
                let (targets, start) = self.open_loop();
                self.branch(condition, false, targets.end);
                let cost = self.loop_body(body, targets, start);
                self.emit(Op::Loop { cost, to: start });
                self.place_label(targets.end);
            }
            ExprKind::For { item, list, body } => self.for_each(expr, *item, list, body),
            ExprKind::ForRange { item, low, high, inclusive, body } => {
                let counter = self.declare(*item);
                self.compile(low, Some(counter));
                let bound = self.fresh(high);
                self.count(counter, bound, *inclusive, body, |_| {});
            }
            ExprKind::Break | ExprKind::Continue => {
                let targets = *self.loops.last().expect("the checker keeps these inside loops");
                self.emit(Op::Jump {
                    to: if matches!(expr.kind, ExprKind::Break) { targets.end } else { targets.next },
                });
            }
            ExprKind::Return(value) => {
                let (dst, to) = self.context.exit;
                self.compile(value, dst);
                self.emit(Op::Jump { to });
            }
            ExprKind::Assign { place, value } => self.assign(expr, place, value),
            ExprKind::Require(condition) => self.require(condition),
            ExprKind::Validate(record) => {
                let slot = self.operand(record).index;
                self.validate(record.ty, 0, slot);
            }
            ExprKind::Assert { condition, message } => self.assert(condition, message.as_deref()),
            ExprKind::Assume(condition) => self.unless(condition, |this| this.emit(Op::Reject)),
            ExprKind::Fail(message) => {
                let message = self.operand(message);
                self.stop(Stop::Fail { message });
            }
            ExprKind::Literal(_) | ExprKind::Local(_) if dst.is_none() => {}
            _ => {
                let dst = dst.unwrap_or_else(|| self.register_for(expr.ty));
                self.value(expr, dst);
            }
        }
    }

    /// Runs `body` and jumps to `end` if `condition` holds.
    fn guarded(&mut self, condition: Option<&'p Expr>, end: Option<Label>, body: impl FnOnce(&mut Self)) {
        let next = self.label();
        condition.inspect(|condition| self.branch(condition, false, next));
        body(self);
        end.inspect(|&to| self.emit(Op::Jump { to }));
        self.place_label(next);
        self.edge();
    }

    pub(super) fn unless(&mut self, condition: &'p Expr, body: impl FnOnce(&mut Self)) {
        let holds = self.label();
        self.branch(condition, true, holds);
        body(self);
        self.place_label(holds);
    }

    fn rules(&mut self, rules: &'p [Rule], dst: Option<Register>) {
        let end = self.label();
        for rule in rules {
            self.guarded(rule.when.as_ref(), Some(end), |this| match dst {
                Some(dst) if this.flavor.rule_name => this.load(dst, rule.name.clone().into()),
                _ => this.compile(&rule.then, dst),
            });
        }
        self.stop(Stop::NoRule(self.function));
        self.place_label(end);
    }

    fn for_each(&mut self, whole: &Expr, item: LocalId, list: &'p Expr, body: &'p Expr) {
        let of = self.operand_before(list, [body]).index;
        let rule = self.item_rule(whole);
        let (counter, bound) = (self.loaded(Bank::Word, 0i64.into()), self.register(Bank::Word));
        self.emit(Op::Len { dst: bound.index, of });
        let dst = self.declare(item);
        self.count(counter, bound, false, body, |this| {
            this.emit(Op::Item { dst, of, index: counter.index, is_byte: false });
            rule.inspect(|&probe| this.emit(Op::Probe { probe }));
        });
    }

    /// Runs `prepare` and `body` for each value of `counter` up to `bound`.
    fn count(
        &mut self,
        counter: Register,
        bound: Register,
        inclusive: bool,
        body: &'p Expr,
        prepare: impl FnOnce(&mut Self),
    ) {
        let empty = self.label();
        self.compare_registers(
            if inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less },
            counter,
            bound,
            false,
            empty,
        );
        if !inclusive {
            self.emit(Op::AddConstant { dst: bound.index, a: bound.index, b: -1 });
        }
        let (targets, start) = self.open_loop();
        prepare(self);
        let cost = self.loop_body(body, targets, start);
        self.emit(Op::Step { counter: counter.index, last: bound.index, cost, to: start });
        self.place_label(targets.end);
        self.place_label(empty);
    }

    fn open_loop(&mut self) -> (Loop, Label) {
        let start = self.label();
        self.place_label(start);
        (Loop { next: self.label(), end: self.label() }, start)
    }

    /// Gives the cost of one turn.
    fn loop_body(&mut self, body: &'p Expr, targets: Loop, start: Label) -> u32 {
        self.loops.push(targets);
        self.compile(body, None);
        self.loops.pop();
        self.place_label(targets.next);
        self.here() + 1 - self.labels[start as usize]
    }
}
