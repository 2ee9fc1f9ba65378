//! Types, expressions and patterns.

use super::{Directive, Name, Think, VariantPath};
use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    Named(&'a Name<'a>, &'a [Type<'a>]),
    Tuple(&'a [Type<'a>]),
    Function(&'a [Type<'a>], Option<&'a Type<'a>>),
    /// `T in xs` is held as `T where it in xs`.
    Refined(&'a Type<'a>, &'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub statements: &'a [Statement<'a>],
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Statement<'a> {
    Let(&'a Let<'a>),
    Expr(Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Let<'a> {
    pub mutable: bool,
    pub pattern: Pattern<'a>,
    pub ty: Option<Type<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Bool(bool),
    /// Decimal digits, or hexadecimal ones after `0x`. No underscores.
    Whole(&'a str),
    /// Digits with a point or an exponent. No underscores.
    Fraction(&'a str),
    Text(&'a str),
    /// The pieces to show and join.
    Interpolation(&'a [Expr<'a>]),
    Name(&'a str),
    Tuple(&'a [Expr<'a>]),
    List(&'a [Expr<'a>]),
    Map(&'a [(Expr<'a>, Expr<'a>)]),
    Record(&'a Record<'a>),
    /// Also `pair.0` and `Tier.Gold`.
    Field(&'a Expr<'a>, &'a Name<'a>),
    /// An index, or type arguments.
    Index(&'a Expr<'a>, &'a [Expr<'a>]),
    Call(&'a Expr<'a>, &'a [Expr<'a>]),
    /// The receiver is the first argument.
    Method(&'a Name<'a>, &'a [Expr<'a>]),
    Try(&'a Expr<'a>),
    Negate(&'a Expr<'a>),
    Not(&'a Expr<'a>),
    Binary(Operator, &'a Expr<'a>, &'a Expr<'a>),
    Closure(&'a Closure<'a>),
    Block(&'a [Statement<'a>]),
    If(&'a Expr<'a>, &'a Expr<'a>, Option<&'a Expr<'a>>),
    Match(&'a Expr<'a>, &'a [Arm<'a>]),
    For(&'a Pattern<'a>, &'a Expr<'a>, &'a Expr<'a>),
    While(&'a Expr<'a>, &'a Expr<'a>),
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
    /// `place = value`, or with an operator `place += value`.
    Assign(Option<Operator>, &'a Expr<'a>, &'a Expr<'a>),
    /// A condition and a message.
    Assert(&'a Expr<'a>, Option<&'a Expr<'a>>),
    Assume(&'a Expr<'a>),
    Directive(&'a Directive<'a>),
    Think(&'a Think<'a>),
    /// A subject and a criterion. In Troth text it is a call.
    Judge(&'a Expr<'a>, &'a Expr<'a>),
    Measure(&'a Name<'a>, &'a Expr<'a>),
    /// `@("prompt")`.
    Hole(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Implies,
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    Range,
    RangeInclusive,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub name: Name<'a>,
    pub base: Option<Expr<'a>>,
    pub fields: &'a [(Name<'a>, Expr<'a>)],
}

#[derive(Clone, Copy, Debug)]
pub struct Closure<'a> {
    pub parameters: &'a [(Pattern<'a>, Option<Type<'a>>)],
    pub result: Option<Type<'a>>,
    pub body: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Arm<'a> {
    pub pattern: Pattern<'a>,
    pub guard: Option<Expr<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub kind: PatternKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum PatternKind<'a> {
    Wildcard,
    /// A new variable, a plain variant or a constant.
    Name(&'a str),
    /// A `Bool`, `Text` or number, which may be negated.
    Literal(&'a Expr<'a>),
    Range {
        start: Option<&'a Expr<'a>>,
        end: Option<&'a Expr<'a>>,
        inclusive: bool,
    },
    Tuple(&'a [Pattern<'a>]),
    Variant(&'a VariantPath<'a>, &'a [Pattern<'a>]),
    /// Fields that are left out match anything.
    Record(&'a Name<'a>, &'a [(Name<'a>, Pattern<'a>)]),
    List(&'a [Pattern<'a>]),
    /// `..` or `..rest`, at most once in a list.
    Rest(Option<&'a Name<'a>>),
    Or(&'a [Pattern<'a>]),
}
