//! NanoLang's pure core, with shadows, contracts and imports.

mod control;
mod expression;
mod item;
mod library;
mod sharing;

use rustc_hash::FxHashMap;
use troth_sema::Loader;
use troth_syntax::FileId;
use troth_syntax::tree::Name;

use crate::kit::{Format, Kind, Lexicon, Parsed, Quote, Quoted, Reader, SymbolId, Ty, Value, refused};
use sharing::{Effects, Sharing};

const LEXICON: Lexicon = Lexicon {
    comments: &["#", "//", "/*"],
    symbols: &["->", "=>", "==", "!=", "<=", ">=", "|>", "..", "::"],
    quotes: &[
        Quote("\"", "\"", Quoted::Text),
        Quote("f\"", "\"", Quoted::Template),
        Quote("'", "'", Quoted::Character),
    ],
    has_signed_numbers: true,
};

const MODIFIERS: [&str; 3] = ["pub", "pure", "resource"];
const ITEMS: [&str; 9] = ["let", "struct", "enum", "union", "shadow", "import", "from", "use", "module"];
const OUTSIDE: [&str; 10] =
    ["extern", "unsafe", "opaque", "gpu", "par", "effect", "handle", "resume", "async", "await"];

#[derive(Default)]
pub struct Nano<'a> {
    /// Each file's names for the modules that it imports with `as`.
    namespaces: FxHashMap<(FileId, &'a str), usize>,
    /// Where each file's shadows of each function start. They become one.
    shadows: FxHashMap<(FileId, &'a str), Vec<usize>>,
    effects: FxHashMap<SymbolId, Effects>,
    /// The records that may hold one array in two fields.
    tangled: Vec<crate::kit::Head<'a>>,
    sharing: Sharing<'a>,
    /// Of the function or closure that is being read. A shadow has none.
    result: Option<Ty<'a>>,
    /// What each `return` in it has given so far.
    returned: Vec<Value<'a>>,
}

impl<'a> Format<'a> for Nano<'a> {
    const PRELUDE: &'static str = include_str!("prelude.troth");

    fn outline(reader: &mut Reader<'a, Self>, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        reader.outline_items(&LEXICON, |reader| reader.outline_item(loader))
    }

    fn item(reader: &mut Reader<'a, Self>) -> Parsed<()> {
        (reader.state.sharing, reader.state.result) = Default::default();
        reader.state.returned.clear();
        let start = reader.span();
        while reader.token().is_any(&MODIFIERS) {
            reader.bump();
        }
        match reader.bump().text {
            "let" => reader.global(start),
            "struct" => reader.structure(start),
            "union" => reader.union(start),
            "enum" => reader.enumeration(start),
            "fn" => reader.function(start),
            _ if reader.is_outlining => Ok(()),
            _ => reader.shadow(start),
        }
    }
}

impl<'a> Reader<'a, Nano<'a>> {
    fn starts_item(&self) -> bool {
        let token = self.token();
        match token.text {
            "fn" => self.ahead(1).kind == Kind::Word && token.kind == Kind::Word,
            _ => token.is_any(&ITEMS) || token.is_any(&MODIFIERS) || token.is_any(&OUTSIDE),
        }
    }

    fn outline_item(&mut self, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        let (start, mut outside) = (self.at, None);
        while self.token().is_any(&MODIFIERS) || self.token().is_any(&OUTSIDE) {
            let word = self.bump();
            outside = outside.or(word.is_any(&OUTSIDE).then(|| refused(word.name())));
        }
        if outside.is_none() && !self.starts_item() {
            return Err(self.expected("an item, such as `fn`, `struct` or `shadow`"));
        }
        let is_effect = self.previous().is("effect");
        let keyword = self.bump();
        if keyword.is_any(&["import", "from", "use", "module"]) {
            outside.into_iter().for_each(|error| _ = self.declare_broken("", error));
            return self.import_item(keyword.text, loader);
        }
        self.eat("mut");
        let (name, body) = (if is_effect { keyword.name() } else { self.word()? }, self.at);
        self.skip_until(Self::starts_item)?;
        if let Some(error) = outside {
            self.declare_broken(name.text, error);
        } else if keyword.is("shadow") {
            let bodies = self.state.shadows.entry((name.span.file, name.text)).or_default();
            bodies.push(body);
            if bodies.len() == 1 {
                self.declare(Name { text: "", ..name }, false, Some(start)).always_runs = true;
            }
        } else {
            // A plain import sees what is not `pub` too.
            self.declare(name, true, Some(start));
            if keyword.is("enum") {
                self.at = body;
                self.declare_enumerators(name)?;
            }
        }
        Ok(())
    }

    fn import_item(&mut self, keyword: &str, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        if keyword == "module" && self.token().kind == Kind::Word {
            return self.word().map(drop);
        }
        let (path, namespace) = (self.take(Kind::Text, "a path in quotes")?, self.after("as", Self::word)?);
        let mut names = Vec::new();
        if keyword == "from" && self.expect("import").map(|_| !self.eat("*"))? {
            names = self.joined(",", |reader| Ok((reader.word()?, reader.after("as", Self::word)?)))?;
        }
        let file = if path.text.ends_with(".nano") { path.text.into() } else { format!("{}.nano", path.text) };
        let folders = self.folders(loader);
        let libraries: &[&str] = if file.starts_with("std/") { &["", "stdlib", "modules"] } else { &["", "modules"] };
        let places = folders.iter().flat_map(|folder| libraries.iter().map(|library| folder.join(library).join(&file)));
        let names = names.into_iter().map(|(name, alias)| (name, alias.unwrap_or(name).text));
        let opened = self.open(loader, places, path);
        if let Some(module) = self.import_names(opened, names) {
            self.state.namespaces.extend(namespace.map(|name| ((name.span.file, name.text), module)));
            self.import_all(module);
        }
        Ok(())
    }

    /// What a name stands for, which may go on as `Alias.name`.
    fn path(&mut self, first: Name<'a>) -> Parsed<SymbolId> {
        let namespace = self.state.namespaces.get(&(first.span.file, first.text)).copied();
        let Some(module) = namespace.filter(|_| self.token().is_any(&[".", "::"])) else { return self.resolve(first) };
        self.bump();
        let name = self.word()?;
        let id = self.find_in(module, name.text).ok_or_else(|| self.unknown(name))?;
        self.require_usable(id, name.span).map(|()| id)
    }
}
