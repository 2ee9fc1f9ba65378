//! From typed expressions to instructions, one function at a time.

mod branch;
mod call;
mod check;
mod control;
mod expr;
mod pattern;
mod place;
mod state;
mod unit;
mod watch;

use troth_library::Value;
use troth_sema::program::{Expr, Function, FunctionId, LocalId, Program, TypeId};
use troth_syntax::Span;

use crate::image::{Flavor, Image, Pending, Source, Stop, add};
use crate::op::{Bank, Extent, Label, Op, Register, Slot, Word};
use crate::{Frame, Trace, Tracing};

pub(crate) use unit::compile;

struct Compiler<'c, 'i, 'p> {
    image: &'c mut Image<'i>,
    /// The functions and closures that this code needs, and that have no code yet.
    pending: &'c mut Vec<Pending<'p>>,
    source: Source<'p>,
    program: &'p Program,
    flavor: Flavor,
    /// The function whose frame this code runs in.
    function: FunctionId,
    /// The function's own scope, then one for each library function inlined into it.
    scopes: Vec<Scope<'p>>,
    context: Context<'p>,
    loops: Vec<Loop>,
    labels: Vec<u32>,
    /// Registers are handed out like a stack.
    top: Extent,
    most: Extent,
    /// Whether the function changes a value in place, which a forgotten copy in a register would make slow.
    clears: bool,
}

struct Scope<'p> {
    id: FunctionId,
    function: &'p Function,
    locals: Vec<Option<Home<'p>>>,
}

#[derive(Clone, Copy)]
enum Home<'p> {
    Register(Register),
    /// A closure that is passed to inlined code, and is inlined in turn where it is called.
    Closure {
        lambda: &'p Expr,
        scope: usize,
        probe: Option<u32>,
    },
}

/// What changes on entering inlined code.
#[derive(Clone, Copy)]
struct Context<'p> {
    scope: usize,
    /// Where `return` puts its value, and where it then goes.
    exit: (Option<Register>, Label),
    /// The expression at hand. In inlined library code it stays that of the call.
    span: Span,
    /// Whether the values of expressions are noted for a failed assertion.
    noting: bool,
    /// The `implies` that is being asserted, which counts as an assertion only once its left side holds.
    implication: Option<&'p Expr>,
    /// Holds how far the watched decision in hand has got.
    turn: Word,
}

#[derive(Clone, Copy)]
struct Loop {
    next: Label,
    end: Label,
}

impl<'p> Compiler<'_, '_, 'p> {
    fn emit(&mut self, op: Op) {
        if self.flavor.tracing == Tracing::Comparisons && Trace::is_observable(&op) {
            self.push(Op::Observe);
        }
        self.push(op);
        if op.label().is_some() && !matches!(op, Op::Jump { .. } | Op::Loop { .. }) {
            self.edge();
        }
    }

    /// Counts the way that leads here, in code that is traced for that.
    fn edge(&mut self) {
        if self.flavor.tracing == Tracing::Edges {
            self.push(Op::Edge { edge: self.image.edges as u16 });
            self.image.edges += 1;
        }
    }

    fn push(&mut self, op: Op) {
        self.image.ops.push(op);
        self.image.origins.push(Frame { function: self.function, span: self.context.span });
    }

    fn here(&self) -> u32 {
        self.image.ops.len() as u32
    }

    fn label(&mut self) -> Label {
        add(&mut self.labels, 0)
    }

    fn place_label(&mut self, label: Label) {
        self.labels[label as usize] = self.here();
    }

    fn stop(&mut self, stop: Stop) {
        let stop = add(&mut self.image.stops, stop);
        self.emit(Op::Stop { stop });
    }

    /// Compiles `body` with the instructions blamed on `span`, unless that lies in inlined library code.
    fn at<T>(&mut self, span: Span, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.span;
        if self.context.scope == 0 {
            self.context.span = span;
        }
        let result = body(self);
        self.context.span = outer;
        result
    }

    fn within<T>(&mut self, context: Context<'p>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = body(self);
        self.context = outer;
        result
    }

    fn bank(&self, ty: TypeId) -> Bank {
        Bank::of(self.program, ty)
    }

    fn register(&mut self, bank: Bank) -> Register {
        let (top, most) = match bank {
            Bank::Value => (&mut self.top.values, &mut self.most.values),
            Bank::Word | Bank::Float => (&mut self.top.words, &mut self.most.words),
        };
        let index = *top;
        *top = top.saturating_add(1);
        *most = (*most).max(*top);
        Register { bank, index }
    }

    fn register_for(&mut self, ty: TypeId) -> Register {
        self.register(self.bank(ty))
    }

    fn word(&mut self) -> Word {
        self.register(Bank::Word).index
    }

    fn slot(&mut self) -> Slot {
        self.register(Bank::Value).index
    }

    /// Compiles `body`, then takes back the registers that it used.
    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.top;
        let result = body(self);
        if self.clears && self.top.values > mark.values {
            self.emit(Op::Clear { first: mark.values, end: self.top.values });
        }
        self.top = mark;
        result
    }

    fn scope(&self) -> &Scope<'p> {
        &self.scopes[self.context.scope]
    }

    fn home(&self, local: LocalId) -> Home<'p> {
        self.scope().locals[local.0 as usize].expect("a local is bound before it is used")
    }

    fn register_of(&self, local: LocalId) -> Option<Register> {
        match self.home(local) {
            Home::Register(register) => Some(register),
            Home::Closure { .. } => None,
        }
    }

    fn bind(&mut self, local: LocalId, home: Home<'p>) {
        self.scopes[self.context.scope].locals[local.0 as usize] = Some(home);
    }

    /// Gives `local` a new register.
    fn declare(&mut self, local: LocalId) -> Register {
        let register = self.register_for(self.scope().function.local(local).ty);
        self.bind(local, Home::Register(register));
        register
    }

    fn copy(&mut self, dst: Register, src: Register) {
        match (dst.bank, src.bank) {
            _ if dst == src => {}
            (Bank::Value, Bank::Value) => self.emit(Op::Clone { dst: dst.index, src: src.index }),
            _ => self.transfer(dst, src),
        }
    }

    /// Like `copy`, from a register that is not read again.
    fn transfer(&mut self, dst: Register, src: Register) {
        match (dst.bank, src.bank) {
            _ if dst == src => {}
            (Bank::Value, _) | (_, Bank::Value) => self.emit(Op::Move { dst, src }),
            _ => self.emit(Op::Copy { dst: dst.index, src: src.index }),
        }
    }

    fn load(&mut self, dst: Register, value: Value) {
        if dst.bank == Bank::Value {
            let constant = add(&mut self.image.constants, value);
            self.emit(Op::Constant { dst: dst.index, constant });
        } else {
            self.emit(Op::Word { dst: dst.index, value: crate::fiber::bits(&value) });
        }
    }

    fn loaded(&mut self, bank: Bank, value: Value) -> Register {
        let register = self.register(bank);
        self.load(register, value);
        register
    }
}
