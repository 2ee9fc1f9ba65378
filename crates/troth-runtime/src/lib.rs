//! Runs the typed program on a register VM.
//!
//! A [`Machine`] belongs to one thread and compiles each function when it is first needed. A [`Fiber`] is one case in
//! progress. It waits when it calls the outside world, so a host can gather many cases' calls into one round trip.
//! Code that runs for long enough is compiled again, to `native` code.

mod admit;
mod apply;
mod compile;
mod failure;
mod fiber;
mod heap;
mod image;
mod interpret;
pub mod json;
mod machine;
mod native;
mod op;
pub mod show;
mod trace;
mod watch;
mod world;

pub use failure::{Cause, Failure, Frame, Refusal, Shown};
pub use fiber::{Fiber, Limits};
pub use image::{Entry, Externals, Flavor, LaneId};
pub use machine::{Machine, Step};
pub use native::{Held, Tiering};
pub use trace::{Trace, Tracing};
pub use watch::{Sightings, Turn, Watchlist};
pub use world::{Outcome, World};
