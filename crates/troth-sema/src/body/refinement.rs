//! Writes a type's refinements out as conditions on the value that enters it.

use troth_syntax::Span;
use troth_syntax::tree::{self, Name};

use super::doings::holds;
use super::expression::not;
use super::operator::operation;
use super::{Body, Exit, Subject, Variable, broken, literal, node};
use crate::declare::{Environment, NamedId, Refinement, SECRET, Written};
use crate::program::{Arm, BinaryOp, Condition, ConditionKind, Expr, ExprKind, LocalId, Pattern, TypeId};
use crate::types::Head;

impl<'a> Body<'a, '_> {
    /// `span` is the whole written type.
    pub(super) fn refinements(&mut self, written: Written<'a>, local: LocalId, span: Span) -> Vec<Condition> {
        let mut all = Vec::new();
        self.refine(written, local.into(), span, &mut all);
        all.into_iter().map(|holds| Condition { kind: ConditionKind::Refinement, holds, span }).collect()
    }

    /// Checks the refinements now and, for a `mutable` local, after each change.
    pub(super) fn require(
        &mut self,
        written: Written<'a>,
        local: LocalId,
        span: Span,
        mutable: bool,
        statements: &mut Vec<Expr>,
    ) {
        let conditions = self.refinements(written, local, span);
        if mutable {
            self.invariants.push((local, conditions.clone()));
        }
        statements.extend(
            conditions.into_iter().map(|condition| node(ExprKind::Require(condition.into()), TypeId::UNIT, span)),
        );
    }

    pub(super) fn warn_unchecked(&mut self, what: &str, span: Span) {
        self.warning("unchecked-refinement", span, format!("a refinement is not checked for {what}"))
            .help("write the base type here, and refine a parameter, field or `let` that takes the value");
    }

    fn refine(&mut self, written: Written<'a>, subject: Subject<'a>, span: Span, all: &mut Vec<Expr>) {
        match written.refinement {
            None => {}
            Some(&Refinement::Where { base, condition, environment }) => {
                self.refine(base, subject, span, all);
                all.push(self.condition_on(subject, condition, environment));
            }
            Some(Refinement::Arguments(arguments)) => match self.shape(written.ty).head {
                Head::List | Head::Set => all.extend(self.refine_items(arguments[0], None, subject, span)),
                Head::Map => {
                    all.extend(self.refine_items(arguments[0], Some("keys"), subject, span));
                    all.extend(self.refine_items(arguments[1], Some("values"), subject, span));
                }
                Head::Tuple => self.refine_fields(arguments, subject, span, all),
                Head::Named(SECRET) => self.refine_secret(arguments, subject, span, all),
                Head::Named(id) if self.is_recursive(id) => {
                    self.warn_unchecked("the argument of a recursive type", span)
                }
                Head::Named(id) if self.context[id].fields().is_some() => {
                    let fields = self.carried(id, 0, arguments);
                    self.refine_fields(&fields, subject, span, all);
                }
                Head::Named(id) => all.push(self.refine_variants(id, arguments, subject, span)),
                _ => self.warn_unchecked("the parameters and result of a function type", span),
            },
        }
    }

    fn condition_on(
        &mut self,
        subject: Subject<'a>,
        condition: &'a tree::Expr<'a>,
        environment: &'a Environment<'a>,
    ) -> Expr {
        let span = condition.span;
        if self.refining.contains(&span) {
            self.error("cyclic-definition", span, "this refinement is defined in terms of itself");
            return broken(span);
        }
        self.refining.push(span);
        let hidden = (!environment.sees_variables).then(|| std::mem::take(&mut self.variables));
        let outer = (std::mem::replace(&mut self.environment, environment), self.check.take());
        let holds = self.framed("a refinement", Exit::Forbidden, |body| {
            body.variables.push(Variable {
                name: Name { text: "it", span },
                value: subject,
                mutable: false,
                rival: None,
            });
            body.expect(condition, TypeId::BOOL)
        });
        (self.environment, self.check) = outer;
        if let Some(hidden) = hidden {
            self.variables = hidden;
        }
        self.refining.pop();
        holds
    }

    /// New locals for `parts`, and one condition that says that they all hold.
    fn refine_locals(&mut self, parts: &[Written<'a>], span: Span) -> (Vec<LocalId>, Expr) {
        let locals: Vec<_> = parts.iter().map(|part| self.new_local("", part.ty)).collect();
        let mut all = Vec::new();
        parts.iter().zip(&locals).for_each(|(&part, &local)| self.refine(part, local.into(), span, &mut all));
        let all = all.into_iter().reduce(|left, right| operation(BinaryOp::And, left, right, TypeId::BOOL, span));
        (locals, all.unwrap_or_else(|| literal::boolean(true, span)))
    }

    fn refine_items(
        &mut self,
        item: Written<'a>,
        through: Option<&'static str>,
        subject: Subject<'a>,
        span: Span,
    ) -> Option<Expr> {
        item.refinement?;
        let mut items = self.read(subject, span);
        if let Some(function) = through {
            items = self.library_call(function, vec![items], span);
        }
        let (parameters, holds) = self.refine_locals(&[item], span);
        let test = self.lambda(parameters, holds, TypeId::BOOL, span);
        Some(self.library_call("all", vec![items, test], span))
    }

    fn refine_fields(&mut self, fields: &[Written<'a>], subject: Subject<'a>, span: Span, all: &mut Vec<Expr>) {
        for (&field, index) in fields.iter().zip(0..) {
            let path = self.context.arena.alloc_slice_copy(&[subject.path, &[(index, field.ty)]].concat());
            self.refine(field, Subject { path, ..subject }, span, all);
        }
    }

    /// These conditions see the bare value. A fault's message could quote it, so a fault only makes them false.
    fn refine_secret(&mut self, hidden: &[Written<'a>], subject: Subject<'a>, span: Span, all: &mut Vec<Expr>) {
        let mut conditions = Vec::new();
        self.refine_fields(hidden, subject, span, &mut conditions);
        for condition in conditions {
            let tells = |part: &Expr| {
                matches!(part.kind, ExprKind::Assert { .. } | ExprKind::State { .. }) || self.calls_library(part, "log")
            };
            if holds(&condition, tells) {
                self.error("exposed-secret", condition.span, "a `Secret`'s refinement cannot log, assert or use state");
            }
            let quotes =
                |part: &Expr| matches!(part.kind, ExprKind::Call { .. } | ExprKind::Fail(_) | ExprKind::Index { .. });
            if holds(&condition, quotes) {
                all.push(not(node(ExprKind::Faults(condition.clone().into()), TypeId::BOOL, span), span));
            }
            all.push(condition);
        }
    }

    fn refine_variants(&mut self, id: NamedId, arguments: &[Written<'a>], subject: Subject<'a>, span: Span) -> Expr {
        let arms = (0..self.context[id].variants.len() as u32).map(|variant| {
            let parts = self.carried(id, variant, arguments);
            let (locals, value) = self.refine_locals(&parts, span);
            let fields = locals.into_iter().map(Pattern::Bind).collect();
            Arm { pattern: Pattern::Construct { variant, fields }, guard: None, value }
        });
        let arms = arms.collect();
        node(ExprKind::Match { subject: self.read(subject, span).into(), arms }, TypeId::BOOL, span)
    }

    /// A variant's parts with only the refinements that the type's `arguments` bring. Its validator sees to its own.
    fn carried(&mut self, id: NamedId, variant: u32, arguments: &[Written<'a>]) -> Vec<Written<'a>> {
        self.context[id].variants[variant as usize].parts.iter().map(|part| self.carry(part.ty, arguments)).collect()
    }

    fn carry(&mut self, ty: TypeId, arguments: &[Written<'a>]) -> Written<'a> {
        let shape = self.shape(ty);
        match shape.head {
            _ if !shape.has_parameters => Written::plain(ty),
            Head::Parameter(index, _) => arguments[index as usize],
            head => {
                let parts: Vec<_> = shape.arguments.iter().map(|&part| self.carry(part, arguments)).collect();
                self.context.compose(head, self.context.arena.alloc_slice_copy(&parts))
            }
        }
    }

    fn is_recursive(&self, id: NamedId) -> bool {
        let parts = self.context[id].variants.iter().flat_map(|variant| variant.parts);
        let mut generic_parts = parts.filter(|part| self.shape(part.ty).has_parameters);
        generic_parts.any(|part| self.context.reaches(part.ty, &|head| head == Head::Named(id), &mut Vec::new()))
    }
}
