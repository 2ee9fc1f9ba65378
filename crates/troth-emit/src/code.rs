//! The code that every target can say: statements, and expressions that change nothing.

use troth_library::Text;
use troth_sema::program::{BinaryOp, Literal};

/// One file of output.
#[derive(Default)]
pub struct Unit {
    pub declarations: Vec<Declaration>,
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Unit,
    Bool,
    Int,
    Decimal,
    Float,
    String,
    Bytes,
    Date,
    Instant,
    Duration,
    Uuid,
    /// Never of `Unit` or another `Option`, which a null could not tell from `None`. Those are [boxed](Form::Boxed).
    Option(Box<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>, Box<Type>),
    /// An index into [`Unit::declarations`].
    Declared(usize),
}

impl Type {
    pub fn list(self) -> Type {
        Type::List(self.into())
    }

    /// Whether the target holds it in something that can change in place.
    pub fn is_collection(&self) -> bool {
        matches!(self, Type::List(_) | Type::Set(_) | Type::Map(..))
    }

    /// What an option, list or set holds, or a map's value.
    pub fn item(&self) -> &Type {
        match self {
            Type::Option(item) | Type::List(item) | Type::Set(item) | Type::Map(_, item) => item,
            _ => &Type::Int,
        }
    }
}

pub struct Declaration {
    pub name: String,
    /// As the spec writes it, without type arguments.
    pub label: Text,
    pub doc: Option<Text>,
    pub form: Form,
    /// A record or tuple has one, and so has a function type, whose fields are its parameters.
    pub variants: Vec<Variant>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    Record,
    /// A record of one field, which the spec does not see.
    Boxed,
    Tuple,
    /// No variant carries values.
    Enum,
    Union,
    Function(Type),
}

#[derive(Default)]
pub struct Variant {
    /// Of its constant in an enum, or of its type in a union.
    pub name: String,
    pub label: Text,
    /// The text that stands for it outside.
    pub spelling: Text,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub label: Text,
    pub ty: Type,
    pub doc: Option<Text>,
}

impl Unit {
    pub fn declaration(&self, ty: &Type) -> Option<&Declaration> {
        if let Type::Declared(index) = ty { Some(&self.declarations[*index]) } else { None }
    }

    pub fn form(&self, ty: &Type) -> Option<&Form> {
        self.declaration(ty).map(|declaration| &declaration.form)
    }

    pub fn variants(&self, ty: &Type) -> &[Variant] {
        self.declaration(ty).map_or(&[], |declaration| &declaration.variants)
    }

    /// Whether `ty`, or any type within it, passes the test.
    pub fn holds(&self, ty: &Type, test: impl Fn(&Type) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], Vec::new());
        while let Some(ty) = pending.pop() {
            match ty {
                _ if test(ty) => return true,
                Type::Option(item) | Type::List(item) | Type::Set(item) => pending.push(item),
                Type::Map(key, value) => pending.extend([&**key, value]),
                Type::Declared(index) if !seen.contains(index) => {
                    seen.push(*index);
                    pending.extend(self.variants(ty).iter().flat_map(|variant| &variant.fields).map(|field| &field.ty));
                }
                _ => {}
            }
        }
        false
    }

    pub fn holds_function(&self, ty: &Type) -> bool {
        self.holds(ty, |ty| matches!(self.form(ty), Some(Form::Function(_))))
    }
}

pub struct Function {
    pub name: String,
    pub doc: Option<Text>,
    pub is_public: bool,
    /// Its body returns one literal, and it is printed and read as a constant.
    pub is_constant: bool,
    pub parameters: Vec<VariableId>,
    pub result: Type,
    pub variables: Vec<Variable>,
    pub body: Block,
}

/// An index into [`Function::variables`].
pub type VariableId = usize;

pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// The closures that it is declared in, outermost first.
    pub scope: Vec<usize>,
    pub is_reassigned: bool,
    /// It is a collection that changes in place, so nothing else may keep hold of it.
    pub is_owner: bool,
    pub is_read: bool,
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub enum Statement {
    Let(VariableId, Option<Expr>),
    Assign(VariableId, Expr),
    /// A call whose result is not used.
    Run(Expr),
    If(Expr, Block, Block),
    /// With no condition, it runs until something leaves it.
    While(Option<Expr>, Block),
    For(VariableId, Expr, Block),
    /// The bounds do not change while it runs.
    Count {
        item: VariableId,
        low: Expr,
        high: Expr,
        inclusive: bool,
        body: Block,
    },
    Closure {
        name: VariableId,
        parameters: Vec<VariableId>,
        captures: Vec<VariableId>,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    /// The name of an exception in the support library, and the message.
    Throw(&'static str, Expr),
    /// What is certain here, for a type checker that must be told.
    Known(Expr),
    Comment(Text),
}

#[derive(Clone)]
pub struct Expr {
    pub kind: Kind,
    pub ty: Type,
}

#[derive(Clone)]
pub enum Kind {
    Literal(Literal),
    Variable(VariableId),
    /// A collection, as the argument of a call that changes it.
    Changed(VariableId),
    /// A constant, or a comparing function as an argument.
    Reference(Callee),
    Call(Callee, Vec<Expr>),
    /// The first is the function.
    Apply(Vec<Expr>),
    /// It does not outlive the call that it is passed to.
    Lambda(Vec<VariableId>, Box<Expr>),
    Not(Box<Expr>),
    /// Of a float.
    Negate(Box<Expr>),
    /// What the target's own operator does, which never faults.
    Binary(BinaryOp, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    /// Strings, end to end.
    Concatenate(Vec<Expr>),
    /// A list with these items, or an empty set or map.
    Collection(Vec<Expr>),
    /// Variant 0 of an option is `None`, and 1 is `Some`.
    Construct(usize, Vec<Expr>),
    /// Of an option or a union.
    Is(Box<Expr>, usize),
    /// A variant that the value is known to be, and one of its fields. Of a list, an item that it is known to have.
    Field(Box<Expr>, usize, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    /// An index into [`Unit::functions`].
    Own(usize),
    /// A part of the support library, by its name in snake case.
    Support(&'static str),
    /// The same, where the dialect has a short form for it. That never faults.
    Inline(&'static str),
}

impl Kind {
    pub fn of(self, ty: Type) -> Expr {
        Expr { kind: self, ty }
    }
}

/// The body of both `children` and `children_mut`, which differ only in how they borrow.
macro_rules! children {
    ($expr:ident, $iter:ident $(, $mutable:tt)?) => {
        match &$($mutable)? $expr.kind {
            Kind::Literal(_) | Kind::Variable(_) | Kind::Changed(_) | Kind::Reference(_) => Vec::new(),
            Kind::Call(_, all)
            | Kind::Apply(all)
            | Kind::Concatenate(all)
            | Kind::Collection(all)
            | Kind::Construct(_, all) => all.$iter().collect(),
            Kind::Lambda(_, one) | Kind::Not(one) | Kind::Negate(one) | Kind::Is(one, _) | Kind::Field(one, ..) => {
                vec![&$($mutable)? **one]
            }
            Kind::Binary(_, both) => both.$iter().collect(),
            Kind::Conditional(three) => three.$iter().collect(),
        }
    };
}

impl Expr {
    pub const UNIT: Expr = Expr { kind: Kind::Literal(Literal::Unit), ty: Type::Unit };

    pub fn bool(truth: bool) -> Expr {
        Kind::Literal(Literal::Bool(truth)).of(Type::Bool)
    }

    pub fn int(number: i64) -> Expr {
        Kind::Literal(Literal::Int(number)).of(Type::Int)
    }

    pub fn text(text: impl Into<Text>) -> Expr {
        Kind::Literal(Literal::String(text.into())).of(Type::String)
    }

    pub fn literal(&self) -> Option<&Literal> {
        if let Kind::Literal(literal) = &self.kind { Some(literal) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Some(&Literal::Bool(truth)) = self.literal() { Some(truth) } else { None }
    }

    pub fn negated(self) -> Expr {
        use BinaryOp::*;
        match self.kind {
            Kind::Literal(Literal::Bool(truth)) => Expr::bool(!truth),
            Kind::Not(operand) => *operand,
            Kind::Is(option, variant) if matches!(option.ty, Type::Option(_)) => {
                Kind::Is(option, 1 - variant).of(Type::Bool)
            }
            Kind::Binary(op, both) if op.is_comparison() && both[0].ty != Type::Float => {
                let opposite = match op {
                    Equal => NotEqual,
                    NotEqual => Equal,
                    Less => GreaterOrEqual,
                    GreaterOrEqual => Less,
                    Greater => LessOrEqual,
                    _ => Greater,
                };
                Kind::Binary(opposite, both).of(Type::Bool)
            }
            _ => Kind::Not(self.into()).of(Type::Bool),
        }
    }

    /// `and` or `or`. It keeps no literal that would make a compiler call some code unreachable.
    pub fn logic(self, op: BinaryOp, other: Expr) -> Expr {
        let settling = op == BinaryOp::Or;
        match (self.truth(), other.truth()) {
            (Some(left), _) if left != settling => other,
            (Some(_), _) => self,
            (_, Some(right)) if right != settling => self,
            _ => Kind::Binary(op, [self, other].into()).of(Type::Bool),
        }
    }

    pub fn and(self, other: Expr) -> Expr {
        self.logic(BinaryOp::And, other)
    }

    /// Strings end to end, with neighbouring literals joined.
    pub fn concatenation(parts: impl IntoIterator<Item = Expr>) -> Expr {
        let mut joined: Vec<Expr> = Vec::new();
        let flat =
            parts.into_iter().flat_map(|part| if let Kind::Concatenate(all) = part.kind { all } else { vec![part] });
        for part in flat {
            match (joined.last_mut().map(|last| &mut last.kind), part.literal()) {
                (Some(Kind::Literal(Literal::String(before))), Some(Literal::String(more))) => before.push_str(more),
                (_, Some(Literal::String(text))) if text.is_empty() => {}
                _ => joined.push(part),
            }
        }
        if joined.len() > 1 {
            Kind::Concatenate(joined).of(Type::String)
        } else {
            joined.pop().unwrap_or(Expr::text(""))
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        children!(self, iter)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        children!(self, iter_mut, mut)
    }

    pub fn walk(&self, visit: &mut dyn FnMut(&Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// Keeps of it only the calls, which may fault.
    pub fn discard(mut self, out: &mut Block) {
        let mut branch = |condition: &Expr, sides: [Option<&Expr>; 2]| {
            let [then, otherwise] = sides.map(|side| {
                let mut block = Block::new();
                side.into_iter().for_each(|side| side.clone().discard(&mut block));
                block
            });
            Statement::branch(condition.clone(), then, otherwise, out);
        };
        match &self.kind {
            Kind::Call(callee, _) if self.ty == Type::Unit || !matches!(callee, Callee::Inline(_)) => {
                out.push(Statement::Run(self))
            }
            Kind::Apply(_) => out.push(Statement::Run(self)),
            Kind::Lambda(..) => {}
            Kind::Binary(BinaryOp::And, both) => branch(&both[0], [Some(&both[1]), None]),
            Kind::Binary(BinaryOp::Or, both) => branch(&both[0], [None, Some(&both[1])]),
            Kind::Conditional(three) => branch(&three[0], [Some(&three[1]), Some(&three[2])]),
            _ => self.children_mut().into_iter().for_each(|child| std::mem::replace(child, Expr::UNIT).discard(out)),
        }
    }
}

impl Statement {
    /// Adds an `if` in its plainest form.
    pub fn branch(condition: Expr, then: Block, otherwise: Block, out: &mut Block) {
        match condition.truth() {
            Some(truth) => out.extend(if truth { then } else { otherwise }),
            None if then.is_empty() && otherwise.is_empty() => condition.discard(out),
            None if then.is_empty() => Statement::branch(condition.negated(), otherwise, then, out),
            None if !otherwise.is_empty() && leaves(&then) => {
                out.push(Statement::If(condition, then, Block::new()));
                out.extend(otherwise);
            }
            None if leaves(&otherwise) => Statement::branch(condition.negated(), otherwise, then, out),
            None => out.push(Statement::If(condition, then, otherwise)),
        }
    }

    pub fn parts(&self) -> (Vec<&Expr>, Vec<&Block>) {
        match self {
            Statement::Let(_, value) | Statement::Return(value) => (value.iter().collect(), Vec::new()),
            Statement::Assign(_, value)
            | Statement::Run(value)
            | Statement::Throw(_, value)
            | Statement::Known(value) => (vec![value], Vec::new()),
            Statement::If(condition, then, otherwise) => (vec![condition], vec![then, otherwise]),
            Statement::While(condition, body) => (condition.iter().collect(), vec![body]),
            Statement::For(_, list, body) => (vec![list], vec![body]),
            Statement::Count { low, high, body, .. } => (vec![low, high], vec![body]),
            Statement::Closure { body, .. } => (Vec::new(), vec![body]),
            Statement::Break | Statement::Continue | Statement::Comment(_) => (Vec::new(), Vec::new()),
        }
    }
}

pub fn each_statement(block: &Block, visit: &mut dyn FnMut(&Statement)) {
    for statement in block {
        visit(statement);
        statement.parts().1.into_iter().for_each(|inner| each_statement(inner, visit));
    }
}

/// Calls `visit` on every expression in the block.
pub fn walk(block: &Block, visit: &mut dyn FnMut(&Expr)) {
    each_statement(block, &mut |statement| statement.parts().0.into_iter().for_each(|expr| expr.walk(visit)));
}

/// Whether it never runs to its end, as Java and Go judge that.
pub fn leaves(block: &Block) -> bool {
    fn breaks(block: &Block) -> bool {
        block.iter().any(|statement| match statement {
            Statement::If(_, then, otherwise) => breaks(then) || breaks(otherwise),
            other => matches!(other, Statement::Break),
        })
    }
    match block.last() {
        Some(Statement::Break | Statement::Continue | Statement::Return(_) | Statement::Throw(..)) => true,
        Some(Statement::If(_, then, otherwise)) => leaves(then) && leaves(otherwise),
        Some(Statement::While(None, body)) => !breaks(body),
        _ => false,
    }
}
