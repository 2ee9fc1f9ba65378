//! Builds values from the tree of nodes and a source of choices.

use std::cell::OnceCell;

use troth_library::{Decimal, List, Map, Set, Text, Value, pattern};
use troth_runtime::{Entry, Failure, Machine, Step};

use crate::fit::Fit;
use crate::node::{Bounds, Node, NodeId, Operand, Repair, Sequence, Shape};
use crate::random::Pattern;
use crate::range::{DecimalRange, Range};

/// No value is nested more deeply.
pub(crate) const DEEPEST: u32 = 2_000;
/// A longer list than this is refused even if the type demands it.
pub(crate) const MOST_ITEMS: i64 = 1 << 24;

/// Where choices come from. Ranges are never empty.
pub(crate) trait Source {
    /// How often to try again when a filter refuses.
    const TRIES: u32;

    fn tag(&mut self, count: i64) -> i64;
    fn word(&mut self, low: i64, high: i64, node: &Node, grains: &[i64]) -> i64;
    fn decimal(&mut self, range: &DecimalRange, places: Option<u32>, node: &Node) -> Option<Decimal>;
    fn float(&mut self, low: f64, high: f64, node: &Node) -> f64;
    fn text(&mut self, shortest: usize, longest: usize, node: &Node) -> Text;
    /// Text for a pattern, and whether it is sure to match.
    fn text_like(&mut self, pattern: &Pattern, shortest: usize, longest: usize, node: &Node) -> (Text, bool);
    fn uuid(&mut self) -> Text;
    fn choice(&mut self, choices: &List) -> Option<Value>;
    fn length(&mut self, shortest: usize, longest: usize, node: &Node) -> usize;
    fn variant(&mut self, count: u32, shallowest: u32, node: &Node) -> u32;
    /// Which of so many earlier siblings to repeat, if any.
    fn repeated(&mut self, siblings: usize) -> Option<usize>;
    /// Builds part `index`, in what is left of the room after so many `halvings`.
    fn part<T>(&mut self, index: usize, halvings: u32, build: impl FnOnce(&mut Self) -> T) -> T;
    fn depth(&self) -> u32;
}

pub(crate) struct Builder<'a, 'p> {
    pub nodes: &'a [Node],
    pub obstacle: &'a OnceCell<Failure>,
    pub machine: &'a mut Machine<'p>,
    /// The members of every group that is being built. Each method's `base` is where the innermost starts.
    pub stack: &'a mut Vec<Value>,
}

impl Builder<'_, '_> {
    /// Leaves the members on the stack.
    #[inline]
    pub fn group<S: Source>(&mut self, source: &mut S, members: &[NodeId]) -> Option<()> {
        self.members(source, members, 0, self.stack.len())
    }

    #[inline]
    fn members<S: Source>(&mut self, source: &mut S, members: &[NodeId], halvings: u32, base: usize) -> Option<()> {
        let first = self.stack.len();
        for (index, &member) in members.iter().enumerate() {
            let twin =
                source.repeated(index).filter(|&earlier| self.nodes[members[earlier]].ty == self.nodes[member].ty);
            let twin =
                twin.and_then(|earlier| self.value(&mut Fit::like(self.stack[first + earlier].clone()), member, base));
            if let Some(twin) = twin {
                self.stack.push(twin);
            } else if self.nodes[member].is_bare_word {
                let word = source.part(index, halvings, |source| bare_word(source, &self.nodes[member]));
                self.stack.push(Value::Word(word));
            } else {
                let value = source.part(index, halvings, |source| self.value(source, member, base))?;
                self.stack.push(value);
            }
        }
        Some(())
    }

    #[inline(always)]
    pub fn value<S: Source>(&mut self, source: &mut S, id: NodeId, base: usize) -> Option<Value> {
        let node = &self.nodes[id];
        if node.is_direct() { self.shape(source, node, base) } else { self.filtered(source, node, base) }
    }

