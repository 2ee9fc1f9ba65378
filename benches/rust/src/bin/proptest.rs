use peers::{Item, Order, p1, p2, p3};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

fn check<S: Strategy>(cases: u32, inputs: S, holds: impl Fn(S::Value) -> bool) {
    let mut runner = TestRunner::new(Config { cases, failure_persistence: None, ..Config::default() });
    let outcome = runner.run(&inputs, |input| holds(input).then_some(()).ok_or_else(|| TestCaseError::fail("false")));
    outcome.expect("the property holds");
}

fn orders() -> impl Strategy<Value = Order> {
    let item = (0..=100_000i64, 1..=20i64, any::<bool>());
    let item = item.prop_map(|(cents, quantity, returned)| Item { cents, quantity, returned });
    let id = proptest::string::string_regex("[a-z]{1,12}").expect("a valid pattern");
    (id, any::<bool>(), vec(item, 0..=10)).prop_map(|(id, is_gold, items)| Order { id, is_gold, items })
}

fn main() {
    peers::time(|workload, cases| match workload {
        "P1" => check(cases, (0..=120i64, 0..=500_000i64, 300..=850i64), |(age, income, score)| p1(age, income, score)),
        "P2" => check(cases, vec(any::<i32>(), 40..=60), p2),
        _ => check(cases, orders(), |order| p3(&order)),
    });
}
