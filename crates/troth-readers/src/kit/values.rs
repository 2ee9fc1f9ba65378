//! Lowered expressions with their types: literals, operators, blocks and branches.

use troth_syntax::Span;
use troth_syntax::tree::{Arm, Expr, ExprKind, Name, Operator, Statement};

use super::{Format, Head, Kind, Parsed, Reader, Token, Ty};

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub expr: Expr<'a>,
    pub ty: Ty<'a>,
    /// In a format with references, a bit for each piece of storage that it may have in common with a variable.
    pub shares: u128,
}

impl<'a> Value<'a> {
    pub fn new(expr: Expr<'a>, ty: Ty<'a>) -> Self {
        Value { expr, ty, shares: 0 }
    }

    pub fn span(&self) -> Span {
        self.expr.span
    }

    /// Without what makes a literal a `Float`, for where one is expected anyway.
    pub fn bare(&self) -> Expr<'a> {
        match self.expr.kind {
            ExprKind::Method(Name { text: "to_float", .. }, [literal])
                if literal.span == self.span() && is_number(literal) =>
            {
                *literal
            }
            _ => self.expr,
        }
    }
}

/// One line of a block.
pub enum Line<'a> {
    Statement(Statement<'a>),
    /// The block's value, if it comes last.
    Value(Value<'a>),
}

type Rule<R, T> = fn(&mut R) -> Parsed<T>;

fn is_number(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Negate(operand) => is_number(operand),
        kind => matches!(kind, ExprKind::Whole(_) | ExprKind::Fraction(_)),
    }
}

pub fn is_arithmetic(operator: Operator) -> bool {
    matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Remainder)
}

impl Token<'_> {
    /// The operator of Troth that most languages spell this way.
    pub fn operator(&self) -> Option<Operator> {
        Some(match self.text {
            "||" | "or" => Operator::Or,
            "&&" | "and" => Operator::And,
            "==" | "=" => Operator::Equal,
            "!=" => Operator::NotEqual,
            "<" => Operator::Less,
            "<=" => Operator::LessEqual,
            ">" => Operator::Greater,
            ">=" => Operator::GreaterEqual,
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            "%" => Operator::Remainder,
            _ => return None,
        })
    }

    pub fn is_arithmetic(&self) -> bool {
        self.kind == Kind::Symbol && self.operator().is_some_and(is_arithmetic)
    }
}

