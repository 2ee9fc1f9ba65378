//! Written functions: their names, contracts and ways out.

use troth_sema::program::{
    self as sema, Condition, ConditionKind, ExprKind, FunctionId, FunctionKind, LocalId, TypeId,
};

use super::control::Sink;
use super::place::Changes;
use super::{Flavor, Lowerer, Source};
use crate::code::{Expr, Form, Kind, Statement, Type, VariableId};
use crate::unicode;

impl<'p> Lowerer<'p> {
    /// The place in the unit of a function of the current program.
    pub(super) fn instance(&mut self, id: FunctionId, flavor: Flavor) -> usize {
        let flavor = if flavor == Flavor::InContract && !self.reaches_ensures(id) { Flavor::Checked } else { flavor };
        match self.instances.get(&Source::Written(self.frame.origin, id, flavor)) {
            Some(&known) => known,
            None => self.add_written(id, flavor, self.program()[id].kind == FunctionKind::Validator),
        }
    }

    fn reaches_ensures(&self, id: FunctionId) -> bool {
        self.program().reached_from([id]).into_iter().any(|function| !self.program()[function].ensures.is_empty())
    }

    pub(super) fn add_written(&mut self, id: FunctionId, flavor: Flavor, is_public: bool) -> usize {
        let function = &self.program()[id];
        let (label, result) = match (self.validated.get(&id).cloned(), flavor) {
            (Some((ty, variant)), _) if function.kind == FunctionKind::Validator => {
                let variant = &self.unit.variants(&ty)[variant].label;
                (format!("new {} {variant}", self.words(&ty)), ty)
            }
            (_, Flavor::Checked) => (function.name.to_string(), self.outcome_type(function)),
            (_, Flavor::InContract) => (format!("{} unchecked", function.name), self.outcome_type(function)),
            (_, Flavor::RuleName) => (format!("{} rule", function.name), Type::String),
        };
        let is_literal = matches!(function.body, Some(sema::Expr { kind: ExprKind::Literal(_), .. }));
        let is_constant = function.kind == FunctionKind::Constant
            && is_literal
            && function.ensures.is_empty()
            && result != Type::Unit;
        let told_apart_by: Vec<_> = match &function.type_arguments[..] {
            [] if function.kind == FunctionKind::Library => {
                function.parameter_locals().take(1).map(|local| local.ty).collect()
            }
            arguments => arguments.into(),
        };
        let longer = match &self.all_types(&told_apart_by)[..] {
            [] => format!("compute {label}"),
            types => format!("{label} {}", self.joined_words(types, " ")),
        };
        let case = match (is_constant, is_public) {
            (true, _) => self.dialect.constant,
            (_, true) => self.dialect.public,
            _ => self.dialect.private,
        };
        let name = self.globals.claim(case, &[&label, &longer]);
        let index = self.add(Source::Written(self.frame.origin, id, flavor), name, result);
        let made = &mut self.unit.functions[index];
        (made.is_public, made.is_constant) = (is_public || is_constant, is_constant);
        made.doc = function.doc.clone().filter(|_| function.kind != FunctionKind::Validator);
        index
    }

    /// What a call gives: the result unless it is `()`, and then the last value of each `var` parameter.
    pub(super) fn outcome_types(&mut self, function: &sema::Function) -> Vec<Type> {
        let changed = function.parameters.iter().filter(|parameter| parameter.mutable);
        let result = Some(self.ty(function.result)).filter(|result| *result != Type::Unit);
        result.into_iter().chain(changed.map(|parameter| self.ty(function.local(parameter.local).ty))).collect()
    }

    fn outcome_type(&mut self, function: &sema::Function) -> Type {
        let mut types = self.outcome_types(function);
        if types.len() > 1 { self.anonymous(Form::Tuple, types) } else { types.pop().unwrap_or(Type::Unit) }
    }

    /// Gives the parameters.
    pub(super) fn define_written(&mut self, is_public: bool) -> Vec<VariableId> {
        let function = self.written();
        self.frame.changes = Changes::within(self.program(), function);
        let parameters: Vec<_> = function.parameters.iter().map(|parameter| self.declare(parameter.local)).collect();
        let arguments: Vec<_> = parameters.iter().map(|&parameter| self.read(parameter)).collect();
        if is_public && function.kind != FunctionKind::Validator {
            arguments.iter().for_each(|argument| self.admit(argument.clone()));
        }
        _ = self.run_body(function, arguments);
        parameters
    }

