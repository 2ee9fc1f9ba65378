//! From measures to a mean, an interval and a verdict.

use troth_sema::program::{Bar, BinaryOp};

const Z: f64 = 1.959_964;
/// Student's t at 97.5%, from one degree of freedom.
const T: [f64; 4] = [12.706, 4.303, 3.182, 2.776];

/// The measures of one metric.
#[derive(Default)]
pub struct Sample {
    /// For each row that measured it: the row's index, the sum of its measures, and their number.
    rows: Vec<(usize, f64, f64)>,
    has_numbers: bool,
}

impl Sample {
    /// The measures of a row come together.
    pub fn add(&mut self, row: usize, value: f64, is_bool: bool) {
        self.has_numbers |= !is_bool;
        match self.rows.last_mut().filter(|(last, ..)| *last == row) {
            Some((_, sum, count)) => (*sum, *count) = (*sum + value, *count + 1.0),
            None => self.rows.push((row, value, 1.0)),
        }
    }

    pub fn count(&self) -> u64 {
        self.rows.iter().map(|&(.., count)| count as u64).sum()
    }

    /// To 12 significant digits, so that the rounding of a sum cannot put a mean that is on a bar beside it.
    pub fn mean(&self) -> Option<f64> {
        let mean = self.rows.iter().map(|(_, sum, _)| sum).sum::<f64>() / self.count() as f64;
        format!("{mean:.11e}").parse().ok().filter(|mean: &f64| mean.is_finite())
    }

    /// At 95%. The measures of one row are not independent, so the sample's size is the number of rows.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let (mean, n) = (self.mean()?, self.rows.len() as f64);
        if !self.has_numbers {
            // Wilson's, which stays honest at 0 and 1.
            let (middle, weight) = (mean + Z * Z / (2.0 * n), 1.0 + Z * Z / n);
            let margin = Z * (mean * (1.0 - mean) / n + Z * Z / (4.0 * n * n)).sqrt();
            return Some([
                ((middle - margin) / weight).clamp(0.0, mean),
                ((middle + margin) / weight).clamp(mean, 1.0),
            ]);
        }
        let freedom = self.rows.len().checked_sub(1).filter(|&freedom| freedom > 0)?;
        let series = |k: f64| Z + 2.372_272 / k + 2.822_499 / k.powi(2) + 2.555_850 / k.powi(3) + 1.589_534 / k.powi(4);
        let t = T.get(freedom - 1).copied().unwrap_or_else(|| series(freedom as f64));
        let squares: f64 = self.rows.iter().map(|(_, sum, count)| (sum - mean * count).powi(2)).sum();
        let margin = t * (squares * n / (n - 1.0)).sqrt() / self.count() as f64;
        Some([mean - margin, mean + margin])
    }

    /// The rows whose own mean misses the bar, the furthest first.
    pub fn worst(&self, bar: &Bar) -> Vec<(usize, f64)> {
        let means = self.rows.iter().map(|&(row, sum, count)| (row, sum / count));
        let mut missing: Vec<_> = means.filter(|&(_, mean)| !meets(bar, mean)).collect();
        missing.sort_by(|a, b| (b.1 - bar.value).abs().total_cmp(&(a.1 - bar.value).abs()));
        missing
    }
}

pub fn meets(bar: &Bar, value: f64) -> bool {
    value.is_finite()
        && match bar.comparison {
            BinaryOp::Less => value < bar.value,
            BinaryOp::LessOrEqual => value <= bar.value,
            BinaryOp::Greater => value > bar.value,
            BinaryOp::GreaterOrEqual => value >= bar.value,
            BinaryOp::NotEqual => value != bar.value,
            _ => value == bar.value,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: impl IntoIterator<Item = f64>, is_bool: bool, repeats: usize) -> Sample {
        let mut sample = Sample::default();
        values
            .into_iter()
            .enumerate()
            .for_each(|(row, value)| (0..repeats).for_each(|_| sample.add(row, value, is_bool)));
        sample
    }

    fn interval(sample: &Sample) -> [f64; 2] {
        sample.interval().unwrap().map(|end| (end * 1e3).round() / 1e3)
    }

    #[test]
    fn intervals_are_wilsons_and_students() {
        assert_eq!(interval(&sample((0..10).map(|row| f64::from(row < 8)), true, 1)), [0.490, 0.943]);
        assert_eq!(interval(&sample([1.0; 10], true, 1)), [0.722, 1.0]);
        assert_eq!(interval(&sample([1.0, 2.0, 3.0], false, 1)), [-0.484, 4.484]);
        assert_eq!(interval(&sample((1..=10).map(f64::from), false, 1)), [3.334, 7.666]);
        assert_eq!(sample([1.5], false, 1).interval(), None);
    }

    #[test]
    fn repeats_that_agree_do_not_narrow_an_interval() {
        for is_bool in [true, false] {
            let [once, often] = [1, 9].map(|repeats| interval(&sample([1.0, 0.0, 1.0, 1.0], is_bool, repeats)));
            assert_eq!(once, often);
        }
    }

    #[test]
    fn a_mean_on_its_bar_meets_it_and_one_that_is_no_number_does_not() {
        assert_eq!(sample([0.1; 3], false, 1).mean(), Some(0.1));
        assert_eq!(sample([1.0, f64::NAN], false, 1).mean(), None);
        assert_eq!(Sample::default().mean(), None);
    }
}
