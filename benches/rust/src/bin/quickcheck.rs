use peers::{Item, Order, p1, p2, p3};
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

fn between(source: &mut Gen, low: i64, high: i64) -> i64 {
    low + i64::from(u32::arbitrary(source)) % (high - low + 1)
}

#[derive(Clone, Debug)]
struct Drawn<T>(T);

impl Arbitrary for Drawn<[i64; 3]> {
    fn arbitrary(source: &mut Gen) -> Self {
        Drawn([between(source, 0, 120), between(source, 0, 500_000), between(source, 300, 850)])
    }
}

impl Arbitrary for Drawn<Vec<i32>> {
    fn arbitrary(source: &mut Gen) -> Self {
        Drawn((0..between(source, 40, 60)).map(|_| i32::arbitrary(source)).collect())
    }
}

impl Arbitrary for Drawn<Order> {
    fn arbitrary(source: &mut Gen) -> Self {
        let id = (0..between(source, 1, 12)).map(|_| char::from(between(source, 97, 122) as u8)).collect();
        let items = (0..between(source, 0, 10)).map(|_| Item {
            cents: between(source, 0, 100_000),
            quantity: between(source, 1, 20),
            returned: bool::arbitrary(source),
        });
        Drawn(Order { id, items: items.collect(), is_gold: bool::arbitrary(source) })
    }
}

fn check(cases: u32, property: impl Testable) {
    QuickCheck::new().tests(cases.into()).max_tests(cases.into()).quickcheck(property);
}

fn main() {
    peers::time(|workload, cases| match workload {
        "P1" => check(cases, (|Drawn([age, income, score])| p1(age, income, score)) as fn(Drawn<[i64; 3]>) -> bool),
        "P2" => check(cases, (|Drawn(items)| p2(items)) as fn(Drawn<Vec<i32>>) -> bool),
        _ => check(cases, (|Drawn(order)| p3(&order)) as fn(Drawn<Order>) -> bool),
    });
}
