//! Shrinks a failing input by small passes, until none helps or the budget ends.

mod draft;
mod numbers;
mod structure;

use std::collections::BTreeSet;

use troth_library::Value;
use troth_runtime::Machine;

use crate::Generator;
use draft::{Complexity, Draft};

/// The budget, in parts of candidates looked at. It is a count, so that load cannot change the answer.
const WORK: usize = 60_000_000;
/// A bound on the memory of inputs that were tried, in parts.
const REMEMBERED: usize = 1_000_000;

/// What the check says of a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Fails,
    Passes,
    /// It fails or it does not, and there is no budget to try more.
    Spent {
        fails: bool,
    },
}

pub struct Shrunk {
    pub arguments: Vec<Value>,
    /// False if the budget ran out first.
    pub is_finished: bool,
}

impl Generator {
    pub fn shrink<'p>(
        &self,
        machine: &mut Machine<'p>,
        arguments: Vec<Value>,
        check: &mut dyn FnMut(&mut Machine<'p>, &[Value]) -> Verdict,
    ) -> Shrunk {
        let best = Draft::of_arguments(machine.program(), &self.types, &arguments);
        let complexity = best.complexity();
        let mut shrinker = Shrinker {
            generator: self,
            machine,
            check,
            arguments,
            best,
            complexity,
            passing: BTreeSet::new(),
            work_left: WORK,
            gains: 0,
        };
        shrinker.run();
        Shrunk { arguments: shrinker.arguments, is_finished: shrinker.work_left > 0 }
    }
}

type Path = Vec<usize>;

struct Shrinker<'a, 'p> {
    generator: &'a Generator,
    machine: &'a mut Machine<'p>,
    check: &'a mut dyn FnMut(&mut Machine<'p>, &[Value]) -> Verdict,
    arguments: Vec<Value>,
    best: Draft,
    complexity: Complexity,
    passing: BTreeSet<Vec<Value>>,
    work_left: usize,
    gains: usize,
}

impl Shrinker<'_, '_> {
    fn run(&mut self) {
        let quick: [fn(&mut Self); 4] =
            [Self::delete_items, Self::take_subtrees, Self::blank_parts, Self::lower_numbers];
        let thorough: [fn(&mut Self); 7] = [
            Self::join_sequences,
            Self::reorder_parts,
            Self::lower_variants,
            Self::lower_equal_numbers,
            Self::lower_pairs,
            Self::move_size,
            Self::delete_linked_items,
        ];
        // The quick passes alone can creep on for ever, as when two numbers must stay close.
        let mut round = 0;
        while self.work_left > 0 {
            let before = self.gains;
            quick.iter().for_each(|pass| pass(self));
            if self.gains == before || round > 0 {
                thorough.iter().for_each(|pass| pass(self));
            }
            if self.gains == before {
                break;
            }
            round += 1;
        }
    }

    /// Edits a copy of the best input, and keeps it if it is simpler and still fails.
    fn attempt(&mut self, edit: impl FnOnce(&mut Draft) -> Option<()>) -> bool {
        self.work_left = self.work_left.saturating_sub(self.complexity.parts() + 16);
        if self.work_left == 0 {
            return false;
        }
        let mut draft = self.best.clone();
        let program = self.machine.program();
        let fitted = edit(&mut draft).and_then(|()| self.generator.fit(self.machine, draft.value(program)?.fields()));
        let Some(arguments) = fitted else { return false };
        let draft = Draft::of_arguments(program, &self.generator.types, &arguments);
        let complexity = draft.complexity();
        if complexity >= self.complexity || self.passing.contains(&arguments) {
            return false;
        }
        let verdict = (self.check)(self.machine, &arguments);
        if let Verdict::Spent { .. } = verdict {
            self.work_left = 0;
        }
        let fails = matches!(verdict, Verdict::Fails | Verdict::Spent { fails: true });
        if fails {
            (self.arguments, self.best, self.complexity) = (arguments, draft, complexity);
            self.gains += 1;
        } else if self.passing.len() * complexity.parts() < REMEMBERED {
            self.passing.insert(arguments);
        }
        fails
    }

    fn attempt_at(&mut self, path: &[usize], edit: impl FnOnce(&mut Draft)) -> bool {
        self.attempt(|draft| draft.at_mut(path).map(edit))
    }

    /// The paths of the parts that pass `test`, parents first.
    fn paths(&self, test: impl Fn(&Draft) -> bool) -> Vec<Path> {
        let mut paths = Vec::new();
        self.best.each(&mut Vec::new(), &mut |path, draft| paths.extend(test(draft).then(|| path.to_vec())));
        paths
    }

    /// Runs `pass` on each part that passes `test` when its turn comes: earlier gains move things.
    fn each_part(&mut self, test: impl Fn(&Draft) -> bool, mut pass: impl FnMut(&mut Self, &[usize], Draft)) {
        for path in self.paths(&test) {
            if let Some(part) = self.best.at(&path).filter(|part| test(part) && self.work_left > 0) {
                pass(self, &path, part.clone());
            }
        }
    }

    /// Runs `pass` on each part that passes `test` and each of the next few of its kind.
    fn each_pair(&mut self, test: impl Fn(&Draft) -> bool, mut pass: impl FnMut(&mut Self, [&[usize]; 2], [Draft; 2])) {
        const NEARBY: usize = 8;
        let paths = self.paths(&test);
        for (index, first) in paths.iter().enumerate() {
            for second in paths[index + 1..].iter().filter(|second| !second.starts_with(first)).take(NEARBY) {
                if let (Some(a), Some(b)) = (self.best.at(first), self.best.at(second))
                    && (a.kind, a.scale) == (b.kind, b.scale)
                    && test(a)
                    && self.work_left > 0
                {
                    pass(self, [first, second], [a.clone(), b.clone()]);
                }
            }
        }
    }
}
