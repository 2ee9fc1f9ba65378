//! `--results`: grades what an implementation gave for the spec's tests, and an evaluation's metrics, from elsewhere.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use troth_evidence::json::Entries;
use troth_evidence::{Basis, Diagnostic, Origin, Report, Row, Status, Summary, store};
use troth_library::Value;
use troth_runtime::json::from_json;
use troth_runtime::{Externals, Fiber, Flavor, LaneId, Machine, Step, show};
use troth_sema::program::{Check, CheckId, Evaluation, FunctionId, Language, Program};
use troth_syntax::closest;

use crate::lane::{difference, uncallable};
use crate::model::{Fed, grade_fed};
use crate::plan::{Job, Plan, kind_of};
use crate::{Project, explain};

const LANE: LaneId = LaneId(0);

#[derive(Default)]
pub struct Results {
    /// For each target, the output of each test.
    outputs: BTreeMap<Language, BTreeMap<CheckId, Json>>,
    /// Those of one evaluation, or under `None` those of all the others.
    metrics: BTreeMap<Option<CheckId>, Fed>,
}

/// Why the outputs do not pass.
enum Flaw {
    /// They are not one for each call, or not of the calls' types.
    Unfit(String),
    Differs {
        expected: String,
        actual: String,
    },
    Fails(String),
}

impl Results {
    /// The path may be the JSON itself.
    pub fn read(project: &Project, path: &Path) -> Result<Results, Diagnostic> {
        let invalid = |message: String| Diagnostic::error("invalid-results", message).in_file(path);
        let inline = path.to_str().filter(|text| text.trim_start().starts_with('{')).map(|text| Ok(text.into()));
        let text =
            inline.unwrap_or_else(|| store::read_text(path)).map_err(|cause| Diagnostic::unreadable(path, cause))?;
        let misshapen = |error: serde_json::Error| {
            invalid(error.to_string())
                .with_help(r#"write it like {"python": {"name of a test": "what the call gave"}, "recall": 0.97}"#)
        };
        let (program, mut results) = (&project.program, Results::default());
        let tests = Tests::of(program);
        for (key, value) in serde_json::from_str::<Entries<&RawValue>>(&text).map_err(misshapen)?.0 {
            if !value.get().starts_with('{') && key.parse::<Language>().is_err() {
                let value = serde_json::from_str(value.get()).map_err(misshapen)?;
                results.add_metric(program, None, key, &value).map_err(invalid)?;
                continue;
            }
            let evaluation =
                declared(program).find(|(_, check, _)| check.id == key || check.name == key).map(|(id, ..)| id);
            let entries = serde_json::from_str::<Entries<Json>>(value.get()).map_err(misshapen)?.0;
            if evaluation.is_some() {
                results.metrics.entry(evaluation).or_default();
                entries
                    .into_iter()
                    .try_for_each(|(name, value)| results.add_metric(program, evaluation, name, &value))
                    .map_err(invalid)?;
                continue;
            }
            let known = results.outputs.entry(key.parse::<Language>().map_err(invalid)?).or_default();
            for (test, output) in entries {
                if known.insert(tests.find(&test).map_err(invalid)?, output).is_some() {
                    return Err(invalid(format!("{key} has two results for `{test}`")));
                }
            }
        }
        // An empty file of metrics has every one missing.
        if results.outputs.is_empty() && results.metrics.is_empty() {
            results.metrics.insert(None, Fed::new());
        }
        Ok(results)
    }

    fn add_metric(
        &mut self,
        program: &Program,
        owner: Option<CheckId>,
        name: String,
        value: &Json,
    ) -> Result<(), String> {
        let bars =
            declared(program).filter(|&(id, ..)| owner.is_none_or(|owner| owner == id)).flat_map(|(.., its)| &its.bars);
        let known: Vec<_> = bars.map(|bar| bar.metric.as_str()).collect();
        if !known.contains(&&*name) {
            let near = closest(&name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(format!("`{name}` is neither a target's tests nor a metric that an evaluation awaits{near}"));
        }
        if !value.is_number() && !value.is_null() {
            return Err(format!("the metric `{name}` is {value}, which is not a number"));
        }
        let repeated = self.metrics.entry(owner).or_default().insert(name.clone(), value.as_f64());
        repeated.map_or(Ok(()), |_| Err(format!("the metric `{name}` is given twice")))
    }

    pub fn languages(&self) -> impl Iterator<Item = Language> {
        self.outputs.keys().copied()
    }

    /// Adds a row on each of its targets for each test of the plan that calls something.
    pub(crate) fn grade(&self, plan: &Plan, report: &mut Report) {
        let answerable = answerable(plan.program);
        let externals: Externals = answerable.iter().map(|&function| (function, LANE)).collect();
        let calls = plan.graph.leads_to(answerable, |_| false);
        let mut machine = Machine::new(plan.program, &externals, plan.project.config.limits);
        for (index, subject) in plan.subjects.iter().enumerate().filter(|(_, subject)| subject.kind.is_example()) {
            let (Some(check), Some(body)) = (subject.written, subject.function) else { continue };
            for (language, outputs) in &self.outputs {
                let mut row = Row {
                    target: language.name().into(),
                    origin: Origin::Fed,
                    ..plan.row(&Job::on_model(index, None))
                };
                match outputs.get(&check) {
                    Some(output) => judge(plan.project, &mut machine, body, output, &mut row),
                    None if calls.from(body).is_some() => {
                        row.ends(Status::Unverified, "the results file has nothing for it")
                    }
                    None => continue,
                }
                report.checks.push(row);
            }
        }
        let places: FxHashMap<_, _> = plan.subjects.iter().map(|subject| subject.id.as_str()).zip(0..).collect();
        report.checks.sort_by_cached_key(|row| places[row.id.as_str()]);
        for (id, check, evaluation) in declared(plan.program) {
            let Some(metrics) = self.metrics.get(&Some(id)).or(self.metrics.get(&None)) else { continue };
            report
                .checks
                .iter_mut()
                .filter(|row| check.id == row.id)
                .for_each(|row| grade_fed(evaluation, metrics, row));
        }
        report.summary = Summary::of(&report.checks);
    }
}

/// The evaluations that have no body.
fn declared(program: &Program) -> impl Iterator<Item = (CheckId, &Check, &Evaluation)> {
    let bodiless = (0..).map(CheckId).zip(&program.checks).filter(|(_, check)| check.function.is_none());
    bodiless.filter_map(|(id, check)| Some((id, check, check.evaluation.as_deref()?)))
}

fn answerable(program: &Program) -> Vec<FunctionId> {
    let is_written = |id: &FunctionId| program[*id].kind.is_routine();
    program.function_ids().filter(is_written).filter(|&id| uncallable(program, &program[id]).is_none()).collect()
}

/// The written examples, by their ids and by their names.
#[derive(Default)]
struct Tests<'p> {
    by_id: FxHashMap<&'p str, CheckId>,
    by_name: BTreeMap<&'p str, Vec<(CheckId, &'p str)>>,
}

