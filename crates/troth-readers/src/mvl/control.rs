//! Blocks, branches and loops.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Mvl;
use crate::kit::{Line, Local, Parsed, Reader, Ty, Value};

impl<'a> Reader<'a, Mvl<'a>> {
    pub(super) fn block(&mut self) -> Parsed<Value<'a>> {
        self.block_of(Self::line)
    }

    /// A last expression is its block's value even when a `;` follows.
    pub(super) fn line(&mut self) -> Parsed<Line<'a>> {
        let line = if self.token().is_any(&["let", "ghost"]) {
            Line::Statement(self.let_statement()?)
        } else {
            Line::Value(self.statement()?)
        };
        while self.eat(";") {}
        Ok(line)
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
        if !self.eat("let") {
            let (condition, then) = (self.expression()?, self.block()?);
            let otherwise = self.otherwise(Self::conditional, Self::block)?;
            return Ok(self.branches(condition, then, otherwise, self.since(start)));
        }
        let ((pattern, subject), then) = self.under(|reader| reader.pattern_of("=", |_, ty| ty), Self::block)?;
        let (then, last) = match self.otherwise(Self::conditional, Self::block)? {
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

    /// The invariants and the body, which asserts them before each turn. The variables from `first` on are the loop's.
    /// Those invariants that name none of them are added to `after`.
    fn loop_body(&mut self, first: usize, after: &mut Vec<Statement<'a>>) -> Parsed<Value<'a>> {
        let mut checks = Vec::new();
        while self.token().is_any(&["invariant", "decreases"]) {
            let (keyword, start, condition) = (self.bump(), self.at, self.expression()?);
            // A `decreases` is only read, since a case that does not end stops at its limit.
            if keyword.is("invariant") {
                let check =
                    Statement::Expr(self.build.assert(condition.expr, Some("the loop's invariant"), condition.span()));
                let is_named = |local: &Local| self.taken_since(start).iter().any(|token| token.is(local.written));
                after.extend((!self.locals[first..].iter().any(is_named)).then_some(check));
                checks.push(check);
            }
        }
        let body = self.block()?;
        Ok(Value::new(self.build.preceded(&checks, self.voided(body)), Ty::UNIT))
    }

    fn for_loop(&mut self) -> Parsed<Value<'a>> {
        let (build, start, first, mut after) = (self.build, self.bump().span, self.locals.len(), Vec::new());
        let ((pattern, items), body) = self.under(
            |reader| reader.pattern_of("in", |reader, ty| reader.base(ty).argument(0)),
            |reader| reader.loop_body(first, &mut after),
        )?;
        Ok(self.looped(ExprKind::For(build.one(pattern), build.one(items.expr), build.one(body.expr)), &after, start))
    }

    fn while_loop(&mut self) -> Parsed<Value<'a>> {
        let (build, start, mut after) = (self.build, self.bump().span, Vec::new());
        let (condition, body) = (self.expression()?, self.loop_body(self.locals.len(), &mut after)?);
        if matches!(condition.expr.kind, ExprKind::Bool(true)) {
            after.clear();
        }
        Ok(self.looped(ExprKind::While(build.one(condition.expr), build.one(body.expr)), &after, start))
    }

    fn looped(&self, kind: ExprKind<'a>, after: &[Statement<'a>], start: Span) -> Value<'a> {
        let whole = Expr { kind, span: self.since(start) };
        let checked = || self.build.block(&[&[Statement::Expr(whole)], after].concat(), whole.span);
        Value::new(if after.is_empty() { whole } else { checked() }, Ty::UNIT)
    }
}
