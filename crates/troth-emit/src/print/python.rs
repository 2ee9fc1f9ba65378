//! Python 3.9, for `mypy --strict`.

use std::sync::LazyLock;

use troth_sema::program::Literal;

use super::writer::{Level, Printed, Writer, atom, float, number};
use super::{Layout, Page, Syntax, annotated, commas, field_types, indented, lines, paragraphs, text};
use crate::code::{Declaration, Expr, Field, Form, Kind, Type, Unit, VariableId};
use crate::dialect::{Case, Dialect, Key, Operators, Regex};
use crate::support::Library;

/// The keywords, and the names that annotations use.
macro_rules! reserved {
    () => {
        "False None True and as assert async await break class continue def del elif else except finally for from global \
        if import in is lambda nonlocal not or pass raise return try while with yield self bool bytes datetime dict \
        float int list set str tuple"
    };
}

pub static DIALECT: Dialect = Dialect {
    title: "Python",
    file: |module| format!("{module}.py"),
    syntax: &Python,
    library: || &LIBRARY,
    short_forms: &[
        ("and_bits", "$0 & $1"),
        ("or_bits", "$0 | $1"),
        ("xor_bits", "$0 ^ $1"),
        ("show_int", "str($0)"),
        ("int_to_float", "float($0)"),
        ("int_to_decimal", "Decimal($0)"),
        ("decimal_to_float", "float($0)"),
        ("read_float", "float($0)"),
        ("precise_text", "format($0, \".40e\")"),
        ("fixed_text", "format($0, \".28f\")"),
        ("text_len", "len($0)"),
        ("text_chars", "list($0)"),
        ("text_contains", "$1 in $0"),
        ("text_starts_with", "$0.startswith($1)"),
        ("text_ends_with", "$0.endswith($1)"),
        ("join_texts", "$1.join($0)"),
        ("encode_text", "$0.encode()"),
        ("bytes_len", "len($0)"),
        ("bytes_to_list", "list($0)"),
        ("join_bytes", "$0 + $1"),
        ("list_len", "len($0)"),
        ("list_push", "$0.append($1)"),
        ("list_extend", "$0.extend($1)"),
        ("copy_list", "list($0)"),
        ("join_lists", "$0 + $1"),
        ("reverse_list", "$0[::-1]"),
        ("set_len", "len($0)"),
        ("set_has", "$1 in $0"),
        ("set_add", "$0.add($1)"),
        ("set_remove", "$0.discard($1)"),
        ("set_items", "list($0)"),
        ("copy_set", "set($0)"),
        ("map_len", "len($0)"),
        ("map_has", "$1 in $0"),
        ("map_set", "$0[$1] = $2"),
        ("map_keys", "list($0)"),
        ("copy_map", "dict($0)"),
        ("date_of", "datetime.date.fromisoformat($0)"),
        ("show_date", "$0.isoformat()"),
        ("uuid_of", "UUID($0)"),
        ("show_uuid", "str($0)"),
        ("duration_of", "datetime.timedelta(microseconds=$0)"),
    ],
    reserved: concat!(reserved!(), " abs any chr format isinstance len object ord range round sorted zip"),
    reserved_fields: &[reserved!()],
    public: Case::Snake,
    private: Case::Hidden,
    variable: Case::Snake,
    field: Case::Snake,
    constant: Case::Shout,
    variant: Some(Case::Shout),
    spells_variants: false,
    has_class: false,
    has_conditional: true,
    has_duration: true,
    operators,
    keys: &[Key::Bytes, Key::Option],
    regex: Regex { escape: text::fixed_escape, counts_utf16: false, start: r"\A", end: r"\Z", has_lookaround: true },
};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::parse(include_str!("../../support/python/support.py"), "", |line| {
        let (_, name) = line.split_once("import ")?;
        Some(if name == "annotations" { "" } else { name })
    })
});

fn operators(unit: &Unit, ty: &Type) -> Operators {
    match ty {
        // Inside a list, whether NaN equals NaN depends on which object it is.
        _ if unit.holds(ty, |part| *part == Type::Float) => Operators::None,
        Type::Option(_) | Type::List(_) | Type::Set(_) | Type::Map(..) | Type::Declared(_) => Operators::Equality,
        _ => Operators::Order,
    }
}

struct Python;

fn class(heading: String, doc: String, members: String) -> String {
    let body = paragraphs([doc.trim_end().into(), members], "\n\n");
    format!("{heading}:\n{}", indented(if body.trim().is_empty() { "pass" } else { &body }, "    "))
}

