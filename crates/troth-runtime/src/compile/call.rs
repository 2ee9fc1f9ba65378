//! Calls of functions, natives and closures. The library's small functions, and those that take a closure, are inlined.

use troth_library::{Native, Value};
use troth_sema::program::{Expr, ExprKind, Function, FunctionId, FunctionKind, LocalId, Parameter, Type, TypeId};

use super::{Compiler, Context, Home, Scope};
use crate::image::{Flavor, Memo, Unit, add};
use crate::op::{Bank, Extent, Op, Register, Slot};

/// In expressions.
const SMALL_FUNCTION: usize = 24;

impl<'p> Compiler<'_, '_, 'p> {
    pub(super) fn call(&mut self, call: &'p Expr, id: FunctionId, arguments: &'p [Expr], dst: Register) {
        let function = &self.program[id];
        let flavor = Flavor { rule_name: false, ..self.flavor };
        let is_bound = |lane| self.source.leaves_model(id, lane);
        if function.kind == FunctionKind::Constant && !flavor.lane.is_some_and(is_bound) {
            let memo = self
                .image
                .constant_memos
                .get(&(id, flavor.on_model()))
                .copied()
                .unwrap_or_else(|| self.memo(id, Vec::new()));
            self.image.constant_memos.insert((id, flavor.on_model()), memo);
            self.emit(Op::Recall { dst, memo });
        } else if function.kind != FunctionKind::Library {
            self.call_code(call, id, flavor, arguments, dst);
        } else if arguments.iter().all(|argument| matches!(argument.kind, ExprKind::Literal(_))) {
            // Such as `date("2027-01-31")`.
            let memo = self.memo(id, arguments.iter().filter_map(|argument| self.known(argument)).collect());
            self.emit(Op::Recall { dst, memo });
        } else if let Some(body) = self.inlinable(function) {
            self.inline(call, id, body, arguments, dst);
        } else {
            self.call_code(call, id, flavor, arguments, dst);
        }
    }

    pub(super) fn matched_rule(&mut self, call: &'p Expr, decision: FunctionId, arguments: &'p [Expr], dst: Register) {
        self.call_code(call, decision, Flavor { rule_name: true, ..self.flavor.on_model() }, arguments, dst);
    }

    fn memo(&mut self, function: FunctionId, arguments: Vec<Value>) -> u32 {
        let code = self.image.function(function, self.flavor.on_model(), self.pending);
        add(&mut self.image.memos, Memo { code, arguments })
    }

    fn call_code(&mut self, call: &'p Expr, id: FunctionId, flavor: Flavor, arguments: &'p [Expr], dst: Register) {
        let code = self.image.function(id, flavor, self.pending);
        let parameters = &self.program[id].parameters;
        // Asking for a rule's name changes nothing.
        let is_changed = |parameter: &Parameter| parameter.mutable && !flavor.rule_name;
        let changed = arguments.iter().zip(parameters).enumerate().filter(|(_, (_, parameter))| is_changed(parameter));
        let places: Vec<_> = changed.map(|(index, (place, _))| (index, self.place(place, call))).collect();
        let (base, result) = self.open_frame(dst);
        let registers: Vec<Register> = (arguments.iter().zip(parameters))
            .map(
                |(argument, parameter)| {
                    if is_changed(parameter) { self.register_for(argument.ty) } else { self.fresh(argument) }
                },
            )
            .collect();
        for (index, place) in &places {
            let register = registers[*index];
            // Moving a value out lets the callee change it in place, but two arguments may overlap.
            if register.bank == Bank::Value && places.iter().filter(|(_, other)| other.root == place.root).count() == 1
            {
                self.inside(place.root, &place.path, &mut |this, src| this.transfer(register, src));
            } else {
                self.fetch(place, register);
            }
        }
        self.emit(Op::Call { code, base });
        places.iter().for_each(|(index, place)| self.store(place, registers[*index]));
        self.transfer(dst, result);
    }

    /// Starts a callee's frame at the top of this one. Gives its base, and where its result will be.
    fn open_frame(&mut self, dst: Register) -> (Extent, Register) {
        let top = self.top;
        let mut result_in = |bank: Bank, top: u16| {
            let is_on_top = (dst.bank == Bank::Value) == (bank == Bank::Value) && dst.index == top - 1;
            if is_on_top { dst.index } else { self.register(bank).index }
        };
        let base = Extent { words: result_in(Bank::Word, top.words), values: result_in(Bank::Value, top.values) };
        (base, Register { index: if dst.bank == Bank::Value { base.values } else { base.words }, ..dst })
    }

    /// Runs the validator, if there is one, on the fields of the record or variant in `slot`.
    pub(super) fn validate(&mut self, ty: TypeId, variant: u32, slot: Slot) {
        let Some(validator) = self.program[ty].validator(variant) else { return };
        let code = self.image.function(validator, Flavor::default(), self.pending);
        let base = Extent { words: self.word(), values: self.slot() };
        for (index, field) in self.program[ty].parts(variant).into_iter().enumerate() {
            let dst = self.register_for(field);
            self.emit(Op::Field { dst, of: slot, index: index as u16 });
        }
        self.emit(Op::Call { code, base });
    }

