//! Written checks and claims, and the goals and requirements that they serve.

use troth_library::Text;
use troth_syntax::Span;
pub use troth_syntax::tree::CheckKind;
use troth_syntax::tree::Priority;

use super::{Evaluation, FunctionId, Replay, ScenarioStep};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CheckId(pub u32);

#[derive(Clone, Debug)]
pub struct Check {
    pub kind: CheckKind,
    /// A shadow has its function's name.
    pub name: Text,
    /// From `id`, or else made from the name. Unique in the program.
    pub id: Text,
    /// The keyword and name.
    pub span: Span,
    /// The body with its fixtures inlined. That of a `guarantee` asserts its value, and that of a `never` asserts the
    /// `Not` of it, on every way out. `None` for a claim with no body.
    pub function: Option<FunctionId>,
    /// The body as written, with its braces.
    pub body: Option<Span>,
    /// The names after `using`.
    pub fixtures: Vec<Text>,
    /// For a shadow, the [`span`](super::Function::span) of the function that it belongs to. For the claim
    /// that stands for an unchecked refinement, that of the function it is written in.
    pub subject: Option<Span>,
    pub evidence: Vec<Evidence>,
    pub because: Option<Text>,
    pub covers: Vec<Text>,
    pub steps: Vec<ScenarioStep>,
    pub replay: Option<Replay>,
    pub evaluation: Option<Box<Evaluation>>,
}

/// One `verify by` clause.
#[derive(Clone, Debug)]
pub enum Evidence {
    /// A check that has a body, and is not the claim itself.
    Test(CheckId),
    Command(Text),
    Review(Text),
    Proof,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub id: Text,
    pub text: Text,
    pub covers: Vec<Text>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: Text,
    pub strength: Priority,
    pub text: Text,
    pub span: Span,
}
