//! Says why a case stopped, with the values that mattered.

use std::fmt::Write;

use troth_library::{Fault, Value};
use troth_runtime::{Cause, Failure, Refusal, Shown, show};
use troth_sema::program::{CheckKind, ConditionKind, Program, StepKind, TypeId};
use troth_syntax::Span;

use crate::Project;
use crate::lane::{Difference, difference};

/// How much of a value or an expression fits on a line of a message, in bytes.
const BRIEF: usize = 160;
/// Two values longer than this are hard to compare by eye.
const LARGE: usize = 40;
/// How many characters are shown before the place where two strings part.
const CONTEXT: usize = 15;

pub(crate) fn cause(project: &Project, failure: &Failure) -> String {
    let program = &project.program;
    let innermost = failure.trace.first().map(|frame| frame.function);
    let name = innermost.map_or("", |function| program[function].name.as_str());
    match &failure.cause {
        Cause::Fault(fault, operands) => {
            let mut text = fault.to_string();
            if let Some(frame) = failure.trace.first().filter(|_| !fault.is_limit()) {
                _ = write!(text, " in `{}`", excerpt(project, frame.span));
            }
            if let Some((left, right)) = operands {
                _ = write!(text, ", with {left} and {right}");
            }
            text + limit_hint(fault)
        }
        Cause::Assertion { condition, message, operands } => {
            let is_never = || {
                let is_inside =
                    |span: Span| span.file == condition.file && span.range().contains(&condition.range().start);
                program.checks.iter().filter(|check| check.function == innermost).any(|check| {
                    check.kind == CheckKind::Never
                        || check.steps.iter().any(|step| step.kind == StepKind::Never && is_inside(step.span))
                })
            };
            let verdict = if is_never() { "is true, and must never be" } else { "is false" };
            let message = message.as_ref().map(|message| format!("{message}: ")).unwrap_or_default();
            let values = operands
                .iter()
                .filter(|shown| shown.label != *condition)
                .map(|shown| (excerpt(project, shown.label), shown.ty, &shown.value))
                // Some formats write text with no quotes.
                .filter(|(label, ty, value)| *ty != TypeId::STRING || value.text() != label.as_str());
            let (values, contrast) = (table(program, values), unequal(project, *condition, operands));
            format!("{message}`{}` {verdict}{values}{}", excerpt(project, *condition), contrast.unwrap_or_default())
        }
        Cause::Condition { kind, span, locals } => {
            let condition = excerpt(project, *span);
            let named = |shown: &Shown<troth_library::Text>| {
                if shown.label.is_empty() { "it".into() } else { shown.label.to_string() }
            };
            let values = table(program, locals.iter().map(|shown| (named(shown), shown.ty, &shown.value)));
            match kind {
                ConditionKind::Refinement => format!("a value is outside its type, `{condition}`{values}"),
                ConditionKind::Requires => format!("`{name}` requires `{condition}`, which is false{values}"),
                ConditionKind::Ensures => format!("`{name}` ensures `{condition}`, which is false{values}"),
            }
        }
        Cause::Refused(why) => format!("`{name}` ends with {}: {}", why.status(), refusal(program, why)),
        Cause::Unprepared(message) | Cause::Reply(message) => message.clone(),
        Cause::NoBody(function) => format!("`{}` has no body to run", program[*function].name),
        Cause::Implementation { message, .. } => format!("the implementation of `{name}` fails:\n{message}"),
    }
}

pub(crate) fn refusal(program: &Program, refusal: &Refusal) -> String {
    let key = |store, key| brief(program, program.key_type(store), key);
    match *refusal {
        Refusal::Caller(_, 0) => "it needs a caller".into(),
        Refusal::Caller(_, role) => format!("it does not allow `{}`", program.role(role - 1).name),
        Refusal::Missing(store, ref missing) => format!("`{}` has no {}", program[store].name, key(store, missing)),
        Refusal::Taken(store, ref taken) => format!("`{}` already has {}", program[store].name, key(store, taken)),
        Refusal::Transition { flow, from, to } => {
            let (name, state) =
                (show::type_name(program, flow), |state: u32| brief(program, flow, &Value::Word(state.into())));
            match from {
                Some(from) => format!("`{name}` has no arrow `{} -> {}`", state(from), state(to)),
                None => format!("`{name}` does not start at `{}`", state(to)),
            }
        }
        Refusal::ByHand(_) => "it rejects the call".into(),
    }
}

