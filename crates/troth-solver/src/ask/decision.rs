//! Rules that never match, gaps and overlaps.

use troth_library::Value;
use troth_sema::program::{ExprKind, FunctionId, Program};

use super::{Question, Search};
use crate::Solver;
use crate::encode::Encoder;
use crate::term::{Term, Terms};
use crate::z3::{Answer, Effort};

/// Rules are given by their index in the decision.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DecisionAnalysis {
    /// The named rules that are proved never to match.
    pub dead: Vec<DeadRule>,
    /// An input that no rule matches.
    pub gap: Option<Vec<Value>>,
    /// Pairs of named rules that one input meets, less those whose later rule is dead. At most 200 are looked for.
    pub overlaps: Vec<Overlap>,
    /// Why it is not known whether some rule can match, or whether there is a gap.
    pub unknown: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadRule {
    pub rule: usize,
    /// An earlier rule, and an input that meets this rule's condition but is taken by that one.
    pub taken_by: Option<(usize, Vec<Value>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlap {
    pub earlier: usize,
    pub later: usize,
    pub arguments: Vec<Value>,
}

const MOST_PAIRS: usize = 200;

impl Solver<'_> {
    pub fn analyse_decision(&mut self, program: &Program, decision: FunctionId) -> DecisionAnalysis {
        let unknown = |reason: String| DecisionAnalysis { unknown: Some(reason), ..DecisionAnalysis::default() };
        let Some(ExprKind::Rules(rules)) = program[decision].body.as_ref().map(|body| &body.kind) else {
            return unknown("it has no rules".into());
        };
        if program[decision].parameters.iter().any(|parameter| parameter.mutable) {
            return unknown("one rule's condition may change what the next one reads".into());
        }
        let terms = Terms::default();
        let mut encoder = Encoder::new(program, &terms, decision);
        let inputs = match encoder.inputs() {
            Ok(inputs) => inputs,
            Err(reason) => return unknown(reason),
        };
        let accepted = encoder.accept(&inputs);

        // For each named rule: that its condition holds, that it is the one taken, and what hides either.
        let (mut meets, mut taken, mut blind) = (Vec::new(), Vec::new(), Vec::new());
        let mut unmatched = terms.truth(true);
        for condition in rules.iter().filter_map(|rule| rule.when.as_ref()) {
            let (holds, stops) = encoder.test(condition);
            meets.push(stops.passed & holds);
            taken.push(unmatched & stops.passed & holds);
            blind.push(
                stops
                    .gave_up()
                    .map(|mut doubt| {
                        doubt.when = unmatched & doubt.when;
                        doubt
                    })
                    .collect::<Vec<_>>(),
            );
            unmatched = unmatched & stops.passed & !holds;
        }
        let mut question = Question::new(&encoder, &inputs, accepted);
        let has_default = meets.len() < rules.len();
        let goals: Vec<Term> = taken.iter().copied().chain((!has_default).then_some(unmatched)).collect();
        let answers = self.satisfy_each(question.exact(), &goals, Effort::Full);

        let mut analysis = DecisionAnalysis::default();
        for (rule, (&goal, answer)) in goals.iter().zip(answers).enumerate() {
            question.blind.extend(blind.get(rule).into_iter().flatten().cloned());
            match (self.conclude(&question, goal, answer), rule < meets.len()) {
                (Search::Impossible, true) => analysis.dead.push(DeadRule { rule, taken_by: None }),
                (Search::Found(arguments), false) => analysis.gap = Some(arguments),
                (Search::Unknown(reason), _) => analysis.unknown = analysis.unknown.or(Some(reason)),
                _ => {}
            }
        }
        self.find_overlaps(&question, &meets, &taken, &mut analysis);
        analysis
    }

    fn find_overlaps<'a>(
        &mut self,
        question: &Question<'a, '_>,
        meets: &[Term<'a>],
        taken: &[Term<'a>],
        analysis: &mut DecisionAnalysis,
    ) {
        let terms = question.domain.terms;
        let shadowed: Vec<Term> =
            (0..meets.len()).map(|rule| meets[rule] & terms.any(taken[..rule].iter().copied())).collect();
        let mut pairs = Vec::new();
        for (later, answer) in self.satisfy_each(question.exact(), &shadowed, Effort::Full).into_iter().enumerate() {
            let Answer::Yes(mut model) = answer else { continue };
            match analysis.dead.iter_mut().find(|dead| dead.rule == later) {
                Some(dead) => {
                    let earlier = taken.iter().position(|&taken| model.evaluate(taken).is(true));
                    dead.taken_by = earlier.zip(question.inputs.values(&mut model));
                }
                None => pairs.extend((0..later).map(|earlier| (earlier, later))),
            }
        }
        pairs.truncate(MOST_PAIRS);
        let both: Vec<Term> = pairs.iter().map(|&(earlier, later)| meets[earlier] & meets[later]).collect();
        for ((earlier, later), answer) in
            pairs.into_iter().zip(self.satisfy_each(question.exact(), &both, Effort::Slight))
        {
            if let Search::Found(arguments) = question.example(answer) {
                analysis.overlaps.push(Overlap { earlier, later, arguments });
            }
        }
    }
}
