//! The clauses between an item's head and its body.

use super::{Failed, Mode, Parsed, Parser};
use crate::TokenKind;
use crate::tree::{Clause, Evidence, Verb};

pub(super) const CLAUSE_WORDS: &[&str] =
    &["requires", "ensures", "id", "covers", "because", "using", "verify", "replay", "dataset", "require"];
pub(super) const ACTION_WORDS: &[&str] = &[
    "allow", "requires", "ensures", "reads", "creates", "updates", "deletes", "calls", "emits", "id", "covers",
    "because",
];

impl<'a> Parser<'a> {
    pub(super) fn clauses(&mut self, owner: &str, allowed: &[&str]) -> Parsed<&'a [Clause<'a>]> {
        let mut clauses = Vec::new();
        while self.kind() == TokenKind::Name {
            if !CLAUSE_WORDS.contains(&self.word()) && !ACTION_WORDS.contains(&self.word()) {
                break;
            }
            // Elsewhere it is a misspelt `requires`.
            if self.word() == "require" && !allowed.contains(&"require") {
                let span = self.bump().span;
                self.error("unknown-clause", span, "only an evaluation takes `require`").help("write `requires`");
                return Err(Failed);
            }
            let word = self.bump();
            if !allowed.contains(&word.text) {
                self.error("misplaced-clause", word.span, format!("{owner} takes no `{}`", word.text))
                    .help(format!("it takes `{}`", allowed.join("`, `")));
            }
            self.clause(word.text, &mut clauses)?;
        }
        if self.kind() == TokenKind::Name && !self.token().starts_line && !super::item::is_item_word(self.word()) {
            let word = self.bump();
            self.error("unknown-clause", word.span, format!("`{:.40}` is not a clause", word.text))
                .help(format!("{owner} takes `{}`", allowed.join("`, `")))
                .suggest(word.text, allowed.iter().copied());
            return Err(Failed);
        }
        Ok(self.arena.alloc_slice_copy(&clauses))
    }

    fn clause(&mut self, word: &str, clauses: &mut Vec<Clause<'a>>) -> Parsed<()> {
        if let Some(verb) = Verb::ALL.into_iter().find(|verb| verb.word() == word) {
            clauses.extend(
                self.joined(TokenKind::Comma, Self::resource)?.iter().map(|&resource| Clause::Effect(verb, resource)),
            );
            return Ok(());
        }
        match word {
            "allow" => {
                let roles = self.joined(TokenKind::Comma, |parser| parser.name("a role"))?;
                clauses.extend(roles.iter().copied().map(Clause::Allow));
            }
            "requires" => clauses.push(Clause::Requires(self.condition()?)),
            "ensures" => clauses.push(Clause::Ensures(self.condition()?)),
            "id" => clauses.push(Clause::Id(self.plain_text("an id in quotes")?)),
            "because" => clauses.push(Clause::Because(self.plain_text("a reason in quotes")?)),
            "replay" => clauses.push(Clause::Replay(self.plain_text("a path in quotes")?)),
            "dataset" => clauses.push(Clause::Dataset(self.plain_text("a path in quotes")?)),
            "require" => clauses.push(self.bar()?),
            "covers" => {
                let ids = self.joined(TokenKind::Comma, |parser| parser.plain_text("a requirement's id in quotes"))?;
                clauses.extend(ids.iter().copied().map(Clause::Covers));
            }
            "using" => {
                let names = self.joined(TokenKind::Comma, |parser| parser.name("a fixture's name"))?;
                clauses.extend(names.iter().copied().map(Clause::Using));
            }
            _ => clauses.push(Clause::Verify(self.evidence()?)),
        }
        Ok(())
    }

    pub(super) fn condition(&mut self) -> Parsed<&'a crate::tree::Expr<'a>> {
        self.in_mode(Mode { across_lines: self.mode.across_lines, ..Mode::CONDITION }, Self::boxed_expression)
    }

    fn evidence(&mut self) -> Parsed<Evidence<'a>> {
        let start = self.previous_span();
        if !self.eat_word("by") {
            return Err(self.expected("`by`"));
        }
        let evidence = match self.word() {
            "test" => Evidence::Test,
            "command" => Evidence::Command,
            "review" => Evidence::Review,
            "proof" => return Ok(Evidence::Proof(start.to(self.bump().span))),
            _ => return Err(self.expected("`test`, `command`, `review` or `proof`")),
        };
        self.bump();
        Ok(evidence(self.plain_text("text in quotes")?))
    }
}
