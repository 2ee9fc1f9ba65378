//! Patterns and `match`.

use troth_sema::program::{Arm, BinaryOp, Pattern, TypeId};

use super::sequence::Sequence;
use super::{Encoder, Flow, Site, Symbol};
use crate::term::Term;

impl<'a> Encoder<'a> {
    pub(super) fn arms(&mut self, subject: &Symbol<'a>, arms: &'a [Arm], ty: TypeId) -> Flow<'a> {
        let (arm, later) = arms.split_first()?;
        let mut taken = self.matches(&arm.pattern, subject)?;
        if let Some(guard) = &arm.guard {
            taken =
                self.branch(taken, |this| this.evaluate(guard), |this| Some(this.terms.truth(false).into()))?.term();
        }
        if !taken.is(false) {
            taken = self.see(Site::of(arm, 3), taken, None);
        }
        // The arms are exhaustive, so the last needs no test.
        if later.is_empty() && !taken.is(false) {
            return self.evaluate_as(ty, &arm.value);
        }
        self.branch(taken, |this| this.evaluate_as(ty, &arm.value), |this| this.arms(subject, later, ty))
    }

    /// Whether the value matches. Unless that is plainly false, the pattern's locals are bound.
    pub(super) fn matches(&mut self, pattern: &'a Pattern, value: &Symbol<'a>) -> Option<Term<'a>> {
        let terms = self.terms;
        Some(match pattern {
            Pattern::Wildcard => terms.truth(true),
            Pattern::Bind(local) => {
                self.bind(*local, value.clone());
                terms.truth(true)
            }
            Pattern::Literal(literal) => {
                let literal = self.literal(literal)?;
                self.compare(Site::of(pattern, 0), BinaryOp::Equal, value, &literal)
            }
            Pattern::Range { low, high } => {
                self.compare(Site::of(pattern, 0), BinaryOp::GreaterOrEqual, value, &terms.int(*low).into())
                    & self.compare(Site::of(pattern, 1), BinaryOp::LessOrEqual, value, &terms.int(*high).into())
            }
            Pattern::Construct { variant, fields } => {
                let data = value.data();
                self.all_match(data.variant.same(*variant), fields, data.fields_of(*variant).unwrap_or_default())?
            }
            Pattern::List { items, rest } => {
                let list = self.items(value)?;
                let named_rest = rest.as_ref().filter(|rest| !matches!(***rest, Pattern::Wildcard));
                let (len, packed) = (list.len(), self.packed(&list, named_rest.map_or(items.len(), |_| usize::MAX))?);
                let long_enough = if rest.is_some() { len.at_least(items.len()) } else { len.same(items.len()) };
                let first = self.all_match(long_enough, items, &packed)?;
                let Some(rest) = named_rest else { return Some(first) };
                first
                    & self.matches(
                        rest,
                        &Sequence::prefix(len - items.len(), packed.into_iter().skip(items.len())).into(),
                    )?
            }
            Pattern::Or(alternatives) => {
                let mut any = terms.truth(false);
                for alternative in alternatives {
                    let earlier = self.frame.locals.clone();
                    let matched = self.matches(alternative, value)?;
                    if matched.is(false) {
                        self.frame.locals = earlier;
                    } else if !any.is(false) {
                        alternative.each_local(&mut |local| {
                            let first = earlier[local.0 as usize].as_ref().expect("each alternative binds it");
                            self.bind(local, first.or_else(any, &self.local(local)));
                        });
                    }
                    any = any | matched;
                }
                any
            }
        })
    }

    fn all_match(&mut self, given: Term<'a>, patterns: &'a [Pattern], values: &[Symbol<'a>]) -> Option<Term<'a>> {
        if values.len() < patterns.len() {
            return Some(self.terms.truth(false));
        }
        patterns.iter().zip(values).try_fold(given, |all, (pattern, value)| Some(all & self.matches(pattern, value)?))
    }
}
