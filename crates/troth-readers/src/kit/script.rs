//! The expressions of formats that compile to JavaScript, where whole numbers mix with fractions and `null` with values.

use troth_syntax::tree::{Expr, ExprKind, Name, Operator, Parameter, Statement};
use troth_syntax::{Diagnostic, Span};

use super::{
    Format, Head, Kind, Line, Meaning, Parsed, Reader, SymbolId, Token, Ty, Value, is_arithmetic, unsupported,
    with_help,
};

const LEVELS: [&[&str]; 6] =
    [&["||", "or"], &["&&", "and"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

/// JavaScript's methods of strings and arrays, and what Troth calls them.
const METHODS: [(&str, &str); 8] = [
    ("includes", "contains"),
    ("startsWith", "starts_with"),
    ("endsWith", "ends_with"),
    ("toLowerCase", "to_lower"),
    ("toUpperCase", "to_upper"),
    ("trim", "trim"),
    ("split", "split"),
    ("join", "join"),
];

pub type Labelled<'a> = Vec<(Name<'a>, Value<'a>)>;

pub trait Script<'a>: Format<'a> {
    /// Whether `==` asks if two arrays or objects are the same one, which Troth's values cannot say.
    const COMPARES_IDENTITY: bool;

    /// The words that start a statement even where no line ends before them.
    const STATEMENTS: &'static [&'static str];

    fn line(reader: &mut Reader<'a, Self>) -> Parsed<Line<'a>>;

    fn expression(reader: &mut Reader<'a, Self>) -> Parsed<Value<'a>> {
        reader.operators()
    }

    /// Takes one of the format's own forms of value, if one comes next.
    fn operand(reader: &mut Reader<'a, Self>) -> Parsed<Option<Value<'a>>>;

    /// A method of the format's own. The receiver is the first argument.
    fn method(_: &mut Reader<'a, Self>, _: Name<'a>, _: &[Value<'a>], _: Span) -> Parsed<Option<Value<'a>>> {
        Ok(None)
    }

    /// For a field that is left out of an object, though it is not optional.
    fn omitted(_: &mut Reader<'a, Self>, _: Ty<'a>, _: Span) -> Parsed<Option<Value<'a>>> {
        Ok(None)
    }
}

impl<'a, F: Script<'a>> Reader<'a, F> {
    pub fn block(&mut self) -> Parsed<Value<'a>> {
        self.block_of(|reader| F::line(reader).and_then(|line| reader.end_line().map(|()| line)))
    }

    /// Otherwise the rest of `assert a b` would be a statement of its own.
    pub fn end_line(&mut self) -> Parsed<()> {
        let is_ended = self.eat(";") || self.token().starts_line || self.is_at("}") || self.is_at_end();
        if is_ended || self.token().is_any(F::STATEMENTS) { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn conditional(&mut self) -> Parsed<Value<'a>> {
        let start = self.expect("if")?;
        let (condition, then) = (self.condition()?, self.block()?);
        let otherwise = self.otherwise(Self::conditional, Self::block)?;
        Ok(self.branches(condition, then, otherwise, self.since(start)))
    }

    pub fn condition(&mut self) -> Parsed<Value<'a>> {
        F::expression(self).map(|value| self.truthy(value))
    }

    pub fn assertion(&mut self, start: Span) -> Parsed<Value<'a>> {
        let condition = self.condition()?;
        Ok(Value::new(self.build.assert(condition.expr, None, self.since(start)), Ty::UNIT))
    }

    /// What follows a `return`, if anything does.
    pub fn returned(&mut self, result: Ty<'a>) -> Parsed<Option<Value<'a>>> {
        (!self.token().starts_line && !self.token().is_any(&["}", ";"])).then(|| self.value_as(result)).transpose()
    }

    /// Any `[]` and `?` after a type.
    pub fn type_suffixes(&mut self, mut ty: Ty<'a>) -> Parsed<Ty<'a>> {
        while !self.token().starts_line && self.token().is_any(&["[", "?"]) {
            self.grow()?;
            ty = if self.bump().is("?") {
                self.optional(ty)
            } else {
                self.expect("]").map(|_| self.built("List", &[ty]))?
            };
        }
        Ok(ty)
    }

    /// `(name: Type, ...)`, which come into scope.
    pub fn parameters(&mut self, ty: fn(&mut Self) -> Parsed<Ty<'a>>) -> Parsed<(Vec<Ty<'a>>, Vec<Parameter<'a>>)> {
        self.expect("(")?;
        let parameters = self.separated(")", |reader| {
            let (name, start, ty) = (reader.word()?, reader.expect(":").map(|_| reader.span())?, ty(reader)?);
            let name = reader.bind_parameter(name, ty).name;
            Ok((ty, Parameter { name, ty: reader.written(ty, reader.since(start)), mutable: false }))
        })?;
        Ok(parameters.into_iter().unzip())
    }

    pub fn optional(&self, ty: Ty<'a>) -> Ty<'a> {
        if ty.is("Option") { ty } else { self.built("Option", &[ty]) }
    }

    pub fn operators(&mut self) -> Parsed<Value<'a>> {
        self.infix(&LEVELS, Self::unary, |reader, operator, left, right, span| {
            reader.mixed(operator, left, right, span)
        })
    }

    pub fn mixed(&mut self, token: Token<'a>, left: Value<'a>, right: Value<'a>, span: Span) -> Parsed<Value<'a>> {
        let operator = token.operator().unwrap_or(Operator::Equal);
        let (left, right) = match operator {
            Operator::Or if left.ty != Ty::BOOL && inside(left.ty) == right.ty => {
                return Ok(self.first_truthy(left, right, span));
            }
            Operator::And | Operator::Or => (self.truthy(left), self.truthy(right)),
            Operator::Equal | Operator::NotEqual => self.comparable(left, right, span)?,
            _ => {
                let (left, right) = (self.present(left), self.present(right));
                let types = [left.ty, right.ty];
                if operator == Operator::Add && types.contains(&Ty::STRING) {
                    (self.text_of(left)?, self.text_of(right)?)
                } else if is_arithmetic(operator) && left.ty.is("List") {
                    return Err(unsupported(span, "arithmetic on an array"));
                } else if operator == Operator::Divide || types.contains(&Ty::FLOAT) {
                    (self.coerced(left, Ty::FLOAT), self.coerced(right, Ty::FLOAT))
                } else {
                    (left, right)
                }
            }
        };
        Ok(self.operated(operator, left, right, span))
    }

    fn comparable(&mut self, left: Value<'a>, right: Value<'a>, span: Span) -> Parsed<(Value<'a>, Value<'a>)> {
        if let Some(empty) = [left, right].iter().find(|operand| operand.ty == Ty::UNIT) {
            return Err(Diagnostic::error("type-mismatch", empty.span(), "this gives no value to compare"));
        }
        let types = [inside(left.ty), inside(right.ty)];
        if F::COMPARES_IDENTITY && types.iter().all(|&ty| ty.is("List") || self.fields(ty).is_some()) {
            let error = unsupported(span, "a comparison of two arrays or objects");
            return Err(with_help(error, "it would ask whether they are the same one; compare their parts"));
        }
        let common =
            types.into_iter().find(|ty| ty.is("Float") || ty.is("Date")).unwrap_or(self.join(types[0], types[1]));
        let common = if left.ty.is("Option") || right.ty.is("Option") { self.optional(common) } else { common };
        Ok((self.coerced(left, common), self.coerced(right, common)))
    }

    /// `a || b`, where they are no `Bool`.
    fn first_truthy(&mut self, left: Value<'a>, right: Value<'a>, span: Span) -> Value<'a> {
        let (binding, held) = self.held("first", left);
        let (condition, then) = (self.truthy(held), self.present(held));
        let chosen = self.branches(condition, then, Some(right), span);
        Value { expr: self.build.preceded(&[binding], chosen.expr), ..chosen }
    }

    /// A `let` of a name that the file does not use, and that variable.
    pub fn held(&mut self, stem: &'a str, value: Value<'a>) -> (Statement<'a>, Value<'a>) {
        let name = Name { text: self.unused(stem), span: value.span() };
        (self.build.binding(false, name, None, value.expr), Value::new(self.build.name(name.text, name.span), value.ty))
    }

    /// A number is written by the prelude's `number_text`, in a format that has one.
    pub fn text_of(&mut self, value: Value<'a>) -> Parsed<Value<'a>> {
        match value.ty {
            Ty::INT | Ty::BOOL => Ok(self.library("to_string", &[value], value.span())),
            Ty::FLOAT if self.find_helper("number_text").is_some() => {
                self.prelude("number_text", &[value], value.span())
            }
            _ => Ok(value),
        }
    }

    pub fn truthy(&mut self, value: Value<'a>) -> Value<'a> {
        let (build, span) = (self.build, value.span());
        let zero = Value::new(build.number("0", span), Ty::INT);
        match value.ty {
            Ty::INT => self.operated(Operator::NotEqual, value, zero, span),
            Ty::STRING => {
                self.operated(Operator::NotEqual, value, Value::new(build.string("", span), Ty::STRING), span)
            }
            // NaN is false too.
            Ty::FLOAT => {
                let size = self.library("abs", &[value], span);
                self.operated(Operator::Greater, size, zero, span)
            }
            ty if ty.is("Option") => {
                let test = self.each_of(value, |reader, item| Ok(reader.truthy(item))).unwrap_or(value);
                Value {
                    ty: Ty::BOOL,
                    ..self.library("unwrap_or", &[test, Value::new(build.boolean(false, span), Ty::BOOL)], span)
                }
            }
            ty if ty.is("List") || self.fields(ty).is_some() => {
                Value::new(build.preceded(&[build.ignore(value.expr)], build.boolean(true, span)), Ty::BOOL)
            }
            _ => value,
        }
    }

    /// `map`, of a list or an option.
    pub fn each_of(
        &mut self,
        whole: Value<'a>,
        change: impl FnOnce(&mut Self, Value<'a>) -> Parsed<Value<'a>>,
    ) -> Parsed<Value<'a>> {
        let (build, span) = (self.build, whole.span());
        let changed = change(self, Value::new(build.name("item", span), whole.ty.argument(0)))?;
        let closure = build.closure(&[(Name { text: "item", span }, None)], None, changed.expr, span);
        Ok(Value::new(
            build.method(self.reserve("map"), &[whole.expr, closure], span),
            self.make(whole.ty.head, &[changed.ty]),
        ))
    }

    /// It is a fault to use `null` as a value.
    pub fn present(&mut self, value: Value<'a>) -> Value<'a> {
        if value.ty.is("Option") { self.library("unwrap", &[value], value.span()) } else { value }
    }

    pub fn coerced(&mut self, value: Value<'a>, ty: Ty<'a>) -> Value<'a> {
        let (build, span) = (self.build, value.span());
        match (value.ty, value.expr.kind) {
            (Ty::UNKNOWN | Ty::NEVER, _) => value,
            _ if ty == Ty::UNKNOWN || ty == value.ty => value,
            (own, ExprKind::Name("None")) if own.is("Option") && ty.is("Option") => value,
            (own, _) if own.is("Option") && ty.is("Option") => {
                self.each_of(value, |reader, item| Ok(reader.coerced(item, inside(ty)))).unwrap_or(value)
            }
            _ if ty.is("Option") => Value::new(build.call("Some", &[self.coerced(value, inside(ty)).expr], span), ty),
            (own, _) if own.is("Option") => {
                let present = self.present(value);
                self.coerced(present, ty)
            }
            (Ty::INT, ExprKind::Whole(digits)) if ty == Ty::FLOAT => self.float(digits, span),
            (Ty::INT, _) if ty == Ty::FLOAT => self.library("to_float", &[value], span),
            (Ty::STRING, _) if ty.is("Date") => Value::new(build.call(self.reserve("date"), &[value.expr], span), ty),
            _ => value,
        }
    }

    /// A value for a place of this type, which says what an object or an array is.
    pub fn value_as(&mut self, ty: Ty<'a>) -> Parsed<Value<'a>> {
        let (start, wanted) = (self.span(), inside(ty));
        let value = self.nested(|reader| match wanted.head {
            Head::Declared(id) if reader.is_at("{") && reader.fields(wanted).is_some() => reader.object_of(id, start),
            Head::Built("List") if reader.eat("[") => {
                let items = reader.until("]", |reader| reader.value_as(wanted.argument(0)))?;
                Ok(Value { ty: wanted, ..reader.list(&items, reader.since(start)) })
            }
            _ => F::expression(reader),
        })?;
        Ok(self.coerced(value, ty))
    }

    fn object_of(&mut self, id: SymbolId, start: Span) -> Parsed<Value<'a>> {
        let given = self.members(Ty::plain(Head::Declared(id)))?;
        self.completed(id, given, self.since(start))
    }

    /// `{ name: value }`, for a record of this type.
    pub fn members(&mut self, ty: Ty<'a>) -> Parsed<Labelled<'a>> {
        self.expect("{")?;
        self.until("}", |reader| {
            let name = reader.word()?;
            reader.expect(":")?;
            Ok((name, reader.value_as(reader.field_type(ty, name.text))?))
        })
    }

    /// The record, with something for each field that may be left out.
    pub fn completed(&mut self, id: SymbolId, mut given: Labelled<'a>, span: Span) -> Parsed<Value<'a>> {
        for &(text, ty) in self.fields(Ty::plain(Head::Declared(id))).unwrap_or_default() {
            if given.iter().all(|(name, _)| name.text != text) {
                let value = if ty.is("Option") {
                    Some(self.null(span))
                } else {
                    self.nested(|reader| F::omitted(reader, ty, span))?
                };
                given.extend(value.map(|value| (Name { text, span }, value)));
            }
        }
        Ok(self.record(id, None, &given, span))
    }

    fn null(&self, span: Span) -> Value<'a> {
        Value::new(self.build.name("None", span), self.optional(Ty::UNKNOWN))
    }

    /// After the opening bracket.
    pub fn arguments(&mut self, parameters: &[Ty<'a>]) -> Parsed<Vec<Value<'a>>> {
        let mut types = parameters.iter().copied();
        self.separated(")", |reader| reader.value_as(types.next().unwrap_or(Ty::UNKNOWN)))
    }

    fn eat_call(&mut self) -> bool {
        !self.token().starts_line && self.eat("(")
    }

    pub fn unary(&mut self) -> Parsed<Value<'a>> {
        let start = self.span();
        if self.token().is_any(&["!", "not", "-"]) {
            let (is_minus, operand) = (self.bump().is("-"), self.nested(Self::unary)?);
            let operand = if is_minus { self.present(operand) } else { self.truthy(operand) };
            return Ok(if is_minus {
                self.negated(operand, self.since(start))
            } else {
                self.inverted(operand, self.since(start))
            });
        }
        let mut value = F::operand(self)?.map_or_else(|| self.primary(), Ok)?;
        while self.eat(".") {
            self.grow()?;
            value = self.member(value, start)?;
        }
        if self.is_at("[") && !self.token().starts_line {
            return Err(unsupported(self.span(), "indexing"));
        }
        Ok(value)
    }

    fn member(&mut self, owner: Value<'a>, start: Span) -> Parsed<Value<'a>> {
        let (owner, name) = (self.present(owner), self.word()?);
        let is_sequence = owner.ty == Ty::STRING || owner.ty.is("List");
        if !self.eat_call() {
            let span = self.since(start);
            return Ok(if is_sequence && name.text == "length" {
                self.library("len", &[owner], span)
            } else {
                self.field(owner, name, span)
            });
        }
        let mut arguments =
            self.arguments(&[owner.ty.argument(0)][..usize::from(owner.ty.is("List") && name.text == "includes")])?;
        arguments.insert(0, owner);
        let span = self.since(start);
        match (
            F::method(self, name, &arguments, span)?,
            METHODS.iter().find(|(own, _)| is_sequence && *own == name.text),
        ) {
            (Some(value), _) => Ok(value),
            (None, Some((_, ours))) => Ok(self.library(ours, &arguments, span)),
            (None, None) => Err(unsupported(name.span, format_args!("the method `{}`", name.text))),
        }
    }

    fn primary(&mut self) -> Parsed<Value<'a>> {
        let start = self.span();
        if let Some(literal) = self.literal() {
            return Ok(literal);
        } else if self.eat("null") {
            return Ok(self.null(start));
        } else if self.eat("(") {
            let inside = F::expression(self)?;
            return self.expect(")").map(|_| inside);
        } else if self.eat("[") {
            let items = self.until("]", F::expression)?;
            let common = if items.iter().any(|item| item.ty == Ty::FLOAT) { Ty::FLOAT } else { Ty::UNKNOWN };
            let items: Vec<_> = items.into_iter().map(|item| self.coerced(item, common)).collect();
            return Ok(self.list(&items, self.since(start)));
        }
        let name = self.take(Kind::Word, "a value")?;
        if let Some(local) = self.local(name.text) {
            return self.read(local, start);
        }
        let id = self.resolve(name)?;
        match self.meaning(id) {
            Meaning::Record(_) if self.is_at("{") => self.object_of(id, start),
            meaning if self.eat_call() => {
                let parameters = if let Meaning::Function(signature) = meaning { signature.parameters } else { &[] };
                let arguments = self.arguments(parameters)?;
                self.call(id, &arguments, self.since(start))
            }
            _ => self.value_of_symbol(id, start),
        }
    }

    /// A function's body, which gives this result.
    pub fn giving(&mut self, body: Value<'a>, result: Ty<'a>) -> Expr<'a> {
        if result == Ty::UNIT {
            self.voided(body)
        } else if body.ty == Ty::UNIT {
            body.expr
        } else {
            self.coerced(body, result).expr
        }
    }
}

/// What it is when it is not `null`.
pub fn inside(ty: Ty) -> Ty {
    if ty.is("Option") { ty.argument(0) } else { ty }
}
