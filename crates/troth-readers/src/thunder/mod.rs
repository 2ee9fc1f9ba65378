//! ThunderLang.
//!
//! A file is lowered whole and in one go, since the types of a decision's inputs depend on its cases.

mod bounds;
mod case;
mod claim;
mod condition;
mod decision;
mod inputs;
mod lifecycle;
mod lines;
mod property;

use rustc_hash::FxHashMap;
use troth_sema::{Loader, slug};
use troth_syntax::tree::{CheckKind, Item, ItemKind, Name};
use troth_syntax::{Diagnostic, FileId, Span};

use crate::kit::{Format, Lexicon, Parsed, Quote, Quoted, Reader};

use case::{Case, Expectation};
use claim::{Links, link_name};
use decision::Decision;
use lifecycle::Lifecycle;
use lines::{Line, Node, between_commas, is_among, lines, nodes};
use property::Property;

/// Of a condition.
const LEXICON: Lexicon = Lexicon {
    comments: &[],
    symbols: &["==", "!=", "<=", ">=", "&&", "||"],
    quotes: &[Quote("\"", "\"", Quoted::Raw), Quote("'", "'", Quoted::Raw)],
    has_signed_numbers: false,
};

const RUNNING: &str = "decision lifecycle test property scenario evaluation guarantee guarantees never";

/// They are lowered, but all that is under them is text.
const TEXTUAL: &str = "goal target";

const DESCRIPTIVE: &str = "mission event service api why input output requires constraints verify use title for problem \
    owner note style errors examples invariant outcome metric result outcome_contract evidence scope unknown question \
    assumption approval experience pattern style_intent data command on always eventually until conflict architecture \
    selection database implement requires_skill demonstrates product security legal operations analytics engineering \
    accessibility business design qa ux assumptions risks persona customer non_goal capability interface component \
    artifact release learning waiver requires_skills inferred maps_to needs_review source confidence owns consumes \
    publishes dependencies publishedBy consumedBy payload";

#[derive(Default)]
pub struct Thunder<'a> {
    files: FxHashMap<FileId, &'a [Line<'a>]>,
}

/// What a test is of.
#[derive(Clone, Copy)]
enum Subject {
    Decision(usize),
    Lifecycle(usize),
}

/// What is read of a file before any of its decisions can be lowered.
#[derive(Default)]
struct Draft<'a> {
    decisions: Vec<Decision<'a>>,
    lifecycles: Vec<Lifecycle<'a>>,
    /// By their slugs.
    subjects: FxHashMap<String, Subject>,
    cases: Vec<(Option<Subject>, Case<'a>)>,
    properties: Vec<(Option<usize>, Property<'a>)>,
    links: Links<'a>,
}

impl<'a> Format<'a> for Thunder<'a> {
    const PRELUDE: &'static str = include_str!("prelude.troth");

    fn outline(reader: &mut Reader<'a, Self>, _: &mut Loader<'a, '_>) -> Parsed<()> {
        let (text, span) = reader.source();
        let (lines, comments) = lines(Name { text, span });
        let lines = reader.build.all(&lines);
        reader.state.files.insert(span.file, lines);
        comments.into_iter().for_each(|comment| reader.keep_comment(comment));
        for node in nodes(lines) {
            match node.keyword() {
                "decision" => _ = reader.declare(node.name()?, true, None),
                "lifecycle" => _ = reader.declare(reader.lifecycle_name(node.name()?), false, None),
                word if is_among(RUNNING, word) || is_among(TEXTUAL, word) => {}
                _ => reader.keep(node),
            }
        }
        reader.declare(Name { text: "", span }, false, Some(0)).always_runs = true;
        Ok(())
    }

    fn item(reader: &mut Reader<'a, Self>) -> Parsed<()> {
        if reader.is_outlining {
            return Ok(());
        }
        let lines = reader.state.files[&reader.source().1.file];
        nodes(lines).filter(|node| !is_among(RUNNING, node.keyword())).for_each(|node| reader.pass_over(node));
        let mut draft = Draft::default();
        reader.read_subjects(lines, &mut draft)?;
        reader.read_checks(lines, &mut draft)?;
        draft.decisions.iter_mut().try_for_each(|decision| reader.decision(decision))?;
        reader.lower_checks(&draft);
        reader.lower_declarations(lines, &draft.links)?;
        reader.symbols[reader.current.0].items.sort_by_key(|item| item.span.start);
        Ok(())
    }
}

