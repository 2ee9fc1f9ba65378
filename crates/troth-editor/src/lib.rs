//! The language server. It compiles the text in the editor and runs the model, and nothing else.
//!
//! `server` answers messages from an `analysis` of each open file. `names` finds and renames what a name means, and
//! `preview` runs the checks in the background.

mod analysis;
mod completion;
mod hover;
mod names;
mod places;
mod preview;
mod server;

pub use server::serve;
