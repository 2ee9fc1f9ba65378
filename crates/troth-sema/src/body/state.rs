//! Uses of stores, events, integrations, the caller and secrets.

use troth_syntax::Span;
use troth_syntax::tree::{self, Directive, ExprKind as Written, Name, Resource};

use super::call::{Argument, Call, Callee, waiting};
use super::{Body, Exit, broken, node, preceded, take, unit};
use crate::declare::{OPTION, SECRET, Sort};
use crate::program::{Catching, Expr, ExprKind, Function, FunctionKind, Literal, Mocking, SlotId, StateOp, TypeId};
use crate::types::{ERROR, Head};

const STORE_METHODS: [&str; 5] = ["get", "all", "insert", "update", "delete"];

fn state(op: StateOp, arguments: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
    node(ExprKind::State { op, arguments }, ty, span)
}

/// A call's arguments as its log holds them.
fn logged(mut arguments: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
    match arguments.len() {
        0 => unit(span),
        1 => arguments.remove(0),
        _ => node(ExprKind::Construct { variant: 0, fields: arguments }, ty, span),
    }
}

impl<'a> Body<'a, '_> {
    fn slot(&mut self, sort: Sort, name: Name<'a>, member: Option<Name<'a>>) -> Option<SlotId> {
        self.context.require_slots(self.environment.module, sort, Resource { name, member }).first().copied()
    }

    /// The name that `written` is, if it is declared as this sort.
    fn naming(&self, sort: Sort, written: &tree::Expr<'a>) -> Option<Name<'a>> {
        let Written::Name(text) = written.kind else { return None };
        self.context.find_sort(self.environment.module, sort, text).filter(|_| !self.is_value(text))?;
        Some(Name { text, span: written.span })
    }

    fn is_caller(&self, written: &tree::Expr) -> bool {
        matches!(written.kind, Written::Name("caller")) && !self.is_value("caller")
    }

    pub(super) fn directive(&mut self, directive: &'a Directive<'a>, span: Span) -> Expr {
        self.lower_directive(directive, span).unwrap_or_else(|| broken(span))
    }

    fn lower_directive(&mut self, directive: &'a Directive<'a>, span: Span) -> Option<Expr> {
        Some(match directive {
            Directive::Given(record) => {
                let store = self.slot(Sort::Store, record.name, None)?;
                let value = self.record(record, None, span);
                let ty = value.ty;
                state(StateOp::Given(store), vec![value], ty, span)
            }
            Directive::Emit(record) => {
                let event = self.slot(Sort::Event, record.name, None)?;
                state(StateOp::Emit(event), vec![self.record(record, None, span)], TypeId::UNIT, span)
            }
            Directive::Caller(None) => state(StateOp::Become(0), Vec::new(), TypeId::UNIT, span),
            Directive::Caller(Some(record)) => {
                let role = self.context.require_role(self.environment.module, record.name)?;
                let value = Some(self.record(record, None, span))
                    .filter(|_| !record.fields.is_empty() || record.base.is_some());
                state(StateOp::Become(role + 1), value.into_iter().collect(), TypeId::UNIT, span)
            }
            Directive::Mock(Resource { name, member: None }, _) => {
                self.error("unknown-name", name.span, "a mock is of one function")
                    .help("write `mock Bank.pay => reply`");
                return None;
            }
            Directive::Mock(Resource { name, member }, reply) => {
                let slot = self.slot(Sort::Integration, *name, *member)?;
                let (mocking, reply) = self.mock(slot, reply);
                state(StateOp::Mock(slot, mocking), vec![reply], TypeId::UNIT, span)
            }
            Directive::Reject(digits) => {
                let status = digits.text.parse().ok().filter(|status| (400..600).contains(status));
                if status.is_none() {
                    self.error("invalid-literal", digits.span, "`reject` takes a status from 400 to 599");
                }
                state(StateOp::Reject(status?), Vec::new(), TypeId::NEVER, span)
            }
        })
    }

    fn operation(&self, slot: SlotId) -> Callee {
        Callee::Declared(self.context.slots[slot.0 as usize].operation.expect("the slot is an integration's"))
    }

    fn mock(&mut self, slot: SlotId, reply: &'a tree::Expr<'a>) -> (Mocking, Expr) {
        let signature = self.signature(self.operation(slot));
        let closure = self.context.types.function(&signature.parameters, signature.result);
        let list = self.make(Head::List, &[signature.result]);
        let ways = [(Mocking::Value, signature.result), (Mocking::Sequence, list), (Mocking::Closure, closure)];
        let fits = |&(_, ty): &(Mocking, TypeId)| {
            self.probe(|body| {
                let reported = body.diagnostics.len();
                body.expect(reply, ty);
                !body.has_errors_since(reported)
            })
        };
        let (mocking, ty) = match reply.kind {
            Written::Closure(_) => ways[2],
            _ => ways.into_iter().find(fits).unwrap_or(ways[usize::from(matches!(reply.kind, Written::List(_)))]),
        };
        (mocking, self.expect(reply, ty))
    }

    /// The body of an integration's function.
    pub(super) fn answer_from_mock(&mut self, slot: SlotId, function: &mut Function) {
        let (span, result) = (function.span, function.result);
        let arguments: Vec<_> = function.parameters.iter().map(|parameter| self.read(parameter.local, span)).collect();
        let closure = self.context.types.function(&arguments.iter().map(|value| value.ty).collect::<Vec<_>>(), result);
        let entry = logged(arguments.clone(), self.context.item_of(slot), span);
        let reply = |ty| Box::new(state(StateOp::Reply(slot), Vec::new(), ty, span));
        let kind = ExprKind::If {
            condition: state(StateOp::Call(slot), vec![entry], TypeId::BOOL, span).into(),
            then: node(ExprKind::Apply { callee: reply(closure), arguments }, result, span).into(),
            otherwise: Some(reply(result)),
        };
        (function.kind, function.name) = (FunctionKind::Integration, self.context.slot_name(slot).into());
        function.body = Some(node(kind, result, span));
    }

    /// `Sales[key]`.
    pub(super) fn stored(&mut self, owner: &'a tree::Expr<'a>, key: &'a [tree::Expr<'a>], span: Span) -> Option<Expr> {
        let store = self.naming(Sort::Store, owner)?;
        Some(self.store_method(store, Name { text: "", span }, key, span).unwrap_or_else(|| broken(span)))
    }

    /// A method of a store, an integration, one of its functions, or the caller.
    pub(super) fn state_method(&mut self, name: Name<'a>, written: &'a [tree::Expr<'a>], span: Span) -> Option<Expr> {
        let (receiver, arguments) = written.split_first()?;
        let lowered = if let Some(store) = self.naming(Sort::Store, receiver) {
            self.store_method(store, name, arguments, span)
        } else if let Some(integration) = self.naming(Sort::Integration, receiver) {
            self.slot(Sort::Integration, integration, Some(name)).map(|slot| {
                let arguments = arguments.iter().map(|argument| self.sent(argument)).collect();
                self.resolve_call(Call { arguments, ..Call::new(name, vec![self.operation(slot)], span) })
            })
        } else if let Written::Field(owner, member) = receiver.kind
            && let Some(integration) = self.naming(Sort::Integration, owner)
        {
            self.slot(Sort::Integration, integration, Some(*member))
                .and_then(|slot| self.calls_of(slot, name, arguments, span))
        } else if self.is_caller(receiver) && name.text == "is" {
            let role = self
                .sole_name(name, arguments)
                .and_then(|role| self.context.require_role(self.environment.module, role));
            role.map(|role| state(StateOp::CallerIs(role + 1), Vec::new(), TypeId::BOOL, span))
        } else {
            return None;
        };
        Some(lowered.unwrap_or_else(|| broken(span)))
    }

    fn sole_name(&mut self, callee: Name, arguments: &[tree::Expr<'a>]) -> Option<Name<'a>> {
        if let &[tree::Expr { kind: Written::Name(text), span }] = arguments {
            return Some(Name { text, span });
        }
        self.error("argument-count", callee.span, format!("`{}` takes one declared name", callee.text));
        None
    }

    fn expect_all(&mut self, callee: Name, written: &'a [tree::Expr<'a>], types: &[TypeId]) -> Option<Vec<Expr>> {
        if written.len() != types.len() {
            let wanted = crate::declare::counted(types.len(), "argument");
            self.error("argument-count", callee.span, format!("this takes {wanted}, not {}", written.len()));
            self.abandon(waiting(written), callee.span);
            return None;
        }
        Some(written.iter().zip(types).map(|(written, &ty)| self.expect(written, ty)).collect())
    }

    fn store_method(
        &mut self,
        store: Name<'a>,
        name: Name<'a>,
        written: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Option<Expr> {
        let slot = self.slot(Sort::Store, store, None)?;
        let owner = self.context.slots[slot.0 as usize].owner;
        let (item, key) = (self.context.item_of(slot), self.context.key_of(owner).map_or(ERROR, |(_, ty)| ty));
        let (op, parameter, ty) = match name.text {
            "" => (StateOp::Fetch(slot), Some(key), item),
            "get" => (StateOp::Get(slot), Some(key), self.make(Head::Named(OPTION), &[item])),
            "all" => (StateOp::All(slot), None, self.make(Head::List, &[item])),
            "insert" => (StateOp::Insert(slot), Some(item), TypeId::UNIT),
            "update" => (StateOp::Update(slot), Some(item), TypeId::UNIT),
            "delete" => (StateOp::Delete(slot), Some(key), TypeId::UNIT),
            other => {
                self.error("unknown-name", name.span, format!("a store has no `{other}`"))
                    .help(format!("it has `[key]`, `{}`; `all()` gives a list", STORE_METHODS.join("`, `")))
                    .suggest(other, STORE_METHODS);
                return None;
            }
        };
        let mut arguments = self.expect_all(name, written, parameter.as_slice())?;
        if matches!(op, StateOp::Insert(_) | StateOp::Update(_)) {
            arguments = arguments.into_iter().map(|record| self.enter_alias(store, record)).collect();
        }
        Some(state(op, arguments, ty, span))
    }

    fn calls_of(&mut self, slot: SlotId, name: Name<'a>, written: &'a [tree::Expr<'a>], span: Span) -> Option<Expr> {
        let item = self.context.item_of(slot);
        let calls = state(StateOp::All(slot), Vec::new(), self.make(Head::List, &[item]), span);
        match name.text {
            "calls" => self.expect_all(name, written, &[]).map(|_| calls),
            "called_with" => {
                let parameters = self.signature(self.operation(slot)).parameters;
                let wanted = logged(self.expect_all(name, written, &parameters)?, item, span);
                Some(self.library_call("contains", vec![calls, wanted], span))
            }
            other => {
                self.error("unknown-name", name.span, format!("an integration's function has no `{other}`"))
                    .help("it has `calls()` and `called_with(...)`");
                None
            }
        }
    }

    /// An argument of an integration, which alone may be revealed.
    fn sent(&mut self, written: &'a tree::Expr<'a>) -> Argument<'a> {
        let hidden = match written.kind {
            Written::Method(Name { text: "reveal", .. }, [hidden])
            | Written::Call(tree::Expr { kind: Written::Name("reveal"), .. }, [hidden])
                if self.declared("reveal").is_none() =>
            {
                hidden
            }
            _ => return Argument::Waiting(written),
        };
        let inside = self.fresh();
        let secret = self.make(Head::Named(SECRET), &[inside]);
        Argument::Checked(state(StateOp::Reveal, vec![self.expect(hidden, secret)], inside, written.span))
    }

    pub(super) fn misplaced_reveal(&mut self, _: &'a tree::Expr<'a>, span: Span) -> Expr {
        self.error("exposed-secret", span, "a `Secret` may be revealed only as an integration's argument");
        broken(span)
    }

    pub(super) fn secret(&mut self, written: &'a tree::Expr<'a>, span: Span) -> Expr {
        let value = self.infer(written, None);
        let ty = self.make(Head::Named(SECRET), &[value.ty]);
        node(ExprKind::Construct { variant: 0, fields: vec![value] }, ty, span)
    }

    /// `caller.tenant`.
    pub(super) fn attribute(&mut self, owner: &tree::Expr, name: Name<'a>, span: Span) -> Option<Expr> {
        self.is_caller(owner).then_some(())?;
        let having = self.context.roles.iter().enumerate().filter_map(|(role, &id)| {
            let field = self.context[id].field_named(name.text)?;
            Some((role, field, self.context[id].variants[0].parts[field as usize].ty))
        });
        let having: Vec<_> = having.collect();
        let (code, message) = match having[..] {
            [(role, field, ty), ..] if having.iter().all(|&(.., other)| other == ty) => {
                for &(role, field, _) in &having {
                    self.mention_field(name.span, self.context.roles[role], field, false);
                }
                return Some(state(
                    StateOp::Attribute { role: role as u16, field: field as u16 },
                    Vec::new(),
                    ty,
                    span,
                ));
            }
            [] => ("unknown-field", format!("no role has a field `{}`", name.text)),
            _ => ("type-mismatch", format!("the roles give `{}` different types", name.text)),
        };
        self.error(code, name.span, message)
            .help("declare it once for each role, as in `role Member { tenant: String }`");
        Some(broken(span))
    }

    pub(super) fn emitted(&mut self, event: &'a tree::Expr<'a>, span: Span) -> Expr {
        let event = self.sole_name(Name { text: "emitted", span }, std::slice::from_ref(event));
        let Some(slot) = event.and_then(|event| self.slot(Sort::Event, event, None)) else { return broken(span) };
        let item = self.context.item_of(slot);
        state(StateOp::All(slot), Vec::new(), self.make(Head::List, &[item]), span)
    }

    pub(super) fn status(&mut self, call: &'a tree::Expr<'a>, span: Span) -> Expr {
        let mut call = self.framed("`status`", Exit::Forbidden, |body| body.infer(call, None));
        if !matches!(call.kind, ExprKind::Call { .. }) && !self.is_broken(call.ty) {
            self.error("type-mismatch", call.span, "`status` takes a call of an action");
        }
        let caught = |catching, operand| state(StateOp::Status(catching), vec![operand], TypeId::INT, span);
        let ExprKind::Call { function, arguments } = &mut call.kind else { return caught(Catching::Faults, call) };
        let callee = self.context[self.calls[function.0 as usize].declaration].function();
        if callee.is_none_or(|callee| !callee.is_action()) {
            return caught(Catching::Faults, call);
        }
        // A mistake in an argument is the check's own, unless it only makes the request malformed.
        let (mut statements, mut attempt) = (Vec::new(), Vec::new());
        let answer = self.hold(node(ExprKind::Literal(Literal::Int(400)), TypeId::INT, span), &mut statements);
        for argument in arguments.iter_mut().filter(|it| !matches!(it.kind, ExprKind::Literal(_))) {
            let local = self.hold(take(argument), &mut attempt);
            *argument = self.read(local, argument.span);
        }
        let (place, value) = (self.read(answer, span).into(), caught(Catching::Faults, call).into());
        attempt.push(node(ExprKind::Assign { place, value }, TypeId::UNIT, span));
        self.hold(caught(Catching::Malformed, node(ExprKind::Block(attempt), TypeId::UNIT, span)), &mut statements);
        preceded(statements, self.read(answer, span))
    }
}
