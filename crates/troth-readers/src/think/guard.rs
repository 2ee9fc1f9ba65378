//! `guard` and `on_fail`.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Think;
use crate::kit::{Kind, Parsed, Reader, Ty, Value, unsupported, with_help};

/// Of a type whose JSON text a guard looks at. A recursive one goes past it.
const MAX_NESTING: usize = 8;

impl<'a> Reader<'a, Think<'a>> {
    /// The question with any clauses that follow: it is asked until its guards hold, or the attempts run out.
    pub(super) fn guarded(&mut self, asked: Value<'a>) -> Parsed<Value<'a>> {
        let (build, (binding, answer)) = (self.build, self.held("answer", asked));
        let start = self.span();
        let has_guard = self.is_at("guard") && self.ahead(1).is("{");
        self.at += if has_guard { 2 } else { 0 };
        let guards = if has_guard {
            self.until("}", |reader| reader.grow().and_then(|()| reader.guard(answer)))?
        } else {
            Vec::new()
        };
        let place = self.since(start);
        let (attempts, fallback) = self.after("on_fail", |reader| reader.on_fail(asked.ty))?.unwrap_or((1, None));
        let Some(holds) = guards.into_iter().reduce(|all, next| self.operated(Operator::And, all, next, place)) else {
            return Ok(asked);
        };
        let span = self.since(asked.span());
        let written = self.source().0[place.range()].split_whitespace().collect::<Vec<_>>().join(" ");
        let fallback =
            fallback.unwrap_or_else(|| self.failure(build.text(format!("the reply does not pass `{written}`")), place));
        if attempts == 1 {
            let chosen = build.conditional(holds.expr, answer.expr, Some(fallback.expr), span);
            return Ok(Value::new(build.preceded(&[binding], chosen), asked.ty));
        }
        let found = Name { text: self.unused("found"), span };
        let (variable, some) = (build.name(found.text, span), Name { text: "Some", span });
        let keep = [
            build.assign(variable, build.call(some.text, &[answer.expr], span), span),
            Expr { kind: ExprKind::Break, span },
        ];
        let attempt = build.preceded(
            &[binding],
            build.conditional(holds.expr, build.block(&keep.map(Statement::Expr), span), None, span),
        );
        let times = build.binary(Operator::Range, build.whole(0, span), build.whole(attempts, span), span);
        let repeat =
            ExprKind::For(build.one(build.binder(Name { text: "_", span })), build.one(times), build.one(attempt));
        let ty = build.ty("Option", &[self.written(asked.ty, span)], span);
        let statements = [
            build.binding(true, found, Some(ty), build.name("None", span)),
            Statement::Expr(Expr { kind: repeat, span }),
        ];
        let kept = Arm {
            pattern: build.variant_pattern(None, some, &[build.binder(found)], span),
            guard: None,
            value: variable,
        };
        Ok(Value::new(
            build.preceded(&statements, build.choice(variable, &[kept, build.last_arm(fallback.expr)], span)),
            asked.ty,
        ))
    }

    /// `: retry(n) then fallback(value)`
    fn on_fail(&mut self, ty: Ty<'a>) -> Parsed<(i64, Option<Value<'a>>)> {
        [":", "retry", "("].iter().try_for_each(|word| self.expect(word).map(drop))?;
        let count = self.take(Kind::Whole, "a number of attempts")?;
        let attempts = count.text.parse().ok().filter(|&attempts| attempts > 0);
        let attempts =
            attempts.ok_or_else(|| Diagnostic::error("invalid-literal", count.span, "expected 1 or more attempts"))?;
        self.expect(")")?;
        let fallback = self.after("then", |reader| {
            let (_, _, value) = (reader.expect("fallback")?, reader.expect("(")?, reader.value_as(ty)?);
            reader.expect(")").map(|_| value)
        })?;
        Ok((attempts, fallback))
    }

    fn guard(&mut self, answer: Value<'a>) -> Parsed<Value<'a>> {
        let (name, _) = (self.word()?, self.expect(":")?);
        let is_field = self.fields(answer.ty).is_some_and(|fields| fields.iter().any(|field| field.0 == name.text));
        let subject = match name.text {
            "length" if is_field => self.field(answer, name, name.span),
            "passes" => {
                let (function, span) =
                    (self.word().and_then(|function| self.resolve(function))?, self.since(name.span));
                return self.call(function, &[answer], span).map(|verdict| self.truthy(verdict));
            }
            "length" | "contains_none" => {
                let text = if answer.ty == Ty::STRING { answer } else { self.json(answer, name.span, 0)? };
                if name.text == "contains_none" {
                    return self.contains_none(text, name.span);
                }
                self.library("len", &[text], name.span)
            }
            _ if [Ty::INT, Ty::FLOAT].contains(&answer.ty) => answer,
            _ if is_field => self.field(answer, name, name.span),
            _ => {
                let error =
                    Diagnostic::error("unknown-name", name.span, format!("there is no guard or field `{}`", name.text));
                return Err(with_help(
                    error,
                    "the guards are `length`, `contains_none`, `passes`, and a range for a number",
                ));
            }
        };
        let (low, _, high) = (self.nested(Self::unary)?, self.expect("..")?, self.nested(Self::unary)?);
        let subject = self.present(subject);
        let common = if [subject.ty, low.ty, high.ty].contains(&Ty::FLOAT) { Ty::FLOAT } else { Ty::UNKNOWN };
        let [subject, low, high] = [subject, low, high].map(|value| self.coerced(value, common).expr);
        Ok(Value::new(self.build.within(subject, low, high, self.since(name.span)), Ty::BOOL))
    }

    fn contains_none(&mut self, text: Value<'a>, start: Span) -> Parsed<Value<'a>> {
        let (build, terms) = (self.build, self.nested(Self::unary)?);
        let span = self.since(start);
        let terms = if terms.ty == Ty::STRING { self.list(&[terms], span) } else { terms };
        let found = build.method(self.reserve("contains"), &[text.expr, build.name("term", span)], span);
        let test = build.closure(&[(Name { text: "term", span }, None)], None, found, span);
        Ok(Value::new(build.not(build.method(self.reserve("any"), &[terms.expr, test], span), span), Ty::BOOL))
    }

    /// The value's JSON text, with no spaces.
    fn json(&mut self, value: Value<'a>, span: Span, depth: usize) -> Parsed<Value<'a>> {
        let build = self.build;
        let text = |text: String| Value::new(build.string(build.text(text), span), Ty::STRING);
        let mut pieces = Vec::new();
        match self.fields(value.ty) {
            _ if depth > MAX_NESTING => return Err(unsupported(span, "a guard on the text of so deep a type")),
            _ if value.ty == Ty::STRING => return self.prelude("json_string", &[value], span),
            Some(fields) => {
                for (index, &(name, _)) in fields.iter().enumerate() {
                    pieces.push(text(format!("{}\"{name}\":", if index == 0 { "{" } else { "," })));
                    pieces.push(self.json(self.field(value, Name { text: name, span }, span), span, depth + 1)?);
                }
                pieces.push(text(if fields.is_empty() { "{}" } else { "}" }.into()));
            }
            None if value.ty.arguments.is_empty() => return self.text_of(value),
            None => {
                let inner = self.each_of(value, |reader, item| reader.json(item, span, depth + 1))?;
                if value.ty.is("Option") {
                    return Ok(self.library("unwrap_or", &[inner, text("null".into())], span));
                }
                pieces =
                    vec![text("[".into()), self.library("join", &[inner, text(",".into())], span), text("]".into())];
            }
        }
        Ok(self.library("join", &[self.list(&pieces, span), text(String::new())], span))
    }
}
