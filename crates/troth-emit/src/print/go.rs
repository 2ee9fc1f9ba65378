//! Go 1.22. A fault is a panic.

use std::sync::LazyLock;

use troth_sema::program::{BinaryOp, Literal};

use super::writer::{Level, Printed, Writer, atom, float, number};
use super::{Layout, Page, Syntax, commas, field_types, indented, lines, paragraphs, text};
use crate::code::{Callee, Declaration, Expr, Field, Form, Kind, Type, VariableId};
use crate::dialect::{Case, Dialect, Key, Operators, Regex};
use crate::support::Library;

pub static DIALECT: Dialect = Dialect {
    title: "Go",
    file: |module| format!("{}/{module}.go", package(module)),
    syntax: &Go,
    library: || &LIBRARY,
    short_forms: &[
        ("and_bits", "$0 & $1"),
        ("or_bits", "$0 | $1"),
        ("xor_bits", "$0 ^ $1"),
        ("show_int", "strconv.FormatInt($0, 10)"),
        ("show_decimal", "$0.String()"),
        ("remainder_floats", "math.Mod($0, $1)"),
        ("floor_float", "math.Floor($0)"),
        ("sqrt_float", "math.Sqrt($0)"),
        ("sin_float", "math.Sin($0)"),
        ("cos_float", "math.Cos($0)"),
        ("precise_text", "strconv.FormatFloat($0, 'e', 40, 64)"),
        ("fixed_text", "strconv.FormatFloat($0, 'f', 28, 64)"),
        ("text_len", "int64(utf8.RuneCountInString($0))"),
        ("text_chars", "strings.Split($0, \"\")"),
        ("text_contains", "strings.Contains($0, $1)"),
        ("text_starts_with", "strings.HasPrefix($0, $1)"),
        ("text_ends_with", "strings.HasSuffix($0, $1)"),
        ("join_texts", "strings.Join($0, $1)"),
        ("encode_text", "[]byte($0)"),
        ("bytes_len", "int64(len($0))"),
        ("join_bytes", "slices.Concat($0, $1)"),
        ("list_len", "int64(len($0))"),
        ("list_push", "$0 = append($0, $1)"),
        ("list_extend", "$0 = append($0, $1...)"),
        ("copy_list", "slices.Clone($0)"),
        ("join_lists", "slices.Concat($0, $1)"),
        ("set_len", "int64(len($0))"),
        ("set_remove", "delete($0, $1)"),
        ("copy_set", "maps.Clone($0)"),
        ("map_len", "int64(len($0))"),
        ("map_remove", "delete($0, $1)"),
        ("copy_map", "maps.Clone($0)"),
        ("show_date", "$0.Format(time.DateOnly)"),
        ("uuid_of", "strings.ToLower($0)"),
        ("show_uuid", "strings.ToLower($0)"),
    ],
    reserved: "break case chan const continue default defer else fallthrough for func go goto if import interface map \
        package range return select struct switch type var any append bool byte comparable delete error false float64 \
        init int int64 len main make new nil panic recover rune string true uint64",
    reserved_fields: &[],
    public: Case::Pascal,
    private: Case::Camel,
    variable: Case::Camel,
    field: Case::Pascal,
    constant: Case::Pascal,
    variant: None,
    spells_variants: false,
    has_class: false,
    has_conditional: false,
    has_duration: false,
    operators: |_, ty| if matches!(ty, Type::String | Type::Duration) { Operators::Order } else { Operators::None },
    keys: &[Key::Option],
    regex: Regex { escape: text::braced_escape, counts_utf16: false, start: r"\A", end: r"\z", has_lookaround: false },
};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::parse(include_str!("../../support/go/support.go"), "", |line| {
        line.strip_prefix("\t\"")?.strip_suffix('"')?.rsplit('/').next()
    })
});

struct Go;

fn package(module: &str) -> String {
    module.replace('_', "")
}

fn parameter(name: &str, ty: &str) -> String {
    format!("{name} {ty}")
}

fn result(page: &Page, ty: &Type) -> String {
    if *ty == Type::Unit { String::new() } else { format!(" {}", page.ty(ty)) }
}

/// A function literal up to its body.
fn literal(w: &Writer, ty: &Type, parameters: &[VariableId]) -> String {
    format!("func({}){}", w.parameters(parameters, parameter), result(w.page, w.page.result_of(ty)))
}

/// Names in one column, and what follows them in another.
fn columns(rows: Vec<(String, &str, String)>) -> String {
    let width = rows.iter().map(|(_, name, _)| name.len()).max().unwrap_or_default();
    indented(&lines(rows.iter().map(|(doc, name, rest)| format!("{doc}{name:width$} {rest}"))), "\t")
}

