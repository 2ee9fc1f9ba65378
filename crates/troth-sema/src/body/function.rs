//! Functions, decisions, constants and validators.

use troth_library::Text;
use troth_syntax::Span;
use troth_syntax::tree::{self, Clause, Name};

use super::{Body, Exit, Template, Variable, node, unit};
use crate::declare::{Context, Declaration, DeclarationId, NamedId, Source, Written};
use crate::program::{Condition, ConditionKind, Expr, ExprKind, Function, FunctionKind, Parameter, Rule, TypeId};
use crate::project::{covers, written_ids};
use crate::types::ERROR;

pub(crate) fn check_declaration<'a>(context: &mut Context<'a>, id: DeclarationId) -> Template<'a> {
    let declaration = context[id];
    // A reader's prelude is a library too.
    let is_library = context.sources[declaration.name.span.file].path.is_none();
    let mut function = Function {
        public: declaration.public,
        result: declaration.result.map_or(ERROR, |result| result.ty),
        bindings: context.bindings.remove(&id).unwrap_or_default(),
        ..blank(declaration.name, FunctionKind::Function, declaration.doc)
    };
    let mut body = Body::new(context, declaration.environment);
    match declaration.source {
        Source::Function(tree) | Source::Native(tree, _) => body.function(tree, &declaration, &mut function),
        Source::Operation(tree, slot) => {
            body.function(tree, &declaration, &mut function);
            body.answer_from_mock(slot, &mut function);
        }
        Source::Constant(tree) => body.constant_value(tree, declaration.result, &mut function),
        Source::Validator(named, variant) => body.validator(named, variant, &mut function),
        Source::Request(kind, names) => {
            function.kind = kind;
            body.requesting(names, &declaration, &mut function);
        }
    }
    let mut template = body.finish(function);
    if is_library {
        template.function.kind = FunctionKind::Library;
    } else {
        let callees = template.calls.iter().map(|call| call.declaration).filter(|&callee| !context.is_library(callee));
        let calls: Vec<_> = callees.map(|callee| (id, callee)).collect();
        context.calls.extend(calls);
    }
    template
}

/// The validator of a refined store's records.
pub(crate) fn check_store<'a>(context: &mut Context<'a>, store: NamedId) -> Option<Template<'a>> {
    let named = context[store];
    let held = named.alias.filter(|held| held.refinement.is_some())?;
    let (name, mut body) = (named.tree.name, Body::new(context, named.environment));
    let local = body.new_local("record", held.ty);
    let (parameters, requires) = (vec![Parameter { local, mutable: false }], body.refinements(held, local, name.span));
    let blank = blank(name, FunctionKind::Validator, None);
    Some(body.finish(Function { parameters, requires, body: Some(unit(name.span)), ..blank }))
}

/// Leaves its template in [`Context::templates`].
pub(crate) fn ensure_checked(context: &mut Context, id: DeclarationId) {
    if !context.templates.contains_key(&id)
        && let Some(template) = context.resolve_once(context[id].name, |context| check_declaration(context, id))
    {
        context.declarations[id.0 as usize].result.get_or_insert(Written::plain(template.function.result));
        context.templates.insert(id, template);
    }
}

pub(super) fn constant_type(context: &mut Context, id: DeclarationId) -> TypeId {
    if context[id].result.is_none() {
        ensure_checked(context, id);
    }
    context[id].result.map_or(ERROR, |result| result.ty)
}

pub(crate) fn blank(name: Name, kind: FunctionKind, doc: Option<&str>) -> Function {
    Function {
        name: name.text.into(),
        kind,
        type_arguments: Vec::new(),
        public: false,
        span: name.span,
        doc: doc.map(Text::from),
        id: None,
        covers: Vec::new(),
        parameters: Vec::new(),
        result: TypeId::UNIT,
        locals: Vec::new(),
        requires: Vec::new(),
        body: None,
        result_local: None,
        ensures: Vec::new(),
        bindings: Vec::new(),
        action: None,
        setup: Vec::new(),
    }
}

