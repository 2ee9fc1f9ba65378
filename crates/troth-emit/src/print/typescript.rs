//! TypeScript for ES2020, under `strict`.
//!
//! The checker refuses a test whose answer it can foresee, and a spec may well hold one. So variants are tested through
//! a function, and a value that it may know too much about is widened with `as`.

use std::sync::LazyLock;

use troth_sema::program::{BinaryOp, Literal};

use super::writer::{Level, Printed, Writer, at_least, atom, float, number};
use super::{Layout, Page, Syntax, annotated, commas, field_types, indented, lines, paragraphs, text};
use crate::code::{Declaration, Expr, Field, Form, Kind, Type, VariableId};
use crate::dialect::{Case, Dialect, Key, Operators, Regex};
use crate::support::Library;

pub static DIALECT: Dialect = Dialect {
    title: "TypeScript",
    file: |module| format!("{module}.ts"),
    syntax: &TypeScript,
    library: || &LIBRARY,
    short_forms: &[
        ("and_bits", "$0 & $1"),
        ("or_bits", "$0 | $1"),
        ("xor_bits", "$0 ^ $1"),
        ("add_wrapping", "BigInt.asIntN(64, $0 + $1)"),
        ("subtract_wrapping", "BigInt.asIntN(64, $0 - $1)"),
        ("multiply_wrapping", "BigInt.asIntN(64, $0 * $1)"),
        ("show_int", "String($0)"),
        ("int_to_float", "Number($0)"),
        ("int_to_decimal", "new Decimal(String($0))"),
        ("decimal_places", "BigInt($0.places)"),
        ("show_decimal", "String($0)"),
        ("divide_floats", "$0 / $1"),
        ("remainder_floats", "$0 % $1"),
        ("floor_float", "Math.floor($0)"),
        ("sqrt_float", "Math.sqrt($0)"),
        ("exp_float", "Math.exp($0)"),
        ("ln_float", "Math.log($0)"),
        ("sin_float", "Math.sin($0)"),
        ("cos_float", "Math.cos($0)"),
        ("read_float", "Number($0)"),
        ("precise_text", "$0.toExponential(40)"),
        ("fixed_text", "$0.toFixed(28)"),
        ("text_len", "BigInt(Array.from($0).length)"),
        ("text_chars", "Array.from($0)"),
        ("text_contains", "$0.includes($1)"),
        ("text_starts_with", "$0.startsWith($1)"),
        ("text_ends_with", "$0.endsWith($1)"),
        ("join_texts", "$0.join($1)"),
        ("matches_pattern", "new RegExp($1, \"u\").test($0)"),
        ("bytes_len", "BigInt($0.length)"),
        ("list_len", "BigInt($0.length)"),
        ("list_push", "$0.push($1)"),
        ("copy_list", "$0.slice()"),
        ("join_lists", "$0.concat($1)"),
        ("reverse_list", "$0.slice().reverse()"),
        ("set_len", "BigInt($0.size)"),
        ("set_has", "$0.has($1)"),
        ("set_add", "$0.add($1)"),
        ("set_remove", "$0.delete($1)"),
        ("set_items", "Array.from($0)"),
        ("copy_set", "new Set($0)"),
        ("map_len", "BigInt($0.size)"),
        ("map_has", "$0.has($1)"),
        ("map_set", "$0.set($1, $2)"),
        ("map_remove", "$0.delete($1)"),
        ("map_keys", "Array.from($0.keys())"),
        ("copy_map", "new Map($0)"),
        ("uuid_of", "$0.toLowerCase()"),
        ("show_uuid", "$0.toLowerCase()"),
    ],
    // A module that exports `then` is taken for a promise.
    reserved: "arguments as await break case catch class const continue debugger default delete do else enum eval export \
        exports extends false finally for function if implements import in instanceof interface let module new null of \
        package private protected public require return static super switch then this throw true try typeof undefined var \
        void while with yield Array BigInt Map Math Number Object Promise RegExp Set String Uint8Array",
    reserved_fields: &[],
    public: Case::Camel,
    private: Case::Camel,
    variable: Case::Camel,
    field: Case::Camel,
    constant: Case::Shout,
    variant: Some(Case::Pascal),
    spells_variants: true,
    has_class: false,
    has_conditional: true,
    has_duration: false,
    operators: |_, ty| if matches!(ty, Type::Date | Type::Duration) { Operators::Order } else { Operators::None },
    keys: &[Key::Bytes, Key::Collection, Key::Option],
    regex: Regex { escape, counts_utf16: false, start: "^", end: "$", has_lookaround: true },
};

