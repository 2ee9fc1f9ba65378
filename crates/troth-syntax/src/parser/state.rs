//! Roles, flows, stores, events, integrations and scenarios, and the statements that use them.

use super::{Mode, Parsed, Parser};
use crate::TokenKind;
use crate::tree::*;

fn declaration<'a>(name: Name<'a>, definition: Definition<'a>, nature: Nature<'a>) -> TypeDeclaration<'a> {
    TypeDeclaration { name, generics: &[], definition, nature }
}

impl<'a> Parser<'a> {
    /// A name, and any fields.
    fn named_record(&mut self, description: &str, nature: Nature<'a>) -> Parsed<TypeDeclaration<'a>> {
        let name = self.name(description)?;
        let fields =
            if self.kind() == TokenKind::OpenBrace { self.braced(TokenKind::Comma, Self::field)? } else { &[] };
        Ok(declaration(name, Definition::Record(fields), nature))
    }

    pub(super) fn roles(&mut self) -> Parsed<ItemKind<'a>> {
        Ok(ItemKind::Roles(self.joined(TokenKind::Comma, |parser| parser.named_record("a role's name", Nature::Role))?))
    }

    pub(super) fn event(&mut self) -> Parsed<ItemKind<'a>> {
        self.named_record("the event's name", Nature::Event).map(|event| ItemKind::Type(self.alloc(event)))
    }

    pub(super) fn store(&mut self) -> Parsed<ItemKind<'a>> {
        let name = self.name("the store's name")?;
        self.expect(TokenKind::Colon, "`:` and the type of its records")?;
        let ty = self.ty()?;
        if !self.eat_word("by") {
            return Err(self.expected_with_help("`by`", Some("name the key: `store Sales: Sale by id`")));
        }
        let key = self.any_word("the field that is the key")?;
        Ok(ItemKind::Type(self.alloc(declaration(name, Definition::Alias(ty), Nature::Store { key }))))
    }

    pub(super) fn flow(&mut self) -> Parsed<ItemKind<'a>> {
        let name = self.name("the flow's name")?;
        let (mut states, mut starts, mut arrows) = (Vec::<Variant>::new(), Vec::new(), Vec::new());
        let (reported, mut repeats) = (self.diagnostics.len(), self.list());
        self.braced(TokenKind::Comma, |parser| {
            let is_start =
                parser.ahead(1).kind == TokenKind::Name && !parser.ahead(1).starts_line && parser.eat_word("start");
            let path = parser.joined(TokenKind::Arrow, |parser| {
                let name = parser.name("a state")?;
                let known = states.iter().position(|state| state.name.text == name.text);
                repeats.extend(known.map(|state| (state as u32, name.span)));
                states.extend(known.is_none().then_some(Variant { name, values: &[], spelling: None, doc: None }));
                Ok(known.unwrap_or(states.len() - 1) as u32)
            })?;
            starts.extend(is_start.then_some(path[0]));
            arrows.extend(path.windows(2).map(|pair| (pair[0], pair[1])));
            Ok(())
        })?;
        if starts.is_empty() && self.diagnostics.len() == reported {
            self.error("missing-start", name.span, "this flow has no start").help("name one: `start Draft`");
        }
        let flow = Flow {
            starts: self.arena.alloc_slice_copy(&starts),
            arrows: self.arena.alloc_slice_copy(&arrows),
            repeats: repeats.into_bump_slice(),
        };
        let states = Definition::Enum(self.arena.alloc_slice_copy(&states));
        Ok(ItemKind::Type(self.alloc(declaration(name, states, Nature::Flow(self.alloc(flow))))))
    }

    pub(super) fn integration(&mut self) -> Parsed<ItemKind<'a>> {
        let name = self.name("the integration's name")?;
        let operations = self.braced(TokenKind::Comma, |parser| {
            if !parser.eat_word("fn") {
                return Err(parser.expected("`fn`"));
            }
            parser.signature(false)
        })?;
        Ok(ItemKind::Type(self.alloc(declaration(name, Definition::Record(&[]), Nature::Integration(operations)))))
    }

    pub(super) fn resource(&mut self) -> Parsed<Resource<'a>> {
        let name = self.name("a store, event or integration")?;
        Ok(Resource { name, member: self.after(TokenKind::Dot, |parser| parser.any_word("a function's name"))? })
    }

    pub(super) fn scenario(&mut self) -> Parsed<ItemKind<'a>> {
        let name = self.plain_text("a name in quotes")?;
        let clauses = self.clauses("a scenario", &["id", "covers", "because", "using", "replay"])?;
        let start = self.span();
        let steps = self.braced(TokenKind::Semicolon, |parser| {
            let kind = StepKind::ALL.into_iter().find(|kind| kind.word() == parser.word());
            let kind = kind.ok_or_else(|| parser.expected("`given`, `when`, `then` or `never`"))?;
            let start = parser.bump().span;
            let text = parser.plain_text("the step, in quotes")?;
            let block = (parser.kind() == TokenKind::OpenBrace).then(|| parser.block()).transpose()?;
            Ok(Step { kind, text, block, span: parser.since(start) })
        })?;
        let body =
            steps.iter().any(|step| step.block.is_some()).then(|| Block { statements: &[], span: self.since(start) });
        Ok(ItemKind::Check(self.alloc(Check {
            kind: CheckKind::Scenario,
            name,
            parameters: &[],
            clauses,
            body,
            steps,
        })))
    }

    /// These words stay free as names, since no name has an operand straight after it.
    pub(super) fn at_directive(&self) -> bool {
        let next = self.ahead(1);
        let operand = if self.word() == "reject" { TokenKind::Whole } else { TokenKind::Name };
        matches!(self.word(), "given" | "mock" | "caller" | "emit" | "reject")
            && next.kind == operand
            && !next.starts_line
    }

    pub(super) fn directive(&mut self) -> Parsed<ExprKind<'a>> {
        let directive = match self.bump().text {
            "given" => Directive::Given(self.named_value()?),
            "emit" => Directive::Emit(self.named_value()?),
            "caller" if self.eat_word("anonymous") => Directive::Caller(None),
            "caller" => Directive::Caller(Some(self.named_value()?)),
            "reject" => Directive::Reject(Name { span: self.span(), text: self.digits() }),
            _ => {
                let operation = self.resource()?;
                self.expect(TokenKind::FatArrow, "`=>` and the reply")?;
                Directive::Mock(operation, self.in_mode(Mode::STATEMENT, Self::expression)?)
            }
        };
        Ok(ExprKind::Directive(self.alloc(directive)))
    }

    /// A record, which needs no braces if it has no fields.
    fn named_value(&mut self) -> Parsed<Record<'a>> {
        let name = self.bump();
        if self.kind() == TokenKind::OpenBrace && !self.token().starts_line {
            return self.record(name);
        }
        Ok(Record { name, base: None, fields: &[] })
    }
}
