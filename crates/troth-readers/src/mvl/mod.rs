//! MVL's pure core, and the properties, scenarios and fuzz tests of its manual.

mod check;
mod control;
mod expression;
mod item;
mod library;
mod pattern;

use std::path::PathBuf;

use troth_sema::Loader;
use troth_syntax::tree::{Name, Parameter};

use crate::kit::{Format, Kind, Lexicon, Parsed, Quote, Quoted, Reader, refused, unsupported, with_help};

const LEXICON: Lexicon = Lexicon {
    comments: &["//"],
    symbols: &["::", "->", "=>", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", ".."],
    quotes: &[
        Quote("\"\"\"", "\"\"\"", Quoted::Text),
        Quote("\"", "\"", Quoted::Text),
        Quote("r\"\"\"", "\"\"\"", Quoted::Raw),
        Quote("r\"", "\"", Quoted::Raw),
        Quote("'", "'", Quoted::Character),
    ],
    has_signed_numbers: false,
};

const CHECKS: [&str; 4] = ["test", "property", "scenario", "fuzz"];
const MODIFIERS: [&str; 4] = ["pub", "total", "partial", "builtin"];
const ITEMS: [&str; 9] = ["use", "type", "const", "effect", "extern", "actor", "impl", "label", "relabel"];

/// The modules of MVL's library that the prelude stands in for.
const STANDARD: [&str; 9] = ["core", "math", "strings", "lists", "collections", "testing", "test", "fuzz", "effects"];

#[derive(Default)]
pub struct Mvl<'a> {
    /// The inputs of the property or fuzz test that is being read.
    generated: Vec<Parameter<'a>>,
    /// Where the next `forall` of a property must start. Anywhere else it would not mean "for all inputs".
    forall_at: Option<usize>,
    /// A `return` gives the verdict of a property.
    returns_verdict: bool,
    /// Some enum has a variant such as `None` or `Ok`.
    hides_variants: bool,
}

impl<'a> Format<'a> for Mvl<'a> {
    const PRELUDE: &'static str = include_str!("prelude.troth");

    fn outline(reader: &mut Reader<'a, Self>, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        reader.open_subject(loader);
        reader.outline_items(&LEXICON, |reader| reader.outline_item(loader))
    }

    fn item(reader: &mut Reader<'a, Self>) -> Parsed<()> {
        reader.state = Mvl { hides_variants: reader.state.hides_variants, ..Mvl::default() };
        let start = reader.span();
        let kind = reader.modifiers().into_iter().find(|word| CHECKS.contains(word));
        match (reader.bump().text, kind) {
            ("type", _) => reader.type_item(start),
            ("const", _) => reader.constant(start),
            (_, Some(_)) if reader.is_outlining => Ok(()),
            (_, Some(kind)) => reader.check(kind, start),
            _ => reader.function(start),
        }
    }
}

