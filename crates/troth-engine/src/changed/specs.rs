//! What differs between two versions of the specs, once both are compiled. Layout and comments make no difference.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_library::Text;
use troth_sema::program::{Binding, Check, Evidence, FunctionId, FunctionKind};

use crate::Project;
use crate::outline::{Callees, outline};
use crate::plan::label;

/// The spec that something is in, and its name or id there.
pub(super) type Key = (String, Text);

/// Each function that is new, or whose own code, types or bindings changed, and how to say so.
pub(super) fn changes(old: Option<&Project>, new: &Project) -> BTreeMap<FunctionId, String> {
    let before: FxHashMap<_, _> =
        old.map(essences).unwrap_or_default().into_iter().map(|(_, key, essence)| (key, essence)).collect();
    let described =
        essences(new).into_iter().filter(|(_, key, essence)| before.get(key) != Some(essence)).map(|(id, key, _)| {
            let function = &new.program[id];
            let name = if function.kind == FunctionKind::Check { "it".into() } else { format!("`{}`", function.name) };
            (id, format!("{name} {}", if before.contains_key(&key) { "changed" } else { "is new" }))
        });
    described.collect()
}

/// The functions that a check reaches which is new or changed, or that one reached which is changed or gone.
pub(super) fn retested(old: Option<&Project>, new: &Project) -> Vec<FunctionId> {
    let reached_by_those_unlike = |project: &Project, other: Option<&Project>| -> FxHashSet<Key> {
        let program = &project.program;
        let checks = changes(other, project).into_keys().filter(|&id| program[id].kind == FunctionKind::Check);
        let mut reached = FxHashSet::from_iter(program.reached_from(checks));
        reached.retain(|&id| program[id].kind != FunctionKind::Check);
        essences(project).into_iter().filter(|(id, ..)| reached.contains(id)).map(|(_, key, _)| key).collect()
    };
    let mut keys = reached_by_those_unlike(new, old);
    keys.extend(old.map(|old| reached_by_those_unlike(old, Some(new))).unwrap_or_default());
    essences(new).into_iter().filter(|(_, key, _)| keys.contains(key)).map(|(id, ..)| id).collect()
}

fn essences(project: &Project) -> Vec<(FunctionId, Key, String)> {
    let program = &project.program;
    let names: Vec<_> = program.modules.iter().map(|module| project.spec_name(module.file)).collect();
    let check_ids: FxHashMap<_, _> =
        program.checks.iter().filter_map(|check| Some((check.function?, &check.id))).collect();
    let key = |id: FunctionId| {
        let function = &program[id];
        if program.subject(id) != id {
            return Some((
                names.get(function.span.file.0 as usize)?.clone(),
                format!("steps {}", function.name).into(),
            ));
        }
        let name =
            check_ids.get(&id).map_or_else(|| label(program, id, &function.name), |id| format!("check {id}").into());
        let is_named =
            !matches!(function.kind, FunctionKind::Validator | FunctionKind::Request(_) | FunctionKind::Hole);
        is_named.then_some((names.get(function.span.file.0 as usize)?.clone(), name))
    };
    let essence = |id: FunctionId| {
        // The same name may come to mean another spec's function.
        let callees: Vec<_> = program.called_by(id).into_iter().filter_map(key).collect();
        let bindings: Vec<_> =
            program[id].bindings.iter().map(|Binding { span, .. }| project.sources.text(*span)).collect();
        // Real code may take its arguments by name.
        let names: Vec<_> =
            program[id].parameter_locals().filter(|_| !bindings.is_empty()).map(|local| &local.name).collect();
        Some((id, key(id)?, format!("{} {callees:?} {bindings:?} {names:?}", outline(program, id, Callees::ByName))))
    };
    program.function_ids().filter(|&id| program[id].kind != FunctionKind::Library).filter_map(essence).collect()
}

/// What each check is, apart from its body.
pub(super) fn headers(project: &Project) -> FxHashMap<Key, String> {
    let program = &project.program;
    let clause = |evidence: &Evidence| match evidence {
        Evidence::Test(check) => program[*check].id.to_string(),
        other => format!("{other:?}"),
    };
    let header = |check: &Check| {
        let evidence: Vec<_> = check.evidence.iter().map(clause).collect();
        let steps: Vec<_> = check.steps.iter().map(|step| (step.kind, &step.text, step.has_block)).collect();
        let replay = check.replay.as_ref().map(|replay| &replay.path);
        let header = (check.kind, check.function.is_some(), evidence, steps, &check.evaluation, replay);
        ((project.spec_name(check.span.file), check.id.clone()), format!("{header:?}"))
    };
    program.checks.iter().map(header).collect()
}
