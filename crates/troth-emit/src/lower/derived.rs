//! Functions that follow from a type: its order, its text, and the checks on a value from outside.

use troth_sema::program::BinaryOp;

use super::{Lowerer, Source};
use crate::code::{Callee, Expr, Form, Kind, Statement, Type, VariableId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Derived {
    Compare,
    /// Which variant a value is.
    Rank,
    Show,
    Admit,
    /// A set or map from a list.
    Collect,
    /// A map's values in the order of their keys.
    Values,
    /// A `Result` from an `Option` and an error.
    OrError,
}

impl Lowerer<'_> {
    pub(super) fn derived(&mut self, derived: Derived, of: Type, result: Type, arguments: Vec<Expr>) -> Expr {
        Kind::Call(self.derive(derived, of, result.clone()), arguments).of(result)
    }

    fn derive(&mut self, derived: Derived, of: Type, result: Type) -> Callee {
        let verb = match derived {
            Derived::Compare => "compare",
            Derived::Rank => "rank of",
            Derived::Show => "source of",
            Derived::Admit => "check",
            Derived::Collect | Derived::OrError => "to",
            Derived::Values => "values of",
        };
        let (words, source) = (format!("{verb} {}", self.words(&of)), Source::Derived(derived, of));
        Callee::Own(self.instances.get(&source).copied().unwrap_or_else(|| {
            let name = self.globals.claim(self.dialect.private, &[&words]);
            self.add(source, name, result)
        }))
    }

    /// Gives the parameters.
    pub(super) fn define_derived(&mut self, derived: Derived, ty: Type) -> Vec<VariableId> {
        let parameters = match (derived, &ty) {
            (Derived::Compare, _) => vec![("left", ty.clone()), ("right", ty.clone())],
            (Derived::Collect, Type::Map(key, value)) => {
                vec![("items", self.anonymous(Form::Tuple, vec![*key.clone(), *value.clone()]).list())]
            }
            (Derived::Collect, _) => vec![("items", ty.item().clone().list())],
            (Derived::OrError, _) => vec![("found", self.option_for(&ty)), ("message", Type::String)],
            _ => vec![("value", ty.clone())],
        };
        let ids: Vec<_> = parameters.into_iter().map(|(name, ty)| self.variable(name, ty)).collect();
        let (first, last) = (self.read(ids[0]), self.read(ids[ids.len() - 1]));
        match derived {
            Derived::Compare => self.define_order(first, last),
            Derived::Rank => self.by_variant(&first, |this, variant| this.give(Expr::int(variant as i64))),
            Derived::Show => self.define_source(first),
            Derived::Admit => self.define_admission(first),
            Derived::Collect => self.collect(first, ty),
            Derived::Values => {
                let (keys, item) = (self.sorted_keys(first.clone()), ty.item().clone());
                let values = self.mapped(keys, item.clone(), |this, key| this.helper("map_value", item, [first, key]));
                self.give(values);
            }
            Derived::OrError => self.by_variant(&first, |this, variant| {
                let held = if variant == 0 { last.clone() } else { this.part(&first, 1, 0) };
                this.give(this.build(&ty, 1 - variant, vec![held]));
            }),
        }
        ids
    }

    fn give(&mut self, value: Expr) {
        self.push(Statement::Return(Some(value)));
    }

    fn variant_count(&self, ty: &Type) -> usize {
        if matches!(ty, Type::Option(_)) { 2 } else { self.unit.variants(ty).len() }
    }

    /// Each call of `lower` must return.
    fn by_variant(&mut self, value: &Expr, mut lower: impl FnMut(&mut Self, usize)) {
        let last = self.variant_count(&value.ty) - 1;
        for variant in 0..last {
            let test = self.is_variant(value, variant);
            self.when(test, |this| lower(this, variant));
        }
        lower(self, last);
    }

    fn mapped(&mut self, list: Expr, item: Type, change: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let parts = self.owner("parts", Kind::Collection(Vec::new()).of(item.list()));
        self.each("item", list, |this, item| {
            let part = change(this, item);
            this.run_helper("list_push", [this.changed(parts), part]);
        });
        self.read(parts)
    }

    /// A map's pairs in order.
    fn entries(&mut self, map: Expr) -> Expr {
        let (keys, value) = (self.sorted_keys(map.clone()), map.ty.item().clone());
        let pair = self.anonymous(Form::Tuple, vec![keys.ty.item().clone(), value.clone()]);
        self.mapped(keys, pair.clone(), |this, key| {
            Kind::Construct(0, vec![key.clone(), this.helper("map_value", value, [map, key])]).of(pair)
        })
    }

    /// The function that gives a number below, at or above 0, as its first argument is before, with or after its second.
    fn ordering(&mut self, ty: &Type) -> Callee {
        match ty {
            Type::Bool => self.support("compare_bools"),
            Type::Int => self.support("compare_ints"),
            Type::Decimal => self.support("compare_decimals"),
            Type::Float => self.support("compare_floats"),
            Type::String => self.support("compare_texts"),
            _ => self.derive(Derived::Compare, ty.clone(), Type::Int),
        }
    }

    pub(super) fn comparer(&mut self, ty: &Type) -> Expr {
        Kind::Reference(self.ordering(ty)).of(Type::Unit)
    }

    pub(super) fn order(&mut self, left: Expr, right: Expr) -> Expr {
        Kind::Call(self.ordering(&left.ty), vec![left, right]).of(Type::Int)
    }

    fn define_order(&mut self, left: Expr, right: Expr) {
        let ty = left.ty.clone();
        let [left, right] = match &ty {
            Type::Unit => return self.give(Expr::int(0)),
            Type::Bytes => [left, right].map(|side| self.helper("bytes_to_list", Type::Int.list(), [side])),
            Type::Date => [left, right].map(|side| self.helper("epoch_day", Type::Int, [side])),
            Type::Instant => [left, right].map(|side| self.helper("epoch_microseconds", Type::Int, [side])),
            Type::Duration => [left, right].map(|side| self.helper("duration_length", Type::Int, [side])),
            Type::Uuid => [left, right].map(|side| self.helper("show_uuid", Type::String, [side])),
            Type::Set(_) => [left, right].map(|side| self.sorted_keys(side)),
            Type::Map(..) => [left, right].map(|side| self.entries(side)),
            Type::List(item) => {
                let comparer = self.comparer(item);
                let order = self.helper("compare_lists", Type::Int, [left, right, comparer]);
                return self.give(order);
            }
            _ if self.variant_count(&ty) == 1 => return self.order_fields(&left, &right, 0),
            _ => {
                for variant in 0..self.variant_count(&ty) {
                    if !self.all_parts(&left, variant).is_empty() {
                        let both = self.is_variant(&left, variant).and(self.is_variant(&right, variant));
                        self.when(both, |this| this.order_fields(&left, &right, variant));
                    }
                }
                [left, right].map(|side| self.derived(Derived::Rank, ty.clone(), Type::Int, vec![side]))
            }
        };
        let order = self.order(left, right);
        self.give(order);
    }

    fn order_fields(&mut self, left: &Expr, right: &Expr, variant: usize) {
        let pairs = self.all_parts(left, variant).into_iter().zip(self.all_parts(right, variant));
        let mut orders: Vec<_> = pairs.map(|(left, right)| self.order(left, right)).collect();
        let last = orders.pop().unwrap_or(Expr::int(0));
        for order in orders {
            let order = self.hold("order", order);
            let differs = self.compare(BinaryOp::NotEqual, order.clone(), Expr::int(0));
            self.when(differs, |this| this.give(order));
        }
        self.give(last);
    }

    /// What `"${value}"` gives: text and time bare, and anything else as its source.
    pub(super) fn interpolated(&mut self, value: Expr) -> Expr {
        match value.ty {
            Type::String => value,
            Type::Uuid => self.helper("show_uuid", Type::String, [value]),
            Type::Date => self.helper("show_date", Type::String, [value]),
            Type::Instant => self.helper("show_instant", Type::String, [value]),
            _ => self.source(value),
        }
    }

    fn source(&mut self, value: Expr) -> Expr {
        let helper = match value.ty {
            Type::Unit => return Expr::text("()"),
            Type::Bool => "show_bool",
            Type::Int => "show_int",
            Type::Decimal => "show_decimal",
            Type::Float => "show_float",
            Type::String => "quote_text",
            Type::Duration => "show_duration",
            _ => return self.derived(Derived::Show, value.ty.clone(), Type::String, vec![value]),
        };
        self.helper(helper, Type::String, [value])
    }

    fn define_source(&mut self, value: Expr) {
        let (open, inner, close) = match value.ty {
            Type::Uuid => ("uuid(\"", value, "\")"),
            Type::Date => ("date(\"", value, "\")"),
            Type::Instant => ("instant(\"", value, "\")"),
            Type::Bytes => ("", self.helper("bytes_to_list", Type::Int.list(), [value]), ".to_bytes()"),
            Type::Set(_) => ("", self.sorted_keys(value), ".to_set()"),
            Type::Map(..) => ("", self.entries(value), ".to_map()"),
            Type::List(_) => {
                let parts = self.mapped(value, Type::String, Self::source);
                ("[", self.helper("join_texts", Type::String, [parts, Expr::text(", ")]), "]")
            }
            _ => return self.by_variant(&value, |this, variant| this.give_variant_source(&value, variant)),
        };
        let inner = self.interpolated(inner);
        self.give(Expr::concatenation([Expr::text(open), inner, Expr::text(close)]));
    }

    fn give_variant_source(&mut self, value: &Expr, variant: usize) {
        let parts = self.all_parts(value, variant);
        let mut labels = vec![String::new(); parts.len()];
        let (open, close) = match self.unit.declaration(&value.ty) {
            Some(record) if record.form == Form::Record => {
                labels = record.variants[0].fields.iter().map(|field| format!("{}: ", field.label)).collect();
                (format!("{} {{ ", record.label), " }")
            }
            declared => {
                let label =
                    declared.map_or_else(|| ["None", "Some"][variant], |declared| &declared.variants[variant].label);
                if parts.is_empty() { (label.into(), "") } else { (format!("{label}("), ")") }
            }
        };
        let mut pieces = vec![Expr::text(open)];
        for (index, (label, part)) in labels.into_iter().zip(parts).enumerate() {
            pieces.extend([Expr::text(if index == 0 { "" } else { ", " }), Expr::text(label), self.source(part)]);
        }
        self.give(Expr::concatenation(pieces.into_iter().chain([Expr::text(close)])));
    }

    /// Checks the refinements in a value that the caller built.
    pub(super) fn admit(&mut self, value: Expr) {
        let is_refined = |ty: &Type| {
            (0..self.unit.variants(ty).len()).any(|variant| self.validators.contains_key(&(ty.clone(), variant)))
        };
        if !matches!(self.unit.form(&value.ty), Some(Form::Function(_))) && self.unit.holds(&value.ty, is_refined) {
            let check = self.derived(Derived::Admit, value.ty.clone(), Type::Unit, vec![value]);
            self.discard(check);
        }
    }

    fn define_admission(&mut self, value: Expr) {
        match value.ty.clone() {
            Type::List(_) => self.each("item", value, Self::admit),
            Type::Set(_) | Type::Map(..) => {
                let keys = self.keys(value.clone());
                self.each("key", keys, |this, key| {
                    this.admit(key.clone());
                    if let Type::Map(_, item) = value.ty.clone() {
                        let item = this.helper("map_value", *item, [value, key]);
                        this.admit(item);
                    }
                });
            }
            ty => (0..self.variant_count(&ty)).for_each(|variant| {
                let (test, parts) = (self.is_variant(&value, variant), self.all_parts(&value, variant));
                self.when(test, |this| {
                    parts.iter().for_each(|part| this.admit(part.clone()));
                    let rebuilt = this.construct(&ty, variant, parts);
                    this.discard(rebuilt);
                });
            }),
        }
    }
}
