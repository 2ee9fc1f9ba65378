//! The typed program: monomorphic, with names resolved and sugar lowered.

mod binding;
mod check;
mod expr;
mod function;
mod model;
mod reach;
mod seen;
mod state;
mod types;
mod walk;

use std::ops::Index;

pub use binding::{Binding, Language, Raises, Route};
pub use check::{Check, CheckId, CheckKind, Evidence, Goal, Requirement};
pub use expr::{Arm, BinaryOp, Expr, ExprKind, Literal, Pattern, Rule, UnaryOp};
pub use function::{Condition, ConditionKind, Counting, Function, FunctionId, FunctionKind, Local, LocalId, Parameter};
pub use model::{Bar, Evaluation, Fill, Fills, Hole, Replay, Request};
pub use seen::Seen;
pub use state::{
    Action, Catching, Flow, Mocking, Move, ScenarioStep, Sequence, Slot, SlotId, SlotKind, State, StateOp, StepKind,
    Verb,
};
pub use types::{Enum, EnumKind, Field, Record, Type, TypeId, Variant};

use troth_syntax::{FileId, Span};

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Each type once, so equal ids mean equal types. Starts with [`Type::PRIMITIVES`].
    pub types: Vec<Type>,
    /// Every function that is not generic, and each instance of a generic or library one that is used.
    pub functions: Vec<Function>,
    /// The written checks and claims of every loaded file, in source order.
    pub checks: Vec<Check>,
    pub goals: Vec<Goal>,
    pub requirements: Vec<Requirement>,
    pub modules: Vec<Module>,
    pub state: State,
    /// Filled or not, in source order.
    pub holes: Vec<Hole>,
    /// Whether there is any `think` or `judge`.
    pub has_questions: bool,
}

/// One loaded file.
#[derive(Clone, Debug)]
pub struct Module {
    pub file: FileId,
    pub imports: Vec<FileId>,
    /// From `targets`.
    pub targets: Vec<Language>,
    /// Where each one's name is. One that nothing calls has no [`Function`].
    pub generic_functions: Vec<Span>,
}

impl Program {
    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }
}

impl Index<TypeId> for Program {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize]
    }
}

impl Index<FunctionId> for Program {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}

impl Index<CheckId> for Program {
    type Output = Check;

    fn index(&self, id: CheckId) -> &Check {
        &self.checks[id.0 as usize]
    }
}
