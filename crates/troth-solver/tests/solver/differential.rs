//! Holds the encoder to the VM. The solver must prove that, on an input that it is not told in advance, a function
//! gives what the VM gave.

use std::fmt::Write;

use troth_library::{Native, Value};
use troth_runtime::{Externals, Limits, Machine, Step, show};
use troth_search::Generator;
use troth_sema::program::{ExprKind, FunctionId, TypeId};
use troth_solver::{Goal, Proof, Solver};
use troth_testkit::Sample;

use crate::support::{Spec, on_large_stack, z3};

const NOT_FINITE: &str = "const Infinity: Float = 1.0 / 0.0\nconst NaN: Float = 0.0 / 0.0\n";

fn drawn(spec: &Spec, function: FunctionId, count: usize) -> Vec<Vec<Value>> {
    let externals = Externals::default();
    let mut machine = Machine::new(&spec.program, &externals, Limits::default());
    let generator = Generator::new(&mut machine, function, &[function]).unwrap();
    let draw = |index: u64| {
        let mut arguments = Vec::new();
        generator.draw(&mut machine, 7, index * 37, &mut arguments).then_some(arguments)
    };
    (0..300 * count as u64 + 700).filter_map(draw).take(count).collect()
}

/// Panics where the solver contradicts the VM. Stops at the first claim that it cannot decide, and gives that.
fn undecided(solver: &mut Solver, source: &str, parameters: &str, inputs: &[Vec<Value>]) -> Option<String> {
    let spec = Spec::new(source);
    let entry = spec.function(Sample::ENTRY);
    let function = &spec.program[entry];
    let names = function.parameter_locals().map(|local| local.name.as_str()).collect::<Vec<_>>().join(", ");
    let constant = |ty: TypeId, value: &Value| {
        format!("{} = {}", show::type_name(&spec.program, ty), show::source(&spec.program, ty, value))
    };
    let claims = inputs.iter().enumerate().map(|(index, arguments)| {
        let mut claim = format!("property \"{index}\" ({parameters}) {{\n");
        for (local, value) in function.parameter_locals().zip(arguments) {
            writeln!(claim, "  let given: {}\n  assume [{}] == [given]", constant(local.ty, value), local.name)
                .unwrap();
            if local.ty == TypeId::FLOAT {
                writeln!(claim, "  assume given != 0.0 or 1.0 / {} == 1.0 / given", local.name).unwrap();
            }
        }
        claim
            + &match spec.run(entry, arguments) {
                Step::Done(value) => format!(
                    "  let wanted: {}\n  assert [entry({names})] == [wanted]\n}}\n",
                    constant(function.result, &value)
                ),
                _ => format!("  assert faults(entry({names}))\n}}\n"),
            }
    });
    let claims: Vec<String> = claims.collect();
    let spec = Spec::new(&format!("{source}\n{NOT_FINITE}{}", claims.concat()));
    spec.program.checks.iter().zip(claims).find_map(|(check, claim)| {
        match solver.prove(&spec.program, check.function.unwrap(), Goal::Check) {
            Proof::Proved { .. } => None,
            Proof::Unknown(reason) => Some(format!("{source}\n{claim}{reason}\n")),
            wrong => panic!("{source}\n{claim}{wrong:?}"),
        }
    })
}

/// `TROTH_TEST_PROGRAMS` asks for more of them, and `TROTH_TEST_INPUTS` for more inputs to each.
#[test]
fn generated_programs() {
    on_large_stack(|| {
        // A tenth of the usual limit, so that the few hard programs do not take most of a long run.
        let z3 = z3().with_limit(troth_solver::DEFAULT_LIMIT / 10);
        let mut solver = z3.solver();
        let [programs, each] = [("TROTH_TEST_PROGRAMS", 120), ("TROTH_TEST_INPUTS", 3)]
            .map(|(name, usual)| std::env::var(name).map_or(usual, |count| count.parse::<usize>().unwrap()));
        let mut open = Vec::new();
        for seed in 0..programs {
            let Sample { source, parameters } = Sample::new(seed as u64);
            let spec = Spec::new(&source);
            let inputs = drawn(&spec, spec.function(Sample::ENTRY), each);
            assert_eq!(inputs.len(), each, "{source}");
            open.extend(undecided(&mut solver, &source, &parameters, &inputs));
            println!("{} programs are decided on all {each} inputs, and {} are not", seed + 1 - open.len(), open.len());
        }
        assert!(open.len() <= programs / 30, "{} undecided:\n{}", open.len(), open.concat());
    });
}

