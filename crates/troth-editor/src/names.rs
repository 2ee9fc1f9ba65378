//! What a name means, where else it is used, and how to change it everywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value as Json, json};
use troth_engine::absolute;
use troth_sema::Mention;
use troth_syntax::{FileId, Span, Token, TokenKind, lex};

use crate::analysis::{Analysis, Extent, Texts};
use crate::places::{Range, uri};

pub(crate) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl Analysis {
    /// The word that touches this place.
    pub fn word_at(&self, offset: u32) -> Option<Span> {
        let (before, after) = self.source().text.split_at(offset as usize);
        let start = before.trim_end_matches(is_in_word).len() as u32;
        let end = offset + (after.len() - after.trim_start_matches(is_in_word).len()) as u32;
        (start < end).then_some(Span { file: self.file, start, end })
    }

    /// The mention narrowed to its name, unless it is at code that lowering made.
    fn written(&self, mention: &Mention) -> Option<Mention> {
        let text = self.sources.text(mention.at);
        let name = text.trim_matches(['(', ')', ' ']);
        let start = mention.at.start + (text.len() - text.trim_start_matches(['(', ' ']).len()) as u32;
        let is_library = self.sources[mention.definition.file].path.is_none();
        let is_name = name.chars().all(is_in_word) && (!is_library || name == self.sources.text(mention.definition));
        is_name.then_some(Mention { at: Span { start, end: start + name.len() as u32, ..mention.at }, ..*mention })
    }

    /// A word that mentions nothing is taken to be a definition.
    pub fn definition(&self, word: Span) -> Span {
        let near =
            self.mentions.iter().filter(|it| it.at.file == word.file && it.at.range().contains(&word.range().start));
        let found = near.filter_map(|mention| self.written(mention)).filter(|mention| mention.at == word);
        // Of the two meanings of `Order { id }`, the variable is the nearer.
        found.max_by_key(|mention| !mention.is_label).map_or(word, |mention| mention.definition)
    }

    pub fn uses(&self, definition: Span) -> BTreeSet<Span> {
        // A name that a file passes on with `pub use` is defined there as far as its importers know.
        let mut definitions = vec![definition];
        let mut uses = BTreeSet::new();
        while let Some(definition) = definitions.pop() {
            let own = self.mentions.iter().filter(|mention| mention.definition == definition);
            for Mention { at, is_import, .. } in own.filter_map(|mention| self.written(mention)) {
                if uses.insert(at) && is_import {
                    definitions.push(at);
                }
            }
        }
        uses
    }

    /// Those that spell it as its definition does, which leaves out a name given by `as`.
    fn occurrences(&self, definition: Span) -> BTreeSet<Span> {
        let mut all = self.uses(definition);
        all.retain(|&at| self.sources.text(at) == self.sources.text(definition));
        all.insert(definition);
        all
    }

    /// `Order { id }` names a field and a variable at once, and only one of them changes.
    fn replacement(&self, at: Span, definition: Span, new: &str, labels: &BTreeMap<Span, Span>) -> String {
        let (old, rest) = (self.sources.text(at), &self.sources[at.file].text[at.end as usize..]);
        match labels.get(&at).filter(|_| !rest.trim_start().starts_with(':')) {
            None => new.into(),
            Some(&field) if field == definition => format!("{new}: {old}"),
            Some(_) => format!("{old}: {new}"),
        }
    }
}

/// The edits are tried first, and refused unless every name still means what it did.
pub(crate) fn rename(path: &Path, texts: &Texts, word: Span, new: &str) -> Result<Json, String> {
    let tokens = lex(word.file, new, &mut Vec::new()).tokens;
    if !matches!(tokens[..], [first, _] if first.kind == TokenKind::Name && (first.end - first.start) as usize == new.len())
    {
        return Err(format!("`{new}` cannot be a name"));
    }
    let before = Analysis::of(path, texts, Extent::Project);
    before.project.as_ref().ok_or("mend the errors in the project's specs first")?;
    let (sources, definition) = (&before.sources, before.definition(word));
    // A field may have a keyword for a name. A word in a string or a comment is none.
    let is_name =
        |token: &Token| token.start == word.start && (token.kind == TokenKind::Name || token.kind.is_keyword());
    let is_code = lex(word.file, &sources[word.file].text, &mut Vec::new()).tokens.iter().any(is_name);
    if !is_code || sources[definition.file].path.is_none() || sources.text(definition) != sources.text(word) {
        return Err(format!("`{}` is not declared by that name in a spec", sources.text(word)));
    }
    let labels = before.mentions.iter().filter(|it| it.is_label).map(|it| (it.at, it.definition)).collect();
    let mut edits = BTreeMap::<FileId, Vec<(Span, String)>>::new();
    for at in before.occurrences(definition) {
        edits.entry(at.file).or_default().push((at, before.replacement(at, definition, new, &labels)));
    }
    let (mut edited, mut changes) = (texts.clone(), serde_json::Map::new());
    for (&file, edits) in &edits {
        let (path, mut text) =
            (sources[file].path.as_deref().ok_or("it is used in the library")?, sources[file].text.clone());
        if troth_engine::is_foreign(path) {
            return Err(format!("it is used in `{}`, which is not Troth", path.display()));
        }
        edits.iter().rev().for_each(|(at, new)| text.replace_range(at.range(), new));
        edited.insert(absolute(path), text);
        let edits = edits.iter().map(|(at, new)| json!({"range": Range::of(sources, *at), "newText": new}));
        changes.insert(uri(path).into(), edits.collect());
    }
    let after = Analysis::of(path, &edited, Extent::Project);
    if after.project.is_none() || popularity(&before) != popularity(&after) {
        return Err(format!("with the name `{new}`, the specs would not mean the same"));
    }
    Ok(json!({"changes": changes}))
}

/// How often each definition is used, in the order of the source. A name that comes to mean another changes it.
fn popularity(analysis: &Analysis) -> Vec<usize> {
    let mentions = analysis.mentions.iter().filter_map(|mention| analysis.written(mention));
    let distinct: BTreeSet<_> = mentions.map(|mention| (mention.definition, mention.at)).collect();
    Vec::from_iter(distinct).chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).collect()
}
