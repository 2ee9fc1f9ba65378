//! `match` and `let`.

use troth_library::Native;
use troth_sema::program::{Arm, BinaryOp, Expr, Pattern, Type, TypeId};

use super::Compiler;
use super::expr::literal_value;
use crate::op::{Bank, Label, Op, Register};

impl<'p> Compiler<'_, '_, 'p> {
    pub(super) fn declare_pattern(&mut self, pattern: &'p Pattern, value: &'p Expr) {
        self.declare_locals(pattern);
        match pattern {
            Pattern::Wildcard => self.compile(value, None),
            Pattern::Bind(local) => self.compile(value, self.register_of(*local)),
            _ => self.scoped(|this| {
                let (subject, never) = (this.operand(value), this.label());
                this.test(pattern, subject, value.ty, never);
                this.place_label(never);
            }),
        }
    }

    pub(super) fn match_arms(&mut self, subject: &'p Expr, arms: &'p [Arm], dst: Option<Register>) {
        let register = self.operand_before(subject, arms.iter().filter_map(|arm| arm.guard.as_ref()));
        let (end, mark) = (self.label(), self.top);
        let mut highest = mark;
        for arm in arms {
            let next = self.label();
            self.top = mark;
            self.declare_locals(&arm.pattern);
            self.test(&arm.pattern, register, subject.ty, next);
            arm.guard.iter().for_each(|guard| self.branch(guard, false, next));
            self.compile(&arm.value, dst);
            self.emit(Op::Jump { to: end });
            self.place_label(next);
            highest.values = highest.values.max(self.top.values);
        }
        self.top = highest;
        self.place_label(end);
    }

    fn declare_locals(&mut self, pattern: &Pattern) {
        pattern.each_local(&mut |local| _ = self.declare(local));
    }

    /// Binds the pattern's locals, or jumps to `mismatch`.
    fn test(&mut self, pattern: &'p Pattern, subject: Register, ty: TypeId, mismatch: Label) {
        match pattern {
            _ if ty == TypeId::NEVER => {}
            Pattern::Wildcard => {}
            Pattern::Bind(local) => self.register_of(*local).into_iter().for_each(|dst| self.copy(dst, subject)),
            Pattern::Literal(literal) => {
                self.compare_with_constant(BinaryOp::Equal, subject, literal_value(literal), false, mismatch);
            }
            Pattern::Range { low, high } => self.jump_in_range(subject.index, *low, *high, false, mismatch),
            Pattern::Construct { variant, fields } => {
                if matches!(self.program[ty], Type::Enum(_)) {
                    let mut tag = subject.index;
                    if subject.bank == Bank::Value {
                        tag = self.word();
                        self.emit(Op::Variant { dst: tag, of: subject.index });
                    }
                    self.jump_in_range(tag, (*variant).into(), (*variant).into(), false, mismatch);
                }
                for (index, (field, ty)) in fields.iter().zip(self.program[ty].parts(*variant)).enumerate() {
                    self.test_part(field, ty, mismatch, |this, dst| {
                        this.emit(Op::Field { dst, of: subject.index, index: index as u16 });
                    });
                }
            }
            Pattern::List { items, rest } => self.test_list(items, rest.as_deref(), subject, ty, mismatch),
            Pattern::Or(alternatives) => {
                let matched = self.label();
                for alternative in alternatives {
                    let next = self.label();
                    self.test(alternative, subject, ty, next);
                    self.emit(Op::Jump { to: matched });
                    self.place_label(next);
                }
                self.emit(Op::Jump { to: mismatch });
                self.place_label(matched);
            }
        }
    }

    fn test_list(
        &mut self,
        items: &'p [Pattern],
        rest: Option<&'p Pattern>,
        list: Register,
        ty: TypeId,
        mismatch: Label,
    ) {
        let Type::List(item_type) = self.program[ty] else { unreachable!("a list pattern is checked against a list") };
        let (len, count) = (self.register(Bank::Word), items.len() as i64);
        self.emit(Op::Len { dst: len.index, of: list.index });
        self.jump_in_range(len.index, count, if rest.is_some() { i64::MAX } else { count }, false, mismatch);
        for (index, item) in items.iter().enumerate() {
            self.test_part(item, item_type, mismatch, |this, dst| {
                let index = this.loaded(Bank::Word, index.into()).index;
                this.emit(Op::Item { dst, of: list.index, index, is_byte: false });
            });
        }
        let Some(rest) = rest else { return };
        self.test_part(rest, ty, mismatch, |this, dst| {
            let [whole, from, to] = [(); 3].map(|()| this.register(Bank::Value));
            this.copy(whole, list);
            this.load(from, count.into());
            this.copy(to, len);
            this.emit(Op::Native {
                native: Native::ListSlice,
                dst,
                first: whole.index,
                end: this.top.values,
                keep_first: false,
            });
        });
    }

    /// Tests the part that `fetch` puts in a register, unless the pattern ignores it.
    fn test_part(
        &mut self,
        pattern: &'p Pattern,
        ty: TypeId,
        mismatch: Label,
        fetch: impl FnOnce(&mut Self, Register),
    ) {
        let register = match pattern {
            Pattern::Wildcard => return,
            Pattern::Bind(local) => self.register_of(*local).expect("a pattern's locals have registers"),
            _ => self.register_for(ty),
        };
        fetch(self, register);
        self.test(pattern, register, ty, mismatch);
    }
}
