//! Passes that change an input's shape.

use troth_sema::program::{Type, TypeId};

use super::Shrinker;
use super::draft::{Draft, Kind};

/// Passes that try every item against something else stop at this many.
const FEW: usize = 32;

impl Shrinker<'_, '_> {
    /// Deletes runs of items, the longest first.
    pub(super) fn delete_items(&mut self) {
        self.each_part(Draft::is_sequence, |this, path, sequence| {
            let mut run = sequence.parts.len();
            while run > 0 {
                let mut start = 0;
                while this.best.at(path).is_some_and(|sequence| start + run <= sequence.parts.len()) {
                    if !this.attempt_at(path, |sequence| _ = sequence.parts.drain(start..start + run)) {
                        start += if run <= 2 { 1 } else { run };
                    }
                }
                run = if run == 3 { 2 } else { run / 2 };
            }
        });
    }

    /// Deletes an item together with what counts it, points past it, or stands beside it in another list.
    pub(super) fn delete_linked_items(&mut self) {
        let is_int = |draft: &Draft| draft.kind == Kind::Word(TypeId::INT) && draft.units > 0;
        let short = |draft: &Draft| draft.is_sequence() && draft.parts.len() <= FEW;
        self.each_part(short, |this, path, Draft { parts, .. }| {
            let counts =
                this.paths(is_int).into_iter().filter(|count| !count.starts_with(path)).take(FEW).collect::<Vec<_>>();
            for index in (0..parts.len()).rev() {
                let delete = |draft: &mut Draft| {
                    draft
                        .at_mut(path)
                        .filter(|sequence| index < sequence.parts.len())
                        .map(|sequence| _ = sequence.parts.remove(index))
                };
                let lower_indexes =
                    |part: &mut Draft| part.units -= i128::from(is_int(part) && part.units > index as i128);
                let length = this.best.at(path).map_or(0, |sequence| sequence.parts.len());
                let delete_beside = |part: &mut Draft| {
                    if part.is_sequence() && part.parts.len() == length && index < length {
                        part.parts.remove(index);
                    }
                };
                let _ = this.attempt(|draft| delete(draft).map(|()| draft.each_mut(&mut { lower_indexes })))
                    || this.attempt(|draft| {
                        draft.each_mut(&mut { delete_beside });
                        Some(())
                    })
                    || counts.iter().any(|count| {
                        this.attempt(|draft| {
                            draft.at_mut(count).filter(|count| is_int(count))?.units -= 1;
                            delete(draft)
                        })
                    });
            }
        });
    }

    /// Replaces a tree by one of its subtrees.
    pub(super) fn take_subtrees(&mut self) {
        self.each_part(
            |draft| matches!(draft.kind, Kind::Data(Some(_))),
            |this, path, tree| {
                let mut subtrees = Vec::new();
                tree.each(&mut Vec::new(), &mut |inner, part| {
                    subtrees.extend((!inner.is_empty() && part.kind == tree.kind).then(|| inner.to_vec()));
                });
                let mut subtrees = subtrees.iter().filter_map(|inner| tree.at(inner));
                subtrees.any(|subtree| this.attempt_at(path, |tree| *tree = subtree.clone()));
            },
        );
    }

    /// Sets all the numbers within a part to zero at once.
    pub(super) fn blank_parts(&mut self) {
        self.each_part(
            |draft| draft.parts.len() > 1,
            |this, path, _| {
                this.attempt_at(path, |part| part.each_mut(&mut |part| part.units *= i128::from(!part.is_number())));
            },
        );
    }

    /// Tries each other variant, with the values that it can keep or with the simplest.
    pub(super) fn lower_variants(&mut self) {
        let program = self.machine.program();
        self.each_part(
            |draft| matches!(draft.kind, Kind::Data(Some(_))),
            |this, path, data| {
                let Kind::Data(Some(ty)) = data.kind else { return };
                let Type::Enum(declared) = &program[ty] else { return };
                let own = &declared.variants[data.units as usize].values;
                for (variant, other) in declared.variants.iter().enumerate() {
                    let shared = own.iter().zip(&other.values).take_while(|(a, b)| a == b).count();
                    let trailing = usize::from(!own.is_empty() && own.last() == other.values.first());
                    let change = |kept: std::ops::Range<usize>| {
                        this.attempt_at(path, |data| {
                            data.units = variant as i128;
                            data.parts = data.parts.get(kept).unwrap_or_default().to_vec();
                        })
                    };
                    if [0..0, 0..shared, own.len() - trailing..own.len()].into_iter().any(change) {
                        return;
                    }
                }
            },
        );
    }

    /// Sorts a sequence, and swaps parts of one type so that the simpler comes first.
    pub(super) fn reorder_parts(&mut self) {
        self.each_part(Draft::is_sequence, |this, path, _| {
            this.attempt_at(path, |sequence| sequence.parts.sort_by_cached_key(Draft::complexity));
        });
        self.each_part(
            |draft| (2..=FEW).contains(&draft.parts.len()),
            |this, path, whole| {
                for (first, second) in
                    (0..whole.parts.len()).flat_map(|second| (0..second).map(move |first| (first, second)))
                {
                    this.attempt(|draft| {
                        let parts = &mut draft.at_mut(path)?.parts;
                        let (a, b) = (parts.get(first)?, parts.get(second)?);
                        (a.kind == b.kind && b.complexity() < a.complexity()).then(|| parts.swap(first, second))
                    });
                }
            },
        );
    }

    /// Moves the items of one sequence, all or one, to the start of a later one.
    pub(super) fn join_sequences(&mut self) {
        self.each_pair(
            |draft| draft.is_sequence() && !draft.parts.is_empty(),
            |this, [from, to], [source, _]| {
                for kept in [0, source.parts.len() - 1] {
                    let joined = this.attempt(|draft| {
                        let moved = draft.at_mut(from)?.parts.split_off(kept);
                        draft.at_mut(to)?.parts.splice(0..0, moved);
                        Some(())
                    });
                    if joined {
                        return;
                    }
                }
            },
        );
    }
}
