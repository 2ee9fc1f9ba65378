//! What is declared and not run: claims, scenarios, evaluations, goals and targets.

use rustc_hash::FxHashMap;
use troth_sema::program::Language;
use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::lines::{Node, between_commas, first_word, inside_quotes};
use super::{LEXICON, Thunder};
use crate::kit::{Kind, Parsed, Reader};

const KINDS: [&str; 7] = ["assertion", "static", "runtime", "evidence", "tool", "approval", "formal"];

/// What ThunderLang can generate that is no language.
const ARTEFACTS: [&str; 7] = ["openapi", "tests", "markdown", "mermaid", "docs", "jsonschema", "graph"];

/// The names of the checks of each test and property, under its [`link_name`].
pub type Links<'a> = FxHashMap<String, Vec<&'a str>>;

pub fn link_name(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Two claims are one if they differ only in case and punctuation. An operator or a bracket is no punctuation.
fn gist(text: &str) -> Vec<String> {
    let is_gap = |letter: char| letter.is_whitespace() || ".,;:'\"_".contains(letter);
    text.trim_end_matches('!').split(is_gap).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A name links only if it is whole, though `test` may come before or after it.
fn linked<'l, 'a>(links: &'l Links<'a>, text: &str) -> Option<&'l Vec<&'a str>> {
    let text = text.strip_prefix("by ").unwrap_or(text);
    let names = [Some(text), text.strip_prefix("test "), text.strip_suffix(" test"), text.strip_suffix(" tests")];
    names.into_iter().flatten().find_map(|name| links.get(&link_name(name)))
}

pub struct Claim<'a> {
    kind: CheckKind,
    name: Name<'a>,
    gist: Vec<String>,
    span: Span,
    clauses: Vec<Clause<'a>>,
    /// The verifications that no test settles.
    unlinked: Vec<Span>,
}

impl<'a> Reader<'a, Thunder<'a>> {
    /// A claim may be stated again, to say how it is verified.
    pub(super) fn read_claims(&mut self, node: Node<'a>, links: &Links<'a>, claims: &mut Vec<Claim<'a>>) -> Parsed<()> {
        let kind = if node.keyword() == "never" { CheckKind::Never } else { CheckKind::Guarantee };
        let is_list = node.argument().text.is_empty();
        let stated = if is_list {
            node.children().map(|child| (child.line(), child)).collect()
        } else {
            vec![(node.argument(), node)]
        };
        for (name, node) in stated {
            let gist = gist(name.text);
            let place =
                claims.iter().position(|claim| (claim.kind, &claim.gist) == (kind, &gist)).unwrap_or_else(|| {
                    let (clauses, unlinked) = Default::default();
                    claims.push(Claim { kind, name: self.tidied(name), gist, span: node.span(), clauses, unlinked });
                    claims.len() - 1
                });
            let claim = &mut claims[place];
            for child in node.children() {
                match child.keyword() {
                    "id" => claim.clauses.push(Clause::Id(child.alone()?.name()?)),
                    "because" => {
                        self.search_note(child, |inner| inner.keyword() == "verify" || inner.is_meant_to_run());
                        claim.clauses.push(Clause::Because(self.prose(child, " ")));
                    }
                    "verify" => self.verification(child, links, claim),
                    _ if is_list => {
                        self.keep(child);
                        self.misplaced(child, node);
                    }
                    _ => return Err(child.unexpected(&["id", "because", "verify"])),
                }
            }
        }
        Ok(())
    }

    fn verification(&mut self, node: Node<'a>, links: &Links<'a>, claim: &mut Claim<'a>) {
        let (span, (by, rest)) = (node.line().span, first_word(node.argument()));
        let (kind, detail) =
            Some(first_word(rest)).filter(|(kind, _)| by.text == "by" && KINDS.contains(&kind.text)).unzip();
        let details = detail.into_iter().chain(node.entries().skip(kind.iter().count())).map(|detail| detail.text);
        let details: Vec<_> = details.filter(|detail| !detail.is_empty()).collect();
        let described = kind
            .map(|kind| kind.text)
            .into_iter()
            .chain((!details.is_empty()).then(|| self.build.text(details.join("; "))));
        let described = described.collect::<Vec<_>>().join(": ");
        if kind.is_some_and(|kind| kind.text == "approval") {
            return claim
                .clauses
                .push(Clause::Verify(Evidence::Review(Name { text: self.build.text(described), span })));
        }
        let found: Vec<_> = details.iter().filter_map(|detail| linked(links, detail)).collect();
        let is_linked = !found.is_empty() && found.len() == details.len();
        claim
            .clauses
            .extend(found.into_iter().flatten().map(|&text| Clause::Verify(Evidence::Test(Name { text, span }))));
        // A test that passes is no formal proof, and no report of a tool.
        let is_settled = is_linked && kind.is_none_or(|kind| kind.text == "assertion");
        claim.unlinked.extend((!is_settled).then_some(span));
        if kind.is_some() || !is_linked {
            let text = self.build.text(format!("verify {}{described}", if kind.is_some() { "by " } else { "" }));
            claim.clauses.push(Clause::Because(Name { text, span }));
        }
    }

    pub(super) fn claim(&mut self, claim: &Claim<'a>) {
        let has_evidence = claim.clauses.iter().any(|clause| matches!(clause, Clause::Verify(_)));
        if let Some(&span) = claim.unlinked.first().filter(|_| has_evidence) {
            let text = self.build.text(format!("{}, by each `verify` that no test settles", claim.name.text));
            self.gap(claim.kind, Name { text, span });
        }
        let check = Check { clauses: self.build.all(&claim.clauses), ..self.build.check(claim.kind, claim.name, None) };
        self.emit_check(check, claim.span);
    }

    /// A claim that nothing checks, so that what cannot run is a row and not only a warning.
    pub(super) fn gap(&mut self, kind: CheckKind, name: Name<'a>) {
        self.emit_check(self.build.check(kind, name, None), name.span);
    }

    fn prose(&self, node: Node<'a>, separator: &str) -> Name<'a> {
        let lines: Vec<_> = node.entries().map(|line| inside_quotes(line.text).unwrap_or(line.text)).collect();
        Name { text: self.build.text(lines.join(separator)), span: node.span() }
    }

    pub(super) fn goal(&mut self, node: Node<'a>) {
        let text = self.prose(node, " ");
        if !text.text.is_empty() {
            self.emit(ItemKind::Goal(self.build.one(Goal { text, clauses: &[] })), node.span());
        }
    }

    pub(super) fn targets(&mut self, node: Node<'a>) {
        let mut languages = Vec::new();
        for Name { text, span } in node.entries().flat_map(between_commas) {
            let lower = text.to_ascii_lowercase();
            match if matches!(&*lower, "dotnet" | ".net" | "c#") { "csharp" } else { &lower }.parse::<Language>() {
                Ok(language) => languages.push(Name { text: language.name(), span }),
                Err(_) if ARTEFACTS.contains(&&*lower) => self.keep_comment(span),
                Err(_) => {
                    self.report(Diagnostic::warning("unknown-target", span, format!("Troth has no target `{text}`")))
                }
            }
        }
        if !languages.is_empty() {
            self.emit(ItemKind::Targets(self.build.all(&languages)), node.span());
        }
    }

    pub(super) fn scenario(&mut self, node: Node<'a>) -> Parsed<()> {
        let mut steps = Vec::new();
        for child in node.children() {
            let kind = StepKind::ALL.into_iter().find(|kind| kind.word() == child.keyword());
            let (kind, skipped) = match kind {
                Some(kind) => (kind, 0),
                None if child.keyword() == "eventually" => {
                    (StepKind::Then, usize::from(child.argument().text.starts_with("within")))
                }
                None => return Err(child.unexpected(&["given", "when", "then", "never", "eventually"])),
            };
            if skipped > 0 {
                self.keep_comment(child.line().span);
            }
            steps.extend(child.entries().skip(skipped).map(|text| Step { kind, text, block: None, span: text.span }));
        }
        let check = self.build.check(CheckKind::Scenario, self.tidied(node.name()?), None);
        self.emit_check(Check { steps: self.build.all(&steps), ..check }, node.span());
        Ok(())
    }

    pub(super) fn evaluation(&mut self, node: Node<'a>) -> Parsed<()> {
        let mut clauses = Vec::new();
        for child in node.children() {
            match child.keyword() {
                "dataset" => clauses.push(Clause::Dataset(child.alone()?.name()?)),
                "require" => child.entries().try_for_each(|line| self.bar(line).map(|bar| clauses.push(bar)))?,
                _ => return Err(child.unexpected(&["dataset", "require"])),
            }
        }
        let check = self.build.check(CheckKind::Evaluation, self.tidied(node.name()?), None);
        self.emit_check(Check { clauses: self.build.all(&clauses), ..check }, node.span());
        Ok(())
    }

    fn bar(&mut self, line: Name<'a>) -> Parsed<Clause<'a>> {
        self.lex_part(&LEXICON, line.span)?;
        let metric = self.word()?;
        let operator = self.token().operator().filter(|_| self.token().is_any(&["==", "!=", "<", "<=", ">", ">="]));
        let operator = operator.ok_or_else(|| self.expected("a comparison, such as `>=`"))?;
        self.bump();
        let start = self.span();
        self.eat("-");
        if !matches!(self.token().kind, Kind::Whole | Kind::Fraction) || self.ahead(1).kind != Kind::End {
            return Err(Diagnostic::error("unexpected-token", start.to(line.span), "expected one number"));
        }
        let span = start.to(self.bump().span);
        let value = Name { text: &self.source().0[span.range()], span };
        Ok(Clause::Bar(self.build.one(Bar { metric, operator, value })))
    }
}
