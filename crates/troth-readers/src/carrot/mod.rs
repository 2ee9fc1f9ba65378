//! Carotene's models, stores, flows, integrations, functions and tests.

mod data;
mod function;
mod statement;

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use troth_sema::Loader;
use troth_syntax::tree::Name;
use troth_syntax::{Diagnostic, Span};

use crate::kit::{Format, Kind, Lexicon, Line, Parsed, Quote, Quoted, Reader, Script, SymbolId, Ty, Value, refused};

const LEXICON: Lexicon = Lexicon {
    comments: &["//"],
    symbols: &["->", "==", "!=", "<=", ">=", "&&", "||"],
    quotes: &[Quote("\"", "\"", Quoted::Text)],
    has_signed_numbers: false,
};

const REFUSED: [&str; 10] =
    ["frontend", "view", "state", "loop", "stream", "Stream", "identity", "rule", "for", "while"];

#[derive(Default)]
pub struct Carrot<'a> {
    /// Each model's primary field.
    keys: FxHashMap<SymbolId, Name<'a>>,
    /// The model of each store.
    stores: FxHashMap<SymbolId, Name<'a>>,
    /// What [`domains_in`] gave for each folder.
    domains: FxHashMap<PathBuf, Vec<(String, PathBuf)>>,
    body: Body<'a>,
}

/// What is known of the function or test that is being read.
#[derive(Default)]
struct Body<'a> {
    /// `None` in a test.
    result: Option<Ty<'a>>,
    /// It names a store, an integration or another function.
    reaches_out: bool,
    has_hole: bool,
    read_stores: Vec<SymbolId>,
    changed_stores: Vec<(SymbolId, Span)>,
    /// How many rows were given with no key.
    keyless: i64,
}

impl<'a> Format<'a> for Carrot<'a> {
    const PRELUDE: &'static str = "";

    fn outline(reader: &mut Reader<'a, Self>, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        reader.outline_items(&LEXICON, |reader| reader.outline_item(loader))
    }

    fn item(reader: &mut Reader<'a, Self>) -> Parsed<()> {
        reader.state.body = Body::default();
        let keyword = reader.bump();
        match (reader.state.stores.get(&reader.current).copied(), keyword.text) {
            (Some(model), _) => reader.store(model),
            (_, "model") => reader.model(keyword.span),
            (_, "flow") => reader.flow(keyword.span),
            (_, "integration") => reader.integration(keyword.span),
            (_, "function") => reader.function(keyword.span),
            (_, "test") if reader.is_outlining => Ok(()),
            (_, "test") => reader.test(keyword.span),
            _ => {
                reader.role();
                Ok(())
            }
        }
    }
}

impl<'a> Script<'a> for Carrot<'a> {
    const COMPARES_IDENTITY: bool = false;
    const STATEMENTS: &'static [&'static str] = &["asserts", "if", "return"];

    fn line(reader: &mut Reader<'a, Self>) -> Parsed<Line<'a>> {
        reader.statement()
    }

    fn operand(reader: &mut Reader<'a, Self>) -> Parsed<Option<Value<'a>>> {
        reader.operand()
    }

    fn omitted(reader: &mut Reader<'a, Self>, ty: Ty<'a>, span: Span) -> Parsed<Option<Value<'a>>> {
        reader.state.body.result.is_none().then(|| reader.simplest(ty, span)).transpose()
    }
}

/// Each domain that a file of this folder has a part of, with that file.
fn domains_in(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder.join("."))? {
        let path = folder.join(entry?.file_name());
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("carrot")) && path.is_file() {
            let placed = |cause: io::Error| io::Error::new(cause.kind(), format!("`{}`: {cause}", path.display()));
            for line in String::from_utf8_lossy(&std::fs::read(&path).map_err(placed)?).split(['\n', '\r']) {
                let mut words = line.split([' ', '\t', '{', '\u{feff}']).filter(|word| !word.is_empty());
                if let (Some("domain"), Some(name)) = (words.next(), words.next()) {
                    found.push((name.to_owned(), path.clone()));
                }
            }
        }
    }
    found.sort();
    Ok(found)
}

