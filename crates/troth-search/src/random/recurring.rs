//! Draws like [`Random`], but keeps coming back to a few values, so that one step finds what another stored.

use troth_library::{Decimal, List, Text, Value};
use troth_sema::program::TypeId;

use super::{Dice, Pattern, Random};
use crate::build::Source;
use crate::node::Node;
use crate::range::DecimalRange;

const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

pub(crate) struct Recurring<'a> {
    random: Random<'a>,
    /// The types that keys and callers are made of.
    keys: &'a [TypeId],
    /// Whether new text is drawn in earnest, rather than from `NAMES`.
    is_adventurous: bool,
    /// Whether every key is to be a new one.
    pub is_fresh: bool,
    texts: Vec<Text>,
    formatted: Vec<Text>,
    uuids: Vec<Text>,
    words: Vec<(TypeId, i64)>,
}

impl<'a> Recurring<'a> {
    pub fn new(mut random: Random<'a>, keys: &'a [TypeId]) -> Recurring<'a> {
        // Steps are many, so each must be small.
        random.room = 16;
        let is_adventurous = random.dice.below(4) == 0;
        Recurring {
            random,
            keys,
            is_adventurous,
            is_fresh: false,
            texts: Vec::new(),
            formatted: Vec::new(),
            uuids: Vec::new(),
            words: Vec::new(),
        }
    }

    /// One of `known`, unless it is time for a new value, which is the rarer the more there are.
    fn recall<T>(random: &mut Random, is_fresh: bool, mut known: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = if is_fresh { 0 } else { known.clone().count() as u64 };
        (random.dice.below(1 + 2 * count * count) > 0).then(|| known.nth(random.dice.below(count) as usize))?
    }

    pub fn dice(&mut self) -> &mut Dice {
        &mut self.random.dice
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.random.dice.below(count as u64) as usize
    }
}

impl Source for Recurring<'_> {
    const TRIES: u32 = Random::TRIES;

    fn word(&mut self, low: i64, high: i64, node: &Node, grains: &[i64]) -> i64 {
        if self.is_fresh && self.keys.contains(&node.ty) {
            // Counting up from the simplest, since draws would meet.
            let next = 0.clamp(low, high).saturating_add(self.words.len() as i64);
            let word = if next <= high { next } else { self.random.dice.between(low, high) };
            return self.words.push_mut((node.ty, word)).1;
        }
        if !self.keys.contains(&node.ty) || self.below(4) == 0 {
            return self.random.word(low, high, node, grains);
        }
        let known = self.words.iter().filter(|(ty, word)| *ty == node.ty && (low..=high).contains(word));
        let recalled = Recurring::recall(&mut self.random, self.is_fresh, known).copied();
        recalled.unwrap_or_else(|| *self.words.push_mut((node.ty, self.random.word(low, high, node, grains)))).1
    }

    fn text(&mut self, shortest: usize, longest: usize, node: &Node) -> Text {
        if node.is_secret {
            return self.random.text(shortest, longest, node);
        }
        let fits =
            |text: &str| shortest == 0 && text.len() <= longest || (shortest..=longest).contains(&text.chars().count());
        let recalled =
            Recurring::recall(&mut self.random, self.is_fresh, self.texts.iter().filter(|text| fits(text))).cloned();
        recalled.unwrap_or_else(|| {
            let plain = NAMES.get(self.texts.len()).filter(|_| !self.is_adventurous).map(|&name| Text::from(name));
            let name = plain.or_else(|| self.is_fresh.then(|| format!("k{}", self.texts.len()).into()));
            let name = name.filter(|name| node.is_direct() && fits(name));
            let text = name.unwrap_or_else(|| self.random.text(shortest, longest, node));
            self.texts.push_mut(text).clone()
        })
    }

    fn text_like(&mut self, pattern: &Pattern, shortest: usize, longest: usize, node: &Node) -> (Text, bool) {
        // Two parameters of one type have a pattern each, so any text of the right form is worth a try.
        let recalled =
            Recurring::recall(&mut self.random, self.is_fresh, self.formatted.iter()).map(|text| (text.clone(), false));
        recalled.unwrap_or_else(|| {
            let (text, is_sure) = self.random.text_like(pattern, shortest, longest, node);
            self.formatted.push(text.clone());
            self.texts.push(text.clone());
            (text, is_sure)
        })
    }

    fn uuid(&mut self) -> Text {
        let recalled = Recurring::recall(&mut self.random, self.is_fresh, self.uuids.iter()).cloned();
        recalled.unwrap_or_else(|| self.uuids.push_mut(self.random.uuid()).clone())
    }

    fn part<T>(&mut self, _: usize, halvings: u32, build: impl FnOnce(&mut Self) -> T) -> T {
        let room = self.random.enter(halvings);
        let part = build(self);
        self.random.leave(room);
        part
    }

    fn tag(&mut self, count: i64) -> i64 {
        self.random.tag(count)
    }

    fn decimal(&mut self, range: &DecimalRange, places: Option<u32>, node: &Node) -> Option<Decimal> {
        self.random.decimal(range, places, node)
    }

    fn float(&mut self, low: f64, high: f64, node: &Node) -> f64 {
        self.random.float(low, high, node)
    }

    fn choice(&mut self, choices: &List) -> Option<Value> {
        self.random.choice(choices)
    }

    fn length(&mut self, shortest: usize, longest: usize, node: &Node) -> usize {
        self.random.length(shortest, longest, node)
    }

    fn variant(&mut self, count: u32, shallowest: u32, node: &Node) -> u32 {
        self.random.variant(count, shallowest, node)
    }

    fn repeated(&mut self, siblings: usize) -> Option<usize> {
        self.random.repeated(siblings)
    }

    fn depth(&self) -> u32 {
        self.random.depth
    }
}
