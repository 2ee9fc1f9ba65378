//! Probes: which expressions ran, and by which way each boolean decision was made. Code has them only when asked.

use rustc_hash::FxHashMap;
use troth_sema::program::Expr;

/// What to watch. Expressions are known by their address, so it suits only the program that it was made from.
#[derive(Default)]
pub struct Watchlist {
    roles: FxHashMap<usize, Role>,
    marks: u32,
    decisions: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    pub mark: Option<u32>,
    pub decision: Option<u32>,
    pub is_condition: bool,
}

impl Watchlist {
    /// Counts the times that `expr` starts. It must be a body, a statement, a branch's value or a condition.
    pub fn mark(&mut self, expr: &Expr) -> u32 {
        let (role, count) = (self.roles.entry(address(expr)).or_default(), &mut self.marks);
        *role.mark.get_or_insert_with(|| std::mem::replace(count, *count + 1))
    }

    /// Follows the values of `conditions` in each evaluation of `decision`, which holds them. Gives its first [`Turn`].
    pub fn decision<'e>(&mut self, decision: &Expr, conditions: impl IntoIterator<Item = &'e Expr>) -> u32 {
        conditions.into_iter().for_each(|expr| self.roles.entry(address(expr)).or_default().is_condition = true);
        self.roles.entry(address(decision)).or_default().decision = Some(self.decisions);
        self.decisions += 1;
        self.decisions - 1
    }

    pub fn mark_of(&self, expr: &Expr) -> Option<u32> {
        self.role(expr).mark
    }

    pub(crate) fn role(&self, expr: &Expr) -> Role {
        self.roles.get(&address(expr)).copied().unwrap_or_default()
    }
}

fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr).addr()
}

/// What the probes have seen.
#[derive(Default)]
pub struct Sightings {
    /// The marks that have been met since the last [`Sightings::take_marks`], and how often each has.
    met: Vec<u32>,
    counts: Vec<u64>,
    /// For each decision, a tree of the ways that its conditions went.
    pub turns: Vec<Turn>,
    /// The host's number for what is running.
    pub witness: u32,
}

/// A point in the evaluation of a decision.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    /// Where it goes when the next condition is false, and true; 0 where it never has.
    pub next: [u32; 2],
    /// The lowest witness that went each way.
    pub witnesses: [u32; 2],
}

/// Where native code finds the [`Sightings`], until a turn is added.
#[repr(C)]
pub(crate) struct Tables {
    pub counts: *mut u64,
    pub turns: *const Turn,
    pub turn_count: usize,
    pub witness: u32,
}

/// A decision can have more ways than memory has room for. Those past this are not seen.
const MOST_TURNS: usize = 1 << 22;
/// No turn has this index, so nothing that follows it is recorded.
const LOST: u32 = u32::MAX;

impl Sightings {
    pub(crate) fn for_watchlist(watchlist: &Watchlist) -> Sightings {
        let turns = vec![Turn::default(); watchlist.decisions as usize];
        Sightings { counts: vec![0; watchlist.marks as usize], turns, ..Sightings::default() }
    }

    /// Each mark that was met, and how often. Counting then starts again.
    pub fn take_marks(&mut self) -> impl Iterator<Item = (u32, u64)> {
        self.met.drain(..).map(|mark| (mark, std::mem::take(&mut self.counts[mark as usize])))
    }

    #[inline]
    pub(crate) fn tables(&mut self) -> Tables {
        let Sightings { counts, turns, witness, .. } = self;
        Tables { counts: counts.as_mut_ptr(), turns: turns.as_ptr(), turn_count: turns.len(), witness: *witness }
    }

    #[inline]
    pub(crate) fn count(&mut self, mark: u32) {
        let count = &mut self.counts[mark as usize];
        *count += 1;
        if *count == 1 {
            self.met.push(mark);
        }
    }

    #[inline]
    pub(crate) fn follow(&mut self, turn: u32, truth: bool) -> u32 {
        let Some(Turn { next, witnesses }) = self.turns.get_mut(turn as usize) else { return LOST };
        let side = usize::from(truth);
        if next[side] == 0 {
            return self.open(turn, side);
        }
        witnesses[side] = witnesses[side].min(self.witness);
        next[side]
    }

    #[cold]
    fn open(&mut self, from: u32, side: usize) -> u32 {
        if self.turns.len() >= MOST_TURNS {
            return LOST;
        }
        let turn = crate::image::add(&mut self.turns, Turn::default());
        let from = &mut self.turns[from as usize];
        (from.next[side], from.witnesses[side]) = (turn, self.witness);
        turn
    }
}
