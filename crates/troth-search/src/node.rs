//! The tree that says how each part of an input is built.

use troth_library::{Text, Value};
use troth_runtime::Entry;
use troth_sema::program::TypeId;

use crate::dictionary;
use crate::random::Pattern;
use crate::range::Range;

pub(crate) type NodeId = usize;

pub(crate) struct Node {
    pub ty: TypeId,
    pub shape: Shape,
    /// A list to pick from, in place of building the shape.
    pub choices: Option<Operand>,
    pub repairs: Vec<Repair>,
    /// What could not be built in. Each takes the value, then the earlier members of its group.
    pub filters: Vec<Entry>,
    /// Boundaries, and the program's constants and their neighbours: of the number, or of the length.
    pub landmarks: Vec<Value>,
    /// Distances from an earlier number of its type that the program may care about, as in `today - sent > days(30)`.
    pub gaps: Vec<Value>,
    /// Whether it is any word of a range that is fixed and not empty.
    pub is_bare_word: bool,
    /// Whether it is the text in a `Secret`.
    pub is_secret: bool,
    /// Whether its fields must share the room that it has, as a list's items do: it contains itself, or is vast.
    pub is_unruly: bool,
}

impl Node {
    pub fn new(ty: TypeId, shape: Shape) -> Node {
        Node {
            ty,
            shape,
            choices: None,
            repairs: vec![],
            filters: vec![],
            landmarks: vec![],
            gaps: vec![],
            is_bare_word: false,
            is_secret: false,
            is_unruly: false,
        }
    }

    pub fn is_plain(&self) -> bool {
        let has_fixed_bounds = match &self.shape {
            Shape::Text { pattern: Some(_), .. } => false,
            Shape::Word { bounds, .. } | Shape::Decimal { bounds, .. } | Shape::Float { bounds } => {
                bounds.computed.is_empty()
            }
            Shape::Text { length, .. } | Shape::Sequence { length, .. } => length.computed.is_empty(),
            Shape::Tag { .. } | Shape::Uuid | Shape::Data { .. } => true,
        };
        has_fixed_bounds && self.is_direct()
    }

    /// Whether whatever its shape gives is right.
    #[inline]
    pub fn is_direct(&self) -> bool {
        self.choices.is_none() && self.repairs.is_empty() && self.filters.is_empty()
    }
}

pub(crate) enum Shape {
    /// `()`, a `Bool` or a plain enum.
    Tag {
        count: i64,
    },
    /// An `Int`, or time. `grains` are the round amounts that are worth landing on.
    Word {
        bounds: Bounds,
        grains: &'static [i64],
    },
    Decimal {
        bounds: Bounds,
        places: Option<u32>,
    },
    Float {
        bounds: Bounds,
    },
    Text {
        length: Bounds,
        pattern: Option<(Text, Pattern)>,
    },
    Uuid,
    Sequence {
        kind: Sequence,
        length: Bounds,
        item: NodeId,
    },
    /// A tuple, a record, or an enum with values. `shallowest` is the variant that ends recursion soonest.
    Data {
        variants: Vec<Vec<NodeId>>,
        shallowest: u32,
        is_group: bool,
    },
}

impl Shape {
    /// The largest declared bound on a length that is drawn.
    pub fn longest_tried(&self) -> i64 {
        if matches!(self, Shape::Text { .. }) { dictionary::LONGEST_BOUND } else { dictionary::LONGEST }
    }

    /// The fixed bounds on its length, if it has one.
    pub fn lengths(&self) -> Option<(i64, i64)> {
        let (Shape::Text { length, .. } | Shape::Sequence { length, .. }) = self else { return None };
        if let Range::Word(low, high) = length.fixed { Some((low, high)) } else { None }
    }

    pub fn places(&self) -> Option<u32> {
        if let Shape::Decimal { places, .. } = self { *places } else { None }
    }

    pub fn variants(&self) -> &[Vec<NodeId>] {
        if let Shape::Data { variants, .. } = self { variants } else { &[] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sequence {
    List,
    Bytes,
    Set,
    /// Its items are pairs.
    Map,
}

/// A value that is known now, or computed from the earlier members of a group: parameters, or a record's fields.
#[derive(Clone)]
pub(crate) enum Operand {
    Fixed(Value),
    Computed(Entry),
}

pub(crate) struct Bounds {
    /// What holds whatever the earlier members are.
    pub fixed: Range,
    pub computed: Vec<(Edge, Entry)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub is_low: bool,
    pub is_strict: bool,
}

pub(crate) enum Repair {
    /// The `f` of `f(it) == it`. It takes what a filter takes.
    Apply(Entry),
    Sort,
    /// Moves an integer to where `it % divisor == remainder`.
    Stride {
        divisor: i64,
        remainder: i64,
    },
}
