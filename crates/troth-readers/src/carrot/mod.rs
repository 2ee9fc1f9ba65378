//! Carotene's models, stores, flows, integrations, functions and tests.

mod data;
mod function;
mod statement;

use rustc_hash::FxHashMap;
use troth_sema::Loader;
use troth_syntax::tree::Name;
use troth_syntax::{Diagnostic, Span};

use crate::kit::{
    Format, Kind, Lexicon, Line, Parsed, Quote, Quoted, Reader, Script, SymbolId, Ty, Value, unsupported,
};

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
        reader.lex_file(&LEXICON)?;
        while !reader.is_at_end() {
            reader.outline_item(loader)?;
        }
        Ok(())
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

fn refused(word: Name) -> Diagnostic {
    unsupported(word.span, format_args!("`{}`", word.text))
}

impl<'a> Reader<'a, Carrot<'a>> {
    fn outline_item(&mut self, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        let (start, keyword) = (self.at, self.take(Kind::Word, "an item, such as `model`, `function` or `test`")?);
        match keyword.text {
            "domain" | "backend" => {
                let name = (!self.is_at("{")).then(|| self.word()).transpose()?;
                name.into_iter().filter(|_| keyword.text == "domain").for_each(|name| self.open_domain(name, loader));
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
    fn open_domain(&mut self, name: Name<'a>, loader: &mut Loader<'a, '_>) {
        let folder = self.folders(loader).first().cloned().unwrap_or_default();
        let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("carrot")));
        paths.sort();
        let declares = |line: &str| {
            line.split([' ', '\t', '{', '\u{feff}']).filter(|word| !word.is_empty()).take(2).eq(["domain", name.text])
        };
        for path in
            paths.into_iter().filter(|path| std::fs::read_to_string(path).is_ok_and(|text| text.lines().any(declares)))
        {
            if let Ok(module) = self.open(loader, [path], name) {
                self.import_all(module);
            }
        }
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
