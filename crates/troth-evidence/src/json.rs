//! JSON in which a key may be repeated, so that it says two things.

use std::collections::BTreeSet;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object's keys and values. A map would drop a repeated key in silence.
pub struct Entries<T>(pub Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(entry) = object.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// The first, at any depth of a text that is known to be JSON.
pub fn repeated_key(text: &str) -> Option<String> {
    let (text, mut seen) = (text.trim_start(), BTreeSet::new());
    if text.starts_with('[') {
        return serde_json::from_str::<Vec<&RawValue>>(text).ok()?.iter().find_map(|item| repeated_key(item.get()));
    }
    let Entries::<&RawValue>(entries) = text.starts_with('{').then(|| serde_json::from_str(text).ok())??;
    entries.into_iter().find_map(|(key, value)| seen.replace(key).or_else(|| repeated_key(value.get())))
}