fn limit_hint(fault: &Fault) -> &'static str {
    match fault {
        Fault::OutOfFuel => "; if it does end, raise `steps` under [limits] in troth.toml",
        Fault::OutOfMemory => "; if it needs more, raise `memory_mb` under [limits] in troth.toml",
        Fault::TooDeep => "; if it does end, raise `depth` under [limits] in troth.toml",
        _ => "",
    }
}

pub(crate) fn brief(program: &Program, ty: TypeId, value: &Value) -> String {
    show::abridged(program, ty, value, BRIEF)
}

/// Source text on one line.
pub(crate) fn excerpt(project: &Project, span: Span) -> String {
    let text = project.sources.text(span).lines().map(str::trim).collect::<Vec<_>>().join(" ");
    if text.len() > BRIEF { format!("{}…", &text[..text.floor_char_boundary(BRIEF)]) } else { text }
}

/// A line for each value that is not evident from its label.
fn table<'v>(program: &Program, values: impl Iterator<Item = (String, TypeId, &'v Value)>) -> String {
    let mut lines: Vec<(String, String)> = Vec::new();
    for line in values.map(|(label, ty, value)| (label, brief(program, ty, value))) {
        if line.0 != line.1 && !lines.contains(&line) {
            lines.push(line);
        }
    }
    let width = lines.iter().map(|(label, _)| label.chars().count()).filter(|&width| width <= LARGE).max().unwrap_or(0);
    lines.iter().map(|(label, value)| format!("\n  {label:width$} = {value}")).collect()
}

/// For `a == b`, where the two sides differ.
fn unequal(project: &Project, condition: Span, operands: &[Shown<Span>]) -> Option<String> {
    let (right, earlier) = operands.split_last()?;
    let left = earlier.iter().rev().find(|left| left.label.end <= right.label.start)?;
    let between = Span { start: left.label.end, end: right.label.start, ..condition };
    let is_equation = project.sources.text(between).trim() == "==" && left.ty == right.ty;
    is_equation.then(|| contrast(&project.program, left.ty, &left.value, &right.value, Some(0.0)))
}

/// Where two large values first differ, as a line to append. Nothing for small ones.
pub(crate) fn contrast(program: &Program, ty: TypeId, a: &Value, b: &Value, within: Option<f64>) -> String {
    let is_large = [a, b].into_iter().any(|value| brief(program, ty, value).len() > LARGE);
    let Some(Difference { mut path, ty, sides }) = difference(program, ty, a, b, within).filter(|_| is_large) else {
        return String::new();
    };
    let [first, second] = match &sides {
        [Some(Value::Text(a)), Some(Value::Text(b))] if ty == TypeId::STRING => {
            let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
            _ = write!(path, "{}character {shared}", if path.is_empty() { "" } else { ", " });
            let skipped = shared.saturating_sub(CONTEXT);
            [a, b].map(|text| {
                let window: String = text.chars().skip(skipped).take(3 * CONTEXT).collect();
                format!("{}{}", if skipped > 0 { "…" } else { "" }, show::quoted(&window))
            })
        }
        [Some(Value::Set(a)), Some(Value::Set(b))] => [(a, b), (b, a)].map(|(ours, theirs)| {
            format!(
                "only here: {}",
                brief(program, ty, &ours.difference(theirs).cloned().collect::<troth_library::Set>().into())
            )
        }),
        _ if path.is_empty() => return String::new(),
        _ => sides.map(|side| side.map_or("nothing".into(), |value| brief(program, ty, &value))),
    };
    let place = if path.is_empty() { path } else { format!(" at {path}") };
    format!("\nthey differ{place}:\n  - {first}\n  + {second}")
}
