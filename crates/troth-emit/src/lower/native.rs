//! The built-ins that the VM has in Rust, as calls of support functions.

use troth_library::Native;
use troth_sema::program::{self as sema, Literal};

use super::Lowerer;
use super::derived::Derived;
use crate::code::{Expr, Kind, Statement, Type};
use crate::dialect::Operators;
use crate::obstacles::written_text;
use crate::regex;

impl<'p> Lowerer<'p> {
    pub(super) fn native(&mut self, native: Native, arguments: &'p [sema::Expr], ty: Type) -> Option<Expr> {
        use Native::*;
        if native.changes_receiver() {
            return self.changing_native(native, arguments, ty);
        }
        if native == Matches {
            let pattern =
                written_text(self.program(), &arguments[1]).map(|text| regex::translate(&text, &self.dialect.regex));
            let pattern = pattern.and_then(Result::ok).expect("any other pattern is an obstacle");
            let text = self.value(&arguments[0])?;
            return Some(self.helper("matches_pattern", ty, [text, Expr::text(pattern)]));
        }
        let mut given = self.operands(arguments)?;
        match (native, &given[0].kind) {
            (IntToDecimal, &Kind::Literal(Literal::Int(whole))) => {
                return Some(Kind::Literal(Literal::Decimal(whole.into())).of(ty));
            }
            (ToSet | ToMap, Kind::Collection(items)) if items.is_empty() => {
                return Some(Kind::Collection(Vec::new()).of(ty));
            }
            (ToSet | ToMap, _) => return Some(self.derived(Derived::Collect, ty.clone(), ty, given)),
            (SetToList | Keys, _) => return Some(self.sorted_keys(given.remove(0))),
            (Values, _) => return Some(self.derived(Derived::Values, given[0].ty.clone(), ty, given)),
            (ListContains | Sorted | Distinct, _) => given.push(self.comparer(given[0].ty.item())),
            (SetContains | MapContains, _) => given = self.keyed(given.remove(0), given.remove(0)).into(),
            _ => {}
        }
        let Some(error) = error_of(native) else { return Some(self.helper(helper_for(native), ty, given)) };
        let found = self.helper(helper_for(native), self.option_for(&ty), given);
        Some(self.derived(Derived::OrError, ty.clone(), ty, vec![found, Expr::text(error)]))
    }

    /// The option of what a result holds when it is `Ok`.
    pub(super) fn option_for(&self, result: &Type) -> Type {
        Type::Option(self.unit.variants(result)[0].fields[0].ty.clone().into())
    }

    fn changing_native(&mut self, native: Native, arguments: &'p [sema::Expr], ty: Type) -> Option<Expr> {
        let place = self.place(&arguments[0])?;
        let mut given = self.in_order(&arguments[1..], Self::value)?;
        Some(self.change(&place, |this, receiver| {
            let ty = if receiver.ty == Type::Bytes { Type::Bytes } else { ty };
            match receiver.ty {
                Type::Set(_) | Type::Map(..) => given = this.keyed(receiver, given.remove(0)).into(),
                _ => given.insert(0, receiver),
            }
            this.helper(helper_for(native), ty, given)
        }))
    }

    /// A set or map, and the key to look up in it. Where the target cannot tell equal keys, that is the one it holds.
    pub(super) fn keyed(&mut self, collection: Expr, key: Expr) -> [Expr; 2] {
        if self.operators(&key.ty) >= Operators::Equality {
            return [collection, key];
        }
        let (collection, readable) = match collection.kind {
            Kind::Changed(owner) => (collection, self.read(owner)),
            _ => {
                let collection = self.reusable("keyed", collection);
                (collection.clone(), collection)
            }
        };
        let (keys, comparer) = (self.keys(readable), self.comparer(&key.ty));
        [collection, self.helper("stored_key", key.ty.clone(), [keys, key, comparer])]
    }

    /// Of a set or map, in no order.
    pub(super) fn keys(&mut self, collection: Expr) -> Expr {
        match collection.ty.clone() {
            Type::Map(key, _) => self.helper("map_keys", key.list(), [collection]),
            set => self.helper("set_items", set.item().clone().list(), [collection]),
        }
    }

    pub(super) fn sorted_keys(&mut self, collection: Expr) -> Expr {
        let keys = self.keys(collection);
        let comparer = self.comparer(keys.ty.item());
        self.helper("sort_list", keys.ty.clone(), [keys, comparer])
    }

