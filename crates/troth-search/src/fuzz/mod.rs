//! Coverage-guided search: inputs that take a new way through the code are kept, and changed a little to make more.

mod bytes;
mod mutate;

use std::rc::Rc;

use troth_library::Value;
use troth_runtime::Machine;

use crate::Generator;
use crate::random::Dice;
use mutate::Mutator;

/// How many inputs are made from a parent before another is chosen.
const LITTER: u64 = 16;
/// One input in this many is drawn afresh.
const FRESH_EVERY: u64 = 64;
/// The ranges of hit counts that tell two runs apart. Low ones are exact, so that a word is matched letter by letter.
const BUCKETS: usize = 20;

struct Entry {
    arguments: Vec<Value>,
    comparisons: Vec<(Value, Value)>,
}

/// The smallest input so far with some edge taken about so many times.
#[derive(Clone)]
struct Champion {
    size: usize,
    entry: Option<Rc<Entry>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    Nothing,
    /// It does what another input does, and is smaller.
    Smaller,
    New,
}

pub struct Fuzzer<'g> {
    generator: &'g Generator,
    dice: Dice,
    seed: u64,
    made: u64,
    /// By edge and bucket.
    champions: Vec<Champion>,
    /// The champions, oldest first. Each stays for as long as it is one.
    corpus: Vec<Rc<Entry>>,
    parent: Option<Rc<Entry>>,
    fresh: Vec<Value>,
    tokens: Vec<Vec<u8>>,
}

impl<'g> Fuzzer<'g> {
    pub fn new(generator: &'g Generator, seed: u64) -> Fuzzer<'g> {
        let (dice, tokens) = (Dice::new(seed, u64::MAX), generator.dictionary.tokens());
        Fuzzer {
            generator,
            dice,
            seed,
            made: 0,
            champions: Vec::new(),
            corpus: Vec::new(),
            parent: None,
            fresh: Vec::new(),
            tokens,
        }
    }

    pub fn corpus(&self) -> impl Iterator<Item = &[Value]> {
        self.corpus.iter().map(|entry| entry.arguments.as_slice())
    }

    pub fn edges(&self) -> usize {
        self.champions.chunks(BUCKETS).filter(|buckets| buckets.iter().any(|champion| champion.entry.is_some())).count()
    }

    /// Fills `arguments` with the next input to try, unless the refinements reject it.
    pub fn next(&mut self, machine: &mut Machine, arguments: &mut Vec<Value>) -> bool {
        self.made += 1;
        if self.corpus.is_empty() || self.made.is_multiple_of(FRESH_EVERY) {
            let is_drawn =
                self.generator.draw(machine, self.seed, self.made / FRESH_EVERY + self.dice.below(8), arguments);
            self.made += if self.corpus.is_empty() { FRESH_EVERY } else { 0 };
            return is_drawn.then(|| self.fresh.clone_from(arguments)).is_some();
        }
        if self.parent.is_none() || self.made % LITTER == 1 {
            // What was found last is the least explored.
            let count = self.corpus.len() as u64;
            let among = if self.dice.below(2) == 0 { count } else { count.min(8) };
            self.parent = Some(Rc::clone(&self.corpus[(count - 1 - self.dice.below(among)) as usize]));
        }
        let parent = self.parent.as_ref().expect("it was chosen above");
        let donor = if self.dice.below(2) == 0 && !self.fresh.is_empty() {
            &self.fresh
        } else {
            &self.dice.pick(&self.corpus).arguments
        };
        arguments.clone_from(&parent.arguments);
        let changes = 1 << self.dice.below(3);
        let mut mutator = Mutator {
            nodes: &self.generator.nodes,
            dice: &mut self.dice,
            tokens: &self.tokens,
            comparisons: &parent.comparisons,
            fits: true,
        };
        (0..changes).for_each(|_| mutator.members(&self.generator.parameters, arguments, donor));
        let is_sure = mutator.fits && self.generator.is_plain;
        is_sure || self.generator.fit(machine, arguments).map(|fitted| *arguments = fitted).is_some()
    }

    /// What the run that has just left these counts is worth.
    #[inline]
    pub fn judge(&mut self, edges: &[u8], arguments: &[Value]) -> Worth {
        self.champions.resize(edges.len() * BUCKETS, Champion { size: usize::MAX, entry: None });
        let size: usize = arguments.iter().map(Value::size).sum();
        match features(edges).map(|feature| self.champions[feature].size).max() {
            Some(usize::MAX) => Worth::New,
            Some(largest) if size < largest => Worth::Smaller,
            _ => Worth::Nothing,
        }
    }

    /// For an input that [`Fuzzer::judge`] has found some worth in.
    pub fn keep(&mut self, edges: &[u8], arguments: &[Value], comparisons: Vec<(Value, Value)>) {
        let (size, entry) =
            (arguments.iter().map(Value::size).sum(), Rc::new(Entry { arguments: arguments.into(), comparisons }));
        for feature in features(edges) {
            if size < self.champions[feature].size {
                self.champions[feature] = Champion { size, entry: Some(Rc::clone(&entry)) };
            }
        }
        self.parent = None;
        self.corpus.retain(|entry| Rc::strong_count(entry) > 1);
        self.corpus.push(entry);
    }
}

#[inline]
fn features(edges: &[u8]) -> impl Iterator<Item = usize> {
    let bucket = |count: u8| match count {
        ..16 => usize::from(count),
        _ => count.ilog2() as usize + 12,
    };
    let words = edges.as_chunks::<8>().0.iter().enumerate().filter(|(_, word)| **word != [0; 8]);
    words.flat_map(move |(index, word)| {
        let taken = word.iter().enumerate().filter(|(_, count)| **count > 0);
        taken.map(move |(offset, &count)| (index * 8 + offset) * BUCKETS + bucket(count))
    })
}
