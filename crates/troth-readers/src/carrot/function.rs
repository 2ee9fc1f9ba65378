//! Functions, integrations and tests.

use troth_syntax::Span;
use troth_syntax::tree::*;

use super::{Carrot, REFUSED};
use crate::kit::{Head, Kind, Meaning, Parsed, Reader, SymbolId, Ty, Value, refused};

impl<'a> Reader<'a, Carrot<'a>> {
    /// The types of its parameters and then of its result, and the function with no clauses or body.
    fn signature(&mut self) -> Parsed<(Vec<Ty<'a>>, Ty<'a>, Function<'a>)> {
        let (name, (types, parameters)) = (self.word()?, self.parameters(Self::ty)?);
        let (start, result) = (self.span(), self.after("->", Self::ty)?.unwrap_or(Ty::UNIT));
        let written = self.written_result(result, self.since(start));
        Ok((types, result, self.build.function(name, &parameters, written)))
    }

    /// Its meaning is a record of its functions.
    pub(super) fn integration(&mut self, start: Span) -> Parsed<()> {
        self.word()?;
        self.expect("{")?;
        let declared = self.until("}", |reader| {
            let (_, (types, result, function)) = (reader.expect("function")?, reader.scoped(Self::signature)?);
            Ok(((function.name.text, reader.make(Head::Function, &[types, vec![result]].concat())), function))
        })?;
        let (build, (parts, functions)): (_, (Vec<_>, Vec<_>)) = (self.build, declared.into_iter().unzip());
        let nature = Nature::Integration(build.all(&functions));
        self.emit_type(&[], Meaning::Record(build.all(&parts)), Definition::Record(&[]), nature, self.since(start));
        Ok(())
    }

    pub(super) fn function(&mut self, start: Span) -> Parsed<()> {
        let (build, (types, result, function)) = (self.build, self.signature()?);
        self.define_function(&types, function.parameters, result);
        if self.is_outlining {
            return Ok(());
        }
        self.expect("{")?;
        self.state.body.result = Some(result);
        let (mut clauses, mut body, mut updated) = (Vec::new(), None, Vec::new());
        while !self.eat("}") {
            if body.is_none() && self.eat("implements") {
                let (copies, block) = (self.copies(0), self.block()?);
                body = Some(build.preceded(&copies, self.giving(block, result)));
            } else {
                self.clause(result, &mut clauses, &mut updated)?;
            }
        }
        // Troth reads a row to change one of its fields, which is no reading of the function's own.
        for (store, span) in std::mem::take(&mut self.state.body.changed_stores) {
            if !self.state.body.read_stores.contains(&store) && updated.contains(&store) {
                self.state.body.read_stores.push(store);
                clauses.push(Clause::Effect(
                    Verb::Reads,
                    Resource { name: Name { text: self.spell(store), span }, member: None },
                ));
            }
        }
        let body = body.unwrap_or_else(|| {
            let prompt = format!("Do what the name `{}` says, so that its contract and tests hold", function.name.text);
            self.hole(build.text(prompt), self.since(start)).expr
        });
        // Every action is tried for faults. A plain function is too if it has a hole or a contract, and can be proved.
        let is_plain = !self.state.body.reaches_out
            && clauses.iter().all(|clause| matches!(clause, Clause::Ensures(_)))
            && (self.state.body.has_hole || !clauses.is_empty());
        let keyword = if is_plain { Keyword::Fn } else { Keyword::Action };
        let (name, clauses, body) = (self.own_name(), build.all(&clauses), Some(Body::Block(build.as_body(body))));
        self.emit(
            ItemKind::Function(build.one(Function { name, clauses, body, keyword, ..function })),
            self.since(start),
        );
        Ok(())
    }

    pub(super) fn hole(&mut self, prompt: &'a str, span: Span) -> Value<'a> {
        self.state.body.has_hole = true;
        Value::new(Expr { kind: ExprKind::Hole(prompt), span }, Ty::UNKNOWN)
    }

    fn clause(&mut self, result: Ty<'a>, clauses: &mut Vec<Clause<'a>>, updated: &mut Vec<SymbolId>) -> Parsed<()> {
        let keyword = self.token();
        let verb = Verb::ALL.into_iter().find(|verb| keyword.is(verb.word()) && *verb != Verb::Emits);
        if keyword.is_any(&REFUSED) {
            return Err(refused(keyword.name()));
        } else if verb.is_none() && !keyword.is_any(&["requires", "ensures"]) {
            return Err(self.expected("a clause, such as `reads` or `ensures`, or `implements`"));
        }
        self.bump();
        let clause = |reader: &mut Self| match verb {
            Some(Verb::Calls) => {
                let (_, name) = reader.qualified("integration")?;
                Ok(Clause::Effect(Verb::Calls, Resource { name, member: reader.after(".", Self::word)? }))
            }
            Some(verb) => {
                let (store, name) = reader.qualified("store")?;
                updated.extend((verb == Verb::Updates).then_some(store));
                Ok(Clause::Effect(verb, Resource { name, member: None }))
            }
            None if keyword.is("requires") => {
                let name = reader.take(Kind::Word, "a role")?;
                reader.resolve_in("role", name).map(|role| Clause::Allow(Name { text: reader.spell(role), ..name }))
            }
            None => reader.scoped(|reader| {
                reader.bind_as(Name { text: "result", ..keyword.name() }, "result", result);
                let (read, condition) = (reader.state.body.read_stores.len(), reader.condition()?);
                reader.state.body.read_stores.truncate(read);
                Ok(Clause::Ensures(reader.build.one(condition.expr)))
            }),
        };
        clauses.extend(self.joined(",", clause)?);
        Ok(())
    }

    pub(super) fn test(&mut self, start: Span) -> Parsed<()> {
        let (build, name, body) = (self.build, self.take(Kind::Text, "the test's name, in quotes")?, self.block()?);
        let check = build.check(CheckKind::Test, name, Some(build.as_body(self.voided(body))));
        self.emit_check(check, self.since(start));
        Ok(())
    }
}