impl<'a> Body<'a, '_> {
    pub(super) fn parameter(&mut self, tree: &tree::Parameter<'a>, written: Written<'a>, function: &mut Function) {
        let local = self.declare(tree.name, written.ty, tree.mutable);
        let conditions = self.refinements(written, local, tree.ty.span);
        if tree.mutable {
            self.invariants.push((local, conditions.clone()));
        }
        function.parameters.push(Parameter { local, mutable: tree.mutable });
        function.requires.extend(conditions);
    }

    fn function(&mut self, tree: &'a tree::Function<'a>, declaration: &Declaration<'a>, function: &mut Function) {
        function.id = written_ids(tree.clauses).next().map(|id| id.text.into());
        function.covers = covers(tree.clauses);
        for (parameter, &written) in tree.parameters.iter().zip(declaration.parameters) {
            self.parameter(parameter, written, function);
            let is_sent = tree.is_action() || matches!(declaration.source, Source::Operation(..));
            if is_sent && (parameter.mutable || self.context.holds_function(written.ty)) {
                self.error("invalid-parameter", parameter.name.span, "this parameter is data from outside")
                    .help("it can be neither `var` nor a function");
            }
        }
        function.action = tree.is_action().then(|| self.context.action(self.environment.module, tree.clauses).into());
        for clause in tree.clauses {
            if let Clause::Requires(condition) = clause {
                function.requires.push(self.clause(ConditionKind::Requires, condition));
            }
        }
        self.frame.exit = Exit::Value(function.result);
        if let Some(written) = tree.body {
            let ty = function.result;
            function.body = self.with_holes(function, Some(&written), |body| match written {
                tree::Body::Block(block) => {
                    let mut value = body.block(block.statements, Some(ty), block.span);
                    body.coerce(&mut value, ty);
                    value
                }
                tree::Body::Decision(rules) => body.rules(rules, ty, tree.name.span),
            });
            if let tree::Body::Decision(_) = written {
                function.kind = FunctionKind::Decision;
            }
        }
        let result = declaration.result.unwrap_or(Written::plain(ERROR));
        self.postconditions(result, tree.result.map_or(tree.name.span, |ty| ty.span), tree.clauses, function);
    }

    fn clause(&mut self, kind: ConditionKind, condition: &'a tree::Expr<'a>) -> Condition {
        let holds = self.framed("a clause", Exit::Forbidden, |body| body.expect(condition, TypeId::BOOL));
        Condition { kind, holds, span: condition.span }
    }

    pub(super) fn postconditions(
        &mut self,
        result: Written<'a>,
        span: Span,
        clauses: &'a [Clause<'a>],
        function: &mut Function,
    ) {
        let ensures =
            clauses.iter().filter_map(|clause| if let Clause::Ensures(it) = clause { Some(*it) } else { None });
        if result.refinement.is_none() && ensures.clone().next().is_none() {
            return;
        }
        if let Some(&Variable { name, .. }) = self.variable("result").filter(|_| ensures.clone().next().is_some()) {
            self.context.report_repeat("a value in `ensures` called", name, span);
        }
        let local = self.declare(Name { text: "result", span }, result.ty, false);
        function.result_local = Some(local);
        function.ensures = self.refinements(result, local, span);
        function.ensures.extend(ensures.map(|condition| self.clause(ConditionKind::Ensures, condition)));
    }

    fn rules(&mut self, written: &'a [tree::Rule<'a>], ty: TypeId, name: Span) -> Expr {
        self.context.require_distinct("a rule", written.iter().map(|rule| rule.name));
        if written.is_empty() {
            self.error("missing-body", name, "this decision has no rules").help("add one, or leave out the braces");
        }
        let mut after_default = written.iter().skip_while(|rule| rule.condition.is_some()).skip(1);
        if let Some(late) = after_default.find(|rule| rule.condition.is_some()) {
            self.error("unreachable-rule", late.name.span, "no rule can match after `default`")
                .help("put `default` last");
        }
        let rules = written.iter().map(|rule| Rule {
            name: rule.name.text.into(),
            when: rule.condition.as_ref().map(|condition| self.expect(condition, TypeId::BOOL)),
            then: self.expect(&rule.value, ty),
            span: rule.name.span.to(rule.value.span),
        });
        node(ExprKind::Rules(rules.collect()), ty, name)
    }

    fn constant_value(&mut self, tree: &'a tree::Const<'a>, result: Option<Written<'a>>, function: &mut Function) {
        function.kind = FunctionKind::Constant;
        self.frame.what = "a constant";
        if let (Some(result), Some(ty)) = (result, tree.ty) {
            function.body = self.with_holes(function, None, |body| body.expect(&tree.value, result.ty));
            return self.postconditions(result, ty.span, &[], function);
        }
        function.body = self.with_holes(function, None, |body| body.infer(&tree.value, None));
        let ty = function.body.as_ref().map_or(ERROR, |value| value.ty);
        function.result = self.known(ty).unwrap_or_else(|| {
            if !self.has_errors_since(0) {
                let message = format!("`{}` is only known to be a `{}`", tree.name.text, self.show(ty));
                self.error("type-needed", tree.name.span, message).help("write its whole type after the name");
            }
            ERROR
        });
    }

    fn validator(&mut self, id: NamedId, variant: u32, function: &mut Function) {
        let named = self.context[id];
        function.kind = FunctionKind::Validator;
        function.body = Some(unit(function.span));
        let parts = named.written_parts(variant).into_iter().zip(named.variants[variant as usize].parts);
        for (index, (&ty, &written)) in parts.enumerate() {
            let name = named.fields().map_or(Name { text: "", span: ty.span }, |fields| fields[index].name);
            self.parameter(&tree::Parameter { name, ty, mutable: false }, written, function);
        }
    }
}
