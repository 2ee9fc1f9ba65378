//! Changing variables and their parts.

use troth_sema::program::{Expr, ExprKind, LocalId, TypeId};

use super::{Encoder, Flow, Symbol};

/// A variable and the path to a part of it, with every index already computed.
pub(super) struct Place<'a> {
    root: LocalId,
    path: Vec<Part<'a>>,
}

enum Part<'a> {
    Field(u32),
    /// Into a collection of this type.
    Index(TypeId, Symbol<'a>),
}

impl<'a> Encoder<'a> {
    pub(super) fn place(&mut self, expr: &'a Expr) -> Option<Place<'a>> {
        let (mut place, part) = match &expr.kind {
            ExprKind::Local(root) => return Some(Place { root: *root, path: Vec::new() }),
            ExprKind::Field { of, index } => (self.place(of)?, Part::Field(*index)),
            ExprKind::Index { of, index } => (self.place(of)?, Part::Index(of.ty, self.evaluate(index)?)),
            _ => unreachable!("the checker allows only places here"),
        };
        place.path.push(part);
        Some(place)
    }

    fn part(&mut self, whole: &Symbol<'a>, part: &Part<'a>) -> Flow<'a> {
        match part {
            Part::Field(index) => Some(whole.field(*index).clone()),
            Part::Index(of, index) => self.index(*of, whole, index),
        }
    }

    pub(super) fn store(&mut self, place: &Place<'a>, value: Symbol<'a>) -> Option<()> {
        let changed = self.changed(&self.local(place.root), &place.path, value)?;
        self.bind(place.root, changed);
        Some(())
    }

    fn changed(&mut self, whole: &Symbol<'a>, path: &[Part<'a>], mut value: Symbol<'a>) -> Flow<'a> {
        let Some((part, deeper)) = path.split_first() else { return Some(value) };
        if !deeper.is_empty() {
            let inner = self.part(whole, part)?;
            value = self.changed(&inner, deeper, value)?;
        }
        match part {
            Part::Field(index) => {
                let mut fields = whole.data().fields[0].1.clone();
                fields[*index as usize] = value;
                Some(Symbol::construct(self.terms, 0, fields))
            }
            Part::Index(of, index) => self.replaced(*of, whole, index, value),
        }
    }

    /// Evaluates arguments in the VM's order, runs `call`, and writes back those that it may have changed.
    pub(super) fn with_arguments(
        &mut self,
        arguments: &'a [Expr],
        is_place: impl Fn(usize) -> bool,
        call: impl FnOnce(&mut Self, &mut [Symbol<'a>]) -> Flow<'a>,
    ) -> Flow<'a> {
        let indexes = || 0..arguments.len();
        let places = indexes().filter(|&at| is_place(at)).map(|at| Some((at, self.place(&arguments[at])?)));
        let places = places.collect::<Option<Vec<_>>>()?;
        let values = indexes().filter(|&at| !is_place(at)).map(|at| self.evaluate(&arguments[at]));
        let mut values = values.collect::<Option<Vec<_>>>()?;
        for (at, place) in &places {
            values.insert(
                *at,
                place.path.iter().try_fold(self.local(place.root), |whole, part| self.part(&whole, part))?,
            );
        }
        let result = call(self, &mut values)?;
        places.iter().try_for_each(|(at, place)| self.store(place, values[*at].clone()))?;
        Some(result)
    }
}
