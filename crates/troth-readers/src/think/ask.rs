//! `think`, `infer`, `reason` and `|>`.

use troth_syntax::Diagnostic;
use troth_syntax::tree::{self, Expr, ExprKind, Name};

use super::Think;
use crate::kit::{Kind, Labelled, Parsed, Reader, Ty, Value, unsupported, with_help};

/// The prompt of an `infer` that has no hint.
pub const INFER: &str = "Work out what the input is, in the form that the schema asks for.";

/// As Troth names a value in a context, so that converted source asks the same question.
fn path(expr: &Expr) -> Option<String> {
    match expr.kind {
        ExprKind::Name(name) => Some(name.into()),
        ExprKind::Field(owner, field) => Some(format!("{}.{}", path(owner)?, field.text)),
        _ => None,
    }
}

/// Only a whole key of `with context` can be taken out, so anything else that names what is sent would send it.
fn require_withheld(withheld: &Expr, sent: &[Expr]) -> Parsed<()> {
    let leak = |message: String| {
        let error = Diagnostic::error("unknown-name", withheld.span, message);
        with_help(error, "`without context` takes out only a name that `with context` lists")
    };
    let key = path(withheld).ok_or_else(|| leak("this is no name, so nothing is withheld".into()))?;
    let holds = |whole: &str, part: &str| format!("{part}.").starts_with(&format!("{whole}."));
    match sent.iter().filter_map(path).find(|other| holds(other, &key) || holds(&key, other)) {
        Some(other) => Err(leak(format!("`{key}` is not withheld, since `{other}` is still sent"))),
        None => Ok(()),
    }
}

impl<'a> Reader<'a, Think<'a>> {
    pub(super) fn is_at_question(&self) -> bool {
        self.token().is_any(&["think", "infer", "reason"]) && self.ahead(1).is("<")
    }

    pub(super) fn pipeline(&mut self) -> Parsed<Value<'a>> {
        let (start, mut value) = (self.span(), self.operators()?);
        while self.eat("|>") {
            self.grow()?;
            if !self.is_at_question() {
                return Err(unsupported(self.span(), "`|>` into anything but `think`, `infer` or `reason`"));
            }
            let (binding, previous) = self.held("previous_result", value);
            let asked = self.question(Some((value, previous)))?;
            value =
                Value::new(Expr { span: self.since(start), ..self.build.preceded(&[binding], asked.expr) }, asked.ty);
        }
        Ok(value)
    }

    /// `piped` is what comes before any `|>`, and the variable that holds it.
    pub(super) fn question(&mut self, piped: Option<(Value<'a>, Value<'a>)>) -> Parsed<Value<'a>> {
        let (build, keyword, ty) = (self.build, self.bump(), self.type_argument()?);
        let ty = if std::mem::take(&mut self.state.is_uncertain) { self.confident(ty) } else { ty };
        let answer = self.written(ty, self.since(keyword.span));
        let (prompt, input) = match keyword.text {
            "reason" => self.plan()?,
            _ => {
                self.expect("(")?;
                let first = self.pipeline()?;
                let hint = if keyword.is("infer") { self.after(",", Self::pipeline)? } else { None };
                self.expect(")")?;
                let default = Value::new(build.string(INFER, keyword.span), Ty::STRING);
                if keyword.is("infer") { (hint.unwrap_or(default), Some(first)) } else { (first, None) }
            }
        };
        let mut context = self.context("with")?;
        let withheld = self.context("without")?;
        context.retain(|(name, _)| withheld.iter().all(|(other, _)| other.text != name.text));
        let (source, piped) = piped.unzip();
        let sent: Vec<_> =
            context.iter().map(|(_, value)| *value).chain(input).chain(source).map(|it| it.expr).collect();
        withheld.iter().try_for_each(|(_, value)| require_withheld(&value.expr, &sent))?;
        let context =
            input.map(|input| self.named(input)).into_iter().chain(context).chain(piped.map(|piped| self.named(piped)));
        let context = build.each(context.map(|(name, value)| (name, value.expr)));
        self.reserve("think");
        let think = tree::Think { answer, prompt: self.coerced(prompt, Ty::STRING).expr, context };
        let asked = Value::new(Expr { kind: ExprKind::Think(build.one(think)), span: self.since(keyword.span) }, ty);
        let guarded = self.guarded(asked)?;
        if keyword.is("reason") {
            self.expect("}")?;
        }
        Ok(guarded)
    }

    /// The goal of a `reason`, and its steps.
    fn plan(&mut self) -> Parsed<(Value<'a>, Option<Value<'a>>)> {
        ["{", "goal", ":"].iter().try_for_each(|word| self.expect(word).map(drop))?;
        let (goal, start, _) = (self.pipeline()?, self.expect("steps")?, self.expect(":")?);
        let mut steps = Vec::new();
        while self.token().kind == Kind::Whole {
            let (number, _, step) = (self.bump(), self.expect(".")?, self.take(Kind::Text, "a step, in quotes")?);
            let text = self.build.text(format!("Step {}: {}", number.text, step.text));
            steps.push(Value::new(self.build.string(text, step.span), Ty::STRING));
        }
        Ok((goal, Some(self.list(&steps, self.since(start)))))
    }

    fn named(&self, value: Value<'a>) -> (Name<'a>, Value<'a>) {
        (Name { text: path(&value.expr).map_or("input", |path| self.build.text(path)), span: value.span() }, value)
    }

    /// `with context: ...` or `without context: ...`, if it comes next.
    fn context(&mut self, word: &str) -> Parsed<Labelled<'a>> {
        let values = self.after(word, |reader| {
            reader.expect("context")?;
            reader.expect(":")?;
            if reader.eat("{") {
                reader.until("}", |it| it.nested(Self::unary))
            } else {
                Ok(vec![reader.nested(Self::unary)?])
            }
        })?;
        Ok(values.into_iter().flatten().map(|value| self.named(value)).collect())
    }
}
