//! Records, enums and aliases.

use std::collections::BTreeMap;

use troth_syntax::tree::{self, Definition, Name};

use super::{Context, Declaration, DeclarationId, Environment, ModuleId, Source, Written};
use crate::program::TypeId;
use crate::types::{ERROR, Head, PRIMITIVES};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NamedId(pub u32);

pub(crate) const OPTION: NamedId = NamedId(0);
pub(crate) const RESULT: NamedId = NamedId(1);
pub(crate) const SECRET: NamedId = NamedId(2);

/// For a type and the places of its arguments that have no value, whether it is known to have one.
type Buildable = BTreeMap<(NamedId, Vec<u32>), bool>;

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
                    if variants.iter().any(|variant| variant.spelling.is_some()) {
                        let spellings = variants.iter().map(|variant| variant.spelling.unwrap_or(variant.name));
                        self.require_distinct("a variant spelt", spellings);
                    }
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

    /// What an alias stands for with these type arguments.
    pub fn applied_alias(&mut self, id: NamedId, arguments: &[Written<'a>]) -> Written<'a> {
        if self.alias(id).ty == ERROR || arguments.is_empty() {
            return self.alias(id);
        }
        let generics = self[id].tree.generics.iter().zip(arguments).map(|(name, written)| (name.text, *written));
        self.expand_alias(id, self.arena.alloc_slice_fill_iter(generics))
    }

    fn expand_alias(&mut self, id: NamedId, generics: &'a [(&'a str, Written<'a>)]) -> Written<'a> {
        let Named { tree, environment, .. } = self[id];
        let Definition::Alias(target) = &tree.definition else { return Written::plain(ERROR) };
        let environment = self.arena.alloc(Environment { generics, sees_variables: false, ..*environment });
        self.resolve_once(tree.name, |context| context.written(target, environment)).unwrap_or(Written::plain(ERROR))
    }

    /// Reports the types of which no value can be built.
    fn require_values(&mut self) {
        let mut buildable: Buildable =
            (0..).zip(&self.named).map(|(id, named)| ((NamedId(id), Vec::new()), named.alias.is_some())).collect();
        loop {
            let open: Vec<_> = buildable.iter().filter(|(_, can)| !**can).map(|(key, _)| key.clone()).collect();
            let (asked, mut changed) = (buildable.len(), false);
            for (id, empty) in open {
                let can_build = |variant: &Variant| {
                    variant.parts.iter().all(|part| self.can_build(part.ty, &empty, &mut buildable))
                };
                if self[id].variants.iter().any(can_build) {
                    buildable.insert((id, empty), true);
                    changed = true;
                }
            }
            if !changed && buildable.len() == asked {
                break;
            }
        }
        // The others may only hold this one.
        if let Some((&(id, _), _)) = buildable.iter().find(|((_, empty), can)| empty.is_empty() && !**can) {
            let Name { text, span } = self[id].tree.name;
            self.error("empty-type", span, format!("no value of `{text}` can be built"))
                .help("an enum needs a variant, and recursion needs a way to end, such as an `Option` or a `List`");
        }
    }

    /// Whether a value is known to exist when the type parameters at the places `empty` have none.
    fn can_build(&self, ty: TypeId, empty: &[u32], buildable: &mut Buildable) -> bool {
        let shape = self.types.shape(ty);
        let mut lacking = (0..).zip(shape.arguments).filter(|(_, part)| !self.can_build(**part, empty, buildable));
        match shape.head {
            Head::Named(id) => {
                let key = (id, lacking.map(|(index, _)| index).collect());
                *buildable.entry(key).or_default()
            }
            Head::Tuple => lacking.next().is_none(),
            Head::Parameter(index, _) => !empty.contains(&index),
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
