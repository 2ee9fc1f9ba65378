//! A function as text that leaves out layout, places and the names of locals.

use std::fmt::Write;
use std::mem::discriminant;

use troth_sema::program::{Expr, ExprKind, FunctionId, Program, Seen, SlotId, SlotKind, StateOp, Type, TypeId};
use troth_solver::Naming;

#[derive(Clone, Copy)]
pub(crate) enum Callees<'n> {
    /// Two functions with one outline, of any programs, behave alike.
    InFull,
    /// The spec's other functions stand as their ids or names, which two specs may share.
    ByName,
    /// They stand as what this calls them.
    Named(Naming<'n>),
}

pub(crate) fn outline(program: &Program, function: FunctionId, callees: Callees) -> String {
    let (functions, types) = (Seen::of([function]), Seen::of([]));
    let mut writer = Writer { program, functions, types, text: String::new() };
    loop {
        if let Some(next) = writer.functions.take() {
            writer.function(next, if next == function { Callees::InFull } else { callees });
        } else if let Some(next) = writer.types.take() {
            writer.ty(next);
        } else {
            return writer.text;
        }
    }
}

/// Functions and types are numbered in the order in which they are met.
struct Writer<'p> {
    program: &'p Program,
    functions: Seen<FunctionId>,
    types: Seen<TypeId>,
    text: String,
}

impl Writer<'_> {
    fn put(&mut self, part: impl std::fmt::Debug) {
        _ = write!(self.text, "{part:?} ");
    }

    fn refer_to_function(&mut self, id: Option<FunctionId>) {
        let number = id.map(|id| self.functions.place(id));
        self.put(number);
    }

    fn refer_to_types(&mut self, ids: impl IntoIterator<Item = TypeId>) {
        let numbers: Vec<_> = ids.into_iter().map(|id| self.types.place(id)).collect();
        self.put(numbers);
    }

    fn function(&mut self, id: FunctionId, callees: Callees) {
        let function = &self.program[id];
        self.text += "\nfn ";
        let name = function.id.as_ref().unwrap_or(&function.name);
        match callees {
            Callees::ByName if function.kind.is_routine() => return self.put(name),
            Callees::Named(naming) if function.kind.is_routine() => return self.put(naming(self.program, id)),
            _ if function.body.is_none() => self.put(name),
            _ => {}
        }
        if let Some(action) = &function.action {
            self.refer_to_types(action.roles.iter().map(|&role| self.program.state.roles[role as usize]));
            for &(verb, slot) in &action.effects {
                self.put(verb);
                self.slot(slot);
            }
        }
        self.put((&function.parameters, function.result_local, function.requires.len(), function.ensures.len()));
        self.refer_to_types(function.parameter_locals().map(|local| local.ty).chain([function.result]));
        for condition in function.requires.iter().chain(&function.ensures) {
            self.put(condition.kind);
            self.expr(&condition.holds);
        }
        function.body.iter().for_each(|body| self.expr(body));
    }

    fn ty(&mut self, id: TypeId) {
        let ty = &self.program[id];
        self.text += "\ntype ";
        self.put(discriminant(ty));
        match ty {
            &(Type::List(item) | Type::Set(item)) => self.refer_to_types([item]),
            &Type::Map(key, value) => self.refer_to_types([key, value]),
            Type::Function { parameters, result } => self.refer_to_types(parameters.iter().chain([result]).copied()),
            Type::Record(record) => {
                self.put((&record.name, record.fields.iter().map(|field| &field.name).collect::<Vec<_>>()));
                self.refer_to_types(ty.parts(0));
                self.refer_to_function(record.validator);
            }
            Type::Enum(declared) => {
                for variant in &declared.variants {
                    self.put((&variant.name, &variant.outside_name));
                    self.refer_to_types(variant.values.clone());
                    self.refer_to_function(variant.validator);
                }
            }
            _ => self.refer_to_types(ty.parts(0)),
        }
    }

    fn slot(&mut self, id: SlotId) {
        let slot = &self.program[id];
        self.put(&slot.name);
        self.refer_to_types([slot.item]);
        if let SlotKind::Store { key, flows } = &slot.kind {
            self.put((key, flows.iter().map(|flow| (&flow.starts, &flow.arrows)).collect::<Vec<_>>()));
        }
    }

    fn state(&mut self, op: StateOp) {
        self.put(discriminant(&op));
        op.slot().into_iter().for_each(|slot| self.slot(slot));
        match op {
            StateOp::Become(caller @ 1..) | StateOp::CallerIs(caller) => {
                self.refer_to_types([self.program.state.roles[caller as usize - 1]]);
            }
            StateOp::Attribute { role, field } => {
                self.put(&self.program.role(role.into()).fields[usize::from(field)].name)
            }
            StateOp::Mock(_, mocking) => self.put(mocking),
            StateOp::Reject(_) | StateOp::Status(_) => self.put(op),
            _ => {}
        }
    }

    fn expr(&mut self, expr: &Expr) {
        use ExprKind::*;
        self.text += "(";
        self.put(discriminant(&expr.kind));
        self.refer_to_types([expr.ty]);
        match &expr.kind {
            Literal(literal) => self.put(literal),
            Local(local) | For { item: local, .. } => self.put(local),
            Unary { op, .. } => self.put(op),
            Binary { op, .. } => self.put(op),
            Within { inclusive, .. } => self.put(inclusive),
            Call { function, .. } | MatchedRule { decision: function, .. } => self.refer_to_function(Some(*function)),
            Native { native, .. } => self.put(native),
            State { op, .. } => self.state(*op),
            Lambda { parameters, .. } => self.put(parameters),
            Construct { variant: number, .. } | Field { index: number, .. } => self.put(number),
            Let { pattern, .. } => self.put(pattern),
            Require(condition) => self.put(condition.kind),
            Match { arms, .. } => arms.iter().for_each(|arm| self.put((&arm.pattern, arm.guard.is_some()))),
            Rules(rules) => rules.iter().for_each(|rule| self.put((&rule.name, rule.when.is_some()))),
            ForRange { item, inclusive, .. } => self.put((item, inclusive)),
            Interpolate(_)
            | Apply { .. }
            | List(_)
            | Index { .. }
            | Block(_)
            | Assign { .. }
            | Validate(_)
            | If { .. }
            | While { .. }
            | Break
            | Continue
            | Return(_)
            | Assert { .. }
            | Assume(_)
            | Faults(_)
            | Fail(_) => {}
        }
        expr.each_child(&mut |child| self.expr(child));
        self.text += ")";
    }
}
