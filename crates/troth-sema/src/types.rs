//! Types as the checker sees them: interned, and with type parameters and unknowns in them.
//!
//! They are held in the same [`TypeId`] as the program's, so that checked code becomes the program in place. Only the
//! primitives mean the same in both.

use rustc_hash::FxHashMap;
use troth_syntax::Arena;

use crate::declare::NamedId;
use crate::program::TypeId;

/// In the order of the constants of [`TypeId`].
pub(crate) const PRIMITIVES: [&str; 12] =
    ["Unit", "Never", "Bool", "Int", "Decimal", "Float", "String", "Bytes", "Date", "Instant", "Duration", "Uuid"];

/// Of something already reported. It fits everything, so that one mistake is one error.
pub(crate) const ERROR: TypeId = TypeId(PRIMITIVES.len() as u32);

/// How many parts a type may have when written out.
pub(crate) const MAX_SIZE: u32 = 1000;

const UNKNOWN_BIT: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head<'a> {
    Primitive,
    Error,
    List,
    Set,
    Map,
    Tuple,
    /// Its arguments are the parameters and then the result.
    Function,
    Named(NamedId),
    Parameter(u32, &'a str),
    /// To be inferred within one body.
    Unknown(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Shape<'a> {
    pub head: Head<'a>,
    pub arguments: &'a [TypeId],
    pub has_unknowns: bool,
    pub has_parameters: bool,
    pub has_error: bool,
    pub size: u32,
}

impl<'a> Shape<'a> {
    fn leaf(head: Head<'a>) -> Self {
        Shape {
            head,
            arguments: &[],
            has_unknowns: matches!(head, Head::Unknown(_)),
            has_parameters: matches!(head, Head::Parameter(..)),
            has_error: head == Head::Error,
            size: 1,
        }
    }

    /// A function's parameters and result.
    pub fn function(self) -> Option<(&'a [TypeId], TypeId)> {
        let (&result, parameters) = self.arguments.split_last().filter(|_| self.head == Head::Function)?;
        Some((parameters, result))
    }
}

pub(crate) fn is_primitive(ty: TypeId) -> bool {
    ty < ERROR
}

pub(crate) fn unknown(index: usize) -> TypeId {
    TypeId(UNKNOWN_BIT | index as u32)
}

pub(crate) struct Types<'a> {
    arena: &'a Arena,
    shapes: Vec<Shape<'a>>,
    ids: FxHashMap<(Head<'a>, &'a [TypeId]), TypeId>,
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        let mut shapes = vec![Shape::leaf(Head::Primitive); PRIMITIVES.len()];
        shapes.push(Shape::leaf(Head::Error));
        Types { arena, shapes, ids: FxHashMap::default() }
    }

    pub fn shape(&self, ty: TypeId) -> Shape<'a> {
        match ty.0.checked_sub(UNKNOWN_BIT) {
            Some(index) => Shape::leaf(Head::Unknown(index)),
            None => self.shapes[ty.0 as usize],
        }
    }

    pub fn make(&mut self, head: Head<'a>, arguments: &[TypeId]) -> TypeId {
        if head == Head::Tuple && arguments.is_empty() {
            return TypeId::UNIT;
        }
        if let Some(&known) = self.ids.get(&(head, arguments)) {
            return known;
        }
        let mut shape = Shape { arguments: self.arena.alloc_slice_copy(arguments), ..Shape::leaf(head) };
        for part in arguments.iter().map(|&argument| self.shape(argument)) {
            shape.has_unknowns |= part.has_unknowns;
            shape.has_parameters |= part.has_parameters;
            shape.has_error |= part.has_error;
            shape.size = shape.size.saturating_add(part.size);
        }
        let id = TypeId(self.shapes.len() as u32);
        self.shapes.push(shape);
        self.ids.insert((head, shape.arguments), id);
        id
    }

    pub fn function(&mut self, parameters: &[TypeId], result: TypeId) -> TypeId {
        self.make(Head::Function, &[parameters, &[result]].concat())
    }

    /// Puts `arguments` in place of the type parameters.
    pub fn substitute(&mut self, ty: TypeId, arguments: &[TypeId]) -> TypeId {
        let shape = self.shape(ty);
        match shape.head {
            _ if !shape.has_parameters => ty,
            Head::Parameter(index, _) => arguments.get(index as usize).copied().unwrap_or(ERROR),
            _ => self.map_arguments(shape, |types, part| types.substitute(part, arguments)),
        }
    }

    /// Puts their solutions in place of the unknowns, and `unsolved`, if given, where there is none.
    pub fn solve(&mut self, ty: TypeId, solutions: &[Option<TypeId>], unsolved: Option<TypeId>) -> TypeId {
        let shape = self.shape(ty);
        match shape.head {
            _ if !shape.has_unknowns => ty,
            Head::Unknown(index) => match solutions[index as usize] {
                Some(solution) => self.solve(solution, solutions, unsolved),
                None => unsolved.unwrap_or(ty),
            },
            _ => self.map_arguments(shape, |types, part| types.solve(part, solutions, unsolved)),
        }
    }

    fn map_arguments(&mut self, shape: Shape<'a>, mut change: impl FnMut(&mut Self, TypeId) -> TypeId) -> TypeId {
        let arguments: Vec<_> = shape.arguments.iter().map(|&part| change(self, part)).collect();
        self.make(shape.head, &arguments)
    }
}
