//! C# 12, with nullable references and warnings as errors.

use std::sync::LazyLock;

use troth_sema::program::Literal;

use super::writer::{Level, Printed, Writer, atom, float, number};
use super::{Layout, Page, Syntax, commas, field_types, paragraphs, text, type_first};
use crate::code::{Declaration, Expr, Field, Form, Kind, Type, Unit, VariableId};
use crate::dialect::{Case, Dialect, Key, Operators, Regex};
use crate::support::Library;

/// What every record has.
macro_rules! members {
    () => {
        "Clone Deconstruct EqualityContract Equals Finalize GetHashCode GetType MemberwiseClone PrintMembers \
        ReferenceEquals ToString"
    };
}

pub static DIALECT: Dialect = Dialect {
    title: "C#",
    file: |module| format!("{}.cs", Case::Pascal.apply(module)),
    syntax: &CSharp,
    library: || &LIBRARY,
    short_forms: &[
        ("and_bits", "$0 & $1"),
        ("xor_bits", "$0 ^ $1"),
        ("add_wrapping", "unchecked($0 + $1)"),
        ("subtract_wrapping", "unchecked($0 - $1)"),
        ("multiply_wrapping", "unchecked($0 * $1)"),
        ("show_int", "$0.ToString(CultureInfo.InvariantCulture)"),
        ("int_to_float", "(double)$0"),
        ("int_to_decimal", "(decimal)$0"),
        ("divide_floats", "$0 / $1"),
        ("remainder_floats", "$0 % $1"),
        ("floor_float", "Math.Floor($0)"),
        ("sqrt_float", "Math.Sqrt($0)"),
        ("exp_float", "Math.Exp($0)"),
        ("ln_float", "Math.Log($0)"),
        ("sin_float", "Math.Sin($0)"),
        ("cos_float", "Math.Cos($0)"),
        ("read_float", "double.Parse($0, CultureInfo.InvariantCulture)"),
        ("precise_text", "$0.ToString(\"E40\", CultureInfo.InvariantCulture)"),
        ("fixed_text", "$0.ToString(\"F28\", CultureInfo.InvariantCulture)"),
        ("text_len", "$0.EnumerateRunes().LongCount()"),
        ("text_contains", "$0.Contains($1, StringComparison.Ordinal)"),
        ("text_starts_with", "$0.StartsWith($1, StringComparison.Ordinal)"),
        ("text_ends_with", "$0.EndsWith($1, StringComparison.Ordinal)"),
        ("join_texts", "string.Join($1, $0)"),
        ("matches_pattern", "Regex.IsMatch($0, $1)"),
        ("encode_text", "Encoding.UTF8.GetBytes($0)"),
        ("bytes_len", "$0.LongLength"),
        ("list_len", "(long)$0.Count"),
        ("list_push", "$0.Add($1)"),
        ("list_extend", "$0.AddRange($1)"),
        ("copy_list", "$0.ToList()"),
        ("join_lists", "$0.Concat($1).ToList()"),
        ("reverse_list", "Enumerable.Reverse($0).ToList()"),
        ("set_len", "(long)$0.Count"),
        ("set_has", "$0.Contains($1)"),
        ("set_add", "$0.Add($1)"),
        ("set_remove", "$0.Remove($1)"),
        ("set_items", "$0.ToList()"),
        ("copy_set", "$0.ToHashSet()"),
        ("map_len", "(long)$0.Count"),
        ("map_has", "$0.ContainsKey($1)"),
        ("map_set", "$0[$1] = $2"),
        ("map_remove", "$0.Remove($1)"),
        ("map_keys", "$0.Keys.ToList()"),
        ("copy_map", "$0.ToDictionary()"),
        ("date_of", "DateOnly.ParseExact($0, \"O\", CultureInfo.InvariantCulture)"),
        ("show_date", "$0.ToString(\"O\", CultureInfo.InvariantCulture)"),
        ("instant_of", "DateTimeOffset.Parse($0, CultureInfo.InvariantCulture)"),
        ("uuid_of", "Guid.Parse($0)"),
        ("show_uuid", "$0.ToString()"),
        ("duration_of", "new Duration($0)"),
        ("duration_length", "$0.Microseconds"),
    ],
    reserved: concat!(
        "abstract as await base bool break byte case catch char checked class const continue decimal default delegate do \
        double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface \
        internal is lock long namespace new null object operator out override params private protected public readonly \
        ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong \
        unchecked unsafe ushort using var virtual void volatile while Encoding Enumerable Guid HashSet Main Regex \
        StringComparison System ValueTuple ",
        members!()
    ),
    reserved_fields: &[members!()],
    public: Case::Pascal,
    private: Case::Pascal,
    variable: Case::Camel,
    field: Case::Pascal,
    constant: Case::Pascal,
    variant: Some(Case::Pascal),
    spells_variants: false,
    has_class: true,
    has_conditional: true,
    has_duration: false,
    operators,
    keys: &[Key::Bytes, Key::Collection],
    regex: Regex { escape: text::fixed_escape, counts_utf16: true, start: r"\A", end: r"\z", has_lookaround: true },
};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::parse(include_str!("../../support/csharp/Support.cs"), "    ", |line| {
        line.starts_with("using ").then_some("")
    })
});