    /// The body of the function that makes a set of items, or a map of pairs.
    pub(super) fn collect(&mut self, items: Expr, ty: Type) {
        let made = self.owner("collected", Kind::Collection(Vec::new()).of(ty.clone()));
        self.each("item", items, |this, item| match ty {
            Type::Map(..) => {
                let [map, key] = this.keyed(this.changed(made), this.part(&item, 0, 0));
                this.run_helper("map_set", [map, key, this.part(&item, 0, 1)]);
            }
            _ => {
                let arguments = this.keyed(this.changed(made), item);
                this.run_helper("set_add", arguments);
            }
        });
        self.push(Statement::Return(Some(self.read(made))));
    }
}

/// For one that gives a `Result`, the error. Its support function gives an `Option`.
fn error_of(native: Native) -> Option<&'static str> {
    Some(match native {
        Native::ParseInt => "not an integer",
        Native::ParseDecimal => "not a decimal",
        Native::ParseFloat => "not a float",
        Native::ParseUuid => "not a UUID",
        Native::ParseDate => "not a date",
        Native::ParseInstant => "not an instant",
        Native::BytesToText => "not UTF-8",
        _ => return None,
    })
}

fn helper_for(native: Native) -> &'static str {
    use Native::*;
    match native {
        IntToDecimal => "int_to_decimal",
        FloatToDecimal => "float_to_decimal",
        IntToFloat => "int_to_float",
        DecimalToFloat => "decimal_to_float",
        DecimalToInt => "decimal_to_int",
        FloatToInt => "float_to_int",
        Places => "decimal_places",
        Round => "round_decimal",
        RoundEven => "round_decimal_even",
        Floor => "floor_decimal",
        FloatFloor => "floor_float",
        Sqrt => "sqrt_float",
        FloatPow => "pow_float",
        Exp => "exp_float",
        Ln => "ln_float",
        Sin => "sin_float",
        Cos => "cos_float",
        BitAnd => "and_bits",
        BitOr => "or_bits",
        BitXor => "xor_bits",
        ShiftLeft => "shift_bits_left",
        ShiftRight => "shift_bits_right",
        WrappingAdd => "add_wrapping",
        WrappingSub => "subtract_wrapping",
        WrappingMul => "multiply_wrapping",
        TextLen => "text_len",
        Chars => "text_chars",
        CodePoints => "code_points",
        FromCodePoint => "from_code_point",
        TextSlice => "slice_text",
        TextContains => "text_contains",
        StartsWith => "text_starts_with",
        EndsWith => "text_ends_with",
        TextIndexOf => "find_text",
        Split => "split_text",
        Join => "join_texts",
        TrimStart => "trim_text_start",
        TrimEnd => "trim_text_end",
        Replace => "replace_text",
        ToLower => "lower_text",
        ToUpper => "upper_text",
        ParseInt => "read_int",
        ParseDecimal => "read_decimal",
        ParseFloat => "read_finite_float",
        ParseUuid => "read_uuid",
        BytesLen => "bytes_len",
        TextToBytes => "encode_text",
        ListToBytes => "list_to_bytes",
        BytesToList => "bytes_to_list",
        BytesToText => "decode_text",
        BytesSlice => "slice_bytes",
        BytesPush => "with_last_byte",
        ListLen => "list_len",
        ListContains => "list_contains",
        ListPush => "list_push",
        ListInsert => "list_insert",
        ListRemove => "list_remove",
        ListSlice => "slice_list",
        Sorted => "sort_list",
        Reversed => "reverse_list",
        Distinct => "distinct_items",
        SetLen => "set_len",
        SetContains => "set_has",
        SetInsert => "set_add",
        SetRemove => "set_remove",
        MapLen => "map_len",
        MapContains => "map_has",
        MapRemove => "map_remove",
        ParseDate => "read_date",
        ParseInstant => "read_instant",
        EpochDay => "epoch_day",
        FromEpochDay => "from_epoch_day",
        EpochMicroseconds => "epoch_microseconds",
        FromEpochMicroseconds => "from_epoch_microseconds",
        Microseconds => "duration_of",
        ToMicroseconds => "duration_length",
        Matches | ToSet | SetToList | ToMap | Keys | Values => unreachable!("{native:?} is lowered by itself"),
    }
}
