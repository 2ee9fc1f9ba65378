//! ThinkLang.

mod ask;
mod guard;
mod snapshots;
mod statement;
mod types;

use troth_sema::Loader;
use troth_syntax::Span;
use troth_syntax::tree::*;

use crate::kit::{
    Format, Kind, Lexicon, Line, Meaning, Parsed, Part, Quote, Quoted, Reader, Script, SymbolId, Ty, Value, refused,
};
pub use snapshots::replies;

const LEXICON: Lexicon = Lexicon {
    comments: &["//", "/*"],
    symbols: &["|>", "=>", "==", "!=", "<=", ">=", "&&", "||", ".."],
    quotes: &[Quote("\"", "\"", Quoted::Text), Quote("'", "'", Quoted::Text)],
    has_signed_numbers: false,
};

#[derive(Default)]
pub struct Think<'a> {
    /// Within a function, the type of its result, as far as that is known.
    result: Option<Ty<'a>>,
    /// The next question is for a `let uncertain`.
    is_uncertain: bool,
}

impl<'a> Format<'a> for Think<'a> {
    const PRELUDE: &'static str = include_str!("prelude.troth");

    fn outline(reader: &mut Reader<'a, Self>, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        reader.outline_items(&LEXICON, |reader| reader.outline_item(loader))?;
        // All that is left is one symbol, since the tests see the variables of the statements among them.
        reader.declare(Name { text: "", span: reader.span() }, false, Some(0));
        Ok(())
    }

    fn item(reader: &mut Reader<'a, Self>) -> Parsed<()> {
        (reader.state.result, reader.state.is_uncertain) = (None, false);
        let (start, name) = (reader.span(), reader.symbol(reader.current).name.text);
        match name {
            "" if reader.is_outlining => Ok(()),
            "" => reader.program(),
            _ if reader.bump().is("type") => reader.type_item(start),
            _ => reader.function(start),
        }
    }
}

