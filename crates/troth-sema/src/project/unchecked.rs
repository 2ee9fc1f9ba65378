//! What a spec promises and Troth does not check becomes a claim with no body, so that it reads UNVERIFIED.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use troth_library::Text;
use troth_syntax::tree::ItemKind;

use super::slug;
use crate::declare::Context;
use crate::load::File;
use crate::program::{Check, CheckKind, Program};

/// These claims come after all that are written.
pub(super) fn declare(context: &Context, specs: &[File], program: &mut Program) {
    let promises =
        context.diagnostics.iter().filter_map(|found| match (found.code, context.sources.text(found.span)) {
            ("unchecked-refinement", text) => Some((found.span, format!("the refinement in `{text}` holds"))),
            ("unchecked-flow", store) => Some((found.span, format!("every flow in `{store}` keeps to its arrows"))),
            _ => None,
        });
    let mut namesakes = FxHashMap::<Text, u32>::default();
    for (span, name) in promises.collect::<BTreeMap<_, _>>() {
        let Some(file) = specs.get(span.file.0 as usize) else { continue };
        let around = file.items.iter().filter(|item| item.span.range().contains(&span.range().start));
        let subject = around
            .filter_map(
                |item| if let ItemKind::Function(function) = item.kind { Some(function.name.span) } else { None },
            )
            .next();
        let count = namesakes.entry(slug(&name)).and_modify(|count| *count += 1).or_insert(1);
        program.checks.push(Check {
            kind: CheckKind::Guarantee,
            id: format!("unchecked:{}-{count}", slug(&name)).into(),
            name: name.split_whitespace().collect::<Vec<_>>().join(" ").into(),
            span,
            function: None,
            body: None,
            fixtures: Vec::new(),
            subject,
            evidence: Vec::new(),
            because: None,
            covers: Vec::new(),
            steps: Vec::new(),
            replay: None,
            evaluation: None,
        });
    }
}
