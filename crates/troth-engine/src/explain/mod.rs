//! Puts a failure into words, and gives the user what they need to repeat it.

mod cause;
mod recipe;
mod trace;

use troth_evidence::{Inputs, Place, Row, Status};
use troth_library::{Fault, Value};
use troth_runtime::json::to_json;
use troth_runtime::{Cause, Failure, show};
use troth_sema::program::{FunctionId, Program};
use troth_syntax::Span;

pub(crate) use cause::{brief, cause, contrast, excerpt, refusal};
pub use recipe::shell_words;
pub(crate) use recipe::{call, command, equation};
pub(crate) use trace::{move_name, steps};

use crate::Project;
use crate::plan::{Job, Plan};
use crate::run::Defect;

/// The most of one value that a message shows, in bytes. The counterexample in JSON is always whole.
const ROOM: usize = 400;

/// Fills in the row of a job that failed on these arguments.
pub(crate) fn failure(
    plan: &Plan,
    job: &Job,
    function: FunctionId,
    arguments: &[Value],
    found: &Defect,
    row: &mut Row,
) {
    row.ends(Status::Fail, defect(plan, job, found));
    inputs(plan, function, arguments, row);
    row.repeat = Some(recipe::command(plan, row));
    row.test = recipe::test(plan, &plan.subjects[job.subject], arguments, found);
    match found {
        Defect::Run(failure) | Defect::Hang(failure) => {
            row.stack = stack(plan.project, failure);
            if let (Some(sequence), Some((steps, others))) = (plan.program.sequence(function), arguments.split_last()) {
                (row.input, row.original_input) = (argument_lines(plan.program, function, others), Vec::new());
                let statements = trace::steps(plan.program, sequence, steps, &failure.outcomes, &[], row);
                // A test does not compare real code with the model, so it would pass where a step differed.
                let differs = job.lane.is_some() && failure.outcomes.len() < steps.list().len();
                row.test =
                    recipe::test_after(plan, &plan.subjects[job.subject], others, statements).filter(|_| !differs);
                // The outermost frame is the loop over the steps.
                row.stack.pop();
            }
            let steps = plan.subjects[job.subject].written.iter().flat_map(|&check| &plan.program[check].steps);
            let within = |span: Span| {
                failure.trace.last().is_some_and(|frame| {
                    frame.span.file == span.file && span.range().contains(&frame.span.range().start)
                })
            };
            if let Some(step) = steps.into_iter().find(|step| within(step.span)) {
                row.ends(Status::Fail, format!("{} \"{}\": {}", step.kind.word(), step.text, defect(plan, job, found)));
            }
            let is_overflow = matches!(failure.cause, Cause::Fault(Fault::Overflow | Fault::DecimalOverflow, _));
            if is_overflow && !arguments.is_empty() {
                row.notes.push("inputs cover their whole type; bound them, as in `n: Int in 0..=1_000_000`".into());
            }
        }
        Defect::Disagreement { expected, actual, .. } => {
            let shown = |value| show::abridged(plan.program, plan.program[function].result, value, ROOM);
            row.expected = Some(expected.as_ref().map_or_else(|fault| cause(plan.project, fault), shown));
            row.actual = Some(actual.as_ref().map_or_else(String::clone, shown));
        }
    }
}

pub(crate) fn defect(plan: &Plan, job: &Job, defect: &Defect) -> String {
    let (project, program) = (plan.project, plan.program);
    let (expected, actual) = match defect {
        Defect::Run(failure) | Defect::Hang(failure) => return cause(project, failure),
        Defect::Disagreement { expected, actual, .. } => (expected, actual),
    };
    let (Some(function), Some(lane)) = (plan.subjects[job.subject].function, job.lane) else {
        unreachable!("only an implementation can disagree with a model")
    };
    let (ty, target) = (program[function].result, plan[lane].language.name());
    let gives = |value| format!("gives {}", cause::brief(program, ty, value));
    let model = expected.as_ref().map_or_else(|fault| format!("faults ({})", cause(project, fault)), gives);
    match (expected, actual) {
        (Ok(expected), Ok(actual)) => {
            let detail = cause::contrast(program, ty, expected, actual, plan[lane].binding(function).within);
            format!("the model {model}, and {target} {}{detail}", gives(actual))
        }
        (_, Ok(actual)) => format!("the model {model}, and {target} {}", gives(actual)),
        (_, Err(what)) => format!("the model {model}, and {target} fails:\n{what}"),
    }
}

pub(crate) fn inputs(plan: &Plan, function: FunctionId, arguments: &[Value], row: &mut Row) {
    row.counterexample = (!arguments.is_empty()).then(|| Box::new(named(plan.program, function, arguments)));
    row.input = argument_lines(plan.program, function, arguments);
}

pub(crate) fn named(program: &Program, function: FunctionId, arguments: &[Value]) -> Inputs {
    let parameters = program[function].parameter_locals().zip(arguments);
    parameters.map(|(local, value)| (local.name.to_string(), to_json(program, local.ty, value))).collect()
}

pub(crate) fn argument_lines(program: &Program, function: FunctionId, arguments: &[Value]) -> Vec<String> {
    let parameters = program[function].parameter_locals().zip(arguments);
    parameters
        .map(|(local, value)| format!("{} = {}", local.name, show::abridged(program, local.ty, value, ROOM)))
        .collect()
}

pub(crate) fn stack(project: &Project, failure: &Failure) -> Vec<Place> {
    let place = |frame: &troth_runtime::Frame| {
        let position = project.sources[frame.span.file].position(frame.span.start);
        let (function, file) =
            (project.program[frame.function].name.to_string(), project.sources.name(frame.span.file));
        Place { function, file, line: position.line, column: position.column }
    };
    failure.trace.iter().map(place).collect()
}