    fn run_body(&mut self, function: &'p sema::Function, arguments: Vec<Expr>) -> Option<()> {
        function.requires.iter().try_for_each(|condition| self.require(condition))?;
        if function.kind == FunctionKind::Validator {
            let (ty, variant) = &self.validated[&self.frame.function?];
            self.push(Statement::Return(Some(self.build(ty, *variant, arguments))));
            return None;
        }
        let Some(body) = &function.body else {
            let table =
                unicode::table(&function.name).unwrap_or_else(|| panic!("no support is called `{}`", function.name));
            return self.leave(Expr::text(table));
        };
        let has_one_exit =
            !function.ensures.is_empty() || function.parameters.iter().any(|parameter| parameter.mutable);
        if self.frame.flavor == Flavor::RuleName || !(has_one_exit || function.result == TypeId::UNIT) {
            return self.run(body, Sink::Return);
        }
        let result = self.borrowed(body)?;
        self.leave(result)
    }

    /// Returns from the innermost closure, or else from the function.
    pub(super) fn leave<T>(&mut self, mut result: Expr) -> Option<T> {
        let (function, is_outermost) = (self.written(), self.frame.scope.is_empty());
        let changed = function.parameters.iter().filter(|parameter| parameter.mutable && is_outermost);
        let changed: Vec<_> = changed.map(|parameter| self.frame.locals[&parameter.local].clone()).collect();
        let ends_here = matches!(result.kind, Kind::Variable(id) if self.frame.variables[id].scope == self.frame.scope);
        if !changed.is_empty() || !ends_here {
            result = self.kept(result);
        }
        if let Some(local) = function.result_local.filter(|_| is_outermost && self.frame.flavor == Flavor::Checked) {
            result = self.reusable("result", result);
            self.frame.locals.insert(local, result.clone());
            self.frame.flavor = Flavor::InContract;
            let kept = function.ensures.iter().try_for_each(|condition| self.require(condition));
            self.frame.flavor = Flavor::Checked;
            kept?;
        }
        let mut outcome: Vec<_> =
            Some(result).filter(|result| result.ty != Type::Unit).into_iter().chain(changed).collect();
        if outcome.len() > 1 {
            outcome = vec![Kind::Construct(0, outcome).of(self.outcome_type(function))];
        }
        self.push(Statement::Return(outcome.pop().filter(|value| value.ty != Type::Unit)));
        None
    }

    /// A variable for a local, which it then stands for.
    pub(super) fn declare(&mut self, local: LocalId) -> VariableId {
        let sema::Local { name, ty } = self.written().local(local);
        let ty = self.ty(*ty);
        let is_owner = ty.is_collection() && self.frame.changes.in_place.contains(&local);
        let is_reassigned = self.frame.changes.whole.contains(&local) || (!is_owner && self.frame.changes.has(local));
        let id = self.variable(if name.is_empty() { "item" } else { name }, ty);
        (self.frame.variables[id].is_owner, self.frame.variables[id].is_reassigned) = (is_owner, is_reassigned);
        self.frame.locals.insert(local, self.read(id));
        id
    }

    pub(super) fn bind(&mut self, local: LocalId, value: Expr) {
        if self.written().local(local).name.is_empty() && !self.frame.changes.has(local) {
            let value = self.hold("value", value);
            self.frame.locals.insert(local, value);
            return;
        }
        let id = self.declare(local);
        let value = if self.frame.variables[id].is_owner { self.unshared(value) } else { self.kept(value) };
        self.push(Statement::Let(id, Some(value)));
    }

    pub(super) fn require(&mut self, condition: &'p Condition) -> Option<()> {
        let function = self.written();
        let text = self.source_text(condition.span);
        let (exception, message) = match condition.kind {
            ConditionKind::Requires => ("Fault", format!("`{}` requires {text}", function.name)),
            ConditionKind::Ensures => ("BrokenPromise", format!("`{}` ensures {text}", function.name)),
            ConditionKind::Refinement => {
                let subject = match condition.holds.free_locals()[..] {
                    [only] if !function.local(only).name.is_empty() => format!("`{}`", function.local(only).name),
                    _ => "a value".into(),
                };
                ("Fault", format!("{subject} in `{}` must be {text}", function.name))
            }
        };
        let holds = self.value(&condition.holds)?;
        self.when(holds.negated(), |this| this.push(Statement::Throw(exception, Expr::text(message))))
    }

    /// On one line.
    pub(super) fn source_text(&self, span: troth_syntax::Span) -> String {
        self.sources().text(span).lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }
}
