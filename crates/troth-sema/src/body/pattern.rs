//! Patterns.

use troth_syntax::Span;
use troth_syntax::tree::{self, Name, PatternKind, VariantPath};

use super::doings::holds;
use super::{Body, Subject, Variable, out_of_range};
use crate::declare::{NamedId, SECRET, Source, counted};
use crate::program::{Arm, Expr, ExprKind, Literal, LocalId, Pattern, TypeId};
use crate::types::{ERROR, Head};

/// What holds throughout one pattern.
#[derive(Clone, Copy)]
struct Binder {
    /// Its variables start here in the scope.
    first_variable: usize,
    mutable: bool,
    /// In an arm, a capitalised name is never a new variable, so a misspelt variant cannot match everything.
    is_arm: bool,
}

impl<'a> Body<'a, '_> {
    /// Also says whether the pattern has no error.
    pub(super) fn refutable(&mut self, written: &'a tree::Pattern<'a>, ty: TypeId) -> (Pattern, bool) {
        self.whole_pattern(written, ty, Binder { first_variable: self.variables.len(), mutable: false, is_arm: true })
    }

    pub(super) fn irrefutable(&mut self, written: &'a tree::Pattern<'a>, ty: TypeId, mutable: bool) -> Pattern {
        let binder = Binder { first_variable: self.variables.len(), mutable, is_arm: false };
        let (pattern, is_sound) = self.whole_pattern(written, ty, binder);
        if is_sound && !matches!(pattern, Pattern::Bind(_) | Pattern::Wildcard) {
            self.require_irrefutable(&pattern, ty, written.span);
        }
        pattern
    }

    fn whole_pattern(&mut self, written: &'a tree::Pattern<'a>, ty: TypeId, binder: Binder) -> (Pattern, bool) {
        let reported = (self.diagnostics.len(), self.context.diagnostics.len());
        let pattern = self.pattern(written, ty, binder);
        (pattern, reported == (self.diagnostics.len(), self.context.diagnostics.len()) && !self.is_broken(ty))
    }

    fn pattern(&mut self, written: &'a tree::Pattern<'a>, ty: TypeId, binder: Binder) -> Pattern {
        let span = written.span;
        match written.kind {
            PatternKind::Wildcard | PatternKind::Rest(None) => Pattern::Wildcard,
            PatternKind::Rest(Some(name)) => self.bind(*name, ty, binder),
            PatternKind::Name(text) => self.name_pattern(Name { text, span }, ty, binder),
            PatternKind::Literal(literal) => self.literal_pattern(literal, ty, span),
            PatternKind::Range { start, end, inclusive } => self.range_pattern(start, end, inclusive, ty, span),
            PatternKind::Tuple(items) => {
                let parts = self.fresh_types(items.len());
                let tuple = self.make(Head::Tuple, &parts);
                self.require_matchable(tuple, ty, span);
                let fields = self.patterns(items, &parts, binder);
                if items.is_empty() { Pattern::Wildcard } else { Pattern::Construct { variant: 0, fields } }
            }
            PatternKind::Variant(path, values) => self.variant_pattern(*path, values, ty, binder),
            PatternKind::Record(name, fields) => self.record_pattern(*name, fields, ty, binder),
            PatternKind::List(items) => self.list_pattern(items, ty, binder, span),
            PatternKind::Or(alternatives) => self.or_pattern(alternatives, ty, binder),
        }
    }

    fn patterns(&mut self, written: &'a [tree::Pattern<'a>], types: &[TypeId], binder: Binder) -> Vec<Pattern> {
        let types = types.iter().copied().chain(std::iter::repeat(ERROR));
        written.iter().zip(types).map(|(written, ty)| self.pattern(written, ty, binder)).collect()
    }

    fn require_matchable(&mut self, matched: TypeId, ty: TypeId, span: Span) {
        if !self.unify(matched, ty) {
            let message = format!("this pattern is for `{}`, but the value is `{}`", self.show(matched), self.show(ty));
            self.error("type-mismatch", span, message);
            self.unify(matched, ERROR);
        }
    }

    fn bind(&mut self, name: Name<'a>, ty: TypeId, binder: Binder) -> Pattern {
        let earlier = self.variables[binder.first_variable..].iter().find(|earlier| earlier.name.text == name.text);
        if let Some(earlier) = earlier {
            self.context.report_repeat("a variable", name, earlier.name.span);
        }
        Pattern::Bind(self.declare(name, ty, binder.mutable))
    }

    fn name_pattern(&mut self, name: Name<'a>, ty: TypeId, binder: Binder) -> Pattern {
        let is_capitalised = name.text.starts_with(char::is_uppercase);
        let is_variant = self.named(ty).is_some_and(|id| self.context[id].variant_named(name.text).is_some());
        let constant = self.declared(name.text).filter(|_| is_capitalised && binder.is_arm && !is_variant);
        if let Some(Source::Constant(constant)) = constant.map(|id| self.context[id].source) {
            let own_type = self.name(name, None).ty;
            self.require_matchable(own_type, ty, name.span);
            return self.literal_pattern(&constant.value, own_type, name.span);
        }
        if is_variant && (is_capitalised || binder.is_arm) || is_capitalised && binder.is_arm {
            return self.variant_pattern(VariantPath { owner: None, name }, &[], ty, binder);
        }
        self.bind(name, ty, binder)
    }

    /// A variable that `arm` never uses, and that reads like a variant of its type, was meant as that variant.
    pub(super) fn refuse_misspelt_variants(&mut self, arm: &Arm, first_variable: usize) {
        let letters = |name: &'a str| name.bytes().filter(|&it| it != b'_').map(|it| it.to_ascii_lowercase());
        for index in first_variable..self.variables.len() {
            let Variable { name, value: Subject { local, .. }, .. } = self.variables[index];
            let owner = self.named(self.locals[local.0 as usize].ty);
            let variants = owner.map_or(&[][..], |id| self.context[id].written_variants());
            let is_use = |expr: &Expr| matches!(expr.kind, ExprKind::Local(used) if used == local);
            // `other` and `_gold` say that they stand for anything.
            if let Some(variant) = variants.iter().find(|variant| letters(variant.name.text).eq(letters(name.text)))
                && name.text != "other"
                && !name.text.starts_with('_')
                && !arm.guard.iter().chain([&arm.value]).any(|expr| holds(expr, is_use))
            {
                let message = format!("`{}` is a new variable, and matches everything", name.text);
                self.error_in_troth("variant-case", name.span, message)
                    .help(format!("did you mean `{}`? To match anything, write `_`", variant.name.text));
            }
        }
    }

    fn literal(&mut self, written: &'a tree::Expr<'a>, ty: TypeId, span: Span) -> Option<Literal> {
        use tree::ExprKind::*;
        let operand = if let Negate(operand) = written.kind { operand } else { written };
        if !matches!(operand.kind, Bool(_) | Whole(_) | Fraction(_) | Text(_)) {
            self.error("invalid-pattern", span, "only a constant that is a plain literal can be a pattern")
                .help("use a guard: `value if value == LIMIT`");
            return None;
        }
        if self.named(ty) == Some(SECRET) {
            self.error("invalid-pattern", span, "a `Secret` cannot be matched").help("compare it with `==`");
            return None;
        }
        let mut value = self.expect(written, ty);
        if let ExprKind::Unary { operand, .. } = value.kind {
            value = *operand;
        }
        let ExprKind::Literal(literal) = value.kind else { return None };
        self.diagnostics.extend(out_of_range(&literal, value.ty, span));
        Some(literal)
    }

    fn literal_pattern(&mut self, written: &'a tree::Expr<'a>, ty: TypeId, span: Span) -> Pattern {
        self.literal(written, ty, span).map_or(Pattern::Wildcard, Pattern::Literal)
    }

    fn range_pattern(
        &mut self,
        start: Option<&'a tree::Expr<'a>>,
        end: Option<&'a tree::Expr<'a>>,
        inclusive: bool,
        ty: TypeId,
        span: Span,
    ) -> Pattern {
        if !self.unify(ty, TypeId::INT) {
            self.error("invalid-pattern", span, "a range pattern is for an `Int`")
                .help("use a guard: `x if x in 0..=9`");
            return Pattern::Wildcard;
        }
        let mut bound = |written: Option<_>| match self.literal(written?, TypeId::INT, span)? {
            Literal::Int(bound) => Some(bound),
            _ => None,
        };
        let low = bound(start).unwrap_or(i64::MIN);
        match bound(end).map_or(Some(i64::MAX), |end| end.checked_sub((!inclusive).into())) {
            Some(high) if low <= high => Pattern::Range { low, high },
            _ => {
                self.error("invalid-pattern", span, "this range is empty");
                Pattern::Wildcard
            }
        }
    }

    fn variant_pattern(
        &mut self,
        path: VariantPath,
        values: &'a [tree::Pattern<'a>],
        ty: TypeId,
        binder: Binder,
    ) -> Pattern {
        let Some((id, variant)) = self.matched_variant(path, ty) else {
            self.patterns(values, &[], binder);
            return Pattern::Wildcard;
        };
        let matched = self.fresh_named(id);
        self.require_matchable(matched, ty, path.name.span);
        let parts = self.parts(matched, variant);
        if parts.len() != values.len() {
            let message =
                format!("`{}` carries {}, not {}", path.name.text, counted(parts.len(), "value"), values.len());
            self.error("argument-count", path.name.span, message);
        }
        Pattern::Construct { variant, fields: self.patterns(values, &parts, binder) }
    }

    fn matched_variant(&mut self, path: VariantPath, ty: TypeId) -> Option<(NamedId, u32)> {
        let own = self.named(ty).filter(|&id| !self.context[id].written_variants().is_empty());
        path.owner.inspect(|&owner| self.context.mention_type(self.environment.module, owner));
        let id = match path.owner {
            Some(owner) => self.find_named(owner.text).or_else(|| {
                self.context.report_unknown_type(owner, self.environment);
                None
            })?,
            None => match own {
                Some(id) => id,
                None if self.is_broken(ty) => return None,
                None => {
                    return self.variant(path.name, None).unwrap_or_else(|| {
                        self.error(
                            "unknown-variant",
                            path.name.span,
                            format!("there is no variant `{}`", path.name.text),
                        )
                        .help("a variable in a pattern starts with a small letter");
                        None
                    });
                }
            },
        };
        Some((id, self.variant_of(id, path.name)?))
    }

    fn record_pattern(
        &mut self,
        name: Name,
        written: &'a [(Name<'a>, tree::Pattern<'a>)],
        ty: TypeId,
        binder: Binder,
    ) -> Pattern {
        let record = self.record_type(name);
        let parts = record.map_or(Vec::new(), |(_, matched)| {
            self.require_matchable(matched, ty, name.span);
            self.parts(matched, 0)
        });
        self.context.require_distinct("a pattern for", written.iter().map(|(name, _)| *name));
        let mut fields = vec![Pattern::Wildcard; parts.len()];
        for (field, pattern) in written {
            match record.and_then(|(id, matched)| self.field_index(id, matched, *field)) {
                Some(index) => fields[index] = self.pattern(pattern, parts[index], binder),
                None => _ = self.pattern(pattern, ERROR, binder),
            }
        }
        Pattern::Construct { variant: 0, fields }
    }

    fn list_pattern(&mut self, written: &'a [tree::Pattern<'a>], ty: TypeId, binder: Binder, span: Span) -> Pattern {
        let item = self.fresh();
        let list = self.make(Head::List, &[item]);
        self.require_matchable(list, ty, span);
        let (mut items, mut rest) = (Vec::new(), None);
        for pattern in written {
            if rest.is_some() {
                self.error("invalid-pattern", span, "`..` comes last in a list pattern").help("use `.last()`");
            }
            match pattern.kind {
                PatternKind::Rest(_) => rest = Some(self.pattern(pattern, list, binder).into()),
                _ => items.push(self.pattern(pattern, item, binder)),
            }
        }
        Pattern::List { items, rest }
    }

    fn or_pattern(&mut self, written: &'a [tree::Pattern<'a>], ty: TypeId, binder: Binder) -> Pattern {
        let start = self.variables.len();
        let mut alternatives = vec![self.pattern(&written[0], ty, binder)];
        let shared = self.variables.split_off(start);
        for alternative in &written[1..] {
            let pattern = alternatives.push_mut(self.pattern(alternative, ty, binder));
            let own = self.variables.split_off(start);
            let renames: Vec<_> = own
                .iter()
                .filter_map(|own| {
                    Some((own.value.local, shared.iter().find(|it| it.name.text == own.name.text)?.value.local))
                })
                .collect();
            let mut agree = |&(own, shared): &(LocalId, LocalId)| {
                self.unify(self.locals[own.0 as usize].ty, self.locals[shared.0 as usize].ty)
            };
            if own.len() != shared.len() || renames.len() != own.len() || !renames.iter().all(&mut agree) {
                self.error(
                    "invalid-pattern",
                    alternative.span,
                    "each alternative must bind the same names, with the same types",
                );
            }
            rename(pattern, &renames);
        }
        self.variables.extend(shared);
        Pattern::Or(alternatives)
    }
}

fn rename(pattern: &mut Pattern, renames: &[(LocalId, LocalId)]) {
    match pattern {
        Pattern::Wildcard | Pattern::Literal(_) | Pattern::Range { .. } => {}
        Pattern::Bind(local) => *local = renames.iter().find(|(from, _)| from == local).map_or(*local, |(_, to)| *to),
        Pattern::Construct { fields: all, .. } | Pattern::Or(all) => {
            all.iter_mut().for_each(|one| rename(one, renames))
        }
        Pattern::List { items, rest } => {
            items.iter_mut().chain(rest.as_deref_mut()).for_each(|one| rename(one, renames))
        }
    }
}
