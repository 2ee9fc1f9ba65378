//! Looks for secrets in what real code gives out, and keeps them out of what Troth says about it.

use troth_library::{Text, Value};
use troth_runtime::show::REDACTED;
use troth_sema::program::{Program, Type, TypeId};

/// Shorter text could turn up by chance.
const RECOGNISABLE: usize = 12;
/// Taking out shorter text would garble a message.
const WORTH_REDACTING: usize = 3;

/// The text in some values.
#[derive(Default)]
pub(crate) struct Texts {
    pub secret: Vec<Text>,
    open: Vec<Text>,
}

impl Texts {
    pub fn of<'v>(program: &Program, values: impl IntoIterator<Item = (TypeId, &'v Value)>) -> Texts {
        let mut texts = Texts::default();
        values.into_iter().for_each(|(ty, value)| texts.add(program, ty, value));
        texts
    }

    pub fn add(&mut self, program: &Program, ty: TypeId, value: &Value) {
        self.gather(program, ty, value, false);
    }

    fn gather(&mut self, program: &Program, id: TypeId, value: &Value, is_secret: bool) {
        let is_secret = is_secret || program.secret(id).is_some();
        let mut gather = |ty, part: &Value| self.gather(program, ty, part, is_secret);
        match (&program[id], value) {
            (_, Value::Text(text)) => if is_secret { &mut self.secret } else { &mut self.open }.push(text.clone()),
            (&Type::List(item), _) => value.list().iter().for_each(|part| gather(item, &part)),
            (&Type::Set(item), _) => value.set().iter().for_each(|part| gather(item, part)),
            (&Type::Map(key, item), _) => {
                value.map().iter().flat_map(|(a, b)| [(key, a), (item, b)]).for_each(|(ty, part)| gather(ty, part))
            }
            (ty, Value::Data(variant, fields)) => {
                ty.parts(*variant).into_iter().zip(&**fields).for_each(|(ty, part)| gather(ty, part))
            }
            _ => {}
        }
    }

    /// Whether `output` holds one of these secrets, which it can have had in no other way.
    pub fn show_in(&self, output: &str) -> bool {
        let is_known = |secret: &Text| self.open.iter().any(|open| open.contains(secret.as_str()));
        self.secret
            .iter()
            .any(|secret| secret.len() >= RECOGNISABLE && output.contains(secret.as_str()) && !is_known(secret))
    }

    /// The same, for the parts of a value that are not themselves secret.
    pub fn show_within(&self, program: &Program, ty: TypeId, value: &Value) -> bool {
        !self.secret.is_empty() && Texts::of(program, [(ty, value)]).open.iter().any(|text| self.show_in(text))
    }

    pub fn redact(&self, message: &mut String) {
        for secret in self.secret.iter().filter(|secret| secret.len() >= WORTH_REDACTING) {
            *message = message.replace(secret.as_str(), REDACTED);
        }
    }
}

pub(super) fn leak(place: &str) -> String {
    format!("it lets a `Secret` into {place}")
}
