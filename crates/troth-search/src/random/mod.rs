//! Draws choices from a seed, leaning on purpose toward the values that find bugs.

mod dice;
mod pattern;
mod recurring;
mod table;
mod text;

use troth_library::{Decimal, List, Rounding, Text, Value};
use troth_sema::program::TypeId;

use crate::build::Source;
use crate::dictionary::{Dictionary, LONGEST, LONGEST_BOUND};
use crate::node::Node;
use crate::range::DecimalRange;

pub(crate) use dice::Dice;
pub(crate) use pattern::Pattern;
pub(crate) use recurring::Recurring;
pub(crate) use text::nearly;

/// One case in so many is a tour, in which each number takes the next of its landmarks.
const TOUR_EVERY: u64 = 4;
pub(crate) const CASES_PER_LANDMARK: u64 = TOUR_EVERY * 8;
/// From this case on, runs of so many cases are drawn in one manner and differ only in their values. Each case is as
/// likely as before, and the processor can predict the branches.
const HABITS_FROM: u64 = 1 << 15;
const HABIT_CASES: u64 = 128;
/// By this case the special values of a narrow range are spent, so most runs of cases spread evenly over it instead.
const EVEN_FROM: u64 = 1 << 17;
/// The cases before this one may reach any declared bound on a length, however costly.
const LONG_UNTIL: u64 = 1 << 10;
const ROUND: u64 = 14;
const ORIGIN: u64 = 15;

pub(crate) struct Random<'a> {
    dice: Dice,
    /// Chooses strategies and lengths.
    habit: Dice,
    dictionary: &'a Dictionary,
    /// In a tour, the seed and how many tours came before.
    tour: Option<(u64, u64)>,
    mood: Mood,
    is_even: bool,
    numbers_drawn: u64,
    /// The last two integers, dates and times, so that later ones can land on or beside them.
    words: [[Option<i64>; 2]; 3],
    decimal: Option<Decimal>,
    float: f64,
    text: Text,
    /// About how many leaves the part in hand may have.
    room: usize,
    /// One part of a case may have a landmark up to this as its length, room or no room.
    stretch: usize,
    depth: u32,
}

/// Some bugs need all of a case's numbers to be of one kind.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mood {
    Free,
    /// They have few digits, so that products and quotients land on ties.
    Round,
    /// One is a landmark and nearly all the rest are zero, so that sums land on thresholds.
    Sparse {
        landmark: u64,
    },
}