impl<'p> Tests<'p> {
    fn of(program: &'p Program) -> Tests<'p> {
        let mut tests = Tests::default();
        for (id, check) in (0..).map(CheckId).zip(&program.checks).filter(|(_, check)| kind_of(check).is_example()) {
            tests.by_id.insert(&check.id, id);
            tests.by_name.entry(&check.name).or_default().push((id, &check.id));
        }
        tests
    }

    fn find(&self, key: &str) -> Result<CheckId, String> {
        match (self.by_id.get(key), self.by_name.get(key).map_or(&[][..], Vec::as_slice)) {
            (Some(id), _) | (None, [(id, _)]) => Ok(*id),
            (None, []) => {
                let near = closest(key, self.by_name.keys().copied()).map(|near| format!("; did you mean `{near}`?"));
                Err(format!("no test or shadow is called `{key}`{}", near.unwrap_or_default()))
            }
            (None, [(_, id), ..]) => Err(format!("more than one test is called `{key}`; give an id, such as `{id}`")),
        }
    }
}

/// The output is that of the test's one call, or else a list with one for each different call.
fn judge(project: &Project, machine: &mut Machine, body: FunctionId, output: &Json, row: &mut Row) {
    let verdict = match (replay(project, machine, body, std::slice::from_ref(output)), output) {
        (Err(Flaw::Unfit(_)), Json::Array(outputs)) if outputs.len() > 1 => replay(project, machine, body, outputs),
        (verdict, _) => verdict,
    };
    row.cases = 1;
    match verdict {
        Ok(()) => row.passes(Basis::Assumed),
        Err(Flaw::Unfit(message) | Flaw::Fails(message)) => row.ends(Status::Fail, message),
        Err(Flaw::Differs { expected, actual }) => {
            row.ends(Status::Fail, format!("the model gives {expected}, and {} gave {actual}", row.target));
            (row.expected, row.actual) = (Some(expected), Some(actual));
        }
    }
    row.basis = Some(Basis::Assumed);
}

fn replay(project: &Project, machine: &mut Machine, body: FunctionId, outputs: &[Json]) -> Result<(), Flaw> {
    let program = &project.program;
    let (mut fiber, entry) =
        (Fiber::new(project.config.limits), machine.function(body, Flavor::on(Some(LANE)).explained()));
    let mut calls: Vec<(FunctionId, Vec<Value>, Value)> = Vec::new();
    let mut differs = None;
    let mut step = machine.start(&mut fiber, entry, &[]);
    while let Step::Waiting(function) = step {
        let (arguments, ty, name) = (fiber.arguments().to_vec(), program[function].result, &program[function].name);
        if program[function].is_question() {
            return Err(Flaw::Fails(
                "the test itself asks a language model, which a results file cannot answer".into(),
            ));
        }
        let earlier = calls.iter().position(|(called, given, _)| (*called, given) == (function, &arguments));
        let place = earlier.unwrap_or(calls.len());
        let output = outputs.get(place).ok_or_else(|| {
            Flaw::Unfit(format!(
                "there is no result for call {}, of `{name}`; give a list with one for each call",
                place + 1
            ))
        })?;
        let actual = from_json(program, ty, output).filter(|value| machine.admit(ty, value).is_ok());
        let actual = actual.ok_or_else(|| {
            Flaw::Unfit(format!("`{name}` gives a `{}`, and {output} is not one", show::type_name(program, ty)))
        })?;
        let model = machine.function(function, Flavor::default());
        let answer = match machine.evaluate(model, &arguments) {
            Step::Done(expected) => {
                if differs.is_none() && difference(program, ty, &expected, &actual, None).is_some() {
                    let [expected, actual] = [&expected, &actual].map(|value| show::source(program, ty, value));
                    differs = Some(Flaw::Differs { expected, actual });
                }
                expected
            }
            _ => actual,
        };
        calls.extend(earlier.is_none().then(|| (function, arguments, answer.clone())));
        step = machine.resume(&mut fiber, Ok(answer));
    }
    match (step, differs) {
        (Step::Done(_), _) if calls.len() < outputs.len() => {
            Err(Flaw::Unfit(format!("there are more results than the test makes calls, which is {}", calls.len())))
        }
        (_, Some(flaw)) => Err(flaw),
        (Step::Failed(failure), _) => Err(Flaw::Fails(explain::cause(project, &failure))),
        (Step::Done(_), _) if fiber.asserted() => Ok(()),
        _ => Err(Flaw::Fails("the test reached no assertion".into())),
    }
}
