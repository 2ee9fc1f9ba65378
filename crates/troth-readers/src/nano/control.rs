//! Statements, branches and loops.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::{Nano, OUTSIDE};
use crate::kit::{
    Build, Head, Kind, Line, Local, Meaning, Parsed, Reader, Ty, Value, refused, shared_change, unsupported,
};

impl<'a> Reader<'a, Nano<'a>> {
    pub(super) fn block(&mut self) -> Parsed<Value<'a>> {
        self.perhaps(|reader| {
            reader.block_of(|reader| match reader.eat("let") {
                true => reader.let_statement().map(Line::Statement),
                false => reader.statement().map(Line::Value),
            })
        })
    }

    /// Whether a call of this built-in comes next, and not of a function that has taken its name.
    fn is_at_call_of(&self, built_in: &str) -> bool {
        self.is_at("(") && self.ahead(1).is(built_in) && self.find_declared(built_in).is_none()
    }

    fn let_statement(&mut self) -> Parsed<Statement<'a>> {
        let (build, is_mutable, start) = (self.build, self.eat("mut"), self.span());
        let parts = self.after("(", |reader| reader.separated(")", Self::word))?;
        let names = parts.clone().map_or_else(|| self.word().map(|name| vec![name]), Ok)?;
        let (span, declared) = (self.since(start), self.after(":", Self::annotation)?);
        self.expect("=")?;
        let value = self.expression()?;
        let ty = declared.map_or(value.ty, |(ty, _)| ty);
        let mutable = is_mutable || names.iter().any(|name| self.is_changed(name.span));
        let shares = value.shares | self.new_storage(ty);
        let binders = build.each(names.iter().enumerate().map(|(index, &name)| {
            let own =
                self.sharing(Value { ty: if parts.is_some() { ty.argument(index) } else { ty }, ..value }, shares);
            let local = self.bind(name, own.ty);
            (local.is_variable, local.shares) = (mutable, own.shares);
            build.binder(local.name)
        }));
        let pattern = if parts.is_some() { Pattern { kind: PatternKind::Tuple(binders), span } } else { binders[0] };
        let value = declared.map_or(value.expr, |_| self.fitted(value, ty));
        Ok(Statement::Let(build.one(Let { mutable, pattern, ty: declared.map(|(_, written)| written), value })))
    }

    fn statement(&mut self) -> Parsed<Value<'a>> {
        let (build, token) = (self.build, self.token());
        let simple = |kind, ty| Value::new(Expr { kind, span: token.span }, ty);
        Ok(match token.text {
            _ if token.kind != Kind::Word && token.kind != Kind::Symbol => self.expression()?,
            "set" => self.assignment()?,
            "if" => self.conditional()?,
            "match" => self.match_statement()?,
            "while" => self.repeatedly(Self::while_loop)?,
            "for" => self.for_loop()?,
            "return" => self.return_statement()?,
            "{" => self.block()?,
            "break" | "continue" => {
                self.bump();
                self.note_jump();
                simple(if token.is("break") { ExprKind::Break } else { ExprKind::Continue }, Ty::NEVER)
            }
            "assert" => {
                let (_, condition) = (self.bump(), self.expression()?);
                Value::new(build.assert(condition.expr, None, self.since(token.span)), Ty::UNIT)
            }
            "print" | "println" => {
                let (_, shown) = (self.bump(), self.expression()?);
                self.printed(shown, self.since(token.span))
            }
            "(" if self.is_at_call_of("array_push") => self.push_in_place()?,
            word if OUTSIDE.contains(&word) => return Err(refused(token.name())),
            _ => self.expression()?,
        })
    }

    fn assignment(&mut self) -> Parsed<Value<'a>> {
        let (start, name) = (self.bump().span, self.word()?);
        let is_of_itself = self.ahead(2).is(name.text) && !self.ahead(3).is(".");
        if is_of_itself && self.is_at_call_of("array_push") {
            return self.push_in_place();
        }
        if is_of_itself && self.is_at_call_of("array_remove_at") {
            return self.expression();
        }
        let value = self.expression()?;
        let (local, span) = (self.locals.iter().rposition(|local| local.written == name.text), self.since(start));
        let place = match local {
            Some(index) if index >= self.state.sharing.parameters => {
                let local = &mut self.locals[index];
                local.missed = None;
                Value::new(self.build.name(local.name.text, name.span), local.ty)
            }
            None if let id = self.resolve(name)?
                && matches!(self.meaning(id), Meaning::Variable(_)) =>
            {
                self.global_value(id, name.span)?
            }
            _ => {
                return Err(Diagnostic::error(
                    "not-assignable",
                    name.span,
                    format!("`{}` is not declared with `let mut`", name.text),
                ));
            }
        };
        self.change(&place.expr);
        self.store(&place.expr, value, span);
        Ok(Value::new(self.build.assign(place.expr, self.fitted(value, place.ty), span), Ty::UNIT))
    }

    fn return_statement(&mut self) -> Parsed<Value<'a>> {
        let (build, start) = (self.build, self.bump().span);
        let value = (!self.token().is_any(&["}", ","])).then(|| self.expression()).transpose()?;
        let (span, result) = (self.since(start), self.state.result);
        self.state.returned.push(value.unwrap_or(self.unit(span)));
        value.inspect(|value| self.note_returned(*value));
        let expr = match (value, result) {
            (Some(value), None) => build.preceded(&[self.discarded(value)], build.leave(None, span)),
            _ => build.leave(value.zip(result).map(|(value, ty)| self.fitted(value, ty)), span),
        };
        Ok(Value::new(expr, Ty::NEVER))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Value<'a>> {
        let (start, condition, then) = (self.bump().span, self.expression()?, self.block()?);
        let otherwise = self.otherwise(Self::conditional, Self::block)?;
        let otherwise = otherwise.filter(|last| !matches!(last.expr.kind, ExprKind::Block([])));
        Ok(self.branches(condition, then, otherwise, self.since(start)))
    }

    /// The arms of a `cond`.
    pub(super) fn alternatives(&mut self) -> Parsed<Value<'a>> {
        let start = self.span();
        if !self.eat("(") {
            return Ok(self.failure("no arm of the `cond` holds", start));
        }
        let condition = (!self.eat("else")).then(|| self.expression()).transpose()?;
        let (value, _) = (self.expression()?, self.expect(")")?);
        let Some(condition) = condition else { return Ok(value) };
        let rest = self.nested(Self::alternatives)?;
        Ok(self.branches(condition, value, Some(rest), self.since(start)))
    }

    fn while_loop(&mut self) -> Parsed<Value<'a>> {
        let (build, start, condition, body) = (self.build, self.bump().span, self.expression()?, self.block()?);
        let kind = ExprKind::While(build.one(condition.expr), build.one(self.voided(body)));
        Ok(Value::new(Expr { kind, span: self.since(start) }, Ty::UNIT))
    }

    fn for_loop(&mut self) -> Parsed<Value<'a>> {
        let (build, start, name, _, items) =
            (self.build, self.bump().span, self.word()?, self.expect("in")?, self.expression()?);
        let item = self.sharing(Value { ty: items.ty.argument(0), ..items }, items.shares);
        let (name, body) = self.scoped(|reader| {
            // The loop itself goes on reading the array.
            let array = reader.locals.len();
            reader.bind_as(Name { text: "", ..name }, "", items.ty).shares = items.shares;
            let head = |reader: &mut Self| {
                let shares = item.shares | reader.new_storage(item.ty);
                let local = reader.bind(name, item.ty);
                local.shares = shares;
                Ok(local.name)
            };
            let read = reader.repeatedly(|reader| reader.under(head, Self::block))?;
            match reader.locals[array].missed {
                Some(change) => Err(shared_change(&reader.source().0[items.span().range()], items.span(), change)),
                None => Ok(read),
            }
        })?;
        let kind = ExprKind::For(build.one(build.binder(name)), build.one(items.expr), build.one(self.voided(body)));
        Ok(Value::new(Expr { kind, span: self.since(start) }, Ty::UNIT))
    }

    /// Where a `match` is a value, a `return` in an arm gives that value.
    pub(super) fn match_value(&mut self) -> Parsed<Value<'a>> {
        let (is_returned, earlier) = (self.previous().is("return"), self.state.returned.len());
        let whole = self.match_statement()?;
        if is_returned && self.state.result.is_some() && !self.token().is_arithmetic() {
            return Ok(whole);
        }
        let (mut given, mut count) = (self.state.returned.split_off(earlier), 0);
        let expr = without_returns(self.build, whole.expr, &mut count);
        if count < given.len() {
            return Err(unsupported(
                whole.span(),
                "a `return` from the middle of an arm, in a `match` that is a value,",
            ));
        }
        given.extend(Some(whole).filter(|whole| whole.ty != Ty::UNIT || given.is_empty()));
        Ok(self.merged(expr, &given))
    }

    fn match_statement(&mut self) -> Parsed<Value<'a>> {
        let (start, subject, _) = (self.bump().span, self.expression()?, self.expect("{")?);
        let mut missing: Vec<_> = self.cases(subject.ty).iter().map(|case| case.name).collect();
        missing.extend(missing.is_empty().then_some("_"));
        let (mut arms, mut values) = (Vec::new(), Vec::new());
        self.until("}", |reader| {
            let mut named = Vec::new();
            let head = |reader: &mut Self| {
                let alternatives = reader.joined("|", |reader| reader.arm_pattern(subject, &mut named))?;
                Ok((alternatives, reader.after("if", Self::expression)?, reader.expect("=>")?))
            };
            let ((alternatives, guard, _), value) = reader.under(head, Self::statement)?;
            let span = alternatives[0].span.to(alternatives[alternatives.len() - 1].span);
            let pattern = match alternatives[..] {
                [only] => only,
                _ => Pattern { kind: PatternKind::Or(reader.build.all(&alternatives)), span },
            };
            // NanoLang's files often end a whole `match` with `_`, which Troth would warn of.
            if !missing.is_empty() {
                arms.push(Arm { pattern, guard: guard.map(|guard| guard.expr), value: value.expr });
                values.push(value);
            }
            missing.retain(|name| guard.is_some() || !named.contains(name) && !named.contains(&"_"));
            Ok(())
        })?;
        let span = self.since(start);
        if !missing.is_empty() {
            let (end, is_statement) = (self.previous().span, values.iter().all(|value| value.ty.has_no_value()));
            let last = if is_statement { self.unit(end) } else { self.failure("no arm matches", end) };
            arms.push(self.build.last_arm(values.push_mut(last).expr));
        }
        Ok(self.merged(self.build.choice(subject.expr, &arms, span), &values))
    }

    /// In `Box(b)`, `b` is a variable for each of the variant's fields.
    fn arm_pattern(&mut self, subject: Value<'a>, named: &mut Vec<&'a str>) -> Parsed<Pattern<'a>> {
        let (build, start) = (self.build, self.span());
        if let Some(literal) = self.literal() {
            return Ok(Pattern { kind: PatternKind::Literal(build.one(literal.bare())), span: start });
        }
        let name = self.joined(".", Self::word)?.pop().unwrap_or(self.previous().name());
        named.push(name.text);
        if name.text == "_" {
            return Ok(build.binder(name));
        }
        let (ty, binder) = (self.base(subject.ty), self.after("(", |reader| reader.separated(")", Self::word))?);
        let (case, binder) =
            (self.case(ty, name)?, binder.and_then(|names| names.first().copied()).filter(|it| it.text != "_"));
        let mut values = vec![build.binder(Name { text: "_", ..name }); case.parts.len()];
        if let Some(binder) = binder {
            let parts = build.each(case.parts.iter().zip(0..).map(|(&(field, declared), index)| {
                // Each has a place of its own, by which a change to it is known.
                let span = Span { end: binder.span.end + index, ..binder.span };
                let span = if self.source().0.is_char_boundary(span.end as usize) { span } else { binder.span };
                let part = self.sharing(Value { ty: self.within(ty, declared), ..subject }, subject.shares);
                let (text, shares) =
                    (self.unused(build.text(format!("{}_{field}", binder.text))), self.new_storage(part.ty));
                let local = self.bind_as(Name { text, span }, text, part.ty);
                local.shares = part.shares | shares;
                Local { written: field, ..*local }
            }));
            values = parts.iter().map(|part| build.binder(part.name)).collect();
            self.bind(binder, Ty::UNIT).parts = Some(parts);
        }
        let owner = if let Head::Declared(id) = ty.head { Some(self.spell(id)) } else { None };
        Ok(build.variant_pattern(owner, Name { text: build.identifier(name.text), ..name }, &values, self.since(start)))
    }

    /// `value?`: the field of its `Ok`, or else a `return` of its `Err`.
    pub(super) fn propagated(&mut self, value: Value<'a>, span: Span) -> Parsed<Value<'a>> {
        let (build, name) = (self.build, |text| Name { text, span });
        let (ty, result) = (self.base(value.ty), self.state.result.unwrap_or(Ty::UNIT));
        let (ok, failed) = (self.case(ty, name("Ok"))?, self.case(ty, name("Err"))?);
        let (Head::Declared(outer), &[(_, inside)], [_]) = (result.head, ok.parts, failed.parts) else {
            return Err(unsupported(
                span,
                "`?` here, where `Ok` and `Err` do not have one field each or no union is returned,",
            ));
        };
        let (error, failed) = (Value::new(build.name("error", span), Ty::UNKNOWN), self.case(result, name("Err"))?);
        let leave = build.leave(Some(self.variant(outer, failed, &[error], span).expr), span);
        let arm = |variant, binder, value| Arm {
            pattern: build.variant_pattern(None, name(variant), &[build.binder(name(binder))], span),
            guard: None,
            value,
        };
        let expr = build.choice(
            value.expr,
            &[arm("Ok", "value", build.name("value", span)), arm("Err", "error", leave)],
            span,
        );
        self.note_returned(value);
        Ok(self.sharing(Value::new(expr, self.within(ty, inside)), value.shares))
    }
}

/// Turns each `return` that ends a branch into that branch's value, and counts them.
fn without_returns<'a>(build: Build<'a>, expr: Expr<'a>, count: &mut usize) -> Expr<'a> {
    let mut branch = |expr: &Expr<'a>| without_returns(build, *expr, count);
    match expr.kind {
        ExprKind::Block([earlier @ .., Statement::Expr(last)]) => {
            build.block(&[earlier, &[Statement::Expr(branch(last))]].concat(), expr.span)
        }
        ExprKind::If(condition, then, Some(otherwise)) => {
            build.conditional(*condition, branch(then), Some(branch(otherwise)), expr.span)
        }
        ExprKind::Match(subject, arms) => build.choice(
            *subject,
            build.each(arms.iter().map(|arm| Arm { value: branch(&arm.value), ..*arm })),
            expr.span,
        ),
        ExprKind::Return(Some(value)) => {
            *count += 1;
            *value
        }
        _ => expr,
    }
}
