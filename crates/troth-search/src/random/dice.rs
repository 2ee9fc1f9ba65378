//! Random numbers. The generator is spelled out, so that a seed means the same in every release.

const INCREMENT: u64 = 0x2d35_8dcc_aa6c_78a5;

#[derive(Clone, Copy)]
pub(crate) struct Dice(u64);

impl Dice {
    /// The stream of one case, which depends on no other's.
    #[inline]
    pub fn new(seed: u64, index: u64) -> Dice {
        Dice(Dice(Dice(seed).roll() ^ index).roll())
    }

    /// Gives short streams that do not overlap, one after another from the `first`. Each costs one addition.
    #[inline]
    pub fn streams(self, first: u64) -> impl FnMut() -> Dice {
        const APART: u64 = INCREMENT.wrapping_mul(8);
        let mut state = self.0.wrapping_add(first.wrapping_mul(APART));
        move || {
            state = state.wrapping_add(APART);
            Dice(state)
        }
    }

    /// wyrand, by Wang Yi.
    #[inline(always)]
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(INCREMENT);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        product as u64 ^ (product >> 64) as u64
    }

    /// A number below `count`, from the high bits of `roll`.
    #[inline(always)]
    pub fn scale(roll: u64, count: u64) -> u64 {
        ((u128::from(roll) * u128::from(count)) >> 64) as u64
    }

    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        Dice::scale(self.roll(), count)
    }

    #[inline(always)]
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        let count = u128::from(high.abs_diff(low)) + 1;
        low.wrapping_add(((u128::from(self.roll()) * count) >> 64) as i64)
    }

    pub fn wide_between(&mut self, low: i128, high: i128) -> i128 {
        let roll = u128::from(self.roll()) << 64 | u128::from(self.roll());
        low + (roll % (high.abs_diff(low) + 1)) as i128
    }

    /// From 0 to 1.
    pub fn share(&mut self) -> f64 {
        (self.roll() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len() as u64) as usize]
    }
}
