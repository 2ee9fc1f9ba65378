//! The cases of tests, and what they and properties expect.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Thunder;
use super::decision::{Decision, NULL};
use super::inputs::Literal;
use super::lines::{Node, around, between_commas, labelled};
use crate::kit::{Build, Parsed, Reader, with_help};

#[derive(Clone, Copy)]
pub struct Expectation<'a> {
    is_of_rule: bool,
    operator: Operator,
    pub value: Name<'a>,
    pub span: Span,
}

impl<'a> Expectation<'a> {
    pub fn about(&self, build: Build<'a>, actual: Expr<'a>, wanted: &'a str) -> Expr<'a> {
        let test = build.binary(self.operator, actual, build.string(wanted, self.value.span), self.span);
        build.assert(test, None, self.span)
    }

    pub fn allows_null(&self) -> bool {
        (self.operator == Operator::Equal) == (self.value.text == NULL)
    }
}

pub struct Case<'a> {
    node: Node<'a>,
    /// The decision or lifecycle, as the test names it.
    pub subject: Name<'a>,
    pub name: Name<'a>,
    pub given: Vec<(Name<'a>, Literal<'a>)>,
    pub events: Vec<Name<'a>>,
    pub expectations: Vec<Expectation<'a>>,
    /// `valid` or `invalid`.
    pub validity: Option<Name<'a>>,
}

