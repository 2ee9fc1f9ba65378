//! Language models.
//!
//! A [`Question`] is a `think` or `judge` as a request with a `schema`, and `typed` holds each reply to its type. A
//! [`Session`] answers it from a check's [`Tape`] of `snapshots`, or through the [`Client`], which alone reaches a
//! provider. [`dataset`] and [`metric`] are the rows and the statistics of evaluations.

mod client;
pub mod dataset;
pub mod metric;
mod question;
mod schema;
mod session;
mod settings;
mod snapshots;
mod typed;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use client::{Chat, Client, Reply};
pub use question::{Answer, Question, Request, unfenced};
pub use session::{Mode, Session, Transcript, Unanswered};
pub use settings::Settings;
pub use snapshots::Tape;
pub use typed::Reader;

/// A panic has already ended the run, so what it left behind does not matter.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a URL's host is this machine.
pub fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

/// The start of a text that may be long, on one line.
fn brief(text: &str) -> String {
    const ROOM: usize = 300;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() > ROOM { format!("{}…", &line[..line.floor_char_boundary(ROOM)]) } else { line }
}
