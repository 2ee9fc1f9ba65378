//! A file as a tree of indented lines.

use std::ops::Range;

use troth_syntax::tree::Name;
use troth_syntax::{Diagnostic, Span};

use crate::kit::Parsed;

/// A line that starts with one of these ends a note, which would otherwise swallow a part of a check.
const CODE: &str = "decision lifecycle test case property evaluation scenario guarantee guarantees never verify \
    expect result matchedRule valid invalid events require rule default transition";

pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    text: Name<'a>,
    /// How many lines are under it.
    size: usize,
}

/// A line, and then all that are under it.
#[derive(Clone, Copy)]
pub struct Node<'a>(&'a [Line<'a>]);

/// The lines that say something, and the places of the comments and notes.
pub fn lines<'a>(file: Name<'a>) -> (Vec<Line<'a>>, Vec<Span>) {
    let (mut lines, mut comments, mut open) = (Vec::<Line>::new(), Vec::new(), Vec::<(usize, usize)>::new());
    let (mut start, mut note_depth) = (0, None);
    let ends = file.text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'\n' | b'\r')).map(|(at, _)| at);
    for end in ends.chain([file.text.len()]) {
        let begin = std::mem::replace(&mut start, end + 1);
        let mut text = part(file, begin..end);
        if text.text.is_empty() {
            continue;
        }
        let depth = file.text[begin..text.span.start as usize].chars().count();
        let is_in_note = note_depth.is_some_and(|note| depth > note) && !is_among(CODE, first_word(text).0.text);
        if text.text.starts_with('#') || is_in_note {
            comments.push(text.span);
            continue;
        }
        note_depth = is_note(text).then_some(depth);
        if note_depth.is_some() {
            comments.push(text.span);
            continue;
        }
        if let Some(at) = comment_start(text.text) {
            comments.push(part(text, at..text.text.len()).span);
            text = part(text, 0..at);
        }
        while let Some((_, closed)) = open.pop_if(|(above, _)| *above >= depth) {
            lines[closed].size = lines.len() - closed - 1;
        }
        open.push((depth, lines.len()));
        lines.push(Line { text, size: 0 });
    }
    open.into_iter().for_each(|(_, closed)| lines[closed].size = lines.len() - closed - 1);
    (lines, comments)
}

/// `note risk: ...`
fn is_note(line: Name) -> bool {
    let lens = line.text.strip_prefix("note ").and_then(|rest| rest.split_once(':'));
    lens.is_some_and(|(lens, _)| !lens.trim().contains([' ', '"']))
}

fn comment_start(text: &str) -> Option<usize> {
    let is_gap = |at: usize| text.as_bytes().get(at).is_none_or(u8::is_ascii_whitespace);
    text.contains('#').then(|| unquoted(text, b'#').find(|&at| is_gap(at - 1) && is_gap(at + 1)))?
}

/// Where a byte is, outside quotes. An apostrophe opens none.
fn unquoted(text: &str, wanted: u8) -> impl Iterator<Item = usize> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let (at, &byte) = (next, bytes.get(next)?);
            next += 1;
            if byte == wanted {
                return Some(at);
            }
            if matches!(byte, b'"' | b'\'') && !bytes[..at].last().is_some_and(u8::is_ascii_alphanumeric) {
                next += bytes[next..].iter().position(|&other| other == byte).map_or(0, |length| length + 1);
            }
        }
    })
}

/// Without white space at either end.
pub fn part<'a>(whole: Name<'a>, range: Range<usize>) -> Name<'a> {
    let rest = whole.text[range.clone()].trim_start();
    let (start, text) = (whole.span.start + (range.end - rest.len()) as u32, rest.trim_end());
    Name { text, span: Span { start, end: start + text.len() as u32, ..whole.span } }
}

/// What comes before and after some characters.
pub fn around<'a>(whole: Name<'a>, at: usize, length: usize) -> (Name<'a>, Name<'a>) {
    (part(whole, 0..at), part(whole, at + length..whole.text.len()))
}

pub fn first_word(whole: Name) -> (Name, Name) {
    around(whole, whole.text.find(char::is_whitespace).unwrap_or(whole.text.len()), 0)
}

