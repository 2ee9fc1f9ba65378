//! Which lines and branches of Python and JavaScript code ran, as each worker's runtime tells it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::{Language, Settings};

/// Set in a worker's environment, it has the worker trace the code.
const VARIABLE: &str = "TROTH_COVERAGE";
/// Traced code is slower, and must not seem to hang.
const SLOWDOWN: f64 = 10.0;
pub(crate) const REQUEST: &[u8] = b"{\"type\":\"coverage\"}\n";

/// What one worker saw of the functions that it entered in one file.
#[derive(Debug, Deserialize)]
pub(crate) struct Seen {
    file: PathBuf,
    lines: BTreeMap<u32, u64>,
    blocks: Vec<Block>,
}

/// A stretch of code. One that a worker does not list ran as often as the smallest listed one around it.
#[derive(Debug, Deserialize)]
struct Block {
    start: u32,
    end: u32,
    count: u64,
    line: u32,
    /// Empty for one that is no branch.
    name: String,
}

#[derive(Debug, Default)]
pub struct Covered {
    pub lines: BTreeMap<u32, u64>,
    /// By line and name: whether it was taken.
    pub branches: BTreeMap<(u32, String), bool>,
}

impl Settings {
    /// Asks for [`Target::coverage`](crate::Target::coverage), where the language has it.
    pub fn cover(&mut self, language: Language) {
        if matches!(language, Language::Python | Language::TypeScript) {
            self.env.insert(VARIABLE.into(), "1".into());
            self.call_seconds *= SLOWDOWN;
        }
    }

    pub(crate) fn covers(&self) -> bool {
        self.env.contains_key(VARIABLE)
    }
}

impl Seen {
    fn ran(&self, offset: u32) -> bool {
        let around = self.blocks.iter().filter(|block| (block.start..block.end).contains(&offset));
        around.min_by_key(|block| block.end - block.start).is_some_and(|block| block.count > 0)
    }
}

pub(crate) fn merged(all: &[Seen]) -> BTreeMap<PathBuf, Covered> {
    let mut files: BTreeMap<_, Covered> = BTreeMap::new();
    for Seen { file, lines, blocks } in all {
        let covered = files.entry(file.clone()).or_default();
        lines.iter().for_each(|(&line, count)| *covered.lines.entry(line).or_default() += count);
        for block in blocks.iter().filter(|block| !block.name.is_empty()) {
            let is_taken = all.iter().any(|seen| seen.file == *file && seen.ran(block.start));
            *covered.branches.entry((block.line, block.name.clone())).or_insert(true) &= is_taken;
        }
    }
    files
}
