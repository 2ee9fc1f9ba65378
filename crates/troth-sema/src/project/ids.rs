//! Gives each check and goal an id that is unique, and the same from any folder.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_library::Text;
use troth_syntax::Span;
use troth_syntax::tree::{ItemKind, Name};

use super::{clauses_of, written_ids};
use crate::declare::Context;
use crate::load::File;
use crate::program::Program;

/// A check or goal with no `id` clause.
struct Unnamed<'p> {
    id: &'p mut Text,
    kind: &'static str,
    name: &'p str,
    path: &'p Path,
}

pub(super) fn assign<'a>(context: &mut Context<'a>, files: &[File<'a>], program: &mut Program) {
    let mut written: FxHashMap<&str, Span> = FxHashMap::default();
    let mut unnamed = Vec::with_capacity(program.checks.len());
    let mut checks = program.checks.iter_mut().map(|check| &mut check.id);
    let mut goals = program.goals.iter_mut().map(|goal| &mut goal.id);
    for (file, item) in files.iter().flat_map(|file| file.items.iter().map(move |item| (file, item))) {
        let mut ids = written_ids(clauses_of(item));
        let id = if let ItemKind::Requirement(requirement) = item.kind { Some(requirement.id) } else { ids.next() };
        if let Some(id) = id {
            register(context, &mut written, id);
            ids.for_each(|extra| context.report_repeated_clause("an item has one id".into(), extra.span, id.span));
        }
        let (slot, kind, name) = match item.kind {
            ItemKind::Check(check) => (checks.next(), check.kind.word(), check.name.text),
            ItemKind::Goal(goal) => (goals.next(), "goal", goal.text.text),
            _ => continue,
        };
        let Some(slot) = slot else { continue };
        *slot = id.map_or_else(|| slug(name), |id| id.text.into());
        if id.is_none() {
            unnamed.push(Unnamed { id: slot, kind, name, path: &file.identity });
        }
    }
    tell_apart(&mut unnamed, &written);
}

fn register<'a>(context: &mut Context, written: &mut FxHashMap<&'a str, Span>, id: Name<'a>) {
    if id.text.trim().is_empty() {
        context.error("invalid-literal", id.span, "an id cannot be empty");
    } else if let Some(first) = written.insert(id.text, id.span) {
        context
            .error("repeated-id", id.span, format!("the id `{}` is used twice", id.text))
            .label(first, "the other use");
    }
}

/// A name as an id: its letters and digits in lower case, joined by hyphens.
pub fn slug(name: &str) -> Text {
    let mut slug = String::with_capacity(name.len());
    for word in name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()) {
        slug.extend((!slug.is_empty()).then_some('-'));
        slug.push_str(word);
    }
    slug.to_lowercase().into()
}

/// Adds a hash to each slug that is not unique.
fn tell_apart(unnamed: &mut [Unnamed], written: &FxHashMap<&str, Span>) {
    let mut seen = FxHashSet::with_capacity_and_hasher(unnamed.len(), Default::default());
    let slugs = unnamed.iter().map(|item| item.id.as_str());
    let shared = slugs.filter(|slug| slug.is_empty() || written.contains_key(slug) || !seen.insert(*slug));
    let shared: FxHashSet<Text> = shared.map(Text::from).collect();
    if shared.is_empty() {
        return;
    }
    let mut taken: FxHashSet<Text> = seen.into_iter().chain(written.keys().copied()).map(Text::from).collect();
    let mut namesakes: Vec<_> = unnamed.iter_mut().filter(|item| shared.contains(item.id)).collect();
    namesakes.sort_by_key(|item| (item.kind, item.name, item.path));
    for group in namesakes.chunk_by_mut(|a, b| (a.kind, a.name) == (b.kind, b.name)) {
        // Only the part of a path that tells these apart counts, so the project may be anywhere.
        let first = group[0].path;
        let common = first.ancestors().find(|folder| group.iter().all(|item| item.path.starts_with(folder)));
        for item in group {
            let place = item.path.iter().skip(common.map_or(0, |common| common.iter().count()));
            let parts = [item.kind.as_bytes(), item.name.as_bytes()].into_iter();
            let hash = stable_hash(parts.chain(place.map(|part| part.as_encoded_bytes())));
            let prefix = if item.id.is_empty() { item.kind } else { item.id.as_str() };
            let mut candidates =
                (u64::from(hash)..).map(|hash| Text::from(format!("{prefix}-{:06x}", hash & 0xff_ffff)));
            *item.id = candidates.find(|id| taken.insert(id.clone())).unwrap_or_default();
        }
    }
}

/// FNV-1a, which unlike the hashers of hash tables is the same in every release.
pub fn stable_hash<'b>(parts: impl Iterator<Item = &'b [u8]>) -> u32 {
    let bytes = parts.flat_map(|part| part.iter().chain(&[0]));
    bytes.fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