impl<'a> Random<'a> {
    #[inline]
    pub fn new(seed: u64, index: u64, dictionary: &'a Dictionary) -> Random<'a> {
        let manner = if index < HABITS_FROM { index } else { HABITS_FROM + index / HABIT_CASES };
        Random {
            dice: Dice::new(seed, index),
            habit: Dice::new(!seed, manner),
            dictionary,
            tour: (index < HABITS_FROM && index.is_multiple_of(TOUR_EVERY)).then_some((seed, index / TOUR_EVERY)),
            mood: match manner % 8 {
                1 => Mood::Round,
                2 => Mood::Sparse { landmark: 1 + manner / 8 % 3 },
                _ => Mood::Free,
            },
            is_even: index >= EVEN_FROM && manner % 8 > 2,
            numbers_drawn: 0,
            words: [[None; 2]; 3],
            decimal: None,
            float: 0.0,
            text: Text::new(),
            room: 2 * LONGEST as usize,
            stretch: match index {
                ..LONG_UNTIL => LONGEST_BOUND as usize,
                LONG_UNTIL..HABITS_FROM => LONGEST as usize,
                _ => 0,
            },
            depth: 0,
        }
    }

    /// Picks a way of drawing a number: a landmark, `ROUND`, `ORIGIN`, or one of 14 others.
    #[inline(always)]
    fn strategy<'n>(&mut self, node: &'n Node) -> Result<&'n Value, u64> {
        let (roll, marks) = (self.habit.roll(), &node.landmarks);
        self.numbers_drawn += 1;
        let index = match self.tour {
            _ if marks.is_empty() => return Err(roll % 14),
            _ if self.mood != Mood::Free => match self.mood {
                Mood::Round => return Err(ROUND),
                Mood::Sparse { landmark } if landmark != self.numbers_drawn && roll % 32 > 0 => return Err(ORIGIN),
                _ => self.dice.below(marks.len() as u64),
            },
            // Every lap visits each landmark once, and starts each number at a new place.
            Some((seed, step)) if self.numbers_drawn <= 32 => {
                let count = marks.len() as u64;
                let index = Dice::new(seed.wrapping_add(self.numbers_drawn), step / count).below(count) + step % count;
                if index >= count { index - count } else { index }
            }
            _ if roll % 16 < 14 => return Err(roll % 16),
            _ => self.dice.below(marks.len() as u64),
        };
        Ok(&marks[index as usize])
    }

    /// In a wide range nearly every even draw would be huge, and overflow.
    #[inline(always)]
    fn spreads_evenly(&self, low: i64, high: i64, grains: &[i64]) -> bool {
        self.is_even && grains.is_empty() && high.abs_diff(low) <= u32::MAX.into()
    }

    /// Starts a part, and gives the room to go back to.
    #[inline(always)]
    fn enter(&mut self, halvings: u32) -> usize {
        let room = self.room;
        self.room >>= halvings;
        self.depth += 1;
        room
    }

    #[inline(always)]
    fn leave(&mut self, room: usize) {
        (self.room, self.depth) = (room, self.depth - 1);
    }

    /// Mostly text that nothing else would be, so that it can be looked for in what real code gives out.
    fn secret(&mut self, shortest: usize, longest: usize) -> Text {
        let planted = format!("troth-secret-{:016x}", self.dice.roll());
        if self.dice.below(4) > 0 && shortest <= planted.len() {
            return planted[planted.len().saturating_sub(longest)..].into();
        }
        let length = self.dice.between(shortest as i64, longest.min(shortest + 8) as i64);
        text::of_length(&mut self.dice, length as usize)
    }

    /// The two zeros are equal, so no landmark or choice stands for both.
    #[inline]
    fn with_either_zero(&mut self, float: f64) -> f64 {
        if float == 0.0 && self.dice.below(2) == 0 { -float } else { float }
    }

    /// An amount of random magnitude and sign.
    #[inline]
    fn offset(&mut self, most_bits: u32) -> i64 {
        let roll = self.dice.roll();
        let bits = 1 + Dice::scale(roll << 48, most_bits.into()) as u32;
        roll as i64 >> (64 - bits)
    }

    /// Up to three digits that often end in 5, then zeros; with no more digits in all than `most` has.
    #[inline(always)]
    fn round_number(&mut self, most: u64) -> i64 {
        const POWERS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
        let room = u64::from(most.max(1).ilog10().clamp(1, 9));
        let digits = 1 + self.habit.below(room.min(3));
        let head = self.dice.below(POWERS[digits as usize]) as i64;
        let head = if self.dice.below(2) == 0 { head - head % 10 + 5 } else { head };
        head * POWERS[self.habit.below(room - digits + 1) as usize] as i64
    }

    /// A number of units, by one of the strategies that need no landmark.
    #[inline(always)]
    fn spread(&mut self, strategy: u64, low: i64, high: i64, earlier: i64) -> i64 {
        let (origin, width) = (0.clamp(low, high), 64 - high.abs_diff(low).leading_zeros());
        let (from, offset) = match strategy {
            0..=6 => return self.dice.between(low, high),
            7..=9 => (origin, self.offset((width + 1).min(64))),
            10 => (origin, self.offset(5)),
            11 => (earlier, 0),
            ORIGIN => return origin,
            ROUND => (0, self.round_number(low.unsigned_abs().max(high.unsigned_abs()))),
            _ => (earlier, self.offset(4)),
        };
        step(from, offset, low, high).unwrap_or_else(|| self.dice.between(low, high))
    }

    /// Which of the last two words of its family a word may land on or beside.
    #[inline(always)]
    fn related<T: Copy>(strategy: u64, [last, before]: [Option<T>; 2]) -> Option<T> {
        if strategy.is_multiple_of(3) { before.or(last) } else { last }
    }

    #[inline(always)]
    fn unmarked(
        &mut self,
        strategy: u64,
        (low, high): (i64, i64),
        earlier: Option<i64>,
        node: &Node,
        grains: &[i64],
    ) -> i64 {
        if let Some((earlier, (gap, is_above))) = earlier.zip(self.gap(strategy, node))
            && let Some(apart) = step(earlier, if is_above { gap.word() } else { gap.word().wrapping_neg() }, low, high)
        {
            return apart;
        }
        let word = self.spread(strategy, low, high, earlier.unwrap_or(0));
        let grain = if grains.is_empty() { 1 } else { *self.dice.pick(grains) };
        if grain == 1 { word } else { (word - word % grain).clamp(low, high) }
    }

    /// For some strategies, a distance to keep from an earlier number, and whether to go above it.
    #[inline(always)]
    fn gap<'n>(&mut self, strategy: u64, node: &'n Node) -> Option<(&'n Value, bool)> {
        let roll = (matches!(strategy, 4..=6) && !node.gaps.is_empty()).then(|| self.dice.roll())?;
        Some((&node.gaps[Dice::scale(roll, node.gaps.len() as u64) as usize], roll.is_multiple_of(2)))
    }
}