static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| Library::parse(include_str!("../../support/typescript/support.ts"), "", |_| None));

struct TypeScript;

fn escape(code: u32) -> String {
    format!("\\u{{{code:X}}}")
}

fn quoted(words: &str) -> String {
    text::quoted(words, false, escape)
}

fn result(page: &Page, ty: &Type) -> String {
    if *ty == Type::Unit { "void".into() } else { page.ty(ty) }
}

fn interface(page: &Page, name: &str, tag: Option<String>, fields: &[Field]) -> String {
    let field = |field: &Field| format!("{}readonly {}: {};", page.doc(&field.doc), field.name, page.ty(&field.ty));
    let members = tag.map(|tag| format!("readonly kind: {tag};")).into_iter().chain(fields.iter().map(field));
    format!("export interface {name} {{\n{}\n}}", indented(&lines(members), "  "))
}

fn cast(w: &Writer, printed: Printed, ty: &Type) -> Printed {
    (format!("{} as {}", at_least(printed, Level::Prefix), w.page.ty(ty)), Level::Loose)
}

/// One side of a test of equality.
fn widened(w: &Writer, side: &Expr) -> String {
    let mut root = side;
    while let Kind::Field(of, ..) = &root.kind {
        root = of;
    }
    let printed = w.print(side);
    let may_be_narrowed = match &root.kind {
        Kind::Variable(id) => {
            let is_as_given = w.function.parameters.contains(id) && !w.variable(*id).is_reassigned;
            let is_first = w.compared.borrow_mut().insert(printed.0.clone());
            !is_first || side.ty == Type::Bool || (w.page.unit.form(&side.ty).is_some() && !is_as_given)
        }
        Kind::Reference(_) | Kind::Conditional(_) | Kind::Not(_) | Kind::Binary(BinaryOp::And | BinaryOp::Or, _) => {
            true
        }
        _ => false,
    };
    at_least(if may_be_narrowed { cast(w, printed, &side.ty) } else { printed }, Level::Sum)
}

impl Syntax for TypeScript {
    fn layout(&self) -> Layout {
        Layout { indent: "  ", end: ";", has_braces: true, wraps_conditions: true, comment: "//" }
    }

    /// The constants come last, since one may need the class `Decimal`.
    fn file(&self, page: &Page) -> String {
        let pieces = page.pieces();
        paragraphs(
            [page.banner()].into_iter().chain(pieces.model).chain(pieces.support).chain(pieces.constants),
            "\n\n",
        )
    }

