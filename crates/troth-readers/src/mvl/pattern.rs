//! Patterns.

use troth_syntax::Span;
use troth_syntax::tree::{Name, Pattern, PatternKind};

use super::Mvl;
use crate::kit::{Head, Kind, Meaning, Parsed, Reader, Ty};

impl<'a> Reader<'a, Mvl<'a>> {
    /// Binds its variables, given the type of what it matches.
    pub(super) fn pattern(&mut self, ty: Ty<'a>) -> Parsed<Pattern<'a>> {
        let start = self.span();
        Ok(match self.joined("|", |reader| reader.nested(|reader| reader.alternative(ty)))?[..] {
            [only] => only,
            ref several => Pattern { kind: PatternKind::Or(self.build.all(several)), span: self.since(start) },
        })
    }

    fn alternative(&mut self, declared: Ty<'a>) -> Parsed<Pattern<'a>> {
        let (build, start, ty) = (self.build, self.span(), self.base(declared));
        if self.eat("(") {
            return self.expect(")").map(|_| Pattern { kind: PatternKind::Wildcard, span: self.since(start) });
        }
        let is_negative = self.eat("-");
        if let Some(literal) = self.literal_or_character().map(|literal| literal.bare()) {
            let span = self.since(start);
            let literal = if is_negative { build.negate(literal, span) } else { literal };
            return Ok(Pattern { kind: PatternKind::Literal(build.one(literal)), span });
        }
        let first = self.take(if is_negative { Kind::Whole } else { Kind::Word }, "a pattern")?;
        let member = self.after("::", Self::word)?;
        let name = member.unwrap_or(first);
        let owner = match self.find(first.text).map(|id| (id, self.meaning(id))) {
            _ if member.is_none() && !self.is_at("{") => ty,
            Some((id, _)) if ty.head != Head::Declared(id) => {
                self.resolve(first).map(|id| self.base(Ty::plain(Head::Declared(id))))?
            }
            _ => ty,
        };
        if member.is_some() && self.find(first.text).is_none() && !matches!(first.text, "Option" | "Result") {
            return Err(self.unknown(first));
        }
        match owner.head {
            Head::Declared(id) if self.fields(owner).is_some() && self.eat("{") => {
                let fields = self.field_patterns(|reader, field| reader.field_type(owner, field))?;
                let name = build.one(Name { text: self.spell(id), ..first });
                Ok(Pattern { kind: PatternKind::Record(name, build.all(&fields)), span: self.since(start) })
            }
            Head::Declared(_) if member.is_some() || self.cases(owner).iter().any(|case| case.name == name.text) => {
                self.variant_pattern(owner, name, start)
            }
            _ if matches!(name.text, "Some" | "None" | "Ok" | "Err") || self.is_at("(") => {
                let inside = ty.argument(usize::from(name.text == "Err"));
                let values = self.after("(", |reader| reader.separated(")", |reader| reader.pattern(inside)))?;
                Ok(build.variant_pattern(None, name, &values.unwrap_or_default(), self.since(start)))
            }
            _ => Ok(match self.find(name.text).filter(|&id| matches!(self.meaning(id), Meaning::Constant(_))) {
                Some(id) if name.text.starts_with(char::is_uppercase) => {
                    build.binder(Name { text: self.spell(id), ..name })
                }
                _ => build.binder(self.bind(name, declared).name),
            }),
        }
    }

    fn variant_pattern(&mut self, owner: Ty<'a>, name: Name<'a>, start: Span) -> Parsed<Pattern<'a>> {
        let (build, case) = (self.build, self.case(owner, name)?);
        let mut types = case.parts.iter().map(|&(_, ty)| self.within(owner, ty)).collect::<Vec<_>>().into_iter();
        let values = if self.eat("(") {
            self.separated(")", |reader| reader.pattern(types.next().unwrap_or(Ty::UNKNOWN)))?
        } else if self.eat("{") {
            let part = |field: &str| case.parts.iter().find(|part| part.0 == field);
            let fields = self
                .field_patterns(|reader, field| part(field).map_or(Ty::UNKNOWN, |part| reader.within(owner, part.1)))?;
            if let Some((unknown, _)) = fields.iter().find(|(field, _)| part(field.text).is_none()) {
                return Err(self.unknown(*unknown));
            }
            let given = |part: &str| fields.iter().find(|(field, _)| field.text == part).map(|(_, pattern)| *pattern);
            case.parts.iter().map(|part| given(part.0).unwrap_or(build.binder(Name { text: "_", ..name }))).collect()
        } else {
            Vec::new()
        };
        let owner = if let Head::Declared(id) = owner.head { Some(self.spell(id)) } else { None };
        Ok(build.variant_pattern(owner, Name { text: build.identifier(name.text), ..name }, &values, self.since(start)))
    }

    fn field_patterns(&mut self, type_of: impl Fn(&Self, &str) -> Ty<'a>) -> Parsed<Vec<(Name<'a>, Pattern<'a>)>> {
        let fields = self.separated("}", |reader| {
            if reader.eat("..") {
                return Ok(None);
            }
            let name = reader.word()?;
            let ty = type_of(reader, name.text);
            let pattern = reader.after(":", |reader| reader.pattern(ty))?;
            Ok(Some((name, pattern.unwrap_or_else(|| reader.build.binder(reader.bind(name, ty).name)))))
        })?;
        Ok(fields.into_iter().flatten().collect())
    }
}
