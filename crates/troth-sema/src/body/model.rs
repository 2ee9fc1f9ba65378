//! `think`, `judge`, `measure` and holes. Each becomes a call of a function that is declared on the spot.

use troth_syntax::Span;
use troth_syntax::tree::{self, CheckKind, ExprKind as Syntax, Name, Statement};

use super::{Body, Hint, broken, node};
use crate::declare::{Declaration, Source, Written};
use crate::program::{Expr, ExprKind, Function, FunctionKind, Hole, Request, TypeId};

/// A hole whose types may not be inferred yet.
pub(super) struct Met<'a> {
    span: Span,
    prompt: &'a str,
    ty: TypeId,
    scope: Vec<(&'a str, bool, TypeId)>,
}

/// The span of the hole that is all of this body.
fn whole_hole(body: &tree::Body) -> Option<Span> {
    let tree::Body::Block(tree::Block { statements: [Statement::Expr(only)], .. }) = body else { return None };
    let value = if let Syntax::Return(Some(value)) = only.kind { value } else { only };
    matches!(value.kind, Syntax::Hole(_)).then_some(value.span)
}

/// `ticket` or `row.text`.
fn path(written: &tree::Expr) -> Option<String> {
    match written.kind {
        Syntax::Name(name) => Some(name.into()),
        Syntax::Field(owner, field) => Some(format!("{}.{}", path(owner)?, field.text)),
        _ => None,
    }
}

