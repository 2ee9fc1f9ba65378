//! Ways to see a failure again: a command, and a test to paste.

use troth_evidence::{Kind, MODEL, Row};
use troth_library::Value;
use troth_runtime::show;
use troth_sema::program::{Check, Function, FunctionKind, Program, TypeId};

use crate::plan::{Plan, Subject};
use crate::run::Defect;

pub(crate) fn command(plan: &Plan, row: &Row) -> String {
    let options = plan.options;
    let verb = if options.proves { "prove" } else { "test" };
    let mut words: Vec<String> = ["troth", verb, &row.file, "--pattern", &row.id].map(String::from).into();
    let mut add =
        |flag: &str, value: Option<String>| words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
    add("--target", (row.target != MODEL).then(|| row.target.clone()));
    add("--seed", options.seed.map(|seed| seed.to_string()));
    add("--cases", options.cases.map(|cases| cases.to_string()));
    add("--repeat", options.repeat.map(|repeat| repeat.to_string()));
    words.extend((options.structural && row.kind == Kind::Structural).then(|| "--structural".into()));
    shell_words(&words)
}

/// Quoted where a shell needs it.
pub fn shell_words(words: &[String]) -> String {
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// `None` for a check that is already one case.
pub(super) fn test(plan: &Plan, subject: &Subject, arguments: &[Value], defect: &Defect) -> Option<String> {
    let program = plan.program;
    let function = &program[subject.function.filter(|_| !arguments.is_empty())?];
    let (clauses, lines) = match subject.written {
        Some(check) => pinned_check(plan, &program[check], function, arguments)?,
        None => (String::new(), vec![pinned_call(plan, function, arguments, defect)?]),
    };
    Some(as_test(subject, &clauses, &lines))
}

/// For a sequence, whose steps these statements take.
pub(super) fn test_after(
    plan: &Plan,
    subject: &Subject,
    arguments: &[Value],
    statements: Vec<String>,
) -> Option<String> {
    let (clauses, claim) = match subject.written {
        Some(check) => pinned_check(plan, &plan.program[check], &plan.program[subject.function?], arguments)?,
        None => Default::default(),
    };
    Some(as_test(subject, &clauses, &[statements, claim].concat()))
}

fn as_test(subject: &Subject, clauses: &str, lines: &[String]) -> String {
    let name = show::quoted(&format!("{}: a case that failed", subject.name));
    format!("test {name}{clauses} {{\n  {}\n}}", lines.join("\n  "))
}

fn pinned_check(plan: &Plan, check: &Check, function: &Function, arguments: &[Value]) -> Option<(String, Vec<String>)> {
    let program = plan.program;
    let pin = |(local, value): (&troth_sema::program::Local, _)| {
        let (ty, value) = (show::type_name(program, local.ty), show::source(program, local.ty, value));
        format!("let {}: {ty} = {value}", local.name)
    };
    let mut lines: Vec<_> = function.parameter_locals().zip(arguments).map(pin).collect();
    let body = plan.project.sources.text(check.body?);
    let inside = body.strip_prefix('{')?.strip_suffix('}')?.trim();
    let is_one_expression = !inside.contains(['\n', ';']) && !inside.contains("//");
    let statements = inside.lines().map(|line| line.strip_prefix("  ").unwrap_or(line).trim_end().to_owned());
    let negation = if check.kind == troth_sema::program::CheckKind::Never { "not " } else { "" };
    match check.kind {
        kind if !kind.is_claim() => lines.extend(statements),
        _ if is_one_expression && negation.is_empty() => lines.push(format!("assert {inside}")),
        _ if is_one_expression => lines.push(format!("assert not ({inside})")),
        // A closure keeps the meaning of any `return` in the claim.
        _ => {
            lines.push("let holds = || {".into());
            lines.extend(statements.map(|line| format!("  {line}")));
            lines.extend(["}".into(), format!("assert {negation}holds()")]);
        }
    }
    let clauses = check.fixtures.iter().map(|fixture| format!(" using {fixture}")).collect();
    Some((clauses, lines))
}

fn pinned_call(plan: &Plan, function: &Function, arguments: &[Value], defect: &Defect) -> Option<String> {
    let program = plan.program;
    if function.parameters.iter().any(|parameter| parameter.mutable) {
        return None;
    }
    let call = call(program, function, arguments);
    Some(match defect {
        Defect::Disagreement { expected: Ok(expected), .. } if function.result == TypeId::FLOAT => {
            format!("assert {call}.close_to({})", show::source(program, function.result, expected))
        }
        Defect::Disagreement { expected: Ok(expected), .. } => equation(program, &call, function.result, expected),
        Defect::Disagreement { .. } => format!("assert faults({call})"),
        Defect::Run(_) | Defect::Hang(_) => format!("assert not faults({call})"),
    })
}

pub(crate) fn call(program: &Program, function: &Function, arguments: &[Value]) -> String {
    if function.kind == FunctionKind::Constant {
        return function.name.to_string();
    }
    let shown = function.parameter_locals().zip(arguments).map(|(local, value)| show::source(program, local.ty, value));
    format!("{}({})", function.name, shown.collect::<Vec<_>>().join(", "))
}

pub(crate) fn equation(program: &Program, call: &str, ty: TypeId, expected: &Value) -> String {
    match show::source(program, ty, expected) {
        record if record.ends_with('}') => format!("assert {call} == ({record})"),
        expected => format!("assert {call} == {expected}"),
    }
}
