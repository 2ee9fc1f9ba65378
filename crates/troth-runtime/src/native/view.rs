//! Reads and writes a list's words in place.
//!
//! Native code knows nothing of how a value is laid out. It keeps what a helper last said of a slot's items, and
//! forgets that at each instruction that disturbs the slot. Whatever lies outside what it remembers takes the slow way.

use std::mem::offset_of;
use std::ops::Range;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};

use super::host::{self, Shared};
use super::translate::Translator;
use crate::op::{Op, Slot, Word};

/// A slot, and whether its items are wanted as bytes.
type Key = (Slot, bool);

#[derive(Clone, Copy)]
struct View {
    items: Variable,
    count: Variable,
    readable: Variable,
    writable: Variable,
}

pub(super) struct Views(Vec<(Key, View)>);

impl Views {
    pub fn of(b: &mut FunctionBuilder, ops: &[Op]) -> Views {
        let keys = ops.iter().filter_map(|op| match *op {
            Op::Item { of, is_byte, .. } => Some((of, is_byte)),
            Op::Len { of, .. } | Op::Store { of, .. } => Some((of, false)),
            _ => None,
        });
        let (keys, zero): (std::collections::BTreeSet<_>, _) = (keys.collect(), b.ins().iconst(I64, 0));
        let view = |key| {
            let variables = [(); 4].map(|()| b.declare_var(I64));
            variables.iter().for_each(|&variable| b.def_var(variable, zero));
            let [items, count, readable, writable] = variables;
            (key, View { items, count, readable, writable })
        };
        Views(keys.into_iter().map(view).collect())
    }

    pub fn forget(&self, b: &mut FunctionBuilder, slots: &Range<Slot>) {
        for (_, view) in self.0.iter().filter(|((slot, _), _)| slots.contains(slot)) {
            let zero = b.ins().iconst(I64, 0);
            [view.items, view.count, view.readable, view.writable]
                .iter()
                .for_each(|&variable| b.def_var(variable, zero));
        }
    }

    /// Its items stay where they are, but can no longer be written in place.
    pub fn share(&self, b: &mut FunctionBuilder, shared: Slot) {
        for (_, view) in self.0.iter().filter(|((slot, _), _)| *slot == shared) {
            let zero = b.ins().iconst(I64, 0);
            b.def_var(view.writable, zero);
        }
    }

    fn at(&self, key: Key) -> View {
        self.0.iter().find(|(known, _)| *known == key).expect("each slot that is read has a view").1
    }
}

impl Translator<'_> {
    pub fn len(&mut self, dst: Word, of: Slot) {
        // Either view has the count, and where there is one of bytes it is the one that reading needs next.
        let key = (of, self.views.0.iter().any(|(key, _)| *key == (of, true)));
        let view = self.views.at(key);
        let (count, slow, done) = (self.b.use_var(view.count), self.cold_block(), self.b.create_block());
        self.b.ins().brif(count, done, &[], slow, &[]);
        self.b.switch_to_block(slow);
        self.look(key);
        self.b.ins().jump(done, &[]);
        self.b.switch_to_block(done);
        let count = self.b.use_var(view.count);
        self.set(dst, count);
    }

    pub fn read(&mut self, op: &Op, dst: Word, key @ (_, is_byte): Key, index: Word) {
        self.access(op, key, self.views.at(key).readable, index, |this, address| {
            let flags = MemFlagsData::trusted();
            let item = if is_byte {
                this.b.ins().uload8(I64, flags, address, 0)
            } else {
                this.b.ins().load(I64, flags, address, 0)
            };
            this.set(dst, item);
        });
    }

    pub fn write(&mut self, op: &Op, of: Slot, index: Word, src: Word) {
        self.access(op, (of, false), self.views.at((of, false)).writable, index, |this, address| {
            let item = this.get(src);
            this.b.ins().store(MemFlagsData::trusted(), item, address, 0);
        });
    }

    /// Runs `in_place` on the item's address if `index` is below `limit`, looking again if need be. Otherwise it runs `op`.
    fn access(&mut self, op: &Op, key: Key, limit: Variable, index: Word, in_place: impl FnOnce(&mut Self, Value)) {
        let (index, [unknown, slow], [fast, done]) =
            (self.get(index), [(); 2].map(|()| self.cold_block()), [(); 2].map(|()| self.b.create_block()));
        let branch = |this: &mut Self, otherwise| {
            let limit = this.b.use_var(limit);
            let is_within = this.b.ins().icmp(IntCC::UnsignedLessThan, index, limit);
            this.b.ins().brif(is_within, fast, &[], otherwise, &[]);
        };
        branch(self, unknown);
        self.b.switch_to_block(unknown);
        self.look(key);
        branch(self, slow);
        self.b.switch_to_block(fast);
        let (items, offset) =
            (self.b.use_var(self.views.at(key).items), self.b.ins().ishl_imm_u(index, if key.1 { 0 } else { 3 }));
        let address = self.b.ins().iadd(items, offset);
        in_place(self, address);
        self.b.ins().jump(done, &[]);
        self.b.switch_to_block(slow);
        self.help(op);
        self.b.set_cold_block(self.b.current_block().expect("it is in one"));
        self.b.ins().jump(done, &[]);
        self.b.switch_to_block(done);
    }

    fn look(&mut self, key @ (slot, wants_bytes): Key) {
        let arguments = [self.shared(), self.slot(slot), self.constant(wants_bytes)];
        self.call_rust(host::look_at as _, &arguments, 0);
        let View { items, count, readable, writable } = self.views.at(key);
        for (variable, field) in [
            (items, offset_of!(Shared, view.items)),
            (count, offset_of!(Shared, view.count)),
            (readable, offset_of!(Shared, view.readable)),
            (writable, offset_of!(Shared, view.writable)),
        ] {
            let value = self.load(I64, field);
            self.b.def_var(variable, value);
        }
    }
}
