//! What the spec says about a bound function.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// An index into the table of shapes, so that types can recurse.
pub type ShapeId = usize;

/// A spec's type, without its refinements.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shape {
    Unit,
    Bool,
    Int,
    Float,
    Decimal,
    String,
    Bytes,
    Date,
    Instant,
    Duration,
    Uuid,
    List {
        item: ShapeId,
    },
    Set {
        item: ShapeId,
    },
    Option {
        item: ShapeId,
    },
    Map {
        key: ShapeId,
        value: ShapeId,
    },
    Tuple {
        items: Vec<ShapeId>,
    },
    Record {
        name: String,
        fields: Vec<Field>,
    },
    Enum {
        name: String,
        variants: Vec<Variant>,
    },
    /// The first parameter of an action.
    Context {
        operations: Vec<Operation>,
    },
}

/// A method of a context.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operation {
    pub name: String,
    pub parameters: Vec<ShapeId>,
    /// `None` if the code can go on without an answer.
    pub result: Option<ShapeId>,
}

/// A record's field or a function's parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub shape: ShapeId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// How the code spells it, where that differs by more than letter case.
    pub spelling: Option<String>,
    pub payload: Vec<ShapeId>,
}

/// One line of an `impl` block, with its function's signature.
#[derive(Clone, Debug, Default)]
pub struct Callable {
    /// The function's name in the spec.
    pub name: String,
    /// `path:Qualified.name`, or the command line of a `command` binding.
    pub reference: String,
    /// The spec's folder, which paths are relative to.
    pub folder: PathBuf,
    /// The `self` reference: a function that makes a method's receiver.
    pub receiver: Option<String>,
    pub parameters: Vec<Field>,
    /// For a function that returns a `Result`, the shape of `Ok`.
    pub result: ShapeId,
    pub fallible: bool,
    /// The exceptions that are refusals, not failures.
    pub raises: Vec<String>,
    pub within: Option<f64>,
    /// Whether its first parameter is a context, so that each reply comes with a transcript.
    pub is_action: bool,
}
