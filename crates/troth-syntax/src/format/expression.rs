//! Expressions and statements.

use std::fmt::Write;

use super::layout::{INDENT, Members, Separator};
use super::pattern::commas;
use super::{Doc, Printer, docs};
use crate::Span;
use crate::parser::Level;
use crate::tree::{Arm, Block, Closure, Expr, ExprKind, Name, Operator, Record, Statement};

impl<'a> Printer<'a> {
    pub(super) fn block(&mut self, block: &Block<'a>) -> Doc<'a> {
        self.statements(block.statements, block.span.end).braced()
    }

    fn statements(&mut self, statements: &[Statement<'a>], end: u32) -> Members<'a> {
        let span = |statement: &Statement| match statement {
            Statement::Let(binding) => binding.pattern.span.to(binding.value.span),
            Statement::Expr(expr) => expr.span,
        };
        self.members(statements, end, Separator::Line, span, Self::statement)
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Doc<'a> {
        match statement {
            Statement::Let(binding) => docs![
                if binding.mutable { "var " } else { "let " },
                self.pattern(&binding.pattern),
                self.annotation(binding.ty.as_ref()),
                " = ",
                self.expression(&binding.value),
            ],
            Statement::Expr(expr) => self.bare(expr),
        }
    }

    fn as_block(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        self.branch(expr).group()
    }

    fn branch(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        match expr.kind {
            ExprKind::Block(statements) => self.statements(statements, expr.span.end).ungrouped(),
            _ => self.statements(&[Statement::Expr(*expr)], 0).ungrouped(),
        }
    }

    pub(super) fn expression(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        use ExprKind::*;
        match expr.kind {
            For(..) | While(..) | Assign(..) | Assert(..) | Assume(_) => self.as_block(expr),
            _ => self.bare(expr),
        }
    }

    /// The body of an arm or closure, which a comma would end.
    fn action(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        if matches!(expr.kind, ExprKind::Assert(_, Some(_))) { self.as_block(expr) } else { self.bare(expr) }
    }

    /// For where a `{` comes next, so that a record needs parentheses.
    pub(super) fn condition(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        if shows_record(expr) { docs!["(", self.expression(expr), ")"] } else { self.expression(expr) }
    }

    pub(super) fn members_of_a_type(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        if shows_record(expr) { self.condition(expr) } else { self.operand(expr, Level::Range) }
    }

    fn operand(&mut self, expr: &Expr<'a>, loosest: Level) -> Doc<'a> {
        if self.needs_parentheses(expr, loosest) {
            docs!["(", self.expression(expr), ")"]
        } else {
            self.expression(expr)
        }
    }

    /// The author's own are kept around an operator, since they are there to be read.
    fn needs_parentheses(&self, expr: &Expr, loosest: Level) -> bool {
        let is_written = |first: u32| self.is_troth && self.between(expr.span.start, first).starts_with('(');
        match (binary(expr), expr.kind) {
            (Some(operation), _) => operation.level < loosest || is_written(operation.left.span.start),
            (_, ExprKind::Not(operand)) => Level::Not < loosest || is_written(operand.span.start),
            (_, ExprKind::Negate(_)) => Level::Negation < loosest,
            (_, ExprKind::Closure(_) | ExprKind::Return(_) | ExprKind::Directive(_)) => true,
            (_, ExprKind::If(condition, ..) | ExprKind::Match(condition, _)) => {
                !self.is_troth || is_written(condition.span.start)
            }
            _ => false,
        }
    }

    fn bare(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        let end = expr.span.end;
        if let Some(operation) = binary(expr) {
            return self.operations(&operation).group();
        }
        match expr.kind {
            ExprKind::Bool(value) => docs![if value { "true" } else { "false" }],
            ExprKind::Whole(digits) | ExprKind::Fraction(digits) => docs![self.spelling(expr.span).unwrap_or(digits)],
            ExprKind::Text(text) => self.text(&Name { text, span: expr.span }),
            ExprKind::Interpolation(pieces) => self.interpolation(pieces, expr.span),
            ExprKind::Name(name) => docs![name],
            ExprKind::Tuple(items) => self.list("(", items, end, ")"),
            ExprKind::List(items) => self.list("[", items, end, "]"),
            ExprKind::Map([]) => docs!["{:}"],
            ExprKind::Map(entries) => {
                let span = |(key, value): &(Expr, Expr)| key.span.to(value.span);
                let entries = self.members(entries, end, Separator::Comma, span, |printer, (key, value)| {
                    docs![printer.expression(key), ": ", printer.expression(value)]
                });
                entries.bracketed("{", "}")
            }
            ExprKind::Record(record) => self.record(record, end),
            ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Call(..)
            | ExprKind::Method(..)
            | ExprKind::Try(_) => self.chain(expr),
            ExprKind::Negate(operand) => docs!["-", self.operand(operand, Level::Postfix)],
            ExprKind::Not(operand) => docs!["not ", self.operand(operand, Level::Not)],
            ExprKind::Binary(..) => unreachable!("it is printed above"),
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::Block(_) => self.as_block(expr),
            ExprKind::If(..) => self.conditional(expr),
            ExprKind::Match(subject, arms) => {
                let subject = self.condition(subject);
                let span = |arm: &Arm| arm.pattern.span.to(arm.value.span);
                docs!["match ", subject, " ", self.members(arms, end, Separator::CommaOrLine, span, Self::arm).braced()]
            }
            ExprKind::For(item, items, body) => {
                docs!["for ", self.pattern(item), " in ", self.condition(items), " ", self.as_block(body)]
            }
            ExprKind::While(condition, body) => docs!["while ", self.condition(condition), " ", self.as_block(body)],
            ExprKind::Break => docs!["break"],
            ExprKind::Continue => docs!["continue"],
            ExprKind::Return(value) => docs!["return", value.map(|value| docs![" ", self.expression(value)])],
            ExprKind::Assign(operator, place, value) => {
                docs![self.expression(place), " ", operator.map(symbol), "= ", self.expression(value)]
            }
            ExprKind::Assert(condition, message) => {
                docs!["assert ", self.expression(condition), message.map(|text| docs![", ", self.expression(text)])]
            }
            ExprKind::Assume(condition) => docs!["assume ", self.expression(condition)],
            ExprKind::Directive(directive) => self.directive(directive, end),
            ExprKind::Think(think) => {
                let values = std::iter::once(think.prompt).chain(think.context.iter().map(|(_, value)| *value));
                docs!["think[", self.ty(&think.answer), "]", self.list("(", &values.collect::<Vec<_>>(), end, ")")]
            }
            ExprKind::Judge(&subject, &criterion) => docs!["judge", self.list("(", &[subject, criterion], end, ")")],
            ExprKind::Measure(metric, value) => docs!["measure ", metric.text, " = ", self.expression(value)],
            ExprKind::Hole(text) => {
                self.spelling(expr.span).map_or_else(|| docs!["@(\"", escaped(text), "\")"], Doc::text)
            }
        }
    }

    /// A run of operators of one level. `and`, `or` and `implies` may start a line, and the others may end one.
    fn operations(&mut self, &Operation { left, symbol, level, right }: &Operation<'a>) -> Doc<'a> {
        let loosest = match level {
            Level::Implies => Level::Or,
            Level::Comparison => Level::Range,
            _ => level,
        };
        let before = match binary(left) {
            Some(earlier) if earlier.level == level && !self.needs_parentheses(left, loosest) => {
                self.operations(&earlier)
            }
            _ => self.operand(left, loosest),
        };
        let (from, to) = (left.span.end, right.span.start);
        let is_hugged = level == Level::Comparison && is_bracketed(right) && !self.between(from, to).contains('\n');
        let joint = match level {
            Level::Range => docs![symbol],
            _ if is_hugged => return docs![before, " ", symbol, " ", self.operand(right, level.right_side())],
            Level::Implies | Level::Or | Level::And => docs![self.continuation(from, to, Doc::line()), symbol, " "],
            Level::Comparison => docs![" ", symbol, self.continuation(from, to, Doc::space())],
            _ => docs![" ", symbol, self.continuation(from, to, Doc::line())],
        };
        docs![before, docs![joint, self.operand(right, level.right_side())].nest(INDENT)]
    }

    /// Calls, fields and indexes in a row. Several methods may each take a line.
    fn chain(&mut self, last: &Expr<'a>) -> Doc<'a> {
        let mut links = Vec::new();
        let (mut first, mut calls_a_field) = (last, false);
        while let Some(owner) = owner(first).filter(|_| !calls_a_field) {
            calls_a_field = matches!((owner.kind, first.kind), (ExprKind::Field(..), ExprKind::Call(..)));
            links.push((owner, first));
            first = owner;
        }
        let methods = links.iter().filter(|(_, link)| matches!(link.kind, ExprKind::Method(..))).count();
        let first =
            if calls_a_field { docs!["(", self.chain(first), ")"] } else { self.operand(first, Level::Postfix) };
        let (mut rest, mut may_break) = (Doc::nil(), false);
        for (owner, link) in links.into_iter().rev() {
            rest = rest.append(match link.kind {
                ExprKind::Field(_, name) => docs![".", name.text],
                ExprKind::Index(_, indexes) => self.list("[", indexes, link.span.end, "]"),
                ExprKind::Call(_, arguments) => self.list("(", arguments, link.span.end, ")"),
                ExprKind::Method(name, [_, arguments @ ..]) => {
                    let (from, to) = (owner.span.end, name.span.start);
                    let is_spread = methods > 1 && !last_is_hugged(last) || self.between(from, to).contains('\n');
                    may_break |= is_spread;
                    let way = is_spread.then(|| self.continuation(from, to, Doc::line_()));
                    docs![way, ".", name.text, self.list("(", arguments, link.span.end, ")")]
                }
                _ => docs!["?"],
            });
        }
        if may_break { docs![first, rest.nest(INDENT)].group() } else { docs![first, rest] }
    }

    /// A last item with brackets of its own breaks those, rather than the list.
    fn list(&mut self, open: &'a str, items: &[Expr<'a>], end: u32, close: &'a str) -> Doc<'a> {
        if let [earlier @ .., last] = items
            && is_bracketed(last)
            && !earlier.iter().any(is_bracketed)
            && !self.is_below_its_bracket(items[0].span)
            && !self.has_comment_before(last.span.start)
        {
            return docs![open, commas(items.iter().map(|item| self.expression(item))), close];
        }
        self.members(items, end, Separator::Comma, |item| item.span, Self::expression).bracketed(open, close)
    }

    pub(super) fn record(&mut self, record: &Record<'a>, end: u32) -> Doc<'a> {
        let named = record.fields.iter().map(|(name, value)| (Some(name), value));
        let fields: Vec<_> = record.base.iter().map(|base| (None, base)).chain(named).collect();
        let span = |(name, value): &(Option<&Name>, &Expr)| name.map_or(value.span, |name| name.span.to(value.span));
        let fields = self.members(&fields, end, Separator::Comma, span, |printer, &(name, value)| match name {
            None => docs!["..", printer.expression(value)],
            Some(name) if matches!(value.kind, ExprKind::Name(same) if same == name.text) => docs![name.text],
            Some(name) => docs![name.text, ": ", printer.expression(value)],
        });
        docs![record.name.text, " ", fields.braced()]
    }

    fn closure(&mut self, closure: &Closure<'a>) -> Doc<'a> {
        let parameters = closure.parameters.iter();
        let parameters = parameters.map(|(name, ty)| docs![self.single_pattern(name), self.annotation(ty.as_ref())]);
        let (parameters, result) = (commas(parameters), self.result(closure.result.as_ref()));
        let is_braced = result.is_some() && !self.is_troth;
        let body = if is_braced { self.as_block(&closure.body) } else { self.action(&closure.body) };
        docs!["|", parameters, "|", result, " ", body]
    }

    /// Its branches share one line, or are all open.
    fn conditional(&mut self, expr: &Expr<'a>) -> Doc<'a> {
        let (mut text, mut next) = (Doc::nil(), Some(expr));
        while let Some(&Expr { kind: ExprKind::If(condition, then, otherwise), .. }) = next {
            text = docs![text, "if ", self.condition(condition), " ", self.branch(then), otherwise.map(|_| " else ")];
            next = otherwise;
        }
        docs![text, next.map(|last| self.branch(last))].group()
    }

    fn arm(&mut self, arm: &Arm<'a>) -> Doc<'a> {
        let pattern = self.pattern(&arm.pattern);
        docs![pattern, arm.guard.map(|guard| docs![" if ", self.expression(&guard)]), " => ", self.action(&arm.value)]
    }

    /// A literal as the author wrote it.
    pub(super) fn spelling(&self, span: Span) -> Option<&'a str> {
        self.written(span).filter(|text| !text.starts_with('(') && !text.contains('\n'))
    }

    pub(super) fn text(&self, text: &Name<'a>) -> Doc<'a> {
        self.spelling(text.span).map_or_else(|| docs!["\"", escaped(text.text), "\""], Doc::text)
    }

    fn interpolation(&mut self, pieces: &[Expr<'a>], span: Span) -> Doc<'a> {
        if let Some(written) = self.spelling(span) {
            return docs![written];
        }
        let pieces = pieces.iter().map(|piece| match piece.kind {
            ExprKind::Text(text) => docs![escaped(text)],
            _ => docs!["${", self.expression(piece).pretty(usize::MAX).to_string(), "}"],
        });
        docs!["\"", Doc::concat(pieces), "\""]
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        match letter {
            '"' | '\\' | '\n' | '\t' | '\r' => escaped.extend(letter.escape_default()),
            // The next piece of an interpolation may start with a brace.
            '$' if matches!(text.as_bytes().get(at + 1), Some(b'{') | None) => escaped += "\\$",
            _ if letter.is_control() => _ = write!(escaped, "{}", letter.escape_unicode()),
            _ => escaped.push(letter),
        }
    }
    escaped
}

struct Operation<'a> {
    left: &'a Expr<'a>,
    symbol: &'static str,
    level: Level,
    right: &'a Expr<'a>,
}

fn binary<'a>(expr: &Expr<'a>) -> Option<Operation<'a>> {
    match expr.kind {
        ExprKind::Binary(operator, left, right) => {
            Some(Operation { left, symbol: symbol(operator), level: Level::of(operator), right })
        }
        ExprKind::Not(&Expr { kind: ExprKind::Binary(Operator::In, left, right), .. }) => {
            Some(Operation { left, symbol: "not in", level: Level::Comparison, right })
        }
        _ => None,
    }
}

pub(super) fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Implies => "implies",
        Operator::Or => "or",
        Operator::And => "and",
        Operator::Equal => "==",
        Operator::NotEqual => "!=",
        Operator::Less => "<",
        Operator::LessEqual => "<=",
        Operator::Greater => ">",
        Operator::GreaterEqual => ">=",
        Operator::In => "in",
        Operator::Range => "..",
        Operator::RangeInclusive => "..=",
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Remainder => "%",
    }
}

/// What a call, field, index or `?` follows.
fn owner<'a>(expr: &Expr<'a>) -> Option<&'a Expr<'a>> {
    use ExprKind::*;
    match expr.kind {
        Field(owner, _) | Index(owner, _) | Call(owner, _) | Method(_, [owner, ..]) | Try(owner) => Some(owner),
        _ => None,
    }
}

fn is_bracketed(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Closure(closure) => matches!(closure.body.kind, ExprKind::Block(_) | ExprKind::Match(..)),
        ExprKind::Record(record) => !record.fields.is_empty(),
        kind => matches!(kind, ExprKind::List([_, ..]) | ExprKind::Map([_, ..]) | ExprKind::Match(..)),
    }
}

fn last_is_hugged(chain: &Expr) -> bool {
    matches!(chain.kind, ExprKind::Method(_, [_, .., last]) if is_bracketed(last))
}

/// Whether a record stands outside every bracket.
fn shows_record(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Record(_) => true,
        ExprKind::Negate(operand) | ExprKind::Not(operand) => shows_record(operand),
        ExprKind::Binary(_, left, right) => shows_record(left) || shows_record(right),
        _ => owner(expr).is_some_and(shows_record),
    }
}
