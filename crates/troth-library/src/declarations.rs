//! Finds the library's functions by name, so that a spec pays only for those it uses.

use std::sync::LazyLock;

use crate::Native;

/// Troth source in which a blank line stands between each two functions, and nowhere else.
const PRELUDE: [(&str, &str); 8] = [
    ("Numbers", include_str!("prelude/numbers.troth")),
    ("Text", include_str!("prelude/text.troth")),
    ("Bytes", include_str!("prelude/bytes.troth")),
    ("Lists", include_str!("prelude/lists.troth")),
    ("Sets", include_str!("prelude/sets.troth")),
    ("Maps", include_str!("prelude/maps.troth")),
    ("Options and results", include_str!("prelude/options.troth")),
    ("Time", include_str!("prelude/time.troth")),
];

/// One function of the library. Several may share a name, and differ in their parameters.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// Troth text: `///` lines, then one `fn`, which has a body unless it is native.
    pub source: &'static str,
    pub native: Option<Native>,
}

impl Declaration {
    pub fn name(&self) -> &'static str {
        let signature = self.signature();
        &signature[..signature.find(['(', '[']).unwrap_or(signature.len())]
    }

    /// Such as `len(text: String) -> Int`.
    pub fn signature(&self) -> &'static str {
        let line = self.source.lines().find_map(|line| line.strip_prefix("fn ")).unwrap_or_default();
        line.split(" {").next().unwrap_or_default()
    }

    pub fn doc(&self) -> String {
        self.source.lines().map_while(|line| line.strip_prefix("/// ")).collect::<Vec<_>>().join(" ")
    }
}

impl From<Native> for Declaration {
    fn from(native: Native) -> Declaration {
        Declaration { source: native.source(), native: Some(native) }
    }
}

/// The functions called `name`, natives first.
pub fn declarations(name: &str) -> Vec<Declaration> {
    static WRITTEN: LazyLock<Vec<(&str, Declaration)>> =
        LazyLock::new(|| PRELUDE.iter().flat_map(|(_, text)| written(text)).map(|it| (it.name(), it)).collect());
    let natives = Native::ALL.iter().filter(|native| native.name() == name).map(|&native| native.into());
    natives.chain(WRITTEN.iter().filter(|(own, _)| *own == name).map(|&(_, declaration)| declaration)).collect()
}

fn written(text: &'static str) -> impl Iterator<Item = Declaration> {
    text.split("\n\n").map(|source| Declaration { source, native: None })
}

/// Every function, under the headings of the reference.
pub fn sections() -> impl Iterator<Item = (&'static str, Vec<Declaration>)> {
    PRELUDE.into_iter().map(|(title, text)| {
        let natives = Native::ALL.iter().filter(|native| native.section() == title).map(|&native| native.into());
        (title, natives.chain(written(text)).collect())
    })
}
