//! What a module exports, for a draft of its spec.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, TSEnumDeclaration, ThrowStatement};
use oxc_ast_visit::Visit;
use oxc_span::SourceType;

use super::compile::Source;
use super::declarations::Declarations;
use super::types::{Member, Type as Written};
use crate::draft::{Outline, Signature, Type};

/// Aliases are followed only this far, since one may lead back to itself.
const DEEPEST: usize = 20;

pub fn outline(path: &Path) -> Result<Outline, String> {
    let text = std::fs::read_to_string(path).map_err(|cause| cause.to_string())?;
    let (allocator, kind) = (Allocator::default(), SourceType::from_path(path).map_err(|cause| cause.to_string())?);
    let program = Source { allocator: &allocator, path, text: &text }.parse(kind.with_module(true))?;
    let (mut reader, mut thrown) = (Reader::default(), BTreeMap::new());
    for statement in &program.body {
        let mut own = Declarations::default();
        own.statement(statement);
        reader.visit_statement(statement);
        let classes = std::mem::take(&mut reader.thrown);
        thrown.extend(own.values.into_keys().map(|name| (name, classes.clone())));
    }
    let declared = Declarations::of(&program);
    for (exported, link) in declared.exports.iter().filter(|(_, link)| link.from.is_none()) {
        let Some(Written::Function { parameters, rest, result }) = declared.values.get(&link.name) else { continue };
        let mut parameters = parameters.clone();
        for (number, destructured) in (1..).zip(&mut parameters).filter(|(_, it)| it.name.is_empty()) {
            destructured.name = format!("{exported}Input{number}");
        }
        let mut parameters = reader.members(&declared, &parameters, 0);
        parameters.extend(rest.then(|| ("...".into(), Type::named("?", []))));
        let (result, raises) = (reader.convert(&declared, result, exported, 0), thrown.remove(&link.name));
        let signature = Signature { path: exported.clone(), parameters, result, raises: raises.unwrap_or_default() };
        reader.outline.functions.push(signature);
    }
    Ok(reader.outline)
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    thrown: BTreeSet<String>,
}

impl<'a> Visit<'a> for Reader {
    fn visit_throw_statement(&mut self, throw: &ThrowStatement<'a>) {
        if let Expression::NewExpression(new) = &throw.argument {
            self.thrown.extend(new.callee.get_identifier_reference().map(|class| class.name.to_string()));
        }
    }

    fn visit_ts_enum_declaration(&mut self, declared: &TSEnumDeclaration<'a>) {
        let members = declared.body.members.iter().map(|member| member.id.static_name().to_string());
        self.outline.enums.push((declared.id.name.to_string(), members.collect()));
    }
}

impl Reader {
    fn members(&mut self, declared: &Declarations, members: &[Member], depth: usize) -> Vec<(String, Type)> {
        let member = |Member { name, declared: written, optional }: &Member| match self
            .convert(declared, written, name, depth)
        {
            ty if *optional && ty.0 != "Option" => (name.clone(), Type::named("Option", [ty])),
            ty => (name.clone(), ty),
        };
        members.iter().map(member).collect()
    }

    /// `title` names a record or enum that is written in place.
    fn convert(&mut self, declared: &Declarations, written: &Written, title: &str, depth: usize) -> Type {
        let title: String = title.chars().take(1).flat_map(char::to_uppercase).chain(title.chars().skip(1)).collect();
        let mut all = |parts: &[Written]| {
            parts.iter().map(|it| self.convert(declared, it, &title, depth + 1)).collect::<Vec<_>>()
        };
        let plain = |name: &str| Type::named(name, []);
        match written {
            _ if depth > DEEPEST => plain("?"),
            Written::Keyword { name } => plain(match *name {
                "bigint" => "Int",
                "boolean" => "Bool",
                "number" => "Float",
                "string" => "String",
                _ => "",
            }),
            Written::Tuple { parts } => Type::named("", all(parts)),
            Written::Enum { name } => plain(name),
            Written::Named { name, arguments } => match (name.as_str(), declared.types.get(name)) {
                (_, Some(own)) if own.parameters.is_empty() => self.convert(declared, &own.body, name, depth + 1),
                ("Promise" | "Readonly", None) if arguments.len() == 1 => all(arguments).remove(0),
                ("Array" | "ReadonlyArray", None) => Type::named("List", all(arguments)),
                ("Set" | "ReadonlySet", None) => Type::named("Set", all(arguments)),
                ("Map" | "ReadonlyMap" | "Record", None) => Type::named("Map", all(arguments)),
                ("Date", None) => plain("Instant"),
                ("Uint8Array", None) => plain("Bytes"),
                _ => plain("?"),
            },
            Written::Intersection { parts } if parts.len() == 1 => all(parts).remove(0),
            Written::Union { parts } => self.union(declared, parts, &title, depth),
            Written::Object { members } => {
                if !self.outline.records.iter().any(|(known, _)| *known == title) {
                    // It is entered first, since its fields may lead back to it.
                    let index = self.outline.records.len();
                    self.outline.records.push((title.clone(), Vec::new()));
                    self.outline.records[index].1 = self.members(declared, members, 0);
                }
                plain(&title)
            }
            _ => plain("?"),
        }
    }

    fn union(&mut self, declared: &Declarations, parts: &[Written], title: &str, depth: usize) -> Type {
        let present: Vec<_> =
            parts.iter().filter(|it| !matches!(it, Written::Keyword { name: "null" | "undefined" })).collect();
        let spelling =
            |it: &&Written| if let Written::Literal { value } = it { value.as_str().map(String::from) } else { None };
        let ty = match (present.iter().map(spelling).collect::<Option<Vec<_>>>(), &present[..]) {
            (Some(variants), [_, ..]) => {
                let own = (title.to_owned(), variants);
                if !self.outline.enums.iter().any(|(known, _)| known == title) {
                    self.outline.enums.push(own.clone());
                }
                Type::named(if self.outline.enums.contains(&own) { title } else { "?" }, [])
            }
            (_, [only]) => self.convert(declared, only, title, depth + 1),
            _ => Type::named("?", []),
        };
        if present.len() < parts.len() { Type::named("Option", [ty]) } else { ty }
    }
}
