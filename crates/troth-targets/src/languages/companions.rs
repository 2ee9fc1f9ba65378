//! Which nearby files a loose Java or C# source needs. Neither language imports by file, and compiling a whole folder
//! would let one broken or duplicate file block the rest.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::distinct;

const DECLARERS: &[&str] = &["class", "record", "struct", "interface", "enum"];

#[derive(Default)]
struct Source {
    path: PathBuf,
    /// The types that are whole, and within no other.
    types: BTreeSet<String>,
    /// Partial types and extension methods, which many files may add to.
    parts: BTreeSet<String>,
    /// Every word, but for the names of its whole types.
    used: BTreeSet<String>,
    has_global_usings: bool,
}

impl Source {
    fn read(path: PathBuf) -> Self {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).replace("(this ", " _extends ");
        let code =
            text.lines().filter(|line| !["//", "/*", "*"].iter().any(|mark| line.trim_start().starts_with(mark)));
        let words = code.flat_map(|line| {
            let indent = line.len() - line.trim_start().len();
            line.split(|c: char| !c.is_alphanumeric() && c != '_').map(move |word| (word, indent))
        });
        let (words, indents): (Vec<_>, Vec<_>) = words.filter(|(word, _)| !word.is_empty()).unzip();
        let mut source = Self { path, used: words.iter().map(|&word| word.to_owned()).collect(), ..Self::default() };
        let mut outer_indent = usize::MAX;
        for (index, pair) in words.windows(2).enumerate() {
            match *pair {
                [name, "_extends"] => drop(source.parts.insert(name.to_owned())),
                ["global", "using"] => source.has_global_usings = true,
                ["namespace", _] => outer_indent = usize::MAX,
                [keyword, name] if DECLARERS.contains(&keyword) && !DECLARERS.contains(&name) => {
                    outer_indent = outer_indent.min(indents[index]);
                    if words[index.saturating_sub(2)..index].contains(&"partial") {
                        source.parts.insert(name.to_owned());
                        continue;
                    }
                    source.used.remove(name);
                    source.types.extend((indents[index] == outer_indent).then(|| name.to_owned()));
                }
                _ => {}
            }
        }
        source
    }
}

/// The `bound` files, and those of `nearby` that declare what they use.
pub fn with_companions(bound: &[PathBuf], nearby: &[PathBuf]) -> Vec<PathBuf> {
    let all: Vec<_> = distinct(bound.iter().chain(nearby).cloned()).into_iter().map(Source::read).collect();
    let homes = distinct(bound.iter().filter_map(|file| file.parent()));
    distinct(homes.into_iter().flat_map(|home| needed_in(home, bound, &all)).map(|source| source.path.clone()))
}

/// Files with an equal claim to a name are all taken: the compiler then tells them apart by namespace, or objects.
fn needed_in<'a>(home: &Path, bound: &[PathBuf], all: &'a [Source]) -> Vec<&'a Source> {
    let is_at_home = |source: &Source| source.path.parent() == Some(home);
    let is_bound = |source: &Source| is_at_home(source) && bound.contains(&source.path);
    let (mut needed, mut others): (Vec<_>, Vec<_>) =
        all.iter().partition(|source| is_bound(source) || source.has_global_usings);
    let mut sought = BTreeSet::new();
    let mut read = 0;
    while let Some(&user) = needed.get(read) {
        for name in user.used.iter().filter(|&name| sought.insert(name)) {
            let claim = |source: &Source| {
                let is_its_file = is_at_home(source) && source.path.file_stem().is_some_and(|stem| stem == &**name);
                source.types.contains(name).then(|| (is_bound(source), is_its_file, is_at_home(source)))
            };
            let best = all.iter().filter_map(claim).max();
            let is_needed = |source: &Source| source.parts.contains(name) || best.is_some() && claim(source) == best;
            needed.extend(others.extract_if(.., |source| is_needed(source)));
        }
        read += 1;
    }
    needed
}
