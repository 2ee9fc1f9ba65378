//! `verify by` and `covers`.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_syntax::tree::{self, Clause, Name};

use super::{clauses_of, covered, written_checks};
use crate::declare::Context;
use crate::load::File;
use crate::program::{Check, CheckId, Evidence, Program};

type ChecksByName<'p> = FxHashMap<&'p str, Vec<CheckId>>;

pub(super) fn resolve<'a>(context: &mut Context<'a>, files: &[File<'a>], program: &mut Program) {
    require_known_requirements(context, files, program);
    let mut resolved = Vec::new();
    {
        let by_name = LazyCell::new(|| index(&program.checks));
        let all_written = LazyCell::new(|| written_checks(files).collect::<Vec<_>>());
        for (written, claim) in written_checks(files).zip((0..).map(CheckId)) {
            for clause in written.clauses {
                let Clause::Verify(evidence) = *clause else { continue };
                let evidence = match evidence {
                    tree::Evidence::Test(name) => {
                        let found = find(context, program, &by_name, claim, name);
                        let is_resting = |id: &CheckId| {
                            let clauses = all_written[id.0 as usize].clauses;
                            program[*id].kind.is_claim()
                                && clauses.iter().any(|clause| matches!(clause, Clause::Verify(_)))
                        };
                        if found.as_ref().is_some_and(is_resting) {
                            context
                                .error(
                                    "unknown-check",
                                    name.span,
                                    "this claim rests on evidence of its own, so it cannot be evidence",
                                )
                                .help("name its evidence here instead");
                        }
                        found.map(Evidence::Test)
                    }
                    tree::Evidence::Command(text) => filled(context, text).map(Evidence::Command),
                    tree::Evidence::Review(text) => filled(context, text).map(Evidence::Review),
                    tree::Evidence::Proof(_) if written.body.is_some() => Some(Evidence::Proof),
                    tree::Evidence::Proof(span) => {
                        context
                            .error("missing-body", span, "this claim has no body to prove")
                            .help("state it as a condition in braces");
                        None
                    }
                };
                resolved.extend(evidence.map(|evidence| (claim, evidence)));
            }
        }
    }
    for (claim, evidence) in resolved {
        program.checks[claim.0 as usize].evidence.push(evidence);
    }
}

/// An empty command succeeds, and would verify anything.
fn filled(context: &mut Context, text: Name) -> Option<troth_library::Text> {
    if text.text.trim().is_empty() {
        context.error("invalid-literal", text.span, "evidence cannot be empty");
        return None;
    }
    Some(text.text.into())
}

fn index(checks: &[Check]) -> ChecksByName<'_> {
    let mut by_name = ChecksByName::default();
    for (check, id) in checks.iter().zip((0..).map(CheckId)).filter(|(check, _)| check.function.is_some()) {
        by_name.entry(&check.name).or_default().push(id);
        if check.id != check.name {
            by_name.entry(&check.id).or_default().push(id);
        }
    }
    by_name
}

fn find(
    context: &mut Context,
    program: &Program,
    by_name: &ChecksByName,
    claim: CheckId,
    name: Name,
) -> Option<CheckId> {
    let mut found: Vec<_> = by_name.get(name.text).into_iter().flatten().copied().filter(|&id| id != claim).collect();
    let is_beside = |id: &CheckId| program[*id].span.file == name.span.file;
    if found.iter().any(is_beside) {
        found.retain(is_beside);
    }
    match found[..] {
        [only] => return Some(only),
        [] => {
            let can_suggest = context.can_suggest();
            let others =
                program.checks.iter().filter(|check| check.function.is_some() && check.span != program[claim].span);
            context
                .error(
                    "unknown-check",
                    name.span,
                    format!("no other check with a body has the name or id \"{}\"", name.text),
                )
                .suggest(name.text, others.take_while(|_| can_suggest).map(|check| check.name.as_str()));
        }
        _ => {
            let error =
                context.error("ambiguous-name", name.span, format!("several checks are called \"{}\"", name.text));
            found.iter().take(5).for_each(|&id| _ = error.label(program[id].span, "it could be this one"));
            error.help("give the one that you mean an `id`, and name that");
        }
    }
    None
}

fn require_known_requirements(context: &mut Context, files: &[File], program: &Program) {
    let known: FxHashSet<_> = program.requirements.iter().map(|requirement| requirement.id.as_str()).collect();
    let covered = files.iter().flat_map(|file| file.items).flat_map(|item| covered(clauses_of(item)));
    for Name { text, span } in covered.filter(|id| !known.contains(id.text)) {
        let can_suggest = context.can_suggest();
        context
            .error("unknown-requirement", span, format!("there is no requirement \"{text}\""))
            .help(format!("declare it: `requirement \"{text}\" must \"...\"`"))
            .suggest(text, known.iter().copied().take_while(|_| can_suggest));
    }
}
