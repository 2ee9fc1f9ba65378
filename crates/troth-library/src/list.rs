//! Lists, stored as bare words for as long as every item is one.

use std::cmp::Ordering;
use std::ops::Range;

use crate::{Set, Value};

#[derive(Clone, Debug)]
pub enum List {
    Words(Vec<i64>),
    Values(Vec<Value>),
}

/// Runs the same code on either storage.
macro_rules! either {
    ($list:expr, $items:ident => $body:expr) => {
        match $list {
            List::Words($items) => $body,
            List::Values($items) => $body,
        }
    };
}

impl Default for List {
    fn default() -> List {
        List::Words(Vec::new())
    }
}

impl List {
    /// An empty list, ready for `count` items like `sample`.
    pub fn with_room_for(count: usize, sample: &Value) -> List {
        match sample {
            Value::Word(_) => List::Words(Vec::with_capacity(count)),
            _ => List::Values(Vec::with_capacity(count)),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        either!(self, items => items.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        match self {
            List::Words(words) => words.get(index).copied().map(Value::Word),
            List::Values(values) => values.get(index).map(Value::share),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index).expect("the index is below the length"))
    }

    #[inline]
    pub fn push(&mut self, item: Value) {
        match (self, item) {
            (List::Words(words), Value::Word(word)) => words.push(word),
            (list, item) => list.values().push(item),
        }
    }

    #[inline(always)]
    pub fn push_word(&mut self, word: i64) {
        match self {
            List::Words(words) => words.push(word),
            List::Values(values) => values.push(Value::Word(word)),
        }
    }

    pub fn insert(&mut self, index: usize, item: Value) {
        self.push(item);
        either!(self, items => items[index..].rotate_right(1));
    }

    /// Puts `item` at `index`, and gives back what was there.
    #[inline]
    pub fn replace(&mut self, index: usize, item: Value) -> Value {
        match (self, item) {
            (List::Words(words), Value::Word(word)) => Value::Word(std::mem::replace(&mut words[index], word)),
            (list, item) => std::mem::replace(&mut list.values()[index], item),
        }
    }

    pub fn remove(&mut self, index: usize) -> Value {
        match self {
            List::Words(words) => Value::Word(words.remove(index)),
            List::Values(values) => values.remove(index),
        }
    }

    pub fn slice(&self, range: Range<usize>) -> List {
        match self {
            List::Words(words) => List::Words(words[range].to_vec()),
            List::Values(values) => List::Values(values[range].to_vec()),
        }
    }

    pub fn contains(&self, item: &Value) -> bool {
        match (self, item) {
            (List::Words(words), Value::Word(word)) => words.contains(word),
            (List::Words(_), _) => false,
            (List::Values(values), item) => values.contains(item),
        }
    }

    pub fn sorted(mut self) -> List {
        either!(&mut self, items => items.sort());
        self
    }

    pub fn reversed(mut self) -> List {
        either!(&mut self, items => items.reverse());
        self
    }

    pub fn distinct(&self) -> List {
        let mut seen = Set::new();
        self.iter().filter(|item| seen.insert(item.clone())).collect()
    }

    pub(crate) fn size(&self) -> usize {
        either!(self, items => size_of_val(items.as_slice()))
    }

    /// The general storage, changing to it if need be.
    #[inline]
    fn values(&mut self) -> &mut Vec<Value> {
        if let List::Words(words) = self {
            *self = List::Values(words.iter().copied().map(Value::Word).collect());
        }
        match self {
            List::Values(values) => values,
            List::Words(_) => unreachable!("the storage has just changed"),
        }
    }
}

impl Extend<Value> for List {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> List {
        let mut items = items.into_iter().peekable();
        let capacity = items.size_hint().0;
        let mut list = List::with_room_for(capacity, items.peek().unwrap_or(&Value::UNIT));
        list.extend(items);
        list
    }
}

impl Ord for List {
    fn cmp(&self, other: &List) -> Ordering {
        match (self, other) {
            (List::Words(a), List::Words(b)) => a.cmp(b),
            (List::Values(a), List::Values(b)) => a.cmp(b),
            (a, b) => a.iter().cmp(b.iter()),
        }
    }
}

impl PartialOrd for List {
    fn partial_cmp(&self, other: &List) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for List {
    fn eq(&self, other: &List) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for List {}
