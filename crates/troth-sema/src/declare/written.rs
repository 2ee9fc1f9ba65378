//! Written types: each resolves to a base type and the refinements that come with it.

use troth_syntax::Span;
use troth_syntax::tree::{self, Definition, Name, TypeKind};

use super::{Context, ModuleId};
use crate::program::TypeId;
use crate::types::{ERROR, Head, MAX_SIZE, PRIMITIVES};

const COLLECTIONS: [(&str, Head, usize); 3] = [("List", Head::List, 1), ("Set", Head::Set, 1), ("Map", Head::Map, 2)];

#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub ty: TypeId,
    pub refinement: Option<&'a Refinement<'a>>,
}

impl Written<'_> {
    pub fn plain(ty: TypeId) -> Self {
        Written { ty, refinement: None }
    }
}

pub(crate) enum Refinement<'a> {
    Where {
        base: Written<'a>,
        condition: &'a tree::Expr<'a>,
        environment: &'a Environment<'a>,
    },
    /// The type's arguments, of which some are refined.
    Arguments(&'a [Written<'a>]),
}

/// What the names in a piece of code or a type can refer to.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub module: ModuleId,
    pub generics: &'a [(&'a str, Written<'a>)],
    /// False in an alias, whose conditions must not see the variables around its use.
    pub sees_variables: bool,
}

impl<'a> Context<'a> {
    pub fn environment(&mut self, module: ModuleId, generics: &[Name<'a>]) -> &'a Environment<'a> {
        self.require_distinct("a type parameter", generics.iter().copied());
        let generics = self.arena.alloc_slice_fill_iter(generics.iter().enumerate().map(|(index, name)| {
            (name.text, Written::plain(self.types.make(Head::Parameter(index as u32, name.text), &[])))
        }));
        self.arena.alloc(Environment { module, generics, sees_variables: true })
    }

    pub fn written(&mut self, ty: &'a tree::Type<'a>, environment: &'a Environment<'a>) -> Written<'a> {
        let written = match ty.kind {
            TypeKind::Named(name, arguments) => {
                let arguments = self.all_written(arguments, environment);
                self.named_type(*name, arguments, environment)
            }
            TypeKind::Tuple(parts) => {
                let parts = self.all_written(parts, environment);
                self.compose(Head::Tuple, parts)
            }
            TypeKind::Function(parameters, result) => {
                let unit = self.arena.alloc(tree::Type { kind: TypeKind::Tuple(&[]), span: ty.span });
                let parts = self.all_written(parameters.iter().chain([result.unwrap_or(unit)]), environment);
                self.compose(Head::Function, parts)
            }
            TypeKind::Refined(base, condition) => {
                let base = self.written(base, environment);
                Written {
                    ty: base.ty,
                    refinement: Some(self.arena.alloc(Refinement::Where { base, condition, environment })),
                }
            }
        };
        if self.is_within_size(written.ty, ty.span) { written } else { Written::plain(ERROR) }
    }

    pub fn is_within_size(&mut self, ty: TypeId, span: Span) -> bool {
        let is_within = self.types.shape(ty).size <= MAX_SIZE;
        if !is_within {
            self.error("type-too-large", span, format!("a type here has more than {MAX_SIZE} parts"))
                .help("a generic function or type may not use itself with ever larger type arguments");
        }
        is_within
    }

