//! `troth run`: calls one function of a spec on the model.

use serde_json::Value as Json;
use troth_ai::Tape;
use troth_evidence::Diagnostic;
use troth_runtime::json::{from_json, to_json};
use troth_runtime::{Externals, Fiber, Flavor, Machine, Step, show};
use troth_sema::program::{FunctionId, TypeId};
use troth_syntax::closest;

use crate::model::{Heard, Interview};
use crate::plan::Plan;
use crate::{Options, Project, explain};

pub enum Called {
    /// The result as Troth source, which is empty for `()`, and as JSON.
    Returned {
        source: String,
        json: Json,
    },
    Faulted {
        message: String,
        stack: Vec<troth_evidence::Place>,
    },
}

/// Each argument is in the JSON form of values, where the quotes around a string may be left out.
pub fn call(project: &Project, options: &Options, name: &str, arguments: &[String]) -> Result<Called, Diagnostic> {
    let program = &project.program;
    let id = find(project, name)?;
    let function = &program[id];
    if arguments.len() != function.parameters.len() {
        let parameters =
            function.parameter_locals().map(|local| format!("{}: {}", local.name, show::type_name(program, local.ty)));
        let signature = format!("{name}({})", parameters.collect::<Vec<_>>().join(", "));
        return Err(Diagnostic::error("usage", format!("`{signature}` was given {} arguments", arguments.len())));
    }
    let values = function.parameter_locals().zip(arguments).map(|(local, text)| {
        let as_text = from_json(program, local.ty, &text.as_str().into());
        as_text.or_else(|| from_json(program, local.ty, &serde_json::from_str(text).ok()?)).ok_or_else(|| {
            let ty = show::type_name(program, local.ty);
            Diagnostic::error("usage", format!("`{}` needs a value of type `{ty}`, not `{text}`", local.name))
        })
    });
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let externals = Externals::default();
    let mut machine = Machine::new(program, &externals, project.config.limits);
    let admitted =
        function.parameter_locals().zip(&values).try_for_each(|(local, value)| machine.admit(local.ty, value));
    let entry = machine.function(id, Flavor::default().explained());
    let mut fiber = Fiber::new(project.config.limits);
    let mut step = admitted.map_or_else(Step::Failed, |()| machine.start(&mut fiber, entry, &values));
    if let Step::Waiting(_) = step {
        let plan = Plan::new(project, options);
        if !plan.session.is_live() {
            let error = Diagnostic::error("usage", format!("`{name}` asks a language model, which may cost money"));
            return Err(error.with_help("allow it with `--live`"));
        }
        let mut interview = Interview { plan: &plan, tape: &Tape::default(), repeat: 1, heard: Heard::default() };
        step =
            interview.attend(&mut machine, &mut fiber, step).map_err(|cause| Diagnostic::error("no-reply", cause))?;
    }
    Ok(match step {
        Step::Done(value) => Called::Returned {
            source: if function.result == TypeId::UNIT {
                String::new()
            } else {
                show::source(program, function.result, &value)
            },
            json: to_json(program, function.result, &value),
        },
        Step::Failed(failure) => {
            Called::Faulted { message: explain::cause(project, &failure), stack: explain::stack(project, &failure) }
        }
        Step::Rejected | Step::Waiting(_) => {
            Called::Faulted { message: "an `assume` is false".into(), stack: Vec::new() }
        }
    })
}

fn find(project: &Project, name: &str) -> Result<FunctionId, Diagnostic> {
    let program = &project.program;
    let callable = program.function_ids().filter(|&id| {
        let function = &program[id];
        function.kind.is_logic() && function.type_arguments.is_empty() && project.is_chosen(function.span.file)
    });
    let callable: Vec<_> = callable.collect();
    callable.iter().copied().find(|&id| program[id].name == name).ok_or_else(|| {
        let help = closest(name, callable.iter().map(|&id| program[id].name.as_str()))
            .map_or_else(|| "name one: `troth run FILE FUNCTION`".into(), |near| format!("did you mean `{near}`?"));
        Diagnostic::error("unknown-name", format!("the file has no function `{name}` to run")).with_help(help)
    })
}
