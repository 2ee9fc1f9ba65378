//! Java 17, under `-Xlint:all -Werror`. The file is ASCII, since `javac` reads it in the platform's encoding.

use std::sync::LazyLock;

use troth_sema::program::{BinaryOp, Literal};

use super::writer::{Level, Printed, Writer, atom, float, number};
use super::{Layout, Page, Syntax, commas, indented, paragraphs, text, type_first};
use crate::code::{Callee, Declaration, Expr, Field, Form, Kind, Type, VariableId};
use crate::dialect::{Case, Dialect, Key, Operators, Regex};
use crate::support::Library;

/// The keywords, and the methods of `Object`.
const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends false final finally float for goto if implements import instanceof int interface long native new null \
    package private protected public return short static strictfp super switch synchronized this throw throws transient \
    true try var void volatile while yield clone equals finalize getClass hashCode notify notifyAll toString wait \
    Boolean Double Long Runnable Void";

pub static DIALECT: Dialect = Dialect {
    title: "Java",
    file: |module| format!("{}.java", Case::Pascal.apply(module)),
    syntax: &Java,
    library: || &LIBRARY,
    short_forms: &[
        ("and_bits", "$0 & $1"),
        ("or_bits", "$0 | $1"),
        ("xor_bits", "$0 ^ $1"),
        ("add_wrapping", "$0 + $1"),
        ("subtract_wrapping", "$0 - $1"),
        ("multiply_wrapping", "$0 * $1"),
        ("show_int", "Long.toString($0)"),
        ("int_to_decimal", "BigDecimal.valueOf($0)"),
        ("show_decimal", "$0.stripTrailingZeros().toPlainString()"),
        ("floor_float", "Math.floor($0)"),
        ("sqrt_float", "Math.sqrt($0)"),
        ("exp_float", "Math.exp($0)"),
        ("ln_float", "Math.log($0)"),
        ("sin_float", "Math.sin($0)"),
        ("cos_float", "Math.cos($0)"),
        ("read_float", "Double.parseDouble($0)"),
        ("precise_text", "new BigDecimal($0).toString()"),
        ("text_contains", "$0.contains($1)"),
        ("text_starts_with", "$0.startsWith($1)"),
        ("text_ends_with", "$0.endsWith($1)"),
        ("join_texts", "String.join($1, $0)"),
        ("encode_text", "$0.getBytes(StandardCharsets.UTF_8)"),
        ("bytes_len", "(long) $0.length"),
        ("list_len", "(long) $0.size()"),
        ("list_push", "$0.add($1)"),
        ("list_extend", "$0.addAll($1)"),
        ("copy_list", "new ArrayList<>($0)"),
        ("set_len", "(long) $0.size()"),
        ("set_has", "$0.contains($1)"),
        ("set_add", "$0.add($1)"),
        ("set_remove", "$0.remove($1)"),
        ("set_items", "new ArrayList<>($0)"),
        ("copy_set", "new HashSet<>($0)"),
        ("map_len", "(long) $0.size()"),
        ("map_has", "$0.containsKey($1)"),
        ("map_set", "$0.put($1, $2)"),
        ("map_remove", "$0.remove($1)"),
        ("map_keys", "new ArrayList<>($0.keySet())"),
        ("copy_map", "new HashMap<>($0)"),
        ("date_of", "LocalDate.parse($0)"),
        ("show_date", "$0.toString()"),
        ("epoch_day", "$0.toEpochDay()"),
        ("instant_of", "Instant.parse($0)"),
        ("uuid_of", "UUID.fromString($0)"),
        ("show_uuid", "$0.toString()"),
        ("duration_of", "Duration.of($0, ChronoUnit.MICROS)"),
    ],
    reserved: RESERVED,
    reserved_fields: &[RESERVED],
    public: Case::Camel,
    private: Case::Camel,
    variable: Case::Camel,
    field: Case::Camel,
    constant: Case::Shout,
    variant: Some(Case::Shout),
    spells_variants: false,
    has_class: true,
    has_conditional: true,
    has_duration: true,
    operators: |_, ty| if is_exact_object(ty) { Operators::Equality } else { Operators::None },
    keys: &[Key::Bytes, Key::Collection, Key::Option],
    regex: Regex { escape: text::braced_escape, counts_utf16: false, start: r"\A", end: r"\z", has_lookaround: true },
};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::parse(include_str!("../../support/java/Support.java"), "    ", |line| {
        line.strip_prefix("import ")?.strip_suffix(';')?.rsplit('.').next()
    })
});

struct Java;

/// Whether `equals` means what Troth's `==` does.
fn is_exact_object(ty: &Type) -> bool {
    matches!(ty, Type::String | Type::Date | Type::Instant | Type::Duration | Type::Uuid)
}

