//! The natives on lists, bytes, sets and maps.

use std::rc::Rc;

use troth_library::Native;
use troth_sema::program::{Type, TypeId};

use super::sequence::Sequence;
use super::{Encoder, Flow, Relation, Symbol};
use crate::term::Term;

/// What a sorted sequence is sorted by.
type Key = for<'s, 'a> fn(&'s Symbol<'a>) -> &'s Symbol<'a>;
const WHOLE: Key = |item| item;
const FIRST: Key = |pair| pair.field(0);

impl<'a> Encoder<'a> {
    /// A sequence whose every item is in a slot.
    pub(super) fn items(&mut self, symbol: &Symbol<'a>) -> Option<Rc<Sequence<'a>>> {
        self.give_up_on_unseen(symbol.sequence().unseen.above(0));
        self.spend(symbol.sequence().slots.len() / 16)?;
        Some(symbol.sequence().clone())
    }

    pub(super) fn index(&mut self, of: TypeId, whole: &Symbol<'a>, index: &Symbol<'a>) -> Flow<'a> {
        let items = self.items(whole)?;
        if matches!(self.program[of], Type::Map(..)) {
            let hits = self.hits(&items, FIRST, index);
            self.fault_unless(self.terms.any(hits.iter().copied()))?;
            return Some(items.select(hits)?.field(1).clone());
        }
        self.fault_unless(index.term().at_least(0) & index.term().below(items.len()))?;
        items.get(index.term())
    }

