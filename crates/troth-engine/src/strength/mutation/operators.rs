//! The small mistakes that can be made in a function, each as an edit of its source and of its tree.

use troth_library::{Decimal, Text};
use troth_runtime::{Watchlist, show};
use troth_sema::program::{
    BinaryOp, EnumKind, Expr, ExprKind, Function, Literal, Pattern, Program, Rule, StateOp, Type, TypeId, UnaryOp,
};
use troth_syntax::{Sources, Span};

use crate::strength::chart::is_logic;

pub(super) struct Edit {
    /// Which expression of the body, counting parents first.
    ordinal: usize,
    change: Change,
    /// The nearest probe that runs whenever the expression does.
    pub mark: Option<u32>,
    pub span: Span,
    pub replacement: String,
}

enum Change {
    Operator(BinaryOp),
    Become(ExprKind),
    /// Leaves only this operand.
    Keep(usize),
    Negate,
    ToggleEnd,
    DropRules,
    Pattern {
        arm: usize,
        pattern: Pattern,
    },
}

impl Edit {
    pub fn apply(&self, function: &Function) -> Function {
        fn nth(expr: &mut Expr, left: &mut Option<usize>, change: &Change) {
            match left {
                None => {}
                Some(0) => {
                    *left = None;
                    change.apply(expr);
                }
                Some(count) => {
                    *count -= 1;
                    expr.each_child_mut(&mut |child| nth(child, left, change));
                }
            }
        }
        let mut mutated = function.clone();
        mutated.body.iter_mut().for_each(|body| nth(body, &mut Some(self.ordinal), &self.change));
        mutated
    }
}

impl Change {
    fn apply(&self, expr: &mut Expr) {
        match (self, &mut expr.kind) {
            (Change::Operator(new), ExprKind::Binary { op, .. }) => *op = *new,
            (Change::Become(kind), old) => old.clone_from(kind),
            (Change::Keep(0), ExprKind::Unary { operand, .. } | ExprKind::Binary { left: operand, .. })
            | (Change::Keep(_), ExprKind::Binary { right: operand, .. }) => *expr = (**operand).clone(),
            (Change::Negate, _) => expr.kind = ExprKind::Unary { op: UnaryOp::Not, operand: expr.clone().into() },
            (Change::ToggleEnd, ExprKind::Within { inclusive, .. } | ExprKind::ForRange { inclusive, .. }) => {
                *inclusive ^= true
            }
            (Change::DropRules, ExprKind::Rules(rules)) => rules.retain(|rule| rule.when.is_none()),
            (Change::Pattern { arm, pattern }, ExprKind::Match { arms, .. }) => arms[*arm].pattern = pattern.clone(),
            _ => unreachable!("a change is made for its expression"),
        }
    }
}

pub(super) fn edits(program: &Program, sources: &Sources, watchlist: &Watchlist, function: &Function) -> Vec<Edit> {
    let mut editor = Editor { program, sources, watchlist, seen: 0, at: (0, None), edits: Vec::new() };
    if let Some(body) = &function.body {
        // A generic function has no value that suits every type.
        editor.whole_body(body, if function.type_arguments.is_empty() { function.result } else { TypeId::NEVER });
        editor.visit(body, None, None);
    }
    editor.edits
}

struct Editor<'a> {
    program: &'a Program,
    sources: &'a Sources,
    watchlist: &'a Watchlist,
    seen: usize,
    /// The ordinal and mark of the expression in hand.
    at: (usize, Option<u32>),
    edits: Vec<Edit>,
}

fn truth(value: bool) -> Change {
    Change::Become(ExprKind::Literal(Literal::Bool(value)))
}

fn is_logical(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, .. })
}

