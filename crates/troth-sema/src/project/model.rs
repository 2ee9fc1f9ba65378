//! The rules for evaluations and for where a language model may be asked, and what each hole's author must know.

use troth_syntax::tree::{self, CheckKind, Clause, ItemKind, Name};
use troth_syntax::{Span, parse_fill};

use crate::body::lowered;
use crate::declare::{Context, DeclarationId, ModuleId};
use crate::load::File;
use crate::program::{
    Bar, Evaluation, Expr, ExprKind, Fills, FunctionId, FunctionKind, Hole, Program, Replay, Request, Seen,
};

pub(crate) fn parse_fills(context: &mut Context, fills: &Fills) {
    for fill in &fills.code {
        let (arena, file) = (context.arena, context.sources.add(Some(fill.path.clone()), fill.text.clone()));
        let code = parse_fill(arena, file, arena.alloc_str(&context.sources[file].text), &mut context.diagnostics);
        context.fills.insert(fill.hole, arena.alloc(code));
    }
}

pub(crate) fn bind_fills(context: &mut Context, fills: &Fills) {
    for (name, binding) in &fills.bindings {
        if let Some(index) = context.declarations.iter().position(|declaration| declaration.name.span == *name) {
            context.bindings.entry(DeclarationId(index as u32)).or_default().push(binding.clone());
            context.filled_elsewhere.push(*name);
        }
    }
}

/// The last of the clauses that `pick` takes, of which there may be only one.
fn sole<'a>(
    context: &mut Context,
    check: &tree::Check<'a>,
    pick: impl Fn(&Clause<'a>) -> Option<Name<'a>>,
) -> Option<Name<'a>> {
    check.clauses.iter().filter_map(pick).reduce(|first, next| {
        context.report_repeated_clause("a check names one such file".into(), next.span, first.span);
        next
    })
}

pub(super) fn replay(context: &mut Context, check: &tree::Check) -> Option<Replay> {
    let path = sole(context, check, |clause| if let Clause::Replay(path) = clause { Some(*path) } else { None })?;
    Some(Replay { path: path.text.into() })
}

pub(super) fn evaluation(context: &mut Context, check: &tree::Check) -> Option<Box<Evaluation>> {
    (check.kind == CheckKind::Evaluation).then_some(())?;
    let dataset = sole(context, check, |clause| if let Clause::Dataset(name) = clause { Some(*name) } else { None });
    let bars: Vec<_> = written_bars(check).map(|written| bar(context, written)).collect();
    let flaw = match check.body {
        _ if bars.is_empty() => Some(("has no bar", "add one: `require recall >= 0.95`")),
        Some(_) if dataset.is_none() => Some(("has no dataset", "name one: `dataset \"rows.jsonl\"`")),
        Some(_) if check.parameters.is_empty() => Some(("takes no row", "add a parameter: `(row: Ticket)`")),
        _ => None,
    };
    if let Some((flaw, help)) = flaw {
        context.error("invalid-evaluation", check.name.span, format!("this evaluation {flaw}")).help(help);
    }
    Some(Evaluation { dataset: dataset.map(|name| name.text.into()), bars }.into())
}

fn written_bars<'a>(check: &tree::Check<'a>) -> impl Iterator<Item = &'a tree::Bar<'a>> {
    check.clauses.iter().filter_map(|clause| if let Clause::Bar(bar) = clause { Some(*bar) } else { None })
}

fn bar(context: &mut Context, written: &tree::Bar) -> Bar {
    let value = written.value.text.parse().ok().filter(|value: &f64| value.is_finite());
    if value.is_none() {
        context.error("invalid-literal", written.value.span, "a bar is a decimal number");
    }
    let comparison = lowered(written.operator).expect("a bar is a comparison");
    Bar { metric: written.metric.text.into(), comparison, value: value.unwrap_or_default() }
}

pub(super) fn describe<'a>(context: &mut Context<'a>, files: &[File<'a>], program: &mut Program) {
    if context.has_errors() {
        return;
    }
    program.has_questions = program.functions.iter().any(|function| function.is_question());
    refuse_misplaced_questions(context, program);
    require_measures(context, files, program);
    program.holes = std::mem::take(&mut context.holes).into_values().collect();
    program.holes.iter_mut().for_each(|hole| surround(context, files, hole));
}

