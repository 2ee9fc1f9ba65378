//! The natives on strings, and interpolation.

use troth_library::{Native, time};
use troth_runtime::show;
use troth_sema::program::{Type, TypeId};

use super::sequence::Sequence;
use super::{Encoder, Flow, Symbol};
use crate::term::{ALIKE_FROM, Bounds, Constant, LONGEST, Op, Sort, Term, is_encodable};

/// How many characters of a string are taken apart.
const CHARACTERS: usize = 64;

pub(super) fn joined<'a>(parts: &Sequence<'a>, separator: Term<'a>) -> Term<'a> {
    let nothing = separator.terms.text("");
    parts.slots.iter().zip(parts.indexes()).fold(nothing, |text, ((present, part), at)| {
        let piece = at.same(0).choose(nothing, separator).binary(Op::Concat, part.term());
        text.binary(Op::Concat, present.choose(piece, nothing))
    })
}

impl<'a> Encoder<'a> {
    pub(super) fn text_native(&mut self, native: Native, arguments: &[Symbol<'a>]) -> Flow<'a> {
        use Native::*;
        let terms = self.terms;
        let parts: Vec<Term> = arguments.iter().map(Symbol::term).collect();
        let (text, apply) = (parts[0], |sort| terms.apply(Op::Native(native, sort), &parts).into());
        Some(match native {
            TextLen => text.text_len().into(),
            TextContains | StartsWith | EndsWith => apply(Sort::Bool),
            TrimStart | TrimEnd | ToLower | ToUpper => apply(Sort::Text),
            Replace => {
                self.fault_unless(parts[1].text_len().above(0))?;
                apply(Sort::Text)
            }
            Matches => match parts[1].constant() {
                Some(Constant::Text(pattern)) if is_encodable(&pattern) => apply(Sort::Bool),
                _ => return self.give_up("it uses a regular expression that the solver has no form for"),
            },
            TextSlice => {
                let (from, to) = (parts[1], parts[2]);
                self.fault_unless(from.between(0, to) & to.at_most(text.text_len()))?;
                terms.apply(Op::Substring, &[text, from, to - from]).into()
            }
            TextIndexOf => {
                let at = text.binary(Op::IndexOf, parts[1]);
                Symbol::construct(terms, 1, vec![at.into()]).or_else(at.at_least(0), &self.unit()?)
            }
            Chars | CodePoints => {
                let len = text.text_len();
                let seen = if len.at_most(CHARACTERS).is(true) { CHARACTERS } else { super::input::UNBOUNDED_ITEMS };
                let indexes = (0..seen).take_while(|&at| !len.above(at).is(false));
                let each = indexes.map(|at| terms.apply(Op::Substring, &[text, terms.int(at), terms.int(1)]));
                let each = each.map(|character| if native == Chars { character } else { code_point(character) }.into());
                Sequence { unseen: len.above(seen).choose(len - seen, 0), ..Sequence::prefix(len, each) }.into()
            }
            _ => return self.unencoded(native),
        })
    }

    /// What `"${value}"` gives.
    pub(super) fn shown(&mut self, ty: TypeId, value: &Symbol<'a>) -> Term<'a> {
        let terms = self.terms;
        match (&self.program[ty], value.to_value(self.program, ty, &mut None)) {
            (Type::String | Type::Uuid, _) => value.term(),
            (Type::Date, Some(day)) => {
                terms.text(time::show_date(day.word().clamp(*time::DATES.start(), *time::DATES.end())))
            }
            (Type::Int, _) => {
                let int = value.term();
                int.below(0).choose(terms.text("-").binary(Op::Concat, (-int).unary(Op::Digits)), int.unary(Op::Digits))
            }
            (Type::Bool, _) => value.term().choose(terms.text("true"), terms.text("false")),
            (Type::Decimal | Type::Float, Some(known)) => terms.text(show::source(self.program, ty, &known)),
            (Type::Enum(declared), _) if declared.is_plain() => {
                let name = |variant: i64| terms.text(show::source(self.program, ty, &variant.into()));
                let others = 1..declared.variants.len() as i64;
                others.fold(name(0), |text, variant| value.data().variant.same(variant).choose(name(variant), text))
            }
            _ => terms.variable(Sort::Text, Some(Bounds::new(1, LONGEST))),
        }
    }
}

/// A character that stands for others may have the number of any of them.
fn code_point(character: Term) -> Term {
    let code = character.unary(Op::Code);
    let any = character.terms.variable(Sort::Int, Some(Bounds::new(u32::from(ALIKE_FROM), u32::from(char::MAX))));
    code.below(u32::from(ALIKE_FROM)).choose(code, any)
}
