//! Takes each choice from an existing value, moved as little as the refinements demand.

use troth_library::{Decimal, List, Rounding, Text, Value, text};

use crate::build::{Source, items_of};
use crate::node::Node;
use crate::random::Pattern;
use crate::range::DecimalRange;

/// Where the value has no such part, the choice is the simplest.
pub(crate) struct Fit {
    template: Option<Value>,
    depth: u32,
}

impl Fit {
    pub fn to(arguments: &[Value]) -> Fit {
        Fit::like(Value::data(0, arguments.iter().cloned()))
    }

    pub fn like(value: Value) -> Fit {
        Fit { template: Some(value), depth: 0 }
    }

    fn or<T>(&self, simplest: T, read: impl FnOnce(&Value) -> T) -> T {
        self.template.as_ref().map_or(simplest, read)
    }
}

impl Source for Fit {
    const TRIES: u32 = 1;

    fn tag(&mut self, count: i64) -> i64 {
        self.or(0, Value::word).clamp(0, count - 1)
    }

    fn word(&mut self, low: i64, high: i64, _: &Node, _: &[i64]) -> i64 {
        self.or(0, Value::word).clamp(low, high)
    }

    fn decimal(&mut self, range: &DecimalRange, places: Option<u32>, _: &Node) -> Option<Decimal> {
        let most = places.unwrap_or(Decimal::DIGITS);
        let wanted = self.or(Decimal::ZERO, Value::decimal).round(most, Rounding::TowardZero).normalized();
        if range.contains(wanted) {
            return Some(wanted);
        }
        // The nearest end, with as few places as will do: cents before whole numbers.
        (most.min(2)..=most).chain(0..most.min(2)).find_map(|scale| {
            let (low, high) = range.units(scale)?;
            let low = Decimal::new(low, scale)?;
            if wanted < low { Some(low) } else { Decimal::new(high, scale) }
        })
    }

    fn float(&mut self, low: f64, high: f64, _: &Node) -> f64 {
        // `max` and `min` may change the sign of a zero.
        let wanted = self.or(0.0, Value::float);
        if (low..=high).contains(&wanted) { wanted } else { wanted.max(low).min(high) }
    }

    fn text(&mut self, shortest: usize, longest: usize, _: &Node) -> Text {
        let wanted = self.or(Text::new(), |value| value.text().clone());
        let length = wanted.chars().count().clamp(shortest, longest);
        wanted.chars().chain(std::iter::repeat('a')).take(length).collect()
    }

    fn text_like(&mut self, pattern: &Pattern, _: usize, _: usize, _: &Node) -> (Text, bool) {
        let wanted = self.or(Text::new(), |value| value.text().clone());
        (if wanted.is_empty() { pattern.simplest() } else { wanted }, false)
    }

    fn uuid(&mut self) -> Text {
        self.or(text::show_uuid(0), |value| value.text().clone())
    }

    fn choice(&mut self, choices: &List) -> Option<Value> {
        let wanted = self.template.clone();
        let above = choices.iter().filter(|choice| wanted.as_ref().is_none_or(|wanted| choice >= wanted)).min();
        // An equal value may differ in the sign of a zero.
        if above == wanted { wanted } else { above.or_else(|| choices.iter().max()) }
    }

    fn length(&mut self, shortest: usize, longest: usize, _: &Node) -> usize {
        self.template = self.template.take().map(|sequence| items_of(&sequence).into());
        self.or(0, |items| items.list().len()).clamp(shortest, longest)
    }

    fn variant(&mut self, _: u32, shallowest: u32, _: &Node) -> u32 {
        self.or(shallowest, Value::variant)
    }

    fn repeated(&mut self, _: usize) -> Option<usize> {
        None
    }

    fn part<T>(&mut self, index: usize, _: u32, build: impl FnOnce(&mut Fit) -> T) -> T {
        let template = self.template.as_ref().and_then(|whole| match whole {
            Value::List(items) => items.get(index),
            data => data.fields().get(index).cloned(),
        });
        build(&mut Fit { template, depth: self.depth + 1 })
    }

    fn depth(&self) -> u32 {
        self.depth
    }
}
