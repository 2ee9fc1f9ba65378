//! Patterns, as tests and bindings.

use troth_sema::program::{self as sema, Arm, BinaryOp, LocalId, Pattern};

use super::Lowerer;
use super::control::Sink;
use crate::code::{Expr, Kind, Statement, Type};

type Bindings = Vec<(LocalId, Expr)>;

/// One way for an arm to match.
struct Case<'p> {
    test: Expr,
    bindings: Bindings,
    arm: &'p Arm,
}

impl<'p> Lowerer<'p> {
    /// Binds a pattern that always matches.
    pub(super) fn destructure(&mut self, pattern: &Pattern, value: Expr) -> Option<()> {
        match pattern {
            Pattern::Wildcard => self.discard(value),
            Pattern::Bind(local) => self.bind(*local, value),
            _ => {
                let value = self.hold("whole", value);
                let mut ways = self.ways(pattern, &value);
                if ways.len() > 1 {
                    return self.bind_either(ways);
                }
                let (test, bindings) = ways.pop()?;
                self.know(test);
                bindings.into_iter().for_each(|(local, part)| self.bind(local, part));
            }
        }
        Some(())
    }

    /// Declares the locals first, and gives them the values from the way that matches.
    fn bind_either(&mut self, ways: Vec<(Expr, Bindings)>) -> Option<()> {
        let ids: Vec<_> = ways[0].1.iter().map(|(local, _)| (*local, self.declare(*local))).collect();
        for &(_, id) in &ids {
            self.frame.variables[id].is_reassigned = true;
            self.push(Statement::Let(id, None));
        }
        let mut chain = self.block(Self::unreachable::<()>);
        for (test, bindings) in ways.into_iter().rev() {
            let value = |local| bindings.iter().find(|(bound, _)| *bound == local).map(|(_, value)| value.clone());
            let then = ids
                .iter()
                .filter_map(|&(local, id)| Some(Statement::Assign(id, self.unshared(value(local)?))))
                .collect();
            chain = self.block(|this| this.branch(test, then, chain));
        }
        self.frame.out.extend(chain);
        self.goes_on()
    }

    pub(super) fn matching(&mut self, subject: &'p sema::Expr, arms: &'p [Arm], sink: Sink) -> Option<()> {
        let subject = self.borrowed(subject)?;
        let subject = self.hold("subject", subject);
        let cases: Vec<_> = arms.iter().flat_map(|arm| self.cases(arm, &subject)).collect();
        let is_evident = cases
            .iter()
            .all(|case| matches!(&case.test.kind, Kind::Is(of, _) if of.ty == subject.ty) && case.arm.guard.is_none());
        self.first_case(&cases, is_evident, sink)
    }

    /// With `is_evident`, a type checker sees for itself which case is left.
    fn first_case(&mut self, cases: &[Case<'p>], is_evident: bool, sink: Sink) -> Option<()> {
        let Some((Case { test, bindings, arm }, later)) = cases.split_first() else { return self.unreachable() };
        let applies = match &arm.guard {
            Some(guard) => {
                self.frame.locals.extend(bindings.iter().cloned());
                self.short_circuit(test.clone(), BinaryOp::And, |this| this.value(guard))?
            }
            None if later.is_empty() => Expr::bool(true),
            None => test.clone(),
        };
        let is_unseen = !is_evident && matches!(applies.kind, Kind::Literal(_) | Kind::Variable(_));
        let then = self.block(|this| {
            if is_unseen && !bindings.is_empty() {
                this.know(test.clone());
            }
            bindings.iter().for_each(|(local, part)| this.bind(*local, part.clone()));
            this.run(&arm.value, sink)
        });
        let otherwise = self
            .block(|this| applies.truth().is_none_or(|truth| !truth).then(|| this.first_case(later, is_evident, sink)));
        self.branch(applies, then, otherwise)
    }

    fn know(&mut self, test: Expr) {
        let mut narrows = false;
        test.walk(&mut |part| narrows |= matches!(part.kind, Kind::Is(..)));
        if narrows {
            self.push(Statement::Known(test));
        }
    }

    /// Under a guard, the first alternative that matches is the only one that is tried.
    fn cases(&mut self, arm: &'p Arm, subject: &Expr) -> Vec<Case<'p>> {
        let mut none_before = Expr::bool(true);
        let cases = self.ways(&arm.pattern, subject).into_iter().map(|(test, bindings)| {
            let whole = none_before.clone().and(test.clone());
            if arm.guard.is_some() {
                none_before = none_before.clone().and(test.negated());
            }
            Case { test: whole, bindings, arm }
        });
        cases.collect()
    }

    /// There is more than one only where alternatives bind something.
    fn ways(&mut self, pattern: &Pattern, subject: &Expr) -> Vec<(Expr, Bindings)> {
        let (test, parts): (Expr, Vec<(&Pattern, Expr)>) = match pattern {
            Pattern::Wildcard => (Expr::bool(true), Vec::new()),
            Pattern::Bind(local) => return vec![(Expr::bool(true), vec![(*local, subject.clone())])],
            Pattern::Literal(literal) => {
                (self.equal(subject.clone(), Kind::Literal(literal.clone()).of(subject.ty.clone())), Vec::new())
            }
            &Pattern::Range { low, high } => {
                let mut bound = |op, limit, extreme| {
                    if limit == extreme {
                        Expr::bool(true)
                    } else {
                        self.compare(op, subject.clone(), Expr::int(limit))
                    }
                };
                (
                    bound(BinaryOp::GreaterOrEqual, low, i64::MIN).and(bound(BinaryOp::LessOrEqual, high, i64::MAX)),
                    Vec::new(),
                )
            }
            Pattern::Construct { variant, fields } => {
                let variant = *variant as usize;
                let test = if subject.ty == Type::Unit { Expr::bool(true) } else { self.is_variant(subject, variant) };
                (test, fields.iter().zip(self.all_parts(subject, variant)).collect())
            }
            Pattern::List { items, rest } => {
                let (length, count) =
                    (self.helper("list_len", Type::Int, [subject.clone()]), Expr::int(items.len() as i64));
                let op = if rest.is_some() { BinaryOp::GreaterOrEqual } else { BinaryOp::Equal };
                let test = self.compare(op, length.clone(), count.clone());
                let others = self.helper("slice_list", subject.ty.clone(), [subject.clone(), count, length]);
                let items = items.iter().enumerate().map(|(index, item)| (item, self.part(subject, 0, index)));
                (test, items.chain(rest.as_deref().map(|rest| (rest, others))).collect())
            }
            Pattern::Or(alternatives) => {
                let ways: Vec<_> = alternatives.iter().flat_map(|one| self.ways(one, subject)).collect();
                if ways.iter().any(|(_, bindings)| !bindings.is_empty()) {
                    return ways;
                }
                (ways.into_iter().fold(Expr::bool(false), |any, (test, _)| any.logic(BinaryOp::Or, test)), Vec::new())
            }
        };
        let mut ways = vec![(test, Bindings::new())];
        for (pattern, part) in parts {
            let inner = self.ways(pattern, &part);
            let both = |(test, bindings): (Expr, Bindings)| {
                inner.iter().map(move |(more, bound)| (test.clone().and(more.clone()), [&bindings[..], bound].concat()))
            };
            ways = ways.into_iter().flat_map(both).collect();
        }
        ways
    }
}
