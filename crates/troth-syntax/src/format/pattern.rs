//! Patterns and types.

use super::layout::Separator;
use super::{Doc, Printer, docs};
use crate::tree::{ExprKind, Operator, Pattern, PatternKind, Type, TypeKind, VariantPath};

pub(super) fn commas<'a>(docs: impl IntoIterator<Item = Doc<'a>>) -> Doc<'a> {
    Doc::intersperse(docs, ", ")
}

pub(super) fn variant_path<'a>(path: &VariantPath<'a>) -> Doc<'a> {
    docs![path.owner.map(|owner| docs![owner.text, "."]), path.name.text]
}

impl<'a> Printer<'a> {
    pub(super) fn pattern(&mut self, pattern: &Pattern<'a>) -> Doc<'a> {
        match pattern.kind {
            PatternKind::Wildcard => docs!["_"],
            PatternKind::Name(name) => docs![name],
            PatternKind::Literal(value) => self.expression(value),
            PatternKind::Range { start, end, inclusive } => {
                let [start, end] = [start, end].map(|bound| bound.map(|bound| self.expression(bound)));
                docs![start, if inclusive { "..=" } else { ".." }, end]
            }
            PatternKind::Tuple(items) => self.patterns("(", items, ")"),
            PatternKind::List(items) => self.patterns("[", items, "]"),
            PatternKind::Variant(path, []) if path.owner.is_some() => variant_path(path),
            PatternKind::Variant(path, []) if !self.is_troth => variant_path(path),
            PatternKind::Variant(path, values) => docs![variant_path(path), self.patterns("(", values, ")")],
            PatternKind::Record(name, fields) => {
                let has_rest = self.written(pattern.span).is_some_and(|text| {
                    text.trim_end_matches(|last: char| last.is_whitespace() || ",})".contains(last)).ends_with(" ..")
                });
                let fields = fields.iter().map(|(field, pattern)| match pattern.kind {
                    PatternKind::Name(name) if name == field.text => docs![name],
                    _ => docs![field.text, ": ", self.pattern(pattern)],
                });
                let rest = (has_rest || fields.len() == 0).then(|| docs![".."]);
                docs![name.text, " { ", commas(fields.chain(rest)), " }"]
            }
            PatternKind::Rest(name) => docs!["..", name.map(|name| name.text)],
            PatternKind::Or(choices) => {
                let choices = choices.iter().map(|choice| self.single_pattern(choice));
                Doc::intersperse(choices, docs![Doc::softline(), "| "])
            }
        }
    }

    /// For where a `|` would end it.
    pub(super) fn single_pattern(&mut self, pattern: &Pattern<'a>) -> Doc<'a> {
        match pattern.kind {
            PatternKind::Or(_) => docs!["(", self.pattern(pattern), ")"],
            _ => self.pattern(pattern),
        }
    }

    fn patterns(&mut self, open: &'a str, items: &[Pattern<'a>], close: &'a str) -> Doc<'a> {
        self.members(items, 0, Separator::Comma, |item| item.span, Self::pattern).bracketed(open, close)
    }

    pub(super) fn ty(&mut self, ty: &Type<'a>) -> Doc<'a> {
        match ty.kind {
            TypeKind::Named(name, []) => docs![name.text],
            TypeKind::Named(name, arguments) => docs![name.text, "[", self.types(arguments), "]"],
            TypeKind::Tuple(items) => docs!["(", self.types(items), ")"],
            TypeKind::Function(parameters, result) => docs!["fn(", self.types(parameters), ")", self.result(result)],
            TypeKind::Refined(base, condition) => {
                let members = match condition.kind {
                    ExprKind::Binary(Operator::In, it, members) if matches!(it.kind, ExprKind::Name("it")) => {
                        Some(members).filter(|_| self.written(it.span) != Some("it"))
                    }
                    _ => None,
                };
                let would_run_on = match base.kind {
                    TypeKind::Function(..) => true,
                    TypeKind::Refined(..) => members.is_some(),
                    _ => false,
                };
                let base = if would_run_on { docs!["(", self.ty(base), ")"] } else { self.ty(base) };
                match members {
                    Some(members) => docs![base, " in ", self.members_of_a_type(members)],
                    None => docs![base, " where ", self.condition(condition)],
                }
            }
        }
    }

    pub(super) fn types(&mut self, types: &[Type<'a>]) -> Doc<'a> {
        commas(types.iter().map(|ty| self.ty(ty)))
    }

    pub(super) fn annotation(&mut self, ty: Option<&Type<'a>>) -> Option<Doc<'a>> {
        ty.map(|ty| docs![": ", self.ty(ty)])
    }

    pub(super) fn result(&mut self, ty: Option<&Type<'a>>) -> Option<Doc<'a>> {
        ty.map(|ty| docs![" -> ", self.ty(ty)])
    }
}
