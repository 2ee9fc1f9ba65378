//! Items and their clauses.

use super::layout::{INDENT, Separator};
use super::pattern::{commas, variant_path};
use super::{Doc, Printer, docs};
use crate::Span;
use crate::tree::*;

fn generics<'a>(names: &[Name<'a>]) -> Option<Doc<'a>> {
    (!names.is_empty()).then(|| docs!["[", commas(names.iter().map(|name| docs![name.text])), "]"])
}

impl<'a> Printer<'a> {
    pub(super) fn item(&mut self, item: &Item<'a>) -> Doc<'a> {
        let end = item.span.end;
        let text = match item.kind {
            ItemKind::Use(Use { path, imports }) => {
                let imports = self.members(imports, end, Separator::Comma, import_span, |_, import| {
                    docs![import.name.text, import.alias.map(|alias| docs![" as ", alias.text])]
                });
                docs!["use ", Doc::concat(path.iter().map(|part| docs![part.text, "."])), imports.bracketed("{", "}")]
            }
            ItemKind::Type(declared) => self.declaration(declared, item.span),
            ItemKind::Roles(roles) => docs!["role ", commas(roles.iter().map(|role| self.named_record(role, 0)))],
            ItemKind::Const(Const { name, ty, value }) => {
                docs!["const ", name.text, self.annotation(ty.as_ref()), " = ", self.expression(value)]
            }
            ItemKind::Function(function) => self.function(function, end),
            ItemKind::Impl(Impl { function, bindings }) => {
                let bindings = self.members(bindings, end, Separator::CommaOrLine, |it| it.span, Self::binding);
                docs!["impl ", function.text, " ", bindings.braced()]
            }
            ItemKind::Fixture(Fixture { name, clauses, body }) => {
                docs![self.head(docs!["fixture ", name.text], clauses, true), self.block(body)]
            }
            ItemKind::Check(check) => self.check(check, end),
            ItemKind::Goal(Goal { text, clauses }) => self.head(docs!["goal ", self.text(text)], clauses, false),
            ItemKind::Requirement(Requirement { id, priority, text }) => {
                let priority = [" must ", " should ", " may "][*priority as usize];
                docs!["requirement ", self.text(id), priority, self.text(text)]
            }
            ItemKind::Targets(languages) => docs!["targets ", commas(languages.iter().map(|name| docs![name.text]))],
        };
        docs![self.documentation(item.doc), item.public.then_some("pub "), text]
    }

    /// In Troth source it is among the comments.
    fn documentation(&self, text: Option<&'a str>) -> Doc<'a> {
        let lines = text.filter(|_| !self.is_troth).into_iter().flat_map(str::lines);
        Doc::concat(lines.map(|line| docs!["/// ", line, Doc::hardline()]))
    }

    pub(super) fn data(&mut self, declared: &TypeDeclaration<'a>, end: u32) -> Doc<'a> {
        let name = docs![declared.name.text, generics(declared.generics)];
        match declared.definition {
            Definition::Alias(ty) => docs!["type ", name, " = ", self.ty(&ty)],
            Definition::Record(fields) => docs!["type ", name, " ", self.fields(fields, end)],
            Definition::Enum(variants) => {
                docs![
                    "enum ",
                    name,
                    " ",
                    self.members(variants, end, Separator::Comma, variant_span, Self::variant).braced()
                ]
            }
        }
    }

    pub(super) fn fields(&mut self, fields: &[Field<'a>], end: u32) -> Doc<'a> {
        let span = |field: &Field| field.name.span.to(field.ty.span);
        let fields = self.members(fields, end, Separator::Comma, span, |printer, field| {
            docs![printer.documentation(field.doc), field.name.text, ": ", printer.ty(&field.ty)]
        });
        fields.braced()
    }

    fn variant(&mut self, variant: &Variant<'a>) -> Doc<'a> {
        let values = (!variant.values.is_empty()).then(|| docs!["(", self.types(variant.values), ")"]);
        let spelling = variant.spelling.map(|spelling| docs![" = ", self.text(&spelling)]);
        docs![self.documentation(variant.doc), variant.name.text, values, spelling]
    }

    fn function(&mut self, function: &Function<'a>, end: u32) -> Doc<'a> {
        let word = match (function.keyword, function.body) {
            (Keyword::Action, _) => "action ",
            (Keyword::Decision, _) | (_, Some(Body::Decision(_))) => "decision ",
            (Keyword::Fn, _) => "fn ",
        };
        let signature = docs![word, self.signature(function)];
        let head = self.head(signature, function.clauses, function.body.is_some());
        let span = |rule: &Rule| rule.name.span.to(rule.value.span);
        let body = function.body.map(|body| match body {
            Body::Block(block) => self.block(&block),
            Body::Decision(rules) => self.members(rules, end, Separator::Line, span, Self::rule).braced(),
        });
        docs![head, body]
    }

    pub(super) fn signature(&mut self, function: &Function<'a>) -> Doc<'a> {
        let parameters = self.parameters(function.parameters);
        docs![function.name.text, generics(function.generics), parameters, self.result(function.result.as_ref())]
    }

    fn parameters(&mut self, parameters: &[Parameter<'a>]) -> Doc<'a> {
        let span = |parameter: &Parameter| parameter.name.span.to(parameter.ty.span);
        let parameters = self.members(parameters, 0, Separator::Comma, span, |printer, parameter| {
            docs![parameter.mutable.then_some("var "), parameter.name.text, ": ", printer.ty(&parameter.ty)]
        });
        parameters.bracketed("(", ")")
    }

    fn rule(&mut self, rule: &Rule<'a>) -> Doc<'a> {
        let when = rule.condition.map(|when| docs!["rule ", rule.name.text, " when ", self.expression(&when)]);
        docs![when.unwrap_or_else(|| docs!["default"]), " => ", self.expression(&rule.value)]
    }

    fn check(&mut self, check: &Check<'a>, end: u32) -> Doc<'a> {
        let name = if check.kind == CheckKind::Shadow { docs![check.name.text] } else { self.text(&check.name) };
        let parameters = (!check.parameters.is_empty()).then(|| docs![" ", self.parameters(check.parameters)]);
        let is_scenario = check.kind == CheckKind::Scenario;
        let head = self.head(
            docs![check.kind.word(), " ", name, parameters],
            check.clauses,
            is_scenario || check.body.is_some(),
        );
        docs![
            head,
            if is_scenario { Some(self.steps(check.steps, end)) } else { check.body.map(|body| self.block(&body)) }
        ]
    }

    /// The clauses follow on the same line, or each has its own, as then has the body's `{`.
    fn head(&mut self, start: Doc<'a>, clauses: &[Clause<'a>], has_body: bool) -> Doc<'a> {
        if clauses.is_empty() {
            return docs![start, has_body.then_some(" ")];
        }
        let parts: Vec<_> = clauses.iter().map(parts).collect();
        let listed = |a: &Parts, b: &Parts| {
            a.word == b.word && a.is_listed && !self.between(a.span.end, b.span.start).contains('\n')
        };
        let lines: Vec<_> = parts.chunk_by(listed).collect();
        let span = |line: &&[Parts]| line[0].span.to(line[line.len() - 1].span);
        let lines = self.members(&lines, 0, Separator::Space, span, |printer, line| {
            docs![line[0].word, " ", commas(line.iter().map(|parts| printer.clause(parts.clause)))]
        });
        let space = if lines.is_open { Doc::hardline() } else { Doc::line() };
        docs![start, docs![space.clone(), lines.doc].nest(INDENT), has_body.then_some(space)].group()
    }

    /// What follows a clause's word.
    fn clause(&mut self, clause: &Clause<'a>) -> Doc<'a> {
        match clause {
            Clause::Requires(condition) | Clause::Ensures(condition) => self.condition(condition),
            Clause::Using(name) | Clause::Allow(name) => docs![name.text],
            Clause::Id(text) | Clause::Because(text) | Clause::Covers(text) => self.text(text),
            Clause::Verify(Evidence::Test(text) | Evidence::Command(text) | Evidence::Review(text)) => self.text(text),
            Clause::Verify(Evidence::Proof(_)) => docs!["proof"],
            Clause::Effect(_, resource) => super::state::resource(resource),
            Clause::Replay(path) | Clause::Dataset(path) => self.text(path),
            Clause::Bar(Bar { metric, operator, value }) => {
                let value = self.spelling(value.span).unwrap_or(value.text);
                docs![metric.text, " ", super::expression::symbol(*operator), " ", value]
            }
        }
    }

    fn binding(&mut self, binding: &Binding<'a>) -> Doc<'a> {
        let raises = binding.raises.iter().map(|raises| {
            let variant = raises.variant.map(|variant| docs![" => ", variant_path(&variant)]);
            docs!["raises ", commas(raises.exceptions.iter().map(|name| docs![name.text])), variant]
        });
        let receiver = binding.receiver.map(|factory| docs!["self ", self.text(&factory)]);
        let tolerance =
            binding.tolerance.map(|within| docs!["within ", self.spelling(within.span).unwrap_or(within.text)]);
        let clauses = receiver.into_iter().chain(raises).chain(tolerance).map(|clause| docs![Doc::line(), clause]);
        docs![binding.language.text, " ", self.text(&binding.location), Doc::concat(clauses).nest(INDENT).group()]
    }
}

struct Parts<'c, 'a> {
    clause: &'c Clause<'a>,
    word: &'static str,
    span: Span,
    /// Whether several share one word, between commas.
    is_listed: bool,
}

fn parts<'c, 'a>(clause: &'c Clause<'a>) -> Parts<'c, 'a> {
    let (word, span) = match *clause {
        Clause::Requires(condition) => ("requires", condition.span),
        Clause::Ensures(condition) => ("ensures", condition.span),
        Clause::Id(text) => ("id", text.span),
        Clause::Because(text) => ("because", text.span),
        Clause::Covers(text) => ("covers", text.span),
        Clause::Using(name) => ("using", name.span),
        Clause::Allow(name) => ("allow", name.span),
        Clause::Verify(Evidence::Test(text)) => ("verify by test", text.span),
        Clause::Verify(Evidence::Command(text)) => ("verify by command", text.span),
        Clause::Verify(Evidence::Review(text)) => ("verify by review", text.span),
        Clause::Verify(Evidence::Proof(span)) => ("verify by", span),
        Clause::Effect(verb, it) => (verb.word(), it.name.span.to(it.member.unwrap_or(it.name).span)),
        Clause::Replay(path) => ("replay", path.span),
        Clause::Dataset(path) => ("dataset", path.span),
        Clause::Bar(bar) => ("require", bar.metric.span.to(bar.value.span)),
    };
    let is_listed = matches!(clause, Clause::Covers(_) | Clause::Using(_) | Clause::Allow(_) | Clause::Effect(..));
    Parts { clause, word, span, is_listed }
}

fn import_span(import: &Import) -> Span {
    import.name.span.to(import.alias.unwrap_or(import.name).span)
}

fn variant_span(variant: &Variant) -> Span {
    let values = variant.values.last().map(|last| Span { end: last.span.end + 1, ..last.span });
    variant.name.span.to(variant.spelling.map(|it| it.span).or(values).unwrap_or(variant.name.span))
}