    pub(super) fn native(&mut self, call: &'p Expr, native: Native, arguments: &'p [Expr], dst: Register) {
        use Native::*;
        match (native, arguments) {
            (ListLen | BytesLen, [sequence]) => {
                let of = self.operand(sequence).index;
                self.emit(Op::Len { dst: dst.index, of });
            }
            (IntToDecimal, [int]) => {
                let src = self.operand(int).index;
                self.emit(Op::Widen { dst: dst.index, src });
            }
            (EpochDay | EpochMicroseconds | Microseconds | ToMicroseconds, [word]) => self.compile(word, Some(dst)),
            (ListPush, [list, item]) => {
                let place = self.place(list, call);
                let src = if self.bank(item.ty) == Bank::Value { self.fresh(item) } else { self.operand(item) };
                self.inside(place.root, &place.path, &mut |this, list| this.emit(Op::Push { list: list.index, src }));
            }
            (_, [receiver, others @ ..]) if native.changes_receiver() => {
                let place = self.place(receiver, call);
                let first = self.register(Bank::Value);
                self.boxed_all(others);
                let op = Op::Native { native, dst, first: first.index, end: self.top.values, keep_first: true };
                self.inside(place.root, &place.path, &mut |this, receiver| {
                    this.transfer(first, receiver);
                    this.emit(op);
                    this.transfer(receiver, first);
                });
            }
            _ => {
                let first = self.boxed_all(arguments);
                self.emit(Op::Native { native, dst, first, end: self.top.values, keep_first: false });
                // The instruction clears its arguments itself.
                self.top.values = first;
            }
        }
    }

    pub(super) fn closure(&mut self, lambda: &'p Expr, dst: Register) {
        let (ExprKind::Lambda { parameters, body }, &Type::Function { result, .. }) =
            (&lambda.kind, &self.program[lambda.ty])
        else {
            unreachable!("a closure is a lambda")
        };
        let captures = lambda.free_locals();
        let first = self.top.values;
        for &capture in &captures {
            let slot = self.register(Bank::Value);
            self.scoped(|this| this.local(capture, slot));
        }
        let flavor = Flavor { rule_name: false, ..self.flavor };
        let unit = Unit::Closure { parameters, body, captures, result };
        let code = self.image.queue(self.scope().id, flavor, unit, self.pending);
        self.emit(Op::Construct { dst: dst.index, variant: code, first, end: self.top.values });
    }

    pub(super) fn apply(&mut self, callee: &'p Expr, arguments: &'p [Expr], dst: Register) {
        if let ExprKind::Local(local) = callee.kind
            && let Home::Closure { lambda, scope, probe } = self.home(local)
            && let ExprKind::Lambda { parameters, body } = &lambda.kind
        {
            let homes = self.pass(arguments, None);
            probe.inspect(|&probe| self.emit(Op::Probe { probe }));
            return self.enter(scope, parameters.iter().copied().zip(homes), body, dst);
        }
        let (base, result) = self.open_frame(dst);
        for argument in std::iter::once(callee).chain(arguments) {
            self.fresh(argument);
        }
        self.emit(Op::Apply { base });
        self.transfer(dst, result);
    }

    fn inlinable(&self, function: &'p Function) -> Option<&'p Expr> {
        let body = function.body.as_ref()?;
        let takes_closure =
            function.parameter_locals().any(|local| matches!(self.program[local.ty], Type::Function { .. }));
        let (mut size, mut recurses) = (0, false);
        body.walk(&mut |expr| {
            size += 1;
            recurses |= matches!(expr.kind, ExprKind::Call { function: callee, .. } if self.program[callee].span == function.span);
        });
        let is_plain = function.requires.is_empty() && function.parameters.iter().all(|parameter| !parameter.mutable);
        (is_plain && !recurses && (takes_closure || size <= SMALL_FUNCTION)).then_some(body)
    }

    fn inline(&mut self, call: &Expr, id: FunctionId, body: &'p Expr, arguments: &'p [Expr], dst: Register) {
        let function = &self.program[id];
        let rule = self.item_rule(call);
        let homes = self.pass(arguments, rule);
        self.scopes.push(Scope { id, function, locals: vec![None; function.locals.len()] });
        let parameters = function.parameters.iter().map(|parameter| parameter.local);
        self.enter(self.scopes.len() - 1, parameters.zip(homes), body, dst);
        self.scopes.pop();
    }

    /// Where inlined code will find each argument.
    fn pass(&mut self, arguments: &'p [Expr], probe: Option<u32>) -> Vec<Home<'p>> {
        let homes = arguments.iter().enumerate().map(|(index, argument)| match argument.kind {
            ExprKind::Lambda { .. } => Home::Closure { lambda: argument, scope: self.context.scope, probe },
            ExprKind::Local(local) if self.register_of(local).is_none() => self.home(local),
            _ => Home::Register(self.operand_before(argument, &arguments[index + 1..])),
        });
        homes.collect()
    }

    /// Compiles the body of an inlined function or closure.
    fn enter(
        &mut self,
        scope: usize,
        parameters: impl Iterator<Item = (LocalId, Home<'p>)>,
        body: &'p Expr,
        dst: Register,
    ) {
        let end = self.label();
        self.within(Context { scope, exit: (Some(dst), end), noting: false, ..self.context }, |this| {
            parameters.for_each(|(parameter, home)| this.bind(parameter, home));
            this.compile(body, Some(dst));
        });
        self.place_label(end);
    }
}