impl<'a> Reader<'a, Thunder<'a>> {
    /// `number` counts the file's cases.
    pub(super) fn read_case(
        &self,
        node: Node<'a>,
        subject: Name<'a>,
        number: usize,
        is_walk: bool,
    ) -> Parsed<Case<'a>> {
        if !matches!(node.keyword(), "case" | "scenario") {
            return Err(node.unexpected(&["case", "scenario"]));
        }
        let text = match self.tidied(node.argument()).text {
            "" => format!("{} / case {number}", subject.text),
            own => [subject.text, " / ", own].concat(),
        };
        let (name, (given, events, expectations)) =
            (Name { text: self.build.text(text), span: node.line().span }, Default::default());
        let mut case = Case { node, subject, name, given, events, expectations, validity: None };
        for child in node.children() {
            match (child.keyword(), is_walk) {
                ("expect", _) => self.read_expectations(child, !is_walk, &mut case.expectations)?,
                ("given", false) => {
                    child.entries().flat_map(between_commas).try_for_each(|pair| self.give(pair, &mut case))?
                }
                ("events", true) => case.events.extend(child.entries().flat_map(between_commas)),
                ("valid" | "invalid", true) if case.validity.is_none() && child.entries().next().is_none() => {
                    case.validity = Some(child.line());
                }
                (_, true) => return Err(child.unexpected(&["events", "expect", "valid", "invalid"])),
                (_, false) => return Err(child.unexpected(&["given", "expect"])),
            }
        }
        if case.expectations.is_empty() && case.validity.is_none() {
            return Err(node.incomplete("an `expect`"));
        }
        Ok(case)
    }

    fn give(&self, pair: Name<'a>, case: &mut Case<'a>) -> Parsed<()> {
        let (name, value) = labelled(pair);
        if value.text.is_empty() || value.text.starts_with('=') {
            return Err(Diagnostic::error(
                "unexpected-token",
                pair.span,
                "expected a name and its value, as in `age 20`",
            ));
        }
        if case.given.iter().any(|(other, _)| other.text == name.text) {
            return Err(Diagnostic::error("repeated-name", name.span, format!("`{}` is given twice", name.text)));
        }
        case.given.push((name, Literal::given(self.build, value)));
        Ok(())
    }

    pub(super) fn read_expectations(
        &self,
        node: Node<'a>,
        has_rules: bool,
        all: &mut Vec<Expectation<'a>>,
    ) -> Parsed<()> {
        let (count, inline) = (all.len(), node.argument().span);
        for line in node.entries() {
            let (word, rest) = around(line, line.text.find(['=', '!']).unwrap_or(line.text.len()), 0);
            let operator = [("==", Operator::Equal), ("!=", Operator::NotEqual)]
                .into_iter()
                .find(|it| rest.text.starts_with(it.0));
            let is_of_rule = matches!(word.text, "matchedRule" | "rule");
            let is_known = is_of_rule || word.text == "result";
            let span = if line.span == inline { node.line().span } else { line.span };
            all.push(match operator {
                _ if line.span == inline && !(is_known && operator.is_some()) => {
                    Expectation { is_of_rule: false, operator: Operator::Equal, value: self.tidied(line), span }
                }
                // Any other word means the result too, but a misspelt one must not pass by being unequal.
                Some((_, operator)) if (is_known || operator == Operator::Equal) && (has_rules || !is_of_rule) => {
                    Expectation { is_of_rule, operator, value: self.tidied(around(rest, 0, 2).1), span }
                }
                _ => {
                    let error = Diagnostic::error("unexpected-token", line.span, "this is no expectation");
                    return Err(with_help(error, "write `result` or `matchedRule`, then `==` or `!=`, then a value"));
                }
            });
        }
        if all.len() == count { Err(node.incomplete("a value")) } else { Ok(()) }
    }

    /// `!=` something that is never given would always pass.
    pub(super) fn require_possible(
        &mut self,
        expectation: &Expectation,
        subject: &str,
        results: impl Iterator<Item = &'a str> + Clone,
    ) {
        let Name { text, span } = expectation.value;
        if expectation.operator == Operator::NotEqual && results.clone().all(|result| result != text) {
            let message = format!("`{subject}` never returns `{text}`, so this cannot fail");
            let mut error = Diagnostic::error("unknown-name", span, message);
            error.suggest(text, results);
            self.report(error);
        }
    }

    pub(super) fn assertions(
        &mut self,
        decision: &Decision<'a>,
        call: Expr<'a>,
        all: &[Expectation<'a>],
    ) -> Vec<Statement<'a>> {
        let build = self.build;
        let assertion = |expectation: &Expectation<'a>| {
            let Name { text, span } = expectation.value;
            if expectation.is_of_rule && decision.is_prose {
                return build.ignore(call);
            }
            if expectation.is_of_rule {
                let matched =
                    build.call(self.reserve("matched_rule"), &[call], Span { end: span.start, ..expectation.span });
                return Statement::Expr(expectation.about(build, matched, decision.rule_name(text)));
            }
            self.require_possible(expectation, decision.name.text, decision.results().chain([NULL]));
            Statement::Expr(expectation.about(build, call, text))
        };
        all.iter().map(assertion).collect()
    }

    pub(super) fn decide(&mut self, decision: &Decision<'a>, case: &Case<'a>) -> Parsed<Vec<Statement<'a>>> {
        let build = self.build;
        let given =
            |input: &str, sort| Some(case.given.iter().find(|(name, _)| name.text == input)?.1.lowered(build, sort));
        let call = decision.call(build, given, case.name.span, case.subject.span)?;
        for (name, _) in &case.given {
            if !decision.is_prose && decision.inputs.find(name.text).is_none_or(|input| !input.is_parameter()) {
                let message = format!("`{}` has no input `{}`", decision.name.text, name.text);
                self.report(Diagnostic::warning("unknown-name", name.span, message));
            }
        }
        Ok(self.assertions(decision, call, &case.expectations))
    }

    /// For a check of something that the file lacks.
    pub(super) fn lacking(&mut self, what: &str, subject: Name<'a>) -> Vec<Statement<'a>> {
        let message = self.build.text(format!("there is no {what} called {}", subject.text));
        vec![Statement::Expr(self.failure(message, subject.span).expr)]
    }

    pub(super) fn emit_case(&mut self, case: &Case<'a>, statements: &[Statement<'a>]) {
        let (build, span) = (self.build, case.node.span());
        let check = build.check(CheckKind::Test, case.name, Some(build.body(statements, span)));
        self.emit_check(check, span);
    }
}
