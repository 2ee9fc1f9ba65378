//! Text and regular expressions in SMT-LIB.

use regex_syntax::hir::{Class, Hir, HirKind, Look};
use troth_library::pattern;

/// The solver's characters end at U+2FFFF. Those from here up stand for all of Unicode's from here up, which is right
/// as long as no literal or pattern tells them apart.
pub(crate) const ALIKE_FROM: char = '\u{20000}';
const LAST: u32 = 0x2FFFF;

pub(super) fn quoted(text: &str) -> String {
    let is_plain = |next: char| matches!(next, ' '..='~') && !matches!(next, '"' | '\\');
    let escaped = text.chars().map(|next| if is_plain(next) { next.into() } else { next.escape_unicode().to_string() });
    format!("\"{}\"", escaped.collect::<String>())
}

pub(crate) fn is_encodable(pattern: &str) -> bool {
    pattern::is_usable(pattern) && translate(pattern).is_some()
}

pub(super) fn translate(pattern: &str) -> Option<String> {
    expression(&regex_syntax::parse(&pattern::translate(pattern)).ok()?, true, true)
}

/// An anchor says nothing where it stands at its own end of the whole text. No other look-around is encoded.
fn expression(hir: &Hir, at_start: bool, at_end: bool) -> Option<String> {
    const EMPTY: &str = "(str.to_re \"\")";
    let is_anchor = |hir: &Hir| matches!(hir.kind(), HirKind::Look(_));
    Some(match hir.kind() {
        HirKind::Empty => EMPTY.into(),
        HirKind::Look(Look::Start) if at_start => EMPTY.into(),
        HirKind::Look(Look::End) if at_end => EMPTY.into(),
        HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Literal(literal) => {
            let text = str::from_utf8(&literal.0).ok().filter(|text| text.chars().all(|next| next < ALIKE_FROM))?;
            format!("(str.to_re {})", quoted(text))
        }
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.iter().map(|range| character_range(range.start(), range.end()));
            format!("(re.union re.none {})", ranges.collect::<Option<Vec<_>>>()?.join(" "))
        }
        HirKind::Capture(capture) => expression(&capture.sub, at_start, at_end)?,
        HirKind::Repetition(repetition) => {
            let (inner, least) = (expression(&repetition.sub, false, false)?, repetition.min);
            match (least, repetition.max) {
                (0, None) => format!("(re.* {inner})"),
                (1, None) => format!("(re.+ {inner})"),
                (_, None) => format!("(re.++ ((_ re.loop {least} {least}) {inner}) (re.* {inner}))"),
                (_, Some(most)) => format!("((_ re.loop {least} {most}) {inner})"),
            }
        }
        HirKind::Concat(parts) => {
            let each = parts.iter().enumerate().map(|(index, part)| {
                let (before, after) = (&parts[..index], &parts[index + 1..]);
                expression(part, at_start && before.iter().all(is_anchor), at_end && after.iter().all(is_anchor))
            });
            format!("(re.++ {})", each.collect::<Option<Vec<_>>>()?.join(" "))
        }
        HirKind::Alternation(parts) => {
            let each = parts.iter().map(|part| expression(part, at_start, at_end));
            format!("(re.union {})", each.collect::<Option<Vec<_>>>()?.join(" "))
        }
    })
}

fn character_range(first: char, last: char) -> Option<String> {
    let last = match last {
        _ if first > ALIKE_FROM => return None,
        char::MAX => LAST,
        ALIKE_FROM.. => return None,
        // Surrogates go with the character before them.
        '\u{D7FF}' => 0xDFFF,
        _ => last.into(),
    };
    Some(format!("(re.range \"{}\" \"\\u{{{last:x}}}\")", first.escape_unicode()))
}