impl<'a> Reader<'a, Thunder<'a>> {
    /// Says if a block that does not run may have been meant to, or holds something that was.
    fn pass_over(&mut self, node: Node<'a>) {
        let word = node.keyword();
        if is_among(DESCRIPTIVE, word) || is_among(TEXTUAL, word) {
            return self.search_note(node, |inner| {
                inner.is_meant_to_run() && (word, inner.keyword()) != ("examples", "expect")
            });
        }
        let message = format!("`{word:.40}` is no block, so it is only a note");
        let mut warning = Diagnostic::warning("unknown-block", node.line().span, message);
        let near =
            troth_syntax::closest(word, [RUNNING, TEXTUAL, DESCRIPTIVE].iter().flat_map(|words| words.split(' ')));
        warning.suggest(word, near);
        self.report(warning);
        if near.is_some_and(|near| is_among(RUNNING, near)) || node.descendants().any(Node::is_meant_to_run) {
            self.unread(node.line());
        }
    }

    /// Gives a warning and a row for the first line under a note that `is_lost` there.
    fn search_note(&mut self, note: Node<'a>, is_lost: impl Fn(Node<'a>) -> bool) {
        if let Some(lost) = note.descendants().skip(1).find(|&inner| is_lost(inner)) {
            self.misplaced(lost, note);
        }
    }

    fn misplaced(&mut self, lost: Node<'a>, under: Node<'a>) {
        let message = format!("this is indented under `{:.40}`, so it is only a note", under.line().text);
        self.report(Diagnostic::warning("unknown-block", lost.line().span, message));
        self.unread(lost.line());
    }

    /// A row for a line that is only a note, though it may have been meant to run.
    fn unread(&mut self, line: Name<'a>) {
        let text = self.build.text(format!("`{}`, which is only a note", line.text));
        let is_same = |item: &Item| matches!(item.kind, ItemKind::Check(check) if check.name.text == text);
        if !self.symbol(self.current).items.iter().any(is_same) {
            self.gap(CheckKind::Guarantee, Name { text, ..line });
        }
    }

    fn read_subjects(&mut self, lines: &'a [Line<'a>], draft: &mut Draft<'a>) -> Parsed<()> {
        // Where both have one name, a test is of the decision.
        for node in nodes(lines).filter(|node| node.keyword() == "lifecycle") {
            draft.subjects.insert(slug(node.argument().text).to_string(), Subject::Lifecycle(draft.lifecycles.len()));
            draft.lifecycles.push(self.lifecycle(node)?);
        }
        for node in nodes(lines).filter(|node| node.keyword() == "decision") {
            let Name { text, span } = node.argument();
            if let Some(Subject::Decision(_)) =
                draft.subjects.insert(slug(text).to_string(), Subject::Decision(draft.decisions.len()))
            {
                return Err(Diagnostic::error(
                    "repeated-name",
                    span,
                    format!("there is already a decision like `{text}`"),
                ));
            }
            draft.decisions.push(self.outline_decision(node)?);
        }
        Ok(())
    }

    /// Tells each decision what its cases and properties give it.
    fn read_checks(&mut self, lines: &'a [Line<'a>], draft: &mut Draft<'a>) -> Parsed<()> {
        let build = self.build;
        for node in nodes(lines).filter(|node| node.keyword() == "test") {
            let name = self.tidied(node.name()?);
            let subject = draft.subjects.get(&*slug(name.text)).copied();
            if !node.has_children() {
                return Err(node.incomplete("a `case`"));
            }
            let linked = draft.links.entry(link_name(name.text)).or_default();
            for child in node.children() {
                let has_events = || child.children().any(|line| line.keyword() == "events");
                let is_walk = subject.map_or_else(has_events, |subject| matches!(subject, Subject::Lifecycle(_)));
                let case = self.read_case(child, name, draft.cases.len() + 1, is_walk)?;
                if let Some(Subject::Decision(place)) = subject {
                    let decision = &mut draft.decisions[place];
                    case.given.iter().for_each(|&(name, value)| _ = decision.inputs.add(build, name, value.signs));
                    decision.may_give_null |= case.expectations.iter().any(Expectation::allows_null);
                }
                linked.push(case.name.text);
                draft.cases.push((subject, case));
            }
        }
        for node in nodes(lines).filter(|node| node.keyword() == "property") {
            let property = self.read_property(node)?;
            let place = match draft.subjects.get(&*slug(property.subject.text)) {
                Some(&Subject::Decision(place)) => Some(place),
                _ => None,
            };
            if let Some(decision) = place.map(|place| &mut draft.decisions[place]) {
                property
                    .variables
                    .iter()
                    .for_each(|it| _ = decision.inputs.add(build, it.name, inputs::signs_of_type(it.ty)));
                decision.may_give_null |= property.expectations.iter().any(Expectation::allows_null);
            }
            draft.links.entry(link_name(property.name.text)).or_default().push(property.name.text);
            draft.properties.push((place, property));
        }
        Ok(())
    }

    fn lower_checks(&mut self, draft: &Draft<'a>) {
        for (subject, case) in &draft.cases {
            let statements = match *subject {
                Some(Subject::Decision(place)) => self.decide(&draft.decisions[place], case),
                Some(Subject::Lifecycle(place)) => self.walk(&draft.lifecycles[place], case),
                None => Ok(self.lacking("decision or lifecycle", case.subject)),
            };
            let statements = statements.map_err(|error| self.report(error)).unwrap_or_default();
            self.emit_case(case, &statements);
        }
        for (place, property) in &draft.properties {
            if let Err(error) = self.property(property, place.map(|place| &draft.decisions[place])) {
                self.report(error);
            }
        }
    }

    fn lower_declarations(&mut self, lines: &'a [Line<'a>], links: &Links<'a>) -> Parsed<()> {
        let mut claims = Vec::new();
        for node in nodes(lines) {
            match node.keyword() {
                "guarantee" | "guarantees" | "never" => self.read_claims(node, links, &mut claims)?,
                "scenario" => self.scenario(node)?,
                "evaluation" => self.evaluation(node)?,
                "goal" => self.goal(node),
                "target" => self.targets(node),
                _ => {}
            }
        }
        claims.iter().for_each(|claim| self.claim(claim));
        Ok(())
    }

    /// For what only describes. It is a comment in converted source.
    fn keep(&mut self, node: Node) {
        node.all().for_each(|line| self.keep_comment(line.span));
    }

    /// With one space between words.
    fn tidied(&self, name: Name<'a>) -> Name<'a> {
        if !name.text.contains("  ") && !name.text.contains('\t') {
            return name;
        }
        Name { text: self.build.text(name.text.split_whitespace().collect::<Vec<_>>().join(" ")), ..name }
    }
}

/// Such as `event InvoiceCreated`, for each mission, event, service and API that the file declares, publishes or consumes.
pub fn shared_names(text: &str) -> Vec<String> {
    let (lines, _) = lines(Name { text, span: Span { file: FileId(0), start: 0, end: text.len() as u32 } });
    let services = nodes(&lines).filter(|node| node.keyword() == "service").flat_map(Node::children);
    let exchanges = nodes(&lines).chain(services).filter(|node| matches!(node.keyword(), "publishes" | "consumes"));
    let events = exchanges.flat_map(Node::entries).flat_map(between_commas).map(|name| ("event", name));
    let declared = nodes(&lines).filter(|node| matches!(node.keyword(), "mission" | "event" | "service" | "api"));
    let all = declared.map(|node| (node.keyword(), node.argument())).chain(events);
    all.map(|(kind, name)| format!("{kind} {}", name.text)).collect()
}