    fn filtered<S: Source>(&mut self, source: &mut S, node: &Node, base: usize) -> Option<Value> {
        (0..S::TRIES).find_map(|_| {
            let mut value = match &node.choices {
                Some(Operand::Fixed(choices)) => source.choice(choices.list())?,
                Some(Operand::Computed(entry)) => source.choice(self.compute(*entry, base)?.list())?,
                None => self.shape(source, node, base)?,
            };
            // What is right as it stands is never repaired, or some values of the type could not be made.
            if self.passes(&value, node, base) {
                return Some(value);
            }
            for repair in &node.repairs {
                value = match *repair {
                    Repair::Apply(entry) => self.compute_from(&value, entry, base)?,
                    Repair::Sort => value.list().clone().sorted().into(),
                    Repair::Stride { divisor, remainder } => {
                        (value.word() - value.word().checked_rem(divisor)?).checked_add(remainder)?.into()
                    }
                };
            }
            (!node.repairs.is_empty() && self.passes(&value, node, base)).then_some(value)
        })
    }

    fn passes(&mut self, value: &Value, node: &Node, base: usize) -> bool {
        node.filters.iter().all(|&filter| self.compute_from(value, filter, base).is_some_and(|truth| truth.word() != 0))
    }

    fn shape<S: Source>(&mut self, source: &mut S, node: &Node, base: usize) -> Option<Value> {
        match &node.shape {
            Shape::Tag { count } => Some(source.tag(*count).into()),
            Shape::Word { bounds, grains } => {
                let (low, high) = self.words(bounds, base)?;
                Some(source.word(low, high, node, grains).into())
            }
            Shape::Decimal { bounds, places } => match self.range(bounds, base)? {
                Range::Decimal(range) => source.decimal(&range, *places, node).map(Value::from),
                _ => None,
            },
            Shape::Float { bounds } => match self.range(bounds, base)? {
                Range::Float(low, high) if low <= high => Some(source.float(low, high, node).into()),
                _ => None,
            },
            Shape::Uuid => Some(source.uuid().into()),
            Shape::Text { length, pattern } => {
                let (shortest, longest) = self.lengths(length, base)?;
                let Some((regex, pattern)) = pattern else { return Some(source.text(shortest, longest, node).into()) };
                (0..S::TRIES).find_map(|_| {
                    let (text, is_sure) = source.text_like(pattern, shortest, longest, node);
                    let fits = (shortest..=longest).contains(&text.chars().count());
                    (fits && (is_sure || pattern::matches(&text, regex) == Ok(true))).then(|| text.into())
                })
            }
            Shape::Sequence { kind, length, item } => {
                let (shortest, longest) = self.lengths(length, base)?;
                let length = source.length(shortest, longest, node);
                self.sequence(source, *kind, *item, (shortest, length), base)
            }
            Shape::Data { variants, shallowest, is_group } => {
                (source.depth() < DEEPEST).then_some(())?;
                let (variant, first) = (source.variant(variants.len() as u32, *shallowest, node), self.stack.len());
                // Fields add up, and multiply only where a type comes round again.
                let fields = &variants[variant as usize];
                let halvings = if node.is_unruly { halvings(fields.len()) } else { 0 };
                let built = self.members(source, fields, halvings, if *is_group { first } else { base });
                let fields = self.stack.drain(first..);
                built.map(|()| Value::data(variant, fields))
            }
        }
    }

