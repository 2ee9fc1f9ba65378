//! `impl` blocks.

use troth_syntax::tree::{self, ItemKind, Name, VariantPath};

use crate::declare::{Context, DeclarationId, ModuleId, RESULT};
use crate::load::File;
use crate::program::{Binding, Language, Raises, Route, TypeId};
use crate::types::Head;

pub(crate) fn bind_implementations<'a>(context: &mut Context<'a>, files: &[File<'a>]) {
    for file in files {
        for item in file.items {
            let ItemKind::Impl(written) = item.kind else { continue };
            let Some(function) = context.own_function(file.module(), written.function) else { continue };
            context.require_bindable(function, written);
            written.bindings.iter().for_each(|binding| context.bind(file.module(), function, binding));
        }
    }
}

impl<'a> Context<'a> {
    pub(super) fn language(&mut self, name: Name) -> Option<Language> {
        let language = Language::named(name.text);
        if language.is_none() {
            let names = Language::ALL.map(Language::name);
            self.error("unknown-language", name.span, format!("there is no target `{}`", name.text))
                .help(format!("the targets are {}", names.join(", ")))
                .suggest(name.text, names.into_iter().chain(["javascript"]));
        }
        language
    }

    fn require_bindable(&mut self, id: DeclarationId, written: &tree::Impl) {
        let declaration = self[id];
        let mut types = declaration.parameters.iter().chain(&declaration.result);
        let reason = if declaration.is_generic() {
            "it is generic"
        } else if types.any(|written| self.holds_function(written.ty)) {
            "it takes or returns a function"
        } else if declaration.function().is_some_and(|tree| tree.parameters.iter().any(|parameter| parameter.mutable)) {
            "it has a `var` parameter"
        } else if written.bindings.is_empty() {
            "this `impl` names no code"
        } else {
            return;
        };
        let Name { text, span } = written.function;
        self.error("invalid-binding", span, format!("`{text}` cannot be bound: {reason}"));
    }

    fn bind(&mut self, module: ModuleId, function: DeclarationId, written: &tree::Binding) {
        let Some(language) = self.language(written.language) else { return };
        if language == Language::Http {
            self.require_route(function, written);
        }
        let within = written.tolerance.and_then(|tolerance| {
            let parsed = tolerance.text.parse().ok().filter(|within: &f64| within.is_finite());
            if parsed.is_none() {
                self.error("invalid-literal", tolerance.span, "this is not a tolerance").help("write `within 1e-9`");
            }
            parsed
        });
        let exceptions = written.raises.iter().flat_map(|raises| raises.exceptions);
        for (index, exception) in exceptions.clone().enumerate() {
            if let Some(first) = exceptions.clone().take(index).find(|earlier| earlier.text == exception.text) {
                self.report_repeated_clause(format!("`{}` is named twice", exception.text), exception.span, first.span);
            }
        }
        let mut raises = Vec::new();
        for clause in written.raises {
            let variant = self.raised_variant(module, function, clause);
            raises.extend(clause.exceptions.iter().map(|name| Raises { exception: name.text.into(), variant }));
        }
        let (reference, receiver) = (written.location.text.into(), written.receiver.map(|name| name.text.into()));
        let bindings = self.bindings.entry(function).or_default();
        match bindings.iter().find(|binding| binding.language == language).map(|binding| binding.span) {
            None => bindings.push(Binding { language, reference, receiver, raises, within, span: written.span }),
            Some(first) => {
                let message = format!("`{}` already has a {} binding", self[function].name.text, language.name());
                self.error("repeated-binding", written.language.span, message).label(first, "the other one");
            }
        }
    }

    fn require_route(&mut self, id: DeclarationId, written: &tree::Binding) {
        let Some(function) = self[id].function() else { return };
        let is_parameter = |name: &&str| function.parameters.iter().any(|parameter| parameter.name.text == *name);
        let problem = match Route::parse(written.location.text) {
            _ if !function.is_action() => "only an `action` can be bound to `http`".into(),
            _ if written.receiver.is_some() || !written.raises.is_empty() => {
                "`http` takes no `self` or `raises`".into()
            }
            None => format!("write a method ({}) and a path, as in \"POST /sales/{{id}}\"", Route::METHODS.join(", ")),
            Some(route) => match route.placeholders().find(|name| !is_parameter(name)) {
                Some(name) => format!("`{}` has no parameter `{name}`", function.name.text),
                None => return,
            },
        };
        self.error("invalid-binding", written.location.span, problem);
    }

    fn raised_variant(&mut self, module: ModuleId, function: DeclarationId, raises: &tree::Raises) -> Option<u32> {
        let (declaration, span) = (self[function], raises.exceptions[0].span);
        let result = self.types.shape(declaration.result?.ty);
        if result.has_error {
            return None;
        }
        if result.head != Head::Named(RESULT) {
            self.error("invalid-raises", span, format!("`{}` does not return a `Result`", declaration.name.text))
                .help("an exception stands for an `Err`, so the function needs the type `Result[T, E]`");
            return None;
        }
        let error = result.arguments[1];
        if let Some(path) = raises.variant {
            return self.tied_variant(module, error, path);
        }
        let is_obvious = error == TypeId::STRING
            || matches!(self.types.shape(error).head, Head::Named(id)
                if matches!(self[id].written_variants(), [only] if only.values.is_empty()));
        if !is_obvious && declaration.function()?.body.is_none() {
            let message = format!("with no body, nothing says which `{}` this exception stands for", self.show(error));
            self.error("invalid-raises", span, message)
                .help(format!("write `raises {} => Variant`", raises.exceptions[0].text));
        }
        None
    }

    fn tied_variant(&mut self, module: ModuleId, error: TypeId, path: VariantPath) -> Option<u32> {
        let named = match self.types.shape(error).head {
            Head::Named(id) if path.owner.is_none_or(|owner| self.find_type(module, owner.text) == Some(id)) => {
                Some(self[id])
            }
            _ => None,
        };
        let variant = named.and_then(|named| named.variant_named(path.name.text));
        if variant.is_none() {
            let names = named.iter().flat_map(|named| named.written_variants()).map(|variant| variant.name.text);
            let message = format!("the error type `{}` has no variant `{}`", self.show(error), path.name.text);
            self.error("unknown-variant", path.name.span, message).suggest(path.name.text, names);
        }
        path.owner.inspect(|&owner| self.mention_type(module, owner));
        self.mention(path.name.span, named?.written_variants()[variant? as usize].name.span);
        variant
    }
}