fn dataclass(page: &Page, name: &str, doc: String, fields: &[Field]) -> String {
    let field = |field: &Field| format!("{}\n{}", annotated(&field.name, &page.ty(&field.ty)), page.doc(&field.doc));
    class(
        format!("@dataclass(frozen=True)\nclass {name}"),
        doc,
        fields.iter().map(field).collect::<String>().trim_end().into(),
    )
}

impl Syntax for Python {
    fn layout(&self) -> Layout {
        Layout { indent: "    ", end: "", has_braces: false, wraps_conditions: false, comment: "#" }
    }

    fn file(&self, page: &Page) -> String {
        let pieces = page.pieces();
        let (future, imports) = pieces.imports.split_first().expect("annotations are always imported");
        // A spec may test for what an earlier rule has ruled out.
        let banner = format!("{}\n# mypy: disable-error-code=\"comparison-overlap\"", page.banner());
        let head = paragraphs([banner, future.to_string(), imports.join("\n"), lines(pieces.constants)], "\n\n");
        paragraphs([head.trim_end().into()].into_iter().chain(pieces.model).chain(pieces.support), "\n\n\n")
    }

    fn ty(&self, page: &Page, ty: &Type) -> String {
        match ty {
            Type::Unit => "None".into(),
            Type::Bool => "bool".into(),
            Type::Int => "int".into(),
            Type::Decimal => "Decimal".into(),
            Type::Float => "float".into(),
            Type::String => "str".into(),
            Type::Bytes => "bytes".into(),
            Type::Date => "datetime.date".into(),
            Type::Instant => "datetime.datetime".into(),
            Type::Duration => "datetime.timedelta".into(),
            Type::Uuid => "UUID".into(),
            Type::Option(item) => format!("Optional[{}]", page.ty(item)),
            Type::List(item) => format!("list[{}]", page.ty(item)),
            Type::Set(item) => format!("set[{}]", page.ty(item)),
            Type::Map(key, value) => format!("dict[{}, {}]", page.ty(key), page.ty(value)),
            Type::Declared(_) => {
                let declared = page.declared(ty);
                let parts = || page.types(field_types(&declared.variants[0].fields));
                match &declared.form {
                    Form::Tuple => format!("tuple[{}]", parts()),
                    Form::Function(result) => format!("Callable[[{}], {}]", parts(), page.ty(result)),
                    _ => declared.name.clone(),
                }
            }
        }
    }

    fn declaration(&self, page: &Page, Declaration { name, doc, form, variants, .. }: &Declaration) -> Option<String> {
        let doc = page.doc(doc);
        match form {
            Form::Tuple | Form::Function(_) => None,
            Form::Record | Form::Boxed => Some(dataclass(page, name, doc, &variants[0].fields)),
            Form::Enum => {
                let spelt = |spelling| text::quoted(spelling, false, text::fixed_escape);
                let members = variants.iter().map(|variant| format!("{} = {}", variant.name, spelt(&variant.spelling)));
                Some(class(format!("class {name}(Enum)"), doc, lines(members)))
            }
            Form::Union => {
                let union =
                    format!("{name} = Union[{}]\n{doc}", commas(variants.iter().map(|variant| variant.name.clone())));
                let classes =
                    variants.iter().map(|variant| dataclass(page, &variant.name, String::new(), &variant.fields));
                Some(paragraphs(classes.chain([union]), "\n\n\n").trim_end().into())
            }
        }
    }

    fn doc(&self, words: &str) -> String {
        let escaped = words.lines().map(|line| text::quoted(line, false, text::fixed_escape));
        format!("\"\"\"{}\"\"\"\n", lines(escaped.map(|line| line[1..line.len() - 1].to_owned())))
    }

    fn signature(&self, w: &Writer) -> String {
        let function = w.function;
        format!(
            "def {}({}) -> {}",
            function.name,
            w.parameters(&function.parameters, annotated),
            w.page.ty(&function.result)
        )
    }

    fn constant(&self, w: &Writer, value: &Expr) -> String {
        format!("{}: Final[{}] = {}", w.function.name, w.page.ty(&value.ty), w.expr(value))
    }

