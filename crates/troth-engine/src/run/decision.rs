//! A decision's row: rules that can never match, gaps and overlaps. Each input that it shows has been run.

use std::collections::BTreeMap;

use troth_evidence::{Basis, Row, Status};
use troth_library::{Fault, Value};
use troth_runtime::{Cause, Entry, Failure, Machine, Step};
use troth_search::Verdict;
use troth_sema::program::{ExprKind, FunctionId, Rule};

use super::pool::Runner;
use super::sweep::Supply;
use super::tally::Tally;
use crate::admission::{self, Admission};
use crate::explain;

const MOST_OVERLAPS: usize = 5;

/// What the rules' conditions did on the inputs tried so far. Rules are known by their index.
struct Survey {
    conditions: Vec<Entry>,
    has_default: bool,
    cases: u64,
    /// Whether some condition faulted, which hides what the later rules would have done.
    has_faulted: bool,
    /// The first input on which one did, other than by overflow, which any sum of unbounded numbers can.
    fault: Option<(Vec<Value>, Box<Failure>)>,
    taken: Vec<bool>,
    gap: Option<Vec<Value>>,
    /// By the later rule and the one that was taken in its place.
    overlaps: BTreeMap<(usize, usize), Vec<Value>>,
}

impl Survey {
    /// The rules whose conditions hold. The error is how one failed before any held.
    fn met(&self, machine: &mut Machine, arguments: &[Value]) -> Result<Vec<usize>, Step> {
        let mut met = Vec::new();
        for (rule, &condition) in self.conditions.iter().enumerate() {
            match machine.evaluate(condition, arguments) {
                Step::Done(holds) => met.extend((holds.word() != 0).then_some(rule)),
                failed if met.is_empty() => return Err(failed),
                _ => {}
            }
        }
        Ok(met)
    }

    fn try_input(&mut self, machine: &mut Machine, arguments: &[Value]) {
        self.cases += 1;
        let met = match self.met(machine, arguments) {
            Ok(met) => met,
            Err(Step::Failed(failure)) if is_unanswered(&failure) => {
                self.fault.get_or_insert_with(|| (arguments.into(), failure));
                return self.has_faulted = true;
            }
            Err(_) => return self.has_faulted = true,
        };
        match &met[..] {
            [] if self.has_default => {}
            [] => _ = self.gap.get_or_insert_with(|| arguments.into()),
            [first, later @ ..] => {
                self.taken[*first] = true;
                later
                    .iter()
                    .for_each(|&later| _ = self.overlaps.entry((later, *first)).or_insert_with(|| arguments.into()));
            }
        }
    }

    /// The simplest input on which these same rules are met: none, or a later one and the one that is taken.
    fn simplest(
        &self,
        machine: &mut Machine,
        supply: Option<&Supply>,
        found: &[Value],
        rules: Option<(usize, usize)>,
    ) -> Vec<Value> {
        // An enumeration meets the simplest first.
        let Some(supply) = supply.filter(|supply| supply.domain.is_none()) else { return found.into() };
        let mut judge = |machine: &mut Machine, smaller: &[Value]| match (self.met(machine, smaller), rules) {
            (Ok(met), None) if met.is_empty() => Verdict::Fails,
            (Ok(met), Some((later, first))) if met.first() == Some(&first) && met.contains(&later) => Verdict::Fails,
            _ => Verdict::Passes,
        };
        supply.generator.shrink(machine, found.into(), &mut judge).arguments
    }

    fn untaken(&self) -> Vec<usize> {
        (0..self.taken.len()).filter(|&rule| !self.taken[rule]).collect()
    }
}

fn is_unanswered(failure: &Failure) -> bool {
    matches!(&failure.cause, Cause::Fault(fault, _) if !matches!(fault, Fault::Overflow | Fault::DecimalOverflow))
}

/// How much is known beyond what the survey saw.
enum Knowledge {
    /// These rules are dead, every other one can match, and any gap has been seen.
    Whole {
        dead: Vec<usize>,
    },
    Partial {
        dead: Vec<usize>,
        why: Option<String>,
    },
}

