//! Properties.

use troth_syntax::Diagnostic;
use troth_syntax::tree::*;

use super::Thunder;
use super::bounds::Bounds;
use super::case::Expectation;
use super::decision::Decision;
use super::inputs::{FRACTION, Inputs, Sort, signs_of_variable};
use super::lines::{Node, around, first_word, labelled};
use crate::kit::{Parsed, Reader};

/// Of a generated fraction. Products of these still fit a `Decimal`.
const PLACES: i64 = 4;

pub struct Variable<'a> {
    pub name: Name<'a>,
    pub ty: &'a str,
    conditions: Vec<Name<'a>>,
}

pub struct Property<'a> {
    node: Node<'a>,
    pub name: Name<'a>,
    pub subject: Name<'a>,
    pub variables: Vec<Variable<'a>>,
    pub expectations: Vec<Expectation<'a>>,
}

fn variable(node: Node) -> Parsed<Variable> {
    let (name, rest) = labelled(node.line());
    let is_keyword = |&(at, _): &(usize, &str)| at == 0 || rest.text[..at].ends_with(char::is_whitespace);
    let inline = rest.text.match_indices("where").find(is_keyword).map(|(at, word)| around(rest, at, word.len()));
    let ty = inline.map_or(rest, |(ty, _)| ty);
    if ty.text.contains(char::is_whitespace) {
        return Err(Diagnostic::error("unexpected-token", ty.span, "expected a type, and then any `where`"));
    }
    let below = node.children().map(|child| match child.keyword() {
        "where" => child.alone()?.name(),
        _ => Err(child.unexpected(&["where"])),
    });
    let conditions = inline.map(|(_, condition)| Ok(condition)).into_iter().chain(below).collect::<Parsed<_>>()?;
    Ok(Variable { name, ty: ty.text, conditions })
}

impl<'a> Reader<'a, Thunder<'a>> {
    pub(super) fn read_property(&self, node: Node<'a>) -> Parsed<Property<'a>> {
        let (mut subject, mut variables, mut expectations) = (None, Vec::new(), Vec::new());
        for child in node.children() {
            let (verb, named) = first_word(child.argument());
            match child.keyword() {
                "forAll" | "forall" if verb.text.is_empty() => {
                    variables.extend(child.children().map(variable).collect::<Parsed<Vec<_>>>()?);
                }
                "decide" => child.fill(&mut subject)?,
                "when" if matches!(verb.text, "decide" | "execute") => {
                    child.fill(&mut subject)?;
                    subject = Some(named);
                }
                "expect" => self.read_expectations(child, true, &mut expectations)?,
                _ => return Err(child.unexpected(&["forAll", "decide", "expect"])),
            }
        }
        let subject = subject.filter(|_| !expectations.is_empty() && !variables.is_empty());
        let subject = subject.ok_or_else(|| node.incomplete("a `forAll`, a `decide` and an `expect`"))?;
        Ok(Property { node, name: self.tidied(node.name()?), subject, variables, expectations })
    }

    pub(super) fn property(&mut self, property: &Property<'a>, decision: Option<&Decision<'a>>) -> Parsed<()> {
        let (build, span, mut scope, mut parameters) =
            (self.build, property.node.span(), Inputs::default(), Vec::new());
        for variable in &property.variables {
            let input = decision.and_then(|decision| decision.inputs.find(variable.name.text));
            let name = scope.add(build, variable.name, signs_of_variable(variable.ty, input)).name;
            parameters.push(Parameter { name, ty: self.domain(variable, &mut scope)?, mutable: false });
        }
        let statements = match decision {
            None => self.lacking("decision", property.subject),
            Some(decision) => {
                let given = |input: &str, _| scope.find(input).map(|own| Ok(build.name(own.name.text, own.name.span)));
                let call = decision.call(build, given, property.node.line().span, property.subject.span)?;
                self.assertions(decision, call, &property.expectations)
            }
        };
        let check = build.check(CheckKind::Property, property.name, Some(build.body(&statements, span)));
        self.emit_check(Check { parameters: build.all(&parameters), ..check }, span);
        Ok(())
    }

    /// The type of the variable that was last added to the scope.
    fn domain(&mut self, variable: &Variable<'a>, scope: &mut Inputs<'a>) -> Parsed<Type<'a>> {
        let (build, span, count) = (self.build, variable.name.span, scope.all.len());
        let (mut bounds, mut conditions) = (Bounds::of(variable.name.text), Vec::new());
        for &written in &variable.conditions {
            let term = self.condition(written)?;
            scope.find_reads(build, &term);
            if let Some(unknown) = scope.all.get(count) {
                return Err(self.unknown(Name { text: unknown.written, ..unknown.name }));
            }
            bounds.note(&term);
            conditions.push(self.truth(&term, scope)?);
        }
        let (own, it) = (&scope.all[count - 1], build.name("it", span));
        let mut base = scope.ty(build, own);
        if own.sort() == Sort::Number {
            conditions.extend(
                bounds.missing()?.map(|(operator, bound)| build.binary(operator, it, build.whole(bound, span), span)),
            );
            if own.signs & FRACTION == 0 {
                base = build.ty("Int", &[], span);
            } else {
                let places = build.method(self.reserve("places"), &[it], span);
                conditions.push(build.binary(Operator::LessEqual, places, build.whole(PLACES, span), span));
            }
        }
        let all = conditions.into_iter().reduce(|all, next| build.binary(Operator::And, all, next, all.span));
        Ok(all.map_or(base, |condition| build.refined(base, condition)))
    }
}
