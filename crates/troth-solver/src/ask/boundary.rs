//! Inputs on and next to each boundary of a model, for testing real code.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use troth_library::Value;
use troth_sema::program::{BinaryOp, FunctionId, Program};

use super::{Question, Search};
use crate::Solver;
use crate::encode::{Encoder, Inputs, Run, Scope, Sight, Site, Symbol, Watch};
use crate::term::{Constant, Op, Sort, Term, Terms};
use crate::z3::Effort;

/// Short lists first. Longer ones are only for the boundaries that short ones cannot reach.
const SCOPES: [Scope; 2] = [Scope::Small(3), Scope::Small(32)];
/// A case costs one, and more if the model is large or the solver cannot decide it.
const BUDGET: usize = 4000;
const SIZE_PER_COST: usize = 200;
const UNDECIDED_COST: usize = 150;
/// The cases in one query, while inputs are spread.
const BATCH: usize = 48;
/// Of one site's evaluations, as in a loop.
const MOST_SIGHTS: usize = 32;
/// How many of the inputs' variables are spread out for each boundary.
const SPREAD_VARIABLES: usize = 4;
/// Numbers are spread no further from zero than this, where their type allows.
const SPREAD_LIMIT: i64 = 1_000_000_000_000;

#[derive(Default)]
struct Harvest {
    found: BTreeSet<Vec<Value>>,
    /// The sites whose every side has an input.
    covered: Vec<Site>,
    spent: usize,
}

impl Solver<'_> {
    /// For each rule, branch and comparison that `function` reaches, inputs on and next to its boundary, at which it
    /// decides the result where it can. All are accepted by the function, and its model finishes on them.
    pub fn boundary_inputs(&mut self, program: &Program, function: FunctionId) -> Vec<Vec<Value>> {
        let mut harvest = Harvest::default();
        for scope in SCOPES {
            if !self.harvest(program, function, scope, &mut harvest) {
                break;
            }
        }
        harvest.found.into_iter().collect()
    }

    /// Says whether a larger scope has more to offer.
    fn harvest(&mut self, program: &Program, function: FunctionId, scope: Scope, harvest: &mut Harvest) -> bool {
        let terms = Terms::default();
        let mut encoder = Encoder::new(program, &terms, function);
        encoder.scope = scope;
        let Ok(inputs) = encoder.inputs() else { return false };
        encoder.watch = Watch::Sites(Vec::new());
        let run = encoder.run(&inputs, false);
        let Watch::Sites(seen) = std::mem::replace(&mut encoder.watch, Watch::Nothing) else {
            unreachable!("it was set above")
        };
        let question = Question::new(&encoder, &inputs, run.accepted & run.stops.passed);
        let cost = 1 + terms.count().max(encoder.steps) / SIZE_PER_COST;
        let variables = terms.variables_in(&inputs.arguments.iter().flat_map(Symbol::terms).collect::<Vec<_>>());

        // Every boundary gets an input before any gets several.
        let mut spread = Vec::new();
        for (site, sights) in by_site(&seen) {
            if harvest.covered.contains(&site) || harvest.spent > BUDGET {
                continue;
            }
            let decides = decides(program, function, &inputs, &run, site);
            let sides = sides(&terms, &sights);
            let cases: Vec<Term> = sides.iter().flat_map(|&side| [side & decides, side]).collect();
            let found = self.collect(&question, &cases, cost, harvest);
            let best: Vec<Term> = (0..sides.len())
                .filter_map(|side| (2 * side..2 * side + 2).find(|&at| found[at]))
                .map(|at| cases[at])
                .collect();
            harvest.covered.extend((best.len() == sides.len()).then_some(site));
            for (part, band) in bands(&terms.variables_in(&[sights[0].holds]), &variables) {
                spread.extend(best.iter().map(|&case| (part, case & band)));
            }
        }
        // And every boundary gets one part of the ranges before any gets the next.
        spread.sort_by_key(|(part, _)| *part);
        for batch in spread.chunks(BATCH) {
            if harvest.spent + batch.len() * cost <= BUDGET {
                self.collect(&question, &batch.iter().map(|(_, case)| *case).collect::<Vec<_>>(), cost, harvest);
            }
        }
        question.loose.iter().any(|doubt| !doubt.when.is(false))
    }

    /// Says which of the cases have an input.
    fn collect<'a>(
        &mut self,
        question: &Question<'a, '_>,
        cases: &[Term<'a>],
        cost: usize,
        harvest: &mut Harvest,
    ) -> Vec<bool> {
        let answers = self.satisfy_each(question.exact(), cases, Effort::Slight);
        let searches: Vec<Search> = answers.into_iter().map(|answer| question.example(answer)).collect();
        let undecided = searches.iter().filter(|search| matches!(search, Search::Unknown(_))).take(3).count();
        harvest.spent += (cases.len() + 10) * cost + undecided * UNDECIDED_COST;
        let keep = |search| match search {
            Search::Found(arguments) => {
                harvest.found.insert(arguments);
                true
            }
            _ => false,
        };
        searches.into_iter().map(keep).collect()
    }
}

