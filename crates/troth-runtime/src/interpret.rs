//! The loop that runs instructions.

use troth_library::{Fault, List, Meter, Value};
use troth_sema::program::{BinaryOp, FunctionId};

use crate::fiber::{Fiber, Position, Registers, bits, make_room};
use crate::image::Image;
use crate::op::{Bank, Extent, Op, Part, Register};
use crate::{Sightings, show};

/// Why the loop ended. The fiber then stands just after the instruction that ended it.
pub(crate) enum Pause {
    Returned,
    Rejected,
    Requested(FunctionId),
    /// A constant that has not been computed.
    Needs(u32),
    Refuel,
    Stopped(u32),
    Faulted(Fault),
}

/// What outlives a case.
#[derive(Default)]
pub(crate) struct Memory {
    pub memos: Vec<Option<Value>>,
    /// The memos that hold a value.
    pub remembered: Vec<u32>,
    pub probes: Vec<bool>,
    pub sightings: Sightings,
}

pub(crate) fn interpret(image: &Image, memory: &mut Memory, fiber: &mut Fiber) -> Pause {
    let Fiber { words, values, callers, meter, .. } = fiber;
    let ops = image.ops.as_slice();
    let mut frame = fiber.at;
    let mut pc = frame.pc as usize;
    let mut r = Registers { words: &mut words[frame.words as usize..], values: &mut values[frame.values as usize..] };

    macro_rules! word {
        ($index:expr) => {
            r.words[usize::from($index)]
        };
    }
    macro_rules! float {
        ($index:expr) => {
            f64::from_bits(word!($index) as u64)
        };
    }
    macro_rules! slot {
        ($index:expr) => {
            r.values[usize::from($index)]
        };
    }

    let pause = 'run: loop {
        macro_rules! check {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(fault) => break 'run Pause::Faulted(fault),
                }
            };
        }
        macro_rules! arithmetic {
            ($dst:expr, $checked:expr) => {
                match $checked {
                    Some(word) => word!($dst) = word,
                    None => break 'run Pause::Faulted(Fault::Overflow),
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $to:expr) => {
                if $condition {
                    pc = $to as usize;
                }
            };
        }
        macro_rules! pay {
            ($steps:expr) => {{
                meter.fuel -= i64::from($steps);
                if meter.fuel < 0 {
                    break 'run Pause::Refuel;
                }
            }};
        }
        macro_rules! call {
            ($code:expr, $base:expr) => {{
                if callers.len() >= fiber.limits.depth {
                    break 'run Pause::Faulted(Fault::TooDeep);
                }
                let code = &image.codes[$code as usize];
                callers.push(Position { pc: pc as u32, ..frame });
                frame = frame.inner($base);
                make_room(words, values, frame, code.registers);
                r = Registers {
                    words: &mut words[frame.words as usize..],
                    values: &mut values[frame.values as usize..],
                };
                pc = code.start as usize;
                pay!(code.cost)
            }};
        }

        let op = &ops[pc];
        pc += 1;
        match *op {
            Op::Word { dst, value } => word!(dst) = value,
            Op::Copy { dst, src } => word!(dst) = word!(src),
            Op::Add { dst, a, b } => arithmetic!(dst, word!(a).checked_add(word!(b))),
            Op::Subtract { dst, a, b } => arithmetic!(dst, word!(a).checked_sub(word!(b))),
            Op::Multiply { dst, a, b } => arithmetic!(dst, word!(a).checked_mul(word!(b))),
            Op::Divide { dst, a, b } => arithmetic!(dst, word!(a).checked_div(check!(divisor(word!(b))))),
            Op::Remainder { dst, a, b } => word!(dst) = word!(a).wrapping_rem(check!(divisor(word!(b)))),
            Op::AddConstant { dst, a, b } => arithmetic!(dst, word!(a).checked_add(b)),
            Op::MultiplyConstant { dst, a, b } => arithmetic!(dst, word!(a).checked_mul(b)),
            Op::Float { op, dst, a, b } => word!(dst) = float_arithmetic(op, float!(a), float!(b)).to_bits() as i64,
            Op::Decimal { op, dst, a, b } => {
                let result = check!(decimal_arithmetic(op, &slot!(a), &slot!(b)));
                slot!(dst).overwrite(result);
            }

            Op::Jump { to } => pc = to as usize,
            Op::JumpWithin { a, low, span, to } => jump_if!(word!(a).wrapping_sub(low) as u64 <= span, to),
            Op::JumpWords { on, a, b, to } => jump_if!(on.include(word!(a).partial_cmp(&word!(b))), to),
            Op::JumpFloats { on, a, b, to } => jump_if!(on.include(float!(a).partial_cmp(&float!(b))), to),
            Op::JumpValues { on, a, b, to } => jump_if!(on.include(compare(&slot!(a), &slot!(b), meter)), to),
            Op::JumpConstant { on, a, constant, to } => {
                jump_if!(
                    on.include(compare(&image.constants[constant as usize], &slot!(a), meter).map(|o| o.reverse())),
                    to
                );
            }
            Op::Loop { cost, to } => {
                pc = to as usize;
                pay!(cost);
            }
            Op::Step { counter, last, cost, to } => {
                if word!(counter) < word!(last) {
                    word!(counter) += 1;
                    pc = to as usize;
                    pay!(cost);
                }
            }

            Op::Constant { dst, constant } => slot!(dst).overwrite(image.constants[constant as usize].clone()),
            Op::Clone { dst, src } => {
                let value = slot!(src).clone();
                slot!(dst).overwrite(value);
            }
            Op::Move { dst, src } => {
                let value = r.take(src);
                r.put(dst, value);
            }
            Op::Clear { first, end } => clear(r.slots(first, end)),
            Op::Construct { dst, variant, first, end } => {
                let data = Value::data(variant, r.slots(first, end).iter_mut().map(Value::take));
                meter.touch(data.shallow_size());
                slot!(dst).overwrite(data);
            }
            Op::Variant { dst, of } => word!(dst) = slot!(of).variant().into(),
            Op::Field { dst, of, index } => {
                let field = &slot!(of).fields()[usize::from(index)];
                if dst.bank == Bank::Value {
                    let field = field.clone();
                    slot!(dst.index).overwrite(field);
                } else {
                    word!(dst.index) = bits(field);
                }
            }
            Op::Len { dst, of } => word!(dst) = len(&slot!(of)) as i64,
            Op::Item { dst, of, index } => {
                let item = check!(item(&slot!(of), word!(index)));
                r.put(dst, item);
            }
            Op::Entry { dst, of, key } => {
                let entry = check!(slot!(of).map().get(&slot!(key)).cloned().ok_or_else(missing_key));
                r.put(dst, entry);
            }
            Op::Store { of, part, src } => check!(r.store(of, part, src, meter)),
            Op::Swap { of, part, with } => check!(r.swap(of, part, with, meter)),
            Op::Push { list, src } => {
                let item = r.take(src);
                slot!(list).list_mut(meter).push(item);
            }
            Op::Append { dst, src } => {
                let more = slot!(src).clone();
                check!(slot!(dst).append(&more, meter));
                pay!(0);
            }
            Op::Show { dst, src, ty } => {
                let text = check!(show::interpolated(image.program, ty, r.peek(src), meter));
                check!(slot!(dst).append(&text, meter));
                pay!(0);
            }
            Op::Native { native, dst, first, end, keep_first } => {
                let arguments = r.slots(first, end);
                let result = check!(native.function()(arguments, meter));
                clear(&mut arguments[usize::from(keep_first)..]);
                if !keep_first {
                    meter.touch(result.shallow_size());
                }
                r.put(dst, result);
                pay!(NATIVE_COST);
            }

            Op::Call { code, base } => call!(code, base),
            Op::Apply { base } => {
                let code = slot!(base.values + 1).variant();
                call!(code, base);
            }
            Op::Return { first, end } => {
                clear(r.slots(first, end));
                let Some(caller) = callers.pop() else { break Pause::Returned };
                (frame, pc) = (caller, caller.pc as usize);
                r = Registers {
                    words: &mut words[frame.words as usize..],
                    values: &mut values[frame.values as usize..],
                };
            }
            Op::Request { function, dst, first, end } => {
                let base = frame.values as usize;
                fiber.request = Some((base + usize::from(first)..base + usize::from(end), dst));
                meter.fuel -= REQUEST_COST;
                break Pause::Requested(function);
            }
            Op::Recall { dst, memo } => match &memory.memos[memo as usize] {
                Some(value) => r.put(dst, value.clone()),
                None => break Pause::Needs(memo),
            },

            Op::Catch { to } => fiber.catches.push((Position { pc: to, ..frame }, callers.len())),
            Op::EndCatch => _ = fiber.catches.pop(),
            Op::Reject => break Pause::Rejected,
            Op::Asserted => fiber.asserted = true,
            Op::Probe { probe } => memory.probes[probe as usize] = true,
            Op::Mark { mark } => memory.sightings.count(mark),
            Op::Follow { turn, truth, to } => {
                word!(turn) = memory.sightings.follow(word!(turn) as u32, truth).into();
                pc = to as usize;
            }
            Op::Forget { first, end } => fiber.notes.retain(|(note, _)| !(first..end).contains(note)),
            Op::Note { src, note } => {
                fiber.notes.retain(|(earlier, _)| *earlier != note);
                fiber.notes.push((note, r.peek(src)));
            }
            Op::Stop { stop } => break Pause::Stopped(stop),
        }
    };
    fiber.at = Position { pc: pc as u32, ..frame };
    pause
}

