//! The instructions that work on values. The interpreter and native code both run them from here.

use troth_library::{Decimal, Fault, List, Meter, Value};
use troth_sema::program::{BinaryOp, TypeId};

use crate::fiber::{Registers, bits};
use crate::image::Image;
use crate::interpret::Memory;
use crate::op::{Bank, Label, Op, Part, Register};
use crate::show;

/// In steps, so that an endless loop of natives also ends in seconds.
const NATIVE_COST: i64 = 4;

pub(crate) enum Next {
    On,
    Jump(Label),
    /// On, unless the meter has run dry.
    Paid,
    /// This constant must be computed first.
    Needs(u32),
}

/// Matches the instructions that [`apply`] takes.
macro_rules! value_op {
    () => {
        Op::Float { .. }
            | Op::Decimal { .. }
            | Op::Widen { .. }
            | Op::JumpValues { .. }
            | Op::JumpConstant { .. }
            | Op::Constant { .. }
            | Op::Clone { .. }
            | Op::Move { .. }
            | Op::Clear { .. }
            | Op::Construct { .. }
            | Op::Variant { .. }
            | Op::Field { .. }
            | Op::Len { .. }
            | Op::Item { .. }
            | Op::Entry { .. }
            | Op::Store { .. }
            | Op::Swap { .. }
            | Op::Push { .. }
            | Op::Append { .. }
            | Op::Show { .. }
            | Op::Native { .. }
            | Op::Recall { .. }
            | Op::Probe { .. }
            | Op::Mark { .. }
            | Op::Follow { .. }
            | Op::Edge { .. }
    };
}
pub(crate) use value_op;

#[inline(always)]
pub(crate) fn apply(
    op: &Op,
    r: &mut Registers,
    image: &Image,
    memory: &mut Memory,
    meter: &mut Meter,
) -> Result<Next, Fault> {
    macro_rules! word {
        ($index:expr) => {
            r.words[usize::from($index)]
        };
    }
    macro_rules! slot {
        ($index:expr) => {
            r.values[usize::from($index)]
        };
    }
    let jump_if = |is_taken: bool, to: Label| Ok(if is_taken { Next::Jump(to) } else { Next::On });
    match *op {
        Op::Float { op, dst, a, b } => {
            let [a, b] = [a, b].map(|index| f64::from_bits(word!(index) as u64));
            word!(dst) = float_arithmetic(op, a, b).to_bits() as i64;
        }
        Op::Decimal { op, dst, a, b } => {
            let result = decimal_arithmetic(op, slot!(a).decimal(), slot!(b).decimal())?;
            slot!(dst).overwrite(Value::Decimal(result));
        }
        Op::Widen { dst, src } => slot!(dst).overwrite(Value::Decimal(word!(src).into())),
        Op::JumpValues { on, a, b, to } => return jump_if(on.include(compare(&slot!(a), &slot!(b), meter)), to),
        Op::JumpConstant { on, a, constant, to } => {
            let order = compare(&image.constants[constant as usize], &slot!(a), meter);
            return jump_if(on.include(order.map(|order| order.reverse())), to);
        }
        Op::Constant { dst, constant } => slot!(dst).overwrite(image.constants[constant as usize].share()),
        Op::Clone { dst, src } => {
            let value = slot!(src).share();
            slot!(dst).overwrite(value);
        }
        Op::Move { dst, src } if src.bank == Bank::Word => r.put(dst, Value::Word(word!(src.index))),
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
                let field = field.share();
                slot!(dst.index).overwrite(field);
            } else {
                word!(dst.index) = bits(field);
            }
        }
        Op::Len { dst, of } => word!(dst) = len(&slot!(of)) as i64,
        Op::Item { dst, of, index, .. } => {
            let item = item(&slot!(of), word!(index))?;
            r.put(dst, item);
        }
        Op::Entry { dst, of, key } => {
            let entry = slot!(of).map().get(&slot!(key)).cloned().ok_or_else(missing_key)?;
            r.put(dst, entry);
        }
        Op::Store { of, part, src } => r.store(of, part, src, meter)?,
        Op::Swap { of, part, with } => r.swap(of, part, with, meter)?,
        Op::Push { list, src } if src.bank == Bank::Word => slot!(list).list_mut(meter).push_word(word!(src.index)),
        Op::Push { list, src } => {
            let item = r.take(src);
            slot!(list).list_mut(meter).push(item);
        }
        Op::Append { dst, src } => {
            let more = slot!(src).clone();
            return slot!(dst).append(&more, meter).map(|()| Next::Paid);
        }
        Op::Show { dst, src, ty: TypeId::INT } => {
            return slot!(dst).append_text(itoa::Buffer::new().format(word!(src.index)), meter).map(|()| Next::Paid);
        }
        Op::Show { dst, src, ty: TypeId::STRING } => {
            let text = slot!(src.index).text().clone();
            return slot!(dst).append_text(&text, meter).map(|()| Next::Paid);
        }
        Op::Show { dst, src, ty } => {
            let text = show::interpolated(image.program, ty, r.peek(src), meter)?;
            return slot!(dst).append(&text, meter).map(|()| Next::Paid);
        }
        Op::Native { native, dst, first, end, keep_first } => {
            let arguments = r.slots(first, end);
            let result = native.function()(arguments, meter)?;
            if keep_first {
                clear(&mut arguments[1..]);
            } else {
                clear(arguments);
                meter.touch(result.shallow_size());
            }
            r.put(dst, result);
            meter.fuel -= NATIVE_COST;
            return Ok(Next::Paid);
        }
        Op::Recall { dst, memo } => match &memory.memos[memo as usize] {
            Some(value) => r.put(dst, value.clone()),
            None => return Ok(Next::Needs(memo)),
        },
        Op::Probe { probe } => memory.probes[probe as usize] = true,
        Op::Mark { mark } => memory.sightings.count(mark),
        Op::Follow { turn, truth, to } => {
            word!(turn) = memory.sightings.follow(word!(turn) as u32, truth).into();
            return Ok(Next::Jump(to));
        }
        Op::Edge { edge } => memory.trace.count(edge),
        _ => unreachable!("it is no instruction on values"),
    }
    Ok(Next::On)
}

impl Registers<'_> {
    #[inline(always)]
    pub fn slots(&mut self, first: u16, end: u16) -> &mut [Value] {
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
pub(crate) fn clear(slots: &mut [Value]) {
    slots.iter_mut().for_each(|slot| slot.overwrite(Value::UNIT));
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

#[inline(always)]
fn decimal_arithmetic(op: BinaryOp, a: Decimal, b: Decimal) -> Result<Decimal, Fault> {
    Ok(match op {
        BinaryOp::Add => a.plus(b)?,
        BinaryOp::Subtract => a.minus(b)?,
        BinaryOp::Multiply => a.times(b)?,
        BinaryOp::Divide => a.divided_by(b)?,
        _ => a.remainder(b)?,
    })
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
