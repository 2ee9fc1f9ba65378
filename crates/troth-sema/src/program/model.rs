//! What has to do with language models: requests to the host, evaluations and holes.

use std::path::PathBuf;

use troth_library::Text;
use troth_syntax::Span;

use super::{BinaryOp, Binding, Function, FunctionId, FunctionKind, Program};

/// What a function with no body asks of the host. Each place that asks has a function of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Takes the prompt and then the context, whose names are the parameters'. `ensures` is the answer's refinement.
    Think,
    /// Takes the criterion and the subject.
    Judge,
    /// Takes a `Bool` or a number, and has its metric's name.
    Measure,
}

#[derive(Clone, Debug)]
pub struct Replay {
    pub path: Text,
}

#[derive(Clone, Debug)]
pub struct Evaluation {
    /// A path where there is a body, and otherwise only a name.
    pub dataset: Option<Text>,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub metric: Text,
    pub comparison: BinaryOp,
    pub value: f64,
}

#[derive(Clone, Debug)]
pub struct Hole {
    pub span: Span,
    pub prompt: Text,
    /// The name and [`span`](Function::span) of the function that it is in.
    pub owner: (Text, Span),
    /// Whether it is all of that function's body.
    pub is_whole: bool,
    /// Its type, and each variable in scope with its type, as a spec writes them.
    pub ty: String,
    pub scope: Vec<String>,
    /// The function up to its body, and its body.
    pub head: Span,
    pub body: Span,
    /// The declarations that `head` leads to.
    pub contract: Vec<Span>,
    /// The others that `body` leads to.
    pub helpers: Vec<Span>,
}

/// What stands in for holes.
#[derive(Clone, Debug, Default)]
pub struct Fills {
    pub code: Vec<Fill>,
    /// For the function with this [`span`](Function::span), code in another language.
    pub bindings: Vec<(Span, Binding)>,
}

#[derive(Clone, Debug)]
pub struct Fill {
    pub hole: Span,
    pub path: PathBuf,
    pub text: String,
}

impl Function {
    /// Whether it is a `think` or a `judge`.
    pub fn is_question(&self) -> bool {
        matches!(self.kind, FunctionKind::Request(Request::Think | Request::Judge))
    }

    /// Whether the model has no way to run it.
    pub fn lacks_body(&self) -> bool {
        self.body.is_none() && !matches!(self.kind, FunctionKind::Request(_))
    }
}

impl Program {
    /// Whether what a call of `function` does may depend on a language model's reply.
    pub fn asks(&self, function: FunctionId) -> bool {
        self.has_questions && self.reached_from([function]).into_iter().any(|id| self[id].is_question())
    }

    pub fn has_hole(&self, function: FunctionId) -> bool {
        self.holes.iter().any(|hole| hole.owner.1 == self[function].span)
    }
}