impl Editor<'_> {
    fn add(&mut self, change: Change, span: Span, replacement: impl Into<String>) {
        let ((ordinal, mark), replacement) = (self.at, replacement.into());
        if self.sources.text(span) != replacement {
            self.edits.push(Edit { ordinal, change, mark, span, replacement });
        }
    }

    /// The place of `word` in the source between two expressions. Lowering makes some that have no such source.
    fn between(&self, left: Span, right: Span, word: &str) -> Option<Span> {
        let gap = Span { start: left.end, end: right.start, ..left };
        let text = (gap.start <= gap.end).then(|| self.sources.text(gap))?;
        let start =
            gap.start + text.find(word).filter(|_| !text.contains("//") || text.trim_start().starts_with(word))? as u32;
        Some(Span { start, end: start + word.len() as u32, ..gap })
    }

    fn visit(&mut self, expr: &Expr, parent: Option<&Expr>, mark: Option<u32>) {
        // A failure's message is no part of the logic either.
        if !is_logic(expr) || matches!(expr.kind, ExprKind::Fail(_)) {
            return expr.walk(&mut |_| self.seen += 1);
        }
        let mark = self.watchlist.mark_of(expr).or(mark);
        self.at = (self.seen, mark);
        self.seen += 1;
        parent.inspect(|parent| self.in_its_place(expr, parent));
        match &expr.kind {
            ExprKind::Literal(literal)
                if !matches!(parent.map(|parent| &parent.kind), Some(ExprKind::Interpolate(_))) =>
            {
                self.literal(literal, expr.span);
            }
            ExprKind::Interpolate(_) => {
                self.add(Change::Become(ExprKind::Literal(Literal::String(Text::new()))), expr.span, "\"\"")
            }
            ExprKind::Binary { op, left, right } => self.binary(expr, *op, [left, right], parent),
            ExprKind::Unary { operand, .. } if operand.span.start > expr.span.start => {
                self.add(Change::Keep(0), expr.span, self.bracketed(operand));
            }
            ExprKind::Within { value, low, high, inclusive } => {
                self.range_end(low, high, *inclusive);
                if let Some(span) = self.between(value.span, low.span, "not in") {
                    self.add(Change::Negate, span, "in");
                } else if let Some(span) = self.between(value.span, low.span, "in") {
                    self.add(Change::Negate, span, "not in");
                }
            }
            &ExprKind::State { op: StateOp::Reject(status), .. } => {
                let other = if status == 599 { status - 1 } else { status + 1 };
                let kind = ExprKind::State { op: StateOp::Reject(other), arguments: Vec::new() };
                self.add(Change::Become(kind), expr.span, format!("reject {other}"));
            }
            ExprKind::ForRange { low, high, inclusive, .. } => self.range_end(low, high, *inclusive),
            ExprKind::Construct { variant, fields } if fields.is_empty() => self.variant(expr, *variant),
            ExprKind::Match { subject, arms } => {
                let starts = [subject.span].into_iter().chain(arms.iter().map(|arm| arm.value.span));
                for (index, (arm, after)) in arms.iter().zip(starts).enumerate().take(arms.len() - 1) {
                    self.pattern(index, &arm.pattern, after, arm.guard.as_ref().unwrap_or(&arm.value).span);
                }
            }
            _ => {}
        }
        expr.each_child(&mut |child| self.visit(child, Some(expr), mark));
    }

    /// The edits that come of what the expression is to its parent.
    fn in_its_place(&mut self, expr: &Expr, parent: &Expr) {
        let is = |other: &Expr| std::ptr::eq(expr, other);
        match &parent.kind {
            ExprKind::If { condition, .. } if is(condition) => {
                [true, false].into_iter().for_each(|value| self.add(truth(value), expr.span, value.to_string()));
            }
            ExprKind::Match { arms, .. } if arms.iter().filter_map(|arm| arm.guard.as_ref()).any(is) => {
                [true, false].into_iter().for_each(|value| self.add(truth(value), expr.span, value.to_string()));
            }
            ExprKind::Rules(rules) => {
                if let Some(rule) = rules.iter().find(|rule| rule.when.as_ref().is_some_and(is)) {
                    self.add(truth(false), self.keyword(rule).to(rule.then.span), "");
                }
            }
            ExprKind::Block(_) if expr.ty == TypeId::UNIT => {
                if matches!(
                    expr.kind,
                    ExprKind::Assign { .. } | ExprKind::Call { .. } | ExprKind::Native { .. } | ExprKind::State { .. }
                ) {
                    self.add(Change::Become(ExprKind::Block(Vec::new())), expr.span, "");
                }
            }
            _ => {}
        }
    }

    /// The word `rule` before a rule's name.
    fn keyword(&self, rule: &Rule) -> Span {
        let before = self.sources[rule.span.file].text[..rule.span.start as usize].trim_end();
        Span { start: before.strip_suffix("rule").map_or(rule.span.start, |rest| rest.len() as u32), ..rule.span }
    }

    fn whole_body(&mut self, body: &Expr, result: TypeId) {
        if let ExprKind::Rules(rules) = &body.kind {
            if let [first, _, .., last] = &rules[..]
                && last.when.is_none()
            {
                self.add(Change::DropRules, Span { end: last.span.start, ..self.keyword(first) }, "");
            }
            return;
        }
        let (kind, text) = match &self.program[result] {
            Type::Bool => (ExprKind::Literal(Literal::Bool(false)), "false"),
            Type::Int => (ExprKind::Literal(Literal::Int(0)), "0"),
            Type::Decimal => (ExprKind::Literal(Literal::Decimal(Decimal::ZERO)), "0"),
            Type::Float => (ExprKind::Literal(Literal::Float(0.0)), "0"),
            Type::String => (ExprKind::Literal(Literal::String(Text::new())), "\"\""),
            Type::List(_) => (ExprKind::List(Vec::new()), "[]"),
            Type::Enum(declared) if declared.kind == EnumKind::Option => {
                (ExprKind::Construct { variant: 0, fields: Vec::new() }, "None")
            }
            _ => return,
        };
        let written = self.sources.text(body.span);
        let replacement = if written.starts_with('{') { format!("{{ {text} }}") } else { text.into() };
        self.add(Change::Become(kind), body.span, replacement);
    }

    fn binary(&mut self, expr: &Expr, op: BinaryOp, [left, right]: [&Expr; 2], parent: Option<&Expr>) {
        use BinaryOp::*;
        let Some(span) = self.between(left.span, right.span, op.symbol()) else { return };
        let others: &[BinaryOp] = match op {
            Less => &[LessOrEqual, GreaterOrEqual],
            LessOrEqual => &[Less, Greater],
            Greater => &[GreaterOrEqual, LessOrEqual],
            GreaterOrEqual => &[Greater, Less],
            Equal => &[NotEqual],
            NotEqual => &[Equal],
            Add if !matches!(expr.ty, TypeId::INT | TypeId::DECIMAL | TypeId::FLOAT) => {
                if self.between(left.span, right.span, "+=").is_none() {
                    [left, right]
                        .into_iter()
                        .zip(0..)
                        .for_each(|(kept, side)| self.add(Change::Keep(side), expr.span, self.sources.text(kept.span)));
                }
                &[]
            }
            Add => &[Subtract],
            Subtract => &[Add],
            Multiply | Remainder => &[Divide],
            Divide => &[Multiply],
            And => &[Or],
            Or | Implies => &[And],
        };
        for &other in others {
            let is_under_logic =
                parent.is_some_and(|parent| is_logical(parent) || matches!(parent.kind, ExprKind::Unary { .. }));
            if !is_logical(expr) || !(is_under_logic || is_logical(left) || is_logical(right)) {
                self.add(Change::Operator(other), span, other.symbol());
            } else {
                // The new operator binds otherwise than the old.
                let joined = format!("{} {} {}", self.bracketed(left), other.symbol(), self.bracketed(right));
                self.add(
                    Change::Operator(other),
                    expr.span,
                    if is_under_logic { format!("({joined})") } else { joined },
                );
            }
        }
    }

    /// The source of an operand, safe to stand beside any logical operator.
    fn bracketed(&self, expr: &Expr) -> String {
        let text = self.sources.text(expr.span);
        match &expr.kind {
            ExprKind::Binary { left, .. } if is_logical(expr) && left.span.start == expr.span.start => {
                format!("({text})")
            }
            _ => text.into(),
        }
    }

    fn range_end(&mut self, low: &Expr, high: &Expr, inclusive: bool) {
        let (written, other) = if inclusive { ("..=", "..") } else { ("..", "..=") };
        self.between(low.span, high.span, written)
            .into_iter()
            .for_each(|span| self.add(Change::ToggleEnd, span, other));
    }

    fn literal(&mut self, literal: &Literal, span: Span) {
        let written = self.sources.text(span);
        let is_number = written.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        let others = match literal {
            Literal::Bool(value) if written == value.to_string() => vec![(Literal::Bool(!value), (!value).to_string())],
            Literal::String(text) if written.starts_with('"') => {
                let other = if text.is_empty() { "x" } else { "" };
                vec![(Literal::String(other.into()), show::quoted(other))]
            }
            Literal::Int(int) if is_number => {
                neighbours(*int).map(|near| (Literal::Int(near), near.to_string())).collect()
            }
            Literal::Decimal(decimal) if is_number => {
                let places = written.split_once('.').map_or(0, |(_, digits)| digits.len() as u32);
                let step = Decimal::new(1, places.min(Decimal::DIGITS)).unwrap_or(Decimal::ZERO);
                let near = [decimal.plus(step), decimal.minus(step)].into_iter().flatten();
                near.map(|near| (Literal::Decimal(near), near.to_string())).collect()
            }
            Literal::Float(float) if is_number && float + 1.0 != *float => {
                vec![(Literal::Float(float + 1.0), format!("{:?}", float + 1.0))]
            }
            _ => Vec::new(),
        };
        others.into_iter().for_each(|(other, text)| self.add(Change::Become(ExprKind::Literal(other)), span, text));
    }

    fn variant(&mut self, expr: &Expr, variant: u32) {
        let Type::Enum(declared) = &self.program[expr.ty] else { return };
        let (own, count) = (&declared.variants[variant as usize].name, declared.variants.len() as u32);
        let mut others = (1..count).map(|step| (variant + step) % count);
        if let Some(other) = others.find(|&other| declared.variants[other as usize].values.is_empty())
            && self.sources.text(expr.span).ends_with(own.as_str())
        {
            let name = Span { start: expr.span.end - own.len() as u32, ..expr.span };
            let change = Change::Become(ExprKind::Construct { variant: other, fields: Vec::new() });
            self.add(change, name, declared.variants[other as usize].name.as_str());
        }
    }

    /// Widens a range of integers, which keeps the `match` exhaustive. The pattern lies between the two spans.
    fn pattern(&mut self, arm: usize, pattern: &Pattern, after: Span, before: Span) {
        let &Pattern::Range { low, high } = pattern else { return };
        let Some(span) = self.between(after, before, &format!("{low}..={high}")) else { return };
        for (low, high) in [(low.saturating_sub(1), high), (low, high.saturating_add(1))] {
            self.add(Change::Pattern { arm, pattern: Pattern::Range { low, high } }, span, format!("{low}..={high}"));
        }
    }
}

fn neighbours(int: i64) -> impl Iterator<Item = i64> {
    [int.checked_add(1), int.checked_sub(1)].into_iter().flatten()
}
