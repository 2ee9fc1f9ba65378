//! The protocol's positions, which count lines and UTF-16 units from zero.

use std::path::Path;

use serde::{Deserialize, Serialize};
use troth_engine::absolute;
use troth_syntax::{SourceFile, Sources, Span};
use url::Url;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Range {
    pub start: Position,
    pub end: Position,
}

impl Position {
    pub fn of(file: &SourceFile, offset: u32) -> Position {
        let line = file.line(offset) - 1;
        let before = &file.text[file.line_starts()[line as usize] as usize..offset as usize];
        Position { line, character: before.encode_utf16().count() as u32 }
    }

    /// One past the end of its line or file stands for that end.
    pub fn offset(self, file: &SourceFile) -> u32 {
        let Some(&start) = file.line_starts().get(self.line as usize) else { return file.text.len() as u32 };
        let (line, mut units) = (file.text[start as usize..].lines().next().unwrap_or_default(), 0);
        let before = line.chars().take_while(|letter| {
            units += letter.len_utf16() as u32;
            units <= self.character
        });
        start + before.map(char::len_utf8).sum::<usize>() as u32
    }
}

impl Range {
    pub fn of(sources: &Sources, span: Span) -> Range {
        let [start, end] = [span.start, span.end].map(|offset| Position::of(&sources[span.file], offset));
        Range { start, end }
    }

    /// For a line that is counted from 1.
    pub fn of_line(line: u32) -> Range {
        let line = line.saturating_sub(1);
        Range { start: Position { line, character: 0 }, end: Position { line: line + 1, character: 0 } }
    }
}

pub(crate) fn uri(path: &Path) -> Url {
    Url::from_file_path(absolute(path)).expect("the path is absolute")
}

/// `None` in the library, which is in no file.
pub(crate) fn location(sources: &Sources, span: Span) -> Option<serde_json::Value> {
    Some(serde_json::json!({"uri": uri(sources[span.file].path.as_ref()?), "range": Range::of(sources, span)}))
}
