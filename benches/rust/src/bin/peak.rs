//! Runs a command and prints the most memory that it held, in megabytes.

use std::process::{Command, Stdio};

use nix::sys::resource::{UsageWho, getrusage};

fn main() {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let status = Command::new(&words[0]).args(&words[1..]).stdout(Stdio::null()).status();
    assert!(status.expect("the command starts").success());
    let kilobytes = getrusage(UsageWho::RUSAGE_CHILDREN).expect("the system reports usage").max_rss();
    println!("{}", kilobytes as f64 / 1000.0);
}
