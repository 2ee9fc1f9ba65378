//! Blocks, branches and loops.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Mvl;
use crate::kit::{Parsed, Reader, Ty, Value};

impl<'a> Reader<'a, Mvl<'a>> {
    pub(super) fn block(&mut self) -> Parsed<Value<'a>> {
        let start = self.expect("{")?;
        let (mut statements, last) = self.scoped(|reader| reader.statements(|_| false))?;
        self.expect("}")?;
        statements.extend(last.map(|last| Statement::Expr(last.expr)));
        Ok(Value::new(self.build.block(&statements, self.since(start)), last.map_or(Ty::UNIT, |last| last.ty)))
    }

    /// Up to a `}`. A last expression comes apart, since it is the value even when a `;` follows.
    pub(super) fn statements(&mut self, stops: fn(&Self) -> bool) -> Parsed<(Vec<Statement<'a>>, Option<Value<'a>>)> {
        let (mut statements, mut last) = (Vec::new(), None);
        while !self.is_at("}") && !stops(self) {
            statements.extend(last.take().map(|value| self.discarded(value)));
            if self.is_at("let") || self.is_at("ghost") {
                statements.push(self.let_statement()?);
            } else {
                last = Some(self.statement()?);
            }
            while self.eat(";") {}
        }
        Ok((statements, last))
    }

    fn let_statement(&mut self) -> Parsed<Statement<'a>> {
        self.eat("ghost");
        self.expect("let")?;
        // The pattern is read last, when the value's type is known and its names are no longer needed.
        let pattern_at = self.at;
        self.skip_until(|reader| reader.token().is_any(&[":", "=", ";"]))?;
        let mut mutable = false;
        let declared = self.after(":", |reader| {
            mutable = reader.capabilities();
            reader.refined_type(None)
        })?;
        self.expect("=")?;
        let value = self.expression()?;
        let (end, first) = (std::mem::replace(&mut self.at, pattern_at), self.locals.len());
        let pattern = self.pattern(declared.map_or(value.ty, |(ty, _)| ty))?;
        if !self.token().is_any(&[":", "="]) {
            return Err(self.expected("`:` and a type"));
        }
        self.at = end;
        mutable |= self.locals[first..].iter().any(|local| self.is_changed(local.name.span));
        self.locals[first..].iter_mut().for_each(|local| local.is_variable = mutable);
        let value = declared.map_or(value.expr, |(ty, _)| self.fitted(value, ty));
        Ok(Statement::Let(self.build.one(Let { mutable, pattern, ty: declared.map(|(_, written)| written), value })))
    }

    pub(super) fn statement(&mut self) -> Parsed<Value<'a>> {
        let start = self.span();
        match self.token() {
            // What follows their braces starts the next statement.
            token if token.is("if") => return self.nested(Self::conditional),
            token if token.is("match") => return self.nested(Self::match_expression),
            token if token.is("for") => return self.for_loop(),
            token if token.is("while") => return self.while_loop(),
            token if token.is("return") => return self.return_statement(),
            _ => {}
        }
        let place = self.expression()?;
        let Some(value) = self.after("=", Self::expression)? else { return Ok(place) };
        if !self.change(&place.expr) {
            return Err(Diagnostic::error(
                "not-assignable",
                place.span(),
                "only a variable or one of its fields can change",
            ));
        }
        Ok(Value::new(self.build.assign(place.expr, self.fitted(value, place.ty), self.since(start)), Ty::UNIT))
    }

    fn return_statement(&mut self) -> Parsed<Value<'a>> {
        let (build, start) = (self.build, self.bump().span);
        let value = (!self.token().is_any(&[";", "}", ","])).then(|| self.expression()).transpose()?;
        let span = self.since(start);
        let expr = match value {
            Some(verdict) if self.state.returns_verdict => {
                build.preceded(&[Statement::Expr(self.asserted(verdict.expr))], build.leave(None, span))
            }
            _ => build.leave(value.map(|value| value.expr), span),
        };
        Ok(Value::new(expr, Ty::NEVER))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Value<'a>> {
        let start = self.bump().span;
        let otherwise = |reader: &mut Self| {
            reader.after(
                "else",
                |reader| if reader.is_at("if") { reader.nested(Self::conditional) } else { reader.block() },
            )
        };
        if !self.eat("let") {
            let (condition, then) = (self.expression()?, self.block()?);
            let otherwise = otherwise(self)?;
            return Ok(self.branches(condition, then, otherwise, self.since(start)));
        }
        let ((pattern, subject), then) = self.under(|reader| reader.pattern_of("=", |_, ty| ty), Self::block)?;
        let (then, last) = match otherwise(self)? {
            Some(last) => (then, last),
            None => (Value::new(self.voided(then), Ty::UNIT), self.unit(self.previous().span)),
        };
        let arms = [Arm { pattern, guard: None, value: then.expr }, self.build.last_arm(last.expr)];
        Ok(self.merged(self.build.choice(subject.expr, &arms, self.since(start)), &[then, last]))
    }

    /// A pattern, a separator and the value whose type gives the pattern's.
    fn pattern_of(&mut self, separator: &str, part: fn(&Self, Ty<'a>) -> Ty<'a>) -> Parsed<(Pattern<'a>, Value<'a>)> {
        let pattern_at = self.at;
        self.skip_until(|reader| reader.is_at(separator))?;
        self.expect(separator)?;
        let value = self.expression()?;
        let end = std::mem::replace(&mut self.at, pattern_at);
        let pattern = self.pattern(part(self, value.ty))?;
        self.expect(separator)?;
        self.at = end;
        Ok((pattern, value))
    }

    pub(super) fn match_expression(&mut self) -> Parsed<Value<'a>> {
        let (start, subject) = (self.bump().span, self.expression()?);
        self.expect("{")?;
        let arms = self.until("}", |reader| {
            let head = |reader: &mut Self| Ok((reader.pattern(subject.ty)?, reader.after("if", Self::expression)?));
            let ((pattern, guard), value) = reader.under(head, |reader| {
                reader.expect("=>")?;
                if reader.is_at("{") { reader.braces() } else { reader.statement() }
            })?;
            reader.eat(";");
            Ok((Arm { pattern, guard: guard.map(|guard| guard.expr), value: value.expr }, value))
        })?;
        let (arms, values): (Vec<_>, Vec<_>) = arms.into_iter().unzip();
        Ok(self.merged(self.build.choice(subject.expr, &arms, self.since(start)), &values))
    }

    /// Each as an assertion. A `decreases` is only read, since a case that does not end stops at its limit.
    fn invariants(&mut self) -> Parsed<Vec<Statement<'a>>> {
        let mut checks = Vec::new();
        while self.token().is_any(&["invariant", "decreases"]) {
            let (is_invariant, condition) = (self.bump().is("invariant"), self.expression()?);
            let check = self.build.assert(condition.expr, Some("the loop's invariant"), condition.span());
            checks.extend(is_invariant.then_some(Statement::Expr(check)));
        }
        Ok(checks)
    }

    fn loop_body(&mut self, invariants: &[Statement<'a>]) -> Parsed<Value<'a>> {
        let body = self.block()?;
        Ok(Value::new(self.build.preceded(invariants, self.voided(body)), Ty::UNIT))
    }

    fn for_loop(&mut self) -> Parsed<Value<'a>> {
        let (build, start) = (self.build, self.bump().span);
        let ((pattern, items), body) = self.under(
            |reader| reader.pattern_of("in", |reader, ty| reader.base(ty).argument(0)),
            |reader| reader.invariants().and_then(|invariants| reader.loop_body(&invariants)),
        )?;
        Ok(looped(ExprKind::For(build.one(pattern), build.one(items.expr), build.one(body.expr)), self.since(start)))
    }

    fn while_loop(&mut self) -> Parsed<Value<'a>> {
        let (build, start) = (self.build, self.bump().span);
        let (condition, invariants) = (self.expression()?, self.invariants()?);
        let body = self.loop_body(&invariants)?;
        let whole = looped(ExprKind::While(build.one(condition.expr), build.one(body.expr)), self.since(start));
        if invariants.is_empty() || matches!(condition.expr.kind, ExprKind::Bool(true)) {
            return Ok(whole);
        }
        Ok(Value::new(build.block(&[&[Statement::Expr(whole.expr)], &invariants[..]].concat(), whole.span()), Ty::UNIT))
    }
}

fn looped(kind: ExprKind, span: Span) -> Value {
    Value::new(Expr { kind, span }, Ty::UNIT)
}
