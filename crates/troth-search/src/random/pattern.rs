//! Strings from a regular expression.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, Hir, HirKind, Look};
use troth_library::Text;

use super::dice::Dice;
use super::text::any_char;
use crate::dictionary::LONGEST;

/// How many times `*` and `+` usually repeat at most.
const USUAL_REPEATS: usize = 8;

pub(crate) struct Pattern {
    root: Piece,
    has_assertions: bool,
}

enum Piece {
    Literal(String),
    /// Each range with the number of characters before it, and the number in all.
    Class(Vec<(u32, char, char)>, u32),
    Repeat(Box<Piece>, usize, usize),
    /// Each piece with the fewest characters that must follow it.
    Sequence(Vec<(Piece, usize)>),
    Either(Vec<Piece>),
}

impl Pattern {
    pub fn new(regex: &str) -> Option<Pattern> {
        let hir = regex_syntax::parse(&troth_library::pattern::translate(regex)).ok()?;
        let is_anchor = |hir: &&Hir| matches!(hir.kind(), HirKind::Look(Look::Start | Look::End));
        let inner: Vec<&Hir> = hir.kind().subs().iter().skip_while(is_anchor).collect();
        let mut inner = inner.into_iter().rev().skip_while(is_anchor);
        let has_assertions = inner.any(|hir| !hir.properties().look_set().is_empty());
        Some(Pattern {
            root: Piece::new(&hir),
            has_assertions: has_assertions || hir.properties().minimum_len().is_none(),
        })
    }

    /// Whether all that it draws is sure to match.
    pub fn is_exact(&self) -> bool {
        !self.has_assertions
    }

    /// Near `length`, where the repeats allow.
    pub(super) fn draw(&self, dice: &mut Dice, length: Option<usize>) -> Text {
        let mut text = Text::new();
        self.root.draw(dice, length, &mut text);
        text
    }

    /// The fewest and most characters in a match.
    pub fn lengths(&self) -> (usize, usize) {
        self.root.lengths()
    }

    pub fn simplest(&self) -> Text {
        self.root.simplest().into()
    }

    /// Every match, shortest first, if there are at most `limit`.
    pub fn language(&self, limit: usize) -> Option<Vec<String>> {
        let mut all: Vec<String> = self.root.language(limit.min(1 << 20))?.into_iter().collect();
        all.sort_by_key(|text| text.chars().count());
        Some(all)
    }
}

