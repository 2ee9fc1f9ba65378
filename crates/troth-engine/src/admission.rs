//! Whether arguments that no generator made are ones that a function accepts.

use troth_library::Value;
use troth_runtime::{Entry, Machine, Step};
use troth_sema::program::{Expr, FunctionId};

/// It belongs to the machine that made it.
pub(crate) struct Admission {
    function: FunctionId,
    requires: Vec<Entry>,
}

impl Admission {
    pub fn to(machine: &mut Machine, function: FunctionId) -> Admission {
        let conditions = machine.program()[function].requires.iter();
        Admission {
            function,
            requires: conditions.map(|required| condition(machine, function, &required.holds)).collect(),
        }
    }

    pub fn accepts(&self, machine: &mut Machine, arguments: &[Value]) -> bool {
        let parameters = machine.program()[self.function].parameter_locals();
        parameters.zip(arguments).all(|(local, value)| machine.admit(local.ty, value).is_ok())
            && self.requires.iter().all(|&required| truth(machine, required, arguments) == Some(true))
    }
}

/// One of a function's conditions, as code that takes the function's arguments.
pub(crate) fn condition<'p>(machine: &mut Machine<'p>, function: FunctionId, holds: &'p Expr) -> Entry {
    let parameters = machine.program()[function].parameters.iter().map(|parameter| parameter.local).collect();
    machine.fragment(function, holds, parameters)
}

/// `None` if the condition faults.
pub(crate) fn truth(machine: &mut Machine, condition: Entry, arguments: &[Value]) -> Option<bool> {
    if let Step::Done(value) = machine.evaluate(condition, arguments) { Some(value.word() != 0) } else { None }
}
