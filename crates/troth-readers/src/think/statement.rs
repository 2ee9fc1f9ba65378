//! Statements and `match`.

use troth_syntax::Diagnostic;
use troth_syntax::tree::*;

use super::Think;
use crate::kit::{Kind, Line, Parsed, Reader, Token, Ty, Value, unsupported};

impl<'a> Reader<'a, Think<'a>> {
    pub(super) fn statement(&mut self) -> Parsed<Line<'a>> {
        let (build, token) = (self.build, self.token());
        let start = token.span;
        Ok(Line::Value(match token.text {
            _ if token.kind != Kind::Word => self.pipeline()?,
            "let" => return self.let_statement().map(Line::Statement),
            "if" => self.nested(Self::conditional)?,
            "try" | "catch" => return Err(unsupported(start, "`try` with `catch`")),
            // A function that ends by printing something gives it.
            "print" => {
                let (_, shown) = (self.bump(), self.pipeline()?);
                self.printed.insert(shown.span());
                shown
            }
            "assert" if self.ahead(1).is(".") => {
                self.at += 2;
                self.expect("semantic")?;
                self.expect("(")?;
                let [subject, criterion] = self.arguments(&[Ty::UNKNOWN, Ty::STRING])?[..] else {
                    return Err(Diagnostic::error(
                        "argument-count",
                        self.since(start),
                        "this takes a value and a criterion",
                    ));
                };
                self.reserve("judge");
                let (kind, span) =
                    (ExprKind::Judge(build.one(subject.expr), build.one(criterion.expr)), self.since(start));
                Value::new(build.assert(Expr { kind, span }, None, span), Ty::UNIT)
            }
            "assert" => self.expect("assert").and_then(|start| self.assertion(start))?,
            "return" => {
                let result = self.state.result.ok_or_else(|| unsupported(start, "`return` outside a function"))?;
                self.bump();
                let value = self.returned(result)?;
                self.state.result = Some(value.map_or(result, |value| self.join(result, value.ty)));
                Value::new(build.leave(value.map(|value| value.expr), self.since(start)), Ty::NEVER)
            }
            _ => self.pipeline()?,
        }))
    }

    fn let_statement(&mut self) -> Parsed<Statement<'a>> {
        self.bump();
        let is_uncertain = self.ahead(1).kind == Kind::Word && self.eat("uncertain");
        let name = self.word()?;
        let declared = self.after(":", Self::ty)?;
        let span = self.since(name.span);
        self.expect("=")?;
        self.state.is_uncertain = is_uncertain && self.is_at_question();
        let declared = declared.map(|ty| if self.state.is_uncertain { self.confident(ty) } else { ty });
        let value = self.value_as(declared.unwrap_or(Ty::UNKNOWN))?;
        let (written, name) =
            (declared.map(|ty| self.written(ty, span)), self.bind(name, declared.unwrap_or(value.ty)).name);
        Ok(self.build.binding(false, name, written, value.expr))
    }

    pub(super) fn choice(&mut self) -> Parsed<Value<'a>> {
        let (start, subject) = (self.bump().span, self.operators()?);
        let (binding, subject) = self.held("subject", subject);
        self.expect("{")?;
        let mut arms = self.until("}", |reader| {
            reader.grow()?;
            let test = (!reader.eat("_")).then(|| reader.test_of(subject)).transpose()?;
            reader.expect("=>")?;
            Ok((test, reader.pipeline()?))
        })?;
        let span = self.since(start);
        let common = if arms.iter().any(|(_, value)| value.ty == Ty::FLOAT) { Ty::FLOAT } else { Ty::UNKNOWN };
        arms.iter_mut().for_each(|(_, value)| *value = self.coerced(*value, common));
        let last = self.failure("no arm of this `match` fits", span);
        let chosen = arms
            .into_iter()
            .rfold(last, |rest, (test, value)| test.map_or(value, |test| self.branches(test, value, Some(rest), span)));
        Ok(Value { expr: self.build.preceded(&[binding], chosen.expr), ..chosen })
    }

    /// A pattern, as the condition that it holds.
    fn test_of(&mut self, subject: Value<'a>) -> Parsed<Value<'a>> {
        let start = self.span();
        if self.eat("{") {
            let tests = self.until("}", |reader| {
                reader.grow()?;
                let (name, owner) = (reader.word()?, reader.present(subject));
                reader.expect(":")?;
                reader.nested(|reader| reader.test_of(reader.field(owner, name, name.span)))
            })?;
            let span = self.since(start);
            let all = tests.into_iter().reduce(|all, next| self.operated(Operator::And, all, next, span));
            return Ok(all.unwrap_or(Value::new(self.build.boolean(true, span), Ty::BOOL)));
        }
        let is_compared = self.token().is_any(&["==", "!=", "<", "<=", ">", ">="]);
        let operator = if is_compared { self.bump() } else { Token { text: "==", ..self.token() } };
        let value = self.unary()?;
        self.mixed(operator, subject, value, self.since(start))
    }
}
