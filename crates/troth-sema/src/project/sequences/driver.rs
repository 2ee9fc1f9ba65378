//! The code that takes a sequence's steps, and checks its claim before the first and after each.

use troth_library::Text;
use troth_syntax::Span;
use troth_syntax::tree::Name;

use super::steps::intern;
use crate::program::*;

pub(super) fn blank(name: Text, kind: FunctionKind, span: Span) -> Function {
    let body = Expr { kind: ExprKind::Literal(Literal::Unit), ty: TypeId::UNIT, span };
    Function { body: Some(body), ..crate::body::blank(Name { text: &name, span }, kind, None) }
}

pub(super) fn add_function(program: &mut Program, function: Function) -> FunctionId {
    program.functions.push(function);
    FunctionId(program.functions.len() as u32 - 1)
}

/// A check that claims nothing.
pub(super) fn blank_check(program: &mut Program, about: FunctionId) -> FunctionId {
    add_function(program, blank(program[about].name.clone(), FunctionKind::Check, program[about].span))
}

/// Rewrites the sequence's function. A claim that does more than read is checked on a copy of the state.
pub(super) fn drive(program: &mut Program, sequence: &Sequence, only_reads: bool) {
    let closure = intern(program, Type::Function { parameters: Vec::new(), result: TypeId::UNIT });
    let list = intern(program, Type::List(sequence.step));
    let mut function = program[sequence.function].clone();
    let mut claim = function.body.take().expect("the claim has a body");
    let mut driver =
        Driver { program, sequence, locals: &mut function.locals, span: function.span, claim: None, only_reads };
    let (steps, step) = (driver.local("steps", list), driver.local("", sequence.step));
    let mut statements = Vec::new();
    if sequence.subject.is_none() {
        driver.skip_where_assumed(&mut claim);
        let lambda = driver.node(ExprKind::Lambda { parameters: Vec::new(), body: claim.into() }, closure);
        driver.claim = Some(driver.hold(lambda, &mut statements));
    }
    statements.push(driver.check());
    let arms = sequence.moves.iter().zip(0..).map(|(&kind, variant)| driver.arm(kind, variant, step)).collect();
    if !sequence.moves.is_empty() {
        let body = driver.unit(ExprKind::Match { subject: driver.read(step).into(), arms }).into();
        statements.push(driver.unit(ExprKind::For { item: step, list: driver.read(steps).into(), body }));
    }
    function.body = Some(driver.unit(ExprKind::Block(statements)));
    function.parameters.push(Parameter { local: steps, mutable: false });
    program.functions[sequence.function.0 as usize] = function;
}

struct Driver<'a> {
    program: &'a Program,
    sequence: &'a Sequence,
    locals: &'a mut Vec<Local>,
    span: Span,
    /// Holds it as a closure.
    claim: Option<LocalId>,
    only_reads: bool,
}