/// Integers, dates or times.
#[inline(always)]
fn family(node: &Node, grains: &[i64]) -> usize {
    if grains.is_empty() { usize::from(node.ty == TypeId::DATE) } else { 2 }
}

/// Goes by `offset`, or the other way if that leaves the range.
#[inline(always)]
fn step(from: i64, offset: i64, low: i64, high: i64) -> Option<i64> {
    let fits = |word: &i64| (low..=high).contains(word);
    from.checked_add(offset).filter(fits).or_else(|| from.checked_sub(offset).filter(fits))
}

impl Source for Random<'_> {
    const TRIES: u32 = 24;

    #[inline]
    fn tag(&mut self, count: i64) -> i64 {
        self.dice.below(count as u64) as i64
    }

    #[inline(always)]
    fn word(&mut self, low: i64, high: i64, node: &Node, grains: &[i64]) -> i64 {
        if self.spreads_evenly(low, high, grains) {
            return self.dice.between(low, high);
        }
        let family = family(node, grains);
        let earlier @ [last, _] = self.words[family];
        let word = match self.strategy(node).map(Value::word) {
            Ok(mark) => mark.clamp(low, high),
            Err(strategy) => self.unmarked(strategy, (low, high), Random::related(strategy, earlier), node, grains),
        };
        self.words[family] = [Some(word), last];
        word
    }

    fn decimal(&mut self, range: &DecimalRange, places: Option<u32>, node: &Node) -> Option<Decimal> {
        let strategy = match self.strategy(node).map(Value::decimal) {
            Ok(mark) if range.contains(mark) => {
                self.decimal = Some(mark);
                return self.decimal;
            }
            strategy => strategy.err().unwrap_or(0),
        };
        let most = places.unwrap_or(Decimal::DIGITS);
        if let Some((earlier, (gap, is_above))) = self.decimal.zip(self.gap(strategy, node))
            && let Ok(apart) = earlier.plus(if is_above { gap.decimal() } else { -gap.decimal() })
            && range.contains(apart)
            && apart.places() <= most
        {
            self.decimal = Some(apart);
            return self.decimal;
        }
        let wanted = match self.dice.below(8) {
            0 => 0,
            1 => self.dice.below(u64::from(most) + 1) as u32,
            2 => most.min(3),
            _ => places.unwrap_or(2),
        };
        let (scale, (low, high)) =
            (wanted..=most).chain(0..wanted).find_map(|scale| Some((scale, range.units(scale)?)))?;
        let narrow = |units: i128| units.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let is_wide = i128::from(narrow(low)) != low || i128::from(narrow(high)) != high;
        let units = if is_wide && (strategy < 2 || narrow(low) == narrow(high)) {
            self.dice.wide_between(low, high)
        } else {
            let earlier = self.decimal.and_then(|earlier| earlier.round(scale, Rounding::TowardZero).units_at(scale));
            let earlier = earlier.map_or(0, narrow);
            self.spread(if is_wide { strategy.max(7) } else { strategy }, narrow(low), narrow(high), earlier).into()
        };
        self.decimal = Decimal::new(units, scale);
        self.decimal
    }

    fn float(&mut self, low: f64, high: f64, node: &Node) -> f64 {
        let share = self.dice.share();
        let anywhere = (low * (1.0 - share) + high * share).clamp(low, high);
        let is_wide = !(high - low).is_finite();
        let origin = 0.0f64.clamp(low, high);
        let float = match self.strategy(node) {
            Ok(mark) => mark.float(),
            Err(0) => f64::from_bits(self.dice.roll()),
            Err(1..=4) if !is_wide => anywhere,
            Err(5) => anywhere.round(),
            Err(6) if !is_wide => (anywhere * 100.0).round() / 100.0,
            Err(6..=8) => origin + self.offset(24) as f64 / 100.0,
            Err(9 | 10) => origin + self.offset(12) as f64 / 2.0,
            Err(11) => self.float,
            Err(12) => self.float.next_up(),
            Err(_) => origin + self.offset(40) as f64 * share,
        };
        let float = self.with_either_zero(float);
        self.float = [float, -float].into_iter().find(|float| (low..=high).contains(float)).unwrap_or(anywhere);
        self.float
    }

    fn text(&mut self, shortest: usize, longest: usize, node: &Node) -> Text {
        if node.is_secret {
            return self.secret(shortest, longest);
        }
        let length = self.length(shortest, longest, node);
        let ready = match self.dictionary.formats.as_slice() {
            formats if !formats.is_empty() && self.dice.below(2) == 0 => {
                let matching = self.dice.pick(formats).draw(&mut self.dice, None);
                Some(text::nearly(&mut self.dice, &matching))
            }
            _ => text::ready_made(&mut self.dice, &self.dictionary.texts, &self.text),
        };
        let ready = ready.filter(|text| (shortest..=longest).contains(&text.chars().count()));
        self.text = ready.unwrap_or_else(|| text::of_length(&mut self.dice, length));
        self.text.clone()
    }

    fn text_like(&mut self, pattern: &Pattern, shortest: usize, longest: usize, node: &Node) -> (Text, bool) {
        if !self.dictionary.texts.is_empty() && self.dice.below(16) == 0 {
            return (self.dice.pick(&self.dictionary.texts).clone(), false);
        }
        if !self.text.is_empty() && self.dice.below(3) == 0 {
            return (text::sibling(&mut self.dice, &self.text), false);
        }
        let is_aimed = shortest > 0 || longest <= LONGEST_BOUND as usize || self.habit.below(8) == 0;
        let length = is_aimed.then(|| self.length(shortest, longest, node));
        self.text = pattern.draw(&mut self.dice, length);
        (self.text.clone(), pattern.is_exact())
    }

    fn uuid(&mut self) -> Text {
        let bits = u128::from(self.dice.roll()) << 64 | u128::from(self.dice.roll());
        troth_library::text::show_uuid(match self.dice.below(16) {
            0 => 0,
            1 => u128::MAX,
            2 => bits,
            // Version 4, as most are.
            _ => bits & !(0xF << 76 | 0x3 << 62) | 0x4 << 76 | 0x2 << 62,
        })
    }

    fn choice(&mut self, choices: &List) -> Option<Value> {
        match choices.get(self.dice.below(choices.len() as u64) as usize) {
            Some(Value::Float(float)) => Some(self.with_either_zero(float).into()),
            choice => choice,
        }
    }

    fn length(&mut self, shortest: usize, longest: usize, node: &Node) -> usize {
        let most = longest.min(shortest + self.room);
        let is_bounded = longest <= LONGEST as usize;
        let spare = match self.habit.below(32) {
            roll @ 0..=3 if !node.landmarks.is_empty() => {
                let mark = (self.habit.pick(&node.landmarks).word() as usize).clamp(shortest, longest);
                let is_tried = longest <= self.stretch.min(node.shape.longest_tried() as usize);
                let mark = if roll == 0 && is_tried { longest } else { mark };
                return if mark <= most || mark <= std::mem::take(&mut self.stretch) { mark } else { most };
            }
            4 => 512,
            5..=8 => 64,
            9..=16 if is_bounded => most,
            17..=22 => 3,
            _ => 10,
        };
        let spare = if is_bounded && spare > 10 { most } else { spare };
        self.habit.between(shortest as i64, most.min(shortest + spare) as i64) as usize
    }

    #[inline]
    fn variant(&mut self, count: u32, shallowest: u32, node: &Node) -> u32 {
        // Room runs out in long lists too, where variants should still vary.
        let must_end = node.is_unruly && (self.room == 0 && self.depth > 6 || self.depth > 40);
        if count == 1 || must_end { shallowest } else { self.dice.below(count.into()) as u32 }
    }

    #[inline]
    fn repeated(&mut self, siblings: usize) -> Option<usize> {
        let roll = if siblings == 0 || self.is_even { return None } else { self.habit.roll() };
        (roll.is_multiple_of(16) && self.tour.is_none()).then(|| Dice::scale(roll, siblings as u64) as usize)
    }

    #[inline(always)]
    fn part<T>(&mut self, _: usize, halvings: u32, build: impl FnOnce(&mut Self) -> T) -> T {
        let room = self.enter(halvings);
        let part = build(self);
        self.leave(room);
        part
    }

    fn depth(&self) -> u32 {
        self.depth
    }
}
