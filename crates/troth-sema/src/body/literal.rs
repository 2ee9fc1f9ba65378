//! Numbers, strings and collections that are written out.

use std::cmp::Ordering;

use troth_library::Decimal;
use troth_syntax::{Diagnostic, Span, tree};

use super::{Body, Hint, broken, node, unit};
use crate::program::{Expr, ExprKind, Literal, TypeId};
use crate::types::{ERROR, Head};

impl<'a> Body<'a, '_> {
    /// A number too large for its type keeps a wider form, as it may yet take a wider type.
    pub(super) fn number(&mut self, digits: &str, ty: TypeId, negative: bool, span: Span) -> Expr {
        let whole = match digits.strip_prefix("0x") {
            _ if ty != TypeId::INT => None,
            Some(hexadecimal) => i128::from_str_radix(hexadecimal, 16).ok(),
            None => digits.parse::<i128>().ok(),
        };
        let literal = match whole.and_then(|whole| i64::try_from(if negative { -whole } else { whole }).ok()) {
            Some(int) => Literal::Int(int),
            None => match (Decimal::parse(digits), digits.parse::<f64>()) {
                (Some(decimal), _) => Literal::Decimal(if negative { -decimal } else { decimal }),
                (None, Ok(float)) if float.is_finite() => Literal::Float(if negative { -float } else { float }),
                _ => {
                    self.error("literal-out-of-range", span, "this number is too large");
                    return broken(span);
                }
            },
        };
        node(ExprKind::Literal(literal), ty, span)
    }

    pub(super) fn interpolation(&mut self, pieces: &'a [tree::Expr<'a>], span: Span) -> Expr {
        let pieces = pieces.iter().map(|piece| self.infer(piece, None)).collect();
        node(ExprKind::Interpolate(pieces), TypeId::STRING, span)
    }

    /// The hint's type arguments, if it has this head.
    fn hinted(&self, hint: Hint, head: Head) -> &'a [TypeId] {
        hint.map(|hint| self.shape(hint)).filter(|shape| shape.head == head).map_or(&[], |shape| shape.arguments)
    }

    pub(super) fn tuple(&mut self, items: &'a [tree::Expr<'a>], hint: Hint, span: Span) -> Expr {
        if items.is_empty() {
            return unit(span);
        }
        let hints = self.hinted(hint, Head::Tuple);
        let fields =
            items.iter().enumerate().map(|(index, item)| self.infer(item, hints.get(index).copied())).collect();
        self.tuple_of(fields, span)
    }

    fn tuple_of(&mut self, fields: Vec<Expr>, span: Span) -> Expr {
        let ty = self.make(Head::Tuple, &fields.iter().map(|field| field.ty).collect::<Vec<_>>());
        node(ExprKind::Construct { variant: 0, fields }, ty, span)
    }

    pub(super) fn list(&mut self, items: &'a [tree::Expr<'a>], hint: Hint, span: Span) -> Expr {
        let hint = self.hinted(hint, Head::List).first().copied();
        let (items, item) = self.alike(items.iter(), hint);
        node(ExprKind::List(items), self.make(Head::List, &[item]), span)
    }

    pub(super) fn map(&mut self, entries: &'a [(tree::Expr<'a>, tree::Expr<'a>)], hint: Hint, span: Span) -> Expr {
        let hints = self.hinted(hint, Head::Map);
        let (keys, key) = self.alike(entries.iter().map(|(key, _)| key), hints.first().copied());
        let (values, value) = self.alike(entries.iter().map(|(_, value)| value), hints.get(1).copied());
        self.require_distinct_keys(&keys);
        let pair = self.make(Head::Tuple, &[key, value]);
        let pairs = keys.into_iter().zip(values).map(|(key, value)| {
            let span = key.span.to(value.span);
            node(ExprKind::Construct { variant: 0, fields: vec![key, value] }, pair, span)
        });
        let pairs = node(ExprKind::List(pairs.collect()), self.make(Head::List, &[pair]), span);
        self.library_call("to_map", vec![pairs], span)
    }

    /// Of two equal keys, one entry would be lost.
    fn require_distinct_keys(&mut self, keys: &[Expr]) {
        let known = keys.iter().filter(|key| key.ty != ERROR).filter_map(|key| Some((spelt_out(key)?, key.span)));
        let mut known: Vec<_> = known.collect();
        known.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        for pair in known.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.error("repeated-name", pair[1].1, "this map already has this key").label(pair[0].1, "the other one");
        }
    }

    /// Values that must have one type, and that type.
    fn alike(&mut self, written: impl Iterator<Item = &'a tree::Expr<'a>>, hint: Hint) -> (Vec<Expr>, TypeId) {
        let mut values: Vec<Expr> = Vec::with_capacity(written.size_hint().0);
        for item in written {
            values.push(self.infer(item, hint.or(values.first().map(|first| first.ty))));
        }
        let ty = match self.join(&mut values.iter_mut().collect::<Vec<_>>(), hint) {
            TypeId::NEVER => self.fresh(),
            ty => ty,
        };
        (values, ty)
    }
}

/// The variants and literals of a value that is made of nothing else, in order.
fn spelt_out(value: &Expr) -> Option<Vec<Literal>> {
    match &value.kind {
        ExprKind::Literal(literal) => Some(vec![literal.clone()]),
        ExprKind::Construct { variant, fields } => {
            let start = vec![Literal::Int((*variant).into())];
            fields.iter().try_fold(start, |all, field| Some([all, spelt_out(field)?].concat()))
        }
        _ => None,
    }
}

pub(super) fn text(content: &str, span: Span) -> Expr {
    node(ExprKind::Literal(Literal::String(content.into())), TypeId::STRING, span)
}

pub(super) fn boolean(value: bool, span: Span) -> Expr {
    node(ExprKind::Literal(Literal::Bool(value)), TypeId::BOOL, span)
}

pub(super) fn retype(number: &mut Literal, target: TypeId) {
    match (&*number, target) {
        (&Literal::Int(int), TypeId::DECIMAL) => *number = Literal::Decimal(int.into()),
        (&Literal::Int(int), TypeId::FLOAT) => *number = Literal::Float(int as f64),
        (&Literal::Decimal(decimal), TypeId::FLOAT) => *number = Literal::Float(decimal.to_float()),
        _ => {}
    }
}

/// The error for a number that has ended up with a type too narrow for it.
pub(crate) fn out_of_range(number: &Literal, ty: TypeId, span: Span) -> Option<Diagnostic> {
    let message = match (number, ty) {
        (Literal::Decimal(_) | Literal::Float(_), TypeId::INT) => "this number does not fit the 64 bits of an `Int`",
        (Literal::Float(_), TypeId::DECIMAL) => "this number does not fit the 28 digits of a `Decimal`",
        _ => return None,
    };
    Some(Diagnostic::error("literal-out-of-range", span, message))
}
