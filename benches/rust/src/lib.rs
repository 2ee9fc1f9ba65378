//! The properties of `benches/properties/model.troth`, for the Rust peers.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Item {
    pub cents: i64,
    pub quantity: i64,
    pub returned: bool,
}

#[derive(Clone, Debug)]
pub struct Order {
    pub id: String,
    pub is_gold: bool,
    pub items: Vec<Item>,
}

static TOTAL_SIZE: AtomicUsize = AtomicUsize::new(0);

fn note_size(size: usize) {
    TOTAL_SIZE.store(TOTAL_SIZE.load(Relaxed) + size, Relaxed);
}

fn limit(age: i64, income: i64, score: i64) -> i64 {
    match () {
        () if age < 18 || score < 500 => 0,
        () if score >= 750 && income >= 100_000 => 50_000,
        () if score >= 650 && income >= 40_000 => 15_000,
        () if age >= 65 => 2_000,
        () => 1_000,
    }
}

pub fn p1(age: i64, income: i64, score: i64) -> bool {
    age >= 18 || std::hint::black_box(limit(age, income, score)) == 0
}

pub fn p2(mut items: Vec<i32>) -> bool {
    note_size(items.len());
    for next in 1..items.len() {
        let (item, mut at) = (items[next], next);
        while at > 0 && items[at - 1] > item {
            items[at] = items[at - 1];
            at -= 1;
        }
        items[at] = item;
    }
    items.is_sorted()
}

pub fn p3(order: &Order) -> bool {
    note_size(order.id.len() + order.items.len());
    let cost = |item: &Item| item.cents * item.quantity;
    let returned: i64 = order.items.iter().filter(|item| item.returned).map(cost).sum();
    let refund = (returned - if order.is_gold { 0 } else { 500 }).max(0);
    refund <= order.items.iter().map(cost).sum()
}

/// Runs the workload and number of cases named on the command line, and prints the seconds and the mean size.
pub fn time(run: impl FnOnce(&str, u32)) {
    let arguments: Vec<String> = std::env::args().collect();
    let cases = arguments[2].parse().expect("a number of cases");
    let started = Instant::now();
    run(&arguments[1], cases);
    println!("{} {}", started.elapsed().as_secs_f64(), TOTAL_SIZE.load(Relaxed) as f64 / f64::from(cases));
}
