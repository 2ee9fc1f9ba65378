//! Strings: escapes and interpolation.

use super::{Mode, Parsed, Parser};
use crate::tree::{Expr, ExprKind, Name};
use crate::{Span, TokenKind};

impl<'a> Parser<'a> {
    pub(super) fn plain_text(&mut self, description: &str) -> Parsed<Name<'a>> {
        match self.kind() {
            TokenKind::Text => Ok(Name { span: self.span(), text: self.text_piece() }),
            TokenKind::TextHead => Err(self.expected_with_help("plain text", Some("write `\\${` for a literal `${`"))),
            _ => Err(self.expected(description)),
        }
    }

    pub(super) fn interpolation(&mut self) -> Parsed<ExprKind<'a>> {
        let mut pieces = Vec::new();
        loop {
            let (span, is_last) = (self.span(), self.kind() == TokenKind::TextTail);
            let text = self.text_piece();
            if !text.is_empty() {
                pieces.push(Expr { kind: ExprKind::Text(text), span });
            }
            if is_last {
                return Ok(ExprKind::Interpolation(self.arena.alloc_slice_copy(&pieces)));
            }
            pieces.push(self.in_mode(Mode::BRACKETED, Self::expression)?);
            if !matches!(self.kind(), TokenKind::TextMiddle | TokenKind::TextTail) {
                return Err(self.expected("`}`"));
            }
        }
    }

    /// The content of the current string token.
    pub(super) fn text_piece(&mut self) -> &'a str {
        let closer = if matches!(self.kind(), TokenKind::Text | TokenKind::TextTail) { "\"" } else { "${" };
        let token = self.bump();
        let mut rest = &token.text[1..token.text.len() - closer.len()];
        if !rest.contains('\\') {
            return rest;
        }
        let mut content = String::new();
        while let Some((before, after)) = rest.split_once('\\') {
            content.push_str(before);
            rest = after;
            if let Some((letter, after)) = escape(after) {
                content.push(letter);
                rest = after;
            } else {
                let after_backslash = token.span.end - (closer.len() + after.len()) as u32;
                let end = after_backslash + after.ceil_char_boundary(1) as u32;
                self.error("invalid-escape", Span { start: after_backslash - 1, end, ..token.span }, "unknown escape")
                    .help(r#"write `\\` for a backslash; the other escapes are `\n \t \r \" \$ \u{1F600}`"#);
            }
        }
        self.arena.alloc_str(&(content + rest))
    }
}

/// The character that the text after a backslash stands for, and what follows it.
fn escape(text: &str) -> Option<(char, &str)> {
    if let Some(braced) = text.strip_prefix("u{") {
        let (digits, rest) = braced.split_once('}').filter(|(digits, _)| !digits.starts_with('+'))?;
        return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest));
    }
    let letter = match text.chars().next()? {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        literal @ ('"' | '\\' | '$') => literal,
        _ => return None,
    };
    Some((letter, &text[1..]))
}
