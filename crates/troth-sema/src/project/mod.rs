//! The rules that span items: bindings, checks, ids, evidence and the call graph.

mod bindings;
mod call_graph;
mod effects;
mod evidence;
mod ids;
mod model;
mod sequences;
mod unchecked;

use rustc_hash::FxHashMap;
use troth_library::Text;
use troth_syntax::tree::{self, Clause, ItemKind, Name};
use troth_syntax::{FileId, Span};

pub(crate) use bindings::bind_implementations;
pub use ids::{slug, stable_hash};
pub(crate) use model::{bind_fills, parse_fills};

use crate::body;
use crate::declare::{Context, DeclarationId, ModuleId};
use crate::export::Exporter;
use crate::load::File;
use crate::program::{Check, CheckKind, Goal, Module, Program, Requirement, ScenarioStep};

/// Checks and exports every written check. Ids and evidence are filled in by [`describe`].
pub(crate) fn checks<'a>(exporter: &mut Exporter<'a, '_>, files: &[File<'a>]) -> Vec<Check> {
    let count = written_checks(files).count();
    let mut checks = Vec::with_capacity(count);
    exporter.reserve(count);
    for file in files {
        let environment = exporter.context.environment(file.module(), &[]);
        let mut names = FxHashMap::with_capacity_and_hasher(file.items.len(), Default::default());
        for item in file.items {
            let ItemKind::Check(check) = item.kind else { continue };
            if let Some(first) = names.insert((check.kind, check.name.text), check.name.span) {
                exporter.context.report_repeat(&format!("a {}", check.kind.word()), check.name, first);
            }
            let subject = (check.kind == CheckKind::Shadow)
                .then(|| exporter.context.own_function(file.module(), check.name))
                .flatten();
            let template = body::check_check(exporter.context, check, item.doc, environment);
            checks.push(Check {
                kind: check.kind,
                name: check.name.text.into(),
                id: Text::new(),
                span: item.span.to(check.name.span),
                function: template.map(|template| exporter.export_check(template)),
                body: check.body.map(|block| block.span),
                fixtures: fixtures(check.clauses),
                subject: subject.map(|subject| exporter.context[subject].name.span),
                evidence: Vec::new(),
                because: because(check.clauses),
                covers: covers(check.clauses),
                steps: check.steps.iter().map(scenario_step).collect(),
                replay: model::replay(exporter.context, check),
                evaluation: model::evaluation(exporter.context, check),
            });
        }
    }
    checks
}

fn scenario_step(step: &tree::Step) -> ScenarioStep {
    ScenarioStep { kind: step.kind, text: step.text.text.into(), span: step.span, has_block: step.block.is_some() }
}

/// Adds all that says what the program's checks are for.
pub(crate) fn describe<'a>(context: &mut Context<'a>, files: &[File<'a>], program: &mut Program) {
    // A reader's library comes after the specs.
    let specs = &files[..files.partition_point(|file| context.sources[file.id].path.is_some())];
    for file in specs {
        let mut imports: Vec<_> = file.imports.iter().map(|(_, module, _)| FileId(module.0)).collect();
        imports.retain(|import| (import.0 as usize) < specs.len());
        imports.sort_unstable();
        imports.dedup();
        let mut module = Module { file: file.id, imports, targets: Vec::new(), generic_functions: Vec::new() };
        file.items.iter().for_each(|item| describe_item(context, item, &mut module, program));
        program.modules.push(module);
    }
    ids::assign(context, files, program);
    evidence::resolve(context, files, program);
    call_graph::refuse_cyclic_constants(context);
    call_graph::warn_of_missing_shadows(context, files, &program.checks);
    model::describe(context, files, program);
    let has_state = !context.slots.is_empty()
        || !context.roles.is_empty()
        || program.functions.iter().any(|function| function.action.is_some());
    if has_state && !context.has_errors() {
        effects::enforce(context, program);
        sequences::derive(program);
    }
    unchecked::declare(context, specs, program);
}

fn describe_item(context: &mut Context, item: &tree::Item, module: &mut Module, program: &mut Program) {
    match item.kind {
        ItemKind::Goal(goal) => {
            let (text, covers) = (goal.text.text.into(), covers(goal.clauses));
            program.goals.push(Goal { id: Text::new(), text, covers, span: item.span.to(goal.text.span) });
        }
        ItemKind::Requirement(&tree::Requirement { id, priority, text }) => {
            program.requirements.push(Requirement {
                id: id.text.into(),
                strength: priority,
                text: text.text.into(),
                span: item.span,
            });
        }
        ItemKind::Function(function) if !function.generics.is_empty() => {
            module.generic_functions.push(function.name.span)
        }
        ItemKind::Targets(names) => {
            for language in names.iter().filter_map(|name| context.language(*name)) {
                if !module.targets.contains(&language) {
                    module.targets.push(language);
                }
            }
        }
        _ => {}
    }
}

/// In the order of [`Program::checks`].
fn written_checks<'a>(files: &[File<'a>]) -> impl Iterator<Item = &'a tree::Check<'a>> {
    files.iter().flat_map(|file| file.items).filter_map(|item| match item.kind {
        ItemKind::Check(check) => Some(check),
        _ => None,
    })
}

fn clauses_of<'a>(item: &tree::Item<'a>) -> &'a [Clause<'a>] {
    match item.kind {
        ItemKind::Function(function) => function.clauses,
        ItemKind::Check(check) => check.clauses,
        ItemKind::Goal(goal) => goal.clauses,
        _ => &[],
    }
}

pub(crate) fn written_ids<'a>(clauses: &[Clause<'a>]) -> impl Iterator<Item = Name<'a>> {
    clauses.iter().filter_map(|clause| if let Clause::Id(id) = clause { Some(*id) } else { None })
}

fn covered<'a>(clauses: &[Clause<'a>]) -> impl Iterator<Item = Name<'a>> {
    clauses.iter().filter_map(|clause| if let Clause::Covers(id) = clause { Some(*id) } else { None })
}

pub(crate) fn covers(clauses: &[Clause]) -> Vec<Text> {
    covered(clauses).map(|id| id.text.into()).collect()
}

fn fixtures(clauses: &[Clause]) -> Vec<Text> {
    let names = clauses.iter().filter_map(|clause| if let Clause::Using(name) = clause { Some(name) } else { None });
    names.map(|name| name.text.into()).collect()
}

fn because(clauses: &[Clause]) -> Option<Text> {
    let reasons =
        clauses.iter().filter_map(|clause| if let Clause::Because(why) = clause { Some(why.text) } else { None });
    reasons.map(Text::from).reduce(|all, next| all + "; " + next)
}

impl<'a> Context<'a> {
    /// The declared or imported function that a `shadow` or `impl` names.
    fn own_function(&mut self, module: ModuleId, name: Name) -> Option<DeclarationId> {
        let is_function = |id: &DeclarationId| self[*id].function().is_some();
        let found = self[module].values.get(name.text).map(|entry| entry.meaning).filter(is_function);
        if found.is_none() {
            let functions = self[module].values.iter().filter(|(_, entry)| is_function(&entry.meaning));
            let names: Vec<_> = functions.map(|(name, _)| *name).filter(|_| self.can_suggest()).collect();
            self.error("unknown-name", name.span, format!("this file has no function `{}`", name.text))
                .suggest(name.text, names);
        }
        found.inspect(|&id| self.mention(name.span, self[id].name.span))
    }

    fn report_repeated_clause(&mut self, message: String, span: Span, first: Span) {
        self.error("repeated-clause", span, message).label(first, "the other one");
    }
}