const INTS: &str = "a: Int, b: Int";
const DECIMALS: &str = "a: Decimal, b: Decimal";
const FLOATS: &str = "a: Float, b: Float";
const TEXTS: &str =
    r#"a: String where it.matches("[ab é\\n😀]{0,5}"), b: String where it.matches("[ab ]{0,2}"), n: Int in -1..=4"#;
const LISTS: &str = "a: List[Int in -2..=2] where it.len() <= 4, n: Int in -1..=4, m: Int in -1..=4";
const BYTES: &str = "a: Bytes where it.len() <= 3, n: Int in -1..=3, m: Int in 254..=256";
const MAPS: &str =
    "a: Map[Int in 0..=3, Bool] where it.len() <= 3, b: Set[Int in 0..=3] where it.len() <= 3, n: Int in 0..=3";

/// Parameters, result type, and bodies.
const OPERATIONS: &[(&str, &str, &[&str])] = &[
    (
        INTS,
        "Int",
        &[
            "a + b",
            "a - b",
            "a * b",
            "a / b",
            "a % b",
            "-a",
            "wrapping_add(a, b)",
            "wrapping_sub(a, b)",
            "wrapping_mul(a, b)",
        ],
    ),
    (INTS, "Int", &["bit_and(a, b)", "bit_or(a, b)", "bit_xor(a, b)", "bit_and(a, 15)", "bit_xor(255, a)"]),
    ("a: Int, b: Int in -1..=64", "Int", &["shift_left(a, b)", "shift_right(a, b)"]),
    (INTS, "Float", &["to_float(a)"]),
    (INTS, "String", &["\"${a}\""]),
    (
        DECIMALS,
        "Decimal",
        &["a + b", "a - b", "a * b", "a / b", "a % b", "-a", "to_decimal(to_int(a))", "to_decimal(places(a))"],
    ),
    ("a: Decimal, n: Int in -1..=29", "Decimal", &["round(a, n)", "round_even(a, n)", "floor(a, n)"]),
    (
        "a: Int in -9..=9",
        "List[Decimal]",
        &["let half = 0.5 * a; [round(half), round_even(half, 0), floor(half), ceil(half), half / 1e12]"],
    ),
    (FLOATS, "Float", &["a + b", "a - b", "a * b", "a / b", "1.0 / -a", "floor(a)", "sqrt(a)"]),
    (FLOATS, "Int", &["to_int(a)"]),
    (FLOATS, "List[Bool]", &["let c = sqrt(a); [c < b, c <= b, c != c, [c] == [c], [c] > [b]]"]),
    (
        TEXTS,
        "List[Bool]",
        &["[a.contains(b), a.starts_with(b), a.ends_with(b), a < b, a.matches(\"^a*(b|é)?.{1,}$\")]"],
    ),
    (TEXTS, "String", &["a.slice(1, n)", "a.trim_start()", "a.trim_end()", "a.chars().join(b)"]),
    (TEXTS, "(Int, Option[Int], List[Int])", &["(a.len(), a.index_of(b), a.code_points())"]),
    (
        LISTS,
        "List[Int]",
        &["a.slice(n, m)", "a.slice(1, m)", "a.sorted()", "a.reversed()", "a.distinct()", "a.to_set().to_list()"],
    ),
    (
        LISTS,
        "List[Int]",
        &["var c = a; c.insert(n, 9); c", "var c = a; let x = c.remove_at(n); c.push(x); c[m] = 7; c"],
    ),
    (LISTS, "(Int, Bool, Map[Int, Int])", &["(a.len(), a.contains(n), a.zip([1, 2, 3, 4]).to_map())"]),
    (
        BYTES,
        "Bytes",
        &["a.slice(n, a.len())", "var c = a; c.push(m); c", "(a.to_list() + [m]).to_bytes()", "var c = a; c[n] = m; c"],
    ),
    (
        MAPS,
        "(List[Int], List[Bool], Int, Bool, Int, Bool)",
        &["(a.keys(), a.values(), a.len(), a.contains(n), b.len(), b.contains(n))"],
    ),
    (
        MAPS,
        "Map[Int, Bool]",
        &["var c = a; c.remove(n); c", "var c = a; c[n] = true; c", "var c = a; c[n] = not c[n]; c"],
    ),
    (MAPS, "Set[Int]", &["var c = b; c.insert(n); c", "var c = b; c.remove(n); c"]),
    (
        "a: Date, b: Instant, c: Duration",
        "(Date, Instant)",
        &["(a.add_days(1), b + c)", "(b.to_date(), a.to_instant() + hours(1))"],
    ),
];