impl<'a> Reader<'a, Mvl<'a>> {
    fn modifiers(&mut self) -> Vec<&'a str> {
        let is_modifier = |reader: &Self| reader.token().is_any(&MODIFIERS) || reader.token().is_any(&CHECKS);
        std::iter::from_fn(|| is_modifier(self).then(|| self.bump().text)).collect()
    }

    fn starts_item(&self) -> bool {
        let token = self.token();
        let is_named = self.ahead(1).kind == Kind::Word;
        token.is("extern")
            || is_named && (token.is("fn") || [&CHECKS[..], &MODIFIERS, &ITEMS].iter().any(|words| token.is_any(words)))
    }

    fn outline_item(&mut self, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        let start = self.at;
        if !self.starts_item() {
            return Err(self.expected("an item, such as `fn`, `type` or `test fn`"));
        }
        let modifiers = self.modifiers();
        if !self.starts_item() {
            return Err(self.expected("`fn`"));
        }
        let keyword = self.bump();
        let name = match keyword.text {
            "use" => return self.use_item(loader),
            "extern" => return self.foreign_block(keyword.name()),
            "effect" => return self.effect_item(),
            "fn" => self.function_name()?,
            _ => self.word()?,
        };
        self.skip_until(Self::starts_item)?;
        // MVL finds a method by its receiver's type, wherever it is declared.
        let is_public = modifiers.contains(&"pub") || name.text.contains("::");
        match keyword.text {
            "actor" | "impl" | "label" | "relabel" => {
                let text = if matches!(keyword.text, "actor" | "label") { name.text } else { "" };
                self.declare_broken(text, refused(keyword.name()));
            }
            _ if modifiers.contains(&"builtin") => {
                self.declare_broken(name.text, unsupported(name.span, format_args!("the built-in `{}`", name.text)));
            }
            _ if modifiers.iter().any(|word| CHECKS.contains(word)) => {
                _ = self.declare(Name { text: "", ..name }, false, Some(start))
            }
            _ => _ = self.declare(name, is_public, Some(start)),
        }
        Ok(())
    }

    /// `Name`, or `Name > Other + Another`. Effects are not checked.
    fn effect_item(&mut self) -> Parsed<()> {
        self.word()?;
        self.after(">", |reader| reader.joined("+", Self::word))?;
        self.eat(";");
        Ok(())
    }

    /// `name`, or `Type::name` without the type's parameters.
    fn function_name(&mut self) -> Parsed<Name<'a>> {
        let first = self.word()?;
        if self.is_at("[") {
            self.skip()?;
        }
        let Some(member) = self.after("::", Self::word)? else { return Ok(first) };
        Ok(Name { text: self.build.text(format!("{}::{}", first.text, member.text)), span: first.span.to(member.span) })
    }

    fn foreign_block(&mut self, keyword: Name) -> Parsed<()> {
        let (error, first) = (refused(keyword), self.at);
        self.skip_until(|reader| reader.is_at("{"))?;
        self.skip()?;
        let end = std::mem::replace(&mut self.at, first);
        while self.at < end {
            if self.bump().is("fn") && self.token().kind == Kind::Word {
                self.declare_broken(self.token().text, error.clone());
            }
        }
        self.declare_broken("", error);
        Ok(())
    }

    /// `stock_test.mvl` sees the public items of `stock.mvl`.
    fn open_subject(&mut self, loader: &mut Loader<'a, '_>) {
        let span = self.source().1;
        let path = loader.sources()[span.file].path.clone().unwrap_or_default();
        let stem = path.file_stem().and_then(|stem| stem.to_str()?.strip_suffix("_test"));
        let subject = stem.map(|stem| path.with_file_name(format!("{stem}.mvl")));
        if let Ok(module) = self.open(loader, subject, Name { text: "", span }) {
            self.import_subject(module);
        }
    }

    fn use_item(&mut self, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        let start = self.span();
        let mut path = vec![self.word()?];
        let names = loop {
            if !self.eat(".") && !self.eat("::") {
                break if path.len() > 1 { path.pop().into_iter().collect() } else { Vec::new() };
            } else if self.eat("{") {
                break self.separated("}", Self::word)?;
            }
            path.push(self.word()?);
        };
        self.eat(";");
        let parts: Vec<_> = path.iter().map(|part| part.text).collect();
        let is_standard = |name: &str| STANDARD.contains(&name);
        if parts[0] == "std"
            && parts.get(1).map_or(names.iter().all(|name| is_standard(name.text)), |name| is_standard(name))
        {
            return Ok(());
        }
        let name = Name { text: self.build.text(parts.join(".")), span: self.since(start) };
        let file = parts.iter().collect::<PathBuf>().with_extension("mvl");
        let places: Vec<_> = self.folders(loader).iter().map(|folder| folder.join(&file)).collect();
        let opened = self.open(loader, places, name).map_err(|error| match parts[0] {
            "std" => with_help(refused(name), "only the pure core of MVL's library is"),
            _ => error,
        });
        if let Some(module) = self.import_names(opened, names.into_iter().map(|name| (name, name.text))) {
            self.import_all(module);
        }
        Ok(())
    }
}
