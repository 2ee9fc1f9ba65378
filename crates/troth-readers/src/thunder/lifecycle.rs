//! Lifecycles. Each becomes a function from events to the last state, and whether every event fitted.

use troth_syntax::Diagnostic;
use troth_syntax::tree::*;

use super::Thunder;
use super::case::Case;
use super::lines::{Node, between_commas};
use crate::kit::{Parsed, Reader};

pub struct Lifecycle<'a> {
    /// In Troth.
    name: &'a str,
    states: Vec<&'a str>,
    /// The names of its transitions and states.
    events: Vec<&'a str>,
}

fn require_state(Name { text, span }: Name, states: &[&str]) -> Parsed<()> {
    if states.contains(&text) {
        return Ok(());
    }
    let mut error = Diagnostic::error("unknown-variant", span, format!("there is no state `{text}`"));
    error.suggest(text, states.iter().copied());
    Err(error)
}

impl<'a> Reader<'a, Thunder<'a>> {
    pub(super) fn lifecycle(&mut self, node: Node<'a>) -> Parsed<Lifecycle<'a>> {
        let (build, written, span) = (self.build, node.name()?, node.line().span);
        let states = node.children().filter(|child| child.keyword() == "state");
        let states: Vec<_> = states.map(|state| state.alone()?.name().map(|name| name.text)).collect::<Parsed<_>>()?;
        let (mut events, mut steps) = (states.clone(), Vec::new());
        for child in node.children() {
            match child.keyword() {
                "state" => {}
                "terminal" => {
                    child.entries().flat_map(between_commas).try_for_each(|state| require_state(state, &states))?;
                    self.keep(child);
                }
                "transition" => {
                    events.push(child.argument().text);
                    steps.push(Statement::Expr(self.transition(child, &states)?));
                }
                _ => return Err(child.unexpected(&["state", "transition", "terminal"])),
            }
        }
        let first = states.first().ok_or_else(|| node.incomplete("a `state`"))?;
        let (name, ty) = (|text| Name { text, span }, |text| build.ty(text, &[], span));
        steps.push(Statement::Expr(build.assign(build.name("is_valid", span), build.boolean(false, span), span)));
        let (event, all) = (build.one(build.binder(name("event"))), build.one(build.name("events", span)));
        let outcome = ExprKind::Tuple(build.all(&[build.name("state", span), build.name("is_valid", span)]));
        let statements = [
            build.binding(true, name("state"), None, build.string(first, span)),
            build.binding(true, name("is_valid"), None, build.boolean(true, span)),
            Statement::Expr(Expr { kind: ExprKind::For(event, all, build.one(build.block(&steps, span))), span }),
            Statement::Expr(Expr { kind: outcome, span }),
        ];
        let parameter = Parameter { name: name("events"), ty: build.ty("List", &[ty("String")], span), mutable: false };
        let result = Type { kind: TypeKind::Tuple(build.all(&[ty("String"), ty("Bool")])), span };
        let id = self.resolve(self.lifecycle_name(written))?;
        let own = Name { text: self.spell(id), ..written };
        let body = Some(Body::Block(build.body(&statements, node.span())));
        let function = Function { body, ..build.function(own, &[parameter], Some(result)) };
        self.emit(ItemKind::Function(build.one(function)), node.span());
        Ok(Lifecycle { name: own.text, states, events })
    }

    /// A decision may have the same name.
    pub(super) fn lifecycle_name(&self, written: Name<'a>) -> Name<'a> {
        Name { text: self.build.text(format!("walk {}", written.text)), ..written }
    }

    fn transition(&mut self, node: Node<'a>, states: &[&str]) -> Parsed<Expr<'a>> {
        let (build, span, mut from, mut to) = (self.build, node.line().span, None, None);
        for child in node.children() {
            match child.keyword() {
                "from" => child.fill(&mut from)?,
                "to" => child.fill(&mut to)?,
                "within" => self.keep(child.alone()?),
                _ => return Err(child.unexpected(&["from", "to", "within"])),
            }
        }
        let (from, to) = from.zip(to).ok_or_else(|| node.incomplete("a `from` and a `to`"))?;
        [from, to].into_iter().try_for_each(|state| require_state(state, states))?;
        let text = |name: Name<'a>| build.string(name.text, name.span);
        let is_there = build.binary(Operator::Equal, build.name("state", from.span), text(from), from.span);
        let events = build.list(&[text(node.argument()), text(to)], span);
        let is_named = build.binary(Operator::In, build.name("event", span), events, span);
        let moves = [
            build.assign(build.name("state", to.span), text(to), to.span),
            Expr { kind: ExprKind::Continue, span: to.span },
        ];
        let fits = build.binary(Operator::And, is_there, is_named, span);
        Ok(build.conditional(fits, build.block(&moves.map(Statement::Expr), to.span), None, node.span()))
    }

    pub(super) fn walk(&mut self, lifecycle: &Lifecycle<'a>, case: &Case<'a>) -> Parsed<Vec<Statement<'a>>> {
        let (build, span) = (self.build, case.subject.span);
        let may_be_meant = case.validity.iter().any(|validity| validity.text != "valid");
        for Name { text, span } in case.events.iter().filter(|event| !lifecycle.events.contains(&event.text)) {
            let message = format!("there is no transition or state `{text}`");
            let mut found = if may_be_meant {
                Diagnostic::warning("unknown-name", *span, message)
            } else {
                Diagnostic::error("unknown-name", *span, message)
            };
            found.suggest(text, lifecycle.events.iter().copied());
            self.report(found);
        }
        for expectation in &case.expectations {
            self.require_possible(expectation, case.subject.text, lifecycle.states.iter().copied());
        }
        let events = build.each(case.events.iter().map(|event| build.string(event.text, event.span)));
        let walk = build.call(lifecycle.name, &[build.list(events, span)], span);
        let slot = |text, span| build.field(walk, Name { text, span }, span);
        let states = case.expectations.iter().map(|it| it.about(build, slot("0", it.span), it.value.text));
        let validity = case.validity.iter().map(|&Name { text, span }| {
            build.assert(
                build.binary(Operator::Equal, slot("1", span), build.boolean(text == "valid", span), span),
                None,
                span,
            )
        });
        Ok(states.chain(validity).map(Statement::Expr).collect())
    }
}
