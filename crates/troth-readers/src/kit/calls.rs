//! Calls, and the building of records and variants.

use troth_syntax::tree::{Clause, Expr, ExprKind, ItemKind, Name, Parameter, Statement};
use troth_syntax::{Diagnostic, Span};

use super::types::Solutions;
use super::{Case, Format, Head, Meaning, Parsed, Part, Reader, Signature, SymbolId, Ty, Value};

pub type Fields<'a> = [(Name<'a>, Value<'a>)];

impl<'a, F: Format<'a>> Reader<'a, F> {
    /// Those of the functions with this name in Troth's library.
    pub(super) fn signatures(&mut self, name: &'a str) -> &'a [Signature<'a>] {
        if let Some(known) = self.library.get(name) {
            return known;
        }
        let found = troth_library::declarations(name).into_iter().filter_map(|declaration| {
            let text = self.build.text(format!("fn {}", declaration.signature()));
            let items = troth_syntax::parse(self.build.0, self.source().1.file, text, &mut Vec::new());
            if let ItemKind::Function(function) = items.first()?.kind {
                Some(self.signature_of(function))
            } else {
                None
            }
        });
        let found = self.build.each(found);
        self.library.insert(name, found);
        found
    }

    /// The function of Troth's library that takes these arguments, going by the first.
    pub fn library_signature(&mut self, name: &'a str, arguments: &[Value<'a>]) -> Option<Signature<'a>> {
        let receiver = self.base(arguments.first()?.ty).head;
        let all = self.signatures(name).iter().filter(|signature| signature.parameters.len() == arguments.len());
        let mut fitting = all.filter(|signature| {
            let first = signature.parameters[0].head;
            first == receiver || receiver == Head::Unknown || matches!(first, Head::Parameter(_))
        });
        let first = *fitting.next()?;
        let is_settled = fitting.all(|other| other.result == first.result);
        Some(if is_settled { first } else { Signature { result: Ty::UNKNOWN, ..first } })
    }

    pub fn define_function(&mut self, types: &[Ty<'a>], parameters: &[Parameter<'a>], result: Ty<'a>) {
        let changes = self.build.each(parameters.iter().map(|parameter| parameter.mutable));
        self.define(Meaning::Function(Signature { parameters: self.build.all(types), changes, result }));
    }

    /// Any `requires` and `ensures` that come next.
    pub fn contracts(
        &mut self,
        result: Ty<'a>,
        condition: fn(&mut Self) -> Parsed<Value<'a>>,
    ) -> Parsed<&'a [Clause<'a>]> {
        let mut clauses = Vec::new();
        while self.token().is_any(&["requires", "ensures"]) {
            let keyword = self.bump();
            let holds = self.scoped(|reader| {
                if keyword.is("ensures") {
                    reader.bind_as(Name { text: "result", ..keyword.name() }, "result", result);
                }
                condition(reader)
            })?;
            let holds = self.build.one(holds.expr);
            clauses.push(if keyword.is("ensures") { Clause::Ensures(holds) } else { Clause::Requires(holds) });
        }
        Ok(self.build.all(&clauses))
    }

    /// A call of Troth's library.
    pub fn library(&mut self, name: &'a str, arguments: &[Value<'a>], span: Span) -> Value<'a> {
        let build = self.build;
        let unknown = Signature { parameters: &[], changes: &[], result: Ty::UNKNOWN };
        let signature = self.library_signature(name, arguments).unwrap_or(unknown);
        self.reserve(name);
        // The receiver chooses among the functions of this name, so a literal there must keep its type.
        let receiver = arguments.first().filter(|_| signature.changes.first() != Some(&true)).map(|first| first.expr);
        self.passing(signature, arguments, |mut arguments| {
            receiver.inspect(|&receiver| arguments[0] = receiver);
            build.method(name, &arguments, span)
        })
    }

    pub fn prelude(&mut self, name: &str, arguments: &[Value<'a>], span: Span) -> Parsed<Value<'a>> {
        self.call(self.helper(name), arguments, span)
    }

    pub fn call(&mut self, id: SymbolId, arguments: &[Value<'a>], span: Span) -> Parsed<Value<'a>> {
        self.call_with(id, arguments, &[], span)
    }

    /// `hidden` are further arguments, which the original does not have.
    pub fn call_with(
        &mut self,
        id: SymbolId,
        arguments: &[Value<'a>],
        hidden: &[Expr<'a>],
        span: Span,
    ) -> Parsed<Value<'a>> {
        let Meaning::Function(signature) = self.meaning(id) else {
            let callee = self.value_of_symbol(id, span)?;
            return Ok(self.apply(callee, arguments, span));
        };
        if signature.parameters.len() != arguments.len() {
            let (name, wanted) = (self.symbol(id).name.text, signature.parameters.len());
            let message = format!(
                "`{name}` takes {wanted} argument{}, not {}",
                if wanted == 1 { "" } else { "s" },
                arguments.len()
            );
            return Err(Diagnostic::error("argument-count", span, message));
        }
        let (build, name) = (self.build, self.spell(id));
        Ok(self.passing(signature, arguments, |arguments| build.call(name, &[&arguments, hidden].concat(), span)))
    }

    /// A call of a function that is a value.
    pub fn apply(&mut self, callee: Value<'a>, arguments: &[Value<'a>], span: Span) -> Value<'a> {
        let result = self.base(callee.ty).arguments.last().copied().unwrap_or(Ty::UNKNOWN);
        let exprs: Vec<_> = arguments.iter().map(|argument| argument.expr).collect();
        Value::new(self.build.apply(callee.expr, &exprs, span), result)
    }

    /// A constant, or a function that is not called.
    pub fn value_of_symbol(&mut self, id: SymbolId, span: Span) -> Parsed<Value<'a>> {
        let ty = match self.meaning(id) {
            Meaning::Constant(ty) | Meaning::Variable(ty) => ty,
            Meaning::Function(Signature { parameters, result, .. }) => {
                self.substitute(self.make(Head::Function, &[parameters, &[result]].concat()), &Vec::new())
            }
            Meaning::Unknown => Ty::UNKNOWN,
            Meaning::Alias(_) | Meaning::Record(_) | Meaning::Enum(_) => {
                let message = format!("`{}` is a type, not a value", self.symbol(id).name.text);
                return Err(Diagnostic::error("unknown-name", span, message));
            }
        };
        Ok(Value::new(self.build.name(self.spell(id), span), ty))
    }

    fn passing(
        &mut self,
        signature: Signature<'a>,
        arguments: &[Value<'a>],
        call: impl FnOnce(Vec<Expr<'a>>) -> Expr<'a>,
    ) -> Value<'a> {
        let (mut solutions, mut held, mut exprs) = (Solutions::new(), Vec::new(), Vec::with_capacity(arguments.len()));
        for (index, &argument) in arguments.iter().enumerate() {
            let declared = signature.parameters.get(index).copied().unwrap_or(Ty::UNKNOWN);
            self.solve(declared, argument.ty, &mut solutions);
            exprs.push(match signature.changes.get(index) {
                Some(true) => self.place(argument, &mut held),
                _ => self.fitted(argument, declared),
            });
        }
        Value::new(self.build.preceded(&held, call(exprs)), self.substitute(signature.result, &solutions))
    }

    /// The value as something that can change. What is no variable is put in one.
    pub fn place(&mut self, value: Value<'a>, held: &mut Vec<Statement<'a>>) -> Expr<'a> {
        if self.change(&value.expr) {
            return value.expr;
        }
        let name = Name { text: self.unused(self.build.text(format!("held{}", held.len() + 1))), span: value.span() };
        held.push(self.build.binding(true, name, None, value.expr));
        self.build.name(name.text, name.span)
    }

    /// The type of a record or enum that is built of these values.
    fn instance(&self, id: SymbolId, parts: impl Iterator<Item = (Ty<'a>, Ty<'a>)>) -> Ty<'a> {
        let mut solutions = Solutions::new();
        parts.for_each(|(declared, actual)| self.solve(declared, actual, &mut solutions));
        let generics = self.symbol(id).generics.iter().map(|name| Ty::plain(Head::Parameter(name)));
        self.substitute(Ty { head: Head::Declared(id), arguments: self.build.each(generics) }, &solutions)
    }

    /// `name: value` up to and including a `}`.
    pub fn labelled_values(&mut self, value: fn(&mut Self) -> Parsed<Value<'a>>) -> Parsed<Vec<(Name<'a>, Value<'a>)>> {
        self.until("}", |reader| Ok((reader.word()?, reader.expect(":").and_then(|_| value(reader))?)))
    }

    pub fn record(&mut self, id: SymbolId, base: Option<Value<'a>>, fields: &Fields<'a>, span: Span) -> Value<'a> {
        let parts = self.fields(Ty::plain(Head::Declared(id))).unwrap_or_default();
        let declared = |name: &Name| parts.iter().find(|part| part.0 == name.text).map_or(Ty::UNKNOWN, |part| part.1);
        let exprs: Vec<_> = fields.iter().map(|(name, value)| (*name, self.fitted(*value, declared(name)))).collect();
        let ty = self.instance(id, fields.iter().map(|(name, value)| (declared(name), value.ty)));
        let name = Name { text: self.spell(id), span };
        Value::new(self.build.record(name, base.map(|base| base.expr), &exprs, span), ty)
    }

    pub fn case(&self, owner: Ty<'a>, name: Name) -> Parsed<Case<'a>> {
        let cases = self.cases(owner);
        cases.iter().find(|case| case.name == name.text).copied().ok_or_else(|| {
            let mut error =
                Diagnostic::error("unknown-variant", name.span, format!("there is no variant `{}`", name.text));
            error.suggest(name.text, cases.iter().map(|case| case.name));
            error
        })
    }

    /// Troth's variants have no named fields, so these come in the declared order.
    pub fn in_order(&self, case: Case<'a>, fields: &Fields<'a>, span: Span) -> Parsed<Vec<Value<'a>>> {
        let given = |(part, _): &Part| fields.iter().find(|(name, _)| name.text == *part).map(|(_, value)| *value);
        let values = case.parts.iter().map(given).collect::<Option<Vec<_>>>();
        values.filter(|values| values.len() == fields.len()).ok_or_else(|| {
            let names: Vec<_> = case.parts.iter().map(|(name, _)| format!("`{name}`")).collect();
            Diagnostic::error(
                "missing-field",
                span,
                format!("`{}` has exactly these fields: {}", case.name, names.join(", ")),
            )
        })
    }

    pub fn variant(&mut self, id: SymbolId, case: Case<'a>, values: &[Value<'a>], span: Span) -> Value<'a> {
        let declared = case.parts.iter().map(|part| part.1).chain(std::iter::repeat(Ty::UNKNOWN));
        let exprs: Vec<_> = values.iter().zip(declared.clone()).map(|(&value, ty)| self.fitted(value, ty)).collect();
        let ty = self.instance(id, declared.zip(values.iter().map(|value| value.ty)));
        let name = Name { text: self.build.identifier(case.name), span };
        Value::new(self.build.variant(self.spell(id), name, &exprs, span), ty)
    }

    pub fn tuple(&self, items: &[Value<'a>], span: Span) -> Value<'a> {
        let expr = Expr { kind: ExprKind::Tuple(self.build.each(items.iter().map(|item| item.expr))), span };
        Value::new(expr, Ty { head: Head::Tuple, arguments: self.build.each(items.iter().map(|item| item.ty)) })
    }
}