impl Piece {
    fn new(hir: &Hir) -> Piece {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Piece::Literal(String::new()),
            HirKind::Literal(bytes) => Piece::Literal(String::from_utf8_lossy(&bytes.0).into()),
            HirKind::Class(Class::Unicode(class)) => {
                Piece::class(class.iter().map(|range| (range.start(), range.end())))
            }
            HirKind::Class(Class::Bytes(class)) => {
                Piece::class(class.iter().map(|range| (range.start().into(), range.end().into())))
            }
            HirKind::Repetition(repeat) => Piece::Repeat(
                Piece::new(&repeat.sub).into(),
                repeat.min as usize,
                repeat.max.map_or(usize::MAX, |max| max as usize),
            ),
            HirKind::Capture(group) => Piece::new(&group.sub),
            HirKind::Concat(all) => {
                let mut pieces: Vec<_> = all.iter().map(|hir| (Piece::new(hir), 0)).collect();
                pieces.iter_mut().rfold(0usize, |fewest, (piece, after)| {
                    *after = fewest;
                    fewest.saturating_add(piece.lengths().0)
                });
                Piece::Sequence(pieces)
            }
            HirKind::Alternation(all) => Piece::Either(all.iter().map(Piece::new).collect()),
        }
    }

    fn class(ranges: impl Iterator<Item = (char, char)>) -> Piece {
        let mut total = 0;
        let counted = ranges.map(|(first, last)| {
            let before = total;
            total += last as u32 - first as u32 + 1;
            (before, first, last)
        });
        Piece::Class(counted.collect(), total)
    }

    fn draw(&self, dice: &mut Dice, length: Option<usize>, text: &mut Text) {
        match self {
            Piece::Literal(literal) => text.push_str(literal),
            Piece::Class(ranges, total) => {
                // An even draw from a large class would be almost all unassigned characters.
                let is_in = |wanted: &char| ranges.iter().any(|(_, first, last)| (first..=last).contains(&wanted));
                let usual = (*total > 256).then(|| (0..4).map(|_| any_char(dice)).find(is_in)).flatten();
                let index = dice.below((*total).into()) as u32;
                let range = ranges.iter().rfind(|(before, ..)| *before <= index);
                text.extend(usual.or(
                    range.map(|&(before, first, _)| char::from_u32(first as u32 + index - before).unwrap_or(first)),
                ));
            }
            Piece::Repeat(piece, least, most) => {
                let usual = if *most <= 64 { *most } else { least + USUAL_REPEATS };
                let count = match length {
                    Some(length) if dice.below(2) == 0 => length.saturating_sub(text.len()).clamp(*least, *most),
                    _ if dice.below(32) > 0 => dice.between(*least as i64, usual.min(*most) as i64) as usize,
                    _ if *most <= LONGEST as usize && dice.below(2) == 0 => *most,
                    _ => dice.between(*least as i64, (least + 256).min(*most) as i64) as usize,
                };
                // Repeats within repeats multiply.
                let count = if text.len() > 4096 { *least } else { count };
                (0..count).for_each(|_| piece.draw(dice, None, text));
            }
            Piece::Sequence(pieces) => pieces
                .iter()
                .for_each(|(piece, after)| piece.draw(dice, length.map(|length| length.saturating_sub(*after)), text)),
            Piece::Either(pieces) => dice.pick(pieces).draw(dice, length, text),
        }
    }

    fn lengths(&self) -> (usize, usize) {
        match self {
            Piece::Literal(literal) => (literal.chars().count(), literal.chars().count()),
            Piece::Class(..) => (1, 1),
            Piece::Repeat(piece, least, most) => {
                let (low, high) = piece.lengths();
                (low.saturating_mul(*least), high.saturating_mul(*most))
            }
            Piece::Sequence(pieces) => (pieces.iter().map(|(piece, _)| piece.lengths()))
                .fold((0, 0), |sum, (low, high)| (sum.0.saturating_add(low), sum.1.saturating_add(high))),
            Piece::Either(pieces) => (pieces.iter().map(Piece::lengths))
                .fold((usize::MAX, 0), |all, (low, high)| (all.0.min(low), all.1.max(high))),
        }
    }

    fn simplest(&self) -> String {
        match self {
            Piece::Literal(literal) => literal.clone(),
            Piece::Class(ranges, _) => {
                let holds_a = ranges.iter().any(|&(_, first, last)| (first..=last).contains(&'a'));
                ranges.first().map(|&(_, first, _)| if holds_a { 'a' } else { first }).into_iter().collect()
            }
            Piece::Repeat(piece, least, _) => piece.simplest().repeat(*least),
            Piece::Sequence(pieces) => pieces.iter().map(|(piece, _)| piece.simplest()).collect(),
            Piece::Either(pieces) => pieces.iter().map(Piece::simplest).min_by_key(String::len).unwrap_or_default(),
        }
    }

    fn language(&self, limit: usize) -> Option<BTreeSet<String>> {
        let join = |heads: &BTreeSet<String>, tails: &BTreeSet<String>| {
            let joined =
                || heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}"))).collect();
            (heads.len() * tails.len() <= limit).then(joined)
        };
        let empty = BTreeSet::from([String::new()]);
        let all = match self {
            Piece::Literal(literal) => BTreeSet::from([literal.clone()]),
            Piece::Class(_, total) if *total as usize > limit => return None,
            Piece::Class(ranges, _) => {
                ranges.iter().flat_map(|&(_, first, last)| first..=last).map(String::from).collect()
            }
            Piece::Repeat(piece, least, most) => {
                let (one, mut run, mut all) = (piece.language(limit)?, empty, BTreeSet::new());
                (*most <= 64 && one.len().checked_pow(*most as u32)? <= limit).then_some(())?;
                for count in 0..=*most {
                    run = if count == 0 { run } else { join(&run, &one)? };
                    all.extend(run.iter().filter(|_| count >= *least).cloned());
                }
                all
            }
            Piece::Sequence(pieces) => {
                pieces.iter().try_fold(empty, |heads, (piece, _)| join(&heads, &piece.language(limit)?))?
            }
            Piece::Either(pieces) => pieces
                .iter()
                .map(|piece| piece.language(limit))
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
        };
        (all.len() <= limit).then_some(all)
    }
}
