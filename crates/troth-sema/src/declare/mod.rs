//! What the files and the library declare, and what each name means in each module.

mod collect;
mod library;
mod named;
mod state;
mod written;

use std::collections::BTreeMap;
use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_library::Native;
use troth_syntax::tree::{self, Name};
use troth_syntax::{Arena, Diagnostic, FileId, Sources, Span};

pub(crate) use named::{Named, NamedId, OPTION, RESULT, SECRET};
pub(crate) use state::Sort;
pub(crate) use written::{Environment, Refinement, Written, counted};

use crate::Mention;
use crate::body::Template;
use crate::load::File;
use crate::program::{Binding, FunctionKind, Hole, SlotId};
use crate::types::Types;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ModuleId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DeclarationId(pub u32);

/// Anything that becomes a function of the program, except a check.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'a> {
    pub name: Name<'a>,
    pub source: Source<'a>,
    pub environment: &'a Environment<'a>,
    pub public: bool,
    pub doc: Option<&'a str>,
    pub parameters: &'a [Written<'a>],
    /// `None` until the type of a constant that has no written one is inferred.
    pub result: Option<Written<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Function(&'a tree::Function<'a>),
    Native(&'a tree::Function<'a>, Native),
    /// Of an integration.
    Operation(&'a tree::Function<'a>, SlotId),
    Constant(&'a tree::Const<'a>),
    Validator(NamedId, u32),
    /// Of one request or hole, with its parameters' names.
    Request(FunctionKind, &'a [&'a str]),
}

impl<'a> Declaration<'a> {
    pub fn function(&self) -> Option<&'a tree::Function<'a>> {
        match self.source {
            Source::Function(function) | Source::Native(function, _) | Source::Operation(function, _) => Some(function),
            Source::Constant(_) | Source::Validator(..) | Source::Request(..) => None,
        }
    }

    pub fn is_generic(&self) -> bool {
        !self.environment.generics.is_empty()
    }
}

/// A name's meaning in one module.
#[derive(Clone, Copy)]
pub(crate) struct Entry<T> {
    pub meaning: T,
    pub public: bool,
    /// Where this module declares or imports it.
    pub span: Span,
}

pub(crate) type Names<'a, T> = FxHashMap<&'a str, Entry<T>>;

#[derive(Default)]
pub(crate) struct Scope<'a> {
    pub types: Names<'a, NamedId>,
    /// Functions and constants.
    pub values: Names<'a, DeclarationId>,
    /// By their index in [`Context::fixtures`].
    pub fixtures: Names<'a, usize>,
    /// Those of every enum in `types`.
    pub variants: FxHashMap<&'a str, Vec<(NamedId, u32)>>,
}

pub(crate) struct Context<'a> {
    pub arena: &'a Arena,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub mentions: Vec<Mention>,
    /// The files in other formats.
    pub foreign: FxHashSet<FileId>,
    pub types: Types<'a>,
    /// One for each file, and then the library's.
    pub scopes: Vec<Scope<'a>>,
    pub named: Vec<Named<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    pub fixtures: Vec<(&'a tree::Fixture<'a>, &'a Environment<'a>)>,
    pub slots: Vec<state::Slot>,
    pub roles: Vec<NamedId>,
    pub bindings: FxHashMap<DeclarationId, Vec<Binding>>,
    pub holes: BTreeMap<Span, Hole>,
    /// The code for each hole that has some.
    pub fills: FxHashMap<Span, &'a tree::Expr<'a>>,
    /// The names of the functions whose holes are filled in another language.
    pub filled_elsewhere: Vec<Span>,
    /// Bodies that are checked and still needed.
    pub templates: FxHashMap<DeclarationId, Template<'a>>,
    /// Each caller and what it calls, outside the library.
    pub calls: Vec<(DeclarationId, DeclarationId)>,
    /// The aliases and constants whose types wait on each other right now.
    resolving: Vec<Span>,
    library: FxHashMap<&'a str, &'a [DeclarationId]>,
}

/// How long a chain of aliases or constants may be when each is declared before the one that it needs.
const MAX_RESOLVING: usize = 1000;

