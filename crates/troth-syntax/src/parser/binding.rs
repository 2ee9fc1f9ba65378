//! `impl` blocks.

use super::{Failed, Parsed, Parser};
use crate::TokenKind;
use crate::tree::{Binding, Impl, ItemKind, Name, Raises};

impl<'a> Parser<'a> {
    pub(super) fn impl_item(&mut self) -> Parsed<ItemKind<'a>> {
        let function = self.name("a function's name")?;
        let bindings = self.braced(TokenKind::Comma, Self::binding)?;
        Ok(ItemKind::Impl(self.alloc(Impl { function, bindings })))
    }

    fn binding(&mut self) -> Parsed<Binding<'a>> {
        let language = self.name("a language")?;
        let location = self.plain_text("the code's place in quotes, such as \"billing.py:fee\"")?;
        if location.text.contains("::") && language.text != "command" {
            self.error("invalid-binding", location.span, "one colon goes between the file and the function")
                .help("write it as in \"billing.py:fee\"");
        }
        let (mut receiver, mut tolerance, mut raises) = (None, None, self.list());
        loop {
            let (word, span) = (self.word(), self.span());
            let is_repeated = if self.eat_word("self") {
                receiver.replace(self.plain_text("the factory's place in quotes")?).is_some()
            } else if self.eat_word("within") {
                tolerance.replace(self.tolerance()?).is_some()
            } else if self.eat_word("raises") {
                raises.push(self.raises()?);
                false
            } else if self.kind() == TokenKind::Name && !self.token().starts_line {
                self.error("unknown-clause", span, format!("`{word:.40}` is not a clause"))
                    .help(
                        "a binding takes `self`, `raises` and `within`, and the next starts after a comma or new line",
                    )
                    .suggest(word, ["self", "raises", "within"]);
                return Err(Failed);
            } else {
                let (raises, span) = (raises.into_bump_slice(), self.since(language.span));
                return Ok(Binding { language, location, receiver, raises, tolerance, span });
            };
            if is_repeated {
                self.error("repeated-clause", span, format!("this binding already has `{word}`"));
            }
        }
    }

    fn tolerance(&mut self) -> Parsed<Name<'a>> {
        match self.kind() {
            TokenKind::Whole | TokenKind::Fraction => Ok(Name { span: self.span(), text: self.digits() }),
            _ => Err(self.expected("a tolerance such as `1e-9`")),
        }
    }

    fn raises(&mut self) -> Parsed<Raises<'a>> {
        let mut exceptions = self.list();
        loop {
            let start = self.span();
            let parts = self.joined(TokenKind::Dot, |parser| parser.any_word("an exception's name"))?;
            let parts: Vec<_> = parts.iter().map(|part| part.text).collect();
            exceptions.push(Name { text: self.arena.alloc_str(&parts.join(".")), span: self.since(start) });
            let next_is_exception = self.ahead(1).kind == TokenKind::Name && self.ahead(2).kind != TokenKind::Text;
            if !(next_is_exception && self.eat(TokenKind::Comma)) {
                let variant = self.after(TokenKind::FatArrow, Self::variant_path)?;
                return Ok(Raises { exceptions: exceptions.into_bump_slice(), variant });
            }
        }
    }
}
