//! A language's support library: a real source file, from which only the parts in use are copied.
//!
//! The file's imports come first. After the line `Parts.`, in a comment, a blank line stands between each two parts.

use rustc_hash::FxHashSet;

pub struct Library {
    /// Each line with the name that it brings in, which is empty if it is always needed.
    imports: Vec<(&'static str, &'static str)>,
    parts: Vec<Part>,
}

struct Part {
    name: &'static str,
    text: &'static str,
}

/// Words that begin a part and do not name it.
const KEYWORDS: &str = "class const dataclass def export final frozen func function interface private public readonly \
    record sealed static struct True type var";

impl Library {
    /// `imported` finds the name in a line that is an import. `indent` is that of the parts.
    pub fn parse(source: &'static str, indent: &str, imported: fn(&'static str) -> Option<&'static str>) -> Library {
        let (head, rest) = source.split_once(" Parts.\n\n").expect("a support library has parts");
        let rest = rest.trim_start_matches('\n');
        let rest = if indent.is_empty() { rest } else { rest.trim_end().trim_end_matches('}') };
        let imports = head.lines().filter_map(|line| Some((line, imported(line)?))).collect();
        let begins_part = |at: &usize| {
            let line = rest[*at..].strip_prefix(indent);
            line.is_some_and(|line| !line.starts_with(char::is_whitespace))
        };
        let blank_ends = rest.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| rest[..at].ends_with("\n\n"));
        let starts: Vec<usize> = [0].into_iter().chain(blank_ends.filter(begins_part)).chain([rest.len()]).collect();
        let parts = starts.windows(2).map(|ends| rest[ends[0]..ends[1]].trim_end());
        Library { imports, parts: parts.map(|text| Part { name: name_of(text, !indent.is_empty()), text }).collect() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.parts.iter().any(|part| part.name == name)
    }

    /// Every name that it defines or imports, and every type that it mentions.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let mentioned = self.parts.iter().flat_map(|part| identifiers(part.text));
        let defined = self.parts.iter().map(|part| part.name).chain(self.imports.iter().map(|import| import.1));
        mentioned.filter(|word| word.starts_with(char::is_uppercase) && word.len() > 1).chain(defined)
    }

    /// The imports and the parts that `code` needs.
    pub fn needed_by(&self, code: &str) -> (Vec<&'static str>, Vec<&'static str>) {
        let mut used: FxHashSet<&str> = identifiers(code).into_iter().chain([""]).collect();
        let mut unused: Vec<&Part> = self.parts.iter().collect();
        while let Some(place) = unused.iter().position(|part| used.contains(part.name)) {
            used.extend(identifiers(unused.swap_remove(place).text));
        }
        let imports = self.imports.iter().filter(|(_, name)| used.contains(name)).map(|(line, _)| *line);
        (imports.collect(), self.parts.iter().filter(|part| used.contains(part.name)).map(|part| part.text).collect())
    }
}

fn name_of(part: &'static str, has_type_first: bool) -> &'static str {
    let is_code = |line: &&str| !line.trim_start().starts_with(['/', '#', '@', '*']);
    let line = part.lines().find(is_code).unwrap_or_default();
    let is_type = [" class ", " record "].iter().any(|keyword| line.contains(keyword));
    if has_type_first && !is_type {
        let before = line.split(['(', '=']).next().unwrap_or_default().trim_end();
        let before = if before.ends_with('>') { &before[..before.rfind('<').unwrap_or_default()] } else { before };
        return before.rsplit(' ').next().unwrap_or_default();
    }
    // A Go method belongs to its receiver's type.
    let skipped = usize::from(line.starts_with("func ("));
    let mut words = identifiers(line).into_iter().filter(|word| !KEYWORDS.split(' ').any(|keyword| keyword == *word));
    words.nth(skipped).unwrap_or_default()
}

/// The names in source text, but not those in strings or comments, nor members after a dot.
fn identifiers(code: &str) -> Vec<&str> {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let starts_line =
        |before: &str| before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n');
    let (mut rest, mut found) = (code, Vec::new());
    while let Some(first) = rest.chars().next() {
        let through = |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let word_end = |from: usize| rest[from..].find(|letter| !is_letter(letter)).map_or(rest.len(), |at| from + at);
        let length = match first {
            '#' => through("\n", 1),
            // Python's `//` is an operator, so only a whole line counts as such a comment.
            '/' if rest.starts_with("//") && starts_line(&code[..code.len() - rest.len()]) => through("\n", 2),
            '/' if rest.starts_with("/*") => through("*/", 2),
            '"' if rest.starts_with("\"\"\"") => 3 + quoted_length(&rest[3..]) + 2,
            '"' => 1 + quoted_length(&rest[1..]),
            '.' if rest.starts_with("...") => 3,
            '.' => word_end(1),
            _ if is_letter(first) => {
                found.push(&rest[..word_end(0)]);
                word_end(0)
            }
            _ => first.len_utf8(),
        };
        rest = &rest[length.min(rest.len())..];
    }
    found
}

/// Up to and with the closing quote.
fn quoted_length(text: &str) -> usize {
    let mut is_escaped = false;
    let closes = |letter: char| {
        let closes = letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        closes
    };
    text.find(closes).map_or(text.len(), |at| at + 1)
}
