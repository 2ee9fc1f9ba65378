//! Lists a small domain whole, simplest first.
//!
//! Each rank names one combination of what the nodes allow by themselves. The refinements then reject some of them.

use troth_library::{Decimal, List, Value};
use troth_runtime::Machine;

use crate::Generator;
use crate::build::{finish_list, items_of};
use crate::node::{Bounds, NodeId, Operand, Sequence, Shape};
use crate::range::Range;

/// How many ranks it is worth looking through for each value that may be in the domain.
const RANKS_PER_VALUE: u64 = 32;

pub struct Domain {
    /// How many ranks there are.
    pub ranks: u64,
    sizes: Vec<Size>,
    /// Whether every rank is in the domain.
    is_dense: bool,
}

#[derive(Clone)]
enum Size {
    Unknown,
    /// Too large, or still being measured, which means that the type contains itself.
    Endless,
    Counted(u64),
    Listed(Vec<Value>),
}

impl Size {
    fn count(&self) -> Option<u64> {
        match self {
            Size::Unknown | Size::Endless => None,
            Size::Counted(count) => Some(*count),
            Size::Listed(values) => Some(values.len() as u64),
        }
    }
}

impl Generator {
    /// The domain, if it has at most `limit` values.
    pub fn domain(&self, machine: &mut Machine, limit: u64) -> Option<Domain> {
        let mut domain = Domain { ranks: 0, sizes: vec![Size::Unknown; self.nodes.len()], is_dense: true };
        domain.ranks = self.product(&mut domain, &self.parameters, limit)?;
        if domain.ranks <= limit {
            return Some(domain);
        }
        (!domain.is_dense && domain.ranks / RANKS_PER_VALUE <= limit).then_some(())?;
        let mut arguments = Vec::new();
        let mut accepted = (0..domain.ranks).filter(|&rank| self.unrank(machine, &domain, rank, &mut arguments));
        accepted.nth(limit as usize).is_none().then_some(domain)
    }

    /// Fills `arguments` with the combination of this rank, unless it is outside the domain.
    pub fn unrank(&self, machine: &mut Machine, domain: &Domain, rank: u64, arguments: &mut Vec<Value>) -> bool {
        arguments.clear();
        let built = self.combination(domain, &self.parameters, rank, arguments).is_some();
        built && (domain.is_dense || self.accepts(machine, arguments))
    }

    fn product(&self, domain: &mut Domain, nodes: &[NodeId], limit: u64) -> Option<u64> {
        nodes.iter().try_fold(1u64, |product, &node| product.checked_mul(self.measure(domain, node, limit)?))
    }

    fn measure(&self, domain: &mut Domain, id: NodeId, limit: u64) -> Option<u64> {
        if matches!(domain.sizes[id], Size::Unknown) {
            domain.sizes[id] = Size::Endless;
            domain.is_dense &= self.nodes[id].is_direct();
            domain.sizes[id] = self.size(domain, id, limit)?;
        }
        domain.sizes[id].count()
    }

    fn size(&self, domain: &mut Domain, id: NodeId, limit: u64) -> Option<Size> {
        let node = &self.nodes[id];
        if let Some(Operand::Fixed(choices)) = &node.choices {
            let choices = choices.list().distinct();
            return (!choices.iter().any(|choice| holds_a_float_zero(&choice)))
                .then(|| Size::Listed(choices.iter().collect()));
        }
        let mut span = |bounds: &Bounds, places: Option<u32>| {
            domain.is_dense &= bounds.computed.is_empty();
            whole_range(bounds, places)
        };
        Some(Size::Counted(match &node.shape {
            Shape::Tag { count } => *count as u64,
            Shape::Word { bounds, .. } => count_of(span(bounds, None)?)?,
            Shape::Decimal { bounds, places } => count_of(span(bounds, *places)?)?,
            Shape::Text { pattern: Some((_, pattern)), .. } => {
                domain.is_dense = false;
                return Some(Size::Listed(pattern.language(limit as usize)?.into_iter().map(Value::from).collect()));
            }
            Shape::Text { length, .. } => return (span(length, None)?.1 == 0).then(|| Size::Listed(vec!["".into()])),
            Shape::Float { .. } | Shape::Uuid => return None,
            Shape::Sequence { kind, length, item } => {
                let (shortest, mut longest) = span(length, None)?;
                let items = if longest == 0 { 0 } else { self.measure(domain, *item, limit)? };
                if let Sequence::Set | Sequence::Map = kind {
                    (longest, domain.is_dense) = (longest.min(items.into()), false);
                }
                (longest <= 64).then_some(())?;
                (shortest..=longest).try_fold(0u64, |sum, length| sum.checked_add(items.checked_pow(length as u32)?))?
            }
            Shape::Data { variants, .. } => {
                variants.iter().try_fold(0u64, |sum, fields| sum.checked_add(self.product(domain, fields, limit)?))?
            }
        }))
    }

