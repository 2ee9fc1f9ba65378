//! Holds a run to `[policy]`. To add a rule, give `Policy` its key and `RULES` its line.

mod approval;
mod authors;
mod base;
mod scores;

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use troth_evidence::git::Git;
use troth_evidence::policy::{Policy, Ruling};
use troth_evidence::{Diagnostic, Kind, MODEL, Origin, Report, Row, Status};
use troth_sema::program::FunctionId;

pub use base::Base;

use super::Audit;
use super::diff::{self, ChangeKind};
use super::reach::Bearing;
use crate::Language;
use crate::plan::Plan;
use crate::project::{absolute, is_spec};

/// Each way in which the project breaks a rule.
type Breaches = Result<Vec<String>, Diagnostic>;

struct Rule {
    /// Its key under `[policy]`.
    name: &'static str,
    is_on: fn(&Policy) -> bool,
    check: fn(&Gate, &Policy, &Report) -> Breaches,
}

const RULES: [Rule; 9] = [
    Rule { name: "no_failures", is_on: |_| true, check: no_failures },
    Rule { name: "no_unverified", is_on: |policy| policy.no_unverified, check: no_unverified },
    Rule { name: "basis", is_on: |policy| policy.basis.is_some(), check: basis },
    Rule { name: "targets", is_on: |policy| !policy.targets.is_empty(), check: targets },
    Rule { name: "changes_checked", is_on: |policy| policy.changes_checked, check: changes_checked },
    Rule {
        name: "approved",
        is_on: |policy| policy.approved || policy.independent_approver || policy.signed_approvals,
        check: approval::approved,
    },
    Rule { name: "mutation", is_on: |policy| policy.mutation.is_some(), check: scores::mutation },
    Rule { name: "mcdc", is_on: |policy| policy.mcdc.is_some(), check: scores::mcdc },
    Rule { name: "coverage", is_on: |policy| policy.coverage.is_some(), check: scores::coverage },
];

pub struct Gate<'a> {
    audit: &'a Audit<'a>,
    paths: &'a [PathBuf],
    base: Option<Base>,
    signers: Option<&'a Path>,
    /// The functions whose models changed.
    changed: OnceCell<Vec<FunctionId>>,
}

impl<'a> Gate<'a> {
    /// `paths` are those that the project was opened with. With no `base`, everything counts as changed.
    pub fn new(audit: &'a Audit<'a>, paths: &'a [PathBuf], base: Option<Base>, signers: Option<&'a Path>) -> Gate<'a> {
        Gate { audit, paths, base, signers, changed: OnceCell::new() }
    }

    /// A change is held to the policy that it starts from as well as to its own, so it cannot excuse itself.
    pub fn rule(&self, report: &Report) -> Result<Vec<Ruling>, Diagnostic> {
        let own = &self.audit.plan.project.config.policy;
        let earlier = self.base.as_ref().map(|base| &base.config.policy).filter(|earlier| *earlier != own);
        let mut rulings = Vec::new();
        for rule in RULES.iter().filter(|rule| earlier.into_iter().chain([own]).any(rule.is_on)) {
            let check = |policy: Option<&Policy>| {
                policy
                    .filter(|policy| (rule.is_on)(policy))
                    .map_or(Ok(Vec::new()), |policy| (rule.check)(self, policy, report))
            };
            let mut breaches = check(Some(own))?;
            let inherited: Vec<_> = check(earlier)?.into_iter().filter(|breach| !breaches.contains(breach)).collect();
            breaches.extend(inherited.iter().map(|breach| format!("{breach} (by the base's policy)")));
            rulings.push(Ruling {
                rule: rule.name,
                status: if breaches.is_empty() { Status::Pass } else { Status::Fail },
                breaches,
            });
        }
        Ok(rulings)
    }

    fn git(&self) -> Git<'_> {
        Git { root: &self.audit.plan.project.root }
    }

    fn functions(&self) -> impl Iterator<Item = FunctionId> {
        let Plan { project, program, .. } = self.audit.plan;
        program
            .function_ids()
            .filter(move |&id| program[id].kind.is_routine() && project.is_chosen(program[id].span.file))
    }

    fn changed(&self) -> &[FunctionId] {
        self.changed.get_or_init(|| {
            let plan = &self.audit.plan;
            // Where the base's specs do not compile, all is new.
            let old =
                self.base.as_ref().and_then(|base| diff::open_old(plan.project, self.paths, &base.export).ok()?);
            let changes = diff::changes(old.as_ref(), plan.project, plan.prover.z3());
            changes
                .iter()
                .filter(|change| change.change != ChangeKind::Equivalent)
                .filter_map(|change| change.function)
                .collect()
        })
    }
}

fn title(row: &Row) -> String {
    format!("{} \"{}\"", row.kind.name(), row.name)
}

fn rows_that(report: &Report, test: impl Fn(&Row) -> bool) -> Breaches {
    let rows = report.checks.iter().filter(|row| test(row));
    Ok(rows.map(|row| format!("{} is {} on {}", title(row), row.status.name(), row.target)).collect())
}

