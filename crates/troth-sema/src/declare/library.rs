//! The library's declarations, each parsed when its name is first used.

use troth_syntax::parse;
use troth_syntax::tree::{Definition, Field, Item, ItemKind, Name, TypeDeclaration};

use super::{Context, Declaration, DeclarationId, SECRET, Source};

/// These become [`OPTION`](super::OPTION), [`RESULT`](super::RESULT) and [`SECRET`].
const TYPES: &str =
    "enum Option[T] { None, Some(T) }\nenum Result[T, E] { Ok(T), Err(E) }\ntype Secret[T] { value: T }";

impl<'a> Context<'a> {
    pub(super) fn declare_library_types(&mut self) {
        let items = self.parse_library(TYPES);
        self.collect(self.library_module(), items);
        // With no name, the field is out of every spec's reach.
        let (secret, arena) = (self[SECRET], self.arena);
        let hidden = |&field: &Field<'a>| Field { name: Name { text: "", ..field.name }, ..field };
        let fields = arena.alloc_slice_fill_iter(secret.fields().unwrap_or_default().iter().map(hidden));
        self.named[SECRET.0 as usize].tree =
            arena.alloc(TypeDeclaration { definition: Definition::Record(fields), ..*secret.tree });
    }

    /// The library's functions called `name`.
    pub fn library(&mut self, name: &'a str) -> &'a [DeclarationId] {
        if let Some(known) = self.library.get(name) {
            return known;
        }
        let arena = self.arena;
        let found = troth_library::declarations(name).into_iter().filter_map(|found| self.declare_library(found));
        let found = arena.alloc_slice_copy(&found.collect::<Vec<_>>());
        self.library.insert(name, found);
        found
    }

    fn declare_library(&mut self, found: troth_library::Declaration) -> Option<DeclarationId> {
        let &Item { kind: ItemKind::Function(function), doc, .. } = self.parse_library(found.source).first()? else {
            return None;
        };
        let source = found.native.map_or(Source::Function(function), |native| Source::Native(function, native));
        let (name, environment) = (function.name, self.environment(self.library_module(), function.generics));
        let id = self.add(Declaration { name, source, environment, public: false, doc, parameters: &[], result: None });
        self.resolve_signature(id);
        Some(id)
    }

    fn parse_library(&mut self, text: &'static str) -> &'a [Item<'a>] {
        parse(self.arena, self.sources.add(None, text.into()), text, &mut self.diagnostics)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_library_function_type_checks() {
        let arena = troth_syntax::Arena::new();
        let mut context = Context::new(&arena);
        context.declare_all(&[]);
        let all: Vec<_> = troth_library::sections().flat_map(|(_, declarations)| declarations).collect();
        for declaration in &all {
            for &id in context.library(declaration.name()) {
                crate::body::check_declaration(&mut context, id);
            }
        }
        let rendered: Vec<_> = context.diagnostics.iter().map(|found| found.render(&context.sources, false)).collect();
        assert!(rendered.is_empty(), "{}", rendered.join("\n"));
        assert_eq!(context.declarations.len(), all.len());
    }
}
