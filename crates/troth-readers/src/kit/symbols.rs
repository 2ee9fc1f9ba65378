//! What the files declare, which of it each can see, and what Troth calls it there.

use std::io::ErrorKind;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_sema::Loader;
use troth_syntax::tree::{Check, Definition, Item, ItemKind, Name, Nature};
use troth_syntax::{Comment, Diagnostic, FileId, Span};

use super::{Format, Parsed, Purpose, Reader, Token, Ty, with_help};

pub(super) const PRELUDE: usize = 0;

/// Lowered code names these, so no file's own type may.
const BUILT_IN_TYPES: [&str; 10] = ["Int", "Float", "Bool", "String", "Bytes", "Unit", "List", "Map", "Set", "Option"];

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub usize);

/// A field, and its type.
pub type Part<'a> = (&'a str, Ty<'a>);

/// A variant. Its parts may have no names.
#[derive(Clone, Copy, PartialEq)]
pub struct Case<'a> {
    pub name: &'a str,
    pub parts: &'a [Part<'a>],
}

#[derive(Clone, Copy, PartialEq)]
pub struct Signature<'a> {
    pub parameters: &'a [Ty<'a>],
    /// For each parameter, whether it is `var`.
    pub changes: &'a [bool],
    pub result: Ty<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning<'a> {
    /// Not read yet, or nothing that code can use.
    Unknown,
    Function(Signature<'a>),
    Constant(Ty<'a>),
    Variable(Ty<'a>),
    Alias(Ty<'a>),
    Record(&'a [Part<'a>]),
    Enum(&'a [Case<'a>]),
}

/// One item of a file.
pub struct Symbol<'a> {
    /// Empty for a check.
    pub name: Name<'a>,
    pub module: usize,
    pub is_public: bool,
    /// It runs even where its file is only imported.
    pub always_runs: bool,
    /// Its file was asked for, or a Troth file imports it.
    pub is_wanted: bool,
    pub generics: &'a [&'a str],
    pub meaning: Meaning<'a>,
    pub items: Vec<Item<'a>>,
    pub needs: Vec<SymbolId>,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` when there is nothing to read.
    pub tokens: Option<(usize, usize)>,
}

pub(super) struct Module<'a> {
    pub file: FileId,
    pub text: &'a str,
    pub tokens: &'a [Token<'a>],
    pub comments: Vec<Comment>,
    /// It was asked for. Of any other file, only what these need is kept.
    pub is_whole: bool,
    pub names: FxHashMap<&'a str, SymbolId>,
    /// Each name here, the module that it is from, and its name there.
    pub imports: Vec<(&'a str, usize, Name<'a>)>,
    /// The modules whose public names are in scope too.
    pub opened: Vec<usize>,
    /// The one of those that this file is the tests of.
    subject: Option<usize>,
    /// Itself and all that it opens, directly or not, nearest first and each with its distance.
    reach: Vec<(usize, u32)>,
    /// Its records and enums, and whatever it imports by name.
    pub types: Vec<SymbolId>,
    pub spellings: FxHashMap<SymbolId, &'a str>,
    /// Who has each name in the lowered file. `None` is Troth's library.
    owners: FxHashMap<&'a str, Option<SymbolId>>,
    words: Option<FxHashSet<&'a str>>,
}

impl<'a> Module<'a> {
    pub fn new(file: FileId, text: &'a str, is_whole: bool) -> Self {
        let (names, spellings, owners) = Default::default();
        let (comments, imports, opened, subject, reach, types) = Default::default();
        Module {
            file,
            text,
            tokens: &[],
            comments,
            is_whole,
            names,
            imports,
            opened,
            subject,
            reach,
            types,
            spellings,
            owners,
            words: None,
        }
    }

    /// It gets its file once all the others have theirs.
    pub fn prelude(text: &'a str) -> Self {
        Module::new(FileId(u32::MAX), text, false)
    }
}

impl<'a, F: Format<'a>> Reader<'a, F> {
    pub fn symbol(&self, id: SymbolId) -> &Symbol<'a> {
        &self.symbols[id.0]
    }

    pub fn meaning(&self, id: SymbolId) -> Meaning<'a> {
        self.symbol(id).meaning
    }

    pub fn is_own(&self, id: SymbolId) -> bool {
        self.symbol(id).module == self.module
    }

    /// Adds a symbol whose tokens run from `start` to the cursor.
    pub fn declare(&mut self, name: Name<'a>, is_public: bool, start: Option<usize>) -> &mut Symbol<'a> {
        let id = SymbolId(self.symbols.len());
        let mut diagnostics = Vec::new();
        if !name.text.is_empty()
            && let Some(first) = self.modules[self.module].names.insert(name.text, id)
        {
            let error = Diagnostic::error("repeated-name", name.span, format!("there is already a `{}`", name.text));
            diagnostics.push_mut(error).label(self.symbol(first).name.span, "the other one");
        }
        let tokens = start.filter(|_| diagnostics.is_empty()).map(|start| (start, self.at));
        let (module, meaning, items, needs) = (self.module, Meaning::Unknown, Vec::new(), Vec::new());
        let always_runs = false;
        self.symbols.push_mut(Symbol {
            name,
            module,
            is_public,
            always_runs,
            is_wanted: false,
            generics: &[],
            meaning,
            items,
            needs,
            diagnostics,
            tokens,
        })
    }

    /// Adds a symbol that is an error wherever it is needed.
    pub fn declare_broken(&mut self, text: &'a str, error: Diagnostic) -> &mut Symbol<'a> {
        let symbol = self.declare(Name { text, span: error.span }, true, None);
        symbol.diagnostics = vec![error];
        symbol
    }

    /// Says what the current symbol is.
    pub fn define(&mut self, meaning: Meaning<'a>) {
        let symbol = &mut self.symbols[self.current.0];
        self.is_unsettled |= symbol.meaning != meaning;
        if symbol.meaning == Meaning::Unknown && matches!(meaning, Meaning::Record(_) | Meaning::Enum(_)) {
            self.modules[symbol.module].types.push(self.current);
        }
        (symbol.meaning, symbol.generics) = (meaning, self.generics);
    }

    /// Adds to what the current symbol lowers to.
    pub fn emit(&mut self, kind: ItemKind<'a>, span: Span) -> &mut Item<'a> {
        let symbol = &mut self.symbols[self.current.0];
        let public = symbol.is_public && !matches!(kind, ItemKind::Check(_));
        symbol.items.push_mut(Item { kind, public, doc: None, span })
    }

    /// Says that the current symbol is this type, and lowers it.
    pub fn emit_type(
        &mut self,
        generics: &[Name<'a>],
        meaning: Meaning<'a>,
        definition: Definition<'a>,
        nature: Nature<'a>,
        span: Span,
    ) {
        self.define(meaning);
        let kind = self.build.data(self.own_name(), generics, definition, nature);
        self.emit(kind, span);
    }

    pub fn emit_check(&mut self, check: Check<'a>, span: Span) {
        self.emit(ItemKind::Check(self.build.one(check)), span);
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.symbols[self.current.0].diagnostics.push(diagnostic);
    }

    /// The current file's folder, and then each above it.
    pub fn folders(&self, loader: &Loader) -> Vec<PathBuf> {
        let file = loader.sources()[self.source().1.file].path.clone().unwrap_or_default();
        let depth = std::path::absolute(&file).map_or(1, |path| path.ancestors().count() - 1);
        let folders = std::iter::successors(file.parent().map(PathBuf::from), |folder| Some(folder.join("..")));
        folders.take(depth).collect()
    }

    /// The module of the first of these files that exists.
    pub fn open(
        &mut self,
        loader: &mut Loader<'a, '_>,
        places: impl IntoIterator<Item = PathBuf>,
        name: Name,
    ) -> Parsed<usize> {
        for place in places {
            match loader.open(&place) {
                Ok(file) => return Ok(self.module_of(file, loader, false)),
                Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(cause) => {
                    let message = format!("cannot read `{}`: {cause}", place.display());
                    return Err(Diagnostic::error("unreadable-file", name.span, message));
                }
            }
        }
        Err(Diagnostic::error("unknown-module", name.span, format!("there is no module `{}`", name.text)))
    }

    pub(super) fn module_of(&mut self, file: FileId, loader: &Loader, is_whole: bool) -> usize {
        self.modules.iter().position(|module| module.file == file).unwrap_or_else(|| {
            self.modules.push(Module::new(file, self.build.0.alloc_str(&loader.sources()[file].text), is_whole));
            self.modules.len() - 1
        })
    }

    /// Brings in each name under its alias. If the module did not open, each is that error.
    pub fn import_names(
        &mut self,
        opened: Parsed<usize>,
        names: impl IntoIterator<Item = (Name<'a>, &'a str)>,
    ) -> Option<usize> {
        let names = names.into_iter();
        match opened {
            Ok(from) => self.modules[self.module].imports.extend(names.map(|(name, alias)| (alias, from, name))),
            Err(ref error) => names
                .map(|(_, alias)| alias)
                .chain([""])
                .for_each(|alias| _ = self.declare_broken(alias, error.clone())),
        }
        opened.ok()
    }

    /// Opens the module that this file tests, whose names win over those of any other.
    pub fn import_subject(&mut self, from: usize) {
        self.modules[self.module].subject = Some(from);
        self.import_all(from);
    }

    pub fn import_all(&mut self, from: usize) {
        self.modules[self.module].opened.push(from);
    }

    /// The user's, or else the prelude's, or else one that is an error to use.
    pub fn find(&self, name: &str) -> Option<SymbolId> {
        let prelude = || self.find_helper(name).filter(|&id| self.symbol(id).is_public);
        self.find_declared(name).or_else(prelude).or_else(|| self.find_in(self.module, name))
    }

    /// What the user has declared in scope, which no built-in may stand in for.
    pub fn find_declared(&self, name: &str) -> Option<SymbolId> {
        self.find_named(name).or_else(|| Some(self.offered(name).next()?.0))
    }

    /// What the opened modules offer by this name, nearest first. An `extern` leaves the name to the built-in.
    fn offered(&self, name: &str) -> impl Iterator<Item = (SymbolId, u32)> {
        let module = &self.modules[self.module];
        module.reach.iter().filter_map(move |&(place, distance)| {
            let id = *self.modules[place].names.get(name)?;
            let symbol = self.symbol(id);
            let is_subject = module.subject == Some(symbol.module);
            let can_run = symbol.tokens.is_some() || symbol.meaning != Meaning::Unknown;
            (can_run && (symbol.is_public || is_subject)).then_some((id, if is_subject { 0 } else { distance }))
        })
    }

    /// Declared here, or imported by name.
    pub fn find_named(&self, name: &str) -> Option<SymbolId> {
        self.modules[self.module].names.get(name).copied()
    }

    /// In a module, or in those that it has opened, nearest first. A private symbol is the last resort.
    pub fn find_in(&self, module: usize, name: &str) -> Option<SymbolId> {
        let found =
            self.modules[module].reach.iter().filter_map(|&(place, _)| self.modules[place].names.get(name).copied());
        found.min_by_key(|&id| !self.symbol(id).is_public && self.symbol(id).module != module)
    }

    /// Every record and enum in scope, nearest first, among some other symbols.
    pub fn visible_types(&self) -> impl Iterator<Item = SymbolId> {
        self.modules[self.module].reach.iter().flat_map(|&(place, _)| self.modules[place].types.iter().copied())
    }

    /// Comes once every module is outlined, and before any name is looked up.
    pub(super) fn find_reach(&mut self, module: usize) {
        let (mut reach, mut is_seen, mut next) = (vec![(module, 0)], vec![false; self.modules.len()], 0);
        is_seen[module] = true;
        while let Some(&(place, distance)) = reach.get(next) {
            let opened = self.modules[place].opened.iter();
            let fresh = opened.filter(|&&opened| !std::mem::replace(&mut is_seen[opened], true));
            reach.extend(fresh.map(|&opened| (opened, distance + 1)));
            next += 1;
        }
        self.modules[module].reach = reach;
    }

    /// In any file that is open, if only one declares it.
    pub fn find_anywhere(&self, name: &str) -> Option<SymbolId> {
        let mut found = self.modules.iter().filter_map(|module| module.names.get(name).copied());
        found.next().filter(|&first| found.all(|other| other == first))
    }

    pub fn find_helper(&self, name: &str) -> Option<SymbolId> {
        self.modules[PRELUDE].names.get(name).copied()
    }

    /// Something that the prelude is known to have.
    pub fn helper(&self, name: &str) -> SymbolId {
        self.modules[PRELUDE].names[name]
    }

    pub fn is_helper(&self, id: SymbolId) -> bool {
        self.symbol(id).module == PRELUDE
    }

    /// What a name in code stands for.
    pub fn resolve(&mut self, name: Name) -> Parsed<SymbolId> {
        let id = self.find(name.text).ok_or_else(|| self.unknown(name))?;
        if let Some(rival) = self.rival(name.text) {
            return Err(self.ambiguous(name, [id, rival]));
        }
        self.require_usable(id, name.span)?;
        Ok(id)
    }

    /// A second symbol with as good a claim to the name as the one that is found.
    fn rival(&self, name: &str) -> Option<SymbolId> {
        let mut offered = self.find_named(name).is_none().then(|| self.offered(name))?;
        let (first, nearest) = offered.next()?;
        offered.find(|&(id, distance)| id != first && distance == nearest).map(|(id, _)| id)
    }

    pub(super) fn ambiguous(&self, name: Name, both: [SymbolId; 2]) -> Diagnostic {
        let mut error = Diagnostic::error("repeated-name", name.span, format!("two files declare a `{}`", name.text));
        error.label(self.symbol(both[0]).name.span, "this one");
        error.label(self.symbol(both[1]).name.span, "and this one");
        error
    }

    pub fn require_usable(&mut self, id: SymbolId, span: Span) -> Parsed<()> {
        self.symbols[self.current.0].needs.push(id);
        let symbol = self.symbol(id);
        if !symbol.is_public && !self.is_own(id) && !self.is_helper(id) {
            let mut error =
                Diagnostic::error("private-item", span, format!("`{}` is private to its file", symbol.name.text));
            error.label(symbol.name.span, "declared without `pub`");
            return Err(error);
        }
        match symbol.diagnostics.iter().find(|found| found.is_error()) {
            Some(error) if symbol.meaning == Meaning::Unknown && !self.is_outlining => Err(error.clone()),
            _ => Ok(()),
        }
    }

    pub fn unknown(&self, name: Name) -> Diagnostic {
        let error =
            Diagnostic::error("unknown-name", name.span, format!("there is nothing called `{}` here", name.text));
        let public = self.modules[PRELUDE].names.iter().filter(|(_, id)| self.symbol(**id).is_public);
        let names = public.chain(&self.modules[self.module].names).map(|(name, _)| *name);
        match troth_syntax::closest(name.text, names.chain(self.locals.iter().map(|local| local.written))) {
            Some(near) => with_help(error, format!("did you mean `{near}`?")),
            None => error,
        }
    }

    /// The current symbol's own name in Troth.
    pub fn own_name(&mut self) -> Name<'a> {
        Name { text: self.spell(self.current), ..self.symbol(self.current).name }
    }

    /// What the lowered file calls a symbol. It is imported if need be.
    pub fn spell(&mut self, id: SymbolId) -> &'a str {
        self.symbols[self.current.0].needs.push(id);
        self.spelling(id)
    }

    pub(super) fn spelling(&mut self, id: SymbolId) -> &'a str {
        if let Some(known) = self.modules[self.module].spellings.get(&id) {
            return known;
        }
        let mut text = self.build.identifier(self.symbol(id).name.text);
        if self.is_helper(id) {
            self.evict(text);
        } else if self.owner(text).is_some() || BUILT_IN_TYPES.contains(&text) || self.may_hide(id, text) {
            text = self.unused(text);
        }
        let module = &mut self.modules[self.module];
        module.spellings.insert(id, text);
        module.owners.insert(text, Some(id));
        if self.is_helper(id) && self.purpose == Purpose::Converting {
            self.reserve_for(id);
        }
        text
    }

    /// Whether a variable of the file could have this name, though it is not how the file names the symbol.
    fn may_hide(&mut self, id: SymbolId, text: &str) -> bool {
        !matches!(self.meaning(id), Meaning::Alias(_) | Meaning::Record(_) | Meaning::Enum(_))
            && !self.is_own(id)
            && self.find(text) != Some(id)
            && self.words().contains(text)
    }

    /// Keeps free all that a part of the prelude names.
    fn reserve_for(&mut self, id: SymbolId) {
        let text = &self.modules[PRELUDE].text[self.symbol(id).items[0].span.range()];
        let called = text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
        for name in called.filter_map(|piece| piece.strip_suffix('(')) {
            if self.find_helper(name).is_none() {
                self.reserve(name);
            }
        }
        self.symbol(id).needs.clone().into_iter().for_each(|needed| _ = self.spelling(needed));
    }

    /// Keeps a name for Troth's library, whose functions lose to a file's own.
    pub fn reserve(&mut self, text: &'a str) -> &'a str {
        if self.owner(text) != Some(None) {
            self.evict(text);
            self.modules[self.module].owners.insert(text, None);
        }
        text
    }

    fn evict(&mut self, text: &'a str) {
        if let Some(Some(id)) = self.owner(text) {
            let other = self.unused(text);
            let module = &mut self.modules[self.module];
            module.spellings.insert(id, other);
            module.owners.insert(other, Some(id));
            self.is_unsettled = true;
        }
    }

    pub fn owner(&self, text: &str) -> Option<Option<SymbolId>> {
        self.modules[self.module].owners.get(text).copied()
    }

    fn words(&mut self) -> &FxHashSet<&'a str> {
        let Module { words, tokens, .. } = &mut self.modules[self.module];
        words.get_or_insert_with(|| tokens.iter().filter(|it| it.kind == super::Kind::Word).map(|it| it.text).collect())
    }

    /// A name like this one that the file uses for nothing.
    pub fn unused(&mut self, text: &'a str) -> &'a str {
        let mut text = self.build.identifier(text);
        while self.words().contains(text) || self.owner(text).is_some() {
            text = self.build.text(format!("{text}_"));
        }
        text
    }
}