// In steps, so that an endless loop of them also ends in seconds.
const NATIVE_COST: u32 = 4;
const REQUEST_COST: i64 = 2_000;

impl Position {
    #[inline(always)]
    fn inner(self, base: Extent) -> Position {
        Position { pc: 0, words: self.words + u32::from(base.words), values: self.values + u32::from(base.values) }
    }
}

impl Registers<'_> {
    #[inline(always)]
    fn slots(&mut self, first: u16, end: u16) -> &mut [Value] {
        &mut self.values[usize::from(first)..usize::from(end)]
    }

    #[inline(always)]
    fn store(&mut self, of: u16, part: Part, src: Register, meter: &mut Meter) -> Result<(), Fault> {
        let value = self.take(src);
        match part {
            Part::Field(index) => self.values[usize::from(of)].fields_mut()[usize::from(index)].overwrite(value),
            Part::Item(index) => {
                let (sequence, index) = (&mut self.values[usize::from(of)], self.words[usize::from(index)]);
                let index = Fault::unless_index(index, len(sequence))?;
                match sequence {
                    Value::Bytes(_) => sequence.bytes_mut(meter)[index] = troth_library::byte(value.word())?,
                    _ => _ = sequence.list_mut(meter).replace(index, value),
                }
            }
            Part::Entry(key) => {
                let key = self.values[usize::from(key)].clone();
                meter.touch(4 * size_of::<Value>());
                self.values[usize::from(of)].map_mut(meter).insert(key, value);
            }
        }
        Ok(())
    }

    fn swap(&mut self, of: u16, part: Part, with: u16, meter: &mut Meter) -> Result<(), Fault> {
        let (of, with) = (usize::from(of), usize::from(with));
        let incoming = self.values[with].take();
        self.values[with] = match part {
            Part::Field(index) => std::mem::replace(&mut self.values[of].fields_mut()[usize::from(index)], incoming),
            Part::Item(index) => {
                let list = self.values[of].list_mut(meter);
                list.replace(Fault::unless_index(self.words[usize::from(index)], list.len())?, incoming)
            }
            Part::Entry(key) => {
                let key = self.values[usize::from(key)].clone();
                std::mem::replace(self.values[of].map_mut(meter).get_mut(&key).ok_or_else(missing_key)?, incoming)
            }
        };
        Ok(())
    }
}

