//! Checks values from outside, which no constructor has validated.

use troth_library::Value;
use troth_sema::program::{FunctionId, Type, TypeId};

use crate::{Failure, Flavor, Machine, Step, World};

impl Machine<'_> {
    /// Runs an action's model on arguments that may hold invalid records, which an allowed caller gets a 400 for.
    pub fn act(&mut self, world: &mut World, action: FunctionId, arguments: &[Value]) -> Step {
        let mut typed = self.program()[action].parameter_locals().zip(arguments);
        if world.admit_caller(self.program(), action).is_ok()
            && let Err(failure) = typed.try_for_each(|(local, argument)| self.admit(local.ty, argument))
        {
            world.status = 400;
            return Step::Failed(failure);
        }
        let entry = self.function(action, Flavor::default());
        self.evaluate_in(world, entry, arguments)
    }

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
