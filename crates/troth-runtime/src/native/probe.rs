//! The probes of a watchlist, where they see nothing new. What is seen for the first time takes the slow way.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};

use super::host::Shared;
use super::translate::Translator;
use crate::Turn;
use crate::op::{Op, Word};

impl Translator<'_> {
    pub fn mark(&mut self, op: &Op, mark: u32) {
        let (slow, done, flags) = (self.cold_block(), self.b.create_block(), MemFlagsData::trusted());
        let counts = self.load(I64, offset_of!(Shared, tables.counts));
        let address = self.b.ins().iadd_imm_s(counts, i64::from(mark) * size_of::<u64>() as i64);
        let count = self.b.ins().load(I64, flags, address, 0);
        let is_new = self.b.ins().icmp_imm_s(IntCC::Equal, count, 0);
        self.divert(is_new, slow);
        let more = self.b.ins().iadd_imm_s(count, 1);
        self.b.ins().store(flags, more, address, 0);
        self.b.ins().jump(done, &[]);
        self.b.switch_to_block(slow);
        self.help(op);
        self.b.ins().jump(done, &[]);
        self.b.switch_to_block(done);
    }

    pub fn follow(&mut self, op: &Op, turn: Word, truth: bool, to: Block) {
        let (slow, flags) = (self.cold_block(), MemFlagsData::trusted());
        let (index, count) = (self.get(turn), self.load(I64, offset_of!(Shared, tables.turn_count)));
        let is_lost = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, count);
        self.divert(is_lost, slow);
        let (turns, size) = (self.load(I64, offset_of!(Shared, tables.turns)), self.constant(size_of::<Turn>()));
        let offset = self.b.ins().imul(index, size);
        let address = self.b.ins().iadd(turns, offset);
        let side = |field: usize| (field + usize::from(truth) * size_of::<u32>()) as i32;
        let next = self.b.ins().uload32(flags, address, side(offset_of!(Turn, next)));
        let is_new = self.b.ins().icmp_imm_s(IntCC::Equal, next, 0);
        self.divert(is_new, slow);
        let lowest = self.b.ins().load(I32, flags, address, side(offset_of!(Turn, witnesses)));
        let witness = self.load(I32, offset_of!(Shared, tables.witness));
        let is_lower = self.b.ins().icmp(IntCC::UnsignedLessThan, witness, lowest);
        self.divert(is_lower, slow);
        self.set(turn, next);
        self.b.ins().jump(to, &[]);
        self.b.switch_to_block(slow);
        self.help(op);
    }
}
