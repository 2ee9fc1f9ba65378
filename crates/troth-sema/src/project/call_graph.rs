//! Rules about who calls whom.

use rustc_hash::{FxHashMap, FxHashSet};
use troth_syntax::Diagnostic;
use troth_syntax::tree::Name;

use crate::declare::{Context, DeclarationId, Source};
use crate::load::File;
use crate::program::{Check, CheckKind, Seen};

type Edges = FxHashMap<DeclarationId, Vec<DeclarationId>>;

fn edges(pairs: impl Iterator<Item = (DeclarationId, DeclarationId)>) -> Edges {
    let mut edges = Edges::default();
    pairs.for_each(|(from, to)| edges.entry(from).or_default().push(to));
    edges
}

/// All that lies one or more steps from `starts`.
fn reachable(edges: &Edges, starts: Vec<DeclarationId>) -> Seen<DeclarationId> {
    let after = |from| edges.get(&from).into_iter().flatten().copied();
    let mut reached = Seen::of(starts.into_iter().flat_map(after));
    while let Some(next) = reached.take() {
        reached.extend(after(next));
    }
    reached
}

fn all_declarations(context: &Context) -> impl Iterator<Item = DeclarationId> + use<> {
    (0..context.declarations.len() as u32).map(DeclarationId)
}

pub(super) fn refuse_cyclic_constants(context: &mut Context) {
    // A cycle has a step to a declaration that is no earlier, so most specs need no search.
    let turns: Vec<_> = context.calls.iter().filter(|(from, to)| to.0 >= from.0).map(|(from, _)| *from).collect();
    if turns.is_empty() {
        return;
    }
    let callees = edges(context.calls.iter().copied());
    let suspects = reachable(&callees, turns);
    let mut reported = FxHashSet::default();
    for id in all_declarations(context).filter(|id| suspects.contains(id)) {
        if matches!(context[id].source, Source::Constant(_)) && !reported.contains(&id) {
            let needed = reachable(&callees, vec![id]);
            if needed.contains(&id) {
                context.report_cycle(context[id].name);
                reported.extend(Vec::from(needed));
            }
        }
    }
}

/// In a file that uses shadows each function needs one, except `main`, those with no body, and their callers.
pub(super) fn warn_of_missing_shadows(context: &mut Context, files: &[File], checks: &[Check]) {
    let shadows = checks.iter().filter(|check| check.kind == CheckKind::Shadow);
    let shadowed: FxHashSet<_> = shadows.clone().filter_map(|shadow| shadow.subject).collect();
    if shadowed.is_empty() || context.has_errors() {
        return;
    }
    let mut uses_shadows = vec![false; files.len()];
    shadows.for_each(|shadow| uses_shadows[shadow.span.file.0 as usize] = true);
    let has_body = |id: DeclarationId| context[id].function().map(|function| function.body.is_some());
    let bodiless = all_declarations(context).filter(|&id| has_body(id) == Some(false)).collect();
    let exempt = reachable(&edges(context.calls.iter().map(|&(from, to)| (to, from))), bodiless);
    let needing = all_declarations(context).filter(|&id| has_body(id) == Some(true) && !exempt.contains(&id));
    let missing = needing.map(|id| context[id].name).filter(|name| {
        uses_shadows.get(name.span.file.0 as usize) == Some(&true)
            && name.text != "main"
            && !shadowed.contains(&name.span)
    });
    for Name { text, span } in missing.collect::<Vec<_>>() {
        let warning = Diagnostic::warning("missing-shadow", span, format!("`{text}` has no shadow"));
        context
            .diagnostics
            .push_mut(warning)
            .help(format!("this file uses shadows; add `shadow {text} {{ assert ... }}`"));
    }
}
