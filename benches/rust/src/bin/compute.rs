//! `benches/native/compute.troth`, to be built with overflow checks.

fn fib(n: i64) -> i64 {
    if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
}

fn sieve(limit: i64) -> i64 {
    let (mut is_crossed, mut count) = (Vec::new(), 0);
    (0..limit).for_each(|_| is_crossed.push(0_i64));
    for n in 2..limit {
        if is_crossed[n as usize] == 1 {
            continue;
        }
        count += 1;
        let mut multiple = n * n;
        while multiple < limit {
            is_crossed[multiple as usize] = 1;
            multiple += n;
        }
    }
    count
}

struct Account {
    name: String,
    balance: i64,
}

fn records(count: i64) -> i64 {
    let worth = |n: i64| {
        let account = Account { name: format!("user {}", n % 1000), balance: n * 3 };
        let richer = Account { balance: account.balance + 7, ..account };
        if richer.name.ends_with('7') { richer.balance % 11 + richer.name.chars().count() as i64 } else { 0 }
    };
    (0..count).map(worth).sum()
}

fn collatz(limit: i64) -> i64 {
    let steps = |mut n: i64| {
        let mut steps = 0;
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        steps
    };
    (1..limit).map(steps).max().unwrap_or(0)
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let function = match arguments[1].as_str() {
        "fib" => fib,
        "sieve" => sieve,
        "records" => records,
        _ => collatz,
    };
    println!("{}", function(arguments[2].parse().expect("a number")));
}
