//! The tree as Troth source: the formatter, and how a spec in another format is converted.

mod expression;
mod item;
mod layout;
mod pattern;
mod state;

use std::collections::VecDeque;

use crate::tree::Item;
use crate::{Arena, Diagnostic, FileId, Span, lex, parse};

const WIDTH: usize = 120;

type Doc<'a> = pretty::RcDoc<'a>;

/// Joins documents, text and options of either.
macro_rules! docs {
    ($($part:expr),* $(,)?) => { Doc::nil()$(.append($part))* };
}
use docs;

#[derive(Clone, Debug)]
pub struct Comment {
    pub span: Span,
    /// One line, with its `//`.
    pub text: String,
}

struct Printer<'a> {
    /// What the spans point into. It shows where the author broke lines and left them blank.
    source: &'a str,
    /// Whether the source is Troth, so that literals keep their spelling and `///` comments are among the comments.
    is_troth: bool,
    /// Those that are not printed yet.
    comments: VecDeque<Comment>,
}

/// Prints a tree that a reader made of `source`. Each comment, in order of place, goes before the code that follows it.
pub fn print(items: &[Item], source: &str, comments: Vec<Comment>) -> String {
    Printer { source, is_troth: false, comments: comments.into() }.file(items)
}

/// Lays out Troth source. The result is parsed again, and is refused unless it has the same tree and comments.
pub fn format(file: FileId, source: &str) -> Result<String, Vec<Diagnostic>> {
    let (arena, mut diagnostics) = (Arena::new(), Vec::new());
    let items = parse(&arena, file, source, &mut diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics);
    }
    let draft = laid_out(file, source, items);
    if draft == source {
        return Ok(draft);
    }
    // A line that the first pass breaks is one that the author broke to the second, which may then open those around it.
    let text = laid_out(file, &draft, parse(&arena, file, &draft, &mut diagnostics));
    let again = parse(&arena, file, &text, &mut diagnostics);
    let words = |text| comments(file, text).map(|comment| comment.text);
    let changed = items.iter().zip(again).find(|(before, after)| placeless(before) != placeless(after));
    if changed.is_none()
        && !diagnostics.iter().any(Diagnostic::is_error)
        && items.len() == again.len()
        && words(source).eq(words(&text))
    {
        return Ok(text);
    }
    let span = changed.map_or(Span { file, start: 0, end: 0 }, |(item, _)| item.span);
    let mut error =
        Diagnostic::error("cannot-format", span, "a new layout would change this, so the file is left alone");
    error.help("move any comment in the middle of it to a line of its own");
    Err(vec![error])
}

fn laid_out(file: FileId, source: &str, items: &[Item]) -> String {
    let text = Printer { source, is_troth: true, comments: comments(file, source).collect() }.file(items);
    let has_crlf = source.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    if has_crlf { text.replace('\n', "\r\n") } else { text }
}

fn comments(file: FileId, source: &str) -> impl Iterator<Item = Comment> {
    let spans = lex(file, source, &mut Vec::new()).comments.into_iter();
    spans.map(|span| Comment { span, text: source[span.range()].trim_end().into() })
}

/// An item's tree as text, less its spans.
fn placeless(item: &Item) -> String {
    let shown = format!("{item:?}");
    shown.split("Span { file: ").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect()
}

impl<'a> Printer<'a> {
    fn file(mut self, items: &[Item<'a>]) -> String {
        let mut text = String::new();
        let members = self.members(items, u32::MAX, layout::Separator::Line, |item| item.span, Self::item);
        members.doc.render_fmt(WIDTH, &mut text).expect("a string takes any text");
        text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    /// The source at a place, if it is Troth.
    fn written(&self, span: Span) -> Option<&'a str> {
        self.is_troth.then(|| &self.source[span.range()])
    }
}
