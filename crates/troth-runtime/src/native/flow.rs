//! What one piece of code reads and writes, where it can be entered, and which words are live at each instruction.

use std::ops::Range;

use crate::apply::value_op;
use crate::image::{Code, Image, Stop};
use crate::op::{Bank, Op, Part, Register, Slot, Word};

/// A bit for each word register.
pub(super) type Words = u128;

pub(super) const MOST_WORDS: usize = Words::BITS as usize;
/// Larger code would take too long to compile.
const MOST_INSTRUCTIONS: u32 = 4000;

pub(super) struct Flow<'i> {
    pub index: u32,
    pub code: &'i Code,
    pub ops: &'i [Op],
    /// The instructions at which the interpreter can hand over.
    pub entries: Vec<u32>,
    /// Whether it ever has anything in a slot.
    pub holds_values: bool,
    live: Vec<Words>,
}

/// What an instruction does to registers.
#[derive(Default)]
pub(super) struct Effect {
    pub reads: Words,
    pub writes: Option<Word>,
    /// The slots whose values it may change or replace.
    pub disturbs: [Range<Slot>; 2],
    /// A slot whose value it only comes to share.
    pub shares: Option<Slot>,
}

pub(super) fn each(words: Words) -> impl Iterator<Item = Word> {
    (0..MOST_WORDS as Word).filter(move |word| words >> word & 1 != 0)
}

pub(super) fn span(words: Range<Word>) -> Words {
    words.fold(0, |set, word| set | 1 << word)
}

impl<'i> Flow<'i> {
    /// `None` for code that stays interpreted.
    pub fn of(image: &'i Image, index: u32) -> Option<Flow<'i>> {
        let code = &image.codes[index as usize];
        let fits = usize::from(code.registers.words) < MOST_WORDS && code.cost <= MOST_INSTRUCTIONS;
        (fits && code.registers.values < Slot::MAX && !code.changes_a_word).then_some(())?;
        let ops = &image.ops[code.start as usize..][..code.cost as usize];
        let effects = ops.iter().map(|op| effect(image, code, op)).collect::<Option<Vec<_>>>()?;
        let resumptions = ops.iter().zip(code.start..).filter_map(|(op, pc)| match op {
            Op::Loop { to, .. } | Op::Step { to, .. } => Some(*to),
            Op::Call { .. } | Op::Apply { .. } => Some(pc + 1),
            _ => None,
        });
        let mut entries: Vec<_> = resumptions.chain([code.start, code.body]).collect();
        entries.sort_unstable();
        entries.dedup();

        let (mut live, mut has_changed) = (vec![0; ops.len() + 1], true);
        while std::mem::take(&mut has_changed) {
            for (at, (op, effect)) in ops.iter().zip(&effects).enumerate().rev() {
                let after = if falls_through(op) { live[at + 1] } else { 0 };
                let later = after | op.label().map_or(0, |to| live[(to - code.start) as usize]);
                let before = effect.reads | later & !effect.writes.map_or(0, |word| 1 << word);
                has_changed |= std::mem::replace(&mut live[at], before) != before;
            }
        }
        let is_value = |register: &Register| register.bank == Bank::Value;
        let fills_a_slot = |op: &Op| match *op {
            Op::Call { code, .. } => image.codes[code as usize].result.iter().any(is_value),
            _ => matches!(op, value_op!() | Op::Apply { .. }),
        };
        // A closure's first slot holds the closure, though it is no parameter.
        let holds_values = code.is_closure || code.parameters.iter().any(is_value) || ops.iter().any(fills_a_slot);
        Some(Flow { index, code, ops, entries, holds_values, live })
    }

    /// The words that may be read from this instruction on.
    pub fn live_at(&self, pc: u32) -> Words {
        self.live[(pc - self.code.start) as usize]
    }
}

pub(super) fn falls_through(op: &Op) -> bool {
    !matches!(
        op,
        Op::Jump { .. } | Op::Loop { .. } | Op::Follow { .. } | Op::Return { .. } | Op::Stop { .. } | Op::Reject
    )
}

/// How many scalar arguments the code takes. They are in the words from 1 on.
pub(super) fn word_parameters(code: &Code) -> Word {
    code.parameters.iter().filter(|register| register.bank != Bank::Value).count() as Word
}

impl Effect {
    fn of(writes: Option<Word>, reads: &[Word]) -> Effect {
        Effect { reads: reads.iter().fold(0, |set, word| set | 1 << word), writes, ..Effect::default() }
    }

