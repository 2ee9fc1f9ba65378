//! Questions for a language model, and the bars of evaluations.

use super::{Expr, Name, Operator, Type};

/// In Troth text `think[T](...)` is a call, since a spec may have a `think` of its own.
#[derive(Clone, Copy, Debug)]
pub struct Think<'a> {
    pub answer: Type<'a>,
    pub prompt: Expr<'a>,
    /// Each value is sent as JSON, under its name.
    pub context: &'a [(Name<'a>, Expr<'a>)],
}

/// `require recall >= 0.95`.
#[derive(Clone, Copy, Debug)]
pub struct Bar<'a> {
    pub metric: Name<'a>,
    /// A comparison.
    pub operator: Operator,
    /// A number, which may have a sign. No underscores.
    pub value: Name<'a>,
}
