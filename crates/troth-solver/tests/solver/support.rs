use std::path::Path;

use troth_library::Value;
use troth_runtime::{Externals, Flavor, Limits, Machine, Step};
use troth_sema::program::{FunctionId, Program};
use troth_solver::Z3;
use troth_syntax::Sources;
pub use troth_testkit::on_large_stack;

pub fn z3() -> Z3 {
    Z3::find(None, Path::new(".")).unwrap_or_else(|missing| panic!("{missing}"))
}

pub struct Spec {
    pub program: Program,
    pub sources: Sources,
}

impl Spec {
    pub fn new(text: &str) -> Spec {
        let compiled = troth_sema::compile(&["spec.troth".into()], Path::new("."), &mut |_| Ok(text.to_owned()));
        let errors: String = compiled.diagnostics.iter().map(|found| found.render(&compiled.sources, false)).collect();
        Spec { program: compiled.program.unwrap_or_else(|| panic!("{errors}")), sources: compiled.sources }
    }

    pub fn function(&self, name: &str) -> FunctionId {
        let is_written = |id: FunctionId| self.sources[self.program[id].span.file].path.is_some();
        self.program.function_ids().find(|&id| self.program[id].name == name && is_written(id)).unwrap()
    }

    /// Panics unless the function accepts the arguments.
    pub fn run(&self, function: FunctionId, arguments: &[Value]) -> Step {
        let externals = Externals::default();
        let mut machine = Machine::new(&self.program, &externals, Limits::default());
        let declared = &self.program[function];
        for (local, argument) in declared.parameter_locals().zip(arguments) {
            machine.admit(local.ty, argument).unwrap();
        }
        for condition in &declared.requires {
            let entry = machine.fragment(
                function,
                &condition.holds,
                declared.parameters.iter().map(|each| each.local).collect(),
            );
            let holds = machine.evaluate(entry, arguments);
            assert!(matches!(holds, Step::Done(Value::Word(1))), "`{}` does not accept {arguments:?}", declared.name);
        }
        let entry = machine.function(function, Flavor::default());
        machine.evaluate(entry, arguments)
    }
}
