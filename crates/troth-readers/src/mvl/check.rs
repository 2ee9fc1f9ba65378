//! `test fn`, `property fn`, `scenario fn` and `fuzz fn`.

use troth_syntax::Span;
use troth_syntax::tree::*;

use super::Mvl;
use crate::kit::{Head, Kind, Parsed, Reader, Ty, Value, unsupported, with_help};

pub(super) const FUZZ_INPUT: Ty = Ty::plain(Head::Built("FuzzInput"));

impl<'a> Reader<'a, Mvl<'a>> {
    pub(super) fn check(&mut self, kind: &str, start: Span) -> Parsed<()> {
        let (build, name) = (self.build, self.word()?);
        self.expect("(")?;
        self.separated(")", |reader| match kind {
            "fuzz" if reader.ahead(2).is("FuzzInput") => {
                let name = reader.word()?;
                reader.at += 2;
                reader.bind(name, FUZZ_INPUT);
                Ok(())
            }
            "fuzz" | "property" => reader.generated_parameter(),
            _ => Err(reader.expected("`)`")),
        })?;
        self.expect("->")?;
        let (place, result) = (self.span(), self.ty()?);
        let result = self.base(result);
        self.effects()?;
        if kind == "scenario" && !result.has_no_value() {
            return Err(unsupported(place, "a scenario that returns a value"));
        }
        if !result.has_no_value() && !["Bool", "Result", "Option"].iter().any(|verdict| result.is(verdict)) {
            let error = unsupported(place, "a check that returns this type");
            return Err(with_help(error, "nothing would look at the value; assert something of it, and return `Unit`"));
        }
        self.state.returns_verdict = result == Ty::BOOL;
        let check = match kind {
            "scenario" => self.scenario(name)?,
            _ => {
                self.state.forall_at = (kind == "property").then(|| self.last_forall()).flatten();
                let (copies, body) = (self.copies(0), self.block()?);
                let body = build.preceded(&copies, self.verdict(body, result));
                let kind = match kind {
                    _ if self.state.generated.is_empty() => CheckKind::Test,
                    "fuzz" => CheckKind::Fuzz,
                    _ => CheckKind::Property,
                };
                Check {
                    parameters: build.all(&self.state.generated),
                    ..build.check(kind, name, Some(build.as_body(body)))
                }
            }
        };
        self.emit_check(check, self.since(start));
        Ok(())
    }

    /// The body of a check that gives a value must give `true`, or an `Ok` or `Some` of anything but `false`.
    fn verdict(&mut self, body: Value<'a>, result: Ty<'a>) -> Expr<'a> {
        let (build, span) = (self.build, body.span());
        if !result.is("Result") && !result.is("Option") {
            return if result == Ty::BOOL { self.asserted(body.expr) } else { self.voided(body) };
        }
        let given = self.enclosed(body, result);
        let holds = if self.base(result.argument(0)) == Ty::BOOL {
            self.library("unwrap_or", &[given, Value::new(build.boolean(false, span), Ty::BOOL)], span)
        } else {
            self.library(if result.is("Result") { "is_ok" } else { "is_some" }, &[given], span)
        };
        build.assert(holds.expr, None, span)
    }

    /// Asserts a block's value where it is written, so that a failure shows its parts.
    pub(super) fn asserted(&self, verdict: Expr<'a>) -> Expr<'a> {
        match verdict.kind {
            ExprKind::Block([earlier @ .., Statement::Expr(last)]) => {
                self.build.block(&[earlier, &[Statement::Expr(self.asserted(*last))]].concat(), verdict.span)
            }
            ExprKind::Return(_) => verdict,
            _ => self.build.assert(verdict, None, verdict.span),
        }
    }

    fn generated_parameter(&mut self) -> Parsed<()> {
        let name = self.word()?;
        let (start, ty) = (self.expect(":")?, self.ty()?);
        let written = self.written(self.narrowed(ty), self.since(start));
        // A parameter is in scope from the start of the check, where it must not meet another of its name.
        let text = if self.local(name.text).is_some() { self.unused(name.text) } else { self.bind(name, ty).name.text };
        let name = self.bind_as(name, text, ty).name;
        let condition = self.after("where", |reader| {
            reader.scoped(|reader| {
                reader.bind_as(Name { text: "self", ..name }, text, ty);
                reader.nested(Self::comparisons)
            })
        })?;
        let ty = condition.map_or(written, |condition| self.build.refined(written, condition.expr));
        self.state.generated.push(Parameter { name, ty, mutable: false });
        Ok(())
    }

    /// Generated integers have 32 bits, so that a little arithmetic on them does not overflow.
    fn narrowed(&self, ty: Ty<'a>) -> Ty<'a> {
        match ty {
            Ty::INT => Ty::plain(Head::Declared(self.helper("Int32"))),
            _ => Ty { arguments: self.build.each(ty.arguments.iter().map(|&argument| self.narrowed(argument))), ..ty },
        }
    }

    /// Where a `forall` starts the last statement of the block that comes next.
    fn last_forall(&mut self) -> Option<usize> {
        let start = self.at;
        self.bump();
        let found = self.skip_until(|reader| reader.is_at("forall") || reader.is_at("}"));
        let place =
            (found.is_ok() && self.is_at("forall") && self.previous().is_any(&["{", ";", "}"])).then_some(self.at);
        self.at = start;
        place
    }

    /// `forall |a: Int| { ... }`, whose parameters become the property's.
    pub(super) fn for_all(&mut self) -> Parsed<Value<'a>> {
        let (is_placed, keyword) = (self.state.forall_at == Some(self.at), self.bump());
        let head =
            |reader: &mut Self| reader.expect("|").and_then(|_| reader.separated("|", Self::generated_parameter));
        let (_, body) = self.under(head, |reader| {
            reader.state.forall_at = reader.last_forall();
            reader.expression()
        })?;
        if !is_placed || !(self.is_at("}") || self.is_at(";") && self.ahead(1).is("}")) {
            return Err(with_help(
                unsupported(keyword.span, "`forall` here"),
                "it must end the body of a `property fn`",
            ));
        }
        Ok(body)
    }

    /// `input.bytes(0, 64)` and the like, each of which is an input of the fuzz test.
    pub(super) fn drawn(&mut self, name: Name<'a>, bounds: &[Value<'a>], span: Span) -> Parsed<Value<'a>> {
        let (build, ("bytes" | "ascii_string", &[low, high])) = (self.build, (name.text, bounds)) else {
            let error = unsupported(name.span, format_args!("`FuzzInput::{}`", name.text));
            return Err(with_help(error, "there are `bytes(shortest, longest)` and `ascii_string(shortest, longest)`"));
        };
        let (ty, stem) = if name.text == "bytes" { (self.built("Bytes", &[]), "bytes") } else { (Ty::STRING, "text") };
        let text = self.unused(build.text(format!("{stem}{}", self.state.generated.len() + 1)));
        let (it, input) = (Value::new(build.name("it", span), ty), Value::new(build.name(text, span), ty));
        let mut condition = build.within(self.library("len", &[it], span).expr, low.expr, high.expr, span);
        if ty == Ty::STRING {
            let pattern = Value::new(build.string(r"[\x00-\x7F]*", span), ty);
            condition =
                build.binary(Operator::And, self.library("matches", &[it, pattern], span).expr, condition, span);
        }
        let written = build.refined(self.written(ty, span), condition);
        self.state.generated.push(Parameter { name: Name { text, span }, ty: written, mutable: false });
        let bytes = self.built("List", &[Ty::plain(Head::Declared(self.helper("Byte")))]);
        Ok(if ty == Ty::STRING { input } else { Value { ty: bytes, ..self.library("to_list", &[input], span) } })
    }

    fn step_kind(&self) -> Option<StepKind> {
        let is_step = self.ahead(1).is("(") && self.ahead(2).kind == Kind::Text;
        [StepKind::Given, StepKind::When, StepKind::Then].into_iter().find(|kind| is_step && self.is_at(kind.word()))
    }

    fn scenario(&mut self, name: Name<'a>) -> Parsed<Check<'a>> {
        let (build, open) = (self.build, self.expect("{")?);
        let steps = self.until("}", |reader| {
            let (start, kind) = (reader.span(), reader.step_kind());
            let text = if kind.is_some() { reader.ahead(2).name() } else { Name { text: "the setting", span: start } };
            if kind.is_some() {
                reader.at += 3;
                reader.expect(")")?;
                reader.eat(";");
            }
            let (statements, last) = reader.statements(|reader| reader.step_kind().is_some(), Self::line)?;
            let statements: Vec<_> = statements.into_iter().chain(last.map(|last| reader.discarded(last))).collect();
            let span = reader.since(start);
            let block = (!statements.is_empty()).then(|| build.body(&statements, span));
            Ok(Step { kind: kind.unwrap_or(StepKind::Given), text, block, span })
        })?;
        let body = steps.iter().any(|step| step.block.is_some()).then(|| build.body(&[], self.since(open)));
        Ok(Check { steps: build.all(&steps), ..build.check(CheckKind::Scenario, name, body) })
    }
}