fn operators(_: &Unit, ty: &Type) -> Operators {
    match ty {
        Type::Decimal | Type::Date | Type::Instant => Operators::Order,
        Type::Duration | Type::Uuid => Operators::Equality,
        _ => Operators::None,
    }
}

struct CSharp;

fn is_struct(page: &Page, ty: &Type) -> bool {
    match ty {
        Type::String | Type::Bytes | Type::List(_) | Type::Set(_) | Type::Map(..) => false,
        _ => page.unit.form(ty).is_none_or(|form| matches!(form, Form::Enum | Form::Tuple)),
    }
}

fn markup(words: &str, open: &str, close: &str) -> String {
    let escaped = text::comment(words, "///", |letter| "&<>".contains(letter).then(|| text::entity(letter)).flatten());
    format!("/// {open}{}{close}\n", escaped.trim_start_matches("///").trim())
}

fn record(page: &Page, name: &str, fields: &[Field]) -> String {
    let docs = fields
        .iter()
        .filter_map(|field| Some(markup(field.doc.as_ref()?, &format!("<param name=\"{}\">", field.name), "</param>")));
    let parameters = commas(fields.iter().map(|field| type_first(&field.name, &page.ty(&field.ty))));
    format!("{}public sealed record {name}({parameters})", docs.collect::<String>())
}

impl Syntax for CSharp {
    fn layout(&self) -> Layout {
        Layout { indent: "    ", end: ";", has_braces: true, wraps_conditions: true, comment: "//" }
    }

    fn file(&self, page: &Page) -> String {
        let pieces = page.pieces();
        let settings = "#nullable enable\n// A spec may test a constant, or compare a value with itself.\n#pragma warning disable CS0162, CS1718";
        let namespace: Vec<_> = page.package.split('.').map(|part| Case::Pascal.apply(part)).collect();
        let namespace = format!("namespace {};", namespace.join("."));
        let head = paragraphs([page.banner(), settings.into(), pieces.imports.join("\n"), namespace], "\n\n");
        page.class(format!("{head}\npublic static class {} {{", page.class), pieces)
    }

    fn ty(&self, page: &Page, ty: &Type) -> String {
        match ty {
            Type::Unit => "ValueTuple".into(),
            Type::Bool => "bool".into(),
            Type::Int => "long".into(),
            Type::Decimal => "decimal".into(),
            Type::Float => "double".into(),
            Type::String => "string".into(),
            Type::Bytes => "byte[]".into(),
            Type::Date => "DateOnly".into(),
            Type::Instant => "DateTimeOffset".into(),
            Type::Duration => "Duration".into(),
            Type::Uuid => "Guid".into(),
            Type::Option(item) => format!("{}?", page.ty(item)),
            Type::List(item) => format!("List<{}>", page.ty(item)),
            Type::Set(item) => format!("HashSet<{}>", page.ty(item)),
            Type::Map(key, value) => format!("Dictionary<{}, {}>", page.ty(key), page.ty(value)),
            Type::Declared(_) => {
                let Declaration { name, form, variants, .. } = page.declared(ty);
                let parts = || field_types(&variants[0].fields);
                match form {
                    Form::Tuple => format!("({})", page.types(parts())),
                    Form::Function(Type::Unit) if variants[0].fields.is_empty() => "Action".into(),
                    Form::Function(Type::Unit) => format!("Action<{}>", page.types(parts())),
                    Form::Function(result) => format!("Func<{}>", page.types(parts().chain([result]))),
                    _ => name.clone(),
                }
            }
        }
    }

