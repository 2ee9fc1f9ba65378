//! The instructions. Scalars live unboxed in one bank of registers and reference-counted values in another.
//!
//! In each bank a frame's register 0 is its result and its arguments follow. A call's frame starts inside its
//! caller's, at the registers where the caller put the arguments.

use std::cmp::Ordering;

use troth_library::Native;
use troth_sema::program::{BinaryOp, Catching, FunctionId, Program, StateOp, Type, TypeId};

/// A register in the bank of scalars.
pub type Word = u16;
/// A register in the bank of values.
pub type Slot = u16;
/// A label while its function is compiled, and then the index of an instruction.
pub type Label = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Word,
    /// The bits of a float, among the words.
    Float,
    Value,
}

impl Bank {
    pub fn of(program: &Program, ty: TypeId) -> Bank {
        match &program[ty] {
            Type::Unit | Type::Never | Type::Bool | Type::Int | Type::Date | Type::Instant | Type::Duration => {
                Bank::Word
            }
            Type::Enum(declared) if declared.is_plain() => Bank::Word,
            Type::Float => Bank::Float,
            _ => Bank::Value,
        }
    }
}

/// A register in either bank. Reading one as an owned value boxes a scalar and empties a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub bank: Bank,
    pub index: u16,
}

impl Register {
    pub fn slot(index: Slot) -> Register {
        Register { bank: Bank::Value, index }
    }
}

/// A count of registers, or a position, in each bank.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub words: u16,
    pub values: u16,
}

/// Which part of a record, list, bytes or map.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Field(u16),
    Item(Word),
    Entry(Slot),
}

/// The outcomes of a comparison on which a jump is taken.
#[derive(Clone, Copy, Debug)]
pub struct Outcomes(u8);

impl Outcomes {
    const LESS: u8 = 1;
    const EQUAL: u8 = 2;
    const GREATER: u8 = 4;
    const UNORDERED: u8 = 8;

    /// Those on which `op` gives `truth`.
    pub fn of(op: BinaryOp, truth: bool) -> Outcomes {
        let holding = match op {
            BinaryOp::Less => Outcomes::LESS,
            BinaryOp::LessOrEqual => Outcomes::LESS | Outcomes::EQUAL,
            BinaryOp::Greater => Outcomes::GREATER,
            BinaryOp::GreaterOrEqual => Outcomes::GREATER | Outcomes::EQUAL,
            BinaryOp::Equal => Outcomes::EQUAL,
            _ => !Outcomes::EQUAL,
        };
        Outcomes(if truth { holding } else { !holding })
    }

