//! Types, globals, functions and shadows.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Nano;
use crate::kit::{Case, Head, Kind, Meaning, Parsed, Part, Reader, SymbolId, Token, Ty, Value, refused, unsupported};

impl<'a> Reader<'a, Nano<'a>> {
    pub(super) fn ty(&mut self) -> Parsed<Ty<'a>> {
        if self.eat("(") {
            return Ok(match self.types(")")?[..] {
                [only] => only,
                ref parts => self.make(Head::Tuple, parts),
            });
        }
        if self.is_at("{") {
            return Err(unsupported(self.span(), "an open record type"));
        }
        let name = self.take(Kind::Word, "a type")?;
        let head = match name.text {
            "int" => return Ok(Ty::INT),
            "float" => return Ok(Ty::FLOAT),
            "bool" => return Ok(Ty::BOOL),
            "string" => return Ok(Ty::STRING),
            "void" => return Ok(Ty::UNIT),
            "u8" | "byte" => Head::Declared(self.helper("Octet")),
            "bstring" | "opaque" => return Err(refused(name)),
            "fn" => {
                self.expect("(")?;
                let mut parts = self.types(")")?;
                parts.push(self.expect("->").and_then(|_| self.nested(Self::ty))?);
                return Ok(self.make(Head::Function, &parts));
            }
            "array" | "List" if self.is_at("<") => Head::Built("List"),
            "HashMap" if self.is_at("<") => Head::Built("Map"),
            text if self.generics.contains(&text) => Head::Parameter(text),
            _ => Head::Declared(self.path(name)?),
        };
        let arguments = self.after("<", |reader| reader.types(">"))?.unwrap_or_default();
        Ok(self.make(head, &arguments))
    }

    fn types(&mut self, close: &str) -> Parsed<Vec<Ty<'a>>> {
        self.separated(close, |reader| reader.nested(Self::ty))
    }

    pub(super) fn annotation(&mut self) -> Parsed<(Ty<'a>, Type<'a>)> {
        let (start, ty) = (self.span(), self.ty()?);
        Ok((ty, self.written(ty, self.since(start))))
    }

    fn head_of_type(&mut self) -> Parsed<Vec<Name<'a>>> {
        self.word()?;
        let generics = self.after("<", |reader| reader.separated(">", Self::word))?.unwrap_or_default();
        self.generics = self.build.each(generics.iter().map(|name| name.text));
        Ok(generics)
    }

    fn field_declarations(&mut self) -> Parsed<(&'a [Part<'a>], Vec<Field<'a>>)> {
        self.expect("{")?;
        let fields = self.until("}", |reader| {
            let (name, _, (ty, written)) = (reader.word()?, reader.expect(":")?, reader.annotation()?);
            Ok(((name.text, ty), Field { name, ty: written, doc: None }))
        })?;
        Ok((self.build.each(fields.iter().map(|field| field.0)), fields.into_iter().map(|field| field.1).collect()))
    }

    pub(super) fn structure(&mut self, start: Span) -> Parsed<()> {
        let (generics, (parts, fields)) = (self.head_of_type()?, self.field_declarations()?);
        self.emit_type(
            &generics,
            Meaning::Record(parts),
            Definition::Record(self.build.all(&fields)),
            Nature::Data,
            self.since(start),
        );
        Ok(())
    }

    pub(super) fn union(&mut self, start: Span) -> Parsed<()> {
        let (build, generics, _) = (self.build, self.head_of_type()?, self.expect("{")?);
        let (cases, variants): (Vec<_>, Vec<_>) = (self.until("}", |reader| {
            let (name, (parts, fields)) = (reader.word()?, reader.field_declarations()?);
            let variant = build.plain_variant(Name { text: build.identifier(name.text), ..name });
            Ok((
                Case { name: name.text, parts },
                Variant { values: build.each(fields.iter().map(|it| it.ty)), ..variant },
            ))
        })?)
        .into_iter()
        .unzip();
        self.emit_type(
            &generics,
            Meaning::Enum(build.all(&cases)),
            Definition::Enum(build.all(&variants)),
            Nature::Data,
            self.since(start),
        );
        Ok(())
    }

    /// An enum mixes freely with `int`, so it is one, and each of its variants is a constant.
    pub(super) fn enumeration(&mut self, start: Span) -> Parsed<()> {
        self.word()?;
        self.emit_type(
            &[],
            Meaning::Alias(Ty::INT),
            Definition::Alias(self.build.ty("Int", &[], start)),
            Nature::Data,
            self.since(start),
        );
        self.skip()
    }

    pub(super) fn declare_enumerators(&mut self, owner: Name<'a>) -> Parsed<()> {
        let (build, mut next) = (self.build, 0);
        self.expect("{")?;
        self.until("}", |reader| {
            let word = reader.word()?;
            if let Some(digits) = reader.after("=", |reader| reader.take(Kind::Whole, "a number"))? {
                next = digits
                    .text
                    .parse()
                    .map_err(|_| Diagnostic::error("literal-out-of-range", digits.span, "this is too large"))?;
            }
            let (name, span) =
                (Name { text: build.text(format!("{}.{}", owner.text, word.text)), ..word }, reader.since(word.span));
            let constant = Const {
                name: Name { text: build.identifier(name.text), ..name },
                ty: None,
                value: build.whole(next, span),
            };
            next = next.wrapping_add(1);
            let symbol = reader.declare(name, true, None);
            symbol.meaning = Meaning::Constant(Ty::INT);
            symbol.items.push(Item { kind: ItemKind::Const(build.one(constant)), public: true, doc: None, span });
            Ok(())
        })
        .map(drop)
    }

    /// One that can change is the constant that it starts as, and a `var` parameter of each function that uses it.
    pub(super) fn global(&mut self, start: Span) -> Parsed<()> {
        let (is_mutable, name) = (self.eat("mut"), self.word()?);
        let meaning = if is_mutable || self.is_changed(name.span) { Meaning::Variable } else { Meaning::Constant };
        let declared = self.after(":", Self::annotation)?;
        declared.inspect(|&(ty, _)| self.define(meaning(ty)));
        self.expect("=")?;
        let value = self.expression()?;
        if !self.globals_of(self.current).is_empty() {
            return Err(unsupported(value.span(), "a global that starts from one that can change"));
        }
        let ty = declared.map_or(value.ty, |(ty, _)| ty);
        self.define(meaning(ty));
        let value = declared.map_or(value.expr, |_| self.fitted(value, ty));
        let constant = Const { name: self.own_name(), ty: declared.map(|(_, written)| written), value };
        self.emit(ItemKind::Const(self.build.one(constant)), self.since(start));
        Ok(())
    }

    /// The parameters, which it binds, and the result.
    pub(super) fn signature(&mut self) -> Parsed<(Vec<Ty<'a>>, Vec<Parameter<'a>>, Ty<'a>)> {
        self.expect("(")?;
        let parameters = self.separated(")", |reader| {
            let (name, _, (ty, written)) = (reader.word()?, reader.expect(":")?, reader.annotation()?);
            let (mutable, shares) = (reader.is_changed(name.span), reader.parameter_storage(ty));
            let local = reader.bind_parameter(name, ty);
            (local.is_variable, local.shares) = (mutable, shares);
            Ok((ty, Parameter { name: local.name, ty: written, mutable }))
        })?;
        let (types, parameters) = parameters.into_iter().unzip();
        Ok((types, parameters, self.expect("->").and_then(|_| self.ty())?))
    }

    pub(super) fn body(&mut self, result: Ty<'a>) -> Parsed<Expr<'a>> {
        let outer = (self.state.result.replace(result), std::mem::take(&mut self.state.returned));
        let body = self.block()?;
        (self.state.result, self.state.returned) = outer;
        Ok(match body.ty {
            _ if result == Ty::UNIT => self.voided(body),
            Ty::UNIT | Ty::UNKNOWN => {
                let end = self.failure("the function ends with no `return`", self.previous().span).expr;
                let statements = self.build.as_body(self.voided(body)).statements;
                self.build.block(&[statements, &[Statement::Expr(end)]].concat(), body.span())
            }
            _ => {
                self.note_returned(body);
                body.expr
            }
        })
    }

    pub(super) fn function(&mut self, start: Span) -> Parsed<()> {
        self.word()?;
        let generics = self.type_variables();
        let (types, mut parameters, result) = self.signature()?;
        let (written, span) = (self.written_result(result, self.previous().span), self.previous().span);
        self.define_function(&types, &parameters, result);
        if self.is_outlining {
            return Ok(());
        }
        self.state.sharing.parameters = parameters.len();
        let (clauses, body) = (self.contracts(result, Self::expression)?, self.body(result)?);
        for (name, ty) in self.hidden_parameters(self.current, span) {
            parameters.push(Parameter { name, ty: self.written(ty, span), mutable: true });
        }
        let function = self.build.function(self.own_name(), &parameters, written);
        let function = Function { generics, clauses, body: Some(Body::Block(self.build.as_body(body))), ..function };
        self.emit(ItemKind::Function(self.build.one(function)), self.since(start));
        Ok(())
    }

    /// A capital letter that names no type, in the types of the parameters that come next, makes a function generic.
    fn type_variables(&mut self) -> &'a [Name<'a>] {
        let mut names: Vec<Name> = Vec::new();
        for count in (1..).take_while(|&count| !self.ahead(count).is("{") && self.ahead(count).kind != Kind::End) {
            let Token { kind, text, span, .. } = self.ahead(count);
            let is_letter = kind == Kind::Word && matches!(text.as_bytes(), [b'A'..=b'Z']);
            let is_type = is_letter
                && self.ahead(count - 1).is_any(&[":", "<", ",", "(", "->"])
                && !self.ahead(count + 1).is_any(&[":", "."]);
            if is_type && self.find(text).is_none() && names.iter().all(|name| name.text != text) {
                names.push(Name { text, span });
            }
        }
        self.generics = self.build.each(names.iter().map(|name| name.text));
        self.build.all(&names)
    }

    /// The globals that a function or shadow uses and that can change.
    pub(super) fn hidden_parameters(&mut self, user: SymbolId, span: Span) -> Vec<(Name<'a>, Ty<'a>)> {
        let global = |id| {
            let ty = if let Meaning::Variable(ty) = self.meaning(id) { ty } else { Ty::UNKNOWN };
            (id, ty)
        };
        let globals: Vec<_> = self.globals_of(user).into_iter().map(global).collect();
        globals.into_iter().map(|(id, ty)| (Name { text: self.spell(id), span }, ty)).collect()
    }

    pub(super) fn shadow(&mut self, start: Span) -> Parsed<()> {
        let (build, name) = (self.build, self.word()?);
        let subject = Name { text: self.resolve(name).map(|id| self.spell(id))?, ..name };
        let (mut bodies, mut end) = (Vec::new(), None);
        for body in self.state.shadows[&(name.span.file, name.text)].clone() {
            self.at = body;
            let body = self.block()?;
            if !self.is_at_end() && !self.starts_item() {
                return Err(self.expected("the next item"));
            }
            end = end.or(Some(self.since(start)));
            bodies.push((self.voided(body), !std::mem::take(&mut self.state.returned).is_empty()));
        }
        let body = match bodies[..] {
            [(only, _)] => only,
            _ => {
                // A `return` ends only the shadow that it is in.
                let part = |&(body, returns): &(Expr<'a>, bool)| match returns {
                    true => build.apply(build.closure(&[], None, body, body.span), &[], body.span),
                    false => body,
                };
                build.block(&bodies.iter().map(part).map(Statement::Expr).collect::<Vec<_>>(), bodies[0].0.span)
            }
        };
        let globals = self.hidden_parameters(self.current, name.span).into_iter();
        let copies: Vec<_> =
            globals.map(|(name, _)| build.binding(true, name, None, build.name(name.text, name.span))).collect();
        let check = build.check(CheckKind::Shadow, subject, Some(build.as_body(build.preceded(&copies, body))));
        self.emit_check(check, end.unwrap_or(start));
        Ok(())
    }

    /// `fn(x: int) -> int { ... }`.
    pub(super) fn closure(&mut self) -> Parsed<Value<'a>> {
        let (start, outer) = (self.bump().span, self.locals.len());
        let (first_read, global_uses) = (self.state.sharing.reads.len(), self.state.sharing.global_uses);
        let ((mut types, parameters, result), body) = self.scoped(|reader| {
            let signature = reader.signature()?;
            let body = reader.body(signature.2)?;
            match reader.locals[outer..].iter().find(|parameter| parameter.is_variable || parameter.missed.is_some()) {
                Some(changed) => Err(unsupported(changed.name.span, "a closure that changes its argument")),
                None => Ok((signature, body)),
            }
        })?;
        // It would keep the value that the global has now.
        if self.state.sharing.global_uses > global_uses {
            return Err(unsupported(start, "a closure that uses a `mut` global"));
        }
        types.push(result);
        let parameters: Vec<_> = parameters.iter().map(|parameter| (parameter.name, Some(parameter.ty))).collect();
        let expr = self.build.closure(&parameters, Some(self.written(result, start)), body, self.since(start));
        let captured = self.state.sharing.reads[first_read..].iter().filter(|(local, _)| *local < outer);
        Ok(Value {
            expr,
            ty: self.make(Head::Function, &types),
            shares: captured.fold(0, |all, (_, shares)| all | shares),
        })
    }
}
