//! Functions, and the conditions that guard them.

use troth_library::Text;
use troth_syntax::Span;

use super::{Action, BinaryOp, Binding, Expr, ExprKind, Program, Request, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

/// An index into [`Function::locals`]. Every binding has its own, those inside closures too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub u32);

#[derive(Clone, Debug)]
pub struct Function {
    /// As written, without type arguments. A check's function has the check's name, and a validator its type's.
    pub name: Text,
    pub kind: FunctionKind,
    pub type_arguments: Vec<TypeId>,
    pub public: bool,
    /// The name in the declaration. Instances of one generic function share it.
    pub span: Span,
    pub doc: Option<Text>,
    /// From an `id` clause.
    pub id: Option<Text>,
    pub covers: Vec<Text>,
    pub parameters: Vec<Parameter>,
    pub result: TypeId,
    pub locals: Vec<Local>,
    /// The parameters' refinements in order, then the `requires` clauses.
    pub requires: Vec<Condition>,
    /// The model.
    pub body: Option<Expr>,
    /// What `ensures` calls the result. Present whenever `ensures` is not empty.
    pub result_local: Option<LocalId>,
    /// The result's refinement, then the `ensures` clauses. They hold on every way out.
    pub ensures: Vec<Condition>,
    pub bindings: Vec<Binding>,
    pub action: Option<Box<Action>>,
    /// The conditions that a check's fixtures assert.
    pub setup: Vec<Span>,
}

impl Function {
    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }

    pub fn parameter_locals(&self) -> impl Iterator<Item = &Local> {
        self.parameters.iter().map(|parameter| self.local(parameter.local))
    }

    /// When an assertion of `condition` in this function shows that a check has checked something.
    pub fn counting<'e>(&self, condition: &'e Expr) -> Counting<'e> {
        match &condition.kind {
            _ if self.kind != FunctionKind::Check && self.result != TypeId::UNIT => Counting::Never,
            _ if self.setup.contains(&condition.span) => Counting::Never,
            ExprKind::Block(body) if let Some(last) = body.last() => self.counting(last),
            ExprKind::Binary { op: BinaryOp::Implies, .. } if !self.parameters.is_empty() => {
                Counting::OnceApplied(condition)
            }
            _ => Counting::Always,
        }
    }

    /// The rule about items that `expr` in this check applies: the test of an `all` or `any`, or the body of a loop that
    /// asserts. It has shown nothing until it is run on an item.
    pub fn item_rule<'e>(&self, program: &Program, expr: &'e Expr) -> Option<&'e Expr> {
        match &expr.kind {
            _ if self.kind != FunctionKind::Check => None,
            ExprKind::For { body, .. } => {
                let mut asserts = false;
                body.walk(&mut |part| asserts |= matches!(part.kind, ExprKind::Assert { .. }));
                asserts.then_some(body)
            }
            ExprKind::Call { function, arguments } => {
                let (callee, ExprKind::Lambda { body, .. }) = (&program[*function], &arguments.last()?.kind) else {
                    return None;
                };
                (callee.kind == FunctionKind::Library && matches!(callee.name.as_str(), "all" | "any")).then_some(body)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Counting<'e> {
    Always,
    /// Once the left side of this `implies` holds.
    OnceApplied(&'e Expr),
    /// The model's own assertions are no check of it, unlike those of a helper that gives nothing back. Nor are a
    /// fixture's.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Function,
    /// Its body is one [`Rules`](super::ExprKind::Rules).
    Decision,
    /// Has no parameters. A use of the constant is a call.
    Constant,
    /// The body of a [`Check`](super::Check), which returns `Unit`.
    Check,
    /// Has a record's fields or a variant's values as parameters, their refinements as `requires`, and `()` as body.
    Validator,
    /// From the prelude.
    Library,
    /// Of an integration, named as in `Bank.pay`. Its body logs the call and asks the mock.
    Integration,
    /// The host answers it, on every target.
    Request(Request),
    /// An unfilled hole calls one. It has no body.
    Hole,
}

impl FunctionKind {
    /// Whether a spec declares it as something to call: a function, an action or a decision.
    pub fn is_routine(self) -> bool {
        matches!(self, FunctionKind::Function | FunctionKind::Decision)
    }

    /// Whether it is a routine or a constant, which together are the model.
    pub fn is_logic(self) -> bool {
        self.is_routine() || self == FunctionKind::Constant
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub local: LocalId,
    /// A `var` parameter. Its argument is a [place](super::ExprKind::Assign), which holds the final value afterwards.
    pub mutable: bool,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a temporary that lowering made up.
    pub name: Text,
    pub ty: TypeId,
}

/// Something that must hold, or the program faults.
///
/// A refinement is written out where it is checked, with `it` replaced by the local that holds the value, so that
/// generation and proof read every constraint the same way. Aliases are expanded. A refinement inside a type reaches
/// its part as a user would write it: `all(xs, |item| ...)` for a list or set, `all(keys(m), ...)` and
/// `all(values(m), ...)` for a map, a `Match` for an `Option` or `Result` (`true` in an arm with nothing to check), and
/// a `Field` for a tuple. Records and variants are checked when they are built, so nothing looks inside them again.
#[derive(Clone, Debug)]
pub struct Condition {
    pub kind: ConditionKind,
    pub holds: Expr,
    /// The clause's expression, or the whole refined type as written at this use (`Money`, `Int in 0..=9`).
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionKind {
    Refinement,
    Requires,
    Ensures,
}