    fn expr(&self, w: &Writer, expr: &Expr) -> Option<Printed> {
        let page = w.page;
        match (&expr.kind, &expr.ty) {
            (Kind::Literal(Literal::Unit), _) | (Kind::Construct(0, _), Type::Option(_)) => atom("None".into()),
            (Kind::Literal(Literal::Bool(truth)), _) => atom(if *truth { "True" } else { "False" }.into()),
            (Kind::Literal(Literal::Int(whole)), _) => number(whole, ""),
            (Kind::Literal(Literal::Decimal(exact)), _) => atom(format!("Decimal(\"{exact}\")")),
            (Kind::Literal(Literal::Float(real)), _) => float(*real, "math.inf", "math.nan"),
            (Kind::Lambda(parameters, body), _) => Some((
                format!("{}: {}", format!("lambda {}", w.names(parameters)).trim_end(), w.expr(body)),
                Level::Loose,
            )),
            (Kind::Not(operand), _) => Some((format!("not {}", w.operand(operand, Level::Sum)), Level::Negation)),
            (Kind::Binary(op, both), _) => Some(w.binary(*op, op.symbol(), both)),
            (Kind::Conditional(three), _) => {
                let [condition, then] = [&three[0], &three[1]].map(|part| w.operand(part, Level::Or));
                Some((format!("{then} if {condition} else {}", w.expr(&three[2])), Level::Loose))
            }
            (Kind::Collection(items), ty) => {
                let is_mixed = |ty: &Type| matches!(ty, Type::Option(_)) || page.unit.form(ty) == Some(&Form::Union);
                atom(match items[..] {
                    [] => format!("{}()", page.ty(ty)),
                    _ if page.unit.holds(ty, is_mixed) => format!("{}([{}])", page.ty(ty), w.all(items)),
                    _ => format!("[{}]", w.all(items)),
                })
            }
            (Kind::Construct(_, held), Type::Option(_)) => Some(w.print(&held[0])),
            (Kind::Construct(variant, fields), ty) => atom(match page.declared(ty).form {
                Form::Tuple => format!("({})", w.all(fields)),
                Form::Enum => format!("{}.{}", page.ty(ty), page.constructor(ty, *variant)),
                _ => format!("{}({})", page.constructor(ty, *variant), w.all(fields)),
            }),
            (Kind::Is(of, variant), _) => match of.ty {
                Type::Option(_) => Some((
                    format!("{} {}", w.operand(of, Level::Sum), ["is None", "is not None"][*variant]),
                    Level::Comparison,
                )),
                _ => atom(format!("isinstance({}, {})", w.expr(of), page.constructor(&of.ty, *variant))),
            },
            (Kind::Field(of, ..), _) if matches!(of.ty, Type::Option(_)) => Some(w.print(of)),
            (Kind::Field(of, _, index), _) if page.unit.form(&of.ty) == Some(&Form::Tuple) => {
                atom(format!("{}[{index}]", w.operand(of, Level::Atom)))
            }
            _ => None,
        }
    }

    fn declare(&self, w: &Writer, id: VariableId, value: Option<&Expr>) -> String {
        let value = value.map(|value| match (&value.kind, &value.ty) {
            (Kind::Collection(items), Type::List(_)) => format!(" = [{}]", w.all(items)),
            (Kind::Collection(_), Type::Set(_)) => " = set()".into(),
            (Kind::Collection(_), _) => " = {}".into(),
            _ => format!(" = {}", w.expr(value)),
        });
        annotated(w.name(id), &w.type_of(id)) + &value.unwrap_or_default()
    }

    fn for_each(&self, w: &Writer, item: VariableId, list: &Expr) -> String {
        format!("for {} in {}", w.name(item), w.expr(list))
    }

    fn count(&self, w: &Writer, item: VariableId, [low, high]: [&Expr; 2], inclusive: bool) -> String {
        format!(
            "for {} in range({}, {}{})",
            w.name(item),
            w.expr(low),
            w.expr(high),
            if inclusive { " + 1" } else { "" }
        )
    }

    /// A later turn of a loop would change what it captured, so there it takes those values as defaults.
    fn closure(&self, w: &Writer, name: VariableId, parameters: &[VariableId], captures: &[VariableId]) -> String {
        let result = w.page.result_of(&w.variable(name).ty);
        let pinned =
            w.parameters(if w.is_in_loop { captures } else { &[] }, |name, ty| format!("{name}: {ty} = {name}"));
        let all = commas([w.parameters(parameters, annotated), pinned].into_iter().filter(|part| !part.is_empty()));
        format!("def {}({all}) -> {}", w.name(name), w.page.ty(result))
    }

    fn throw(&self, exception: &str, message: String) -> String {
        format!("raise {exception}({message})")
    }

    fn repeat(&self, condition: Option<String>) -> String {
        format!("while {}", condition.as_deref().unwrap_or("True"))
    }
}
