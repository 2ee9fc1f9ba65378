//! Errors and warnings as data, and their rendering.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Stable, and listed in `docs/diagnostics.md`.
    pub code: &'static str,
    pub message: String,
    pub span: Span,
    pub labels: Vec<Label>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Error, code, message: message.into(), span, labels: Vec::new(), help: None }
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn label(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the candidate that `written` most likely misspells, in place of any other help.
    pub fn suggest<'a>(&mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> &mut Self {
        match closest(written, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }

    /// The message with its source lines. It does not end in a newline.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let (here, elsewhere): (Vec<_>, Vec<_>) = self.labels.iter().partition(|label| is_near(self.span, label.span));
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code));
        if !sources[self.span.file].text.is_empty() {
            let own_label = here.iter().find(|label| label.span == self.span).map(|label| label.message.as_str());
            let others = here.iter().filter(|label| label.span != self.span).map(|label| label.annotation(sources));
            let primary = AnnotationKind::Primary.span(shown(sources, self.span)).label(own_label);
            group = group.element(snippet(sources, self.span).annotation(primary).annotations(others));
        }
        for label in elsewhere {
            group = group.element(snippet(sources, label.span).annotation(label.annotation(sources)));
        }
        let group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(120).render(&[group])
    }
}

impl Label {
    fn annotation(&self, sources: &Sources) -> annotate_snippets::Annotation<'_> {
        AnnotationKind::Context.span(shown(sources, self.span)).label(&self.message)
    }
}

/// Labels that are far apart get a snippet each, or one long line between them would be printed whole.
fn is_near(first: Span, second: Span) -> bool {
    first.file == second.file && first.start.abs_diff(second.start) < 400
}

fn snippet<'a>(sources: &'a Sources, span: Span) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    Snippet::source(&sources[span.file].text).path(sources.name(span.file)).fold(true)
}

/// The part of a span to underline: the start of its first line.
fn shown(sources: &Sources, span: Span) -> Range<usize> {
    let first_line = sources.text(span).lines().next().unwrap_or_default();
    let start = span.start as usize;
    start..start + first_line.floor_char_boundary(100)
}

/// The candidate nearest to `written`, if it is near enough to be a slip of the fingers or of letter case.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace('_', "");
    let folded = fold(written);
    let limit = if folded.len() < 3 { 0 } else { (folded.len() + 1) / 3 };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(written.len()) <= limit + 3)
        .filter(|candidate| candidate.len() < 500)
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= limit)
        .min()
        .map(|(_, candidate)| candidate)
}