/// The natives whose results the solver cannot compute from a variable.
const UNENCODED: &[Native] = {
    use Native::*;
    &[
        FloatToDecimal,
        DecimalToFloat,
        FloatPow,
        Exp,
        Ln,
        Sin,
        Cos,
        FromCodePoint,
        Split,
        Replace,
        ToLower,
        ToUpper,
        ParseInt,
        ParseDecimal,
        ParseFloat,
        ParseUuid,
        TextToBytes,
        BytesToText,
        ParseDate,
        ParseInstant,
    ]
};

fn operations() -> impl Iterator<Item = (&'static str, String)> {
    OPERATIONS.iter().flat_map(|&(parameters, result, bodies)| {
        bodies.iter().map(move |body| (parameters, format!("fn entry({parameters}) -> {result} {{ {body} }}")))
    })
}

#[test]
fn natives_and_operators() {
    on_large_stack(|| {
        let z3 = z3();
        let mut solver = z3.solver();
        let mut open = Vec::new();
        for (parameters, source) in operations() {
            let spec = Spec::new(&source);
            // Each query about floats takes z3 about half a second.
            let mut inputs = drawn(&spec, spec.function(Sample::ENTRY), if parameters == FLOATS { 1 } else { 6 });
            let decimal = |text| Value::from(troth_library::Decimal::parse(text).unwrap());
            let (most, least) = (decimal("9999999999999999999999999999"), decimal("1e-28"));
            inputs.extend(match parameters {
                INTS => [(i64::MIN, -1i64), (i64::MAX, 1), (-7, 3), (7, -3), (1, 0)]
                    .map(|(a, b)| vec![a.into(), b.into()])
                    .into(),
                DECIMALS => vec![
                    vec![most.clone(), decimal("1")],
                    vec![most, least.clone()],
                    vec![least, decimal("-0.5")],
                    vec![decimal("-9223372036854775808.9"), decimal("0")],
                ],
                FLOATS => [(-0.0, 0.0), (f64::MAX, f64::MAX), (i64::MIN as f64, 5e-324), (i64::MAX as f64, -1.0)]
                    .map(|(a, b)| vec![a.into(), b.into()])
                    .into(),
                _ => Vec::new(),
            });
            open.extend(undecided(&mut solver, &source, parameters, &inputs));
        }
        assert!(open.is_empty(), "{}", open.concat());
    });
}

#[test]
fn every_encoded_native_is_tried() {
    let mut untried: Vec<Native> = Native::ALL.iter().copied().filter(|native| !UNENCODED.contains(native)).collect();
    for (_, source) in operations() {
        for function in Spec::new(&source).program.functions {
            function.walk(&mut |expr| {
                untried.retain(|untried| !matches!(expr.kind, ExprKind::Native { native, .. } if native == *untried))
            });
        }
    }
    assert_eq!(untried, []);
}
