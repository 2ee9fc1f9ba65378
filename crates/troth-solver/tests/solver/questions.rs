//! Decisions, boundaries, comparisons and wanted inputs.

use troth_library::Value;
use troth_runtime::Step;
use troth_solver::{Comparison, DecisionAnalysis, Implication, Search};

use crate::support::{Spec, z3};

fn analysed(rules: &str) -> DecisionAnalysis {
    let spec = Spec::new(&format!("decision band(n: Int in 0..=9999, s: String) -> Int {{\n{rules}\n}}"));
    z3().solver().analyse_decision(&spec.program, spec.function("band"))
}

#[test]
fn a_shadowed_rule_is_dead() {
    let found = analysed(
        "rule a when n < 5 => 0, rule b when n > 1000 => 1, rule c when n > 5000 => 2, rule d when n < 0 => 3, default => 4",
    );
    let [shadowed, impossible] = &found.dead[..] else { panic!("{found:?}") };
    let (earlier, arguments) = shadowed.taken_by.as_ref().unwrap();
    assert_eq!((shadowed.rule, *earlier, impossible.rule, &impossible.taken_by), (2, 1, 3, &None));
    assert!(arguments[0].word() > 5000);
    assert_eq!((found.gap, found.overlaps, found.unknown), (None, Vec::new(), None));
}

#[test]
fn gaps_and_overlaps_come_with_inputs() {
    let found = analysed("rule a when n <= 10 => 0, rule b when n in 10..77 => 1, rule c when n > 77 => 2");
    assert_eq!(found.gap.unwrap()[0].word(), 77);
    let overlaps: Vec<_> =
        found.overlaps.iter().map(|both| (both.earlier, both.later, both.arguments[0].word())).collect();
    assert_eq!((overlaps, found.dead), (vec![(0, 1, 10)], Vec::new()));
    assert_eq!(analysed("rule a when n < 10 => 0, rule b when n >= 10 => 1"), DecisionAnalysis::default());
}

#[test]
fn a_rule_that_cannot_be_encoded_is_not_called_dead() {
    let found = analysed("rule a when s.parse_int().is_ok() => 0, rule b when n > 5 => 1");
    assert!(found.dead.is_empty() && found.gap.is_none() && found.unknown.unwrap().contains("parse_int"));
}

fn boundaries(source: &str, name: &str) -> Vec<Vec<Value>> {
    let spec = Spec::new(source);
    let inputs = z3().solver().boundary_inputs(&spec.program, spec.function(name));
    assert!(inputs.iter().all(|arguments| matches!(spec.run(spec.function(name), arguments), Step::Done(_))));
    inputs
}

#[test]
fn boundaries_decide_the_result_and_are_spread() {
    let source = "
        type Cents = Int in 0..=10_000_000_000
        fn stretched(income: Cents, debt: Cents) -> Bool { debt * 100 > income * 43 }
        decision loan(income: Cents, debt: Cents, score: Int in 300..=850) -> Int {
          rule poor when score < 580 => 0
          rule stretched when stretched(income, debt) => 1
          rule strong when score >= 700 => 2
          default => 1
        }";
    let inputs: Vec<[i64; 3]> =
        boundaries(source, "loan").iter().map(|input| [0, 1, 2].map(|at| input[at].word())).collect();
    for gap in [-1, 0, 1] {
        let incomes = inputs.iter().filter(|[income, debt, score]| debt * 100 - income * 43 == gap && *score >= 700);
        let billions: std::collections::BTreeSet<i64> = incomes.map(|[income, ..]| income / 1_000_000_000).collect();
        assert!(billions.len() >= 3, "{gap}: {billions:?}");
        assert!(inputs.iter().any(|[_, _, score]| *score == 580 + gap));
        assert!(inputs.iter().any(|[income, debt, score]| *score == 700 + gap && debt * 100 <= income * 43));
    }
}

#[test]
fn the_last_of_many_boundaries_is_spread_too() {
    let rules: String =
        (0..50).map(|n| format!("rule r{n} when a * 100 < b * {} + {} => {n}\n", n + 3, n * 7)).collect();
    let inputs = boundaries(
        &format!("type Big = Int in 0..=1_000_000_000\ndecision f(a: Big, b: Big) -> Int {{\n{rules}default => -1 }}"),
        "f",
    );
    assert!(
        inputs.iter().any(|input| input[0].word() * 100 == input[1].word() * 51 + 336 && input[1].word() > 1_000_000)
    );
}

#[test]
fn boundaries_reach_lists_decimals_floats_and_text() {
    let source = r#"
        type Money = Decimal where it in 0..=1000 and it.places() <= 2
        fn free(prices: List[Money] where it.len() <= 50, weight: Float, code: String) -> Bool {
          prices.sum() >= 123.45 or prices.len() > 12 or weight < 2.5 or code == "VIP"
        }"#;
    let inputs = boundaries(source, "free");
    let total =
        |input: &Vec<Value>| input[0].list().iter().map(|price| price.decimal().units_at(2).unwrap()).sum::<i128>();
    assert!([12344, 12345, 12346].iter().all(|cents| inputs.iter().any(|input| total(input) == *cents)));
    assert!([12, 13].iter().all(|len| inputs.iter().any(|input| input[0].list().len() == *len)));
    assert!([2.5f64.next_down(), 2.5].iter().all(|weight| inputs.iter().any(|input| input[1].float() == *weight)));
    assert!(inputs.iter().any(|input| input[2].text() == "VIP"));
    let refunds = boundaries(include_str!("../specs/refunds.troth"), "refund");
    assert!([30, 31].iter().all(|days| refunds.iter().any(|input| input[0].fields()[2].word() == *days)));
}