    #[inline]
    pub fn include(self, outcome: Option<Ordering>) -> bool {
        let bit = outcome.map_or(Outcomes::UNORDERED, |ordering| 1 << (ordering as i8 + 1));
        self.0 & bit != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Word {
        dst: Word,
        value: i64,
    },
    Copy {
        dst: Word,
        src: Word,
    },
    Add {
        dst: Word,
        a: Word,
        b: Word,
    },
    Subtract {
        dst: Word,
        a: Word,
        b: Word,
    },
    Multiply {
        dst: Word,
        a: Word,
        b: Word,
    },
    Divide {
        dst: Word,
        a: Word,
        b: Word,
    },
    Remainder {
        dst: Word,
        a: Word,
        b: Word,
    },
    AddConstant {
        dst: Word,
        a: Word,
        b: i64,
    },
    MultiplyConstant {
        dst: Word,
        a: Word,
        b: i64,
    },
    Float {
        op: BinaryOp,
        dst: Word,
        a: Word,
        b: Word,
    },
    Decimal {
        op: BinaryOp,
        dst: Slot,
        a: Slot,
        b: Slot,
    },
    /// An `Int` as a `Decimal`.
    Widen {
        dst: Slot,
        src: Word,
    },

    Jump {
        to: Label,
    },
    /// Jumps if `a - low <= span`, wrapping and unsigned. Every comparison with a constant is such a range.
    JumpWithin {
        a: Word,
        low: i64,
        span: u64,
        to: Label,
    },
    JumpWords {
        on: Outcomes,
        a: Word,
        b: Word,
        to: Label,
    },
    JumpFloats {
        on: Outcomes,
        a: Word,
        b: Word,
        to: Label,
    },
    JumpValues {
        on: Outcomes,
        a: Slot,
        b: Slot,
        to: Label,
    },
    JumpConstant {
        on: Outcomes,
        a: Slot,
        constant: u32,
        to: Label,
    },
    /// Jumps back, and pays for one turn of the loop.
    Loop {
        cost: u32,
        to: Label,
    },
    /// If `counter` is below `last`, adds one to it and loops.
    Step {
        counter: Word,
        last: Word,
        cost: u32,
        to: Label,
    },

    Constant {
        dst: Slot,
        constant: u32,
    },
    Clone {
        dst: Slot,
        src: Slot,
    },
    Move {
        dst: Register,
        src: Register,
    },
    /// Lets go of values, so that what they shared can change in place.
    Clear {
        first: Slot,
        end: Slot,
    },
    Construct {
        dst: Slot,
        variant: u32,
        first: Slot,
        end: Slot,
    },
    Variant {
        dst: Word,
        of: Slot,
    },
    Field {
        dst: Register,
        of: Slot,
        index: u16,
    },
    Len {
        dst: Word,
        of: Slot,
    },
    Item {
        dst: Register,
        of: Slot,
        index: Word,
        /// Whether `of` is known to be bytes.
        is_byte: bool,
    },
    Entry {
        dst: Register,
        of: Slot,
        key: Slot,
    },
    Store {
        of: Slot,
        part: Part,
        src: Register,
    },
    /// Exchanges a part with a slot: once to change the part in place, and again to put it back.
    Swap {
        of: Slot,
        part: Part,
        with: Slot,
    },
    Push {
        list: Slot,
        src: Register,
    },
    Append {
        dst: Slot,
        src: Slot,
    },
    /// Appends a value's text to a string.
    Show {
        dst: Slot,
        src: Register,
        ty: TypeId,
    },
    Native {
        native: Native,
        dst: Register,
        first: Slot,
        end: Slot,
        keep_first: bool,
    },
    State {
        op: StateOp,
        dst: Register,
        first: Slot,
        end: Slot,
    },

    Call {
        code: u32,
        base: Extent,
    },
    /// Calls the closure that is the first value among the arguments.
    Apply {
        base: Extent,
    },
    /// Clears these slots and returns.
    Return {
        first: Slot,
        end: Slot,
    },
    /// Waits for the host to call an implementation with these slots, and to put its result in `dst`.
    Request {
        function: FunctionId,
        dst: Register,
        first: Slot,
        end: Slot,
    },
    /// Loads a constant, which is computed when it is first needed.
    Recall {
        dst: Register,
        memo: u32,
    },

    /// Until `EndCatch`, a fault jumps.
    Catch {
        catching: Catching,
        to: Label,
    },
    EndCatch,
    Reject,
    Asserted,
    Probe {
        probe: u32,
    },
    Mark {
        mark: u32,
    },
    /// Moves `turn` on by the value of a condition, and jumps.
    Follow {
        turn: Word,
        truth: bool,
        to: Label,
    },
    Edge {
        edge: u16,
    },
    /// Notes what the next instruction compares.
    Observe,
    /// Forgets these notes, as an assertion starts.
    Forget {
        first: u32,
        end: u32,
    },
    Note {
        src: Register,
        note: u32,
    },
    Stop {
        stop: u32,
    },
}

impl Op {
    pub fn label(mut self) -> Option<Label> {
        self.label_mut().copied()
    }

    pub fn label_mut(&mut self) -> Option<&mut Label> {
        match self {
            Op::Jump { to }
            | Op::JumpWithin { to, .. }
            | Op::JumpWords { to, .. }
            | Op::JumpFloats { to, .. }
            | Op::JumpValues { to, .. }
            | Op::JumpConstant { to, .. }
            | Op::Loop { to, .. }
            | Op::Step { to, .. }
            | Op::Follow { to, .. }
            | Op::Catch { to, .. } => Some(to),
            _ => None,
        }
    }
}
