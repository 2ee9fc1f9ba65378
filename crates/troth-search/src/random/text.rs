//! Text, with the characters and words that programs mishandle.

use troth_library::Text;

use super::dice::Dice;

const AWKWARD_WORDS: &[&str] = &[
    "",
    " ",
    "0",
    "-1",
    "007",
    "1.5",
    "1e3",
    "+1",
    "1_000",
    "9223372036854775808",
    "null",
    "None",
    "true",
    "NaN",
    "a b",
    " a ",
    "a\r\nb",
    "a,b",
    "%s",
    "{}",
    "${a}",
    "</a>",
    "../a",
    "__proto__",
    "O'Neil",
    "Straße",
    "e\u{301}",
    "👍🏽",
];

/// Controls, quotes, other spaces, letters whose case is not one to one, a foreign digit, a combining mark, and
/// characters that UTF-16 splits or sorts out of order.
const AWKWARD_CHARS: &[char] = &[
    '\0',
    '\t',
    '\n',
    '\r',
    '\u{1f}',
    '\u{7f}',
    ' ',
    '"',
    '\'',
    '\\',
    '\u{85}',
    '\u{a0}',
    '\u{2028}',
    '\u{feff}',
    'é',
    'É',
    'ß',
    'İ',
    'ı',
    'Σ',
    '٣',
    '\u{301}',
    '中',
    '\u{fffd}',
    '😀',
    '\u{10ffff}',
];

/// Sometimes one of the program's own strings, an awkward word or the string before, alone or changed a little.
pub(super) fn ready_made(dice: &mut Dice, constants: &[Text], earlier: &Text) -> Option<Text> {
    let piece = |dice: &mut Dice| match dice.below(8) {
        0..=4 if !constants.is_empty() => dice.pick(constants).clone(),
        0 | 5 => earlier.clone(),
        _ => Text::from(*dice.pick(AWKWARD_WORDS)),
    };
    match dice.below(32) {
        0..=7 => Some(piece(dice)),
        8 | 15 => Some(piece(dice).to_uppercase()),
        9 | 16 => Some(piece(dice).to_lowercase()),
        17 | 18 => {
            let text = piece(dice);
            Some(nearly(dice, &text))
        }
        10..=14 => {
            let joined = (0..dice.between(2, 5)).map(|_| match dice.below(3) {
                0 => {
                    let length = dice.between(1, 3) as usize;
                    of_length(dice, length)
                }
                _ => piece(dice),
            });
            Some(joined.fold(Text::new(), |text, piece| text + piece.as_str()))
        }
        _ => None,
    }
}

/// The text itself, or with one of the slips that validators let through.
pub(crate) fn nearly(dice: &mut Dice, text: &str) -> Text {
    let mut letters: Vec<char> = text.chars().collect();
    let at = dice.below(letters.len() as u64) as usize;
    match (dice.below(14), letters.get(at).copied()) {
        (0, _) => letters.push('\n'),
        (1, _) => letters.push(any_char(dice)),
        (2, _) => letters.insert(0, *dice.pick(&[' ', '+', '0'])),
        (3, _) => letters.insert(at, *dice.pick(&[' ', '_', '-', '.'])),
        (4, _) => letters.retain(char::is_ascii_alphanumeric),
        (5, Some(letter)) => letters[at] = if letter.is_ascii_digit() { '٣' } else { 'é' },
        (6, Some(letter)) if letter.is_ascii_alphabetic() => letters[at] = (letter as u8 ^ 0x20) as char,
        (7, Some(_)) => letters[at] = any_char(dice),
        (8, Some(letter)) => letters.insert(at, letter),
        (9, Some(_)) => _ = letters.remove(at),
        _ => {}
    }
    letters.into_iter().collect()
}

pub(super) fn of_length(dice: &mut Dice, length: usize) -> Text {
    let alphabet = dice.below(8);
    let next = |_| match alphabet {
        0 | 1 => dice.between(b'a'.into(), b'z'.into()) as u8 as char,
        2 => *dice.pick(&['a', 'b', 'A', ' ']),
        3 => dice.between(b'0'.into(), b'9'.into()) as u8 as char,
        4 | 5 => printable(dice),
        _ => any_char(dice),
    };
    (0..length).map(next).collect()
}

fn printable(dice: &mut Dice) -> char {
    dice.between(b' '.into(), b'~'.into()) as u8 as char
}

pub(super) fn any_char(dice: &mut Dice) -> char {
    match dice.below(16) {
        0 => char::from_u32(dice.below(0x11_0000) as u32).unwrap_or('\u{d7ff}'),
        1..=7 => *dice.pick(AWKWARD_CHARS),
        _ => printable(dice),
    }
}

/// The same form with one small difference, mostly a late one, so that a comparison has to read that far.
pub(super) fn sibling(dice: &mut Dice, text: &str) -> Text {
    let mut letters: Vec<char> = text.chars().collect();
    let last = letters.len() - 1;
    let at = if dice.below(3) == 0 { last } else { dice.below(last as u64 + 1) as usize };
    match (dice.below(6), letters[at]) {
        (0, letter) => letters.insert(at, letter),
        (1, _) => letters.truncate(at),
        (2, letter) if letter.is_ascii_alphabetic() => letters[at] = (letter as u8 ^ 0x20) as char,
        (_, letter) => letters[at] = char::from_u32(u32::from(letter) ^ 1).unwrap_or(letter),
    }
    letters.into_iter().collect()
}
