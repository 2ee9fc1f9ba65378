//! What may come next. Text that is being typed seldom compiles, so this asks the last program that did.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use troth_engine::Project;
use troth_runtime::show::type_name;
use troth_sema::program::{Function, Program, Type, TypeId};
use troth_syntax::FileId;

use crate::names::is_in_word;

const WORDS: &str = "action allow and assert assume because break caller calls const continue covers creates decision \
    default deletes else emit emits ensures enum evaluation event false fixture flow fn for fuzz given goal guarantee id \
    if impl implies in integration let match measure mock never not or property pub reads reject requirement requires \
    return role rule scenario shadow store targets test then true type updates use using var verify when where while";
const TYPES: &str = "Bool Bytes Date Decimal Duration Float Instant Int List Map Option Result Secret Set String Uuid";

/// The protocol's numbers.
#[derive(Clone, Copy)]
enum Kind {
    Function = 3,
    Field = 5,
    Variable = 6,
    Keyword = 14,
    Variant = 20,
    Type = 22,
}

#[derive(Default)]
struct Offers(BTreeMap<String, Json>);

impl Offers {
    fn add(&mut self, label: &str, kind: Kind, detail: impl Into<String>, documentation: &str) {
        let item =
            || json!({"label": label, "kind": kind as u8, "detail": detail.into(), "documentation": documentation});
        self.0.entry(label.into()).or_insert_with(item);
    }

    /// `receiver` is the name of a type that the first parameter must take.
    fn add_library(&mut self, receiver: Option<&str>) {
        for function in troth_library::sections().flat_map(|(_, all)| all) {
            let first = function.signature().split_once(": ").and_then(|(_, ty)| ty.split(|it| !is_in_word(it)).next());
            if receiver.is_none_or(|receiver| first.is_some_and(|first| first == receiver || first.len() == 1)) {
                self.add(function.name(), Kind::Function, function.signature(), &function.doc());
            }
        }
    }

    fn add_functions(&mut self, program: &Program, receiver: Option<TypeId>) {
        for function in program.functions.iter().filter(|function| {
            function.kind.is_logic()
                && (function.public || function.span.file == FileId(0))
                && receiver
                    .is_none_or(|receiver| function.parameter_locals().next().is_some_and(|it| it.ty == receiver))
        }) {
            let parameters =
                function.parameter_locals().map(|it| format!("{}: {}", it.name, type_name(program, it.ty)));
            let detail =
                format!("({}) -> {}", parameters.collect::<Vec<_>>().join(", "), type_name(program, function.result));
            self.add(&function.name, Kind::Function, detail, function.doc.as_deref().unwrap_or_default());
        }
    }

    fn add_parts(&mut self, program: &Program, ty: &Type) {
        match ty {
            Type::Record(record) => record.fields.iter().for_each(|field| {
                self.add(
                    &field.name,
                    Kind::Field,
                    type_name(program, field.ty),
                    field.doc.as_deref().unwrap_or_default(),
                )
            }),
            Type::Enum(declared) => {
                declared.variants.iter().for_each(|it| self.add(&it.name, Kind::Variant, &*declared.name, ""))
            }
            _ => {}
        }
    }
}

/// `before` is the text up to the cursor, which is on this line from 1.
pub(crate) fn offers(project: Option<&Project>, before: &str, line: u32) -> Vec<Json> {
    let (mut offers, blank) = (Offers::default(), Program::default());
    let program = project.map_or(&blank, |project| &project.program);
    let is_above =
        |it: &&Function| it.span.file == FileId(0) && project.is_some_and(|own| own.sources.line(it.span) <= line);
    let within = program.functions.iter().filter(is_above).max_by_key(|function| function.span.start);
    let Some(receiver) = before.trim_end_matches(is_in_word).strip_suffix('.').filter(|it| !it.ends_with('.')) else {
        for local in within.iter().flat_map(|function| &function.locals).filter(|local| !local.name.is_empty()) {
            offers.add(&local.name, Kind::Variable, type_name(program, local.ty), "");
        }
        offers.add_functions(program, None);
        program
            .types
            .iter()
            .filter_map(declared_name)
            .chain(TYPES.split(' '))
            .for_each(|it| offers.add(it, Kind::Type, "", ""));
        program.types.iter().filter(|ty| matches!(ty, Type::Enum(_))).for_each(|ty| offers.add_parts(program, ty));
        WORDS.split(' ').for_each(|word| offers.add(word, Kind::Keyword, "", ""));
        offers.add_library(None);
        return offers.0.into_values().collect();
    };
    let path = &receiver[receiver.trim_end_matches(|letter| is_in_word(letter) || letter == '.').len()..];
    match (
        program.types.iter().find(|ty| declared_name(ty) == Some(path)),
        within.and_then(|it| type_of(program, it, path)),
    ) {
        (Some(named), None) => offers.add_parts(program, named),
        (_, ty) => {
            ty.map(|ty| &program[ty])
                .filter(|ty| matches!(ty, Type::Record(_)))
                .inspect(|ty| offers.add_parts(program, ty));
            offers.add_functions(program, ty);
            offers.add_library(ty.map(|ty| type_name(program, ty)).as_deref().and_then(|name| name.split('[').next()));
        }
    }
    offers.0.into_values().collect()
}

fn declared_name(ty: &Type) -> Option<&str> {
    match ty {
        Type::Record(record) => Some(&record.name),
        Type::Enum(declared) => Some(&declared.name),
        _ => None,
    }
}

/// That of a variable and its fields, such as `order.customer`.
fn type_of(program: &Program, function: &Function, path: &str) -> Option<TypeId> {
    let mut names = path.split('.');
    let variable = names.next().filter(|name| !name.is_empty())?;
    names.try_fold(function.locals.iter().rfind(|local| local.name == variable)?.ty, |ty, name| match &program[ty] {
        Type::Record(record) => record.fields.iter().find(|field| field.name == name).map(|field| field.ty),
        _ => None,
    })
}
