//! Operators, literals, names and closures.

use troth_syntax::Span;
use troth_syntax::tree::*;

use super::Mvl;
use crate::kit::{Head, Kind, Meaning, Parsed, Reader, SymbolId, Token, Ty, Value, refused, unsupported, with_help};

const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl<'a> Reader<'a, Mvl<'a>> {
    pub(super) fn expression(&mut self) -> Parsed<Value<'a>> {
        self.infix(&LEVELS, Self::prefixed, Self::binary)
    }

    /// A condition that a `|` ends.
    pub(super) fn comparisons(&mut self) -> Parsed<Value<'a>> {
        self.infix(&[&LEVELS[..2], &LEVELS[5..]].concat(), Self::prefixed, Self::binary)
    }

    fn binary(&mut self, operator: Token<'a>, left: Value<'a>, right: Value<'a>, span: Span) -> Parsed<Value<'a>> {
        let method = match operator.text {
            "&" => "bit_and",
            "|" => "bit_or",
            "^" => "bit_xor",
            "<<" => "shift_left",
            ">>" => "shift_right",
            _ => {
                let (result, byte) =
                    (self.operation(operator, left, right, span), Ty::plain(Head::Declared(self.helper("Byte"))));
                let is_byte = operator.is_arithmetic() && left.ty == byte;
                return Ok(if is_byte { self.checked_as(result, byte, span) } else { result });
            }
        };
        self.method(Name { text: method, span: operator.span }, &[left, right], span)
    }

    /// A value that is outside the type's refinement is a fault.
    fn checked_as(&mut self, value: Value<'a>, ty: Ty<'a>, span: Span) -> Value<'a> {
        let (build, name) = (self.build, Name { text: "value", span });
        let binding = build.binding(false, name, Some(self.written(ty, span)), value.expr);
        Value::new(build.preceded(&[binding], build.name(name.text, span)), ty)
    }

    /// What a body gives, whether at its end or by `return` or `?`.
    pub(super) fn enclosed(&mut self, body: Value<'a>, result: Ty<'a>) -> Value<'a> {
        let (build, span) = (self.build, body.span());
        let closure = build.closure(&[], Some(self.written(self.base(result), span)), body.expr, span);
        Value::new(build.apply(closure, &[], span), result)
    }

    fn may_be_refined(&self, ty: Ty<'a>) -> bool {
        ty != self.base(ty) || ty.head != Head::Function && ty.arguments.iter().any(|&part| self.may_be_refined(part))
    }

    fn prefixed(&mut self) -> Parsed<Value<'a>> {
        if !self.token().is_any(&["-", "!", "~", "*", "val", "ref", "iso"]) {
            return self.postfixed();
        }
        let (operator, operand) = (self.bump(), self.nested(Self::prefixed)?);
        let span = self.since(operator.span);
        Ok(match operator.text {
            "-" => self.negated(operand, span),
            "!" => self.inverted(operand, span),
            "~" => self.method(Name { text: "bit_not", ..operator.name() }, &[operand], span)?,
            _ => operand,
        })
    }

    fn postfixed(&mut self) -> Parsed<Value<'a>> {
        let (build, start) = (self.build, self.span());
        let mut value = self.atom()?;
        loop {
            value = if self.eat(".") {
                let name = self.word()?;
                match self.arguments()? {
                    Some(arguments) => self.method(name, &[&[value], &arguments[..]].concat(), self.since(start))?,
                    None => self.field(value, name, self.since(start)),
                }
            } else if self.eat("?") {
                let expr = Expr { kind: ExprKind::Try(build.one(value.expr)), span: self.since(start) };
                Value::new(expr, self.base(value.ty).argument(0))
            } else if self.eat("as") {
                let ty = self.ty()?;
                self.checked_as(value, ty, self.since(start))
            } else if self.base(value.ty).head == Head::Function
                && let Some(arguments) = self.arguments()?
            {
                self.apply(value, &arguments, self.since(start))
            } else if self.is_at("[") && !self.token().starts_line {
                return Err(with_help(unsupported(self.span(), "indexing"), "MVL has none; write `.get(index)`"));
            } else {
                return Ok(value);
            };
            self.grow()?;
        }
    }

    fn arguments(&mut self) -> Parsed<Option<Vec<Value<'a>>>> {
        if self.token().starts_line {
            return Ok(None);
        }
        self.after("(", |reader| reader.separated(")", Self::expression))
    }

    pub(super) fn literal_or_character(&mut self) -> Option<Value<'a>> {
        let Token { kind: Kind::Character, text, span, .. } = self.token() else { return self.literal() };
        self.bump();
        Some(Value::new(self.build.string(text, span), Ty::STRING))
    }

    fn atom(&mut self) -> Parsed<Value<'a>> {
        let token = self.token();
        if let Some(literal) = self.literal_or_character() {
            return Ok(literal);
        }
        match token.text {
            "(" => {
                self.bump();
                let inside = if self.is_at(")") { self.unit(token.span.to(self.span())) } else { self.expression()? };
                self.expect(")").map(|_| inside)
            }
            "[" => {
                self.bump();
                let items = self.separated("]", Self::expression)?;
                Ok(self.list(&items, self.since(token.span)))
            }
            "{" => self.braces(),
            "|" | "||" => self.closure(),
            "if" => self.conditional(),
            "match" => self.match_expression(),
            "return" => self.statement(),
            "forall" if self.ahead(1).is("|") => self.for_all(),
            "forall" | "exists" => self.quantifier(),
            "actor" | "select" | "relabel" => Err(refused(token.name())),
            _ => self.named(),
        }
    }

    /// A block, a map or a set.
    pub(super) fn braces(&mut self) -> Parsed<Value<'a>> {
        let (build, start, first) = (self.build, self.span(), self.at);
        self.bump();
        self.skip_until(|reader| reader.token().is_any(&[":", ",", ";", "}", "|", "let"]))?;
        let (is_map, is_set) = (self.is_at(":"), self.is_at(","));
        self.at = first;
        if !is_map && !is_set {
            return self.block();
        }
        self.bump();
        if is_set {
            let items = self.separated("}", Self::expression)?;
            return Ok(self.library("to_set", &[self.list(&items, self.since(start))], self.since(start)));
        }
        let entry =
            |reader: &mut Self| Ok((reader.expression()?, reader.expect(":").and_then(|_| reader.expression())?));
        let entries = self.separated("}", entry)?;
        let kind = ExprKind::Map(build.each(entries.iter().map(|(key, value)| (key.expr, value.expr))));
        let ty = self.built("Map", &entries.first().map_or([Ty::UNKNOWN; 2], |(key, value)| [key.ty, value.ty]));
        Ok(Value::new(Expr { kind, span: self.since(start) }, ty))
    }

    fn closure(&mut self) -> Parsed<Value<'a>> {
        let (start, outer) = (self.span(), std::mem::take(&mut self.state.returns_verdict));
        let parameter = |reader: &mut Self| {
            let name = reader.word()?;
            let colon = reader.expect(":")?;
            if reader.capabilities() {
                return Err(unsupported(name.span, "a `ref` parameter of a closure"));
            }
            let ty = reader.ty()?;
            Ok((ty, (reader.bind(name, ty).name, Some(reader.written(ty, reader.since(colon))))))
        };
        let head = |reader: &mut Self| {
            let parameters = if reader.bump().is("||") { Vec::new() } else { reader.separated("|", parameter)? };
            Ok((parameters, reader.after("->", Self::ty)?))
        };
        let ((parameters, result), body) = self.under(head, Self::statement)?;
        self.state.returns_verdict = outer;
        let (mut types, parameters): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        types.push(result.unwrap_or(body.ty));
        let written = result.map(|ty| self.written(self.base(ty), start));
        let body = match result {
            Some(Ty::UNIT) => self.voided(body),
            // Troth does not check a refinement of a closure's result.
            Some(ty) if self.may_be_refined(ty) => {
                let given = self.enclosed(body, ty);
                self.checked_as(given, ty, body.span()).expr
            }
            _ => body.expr,
        };
        Ok(Value::new(
            self.build.closure(&parameters, written, body, self.since(start)),
            self.make(Head::Function, &types),
        ))
    }

    /// `forall i in [0..7]. condition`, which includes both ends.
    fn quantifier(&mut self) -> Parsed<Value<'a>> {
        let (build, keyword, name) = (self.build, self.bump(), self.word()?);
        self.expect("in")?;
        let (open, low, _, high) = (self.expect("[")?, self.expression()?, self.expect("..")?, self.expression()?);
        let range = build.binary(Operator::RangeInclusive, low.expr, high.expr, open.to(self.expect("]")?));
        self.expect(".")?;
        let (name, condition) = self.under(|reader| Ok(reader.bind(name, Ty::INT).name), Self::expression)?;
        let span = self.since(keyword.span);
        let test = Value::new(build.closure(&[(name, None)], None, condition.expr, span), Ty::UNKNOWN);
        let items = Value::new(range, self.built("List", &[Ty::INT]));
        Ok(self.library(if keyword.is("forall") { "all" } else { "any" }, &[items, test], span))
    }

    fn named(&mut self) -> Parsed<Value<'a>> {
        let name = self.take(Kind::Word, "an expression")?;
        let is_called = self.is_at("(") && !self.token().starts_line;
        let is_callable = |ty: Ty| matches!(self.base(ty).head, Head::Function | Head::Unknown);
        if let Some(local) = self.local(name.text).filter(|local| !is_called || is_callable(local.ty)) {
            let value = self.read(local, name.span)?;
            let Some(arguments) = is_called.then(|| self.arguments()).transpose()?.flatten() else { return Ok(value) };
            return Ok(self.apply(value, &arguments, self.since(name.span)));
        }
        // Type arguments, which the checker infers.
        let is_constant = || self.find(name.text).is_some_and(|id| matches!(self.meaning(id), Meaning::Constant(_)));
        if self.is_at("[") && !self.token().starts_line && !is_constant() {
            self.bump();
            self.separated("]", |reader| reader.nested(Self::ty))?;
        }
        match self.after("::", Self::word)? {
            Some(member) => self.member(name, member),
            None => self.unqualified(name),
        }
    }

    fn fields_of_literal(&mut self) -> Parsed<Option<Vec<(Name<'a>, Value<'a>)>>> {
        if !(self.is_at("{") && self.ahead(1).kind == Kind::Word && self.ahead(2).is(":")) {
            return Ok(None);
        }
        self.bump();
        self.labelled_values(Self::expression).map(Some)
    }

    fn unqualified(&mut self, name: Name<'a>) -> Parsed<Value<'a>> {
        if self.find(name.text).is_none() {
            let has_case = |id: &SymbolId| matches!(self.meaning(*id), Meaning::Enum(cases) if cases.iter().any(|it| it.name == name.text));
            let is_own =
                name.text.starts_with(char::is_uppercase) && !matches!(name.text, "Some" | "None" | "Ok" | "Err");
            if let Some(owner) = is_own.then(|| self.visible_types().find(has_case)).flatten() {
                return self.variant_value(owner, name, name.span);
            }
            let arguments = self.arguments()?;
            return self.built_in(name, arguments.as_deref(), self.since(name.span));
        }
        let id = self.resolve(name)?;
        let is_record = self.fields(Ty::plain(Head::Declared(id))).is_some();
        if is_record && self.is_at("{") {
            self.bump();
            let fields = self.labelled_values(Self::expression)?;
            return Ok(self.record(id, None, &fields, self.since(name.span)));
        }
        self.call_or_value(id, name.span)
    }

    fn call_or_value(&mut self, id: SymbolId, start: Span) -> Parsed<Value<'a>> {
        match self.arguments()? {
            Some(arguments) => self.call(id, &arguments, self.since(start)),
            None => self.value_of_symbol(id, self.since(start)),
        }
    }

    /// `Type::member`.
    fn member(&mut self, owner: Name<'a>, member: Name<'a>) -> Parsed<Value<'a>> {
        let declared = self.find(owner.text).map(|_| self.resolve(owner)).transpose()?;
        let ty = declared.map_or(Ty::plain(Head::Built(owner.text)), |id| Ty::plain(Head::Declared(id)));
        if let Some(function) = self.declared_method(ty, member.text) {
            self.require_usable(function, member.span)?;
            return self.call_or_value(function, owner.span);
        }
        match self.base(ty).head {
            Head::Declared(id) => self.variant_value(id, member, owner.span),
            _ => {
                let arguments = self.arguments()?;
                self.associated(owner, member, arguments.as_deref(), self.since(owner.span))
            }
        }
    }

    fn variant_value(&mut self, owner: SymbolId, name: Name<'a>, start: Span) -> Parsed<Value<'a>> {
        let case = self.case(Ty::plain(Head::Declared(owner)), name)?;
        let has_names = case.parts.first().is_some_and(|part| !part.0.is_empty());
        let values = match has_names.then(|| self.fields_of_literal()).transpose()?.flatten() {
            Some(fields) => self.in_order(case, &fields, self.since(start))?,
            None => self.arguments()?.unwrap_or_default(),
        };
        Ok(self.variant(owner, case, &values, self.since(start)))
    }
}