impl<'a, F: Format<'a>> Reader<'a, F> {
    /// Takes a number, string or `Bool`, if one comes next.
    pub fn literal(&mut self) -> Option<Value<'a>> {
        let Token { kind, text, span, .. } = self.token();
        let value = match kind {
            Kind::Whole => Value::new(self.build.number(text, span), Ty::INT),
            Kind::Fraction => self.float(text, span),
            Kind::Text => Value::new(self.build.string(text, span), Ty::STRING),
            Kind::Word if matches!(text, "true" | "false") => {
                Value::new(self.build.boolean(text == "true", span), Ty::BOOL)
            }
            _ => return None,
        };
        self.bump();
        Some(value)
    }

    /// Left to itself, such a literal would be one of Troth's exact decimals.
    pub fn float(&mut self, digits: &'a str, span: Span) -> Value<'a> {
        let (build, number) = (self.build, self.build.number(digits, span));
        let is_negative_zero = digits.starts_with('-') && digits.parse() == Ok(0.0);
        if troth_library::Decimal::parse(digits).is_some() && !is_negative_zero {
            return Value::new(build.method(self.reserve("to_float"), &[number], span), Ty::FLOAT);
        }
        let binding = build.binding(false, Name { text: "x", span }, Some(build.ty("Float", &[], span)), number);
        Value::new(build.preceded(&[binding], build.name("x", span)), Ty::FLOAT)
    }

    pub fn unit(&self, span: Span) -> Value<'a> {
        Value::new(Expr { kind: ExprKind::Tuple(&[]), span }, Ty::UNIT)
    }

    /// An operator with Troth's meaning.
    pub fn operation(&self, operator: Token, left: Value<'a>, right: Value<'a>, span: Span) -> Value<'a> {
        self.operated(operator.operator().unwrap_or(Operator::Equal), left, right, span)
    }

    pub fn operated(&self, operator: Operator, left: Value<'a>, right: Value<'a>, span: Span) -> Value<'a> {
        let is_float = self.base(left.ty) == Ty::FLOAT && self.base(right.ty) == Ty::FLOAT;
        let (first, second) = match is_float {
            true if is_number(&right.bare()) => (left.expr, right.bare()),
            true => (left.bare(), right.expr),
            false => (left.expr, right.expr),
        };
        let ty = if is_arithmetic(operator) { self.base(self.join(left.ty, right.ty)) } else { Ty::BOOL };
        Value::new(self.build.binary(operator, first, second, span), ty)
    }

    pub fn negated(&self, operand: Value<'a>, span: Span) -> Value<'a> {
        Value::new(self.build.negate(operand.expr, span), self.base(operand.ty))
    }

    pub fn inverted(&self, operand: Value<'a>, span: Span) -> Value<'a> {
        Value::new(self.build.not(operand.expr, span), Ty::BOOL)
    }

    /// The value for a place that is declared with this type.
    pub fn fitted(&self, value: Value<'a>, ty: Ty<'a>) -> Expr<'a> {
        if self.base(ty) == Ty::FLOAT { value.bare() } else { value.expr }
    }

    /// One type for all of these, and all that they share.
    pub fn merged(&self, expr: Expr<'a>, values: &[Value<'a>]) -> Value<'a> {
        let ty = values.iter().fold(Ty::NEVER, |ty, value| self.join(ty, value.ty));
        Value { expr, ty, shares: values.iter().fold(0, |shares, value| shares | value.shares) }
    }

    pub fn list(&self, items: &[Value<'a>], span: Span) -> Value<'a> {
        let exprs = items
            .iter()
            .enumerate()
            .map(|(index, item)| if index == 0 { item.expr } else { self.fitted(*item, items[0].ty) });
        let merged = self.merged(self.build.list(&exprs.collect::<Vec<_>>(), span), items);
        Value { ty: self.built("List", &[if items.is_empty() { Ty::UNKNOWN } else { merged.ty }]), ..merged }
    }

    pub fn field(&self, owner: Value<'a>, name: Name<'a>, span: Span) -> Value<'a> {
        Value { expr: self.build.field(owner.expr, name, span), ty: self.field_type(owner.ty, name.text), ..owner }
    }

    /// Lines up to a `}`, or until `stops`. A last value comes apart.
    pub fn statements(
        &mut self,
        stops: fn(&Self) -> bool,
        line: Rule<Self, Line<'a>>,
    ) -> Parsed<(Vec<Statement<'a>>, Option<Value<'a>>)> {
        let (mut statements, mut last) = (Vec::new(), None);
        while !self.is_at("}") && !stops(self) {
            statements.extend(last.take().map(|value| self.discarded(value)));
            match line(self)? {
                Line::Statement(statement) => statements.push(statement),
                Line::Value(value) => last = Some(value),
            }
        }
        Ok((statements, last))
    }

    /// Lines in braces, with a scope of their own.
    pub fn block_of(&mut self, line: Rule<Self, Line<'a>>) -> Parsed<Value<'a>> {
        let start = self.expect("{")?;
        let (mut statements, last) = self.scoped(|reader| reader.statements(|_| false, line))?;
        self.expect("}")?;
        statements.extend(last.map(|last| Statement::Expr(last.expr)));
        statements.retain(|statement| !matches!(statement, Statement::Expr(Expr { kind: ExprKind::Block([]), .. })));
        let expr = self.build.block(&statements, self.since(start));
        Ok(last.map_or(Value::new(expr, Ty::UNIT), |last| Value { expr, ..last }))
    }

    /// Any `else if` or `else` that comes next.
    pub fn otherwise(
        &mut self,
        conditional: Rule<Self, Value<'a>>,
        block: Rule<Self, Value<'a>>,
    ) -> Parsed<Option<Value<'a>>> {
        self.after("else", |reader| if reader.is_at("if") { reader.nested(conditional) } else { block(reader) })
    }

    pub fn branches(
        &self,
        condition: Value<'a>,
        then: Value<'a>,
        otherwise: Option<Value<'a>>,
        span: Span,
    ) -> Value<'a> {
        match otherwise {
            Some(last) => {
                self.merged(self.build.conditional(condition.expr, then.expr, Some(last.expr), span), &[then, last])
            }
            None => Value::new(self.build.conditional(condition.expr, self.voided(then), None, span), Ty::UNIT),
        }
    }

    /// Nothing is printed, but working out what would be may still fault.
    pub fn printed(&self, shown: Value<'a>, span: Span) -> Value<'a> {
        let is_inert = matches!(shown.bare().kind, ExprKind::Text(_) | ExprKind::Name(_)) || is_number(&shown.bare());
        Value::new(self.build.block((!is_inert).then(|| self.build.ignore(shown.expr)).as_slice(), span), Ty::UNIT)
    }

    pub fn range(&self, from: Value<'a>, to: Value<'a>, span: Span) -> Value<'a> {
        Value::new(self.build.binary(Operator::Range, from.expr, to.expr, span), self.built("List", &[Ty::INT]))
    }

    pub fn failure(&mut self, message: &'a str, span: Span) -> Value<'a> {
        Value::new(self.build.call(self.reserve("fail"), &[self.build.string(message, span)], span), Ty::NEVER)
    }

    /// Runs it for its effects alone.
    pub fn discarded(&self, value: Value<'a>) -> Statement<'a> {
        if value.ty.has_no_value() {
            Statement::Expr(value.expr)
        } else {
            self.without_value(value.expr, self.base(value.ty))
        }
    }

    /// As [`Self::discarded`], for where an expression is needed.
    pub fn voided(&self, value: Value<'a>) -> Expr<'a> {
        self.as_expression(self.discarded(value), value.span())
    }

    fn as_expression(&self, statement: Statement<'a>, span: Span) -> Expr<'a> {
        if let Statement::Expr(expr) = statement { expr } else { self.build.block(&[statement], span) }
    }

    fn without_value(&self, expr: Expr<'a>, ty: Ty<'a>) -> Statement<'a> {
        let (build, span) = (self.build, expr.span);
        let branch = |expr: &Expr<'a>| self.as_expression(self.without_value(*expr, ty), expr.span);
        Statement::Expr(match expr.kind {
            _ if self.printed.contains(&span) => return build.ignore(expr),
            ExprKind::Block([earlier @ .., Statement::Expr(last)]) => {
                build.block(&[earlier, &[self.without_value(*last, ty)]].concat(), span)
            }
            // An assertion that lacks its keyword, or a call that lacks its arguments, is left for the checker to refuse.
            ExprKind::Binary(operator, ..) if !is_arithmetic(operator) => expr,
            ExprKind::Not(_) => expr,
            ExprKind::Name(_) | ExprKind::Field(..) if ty == Ty::BOOL || ty.head == Head::Function => expr,
            ExprKind::If(condition, then, otherwise) => {
                build.conditional(*condition, branch(then), otherwise.map(branch), span)
            }
            ExprKind::Match(subject, arms) => build.choice(
                *subject,
                build.each(arms.iter().map(|arm| Arm { value: branch(&arm.value), ..*arm })),
                span,
            ),
            ExprKind::Block(_) | ExprKind::Tuple([]) | ExprKind::Assign(..) | ExprKind::Assert(..) => expr,
            ExprKind::For(..) | ExprKind::While(..) | ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue => {
                expr
            }
            _ => return build.ignore(expr),
        })
    }
}
