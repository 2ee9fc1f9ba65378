//! Chooses the checks of a run, written and derived, and puts them in order.

use rustc_hash::{FxHashMap, FxHashSet};
use troth_evidence::Kind;
use troth_library::Text;
use troth_runtime::show::type_name;
use troth_sema::program::{Check, CheckId, CheckKind, ConditionKind, Evidence, FunctionId, FunctionKind, Program};
use troth_sema::stable_hash;
use troth_syntax::{FileId, Span};

use crate::{Options, Project};

/// A check, whatever it runs on.
pub(crate) struct Subject {
    pub kind: Kind,
    pub id: Text,
    pub name: Text,
    pub span: Span,
    /// What runs: the check's body, or the function that it is derived from.
    pub function: Option<FunctionId>,
    pub written: Option<CheckId>,
}

/// Imported files come before their importers, and within a file the order is the source's.
pub(super) fn choose(
    project: &Project,
    options: &Options,
    is_implemented: impl Fn(FunctionId) -> bool,
) -> Vec<Subject> {
    let program = &project.program;
    let places = file_order(project);
    let in_scope = |kind: Kind, file: FileId| {
        project.is_chosen(file) || (kind == Kind::Shadow && !options.root_shadows_only && places.contains_key(&file))
    };
    let is_selected = |subject: &Subject| {
        let matches = |pattern: &String| {
            [&subject.name, &subject.id].iter().any(|text| text.contains(pattern))
                || project.sources.name(subject.span.file).contains(pattern)
        };
        in_scope(subject.kind, subject.span.file)
            && (options.kinds.is_empty() || options.kinds.contains(&subject.kind))
            && options.pattern.as_ref().is_none_or(matches)
    };
    let mut subjects: Vec<_> = (0..).map(CheckId).zip(&program.checks).map(written).collect();
    subjects.extend(derived(project, options, is_implemented));

    let mut evidence = FxHashSet::default();
    for claim in subjects.iter().filter(|subject| subject.kind.is_claim() && is_selected(subject)) {
        let clauses = claim.written.iter().flat_map(|&id| &program[id].evidence);
        evidence.extend(clauses.filter_map(|clause| if let Evidence::Test(id) = clause { Some(*id) } else { None }));
    }
    subjects.retain(|subject| is_selected(subject) || subject.written.is_some_and(|id| evidence.contains(&id)));
    subjects.sort_by_cached_key(|subject| (places.get(&subject.span.file).copied(), subject.span));
    subjects
}

pub(crate) fn kind_of(check: &Check) -> Kind {
    match check.kind {
        CheckKind::Test => Kind::Test,
        CheckKind::Shadow => Kind::Shadow,
        CheckKind::Property => Kind::Property,
        CheckKind::Fuzz => Kind::Fuzz,
        CheckKind::Guarantee => Kind::Guarantee,
        CheckKind::Never => Kind::Never,
        CheckKind::Scenario => Kind::Scenario,
        CheckKind::Evaluation => Kind::Evaluation,
    }
}

fn written((id, check): (CheckId, &Check)) -> Subject {
    let (kind, name, span, function) = (kind_of(check), check.name.clone(), check.span, check.function);
    Subject { kind, id: check.id.clone(), name, span, function, written: Some(id) }
}

fn derived(project: &Project, options: &Options, is_implemented: impl Fn(FunctionId) -> bool) -> Vec<Subject> {
    let program = &project.program;
    let is_declared = |id: &FunctionId| program[*id].kind.is_routine();
    let label = |id: FunctionId| label(program, id, program[id].id.as_ref().unwrap_or(&program[id].name));
    let mut namesakes: FxHashMap<Text, u32> = FxHashMap::default();
    program.function_ids().filter(is_declared).for_each(|id| *namesakes.entry(label(id)).or_default() += 1);
    let mut subjects = Vec::new();
    for id in program.function_ids().filter(is_declared) {
        let function = &program[id];
        let kinds = [
            (Kind::Decision, options.proves && function.kind == FunctionKind::Decision),
            (Kind::Contract, function.ensures.iter().any(|condition| condition.kind == ConditionKind::Ensures)),
            (Kind::Conformance, function.body.is_some() && is_implemented(id)),
            (
                Kind::Structural,
                options.structural
                    || !function.bindings.is_empty()
                    || function.action.is_some()
                    || program.has_hole(id),
            ),
        ];
        // A helper's state is what the actions that call it leave there, so their checks are its own.
        let is_helper = || function.action.is_none() && program.uses_state(id);
        for (kind, _) in kinds.into_iter().filter(|(_, applies)| *applies && !is_helper()) {
            let mut label = label(id);
            if function.id.is_none() && namesakes[&label] > 1 {
                let file = project.name_within(project.sources.name(function.span.file).as_ref());
                label += &*format!("-{:06x}", stable_hash([file.as_bytes()].into_iter()) & 0xff_ffff);
            }
            let (name, span) = (function.name.clone(), function.span);
            let check_id = format!("{}:{label}", kind.name()).into();
            subjects.push(Subject {
                kind,
                id: check_id,
                name,
                span,
                function: Some(program.harness(id)),
                written: None,
            });
        }
    }
    subjects
}

/// A function's `id` or its name, with the type arguments of a generic one.
pub(crate) fn label(program: &Program, id: FunctionId, name: &Text) -> Text {
    let function = &program[id];
    if function.type_arguments.is_empty() {
        return name.clone();
    }
    let arguments: Vec<_> = function.type_arguments.iter().map(|&ty| type_name(program, ty)).collect();
    format!("{name}[{}]", arguments.join(",")).into()
}

/// The place of each chosen file, and of all that they import.
fn file_order(project: &Project) -> FxHashMap<FileId, usize> {
    fn visit(program: &Program, file: FileId, entered: &mut FxHashSet<FileId>, places: &mut FxHashMap<FileId, usize>) {
        if entered.insert(file) {
            program.modules[file.0 as usize].imports.iter().for_each(|&import| visit(program, import, entered, places));
            places.insert(file, places.len());
        }
    }
    let (mut entered, mut places) = Default::default();
    for module in project.program.modules.iter().filter(|module| project.is_chosen(module.file)) {
        visit(&project.program, module.file, &mut entered, &mut places);
    }
    places
}
