//! Text to tokens.

use crate::{Diagnostic, FileId, Span, Token, TokenKind};

/// How deep brackets of all kinds may nest.
pub const MAX_BRACKETS: usize = 256;

/// What other languages write, what the lexer reads it as so that parsing can go on, and what to write in Troth.
const FOREIGN: &[(&str, TokenKind, &str)] = &[
    ("&&", TokenKind::And, "write `and`"),
    ("===", TokenKind::Equal, "write `==`"),
    ("!==", TokenKind::NotEqual, "write `!=`"),
    ("!", TokenKind::Not, "write `not`"),
    ("::", TokenKind::Dot, "write `.`"),
    ("**", TokenKind::Star, "write `base.pow(exponent)`"),
    ("++", TokenKind::Invalid, "write `+= 1` to count, or `+` to join"),
    ("<<", TokenKind::Invalid, "write `a.shift_left(n)`"),
    (">>", TokenKind::Invalid, "write `a.shift_right(n)`; type arguments go in square brackets"),
    ("&", TokenKind::Star, "write `and`, or `a.bit_and(b)`"),
    ("^", TokenKind::Star, "write `base.pow(exponent)`, or `a.bit_xor(b)`"),
];

#[derive(Debug)]
pub struct Lexed {
    /// The last one is `End`.
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
}