#[inline(always)]
fn clear(slots: &mut [Value]) {
    slots.iter_mut().for_each(|slot| slot.overwrite(Value::UNIT));
}

#[inline(always)]
fn divisor(word: i64) -> Result<i64, Fault> {
    if word == 0 { Err(Fault::DivisionByZero) } else { Ok(word) }
}

#[inline(always)]
fn float_arithmetic(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ => a % b,
    }
}

#[inline]
fn decimal_arithmetic(op: BinaryOp, a: &Value, b: &Value) -> Result<Value, Fault> {
    let (a, b) = (a.decimal(), b.decimal());
    Ok(Value::Decimal(match op {
        BinaryOp::Add => a.plus(b)?,
        BinaryOp::Subtract => a.minus(b)?,
        BinaryOp::Multiply => a.times(b)?,
        BinaryOp::Divide => a.divided_by(b)?,
        _ => a.remainder(b)?,
    }))
}

#[inline]
fn compare(a: &Value, b: &Value, meter: &mut Meter) -> Option<std::cmp::Ordering> {
    if let (Value::Decimal(a), Value::Decimal(b)) = (a, b) {
        return a.partial_cmp(b);
    }
    meter.touch(a.shallow_size());
    a.partial_cmp(b)
}

#[inline(always)]
fn len(sequence: &Value) -> usize {
    match sequence {
        Value::Bytes(bytes) => bytes.len(),
        list => list.list().len(),
    }
}

#[inline(always)]
fn item(sequence: &Value, index: i64) -> Result<Value, Fault> {
    // A negative index wraps to one that is past any end.
    let found = match sequence {
        Value::Bytes(bytes) => bytes.get(index as usize).map(|&byte| Value::Word(byte.into())),
        list => List::get(list.list(), index as usize),
    };
    found.ok_or_else(|| Fault::bad_index(index, len(sequence)))
}

fn missing_key() -> Fault {
    Fault::other("the map has no such key")
}
