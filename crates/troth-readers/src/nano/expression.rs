//! Operators, literals, names and calls.

use troth_syntax::tree::*;
use troth_syntax::{Diagnostic, Span};

use super::{Nano, OUTSIDE};
use crate::kit::{Head, Kind, Meaning, Parsed, Reader, SymbolId, Token, Ty, Value, refused};

const OPERATORS: [&str; 13] = ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "and", "or"];

impl<'a> Reader<'a, Nano<'a>> {
    /// Infix operators have one level, and go from left to right.
    pub(super) fn expression(&mut self) -> Parsed<Value<'a>> {
        self.nested(|reader| {
            let start = reader.span();
            match reader.token() {
                token if token.is("if") => return reader.conditional(),
                token if token.is("match") => return reader.match_value(),
                _ if reader.eat("cond") => return reader.alternatives(),
                _ => {}
            }
            let mut value = reader.operand()?;
            loop {
                value = if reader.eat("|>") {
                    let name = reader.word()?;
                    reader.call_named(name, |_| Ok(vec![value]), start)?
                } else if reader.token().is_any(&OPERATORS) {
                    let (operator, right) = (reader.bump(), reader.operand()?);
                    reader.binary(operator, value, right, reader.since(start))?
                } else {
                    return Ok(value);
                };
                reader.grow()?;
            }
        })
    }

    fn binary(&mut self, operator: Token<'a>, left: Value<'a>, right: Value<'a>, span: Span) -> Parsed<Value<'a>> {
        if operator.is_arithmetic() && (left.ty.is("List") || right.ty.is("List")) {
            return self.item_by_item(operator, left, right, span);
        }
        let is_safe_divisor =
            matches!(right.expr.kind, ExprKind::Whole(digits) if !digits.trim_matches('0').is_empty());
        Ok(match operator.text {
            _ if self.base(left.ty) != Ty::INT || self.base(right.ty) != Ty::INT => {
                self.operation(operator, left, right, span)
            }
            "+" => self.library("wrapping_add", &[left, right], span),
            "-" => self.library("wrapping_sub", &[left, right], span),
            "*" => self.library("wrapping_mul", &[left, right], span),
            "/" if !is_safe_divisor => self.prelude("quotient_or_zero", &[left, right], span)?,
            "%" if !is_safe_divisor => self.prelude("remainder_or_zero", &[left, right], span)?,
            _ => self.operation(operator, left, right, span),
        })
    }

    /// Arithmetic on two arrays, or on an array and one number.
    fn item_by_item(
        &mut self,
        operator: Token<'a>,
        left: Value<'a>,
        right: Value<'a>,
        span: Span,
    ) -> Parsed<Value<'a>> {
        let item = if left.ty.is("List") { left.ty.argument(0) } else { right.ty.argument(0) };
        let [a, b] = ["a", "b"].map(|text| Value::new(self.build.name(text, span), item));
        let body = self.nested(|reader| reader.binary(operator, a, b, span))?;
        let parameters = ["a", "b"].map(|text| (Name { text, span }, None));
        let combine = Value::new(self.build.closure(&parameters, None, body.expr, span), Ty::UNKNOWN);
        let helper = match (left.ty.is("List"), right.ty.is("List")) {
            (true, true) => "item_by_item",
            (true, false) => "items_with_one",
            _ => "one_with_items",
        };
        self.prelude(helper, &[left, right, combine], span)
    }

    fn unary(&mut self, operator: Token<'a>, operand: Value<'a>, span: Span) -> Parsed<Value<'a>> {
        let zero = Value::new(self.build.whole(0, operator.span), Ty::INT);
        match operator.text {
            "not" => Ok(self.inverted(operand, span)),
            "-" if self.base(operand.ty) == Ty::INT || operand.ty.is("List") => {
                self.binary(operator, zero, operand, span)
            }
            "-" => Ok(self.negated(operand, span)),
            _ => Err(Diagnostic::error("argument-count", span, format!("`{}` takes two operands", operator.text))),
        }
    }

    fn operand(&mut self) -> Parsed<Value<'a>> {
        let start = self.span();
        if self.token().is_any(&["-", "not"]) {
            let (operator, operand) = (self.bump(), self.nested(Self::operand)?);
            return self.unary(operator, operand, self.since(start));
        }
        let mut value = self.atom()?;
        loop {
            value = if self.eat(".") {
                let name = if self.token().kind == Kind::Whole { self.bump().name() } else { self.word()? };
                self.sharing(self.field(value, name, self.since(start)), value.shares)
            } else if self.eat("?") {
                self.propagated(value, self.since(start))?
            } else {
                return Ok(value);
            };
            self.grow()?;
        }
    }

    pub(super) fn operands(&mut self, close: &str) -> Parsed<Vec<Value<'a>>> {
        self.together(|reader| reader.until(close, Self::expression), |value| value)
    }

    fn atom(&mut self) -> Parsed<Value<'a>> {
        let token = self.token();
        if let Some(literal) = self.literal() {
            return Ok(literal);
        }
        match token.text {
            _ if token.kind == Kind::Character => {
                let code = self.bump().text.chars().next().map_or(0, u32::from);
                Ok(Value::new(self.build.whole(code.into(), token.span), Ty::INT))
            }
            "(" => self.parenthesised(),
            "[" => {
                let (_, items) = (self.bump(), self.operands("]")?);
                Ok(self.list(&items, self.since(token.span)))
            }
            "{" if self.ahead(1).is("..") => self.structure_value(None, token.span),
            "{" if self.ahead(2).is(":") => self.structure_value(None, token.span),
            "f\"" => self.template(),
            "fn" => self.closure(),
            word if OUTSIDE.contains(&word) && self.local(word).is_none() => Err(refused(token.name())),
            _ => self.named(),
        }
    }

    fn parenthesised(&mut self) -> Parsed<Value<'a>> {
        let (start, first) = (self.bump().span, self.token());
        if first.is_any(&OPERATORS) || first.is("not") {
            let (operator, operands) = (self.bump(), self.operands(")")?);
            let span = self.since(start);
            return match operands[..] {
                [only] => self.unary(operator, only, span),
                [left, right] if !operator.is("not") => self.binary(operator, left, right, span),
                _ => Err(Diagnostic::error(
                    "argument-count",
                    span,
                    format!("`{}` cannot take {} operands", first.text, operands.len()),
                )),
            };
        }
        if self.is_at_callee() {
            let name = self.word()?;
            return self.call_named(name, |reader| reader.operands(")"), start);
        }
        let mut is_tuple = false;
        let mut items = self.together(
            |reader| reader.until(")", |reader| reader.expression().inspect(|_| is_tuple |= reader.is_at(","))),
            |value| value,
        )?;
        let span = self.since(start);
        match items[..] {
            [only] => Ok(only),
            [callee, ..] if !is_tuple => Ok(self.call_value(callee, &items.split_off(1), span)),
            _ => Ok(self.composed(self.tuple(&items, span), &items)),
        }
    }

    /// Whether the word after a `(` is called, rather than the start of an operand.
    fn is_at_callee(&self) -> bool {
        let (token, mut next) = (self.token(), self.ahead(1));
        if token.kind != Kind::Word || token.is_any(&["if", "cond", "match", "fn", "true", "false"]) {
            return false;
        }
        let mut symbol = self.find(token.text);
        if let Some(&module) =
            self.state.namespaces.get(&(token.span.file, token.text)).filter(|_| next.is_any(&[".", "::"]))
        {
            (symbol, next) = (self.find_in(module, self.ahead(2).text), self.ahead(3));
        }
        let is_function = match (self.local(token.text), symbol.map(|id| self.meaning(id))) {
            (Some(local), _) => local.ty.head == Head::Function || !next.is(")"),
            (_, Some(Meaning::Constant(ty) | Meaning::Variable(ty))) => ty.head == Head::Function,
            (_, meaning) => matches!(meaning, None | Some(Meaning::Function(_) | Meaning::Unknown)),
        };
        is_function && !next.is_any(&OPERATORS) && !next.is_any(&[",", ".", "|>", "?"])
    }

    fn call_named(
        &mut self,
        name: Name<'a>,
        arguments: impl FnOnce(&mut Self) -> Parsed<Vec<Value<'a>>>,
        start: Span,
    ) -> Parsed<Value<'a>> {
        if let Some(local) =
            self.local(name.text).filter(|local| matches!(local.ty.head, Head::Function | Head::Unknown))
        {
            let (callee, arguments) = (self.read(local, name.span)?, arguments(self)?);
            return Ok(self.call_value(callee, &arguments, self.since(start)));
        }
        let is_qualified = self.token().is_any(&[".", "::"]);
        let qualified = is_qualified.then(|| self.path(name)).transpose()?;
        let arguments = arguments(self)?;
        let span = self.since(start);
        if !is_qualified
            && self.find_declared(name.text).is_none()
            && let Some(value) = self.built_in(name, &arguments, span)?
        {
            return Ok(value);
        }
        let id = qualified.map_or_else(|| self.resolve(name), Ok)?;
        self.call_function(id, &arguments, span)
    }

    fn named(&mut self) -> Parsed<Value<'a>> {
        let name = self.take(Kind::Word, "an expression")?;
        if let Some(index) = self.locals.iter().rposition(|local| local.written == name.text) {
            let value = self.read(self.locals[index], name.span)?;
            self.state.sharing.reads.extend((value.shares != 0).then_some((index, value.shares)));
            return Ok(value);
        }
        let id = self.path(name)?;
        match self.meaning(id) {
            Meaning::Record(_) => self.structure_value(Some(id), name.span),
            Meaning::Enum(_) => self.union_value(id, name.span),
            Meaning::Alias(_) => {
                let (_, member) = (self.expect(".")?, self.word()?);
                let key = format!("{}.{}", self.symbol(id).name.text, member.text);
                let constant = self
                    .find_in(self.symbol(id).module, &key)
                    .ok_or_else(|| self.unknown(Name { text: &key, ..member }))?;
                self.value_of_symbol(constant, self.since(name.span))
            }
            _ => self.global_value(id, self.since(name.span)),
        }
    }

    fn field_values(&mut self) -> Parsed<Vec<(Name<'a>, Value<'a>)>> {
        self.together(|reader| reader.labelled_values(Self::expression), |(_, value)| value)
    }

    fn structure_value(&mut self, id: Option<SymbolId>, start: Span) -> Parsed<Value<'a>> {
        self.expect("{")?;
        let base = self.after("..", Self::expression)?;
        self.eat(",");
        let fields = self.field_values()?;
        let head = id.map(Head::Declared).or(base.map(|base| base.ty.head)).or_else(|| self.structure_with(&fields));
        let Some(Head::Declared(id)) = head else {
            return Err(Diagnostic::error("type-needed", start, "name the struct that this is"));
        };
        let record =
            Value { shares: base.map_or(0, |base| base.shares), ..self.record(id, base, &fields, self.since(start)) };
        Ok(self.composed(record, &base.into_iter().chain(fields.iter().map(|(_, value)| *value)).collect::<Vec<_>>()))
    }

    /// The only one that has just these fields.
    fn structure_with(&self, given: &[(Name<'a>, Value<'a>)]) -> Option<Head<'a>> {
        let mut found: Vec<_> = self.visible_types().collect();
        found.retain(|&id| {
            matches!(self.meaning(id), Meaning::Record(own)
                if own.len() == given.len() && own.iter().all(|part| given.iter().any(|(name, _)| name.text == part.0)))
        });
        found.sort_unstable();
        found.dedup();
        if let [only] = found[..] { Some(Head::Declared(only)) } else { None }
    }

    fn union_value(&mut self, id: SymbolId, start: Span) -> Parsed<Value<'a>> {
        let arguments = self.after("<", |reader| reader.separated(">", Self::ty))?;
        let (_, name) = (self.expect(".")?, self.word()?);
        let case = self.case(Ty::plain(Head::Declared(id)), name)?;
        let fields = self.after("{", Self::field_values)?.unwrap_or_default();
        let values = self.in_order(case, &fields, self.since(start))?;
        let built = self.variant(id, case, &values, self.since(start));
        let ty = arguments.map_or(built.ty, |arguments| self.make(built.ty.head, &arguments));
        Ok(self.composed(Value { ty, ..built }, &values))
    }

    fn template(&mut self) -> Parsed<Value<'a>> {
        let (start, mut pieces) = (self.bump().span, Vec::new());
        while !self.eat("\"") {
            pieces.push(match self.literal() {
                Some(text) => text.expr,
                None => {
                    let (_, value, _) = (self.expect("{")?, self.expression()?, self.expect("}")?);
                    self.shown(value)?.expr
                }
            });
        }
        Ok(Value::new(
            Expr { kind: ExprKind::Interpolation(self.build.all(&pieces)), span: self.since(start) },
            Ty::STRING,
        ))
    }
}
