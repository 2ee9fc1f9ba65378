//! Checks the types of a finished program anew, knowing nothing of inference.

use troth_sema::program::*;
use troth_syntax::Sources;

pub fn verify(program: &Program, sources: &Sources) {
    for function in &program.functions {
        let verifier = Verifier { program, sources, function };
        let parameters = function.parameters.iter().map(|parameter| parameter.local);
        let given: Vec<_> = parameters.chain(function.result_local).collect();
        let conditions = function.requires.iter().chain(&function.ensures);
        let roots = conditions.map(|condition| (&condition.holds, TypeId::BOOL));
        for (root, ty) in roots.chain(function.body.iter().map(|body| (body, function.result))) {
            verifier.has(root, ty);
            verifier.check(root, function.result);
            verifier.require(
                root,
                root.free_locals().iter().all(|local| given.contains(local)),
                "has an unbound local",
            );
        }
    }
}

struct Verifier<'a> {
    program: &'a Program,
    sources: &'a Sources,
    function: &'a Function,
}

impl Verifier<'_> {
    fn require(&self, expr: &Expr, holds: bool, problem: &str) {
        assert!(holds, "in `{}`, `{}` {problem}: {expr:#?}", self.function.name, self.sources.text(expr.span));
    }

    fn has(&self, expr: &Expr, ty: TypeId) {
        self.require(expr, expr.ty == ty || expr.ty == TypeId::NEVER, "has the wrong type");
    }

    fn all_have(&self, whole: &Expr, parts: &[Expr], types: &[TypeId]) {
        self.require(whole, parts.len() == types.len(), "has the wrong number of parts");
        parts.iter().zip(types).for_each(|(part, &ty)| self.has(part, ty));
    }

    fn check(&self, expr: &Expr, mut returns: TypeId) {
        let local = |id: &LocalId| self.function.local(*id).ty;
        match (&expr.kind, &self.program[expr.ty]) {
            (ExprKind::Literal(literal), _) => self.has(expr, type_of(literal)),
            (ExprKind::Local(id), _) => self.has(expr, local(id)),
            (ExprKind::Unary { operand, .. }, _) => self.has(operand, expr.ty),
            (ExprKind::Binary { op, left, right }, _) if op.is_comparison() => {
                self.require(expr, left.ty == right.ty || [left.ty, right.ty].contains(&TypeId::NEVER), "mixes types");
            }
            (ExprKind::Binary { left, right, .. }, _) => [left, right].iter().for_each(|side| self.has(side, expr.ty)),
            (ExprKind::Within { value, low, high, .. }, _) => {
                [low, high].iter().for_each(|end| self.has(end, value.ty))
            }
            (ExprKind::Call { function, arguments }, _) => {
                let callee = &self.program[*function];
                self.all_have(expr, arguments, &callee.parameter_locals().map(|local| local.ty).collect::<Vec<_>>());
                self.has(expr, callee.result);
            }
            (ExprKind::Apply { callee, arguments }, _) => {
                let Type::Function { parameters, result } = &self.program[callee.ty] else { panic!("{callee:?}") };
                self.all_have(expr, arguments, parameters);
                self.has(expr, *result);
            }
            (ExprKind::Lambda { parameters, body }, Type::Function { parameters: types, result }) => {
                self.require(expr, parameters.iter().map(local).eq(types.iter().copied()), "has the wrong parameters");
                self.has(body, *result);
                returns = *result;
            }
            (ExprKind::Construct { variant, fields }, ty) => self.all_have(expr, fields, &ty.parts(*variant)),
            (ExprKind::List(items), Type::List(item)) => items.iter().for_each(|one| self.has(one, *item)),
            (ExprKind::Lambda { .. } | ExprKind::List(_), _) => self.require(expr, false, "has the wrong kind of type"),
            (ExprKind::Field { of, index }, _) => self.has(expr, self.program[of.ty].parts(0)[*index as usize]),
            (ExprKind::Block(statements), ty) if !matches!(ty, Type::Unit) => {
                self.has(statements.last().unwrap(), expr.ty)
            }
            (ExprKind::Let { pattern, value }, _) if value.ty != TypeId::NEVER => self.matches(expr, pattern, value.ty),
            (ExprKind::Assign { place, value }, _) => self.has(value, place.ty),
            (ExprKind::If { condition, then, otherwise }, _) => {
                self.has(condition, TypeId::BOOL);
                otherwise.iter().chain([then]).for_each(|branch| self.has(branch, expr.ty));
            }
            (ExprKind::Match { subject, arms }, _) => {
                arms.iter().for_each(|arm| self.matches(expr, &arm.pattern, subject.ty));
                arms.iter().for_each(|arm| self.has(&arm.value, expr.ty));
            }
            (ExprKind::Rules(rules), _) => rules.iter().for_each(|rule| self.has(&rule.then, expr.ty)),
            (ExprKind::For { item, list, .. }, _) => {
                self.require(expr, matches!(self.program[list.ty], Type::List(ty) if ty == local(item)), "has no list");
            }
            (ExprKind::Return(value), _) => self.has(value, returns),
            (ExprKind::Assert { condition, .. } | ExprKind::Assume(condition), _) => self.has(condition, TypeId::BOOL),
            _ => {}
        }
        expr.each_child(&mut |child| self.check(child, returns));
    }

    fn matches(&self, expr: &Expr, pattern: &Pattern, ty: TypeId) {
        match (pattern, &self.program[ty]) {
            (Pattern::Wildcard, _) | (Pattern::Range { .. }, Type::Int) => {}
            (Pattern::Bind(local), _) => self.require(expr, self.function.local(*local).ty == ty, "binds wrongly"),
            (Pattern::Literal(literal), _) => self.require(expr, type_of(literal) == ty, "has a wrong literal"),
            (Pattern::Construct { variant, fields }, whole) if fields.len() == whole.parts(*variant).len() => {
                fields.iter().zip(whole.parts(*variant)).for_each(|(field, ty)| self.matches(expr, field, ty));
            }
            (Pattern::List { items, rest }, Type::List(item)) => {
                items.iter().for_each(|one| self.matches(expr, one, *item));
                rest.iter().for_each(|rest| self.matches(expr, rest, ty));
            }
            (Pattern::Or(all), _) => all.iter().for_each(|one| self.matches(expr, one, ty)),
            _ => self.require(expr, false, "has a pattern for another type"),
        }
    }
}

fn type_of(literal: &Literal) -> TypeId {
    match literal {
        Literal::Unit => TypeId::UNIT,
        Literal::Bool(_) => TypeId::BOOL,
        Literal::Int(_) => TypeId::INT,
        Literal::Decimal(_) => TypeId::DECIMAL,
        Literal::Float(_) => TypeId::FLOAT,
        Literal::String(_) => TypeId::STRING,
    }
}
