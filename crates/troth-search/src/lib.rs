//! Finds inputs for a function: at random, by enumeration, and by shrinking one that fails.
//!
//! One routine builds every input from a stream of typed choices. Drawing takes the choices from a seed. Fitting takes
//! them from an existing value, which is how shrunk and saved inputs come to obey their refinements. Nothing is recorded
//! while cases pass.

mod build;
mod dictionary;
mod enumerate;
mod extent;
mod fit;
mod fuzz;
mod hints;
mod node;
mod plan;
mod random;
mod range;
mod shrink;
mod spoil;
mod steps;

use std::cell::{OnceCell, RefCell};

use troth_library::Value;
use troth_runtime::{Failure, Machine};
use troth_sema::program::{FunctionId, TypeId};

use build::Builder;
use dictionary::Dictionary;
use node::{Node, NodeId};

pub use enumerate::Domain;
pub use fuzz::{Fuzzer, Worth};
pub use shrink::{Shrunk, Verdict};
pub use steps::Repertoire;

/// Makes arguments that meet a function's refinements and `requires`. It belongs to the machine that made it.
pub struct Generator {
    nodes: Vec<Node>,
    parameters: Vec<NodeId>,
    types: Vec<TypeId>,
    dictionary: Dictionary,
    /// Whether any value within the fixed bounds of its parts will do.
    is_plain: bool,
    /// Whether there are parameters, and each is a bare word.
    is_words: bool,
    /// Room to reuse.
    row: RefCell<Vec<i64>>,
    obstacle: OnceCell<Failure>,
    /// Present when the last parameter is a list of steps.
    script: Option<steps::Script>,
}

impl Generator {
    /// `reached` are the functions whose constants are worth trying. The error says why no input can be generated.
    pub fn new(machine: &mut Machine, function: FunctionId, reached: &[FunctionId]) -> Result<Generator, String> {
        let dictionary = Dictionary::of(machine, reached);
        let (nodes, parameters) = plan::plan(machine, function, &dictionary)?;
        let types = machine.program()[function].parameter_locals().map(|local| local.ty).collect();
        let script = machine
            .program()
            .sequence(function)
            .map(|steps| steps::Script::of(machine.program(), steps, &nodes, &dictionary.capacities));
        Ok(Generator {
            is_plain: nodes.iter().all(Node::is_plain),
            is_words: !parameters.is_empty() && parameters.iter().all(|&id| nodes[id].is_bare_word),
            script,
            nodes,
            parameters,
            types,
            dictionary,
            row: RefCell::default(),
            obstacle: OnceCell::new(),
        })
    }

    /// Fills `arguments` with case `index` of `seed`, unless the refinements reject what is drawn.
    #[inline]
    pub fn draw(&self, machine: &mut Machine, seed: u64, index: u64, arguments: &mut Vec<Value>) -> bool {
        arguments.clear();
        if self.is_words {
            let mut row = self.row.borrow_mut();
            if self.draw_words(seed, index..index + 1, &mut row) > 0 {
                arguments.extend(row.iter().copied().map(Value::Word));
                return true;
            }
        }
        let mut source = random::Random::new(seed, index, &self.dictionary);
        if let Some(script) = &self.script {
            return script.draw(self.builder(machine, arguments), source, index, &self.parameters).is_some();
        }
        self.builder(machine, arguments).group(&mut source, &self.parameters).is_some()
    }

    /// The nearest arguments to these that meet the refinements, if there are any near.
    pub fn fit(&self, machine: &mut Machine, arguments: &[Value]) -> Option<Vec<Value>> {
        let mut fitted = Vec::with_capacity(arguments.len());
        let mut source = fit::Fit::to(arguments);
        self.builder(machine, &mut fitted).group(&mut source, &self.parameters)?;
        Some(fitted)
    }

    pub fn accepts(&self, machine: &mut Machine, arguments: &[Value]) -> bool {
        self.fit(machine, arguments).is_some_and(|fitted| fitted == arguments)
    }

    /// Why a refinement could not be run to its end, if one ever could not. Inputs may then have been left out wrongly.
    pub fn obstacle(&self) -> Option<&Failure> {
        self.obstacle.get()
    }

    #[inline]
    fn builder<'a, 'p>(&'a self, machine: &'a mut Machine<'p>, stack: &'a mut Vec<Value>) -> Builder<'a, 'p> {
        Builder { nodes: &self.nodes, obstacle: &self.obstacle, machine, stack }
    }

    /// A declared bound on a length that is too large to be tried, if there is one.
    pub fn untried_length(&self) -> Option<i64> {
        self.nodes.iter().find_map(|Node { shape, .. }| {
            let (low, high) = shape.lengths()?;
            // What is larger still is no limit that anything is meant to meet.
            (low < high && (shape.longest_tried() + 1..i64::from(u32::MAX)).contains(&high)).then_some(high)
        })
    }

    /// How many cases it takes to try each boundary and constant of every number several times.
    pub fn cases_for_boundaries(&self) -> u64 {
        let most = self.nodes.iter().map(|node| node.landmarks.len().max(2 * node.gaps.len())).max().unwrap_or(0);
        most as u64 * random::CASES_PER_LANDMARK
    }
}
