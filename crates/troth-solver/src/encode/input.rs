//! Symbols that stand for every value of a type.

use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use troth_library::{Decimal, Native, time};
use troth_runtime::show::type_name;
use troth_sema::program::{Type, TypeId};

use super::facts::{Facts, Step};
use super::number::{Scaled, is_finite, ten_to};
use super::sequence::Sequence;
use super::symbol::Data;
use super::{Doubt, Encoder, Flow, Stop, Symbol};
use crate::term::{Bounds, LONGEST, Op, Sort, Term};

pub(super) const TOO_LONG: &str =
    "a list or string in it may be longer than the solver follows; bound it, as in `where it.len() <= 50`";
/// The slots of a collection with no bound that the solver can use.
pub(super) const UNBOUNDED_ITEMS: usize = 6;
const MOST_ITEMS: usize = 256;
/// Of collections inside collections, all told.
const MOST_NESTED_ITEMS: usize = 1024;
/// How many times a type may occur inside itself.
const NESTING: usize = 3;
const SMALL_PLACES: u32 = 4;
const UUID: &str = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}";

/// Which inputs to consider.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Whole,
    /// Collections of up to so many items, and short decimals: quick to search, and never a proof.
    Small(usize),
}

/// The units at `scale` that lie within both the facts and `widest`.
fn bounds(facts: &Facts, scale: u32, widest: Bounds) -> Bounds {
    let ratio = |bound: Decimal| (ten_to(scale) * bound.units(), ten_to(bound.scale()));
    let low = facts.low.map(ratio).map(|(a, b)| a.div_ceil(&b));
    let high = facts.high.map(ratio).map(|(a, b)| a.div_floor(&b));
    Bounds::new(low.into_iter().fold(widest.low, BigInt::max), high.into_iter().fold(widest.high, BigInt::min))
}