    /// Earlier members change slowest.
    fn combination(&self, domain: &Domain, nodes: &[NodeId], mut rank: u64, values: &mut Vec<Value>) -> Option<()> {
        for &node in nodes.iter().rev() {
            let count = domain.sizes[node].count()?;
            values.push(self.nth(domain, node, rank % count)?);
            rank /= count;
        }
        values.reverse();
        Some(())
    }

    fn nth(&self, domain: &Domain, id: NodeId, mut rank: u64) -> Option<Value> {
        // Finds which of some alternatives, each with so many values, holds the rank.
        let mut is_within = |count: u64| rank.checked_sub(count).map(|rest| rank = rest).is_none();
        let mut parts = Vec::new();
        Some(match (&domain.sizes[id], &self.nodes[id].shape) {
            (Size::Listed(values), _) => values[rank as usize].clone(),
            (_, Shape::Word { bounds, .. }) => (nearest_zero(whole_range(bounds, None)?, rank) as i64).into(),
            (_, Shape::Decimal { bounds, places }) => {
                Decimal::new(nearest_zero(whole_range(bounds, *places)?, rank), (*places)?)?.into()
            }
            (_, Shape::Sequence { kind, length, item }) => {
                let (shortest, items) = (whole_range(length, None)?.0 as u32, domain.sizes[*item].count().unwrap_or(0));
                let length = (shortest..).find(|&length| is_within(items.pow(length)))?;
                self.combination(domain, &vec![*item; length as usize], rank, &mut parts)?;
                // Each set or map counts once, with its keys in order.
                let key = |item: &Value| if *kind == Sequence::Map { item.fields()[0].clone() } else { item.clone() };
                let is_ordered =
                    matches!(kind, Sequence::List | Sequence::Bytes) || parts.is_sorted_by(|a, b| key(a) < key(b));
                is_ordered.then(|| finish_list(*kind, List::from_iter(parts)))?
            }
            (_, Shape::Data { variants, .. }) => {
                let count =
                    |fields: &Vec<NodeId>| fields.iter().filter_map(|&field| domain.sizes[field].count()).product();
                let variant = variants.iter().position(|fields| is_within(count(fields)))?;
                self.combination(domain, &variants[variant], rank, &mut parts)?;
                Value::data(variant as u32, parts)
            }
            _ => (rank as i64).into(),
        })
    }
}

/// Such a value equals another, with the other sign, that a program can tell from it.
fn holds_a_float_zero(value: &Value) -> bool {
    match value {
        Value::Float(float) => *float == 0.0,
        Value::List(_) | Value::Set(_) | Value::Map(_) => items_of(value).iter().any(|item| holds_a_float_zero(&item)),
        _ => value.fields().iter().any(holds_a_float_zero),
    }
}

/// The ends of a range in whole units.
fn whole_range(bounds: &Bounds, places: Option<u32>) -> Option<(i128, i128)> {
    match bounds.fixed {
        Range::Word(low, high) => Some((low.into(), high.into())),
        // Near the limit on digits there are values with fewer places that these units miss.
        Range::Decimal(range) => {
            range.units(places?).filter(|&(low, high)| low.abs().max(high.abs()) < Decimal::MAX.units())
        }
        Range::Float(..) => None,
    }
}

fn count_of((low, high): (i128, i128)) -> Option<u64> {
    (high - low + 1).max(0).try_into().ok()
}

/// The range in the order 0, 1, -1, 2, -2.
fn nearest_zero((low, high): (i128, i128), rank: u64) -> i128 {
    let (rank, origin) = (i128::from(rank), 0.clamp(low, high));
    let both_sides = (high - origin).min(origin - low);
    match rank - 2 * both_sides {
        ..=0 if rank % 2 == 1 => origin + (rank + 1) / 2,
        ..=0 => origin - rank / 2,
        beyond if high - origin > both_sides => origin + both_sides + beyond,
        beyond => origin - both_sides - beyond,
    }
}