impl<'a> Body<'a, '_> {
    /// A call of `think` or `judge`, unless the user has a function of that name.
    pub(super) fn question(
        &mut self,
        name: &str,
        types: &'a [tree::Expr<'a>],
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Option<Expr> {
        if !matches!(name, "think" | "judge") || self.is_users_function(name, span) {
            return None;
        }
        let arena = self.context.arena;
        let help = match (name, types, arguments) {
            ("judge", [], [subject, criterion]) => return Some(self.judge(subject, criterion, span)),
            ("judge", ..) => "write `judge(subject, \"what must be true of it\")`",
            (_, [answer], &[prompt, ref values @ ..]) if let Some(answer) = self.as_type(answer) => {
                let context = arena.alloc_slice_fill_iter(values.iter().map(|&value| {
                    (Name { text: arena.alloc_str(&path(&value).unwrap_or("input".into())), span: value.span }, value)
                }));
                return Some(self.think(arena.alloc(tree::Think { answer, prompt, context }), span));
            }
            _ => "write `think[Answer](\"the prompt\", context)`, with any number of values as context",
        };
        self.error("argument-count", span, format!("this is not how `{name}` is called")).help(help);
        Some(broken(span))
    }

    pub(super) fn think(&mut self, think: &'a tree::Think<'a>, span: Span) -> Expr {
        let answer = self.context.written(&think.answer, self.environment);
        let mut arguments = vec![("", self.expect(&think.prompt, TypeId::STRING))];
        for (name, value) in think.context {
            let mut names = (1..).map(|n| if n == 1 { name.text.into() } else { format!("{} {n}", name.text) });
            let name = names.find(|name: &String| arguments.iter().all(|(taken, _)| taken != name));
            arguments.push((self.context.arena.alloc_str(&name.unwrap_or_default()), self.infer(value, None)));
        }
        self.request(FunctionKind::Request(Request::Think), Name { text: "think", span }, arguments, answer)
    }

    pub(super) fn judge(&mut self, subject: &'a tree::Expr<'a>, criterion: &'a tree::Expr<'a>, span: Span) -> Expr {
        let arguments = vec![("", self.expect(criterion, TypeId::STRING)), ("subject", self.infer(subject, None))];
        let name = Name { text: "judge", span };
        self.request(FunctionKind::Request(Request::Judge), name, arguments, Written::plain(TypeId::BOOL))
    }

    pub(super) fn measure(&mut self, metric: Name<'a>, value: &'a tree::Expr<'a>, span: Span) -> Expr {
        if self.check != Some(CheckKind::Evaluation) {
            self.error("misplaced-measure", span, "`measure` belongs in the body of an `evaluation`");
        }
        let value = self.infer(value, None);
        if !matches!(self.resolve(value.ty), TypeId::BOOL | TypeId::INT | TypeId::DECIMAL | TypeId::FLOAT) {
            self.misuse("type-mismatch", value.ty, value.span, |shown| {
                format!("a measure is a `Bool` or a number, not a `{shown}`")
            });
        }
        let (kind, name) = (FunctionKind::Request(Request::Measure), Name { span, ..metric });
        self.request(kind, name, vec![("value", value)], Written::plain(TypeId::UNIT))
    }

    pub(super) fn hole(&mut self, prompt: &'a str, hint: Hint, span: Span) -> Expr {
        if !self.takes_holes || !self.refining.is_empty() {
            self.error("misplaced-hole", span, "a hole belongs in the body of a function or constant")
                .help("checks, clauses and refinements judge what fills a hole, so a person writes them");
            return broken(span);
        }
        if prompt.trim().is_empty() {
            self.error("invalid-literal", span, "a hole must say what its code is to do");
        }
        let ty = hint.unwrap_or_else(|| self.fresh());
        let scope = (self.variables.iter())
            .map(|variable| (variable.name.text, variable.mutable, self.read(variable.value, span).ty));
        self.holes.push(Met { span, prompt, ty, scope: scope.collect() });
        let Some(&code) = self.context.fills.get(&span) else {
            let name = Name { text: "hole", span };
            let call = self.request(FunctionKind::Hole, name, Vec::new(), Written::plain(TypeId::NEVER));
            return node(ExprKind::Block(vec![call]), ty, span);
        };
        self.takes_holes = false;
        let value = self.expect(code, ty);
        self.takes_holes = true;
        node(ExprKind::Block(vec![value]), ty, span)
    }

    /// Checks a function's or constant's body, which alone may have holes.
    pub(super) fn with_holes(
        &mut self,
        function: &Function,
        written: Option<&tree::Body>,
        check: impl FnOnce(&mut Self) -> Expr,
    ) -> Option<Expr> {
        self.takes_holes = true;
        let body = check(self);
        self.takes_holes = false;
        let whole = written.and_then(whole_hole);
        // The checker may go back and meet a hole again. Its last meeting is the one that stands.
        for Met { span, prompt, ty, scope } in std::mem::take(&mut self.holes) {
            let scope = scope.into_iter().map(|(name, is_mutable, ty)| {
                format!("{}{name}: {}", if is_mutable { "var " } else { "" }, self.show(ty))
            });
            let hole = Hole {
                span,
                prompt: prompt.into(),
                owner: (function.name.clone(), function.span),
                is_whole: whole == Some(span),
                scope: scope.collect(),
                ty: self.known(ty).map(|ty| self.show(ty)).unwrap_or_default(),
                head: function.span,
                body: body.span,
                contract: Vec::new(),
                helpers: Vec::new(),
            };
            self.context.holes.insert(span, hole);
        }
        let is_elsewhere = self.context.filled_elsewhere.contains(&function.span)
            && whole.is_some_and(|hole| !self.context.fills.contains_key(&hole));
        (!is_elsewhere).then_some(body)
    }

    /// The function is generic in its arguments, whose types may not be inferred yet.
    fn request(
        &mut self,
        kind: FunctionKind,
        name: Name<'a>,
        arguments: Vec<(&'a str, Expr)>,
        result: Written<'a>,
    ) -> Expr {
        let (arena, outer) = (self.context.arena, self.environment.generics);
        let generics = outer.iter().map(|&(text, _)| text).chain(arguments.iter().map(|_| "_"));
        let generics: Vec<_> = generics.map(|text| Name { text, ..name }).collect();
        let environment = self.context.environment(self.environment.module, &generics);
        let id = self.context.add(Declaration {
            name,
            source: Source::Request(kind, arena.alloc_slice_fill_iter(arguments.iter().map(|&(name, _)| name))),
            environment,
            public: false,
            doc: None,
            parameters: arena.alloc_slice_fill_iter(environment.generics[outer.len()..].iter().map(|&(_, ty)| ty)),
            result: Some(result),
        });
        let arguments: Vec<_> = arguments.into_iter().map(|(_, value)| value).collect();
        let types: Vec<_> = outer.iter().map(|(_, own)| own.ty).chain(arguments.iter().map(|value| value.ty)).collect();
        node(ExprKind::Call { function: self.call_site(id, &types), arguments }, result.ty, name.span)
    }

    pub(super) fn requesting(&mut self, names: &[&'a str], declaration: &Declaration<'a>, function: &mut Function) {
        for (&text, written) in names.iter().zip(declaration.parameters) {
            let local = self.new_local(text, written.ty);
            function.parameters.push(crate::program::Parameter { local, mutable: false });
        }
        let result = declaration.result.expect("it is declared with a result");
        self.postconditions(result, function.span, &[], function);
    }
}
