//! Rewrites a regular expression in the few forms that mean the same to every engine.

use regex_syntax::hir::{Class, Hir, HirKind, Look};
use troth_library::pattern;

use crate::dialect::Regex;

const WORD: &str = "[0-9A-Z_a-z]";
/// Go refuses a count above this, with nested counts multiplied.
const MOST_REPEATS: u32 = 1000;

/// The error says what the pattern has that the target lacks.
pub fn translate(written: &str, style: &Regex) -> Result<String, String> {
    pattern::check(written)?;
    let tree = regex_syntax::parse(&pattern::translate(written)).map_err(|error| error.to_string())?;
    style.write(&tree, 1)
}

impl Regex {
    fn write(&self, tree: &Hir, repeats: u32) -> Result<String, String> {
        let each = |parts: &[Hir]| parts.iter().map(|part| self.write(part, repeats)).collect::<Result<Vec<_>, _>>();
        Ok(match tree.kind() {
            HirKind::Empty => String::new(),
            HirKind::Literal(literal) => {
                String::from_utf8_lossy(&literal.0).chars().map(|letter| self.character(letter.into())).collect()
            }
            HirKind::Class(Class::Unicode(class)) => {
                self.class(class.iter().map(|range| (range.start().into(), range.end().into())).collect())
            }
            HirKind::Class(Class::Bytes(class)) => {
                self.class(class.iter().map(|range| (range.start().into(), range.end().into())).collect())
            }
            HirKind::Look(look) => self.look(*look)?,
            HirKind::Capture(group) => self.write(&group.sub, repeats)?,
            HirKind::Concat(parts) => each(parts)?.concat(),
            HirKind::Alternation(parts) => format!("(?:{})", each(parts)?.join("|")),
            HirKind::Repetition(repetition) => {
                let repeats = repeats.saturating_mul(repetition.max.unwrap_or(repetition.min).max(1));
                if repeats > MOST_REPEATS && !self.has_lookaround {
                    return Err(format!("a count above {MOST_REPEATS}"));
                }
                let count = match (repetition.min, repetition.max) {
                    (0, None) => "*".into(),
                    (1, None) => "+".into(),
                    (0, Some(1)) => "?".into(),
                    (least, None) => format!("{{{least},}}"),
                    (least, Some(most)) if least == most => format!("{{{least}}}"),
                    (least, Some(most)) => format!("{{{least},{most}}}"),
                };
                let item = self.write(&repetition.sub, repeats)?;
                let is_whole = matches!(repetition.sub.kind(), HirKind::Class(_)) || item.len() == 1;
                if is_whole { item + &count } else { format!("(?:{item}){count}") }
            }
        })
    }

    fn look(&self, look: Look) -> Result<String, String> {
        Ok(match (look, self.has_lookaround) {
            (Look::Start, _) => self.start.into(),
            (Look::End, _) => self.end.into(),
            (Look::WordAscii, false) => r"\b".into(),
            (Look::WordAsciiNegate, false) => r"\B".into(),
            (Look::WordAscii, true) => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
            (Look::WordAsciiNegate, true) => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
            _ => return Err(r"an anchor other than `^`, `$`, `\b` and `\B`".into()),
        })
    }

    fn character(&self, code: u32) -> String {
        match char::from_u32(code) {
            Some(letter @ ('\\' | '^' | '$' | '.' | '|' | '?' | '*' | '+' | '(' | ')' | '[' | ']' | '{' | '}')) => {
                format!("\\{letter}")
            }
            Some(letter @ ' '..='~') => letter.into(),
            _ if self.counts_utf16 && code > 0xFFFF => surrogates(code).map(self.escape).concat(),
            _ => (self.escape)(code),
        }
    }

    fn class(&self, ranges: Vec<(u32, u32)>) -> String {
        if ranges.is_empty() {
            return r"[^\s\S]".into();
        }
        if !self.counts_utf16 {
            return self.brackets(ranges);
        }
        let within = |least: u32, most: u32| {
            ranges.iter().map(move |range| (range.0.max(least), range.1.min(most))).filter(|(low, high)| low <= high)
        };
        let single: Vec<_> = within(0, 0xD7FF).chain(within(0xE000, 0xFFFF)).collect();
        let mut choices = Vec::from_iter((!single.is_empty()).then(|| self.brackets(single)));
        for (low, high) in within(0x1_0000, char::MAX.into()) {
            let ([first, from], [last, to]) = (surrogates(low), surrogates(high));
            let pairs = if first == last {
                vec![[(first, last), (from, to)]]
            } else {
                vec![
                    [(first, first), (from, 0xDFFF)],
                    [(first + 1, last - 1), (0xDC00, 0xDFFF)],
                    [(last, last), (0xDC00, to)],
                ]
            };
            let pairs = pairs.into_iter().filter(|[(low, high), _]| low <= high);
            choices.extend(pairs.map(|halves| halves.map(|half| self.brackets(vec![half])).concat()));
        }
        if ranges.iter().all(|range| range.1 <= 0xFFFF) {
            choices.concat()
        } else {
            format!("(?:{})", choices.join("|"))
        }
    }

    fn brackets(&self, ranges: Vec<(u32, u32)>) -> String {
        // These mean something inside brackets to one engine or another.
        let end = |code: u32| {
            if "-&~".chars().any(|sign| code == sign.into()) { (self.escape)(code) } else { self.character(code) }
        };
        let range = |(low, high)| if low == high { end(low) } else { format!("{}-{}", end(low), end(high)) };
        format!("[{}]", ranges.into_iter().map(range).collect::<String>())
    }
}

fn surrogates(code: u32) -> [u32; 2] {
    [0xD800 + ((code - 0x1_0000) >> 10), 0xDC00 + (code & 0x3FF)]
}