impl<'a> Script<'a> for Think<'a> {
    const COMPARES_IDENTITY: bool = true;
    const STATEMENTS: &'static [&'static str] = &["let", "assert", "print", "if", "return", "test"];

    fn line(reader: &mut Reader<'a, Self>) -> Parsed<Line<'a>> {
        reader.statement()
    }

    fn expression(reader: &mut Reader<'a, Self>) -> Parsed<Value<'a>> {
        reader.pipeline()
    }

    fn operand(reader: &mut Reader<'a, Self>) -> Parsed<Option<Value<'a>>> {
        match reader.token() {
            token if token.is_any(&["agent", "batch", "map_think", "reduce_think"]) => Err(refused(token.name())),
            token if token.is("match") => reader.choice().map(Some),
            token if token.is("{") => reader.object().map(Some),
            _ => reader.is_at_question().then(|| reader.question(None)).transpose(),
        }
    }

    fn method(
        reader: &mut Reader<'a, Self>,
        name: Name<'a>,
        arguments: &[Value<'a>],
        span: Span,
    ) -> Parsed<Option<Value<'a>>> {
        reader.confident_method(name, arguments, span)
    }
}

impl<'a> Reader<'a, Think<'a>> {
    fn outline_item(&mut self, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        let (start, keyword, name) = (self.at, self.token(), self.ahead(1).name());
        if keyword.is("import") && self.is_at_item() {
            self.import_item(loader)?;
        } else if !self.skip_item()? {
            self.skip()?;
        } else if keyword.is("tool") {
            self.declare_broken(name.text, refused(keyword.name()));
        } else if !keyword.is("test") {
            self.declare(name, true, Some(start));
        }
        Ok(())
    }

    fn is_at_item(&self) -> bool {
        self.token().is_any(&["import", "type", "fn", "tool", "test"]) && (self.at == 0 || !self.previous().is("."))
    }

    /// Says whether there was one.
    fn skip_item(&mut self) -> Parsed<bool> {
        if !self.is_at_item() {
            return Ok(false);
        }
        let is_import = self.is_at("import");
        self.skip_until(|reader| reader.is_at("{"))?;
        self.skip()?;
        if is_import {
            self.expect("from")?;
            self.bump();
        }
        Ok(true)
    }

    fn import_item(&mut self, loader: &mut Loader<'a, '_>) -> Parsed<()> {
        self.bump();
        self.expect("{")?;
        let names = self.separated("}", Self::word)?;
        self.expect("from")?;
        let path = self.take(Kind::Text, "a path in quotes")?;
        let file = format!("{}.tl", path.text.strip_suffix(".tl").unwrap_or(path.text));
        let place = self.folders(loader).first().map(|folder| folder.join(file));
        let opened = self.open(loader, place, path);
        self.import_names(opened, names.into_iter().map(|name| (name, name.text)));
        Ok(())
    }

    fn function(&mut self, start: Span) -> Parsed<()> {
        self.word()?;
        let (types, parameters) = self.parameters(Self::ty)?;
        let declared = self.after(":", Self::ty)?;
        if self.is_outlining {
            self.define_function(&types, &parameters, declared.unwrap_or(Ty::UNKNOWN));
            return Ok(());
        }
        self.state.result = Some(declared.unwrap_or(Ty::UNKNOWN));
        let body = self.block()?;
        let ends_in_branch =
            matches!(body.expr.kind, ExprKind::Block([.., Statement::Expr(Expr { kind: ExprKind::If(..), .. })]));
        let result = match self.state.result {
            Some(Ty::UNKNOWN) if ends_in_branch || body.ty == Ty::NEVER => Ty::UNIT,
            Some(Ty::UNKNOWN) | None => body.ty,
            Some(known) => known,
        };
        self.define_function(&types, &parameters, result);
        let (body, written) = (self.giving(body, result), self.written_result(result, start));
        let body = Some(Body::Block(self.build.as_body(body)));
        let function = Function { body, ..self.build.function(self.own_name(), &parameters, written) };
        self.emit(ItemKind::Function(self.build.one(function)), self.since(start));
        Ok(())
    }

    /// The statements outside the tests run before each. With no tests, they are the program.
    fn program(&mut self) -> Parsed<()> {
        let (build, mut tests, mut statements, mut whole) = (self.build, Vec::new(), Vec::new(), None::<Span>);
        while !self.is_at_end() {
            let start = self.span();
            tests.extend(self.is_at("test").then_some(self.at));
            if !self.skip_item()? {
                statements.push(match self.nested(Self::statement)? {
                    Line::Statement(statement) => statement,
                    Line::Value(value) => self.discarded(value),
                });
                whole = Some(self.since(whole.unwrap_or(start)));
                self.end_line()?;
            }
        }
        let mut preamble = None;
        if let Some(span) = whole {
            let body = build.body(&statements, span);
            let kind = if tests.is_empty() {
                let name = Name { text: if self.find("main").is_some() { self.unused("main") } else { "main" }, span };
                ItemKind::Function(
                    build.one(Function { body: Some(Body::Block(body)), ..build.function(name, &[], None) }),
                )
            } else {
                ItemKind::Fixture(build.one(Fixture {
                    name: *preamble.insert(Name { text: "preamble", span }),
                    clauses: &[],
                    body,
                }))
            };
            self.emit(kind, span);
        }
        let end = self.at;
        for at in tests {
            self.at = at;
            if let Err(error) = self.scoped(|reader| reader.test(preamble)) {
                self.report(error);
            }
        }
        self.at = end;
        Ok(())
    }

    fn test(&mut self, preamble: Option<Name<'a>>) -> Parsed<()> {
        let (build, start) = (self.build, self.bump().span);
        let before = self.after("mode", |reader| reader.expect(":").and_then(|_| reader.replay()))?;
        let name = self.take(Kind::Text, "the test's name, in quotes")?;
        let after = self.is_at("replay").then(|| self.replay()).transpose()?;
        let using = preamble.map(|preamble| Clause::Using(Name { span: name.span, ..preamble }));
        let (clauses, body) = (build.each(using.into_iter().chain(before).chain(after)), self.block()?);
        let check = Check { clauses, ..build.check(CheckKind::Test, name, Some(build.as_body(self.voided(body)))) };
        self.emit_check(check, self.since(start));
        Ok(())
    }

    fn replay(&mut self) -> Parsed<Clause<'a>> {
        self.expect("replay")?;
        self.expect("(")?;
        let path = self.take(Kind::Text, "a path in quotes")?;
        self.expect(")").map(|_| Clause::Replay(path))
    }

    /// `{ k: 1 }`, where nothing says what type it has.
    fn object(&mut self) -> Parsed<Value<'a>> {
        let (start, given) = (self.span(), self.members(Ty::UNKNOWN)?);
        let (span, parts) =
            (self.since(start), self.build.each(given.iter().map(|(name, value)| (name.text, value.ty))));
        let is_like = |&id: &SymbolId| matches!(self.meaning(id), Meaning::Record(own) if own.len() == parts.len() && own.iter().all(|it| parts.contains(it)));
        let known = self.visible_types().find(is_like);
        let id = known.unwrap_or_else(|| self.object_type(parts, span));
        Ok(self.record(id, None, &given, span))
    }

    fn object_type(&mut self, parts: &'a [Part<'a>], span: Span) -> SymbolId {
        let (build, id) = (self.build, SymbolId(self.symbols.len()));
        let name = Name { text: self.unused("Object"), span };
        self.declare(name, true, None);
        let user = std::mem::replace(&mut self.current, id);
        let fields = build.each(parts.iter().map(|&(text, ty)| Field {
            name: Name { text, span },
            ty: self.written(ty, span),
            doc: None,
        }));
        self.emit_type(&[], Meaning::Record(parts), Definition::Record(fields), Nature::Data, span);
        self.current = user;
        id
    }
}
