//! Proofs of checks and contracts.

use troth_library::Value;
use troth_sema::program::{ConditionKind, FunctionId, Program};
use troth_syntax::Span;

use super::{Question, Search};
use crate::Solver;
use crate::encode::{Calls, Encoder, Measure, Scope, Watch, is_recursive};
use crate::term::{Model, Sort, Term, Terms};

/// What must hold for every input that meets the function's refinements, `requires` and `assume`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// For a check's function: no fault and no failed assertion. Some input must reach an assertion.
    Check,
    /// No fault, and its `ensures`.
    Contract,
    /// No fault. The function's own `ensures` clauses are left out.
    NoFaults,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// It holds, provided that each of these functions meets its [contract](Goal::Contract). None of them can call the
    /// function that was proved, so following them never leads in a circle.
    Proved { contracts_used: Vec<FunctionId> },
    /// Arguments on which it should fail. Replay them before believing it.
    Refuted(Vec<Value>),
    /// No input meets the assumptions, or none that does reaches an assertion.
    Vacuous,
    /// It holds, but no input brings an item to this rule about a list's items.
    Idle(Span),
    /// The reason, as a clause to follow "not proved: ".
    Unknown(String),
}

/// The length of lists in a search for a counterexample, where the whole type is too much for the solver.
const SHORT: usize = 3;

/// One way to encode a proof.
#[derive(Clone, Copy)]
struct Attempt<'p> {
    program: &'p Program,
    function: FunctionId,
    goal: Goal,
    scope: Scope,
    by_contracts: bool,
    induction: Option<Measure>,
}

/// What else could be tried after an attempt.
#[derive(Default)]
struct Leads {
    smaller_scope: bool,
    recursion: bool,
}

impl Solver<'_> {
    pub fn prove(&mut self, program: &Program, function: FunctionId, goal: Goal) -> Proof {
        if program.uses_state(function) {
            return Proof::Unknown(crate::USES_STATE.into());
        }
        let plain = Attempt { program, function, goal, scope: Scope::Whole, by_contracts: false, induction: None };
        let mut leads = Leads::default();
        let proof = self.attempt(plain, &mut leads);
        if !matches!(proof, Proof::Unknown(_)) {
            return proof;
        }
        let mut others = Vec::new();
        if leads.recursion {
            others.extend(measures(plain).into_iter().map(|induction| Attempt {
                by_contracts: true,
                induction,
                ..plain
            }));
        }
        others.extend(leads.smaller_scope.then_some(Attempt { scope: Scope::Small(SHORT), ..plain }));
        let mut proofs = others.into_iter().map(|attempt| self.attempt(attempt, &mut leads));
        proofs.find(|proof| matches!(proof, Proof::Proved { .. } | Proof::Refuted(_))).unwrap_or(proof)
    }

    fn attempt(&mut self, attempt: Attempt, leads: &mut Leads) -> Proof {
        let terms = Terms::default();
        let mut encoder = Encoder::new(attempt.program, &terms, attempt.function);
        encoder.scope = attempt.scope;
        encoder.calls = Calls::Contracts { recursive: attempt.by_contracts, induction: attempt.induction };
        if attempt.scope != Scope::Whole {
            encoder.partial = Some("only small inputs were searched".into());
        }
        let inputs = match encoder.inputs() {
            Ok(inputs) => inputs,
            Err(reason) => return Proof::Unknown(reason),
        };
        let item_rules = item_rules(attempt.program, attempt.function);
        if !item_rules.is_empty() {
            encoder.watch = Watch::Spans(item_rules.clone(), Vec::new());
        }
        let run = encoder.run(&inputs, attempt.goal != Goal::NoFaults);
        *leads = Leads { smaller_scope: encoder.has_smaller_scope, recursion: encoder.has_recursed };

        let mut question =
            Question { blind: run.stops.gave_up().collect(), ..Question::new(&encoder, &inputs, run.accepted) };
        match self.search(&question, run.stops.failed()) {
            Search::Found(arguments) => return Proof::Refuted(arguments),
            Search::Unknown(reason) => return Proof::Unknown(reason),
            Search::Impossible => {}
        }

        // Nothing fails. That means something only if a run gets through, for which a contract's word will do.
        (question.loose, question.blind) = (encoder.loose.clone(), Vec::new());
        let is_exercised =
            run.stops.passed & if attempt.goal == Goal::Check { encoder.exercised } else { run.stops.passed };
        match self.witness(&question, is_exercised) {
            Search::Found(_) => {}
            Search::Impossible => return Proof::Vacuous,
            Search::Unknown(reason) => {
                return Proof::Unknown(format!("no input was found that meets its assumptions: {reason}"));
            }
        }
        for rule in item_rules {
            let met = terms.any(encoder.watch.sights(rule).map(|sight| sight.reached));
            if self.witness(&question, run.stops.passed & met) == Search::Impossible {
                return Proof::Idle(rule);
            }
        }
        Proof::Proved { contracts_used: encoder.contracts.iter().copied().collect() }
    }

    /// A search in which only the existence of an input matters.
    fn witness<'a>(&mut self, question: &Question<'a, '_>, goal: Term<'a>) -> Search {
        if holds_at_a_corner(question.exact() & goal) { Search::Found(Vec::new()) } else { self.search(question, goal) }
    }
}

fn item_rules(program: &Program, check: FunctionId) -> Vec<Span> {
    let mut rules = Vec::new();
    if let Some(body) = &program[check].body {
        body.walk(&mut |expr| rules.extend(program[check].item_rule(program, expr).map(|rule| rule.span)));
    }
    rules
}

/// The inductions to try, or `None` alone if the function may not rest on its own contract.
fn measures(Attempt { program, function, goal, .. }: Attempt) -> Vec<Option<Measure>> {
    let proves_whole_contract = goal != Goal::NoFaults
        || program[function].ensures.iter().all(|condition| condition.kind != ConditionKind::Ensures);
    if !(proves_whole_contract && is_recursive(program, function)) {
        return vec![None];
    }
    let each = |rises| (0..program[function].parameters.len()).map(move |parameter| Some(Measure { parameter, rises }));
    each(false).chain(each(true)).collect()
}

/// Tries the simplest values, and then the largest. One of them usually saves a query.
fn holds_at_a_corner(goal: Term) -> bool {
    let largest = || {
        let mut model = Model::default();
        for variable in goal.terms.variables_in(&[goal]).into_iter().filter(|variable| variable.sort() == Sort::Int) {
            model.set(variable, goal.terms.int(variable.bounds().high.clone()));
        }
        model
    };
    Model::default().evaluate(goal).is(true) || largest().evaluate(goal).is(true)
}
