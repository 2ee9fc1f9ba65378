//! Draws many cases of one habit at once, where every parameter is a bare word. Choosing how is then paid for once.

use std::ops::Range;

use super::{Dice, HABIT_CASES, HABITS_FROM, Random, family};
use crate::build::Source;
use crate::node::{Bounds, Node, Shape};
use crate::{Generator, range};

impl Generator {
    /// Fills `table` with a row of arguments for each of the first of these cases, and says how many those are.
    /// It is none unless they can be drawn this way. A case is the same whichever others are drawn with it.
    pub fn draw_words(&self, seed: u64, cases: Range<u64>, table: &mut Vec<i64>) -> usize {
        if !self.is_words || cases.start < HABITS_FROM {
            return 0;
        }
        let (count, width) =
            ((cases.end - cases.start).min(HABIT_CASES - cases.start % HABIT_CASES), self.parameters.len());
        table.resize(count as usize * width, 0);
        let (mut random, mut earlier) = (Random::new(seed, cases.start, &self.dictionary), [[None; 2]; 3]);
        for (column, &id) in self.parameters.iter().enumerate() {
            let (node, mut streams) = (&self.nodes[id], Dice::new(seed, column as u64).streams(cases.start));
            let rows = table.chunks_exact_mut(width).map(|row| (row, streams()));
            let twin = random.repeated(column).filter(|&twin| self.nodes[self.parameters[twin]].ty == node.ty);
            match node.shape {
                Shape::Word { bounds: Bounds { fixed: range::Range::Word(low, high), .. }, grains } => {
                    let earlier = &mut earlier[family(node, grains)];
                    match twin {
                        Some(twin) => rows.for_each(|(row, _)| row[column] = row[twin].clamp(low, high)),
                        None => random.column(rows, column, *earlier, (low, high), node, grains),
                    }
                    *earlier = [Some(column), earlier[0]];
                }
                Shape::Tag { count } => rows.for_each(|(row, mut dice)| row[column] = dice.below(count as u64) as i64),
                _ => unreachable!("it is a bare word"),
            }
        }
        count as usize
    }
}

impl Random<'_> {
    /// `earlier` are the last two columns of its family.
    #[inline]
    fn column<'t>(
        &mut self,
        rows: impl Iterator<Item = (&'t mut [i64], Dice)>,
        column: usize,
        earlier: [Option<usize>; 2],
        (low, high): (i64, i64),
        node: &Node,
        grains: &[i64],
    ) {
        match if self.spreads_evenly(low, high, grains) { Err(0) } else { self.strategy(node) } {
            Ok(_) => rows.for_each(|(row, mut dice)| row[column] = dice.pick(&node.landmarks).word().clamp(low, high)),
            // The commonest has a loop of its own, with no branch in it.
            Err(0..=3) if grains.is_empty() => rows.for_each(|(row, mut dice)| row[column] = dice.between(low, high)),
            Err(strategy) => {
                let habit = Dice::new(self.habit.roll(), 0);
                let (earlier, after) = (Random::related(strategy, earlier), self.habit);
                for (row, dice) in rows {
                    (self.dice, self.habit) = (dice, habit);
                    row[column] = self.unmarked(strategy, (low, high), earlier.map(|at| row[at]), node, grains);
                }
                self.habit = after;
            }
        }
    }
}