impl<'a> Context<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Context {
            arena,
            sources: Sources::default(),
            diagnostics: Vec::new(),
            mentions: Vec::new(),
            foreign: FxHashSet::default(),
            types: Types::new(arena),
            scopes: Vec::new(),
            named: Vec::new(),
            declarations: Vec::new(),
            fixtures: Vec::new(),
            slots: Vec::new(),
            roles: Vec::new(),
            bindings: FxHashMap::default(),
            holes: BTreeMap::new(),
            fills: FxHashMap::default(),
            filled_elsewhere: Vec::new(),
            templates: FxHashMap::default(),
            calls: Vec::new(),
            resolving: Vec::new(),
            library: FxHashMap::default(),
        }
    }

    /// Says whether every import was found.
    pub fn declare_all(&mut self, files: &[File<'a>]) -> bool {
        self.scopes.resize_with(files.len() + 1, Scope::default);
        self.declare_library_types();
        files.iter().for_each(|file| self.collect(file.module(), file.items));
        if !self.import(files) {
            return false;
        }
        self.index_variants();
        (0..self.declarations.len()).for_each(|index| self.resolve_signature(DeclarationId(index as u32)));
        self.resolve_named_types();
        self.validate_state();
        true
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::error(code, span, message))
    }

    pub fn mention(&mut self, at: Span, definition: Span) {
        self.mentions.push(Mention { at, definition, is_label: false, is_import: false });
    }

    /// For a name that is known to be a type's.
    pub fn mention_type(&mut self, module: ModuleId, name: Name) {
        if let Some(id) = self.find_type(module, name.text) {
            self.mention(name.span, self[id].tree.name.span);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Looking for a near miss reads every name, which is too slow for a spec with thousands of errors.
    pub fn can_suggest(&self) -> bool {
        self.diagnostics.len() < 100
    }

    /// Whether this is in a spec that is written in Troth, and so in no other format and no library.
    pub fn is_troth(&self, span: Span) -> bool {
        self.sources[span.file].path.is_some() && !self.foreign.contains(&span.file)
    }

    pub fn library_module(&self) -> ModuleId {
        ModuleId(self.scopes.len() as u32 - 1)
    }

    pub fn is_library(&self, id: DeclarationId) -> bool {
        self[id].environment.module == self.library_module()
    }

    /// Works out the type of the alias or constant `name`, unless that is already under way.
    pub fn resolve_once<T>(&mut self, name: Name, resolve: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.resolving.contains(&name.span) {
            self.report_cycle(name);
            return None;
        }
        if self.resolving.len() >= MAX_RESOLVING {
            self.error("too-deep", name.span, format!("more than {MAX_RESOLVING} definitions wait on this one"))
                .help("declare each before those that use it");
            return None;
        }
        self.resolving.push(name.span);
        let resolved = resolve(self);
        self.resolving.pop();
        Some(resolved)
    }

    pub fn report_cycle(&mut self, name: Name) {
        self.error("cyclic-definition", name.span, format!("`{}` is defined in terms of itself", name.text));
    }

    /// Reports each name that an earlier one repeats.
    pub fn require_distinct(&mut self, what: &str, names: impl IntoIterator<Item = Name<'a>, IntoIter: Clone>) {
        let names = names.into_iter();
        if names.clone().nth(1).is_none() {
            return;
        }
        let mut seen = FxHashMap::with_capacity_and_hasher(names.size_hint().0, Default::default());
        for name in names.filter(|name| name.text != "_") {
            if let Some(first) = seen.insert(name.text, name.span) {
                self.report_repeat(what, name, first);
            }
        }
    }

    pub fn report_repeat(&mut self, what: &str, name: Name, first: Span) {
        self.error("repeated-name", name.span, format!("there is already {what} `{}`", name.text))
            .label(first, "the other one");
    }
}

impl<'a> Index<DeclarationId> for Context<'a> {
    type Output = Declaration<'a>;

    fn index(&self, id: DeclarationId) -> &Declaration<'a> {
        &self.declarations[id.0 as usize]
    }
}

impl<'a> Index<NamedId> for Context<'a> {
    type Output = Named<'a>;

    fn index(&self, id: NamedId) -> &Named<'a> {
        &self.named[id.0 as usize]
    }
}

impl<'a> Index<ModuleId> for Context<'a> {
    type Output = Scope<'a>;

    fn index(&self, id: ModuleId) -> &Scope<'a> {
        &self.scopes[id.0 as usize]
    }
}
