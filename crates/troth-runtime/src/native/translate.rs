//! From the VM's instructions to Cranelift's. Words become variables, and values stay in the fiber.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, JumpTableData, MemFlagsData, Signature, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use rustc_hash::FxHashMap;
use troth_sema::program::BinaryOp;

use super::flow::{Flow, Words, each, effect, falls_through, span, word_parameters};
use super::host::{self, ARGUMENTS, CALLED, LEFT, Shared};
use super::view::Views;
use crate::image::Image;
use crate::op::{Bank, Extent, Label, Op, Outcomes, Part, Slot, Word};

const FUEL: usize = offset_of!(Shared, meter.fuel);

pub(super) struct Translator<'t> {
    pub b: FunctionBuilder<'t>,
    image: &'t Image<'t>,
    flow: &'t Flow<'t>,
    module: &'t mut JITModule,
    id: FuncId,
    shared: *mut Shared,
    values: Value,
    depth: Value,
    fuel: Variable,
    words: Vec<Variable>,
    pub views: Views,
    blocks: FxHashMap<Label, Block>,
    /// Filled in last, so that they lie outside the usual path.
    exits: Vec<Exit>,
    pub pc: u32,
}

/// A way of leaving the frame to the interpreter.
struct Exit {
    block: Block,
    pc: u32,
    live: Words,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The interpreter is to go on from here, or a helper has said why it pauses.
    Itself,
    RanDry,
    /// A function that this one called has left.
    Callee,
}

pub(super) fn signature(module: &JITModule, parameters: usize, results: usize) -> Signature {
    let (params, returns) = (vec![AbiParam::new(I64); parameters], vec![AbiParam::new(I64); results]);
    Signature { params, returns, ..module.make_signature() }
}

/// `ops` are the flow's instructions, at the address where they will stay.
pub(super) fn translate(
    image: &Image,
    flow: &Flow,
    (ops, shared): (&[Op], *mut Shared),
    (module, id): (&mut JITModule, FuncId),
    function: &mut ir::Function,
    context: &mut FunctionBuilderContext,
) {
    let mut b = FunctionBuilder::new(function, context);
    let start = b.create_block();
    b.append_block_params_for_function_params(start);
    b.switch_to_block(start);
    let parameters = b.block_params(start).to_vec();
    let (fuel, words) = (b.declare_var(I64), (0..flow.code.registers.words).map(|_| b.declare_var(I64)).collect());
    b.def_var(fuel, parameters[1]);
    let labels = ops.iter().filter_map(|op| op.label()).chain(flow.entries.iter().copied());
    let mut blocks = FxHashMap::default();
    labels.for_each(|label| _ = blocks.entry(label).or_insert_with(|| b.create_block()));
    let (views, values, depth, pc) = (Views::of(&mut b, ops), parameters[0], parameters[2], flow.code.start);
    let mut translator = Translator {
        b,
        image,
        flow,
        module,
        id,
        shared,
        values,
        depth,
        fuel,
        words,
        views,
        blocks,
        exits: Vec::new(),
        pc,
    };
    translator.prologue(&parameters[3..]);
    let mut is_reached = false;
    for (op, pc) in ops.iter().zip(flow.code.start..) {
        if let Some(&block) = translator.blocks.get(&pc) {
            is_reached.then(|| translator.b.ins().jump(block, &[]));
            translator.b.switch_to_block(block);
        } else if !is_reached {
            continue;
        }
        translator.pc = pc;
        translator.instruction(op);
        is_reached = falls_through(op);
    }
    std::mem::take(&mut translator.exits).into_iter().for_each(|exit| translator.fill(exit));
    translator.b.seal_all_blocks();
    translator.b.finalize(translator.module.target_config());
}

