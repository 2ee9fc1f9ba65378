//! Records, enums and aliases.

use troth_syntax::tree::{self, Definition, Name};

use super::{Context, Declaration, DeclarationId, Environment, ModuleId, Source, Written};
use crate::program::TypeId;
use crate::types::{ERROR, Head, PRIMITIVES};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NamedId(pub u32);

pub(crate) const OPTION: NamedId = NamedId(0);
pub(crate) const RESULT: NamedId = NamedId(1);
pub(crate) const SECRET: NamedId = NamedId(2);

#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    pub tree: &'a tree::TypeDeclaration<'a>,
    pub environment: &'a Environment<'a>,
    pub doc: Option<&'a str>,
    /// What an alias stands for, once that is resolved.
    pub alias: Option<Written<'a>>,
    /// A record has one.
    pub variants: &'a [Variant<'a>],
}

#[derive(Clone, Copy)]
pub(crate) struct Variant<'a> {
    pub parts: &'a [Written<'a>],
    pub validator: Option<DeclarationId>,
}

impl<'a> Named<'a> {
    pub fn fields(&self) -> Option<&'a [tree::Field<'a>]> {
        if let Definition::Record(fields) = self.tree.definition { Some(fields) } else { None }
    }

    pub fn field_named(&self, name: &str) -> Option<u32> {
        Some(self.fields()?.iter().position(|field| field.name.text == name)? as u32)
    }

    /// Empty for all but an enum.
    pub fn written_variants(&self) -> &'a [tree::Variant<'a>] {
        if let Definition::Enum(variants) = self.tree.definition { variants } else { &[] }
    }

    pub fn variant_named(&self, name: &str) -> Option<u32> {
        Some(self.written_variants().iter().position(|variant| variant.name.text == name)? as u32)
    }

    pub fn written_parts(&self, variant: u32) -> Vec<&'a tree::Type<'a>> {
        match self.fields() {
            Some(fields) => fields.iter().map(|field| &field.ty).collect(),
            None => self.written_variants()[variant as usize].values.iter().collect(),
        }
    }
}

impl<'a> Context<'a> {
    pub fn find_type(&self, module: ModuleId, name: &str) -> Option<NamedId> {
        let entry = self[module].types.get(name).or_else(|| self[self.library_module()].types.get(name));
        entry.map(|entry| entry.meaning)
    }

    pub(super) fn resolve_named_types(&mut self) {
        for id in (0..self.named.len() as u32).map(NamedId) {
            let count = match self[id].tree.definition {
                Definition::Alias(_) => {
                    self.alias(id);
                    0
                }
                Definition::Record(fields) => {
                    self.require_distinct("a field", fields.iter().map(|field| field.name));
                    1
                }
                Definition::Enum(variants) => {
                    self.require_distinct("a variant", variants.iter().map(|variant| variant.name));
                    let spellings = variants.iter().filter_map(|variant| variant.spelling);
                    self.require_distinct("a variant spelt", spellings);
                    variants.len() as u32
                }
            };
            let variants: Vec<_> = (0..count).map(|variant| self.resolve_variant(id, variant)).collect();
            self.named[id.0 as usize].variants = self.arena.alloc_slice_copy(&variants);
        }
        self.require_values();
    }

