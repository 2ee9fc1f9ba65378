//! What a function may lead to.

use super::{ExprKind, FunctionId, Program, Seen};

impl Program {
    /// These functions, all that they may run, and the validators of all that they take or get from outside.
    pub fn reached_from(&self, functions: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        let mut reached = Seen::of(functions);
        let parameters = reached.all().iter().flat_map(|&function| self[function].parameter_locals());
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
                return reached.into();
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