fn structure(page: &Page, name: &str, fields: &[Field]) -> String {
    let rows = fields.iter().map(|field| (page.doc(&field.doc), &*field.name, page.ty(&field.ty)));
    if fields.is_empty() {
        format!("type {name} struct{{}}")
    } else {
        format!("type {name} struct {{\n{}\n}}", columns(rows.collect()))
    }
}

impl Syntax for Go {
    fn layout(&self) -> Layout {
        Layout { indent: "\t", end: "", has_braces: true, wraps_conditions: false, comment: "//" }
    }

    fn file(&self, page: &Page) -> String {
        let pieces = page.pieces();
        let imports = (!pieces.imports.is_empty()).then(|| format!("import (\n{}\n)", pieces.imports.join("\n")));
        let head = [page.banner(), format!("package {}", package(page.module))].into_iter().chain(imports);
        paragraphs(head.chain(pieces.constants).chain(pieces.model).chain(pieces.support), "\n\n")
    }

    fn ty(&self, page: &Page, ty: &Type) -> String {
        match ty {
            Type::Unit => "struct{}".into(),
            Type::Bool => "bool".into(),
            Type::Int => "int64".into(),
            Type::Decimal => "Decimal".into(),
            Type::Float => "float64".into(),
            Type::String | Type::Uuid => "string".into(),
            Type::Bytes => "[]byte".into(),
            Type::Date | Type::Instant => "time.Time".into(),
            Type::Duration => "Microseconds".into(),
            Type::Option(item) => format!("*{}", page.ty(item)),
            Type::List(item) => format!("[]{}", page.ty(item)),
            Type::Set(item) => format!("map[{}]struct{{}}", page.ty(item)),
            Type::Map(key, value) => format!("map[{}]{}", page.ty(key), page.ty(value)),
            Type::Declared(_) => match page.declared(ty) {
                Declaration { form: Form::Function(gives), variants, .. } => {
                    format!("func({}){}", page.types(field_types(&variants[0].fields)), result(page, gives))
                }
                declared => declared.name.clone(),
            },
        }
    }

    fn declaration(&self, page: &Page, Declaration { name, doc, form, variants, .. }: &Declaration) -> Option<String> {
        let declared = match form {
            Form::Function(_) => return None,
            Form::Record | Form::Boxed | Form::Tuple => structure(page, name, &variants[0].fields),
            Form::Enum => {
                let value = |spelling| format!("{name} = {}", text::quoted(spelling, false, text::fixed_escape));
                let rows = variants.iter().map(|variant| (String::new(), &*variant.name, value(&variant.spelling)));
                format!("type {name} string\n\nconst (\n{}\n)", columns(rows.collect()))
            }
            Form::Union => variants.iter().fold(format!("type {name} interface{{ is{name}() }}"), |before, variant| {
                format!(
                    "{before}\n\n{}\n\nfunc ({}) is{name}() {{}}",
                    structure(page, &variant.name, &variant.fields),
                    variant.name
                )
            }),
        };
        Some(page.doc(doc) + &declared)
    }

    /// A line that began with `+build` would be a directive.
    fn doc(&self, words: &str) -> String {
        text::comment(words, "//", |_| None).replace("+build", "+ build")
    }

    fn signature(&self, w: &Writer) -> String {
        let function = w.function;
        format!(
            "func {}({}){}",
            function.name,
            w.parameters(&function.parameters, parameter),
            result(w.page, &function.result)
        )
    }

    /// Go would work on a constant float with more than a float's precision.
    fn constant(&self, w: &Writer, value: &Expr) -> String {
        let keyword = if matches!(value.ty, Type::Decimal | Type::Float) { "var" } else { "const" };
        format!("{keyword} {} {} = {}", w.function.name, w.page.ty(&value.ty), w.expr(value))
    }

