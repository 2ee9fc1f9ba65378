//! From files to the modules that the loader is given, and to Troth source.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use rustc_hash::FxHashSet;
use troth_sema::Loader;
use troth_syntax::tree::{self, Definition, Import, Item, ItemKind, Name, Use};
use troth_syntax::{Diagnostic, FileId, Severity, Span};

use super::symbols::PRELUDE;
use super::{Format, Meaning, Reader, SymbolId, is_identifier, unsupported, with_help};

pub trait Stages<'a> {
    /// Finds the symbols of these files and of all that they import.
    fn outline(&mut self, files: &[FileId], loader: &mut Loader<'a, '_>);

    /// Comes after every reader's outline, since the loader takes libraries last.
    fn lower(&mut self, loader: &mut Loader<'a, '_>);

    /// A lowered file as Troth source, with what it needs of the prelude at its end.
    fn print(&self, file: FileId, loader: &mut Loader<'a, '_>) -> Option<String>;
}

impl<'a, F: Format<'a>> Stages<'a> for Reader<'a, F> {
    fn outline(&mut self, files: &[FileId], loader: &mut Loader<'a, '_>) {
        files.iter().for_each(|&file| _ = self.module_of(file, loader, loader.is_root(file)));
        self.module = PRELUDE + 1;
        while self.module < self.modules.len() {
            if let Err(error) = F::outline(self, loader) {
                loader.report(error);
            }
            self.module += 1;
        }
    }

    fn lower(&mut self, loader: &mut Loader<'a, '_>) {
        if loader.has_errors() {
            return;
        }
        (0..self.modules.len()).for_each(|module| self.find_reach(module));
        self.resolve_imports();
        let written = self.symbols.len();
        for id in (0..written).map(SymbolId) {
            self.module = self.symbol(id).module;
            if !self.symbol(id).name.text.is_empty() {
                self.spelling(id);
            }
        }
        let imported = loader.imported_names();
        for symbol in (0..written).map(SymbolId) {
            let module = &self.modules[self.symbol(symbol).module];
            let is_named = module.spellings.get(&symbol).is_some_and(|name| imported.contains(&(module.file, name)));
            self.symbols[symbol.0].is_wanted = is_named || module.is_whole;
        }
        self.declare_prelude(loader);
        (0..written).for_each(|index| self.read_symbol(SymbolId(index)));
        self.is_outlining = false;
        if !self.settle(written + 8) {
            let start = Span { file: self.modules[PRELUDE + 1].file, start: 0, end: 0 };
            loader.report(unsupported(start, "a program whose types cannot be worked out"));
        }
        let kept = self.kept(loader);
        self.deliver(&kept, loader);
    }

    fn print(&self, file: FileId, loader: &mut Loader<'a, '_>) -> Option<String> {
        let place = self.modules.iter().position(|module| module.file == file)?;
        let own: Vec<_> = self.ids().filter(|&id| self.symbol(id).module == place).collect();
        let (mut items, mut helpers) = (Vec::new(), Vec::new());
        for (from, needed) in self.foreign_needs(place, &own) {
            if from == PRELUDE {
                helpers = needed;
                continue;
            }
            let span = Span { file, start: 0, end: 0 };
            let Some(path) = self.import_path(file, self.modules[from].file, loader) else {
                let message = format!("`use` cannot name `{}`", loader.sources().name(self.modules[from].file));
                let error = Diagnostic::error("unknown-module", span, message);
                loader
                    .report(with_help(error, "it takes plain names, from beside the file or from the project's root"));
                continue;
            };
            let import = Use { path, ..*self.import_of(place, from, &needed) };
            items.push(Item { kind: ItemKind::Use(self.build.one(import)), public: false, doc: None, span });
        }
        items.extend(own.iter().flat_map(|&id| &self.symbol(id).items));
        let module = &self.modules[place];
        let mut comments = module.comments.clone();
        comments.sort_by_key(|comment| comment.span);
        comments.dedup_by_key(|comment| comment.span);
        let mut text = troth_syntax::print(&items, module.text, comments);
        for id in self.needed(helpers) {
            let item = self.symbol(id).items[0];
            text.push('\n');
            text.extend(item.doc.iter().flat_map(|doc| doc.lines()).map(|line| format!("/// {line}\n")));
            text.extend([F::PRELUDE[item.span.range()].trim_start_matches("pub "), "\n"]);
        }
        Some(text)
    }
}