impl Translator<'_> {
    pub fn constant(&mut self, value: impl TryInto<i64>) -> Value {
        self.b.ins().iconst(I64, value.try_into().ok().expect("addresses and counts fit"))
    }

    pub fn get(&mut self, word: Word) -> Value {
        self.b.use_var(self.words[usize::from(word)])
    }

    pub fn set(&mut self, word: Word, value: Value) {
        self.b.def_var(self.words[usize::from(word)], value);
    }

    pub fn shared(&mut self) -> Value {
        self.constant(self.shared.expose_provenance())
    }

    pub fn load(&mut self, ty: ir::Type, field: usize) -> Value {
        let shared = self.shared();
        self.b.ins().load(ty, MemFlagsData::trusted(), shared, field as i32)
    }

    fn store(&mut self, field: usize, value: Value) {
        let shared = self.shared();
        self.b.ins().store(MemFlagsData::trusted(), value, shared, field as i32);
    }

    fn load_word(&mut self, word: Word) -> Value {
        self.load(I64, offset_of!(Shared, words) + 8 * usize::from(word))
    }

    fn store_word(&mut self, word: Word, value: Value) {
        self.store(offset_of!(Shared, words) + 8 * usize::from(word), value);
    }

    fn save(&mut self, words: Words) {
        for word in each(words) {
            let value = self.get(word);
            self.store_word(word, value);
        }
    }

    fn save_fuel(&mut self) {
        let fuel = self.b.use_var(self.fuel);
        self.store(FUEL, fuel);
    }

    fn restore_fuel(&mut self) {
        let fuel = self.load(I64, FUEL);
        self.b.def_var(self.fuel, fuel);
    }

    pub fn slot(&mut self, slot: Slot) -> Value {
        self.b.ins().iadd_imm_s(self.values, i64::from(slot) * size_of::<troth_library::Value>() as i64)
    }

    pub fn call_rust(&mut self, function: *const (), arguments: &[Value], results: usize) -> Option<Value> {
        let signature = self.b.import_signature(signature(self.module, arguments.len(), results));
        let address = self.constant(function.expose_provenance());
        let call = self.b.ins().call_indirect(signature, address, arguments);
        self.b.inst_results(call).first().copied()
    }

    /// Goes to `block` if `condition` is not zero, and otherwise on.
    pub fn divert(&mut self, condition: Value, block: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, block, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    fn exit(&mut self, pc: u32, cause: Cause) -> Block {
        let block = self.cold_block();
        self.exits.push(Exit { block, pc, live: self.flow.live_at(pc), cause });
        block
    }

    /// If `condition` is not zero, has the interpreter run this instruction instead.
    fn give_up_if(&mut self, condition: Value) {
        let exit = self.exit(self.pc, Cause::Itself);
        self.divert(condition, exit);
    }

    fn fill(&mut self, Exit { block, pc, live, cause }: Exit) {
        self.b.switch_to_block(block);
        self.save(live);
        let shared = self.shared();
        if cause != Cause::Callee {
            self.save_fuel();
        }
        if cause == Cause::RanDry {
            self.call_rust(host::run_dry as _, &[shared], 0);
        }
        let [pc, code, words] =
            [pc, self.flow.index, self.flow.code.registers.words.into()].map(|number| self.constant(number));
        self.call_rust(host::leave as _, &[shared, pc, code, words], 0);
        let left = self.constant(LEFT);
        self.b.ins().return_(&[left, left]);
    }

    /// Whether the meter is then dry.
    fn pay(&mut self, cost: u32) -> Value {
        let fuel = self.b.use_var(self.fuel);
        let fuel = self.b.ins().iadd_imm_s(fuel, -i64::from(cost));
        self.b.def_var(self.fuel, fuel);
        self.b.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0)
    }

    /// A call pays and checks that there is room. A resumption comes with no fuel, so that calls need no other test.
    fn prologue(&mut self, arguments: &[Value]) {
        let (code, unusual) = (self.flow.code, self.cold_block());
        for word in 1..=word_parameters(code) {
            let argument = arguments.get(usize::from(word) - 1).copied().unwrap_or_else(|| self.load_word(word));
            self.set(word, argument);
        }
        let is_dry = self.pay(code.cost);
        self.divert(is_dry, unusual);
        if self.flow.holds_values {
            let (needed, end) = (self.slot(code.registers.values), self.load(I64, offset_of!(Shared, values_end)));
            let lacks_room = self.b.ins().icmp(IntCC::UnsignedGreaterThan, needed, end);
            self.give_up_if(lacks_room);
        }
        self.b.ins().jump(self.blocks[&code.start], &[]);

        self.b.switch_to_block(unusual);
        let (entry, called) = (self.load(I32, offset_of!(Shared, entry)), self.b.ins().iconst(I32, i64::from(CALLED)));
        self.store(offset_of!(Shared, entry), called);
        let resumptions: Vec<_> = self.flow.entries.iter().map(|_| self.b.create_block()).collect();
        let dry = self.exit(code.start, Cause::RanDry);
        let [dry, table @ ..] = &[&[dry], &resumptions[..]]
            .concat()
            .iter()
            .map(|&block| self.b.func.dfg.block_call(block, &[]))
            .collect::<Vec<_>>()[..]
        else {
            unreachable!("it starts with one block")
        };
        let table = self.b.create_jump_table(JumpTableData::new(*dry, table));
        self.b.ins().br_table(entry, table);
        for (block, &pc) in resumptions.into_iter().zip(&self.flow.entries) {
            self.b.switch_to_block(block);
            self.restore_fuel();
            for word in each(self.flow.live_at(pc)) {
                let value = self.load_word(word);
                self.set(word, value);
            }
            self.b.ins().jump(self.blocks[&pc], &[]);
        }
    }

    fn instruction(&mut self, op: &Op) {
        match *op {
            Op::Word { dst, value } => {
                let value = self.constant(value);
                self.set(dst, value);
            }
            Op::Copy { dst, src } => {
                let value = self.get(src);
                self.set(dst, value);
            }
            Op::Add { dst, a, b } | Op::Subtract { dst, a, b } | Op::Multiply { dst, a, b } => {
                let operands = [a, b].map(|word| self.get(word));
                self.checked(op, dst, operands);
            }
            Op::AddConstant { dst, a, b } | Op::MultiplyConstant { dst, a, b } => {
                let operands = [self.get(a), self.constant(b)];
                self.checked(op, dst, operands);
            }
            Op::Divide { dst, a, b } | Op::Remainder { dst, a, b } => {
                let (a, b) = (self.get(a), self.get(b));
                // Zero faults, and -1 may.
                let above = self.b.ins().iadd_imm_s(b, 1);
                let is_awkward = self.b.ins().icmp_imm_s(IntCC::UnsignedLessThan, above, 2);
                self.give_up_if(is_awkward);
                let result = if let Op::Divide { .. } = op { self.b.ins().sdiv(a, b) } else { self.b.ins().srem(a, b) };
                self.set(dst, result);
            }
            Op::Float { op, dst, a, b } if op != BinaryOp::Remainder => {
                let [a, b] = [a, b].map(|word| self.float(word));
                let result = match op {
                    BinaryOp::Add => self.b.ins().fadd(a, b),
                    BinaryOp::Subtract => self.b.ins().fsub(a, b),
                    BinaryOp::Multiply => self.b.ins().fmul(a, b),
                    _ => self.b.ins().fdiv(a, b),
                };
                let bits = self.b.ins().bitcast(I64, MemFlagsData::new(), result);
                self.set(dst, bits);
            }
            Op::Jump { to } => _ = self.b.ins().jump(self.blocks[&to], &[]),
            Op::JumpWithin { a, low, span, to } => {
                let is_within = self.within(a, low, span);
                self.divert(is_within, self.blocks[&to]);
            }
            Op::JumpWords { on, a, b, to } => {
                let (a, b) = (self.get(a), self.get(b));
                let holds = self.b.ins().icmp(conditions(on).0, a, b);
                self.divert(holds, self.blocks[&to]);
            }
            Op::JumpFloats { on, a, b, to } => {
                let [a, b] = [a, b].map(|word| self.float(word));
                let (condition, is_negated) = conditions(on).1;
                let holds = self.b.ins().fcmp(condition, a, b);
                let holds = if is_negated { self.b.ins().icmp_imm_s(IntCC::Equal, holds, 0) } else { holds };
                self.divert(holds, self.blocks[&to]);
            }
            Op::Loop { cost, to } => self.turn(cost, to),
            Op::Step { counter, last, cost, to } => {
                let (count, last, done) = (self.get(counter), self.get(last), self.b.create_block());
                let is_done = self.b.ins().icmp(IntCC::SignedGreaterThanOrEqual, count, last);
                self.divert(is_done, done);
                let next = self.b.ins().iadd_imm_s(count, 1);
                self.set(counter, next);
                self.turn(cost, to);
                self.b.switch_to_block(done);
            }
            Op::Call { code, base } => self.call(Some(code), base, word_parameters(&self.image.codes[code as usize])),
            Op::Apply { base } => self.call(None, base, self.flow.code.registers.words - base.words - 1),
            Op::Return { first, end } => {
                if first < end && self.flow.holds_values {
                    let arguments = [self.slot(first), self.constant(end - first)];
                    self.call_rust(host::clear_slots as _, &arguments, 0);
                }
                let has_word = self.flow.code.result.is_some_and(|result| result.bank != Bank::Value);
                let fuel = self.b.use_var(self.fuel);
                let result = if has_word { self.get(0) } else { fuel };
                self.b.ins().return_(&[fuel, result]);
            }
            Op::Stop { .. } | Op::Reject => {
                let exit = self.exit(self.pc, Cause::Itself);
                self.b.ins().jump(exit, &[]);
            }
            Op::Asserted => {
                let yes = self.b.ins().iconst(I8, 1);
                self.store(offset_of!(Shared, asserted), yes);
            }
            Op::Edge { edge } => {
                let edges = self.load(I64, offset_of!(Shared, edges));
                let count = self.b.ins().uload8(I32, MemFlagsData::trusted(), edges, i32::from(edge));
                let more = self.b.ins().iadd_imm_s(count, 1);
                let carry = self.b.ins().ushr_imm_u(more, 8);
                let capped = self.b.ins().isub(more, carry);
                self.b.ins().istore8(MemFlagsData::trusted(), capped, edges, i32::from(edge));
            }
            Op::Mark { mark } => self.mark(op, mark),
            Op::Follow { turn, truth, to } => self.follow(op, turn, truth, self.blocks[&to]),
            Op::Len { dst, of } => self.len(dst, of),
            Op::Item { dst, of, index, is_byte } if dst.bank == Bank::Word => {
                self.read(op, dst.index, (of, is_byte), index)
            }
            Op::Store { of, part: Part::Item(index), src } if src.bank == Bank::Word => {
                self.write(op, of, index, src.index)
            }
            _ => self.help(op),
        }
    }

    fn float(&mut self, word: Word) -> Value {
        let bits = self.get(word);
        self.b.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    fn checked(&mut self, op: &Op, dst: Word, [a, b]: [Value; 2]) {
        let (result, overflows) = match op {
            Op::Add { .. } | Op::AddConstant { .. } => self.b.ins().sadd_overflow(a, b),
            Op::Subtract { .. } => self.b.ins().ssub_overflow(a, b),
            _ => self.b.ins().smul_overflow(a, b),
        };
        self.give_up_if(overflows);
        self.set(dst, result);
    }

    fn within(&mut self, word: Word, low: i64, span: u64) -> Value {
        let (value, high) = (self.get(word), low.wrapping_add_unsigned(span));
        let (condition, bound) = match (low, high) {
            _ if span == 0 => (IntCC::Equal, low),
            _ if span == u64::MAX - 1 => (IntCC::NotEqual, low.wrapping_sub(1)),
            (i64::MIN, _) => (IntCC::SignedLessThanOrEqual, high),
            (_, i64::MAX) => (IntCC::SignedGreaterThanOrEqual, low),
            _ => {
                let offset = self.b.ins().iadd_imm_s(value, low.wrapping_neg());
                return self.b.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, offset, span as i64);
            }
        };
        self.b.ins().icmp_imm_s(condition, value, bound)
    }

    fn turn(&mut self, cost: u32, to: Label) {
        let (is_dry, exit) = (self.pay(cost), self.exit(to, Cause::RanDry));
        self.b.ins().brif(is_dry, exit, &[], self.blocks[&to], &[]);
    }

    /// With no `code`, it calls the closure that is the first argument.
    fn call(&mut self, code: Option<u32>, base: Extent, argument_count: Word) {
        let is_deepest = self.b.ins().icmp_imm_s(IntCC::Equal, self.depth, 0);
        self.give_up_if(is_deepest);
        let callee = (code != Some(self.flow.index)).then(|| self.look_up(code, base));
        let (fuel, depth) = (self.b.use_var(self.fuel), self.b.ins().iadd_imm_s(self.depth, -1));
        let mut arguments = vec![self.slot(base.values), fuel, depth];
        for word in 1..=argument_count.max(ARGUMENTS) {
            let argument = if word <= argument_count { self.get(base.words + word) } else { depth };
            if word <= ARGUMENTS { arguments.push(argument) } else { self.store_word(word, argument) }
        }
        let call = match callee {
            Some(address) => {
                let signature = self.b.import_signature(signature(self.module, arguments.len(), 2));
                self.b.ins().call_indirect(signature, address, &arguments)
            }
            None => {
                let itself = self.module.declare_func_in_func(self.id, self.b.func);
                self.b.ins().call(itself, &arguments)
            }
        };
        let (fuel, result) = (self.b.inst_results(call)[0], self.b.inst_results(call)[1]);
        let (has_left, block) = (self.b.ins().icmp_imm_s(IntCC::Equal, fuel, LEFT), self.cold_block());
        let live = self.flow.live_at(self.pc + 1) & span(0..base.words);
        self.exits.push(Exit { block, pc: self.pc + 1, live, cause: Cause::Callee });
        self.divert(has_left, block);
        self.b.def_var(self.fuel, fuel);
        self.set(base.words, result);
        self.views.forget(&mut self.b, &(base.values..Slot::MAX));
    }

    fn look_up(&mut self, code: Option<u32>, base: Extent) -> Value {
        let index = code.map(|code| self.constant(code)).or_else(|| {
            let closure = self.slot(base.values + 1);
            self.call_rust(host::closure_code as _, &[closure], 1)
        });
        let (table, offset) =
            (self.load(I64, offset_of!(Shared, functions)), self.b.ins().ishl_imm_u(index.expect("it gives one"), 3));
        let place = self.b.ins().iadd(table, offset);
        let address = self.b.ins().load(I64, MemFlagsData::trusted(), place, 0);
        let is_interpreted = self.b.ins().icmp_imm_s(IntCC::Equal, address, 0);
        self.give_up_if(is_interpreted);
        address
    }

    /// Runs the instruction by the interpreter's own code.
    pub fn help(&mut self, op: &Op) {
        let effect = effect(self.image, self.flow.code, op).expect("the flow has checked each instruction");
        let may_pause = !matches!(
            op,
            Op::Float { .. } | Op::Constant { .. } | Op::Clone { .. } | Op::Move { .. } | Op::Clear { .. }
        ) && !matches!(
            op,
            Op::Variant { .. }
                | Op::Field { .. }
                | Op::Len { .. }
                | Op::Widen { .. }
                | Op::Probe { .. }
                | Op::Mark { .. }
        );
        let uses_meter =
            may_pause && !matches!(op, Op::Decimal { .. } | Op::Item { .. } | Op::Recall { .. } | Op::Follow { .. });
        self.save(effect.reads);
        uses_meter.then(|| self.save_fuel());
        let (address, count) = (std::ptr::from_ref(op).expose_provenance(), self.flow.code.registers.values);
        let arguments = [self.shared(), self.constant(address), self.values, self.constant(count)];
        let answer = self.call_rust(host::helper(op) as _, &arguments, 1).expect("it gives one");
        uses_meter.then(|| self.restore_fuel());
        if let Some(word) = effect.writes {
            let value = self.load_word(word);
            self.set(word, value);
        }
        effect.disturbs.iter().for_each(|slots| self.views.forget(&mut self.b, slots));
        effect.shares.inspect(|&slot| self.views.share(&mut self.b, slot));
        let answer = self.b.ins().ireduce(I32, answer);
        match op.label() {
            Some(to) if !falls_through(op) => _ = self.b.ins().jump(self.blocks[&to], &[]),
            Some(to) => self.divert(answer, self.blocks[&to]),
            None if may_pause => {
                // A constant's instruction runs again, so what it reads must be kept as well.
                let (block, live) = (self.cold_block(), self.flow.live_at(self.pc) | self.flow.live_at(self.pc + 1));
                self.exits.push(Exit { block, pc: self.pc + 1, live, cause: Cause::Itself });
                self.divert(answer, block);
            }
            None => {}
        }
    }
}

/// For words; and for floats, where an unordered pair counts only if the condition is negated.
fn conditions(on: Outcomes) -> (IntCC, (FloatCC, bool)) {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let is_negated = on.include(None);
    let outcomes = [Less, Equal, Greater].map(|order| on.include(Some(order)));
    let of = |outcomes: [bool; 3]| match outcomes {
        [true, false, false] => (IntCC::SignedLessThan, FloatCC::LessThan),
        [true, true, false] => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        [false, false, true] => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        [false, true, true] => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        [false, true, false] => (IntCC::Equal, FloatCC::Equal),
        _ => (IntCC::NotEqual, FloatCC::OrderedNotEqual),
    };
    (of(outcomes).0, (of(outcomes.map(|is_included| is_included != is_negated)).1, is_negated))
}