fn no_failures(gate: &Gate, _: &Policy, report: &Report) -> Breaches {
    let plan = &gate.audit.plan;
    let ignored =
        gate.git().tracked_but_ignored().unwrap_or_default().into_iter().filter(|file| is_spec(file.as_ref()));
    let mut hidden: BTreeMap<_, _> = ignored.map(|file| (file, "is tracked, but a .gitignore")).collect();
    for file in gate.base.iter().flat_map(|base| base.hidden_specs(plan.project)) {
        hidden.entry(file).or_insert("was checked in the base, but now a troth.toml or a .gitignore");
    }
    let is_asked_for = |file: &str| {
        let within = |path: &PathBuf| absolute(&plan.project.root.join(file)).starts_with(absolute(path));
        let is_read = plan.project.chosen_files().any(|chosen| plan.project.spec_name(chosen) == file);
        !is_read && (gate.paths.is_empty() || gate.paths.iter().any(within))
    };
    let hidden = hidden.iter().filter(|(file, _)| is_asked_for(file));
    let hidden = hidden.map(|(file, why)| format!("{file} {why} keeps it from being checked"));
    Ok(rows_that(report, |row| row.status.is_red())?.into_iter().chain(hidden).chain(plan.prover.shortfall()).collect())
}

fn no_unverified(_: &Gate, _: &Policy, report: &Report) -> Breaches {
    rows_that(report, |row| row.status == Status::Unverified)
}

/// A claim has the best basis of its rows, since only the model's can be a proof, but none better than a review's.
fn basis(_: &Gate, policy: &Policy, report: &Report) -> Breaches {
    let claims = report.checks.chunk_by(|a, b| a.id == b.id).filter(|rows| rows[0].kind.is_claim());
    let breach = |rows: &[Row]| {
        let own = || rows.iter().filter(|row| matches!(row.origin, Origin::Model | Origin::Bound));
        let reviews = own().flat_map(|row| &row.verification).filter(|by| by.kind == "review");
        let best = own().filter_map(|row| row.basis).max().filter(|_| own().all(|row| row.status <= Status::Pass));
        let (best, needed) = (reviews.map(|by| by.basis).fold(best, Ord::min), policy.basis?);
        let is = best.map_or("not verified".into(), |best| format!("only {}", best.name()));
        (best < Some(needed)).then(|| format!("{} must be {}, and is {is}", title(&rows[0]), needed.name()))
    };
    Ok(claims.filter_map(breach).collect())
}

fn targets(gate: &Gate, policy: &Policy, _: &Report) -> Breaches {
    let program = gate.audit.plan.program;
    let bound: Vec<_> =
        gate.functions().map(|id| &program[id]).filter(|function| !function.bindings.is_empty()).collect();
    let mut breaches = Vec::new();
    for name in &policy.targets {
        let language: Language =
            name.parse().map_err(|cause| Diagnostic::error("invalid-config", format!("under [policy]: {cause}")))?;
        let lacking =
            bound.iter().filter(|function| !function.bindings.iter().any(|binding| binding.language == language));
        breaches
            .extend(lacking.map(|function| format!("`{}` is not bound to {} code", function.name, language.name())));
        breaches.extend(bound.is_empty().then(|| format!("no function is bound to {} code", language.name())));
    }
    Ok(breaches)
}

/// That a function does not fault, or that its rules can match, says nothing of whether it is right.
fn changes_checked(gate: &Gate, _: &Policy, report: &Report) -> Breaches {
    let (audit, program) = (gate.audit, gate.audit.plan.program);
    let by_function = audit.rows_by_function(report);
    let is_checked = |function: FunctionId, target: &str| {
        let says_something =
            |it: &Bearing| it.status == Status::Pass && !matches!(it.row.kind, Kind::Structural | Kind::Decision);
        // A function that has only a model, or only code, is the same on every target that runs it.
        let is_single = program[function].body.is_none() || program[function].bindings.is_empty();
        let is_there = |row: &Row| row.target == target || (target == MODEL && is_single);
        by_function.get(&function).is_some_and(|rows| rows.iter().any(|it| says_something(it) && is_there(it.row)))
    };
    // A check, even a proof, may call a function on a path that it never takes.
    let ran = LazyCell::new(|| scores::surveying(gate, |audit, _| audit.functions_that_ran()));
    let is_compared = |id| by_function[&id].iter().any(|it| it.row.kind == Kind::Conformance);
    let was_met = |id: FunctionId| program[id].body.is_none() || is_compared(id) || ran.contains(&id);
    let unchecked =
        gate.functions().filter(|id| gate.changed().contains(id) && !(is_checked(*id, MODEL) && was_met(*id)));
    let mut breaches: Vec<_> =
        unchecked.map(|id| format!("`{}` changed, and no passing check reaches it", program[id].name)).collect();
    for lane in audit.bound_lanes() {
        let (files, language) = (lane.files(), lane.language.name());
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        if gate
            .base
            .as_ref()
            .map_or(Ok(true), |base| gate.git().changed_since(&base.commit, &files).map(|files| !files.is_empty()))?
        {
            let unchecked = gate.functions().filter(|&id| lane.runs(id) && !is_checked(id, language));
            breaches.extend(unchecked.map(|id| {
                format!("the {language} code changed, and no passing check reaches its `{}`", program[id].name)
            }));
        }
    }
    Ok(breaches)
}
