//! Methods, and the functions that every file has.

use troth_syntax::tree::{Expr, ExprKind, Name, Operator};
use troth_syntax::{Diagnostic, Span};

use super::Mvl;
use super::check::FUZZ_INPUT;
use crate::kit::{Head, Parsed, Reader, SymbolId, Ty, Value};

/// The methods that Troth's library has with the same meaning, on each type for which the prelude has none.
const SHARED: &str = "abs all and_then any bit_and bit_not bit_or bit_xor ceil chars chunks contains contains_key \
    difference ends_with filter first flatten floor fold get group_by insert intersection is_empty is_err is_finite \
    is_nan is_none is_ok is_some join keys last len map map_err map_values matches max min pow push remove \
    round shift_left shift_right sqrt starts_with take_while to_float to_int to_list to_lower to_string to_upper \
    trim union unwrap unwrap_err unwrap_or values windows wrapping_add wrapping_mul wrapping_sub";

const RENAMED: [(&str, &str); 6] = [
    ("reverse", "reversed"),
    ("rev", "reversed"),
    ("sort", "sorted"),
    ("skip_while", "drop_while"),
    ("char_at", "get"),
    ("find", "index_of"),
];

impl<'a> Reader<'a, Mvl<'a>> {
    /// The name of the type, and of each that it is an alias of.
    fn type_names(&self, ty: Ty<'a>) -> Vec<(&'a str, Option<SymbolId>)> {
        let name = |ty: Ty<'a>| match ty.head {
            Head::Built(name) => Some((name, None)),
            Head::Declared(id) => Some((self.symbol(id).name.text, Some(id))),
            _ => None,
        };
        self.unfolded(ty).filter_map(name).collect()
    }

    pub(super) fn declared_method(&self, receiver: Ty<'a>, name: &str) -> Option<SymbolId> {
        self.type_names(receiver).into_iter().find_map(|(owner, declared)| {
            let key = format!("{owner}::{name}");
            let beside_type = || self.find_in(self.symbol(declared?).module, &key);
            self.find(&key).or_else(beside_type).or_else(|| self.find_anywhere(&key).filter(|_| declared.is_some()))
        })
    }

    /// The first argument is the receiver.
    pub(super) fn method(&mut self, name: Name<'a>, arguments: &[Value<'a>], span: Span) -> Parsed<Value<'a>> {
        let receiver = arguments[0];
        if receiver.ty == FUZZ_INPUT {
            return self.drawn(name, &arguments[1..], span);
        }
        if let Some(declared) = self.declared_method(receiver.ty, name.text) {
            self.require_usable(declared, name.span)?;
            return self.call(declared, arguments, span);
        }
        let field = self.field(receiver, name, receiver.span().to(name.span));
        if self.base(field.ty).head == Head::Function {
            return Ok(self.apply(field, &arguments[1..], span));
        }
        let owners = self.type_names(receiver.ty);
        let helper = |(owner, _): &(&str, _)| self.find_helper(&format!("{}_{}", owner.to_lowercase(), name.text));
        if let Some(helper) = owners.iter().find_map(helper) {
            return self.call(helper, arguments, span);
        }
        let renamed = RENAMED.iter().find(|(theirs, _)| *theirs == name.text).map(|(_, ours)| *ours);
        let shared = renamed.or_else(|| SHARED.split(' ').find(|shared| *shared == name.text));
        // The prelude may have another meaning for a type that is not known.
        let is_known = self.is_outlining || receiver.ty != Ty::UNKNOWN;
        match (name.text, shared.filter(|&shared| is_known && self.library_signature(shared, arguments).is_some())) {
            ("clone", _) if arguments.len() == 1 => Ok(receiver),
            (_, Some(shared)) => Ok(self.library(shared, arguments, span)),
            _ if !is_known => {
                let mut error =
                    Diagnostic::error("type-needed", receiver.span(), "the type of this value is not known");
                error.help("give it a name and a type with `let` first");
                Err(error)
            }
            _ => {
                let owner = owners.first().map_or("this value".into(), |(owner, _)| format!("`{owner}`"));
                let message = format!("{owner} has no method `{}` that takes these arguments", name.text);
                Err(Diagnostic::error("unknown-name", name.span, message))
            }
        }
    }

    /// `Map::new()` and the like.
    pub(super) fn associated(
        &mut self,
        owner: Name<'a>,
        name: Name<'a>,
        arguments: Option<&[Value<'a>]>,
        span: Span,
    ) -> Parsed<Value<'a>> {
        let helper = self.find_helper(&format!("{}_{}", owner.text.to_lowercase(), name.text));
        match (owner.text, name.text, arguments, helper) {
            ("Option" | "Result", ..) => self.built_in(name, arguments, span),
            ("Box", "new", Some(&[inside]), _) => Ok(inside),
            ("List", "new", Some([]), _) => Ok(self.list(&[], span)),
            ("Set", "new", Some([]), _) => Ok(self.library("to_set", &[self.list(&[], span)], span)),
            ("Map", "new", Some([]), _) => {
                Ok(Value::new(Expr { kind: ExprKind::Map(&[]), span }, self.built("Map", &[Ty::UNKNOWN; 2])))
            }
            (_, _, Some(arguments), Some(helper)) => self.call(helper, arguments, span),
            _ => {
                Err(self
                    .unknown(Name { text: &format!("{}::{}", owner.text, name.text), span: owner.span.to(name.span) }))
            }
        }
    }

    pub(super) fn built_in(
        &mut self,
        name: Name<'a>,
        arguments: Option<&[Value<'a>]>,
        span: Span,
    ) -> Parsed<Value<'a>> {
        let build = self.build;
        let assertion = |condition: Value<'a>| Value::new(build.assert(condition.expr, None, span), Ty::UNIT);
        let method = ["int_", "float_", "byte_", "bool_"].iter().find_map(|kind| name.text.strip_prefix(kind));
        let test = name.text.strip_prefix("assert_").and_then(|what| self.find_helper(&format!("holds_{what}")));
        Ok(match (name.text, arguments) {
            ("None", None) => self.wrapped(name, "Option", &[Ty::UNKNOWN], &[], span),
            ("Some", Some(&[value])) => self.wrapped(name, "Option", &[value.ty], &[value.expr], span),
            ("Ok", Some(&[value])) => self.wrapped(name, "Result", &[value.ty, Ty::UNKNOWN], &[value.expr], span),
            ("Err", Some(&[value])) => self.wrapped(name, "Result", &[Ty::UNKNOWN, value.ty], &[value.expr], span),
            ("assert", Some(&[condition])) => assertion(condition),
            ("assert_eq", Some(&[left, right])) => assertion(self.operated(Operator::Equal, left, right, span)),
            ("assert_ne", Some(&[left, right])) => assertion(self.operated(Operator::NotEqual, left, right, span)),
            (_, Some(arguments)) if let Some(test) = test => assertion(self.call(test, arguments, span)?),
            ("panic", Some(&[message])) => {
                Value::new(build.call(self.reserve("fail"), &[message.expr], span), Ty::NEVER)
            }
            ("print" | "println" | "eprint" | "eprintln", Some(&[text])) => self.printed(text, span),
            ("consume", Some(&[value])) => value,
            ("old", Some(&[value])) if !self.locals.iter().any(|local| local.is_variable) => value,
            ("old", Some(_)) => {
                return Err(crate::kit::unsupported(span, "`old` in a function with a `ref` parameter"));
            }
            ("range", Some(bounds @ [_, _])) => self.range(bounds[0], bounds[1], span),
            ("len" | "abs" | "min" | "max" | "is_zero", Some(arguments @ [_, ..])) => {
                self.method(name, arguments, span)?
            }
            (_, Some(arguments @ [_, ..])) if let Some(text) = method => {
                self.method(Name { text, ..name }, arguments, span)?
            }
            _ => return Err(self.unknown(name)),
        })
    }

    /// A variant of `Option` or `Result`.
    fn wrapped(
        &mut self,
        name: Name<'a>,
        owner: &'a str,
        types: &[Ty<'a>],
        values: &[Expr<'a>],
        span: Span,
    ) -> Value<'a> {
        let expr = match values {
            _ if self.state.hides_variants => self.build.variant(self.reserve(owner), name, values, span),
            [] => self.build.name(name.text, span),
            _ => self.build.call(name.text, values, span),
        };
        Value::new(expr, self.built(owner, types))
    }
}
