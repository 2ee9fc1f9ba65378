//! Who calls whom.

use std::sync::OnceLock;

use troth_sema::program::{ExprKind, FunctionId, Program};

pub(crate) struct Graph<'p> {
    program: &'p Program,
    callers: OnceLock<Vec<Vec<FunctionId>>>,
}

impl<'p> Graph<'p> {
    pub fn new(program: &'p Program) -> Graph<'p> {
        Graph { program, callers: OnceLock::new() }
    }

    /// For each function, one of `goals` that a call of it may lead to without going through a function that `stops`.
    pub fn leads_to(&self, goals: Vec<FunctionId>, stops: impl Fn(FunctionId) -> bool) -> Leads {
        if goals.is_empty() {
            return Leads::default();
        }
        let callers = self.callers.get_or_init(|| self.find_callers());
        let mut leads = vec![None; self.program.functions.len()];
        let mut pending: Vec<_> = goals.into_iter().map(|goal| (goal, goal)).collect();
        while let Some((function, goal)) = pending.pop() {
            if leads[function.0 as usize].is_none() {
                leads[function.0 as usize] = Some(goal);
                let open = callers[function.0 as usize].iter().filter(|&&caller| !stops(caller));
                pending.extend(open.map(|&caller| (caller, goal)));
            }
        }
        Leads(leads)
    }

    /// Leaves out `matched_rule`, which asks the model on every target.
    fn find_callers(&self) -> Vec<Vec<FunctionId>> {
        let mut callers = vec![Vec::new(); self.program.functions.len()];
        for caller in self.program.function_ids() {
            self.program[caller].walk(&mut |expr| {
                if let ExprKind::Call { function, .. } = expr.kind
                    && callers[function.0 as usize].last() != Some(&caller)
                {
                    callers[function.0 as usize].push(caller);
                }
            });
        }
        callers
    }
}

#[derive(Default)]
pub(crate) struct Leads(Vec<Option<FunctionId>>);

impl Leads {
    pub fn from(&self, function: FunctionId) -> Option<FunctionId> {
        self.0.get(function.0 as usize).copied().flatten()
    }
}
