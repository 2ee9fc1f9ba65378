//! The loop that runs instructions.

use troth_library::{Fault, Value};
use troth_sema::program::FunctionId;

use crate::apply::{Next, apply, clear, value_op};
use crate::fiber::{Fiber, Position, Registers, make_room};
use crate::image::Image;
use crate::op::{Extent, Op};
use crate::{Sightings, Trace};

/// Why the loop ended. The fiber then stands just after the instruction that ended it.
pub(crate) enum Pause {
    Returned,
    Rejected,
    Requested(FunctionId),
    /// A constant that has not been computed.
    Needs(u32),
    Refuel,
    /// At the start of a function or of a loop's turn, or after a call.
    Offered,
    Stopped(u32),
    Faulted(Fault),
    /// The cause is in the fiber.
    Refused,
}

/// What outlives a case.
#[derive(Default)]
pub(crate) struct Memory {
    pub memos: Vec<Option<Value>>,
    /// The memos that hold a value.
    pub remembered: Vec<u32>,
    pub probes: Vec<bool>,
    pub sightings: Sightings,
    pub trace: Trace,
}

/// With `offers`, it pauses wherever native code could take over.
pub(crate) fn interpret(image: &Image, memory: &mut Memory, fiber: &mut Fiber, offers: bool) -> Pause {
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
        macro_rules! offer {
            () => {
                if offers {
                    break 'run Pause::Offered;
                }
            };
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
                pay!(code.cost);
                offer!()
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
            value_op!() => match check!(apply(op, &mut r, image, memory, meter)) {
                Next::On => {}
                Next::Jump(to) => pc = to as usize,
                Next::Paid => pay!(0),
                Next::Needs(memo) => break Pause::Needs(memo),
            },

            Op::Jump { to } => pc = to as usize,
            Op::JumpWithin { a, low, span, to } => jump_if!(word!(a).wrapping_sub(low) as u64 <= span, to),
            Op::JumpWords { on, a, b, to } => jump_if!(on.include(word!(a).partial_cmp(&word!(b))), to),
            Op::JumpFloats { on, a, b, to } => jump_if!(on.include(float!(a).partial_cmp(&float!(b))), to),
            Op::Loop { cost, to } => {
                pc = to as usize;
                pay!(cost);
                offer!();
            }
            Op::Step { counter, last, cost, to } => {
                if word!(counter) < word!(last) {
                    word!(counter) += 1;
                    pc = to as usize;
                    pay!(cost);
                    offer!();
                }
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
                offer!();
            }
            Op::Request { function, dst, first, end } => {
                let base = frame.values as usize;
                fiber.request = Some((base + usize::from(first)..base + usize::from(end), dst));
                meter.fuel -= REQUEST_COST;
                break Pause::Requested(function);
            }

            Op::State { op, dst, first, end } => {
                let arguments = r.slots(first, end);
                match fiber.world.apply(image.program, op, arguments, meter, fiber.catches.len()) {
                    Ok(result) => r.put(dst, result),
                    Err(cause) => {
                        fiber.refusal = Some(cause);
                        break Pause::Refused;
                    }
                }
                pay!(STATE_COST);
            }

            Op::Catch { catching, to } => fiber.catches.push((Position { pc: to, ..frame }, callers.len(), catching)),
            Op::EndCatch => _ = fiber.catches.pop(),
            Op::Reject => break Pause::Rejected,
            Op::Asserted => fiber.asserted = true,
            Op::Observe => memory.trace.observe(&ops[pc], &r, image),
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

/// In steps, so that an endless loop of them also ends in seconds.
const REQUEST_COST: i64 = 2_000;
const STATE_COST: u32 = 4;

impl Position {
    #[inline(always)]
    pub fn inner(self, base: Extent) -> Position {
        Position { pc: 0, words: self.words + u32::from(base.words), values: self.values + u32::from(base.values) }
    }
}

#[inline(always)]
fn divisor(word: i64) -> Result<i64, Fault> {
    if word == 0 { Err(Fault::DivisionByZero) } else { Ok(word) }
}