impl<'a> Encoder<'a> {
    /// Any value of `ty` that fits the facts, which is one of `copies` alike. Validators are left to `admit`.
    pub(super) fn any_value(&mut self, ty: TypeId, facts: &Facts, copies: usize) -> Flow<'a> {
        self.spend(1)?;
        let terms = self.terms;
        let int = |widest: Bounds| Some(terms.variable(Sort::Int, Some(bounds(facts, 0, widest))).into());
        match &self.program[ty] {
            Type::Bool => Some(terms.variable(Sort::Bool, None).into()),
            Type::Int | Type::Duration => int(Bounds::word()),
            Type::Date => int(Bounds::new(*time::DATES.start(), *time::DATES.end())),
            Type::Instant => int(Bounds::new(*time::INSTANTS.start(), *time::INSTANTS.end())),
            Type::Decimal => self.any_decimal(facts),
            Type::Float => {
                let float = terms.variable(Sort::Float, None);
                // Inputs are finite, but a function may give any float.
                if self.active.is_empty() && !self.takes_any_float {
                    self.given(is_finite(float))?;
                }
                Some(float.into())
            }
            Type::String => {
                let mut len = bounds(facts.at(Step::Len), 0, Bounds::new(0, LONGEST));
                len.low = len.low.min(MOST_ITEMS.into());
                Some(terms.variable(Sort::Text, Some(len)).into())
            }
            Type::Uuid => {
                let text = terms.variable(Sort::Text, Some(Bounds::new(36, 36)));
                self.given(text.binary(Op::Native(Native::Matches, Sort::Bool), terms.text(UUID)))?;
                Some(text.into())
            }
            Type::Bytes | Type::List(_) | Type::Set(_) | Type::Map(..) => self.any_collection(ty, facts, copies),
            Type::Never | Type::Function { .. } => {
                self.leave_out(format!("the solver cannot choose a `{}`", type_name(self.program, ty)))
            }
            _ if self.nested.iter().filter(|&&outer| outer == ty).count() >= NESTING => {
                self.leave_out(format!("a `{}` can be nested without end", type_name(self.program, ty)))
            }
            _ => {
                self.nested.push(ty);
                let data = self.any_data(ty, facts, copies);
                self.nested.pop();
                data
            }
        }
    }

    fn given(&mut self, condition: Term<'a>) -> Option<()> {
        self.stop_if(Stop::Excluded, !condition)
    }

    fn leave_out(&mut self, reason: String) -> Flow<'a> {
        self.partial = Some(reason.into());
        self.stop(Stop::Excluded)
    }

    fn any_decimal(&mut self, facts: &Facts) -> Flow<'a> {
        let places = bounds(facts.at(Step::Places), 0, Bounds::new(0, Decimal::DIGITS)).high;
        let mut scale = places.try_into().unwrap_or(0);
        let mut digits = Decimal::DIGITS;
        self.has_smaller_scope |= scale == Decimal::DIGITS;
        if scale == Decimal::DIGITS && self.scope != Scope::Whole {
            (scale, digits) = (SMALL_PLACES, Decimal::DIGITS - SMALL_PLACES);
        }
        let most = (ten_to(digits) - 1u8) * ten_to(scale);
        let units = self.terms.variable(Sort::Int, Some(bounds(facts, scale, Bounds::new(-most.clone(), most))));
        self.given(Scaled { units, scale }.fits())?;
        Some(Symbol::Decimal(Scaled { units, scale }))
    }

    fn any_data(&mut self, ty: TypeId, facts: &Facts, copies: usize) -> Flow<'a> {
        let declared = &self.program[ty];
        let count = if let Type::Enum(declared) = declared { declared.variants.len() as u32 } else { 1 };
        let variant = self.terms.variable(Sort::Int, Some(Bounds::new(0, i64::from(count) - 1)));
        let (mut facts, mut fields) = (facts.clone(), Vec::new());
        for each in (0..count).filter(|&each| !declared.parts(each).is_empty()) {
            if let Some(validator) = declared.validator(each) {
                facts.add_fields(each, &self.parameter_facts(validator));
            }
            self.when(variant.same(each), |this| {
                let parts = declared.parts(each).into_iter().zip(0..);
                let parts = parts.map(|(ty, index)| this.any_value(ty, facts.at(Step::Field(each, index)), copies));
                fields.push((each, parts.collect::<Option<_>>()?));
                this.unit()
            })?;
        }
        Some(Symbol::Data(Rc::new(Data { variant, fields })))
    }

    fn any_collection(&mut self, ty: TypeId, facts: &Facts, copies: usize) -> Flow<'a> {
        let terms = self.terms;
        let allowed = bounds(facts.at(Step::Len), 0, Bounds::new(0, LONGEST));
        let room = self.room(&allowed, facts.at(Step::Len).room, copies);
        let len = terms.variable(Sort::Int, Some(Bounds::new(allowed.low.clone().min(room.into()), room)));
        let unseen = terms.variable(Sort::Int, Some(Bounds::new(0, allowed.high - room)));
        self.given(unseen.same(0) | len.same(room))?;
        self.loose.push(Doubt { reason: TOO_LONG.into(), when: unseen.above(0) });

        let (mut items, copies) = (Vec::<Symbol>::new(), copies * room.max(1));
        for index in 0..room {
            self.when(len.above(index), |this| {
                let item = this.any_item(ty, facts, copies, items.last())?;
                items.push(item);
                this.unit()
            })?;
        }
        Some(Sequence { unseen, ..Sequence::prefix(len, items) }.into())
    }

    /// The item after `before` in a collection of type `ty`.
    fn any_item(&mut self, ty: TypeId, facts: &Facts, copies: usize, before: Option<&Symbol<'a>>) -> Flow<'a> {
        let (key_type, before) = match self.program[ty] {
            Type::List(item) => return self.any_value(item, facts.at(Step::Items), copies),
            Type::Set(item) => (item, before),
            Type::Map(key, _) => (key, before.map(|pair| pair.field(0))),
            _ => return Some(self.terms.variable(Sort::Int, Some(Bounds::new(0, 255))).into()),
        };
        let key = self.any_value(key_type, facts.at(Step::Items), copies)?;
        if let Some(before) = before {
            self.suppose(|this| {
                let rises = this.less(before, &key);
                this.fault_unless(rises)
            })?;
        }
        let Type::Map(_, value) = self.program[ty] else { return Some(key) };
        let value = self.any_value(value, facts.at(Step::Values), copies)?;
        Some(Symbol::construct(self.terms, 0, vec![key, value]))
    }

    /// How many slots a collection gets.
    fn room(&mut self, allowed: &Bounds, hint: Option<Decimal>, copies: usize) -> usize {
        let usable = |len: &BigInt| {
            usize::try_from(len).ok().filter(|&len| len <= MOST_ITEMS && len * copies <= MOST_NESTED_ITEMS)
        };
        let hinted = hint.and_then(|hint| usable(&hint.units().into()));
        let spare = if self.nested.len() > 2 || copies > MOST_ITEMS { 2 } else { UNBOUNDED_ITEMS };
        let least = usable(&allowed.low).unwrap_or(0);
        let whole = usable(&allowed.high).into_iter().chain(hinted).min().unwrap_or(spare.max(least));
        self.has_smaller_scope |= whole > UNBOUNDED_ITEMS;
        match self.scope {
            Scope::Whole => whole,
            Scope::Small(most) => usable(&allowed.high.clone().min(most.max(least).into())).unwrap_or(whole.min(most)),
        }
    }

    /// Keeps only the runs in which every record and variant within `value` passes its validator.
    pub(super) fn admit(&mut self, ty: TypeId, value: &Symbol<'a>) -> Option<()> {
        let declared = &self.program[ty];
        match (declared, value) {
            (&Type::List(item) | &Type::Set(item), Symbol::Sequence(items)) => {
                items.slots.iter().try_for_each(|(present, value)| {
                    self.when(*present, |this| this.admit(item, value).and_then(|()| this.unit())).map(drop)
                })
            }
            (&Type::Map(key, item), Symbol::Sequence(pairs)) => pairs.slots.iter().try_for_each(|(present, pair)| {
                self.when(*present, |this| this.admit_fields(&[key, item], &pair.data().fields[0].1)).map(drop)
            }),
            (_, Symbol::Data(data)) => data.fields.iter().try_for_each(|(variant, fields)| {
                let admit = |this: &mut Self| {
                    this.admit_fields(&declared.parts(*variant), fields)?;
                    this.suppose(|this| this.validate(ty, *variant, fields)).and_then(|()| this.unit())
                };
                self.when(data.variant.same(*variant), admit).map(drop)
            }),
            _ => Some(()),
        }
    }

    pub(super) fn admit_fields(&mut self, types: &[TypeId], fields: &[Symbol<'a>]) -> Flow<'a> {
        types.iter().zip(fields).try_for_each(|(&ty, field)| self.admit(ty, field))?;
        self.unit()
    }
}
