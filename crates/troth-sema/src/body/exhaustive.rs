//! Whether patterns cover their type, and whether each is needed.
//!
//! The values are split column by column into cases that no pattern can tell apart. The first rows left in a case
//! are reachable, and a case with no row is missing.

use std::cmp::Ordering;
use std::ops::Range;

use troth_syntax::{Span, tree};

use super::Body;
use crate::program::{Arm, Expr, Literal, Pattern, TypeId};
use crate::types::Head;

/// How many cases one `match` may be split into.
const MAX_CASES: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Case<'p> {
    /// Also a tuple, a record, `false` and `true`.
    Variant(u32),
    Empty,
    /// A list's first item and the rest.
    NonEmpty,
    Ints(i64, i64),
    /// One of endlessly many values.
    Value(&'p Literal),
    /// All values that no row names.
    Others,
}

#[derive(Clone, Copy)]
enum Cell<'p> {
    Any,
    Pattern(&'p Pattern),
    List(&'p [Pattern], Option<&'p Pattern>),
}

impl<'p> Cell<'p> {
    fn of(pattern: &'p Pattern) -> Self {
        match pattern {
            Pattern::Wildcard | Pattern::Bind(_) => Cell::Any,
            Pattern::List { items, rest } => Cell::list(items, rest.as_deref()),
            _ => Cell::Pattern(pattern),
        }
    }

    fn list(items: &'p [Pattern], rest: Option<&'p Pattern>) -> Self {
        if items.is_empty() && rest.is_some() { Cell::Any } else { Cell::List(items, rest) }
    }

    fn case(self) -> Option<Case<'p>> {
        Some(match self {
            Cell::List([], _) => Case::Empty,
            Cell::List(..) => Case::NonEmpty,
            Cell::Pattern(Pattern::Construct { variant, .. }) => Case::Variant(*variant),
            Cell::Pattern(Pattern::Literal(Literal::Bool(value))) => Case::Variant((*value).into()),
            Cell::Pattern(&Pattern::Literal(Literal::Int(value))) => Case::Ints(value, value),
            Cell::Pattern(&Pattern::Range { low, high }) => Case::Ints(low, high),
            Cell::Pattern(Pattern::Literal(value)) => Case::Value(value),
            Cell::Any | Cell::Pattern(_) => return None,
        })
    }

    /// The places of those that it covers among `cases`, which are in order.
    fn covered(self, cases: &[Case<'p>]) -> Range<usize> {
        let (first, last) = match self.case() {
            None => return 0..cases.len(),
            Some(Case::Ints(low, high)) => (Case::Ints(low, low), Case::Ints(high, high)),
            Some(own) => (own, own),
        };
        cases.partition_point(|case| *case < first)..cases.partition_point(|case| *case <= last)
    }

    fn parts(self, count: usize) -> Vec<Cell<'p>> {
        match self {
            Cell::List([first, others @ ..], rest) => vec![Cell::of(first), Cell::list(others, rest)],
            Cell::Pattern(Pattern::Construct { fields, .. }) => fields.iter().map(Cell::of).collect(),
            _ => vec![Cell::Any; count],
        }
    }
}

#[derive(Clone)]
struct Row<'p> {
    /// The next column is the last.
    cells: Vec<Cell<'p>>,
    arm: usize,
    guarded: bool,
}

struct Search {
    reachable: Vec<bool>,
    cases_left: u32,
}

