//! Decisions.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::Thunder;
use super::inputs::{Inputs, Literal, Sort, signs_of_type};
use super::lines::{Node, first_word, labelled};
use crate::kit::{Build, Parsed, Reader, with_help};

/// What a decision with no default gives when no rule matches.
pub const NULL: &str = "null";

struct WrittenRule<'a> {
    written: &'a str,
    /// In Troth.
    name: Name<'a>,
    when: Name<'a>,
    result: Name<'a>,
}

pub struct Decision<'a> {
    node: Node<'a>,
    /// In Troth.
    pub name: Name<'a>,
    pub inputs: Inputs<'a>,
    rules: Vec<WrittenRule<'a>>,
    default: Option<Name<'a>>,
    /// A check allows for no rule to match, so that is no gap.
    pub may_give_null: bool,
    pub is_prose: bool,
}

impl<'a> Decision<'a> {
    pub fn rule_name(&self, written: &'a str) -> &'a str {
        self.rules.iter().find(|rule| rule.written == written).map_or(written, |rule| rule.name.text)
    }

    pub fn results(&self) -> impl Iterator<Item = &'a str> + Clone {
        let default = self.default.map_or(NULL, |default| default.text);
        self.rules.iter().map(|rule| rule.result.text).chain([default])
    }

    /// A call, with what `given` has for each input. One that no rule reads may be left out.
    pub fn call(
        &self,
        build: Build<'a>,
        given: impl Fn(&str, Sort) -> Option<Parsed<Expr<'a>>>,
        check: Span,
        span: Span,
    ) -> Parsed<Expr<'a>> {
        let mut arguments = Vec::with_capacity(self.inputs.all.len());
        for input in self.inputs.all.iter().filter(|input| input.is_parameter()) {
            arguments.push(given(input.written, input.sort()).unwrap_or_else(|| {
                if input.is_read {
                    let message = format!("this gives no `{}`, which `{}` reads", input.written, self.name.text);
                    let mut error = Diagnostic::error("argument-count", check, message);
                    error.label(input.name.span, "the input");
                    return Err(error);
                }
                Literal::new(build, ["0", "false", ""][input.sort() as usize], check).lowered(build, input.sort())
            })?);
        }
        Ok(build.call(self.name.text, &arguments, span))
    }
}

impl<'a> Reader<'a, Thunder<'a>> {
    /// All but its conditions, whose names depend on what its cases give.
    pub(super) fn outline_decision(&mut self, node: Node<'a>) -> Parsed<Decision<'a>> {
        let written = node.name()?;
        let id = self.resolve(written)?;
        let name = Name { text: self.spell(id), ..written };
        let (inputs, rules) = Default::default();
        let mut decision = Decision { node, name, inputs, rules, default: None, may_give_null: false, is_prose: false };
        for child in node.children() {
            match child.keyword() {
                "inputs" => child.entries().map(labelled).for_each(|(name, ty)| {
                    decision.inputs.add(self.build, name, signs_of_type(ty.text)).is_declared = true;
                }),
                "rule" => decision.rules.push(self.rule(child, &decision.rules)?),
                "default" if !child.has_children() || !child.argument().text.is_empty() => {
                    child.fill(&mut decision.default)?;
                    if let (Name { text: "return", .. }, value) = first_word(child.argument())
                        && !value.text.is_empty()
                    {
                        decision.default = Some(value);
                    }
                }
                "default" => child.children().try_for_each(|line| match line.keyword() {
                    "return" => line.fill(&mut decision.default),
                    _ => Err(line.unexpected(&["return"])),
                })?,
                "explanation" | "owner" => {
                    self.keep(child);
                    self.search_note(child, |inner| inner.keyword() == "default" || inner.is_meant_to_run());
                }
                _ => return Err(child.unexpected(&["inputs", "rule", "default", "explanation", "owner"])),
            }
        }
        decision.default = decision.default.map(|default| self.tidied(default));
        Ok(decision)
    }

    fn rule(&mut self, node: Node<'a>, earlier: &[WrittenRule<'a>]) -> Parsed<WrittenRule<'a>> {
        let (mut when, mut result) = (None, None);
        for child in node.children() {
            match child.keyword() {
                "when" => child.fill(&mut when)?,
                "return" => child.fill(&mut result)?,
                "priority" => self.keep(child.alone()?),
                _ => return Err(child.unexpected(&["when", "return", "priority"])),
            }
        }
        let (when, result) = when.zip(result).ok_or_else(|| node.incomplete("a `when` and a `return`"))?;
        let written = self.tidied(node.argument()).text;
        let stem = if written.is_empty() { self.build.text(format!("rule{}", earlier.len() + 1)) } else { written };
        // Rules that are written with one name keep it, and the checker refuses them.
        let is_taken = |text: &str| {
            text == "default" || earlier.iter().any(|rule| rule.name.text == text && rule.written != written)
        };
        let name = Name { text: self.build.distinct(stem, is_taken), span: node.line().span };
        Ok(WrittenRule { written, name, when, result: self.tidied(result) })
    }

    pub(super) fn decision(&mut self, decision: &mut Decision<'a>) -> Parsed<()> {
        let (build, span) = (self.build, decision.node.span());
        let mut terms = Vec::with_capacity(decision.rules.len());
        for rule in &decision.rules {
            match self.condition(rule.when) {
                Ok(term) => terms.push(term),
                Err(error) if rule.when.text.contains(['=', '<', '>', '[', '&', '|']) => return Err(error),
                Err(_) if std::mem::replace(&mut decision.is_prose, true) => {}
                Err(_) => {
                    let message = format!("this condition is prose, so `{}` cannot run", decision.name.text);
                    let warning = Diagnostic::warning("prose-decision", rule.when.span, message);
                    self.report(with_help(warning, "write it with operators, such as `score >= 70 and region == US`"));
                }
            }
        }
        terms.iter().for_each(|term| decision.inputs.find_reads(build, term));
        terms.iter().for_each(|term| decision.inputs.observe_condition(term));
        decision.inputs.settle();
        let (inputs, mut rules) = (&decision.inputs, Vec::with_capacity(terms.len() + 1));
        if decision.is_prose {
            decision.node.children().for_each(|child| self.keep(child));
            self.gap(CheckKind::Guarantee, decision.name);
        } else {
            for (rule, term) in decision.rules.iter().zip(&terms) {
                let value = build.string(rule.result.text, rule.result.span);
                rules.push(Rule { name: rule.name, condition: Some(self.truth(term, inputs)?), value });
            }
            let null = decision.may_give_null.then_some(Name { text: NULL, ..decision.name });
            rules.extend(decision.default.or(null).map(|Name { text, span }| Rule {
                name: Name { text: "default", span },
                condition: None,
                value: build.string(text, span),
            }));
        }
        let parameters = inputs.all.iter().filter(|input| input.is_parameter());
        let parameters =
            parameters.map(|input| Parameter { name: input.name, ty: inputs.ty(build, input), mutable: false });
        let function = Function {
            body: (!decision.is_prose).then(|| Body::Decision(build.all(&rules))),
            ..build.function(decision.name, build.each(parameters), Some(build.ty("String", &[], decision.name.span)))
        };
        self.emit(ItemKind::Function(build.one(function)), span).public = true;
        Ok(())
    }
}
