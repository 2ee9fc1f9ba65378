//! What a run tells whoever watches it.

use troth_evidence::{Fuzzing, Row};

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Planned {
        checks: usize,
    },
    /// More cases of a check that is not over have run.
    Progress {
        cases: u64,
    },
    /// The check has failed. Its input is yet to be shrunk.
    Failing(&'a Row),
    Finished(&'a Row),
    /// A mutant has been tried. Mutants are planned as checks are.
    Mutated,
    /// How far the fuzzing of a check has got.
    Fuzzed(Fuzzing),
}

/// Called from every thread of the run.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);