    fn ty(&self, page: &Page, ty: &Type) -> String {
        let closed = |ty: &Type| {
            let is_open = matches!(ty, Type::Option(_)) || matches!(page.unit.form(ty), Some(Form::Function(_)));
            if is_open { format!("({})", page.ty(ty)) } else { page.ty(ty) }
        };
        match ty {
            Type::Unit => "null".into(),
            Type::Bool => "boolean".into(),
            Type::Int | Type::Duration => "bigint".into(),
            Type::Decimal => "Decimal".into(),
            Type::Float => "number".into(),
            Type::String | Type::Date | Type::Instant | Type::Uuid => "string".into(),
            Type::Bytes => "Uint8Array".into(),
            Type::Option(item) => format!("{} | undefined", closed(item)),
            Type::List(item) => format!("{}[]", closed(item)),
            Type::Set(item) => format!("Set<{}>", page.ty(item)),
            Type::Map(key, value) => format!("Map<{}, {}>", page.ty(key), page.ty(value)),
            Type::Declared(_) => {
                let Declaration { name, form, variants, .. } = page.declared(ty);
                match form {
                    Form::Tuple => format!("[{}]", page.types(field_types(&variants[0].fields))),
                    Form::Function(gives) => {
                        let parameters =
                            variants[0].fields.iter().map(|field| annotated(&field.name, &page.ty(&field.ty)));
                        format!("({}) => {}", commas(parameters), result(page, gives))
                    }
                    _ => name.clone(),
                }
            }
        }
    }

    fn declaration(&self, page: &Page, Declaration { name, doc, form, variants, .. }: &Declaration) -> Option<String> {
        let union = |members: Vec<String>| format!("export type {name} = {};", members.join(" | "));
        let declared = match form {
            Form::Tuple | Form::Function(_) => return None,
            Form::Record | Form::Boxed => interface(page, name, None, &variants[0].fields),
            Form::Enum => union(variants.iter().map(|variant| quoted(&variant.spelling)).collect()),
            Form::Union => {
                let members = variants
                    .iter()
                    .map(|variant| interface(page, &variant.name, Some(quoted(&variant.spelling)), &variant.fields));
                let whole = union(variants.iter().map(|variant| variant.name.clone()).collect());
                [whole].into_iter().chain(members).collect::<Vec<_>>().join("\n\n")
            }
        };
        Some(page.doc(doc) + &declared)
    }

    fn doc(&self, words: &str) -> String {
        text::block_comment(words, |letter| (letter == '@').then(|| "\\@".into()))
    }

    fn signature(&self, w: &Writer) -> String {
        let (function, export) = (w.function, if w.function.is_public { "export " } else { "" });
        format!(
            "{export}function {}({}): {}",
            function.name,
            w.parameters(&function.parameters, annotated),
            result(w.page, &function.result)
        )
    }

    fn constant(&self, w: &Writer, value: &Expr) -> String {
        format!("export const {}: {} = {};", w.function.name, w.page.ty(&value.ty), w.expr(value))
    }