    /// `whole` after `whole[index] = item`.
    pub(super) fn replaced(
        &mut self,
        of: TypeId,
        whole: &Symbol<'a>,
        index: &Symbol<'a>,
        item: Symbol<'a>,
    ) -> Flow<'a> {
        let items = self.items(whole)?;
        match self.program[of] {
            Type::Map(key, _) => {
                self.exact_keys(key)?;
                let pair = Symbol::construct(self.terms, 0, vec![index.clone(), item]);
                return Some(self.put(&items, FIRST, &pair)?.into());
            }
            Type::Bytes => self.fault_unless(item.term().between(0, 255))?,
            _ => {}
        }
        let index = index.term();
        self.fault_unless(index.at_least(0) & index.below(items.len()))?;
        let slots = items.slots.iter().zip(items.indexes());
        Some(
            Sequence::new(self.terms, slots.map(|((present, old), at)| (*present, item.or_else(at.same(index), old))))
                .into(),
        )
    }

    /// The natives whose first argument, of type `of`, is a sequence. They leave any change in `arguments[0]`.
    pub(super) fn collection_native(&mut self, native: Native, of: TypeId, arguments: &mut [Symbol<'a>]) -> Flow<'a> {
        use Native::*;
        let terms = self.terms;
        let (whole, last) = (arguments[0].clone(), arguments[arguments.len() - 1].clone());
        match native {
            ListLen | BytesLen | SetLen | MapLen => return Some(whole.sequence().len().into()),
            BytesToList | SetToList => return Some(whole),
            _ => {}
        }
        let items = self.items(&whole)?;
        let key = if matches!(native, ToMap | MapContains | MapRemove) { FIRST } else { WHOLE };
        let mut result = None;
        let sequence = match native {
            ListContains | SetContains | MapContains => return Some(terms.any(self.hits(&items, key, &last)).into()),
            ListPush | BytesPush => {
                if native == BytesPush {
                    self.fault_unless(last.term().between(0, 255))?;
                }
                items.joined(&Sequence::of(terms, vec![last]))
            }
            ListInsert => {
                self.fault_unless(arguments[1].term().between(0, items.len()))?;
                self.inserted(&items, arguments[1].term(), &last)?
            }
            ListRemove => {
                result = Some(self.index(of, &whole, &last)?);
                items.keep(|at| !at.same(last.term()))
            }
            ListSlice | BytesSlice => {
                let (from, to) = (arguments[1].term(), last.term());
                self.fault_unless(from.between(0, to) & to.at_most(items.len()))?;
                match from.as_i64() {
                    Some(skipped) => {
                        Sequence::prefix(to - from, self.packed(&items, usize::MAX)?.into_iter().skip(skipped as usize))
                    }
                    None => items.keep(|at| at.at_least(from) & at.below(to)),
                }
            }
            ListToBytes => {
                self.fault_unless(
                    terms.all(items.slots.iter().map(|(present, n)| !*present | n.term().between(0, 255))),
                )?;
                return Some(whole);
            }
            Reversed => Sequence::new(terms, items.slots.iter().rev().cloned()),
            Distinct => {
                let mut kept = Sequence::of(terms, Vec::new());
                for (present, item) in &items.slots {
                    self.spend(kept.slots.len() / 16)?;
                    let is_new = !terms.any(self.hits(&kept, WHOLE, item));
                    kept.slots.push((*present & is_new, item.clone()));
                }
                kept
            }
            Sorted | ToSet | ToMap => {
                if native != Sorted {
                    let Type::List(item) = self.program[of] else { unreachable!("these take a list") };
                    self.exact_keys(if native == ToMap { self.program[item].parts(0)[0] } else { item })?;
                }
                let mut sorted = Sequence::of(terms, Vec::new());
                for (present, item) in &items.slots {
                    let with = if native == Sorted {
                        self.sorted_into(&sorted, key, item)
                    } else {
                        self.put(&sorted, key, item)
                    };
                    sorted = with?.or_else(*present, &sorted);
                }
                sorted
            }
            SetInsert => {
                self.exact_keys(of)?;
                self.put(&items, key, &last)?
            }
            SetRemove | MapRemove => self.without(&items, key, &last),
            Keys | Values => items.map(|(present, pair)| (*present, pair.field((native == Values).into()).clone())),
            Join => return Some(super::text::joined(&items, last.term()).into()),
            _ => return self.unencoded(native),
        };
        if !native.changes_receiver() {
            return Some(sequence.into());
        }
        arguments[0] = sequence.into();
        result.or_else(|| self.unit())
    }

    /// For each slot, whether it holds an item with this key.
    fn hits(&mut self, items: &Sequence<'a>, key: Key, wanted: &Symbol<'a>) -> Vec<Term<'a>> {
        items.slots.iter().map(|(present, item)| *present & self.related(Relation::Equal, key(item), wanted)).collect()
    }

    fn without(&mut self, items: &Sequence<'a>, key: Key, unwanted: &Symbol<'a>) -> Sequence<'a> {
        items.map(|(present, item)| (*present & !self.related(Relation::Equal, key(item), unwanted), item.clone()))
    }

    /// With `item` after all that are not above it.
    fn sorted_into(&mut self, items: &Sequence<'a>, key: Key, item: &Symbol<'a>) -> Option<Sequence<'a>> {
        self.spend(items.slots.len())?;
        let index = items.count(|other| !self.less(key(item), key(other)));
        self.inserted(items, index, item)
    }

    /// With `item` in its place, instead of any with the same key.
    fn put(&mut self, items: &Sequence<'a>, key: Key, item: &Symbol<'a>) -> Option<Sequence<'a>> {
        let is_there = self.terms.any(self.hits(items, key, key(item)));
        let replaced = items
            .map(|(present, old)| (*present, item.or_else(self.related(Relation::Equal, key(old), key(item)), old)));
        if is_there.is(true) {
            Some(replaced)
        } else {
            Some(replaced.or_else(is_there, &self.sorted_into(items, key, item)?))
        }
    }

    /// Equal keys must be identical, since which of two is kept is not encoded.
    fn exact_keys(&mut self, ty: TypeId) -> Option<()> {
        let (mut pending, mut seen) = (vec![ty], Vec::new());
        while let Some(ty) = pending.pop() {
            match &self.program[ty] {
                _ if seen.contains(&ty) => continue,
                Type::Float => return self.give_up("it uses floats in a set, or as keys").map(drop),
                &(Type::List(item) | Type::Set(item)) => pending.push(item),
                &Type::Map(key, value) => pending.extend([key, value]),
                Type::Enum(declared) => pending.extend(declared.variants.iter().flat_map(|variant| &variant.values)),
                other => pending.extend(other.parts(0)),
            }
            seen.push(ty);
        }
        Some(())
    }
}
