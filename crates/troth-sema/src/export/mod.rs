//! Turns checked templates into the program: one function for each set of type arguments that is used.

mod rules;
mod state;
mod types;

use rustc_hash::FxHashMap;
use troth_syntax::Span;
use troth_syntax::tree::Clause;

use crate::body::{self, CallSite, Template};
use crate::declare::{Context, DeclarationId, Source};
use crate::program::{Expr, ExprKind, Function, FunctionId, Program, Type, TypeId};
use crate::types::is_primitive;

pub(crate) struct Exporter<'a, 'c> {
    pub context: &'c mut Context<'a>,
    types: Vec<Type>,
    /// From the checker's types to the program's.
    exported_types: FxHashMap<TypeId, TypeId>,
    /// `None` while it is pending.
    functions: Vec<Option<Function>>,
    instances: FxHashMap<(DeclarationId, &'a [TypeId]), FunctionId>,
    pending: Vec<(DeclarationId, Instance<'a>)>,
    /// Some type grew without end, so nothing more is instantiated.
    overflowed: bool,
}

#[derive(Clone, Copy)]
struct Instance<'a> {
    id: FunctionId,
    type_arguments: &'a [TypeId],
    /// The user's call that first needed this instance of a generic function. Its errors are reported there.
    origin: Option<Span>,
}

/// What turns the types of one template into those of one instance.
struct Substitution<'a, 't> {
    instance: Instance<'a>,
    solutions: &'t [Option<TypeId>],
    calls: &'t [CallSite<'a>],
}

impl<'a, 'c> Exporter<'a, 'c> {
    pub fn new(context: &'c mut Context<'a>) -> Self {
        Exporter {
            context,
            types: Type::PRIMITIVES.to_vec(),
            exported_types: FxHashMap::default(),
            functions: Vec::new(),
            instances: FxHashMap::default(),
            pending: Vec::new(),
            overflowed: false,
        }
    }

    /// Checks everything that the files declare, and exports what is not generic.
    pub fn export_declarations(&mut self) {
        let declared = (0..self.context.declarations.len() as u32).map(DeclarationId);
        for id in declared.clone() {
            let declaration = self.context[id];
            let mut clauses = declaration.function().into_iter().flat_map(|function| function.clauses);
            // A contract gets its check even where nothing calls the function, with `Int` for each type parameter.
            if !declaration.is_generic() || clauses.any(|clause| matches!(clause, Clause::Ensures(_))) {
                self.instance(id, &vec![TypeId::INT; declaration.environment.generics.len()], None);
            }
        }
        self.pending.reverse();
        for id in declared {
            if self.context[id].is_generic() || matches!(self.context[id].source, Source::Constant(_)) {
                body::ensure_checked(self.context, id);
            }
        }
        body::check_aliases_and_fixtures(self.context);
        self.export_declared_types();
        self.export_pending();
    }

    pub fn reserve(&mut self, functions: usize) {
        self.functions.reserve(functions + 64);
    }

    pub fn export_check(&mut self, template: Template<'a>) -> FunctionId {
        let id = self.new_function();
        self.export(template, Instance { id, type_arguments: &[], origin: None });
        id
    }

    pub fn finish(mut self) -> Program {
        let state = self.export_state();
        self.export_pending();
        // One is missing only after an error, which discards the program.
        #[expect(clippy::filter_map_identity, reason = "unlike `flatten`, it collects in place")]
        let functions = self.functions.into_iter().filter_map(|function| function).collect();
        Program { types: self.types, functions, state, ..Program::default() }
    }

    fn new_function(&mut self) -> FunctionId {
        self.functions.push(None);
        FunctionId(self.functions.len() as u32 - 1)
    }

    fn instance(&mut self, declaration: DeclarationId, type_arguments: &[TypeId], origin: Option<Span>) -> FunctionId {
        if let Some(&known) = self.instances.get(&(declaration, type_arguments)) {
            return known;
        }
        let (id, type_arguments) = (self.new_function(), &*self.context.arena.alloc_slice_copy(type_arguments));
        self.instances.insert((declaration, type_arguments), id);
        let origin = origin.filter(|_| !type_arguments.is_empty());
        self.pending.push((declaration, Instance { id, type_arguments, origin }));
        id
    }

    fn export_pending(&mut self) {
        while let Some((declaration, instance)) = self.pending.pop() {
            let template = if instance.type_arguments.is_empty() {
                let checked = self.context.templates.remove(&declaration);
                checked.unwrap_or_else(|| body::check_declaration(self.context, declaration))
            } else if self.overflowed {
                continue;
            } else {
                body::ensure_checked(self.context, declaration);
                self.context.templates[&declaration].clone()
            };
            self.export(template, instance);
        }
    }

    fn export(&mut self, template: Template<'a>, instance: Instance<'a>) {
        let Template { mut function, solutions, calls } = template;
        let substitution = &Substitution { instance, solutions: &solutions, calls: &calls };
        let span = instance.origin.unwrap_or(function.span);
        function.type_arguments = instance.type_arguments.iter().map(|&ty| self.export_type(ty, span)).collect();
        for ty in function.locals.iter_mut().map(|local| &mut local.ty).chain([&mut function.result]) {
            let ground = self.ground(*ty, substitution);
            *ty = self.export_type(ground, span);
        }
        let conditions =
            function.requires.iter_mut().chain(&mut function.ensures).map(|condition| &mut condition.holds);
        conditions.chain(&mut function.body).for_each(|expr| self.export_expr(expr, substitution));
        self.functions[instance.id.0 as usize] = Some(function);
    }

    /// The checker's type with nothing left open. What nothing decided, as in `[] == []`, is `Unit`.
    fn ground(&mut self, ty: TypeId, substitution: &Substitution) -> TypeId {
        if is_primitive(ty) {
            return ty;
        }
        let solved = self.context.types.solve(ty, substitution.solutions, Some(TypeId::UNIT));
        self.context.types.substitute(solved, substitution.instance.type_arguments)
    }

    fn export_expr(&mut self, expr: &mut Expr, substitution: &Substitution) {
        let span = substitution.instance.origin.unwrap_or(expr.span);
        self.enforce_rules(expr, substitution, span);
        let ground = self.ground(expr.ty, substitution);
        expr.ty = self.export_type(ground, span);
        if let ExprKind::Call { function, .. } | ExprKind::MatchedRule { decision: function, .. } = &mut expr.kind {
            let CallSite { declaration, type_arguments } = substitution.calls[function.0 as usize];
            let type_arguments: Vec<_> = type_arguments.iter().map(|&ty| self.ground(ty, substitution)).collect();
            *function = self.instance(declaration, &type_arguments, Some(span));
        }
        expr.each_child_mut(&mut |child| self.export_expr(child, substitution));
    }
}