impl Body<'_, '_> {
    pub(super) fn require_exhaustive(&mut self, subject: &Expr, arms: &[Arm], written: &[tree::Arm]) {
        let patterns = arms.iter().map(|arm| (&arm.pattern, arm.guard.is_some()));
        let Some((missing, reachable)) = self.analyse(patterns, subject.ty, subject.span) else { return };
        if let Some(missing) = missing {
            let guards =
                if arms.iter().any(|arm| arm.guard.is_some()) { "; an arm with a guard does not count" } else { "" };
            self.error("non-exhaustive", subject.span, format!("this `match` does not cover `{missing}`"))
                .help(format!("add an arm `{missing} => ...`{guards}"));
        }
        let mut follows_catch_all = false;
        for ((arm, written), is_reachable) in arms.iter().zip(written).zip(reachable) {
            let is_catch_all = arm.guard.is_none() && matches!(Cell::of(&arm.pattern), Cell::Any);
            if !is_reachable {
                // A spare `_` after every case loses nothing.
                let is_spare = is_catch_all && !follows_catch_all;
                let (span, message) = (written.pattern.span, "the arms above leave nothing for this one");
                if is_spare {
                    self.warning("unreachable-arm", span, message);
                } else {
                    self.error_in_troth("unreachable-arm", span, message).help("move it up, or remove it");
                }
            }
            follows_catch_all |= is_catch_all;
        }
    }

    pub(super) fn require_irrefutable(&mut self, pattern: &Pattern, ty: TypeId, span: Span) {
        if let Some((Some(missing), _)) = self.analyse([(pattern, false)].into_iter(), ty, span) {
            self.error("non-exhaustive", span, format!("this pattern does not cover `{missing}`")).help("use `match`");
        }
    }

    /// An example of what is missing, and which patterns are reachable.
    fn analyse<'p>(
        &mut self,
        patterns: impl Iterator<Item = (&'p Pattern, bool)>,
        ty: TypeId,
        span: Span,
    ) -> Option<(Option<String>, Vec<bool>)> {
        let rows =
            patterns.enumerate().map(|(arm, (pattern, guarded))| Row { cells: vec![Cell::of(pattern)], arm, guarded });
        let rows: Vec<_> = rows.collect();
        let mut search = Search { reachable: vec![false; rows.len()], cases_left: MAX_CASES };
        let missing = self.explore(rows, &[ty], &mut search).and_then(|mut columns| columns.pop());
        if search.cases_left == 0 {
            self.error("too-complex", span, "these patterns have too many combinations to check")
                .help("split them over several `match` expressions");
            return None;
        }
        Some((missing, search.reachable))
    }

    /// Values that no row matches, one for each of `types`.
    fn explore(&mut self, mut rows: Vec<Row>, types: &[TypeId], search: &mut Search) -> Option<Vec<String>> {
        search.cases_left = search.cases_left.checked_sub(1)?;
        let matches_all = |row: &Row| row.cells.iter().all(|cell| matches!(cell, Cell::Any));
        let settled = rows.iter().take_while(|row| matches_all(row)).count();
        for row in rows.drain(..settled) {
            search.reachable[row.arm] = true;
            if !row.guarded {
                return None;
            }
        }
        let Some((&ty, other_types)) = types.split_last().filter(|_| !rows.is_empty()) else {
            return Some(vec!["_".into(); types.len()]);
        };
        let mut heads = Vec::with_capacity(rows.len());
        for mut row in rows {
            let head = row.cells.pop()?;
            alternatives(head, &mut |cell| heads.push((cell, row.clone())));
        }
        let mut missing = None;
        let cases = self.cases(ty, heads.iter().filter_map(|(cell, _)| cell.case()).collect());
        let mut covering = vec![Vec::new(); cases.len()];
        for head in &heads {
            covering[head.0.covered(&cases)].iter_mut().for_each(|heads| heads.push(head));
        }
        for (case, heads) in cases.into_iter().zip(covering) {
            let parts = self.case_parts(ty, case);
            let rows = heads.into_iter().map(|(cell, row)| {
                let mut row = row.clone();
                row.cells.extend(cell.parts(parts.len()).into_iter().rev());
                row
            });
            let types: Vec<_> = other_types.iter().chain(parts.iter().rev()).copied().collect();
            if let (Some(mut columns), None) = (self.explore(rows.collect(), &types, search), &missing) {
                let parts = columns.drain(other_types.len()..).rev().collect();
                columns.push(self.show_case(ty, case, parts));
                missing = Some(columns);
            }
        }
        missing
    }