/// Whether it may be a `Long` where a `long` is meant. Between two of those, `==` compares references.
fn is_boxed(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Call(Callee::Support(name), _) => ["list_item", "list_remove", "map_value"].contains(name),
        Kind::Field(of, ..) => !matches!(of.ty, Type::Declared(_)),
        Kind::Conditional(three) => is_boxed(&three[1]) && is_boxed(&three[2]),
        _ => false,
    }
}

fn escape(code: u32) -> String {
    let mut units = [0; 2];
    char::from_u32(code)
        .unwrap_or_default()
        .encode_utf16(&mut units)
        .iter()
        .map(|unit| format!("\\u{unit:04X}"))
        .collect()
}

fn boxed(page: &Page, ty: &Type) -> String {
    match ty {
        Type::Bool => "Boolean".into(),
        Type::Int => "Long".into(),
        Type::Float => "Double".into(),
        _ => page.ty(ty),
    }
}

fn result(page: &Page, ty: &Type) -> String {
    if *ty == Type::Unit { "void".into() } else { page.ty(ty) }
}

fn components(page: &Page, fields: &[Field]) -> String {
    let each = fields.iter().map(|field| page.doc(&field.doc) + &type_first(&field.name, &page.ty(&field.ty)));
    if fields.iter().all(|field| field.doc.is_none()) {
        return commas(each);
    }
    format!("\n{}", indented(&each.collect::<Vec<_>>().join(",\n"), "        "))
}

fn is_runnable(declared: &Declaration) -> bool {
    declared.form == Form::Function(Type::Unit) && declared.variants[0].fields.is_empty()
}

/// The type argument of a factory, where its values would suggest a narrower one.
fn witness(page: &Page, item: &Type) -> Option<String> {
    page.unit.holds(item, |ty| page.unit.form(ty) == Some(&Form::Union)).then(|| format!("<{}>", boxed(page, item)))
}

impl Syntax for Java {
    fn layout(&self) -> Layout {
        Layout { indent: "    ", end: ";", has_braces: true, wraps_conditions: true, comment: "//" }
    }

    fn file(&self, page: &Page) -> String {
        let (pieces, class) = (page.pieces(), page.class);
        let head = paragraphs([page.banner(), format!("package {};", page.package), pieces.imports.join("\n")], "\n\n");
        page.class(format!("{head}\npublic final class {class} {{\n    private {class}() {{}}\n"), pieces)
    }

    fn ty(&self, page: &Page, ty: &Type) -> String {
        match ty {
            Type::Unit => "Void".into(),
            Type::Bool => "boolean".into(),
            Type::Int => "long".into(),
            Type::Decimal => "BigDecimal".into(),
            Type::Float => "double".into(),
            Type::String => "String".into(),
            Type::Bytes => "byte[]".into(),
            Type::Date => "LocalDate".into(),
            Type::Instant => "Instant".into(),
            Type::Duration => "Duration".into(),
            Type::Uuid => "UUID".into(),
            Type::Option(item) => format!("Optional<{}>", boxed(page, item)),
            Type::List(item) => format!("List<{}>", boxed(page, item)),
            Type::Set(item) => format!("Set<{}>", boxed(page, item)),
            Type::Map(key, value) => format!("Map<{}, {}>", boxed(page, key), boxed(page, value)),
            Type::Declared(_) if is_runnable(page.declared(ty)) => "Runnable".into(),
            Type::Declared(_) => page.declared(ty).name.clone(),
        }
    }

    fn declaration(&self, page: &Page, declaration: &Declaration) -> Option<String> {
        let Declaration { name, doc, form, variants, .. } = declaration;
        let declared = match form {
            _ if is_runnable(declaration) => return None,
            Form::Function(gives) => {
                let method = format!("{} apply({});", result(page, gives), components(page, &variants[0].fields));
                format!("@FunctionalInterface\npublic interface {name} {{\n    {method}\n}}")
            }
            Form::Record | Form::Boxed | Form::Tuple => {
                format!("public record {name}({}) {{}}", components(page, &variants[0].fields))
            }
            Form::Enum => {
                format!("public enum {name} {{ {} }}", commas(variants.iter().map(|variant| variant.name.clone())))
            }
            Form::Union => variants.iter().fold(format!("public sealed interface {name} {{}}"), |before, variant| {
                format!(
                    "{before}\n\npublic record {}({}) implements {name} {{}}",
                    variant.name,
                    components(page, &variant.fields)
                )
            }),
        };
        Some(page.doc(doc) + &declared)
    }

    fn doc(&self, words: &str) -> String {
        text::block_comment(words, text::entity)
    }

    fn signature(&self, w: &Writer) -> String {
        let (function, access) = (w.function, if w.function.is_public { "public" } else { "private" });
        format!(
            "{access} static {} {}({})",
            result(w.page, &function.result),
            function.name,
            w.parameters(&function.parameters, type_first)
        )
    }

