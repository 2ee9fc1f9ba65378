//! The built-ins that depend on their arguments' types, or that Troth has. The rest are in the prelude.

use troth_syntax::Span;
use troth_syntax::tree::{Expr, ExprKind, Name, Statement};

use super::Nano;
use crate::kit::{Parsed, Reader, Ty, Value, unsupported};

/// How the names of the built-ins start that reach outside the program.
const OUTSIDE: &str = "file_ dir_ path_ fs_ tmp_dir mktemp getcwd chdir system exit getenv setenv process_ bstr_ \
    coro_ scheduler_ thread_id_ block_ grid_dim_ global_id_ gpu_ null_opaque";

const SYNONYMS: [(&str, &str); 22] = [
    ("array_get", "at"),
    ("array_map", "map"),
    ("array_filter", "filter"),
    ("array_fold", "fold"),
    ("reduce", "fold"),
    ("array_length", "len"),
    ("array_sort", "sorted"),
    ("array_reverse", "reversed"),
    ("array_contains", "contains"),
    ("map_size", "len"),
    ("map_length", "len"),
    ("map_has", "contains"),
    ("map_set", "map_put"),
    ("map_delete", "map_remove"),
    ("map_keys", "keys"),
    ("map_values", "values"),
    ("str_contains", "contains"),
    ("str_starts_with", "starts_with"),
    ("str_ends_with", "ends_with"),
    ("str_join", "join"),
    ("log", "ln"),
    ("cast_string", "to_string"),
];

/// NanoLang has these under the same names.
const SHARED: [&str; 13] =
    ["abs", "min", "max", "sqrt", "pow", "floor", "ceil", "round", "sin", "cos", "exp", "map", "filter"];