/// `name: value`, `name value` or `name`.
pub fn labelled(whole: Name) -> (Name, Name) {
    let end = whole.text.find(|letter: char| letter == ':' || letter.is_whitespace());
    let (name, rest) = around(whole, end.unwrap_or(whole.text.len()), 0);
    (name, if rest.text.starts_with(':') { around(rest, 0, 1).1 } else { rest })
}

pub fn between_commas<'a>(whole: Name<'a>) -> impl Iterator<Item = Name<'a>> {
    let mut start = 0;
    let ends = unquoted(whole.text, b',').chain([whole.text.len()]);
    ends.map(move |end| part(whole, std::mem::replace(&mut start, end + 1)..end)).filter(|part| !part.text.is_empty())
}

pub fn inside_quotes(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

pub fn nodes<'a>(mut lines: &'a [Line<'a>]) -> impl Iterator<Item = Node<'a>> {
    std::iter::from_fn(move || lines.split_off(..=lines.first()?.size).map(Node))
}

impl<'a> Node<'a> {
    /// Itself, and each under it at any depth.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().enumerate().map(move |(at, line)| Node(&self.0[at..=at + line.size]))
    }

    /// Whether it looks like a claim or a part of a check, and not like prose that starts with such a word.
    pub fn is_meant_to_run(self) -> bool {
        match self.keyword() {
            "guarantee" | "guarantees" | "never" | "expect" => true,
            "valid" | "invalid" => self.argument().text.is_empty(),
            word => {
                self.has_children() && is_among("decision lifecycle test case property evaluation scenario rule", word)
            }
        }
    }

    pub fn line(self) -> Name<'a> {
        self.0[0].text
    }

    pub fn keyword(self) -> &'a str {
        first_word(self.line()).0.text
    }

    pub fn argument(self) -> Name<'a> {
        first_word(self.line()).1
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        nodes(&self.0[1..])
    }

    pub fn has_children(self) -> bool {
        self.0.len() > 1
    }

    pub fn span(self) -> Span {
        self.line().span.to(self.0[self.0.len() - 1].text.span)
    }

    /// Its own line, and each under it at any depth.
    pub fn all(self) -> impl Iterator<Item = Name<'a>> {
        self.0.iter().map(|line| line.text)
    }

    /// Its argument if it has one, and each line under it.
    pub fn entries(self) -> impl Iterator<Item = Name<'a>> {
        [self.argument()].into_iter().filter(|argument| !argument.text.is_empty()).chain(self.all().skip(1))
    }

    /// Its argument, which it must have.
    pub fn name(self) -> Parsed<Name<'a>> {
        let name = self.argument();
        if name.text.is_empty() { Err(self.incomplete("something after it")) } else { Ok(name) }
    }

    /// No line goes on to the next, so one that is indented under this would be lost.
    pub fn alone(self) -> Parsed<Self> {
        let Some(child) = self.children().next() else { return Ok(self) };
        let message = format!("nothing may be indented under `{}`", self.keyword());
        Err(Diagnostic::error("unexpected-token", child.line().span, message))
    }

    /// Takes the argument of a line that may come only once.
    pub fn fill(self, slot: &mut Option<Name<'a>>) -> Parsed<()> {
        let Some(first) = slot.replace(self.alone()?.name()?) else { return Ok(()) };
        let message = format!("there is already a `{}` here", self.keyword());
        let mut error = Diagnostic::error("repeated-clause", self.line().span, message);
        error.label(first.span, "the other one");
        Err(error)
    }

    pub fn incomplete(self, lacking: &str) -> Diagnostic {
        Diagnostic::error("missing-body", self.line().span, format!("this `{}` needs {lacking}", self.keyword()))
    }

    pub fn unexpected(self, known: &[&str]) -> Diagnostic {
        let word = first_word(self.line()).0;
        let message = format!("expected `{}`, found `{:.40}`", known.join("`, `"), word.text);
        let mut error = Diagnostic::error("unexpected-token", word.span, message);
        error.suggest(word.text, known.iter().copied());
        error
    }
}