impl Driver<'_> {
    fn node(&self, kind: ExprKind, ty: TypeId) -> Expr {
        Expr { kind, ty, span: self.span }
    }

    fn unit(&self, kind: ExprKind) -> Expr {
        self.node(kind, TypeId::UNIT)
    }

    fn state(&self, op: StateOp, arguments: Vec<Expr>, ty: TypeId) -> Expr {
        self.node(ExprKind::State { op, arguments }, ty)
    }

    fn local(&mut self, name: &str, ty: TypeId) -> LocalId {
        self.locals.push(Local { name: name.into(), ty });
        LocalId(self.locals.len() as u32 - 1)
    }

    fn read(&self, local: LocalId) -> Expr {
        self.node(ExprKind::Local(local), self.locals[local.0 as usize].ty)
    }

    fn hold(&mut self, value: Expr, statements: &mut Vec<Expr>) -> LocalId {
        let local = self.local("", value.ty);
        statements.push(self.unit(ExprKind::Let { pattern: Pattern::Bind(local).into(), value: value.into() }));
        local
    }

    fn fields(&self, record: LocalId) -> Vec<Expr> {
        let parts = self.program[self.read(record).ty].parts(0).into_iter().zip(0..);
        parts.map(|(ty, index)| self.node(ExprKind::Field { of: self.read(record).into(), index }, ty)).collect()
    }

    /// An `assume` passes over one state, not the whole sequence.
    fn skip_where_assumed(&self, expr: &mut Expr) {
        match &expr.kind {
            ExprKind::Lambda { .. } | ExprKind::Faults(_) | ExprKind::State { .. } => {}
            ExprKind::Assume(condition) => {
                let nothing = || Box::new(self.unit(ExprKind::Literal(Literal::Unit)));
                let otherwise = Some(self.node(ExprKind::Return(nothing()), TypeId::NEVER).into());
                expr.kind = ExprKind::If { condition: condition.clone(), then: nothing(), otherwise };
            }
            _ => expr.each_child_mut(&mut |child| self.skip_where_assumed(child)),
        }
    }

    fn check(&mut self) -> Expr {
        let mut statements = Vec::new();
        if let Some(claim) = self.claim {
            let copy = (!self.only_reads).then(|| self.save(&mut statements));
            statements.push(self.unit(ExprKind::Apply { callee: self.read(claim).into(), arguments: Vec::new() }));
            statements.extend(
                copy.map(|copy| self.release(copy, self.node(ExprKind::Literal(Literal::Bool(true)), TypeId::BOOL))),
            );
        }
        self.unit(ExprKind::Block(statements))
    }

    fn save(&mut self, statements: &mut Vec<Expr>) -> LocalId {
        self.hold(self.state(StateOp::Save, Vec::new(), TypeId::INT), statements)
    }

    fn release(&self, copy: LocalId, goes_back: Expr) -> Expr {
        self.state(StateOp::Release, vec![self.read(copy), goes_back], TypeId::UNIT)
    }

    fn arm(&mut self, kind: Move, variant: u32, step: LocalId) -> Arm {
        let parts = self.program[self.sequence.step].parts(variant);
        let held = usize::from(kind.action().is_some());
        let (record, mut statements) = (self.local("", parts[held]), Vec::new());
        match kind {
            Move::Act(function) | Move::Misuse(function) => {
                // A fault is for the action's own checks to report.
                let catching =
                    if self.sequence.subject == Some(function) { Catching::Refusals } else { Catching::Faults };
                let call = self
                    .node(ExprKind::Call { function, arguments: self.fields(record) }, self.program[function].result);
                let mut status = self.state(StateOp::Status(catching), vec![call], TypeId::INT);
                if kind == Move::Misuse(function) {
                    let condition = self.state(StateOp::IsReal(function), Vec::new(), TypeId::BOOL).into();
                    let otherwise = Some(self.node(ExprKind::Literal(Literal::Int(400)), TypeId::INT).into());
                    status = self.node(ExprKind::If { condition, then: status.into(), otherwise }, TypeId::INT);
                }
                statements.push(self.state(StateOp::Stage(function), vec![self.read(step)], TypeId::UNIT));
                statements.push(self.state(StateOp::Settle(variant), vec![status], TypeId::UNIT));
                statements.push(self.check());
            }
            // No action wrote this record, so one that breaks the claim is left out.
            Move::Seed(store) => {
                let copy = self.save(&mut statements);
                statements.push(self.state(StateOp::Introduce(store), self.fields(record), TypeId::UNIT));
                let check = self.check();
                let status = self
                    .hold(self.state(StateOp::Status(Catching::Assertions), vec![check], TypeId::INT), &mut statements);
                let success = self.node(ExprKind::Literal(Literal::Int(200)), TypeId::INT).into();
                let broke = ExprKind::Binary { op: BinaryOp::NotEqual, left: self.read(status).into(), right: success };
                statements.push(self.release(copy, self.node(broke, TypeId::BOOL)));
                statements.push(self.state(StateOp::Settle(variant), vec![self.read(status)], TypeId::UNIT));
            }
        }
        let fields =
            (0..parts.len()).map(|index| if index == held { Pattern::Bind(record) } else { Pattern::Wildcard });
        Arm {
            pattern: Pattern::Construct { variant, fields: fields.collect() },
            guard: None,
            value: self.unit(ExprKind::Block(statements)),
        }
    }
}
