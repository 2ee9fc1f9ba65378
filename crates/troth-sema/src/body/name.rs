//! What a name means in an expression.

use troth_syntax::Span;
use troth_syntax::tree::{self, Name};

use super::call::{Call, Callee};
use super::{Body, CallSite, Hint, broken, node};
use crate::declare::{DeclarationId, NamedId, Source};
use crate::program::{Expr, ExprKind, FunctionId};

/// Names from other languages, and Troth's for the same thing.
const SYNONYMS: &[(&[&str], &str)] = &[
    (&["length", "size"], "len"),
    (&["sort"], "sorted"),
    (&["reverse", "rev"], "reversed"),
    (&["append", "add"], "push"),
    (&["includes", "has"], "contains"),
    (&["reduce"], "fold"),
    (&["every"], "all"),
    (&["some"], "any"),
    (&["skip"], "drop"),
    (&["unique", "dedup"], "distinct"),
    (&["substring"], "slice"),
    (&["strip"], "trim"),
    (&["lower", "lowercase", "to_lowercase", "toLowerCase"], "to_lower"),
    (&["upper", "uppercase", "to_uppercase", "toUpperCase"], "to_upper"),
    (&["str"], "to_string"),
    (&["null", "nil", "undefined"], "None"),
    (&["True"], "true"),
    (&["False"], "false"),
];

