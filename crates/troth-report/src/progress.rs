//! On a long run, shows how far it has got and each failure as soon as it is found.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use troth_engine::Event;

use crate::style::{counted, safe};
use crate::terminal::{fuzzing, headline};

/// A run shorter than this shows nothing until its report.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Progress {
    started: Instant,
    checks: AtomicU64,
    finished: AtomicU64,
    cases: AtomicU64,
    /// Failures not yet shown.
    news: Mutex<String>,
    /// It draws only on a terminal.
    bar: OnceLock<ProgressBar>,
}

impl Default for Progress {
    fn default() -> Progress {
        let (checks, finished, cases, news, bar) = Default::default();
        Progress { started: Instant::now(), checks, finished, cases, news, bar }
    }
}

impl Progress {
    pub fn observe(&self, event: Event) {
        let news = || self.news.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Planned { checks } => _ = self.checks.fetch_add(checks as u64, Relaxed),
            Event::Progress { cases } => _ = self.cases.fetch_add(cases, Relaxed),
            Event::Finished(_) | Event::Mutated => _ = self.finished.fetch_add(1, Relaxed),
            Event::Fuzzed(_) => {}
            Event::Failing(row) => {
                let cause = row.message.as_deref().and_then(|message| message.lines().next()).unwrap_or_default();
                *news() += &format!("{}\n  {}\n", headline(row), safe(cause));
            }
        }
        if self.started.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_init(new_bar);
        bar.set_length(self.checks.load(Relaxed));
        bar.set_position(self.finished.load(Relaxed));
        bar.set_message(match event {
            Event::Fuzzed(figures) => fuzzing(&figures),
            _ => counted(self.cases.load(Relaxed), "case"),
        });
        let news = std::mem::take(&mut *news());
        if !news.is_empty() {
            bar.suspend(|| _ = anstream::stderr().write_all(news.as_bytes()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} checks, {msg}, {elapsed}").expect("it is valid");
    let bar = ProgressBar::new(0).with_style(style.progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}