impl<'a> Reader<'a, Carrot<'a>> {
    fn outline_item(&mut self, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        let (start, keyword) = (self.at, self.take(Kind::Word, "an item, such as `model`, `function` or `test`")?);
        match keyword.text {
            "domain" | "backend" => {
                let name = (!self.is_at("{")).then(|| self.word()).transpose()?;
                name.into_iter()
                    .filter(|_| keyword.text == "domain")
                    .try_for_each(|name| self.open_domain(name, loader))?;
                self.expect("{")?;
                self.until("}", |reader| reader.nested(|reader| reader.outline_item(loader)))?;
            }
            "store" if self.eat("{") => {
                self.until("}", |reader| {
                    let model = reader.ahead(1).name();
                    reader
                        .is_at("model")
                        .then(|| reader.outline_item(loader))
                        .ok_or_else(|| reader.expected("`model`"))??;
                    reader.declare_store(model, model);
                    Ok(())
                })?;
            }
            "store" => {
                let name = self.word()?;
                ["{", "model", ":"].iter().try_for_each(|word| self.expect(word).map(drop))?;
                let (model, _) = (self.word()?, self.expect("}")?);
                self.declare_store(name, model);
            }
            "auth" => self.auth()?,
            "model" | "flow" | "integration" | "function" | "test" => {
                let name = if keyword.text == "test" { Name { text: "", ..keyword } } else { self.word()? };
                self.skip_until(|reader| reader.is_at("{"))?;
                self.skip()?;
                match keyword.text {
                    "integration" => self.declare_in("integration", name, name.text, start),
                    _ => _ = self.declare(name, true, Some(start)),
                }
            }
            word if REFUSED.contains(&word) => return Err(refused(keyword)),
            _ => {
                self.at = start;
                return Err(self.expected("an item, such as `model`, `function` or `test`"));
            }
        }
        Ok(())
    }

    /// Carotene has no imports: a domain may be spread over the files of a folder.
    fn open_domain(&mut self, name: Name<'a>, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        let folder = self.folders(loader).first().cloned().unwrap_or_default();
        if !self.state.domains.contains_key(&folder) {
            let found = match domains_in(&folder) {
                // An editor may have a file whose folder is not there yet.
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
                found => found.map_err(|cause| {
                    Diagnostic::error("unreadable-file", name.span, format!("cannot read all of this domain: {cause}"))
                })?,
            };
            self.state.domains.insert(folder.clone(), found);
        }
        let parts = self.state.domains[&folder].iter().filter(|(domain, _)| domain == name.text);
        for path in parts.map(|(_, path)| path.clone()).collect::<Vec<_>>() {
            let module = self.open(loader, [path], name)?;
            self.import_all(module);
        }
        Ok(())
    }

    /// Stores, integrations and roles each have names of their own, which a model may have too.
    fn declare_in(&mut self, space: &str, name: Name<'a>, spelling: &'a str, start: usize) {
        let text = self.build.text(format!("{space}.{}", name.text));
        self.declare(Name { text, ..name }, true, Some(start)).name.text = spelling;
    }

    fn resolve_in(&mut self, space: &str, name: Name<'a>) -> Parsed<SymbolId> {
        self.resolve(Name { text: self.build.text(format!("{space}.{}", name.text)), ..name })
    }

    /// `store.Name` or `integration.Name`.
    fn qualified(&mut self, space: &str) -> Parsed<(SymbolId, Name<'a>)> {
        let (start, _, name) = (self.expect(space)?, self.expect(".")?, self.word()?);
        let id = self.resolve_in(space, name)?;
        Ok((id, Name { text: self.spell(id), span: self.since(start) }))
    }

    fn declare_store(&mut self, name: Name<'a>, model: Name<'a>) {
        self.state.stores.insert(SymbolId(self.symbols.len()), model);
        self.declare_in("store", name, self.build.text(format!("{}Store", name.text)), self.at);
    }

    fn auth(&mut self) -> Parsed<()> {
        self.expect("{")?;
        let role =
            |reader: &mut Self| reader.word().map(|name| reader.declare_in("role", name, name.text, reader.at - 1));
        let setting = |reader: &mut Self| {
            let (key, _) = (reader.word()?, reader.expect(":")?);
            match key.text {
                "provider" => reader.skip(),
                "roles" => reader.expect("[").and_then(|_| reader.until("]", role)).map(drop),
                _ => Err(refused(key)),
            }
        };
        self.until("}", setting).map(drop)
    }
}
