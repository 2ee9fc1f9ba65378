//! Why a computation stops, and the meter that stops a runaway one.

use std::fmt;

use crate::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DecimalOverflow,
    DivisionByZero,
    OutOfFuel,
    OutOfMemory,
    TooDeep,
    Other(Text),
}

impl Fault {
    pub fn other(message: impl Into<Text>) -> Fault {
        Fault::Other(message.into())
    }

    /// `index` as a place among `len` items.
    #[inline]
    pub fn unless_index(index: i64, len: usize) -> Result<usize, Fault> {
        usize::try_from(index).ok().filter(|&index| index < len).ok_or_else(|| Fault::bad_index(index, len))
    }

    #[cold]
    pub fn bad_index(index: i64, len: usize) -> Fault {
        Fault::other(format!("index {index} is out of range: the length is {len}"))
    }

    /// Whether Troth gave up, as opposed to the spec going wrong. `faults(...)` catches none of these.
    pub fn is_limit(&self) -> bool {
        matches!(self, Fault::OutOfFuel | Fault::OutOfMemory | Fault::TooDeep)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Fault::Overflow => "integer overflow",
            Fault::DecimalOverflow => "decimal overflow: the exact result needs more than 28 digits",
            Fault::DivisionByZero => "division by zero",
            Fault::OutOfFuel => "ran past the limit on steps",
            Fault::OutOfMemory => "ran past the limit on memory",
            Fault::TooDeep => "ran past the limit on depth",
            Fault::Other(message) => message,
        })
    }
}

/// Counts work in steps, never in time, so that load cannot change a verdict.
#[derive(Clone, Debug)]
pub struct Meter {
    /// Steps left until the VM next looks at its limits.
    pub fuel: i64,
    pub memory_limit: usize,
}

impl Meter {
    /// Reading or allocating this many bytes is one step, so fuel also bounds how fast memory can grow.
    pub const BYTES_PER_STEP: usize = 8;

    #[inline]
    pub fn touch(&mut self, bytes: usize) {
        self.fuel -= (bytes / Meter::BYTES_PER_STEP) as i64;
    }

    /// Refuses a value that is too large before it is built.
    #[inline]
    pub fn allow(&self, bytes: usize) -> Result<(), Fault> {
        if bytes > self.memory_limit { Err(Fault::OutOfMemory) } else { Ok(()) }
    }
}
