//! Variables, blocks and copies.

use super::Lowerer;
use crate::code::{Block, Callee, Expr, Form, Kind, Statement, Type, Variable, VariableId};

/// The support functions whose result no one else holds.
const MAKE_ANEW: &str = "copy_list copy_set copy_map join_lists slice_list sort_list reverse_list distinct_items \
    split_text text_chars code_points bytes_to_list";

impl Lowerer<'_> {
    pub(super) fn push(&mut self, statement: Statement) {
        self.frame.out.push(statement);
    }

    /// Gives what `lower` gives, and the statements that it adds.
    pub(super) fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Block) {
        let outer = std::mem::take(&mut self.frame.out);
        (lower(self), std::mem::replace(&mut self.frame.out, outer))
    }

    pub(super) fn block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Block {
        self.nested(lower).1
    }

    pub(super) fn when<T>(&mut self, condition: Expr, lower: impl FnOnce(&mut Self) -> T) -> Option<()> {
        let then = self.block(lower);
        self.branch(condition, then, Block::new())
    }

    pub(super) fn branch(&mut self, condition: Expr, then: Block, otherwise: Block) -> Option<()> {
        Statement::branch(condition, then, otherwise, &mut self.frame.out);
        self.goes_on()
    }

    pub(super) fn goes_on(&self) -> Option<()> {
        (!crate::code::leaves(&self.frame.out)).then_some(())
    }

    pub(super) fn fault<T>(&mut self, message: Expr) -> Option<T> {
        self.push(Statement::Throw("Fault", message));
        None
    }

    pub(super) fn unreachable<T>(&mut self) -> Option<T> {
        self.fault(Expr::text("this cannot be reached"))
    }

    pub(super) fn discard(&mut self, value: Expr) {
        value.discard(&mut self.frame.out);
    }

    pub(super) fn variable(&mut self, hint: &str, ty: Type) -> VariableId {
        let scope = self.frame.scope.clone();
        let variable = Variable { name: hint.into(), ty, scope, is_reassigned: false, is_owner: false, is_read: true };
        self.frame.variables.push(variable);
        self.frame.variables.len() - 1
    }

    pub(super) fn read(&self, id: VariableId) -> Expr {
        Kind::Variable(id).of(self.frame.variables[id].ty.clone())
    }

    /// A new variable with this value.
    pub(super) fn named_value(&mut self, hint: &str, value: Expr) -> VariableId {
        let id = self.variable(hint, value.ty.clone());
        self.push(Statement::Let(id, Some(value)));
        id
    }

    /// A new variable that may change this collection.
    pub(super) fn owner(&mut self, hint: &str, value: Expr) -> VariableId {
        let value = self.unshared(value);
        let id = self.named_value(hint, value);
        self.frame.variables[id].is_owner = true;
        id
    }

    pub(super) fn changed(&self, owner: VariableId) -> Expr {
        Kind::Changed(owner).of(self.frame.variables[owner].ty.clone())
    }

    /// Whether it costs nothing, and no statement can change its value.
    pub(super) fn is_stable(&self, value: &Expr) -> bool {
        match &value.kind {
            Kind::Literal(_) | Kind::Reference(_) => true,
            Kind::Variable(id) => !self.frame.variables[*id].is_reassigned && !self.frame.variables[*id].is_owner,
            Kind::Field(of, ..) => self.is_stable(of),
            Kind::Construct(..) => self.unit.form(&value.ty) == Some(&Form::Enum),
            _ => false,
        }
    }

    /// Its value as of now.
    pub(super) fn hold(&mut self, hint: &str, value: Expr) -> Expr {
        if self.is_stable(&value) {
            return value;
        }
        let value = self.kept(value);
        let id = self.named_value(hint, value);
        self.read(id)
    }

    /// The value in a form that may be written more than once, before anything changes.
    pub(super) fn reusable(&mut self, hint: &str, value: Expr) -> Expr {
        fn is_path(value: &Expr) -> bool {
            if let Kind::Field(of, ..) = &value.kind { is_path(of) } else { matches!(value.kind, Kind::Variable(_)) }
        }
        if is_path(&value) { value } else { self.hold(hint, value) }
    }

    /// The value in a form that may be stored.
    pub(super) fn kept(&mut self, value: Expr) -> Expr {
        match value.kind {
            Kind::Variable(id) if self.frame.variables[id].is_owner => self.unshared(value),
            _ => value,
        }
    }

    /// The value in a form that an owner may take.
    pub(super) fn unshared(&mut self, value: Expr) -> Expr {
        let copy = match (&value.kind, &value.ty) {
            (Kind::Collection(_), _) => return value,
            (Kind::Call(Callee::Support(name) | Callee::Inline(name), _), _)
                if MAKE_ANEW.split(' ').any(|maker| maker == *name) =>
            {
                return value;
            }
            (_, Type::List(_)) => "copy_list",
            (_, Type::Set(_)) => "copy_set",
            (_, Type::Map(..)) => "copy_map",
            _ => return value,
        };
        self.helper(copy, value.ty.clone(), [value])
    }

    /// A call of a support function.
    pub(super) fn helper(&mut self, name: &'static str, result: Type, arguments: impl Into<Vec<Expr>>) -> Expr {
        Kind::Call(self.support(name), arguments.into()).of(result)
    }

    pub(super) fn run_helper(&mut self, name: &'static str, arguments: impl Into<Vec<Expr>>) {
        let call = self.helper(name, Type::Unit, arguments);
        self.push(Statement::Run(call));
    }

    pub(super) fn each<T>(&mut self, hint: &str, list: Expr, lower: impl FnOnce(&mut Self, Expr) -> T) {
        let item = self.variable(hint, list.ty.item().clone());
        let body = self.block(|this| lower(this, this.read(item)));
        self.push(Statement::For(item, list, body));
    }

    /// Builds a record, tuple, variant or option, with no checks.
    pub(super) fn build(&self, ty: &Type, variant: usize, mut fields: Vec<Expr>) -> Expr {
        if matches!(ty, Type::Option(item) if variant == 1 && self.unit.form(item) == Some(&Form::Boxed)) {
            fields = vec![Kind::Construct(0, fields).of(ty.item().clone())];
        }
        Kind::Construct(variant, fields).of(ty.clone())
    }

    /// A field of what is known to be this variant.
    pub(super) fn part(&self, of: &Expr, variant: usize, index: usize) -> Expr {
        let ty = self.unit.variants(&of.ty).get(variant).map_or(of.ty.item(), |variant| &variant.fields[index].ty);
        let part = Kind::Field(of.clone().into(), variant, index).of(ty.clone());
        if self.unit.form(ty) == Some(&Form::Boxed) { self.part(&part, 0, 0) } else { part }
    }

    pub(super) fn all_parts(&self, of: &Expr, variant: usize) -> Vec<Expr> {
        let count = self.unit.variants(&of.ty).get(variant).map_or(variant, |variant| variant.fields.len());
        (0..count).map(|index| self.part(of, variant, index)).collect()
    }

    /// Whether a reusable value is this variant.
    pub(super) fn is_variant(&mut self, value: &Expr, variant: usize) -> Expr {
        match self.unit.form(&value.ty) {
            Some(Form::Enum) => self.equal(value.clone(), Kind::Construct(variant, Vec::new()).of(value.ty.clone())),
            Some(Form::Union) | None => Kind::Is(value.clone().into(), variant).of(Type::Bool),
            Some(_) => Expr::bool(true),
        }
    }
}
