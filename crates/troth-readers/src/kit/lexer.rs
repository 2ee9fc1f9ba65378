//! One lexer for every format, told by a [`Lexicon`] where they differ.

use troth_syntax::tree::Name;
use troth_syntax::{Comment, Diagnostic, MAX_BRACKETS, Span};

use super::{Build, Parsed};

pub struct Lexicon {
    /// What opens one. `/*` runs to `*/`, and the others to the end of the line.
    pub comments: &'static [&'static str],
    /// Those of several characters.
    pub symbols: &'static [&'static str],
    /// Of two that start alike, the longer comes first.
    pub quotes: &'static [Quote],
    /// A minus that touches a digit is part of the number.
    pub has_signed_numbers: bool,
}

/// What opens and closes a string, and how to read it.
pub struct Quote(pub &'static str, pub &'static str, pub Quoted);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoted {
    Text,
    Raw,
    Character,
    /// Gives its quotes and braces as symbols, with text and code between them.
    Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Symbol,
    Whole,
    Fraction,
    Text,
    Character,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub starts_line: bool,
    /// A string's content, or a number in a form that Troth takes.
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.text == text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn name(&self) -> Name<'a> {
        Name { text: self.text, span: self.span }
    }
}

struct Lexer<'a, 'b> {
    build: Build<'a>,
    lexicon: &'b Lexicon,
    /// Cut off where lexing ends.
    source: &'a str,
    span: Span,
    at: usize,
    starts_line: bool,
    templates: usize,
    tokens: Vec<Token<'a>>,
    comments: Vec<Span>,
}

/// The tokens of a part of the source, which end in [`Kind::End`], and its comments.
pub fn lex<'a>(
    build: Build<'a>,
    lexicon: &Lexicon,
    source: &'a str,
    span: Span,
) -> Parsed<(&'a [Token<'a>], Vec<Span>)> {
    let (source, at) = (&source[..span.end as usize], span.start as usize);
    let tokens = Vec::with_capacity(span.range().len() / 4 + 1);
    let mut lexer =
        Lexer { build, lexicon, source, span, at, starts_line: true, templates: 0, tokens, comments: Vec::new() };
    while lexer.next()? {}
    lexer.push(Kind::End, "", lexer.at);
    Ok((build.all(&lexer.tokens), lexer.comments))
}

/// A comment of any style as Troth's, a line each.
pub fn comment_lines(source: &str, span: Span) -> impl Iterator<Item = Comment> {
    let written = &source[span.range()];
    let inside = match written.strip_prefix("/*") {
        Some(block) => block.trim_end_matches("*/").trim_end(),
        None => written.trim_start_matches(['#', '/']),
    };
    let mut start = span.start;
    inside.split('\n').map(move |line| {
        let (gap, end) = (if line.starts_with(' ') { "" } else { " " }, start + line.len() as u32);
        let place = Span { start: std::mem::replace(&mut start, end + 1), end, ..span };
        Comment { span: place, text: format!("//{gap}{}", line.replace('\r', "")) }
    })
}

