//! Fills each module's scope from its items and imports.

use troth_syntax::tree::{Definition, Import, Item, ItemKind, Name, TypeDeclaration};

use super::{Context, Declaration, DeclarationId, Entry, ModuleId, Named, NamedId, Names, Scope, Source, Written};
use crate::Mention;
use crate::load::File;
use crate::program::TypeId;

/// One of a scope's tables, and what to call its members.
type Table<'a, T> = (&'static str, for<'s> fn(&'s mut Scope<'a>) -> &'s mut Names<'a, T>);

impl<'a> Context<'a> {
    const TYPES: Table<'a, NamedId> = ("a type", |scope| &mut scope.types);
    const VALUES: Table<'a, DeclarationId> = ("a function or constant", |scope| &mut scope.values);
    const FIXTURES: Table<'a, usize> = ("a fixture", |scope| &mut scope.fixtures);

    pub(super) fn collect(&mut self, module: ModuleId, items: &'a [Item<'a>]) {
        for item in items {
            let (name, generics, source) = match item.kind {
                ItemKind::Function(function) => (function.name, function.generics, Source::Function(function)),
                ItemKind::Const(constant) => (constant.name, &[][..], Source::Constant(constant)),
                ItemKind::Type(tree) => {
                    self.collect_type(module, tree, item);
                    continue;
                }
                ItemKind::Roles(roles) => {
                    roles.iter().for_each(|role| self.collect_type(module, role, item));
                    continue;
                }
                ItemKind::Fixture(fixture) => {
                    self.define(module, Self::FIXTURES, fixture.name, self.fixtures.len(), item.public);
                    let environment = self.environment(module, &[]);
                    self.fixtures.push((fixture, environment));
                    continue;
                }
                _ => continue,
            };
            let (environment, Item { public, doc, .. }) = (self.environment(module, generics), *item);
            let id = self.add(Declaration { name, source, environment, public, doc, parameters: &[], result: None });
            self.define(module, Self::VALUES, name, id, public);
        }
    }

    fn collect_type(&mut self, module: ModuleId, tree: &'a TypeDeclaration<'a>, item: &Item<'a>) {
        let (id, environment) = (NamedId(self.named.len() as u32), self.environment(module, tree.generics));
        self.named.push(Named { tree, environment, doc: item.doc, alias: None, variants: &[] });
        self.define(module, Self::TYPES, tree.name, id, item.public);
        self.collect_state(id);
    }

    pub fn add(&mut self, declaration: Declaration<'a>) -> DeclarationId {
        self.declarations.push(declaration);
        DeclarationId(self.declarations.len() as u32 - 1)
    }

    fn define<T: Copy + Eq>(
        &mut self,
        module: ModuleId,
        table: Table<'a, T>,
        name: Name<'a>,
        meaning: T,
        public: bool,
    ) {
        let (what, names) = (table.0, table.1(&mut self.scopes[module.0 as usize]));
        let first = *names.entry(name.text).or_insert(Entry { meaning, public, span: name.span });
        if first.meaning != meaning {
            self.report_repeat(what, name, first.span);
        }
    }

    /// Says whether every import was found.
    pub(super) fn import(&mut self, files: &[File<'a>]) -> bool {
        let mut waiting = Vec::new();
        for file in files {
            for &(tree, from, public) in &file.imports {
                waiting.extend(tree.imports.iter().map(|import| (file.module(), from, import, public)));
            }
        }
        // A `pub use` may bring what another import waits for.
        loop {
            let before = waiting.len();
            waiting.retain(|&(module, from, import, public)| {
                !(self.import_one(Self::TYPES, module, from, import, public)
                    | self.import_one(Self::VALUES, module, from, import, public)
                    | self.import_one(Self::FIXTURES, module, from, import, public))
            });
            if waiting.len() == before {
                waiting.iter().for_each(|&(_, from, import, _)| self.report_unknown_import(from, import.name));
                return waiting.is_empty();
            }
        }
    }

    fn import_one<T: Copy + Eq>(
        &mut self,
        table: Table<'a, T>,
        module: ModuleId,
        from: ModuleId,
        import: &Import<'a>,
        public: bool,
    ) -> bool {
        let Some(&entry) = table.1(&mut self.scopes[from.0 as usize]).get(import.name.text) else { return false };
        self.mentions.push(Mention { at: import.name.span, definition: entry.span, is_label: false, is_import: true });
        if !entry.public {
            self.error("private-item", import.name.span, format!("`{}` is private to its file", import.name.text))
                .label(entry.span, "declared without `pub`");
        }
        self.define(module, table, import.alias.unwrap_or(import.name), entry.meaning, public);
        true
    }

    fn report_unknown_import(&mut self, from: ModuleId, name: Name) {
        let scope = &self[from];
        let names: Vec<_> =
            scope.types.keys().chain(scope.values.keys()).chain(scope.fixtures.keys()).copied().collect();
        let owner = scope.types.iter().find(|(_, entry)| self[entry.meaning].variant_named(name.text).is_some());
        let help = owner.map(|(owner, _)| format!("import `{owner}`, which brings its variants with it"));
        let message = format!("`{}` declares no `{}`", self.sources.name(troth_syntax::FileId(from.0)), name.text);
        let error = self.error("unknown-import", name.span, message);
        error.suggest(name.text, names);
        error.help = help.or(error.help.take());
    }

    pub(super) fn index_variants(&mut self) {
        for scope in &mut self.scopes {
            let mut enums: Vec<_> = scope.types.values().map(|entry| entry.meaning).collect();
            enums.sort_unstable();
            enums.dedup();
            for id in enums {
                let Definition::Enum(variants) = self.named[id.0 as usize].tree.definition else { continue };
                for (variant, index) in variants.iter().zip(0..) {
                    let owners = scope.variants.entry(variant.name.text).or_default();
                    if owners.last().is_none_or(|(owner, _)| *owner != id) {
                        owners.push((id, index));
                    }
                }
            }
        }
    }

    pub(super) fn resolve_signature(&mut self, id: DeclarationId) {
        let mut declaration = self[id];
        let environment = declaration.environment;
        if let Some(function) = declaration.function() {
            declaration.parameters = self.parameters(function.parameters, environment);
            let result = function.result.as_ref().map(|result| self.written(result, environment));
            declaration.result = result.or(Some(Written::plain(TypeId::UNIT)));
        } else if let Source::Constant(constant) = declaration.source {
            declaration.result = constant.ty.as_ref().map(|ty| self.written(ty, environment));
        }
        self.declarations[id.0 as usize] = declaration;
    }
}