/// In the order first met, less the branches whose condition is itself a comparison.
fn by_site<'a>(seen: &[(Site, Sight<'a>)]) -> Vec<(Site, Vec<Sight<'a>>)> {
    let mut sites: Vec<(Site, Vec<Sight>)> = Vec::new();
    for (index, (site, sight)) in seen.iter().enumerate() {
        let is_echo = sight.sides.is_none() && index > 0 && seen[index - 1].1.holds == sight.holds;
        match sites.iter_mut().find(|(known, _)| known == site) {
            _ if is_echo
                || sight.holds.constant().is_some()
                    && sight.sides.is_none_or(|(a, b)| a.constant().and(b.constant()).is_some()) => {}
            Some((_, sights)) => sights.extend((sights.len() < MOST_SIGHTS).then_some(*sight)),
            None => sites.push((*site, vec![*sight])),
        }
    }
    sites
}

/// That the function would end otherwise if the condition at `site` went the other way.
fn decides<'a>(program: &'a Program, function: FunctionId, inputs: &Inputs<'a>, run: &Run<'a>, site: Site) -> Term<'a> {
    let mut encoder = Encoder::new(program, run.accepted.terms, function);
    encoder.watch = Watch::Flip(site);
    let flipped = encoder.run(inputs, false);
    encoder.differ(run, &flipped).0
}

/// That some evaluation of a site is just below, on and just above its boundary; or else true, and false.
fn sides<'a>(terms: &'a Terms, sights: &[Sight<'a>]) -> Vec<Term<'a>> {
    let of = |sight: &Sight<'a>| match sight.sides {
        Some((a, b)) if a.sort() == Sort::Int => {
            let (gap, stride) = (a - b, (a - b).stride(8).max(1.into()));
            vec![gap.between(-stride.clone(), -1), gap.same(0), gap.between(1, stride)]
        }
        Some((a, b)) => {
            let equal = |a: Term<'a>, b| a.binary(Op::Float(BinaryOp::Equal), b);
            match [(a, b), (b, a)].into_iter().find_map(|(free, fixed)| Some((free, fixed.constant()?))) {
                Some((free, Constant::Float(bits))) => {
                    let edge = f64::from_bits(bits);
                    [edge.next_down(), edge, edge.next_up()].map(|near| equal(free, terms.float(near))).into()
                }
                _ => vec![sight.holds, equal(a, b), !sight.holds],
            }
        }
        None => vec![sight.holds, !sight.holds],
    };
    let each: Vec<Vec<Term>> =
        sights.iter().map(|sight| of(sight).into_iter().map(|side| sight.reached & side).collect()).collect();
    (0..each[0].len()).map(|side| terms.any(each.iter().map(|sides| sides[side]))).collect()
}

/// Conditions that each put one variable in one numbered part of its range. Those `involved` in the boundary come first.
fn bands<'a>(involved: &[Term<'a>], all: &[Term<'a>]) -> Vec<(usize, Term<'a>)> {
    let others = all.iter().filter(|variable| !involved.contains(variable));
    let is_spread = |variable: &&Term| matches!(variable.sort(), Sort::Int | Sort::Bool);
    let chosen = involved.iter().filter(is_spread).take(SPREAD_VARIABLES / 2).chain(others.filter(is_spread));
    let of = |&variable: &Term<'a>| {
        if variable.sort() == Sort::Bool {
            return vec![variable, !variable];
        }
        let (bounds, centre) = (variable.bounds(), variable.bounds().nearest_zero());
        let (low, high) =
            (bounds.low.clone().max(&centre - SPREAD_LIMIT), bounds.high.clone().min(&centre + SPREAD_LIMIT));
        let width = &high - &low;
        if width < BigInt::from(4) {
            return (0..4).map(|step| variable.same(&low + step)).collect();
        }
        let sevenths = [3, 6, 1].map(|part| variable.between(&low + &width * part / 7, &low + &width * (part + 1) / 7));
        let modest = &centre + width.sqrt();
        sevenths.into_iter().chain([variable.between(modest.clone(), modest + width.sqrt() * 8)]).collect()
    };
    chosen.take(SPREAD_VARIABLES).flat_map(|variable| of(variable).into_iter().enumerate()).collect()
}
