//! The questions that can be put to a [`Solver`].

mod boundary;
mod compare;
mod decision;
mod prove;

use troth_library::Value;
use troth_sema::program::{FunctionId, Program};
use troth_syntax::Span;

pub use compare::{Comparison, Implication};
pub use decision::{DeadRule, DecisionAnalysis, Overlap};
pub use prove::{Goal, Proof};

use crate::Solver;
use crate::encode::{Doubt, Encoder, Inputs, Watch};
use crate::term::{Term, Terms};
use crate::z3::Answer;

/// The outcome of looking for an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Search {
    Found(Vec<Value>),
    /// There is none in the whole of the parameters' types.
    Impossible,
    Unknown(String),
}

/// A question about the inputs of one encoding.
struct Question<'a, 'q> {
    inputs: &'q Inputs<'a>,
    /// Holds of every input that counts.
    domain: Term<'a>,
    /// Where the terms may describe something that cannot happen, so that an example there is no example.
    loose: Vec<Doubt<'a>>,
    /// Where the terms say nothing of what happens.
    blind: Vec<Doubt<'a>>,
    /// Why some inputs are left out, if any are.
    partial: Option<String>,
}

impl<'a, 'q> Question<'a, 'q> {
    fn new(encoder: &Encoder<'a>, inputs: &'q Inputs<'a>, domain: Term<'a>) -> Question<'a, 'q> {
        let loose = encoder.loose.iter().chain(&encoder.assumed).cloned().collect();
        Question { inputs, domain, loose, blind: Vec::new(), partial: encoder.partial.as_deref().map(String::from) }
    }

    /// The part of the domain in which an example is a real one.
    fn exact(&self) -> Term<'a> {
        self.domain & !self.domain.terms.any(self.loose.iter().map(|doubt| doubt.when))
    }

    fn example(&self, answer: Answer) -> Search {
        match answer {
            Answer::Yes(mut model) => (self.inputs.values(&mut model)).map_or_else(
                || Search::Unknown("the solver's example is not a value of its type".into()),
                Search::Found,
            ),
            Answer::No => Search::Impossible,
            Answer::Unknown(reason) => Search::Unknown(reason),
        }
    }
}

impl Solver<'_> {
    /// An input of `function` on whose run each of these boolean expressions is evaluated, and has the value given.
    pub fn find_input(&mut self, program: &Program, function: FunctionId, wanted: &[(Span, bool)]) -> Search {
        let terms = Terms::default();
        let mut encoder = Encoder::new(program, &terms, function);
        let inputs = match encoder.inputs() {
            Ok(inputs) => inputs,
            Err(reason) => return Search::Unknown(reason),
        };
        encoder.watch = Watch::Spans(wanted.iter().map(|(span, _)| *span).collect(), Vec::new());
        let run = encoder.run(&inputs, true);
        let goal = terms.all(wanted.iter().map(|(span, truth)| {
            terms.any(encoder.watch.sights(*span).map(|sight| sight.reached & sight.holds.same(terms.truth(*truth))))
        }));
        self.search(
            &Question { blind: run.stops.gave_up().collect(), ..Question::new(&encoder, &inputs, run.accepted) },
            goal,
        )
    }

    fn search<'a>(&mut self, question: &Question<'a, '_>, goal: Term<'a>) -> Search {
        let answer = self.satisfy(question.exact() & goal);
        self.conclude(question, goal, answer)
    }

    /// Given the answer for the exact part of the domain. `Impossible` only if no doubt can hide an example.
    fn conclude<'a>(&mut self, question: &Question<'a, '_>, goal: Term<'a>, answer: Answer) -> Search {
        let search = question.example(answer);
        if search != Search::Impossible {
            return search;
        }
        if let Some(reason) = &question.partial {
            return Search::Unknown(reason.clone());
        }
        let loose = question.loose.iter().map(|doubt| Doubt { when: goal & doubt.when, ..doubt.clone() });
        let doubts: Vec<Doubt> =
            question.blind.iter().cloned().chain(loose).filter(|doubt| !doubt.when.is(false)).collect();
        match self.satisfy(question.domain & goal.terms.any(doubts.iter().map(|doubt| doubt.when))) {
            Answer::No => Search::Impossible,
            Answer::Yes(mut model) => {
                let met = doubts.iter().find(|doubt| model.evaluate(doubt.when).is(true));
                Search::Unknown(met.unwrap_or(&doubts[0]).reason.to_string())
            }
            Answer::Unknown(reason) => {
                Search::Unknown(question.blind.first().map_or(reason, |doubt| doubt.reason.to_string()))
            }
        }
    }
}
