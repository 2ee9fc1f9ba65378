//! Translates a spec's model into a source file that needs nothing but its language's standard library.
//!
//! `obstacles` finds what a language cannot say. `lower` turns the rest into the plain statements of `code`, once for
//! all languages, guided by a `dialect`. `print` writes those out, and `support` adds the helpers that they call.

mod code;
mod dialect;
mod lower;
mod names;
mod obstacles;
mod print;
mod regex;
mod support;
mod unicode;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_sema::program::{ExprKind, FunctionId, Language, Program, TypeId};
use troth_syntax::{FileId, Sources, Span};

use dialect::{Case, Dialect};
use names::Globals;
use obstacles::Obstacles;

/// The languages that code can be emitted in.
pub const LANGUAGES: [Language; 5] =
    [Language::Python, Language::TypeScript, Language::Java, Language::CSharp, Language::Go];

pub struct Request<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub index: &'a Index,
    pub file: FileId,
    /// The file's name, for the first line.
    pub spec: &'a str,
    /// One of [`LANGUAGES`].
    pub language: Language,
    /// What the module is named after, such as the file's stem.
    pub name: &'a str,
    /// A Java package or C# namespace.
    pub package: &'a str,
}

/// One spec's types, constants, decisions and functions, with all that they use from other specs.
pub struct Module {
    /// Relative, and with `/` between its parts.
    pub path: String,
    pub text: String,
    /// The spec's own functions, each with the name that a binding would call it by.
    pub functions: Vec<(FunctionId, String)>,
    /// Those that are left out, each with the reason.
    pub refusals: Vec<(FunctionId, String)>,
    /// Likewise the types, each by where its name is.
    pub refused_types: Vec<(Span, String)>,
    /// What the fields of each record, and the variants of each enum, are called.
    pub members: FxHashMap<TypeId, Vec<String>>,
    /// Whether a duration is a count of microseconds, for want of a type that holds every one.
    pub counts_durations: bool,
}

/// Whether it can be a Java package, and so a C# namespace too.
pub fn is_package(name: &str) -> bool {
    let is_legal = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphabetic())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && !print::java::DIALECT.reserved.split_whitespace().any(|word| word == part)
    };
    name.split('.').all(is_legal)
}

/// `None` for a spec that has nothing but checks.
pub fn emit(request: &Request) -> Option<Module> {
    let &Request { program, file, spec, language, package, .. } = request;
    let dialect = Dialect::of(language).expect("the language is one of `LANGUAGES`");
    let mut obstacles = Obstacles::new(program, dialect);
    let (mut roots, mut refusals) = (Vec::new(), Vec::new());
    for function in request.index.by_file.get(&file).into_iter().flatten().copied() {
        match obstacles.of_function(function) {
            Some(reason) => refusals.push((function, reason)),
            None => roots.push(function),
        }
    }
    roots.sort_by_key(|&id| program[id].span);
    let (mut types, mut refused_types) = (Vec::new(), Vec::new());
    for (name, ty) in lower::declared_in(program, file) {
        match obstacles.of_type(ty) {
            Some(reason) => refused_types.push((name, reason)),
            None => types.push(ty),
        }
    }
    if types.len() + refused_types.len() + roots.len() + refusals.len() == 0 {
        return None;
    }

    let module = format!("{}_model", Case::Snake.apply(request.name));
    let mut globals = Globals::new(dialect);
    let class = if dialect.has_class { globals.claim(Case::Pascal, &[&module]) } else { String::new() };
    let lowered = lower::unit(request, dialect, globals, &types, &roots);
    let qualified = |name: &str| if dialect.has_class { format!("{class}.{name}") } else { name.to_owned() };
    let page = print::Page { dialect, unit: &lowered.unit, package, module: &module, class: &class, spec };
    Some(Module {
        path: (dialect.file)(&module),
        text: dialect.syntax.file(&page),
        functions: roots
            .into_iter()
            .zip(&lowered.unit.functions)
            .map(|(id, made)| (id, qualified(&made.name)))
            .collect(),
        refusals,
        refused_types,
        members: lowered.members,
        counts_durations: !dialect.has_duration,
    })
}

/// What is worked out once for all of a program's specs.
#[derive(Default)]
pub struct Index {
    /// The functions, decisions and constants that someone wrote a body for.
    by_file: FxHashMap<FileId, Vec<FunctionId>>,
    /// The functions that another one calls.
    helpers: FxHashSet<FunctionId>,
}

impl Index {
    pub fn of(program: &Program) -> Index {
        let mut index = Index::default();
        for caller in program.function_ids().filter(|&id| program[id].kind.is_logic() && program[id].body.is_some()) {
            index.by_file.entry(program[caller].span.file).or_default().push(caller);
            program[caller].walk(&mut |expr| match expr.kind {
                ExprKind::Call { function, .. } if function != caller => _ = index.helpers.insert(function),
                _ => {}
            });
        }
        index
    }
}