    fn declaration(&self, page: &Page, Declaration { name, doc, form, variants, .. }: &Declaration) -> Option<String> {
        let declared = match form {
            Form::Tuple | Form::Function(_) => return None,
            Form::Record | Form::Boxed => record(page, name, &variants[0].fields) + ";",
            Form::Enum => {
                format!("public enum {name} {{ {} }}", commas(variants.iter().map(|variant| variant.name.clone())))
            }
            Form::Union => variants.iter().fold(format!("public abstract record {name};"), |before, variant| {
                format!("{before}\n\n{} : {name};", record(page, &variant.name, &variant.fields))
            }),
        };
        Some(page.doc(doc) + &declared)
    }

    fn doc(&self, words: &str) -> String {
        markup(words, "<summary>", "</summary>")
    }

    fn signature(&self, w: &Writer) -> String {
        let (function, access) = (w.function, if w.function.is_public { "public" } else { "private" });
        let result = if function.result == Type::Unit { "void".into() } else { w.page.ty(&function.result) };
        format!("{access} static {result} {}({})", function.name, w.parameters(&function.parameters, type_first))
    }

    fn constant(&self, w: &Writer, value: &Expr) -> String {
        format!("public const {} {} = {};", w.page.ty(&value.ty), w.function.name, w.expr(value))
    }

    fn expr(&self, w: &Writer, expr: &Expr) -> Option<Printed> {
        let (page, receiver) = (w.page, |of: &Expr| w.operand(of, Level::Atom));
        match (&expr.kind, &expr.ty) {
            (Kind::Literal(Literal::Unit), _) => atom("default(ValueTuple)".into()),
            (Kind::Literal(Literal::Int(whole)), _) => number(whole, "L"),
            (Kind::Literal(Literal::Decimal(exact)), _) => number(exact, "m"),
            (Kind::Literal(Literal::Float(real)), _) => float(*real, "double.PositiveInfinity", "double.NaN"),
            (Kind::Lambda(parameters, body), _) => {
                Some((format!("({}) => {}", w.names(parameters), w.expr(body)), Level::Loose))
            }
            (Kind::Collection(items), ty) if items.is_empty() => atom(format!("new {}()", page.ty(ty))),
            (Kind::Collection(items), ty) => atom(format!("new {} {{ {} }}", page.ty(ty), w.all(items))),
            (Kind::Construct(_, held), Type::Option(_)) => {
                held.first().map_or(atom("null".into()), |held| Some(w.print(held)))
            }
            (Kind::Construct(variant, fields), ty) => atom(match page.declared(ty).form {
                Form::Tuple => format!("({})", w.all(fields)),
                Form::Enum => format!("{}.{}", page.ty(ty), page.constructor(ty, *variant)),
                _ => format!("new {}({})", page.constructor(ty, *variant), w.all(fields)),
            }),
            (Kind::Is(of, variant), _) => {
                let pattern = if let Type::Option(_) = of.ty {
                    ["null", "not null"][*variant]
                } else {
                    page.constructor(&of.ty, *variant)
                };
                Some((format!("{} is {pattern}", receiver(of)), Level::Comparison))
            }
            (Kind::Field(of, variant, index), ty) => match (&of.ty, page.unit.form(&of.ty)) {
                (Type::Option(_), _) => {
                    atom(format!("{}!{}", receiver(of), if is_struct(page, ty) { ".Value" } else { "" }))
                }
                (_, Some(Form::Tuple)) => atom(format!("{}.Item{}", receiver(of), index + 1)),
                (_, Some(Form::Union)) => atom(format!(
                    "(({}){}).{}",
                    page.constructor(&of.ty, *variant),
                    receiver(of),
                    w.field_name(of, *variant, *index)
                )),
                _ => None,
            },
            _ => None,
        }
    }

    fn for_each(&self, w: &Writer, item: VariableId, list: &Expr) -> String {
        format!("foreach ({} in {})", w.parameters(&[item], type_first), w.expr(list))
    }

    fn closure(&self, w: &Writer, name: VariableId, parameters: &[VariableId], _: &[VariableId]) -> String {
        format!("{} = ({}) =>", w.parameters(&[name], type_first), w.names(parameters))
    }
}