    pub fn all_written(
        &mut self,
        types: impl IntoIterator<Item = &'a tree::Type<'a>>,
        environment: &'a Environment<'a>,
    ) -> &'a [Written<'a>] {
        let all: Vec<_> = types.into_iter().map(|ty| self.written(ty, environment)).collect();
        self.arena.alloc_slice_copy(&all)
    }

    pub fn parameters(
        &mut self,
        list: &'a [tree::Parameter<'a>],
        environment: &'a Environment<'a>,
    ) -> &'a [Written<'a>] {
        self.require_distinct("a parameter", list.iter().map(|parameter| parameter.name));
        self.all_written(list.iter().map(|parameter| &parameter.ty), environment)
    }

    pub fn compose(&mut self, head: Head<'a>, arguments: &'a [Written<'a>]) -> Written<'a> {
        let ty = self.types.make(head, &arguments.iter().map(|argument| argument.ty).collect::<Vec<_>>());
        let is_refined = arguments.iter().any(|argument| argument.refinement.is_some());
        Written { ty, refinement: is_refined.then(|| &*self.arena.alloc(Refinement::Arguments(arguments))) }
    }

    fn named_type(
        &mut self,
        name: Name<'a>,
        arguments: &'a [Written<'a>],
        environment: &Environment<'a>,
    ) -> Written<'a> {
        let found = if let Some((_, written)) = environment.generics.iter().find(|(generic, _)| *generic == name.text) {
            self.takes(name, 0, arguments).then_some(*written)
        } else if let Some(id) = self.find_type(environment.module, name.text) {
            let tree = self[id].tree;
            self.mention(name.span, tree.name.span);
            self.takes(name, tree.generics.len(), arguments).then(|| match tree.definition {
                Definition::Alias(_) => self.applied_alias(id, arguments),
                _ => self.compose(Head::Named(id), arguments),
            })
        } else if let Some(index) = PRIMITIVES.iter().position(|primitive| *primitive == name.text) {
            self.takes(name, 0, arguments).then_some(Written::plain(TypeId(index as u32)))
        } else if let Some(&(_, head, count)) = COLLECTIONS.iter().find(|(collection, ..)| *collection == name.text) {
            self.takes(name, count, arguments).then(|| self.compose(head, arguments))
        } else {
            self.report_unknown_type(name, environment);
            None
        };
        found.unwrap_or(Written::plain(ERROR))
    }

    fn takes(&mut self, name: Name, count: usize, arguments: &[Written]) -> bool {
        if arguments.len() != count {
            let message = format!("`{}` takes {}, not {}", name.text, counted(count, "type argument"), arguments.len());
            self.error("argument-count", name.span, message);
        }
        arguments.len() == count
    }

    pub fn is_type_name(&self, module: ModuleId, name: &str) -> bool {
        self.find_type(module, name).is_some() || built_in_names().any(|built_in| built_in == name)
    }

    pub fn report_unknown_type(&mut self, name: Name, environment: &Environment<'a>) {
        let mut candidates: Vec<_> =
            built_in_names().chain(environment.generics.iter().map(|(name, _)| *name)).collect();
        if self.can_suggest() {
            candidates.extend(self[environment.module].types.keys());
        }
        let elsewhere = self.import_help(|scope| scope.types.get(name.text).map(|entry| entry.span), name.text);
        let error = self.error("unknown-type", name.span, format!("there is no type `{}`", name.text));
        error.suggest(name.text, candidates);
        let usual = usual_type(name.text).map(|usual| format!("write `{usual}`"));
        error.help = elsewhere.or(usual).or(error.help.take());
    }

    /// Says how to import `name`, if `find` finds it in some module.
    pub fn import_help(&self, find: impl Fn(&super::Scope<'a>) -> Option<Span>, name: &str) -> Option<String> {
        let path = self.sources[self.scopes.iter().find_map(find)?.file].path.as_ref()?;
        Some(format!("to use the one in `{}`, write `use {}.{{{name}}}`", path.display(), path.file_stem()?.display()))
    }
}

fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    PRIMITIVES.into_iter().chain(COLLECTIONS.map(|(name, ..)| name)).chain(["Option", "Result", "Secret"])
}

/// Troth's name for a type of another language.
fn usual_type(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().as_str() {
        "integer" | "long" | "number" | "i32" | "i64" | "u32" | "u64" | "usize" => "Int",
        "double" | "f32" | "f64" => "Float",
        "boolean" => "Bool",
        "str" | "text" | "char" => "String",
        "vec" | "array" => "List",
        "dict" | "hashmap" => "Map",
        "optional" | "maybe" => "Option",
        "datetime" | "timestamp" => "Instant",
        "void" => "Unit",
        _ => return None,
    })
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
