//! Seeded inputs for Troth's own tests: well-typed programs, and garbled files.

mod forms;
mod garble;
mod sample;

pub use garble::garblings;
pub use sample::Sample;

/// The compiler recurses as deep as a spec nests, which a test's own stack cannot hold.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}
