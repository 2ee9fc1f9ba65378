//! Troth's values and built-in functions.
//!
//! Each built-in is declared once: in the table of [`Native`]s, or as Troth code in `prelude/`.

mod convert;
mod decimal;
mod declarations;
mod fault;
mod list;
mod natives;
pub mod pattern;
pub mod text;
pub mod time;
mod value;

pub use convert::byte;
pub use decimal::{Decimal, Rounding};
pub use declarations::{Declaration, declarations, sections};
pub use fault::{Fault, Meter};
pub use list::List;
pub use natives::Native;
pub use value::{Map, Set, Value};

/// A string that is stored inline when short, and shared until it changes.
pub type Text = ecow::EcoString;
