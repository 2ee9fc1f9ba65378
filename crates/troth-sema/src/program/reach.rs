//! What a function may lead to.

use super::{ExprKind, FunctionId, Program};

impl Program {
    /// These functions, all that they may run, and the validators of all that they take or get from outside.
    pub fn reached_from(&self, functions: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        let mut reached = Seen::of(functions);
        let parameters = reached.order.iter().flat_map(|&function| self[function].parameter_locals());
        let mut types = Seen::of(parameters.map(|local| local.ty));
        loop {
            if let Some(ty) = types.take() {
                types.extend(self[ty].contents());
                reached.extend(self[ty].validators());
            } else if let Some(caller) = reached.take() {
                let function = &self[caller];
                types.extend((function.body.is_none() || !function.bindings.is_empty()).then_some(function.result));
                reached.extend(self.called_by(caller));
            } else {
                return reached.order;
            }
        }
    }

    /// What `caller` runs directly, validators included.
    pub fn called_by(&self, caller: FunctionId) -> Vec<FunctionId> {
        let mut called = Vec::new();
        self[caller].walk(&mut |expr| match &expr.kind {
            ExprKind::Call { function, .. } | ExprKind::MatchedRule { decision: function, .. } => {
                called.push(*function)
            }
            ExprKind::Construct { variant, .. } => called.extend(self[expr.ty].validator(*variant)),
            ExprKind::Validate(record) => called.extend(self[record.ty].validator(0)),
            _ => {}
        });
        called
    }
}

/// A queue that takes each item once.
pub struct Seen<T> {
    order: Vec<T>,
    known: rustc_hash::FxHashSet<T>,
    taken: usize,
}

impl<T: Copy + Eq + std::hash::Hash> Seen<T> {
    pub fn of(items: impl IntoIterator<Item = T>) -> Self {
        let mut seen = Seen { order: Vec::new(), known: Default::default(), taken: 0 };
        seen.extend(items);
        seen
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        self.order.extend(items.into_iter().filter(|&item| self.known.insert(item)));
    }

    /// Its position in the queue, which it joins if it is new.
    pub fn place(&mut self, item: T) -> usize {
        self.extend([item]);
        self.order.iter().position(|&known| known == item).expect("it has joined")
    }

    pub fn take(&mut self) -> Option<T> {
        let next = *self.order.get(self.taken)?;
        self.taken += 1;
        Some(next)
    }
}
