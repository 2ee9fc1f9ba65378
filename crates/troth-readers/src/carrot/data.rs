//! Types, models, stores, flows and roles.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::{Carrot, REFUSED};
use crate::kit::{Case, Head, Kind, Meaning, Parsed, Reader, SymbolId, Ty, Value, refused, unsupported};

impl<'a> Reader<'a, Carrot<'a>> {
    pub(super) fn ty(&mut self) -> Parsed<Ty<'a>> {
        let name = self.take(Kind::Word, "a type")?;
        let ty = match name.text {
            // Tests write ids such as "ord_1".
            "String" | "UUID" | "JSON" => Ty::STRING,
            "Int" => Ty::INT,
            "Float" => Ty::FLOAT,
            "Boolean" => Ty::BOOL,
            "Date" => self.built("Date", &[]),
            "Void" => Ty::UNIT,
            "Future" => {
                let (_, ty) = (self.expect("<")?, self.nested(Self::ty)?);
                self.expect(">").map(|_| ty)?
            }
            "store" => self.stored_type()?,
            word if REFUSED.contains(&word) => return Err(refused(name)),
            _ => Ty::plain(Head::Declared(self.resolve(name)?)),
        };
        self.type_suffixes(ty)
    }

    /// `.Model` or `.Model.field`, after `store`.
    fn stored_type(&mut self) -> Parsed<Ty<'a>> {
        let (_, name) = (self.expect(".")?, self.word()?);
        let id = self.resolve_in("store", name).or_else(|_| self.resolve(name))?;
        let row = self.base(Ty::plain(Head::Declared(id)));
        let Some(field) = self.after(".", Self::word)? else { return Ok(row) };
        let ty = self.field_type(row, field.text);
        if ty == Ty::UNKNOWN && !self.is_outlining {
            return Err(Diagnostic::error(
                "unknown-field",
                field.span,
                format!("`{}` has no field `{}`", name.text, field.text),
            ));
        }
        Ok(ty)
    }

    pub(super) fn model(&mut self, start: Span) -> Parsed<()> {
        let (_, _, mut key) = (self.word()?, self.expect("{")?, None);
        let declared = self.until("}", |reader| {
            let (name, start, ty) = (reader.word()?, reader.expect(":").map(|_| reader.span())?, reader.ty()?);
            let written = reader.written(ty, reader.since(start));
            let options = reader.after("{", |reader| reader.until("}", Self::is_primary))?.unwrap_or_default();
            if options.contains(&true) && key.replace(name).is_some() {
                return Err(unsupported(name.span, "a second `primary` field"));
            }
            Ok(((name.text, ty), Field { name, ty: written, doc: None }))
        })?;
        let (parts, fields): (Vec<_>, Vec<_>) = declared.into_iter().unzip();
        let key = key.or(fields.iter().map(|field| field.name).find(|name| name.text == "id"));
        self.state.keys.extend(key.map(|key| (self.current, key)));
        let (meaning, definition) =
            (Meaning::Record(self.build.all(&parts)), Definition::Record(self.build.all(&fields)));
        self.emit_type(&[], meaning, definition, Nature::Data, self.since(start));
        Ok(())
    }

    /// Takes one option of a field.
    fn is_primary(&mut self) -> Parsed<bool> {
        let name = self.word()?;
        if !matches!(name.text, "primary" | "generated") {
            return Err(unsupported(name.span, format_args!("the option `{}`", name.text)));
        }
        let is_set = !self.eat(":") || self.eat("true") || self.expect("false").map(|_| false)?;
        Ok(is_set && name.text == "primary")
    }

    pub(super) fn store(&mut self, model: Name<'a>) -> Parsed<()> {
        let id = self.resolve(model)?;
        let row = Ty::plain(Head::Declared(id));
        self.define(Meaning::Alias(row));
        let keyless = || {
            Diagnostic::error(
                "unknown-field",
                model.span,
                format!("`{}` has no `id` and no `primary` field", model.text),
            )
        };
        let key = Name { span: model.span, ..*self.state.keys.get(&id).ok_or_else(keyless)? };
        let (name, rows) = (self.own_name(), Definition::Alias(self.written(row, model.span)));
        self.emit(self.build.data(name, &[], rows, Nature::Store { key }), name.span.to(model.span));
        Ok(())
    }

    /// The model whose rows a store holds.
    pub(super) fn model_of(&mut self, store: SymbolId) -> (SymbolId, Ty<'a>) {
        let row = self.base(Ty::plain(Head::Declared(store)));
        (if let Head::Declared(model) = row.head { model } else { store }, row)
    }

    pub(super) fn role(&mut self) {
        let name = self.own_name();
        let role = TypeDeclaration { name, generics: &[], definition: Definition::Record(&[]), nature: Nature::Role };
        self.emit(ItemKind::Roles(self.build.all(&[role])), name.span);
    }

    pub(super) fn flow(&mut self, start: Span) -> Parsed<()> {
        let (build, name, _) = (self.build, self.word()?, self.expect("{")?);
        let (mut paths, mut starts) = (Vec::new(), Vec::new());
        self.paths(&mut paths, &mut starts)?;
        let first =
            paths.first().ok_or_else(|| Diagnostic::error("missing-start", name.span, "this flow has no state"))?;
        starts.extend(starts.is_empty().then_some(first[0]));
        let mut states: Vec<Name> = Vec::new();
        let mut place = |state: &Name<'a>| {
            let known = states.iter().position(|other| other.text == state.text);
            known.unwrap_or_else(|| {
                states.push(*state);
                states.len() - 1
            }) as u32
        };
        // A start is the first state, and so the simplest.
        let starts = build.each(starts.iter().map(&mut place));
        let paths: Vec<Vec<_>> = paths.iter().map(|path| path.iter().map(&mut place).collect()).collect();
        let arrows = build.each(paths.iter().flat_map(|path| path.windows(2)).map(|pair| (pair[0], pair[1])));
        let meaning = Meaning::Enum(build.each(states.iter().map(|state| Case { name: state.text, parts: &[] })));
        let variants = build.each(
            states.iter().map(|&state| build.plain_variant(Name { text: build.identifier(state.text), ..state })),
        );
        let nature = Nature::Flow(build.one(Flow { starts, arrows, repeats: &[] }));
        self.emit_type(&[], meaning, Definition::Enum(variants), nature, self.since(start));
        Ok(())
    }

    /// Up to and including a `}`.
    fn paths(&mut self, paths: &mut Vec<Vec<Name<'a>>>, starts: &mut Vec<Name<'a>>) -> Parsed<()> {
        let path = |reader: &mut Self| {
            let is_named = reader.ahead(1).kind == Kind::Word;
            if is_named && reader.eat("on") {
                reader.bump();
                return reader.expect("{").and_then(|_| reader.nested(|reader| reader.paths(paths, starts)));
            }
            let is_start = is_named && reader.eat("start");
            let path = reader.joined("->", Self::word)?;
            if !is_start && path.len() == 1 {
                return Err(reader.expected("`->`"));
            }
            starts.extend(is_start.then_some(path[0]));
            paths.push(path);
            Ok(())
        };
        self.until("}", path).map(drop)
    }

    pub(super) fn simplest(&mut self, ty: Ty<'a>, span: Span) -> Parsed<Value<'a>> {
        let build = self.build;
        Ok(match (ty.head, self.cases(ty)) {
            (Head::Declared(id), [start, ..]) => self.variant(id, *start, &[], span),
            (Head::Declared(id), []) => self.completed(id, Vec::new(), span)?,
            (Head::Built("Int"), _) => Value::new(build.number("0", span), ty),
            (Head::Built("Float"), _) => self.float("0.0", span),
            (Head::Built("Bool"), _) => Value::new(build.boolean(false, span), ty),
            (Head::Built("List"), _) => self.list(&[], span),
            _ => self
                .coerced(Value::new(build.string(if ty.is("Date") { "1970-01-01" } else { "" }, span), Ty::STRING), ty),
        })
    }
}
