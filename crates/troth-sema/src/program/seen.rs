//! A queue that takes each item once.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub struct Seen<T> {
    order: Vec<T>,
    places: FxHashMap<T, usize>,
    taken: usize,
}

impl<T: Copy + Eq + Hash> Seen<T> {
    pub fn of(items: impl IntoIterator<Item = T>) -> Self {
        let mut seen = Seen { order: Vec::new(), places: FxHashMap::default(), taken: 0 };
        seen.extend(items);
        seen
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        items.into_iter().for_each(|item| _ = self.place(item));
    }

    /// Its position in the queue, which it joins if it is new.
    pub fn place(&mut self, item: T) -> usize {
        *self.places.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() - 1
        })
    }

    pub fn take(&mut self) -> Option<T> {
        let next = *self.order.get(self.taken)?;
        self.taken += 1;
        Some(next)
    }

    /// Taken or not, in order.
    pub fn all(&self) -> &[T] {
        &self.order
    }

    pub fn contains(&self, item: &T) -> bool {
        self.places.contains_key(item)
    }
}

impl<T> From<Seen<T>> for Vec<T> {
    fn from(seen: Seen<T>) -> Self {
        seen.order
    }
}