/// A text that nests too deep yields no tokens but `End`.
pub fn lex(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Lexed {
    let lexed = Lexed { tokens: Vec::with_capacity(text.len() / 3 + 1), comments: Vec::new() };
    let mut lexer = Lexer { file, text, at: 0, lexed, diagnostics, open: Vec::new() };
    lexer.run();
    lexer.lexed
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    lexed: Lexed,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// The brackets and `${` that are not closed yet.
    open: Vec<TokenKind>,
}

impl<'a> Lexer<'a> {
    fn run(&mut self) {
        loop {
            let (starts_line, documented) = self.skip_blanks();
            let start = self.at;
            let mut kind = self.token();
            if self.open.len() > MAX_BRACKETS {
                self.error("too-deep", start, format!("brackets nest more than {MAX_BRACKETS} deep"))
                    .help("name the inner parts with `let` or `const`");
                self.lexed.tokens.clear();
                kind = TokenKind::End;
            }
            self.lexed.tokens.push(Token { kind, starts_line, documented, start: start as u32, end: self.at as u32 });
            if kind == TokenKind::End {
                return;
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip_while(&mut self, keep: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| keep(byte)).count();
    }

    fn skip_line(&mut self) {
        self.skip_while(|byte| byte != b'\n' && byte != b'\r');
    }

    fn span_from(&self, start: usize) -> Span {
        Span { file: self.file, start: start as u32, end: self.at as u32 }
    }

    fn error(&mut self, code: &'static str, start: usize, message: impl Into<String>) -> &mut Diagnostic {
        let diagnostic = Diagnostic::error(code, self.span_from(start), message);
        self.diagnostics.push_mut(diagnostic)
    }

    /// Says whether it passed a line break, and whether a `///` comment.
    fn skip_blanks(&mut self) -> (bool, bool) {
        let (mut starts_line, mut documented) = (self.at == 0, false);
        loop {
            let start = self.at;
            match self.rest() {
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\n' | b'\r', ..] => {
                    starts_line = true;
                    self.at += 1;
                }
                [b'/', b'/', after @ ..] => {
                    documented |= after.starts_with(b"/");
                    self.skip_line();
                    self.lexed.comments.push(self.span_from(start));
                }
                [b'/', b'*', ..] => {
                    self.at = self.text[start..].find("*/").map_or(self.text.len(), |end| start + end + 2);
                    self.error("foreign-syntax", start, "Troth has no block comments")
                        .help("start each line with `//`");
                }
                [b'#', ..] => {
                    self.skip_line();
                    self.error("foreign-syntax", start, "`#` does not start a comment").help("write `//`");
                }
                _ => return (starts_line, documented),
            }
        }
    }

    fn token(&mut self) -> TokenKind {
        match self.rest() {
            [] => TokenKind::End,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => self.word(),
            [b'0'..=b'9', ..] => self.number(),
            [b'"', ..] => self.string(TokenKind::Text, TokenKind::TextHead),
            [b'}', ..] if self.open.last() == Some(&TokenKind::TextHead) => {
                self.open.pop();
                self.string(TokenKind::TextTail, TokenKind::TextMiddle)
            }
            rest => match TokenKind::of_punctuation(rest) {
                Some((kind, length)) => {
                    self.at += length;
                    self.track_bracket(kind);
                    kind
                }
                None => self.unusual(),
            },
        }
    }

    fn track_bracket(&mut self, kind: TokenKind) {
        match kind {
            TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => self.open.push(kind),
            TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace => {
                self.open.pop_if(|open| *open != TokenKind::TextHead);
            }
            _ => {}
        }
    }

    fn word(&mut self) -> TokenKind {
        let start = self.at;
        self.skip_while(is_word_byte);
        if self.rest().first().is_some_and(|byte| !byte.is_ascii()) {
            let rest = &self.text[self.at..];
            self.at += rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
        }
        TokenKind::of_word(&self.text.as_bytes()[start..self.at])
    }

    fn number(&mut self) -> TokenKind {
        let start = self.at;
        let is_digit = |byte: u8| byte.is_ascii_digit() || byte == b'_';
        let mut kind = TokenKind::Whole;
        if matches!(self.rest(), [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit()) {
            self.at += 2;
            self.skip_while(|byte| byte.is_ascii_hexdigit() || byte == b'_');
        } else {
            self.skip_while(is_digit);
            let is_tuple_index = self.lexed.tokens.last().is_some_and(|token| token.kind == TokenKind::Dot);
            if !is_tuple_index && matches!(self.rest(), [b'.', b'0'..=b'9', ..]) {
                self.at += 1;
                self.skip_while(is_digit);
                kind = TokenKind::Fraction;
            }
            if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = self.rest() {
                self.at += 2;
                self.skip_while(is_digit);
                kind = TokenKind::Fraction;
            }
        }
        if self.rest().first().copied().is_some_and(is_word_byte) {
            self.skip_while(is_word_byte);
            self.error("invalid-literal", start, "this is not a number")
                .help("numbers look like `1_000`, `0xFF`, `12.50` or `1e-9`");
        }
        kind
    }

    /// One stretch of a string, up to its closing quote or its next `${`.
    fn string(&mut self, closed: TokenKind, interrupted: TokenKind) -> TokenKind {
        let start = self.at;
        self.at += 1;
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'$' | b'\n' | b'\r'));
            match self.rest() {
                [b'"', ..] => {
                    self.at += 1;
                    return closed;
                }
                [b'$', b'{', ..] => {
                    self.at += 2;
                    self.open.push(TokenKind::TextHead);
                    return interrupted;
                }
                [b'\\', b'"' | b'\\' | b'$', ..] => self.at += 2,
                [b'\\' | b'$', ..] => self.at += 1,
                _ => {
                    self.error("unclosed-string", start, "this string does not end on its line")
                        .help("close it with `\"`, and write a line break as `\\n`");
                    self.open.retain(|open| *open != TokenKind::TextHead);
                    return TokenKind::Invalid;
                }
            }
        }
    }

    /// A name that starts outside ASCII, or a mistake.
    fn unusual(&mut self) -> TokenKind {
        let (start, rest) = (self.at, &self.text[self.at..]);
        if let Some((written, kind, help)) = FOREIGN.iter().find(|(written, ..)| rest.starts_with(written)) {
            self.at += written.len();
            self.error("foreign-syntax", start, format!("Troth has no `{written}`")).help(*help);
            return *kind;
        }
        let Some(first) = rest.chars().next() else { return TokenKind::End };
        if first.is_alphabetic() {
            return self.word();
        }
        self.at += first.len_utf8();
        match first {
            '\'' | '`' | '“' | '‘' => {
                self.skip_line();
                self.error("foreign-syntax", start, "strings take straight double quotes").help("write `\"text\"`")
            }
            _ => {
                self.at = start + rest.len() - rest.trim_start_matches(first).len();
                self.error("invalid-character", start, format!("unexpected character `{}`", first.escape_debug()))
            }
        };
        TokenKind::Invalid
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
