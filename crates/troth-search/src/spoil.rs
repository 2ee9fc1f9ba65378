//! Breaks one refinement of a valid value, at any depth, and by as little as it can.

use troth_library::{Decimal, List, Text, Value};

use crate::build::{Builder, Source, finish_list, items_of};
use crate::dictionary::neighbours;
use crate::fit::Fit;
use crate::node::{NodeId, Shape};
use crate::random::{Recurring, nearly};

/// A length past this is tried the more rarely the longer it is, so that a step costs no more on average.
const CHEAP_LENGTH: usize = 1024;
/// No value is made that passes a larger bound.
const LONGEST_PASSED: usize = 1 << 16;

/// Two nodes of one type.
#[derive(Clone, Copy)]
pub(crate) struct Twins {
    pub strict: NodeId,
    /// Has no refinement, at any depth.
    pub lax: NodeId,
}

impl Builder<'_, '_> {
    /// A value of the lax node that the strict one refuses.
    pub fn malformed(&mut self, source: &mut Recurring, twins: Twins) -> Option<Value> {
        let base = self.stack.len();
        for _ in 0..Recurring::TRIES {
            let valid = self.value(source, twins.strict, base)?;
            let spoilt = self.spoil(source, twins, valid, base);
            self.stack.truncate(base);
            // A step past the end of the type itself comes back to it.
            let spoilt = self.value(&mut Fit::like(spoilt?), twins.lax, base)?;
            if self.value(&mut Fit::like(spoilt.clone()), twins.strict, base).is_none_or(|fitted| fitted != spoilt) {
                return Some(spoilt);
            }
        }
        None
    }

    /// Changes one part, which may leave it valid. On the stack it leaves what that part's bounds were computed from.
    fn spoil(&mut self, source: &mut Recurring, twins: Twins, mut value: Value, base: usize) -> Option<Value> {
        let (node, lax) = (&self.nodes[twins.strict], &self.nodes[twins.lax]);
        // A filter has no edge to step over.
        if !node.is_direct() && source.below(2) == 0 {
            return self.value(source, twins.lax, base);
        }
        Some(match (&node.shape, &lax.shape, &value) {
            (Shape::Decimal { places: Some(places), .. }, _, Value::Decimal(decimal)) if source.below(3) == 0 => {
                Decimal::new(1, places + 1).and_then(|more| decimal.plus(more).ok()).map_or(value, Value::from)
            }
            (Shape::Word { bounds, .. } | Shape::Decimal { bounds, .. } | Shape::Float { bounds }, ..) => {
                let range = self.range(bounds, base)?;
                let near = range.ends().into_iter().flat_map(|end| neighbours(node.ty, &end, node.shape.places()));
                let outside: Vec<_> = near.filter(|near| !range.contains(near)).collect();
                outside.get(source.below(outside.len())).cloned().unwrap_or(value)
            }
            (Shape::Text { pattern: Some(_), .. }, ..) if source.below(2) == 0 => {
                nearly(source.dice(), value.text()).into()
            }
            (Shape::Text { length, pattern }, ..) => {
                let (shortest, longest) = self.lengths(length, base)?;
                let (least, most) = pattern.as_ref().map_or((0, usize::MAX), |(_, pattern)| pattern.lengths());
                let Some(length) = just_outside(source, shortest.max(least), longest.min(most))? else {
                    return Some(value);
                };
                // More of its last character is the likeliest to keep to a pattern.
                let more = std::iter::repeat(value.text().chars().last().unwrap_or('a'));
                value.text().chars().chain(more).take(length).collect::<Text>().into()
            }
            (&Shape::Sequence { kind, item: strict, .. }, &Shape::Sequence { item: lax, .. }, _)
                if source.below(2) == 0 =>
            {
                let mut items: Vec<_> = items_of(&value).iter().collect();
                let index = source.below(items.len());
                if let Some(item) = items.get_mut(index) {
                    *item = self.spoil(source, Twins { strict, lax }, item.take(), base)?;
                }
                finish_list(kind, List::from_iter(items))
            }
            (Shape::Sequence { kind, length, item }, ..) => {
                let (shortest, longest) = self.lengths(length, base)?;
                let length = just_outside(source, shortest, longest)?;
                length.and_then(|length| self.sequence(source, *kind, *item, (length, length), base)).unwrap_or(value)
            }
            (Shape::Data { variants, is_group, .. }, lax, Value::Data(variant, fields)) => {
                let (variant, index) = (*variant as usize, source.below(fields.len()));
                let twins = Twins { strict: variants[variant][index], lax: lax.variants()[variant][index] };
                let base = if *is_group { self.stack.len() } else { base };
                self.stack.extend_from_slice(&fields[..index]);
                let field = self.spoil(source, twins, fields[index].clone(), base)?;
                value.fields_mut()[index] = field;
                value
            }
            _ => value,
        })
    }
}

/// One short of `shortest` or one past `longest`, if there is such a length. `None` if it is too costly this time.
fn just_outside(source: &mut Recurring, shortest: usize, longest: usize) -> Option<Option<usize>> {
    let past = (longest <= LONGEST_PASSED).then(|| longest + 1);
    let lengths: Vec<_> = shortest.checked_sub(1).into_iter().chain(past).collect();
    let length = lengths.get(source.below(lengths.len())).copied();
    (source.below(length.unwrap_or(0)) < CHEAP_LENGTH).then_some(length)
}