impl<'a> Reader<'a, Nano<'a>> {
    /// `(array_push a x)` where its value is dropped, or goes back into `a`.
    pub(super) fn push_in_place(&mut self) -> Parsed<Value<'a>> {
        let (start, name, arguments) = (self.bump().span, self.word()?, self.operands(")")?);
        match arguments[..] {
            [_, _] => self.push(&arguments, self.since(start)),
            _ => Err(self.misfit(name)),
        }
    }

    fn push(&mut self, arguments: &[Value<'a>], span: Span) -> Parsed<Value<'a>> {
        let pushed = self.library("push", arguments, span);
        self.change_argument(arguments, 0, None, span).map(|()| Value { ty: Ty::UNIT, ..pushed })
    }

    fn misfit(&self, name: Name) -> troth_syntax::Diagnostic {
        troth_syntax::Diagnostic::error(
            "type-mismatch",
            name.span,
            format!("`{}` does not take these arguments", name.text),
        )
    }

    /// What a built-in is called here. Each `list_T_push` and the like is that of arrays.
    fn usual_name(&self, name: &'a str) -> &'a str {
        let listed = name.strip_prefix("list_").or(name.strip_prefix("List_")).filter(|_| self.find(name).is_none());
        let name = match listed.and_then(|rest| rest.split_once('_')).map(|(_, operation)| operation) {
            Some("new" | "with_capacity") => return "[]",
            Some("remove") => "array_remove_at",
            Some(operation) => self.build.text(format!("array_{operation}")),
            None if name.starts_with("hashmap_") && self.find(name).is_none() => &name["hash".len()..],
            None => name,
        };
        SYNONYMS.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, ours)| ours)
    }

    /// `None` if there is no such built-in.
    pub(super) fn built_in(
        &mut self,
        name: Name<'a>,
        arguments: &[Value<'a>],
        span: Span,
    ) -> Parsed<Option<Value<'a>>> {
        let (build, usual) = (self.build, self.usual_name(name.text));
        let kind = arguments.first().map(|first| self.base(first.ty));
        Ok(Some(match (usual, arguments) {
            ("print" | "println", &[shown]) => self.printed(shown, span),
            ("assert", &[condition]) => Value::new(build.assert(condition.expr, None, span), Ty::UNIT),
            ("range", &[from, to]) => self.range(from, to, span),
            ("at", &[items, index]) => {
                self.sharing(Value::new(build.index(items.expr, index.expr, span), items.ty.argument(0)), items.shares)
            }
            ("array_push", &[items, item]) => {
                let mut statements = Vec::new();
                let place = Value { expr: self.place(items, &mut statements), ..items };
                self.change_argument(arguments, 0, None, span)?;
                statements.push(Statement::Expr(build.method(self.reserve("push"), &[place.expr, item.expr], span)));
                let ty = self.join(items.ty, self.built("List", &[item.ty]));
                Value {
                    expr: build.preceded(&statements, Expr { span, ..place.expr }),
                    ty,
                    shares: items.shares | item.shares,
                }
            }
            ("[]", _) => self.list(&[], span),
            ("map_new", []) => {
                Value::new(Expr { kind: ExprKind::Map(&[]), span }, self.built("Map", &[Ty::UNKNOWN; 2]))
            }
            ("array_free" | "map_free", [_]) => Value::new(build.block(&[], span), Ty::UNIT),
            ("map_get", &[map, _]) => {
                let found = self.library("get", arguments, span);
                match self.base(map.ty.argument(1)) {
                    ty @ Ty::INT => self.library("unwrap_or", &[found, Value::new(build.whole(0, span), ty)], span),
                    ty @ Ty::STRING => {
                        self.library("unwrap_or", &[found, Value::new(build.string("", span), ty)], span)
                    }
                    _ => {
                        let value = self.library("unwrap", &[found], span);
                        self.sharing(value, map.shares)
                    }
                }
            }
            ("to_string" | "int_to_string" | "bool_to_string", &[value]) => match self.shown(value)? {
                text if text.ty == Ty::STRING => text,
                other => self.library("to_string", &[other], span),
            },
            ("cast_int", &[value]) if kind == Some(Ty::INT) => Value { ty: Ty::INT, ..value },
            ("cast_int", _) if kind == Some(Ty::FLOAT) => self.library("to_int", arguments, span),
            ("cast_float", _) if kind == Some(Ty::INT) => self.library("to_float", arguments, span),
            ("cast_float", &[value]) if kind == Some(Ty::FLOAT) => value,
            ("cast_bool", &[value]) if kind == Some(Ty::BOOL) => value,
            ("cast_int" | "cast_float" | "cast_bool", &[value]) => {
                let from = [(Ty::INT, "int"), (Ty::FLOAT, "float"), (Ty::BOOL, "bool"), (Ty::STRING, "string")];
                let from = from.iter().find(|(ty, _)| kind == Some(*ty)).map_or("", |(_, name)| name);
                let helper = self.find_helper(&format!("{usual}_of_{from}")).ok_or_else(|| self.misfit(name))?;
                self.call(helper, &[value], span)?
            }
            ("sqrt" | "pow" | "floor" | "ceil" | "round" | "sin" | "cos" | "exp" | "ln", _) if name.text != "ln" => {
                let float = |&it: &Value<'a>| {
                    if self.base(it.ty) == Ty::INT { self.library("to_float", &[it], it.span()) } else { it }
                };
                let floats: Vec<_> = arguments.iter().map(float).collect();
                self.library(usual, &floats, span)
            }
            _ if usual != name.text
                && let Some(helper) = self.find_helper(usual) =>
            {
                self.call_function(helper, arguments, span)?
            }
            _ if SHARED.contains(&name.text)
                || usual != name.text && self.library_signature(usual, arguments).is_some() =>
            {
                let result = self.library(usual, arguments, span);
                if usual == "fold" { self.composed(result, arguments) } else { self.derived(result, arguments) }
            }
            _ if self.find(name.text).is_none() && OUTSIDE.split(' ').any(|start| name.text.starts_with(start)) => {
                return Err(unsupported(name.span, format_args!("`{}`, which is outside the pure core,", name.text)));
            }
            _ => return Ok(None),
        }))
    }

    /// The value as something that Troth turns into the same text.
    pub(super) fn shown(&mut self, value: Value<'a>) -> Parsed<Value<'a>> {
        match self.base(value.ty) {
            Ty::FLOAT => self.prelude("float_to_string", &[value], value.span()),
            Ty::INT | Ty::BOOL | Ty::STRING => Ok(value),
            _ => Err(unsupported(value.span(), "turning anything but a number, `bool` or string into text")),
        }
    }
}
