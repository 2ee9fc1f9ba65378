//! A decision's row: rules that can never match, gaps and overlaps. Each input that it shows has been run.

use std::collections::BTreeMap;

use troth_evidence::{Basis, Row, Status};
use troth_library::Value;
use troth_runtime::{Entry, Machine};
use troth_sema::program::{ExprKind, FunctionId, Rule};

use super::pool::Runner;
use super::sweep::Supply;
use super::tally::Tally;
use crate::admission::{self, Admission, truth};
use crate::explain;

const MOST_OVERLAPS: usize = 5;

/// What the rules' conditions did on the inputs tried so far. Rules are known by their index.
struct Survey {
    conditions: Vec<Entry>,
    has_default: bool,
    cases: u64,
    /// Whether some condition faulted, which hides what the later rules would have done.
    has_faulted: bool,
    taken: Vec<bool>,
    gap: Option<Vec<Value>>,
    /// By the later rule and the one that was taken in its place.
    overlaps: BTreeMap<(usize, usize), Vec<Value>>,
}

impl Survey {
    fn try_input(&mut self, machine: &mut Machine, arguments: &[Value]) {
        self.cases += 1;
        let mut first = None;
        for (rule, &condition) in self.conditions.iter().enumerate() {
            match (truth(machine, condition, arguments), first) {
                (None, None) => return self.has_faulted = true,
                (Some(true), None) => (first, self.taken[rule]) = (Some(rule), true),
                (Some(true), Some(first)) => _ = self.overlaps.entry((rule, first)).or_insert_with(|| arguments.into()),
                _ => {}
            }
        }
        if first.is_none() && !self.has_default {
            self.gap.get_or_insert_with(|| arguments.into());
        }
    }

    fn untaken(&self) -> Vec<usize> {
        (0..self.taken.len()).filter(|&rule| !self.taken[rule]).collect()
    }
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
            gap: None,
            overlaps: BTreeMap::new(),
        };
        let knowledge = self.survey(decision, &mut survey, row);
        self.conclude(decision, rules, &survey, knowledge, row);
    }

    fn survey(&mut self, decision: FunctionId, survey: &mut Survey, row: &mut Row) -> Knowledge {
        let (plan, machine) = (self.pool.plan, &mut self.machine);
        let supply = Supply::new(machine, plan, decision).ok();
        let mut arguments = Vec::new();
        let mut try_cases = |machine: &mut Machine, survey: &mut Survey, supply: &Supply, count| {
            for case in 0..count {
                if !survey.has_faulted && supply.input(machine, case, &mut arguments, &mut Tally::default()) {
                    survey.try_input(machine, &arguments);
                }
            }
        };
        if let Some((supply, domain)) = supply.as_ref().and_then(|supply| Some((supply, supply.domain.as_ref()?))) {
            try_cases(machine, survey, supply, domain.ranks);
            if !survey.has_faulted {
                row.cases = survey.cases;
                return Knowledge::Whole { dead: survey.untaken() };
            }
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
        if let Some(supply) = supply.filter(|supply| supply.domain.is_none()) {
            try_cases(machine, survey, &supply, supply.cases);
        }
        // An input for each rule is a proof that none is dead.
        if survey.has_default && survey.untaken().is_empty() {
            return Knowledge::Whole { dead: Vec::new() };
        }
        row.cases = survey.cases;
        Knowledge::Partial { dead, why }
    }

    fn conclude(&self, decision: FunctionId, rules: &[Rule], survey: &Survey, knowledge: Knowledge, row: &mut Row) {
        let plan = self.pool.plan;
        let shown = |arguments: &[Value]| explain::argument_lines(plan.program, decision, arguments).join(", ");
        let (Knowledge::Whole { dead } | Knowledge::Partial { dead, .. }) = &knowledge;
        let mut faults: Vec<(String, Option<&Vec<Value>>)> = Vec::new();
        faults.extend(
            survey
                .gap
                .as_ref()
                .map(|gap| (format!("no rule matches {}, and there is no default", shown(gap)), Some(gap))),
        );
        for &rule in dead {
            let never = format!("rule `{}` can never match", rules[rule].name);
            faults.push(match survey.overlaps.range((rule, 0)..(rule + 1, 0)).next() {
                Some((&(_, first), input)) => {
                    (format!("{never}: `{}` comes first, as for {}", rules[first].name, shown(input)), Some(input))
                }
                None => (format!("{never}: no input meets its condition"), None),
            });
        }
        let overlaps: Vec<_> = survey.overlaps.iter().filter(|((later, _), _)| !dead.contains(later)).collect();
        row.notes.extend(overlaps.iter().take(MOST_OVERLAPS).map(|&(&(later, first), input)| {
            format!("`{}` overlaps `{}`, which comes first: {}", rules[later].name, rules[first].name, shown(input))
        }));
        row.notes
            .extend((overlaps.len() > MOST_OVERLAPS).then(|| format!("and {} more", overlaps.len() - MOST_OVERLAPS)));

        if !faults.is_empty() {
            row.ends(Status::Fail, faults.iter().map(|(message, _)| message.as_str()).collect::<Vec<_>>().join("\n"));
            if let Some(input) = faults.iter().find_map(|(_, input)| *input) {
                explain::inputs(plan, decision, input, row);
            }
            return row.repeat = Some(explain::command(plan, row));
        }
        let Knowledge::Partial { why, .. } = knowledge else { return row.passes(Basis::Proved) };
        row.notes.extend(why.map(|why| format!("not proved: {why}")));
        match survey.untaken().first() {
            Some(&rule) => {
                row.ends(Status::Unverified, format!("no input was found that rule `{}` takes", rules[rule].name))
            }
            None => row.passes(Basis::Tested),
        }
    }
}
