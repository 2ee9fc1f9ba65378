//! Holds native code to the interpreter: the same results, faults, stack traces and steps, under any limits.

use std::path::Path;

use troth_runtime::{Externals, Fiber, Flavor, Limits, Machine, Tiering, Tracing};
use troth_search::Generator;
use troth_sema::program::Program;
use troth_testkit::Sample;

fn compiled(text: &str) -> Program {
    let compiled = troth_sema::compile(&["spec.troth".into()], Path::new("."), &mut |_| Ok(text.to_owned()));
    let errors: String = compiled.diagnostics.iter().map(|found| found.render(&compiled.sources, false)).collect();
    compiled.program.unwrap_or_else(|| panic!("{errors}"))
}

/// Gives how many functions were compiled.
fn agree(text: &str, name: &str, cases: u64) -> usize {
    let (program, externals) = (compiled(text), Externals::default());
    let function = program.function_ids().find(|&id| program[id].name == name).unwrap();
    let usual = Limits { steps: 20_000_000, ..Limits::default() };
    let machine = |native| Machine::new(&program, &externals, Limits { native, ..usual });
    let (mut slow, mut fast) = (machine(Tiering::Never), machine(Tiering::Always));
    let generator = Generator::new(&mut slow, function, &program.reached_from([function])).unwrap();
    let mut arguments = Vec::new();
    for case in 0..cases {
        if !generator.draw(&mut slow, 1, case, &mut arguments) {
            continue;
        }
        let limits = [usual, Limits { steps: 7 * case, ..usual }, Limits { depth: case as usize % 5, ..usual }];
        let flavor = Flavor::traced(if case % 4 == 3 { Tracing::Edges } else { Tracing::Off });
        for limits in limits {
            let [expected, actual] = [&mut slow, &mut fast].map(|machine| {
                let (entry, mut fiber) = (machine.function(function, flavor), Fiber::new(limits));
                machine.trace().edges.fill(0);
                machine.forget_constants();
                let step = machine.start(&mut fiber, entry, &arguments);
                let taken: Vec<_> = machine.trace().edges.iter().copied().filter(|&count| count > 0).collect();
                format!("{step:?} after {} steps, asserted: {}, edges: {taken:?}", fiber.steps(), fiber.asserted())
            });
            assert_eq!(actual, expected, "on {arguments:?} with {limits:?} in\n{text}");
        }
    }
    fast.native_count()
}

#[test]
fn generated_programs_run_alike() {
    let programs = std::env::var("TROTH_TEST_PROGRAMS").map_or(40, |count| count.parse().unwrap());
    let functions: usize = (0..programs).map(|seed| agree(&Sample::new(seed).source, Sample::ENTRY, 24)).sum();
    assert!(functions > 80, "only {functions} functions were compiled");
}

#[test]
fn the_corners_of_native_code_run_alike() {
    let corners = include_str!("corners.troth");
    for name in corners.lines().filter_map(|line| line.strip_prefix("pub fn ")?.split('(').next()) {
        assert!(troth_testkit::on_large_stack(|| agree(corners, name, 120)) > 0, "{name}");
    }
}

#[test]
fn a_short_run_compiles_nothing_and_a_long_loop_is_taken_over() {
    let program = compiled("fn sum(n: Int) -> Int { var total = 0; for i in 0..n { total += i }; total }");
    let externals = Externals::default();
    let mut machine = Machine::new(&program, &externals, Limits::default());
    let entry =
        machine.function(program.function_ids().find(|&id| program[id].name == "sum").unwrap(), Flavor::default());
    for (turns, compiled) in [(10_000_i64, 0), (10_000_000, 1)] {
        let step = format!("{:?}", machine.evaluate(entry, &[turns.into()]));
        assert_eq!((step, machine.native_count()), (format!("Done(Word({}))", turns * (turns - 1) / 2), compiled));
    }
}
