//! Checks one function or check, and lowers it to a [`Template`].
//!
//! Types flow up from the leaves. A *hint* flows down: it settles closures, variant names and generic calls, and binds
//! nothing. A value meets the type that is required of it afterwards, in `convert`.

mod access;
mod call;
mod check;
mod closure;
mod control;
mod convert;
mod doings;
mod exhaustive;
mod expression;
mod function;
mod inference;
mod instantiate;
mod literal;
mod model;
mod name;
mod operator;
mod overload;
mod pattern;
mod place;
mod record;
mod refinement;
mod special;
mod state;
mod statement;

use troth_syntax::tree::{self, Name};
use troth_syntax::{Diagnostic, Severity, Span};

pub(crate) use check::{check_aliases_and_fixtures, check_check};
pub(crate) use function::{blank, check_declaration, check_store, ensure_checked};
pub(crate) use literal::out_of_range;
pub(crate) use operator::lowered;

use crate::declare::{Context, DeclarationId, Environment};
use crate::program::{Condition, Expr, ExprKind, Function, Literal, Local, LocalId, Pattern, TypeId};
use crate::types::ERROR;

/// A checked function whose types are still the checker's, and whose calls are indexes into `calls`.
#[derive(Clone)]
pub(crate) struct Template<'a> {
    pub function: Function,
    pub solutions: Vec<Option<TypeId>>,
    pub calls: Vec<CallSite<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct CallSite<'a> {
    pub declaration: DeclarationId,
    pub type_arguments: &'a [TypeId],
}

type Hint = Option<TypeId>;

/// A name in scope.
#[derive(Clone, Copy)]
struct Variable<'a> {
    name: Name<'a>,
    value: Subject<'a>,
    mutable: bool,
    /// Where another fixture in use declares the same name.
    rival: Option<Span>,
}

/// A local, or for the `it` of a refinement a field within one.
#[derive(Clone, Copy)]
struct Subject<'a> {
    local: LocalId,
    /// Each field's index and type.
    path: &'a [(u32, TypeId)],
}

impl From<LocalId> for Subject<'_> {
    fn from(local: LocalId) -> Self {
        Subject { local, path: &[] }
    }
}

/// The innermost stretch of code that jumps and assignments cannot leave.
#[derive(Clone, Copy)]
struct Frame {
    /// What to call it in a message.
    what: &'static str,
    exit: Exit,
    /// Earlier locals belong to the code around it.
    first_local: u32,
    /// Inside a loop, whether a `break` has been seen.
    in_loop: Option<bool>,
}

/// What `return` does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Forbidden,
    Value(TypeId),
    /// It asserts the value, or for a `never` the opposite.
    Claim {
        negated: bool,
    },
}

struct Body<'a, 'c> {
    context: &'c mut Context<'a>,
    environment: &'a Environment<'a>,
    /// Apart from the context's, so that an attempt can be taken back.
    diagnostics: Vec<Diagnostic>,
    check: Option<tree::CheckKind>,
    /// An unknown fixture may be what declares an unknown name.
    lacks_fixture: bool,
    takes_holes: bool,
    holes: Vec<model::Met<'a>>,
    frame: Frame,
    locals: Vec<Local>,
    variables: Vec<Variable<'a>>,
    calls: Vec<CallSite<'a>>,
    /// The refinements of each refined `var`, to check again after each change.
    invariants: Vec<(LocalId, Vec<Condition>)>,
    /// The refinements whose conditions are being checked.
    refining: Vec<Span>,
    solutions: Vec<Option<TypeId>>,
    /// The unknowns in the order that they were solved.
    trail: Vec<u32>,
    /// How many more times calls may check their closures anew. `None` outside such a call.
    retries: Option<u32>,
}

