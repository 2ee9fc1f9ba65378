//! Lists of members, and the comments and blank lines among them.

use super::{Doc, Printer, docs};
use crate::Span;

pub(super) const INDENT: isize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    /// Commas, and one after the last member too if each has a line.
    Comma,
    /// Commas on one line, or else a line each.
    CommaOrLine,
    /// A line each, if there are several.
    Line,
    /// Spaces on one line, or else a line each.
    Space,
}

pub(super) struct Members<'a> {
    pub doc: Doc<'a>,
    /// The author gave them their own lines, or a comment needs that.
    pub is_open: bool,
    pub is_empty: bool,
}

impl<'a> Members<'a> {
    pub fn braced(self) -> Doc<'a> {
        self.ungrouped().group()
    }

    /// In braces that open when the group around them does.
    pub fn ungrouped(self) -> Doc<'a> {
        self.between("{", Doc::line(), "}")
    }

    pub fn bracketed(self, open: &'a str, close: &'a str) -> Doc<'a> {
        self.between(open, Doc::line_(), close).group()
    }

    fn between(self, open: &'a str, padding: Doc<'a>, close: &'a str) -> Doc<'a> {
        if self.is_empty {
            return docs![open, close];
        }
        let padding = if self.is_open { Doc::hardline() } else { padding };
        docs![open, docs![padding.clone(), self.doc].nest(INDENT), padding, close]
    }
}

impl<'a> Printer<'a> {
    /// Takes the comments among the members, and after them up to `end`.
    pub(super) fn members<T>(
        &mut self,
        members: &[T],
        end: u32,
        separator: Separator,
        span: impl Fn(&T) -> Span,
        mut print: impl FnMut(&mut Self, &T) -> Doc<'a>,
    ) -> Members<'a> {
        let mut is_open = separator == Separator::Line && members.len() > 1
            || members.first().is_some_and(|first| self.is_below_its_bracket(span(first)));
        let (mut lines, mut reached) = (Vec::new(), None);
        let space = if separator == Separator::Line { Doc::hardline() } else { Doc::line() };
        let mut add = |printer: &Self, span: Span, doc: Doc<'a>| {
            let gap = reached.replace(span.end).map(|reached| printer.between(reached, span.start));
            lines.extend(gap.map(|gap| docs![has_blank_line(gap).then(Doc::hardline), space.clone()]));
            lines.push(doc);
        };
        for index in 0..=members.len() {
            let member = members.get(index);
            while let Some(comment) = self.comment_before(member.map_or(end, |member| span(member).start)) {
                is_open = true;
                add(self, comment.span, docs![comment.text]);
            }
            let Some(member) = member else { break };
            let comma = match (separator, index + 1 == members.len()) {
                (Separator::Comma, false) => docs![","],
                (Separator::Comma, true) => docs![","].flat_alt(""),
                (Separator::CommaOrLine, false) => Doc::nil().flat_alt(","),
                _ => Doc::nil(),
            };
            let (doc, comment) = (print(self, member), self.comment_beside(span(member).end));
            is_open |= comment.is_some();
            add(self, span(member), docs![doc, comma, comment]);
        }
        Members { is_empty: lines.is_empty(), doc: Doc::concat(lines), is_open }
    }

    /// The way on to a line that continues an expression, past the comments between two places.
    pub(super) fn continuation(&mut self, from: u32, to: u32, space: Doc<'a>) -> Doc<'a> {
        let mut comments = Vec::from_iter(self.comment_beside(from));
        while let Some(comment) = self.comment_before(to) {
            comments.push(docs![Doc::hardline(), comment.text]);
        }
        let is_broken = !comments.is_empty() || self.is_troth && self.between(from, to).contains('\n');
        docs![Doc::concat(comments), if is_broken { Doc::hardline() } else { space }]
    }

    fn comment_before(&mut self, place: u32) -> Option<super::Comment> {
        self.comments.pop_front_if(|comment| comment.span.start < place)
    }

    /// A comment on the same line, with nothing but a separator since `place`.
    fn comment_beside(&mut self, place: u32) -> Option<Doc<'a>> {
        let gap = self.source.get(place as usize..self.comments.front()?.span.start as usize)?;
        let is_beside = gap.trim_matches([' ', '\t', ',', ';']).is_empty();
        self.comments.pop_front_if(|_| is_beside).map(|comment| docs![" ", comment.text])
    }

    pub(super) fn has_comment_before(&self, place: u32) -> bool {
        self.comments.front().is_some_and(|comment| comment.span.start < place)
    }

    /// A reader may have reordered the code, and then nothing lies between.
    pub(super) fn between(&self, start: u32, end: u32) -> &'a str {
        self.source.get(start as usize..end as usize).unwrap_or_default()
    }

    /// Whether nothing comes before this on its line but the keyword that its span leaves out.
    pub(super) fn is_below_its_bracket(&self, span: Span) -> bool {
        let before = self.between(0, span.start);
        let before = before.trim_end_matches(|it: char| it.is_alphabetic() || " \t.".contains(it));
        let first_word = self.between(before.len() as u32, span.start).split_whitespace().next();
        self.is_troth && before.ends_with('\n') && !matches!(first_word, Some("fixture" | "shadow" | "pub"))
    }
}

fn has_blank_line(gap: &str) -> bool {
    gap.split_inclusive('\n').skip(1).any(|line| line.ends_with('\n') && line.trim().is_empty())
}