/// What is computed once, or decides which inputs there are, has no check whose snapshots could answer it.
fn refuse_misplaced_questions(context: &mut Context, program: &Program) {
    for function in program.functions.iter().filter(|_| program.has_questions) {
        let preconditions = function.requires.iter().map(|condition| &condition.holds);
        let is_precondition = !matches!(function.kind, FunctionKind::Constant | FunctionKind::Request(_));
        let own = function.body.iter().chain(function.ensures.iter().map(|condition| &condition.holds));
        let mut refuse = |expr: &Expr| {
            if matches!(expr.kind, ExprKind::Call { function, .. } if program.asks(function)) {
                let message = "a constant, a refinement or a `requires` cannot ask a language model";
                context.error("misplaced-question", expr.span, message).help("ask in a function's body or a check");
            }
        };
        preconditions.chain(own.filter(|_| !is_precondition)).for_each(|expr| expr.walk(&mut refuse));
    }
    // Real code is held to the model step by step, which takes a model that has one answer.
    let is_bound_action = |id: &FunctionId| program[*id].action.is_some() && !program[*id].bindings.is_empty();
    for id in program.function_ids().filter(is_bound_action).filter(|&id| program.asks(id)) {
        context
            .error("misplaced-question", program[id].span, "an action with an `impl` cannot ask a language model")
            .help("put the question behind an `integration`, and mock it");
    }
}

fn require_measures(context: &mut Context, files: &[File], program: &Program) {
    for (written, check) in super::written_checks(files).zip(&program.checks) {
        let Some(body) = check.function.filter(|_| check.evaluation.is_some()) else { continue };
        let measures = program.called_by(body).into_iter().map(|id| &program[id]);
        let metrics: Vec<_> = measures
            .filter(|function| function.kind == FunctionKind::Request(Request::Measure))
            .map(|function| function.name.as_str())
            .collect();
        for tree::Bar { metric, .. } in written_bars(written).filter(|bar| !metrics.contains(&bar.metric.text)) {
            context
                .error("unknown-metric", metric.span, format!("the body never measures `{}`", metric.text))
                .help(format!("add `measure {} = ...`", metric.text))
                .suggest(metric.text, metrics.iter().copied());
        }
    }
}

/// Finds the declarations that a hole's function mentions, by their words, so that aliases and prompts count too.
fn surround(context: &Context, files: &[File], hole: &mut Hole) {
    let item_at = |name: Span| {
        let items = files.get(name.file.0 as usize)?.items.iter();
        let around = items.filter(|item| item.span.range().contains(&name.range().start));
        around.filter(|item| !matches!(item.kind, ItemKind::Use(_))).min_by_key(|item| item.span.range().len())
    };
    let Some(own) = item_at(hole.owner.1).map(|item| item.span) else { return };
    // The value of a decision has the span of its name.
    let has_braces = hole.body.file == own.file && hole.body.start > hole.owner.1.end;
    let split = if has_braces { hole.body.start.min(own.end) } else { own.end };
    (hole.head, hole.body) = (Span { end: split, ..own }, Span { start: split, ..own });
    let mentioned = |span: Span| {
        let scope = &context[ModuleId(span.file.0)];
        let words = context.sources.text(span).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let names = words.flat_map(|word| {
            let owners = scope.variants.get(word).into_iter().flatten().map(|&(owner, _)| owner);
            let types = scope.types.get(word).map(|entry| entry.meaning).into_iter().chain(owners);
            let value = scope.values.get(word).map(|entry| context[entry.meaning].name.span);
            types.map(|id| context[id].tree.name.span).chain(value)
        });
        names.filter_map(item_at).map(|item| item.span).filter(|&span| span != own).collect::<Vec<_>>()
    };
    let mut seen = Seen::of([]);
    for (start, found) in [(hole.head, &mut hole.contract), (hole.body, &mut hole.helpers)] {
        seen.extend(mentioned(start));
        while let Some(next) = seen.take() {
            found.push(next);
            seen.extend(mentioned(next));
        }
    }
}
