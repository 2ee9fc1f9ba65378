//! Types, their annotations, and `Confident`.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Think;
use crate::kit::{Head, Kind, Meaning, Parsed, Reader, Token, Ty, Value, inside, unsupported, with_help};

const ANNOTATIONS: [&str; 7] = ["description", "pattern", "range", "minLength", "maxLength", "minItems", "maxItems"];

impl<'a> Reader<'a, Think<'a>> {
    pub(super) fn ty(&mut self) -> Parsed<Ty<'a>> {
        let start = self.span();
        let member =
            |reader: &mut Self| if reader.eat("null") { Ok(None) } else { reader.nested(Self::single_type).map(Some) };
        match self.joined("|", member)?[..] {
            [Some(only)] => Ok(only),
            [Some(ty), None] | [None, Some(ty)] => Ok(self.optional(ty)),
            _ => Err(with_help(unsupported(self.since(start), "this union"), "only `T | null` is")),
        }
    }

    fn single_type(&mut self) -> Parsed<Ty<'a>> {
        if self.eat("(") {
            let ty = self.ty()?;
            return self.expect(")").and_then(|_| self.type_suffixes(ty));
        }
        let name = self.take(Kind::Word, "a type")?;
        let ty = match name.text {
            "string" => Ty::STRING,
            "int" => Ty::INT,
            "float" => Ty::FLOAT,
            "bool" => Ty::BOOL,
            "Confident" => self.type_argument().map(|ty| self.confident(ty))?,
            _ => Ty::plain(Head::Declared(self.resolve(name)?)),
        };
        self.type_suffixes(ty)
    }

    pub(super) fn type_argument(&mut self) -> Parsed<Ty<'a>> {
        self.expect("<")?;
        let ty = self.ty()?;
        self.expect(">").map(|_| ty)
    }

    pub(super) fn confident(&self, ty: Ty<'a>) -> Ty<'a> {
        if self.is_confident(ty) { ty } else { self.make(Head::Declared(self.helper("Confident")), &[ty]) }
    }

    fn is_confident(&self, ty: Ty<'a>) -> bool {
        ty.head == Head::Declared(self.helper("Confident"))
    }

    pub(super) fn confident_method(
        &mut self,
        name: Name<'a>,
        arguments: &[Value<'a>],
        span: Span,
    ) -> Parsed<Option<Value<'a>>> {
        let (helper, wanted, default) = match name.text {
            _ if !self.is_confident(arguments[0].ty) => return Ok(None),
            "isConfident" => ("is_confident", Ty::FLOAT, Some("0.7")),
            "unwrap" => ("confident_value", Ty::FLOAT, Some("0.0")),
            "expect" => ("confident_value", Ty::FLOAT, None),
            "or" => ("confident_or", arguments[0].ty.argument(0), None),
            "map" => ("confident_map", Ty::UNKNOWN, None),
            _ => return Ok(None),
        };
        let mut all = vec![arguments[0]];
        all.extend(arguments[1..].iter().map(|&argument| self.coerced(argument, wanted)));
        all.extend(default.filter(|_| arguments.len() == 1).map(|digits| self.float(digits, name.span)));
        self.prelude(helper, &all, span).map(Some)
    }

    pub(super) fn type_item(&mut self, start: Span) -> Parsed<()> {
        self.word()?;
        self.expect("{")?;
        let (parts, fields): (Vec<_>, Vec<_>) = self.until("}", Self::field_declaration)?.into_iter().unzip();
        let (meaning, definition) =
            (Meaning::Record(self.build.all(&parts)), Definition::Record(self.build.all(&fields)));
        self.emit_type(&[], meaning, definition, Nature::Data, self.since(start));
        Ok(())
    }

    fn field_declaration(&mut self) -> Parsed<((&'a str, Ty<'a>), Field<'a>)> {
        let (build, mut doc, mut conditions) = (self.build, None, Vec::new());
        while self.eat("@") {
            let (name, _, argument, _) = (self.word()?, self.expect("(")?, self.bump(), self.expect(")")?);
            match name.text {
                "description" => doc = Some(argument.text),
                _ => conditions.extend(self.annotation(name, argument)?),
            }
        }
        let (name, start, ty) = (self.word()?, self.expect(":").map(|_| self.span())?, self.ty()?);
        let span = self.since(start);
        let written =
            conditions.into_iter().fold(self.written(inside(ty), span), |ty, condition| build.refined(ty, condition));
        let written = if ty.is("Option") { build.ty("Option", &[written], span) } else { written };
        Ok(((name.text, ty), Field { name, ty: written, doc }))
    }

    fn annotation(&mut self, name: Name<'a>, argument: Token<'a>) -> Parsed<Option<Expr<'a>>> {
        let (build, span) = (self.build, self.since(name.span));
        let (it, invalid) = (build.name("it", span), |wanted| {
            Diagnostic::error("invalid-literal", argument.span, format!("expected {wanted}"))
        });
        Ok(Some(match name.text {
            "pattern" => {
                // In JSON Schema a pattern may match any part of the text.
                let pattern = build.text(format!(r"[\s\S]*(?:{})[\s\S]*", argument.text));
                build.method(self.reserve("matches"), &[it, build.string(pattern, argument.span)], span)
            }
            "range" => {
                let bound = |text: &'a str| {
                    troth_library::Decimal::parse(text.trim())
                        .map(|bound| build.number(build.text(bound.to_string()), span))
                };
                let bounds = argument.text.split_once("..").and_then(|(low, high)| bound(low).zip(bound(high)));
                let (low, high) = bounds.ok_or_else(|| invalid("a range, such as \"1..5\""))?;
                build.within(it, low, high, span)
            }
            _ if ANNOTATIONS.contains(&name.text) => {
                let count = (argument.kind == Kind::Whole).then(|| build.number(argument.text, argument.span));
                let operator = if name.text.starts_with("min") { Operator::GreaterEqual } else { Operator::LessEqual };
                build.binary(
                    operator,
                    build.method(self.reserve("len"), &[it], span),
                    count.ok_or_else(|| invalid("a whole number"))?,
                    span,
                )
            }
            _ => {
                if let Some(near) = troth_syntax::closest(name.text, ANNOTATIONS) {
                    let error = Diagnostic::error("unknown-name", name.span, format!("there is no `@{}`", name.text));
                    return Err(with_help(error, format!("did you mean `@{near}`?")));
                }
                self.report(Diagnostic::warning("unknown-name", name.span, format!("`@{}` has no effect", name.text)));
                return Ok(None);
            }
        }))
    }
}
