//! What a file says about state.

use super::layout::Separator;
use super::{Doc, Printer, docs};
use crate::tree::*;
use crate::{Span, TokenKind, lex};

pub(super) fn resource<'a>(resource: &Resource<'a>) -> Doc<'a> {
    docs![resource.name.text, resource.member.map(|member| docs![".", member.text])]
}

impl<'a> Printer<'a> {
    pub(super) fn declaration(&mut self, declared: &TypeDeclaration<'a>, span: Span) -> Doc<'a> {
        let name = declared.name.text;
        match (declared.nature, declared.definition) {
            (Nature::Role, _) => docs!["role ", self.named_record(declared, span.end)],
            (Nature::Event, _) => docs!["event ", self.named_record(declared, span.end)],
            (Nature::Store { key }, Definition::Alias(ty)) => {
                docs!["store ", name, ": ", self.ty(&ty), " by ", key.text]
            }
            (Nature::Flow(flow), Definition::Enum(states)) => {
                let paths = if self.is_troth { self.written_paths(span) } else { paths(flow, states) };
                let paths =
                    self.members(&paths, span.end, Separator::CommaOrLine, |it| it.0, |_, it| docs![it.1.clone()]);
                docs!["flow ", name, " ", paths.braced()]
            }
            (Nature::Integration(functions), _) => {
                let functions =
                    self.members(functions, span.end, Separator::CommaOrLine, signature_span, |printer, it| {
                        docs!["fn ", printer.signature(it)]
                    });
                docs!["integration ", name, " ", functions.braced()]
            }
            _ => self.data(declared, span.end),
        }
    }

    pub(super) fn named_record(&mut self, declared: &TypeDeclaration<'a>, end: u32) -> Doc<'a> {
        match declared.definition {
            Definition::Record(fields @ [_, ..]) => docs![declared.name.text, " ", self.fields(fields, end)],
            _ => docs![declared.name.text],
        }
    }

    /// The tree holds only a flow's arrows, so the author's paths come from the tokens.
    fn written_paths(&self, flow: Span) -> Vec<(Span, String)> {
        let text = &self.source[flow.range()];
        let tokens = lex(flow.file, text, &mut Vec::new()).tokens;
        let inside = tokens.split(|token| token.kind == TokenKind::OpenBrace).nth(1).unwrap_or_default();
        let runs = inside.split(|token| !matches!(token.kind, TokenKind::Name | TokenKind::Arrow));
        let paths = runs.flat_map(|run| run.chunk_by(|a, b| !b.starts_line || a.kind != b.kind));
        let paths = paths.map(|path| {
            let words: Vec<_> = path.iter().map(|token| &text[token.start as usize..token.end as usize]).collect();
            (
                Span { start: flow.start + path[0].start, end: flow.start + path[path.len() - 1].end, ..flow },
                words.join(" "),
            )
        });
        paths.collect()
    }

    pub(super) fn steps(&mut self, steps: &[Step<'a>], end: u32) -> Doc<'a> {
        let steps = self.members(
            steps,
            end,
            Separator::Line,
            |step| step.span,
            |printer, step| {
                docs![
                    step.kind.word(),
                    " ",
                    printer.text(&step.text),
                    step.block.map(|it| docs![" ", printer.block(&it)])
                ]
            },
        );
        steps.braced()
    }

    pub(super) fn directive(&mut self, directive: &Directive<'a>, end: u32) -> Doc<'a> {
        let mut value = |record: &Record<'a>| match record {
            Record { name, base: None, fields: [] } => docs![name.text],
            _ => self.record(record, end),
        };
        match directive {
            Directive::Given(record) => docs!["given ", value(record)],
            Directive::Emit(record) => docs!["emit ", value(record)],
            Directive::Caller(Some(record)) => docs!["caller ", value(record)],
            Directive::Caller(None) => docs!["caller anonymous"],
            Directive::Mock(function, reply) => docs!["mock ", resource(function), " => ", self.expression(reply)],
            Directive::Reject(status) => docs!["reject ", status.text],
        }
    }
}

/// Every state in order, since the order of an enum has meaning, and then every arrow.
fn paths(flow: &Flow, states: &[Variant]) -> Vec<(Span, String)> {
    let listed = states.iter().zip(0..).map(|(Variant { name, .. }, index)| {
        (name.span, format!("{}{}", if flow.starts.contains(&index) { "start " } else { "" }, name.text))
    });
    let arrows = flow.arrows.iter().map(|&(from, to)| {
        let (from, to) = (states[from as usize].name, states[to as usize].name);
        (from.span, format!("{} -> {}", from.text, to.text))
    });
    listed.chain(arrows).collect()
}

fn signature_span(function: &Function) -> Span {
    let last = function.result.or(function.parameters.last().map(|parameter| parameter.ty));
    function.name.span.to(last.map_or(function.name.span, |ty| ty.span))
}
