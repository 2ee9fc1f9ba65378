//! Chooses names that are legal, and that hide nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{self, Callee, Function, Kind, Unit};
use crate::dialect::{Case, Dialect};

/// The names at the top of a file.
pub struct Globals {
    reserved: FxHashSet<&'static str>,
    taken: FxHashSet<String>,
}

impl Globals {
    pub fn new(dialect: &Dialect) -> Globals {
        let reserved = dialect.reserved.split_whitespace().chain((dialect.library)().names());
        Globals { reserved: reserved.collect(), taken: FxHashSet::default() }
    }

    /// The first of the choices that is free, or else the last with a number.
    pub fn claim(&mut self, case: Case, choices: &[&str]) -> String {
        let name = first_free(case, choices, |name| self.reserved.contains(name), |name| self.taken.contains(name));
        self.taken.insert(name.clone());
        name
    }

    /// Turns each variable's hint into its name. A variable may hide a function that this one does not use.
    pub fn name_variables(&self, case: Case, unit: &mut Unit) {
        let types = unit.declarations.iter().map(|declaration| &*declaration.name).collect();
        for index in 0..unit.functions.len() {
            let names = self.variable_names(case, &types, unit, &unit.functions[index]);
            unit.functions[index].variables.iter_mut().zip(names).for_each(|(variable, name)| variable.name = name);
        }
    }

    fn variable_names(&self, case: Case, types: &FxHashSet<&str>, unit: &Unit, function: &Function) -> Vec<String> {
        let mut used: FxHashSet<&str> = FxHashSet::default();
        code::walk(&function.body, &mut |expr| {
            if let Kind::Call(Callee::Own(callee), _) | Kind::Reference(Callee::Own(callee)) = expr.kind {
                used.insert(&unit.functions[callee].name);
            }
        });
        let mut scopes: FxHashMap<String, Vec<&[usize]>> = FxHashMap::default();
        // How many names each hint has used up in each scope, so that none is tried twice.
        let mut passed: FxHashMap<(&str, &[usize]), usize> = FxHashMap::default();
        let names = function.variables.iter().map(|variable| {
            if variable.name.is_empty() {
                return String::new();
            }
            let overlaps = |other: &&[usize]| other.starts_with(&variable.scope) || variable.scope.starts_with(other);
            let is_taken = |name: &str| scopes.get(name).is_some_and(|all| all.iter().any(overlaps));
            let is_reserved = |name: &str| self.reserved.contains(name) || types.contains(name) || used.contains(name);
            let from = passed.entry((&variable.name, &variable.scope)).or_default();
            let name = next_free(case, &[&variable.name], is_reserved, is_taken, from);
            scopes.entry(name.clone()).or_default().push(&variable.scope);
            name
        });
        names.collect()
    }
}

/// Names for the fields or constants of one type. They differ by more than letter case, as a binding's must.
pub fn members<'a>(case: Case, labels: impl Iterator<Item = &'a str>, reserved: &[&str]) -> Vec<String> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let mut taken = FxHashSet::default();
    let names = labels.map(|label| {
        let name = first_free(case, &[label], |name| reserved.contains(&name), |name| taken.contains(&plain(name)));
        taken.insert(plain(&name));
        name
    });
    names.collect()
}

fn first_free(
    case: Case,
    choices: &[&str],
    is_reserved: impl Fn(&str) -> bool,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    next_free(case, choices, is_reserved, is_taken, &mut 0)
}

/// Starts at the candidate `place`, and leaves that at the one it gives.
fn next_free(
    case: Case,
    choices: &[&str],
    is_reserved: impl Fn(&str) -> bool,
    is_taken: impl Fn(&str) -> bool,
    place: &mut usize,
) -> String {
    let last = choices[choices.len() - 1];
    let candidate = |place: usize| match place.checked_sub(choices.len()) {
        None => Some(case.apply(choices[place])),
        Some(0) => Some(case.apply(last)).filter(|name| is_reserved(name)).map(|name| name + "_"),
        Some(more) => Some(case.apply(&format!("{last}_{}", more + 1))),
    };
    loop {
        match candidate(*place) {
            Some(name) if !is_taken(&name) && !is_reserved(&name) => return name,
            _ => *place += 1,
        }
    }
}
