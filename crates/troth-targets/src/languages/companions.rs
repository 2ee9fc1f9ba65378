//! Which nearby files a loose Java or C# source needs. Neither language imports by file, and compiling a whole folder
//! would let one broken or duplicate file block the rest.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const DECLARERS: &[&str] = &["class", "record", "struct", "interface", "enum"];

#[derive(Default)]
struct Names {
    /// Types and extension methods.
    declared: BTreeSet<String>,
    partial: BTreeSet<String>,
    used: BTreeSet<String>,
    has_global_usings: bool,
}

impl Names {
    fn of(path: &Path) -> Self {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).replace("(this ", " _extends ");
        let code =
            text.lines().filter(|line| !["//", "/*", "*"].iter().any(|mark| line.trim_start().starts_with(mark)));
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let mut names = Self { used: words.iter().map(|&word| word.to_owned()).collect(), ..Self::default() };
        for (index, pair) in words.windows(2).enumerate() {
            match *pair {
                [name, "_extends"] => drop(names.declared.insert(name.to_owned())),
                ["global", "using"] => names.has_global_usings = true,
                [keyword, name] if DECLARERS.contains(&keyword) && !DECLARERS.contains(&name) => {
                    let is_partial = words[index.saturating_sub(2)..index].contains(&"partial");
                    if is_partial { &mut names.partial } else { &mut names.declared }.insert(name.to_owned());
                }
                _ => {}
            }
        }
        names
    }

    fn needs(&self, other: &Self) -> bool {
        let lacks = |name: &String| self.used.contains(name) && !self.declared.contains(name);
        other.has_global_usings || other.declared.iter().chain(&other.partial).any(lacks)
    }
}

/// The `bound` files, and those of `nearby` that declare what they use.
pub fn with_companions(bound: &[PathBuf], nearby: Vec<PathBuf>) -> Vec<PathBuf> {
    let named = |path: PathBuf| (Names::of(&path), path);
    let mut others: Vec<_> = nearby.into_iter().filter(|path| !bound.contains(path)).map(named).collect();
    let mut added: Vec<_> = bound.iter().cloned().map(named).collect();
    let (mut all, mut files) = (Names::default(), Vec::new());
    while !added.is_empty() {
        for (names, path) in added.drain(..) {
            all.declared.extend(names.declared);
            all.used.extend(names.used);
            files.push(path);
        }
        added.extend(others.iter().position(|(names, _)| all.needs(names)).map(|index| others.remove(index)));
    }
    files
}
