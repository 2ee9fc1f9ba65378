//! Writes well-typed Troth programs from a seed, so that tests can hold each engine to the VM.
//!
//! A program always ends, and may fault. It has no floats, whose results differ among engines in the last place.

use fastrand::Rng;

use crate::forms::{self, DECLARATIONS, STATEMENTS, TYPES, Type};

/// A module whose last function, [`Sample::ENTRY`], may call the others.
pub struct Sample {
    pub source: String,
    /// The entry's parameters as written between its parentheses.
    pub parameters: String,
}

impl Sample {
    pub const ENTRY: &str = "entry";

    pub fn new(seed: u64) -> Sample {
        let mut writer =
            Writer { rng: Rng::with_seed(seed), variables: Vec::new(), calls: Vec::new(), result: &TYPES[0], names: 0 };
        let helpers = writer.function("first_helper").0 + &writer.function("second_helper").0;
        let (entry, parameters) = writer.function(Sample::ENTRY);
        Sample { source: format!("{DECLARATIONS}{helpers}{entry}"), parameters }
    }
}

struct Variable {
    name: String,
    ty: &'static Type,
    mutable: bool,
}

struct Writer {
    rng: Rng,
    variables: Vec<Variable>,
    /// The result type of each function so far, and the form of a call to it.
    calls: Vec<(&'static Type, String)>,
    result: &'static Type,
    names: u32,
}

impl Writer {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn any_type(&mut self) -> &'static Type {
        // The first types are the commonest.
        &TYPES[self.rng.usize(..TYPES.len()).min(self.rng.usize(..TYPES.len()))]
    }

    fn declare(&mut self, ty: &'static Type, mutable: bool) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
        self.variables.push(Variable { name: name.clone(), ty, mutable });
        name
    }

    /// Its text, and its parameters.
    fn function(&mut self, name: &str) -> (String, String) {
        self.variables.clear();
        self.result = self.any_type();
        let is_entry = name == Sample::ENTRY;
        let types: Vec<&Type> = (0..self.rng.usize(2..5)).map(|_| self.any_type()).collect();
        let each = types.iter().map(|&ty| {
            let written = if is_entry { self.pick(ty.refined) } else { ty.name };
            format!("{}: {written}", self.declare(ty, false))
        });
        let parameters = each.collect::<Vec<_>>().join(", ");
        let statements: String = (0..self.rng.usize(1..6)).map(|_| format!("  {}\n", self.statement(2))).collect();
        let (result, value) = (self.result, self.expression(self.result, 3));
        let arguments: Vec<String> = types.iter().map(|ty| format!("<{}>", ty.key)).collect();
        self.calls.push((result, format!("{name}({})", arguments.join(", "))));
        (format!("\nfn {name}({parameters}) -> {} {{\n{statements}  return {value}\n}}\n", result.name), parameters)
    }

    fn statement(&mut self, depth: u32) -> String {
        let mutable = self.variables.iter().filter(|variable| variable.mutable);
        let mutable: Vec<_> = mutable.map(|variable| (variable.name.clone(), variable.ty)).collect();
        match self.rng.u32(..4) {
            0 | 1 if depth > 0 && !mutable.is_empty() => {
                let form = self.pick(STATEMENTS);
                self.fill(form, depth)
            }
            0..=2 if !mutable.is_empty() => {
                let (name, ty) = self.pick(&mutable);
                let form = self.pick(ty.changes).replace('@', &name);
                self.fill(&form, 2)
            }
            _ => {
                let ty = self.any_type();
                let value = self.expression(ty, 2);
                format!("var {}: {} = {value}", self.declare(ty, true), ty.name)
            }
        }
    }

    fn expression(&mut self, ty: &'static Type, depth: u32) -> String {
        let own = self.variables.iter().filter(|variable| variable.ty.key == ty.key);
        let names: Vec<String> = own.map(|variable| variable.name.clone()).collect();
        if depth == 0 || self.rng.u32(..6) == 0 {
            return if names.is_empty() || self.rng.u32(..6) == 0 {
                self.pick(ty.literals).into()
            } else {
                self.pick(&names)
            };
        }
        let mut forms: Vec<String> = ty.forms.iter().map(|&form| form.into()).collect();
        forms.extend(forms::OF_ANY_TYPE.iter().map(|form| form.replace('T', ty.key)));
        forms.extend(self.calls.iter().filter(|(result, _)| result.key == ty.key).map(|(_, call)| call.clone()));
        let form = self.pick(&forms);
        self.fill(&form, depth)
    }

    /// Fills the holes of a form, as `forms` describes them.
    fn fill(&mut self, form: &str, depth: u32) -> String {
        let scope = self.variables.len();
        let of = |key: &str| TYPES.iter().find(|ty| ty.key == key);
        let mut pieces = form.split('<');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (hole, after) = piece.split_once('>').unwrap_or_default();
            let filled = match (hole, of(hole), hole.strip_prefix("new ").and_then(of)) {
                (_, Some(ty), _) => self.expression(ty, depth - 1),
                (_, _, Some(ty)) => self.declare(ty, false),
                ("end", ..) => {
                    self.variables.truncate(scope);
                    String::new()
                }
                ("do", ..) => self.statement(depth - 1),
                ("result", ..) => self.expression(self.result, 1),
                ("order", ..) => self.pick(&["<", "<=", "==", "!=", ">=", ">"]).into(),
                _ => panic!("`{form}` has an unknown hole"),
            };
            text.extend([&filled, after]);
        }
        self.variables.truncate(scope);
        text
    }
}