    pub fn sequence<S: Source>(
        &mut self,
        source: &mut S,
        kind: Sequence,
        item: NodeId,
        (shortest, length): (usize, usize),
        base: usize,
    ) -> Option<Value> {
        let halvings = halvings(length);
        if self.nodes[item].is_bare_word && matches!(kind, Sequence::List | Sequence::Bytes) {
            let mut words = Vec::with_capacity(length);
            for index in 0..length {
                words.push(match source.repeated(index) {
                    Some(earlier) => words[earlier],
                    None => source.part(index, halvings, |source| bare_word(source, &self.nodes[item])),
                });
            }
            return Some(finish_list(kind, List::Words(words)));
        }
        let mut next =
            |source: &mut S, index: usize| source.part(index, halvings, |source| self.value(source, item, base));
        if let Sequence::List | Sequence::Bytes = kind {
            let mut items = List::default();
            for index in 0..length {
                let value = match source.repeated(index) {
                    Some(earlier) => items.get(earlier)?,
                    None => next(source, index)?,
                };
                if index == 0 {
                    items = List::with_room_for(length, &value);
                }
                items.push(value);
            }
            return Some(finish_list(kind, items));
        }
        // Repeats fall away, so it may take more draws than items.
        let mut entries = Map::new();
        for index in 0..length + shortest * S::TRIES as usize {
            if index >= length && entries.len() >= shortest {
                break;
            }
            match (kind, next(source, index)?) {
                (Sequence::Set, item) => entries.insert(item, Value::UNIT),
                (_, pair) => entries.insert(pair.fields()[0].clone(), pair.fields()[1].clone()),
            };
        }
        (entries.len() >= shortest)
            .then(|| if kind == Sequence::Set { entries.into_keys().collect::<Set>().into() } else { entries.into() })
    }

    #[inline]
    pub fn range(&mut self, bounds: &Bounds, base: usize) -> Option<Range> {
        let mut range = bounds.fixed;
        for &(edge, entry) in &bounds.computed {
            range.narrow(edge, &self.compute(entry, base)?);
        }
        Some(range)
    }

    #[inline]
    fn words(&mut self, bounds: &Bounds, base: usize) -> Option<(i64, i64)> {
        match self.range(bounds, base)? {
            Range::Word(low, high) if low <= high => Some((low, high)),
            _ => None,
        }
    }

    pub fn lengths(&mut self, bounds: &Bounds, base: usize) -> Option<(usize, usize)> {
        self.words(bounds, base).filter(|&(low, _)| low <= MOST_ITEMS).map(|(low, high)| (low as usize, high as usize))
    }

    /// An input on which a refinement faults is outside the type.
    fn compute(&mut self, entry: Entry, base: usize) -> Option<Value> {
        match self.machine.evaluate(entry, &self.stack[base..]) {
            Step::Done(value) => Some(value),
            Step::Failed(failure) if !failure.cause.is_caught() => {
                self.obstacle.get_or_init(|| *failure);
                None
            }
            _ => None,
        }
    }

    fn compute_from(&mut self, subject: &Value, entry: Entry, base: usize) -> Option<Value> {
        self.stack.insert(base, subject.clone());
        let result = self.compute(entry, base);
        self.stack.remove(base);
        result
    }
}

/// Room is shared by a shift, since dividing would cost more than drawing a number. A few parts share one half.
#[inline(always)]
fn halvings(parts: usize) -> u32 {
    if parts <= 8 { 1 } else { parts.ilog2() + 1 }
}

/// The commonest leaves stay out of a `Value` for as long as they can, since moving a new one stalls the processor.
#[inline(always)]
fn bare_word<S: Source>(source: &mut S, node: &Node) -> i64 {
    match node.shape {
        Shape::Word { bounds: Bounds { fixed: Range::Word(low, high), .. }, grains } => {
            source.word(low, high, node, grains)
        }
        Shape::Tag { count } => source.tag(count),
        _ => unreachable!("it is a bare word"),
    }
}

pub(crate) fn finish_list(kind: Sequence, items: List) -> Value {
    match kind {
        Sequence::List => items.into(),
        Sequence::Bytes => items.iter().map(|byte| byte.word() as u8).collect::<Vec<u8>>().into(),
        Sequence::Set => items.iter().collect::<Set>().into(),
        Sequence::Map => {
            items.iter().map(|pair| (pair.fields()[0].clone(), pair.fields()[1].clone())).collect::<Map>().into()
        }
    }
}

/// The items of a list, bytes or set, or the pairs of a map.
pub(crate) fn items_of(sequence: &Value) -> List {
    match sequence {
        Value::Bytes(bytes) => bytes.iter().map(|&byte| Value::Word(byte.into())).collect(),
        Value::Set(set) => set.iter().cloned().collect(),
        Value::Map(map) => map.iter().map(|(key, value)| Value::data(0, [key.clone(), value.clone()])).collect(),
        list => list.list().clone(),
    }
}