impl<'a, 'c> Body<'a, 'c> {
    fn new(context: &'c mut Context<'a>, environment: &'a Environment<'a>) -> Self {
        Body {
            context,
            environment,
            diagnostics: Vec::new(),
            check: None,
            lacks_fixture: false,
            takes_holes: false,
            holes: Vec::new(),
            frame: Frame { what: "a function", exit: Exit::Forbidden, first_local: 0, in_loop: None },
            locals: Vec::new(),
            variables: Vec::new(),
            calls: Vec::new(),
            invariants: Vec::new(),
            refining: Vec::new(),
            solutions: Vec::new(),
            trail: Vec::new(),
            retries: None,
        }
    }

    fn finish(mut self, function: Function) -> Template<'a> {
        self.context.diagnostics.append(&mut self.diagnostics);
        Template {
            function: Function { locals: self.locals, ..function },
            solutions: self.solutions,
            calls: self.calls,
        }
    }

    fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::error(code, span, message))
    }

    fn warning(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::warning(code, span, message))
    }

    /// An error in Troth, and a warning in the formats whose own languages allow it.
    fn error_in_troth(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        let severity = if self.context.is_troth(span) { Severity::Error } else { Severity::Warning };
        self.diagnostics.push_mut(Diagnostic { severity, ..Diagnostic::error(code, span, message) })
    }

    fn has_errors_since(&self, count: usize) -> bool {
        self.diagnostics[count..].iter().any(Diagnostic::is_error)
    }

    fn new_local(&mut self, name: &str, ty: TypeId) -> LocalId {
        self.locals.push(Local { name: name.into(), ty });
        LocalId(self.locals.len() as u32 - 1)
    }

    fn declare(&mut self, name: Name<'a>, ty: TypeId, mutable: bool) -> LocalId {
        let local = self.new_local(name.text, ty);
        self.variables.push(Variable { name, value: local.into(), mutable, rival: None });
        local
    }

    fn variable(&self, name: &str) -> Option<&Variable<'a>> {
        self.variables.iter().rev().find(|variable| variable.name.text == name)
    }

    fn read(&self, subject: impl Into<Subject<'a>>, span: Span) -> Expr {
        let Subject { local, path } = subject.into();
        let whole = node(ExprKind::Local(local), self.locals[local.0 as usize].ty, span);
        path.iter().fold(whole, |of, &(index, ty)| node(ExprKind::Field { of: of.into(), index }, ty, span))
    }

    /// Moves `value` into a new temporary, by a `let` that is added to `statements`.
    fn hold(&mut self, value: Expr, statements: &mut Vec<Expr>) -> LocalId {
        let local = self.new_local("", value.ty);
        statements.push(binding(Pattern::Bind(local), value));
        local
    }

    /// The variables that `check` declares end with it.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.variables.len();
        let checked = check(self);
        self.variables.truncate(count);
        checked
    }

    fn framed<T>(&mut self, what: &'static str, exit: Exit, check: impl FnOnce(&mut Self) -> T) -> T {
        let frame = Frame { what, exit, first_local: self.locals.len() as u32, in_loop: None };
        let outer = std::mem::replace(&mut self.frame, frame);
        let checked = self.scoped(check);
        self.frame = outer;
        checked
    }
}

fn node(kind: ExprKind, ty: TypeId, span: Span) -> Expr {
    Expr { kind, ty, span }
}

fn unit(span: Span) -> Expr {
    node(ExprKind::Literal(Literal::Unit), TypeId::UNIT, span)
}

/// Stands for code whose error is reported.
fn broken(span: Span) -> Expr {
    Expr { ty: ERROR, ..unit(span) }
}

fn binding(pattern: Pattern, value: Expr) -> Expr {
    let span = value.span;
    node(ExprKind::Let { pattern: pattern.into(), value: value.into() }, TypeId::UNIT, span)
}

/// `value`, after any `statements`.
fn preceded(mut statements: Vec<Expr>, value: Expr) -> Expr {
    if statements.is_empty() {
        return value;
    }
    let (ty, span) = (value.ty, value.span);
    statements.push(value);
    node(ExprKind::Block(statements), ty, span)
}

/// Moves an expression out of a tree that is about to get another in its place.
fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, unit(expr.span))
}
