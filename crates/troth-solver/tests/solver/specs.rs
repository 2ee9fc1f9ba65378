//! In `tests/specs`, a comment `//= verdict` follows the name of each check or function that is put to the solver.

use troth_runtime::Step;
use troth_sema::program::FunctionKind;
use troth_solver::{Goal, Proof};

use crate::support::{Spec, on_large_stack, z3};

fn check(text: &str) {
    on_large_stack(|| {
        let (spec, z3) = (Spec::new(text), z3().with_limit(2_000_000));
        let mut solver = z3.solver();
        let mut wrong = Vec::new();
        for (line, (source, expected)) in
            text.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once("//= ")?)))
        {
            let on_line = |&id: &_| {
                let function: &troth_sema::program::Function = &spec.program[id];
                let file = &spec.sources[function.span.file];
                file.path.is_some() && file.line(function.span.start) == line
            };
            let function = spec.program.function_ids().find(on_line).unwrap_or_else(|| panic!("nothing at {source}"));
            let (goal, expected) = match expected.strip_prefix("no faults: ") {
                Some(expected) => (Goal::NoFaults, expected),
                None if spec.program[function].kind == FunctionKind::Check => (Goal::Check, expected),
                None => (Goal::Contract, expected),
            };
            let verdict = match solver.prove(&spec.program, function, goal) {
                Proof::Proved { contracts_used } if contracts_used.is_empty() => "proved".into(),
                Proof::Proved { contracts_used } => {
                    format!(
                        "assuming {}",
                        contracts_used.iter().map(|&id| spec.program[id].name.as_str()).collect::<Vec<_>>().join(", ")
                    )
                }
                Proof::Refuted(arguments) => match spec.run(function, &arguments) {
                    Step::Failed(_) => format!("refuted {arguments:?}"),
                    step => format!("no replay of {arguments:?}: {step:?}"),
                },
                Proof::Vacuous => "vacuous".into(),
                Proof::Idle(rule) => format!("idle: {}", spec.sources.text(rule)),
                Proof::Unknown(reason) => format!("unknown: {reason}"),
            };
            if !verdict.starts_with(expected) {
                wrong.push(format!("line {line}: {source}\n  expected {expected}\n  got {verdict}\n"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.concat());
    });
}

macro_rules! specs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("../specs/", stringify!($name), ".troth")));
        }
    )*};
}

specs!(numbers, control, collections, text, contracts, refunds);
