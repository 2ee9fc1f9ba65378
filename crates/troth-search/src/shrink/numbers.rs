//! Passes that bring numbers nearer zero.

use troth_sema::program::TypeId;

use super::Shrinker;
use super::draft::{Draft, Kind};

/// How many values are tried one by one, from zero up and from the present value down, where halving may skip them.
const SMALL_STEPS: i128 = 8;

fn is_lowerable(draft: &Draft) -> bool {
    draft.is_number() && draft.units != 0
}

impl Shrinker<'_, '_> {
    pub(super) fn lower_numbers(&mut self) {
        self.each_part(is_lowerable, |this, path, number| {
            this.lower(&number, |this, units, scale| {
                this.attempt_at(path, |number| (number.units, number.scale) = (units, scale))
            });
        });
    }

    /// Lowers all the numbers of one value together.
    pub(super) fn lower_equal_numbers(&mut self) {
        let mut done = Vec::new();
        self.each_part(is_lowerable, |this, _, number| {
            let twins = if done.contains(&number) { Vec::new() } else { this.paths(|other| *other == number) };
            if twins.len() > 1 {
                this.lower(&number, |this, units, scale| {
                    let lowered = Draft { units, scale, ..number.clone() };
                    this.attempt(|draft| twins.iter().try_for_each(|twin| put(draft, twin, &lowered)))
                });
                done.push(number);
            }
        });
    }

    /// Lowers two numbers by the same amount.
    pub(super) fn lower_pairs(&mut self) {
        self.each_pair(is_lowerable, |this, paths, [a, b]| {
            largest(a.units.abs(), |amount| this.shift(paths, [&a, &b], amount * a.units.signum(), -1, None));
        });
    }

    /// Lowers one number, and raises a later one by as much.
    pub(super) fn move_size(&mut self) {
        self.each_pair(Draft::is_number, |this, paths, [a, b]| {
            // A sum that the spec wraps may only be reachable by wrapping here too.
            let widths: &[u32] = if a.kind == Kind::Word(TypeId::INT) && a.units != 0 { &[8, 16, 32, 64] } else { &[] };
            if !widths.iter().any(|&bits| this.shift(paths, [&a, &b], a.units, 1, Some(bits))) {
                largest(a.units.abs(), |amount| this.shift(paths, [&a, &b], amount * a.units.signum(), 1, None));
            }
        });
    }

    /// Takes `amount` from `a`, and adds it to `b` or takes it from `b` too.
    fn shift(
        &mut self,
        [first, second]: [&[usize]; 2],
        [a, b]: [&Draft; 2],
        amount: i128,
        direction: i128,
        wrap_to: Option<u32>,
    ) -> bool {
        let unused_bits = 128 - wrap_to.unwrap_or(128);
        let moved = (b.units + amount * direction) << unused_bits >> unused_bits;
        self.attempt(|draft| {
            put(draft, first, &Draft { units: a.units - amount, ..a.clone() })?;
            put(draft, second, &Draft { units: moved, ..b.clone() })
        })
    }

    /// Looks for the simplest units and scale that `accept` takes in place of `number`.
    fn lower(&mut self, number: &Draft, mut accept: impl FnMut(&mut Self, i128, u32) -> bool) {
        let (size, sign) = (number.units.abs(), number.units.signum());
        let simplest_scale = if number.kind == Kind::Float { 0 } else { number.scale.min(2) };
        let is_ranked = matches!(number.kind, Kind::Char | Kind::Tag(_));
        let smallest = (0..if is_ranked { 128 } else { SMALL_STEPS }).flat_map(|size| [size, -size]);
        let smallest = smallest
            .filter(|units| !(is_ranked && *units < 0) && (units.abs() <= size || number.scale > simplest_scale));
        if smallest.into_iter().any(|units| accept(self, units, simplest_scale)) {
            return;
        }
        if number.has_places() {
            let shorter = (0..number.scale).flat_map(|scale| {
                let units = number.units / 10i128.pow(number.scale - scale);
                [(units, scale), (units + sign, scale)]
            });
            if shorter.into_iter().any(|(units, scale)| accept(self, units, scale)) {
                return;
            }
        }
        if sign < 0 && accept(self, size, number.scale) {
            return;
        }
        let mut accept = |units: i128| accept(self, units, number.scale);
        // Past a limit of precision failures are scattered, and the first lies just above a power of two.
        let mut above_powers = (31..size.max(1).ilog2() + 1).flat_map(|bits| {
            [2, 3].into_iter().flat_map(move |half| (0..4).map(move |step| (half << (bits - 1)) + step))
        });
        if above_powers.any(|near| near < size && accept(sign * near)) {
            return;
        }
        let size = size - largest(size, |amount| accept(sign * (size - amount)));
        // Failures often recur at a period, which halving steps over.
        let near = (1..=SMALL_STEPS.min(size)).rev().map(|step| size - step);
        let round = (1..19).map(|digits| 10i128.pow(digits)).take_while(|&power| power < size);
        let periodic = round.flat_map(|power| [size % power, size / 10, size - power]).chain([size % 256, size / 2]);
        let _ = periodic.chain(near).any(|size| accept(sign * size)) || accept(-sign * (size - 1));
    }
}

/// Replaces the number at `path`, if one of that kind still stands there.
fn put(draft: &mut Draft, path: &[usize], number: &Draft) -> Option<()> {
    draft.at_mut(path).filter(|old| old.kind == number.kind).map(|old| old.clone_from(number))
}

/// The largest amount up to `most` that `accept` takes, supposing that it takes every smaller one; or 0.
fn largest(most: i128, mut accept: impl FnMut(i128) -> bool) -> i128 {
    if most == 0 || accept(most) {
        return most;
    }
    // Going down from the top by powers of two finds a small answer in few tries, and a tight bound ends at once.
    let (mut refused, mut left) = (most, 1);
    while left < most && !accept(most - left) {
        refused = most - left;
        left = left.saturating_mul(if left < 1 << 16 { 4 } else { 1 << 8 });
    }
    let mut taken = match left < most {
        true => most - left,
        false if accept(1) => 1,
        false => return 0,
    };
    while refused - taken > 1 {
        let middle = taken + (refused - taken) / 2;
        if accept(middle) { taken = middle } else { refused = middle }
    }
    taken
}