impl<'a> Body<'a, '_> {
    pub(super) fn name(&mut self, name: Name<'a>, hint: Hint) -> Expr {
        if let Some(&variable) = self.variable(name.text) {
            self.context.mention(name.span, variable.name.span);
            if let Some(rival) = variable.rival {
                self.error("ambiguous-name", name.span, format!("two fixtures declare `{}`", name.text))
                    .label(rival, "one")
                    .label(variable.name.span, "the other one");
            }
            return self.read(variable.value, name.span);
        }
        let declared = self.declared(name.text);
        let hinted = hint.and_then(|hint| self.named(hint));
        let is_expected_variant = || self.variants_named(name.text).any(|(id, _)| Some(id) == hinted);
        if declared.is_none() || is_expected_variant() {
            if let Some(found) = self.variant(name, hint) {
                return found.map_or(broken(name.span), |(id, index)| self.variant_value(id, index, name, hint));
            }
        } else if let Some(constant) = declared.filter(|&id| self.is_constant(id)) {
            return self.constant(constant, name.span);
        }
        let candidates = self.functions_named(name.text);
        if candidates.is_empty() {
            return self.report_unknown_name(name, hint);
        }
        self.function_value(Call::new(name, candidates, name.span), hint)
    }

    pub(super) fn declared(&self, name: &str) -> Option<DeclarationId> {
        self.context[self.environment.module].values.get(name).map(|entry| entry.meaning)
    }

    pub(super) fn is_constant(&self, id: DeclarationId) -> bool {
        matches!(self.context[id].source, Source::Constant(_))
    }

    pub(super) fn is_value(&self, name: &str) -> bool {
        self.variable(name).is_some() || self.declared(name).is_some_and(|id| self.is_constant(id))
    }

    pub(super) fn constant(&mut self, id: DeclarationId, span: Span) -> Expr {
        self.context.mention(span, self.context[id].name.span);
        let ty = super::function::constant_type(self.context, id);
        node(ExprKind::Call { function: self.call_site(id, &[]), arguments: Vec::new() }, ty, span)
    }

    pub(super) fn call_site(
        &mut self,
        declaration: DeclarationId,
        type_arguments: &[crate::program::TypeId],
    ) -> FunctionId {
        self.calls.push(CallSite { declaration, type_arguments: self.context.arena.alloc_slice_copy(type_arguments) });
        FunctionId(self.calls.len() as u32 - 1)
    }

    /// The module's own function first, then the library's.
    pub(super) fn functions_named(&mut self, name: &'a str) -> Vec<Callee> {
        let own = self.declared(name).filter(|&id| !self.is_constant(id));
        own.into_iter().chain(self.context.library(name).iter().copied()).map(Callee::Declared).collect()
    }

    /// The module's own variants first, then those of `Option` and `Result`.
    fn variants_named(&self, name: &str) -> impl Iterator<Item = (NamedId, u32)> {
        let (module, library) = (self.environment.module, self.context.library_module());
        let own = self.context[module].variants.get(name).filter(|_| module != library);
        own.into_iter().chain(self.context[library].variants.get(name)).flatten().copied()
    }

    /// `None` when no variant has this name, and `Some(None)` after reporting that several have.
    pub(super) fn variant(&mut self, name: Name, hint: Hint) -> Option<Option<(NamedId, u32)>> {
        let first = self.variants_named(name.text).next()?;
        let hint = hint.map(|hint| self.shape(hint).function().map_or(hint, |(_, result)| result));
        let hinted = hint.and_then(|hint| self.named(hint));
        if let Some(expected) = self.variants_named(name.text).find(|(id, _)| Some(*id) == hinted) {
            return Some(Some(expected));
        }
        let own = self.context[self.environment.module].variants.get(name.text).map_or(&[][..], Vec::as_slice);
        if own.len() <= 1 {
            return Some(Some(first));
        }
        let choices: Vec<_> =
            own.iter().map(|(id, _)| format!("`{}.{}`", self.context[*id].tree.name.text, name.text)).collect();
        if !hint.is_some_and(|hint| self.is_broken(hint)) {
            self.error("ambiguous-name", name.span, format!("several enums have a variant `{}`", name.text))
                .help(format!("write {}", choices.join(" or ")));
        }
        Some(None)
    }

    /// The enum that `written` names, as the `Tier` of `Tier.Gold` does, and that name.
    pub(super) fn enum_named(&mut self, written: &tree::Expr<'a>) -> Option<(NamedId, Name<'a>)> {
        let tree::ExprKind::Name(name) = written.kind else { return None };
        let id = self
            .find_named(name)
            .filter(|&id| !self.context[id].written_variants().is_empty() && !self.is_value(name))?;
        let name = Name { text: name, span: written.span };
        self.context.mention_type(self.environment.module, name);
        Some((id, name))
    }

    /// The record or enum with this name, through any alias.
    pub(super) fn find_named(&mut self, name: &str) -> Option<NamedId> {
        let id = self.context.find_type(self.environment.module, name)?;
        self.context[id].alias.map_or(Some(id), |alias| self.named(alias.ty))
    }

    pub(super) fn variant_of(&mut self, id: NamedId, name: Name) -> Option<u32> {
        let named = self.context[id];
        let found = named.variant_named(name.text);
        found.inspect(|&variant| self.mention_variant(name.span, id, variant));
        if found.is_none() {
            self.error(
                "unknown-variant",
                name.span,
                format!("`{}` has no variant `{}`", named.tree.name.text, name.text),
            )
            .suggest(name.text, named.written_variants().iter().map(|variant| variant.name.text));
        }
        found
    }

    pub(super) fn mention_variant(&mut self, at: Span, id: NamedId, variant: u32) {
        self.context.mention(at, self.context[id].written_variants()[variant as usize].name.span);
    }

    pub(super) fn mention_field(&mut self, at: Span, id: NamedId, index: u32, is_label: bool) {
        let definition = self.context[id].fields().unwrap_or_default()[index as usize].name.span;
        self.context.mentions.push(crate::Mention { at, definition, is_label, is_import: false });
    }

    pub(super) fn variant_value(&mut self, id: NamedId, variant: u32, name: Name<'a>, hint: Hint) -> Expr {
        self.mention_variant(name.span, id, variant);
        if !self.context[id].variants[variant as usize].parts.is_empty() {
            return self.function_value(Call::new(name, vec![Callee::Variant(id, variant)], name.span), hint);
        }
        node(ExprKind::Construct { variant, fields: Vec::new() }, self.fresh_named(id), name.span)
    }

    /// Whether an expression can be checked only once the type expected of it is known.
    pub(super) fn needs_hint(&self, written: &tree::Expr) -> bool {
        match written.kind {
            tree::ExprKind::Closure(_) | tree::ExprKind::Hole(_) => true,
            tree::ExprKind::Name(name) if !self.is_value(name) => {
                let mut variants = self.variants_named(name);
                let is_plain = |(id, index): (NamedId, u32)| self.context[id].variants[index as usize].parts.is_empty();
                !(variants.next().is_some_and(is_plain) && variants.next().is_none())
            }
            _ => false,
        }
    }

    pub(super) fn report_unknown_name(&mut self, name: Name, hint: Hint) -> Expr {
        let Name { text, span } = name;
        if matches!(text, "think" | "judge") {
            self.error("not-callable", span, format!("`{text}` is not a value")).help("call it inside a closure");
        } else if self.context.is_type_name(self.environment.module, text) {
            self.error("unknown-name", span, format!("`{text}` is a type, not a value")).help(match text {
                "Set" | "Map" | "List" | "Bytes" => {
                    "write `[1, 2]`, `[1, 2].to_set()`, `{\"a\": 1}` or `[1, 2].to_bytes()`"
                }
                _ => "build a record as `Name { field: value }`, and convert with a function such as `to_decimal`",
            });
        } else if !self.lacks_fixture {
            let help = self.unknown_name_help(text, hint);
            self.error("unknown-name", span, format!("there is nothing called `{text}` here")).help = help;
        }
        broken(span)
    }

    fn unknown_name_help(&mut self, name: &str, hint: Hint) -> Option<String> {
        match name {
            _ if !self.context.can_suggest() || self.diagnostics.len() > 100 => return None,
            "it" => {
                return Some("`it` is the value in a type's `where`; a closure names its parameter: `|x| ...`".into());
            }
            "caller" => return Some("write `caller.field`, or `caller.is(Role)`".into()),
            "result" => return Some("`result` is the function's value in an `ensures` clause".into()),
            "iter" | "into_iter" | "collect" | "clone" => return Some("leave it out: collections are values".into()),
            _ => {}
        }
        let context = &*self.context;
        let owner = context.named.iter().find(|named| named.variant_named(name).is_some()).map(|named| named.tree.name);
        let import = match owner {
            Some(owner) => context.import_help(|_| Some(owner.span), owner.text),
            None => context.import_help(|scope| scope.values.get(name).map(|entry| entry.span), name),
        };
        let scope = &context[self.environment.module];
        let expected = hint.and_then(|hint| self.named(hint)).into_iter().flat_map(|id| context[id].written_variants());
        let own = self.variables.iter().map(|variable| variable.name.text);
        let own = own.chain(scope.values.keys().chain(scope.variants.keys()).copied());
        let library = troth_library::sections().flat_map(|(_, all)| all).map(|declaration| declaration.name());
        let library = library.chain([
            "Some",
            "None",
            "Ok",
            "Err",
            "assert",
            "assume",
            "faults",
            "fail",
            "matched_rule",
            "status",
            "emitted",
            "secret",
        ]);
        let near = troth_syntax::closest(name, expected.map(|variant| variant.name.text))
            .or_else(|| troth_syntax::closest(name, own))
            .or_else(|| SYNONYMS.iter().find(|(foreign, _)| foreign.contains(&name)).map(|(_, usual)| *usual))
            .or_else(|| troth_syntax::closest(name, library));
        import.or(near.map(|near| format!("did you mean `{near}`?")))
    }
}