fn compared(old: &str, new: &str) -> Comparison {
    let (old, new) = (Spec::new(old), Spec::new(new));
    z3().solver().compare(&old.program, old.function("f"), &new.program, new.function("f"))
}

#[test]
fn versions_are_compared_by_meaning() {
    let differs = |n: i64| Comparison::Differs(vec![n.into()]);
    let old = "fn f(n: Int in 0..=999) -> Bool { n < 580 }";
    assert_eq!(
        compared(old, "type Other { x: Int }\nfn f(m: Int in 0..1000) -> Bool { m <= 579 }"),
        Comparison::Equivalent
    );
    assert_eq!(compared(old, "fn f(n: Int in 0..=999) -> Bool { n <= 580 }"), differs(580));
    assert_eq!(compared(old, "fn f(n: Int in 0..=998) -> Bool { n < 580 }"), differs(999));
    assert_eq!(compared(old, "fn f(n: Int in 0..=1000) -> Bool { n < 580 }"), differs(1000));
    assert_eq!(compared(old, "fn f(n: Int in 0..=999) -> Bool { n / n == 1 and n < 580 }"), differs(0));
    assert!(matches!(compared(old, "fn f(n: Decimal) -> Bool { n < 580 }"), Comparison::Unknown(_)));

    let record = |bound| format!("type R {{ n: Int in 0..={bound} }}\nfn f(r: R) -> Int {{ r.n }}");
    assert_eq!(compared(&record(5), &record(6)), Comparison::Differs(vec![Value::data(0, [6i64.into()])]));
    let changes = |step| format!("fn f(var n: Int in 0..=0) {{ n *= {step} }}");
    assert_eq!(compared(&changes(1), &changes(2)), Comparison::Equivalent);
    assert!(matches!(compared("fn f(var n: Int) { n = 1 }", "fn f(var n: Int) { n = 2 }"), Comparison::Differs(_)));
    assert!(matches!(
        compared("enum E { A, B }\nfn f() -> E { A }", "enum E { B, A }\nfn f() -> E { B }"),
        Comparison::Unknown(_)
    ));
}

#[test]
fn agreeing_on_short_lists_is_not_equivalence() {
    let capped = |most| format!("fn f(xs: List[Bool]) -> Int {{ min(xs.count(|x| x), {most}) }}");
    assert!(matches!(compared(&capped(100), &capped(101)), Comparison::Unknown(_)));
    let refined = |most| format!("fn f(xs: List[Bool] where it.count(|x| x) < {most}) -> Int {{ 0 }}");
    assert!(matches!(compared(&refined(100), &refined(101)), Comparison::Unknown(_)));
}

#[test]
fn a_weakened_claim_is_seen_though_both_hold() {
    let implied = |new: &str| {
        let spec = |claim: &str| Spec::new(&format!("fn fee(n: Int) -> Int {{ n / 10 }}\nguarantee \"c\" {claim}"));
        let (old, new) = (spec("(n: Int in 0..=100) { fee(n) <= n }"), spec(new));
        z3().solver().implies(&old.program, old.function("c"), &new.program, new.function("c"), &|program, id| {
            program[id].name.to_string()
        })
    };
    assert_eq!(implied("(m: Int in 0..=100) { not (fee(m) > m) }"), Implication::Holds);
    assert_eq!(implied("(n: Int in 0..=200) { fee(n) <= n and fee(n) >= 0 }"), Implication::Holds);
    assert_eq!(implied("(n: Int in 0..=99) { fee(n) <= n }"), Implication::Narrower(vec![100i64.into()]));
    assert!(matches!(implied("(n: Int in 0..=100) { fee(n) <= n + 1 }"), Implication::Looser(_)));
    assert!(
        matches!(implied("(n: Int in 0..=100) { n == 7 or fee(n) <= n }"), Implication::Looser(at) if at[0].word() == 7)
    );
}

#[test]
fn wanted_conditions_must_be_evaluated() {
    let source = "fn f(a: Int, b: Int) -> Bool { a > 10 and b == a - 3 }";
    let spec = Spec::new(source);
    let span = |text: &str| {
        let start = source.find(text).unwrap() as u32;
        troth_syntax::Span { start, end: start + text.len() as u32, ..spec.program[spec.function("f")].span }
    };
    let find = |first, second| {
        z3().solver().find_input(
            &spec.program,
            spec.function("f"),
            &[(span("a > 10"), first), (span("b == a - 3"), second)],
        )
    };
    assert!(
        matches!(find(true, true), Search::Found(found) if found[0].word() > 10 && found[1].word() == found[0].word() - 3)
    );
    assert_eq!(find(false, true), Search::Impossible);
}