/// These and all that they lead to. But for cycles, each comes after what it leads to.
fn closure(roots: Vec<SymbolId>, mut next: impl FnMut(SymbolId) -> Vec<SymbolId>) -> Vec<SymbolId> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut waiting: Vec<_> = roots.into_iter().rev().map(|id| (id, false)).collect();
    while let Some((id, is_finished)) = waiting.pop() {
        if is_finished {
            order.push(id);
        } else if seen.insert(id) {
            waiting.push((id, true));
            waiting.extend(next(id).into_iter().map(|id| (id, false)));
        }
    }
    order
}

impl<'a, F: Format<'a>> Reader<'a, F> {
    fn ids(&self) -> impl Iterator<Item = SymbolId> + use<F> {
        (0..self.symbols.len()).map(SymbolId)
    }

    fn resolve_imports(&mut self) {
        for module in PRELUDE + 1..self.modules.len() {
            self.module = module;
            for (alias, from, name) in std::mem::take(&mut self.modules[module].imports) {
                let found = self.find_in(from, name.text);
                if let Some(first) = self.find_named(alias) {
                    if let Some(second) = found.filter(|&second| second != first && !self.is_own(first)) {
                        self.declare_broken(alias, self.ambiguous(Name { text: alias, ..name }, [first, second]));
                    }
                    continue;
                }
                let message = || format!("that module declares no `{}`", name.text);
                let is_method = |key: &&str| key.rsplit_once("::").is_some_and(|(_, own)| own == name.text);
                match found {
                    // A method is found by its receiver.
                    None if self.modules[from].names.keys().any(is_method) => {}
                    Some(id) => {
                        self.modules[module].names.insert(alias, id);
                        self.modules[module].types.push(id);
                    }
                    None => _ = self.declare_broken(alias, Diagnostic::error("unknown-import", name.span, message())),
                }
            }
        }
    }

    fn declare_prelude(&mut self, loader: &mut Loader<'a, '_>) {
        let (file, first) = (loader.add_library(F::PRELUDE), self.symbols.len());
        (self.module, self.modules[PRELUDE].file) = (PRELUDE, file);
        let mut mistakes = Vec::new();
        let items = troth_syntax::parse(self.build.0, file, F::PRELUDE, &mut mistakes);
        mistakes.into_iter().for_each(|mistake| loader.report(mistake));
        for item in items {
            let name = match item.kind {
                ItemKind::Function(function) => function.name,
                ItemKind::Type(declared) => declared.name,
                _ => unreachable!("a prelude has only functions and types"),
            };
            self.declare(name, item.public, None).items.push(Item { public: true, ..*item });
        }
        for (item, index) in items.iter().zip(first..) {
            let words = F::PRELUDE[item.span.range()].split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            self.symbols[index].needs = words.filter_map(|word| self.find_helper(word)).collect();
            self.current = SymbolId(index);
            let meaning = match item.kind {
                ItemKind::Function(function) => Meaning::Function(self.signature_of(function)),
                ItemKind::Type(declared) => self.meaning_of(declared),
                _ => Meaning::Unknown,
            };
            self.define(meaning);
        }
    }

    fn meaning_of(&mut self, declared: &tree::TypeDeclaration<'a>) -> Meaning<'a> {
        self.generics = self.build.each(declared.generics.iter().map(|name| name.text));
        let ty = |ty| self.type_of(ty, declared.generics);
        match declared.definition {
            Definition::Alias(ref base) => Meaning::Alias(ty(base)),
            Definition::Record(fields) => {
                Meaning::Record(self.build.each(fields.iter().map(|it| (it.name.text, ty(&it.ty)))))
            }
            Definition::Enum(_) => Meaning::Unknown,
        }
    }

    fn read_symbol(&mut self, id: SymbolId) {
        let symbol = &mut self.symbols[id.0];
        let Some((start, end)) = symbol.tokens else { return };
        symbol.items.clear();
        symbol.needs.clear();
        symbol.diagnostics.clear();
        (self.current, self.module, self.at) = (id, symbol.module, start);
        (self.tokens, self.generics, self.nesting) = (self.modules[self.module].tokens, &[], Default::default());
        self.locals.clear();
        match F::item(self) {
            Err(error) => self.report(error),
            Ok(()) if self.at < end && !self.is_outlining => self.report(self.expected("the next item")),
            Ok(()) => {}
        }
    }

    fn roots(&self) -> Vec<SymbolId> {
        self.ids().filter(|&id| self.symbol(id).is_wanted || self.symbol(id).always_runs).collect()
    }

    /// Reads what the roots need until nothing new is learnt, and says whether it came to that.
    fn settle(&mut self, rounds: usize) -> bool {
        let mut order = Vec::new();
        (0..rounds).any(|_| {
            self.is_unsettled = false;
            // With callees first, one round carries a fact along a whole chain of calls.
            order.iter().for_each(|&id| self.read_symbol(id));
            let read: FxHashSet<_> = order.drain(..).collect();
            order = closure(self.roots(), |id| {
                if !read.contains(&id) {
                    self.read_symbol(id);
                }
                self.symbol(id).needs.clone()
            });
            !self.is_unsettled
        })
    }

    /// These and all that they need, as they are written.
    fn needed(&self, roots: Vec<SymbolId>) -> Vec<SymbolId> {
        let mut all = closure(roots, |id| self.symbol(id).needs.clone());
        all.sort_unstable();
        all
    }

    /// What the loader is given. An imported check that needs what Troth cannot run is left out, with a warning.
    fn kept(&self, loader: &mut Loader) -> Vec<SymbolId> {
        let mut roots = self.roots();
        roots.retain(|&id| {
            let needed = if self.symbol(id).is_wanted { Vec::new() } else { self.needed(vec![id]) };
            let mut found = needed.iter().flat_map(|&id| &self.symbol(id).diagnostics);
            let Some(refusal) = found.find(|found| found.code == "not-supported") else { return true };
            let message = format!("{}, so the checks of imported files that need it are left out", refusal.message);
            loader.report(Diagnostic { severity: Severity::Warning, code: "left-out", message, ..refusal.clone() });
            false
        });
        self.needed(roots)
    }

    /// What these symbols need of other modules than their own, for each of those.
    fn foreign_needs(&self, module: usize, own: &[SymbolId]) -> BTreeMap<usize, Vec<SymbolId>> {
        let mut all: Vec<_> = own.iter().flat_map(|&id| self.symbol(id).needs.iter().copied()).collect();
        all.retain(|id| self.modules[module].spellings.contains_key(id));
        all.sort_unstable();
        all.dedup();
        let mut needs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        all.into_iter().for_each(|id| needs.entry(self.symbol(id).module).or_default().push(id));
        needs.remove(&module);
        needs
    }

    fn import_of(&self, module: usize, from: usize, needed: &[SymbolId]) -> &'a Use<'a> {
        let span = Span { file: self.modules[module].file, start: 0, end: 0 };
        let import = |id: &SymbolId| {
            let there = self.modules[from].spellings.get(id).unwrap_or(&self.symbol(*id).name.text);
            let here = self.modules[module].spellings.get(id).filter(|here| *here != there);
            Import { name: Name { text: there, span }, alias: here.map(|text| Name { text, span }) }
        };
        self.build.one(Use { path: &[], imports: self.build.each(needed.iter().map(import)) })
    }

    fn import_path(&self, file: FileId, imported: FileId, loader: &Loader) -> Option<&'a [Name<'a>]> {
        let absolute = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        let [file_path, target] = [file, imported].map(|file| absolute(loader.sources()[file].path.as_ref()?));
        let bases = [file_path?.parent()?.to_owned(), absolute(loader.project_root())?];
        let target = target?;
        let way = bases.iter().find_map(|base| target.strip_prefix(base).ok())?.with_extension("");
        let parts = way.components().map(|part| {
            let Component::Normal(part) = part else { return None };
            let text = self.build.text(part.to_str().filter(|part| is_identifier(part))?.into());
            Some(Name { text, span: Span { file, start: 0, end: 0 } })
        });
        Some(self.build.all(&parts.collect::<Option<Vec<_>>>()?))
    }

    fn deliver(&mut self, kept: &[SymbolId], loader: &mut Loader<'a, '_>) {
        let mut owned = vec![Vec::new(); self.modules.len()];
        kept.iter().for_each(|&id| owned[self.symbol(id).module].push(id));
        let mut needs: Vec<_> = owned.iter().enumerate().map(|(module, own)| self.foreign_needs(module, own)).collect();
        // Lowered code may name a private type that the original only passes on.
        for id in needs.iter().flat_map(|needs| needs.values().flatten()) {
            self.symbols[id.0].items.iter_mut().for_each(|item| item.public = true);
        }
        for ((place, own), needs) in owned.iter().enumerate().zip(&mut needs) {
            self.modules[place].opened.iter().for_each(|&opened| _ = needs.entry(opened).or_default());
            let symbols = own.iter().map(|&id| self.symbol(id));
            symbols.clone().flat_map(|symbol| &symbol.diagnostics).for_each(|found| loader.report(found.clone()));
            let imports =
                needs.iter().map(|(&from, needed)| (self.import_of(place, from, needed), self.modules[from].file));
            let items = self.build.each(symbols.flat_map(|symbol| symbol.items.iter().copied()));
            loader.define(self.modules[place].file, items, imports.collect());
        }
    }
}
