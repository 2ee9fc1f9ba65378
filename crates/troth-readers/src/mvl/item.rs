//! Types, constants and functions.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Mvl;
use crate::kit::{Case, Head, Kind, Meaning, Parsed, Reader, Ty, unsupported};

const CAPABILITIES: [&str; 4] = ["ref", "val", "iso", "tag"];

impl<'a> Reader<'a, Mvl<'a>> {
    /// Says whether one of them is `ref`.
    pub(super) fn capabilities(&mut self) -> bool {
        let mut is_reference = false;
        while self.token().is_any(&CAPABILITIES) && !self.ahead(1).is(":") {
            is_reference |= self.bump().is("ref");
        }
        is_reference
    }

    pub(super) fn ty(&mut self) -> Parsed<Ty<'a>> {
        self.capabilities();
        if self.eat("(") {
            return self.expect(")").map(|_| Ty::UNIT);
        }
        let name = self.take(Kind::Word, "a type")?;
        let each = |reader: &mut Self| reader.nested(Self::ty);
        if name.text == "fn" {
            self.expect("(")?;
            let mut parts = self.separated(")", each)?;
            self.expect("->")?;
            parts.push(each(self)?);
            self.effects()?;
            return Ok(self.make(Head::Function, &parts));
        }
        if matches!(name.text, "Tainted" | "Secret" | "Clean" | "Public") && self.find(name.text).is_none() {
            return Err(unsupported(name.span, format_args!("the label `{}`", name.text)));
        }
        let arguments = self.after("[", |reader| reader.separated("]", each))?.unwrap_or_default();
        let head = match name.text {
            text if self.generics.contains(&text) => Head::Parameter(text),
            text if self.find_declared(text).is_some() => Head::Declared(self.resolve(name)?),
            "Unit" | "Never" => return Ok(Ty::UNIT),
            "Box" if arguments.len() == 1 => return Ok(arguments[0]),
            "UByte" => Head::Declared(self.helper("Byte")),
            "Int" | "Float" | "Bool" | "String" | "List" | "Map" | "Set" | "Option" | "Result" => {
                Head::Built(name.text)
            }
            "Array" | "Ptr" | "FuzzInput" => return Err(unsupported(name.span, format_args!("`{}` here", name.text))),
            text if self.find(text).is_none() => {
                return Err(Diagnostic::error("unknown-type", name.span, format!("there is no type `{text}`")));
            }
            _ => Head::Declared(self.resolve(name)?),
        };
        Ok(self.make(head, &arguments))
    }

    /// A type and any `where`, in which the value is `self` or has its own name.
    pub(super) fn refined_type(&mut self, own: Option<Name<'a>>) -> Parsed<(Ty<'a>, Type<'a>)> {
        let start = self.span();
        let ty = self.ty()?;
        let written = self.written(ty, self.since(start));
        let condition = self.after("where", |reader| {
            reader.scoped(|reader| {
                for name in own.into_iter().chain([Name { text: "self", span: start }]) {
                    reader.bind_as(name, "it", ty);
                }
                reader.expression()
            })
        })?;
        Ok((ty, condition.map_or(written, |condition| self.build.refined(written, condition.expr))))
    }

    pub(super) fn effects(&mut self) -> Parsed<()> {
        let effect =
            |reader: &mut Self| reader.word().and_then(|_| if reader.is_at("(") { reader.skip() } else { Ok(()) });
        self.after("!", |reader| reader.joined("+", effect)).map(drop)
    }

    /// Adds those that come next to the ones in scope.
    fn type_parameters(&mut self) -> Parsed<Vec<Name<'a>>> {
        let names = self.after("[", |reader| reader.separated("]", Self::word))?.unwrap_or_default();
        self.generics = self.build.each(self.generics.iter().copied().chain(names.iter().map(|name| name.text)));
        Ok(names)
    }

    pub(super) fn type_item(&mut self, start: Span) -> Parsed<()> {
        self.word()?;
        let generics = self.type_parameters()?;
        self.expect("=")?;
        let (meaning, definition) = if self.eat("struct") {
            self.structure()?
        } else if self.eat("enum") {
            self.expect("{")?;
            let (cases, variants): (Vec<_>, Vec<_>) = self.until("}", Self::variant_declaration)?.into_iter().unzip();
            (Meaning::Enum(self.build.all(&cases)), Definition::Enum(self.build.all(&variants)))
        } else {
            let (ty, written) = self.refined_type(None)?;
            (Meaning::Alias(ty), Definition::Alias(written))
        };
        self.eat(";");
        self.emit_type(&generics, meaning, definition, Nature::Data, self.since(start));
        Ok(())
    }

    fn field_declaration(&mut self) -> Parsed<(Ty<'a>, Field<'a>)> {
        self.eat("pub");
        let name = self.word()?;
        self.expect(":")?;
        let (ty, written) = self.refined_type(Some(name))?;
        self.bind_as(name, name.text, ty);
        Ok((ty, Field { name, ty: written, doc: None }))
    }

    fn structure(&mut self) -> Parsed<(Meaning<'a>, Definition<'a>)> {
        self.expect("{")?;
        let (types, mut fields): (Vec<_>, Vec<_>) = self.until("}", Self::field_declaration)?.into_iter().unzip();
        // An invariant refines the last field, which sees all the others.
        while self.eat("with") {
            let span = self.expect("invariant")?;
            let parts = self.build.all(&self.locals[..fields.len()]);
            self.bind(Name { text: "self", span }, Ty::UNKNOWN).parts = Some(parts);
            let condition = self.expression()?;
            fields.last_mut().into_iter().for_each(|last| last.ty = self.build.refined(last.ty, condition.expr));
        }
        let parts = self.build.each(fields.iter().map(|field| field.name.text).zip(types));
        Ok((Meaning::Record(parts), Definition::Record(self.build.all(&fields))))
    }

    fn variant_declaration(&mut self) -> Parsed<(Case<'a>, Variant<'a>)> {
        let name = self.word()?;
        self.state.hides_variants |= matches!(name.text, "Some" | "None" | "Ok" | "Err");
        let parts = if self.eat("(") {
            self.separated(")", |reader| reader.refined_type(None).map(|(ty, written)| (("", ty), written)))?
        } else if self.eat("{") {
            self.until("}", |reader| reader.field_declaration().map(|(ty, field)| ((field.name.text, ty), field.ty)))?
        } else {
            Vec::new()
        };
        let (parts, values): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let variant = self.build.plain_variant(Name { text: self.build.identifier(name.text), ..name });
        Ok((
            Case { name: name.text, parts: self.build.all(&parts) },
            Variant { values: self.build.all(&values), ..variant },
        ))
    }

    pub(super) fn constant(&mut self, start: Span) -> Parsed<()> {
        self.word()?;
        self.expect(":")?;
        let (ty, written) = self.refined_type(None)?;
        self.define(Meaning::Constant(ty));
        self.expect("=")?;
        let value = self.expression()?;
        self.eat(";");
        let constant = Const { name: self.own_name(), ty: Some(written), value: self.fitted(value, ty) };
        self.emit(ItemKind::Const(self.build.one(constant)), self.since(start));
        Ok(())
    }

    /// The type that a method is declared on. Names in its brackets that are no types are its type parameters.
    fn receiver(&mut self) -> Parsed<Option<Ty<'a>>> {
        if !self.symbol(self.current).name.text.contains("::") {
            return Ok(None);
        }
        let inside = (2..).map(|count| self.ahead(count)).take_while(|token| !token.is("::") && self.ahead(1).is("["));
        let names =
            inside.filter(|token| token.kind == Kind::Word && token.text.len() == 1 && self.find(token.text).is_none());
        self.generics = self.build.each(names.map(|token| token.text));
        let ty = self.ty()?;
        self.expect("::")?;
        Ok(Some(ty))
    }

    fn parameter(&mut self, receiver: Option<Ty<'a>>) -> Parsed<(Ty<'a>, Parameter<'a>)> {
        let mut mutable = self.capabilities();
        let name = self.word()?;
        let (ty, written) = match receiver {
            Some(ty) if name.text == "self" && !self.is_at(":") => (ty, self.written(ty, name.span)),
            _ => {
                self.expect(":")?;
                mutable |= self.capabilities();
                self.refined_type(Some(name))?
            }
        };
        mutable |= name.text == "self" && self.is_changed(name.span);
        let local = self.bind_parameter(name, ty);
        local.is_variable = mutable;
        Ok((ty, Parameter { name: local.name, ty: written, mutable }))
    }

    pub(super) fn function(&mut self, start: Span) -> Parsed<()> {
        let receiver = self.receiver()?;
        self.word()?;
        self.type_parameters()?;
        self.expect("(")?;
        let (types, parameters): (Vec<_>, Vec<_>) =
            self.separated(")", |reader| reader.parameter(receiver))?.into_iter().unzip();
        self.expect("->")?;
        let (result, written) = self.refined_type(None)?;
        self.effects()?;
        self.define_function(&types, &parameters, result);
        if self.is_outlining {
            return Ok(());
        }
        let (clauses, copies) = (self.contracts(result, Self::expression)?, self.copies(0));
        let body = self.block()?;
        let body = self.build.preceded(&copies, if result == Ty::UNIT { self.voided(body) } else { body.expr });
        let function = Function {
            generics: self.build.each(self.generics.iter().map(|&text| Name { text, span: start })),
            clauses,
            body: Some(Body::Block(self.build.as_body(body))),
            ..self.build.function(self.own_name(), &parameters, (result != Ty::UNIT).then_some(written))
        };
        self.emit(ItemKind::Function(self.build.one(function)), self.since(start));
        Ok(())
    }
}