    fn expr(&self, w: &Writer, expr: &Expr) -> Option<Printed> {
        let page = w.page;
        match (&expr.kind, &expr.ty) {
            (Kind::Literal(Literal::Unit), _) => atom("struct{}{}".into()),
            (Kind::Literal(Literal::Int(whole)), _) => number(whole, ""),
            (Kind::Literal(Literal::Decimal(exact)), _) => atom(format!("MustDecimal(\"{exact}\")")),
            (Kind::Literal(Literal::Float(real)), _) if real.to_bits() == (-0f64).to_bits() => {
                atom("math.Copysign(0, -1)".into())
            }
            (Kind::Literal(Literal::Float(real)), _) => float(*real, "math.Inf(1)", "math.NaN()"),
            (Kind::Changed(id), _) => Some((format!("&{}", w.name(*id)), Level::Prefix)),
            (Kind::Lambda(parameters, body), ty) => {
                let keyword = if page.declared(ty).form == Form::Function(Type::Unit) { "" } else { "return " };
                atom(format!("{} {{ {keyword}{} }}", literal(w, ty, parameters), w.expr(body)))
            }
            // The conversion keeps a product from being fused with a sum.
            (Kind::Binary(BinaryOp::Multiply, both), _) => {
                atom(format!("float64({})", w.binary(BinaryOp::Multiply, "*", both).0))
            }
            (Kind::Collection(items), ty) => atom(format!("{}{{{}}}", page.ty(ty), w.all(items))),
            (Kind::Construct(0, _), Type::Option(_)) => atom("nil".into()),
            (Kind::Construct(_, held), Type::Option(item)) => {
                atom(format!("pointerTo[{}]({})", page.ty(item), w.all(held)))
            }
            (Kind::Construct(variant, values), ty) => {
                let fields = page.declared(ty).variants[*variant].fields.iter().zip(values);
                let (name, fields) = (
                    page.constructor(ty, *variant),
                    fields.map(|(field, value)| format!("{}: {}", field.name, w.expr(value))),
                );
                atom(if page.declared(ty).form == Form::Enum {
                    name.into()
                } else {
                    format!("{name}{{{}}}", commas(fields))
                })
            }
            (Kind::Is(of, variant), _) => match of.ty {
                Type::Option(_) => {
                    Some((format!("{} {} nil", w.operand(of, Level::Sum), ["==", "!="][*variant]), Level::Comparison))
                }
                _ => atom(format!("isVariant[{}]({})", page.constructor(&of.ty, *variant), w.expr(of))),
            },
            (Kind::Field(of, variant, index), _) => match (&of.ty, page.unit.form(&of.ty)) {
                (Type::Option(_), _) => Some((format!("*{}", w.operand(of, Level::Prefix)), Level::Prefix)),
                (_, Some(Form::Union)) => {
                    let (class, field) = (page.constructor(&of.ty, *variant), w.field_name(of, *variant, *index));
                    atom(format!("{}.({class}).{field}", w.operand(of, Level::Atom)))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn typed(&self, w: &Writer, value: &Expr) -> Printed {
        let is_variant = matches!(value.kind, Kind::Construct(..)) && w.page.unit.form(&value.ty) == Some(&Form::Union);
        if is_variant { (format!("{}({})", w.page.ty(&value.ty), w.expr(value)), Level::Atom) } else { w.print(value) }
    }

    fn declare(&self, w: &Writer, id: VariableId, value: Option<&Expr>) -> String {
        let declared = format!("var {}", w.parameters(&[id], parameter));
        let Some(value) = value else { return declared };
        match (&value.kind, &value.ty) {
            (Kind::Construct(0, _), Type::Option(_)) => declared,
            (Kind::Literal(_) | Kind::Call(Callee::Inline(_), _), Type::Int) => {
                format!("{declared} = {}", w.expr(value))
            }
            _ => format!("{} := {}", w.name(id), self.typed(w, value).0),
        }
    }

    fn for_each(&self, w: &Writer, item: VariableId, list: &Expr) -> String {
        let names = if w.variable(item).is_read { format!("_, {} := ", w.name(item)) } else { String::new() };
        format!("for {names}range {}", w.expr(list))
    }

    fn count(&self, w: &Writer, item: VariableId, bounds: [&Expr; 2], inclusive: bool) -> String {
        let is_untyped = matches!(bounds[0].kind, Kind::Literal(_) | Kind::Call(Callee::Inline(_), _));
        let start =
            if is_untyped { format!(":= int64({})", w.expr(bounds[0])) } else { format!(":= {}", w.expr(bounds[0])) };
        format!("for {}", w.counting(item, start, bounds, inclusive))
    }

    fn closure(&self, w: &Writer, name: VariableId, parameters: &[VariableId], _: &[VariableId]) -> String {
        format!("{} := {}", w.name(name), literal(w, &w.variable(name).ty, parameters))
    }

    fn throw(&self, exception: &str, message: String) -> String {
        format!("panic({exception}({message}))")
    }

    fn repeat(&self, condition: Option<String>) -> String {
        condition.map_or_else(|| "for".into(), |condition| format!("for {condition}"))
    }
}