impl<'a> Lexer<'a, '_> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn since(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32, ..self.span }
    }

    fn push(&mut self, kind: Kind, text: &'a str, start: usize) {
        let starts_line = std::mem::take(&mut self.starts_line);
        self.tokens.push(Token { kind, starts_line, text, span: self.since(start) });
    }

    fn take(&mut self, kind: Kind, length: usize) {
        let start = self.at;
        self.at += length;
        self.push(kind, &self.source[start..self.at], start);
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.rest().bytes().take_while(|&byte| test(byte)).count();
    }

    /// Reads one token, comment or space. False at the end.
    fn next(&mut self) -> Parsed<bool> {
        let (rest, start) = (self.rest(), self.at);
        let Some(first) = rest.chars().next() else { return Ok(false) };
        let opens = |text: &str| text.as_bytes()[0] == first as u8 && rest.starts_with(text);
        let is_signed = first == '-' && self.lexicon.has_signed_numbers;
        if first.is_whitespace() {
            self.starts_line |= matches!(first, '\n' | '\r');
            self.at += first.len_utf8();
        } else if self.lexicon.comments.iter().any(|opener| opens(opener)) {
            self.comment()?;
        } else if let Some(quote) = self.lexicon.quotes.iter().find(|quote| opens(quote.0)) {
            self.string(quote)?;
        } else if first.is_ascii_digit() || is_signed && starts_with_digit(&rest[1..]) {
            self.number()?;
        } else if is_word(first as u32) {
            self.take(Kind::Word, rest.bytes().take_while(|&byte| is_word(byte.into())).count());
        } else if first.is_ascii_punctuation() {
            self.take(Kind::Symbol, self.lexicon.symbols.iter().find(|symbol| opens(symbol)).map_or(1, |it| it.len()));
        } else {
            self.at += first.len_utf8();
            let message = format!("`{}` has no meaning here", first.escape_debug());
            return Err(Diagnostic::error("invalid-character", self.since(start), message));
        }
        Ok(true)
    }

    fn comment(&mut self) -> Parsed<()> {
        let (rest, start) = (self.rest(), self.at);
        self.at += match rest.strip_prefix("/*").map(|inside| inside.find("*/")) {
            Some(Some(length)) => length + 4,
            Some(None) => {
                return Err(Diagnostic::error("unclosed-bracket", self.since(start), "this `/*` has no `*/`"));
            }
            None => rest.find(['\n', '\r']).unwrap_or(rest.len()),
        };
        self.comments.push(self.since(start));
        Ok(())
    }

    fn number(&mut self) -> Parsed<()> {
        let (start, digits) = (self.at, |byte: u8| byte.is_ascii_digit() || byte == b'_');
        let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| self.rest().starts_with(prefix));
        if let Some((_, radix)) = radix {
            self.skip_while(|byte| is_word(byte.into()));
            let value = u64::from_str_radix(&self.source[start + 2..self.at].replace('_', ""), radix);
            let value =
                value.map_err(|_| Diagnostic::error("invalid-literal", self.since(start), "this is no number"))?;
            self.push(Kind::Whole, self.build.text(value.to_string()), start);
            return Ok(());
        }
        self.at += 1;
        self.skip_while(digits);
        let whole_end = self.at;
        // After a dot it is the slot of a tuple.
        if !self.tokens.last().is_some_and(|last| last.is(".")) {
            if self.rest().strip_prefix('.').is_some_and(starts_with_digit) {
                self.at += 1;
                self.skip_while(digits);
            }
            let exponent =
                self.rest().strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
            if let Some(rest) = exponent.filter(|rest| starts_with_digit(rest)) {
                self.at = self.source.len() - rest.len();
                self.skip_while(digits);
            }
        }
        let written = &self.source[start..self.at];
        let text = if written.contains('_') { self.build.text(written.replace('_', "")) } else { written };
        self.push(if self.at == whole_end { Kind::Whole } else { Kind::Fraction }, text, start);
        Ok(())
    }

    fn string(&mut self, &Quote(open, close, quoted): &Quote) -> Parsed<()> {
        let start = self.at;
        if quoted != Quoted::Template {
            self.at += open.len();
            let text = self.content(start, close, quoted)?;
            self.at += close.len();
            if quoted == Quoted::Character && text.chars().count() != 1 {
                return Err(Diagnostic::error("invalid-literal", self.since(start), "expected exactly one character"));
            }
            self.push(if quoted == Quoted::Character { Kind::Character } else { Kind::Text }, text, start);
            return Ok(());
        }
        self.take(Kind::Symbol, open.len());
        self.templates += 1;
        if self.templates > MAX_BRACKETS {
            let message = format!("these strings nest more than {MAX_BRACKETS} deep");
            return Err(Diagnostic::error("too-deep", self.since(start), message));
        }
        while !self.rest().starts_with(close) {
            let piece = self.at;
            if self.rest().starts_with('{') {
                self.braced_code()?;
            } else {
                let text = self.content(start, close, quoted)?;
                self.push(Kind::Text, text, piece);
            }
        }
        self.templates -= 1;
        self.take(Kind::Symbol, close.len());
        Ok(())
    }

    fn braced_code(&mut self) -> Parsed<()> {
        let mut depth = 0;
        loop {
            match self.rest().as_bytes().first() {
                Some(b'{') => depth += 1,
                Some(b'}') => depth -= 1,
                _ => {}
            }
            if !self.next()? || depth == 0 {
                return Ok(());
            }
        }
    }

    /// Stops before the closing quote, or before a template's brace.
    fn content(&mut self, start: usize, close: &str, quoted: Quoted) -> Parsed<&'a str> {
        let mut text = String::new();
        while !(self.rest().starts_with(close) || quoted == Quoted::Template && self.rest().starts_with('{')) {
            let unclosed = || Diagnostic::error("unclosed-string", self.since(start), "this string does not end");
            let letter = self.rest().chars().next().ok_or_else(unclosed)?;
            self.at += letter.len_utf8();
            match letter {
                '\\' if quoted != Quoted::Raw => text.extend(self.escape()?),
                '\r' if self.rest().starts_with('\n') => {}
                _ => text.push(letter),
            }
        }
        Ok(self.build.text(text))
    }

    fn escape(&mut self) -> Parsed<Option<char>> {
        let (rest, start) = (self.rest(), self.at - 1);
        if let Some((digits, _)) = rest.strip_prefix("u{").and_then(|rest| rest.split_once('}')) {
            self.at += digits.len() + 3;
            let letter = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
            return letter.map(Some).ok_or(Diagnostic::error(
                "invalid-escape",
                self.since(start),
                "this is no character",
            ));
        }
        let letter = rest.chars().next();
        self.at += letter.map_or(0, char::len_utf8);
        Ok(letter.map(|letter| match letter {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            '0' => '\0',
            other => other,
        }))
    }
}

fn is_word(letter: u32) -> bool {
    u8::try_from(letter).is_ok_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}
