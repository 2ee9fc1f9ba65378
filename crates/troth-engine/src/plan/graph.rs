//! Who calls whom.

use std::sync::OnceLock;

use troth_sema::program::{ExprKind, FunctionId, Program, Type, TypeId};

pub(crate) struct Graph<'p> {
    program: &'p Program,
    callers: OnceLock<Vec<Vec<FunctionId>>>,
}

impl<'p> Graph<'p> {
    pub fn new(program: &'p Program) -> Graph<'p> {
        Graph { program, callers: OnceLock::new() }
    }

    /// `function`, all that it may run, and the validators of all that it takes.
    pub fn reached_from(&self, function: FunctionId) -> Vec<FunctionId> {
        let program = self.program;
        let mut reached = Seen::from_iter([function]);
        let mut types = Seen::from_iter(program[function].parameter_locals().map(|local| local.ty));
        while let Some(ty) = types.next() {
            types.extend(parts(&program[ty]));
            let variants = if let Type::Enum(declared) = &program[ty] { declared.variants.len() } else { 1 };
            reached.extend((0..variants as u32).filter_map(|variant| program[ty].validator(variant)));
        }
        while let Some(caller) = reached.next() {
            program[caller].walk(&mut |expr| match expr.kind {
                ExprKind::Call { function, .. } | ExprKind::MatchedRule { decision: function, .. } => {
                    reached.extend([function]);
                }
                ExprKind::Construct { variant, .. } => reached.extend(program[expr.ty].validator(variant)),
                _ => {}
            });
        }
        reached.order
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

fn parts(ty: &Type) -> Vec<TypeId> {
    match ty {
        &(Type::List(item) | Type::Set(item)) => vec![item],
        &Type::Map(key, value) => vec![key, value],
        Type::Enum(declared) => declared.variants.iter().flat_map(|variant| variant.values.clone()).collect(),
        _ => ty.parts(0),
    }
}

/// A queue that takes each item once.
struct Seen<T> {
    order: Vec<T>,
    known: rustc_hash::FxHashSet<T>,
    taken: usize,
}

impl<T: Copy + Eq + std::hash::Hash> Seen<T> {
    fn from_iter(items: impl IntoIterator<Item = T>) -> Self {
        let mut seen = Seen { order: Vec::new(), known: Default::default(), taken: 0 };
        seen.extend(items);
        seen
    }

    fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        self.order.extend(items.into_iter().filter(|&item| self.known.insert(item)));
    }

    fn next(&mut self) -> Option<T> {
        let next = *self.order.get(self.taken)?;
        self.taken += 1;
        Some(next)
    }
}