    /// In order.
    fn cases<'p>(&self, ty: TypeId, mut named: Vec<Case<'p>>) -> Vec<Case<'p>> {
        named.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        named.dedup();
        match named.first() {
            None | Some(Case::Others) => vec![Case::Others],
            Some(Case::Empty | Case::NonEmpty) => vec![Case::Empty, Case::NonEmpty],
            Some(Case::Value(_)) => {
                named.push(Case::Others);
                named
            }
            Some(Case::Variant(_)) => {
                let count = match self.shape(ty).head {
                    Head::Named(id) => self.context[id].variants.len() as u32,
                    Head::Tuple => 1,
                    _ => 2,
                };
                // The variants that no row names all fare alike, so the first stands for them.
                if let Some(gap) = (0..count).find(|&at| named.get(at as usize) != Some(&Case::Variant(at))) {
                    named.insert(gap as usize, Case::Variant(gap));
                }
                named
            }
            Some(Case::Ints(..)) => {
                let mut starts = vec![i64::MIN];
                for case in named {
                    if let Case::Ints(low, high) = case {
                        starts.extend([Some(low), high.checked_add(1)].into_iter().flatten());
                    }
                }
                starts.sort_unstable();
                starts.dedup();
                let ends = starts.iter().skip(1).map(|next| next - 1).chain([i64::MAX]);
                starts.iter().zip(ends).map(|(&low, high)| Case::Ints(low, high)).collect()
            }
        }
    }

    fn case_parts(&mut self, ty: TypeId, case: Case) -> Vec<TypeId> {
        match case {
            Case::Variant(variant) => self.parts(ty, variant),
            Case::NonEmpty => vec![self.shape(ty).arguments[0], ty],
            _ => Vec::new(),
        }
    }

    fn show_case(&self, ty: TypeId, case: Case, parts: Vec<String>) -> String {
        match (case, self.shape(ty).head) {
            (Case::Variant(variant), Head::Named(id)) => {
                let named = self.context[id];
                if let Some(fields) = named.fields() {
                    let fields = fields.iter().zip(parts).filter(|(_, part)| part != "_");
                    let fields: String = fields.map(|(field, part)| format!("{}: {part}, ", field.name.text)).collect();
                    return format!("{} {{ {fields}.. }}", named.tree.name.text);
                }
                let name = named.written_variants()[variant as usize].name.text;
                if parts.is_empty() { name.into() } else { format!("{name}({})", parts.join(", ")) }
            }
            (Case::Variant(_), Head::Tuple) => format!("({})", parts.join(", ")),
            (Case::Variant(value), _) => (value == 1).to_string(),
            (Case::Empty, _) => "[]".into(),
            (Case::NonEmpty, _) => match parts[1].strip_prefix('[') {
                Some("]") => format!("[{}]", parts[0]),
                rest => format!("[{}, {}", parts[0], rest.unwrap_or("..]")),
            },
            (Case::Ints(low, high), _) if low == high => low.to_string(),
            (Case::Ints(i64::MIN, high), _) => format!("..={high}"),
            (Case::Ints(low, i64::MAX), _) => format!("{low}.."),
            (Case::Ints(low, high), _) => format!("{low}..={high}"),
            (Case::Value(Literal::String(text)), _) => format!("{:?}", text.as_str()),
            (Case::Value(_) | Case::Others, _) => "_".into(),
        }
    }
}

fn alternatives<'p>(cell: Cell<'p>, visit: &mut dyn FnMut(Cell<'p>)) {
    match cell {
        Cell::Pattern(Pattern::Or(all)) => all.iter().for_each(|pattern| alternatives(Cell::of(pattern), visit)),
        _ => visit(cell),
    }
}
