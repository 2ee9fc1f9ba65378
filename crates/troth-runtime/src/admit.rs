//! Checks values from outside, which no constructor has validated.

use troth_library::Value;
use troth_sema::program::{Type, TypeId};

use crate::{Failure, Flavor, Machine, Step};

impl Machine<'_> {
    /// Runs the validator of every record and variant within `value`.
    pub fn admit(&mut self, ty: TypeId, value: &Value) -> Result<(), Box<Failure>> {
        let ty = &self.program()[ty];
        match *ty {
            Type::List(item) => value.list().iter().try_for_each(|value| self.admit(item, &value)),
            Type::Set(item) => value.set().iter().try_for_each(|value| self.admit(item, value)),
            Type::Map(key, item) => value.map().iter().try_for_each(|entry| {
                self.admit(key, entry.0)?;
                self.admit(item, entry.1)
            }),
            Type::Tuple(_) | Type::Record(_) | Type::Enum(_) if !value.fields().is_empty() => {
                let variant = value.variant();
                ty.parts(variant).into_iter().zip(value.fields()).try_for_each(|(ty, field)| self.admit(ty, field))?;
                let Some(validator) = ty.validator(variant) else { return Ok(()) };
                let entry = self.function(validator, Flavor::default());
                match self.evaluate(entry, value.fields()) {
                    Step::Failed(failure) => Err(failure),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }
}