    fn constant(&self, w: &Writer, value: &Expr) -> String {
        format!("public static final {} {} = {};", w.page.ty(&value.ty), w.function.name, w.expr(value))
    }

    fn expr(&self, w: &Writer, expr: &Expr) -> Option<Printed> {
        let (page, receiver) = (w.page, |of: &Expr| w.operand(of, Level::Atom));
        match (&expr.kind, &expr.ty) {
            (Kind::Literal(Literal::Unit), _) => Some(("(Void) null".into(), Level::Prefix)),
            (Kind::Literal(Literal::Int(whole)), _) => number(whole, "L"),
            (Kind::Literal(Literal::Decimal(exact)), _) => atom(format!("new BigDecimal(\"{exact}\")")),
            (Kind::Literal(Literal::Float(real)), _) => float(*real, "Double.POSITIVE_INFINITY", "Double.NaN"),
            (Kind::Literal(Literal::String(words)), _) => atom(text::quoted(words, true, escape)),
            (Kind::Reference(callee), Type::Unit) => atom(format!("{}::{}", page.class, w.callee(*callee))),
            (Kind::Apply(all), _) => {
                let method = if is_runnable(page.declared(&all[0].ty)) { "run" } else { "apply" };
                atom(format!("{}.{method}({})", receiver(&all[0]), w.all(&all[1..])))
            }
            (Kind::Lambda(parameters, body), _) => {
                Some((format!("({}) -> {}", w.names(parameters), w.expr(body)), Level::Loose))
            }
            (Kind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), both), _) => {
                let ([left, right], is_equal) = (&**both, *op == BinaryOp::Equal);
                if is_exact_object(&left.ty) {
                    let call = format!("{}.equals({})", receiver(left), w.expr(right));
                    return if is_equal { atom(call) } else { Some((format!("!{call}"), Level::Prefix)) };
                }
                (matches!(left.ty, Type::Bool | Type::Int | Type::Float) && is_boxed(left) && is_boxed(right)).then(
                    || {
                        let (test, level) = w.binary(*op, if is_equal { "==" } else { "!=" }, both);
                        (format!("({}) {test}", page.ty(&left.ty)), level)
                    },
                )
            }
            (Kind::Collection(items), ty) => atom(match (ty, witness(page, ty.item())) {
                (Type::List(_), _) if items.is_empty() => format!("new Array{}()", page.ty(ty)),
                (Type::List(_), Some(witness)) => format!("{}.{witness}listOf({})", page.class, w.all(items)),
                (Type::List(_), None) => format!("listOf({})", w.all(items)),
                _ => format!("new Hash{}()", page.ty(ty)),
            }),
            (Kind::Construct(0, _), Type::Option(item)) => atom(format!("Optional.<{}>empty()", boxed(page, item))),
            (Kind::Construct(_, held), Type::Option(item)) => {
                atom(format!("Optional.{}of({})", witness(page, item).unwrap_or_default(), w.all(held)))
            }
            (Kind::Construct(variant, fields), ty) => atom(match page.declared(ty).form {
                Form::Enum => format!("{}.{}", page.ty(ty), page.constructor(ty, *variant)),
                _ => format!("new {}({})", page.constructor(ty, *variant), w.all(fields)),
            }),
            (Kind::Is(of, variant), _) => match of.ty {
                Type::Option(_) => atom(format!("{}.{}()", receiver(of), ["isEmpty", "isPresent"][*variant])),
                _ => Some((
                    format!("{} instanceof {}", receiver(of), page.constructor(&of.ty, *variant)),
                    Level::Comparison,
                )),
            },
            (Kind::Field(of, variant, index), _) => atom(match (&of.ty, page.unit.form(&of.ty)) {
                (Type::Option(_), _) => format!("{}.get()", receiver(of)),
                (Type::List(_), _) => format!("{}.get({index})", receiver(of)),
                (_, Some(Form::Union)) => {
                    format!(
                        "(({}) {}).{}()",
                        page.constructor(&of.ty, *variant),
                        receiver(of),
                        w.field_name(of, *variant, *index)
                    )
                }
                _ => format!("{}.{}()", receiver(of), w.field_name(of, 0, *index)),
            }),
            _ => None,
        }
    }

    fn for_each(&self, w: &Writer, item: VariableId, list: &Expr) -> String {
        format!("for ({} : {})", w.parameters(&[item], type_first), w.expr(list))
    }

    fn closure(&self, w: &Writer, name: VariableId, parameters: &[VariableId], _: &[VariableId]) -> String {
        format!("{} = ({}) ->", w.parameters(&[name], type_first), w.names(parameters))
    }
}
