//! Changes one part of a typed input.

use troth_library::{Text, Value};

use crate::build::{finish_list, items_of};
use crate::dictionary::LONGEST;
use crate::node::{Bounds, Node, NodeId, Sequence, Shape};
use crate::random::Dice;
use crate::range::Range;

pub(super) struct Mutator<'m> {
    pub nodes: &'m [Node],
    pub dice: &'m mut Dice,
    pub tokens: &'m [Vec<u8>],
    /// Those that the parent made.
    pub comparisons: &'m [(Value, Value)],
    /// Whether all is still within the fixed bounds.
    pub fits: bool,
}

fn lengths(bounds: &Bounds) -> (usize, usize) {
    let [shortest, longest] = bounds.fixed.ends().map(|end| end.word());
    (shortest as usize, longest.min(LONGEST).max(shortest) as usize)
}

impl<'m> Mutator<'m> {
    /// `donor` has the same members, or none.
    pub fn members(&mut self, members: &[NodeId], values: &mut [Value], donor: &[Value]) {
        let index = self.dice.below(values.len() as u64) as usize;
        if let Some(value) = values.get_mut(index) {
            self.change(members[index], value, donor.get(index));
        }
    }

    /// What a comparison that `wanted` picks out would rather have met.
    pub fn hint(&mut self, wanted: impl Fn(&Value) -> bool) -> Option<&'m Value> {
        let (earlier, later) = self.comparisons.split_at(self.dice.below(self.comparisons.len() as u64) as usize);
        later.iter().chain(earlier).take(64).find(|(met, _)| wanted(met)).map(|(_, other)| other)
    }

    fn change(&mut self, id: NodeId, value: &mut Value, donor: Option<&Value>) {
        let (node, roll) = (&self.nodes[id], self.dice.below(16));
        match &node.shape {
            _ if roll == 0
                && let Some(donor) = donor =>
            {
                value.clone_from(donor)
            }
            Shape::Tag { count } => *value = (self.dice.below(*count as u64) as i64).into(),
            Shape::Word { bounds, .. } => {
                let Range::Word(low, high) = bounds.fixed else { return };
                *value = self.word(value.word(), node, roll).clamp(low, high).into();
            }
            Shape::Decimal { .. } | Shape::Float { .. } | Shape::Uuid => {
                let is_text = matches!(node.shape, Shape::Uuid);
                let hinted = self.hint(|met| {
                    !is_text && std::mem::discriminant(met) == std::mem::discriminant(value) && met == value
                });
                let landmark = node.landmarks.get(self.dice.below(node.landmarks.len() as u64) as usize);
                if let Some(other) = hinted.filter(|_| roll > 8).or(landmark.filter(|_| roll > 4)).or(donor) {
                    value.clone_from(other);
                    self.fits = false;
                }
            }
            Shape::Text { length, .. } => {
                let (mut bytes, (shortest, longest)) = (value.text().as_bytes().to_vec(), lengths(length));
                self.bytes(&mut bytes, donor.map_or(&[], |donor| donor.text().as_bytes()), longest);
                let text = Text::from(&*String::from_utf8_lossy(&bytes));
                self.fits &= shortest == 0 || text.chars().count() >= shortest;
                *value = text.into();
            }
            Shape::Sequence { kind: Sequence::Bytes, length, .. } => {
                let (Value::Bytes(bytes), (shortest, longest)) = (value, lengths(length)) else { return };
                let bytes = std::rc::Rc::make_mut(bytes);
                self.bytes(bytes, donor.map_or(&[], |donor| donor.bytes()), longest);
                bytes.resize(bytes.len().max(shortest), 0);
            }
            Shape::Sequence { kind, length, item } => {
                let [mut items, given] =
                    [Some(&*value), donor].map(|list| list.map_or(Vec::new(), |list| items_of(list).iter().collect()));
                let (shortest, longest) = lengths(length);
                self.items(*item, &mut items, &given, roll);
                items.truncate(longest);
                *value = finish_list(*kind, items.into_iter().collect());
                self.fits &= shortest == 0;
            }
            Shape::Data { variants, .. } => match donor {
                Some(donor) if donor.variant() != value.variant() && (roll < 4 || value.fields().is_empty()) => {
                    value.clone_from(donor)
                }
                _ => {
                    let donor = donor.filter(|donor| donor.variant() == value.variant()).map_or(&[][..], Value::fields);
                    self.members(&variants[value.variant() as usize], value.fields_mut(), donor);
                }
            },
        }
    }

    fn word(&mut self, word: i64, node: &Node, roll: u64) -> i64 {
        let nudge = self.dice.between(-1, 1);
        match roll {
            ..=5 if let Some(&Value::Word(other)) =
                self.hint(|met| matches!(met, Value::Word(met) if *met == word)) =>
            {
                other.saturating_add(nudge)
            }
            // The code may have compared a sum that this word is part of.
            ..=7 if !self.comparisons.is_empty()
                && let (Value::Word(met), Value::Word(other)) = self.dice.pick(self.comparisons) =>
            {
                word.wrapping_add(other.wrapping_sub(*met).wrapping_mul(nudge))
            }
            8..=9 if !node.landmarks.is_empty() => self.dice.pick(&node.landmarks).word(),
            10..=11 => word ^ 1 << self.dice.below(u64::from(word.unsigned_abs().max(255).ilog2()) + 1),
            _ => word.saturating_add(self.dice.between(-16, 16)),
        }
    }

    fn items(&mut self, item: NodeId, items: &mut Vec<Value>, given: &[Value], roll: u64) {
        let (at, gap) =
            (self.dice.below(items.len() as u64) as usize, self.dice.below(items.len() as u64 + 1) as usize);
        let gift = given.get(self.dice.below(given.len() as u64) as usize);
        match roll {
            _ if items.is_empty() => items.extend(gift.cloned()),
            ..=2 => drop(items.drain(at.min(gap)..=at)),
            3..=4 => items.insert(gap, gift.unwrap_or(&items[at]).clone()),
            5 => items.insert(gap, items[at].clone()),
            6 => drop(items.splice(gap.., given[self.dice.below(given.len() as u64) as usize..].iter().cloned())),
            7 => items[at.min(gap)..=at].rotate_left(1),
            _ => self.change(item, &mut items[at], gift),
        }
    }
}
