//! What a file says about state.

use super::{Block, Expr, Function, Name, Record};
use crate::Span;

/// What a declared type is for. Everything about state that has a name is declared as a type.
#[derive(Clone, Copy, Debug)]
pub enum Nature<'a> {
    Data,
    /// A record of what is known of such a caller.
    Role,
    /// An enum of its states.
    Flow(&'a Flow<'a>),
    /// An alias of what it holds.
    Store {
        key: Name<'a>,
    },
    /// A record.
    Event,
    /// A record with no fields.
    Integration(&'a [Function<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Flow<'a> {
    /// By their places among the variants.
    pub starts: &'a [u32],
    pub arrows: &'a [(u32, u32)],
    /// Each later place that names a state, which its first declares.
    pub repeats: &'a [(u32, Span)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Verb {
    Reads,
    Creates,
    Updates,
    Deletes,
    Calls,
    Emits,
}

impl Verb {
    pub const ALL: [Verb; 6] = [Verb::Reads, Verb::Creates, Verb::Updates, Verb::Deletes, Verb::Calls, Verb::Emits];

    pub fn word(self) -> &'static str {
        ["reads", "creates", "updates", "deletes", "calls", "emits"][self as usize]
    }
}

/// `Sales`, or `Bank.pay`.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    pub name: Name<'a>,
    pub member: Option<Name<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Directive<'a> {
    Given(Record<'a>),
    Emit(Record<'a>),
    /// `None` for `anonymous`.
    Caller(Option<Record<'a>>),
    Mock(Resource<'a>, Expr<'a>),
    Reject(Name<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Given,
    When,
    Then,
    Never,
}

impl StepKind {
    pub const ALL: [StepKind; 4] = [StepKind::Given, StepKind::When, StepKind::Then, StepKind::Never];

    pub fn word(self) -> &'static str {
        ["given", "when", "then", "never"][self as usize]
    }

    pub fn is_outcome(self) -> bool {
        matches!(self, StepKind::Then | StepKind::Never)
    }
}

/// A line of a scenario.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub kind: StepKind,
    pub text: Name<'a>,
    pub block: Option<Block<'a>>,
    pub span: Span,
}
