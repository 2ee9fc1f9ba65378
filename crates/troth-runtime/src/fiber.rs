//! The state of one case: its registers, its call stack and what is left of its limits.

use std::ops::Range;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use troth_library::{Fault, Meter, Value};
use troth_sema::program::Catching;

use crate::op::{Bank, Extent, Register};
use crate::{Cause, Tiering, World, heap};

/// How many steps run between two measures of memory, which bounds how far past its limit a case can get.
const STEPS_PER_SLICE: u64 = 1 << 22;
/// Values are compared and dropped by recursion, on a thread's stack.
const DEEPEST: usize = 500_000;

/// What one case may use. All are counted, never timed.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub steps: u64,
    /// Of calls, and of values inside values.
    #[serde(deserialize_with = "depth_that_fits_the_stack")]
    pub depth: usize,
    pub memory_mb: usize,
    pub native: Tiering,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: 1_000_000_000, depth: 100_000, memory_mb: 256, native: Tiering::Hot }
    }
}

fn depth_that_fits_the_stack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let depth = usize::deserialize(deserializer)?;
    (depth <= DEEPEST).then_some(depth).ok_or_else(|| D::Error::custom(format!("`depth` can be at most {DEEPEST}")))
}

/// A place in the code, and the frame that runs it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Position {
    pub pc: u32,
    pub words: u32,
    pub values: u32,
}

#[derive(Debug)]
pub struct Fiber {
    pub(crate) words: Vec<i64>,
    pub(crate) values: Vec<Value>,
    pub(crate) at: Position,
    pub(crate) callers: Vec<Position>,
    /// Where each open `faults(...)` or `status(...)` goes on, and how many callers it had.
    pub(crate) catches: Vec<(Position, usize, Catching)>,
    pub world: World,
    /// Why the last operation on the world failed.
    pub(crate) refusal: Option<Cause>,
    pub(crate) notes: Vec<(u32, Value)>,
    pub(crate) meter: Meter,
    pub(crate) limits: Limits,
    /// The steps handed to the meter so far.
    granted: u64,
    pub(crate) result: Option<Register>,
    /// The arguments of the call that this fiber waits for, and where its result goes.
    pub(crate) request: Option<(Range<usize>, Register)>,
    pub(crate) asserted: bool,
    /// Whether the last case returned, and so left no values behind.
    pub(crate) clean: bool,
}

impl Fiber {
    pub fn new(limits: Limits) -> Fiber {
        Fiber {
            words: Vec::new(),
            values: Vec::new(),
            at: Position::default(),
            callers: Vec::new(),
            catches: Vec::new(),
            world: World::default(),
            refusal: None,
            notes: Vec::new(),
            meter: Meter { fuel: 0, memory_limit: limits.memory_mb.saturating_mul(1 << 20) },
            limits,
            granted: 0,
            result: None,
            request: None,
            asserted: false,
            clean: true,
        }
    }

    /// Whether the case has reached an assertion.
    pub fn asserted(&self) -> bool {
        self.asserted
    }

    pub fn steps(&self) -> u64 {
        self.granted.saturating_add_signed(-self.meter.fuel)
    }

    /// The arguments of the call that the fiber waits for.
    pub fn arguments(&self) -> &[Value] {
        self.request.as_ref().map_or(&[], |(arguments, _)| &self.values[arguments.clone()])
    }

    #[inline]
    pub(crate) fn reset(&mut self, pc: u32, registers: Extent) {
        if !std::mem::replace(&mut self.clean, false) {
            self.values.clear();
            self.callers.clear();
            self.catches.clear();
            self.request = None;
        }
        self.notes.clear();
        self.world.reset();
        self.at = Position { pc, words: 0, values: 0 };
        self.asserted = false;
        self.granted = self.limits.steps.min(STEPS_PER_SLICE);
        self.meter.fuel = self.granted as i64;
        make_room(&mut self.words, &mut self.values, self.at, registers);
    }

    /// Checks the limits once the meter has run dry, and fills it again.
    pub(crate) fn refuel(&mut self) -> Result<(), Fault> {
        let live =
            heap::measure([&self.values, &self.world.slots], self.limits.depth)? + size_of_val(self.words.as_slice());
        self.meter.allow(live)?;
        let steps = self.steps();
        let left = self.limits.steps.checked_sub(steps).ok_or(Fault::OutOfFuel)?;
        // A larger heap takes longer to measure, so it is measured less often.
        let slice = left.min(STEPS_PER_SLICE.max(live as u64 / Meter::BYTES_PER_STEP as u64));
        (self.granted, self.meter.fuel) = (steps + slice, slice as i64);
        Ok(())
    }

    #[inline]
    pub(crate) fn frame(&mut self) -> Registers<'_> {
        Registers {
            words: &mut self.words[self.at.words as usize..],
            values: &mut self.values[self.at.values as usize..],
        }
    }
}

#[inline]
pub(crate) fn make_room(words: &mut Vec<i64>, values: &mut Vec<Value>, frame: Position, registers: Extent) {
    #[cold]
    fn grow<T: Clone>(bank: &mut Vec<T>, len: usize, blank: T) {
        bank.resize(len, blank);
    }
    let word_count = frame.words as usize + usize::from(registers.words);
    if words.len() < word_count {
        grow(words, word_count, 0);
    }
    let value_count = frame.values as usize + usize::from(registers.values);
    if values.len() < value_count {
        grow(values, value_count, Value::UNIT);
    }
}

/// The registers of one frame.
pub(crate) struct Registers<'a> {
    pub words: &'a mut [i64],
    pub values: &'a mut [Value],
}

impl Registers<'_> {
    #[inline(always)]
    pub fn take(&mut self, register: Register) -> Value {
        match register.bank {
            Bank::Value => self.values[usize::from(register.index)].take(),
            _ => self.peek(register),
        }
    }

    #[inline(always)]
    pub fn peek(&self, register: Register) -> Value {
        let index = usize::from(register.index);
        match register.bank {
            Bank::Word => Value::Word(self.words[index]),
            Bank::Float => Value::Float(f64::from_bits(self.words[index] as u64)),
            Bank::Value => self.values[index].clone(),
        }
    }

    #[inline(always)]
    pub fn put_copy(&mut self, register: Register, value: &Value) {
        match register.bank {
            Bank::Value => self.values[usize::from(register.index)].overwrite(value.share()),
            _ => self.words[usize::from(register.index)] = bits(value),
        }
    }

    #[inline(always)]
    pub fn put(&mut self, register: Register, value: Value) {
        let index = usize::from(register.index);
        match register.bank {
            Bank::Value => self.values[index].overwrite(value),
            _ => {
                self.words[index] = bits(&value);
                // A scalar owns nothing, so there is nothing to drop.
                std::mem::forget(value);
            }
        }
    }
}

/// A scalar as it stands in a register.
#[inline(always)]
pub(crate) fn bits(scalar: &Value) -> i64 {
    match scalar {
        Value::Float(float) => float.to_bits() as i64,
        word => word.word(),
    }
}
