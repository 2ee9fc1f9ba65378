//! Typed expressions. Operands are evaluated left to right.

use troth_library::{Decimal, Native, Text};
use troth_syntax::Span;

use super::{Condition, FunctionId, LocalId, StateOp, TypeId};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    /// A node that lowering made up has the span of what it came from.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Local(LocalId),
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    /// Both operands have one type. Widening is a call of the native `to_decimal`.
    Binary {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `value in low..high`, all of one type. Membership of anything else is a call of `contains`.
    Within {
        value: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        inclusive: bool,
    },
    /// A string from parts of any type but functions.
    Interpolate(Vec<Expr>),

    Call {
        function: FunctionId,
        arguments: Vec<Expr>,
    },
    /// Where the native's first parameter is `var`, the first argument is a place.
    Native {
        native: Native,
        arguments: Vec<Expr>,
    },
    /// Calls a value of function type.
    Apply {
        callee: Box<Expr>,
        arguments: Vec<Expr>,
    },
    /// Captures the outer locals that it reads, by value. A named function used as a value is wrapped in one.
    Lambda {
        parameters: Vec<LocalId>,
        body: Box<Expr>,
    },

    /// A tuple, a record (fields in declared order, `..base` written out) or a variant; `variant` is 0 for the first
    /// two. Runs the type's validator.
    Construct {
        variant: u32,
        fields: Vec<Expr>,
    },
    List(Vec<Expr>),
    /// Of a tuple or record.
    Field {
        of: Box<Expr>,
        index: u32,
    },
    /// Of a list, bytes or a map. A missing index or key is a fault.
    Index {
        of: Box<Expr>,
        index: Box<Expr>,
    },

    /// Its value is that of the last expression, or `()` when it is empty or its own type is `Unit`.
    Block(Vec<Expr>),
    /// Stands directly in a block, and binds to its end. The pattern always matches.
    Let {
        pattern: Box<Pattern>,
        value: Box<Expr>,
    },
    /// A place is a `Local` under any number of `Field`s and `Index`es. Assigning to a map's new key inserts it.
    /// `x += y` is `x = x + y`, with each index first bound to a temporary.
    Assign {
        place: Box<Expr>,
        value: Box<Expr>,
    },
    /// Checks a refinement after a `let` of a refined type, and after each change to such a variable.
    Require(Box<Condition>),
    /// Runs the validator of this record again, after a change inside it.
    Validate(Box<Expr>),

    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    /// Exhaustive. `?` lowers to one.
    Match {
        subject: Box<Expr>,
        arms: Vec<Arm>,
    },
    /// The first rule that matches gives the value. A fault when none does.
    Rules(Vec<Rule>),
    While {
        condition: Box<Expr>,
        body: Box<Expr>,
    },
    /// Over a list. Sets, maps and bytes go through `to_list`.
    For {
        item: LocalId,
        list: Box<Expr>,
        body: Box<Expr>,
    },
    /// Over integers, with the bounds evaluated once.
    ForRange {
        item: LocalId,
        low: Box<Expr>,
        high: Box<Expr>,
        inclusive: bool,
        body: Box<Expr>,
    },
    Break,
    Continue,
    /// Leaves the innermost closure, or else the function.
    Return(Box<Expr>),

    /// Allowed in any function. The message is a string, evaluated on failure.
    Assert {
        condition: Box<Expr>,
        message: Option<Box<Expr>>,
    },
    Assume(Box<Expr>),
    /// `faults(expression)`. The operand holds no `return`, `break` or `continue` that leaves it, and changes no
    /// variable declared outside it.
    Faults(Box<Expr>),
    /// `fail(message)`: a fault, of type `Never`.
    Fail(Box<Expr>),
    /// `matched_rule(decision(arguments))`: the name of the rule that the model matches.
    MatchedRule {
        decision: FunctionId,
        arguments: Vec<Expr>,
    },
    /// Reads or changes the case's [`State`](super::State).
    State {
        op: StateOp,
        arguments: Vec<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Literal {
    Unit,
    Bool(bool),
    Int(i64),
    Decimal(Decimal),
    Float(f64),
    String(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    /// Of `Int`, `Decimal` or `Float`. A negated literal is a [`Literal`], and a duration calls `negated`.
    Negate,
}

/// Arithmetic is on `Int`, `Decimal` and `Float`, and `Add` also joins strings, lists and bytes. On other types `+`,
/// `-`, `*` and `/` are calls of the library's `plus`, `minus`, `times` and `divided_by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Implies,
}

impl BinaryOp {
    /// As a spec writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Remainder => "%",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessOrEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterOrEqual => ">=",
            BinaryOp::And => "and",
            BinaryOp::Or => "or",
            BinaryOp::Implies => "implies",
        }
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// The comparison that says the same with its operands swapped.
    pub fn flipped(self) -> BinaryOp {
        match self {
            BinaryOp::Less => BinaryOp::Greater,
            BinaryOp::LessOrEqual => BinaryOp::GreaterOrEqual,
            BinaryOp::Greater => BinaryOp::Less,
            BinaryOp::GreaterOrEqual => BinaryOp::LessOrEqual,
            other => other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// `default` for the default.
    pub name: Text,
    /// `None` for the default, which comes last.
    pub when: Option<Expr>,
    pub then: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Wildcard,
    Bind(LocalId),
    Literal(Literal),
    /// Integers from `low` to `high`, both included.
    Range {
        low: i64,
        high: i64,
    },
    /// A tuple, record or variant, with a pattern for each of its fields.
    Construct {
        variant: u32,
        fields: Vec<Pattern>,
    },
    /// The first items of a list. With no `rest` they are all of it; otherwise `rest` matches the list of the others.
    List {
        items: Vec<Pattern>,
        rest: Option<Box<Pattern>>,
    },
    /// Each alternative binds the same locals.
    Or(Vec<Pattern>),
}
