//! Systems with no sandbox.

use std::io;
use std::path::Path;

pub fn is_available() -> bool {
    false
}

pub enum Restraints {}

impl Restraints {
    pub fn new<'a>(
        _readable: impl Iterator<Item = &'a Path>,
        _writable: impl Iterator<Item = &'a Path>,
        _network: bool,
        _memory_bytes: u64,
    ) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn apply(&self) -> io::Result<()> {
        match *self {}
    }
}
