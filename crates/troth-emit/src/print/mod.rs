//! Writes [`code`](crate::code) out. `writer` has what the languages share, and each of them says where it differs.

pub mod csharp;
pub mod go;
pub mod java;
pub mod python;
mod text;
pub mod typescript;
mod writer;

use crate::MARK;
use crate::code::{Declaration, Expr, Field, Form, Function, Type, Unit, VariableId};
use crate::dialect::Dialect;
use writer::{Printed, Writer};

pub struct Page<'a> {
    pub dialect: &'a Dialect,
    pub unit: &'a Unit,
    pub package: &'a str,
    pub module: &'a str,
    pub class: &'a str,
    /// The name of the spec's file.
    pub spec: &'a str,
}

/// The marks around and between statements.
pub struct Layout {
    pub indent: &'static str,
    /// After a simple statement.
    pub end: &'static str,
    pub has_braces: bool,
    /// Whether a condition is in parentheses.
    pub wraps_conditions: bool,
    pub comment: &'static str,
}

/// Each method gives text with no line break at its end.
pub trait Syntax: Sync {
    fn layout(&self) -> Layout;
    fn file(&self, page: &Page) -> String;
    fn ty(&self, page: &Page, ty: &Type) -> String;
    /// `None` for a type that needs none.
    fn declaration(&self, page: &Page, declaration: &Declaration) -> Option<String>;
    /// What stands above something, with a line break after it.
    fn doc(&self, text: &str) -> String;
    /// A function up to its body.
    fn signature(&self, writer: &Writer) -> String;
    fn constant(&self, writer: &Writer, value: &Expr) -> String;
    /// `None` where the writer's own way is right.
    fn expr(&self, writer: &Writer, expr: &Expr) -> Option<Printed>;
    fn declare(&self, writer: &Writer, id: VariableId, value: Option<&Expr>) -> String;
    fn for_each(&self, writer: &Writer, item: VariableId, list: &Expr) -> String;
    fn count(&self, writer: &Writer, item: VariableId, bounds: [&Expr; 2], inclusive: bool) -> String;
    /// A closure with a name, up to its body.
    fn closure(&self, writer: &Writer, name: VariableId, parameters: &[VariableId], captures: &[VariableId]) -> String;
    fn throw(&self, exception: &str, message: String) -> String {
        format!("throw new {exception}({message})")
    }
    fn repeat(&self, condition: Option<String>) -> String {
        format!("while ({})", condition.as_deref().unwrap_or("true"))
    }
    /// The value where its surroundings do not give its type: in an assignment, or passed to something generic.
    fn typed(&self, writer: &Writer, value: &Expr) -> Printed {
        writer.print(value)
    }
}

/// The pieces of a file, each a list of paragraphs.
struct Pieces {
    imports: Vec<&'static str>,
    constants: Vec<String>,
    /// The types, and then the functions.
    model: Vec<String>,
    support: Vec<String>,
}

impl Page<'_> {
    fn ty(&self, ty: &Type) -> String {
        self.dialect.syntax.ty(self, ty)
    }

    fn types<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> String {
        commas(types.into_iter().map(|ty| self.ty(ty)))
    }

    fn doc(&self, doc: &Option<troth_library::Text>) -> String {
        doc.as_ref().map(|text| self.dialect.syntax.doc(text)).unwrap_or_default()
    }

    fn declared(&self, ty: &Type) -> &Declaration {
        self.unit.declaration(ty).expect("the type is a declared one")
    }

    /// The name of what `new` would make.
    fn constructor(&self, ty: &Type, variant: usize) -> &str {
        let declared = self.declared(ty);
        if matches!(declared.form, Form::Union | Form::Enum) { &declared.variants[variant].name } else { &declared.name }
    }

    /// In the form that Go's tools look for.
    fn banner(&self) -> String {
        let spec: String = self.spec.chars().map(|letter| if letter.is_ascii_alphanumeric() || ".-".contains(letter) { letter } else { '_' }).collect();
        format!("{} {MARK} from {spec}. DO NOT EDIT.", self.dialect.syntax.layout().comment)
    }

    fn pieces(&self) -> Pieces {
        let write = |function: &Function| Writer::new(self, function).function();
        let (constants, functions): (Vec<_>, Vec<_>) = self.unit.functions.iter().partition(|function| function.is_constant);
        let (public, private): (Vec<_>, Vec<_>) = functions.into_iter().partition(|function| function.is_public);
        let types = self.unit.declarations.iter().filter_map(|declaration| self.dialect.syntax.declaration(self, declaration));
        let model: Vec<_> = types.chain(public.into_iter().chain(private).map(write)).collect();
        let constants: Vec<_> = constants.into_iter().map(write).collect();
        let (imports, support) = (self.dialect.library)().needed_by(&[&constants[..], &model].concat().join("\n"));
        Pieces { imports, constants, model, support: support.into_iter().map(String::from).collect() }
    }

    /// A class of static members, after its heading.
    fn class(&self, heading: String, Pieces { constants, model, support, .. }: Pieces) -> String {
        let indent = self.dialect.syntax.layout().indent;
        let members = constants.iter().chain(&model).map(|member| indented(member, indent)).chain(support);
        format!("{heading}\n{}\n}}\n", members.collect::<Vec<_>>().join("\n\n"))
    }
}

fn field_types(fields: &[Field]) -> impl Iterator<Item = &Type> {
    fields.iter().map(|field| &field.ty)
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn lines(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join("\n")
}

fn indented(text: &str, indent: &str) -> String {
    lines(text.lines().map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") }))
}

/// The paragraphs that are not empty, as a whole file.
fn paragraphs(all: impl IntoIterator<Item = String>, between: &str) -> String {
    all.into_iter().filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join(between) + "\n"
}