impl Runner<'_> {
    pub fn analyse(&mut self, decision: FunctionId, row: &mut Row) {
        let program = self.pool.plan.program;
        let Some(ExprKind::Rules(rules)) = program[decision].body.as_ref().map(|body| &body.kind) else {
            return row.ends(Status::Unverified, "it has no rules");
        };
        if program[decision].parameters.iter().any(|parameter| parameter.mutable) {
            return row.ends(Status::Unverified, "one rule's condition may change what the next one reads");
        }
        let conditions = rules.iter().filter_map(|rule| rule.when.as_ref());
        let conditions: Vec<_> =
            conditions.map(|when| admission::condition(&mut self.machine, decision, when)).collect();
        let mut survey = Survey {
            has_default: conditions.len() < rules.len(),
            taken: vec![false; conditions.len()],
            conditions,
            cases: 0,
            has_faulted: false,
            fault: None,
            gap: None,
            overlaps: BTreeMap::new(),
        };
        let supply = Supply::new(&mut self.machine, self.pool.plan, decision).ok();
        let knowledge = self.survey(decision, supply.as_ref(), &mut survey, row);
        if let Some((input, failure)) = &survey.fault {
            let plan = self.pool.plan;
            row.ends(Status::Fail, format!("a condition faults: {}", explain::cause(plan.project, failure)));
            explain::inputs(plan, decision, input, row);
            return row.repeat = Some(explain::command(plan, row));
        }
        let (Knowledge::Whole { dead } | Knowledge::Partial { dead, .. }) = &knowledge;
        let mut simplest = |found: &[Value], rules| survey.simplest(&mut self.machine, supply.as_ref(), found, rules);
        let shown = |arguments: &[Value]| explain::argument_lines(program, decision, arguments).join(", ");

        let gap = survey.gap.as_ref().map(|gap| simplest(gap, None));
        let gap = gap.map(|gap| (format!("no rule matches {}, and there is no default", shown(&gap)), Some(gap)));
        let dead_rules = dead.iter().map(|&rule| {
            let never = format!("rule `{}` can never match", rules[rule].name);
            let Some((&pair, found)) = survey.overlaps.range((rule, 0)..(rule + 1, 0)).next() else {
                return (format!("{never}: no input meets its condition"), None);
            };
            let input = simplest(found, Some(pair));
            (format!("{never}: `{}` comes first, as for {}", rules[pair.1].name, shown(&input)), Some(input))
        });
        let (faults, inputs): (Vec<_>, Vec<_>) = gap.into_iter().chain(dead_rules).unzip();

        let overlaps: Vec<_> = survey.overlaps.iter().filter(|((later, _), _)| !dead.contains(later)).collect();
        row.notes.extend(overlaps.iter().take(MOST_OVERLAPS).map(|&(&(later, first), found)| {
            let input = shown(&simplest(found, Some((later, first))));
            format!("`{}` overlaps `{}`, which comes first: {input}", rules[later].name, rules[first].name)
        }));
        row.notes
            .extend((overlaps.len() > MOST_OVERLAPS).then(|| format!("and {} more", overlaps.len() - MOST_OVERLAPS)));

        if faults.is_empty() {
            return conclude(knowledge, survey.untaken().first().map(|&rule| &rules[rule]), row);
        }
        row.ends(Status::Fail, faults.join("\n"));
        inputs.iter().flatten().take(1).for_each(|input| explain::inputs(self.pool.plan, decision, input, row));
        row.repeat = Some(explain::command(self.pool.plan, row));
    }

    fn survey(
        &mut self,
        decision: FunctionId,
        supply: Option<&Supply>,
        survey: &mut Survey,
        row: &mut Row,
    ) -> Knowledge {
        let (plan, machine) = (self.pool.plan, &mut self.machine);
        let mut arguments = Vec::new();
        let mut try_cases = |machine: &mut Machine, survey: &mut Survey, supply: &Supply, count| {
            for case in 0..count {
                if survey.fault.is_none() && supply.input(machine, case, &mut arguments, &mut Tally::default()) {
                    survey.try_input(machine, &arguments);
                }
            }
        };
        if let Some((supply, domain)) = supply.and_then(|supply| Some((supply, supply.domain.as_ref()?))) {
            try_cases(machine, survey, supply, domain.ranks);
            if !survey.has_faulted && supply.generator.obstacle().is_none() {
                row.cases = survey.cases;
                return Knowledge::Whole { dead: survey.untaken() };
            }
        }
        if let Some(supply) = supply.filter(|supply| supply.domain.is_none()) {
            try_cases(machine, survey, supply, supply.cases);
        }
        let (mut dead, mut why) = (Vec::new(), None);
        if let Some(z3) = plan.prover.z3() {
            let analysis = z3.solver().analyse_decision(plan.program, decision);
            let shadowed = analysis.dead.iter().filter_map(|dead| Some(&dead.taken_by.as_ref()?.1));
            let overlapping = analysis.overlaps.iter().map(|overlap| &overlap.arguments);
            let admission = Admission::to(machine, decision);
            for arguments in analysis.gap.iter().chain(shadowed).chain(overlapping) {
                if admission.accepts(machine, arguments) {
                    survey.try_input(machine, arguments);
                }
            }
            dead = analysis.dead.iter().map(|dead| dead.rule).filter(|&rule| !survey.taken[rule]).collect();
            let is_confirmed = analysis.gap.is_some() == survey.gap.is_some() && dead.len() == analysis.dead.len();
            why = analysis.unknown.or((!is_confirmed).then(|| "the solver's example does not bear it out".into()));
            if why.is_none() {
                return Knowledge::Whole { dead };
            }
        }
        // An input for each rule is a proof that none is dead.
        if survey.has_default && survey.untaken().is_empty() {
            return Knowledge::Whole { dead: Vec::new() };
        }
        row.cases = survey.cases;
        Knowledge::Partial { dead, why }
    }
}

/// For a decision in which no fault was found. No input that was tried takes the rule `untaken`.
fn conclude(knowledge: Knowledge, untaken: Option<&Rule>, row: &mut Row) {
    let Knowledge::Partial { why, .. } = knowledge else { return row.passes(Basis::Proved) };
    row.notes.extend(why.map(|why| format!("not proved: {why}")));
    match untaken {
        Some(rule) => row.ends(Status::Unverified, format!("no input was found that rule `{}` takes", rule.name)),
        None => row.passes(Basis::Tested),
    }
}
