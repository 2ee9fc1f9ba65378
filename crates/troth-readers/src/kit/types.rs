//! As much of types as it takes to choose a lowering. Troth's own checker judges the result.

use troth_syntax::Span;
use troth_syntax::tree::{self, Name, Type, TypeKind};

use super::{Case, Format, Meaning, Part, Reader, Signature, SymbolId};

#[derive(Clone, Copy, PartialEq)]
pub struct Ty<'a> {
    pub head: Head<'a>,
    pub arguments: &'a [Ty<'a>],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Head<'a> {
    Unknown,
    Never,
    Tuple,
    /// Its arguments are its parameters and then its result.
    Function,
    /// One of Troth's own.
    Built(&'a str),
    Declared(SymbolId),
    Parameter(&'a str),
}

/// What each type parameter stands for.
pub(super) type Solutions<'a> = Vec<(&'a str, Ty<'a>)>;

/// An alias that leads to itself is for the checker to report.
const MAX_ALIASES: usize = 32;

impl<'a> Ty<'a> {
    pub const UNKNOWN: Self = Ty::plain(Head::Unknown);
    pub const NEVER: Self = Ty::plain(Head::Never);
    pub const UNIT: Self = Ty::plain(Head::Tuple);
    pub const INT: Self = Ty::plain(Head::Built("Int"));
    pub const FLOAT: Self = Ty::plain(Head::Built("Float"));
    pub const BOOL: Self = Ty::plain(Head::Built("Bool"));
    pub const STRING: Self = Ty::plain(Head::Built("String"));

    pub const fn plain(head: Head<'a>) -> Self {
        Ty { head, arguments: &[] }
    }

    pub fn is(self, built_in: &str) -> bool {
        self.head == Head::Built(built_in)
    }

    pub fn argument(self, index: usize) -> Self {
        self.arguments.get(index).copied().unwrap_or(Ty::UNKNOWN)
    }

    pub fn has_no_value(self) -> bool {
        self == Ty::UNIT || self == Ty::NEVER
    }
}

impl<'a, F: Format<'a>> Reader<'a, F> {
    pub fn make(&self, head: Head<'a>, arguments: &[Ty<'a>]) -> Ty<'a> {
        Ty { head, arguments: self.build.all(arguments) }
    }

    pub fn built(&self, name: &'a str, arguments: &[Ty<'a>]) -> Ty<'a> {
        self.make(Head::Built(name), arguments)
    }

    /// The type, and then what it is an alias of, and so on.
    pub fn unfolded(&self, ty: Ty<'a>) -> impl Iterator<Item = Ty<'a>> {
        let next = |ty: &Ty<'a>| match self.declaration(*ty) {
            Meaning::Alias(base) => Some(self.within(*ty, base)),
            _ => None,
        };
        std::iter::successors(Some(ty), next).take(MAX_ALIASES)
    }

    pub fn base(&self, ty: Ty<'a>) -> Ty<'a> {
        self.unfolded(ty).last().unwrap_or(ty)
    }

    fn declaration(&self, ty: Ty<'a>) -> Meaning<'a> {
        if let Head::Declared(id) = ty.head { self.meaning(id) } else { Meaning::Unknown }
    }

    /// The type of a part of `whole`, given the type that its declaration writes.
    pub fn within(&self, whole: Ty<'a>, part: Ty<'a>) -> Ty<'a> {
        let Head::Declared(id) = whole.head else { return part };
        let solutions = self.symbol(id).generics.iter().copied().zip(whole.arguments.iter().copied());
        self.substitute(part, &solutions.collect())
    }

    pub fn fields(&self, ty: Ty<'a>) -> Option<&'a [Part<'a>]> {
        if let Meaning::Record(fields) = self.declaration(self.base(ty)) { Some(fields) } else { None }
    }

    pub fn cases(&self, ty: Ty<'a>) -> &'a [Case<'a>] {
        if let Meaning::Enum(cases) = self.declaration(self.base(ty)) { cases } else { &[] }
    }

    pub fn field_type(&self, ty: Ty<'a>, name: &str) -> Ty<'a> {
        let base = self.base(ty);
        match self.fields(base).and_then(|fields| fields.iter().find(|(field, _)| *field == name)) {
            Some(&(_, part)) => self.within(base, part),
            None => name.parse().map_or(Ty::UNKNOWN, |slot| base.argument(slot)),
        }
    }

    pub(super) fn substitute(&self, ty: Ty<'a>, solutions: &Solutions<'a>) -> Ty<'a> {
        match ty.head {
            Head::Parameter(name) => {
                solutions.iter().find(|(own, _)| *own == name).map_or(Ty::UNKNOWN, |found| found.1)
            }
            _ if ty.arguments.is_empty() => ty,
            head => {
                Ty { head, arguments: self.build.each(ty.arguments.iter().map(|&it| self.substitute(it, solutions))) }
            }
        }
    }

    /// Learns what the type parameters of `declared` stand for.
    pub(super) fn solve(&self, declared: Ty<'a>, actual: Ty<'a>, solutions: &mut Solutions<'a>) {
        if let Head::Parameter(name) = declared.head {
            match solutions.iter_mut().find(|(own, _)| *own == name) {
                Some((_, known)) => *known = self.join(*known, actual),
                None => solutions.push((name, actual)),
            }
        } else if !declared.arguments.is_empty() {
            let (declared, actual) = (self.base(declared), self.base(actual));
            let pairs = declared.arguments.iter().zip(actual.arguments).filter(|_| declared.head == actual.head);
            pairs.for_each(|(&declared, &actual)| self.solve(declared, actual, solutions));
        }
    }

    /// All that is known of a type from two views of it.
    pub fn join(&self, first: Ty<'a>, second: Ty<'a>) -> Ty<'a> {
        match (first.head, second.head) {
            _ if first == second => first,
            (Head::Never, _) => second,
            (_, Head::Never) => first,
            // One branch has a value and the other has none, so the whole cannot stand as a statement.
            _ if first == Ty::UNIT || second == Ty::UNIT => Ty::UNKNOWN,
            (Head::Unknown, _) => second,
            (head, other) if head == other && first.arguments.len() == second.arguments.len() => {
                let pairs = first.arguments.iter().zip(second.arguments);
                Ty { head, arguments: self.build.each(pairs.map(|(&first, &second)| self.join(first, second))) }
            }
            _ => first,
        }
    }

    /// The type as Troth writes it.
    pub fn written(&mut self, ty: Ty<'a>, span: Span) -> Type<'a> {
        let arguments = self.build.each(ty.arguments.iter().map(|&argument| self.written(argument, span)));
        let kind = match (ty.head, arguments) {
            (Head::Built(name) | Head::Parameter(name), _) => return self.build.ty(name, arguments, span),
            (Head::Declared(id), _) => return self.build.ty(self.spell(id), arguments, span),
            (Head::Function, [parameters @ .., result]) => TypeKind::Function(parameters, Some(result)),
            _ => TypeKind::Tuple(arguments),
        };
        Type { kind, span }
    }

    /// A function's result, which is left out when there is none.
    pub fn written_result(&mut self, ty: Ty<'a>, span: Span) -> Option<Type<'a>> {
        (!ty.has_no_value()).then(|| self.written(ty, span))
    }

    /// A type of the prelude or of Troth's library.
    pub(super) fn type_of(&self, written: &Type<'a>, generics: &[Name]) -> Ty<'a> {
        let all = |types: &[Type<'a>]| types.iter().map(|ty| self.type_of(ty, generics)).collect::<Vec<_>>();
        match written.kind {
            TypeKind::Named(name, _) if generics.iter().any(|own| own.text == name.text) => {
                Ty::plain(Head::Parameter(name.text))
            }
            TypeKind::Named(name, arguments) => {
                self.make(self.find_helper(name.text).map_or(Head::Built(name.text), Head::Declared), &all(arguments))
            }
            TypeKind::Tuple(parts) => self.make(Head::Tuple, &all(parts)),
            TypeKind::Function(parameters, result) => {
                let result = result.map_or(Ty::UNIT, |result| self.type_of(result, generics));
                self.make(Head::Function, &[all(parameters), vec![result]].concat())
            }
            TypeKind::Refined(base, _) => self.type_of(base, generics),
        }
    }

    pub(super) fn signature_of(&self, function: &tree::Function<'a>) -> Signature<'a> {
        Signature {
            parameters: self.build.each(function.parameters.iter().map(|it| self.type_of(&it.ty, function.generics))),
            changes: self.build.each(function.parameters.iter().map(|parameter| parameter.mutable)),
            result: function.result.map_or(Ty::UNIT, |result| self.type_of(&result, function.generics)),
        }
    }
}