    fn resolve_variant(&mut self, id: NamedId, variant: u32) -> Variant<'a> {
        let named @ Named { environment, tree, .. } = self[id];
        let parameters = self.all_written(named.written_parts(variant), environment);
        let validator = parameters.iter().any(|part| part.refinement.is_some()).then(|| {
            let (source, result) = (Source::Validator(id, variant), Some(Written::plain(TypeId::UNIT)));
            self.add(Declaration { name: tree.name, source, environment, public: false, doc: None, parameters, result })
        });
        Variant { parts: parameters, validator }
    }

    /// What an alias stands for, in terms of its own type parameters.
    pub fn alias(&mut self, id: NamedId) -> Written<'a> {
        let written = self[id].alias.unwrap_or_else(|| self.expand_alias(id, self[id].environment.generics));
        self.named[id.0 as usize].alias = Some(written);
        written
    }

    pub(super) fn expand_alias(&mut self, id: NamedId, generics: &'a [(&'a str, Written<'a>)]) -> Written<'a> {
        let Named { tree, environment, .. } = self[id];
        let Definition::Alias(target) = &tree.definition else { return Written::plain(ERROR) };
        let environment = self.arena.alloc(Environment { generics, sees_variables: false, ..*environment });
        self.resolve_once(tree.name, |context| context.written(target, environment)).unwrap_or(Written::plain(ERROR))
    }

    /// Reports the types of which no value can be built.
    fn require_values(&mut self) {
        let mut buildable: Vec<_> = self.named.iter().map(|named| named.alias.is_some()).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, named) in self.named.iter().enumerate() {
                let can_build =
                    |variant: &Variant| variant.parts.iter().all(|part| self.can_build(part.ty, &buildable));
                if !buildable[index] && named.variants.iter().any(can_build) {
                    (buildable[index], changed) = (true, true);
                }
            }
        }
        // The others may only hold this one.
        if let Some(index) = buildable.iter().position(|buildable| !buildable) {
            let Name { text, span } = self.named[index].tree.name;
            self.error("empty-type", span, format!("no value of `{text}` can be built"))
                .help("an enum needs a variant, and recursion needs a way to end, such as an `Option` or a `List`");
        }
    }

    fn can_build(&self, ty: TypeId, buildable: &[bool]) -> bool {
        let shape = self.types.shape(ty);
        match shape.head {
            Head::Named(id) => buildable[id.0 as usize],
            Head::Tuple => shape.arguments.iter().all(|&part| self.can_build(part, buildable)),
            _ => true,
        }
    }

    /// The types of a tuple's or record's fields, or of a variant's values.
    pub fn parts(&mut self, ty: TypeId, variant: u32) -> Vec<TypeId> {
        let shape = self.types.shape(ty);
        let Head::Named(id) = shape.head else { return shape.arguments.to_vec() };
        let parts = self[id].variants[variant as usize].parts;
        parts.iter().map(|part| self.types.substitute(part.ty, shape.arguments)).collect()
    }

    /// A type as a user would write it, with `_` for what is unknown.
    pub fn show(&self, ty: TypeId) -> String {
        let shape = self.types.shape(ty);
        let list = |types: &[TypeId]| types.iter().map(|&ty| self.show(ty)).collect::<Vec<_>>().join(", ");
        if shape.size > 2 * crate::types::MAX_SIZE {
            return "...".into();
        }
        let name = match shape.head {
            Head::Primitive => PRIMITIVES[ty.0 as usize],
            Head::Error | Head::Unknown(_) => "_",
            Head::List => "List",
            Head::Set => "Set",
            Head::Map => "Map",
            Head::Named(id) => self[id].tree.name.text,
            Head::Parameter(_, name) => name,
            Head::Tuple | Head::Function => {
                return match shape.function() {
                    Some((parameters, result)) => format!("fn({}) -> {}", list(parameters), self.show(result)),
                    None => format!("({})", list(shape.arguments)),
                };
            }
        };
        if shape.arguments.is_empty() { name.into() } else { format!("{name}[{}]", list(shape.arguments)) }
    }

    /// Whether a function is anywhere in a value of this type.
    pub fn holds_function(&self, ty: TypeId) -> bool {
        self.reaches(ty, &|head| head == Head::Function, &mut Vec::new())
    }

    /// Whether `ty`, or a type in its arguments or fields, is `wanted`.
    pub fn reaches(&self, ty: TypeId, wanted: &dyn Fn(Head) -> bool, seen: &mut Vec<NamedId>) -> bool {
        let shape = self.types.shape(ty);
        if wanted(shape.head) || shape.arguments.iter().any(|&part| self.reaches(part, wanted, seen)) {
            return true;
        }
        match shape.head {
            Head::Named(id) if !seen.contains(&id) => {
                seen.push(id);
                let mut parts = self[id].variants.iter().flat_map(|variant| variant.parts);
                parts.any(|part| self.reaches(part.ty, wanted, seen))
            }
            _ => false,
        }
    }
}
