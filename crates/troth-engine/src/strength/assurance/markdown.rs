//! Requirements that are written in Markdown.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use troth_evidence::{Diagnostic, store};

pub(super) struct Written {
    pub id: String,
    pub strength: String,
    pub text: String,
    pub file: String,
    pub line: u32,
    pub is_planned: bool,
    pub implementation: Vec<Link>,
    pub tests: Vec<Link>,
    pub corpus: Vec<Link>,
}

/// `path` or `path::name`, with the path from the project's root.
pub(super) struct Link {
    pub path: String,
    pub name: Option<String>,
    pub line: u32,
}

impl Link {
    pub fn text(&self) -> String {
        self.name.as_ref().map_or_else(|| self.path.clone(), |name| format!("{}::{name}", self.path))
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<Written>, Diagnostic> {
    let text = store::read_text(path).map_err(|cause| Diagnostic::unreadable(path, cause))?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let whole = crate::project::absolute(path);
    let owner = if path.ends_with("spec.md") { whole.parent().and_then(Path::file_name) } else { path.file_stem() };
    let (mut found, outline) = (Vec::<Written>::new(), Outline::of(&text));
    // The label of a field whose links may go on below.
    let mut open = None::<String>;
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        let goes_on = (text.contains('`') || text.contains("::")) && !text.starts_with("```");
        let continued = open.take().filter(|_| goes_on).map(|label| (label, text));
        let invalid = |message: String| Diagnostic {
            line: Some(line),
            ..Diagnostic::error("invalid-requirement", message).in_file(path)
        };
        if outline.code.contains(&line) {
            continue;
        }
        if let Some(rest) = outline.headings.get(&line).and_then(|heading| requirement(heading)) {
            let (number, title) =
                rest.split_once(':').filter(|(number, _)| number.trim().parse::<u32>().is_ok()).ok_or_else(|| {
                    invalid("this requirement has no number".into())
                        .with_help("write `### Requirement 1: Its title [MUST]`")
                })?;
            let id = format!("{}/{}", owner.unwrap_or_default().display(), number.trim());
            if found.iter().any(|earlier| earlier.id == id) {
                return Err(invalid(format!("there is already a requirement {}", number.trim())));
            }
            let (title, strength) =
                title.strip_suffix(']').and_then(|title| title.rsplit_once('[')).unwrap_or((title, "must"));
            let (text, strength, file) = (title.trim().into(), strength.to_lowercase(), path.display().to_string());
            let (implementation, tests, corpus) = Default::default();
            found.push(Written { id, strength, text, file, line, is_planned: false, implementation, tests, corpus });
        } else if let (Some(requirement), Some((label, rest))) = (found.last_mut(), field(text).or(continued)) {
            let list = match label.as_str() {
                "implementation" => &mut requirement.implementation,
                "tests" | "test" => &mut requirement.tests,
                "corpus" => &mut requirement.corpus,
                _ => continue,
            };
            list.extend(links(rest, line));
            requirement.is_planned |= label == "implementation" && rest.contains("(planned)");
            open = Some(label);
        }
    }
    Ok(found)
}

/// By their lines.
#[derive(Default)]
struct Outline {
    /// With no markup.
    headings: BTreeMap<u32, String>,
    code: BTreeSet<u32>,
}

impl Outline {
    fn of(text: &str) -> Outline {
        let ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |byte: usize| ends.partition_point(|&end| end < byte) as u32 + 1;
        let (mut outline, mut heading) = (Outline::default(), None);
        for (event, bytes) in Parser::new(text).into_offset_iter() {
            match (event, heading) {
                (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), _) => {
                    outline.code.extend(line(bytes.start)..=line(bytes.end - 1))
                }
                (Event::Start(Tag::Heading { .. }), _) => heading = Some(line(bytes.start)),
                (Event::End(TagEnd::Heading(_)), _) => heading = None,
                (Event::Text(_) | Event::Code(_) | Event::InlineHtml(_), Some(line)) => {
                    *outline.headings.entry(line).or_default() += &text[bytes]
                }
                _ => {}
            }
        }
        outline
    }
}

/// What follows the word in a heading that starts with "Requirement".
fn requirement(heading: &str) -> Option<&str> {
    let (word, rest) = heading.split_at_checked("requirement".len())?;
    (word.eq_ignore_ascii_case("requirement") && rest.starts_with([' ', '\t', ':'])).then_some(rest)
}

/// `**Label:** rest`, which may be an item of a list.
fn field(line: &str) -> Option<(String, &str)> {
    let (label, rest) = line.strip_prefix("- ").unwrap_or(line).strip_prefix("**")?.split_once("**")?;
    Some((label.trim_end_matches(':').to_lowercase(), rest.trim_start_matches(':')))
}

fn links(text: &str, line: u32) -> Vec<Link> {
    let entries: Vec<_> =
        if text.contains('`') { text.split('`').skip(1).step_by(2).collect() } else { text.split(',').collect() };
    let link = |entry: &str| {
        let entry = entry.strip_prefix("- ").unwrap_or(entry);
        let (path, name) = entry.split_once("::").map_or((entry, None), |(path, name)| (path, Some(name.into())));
        Link { path: path.into(), name, line }
    };
    entries.into_iter().map(str::trim).filter(|entry| !entry.is_empty()).map(link).collect()
}