    fn expr(&self, w: &Writer, expr: &Expr) -> Option<Printed> {
        let page = w.page;
        match (&expr.kind, &expr.ty) {
            (Kind::Literal(Literal::Unit), _) => atom("null".into()),
            (Kind::Literal(Literal::Int(whole)), _) => number(whole, "n"),
            (Kind::Literal(Literal::Decimal(exact)), _) => atom(format!("new Decimal(\"{exact}\")")),
            (Kind::Literal(Literal::Float(real)), _) => float(*real, "Number.POSITIVE_INFINITY", "Number.NaN"),
            (Kind::Literal(Literal::String(words)), _) => atom(quoted(words)),
            (Kind::Lambda(parameters, body), _) => {
                let body = w.expr(body);
                let body = if body.starts_with('{') { format!("({body})") } else { body };
                Some((format!("({}) => {body}", w.names(parameters)), Level::Loose))
            }
            (Kind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), both), _) => {
                let symbol = if *op == BinaryOp::Equal { "===" } else { "!==" };
                Some((format!("{} {symbol} {}", widened(w, &both[0]), widened(w, &both[1])), Level::Comparison))
            }
            (Kind::Collection(items), Type::List(item)) => {
                let list = (format!("[{}]", w.all(items)), Level::Atom);
                let is_evident = !items.is_empty()
                    && !page.unit.holds(item, |ty| matches!(ty, Type::Declared(_) | Type::Option(_) | Type::Bool));
                Some(if is_evident { list } else { cast(w, list, &expr.ty) })
            }
            (Kind::Collection(_), ty) => atom(format!("new {}()", page.ty(ty))),
            (Kind::Construct(_, held), Type::Option(_)) => {
                held.first().map_or(atom("undefined".into()), |held| Some(w.print(held)))
            }
            (Kind::Construct(variant, values), ty) => {
                let (form, variant) = (&page.declared(ty).form, &page.declared(ty).variants[*variant]);
                let tag = (*form == Form::Union).then(|| format!("kind: {}", quoted(&variant.spelling)));
                let fields = variant.fields.iter().zip(values).map(|(field, value)| match w.expr(value) {
                    value if value == field.name && !"true false null undefined".contains(&value) => value,
                    value => format!("{}: {value}", field.name),
                });
                atom(match form {
                    Form::Tuple => format!("[{}]", w.all(values)),
                    Form::Enum => quoted(&variant.spelling),
                    _ => format!("{{ {} }}", commas(tag.into_iter().chain(fields))),
                })
            }
            (Kind::Is(of, variant), _) => match of.ty {
                Type::Option(_) => Some((
                    format!("{} {} undefined", w.operand(of, Level::Sum), ["===", "!=="][*variant]),
                    Level::Comparison,
                )),
                _ => atom(format!(
                    "isVariant({}, {})",
                    w.expr(of),
                    quoted(&page.declared(&of.ty).variants[*variant].spelling)
                )),
            },
            (Kind::Field(of, variant, index), ty) => match (&of.ty, page.unit.form(&of.ty)) {
                (Type::Option(_), _) => Some(cast(w, (format!("{}!", w.operand(of, Level::Atom)), Level::Atom), ty)),
                (_, Some(Form::Tuple)) => atom(format!("{}[{index}]", w.operand(of, Level::Atom))),
                (_, Some(Form::Union)) => {
                    let (class, field) = (page.constructor(&of.ty, *variant), w.field_name(of, *variant, *index));
                    atom(format!("({} as {class}).{field}", w.operand(of, Level::Prefix)))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn typed(&self, w: &Writer, value: &Expr) -> Printed {
        if matches!(value.kind, Kind::Construct(..)) { cast(w, w.print(value), &value.ty) } else { w.print(value) }
    }

    fn declare(&self, w: &Writer, id: VariableId, value: Option<&Expr>) -> String {
        let is_union = |ty: &Type| w.page.unit.form(ty) == Some(&Form::Union);
        let value = value.map(|value| match (&value.kind, &value.ty) {
            (Kind::Collection(items), Type::List(_)) => format!("[{}]", w.all(items)),
            (Kind::Field(of, ..), _) if matches!(of.ty, Type::Option(_)) => format!("{}!", w.operand(of, Level::Atom)),
            (_, ty) if is_union(ty) || is_union(ty.item()) => self.typed(w, value).0,
            _ => w.expr(value),
        });
        let (keyword, declared) =
            (if w.variable(id).is_reassigned { "let" } else { "const" }, annotated(w.name(id), &w.type_of(id)));
        format!("{keyword} {declared}{}", value.map(|value| format!(" = {value}")).unwrap_or_default())
    }

    fn for_each(&self, w: &Writer, item: VariableId, list: &Expr) -> String {
        format!("for (const {} of {})", w.name(item), w.expr(list))
    }

    fn count(&self, w: &Writer, item: VariableId, [low, high]: [&Expr; 2], inclusive: bool) -> String {
        let (name, test) = (w.name(item), if inclusive { "<=" } else { "<" });
        format!("for (let {name}: bigint = {}; {name} {test} {}; {name}++)", w.expr(low), w.operand(high, Level::Sum))
    }

    fn closure(&self, w: &Writer, name: VariableId, parameters: &[VariableId], _: &[VariableId]) -> String {
        let gives = w.page.result_of(&w.variable(name).ty);
        format!("const {} = ({}): {} =>", w.name(name), w.parameters(parameters, annotated), result(w.page, gives))
    }
}