    fn disturbing(mut self, slots: Range<Slot>) -> Effect {
        self.disturbs[usize::from(!self.disturbs[0].is_empty())] = slots;
        self
    }

    fn changing(self, slot: Slot) -> Effect {
        self.disturbing(slot..slot + 1)
    }

    fn reading(self, register: Register) -> Effect {
        match register.bank {
            Bank::Value => self.changing(register.index),
            _ => Effect { reads: self.reads | 1 << register.index, ..self },
        }
    }

    fn writing(self, register: Register) -> Effect {
        match register.bank {
            Bank::Value => self.changing(register.index),
            _ => Effect { writes: Some(register.index), ..self },
        }
    }

    fn at(part: Part) -> Effect {
        if let Part::Item(index) = part { Effect::of(None, &[index]) } else { Effect::default() }
    }
}

/// `None` for an instruction that native code does not run.
pub(super) fn effect(image: &Image, code: &Code, op: &Op) -> Option<Effect> {
    let none = Effect::default();
    Some(match *op {
        Op::Word { dst, .. } | Op::Variant { dst, .. } | Op::Len { dst, .. } => Effect::of(Some(dst), &[]),
        Op::Copy { dst, src: a } | Op::AddConstant { dst, a, .. } | Op::MultiplyConstant { dst, a, .. } => {
            Effect::of(Some(dst), &[a])
        }
        Op::Add { dst, a, b }
        | Op::Subtract { dst, a, b }
        | Op::Multiply { dst, a, b }
        | Op::Divide { dst, a, b }
        | Op::Remainder { dst, a, b }
        | Op::Float { dst, a, b, .. } => Effect::of(Some(dst), &[a, b]),
        Op::JumpWithin { a, .. } => Effect::of(None, &[a]),
        Op::JumpWords { a, b, .. } | Op::JumpFloats { a, b, .. } | Op::Step { counter: a, last: b, .. } => {
            Effect::of(None, &[a, b])
        }
        Op::Follow { turn, .. } => Effect::of(Some(turn), &[turn]),
        Op::Decimal { dst, .. } | Op::Constant { dst, .. } => none.changing(dst),
        Op::Widen { dst, src } => Effect::of(None, &[src]).changing(dst),
        Op::Clone { dst, src } => Effect { shares: Some(src), ..none.changing(dst) },
        Op::Append { dst, src } => none.changing(dst).changing(src),
        Op::Move { dst, src } => none.writing(dst).reading(src),
        Op::Clear { first, end } => none.disturbing(first..end),
        Op::Construct { dst, first, end, .. } => none.changing(dst).disturbing(first..end),
        Op::Native { dst, first, end, .. } => none.writing(dst).disturbing(first..end),
        Op::Field { dst, .. } | Op::Entry { dst, .. } | Op::Recall { dst, .. } => none.writing(dst),
        Op::Item { dst, index, .. } => Effect::of(None, &[index]).writing(dst),
        Op::Store { of, part, src } => Effect::at(part).changing(of).reading(src),
        Op::Swap { of, part, with } => Effect::at(part).changing(of).changing(with),
        Op::Push { list: dst, src } | Op::Show { dst, src, .. } => none.changing(dst).reading(src),
        Op::Call { base, .. } | Op::Apply { base } => {
            let end = match *op {
                Op::Call { code, .. } => base.words + 1 + word_parameters(&image.codes[code as usize]),
                _ => code.registers.words,
            };
            Effect { reads: span(base.words + 1..end), writes: Some(base.words), ..none }
                .disturbing(base.values..Slot::MAX)
        }
        Op::Return { .. } => code.result.into_iter().fold(none, Effect::reading),
        Op::Stop { stop } => match &image.stops[stop as usize] {
            Stop::Condition { locals, .. } => {
                locals.iter().map(|(_, _, register)| *register).fold(none, Effect::reading)
            }
            Stop::Assertion { .. } | Stop::Fail { .. } | Stop::NoRule(_) | Stop::NoBody(_) | Stop::TooLarge => none,
        },
        Op::Jump { .. } | Op::Loop { .. } | Op::Reject | Op::Asserted => none,
        #[allow(unreachable_patterns, reason = "those that are left touch no register")]
        value_op!() => none,
        _ => return None,
    })
}
