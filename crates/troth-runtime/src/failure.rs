//! Why a case failed, and where.

use troth_library::{Fault, Text, Value};
use troth_sema::program::{ConditionKind, FunctionId, SlotId, TypeId};
use troth_syntax::Span;

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    /// Innermost first, without the library's own frames. A deep stack keeps both its ends.
    pub trace: Vec<Frame>,
    /// How many frames are left out of the middle of `trace`.
    pub omitted_frames: usize,
    /// Of the steps that a sequence had taken.
    pub outcomes: Vec<crate::Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// With the operands, where the instruction still had them.
    Fault(Fault, Option<(i64, i64)>),
    /// The operands are there only in an [explained](crate::Flavor::explained) run.
    Assertion {
        condition: Span,
        message: Option<Text>,
        operands: Vec<Shown<Span>>,
    },
    Condition {
        kind: ConditionKind,
        span: Span,
        locals: Vec<Shown<Text>>,
    },
    /// The function has no model, and no implementation on this target.
    NoBody(FunctionId),
    /// An implementation went wrong. It is `fatal` if it hung, exited or gave a result that does not fit.
    Implementation {
        message: String,
        fatal: bool,
    },
    Refused(Refusal),
    /// No reply of a language model fitted its type.
    Reply(String),
    /// The check lacks a mock or a caller.
    Unprepared(String),
}

/// Why an action ends with a status of its own.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// The action does not allow a caller of this variant.
    Caller(FunctionId, u32),
    /// A store, and a key.
    Missing(SlotId, Value),
    Taken(SlotId, Value),
    /// With no `from`, the record is new.
    Transition {
        flow: TypeId,
        from: Option<u32>,
        to: u32,
    },
    ByHand(u16),
}

impl Refusal {
    pub fn status(&self) -> u16 {
        match self {
            Refusal::Caller(_, 0) => 401,
            Refusal::Caller(..) => 403,
            Refusal::Missing(..) => 404,
            Refusal::Taken(..) | Refusal::Transition { .. } => 409,
            Refusal::ByHand(status) => *status,
        }
    }
}

impl From<Refusal> for Cause {
    fn from(refusal: Refusal) -> Cause {
        Cause::Refused(refusal)
    }
}

impl Cause {
    /// Whether Troth gave up, as opposed to the spec going wrong.
    pub fn is_limit(&self) -> bool {
        matches!(self, Cause::Fault(fault, _) if fault.is_limit())
    }

    /// Whether `faults(...)` is true of it. A broken promise is a bug wherever it stands.
    pub fn is_caught(&self) -> bool {
        match self {
            Cause::Fault(fault, _) => !fault.is_limit(),
            Cause::Condition { kind, .. } => *kind != ConditionKind::Ensures,
            Cause::Implementation { fatal, .. } => !fatal,
            Cause::Refused(_) | Cause::Reply(_) => true,
            Cause::Assertion { .. } | Cause::NoBody(_) | Cause::Unprepared(_) => false,
        }
    }
}

impl From<Fault> for Cause {
    fn from(fault: Fault) -> Cause {
        Cause::Fault(fault, None)
    }
}

/// A value for a message, under its name or its expression.
#[derive(Clone, Debug)]
pub struct Shown<Label> {
    pub label: Label,
    pub ty: TypeId,
    pub value: Value,
}
