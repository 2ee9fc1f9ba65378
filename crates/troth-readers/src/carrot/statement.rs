//! Statements, and the values that name stores, integrations and states.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::{Carrot, REFUSED};
use crate::kit::{Head, Kind, Line, Meaning, Parsed, Reader, SymbolId, Ty, Value, refused, unsupported, with_help};

impl<'a> Reader<'a, Carrot<'a>> {
    pub(super) fn statement(&mut self) -> Parsed<Line<'a>> {
        let (build, token) = (self.build, self.token());
        let start = token.span;
        Ok(Line::Value(match token.text {
            _ if token.kind != Kind::Word => self.operators()?,
            _ if self.ahead(1).is_any(&["=", ":"]) => return self.assignment(),
            "if" => self.nested(Self::conditional)?,
            "asserts" => self.expect("asserts").and_then(|start| self.assertion(start))?,
            "given" if !self.is_last_line() => return Ok(Line::Statement(Statement::Expr(self.given()?.expr))),
            "mocks" => {
                self.bump();
                let (function, types) = self.operation_of_integration()?;
                self.expect("->")?;
                let reply = self.value_as(types.last().copied().unwrap_or(Ty::UNKNOWN))?;
                self.directive(Directive::Mock(function, reply.expr), Ty::UNIT, start)
            }
            "return" => {
                self.bump();
                let value = self.returned(self.state.body.result.unwrap_or(Ty::UNIT))?;
                Value::new(build.leave(value.map(|value| value.expr), self.since(start)), Ty::NEVER)
            }
            "store" if self.is_at_update()? => self.update()?,
            _ => {
                let value = self.operators()?;
                if self.is_at("=") {
                    let error = unsupported(self.since(start), "a change to a part of a variable");
                    return Err(with_help(error, "change a stored row with `store.Name(key).field = value`"));
                }
                value
            }
        }))
    }

    /// Where the statement that comes next ends, or its first `=`.
    fn line_end(&mut self) -> Parsed<usize> {
        let start = self.at;
        self.bump();
        self.skip_until(|reader| reader.token().starts_line || reader.token().is_any(&["=", "}", ";"]))?;
        Ok(std::mem::replace(&mut self.at, start) - start)
    }

    fn is_at_update(&mut self) -> Parsed<bool> {
        self.line_end().map(|end| self.ahead(end).is("="))
    }

    fn is_last_line(&mut self) -> bool {
        self.line_end().is_ok_and(|end| self.ahead(end).is("}"))
    }

    /// The first assignment to a name declares it.
    fn assignment(&mut self) -> Parsed<Line<'a>> {
        let (build, name, declared) = (self.build, self.word()?, self.after(":", Self::ty)?);
        let (span, _) = (self.since(name.span), self.expect("=")?);
        if let Some(local) = self.local(name.text).filter(|_| declared.is_none()) {
            let (place, value) = (build.name(local.name.text, span), self.value_as(local.ty)?);
            self.change(&place);
            return Ok(Line::Value(Value::new(build.assign(place, value.expr, self.since(span)), Ty::UNIT)));
        }
        let (value, is_variable) = (self.value_as(declared.unwrap_or(Ty::UNKNOWN))?, self.is_changed(name.span));
        let written = declared.map(|ty| self.written(ty, span));
        let local = self.bind(name, declared.unwrap_or(value.ty));
        local.is_variable = is_variable;
        Ok(Line::Statement(build.binding(is_variable, local.name, written, value.expr)))
    }

    /// `store.Name(key)`: the store, what Troth calls it, and the key.
    fn keyed(&mut self) -> Parsed<(SymbolId, Expr<'a>, Expr<'a>)> {
        let (store, name) = self.qualified("store")?;
        if self.is_at(".") {
            return Err(unsupported(self.ahead(1).span, format_args!("`{}` of a store", self.ahead(1).text)));
        }
        let (model, row) = self.model_of(store);
        let ty = self.state.keys.get(&model).map_or(Ty::UNKNOWN, |key| self.field_type(row, key.text));
        let (_, key, _) = (self.expect("(")?, self.value_as(ty)?, self.expect(")")?);
        self.state.body.reaches_out = true;
        Ok((store, self.build.name(name.text, name.span), key.expr))
    }

    /// `store.Name(key).field = value`
    fn update(&mut self) -> Parsed<Value<'a>> {
        let (build, start, (store, rows, key)) = (self.build, self.span(), self.keyed()?);
        let row = Name { text: self.unused("row"), span: self.since(start) };
        let whole = Value::new(build.name(row.text, row.span), self.model_of(store).1);
        self.expect(".")?;
        let fields = self.joined(".", |reader| reader.grow().and_then(|()| reader.word()))?;
        let place = fields.into_iter().fold(whole, |owner, name| self.field(owner, name, start.to(name.span)));
        let (_, value) = (self.expect("=")?, self.value_as(place.ty)?);
        let span = self.since(start);
        self.state.body.changed_stores.push((store, rows.span));
        // The value comes first, since working it out may change the row.
        let (binding, value) = self.held("changed", value);
        let binding = match binding {
            Statement::Let(&binding) if place.ty != Ty::UNKNOWN => {
                Statement::Let(build.one(Let { ty: Some(self.written(place.ty, span)), ..binding }))
            }
            untyped => untyped,
        };
        let statements = [
            binding,
            build.binding(true, row, None, build.index(rows, key, row.span)),
            Statement::Expr(build.assign(place.expr, value.expr, span)),
        ];
        Ok(Value::new(build.preceded(&statements, build.method("update", &[rows, whole.expr], span)), Ty::UNIT))
    }

    fn directive(&self, directive: Directive<'a>, ty: Ty<'a>, start: Span) -> Value<'a> {
        Value::new(Expr { kind: ExprKind::Directive(self.build.one(directive)), span: self.since(start) }, ty)
    }

    fn given(&mut self) -> Parsed<Value<'a>> {
        let (build, start, (store, name)) = (self.build, self.bump().span, self.qualified("store")?);
        let (model, row) = self.model_of(store);
        let mut given = self.members(row)?;
        let span = self.since(start);
        // Rows with no key must not replace each other.
        if let Some(&key) =
            self.state.keys.get(&model).filter(|key| given.iter().all(|(name, _)| name.text != key.text))
        {
            let (ty, count) = (self.field_type(row, key.text), self.state.body.keyless);
            let expr = if ty == Ty::STRING {
                build.string(build.text(count.to_string()), span)
            } else {
                build.whole(count, span)
            };
            given.extend((count > 0).then_some((Name { span, ..key }, Value::new(expr, ty))));
            self.state.body.keyless += 1;
        }
        let ExprKind::Record(record) = self.completed(model, given, span)?.expr.kind else {
            unreachable!("it builds a record")
        };
        Ok(self.directive(Directive::Given(Record { name, ..*record }), row, start))
    }

    /// `integration.Service.Method`, and the types of its parameters and then of its result.
    fn operation_of_integration(&mut self) -> Parsed<(Resource<'a>, &'a [Ty<'a>])> {
        let ((id, name), _, member) = (self.qualified("integration")?, self.expect(".")?, self.word()?);
        self.state.body.reaches_out = true;
        Ok((
            Resource { name, member: Some(member) },
            self.field_type(Ty::plain(Head::Declared(id)), member.text).arguments,
        ))
    }

    fn use_of_integration(&mut self) -> Parsed<Value<'a>> {
        let (build, (Resource { name, member }, types)) = (self.build, self.operation_of_integration()?);
        let (owner, member) = (build.name(name.text, name.span), member.unwrap_or(name));
        let (&result, parameters) = types.split_last().unwrap_or((&Ty::UNKNOWN, &[]));
        let (method, receiver, ty) = match self.after(".", |reader| reader.expect("wasCalledWith"))? {
            Some(_) => ("called_with", build.field(owner, member, name.span.to(member.span)), Ty::BOOL),
            None => (member.text, owner, result),
        };
        self.expect("(")?;
        let arguments = self.arguments(parameters)?.into_iter().map(|argument| argument.expr);
        Ok(Value::new(
            build.method(method, build.each([receiver].into_iter().chain(arguments)), self.since(name.span)),
            ty,
        ))
    }

    pub(super) fn operand(&mut self) -> Parsed<Option<Value<'a>>> {
        let (build, token) = (self.build, self.token());
        let start = token.span;
        if self.eat("@") {
            let (_, prompt, _) = (self.expect("(")?, self.take(Kind::Text, "a prompt, in quotes")?, self.expect(")")?);
            return Ok(Some(self.hole(prompt.text, self.since(start))));
        }
        Ok(Some(match token.text {
            "true" | "false" | "null" => return Ok(None),
            word if token.kind != Kind::Word || self.local(word).is_some() => return Ok(None),
            "given" => self.given()?,
            "integration" => self.use_of_integration()?,
            "store" => {
                let (store, rows, key) = self.keyed()?;
                let (row, span) = (self.model_of(store).1, self.since(start));
                self.state.body.read_stores.push(store);
                match self.token().is_any(&["==", "!="]) && self.ahead(1).is("null") {
                    true => Value::new(build.method("get", &[rows, key], span), self.optional(row)),
                    false => Value::new(build.index(rows, key, span), row),
                }
            }
            word if REFUSED.contains(&word) => return Err(refused(token.name())),
            word => match self.find(word).map(|id| (id, self.meaning(id))) {
                None => self.state_of_flow()?,
                Some((id, Meaning::Enum(_))) if self.ahead(1).is(".") => {
                    self.at += 2;
                    let case = self.word().and_then(|name| self.case(Ty::plain(Head::Declared(id)), name))?;
                    self.variant(id, case, &[], self.since(start))
                }
                Some((_, meaning)) => {
                    self.state.body.reaches_out |= matches!(meaning, Meaning::Function(_));
                    return Ok(None);
                }
            },
        }))
    }

    /// Where several flows have it, the type that is expected settles which.
    fn state_of_flow(&mut self) -> Parsed<Value<'a>> {
        let name = self.word()?;
        let has_it =
            |&id: &SymbolId| self.cases(Ty::plain(Head::Declared(id))).iter().any(|case| case.name == name.text);
        let flows: Vec<_> = self.visible_types().filter(has_it).collect();
        let Some(&flow) = flows.first() else { return Err(self.unbound(name)) };
        flows.into_iter().for_each(|flow| _ = self.spell(flow));
        Ok(Value::new(self.build.name(self.build.identifier(name.text), name.span), Ty::plain(Head::Declared(flow))))
    }

    fn unbound(&self, name: Name<'a>) -> Diagnostic {
        let error = self.unknown(name);
        if self.state.body.result.is_some() || !self.is_at(".") {
            return error;
        }
        with_help(error, format!("bind the row where it is given: `{} = given store.Name {{ ... }}`", name.text))
    }
}
