//! Calls: by the callee's body, or by its contract.

use std::rc::Rc;

use troth_sema::program::{Condition, ConditionKind, Expr, ExprKind, FunctionId, FunctionKind, Program, Seen, TypeId};

use super::control::Target;
use super::symbol::Closure;
use super::{Doubt, Encoder, Flow, Frame, Relation, Stop, Symbol};
use crate::term::{Sort, Term};

const DEEPEST: usize = 300;
/// How deep a function may call itself under conditions that depend on the input.
const OPEN_DEPTH: usize = 40;
/// The VM has a limit on depth, so induction needs a measure that cannot fall for longer than this.
const INDUCTION_DEPTH: u32 = 20_000;

/// How calls are encoded.
pub(crate) enum Calls<'a> {
    Bodies,
    /// A function with no body stands for its contract. With `recursive`, so does one that calls itself.
    Contracts {
        recursive: bool,
        /// Lets the function under proof rest on its own contract wherever this measure falls.
        induction: Option<Measure>,
    },
    /// The spec's functions may be any functions. Holds each call so far.
    Arbitrary(Naming<'a>, Vec<ArbitraryCall<'a>>),
}

/// Gives two functions, of one program or of two, the same name just when they are the same function.
pub type Naming<'n> = &'n dyn Fn(&Program, FunctionId) -> String;

pub(crate) struct ArbitraryCall<'a> {
    callee: String,
    arguments: Vec<Symbol<'a>>,
    result: Symbol<'a>,
    faults: Term<'a>,
}

/// An integer parameter, or the length of one, that each recursive call moves the same way.
#[derive(Clone, Copy)]
pub(crate) struct Measure {
    pub parameter: usize,
    pub rises: bool,
}

impl Measure {
    fn of<'a>(self, arguments: &[Symbol<'a>]) -> Option<Term<'a>> {
        let size = match &arguments[self.parameter] {
            Symbol::Scalar(int) if int.sort() == Sort::Int => *int,
            Symbol::Scalar(text) if text.sort() == Sort::Text => text.text_len(),
            Symbol::Sequence(items) => items.len(),
            _ => return None,
        };
        Some(if self.rises { -size } else { size })
    }
}

/// Whether running `from` can call `to`, validators included.
fn reaches(program: &Program, from: FunctionId, to: FunctionId) -> bool {
    let mut reached = Seen::of(program.called_by(from));
    while let Some(next) = reached.take() {
        if next == to {
            return true;
        }
        reached.extend(program.called_by(next));
    }
    false
}

pub(crate) fn is_recursive(program: &Program, function: FunctionId) -> bool {
    reaches(program, function, function)
}

impl<'a> Encoder<'a> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &'a [Expr]) -> Flow<'a> {
        let function = &self.program[id];
        self.has_recursed |= function.kind != FunctionKind::Library && self.active.iter().any(|call| call.0 == id);
        let in_contract = self.frame.in_contract && function.kind != FunctionKind::Constant;
        self.with_arguments(
            arguments,
            |at| function.parameters[at].mutable,
            |this, arguments| this.enter(id, arguments, in_contract, |this, arguments| this.result(arguments)),
        )
    }

    pub(super) fn matched_rule(&mut self, decision: FunctionId, arguments: &'a [Expr]) -> Flow<'a> {
        let mut arguments = self.each(arguments)?;
        let Some(ExprKind::Rules(rules)) = self.program[decision].body.as_ref().map(|body| &body.kind) else {
            return self.give_up("it asks for the rule of a decision that has none");
        };
        self.enter(decision, &mut arguments, false, |this, _| {
            this.rules(rules, &|this, rule| this.known(TypeId::STRING, &rule.name.clone().into()))
        })
    }

    pub(super) fn validate(&mut self, ty: TypeId, variant: u32, fields: &[Symbol<'a>]) -> Option<()> {
        let Some(validator) = self.program[ty].validator(variant) else { return Some(()) };
        self.enter(validator, &mut fields.to_vec(), false, |this, _| this.unit()).map(drop)
    }

    pub(super) fn apply(
        &mut self,
        closures: &[(Term<'a>, Rc<Closure<'a>>)],
        arguments: &[Symbol<'a>],
        ty: TypeId,
    ) -> Flow<'a> {
        let ((chosen, closure), others) = closures.split_first()?;
        let ExprKind::Lambda { parameters, body } = &closure.lambda.kind else { unreachable!("a closure is a lambda") };
        let run = |this: &mut Self| {
            this.within(closure.function, closure.in_contract, |this| {
                this.frame.locals.clone_from(&closure.locals);
                parameters
                    .iter()
                    .zip(arguments)
                    .for_each(|(&parameter, argument)| this.bind(parameter, argument.clone()));
                this.landing(Target::Return, |this| this.evaluate_as(ty, body))
            })
        };
        self.branch(*chosen, run, |this| this.apply(others, arguments, ty))
    }

    /// Runs `code` in a new frame.
    fn within(
        &mut self,
        function: FunctionId,
        in_contract: bool,
        code: impl FnOnce(&mut Self) -> Flow<'a>,
    ) -> Flow<'a> {
        let called = self.called & self.frame.path;
        let mut conditions: Vec<Term> =
            self.active.iter().filter(|call| call.0 == function).map(|call| call.1).collect();
        conditions.dedup();
        if self.active.len() >= DEEPEST || conditions.len() >= OPEN_DEPTH {
            return self.give_up(format!(
                "`{}` may call itself more deeply than the solver follows",
                self.program[function].name
            ));
        }
        let frame = Frame::new(self.program, function, self.terms.truth(true), in_contract);
        let outer = (std::mem::replace(&mut self.frame, frame), std::mem::replace(&mut self.called, called));
        self.active.push((function, called));
        let value = code(self);
        self.active.pop();
        (self.frame, self.called) = outer;
        value
    }

    /// Binds the parameters, checks `requires`, runs `code`, and leaves the parameters' last values in `arguments`.
    fn enter(
        &mut self,
        id: FunctionId,
        arguments: &mut [Symbol<'a>],
        in_contract: bool,
        code: impl FnOnce(&mut Self, &[Symbol<'a>]) -> Flow<'a>,
    ) -> Flow<'a> {
        let function = &self.program[id];
        self.within(id, in_contract, |this| {
            this.bind_parameters(arguments);
            function.requires.iter().try_for_each(|condition| this.require(condition))?;
            let result = code(this, arguments)?;
            arguments
                .iter_mut()
                .zip(&function.parameters)
                .for_each(|(argument, parameter)| *argument = this.local(parameter.local));
            Some(result)
        })
    }

    pub(super) fn bind_parameters(&mut self, arguments: &[Symbol<'a>]) {
        let parameters = &self.program[self.frame.function].parameters;
        parameters.iter().zip(arguments).for_each(|(parameter, argument)| self.bind(parameter.local, argument.clone()));
    }

    /// The result of the function that has just been entered.
    fn result(&mut self, arguments: &[Symbol<'a>]) -> Flow<'a> {
        let (id, function) = (self.frame.function, &self.program[self.frame.function]);
        let is_written = matches!(function.kind, FunctionKind::Function | FunctionKind::Decision)
            && function.parameters.iter().all(|parameter| !parameter.mutable);
        match self.calls {
            Calls::Arbitrary(naming, _) if is_written => self.arbitrary(naming, arguments),
            Calls::Contracts { .. } if is_written && function.body.is_none() => {
                self.contracts.insert(id);
                self.by_contract()
            }
            Calls::Contracts { recursive: true, induction } if is_written && !self.frame.in_contract => {
                let (subject, outer) = (self.subject, self.subject_arguments.clone());
                match induction.zip(outer) {
                    Some((measure, outer)) if id == subject => self.by_induction(measure, &outer, arguments),
                    // Nothing rests on the contract of a function that leads back here, so no argument is circular.
                    _ if !function.ensures.is_empty()
                        && is_recursive(self.program, id)
                        && !reaches(self.program, id, subject) =>
                    {
                        self.contracts.insert(id);
                        self.by_provable_contract(arguments)
                    }
                    _ => self.by_body(|_| true),
                }
            }
            _ => self.by_body(|_| true),
        }
    }

    /// Runs the body of the present function, and the `ensures` that are `wanted`.
    pub(super) fn by_body(&mut self, wanted: impl Fn(&Condition) -> bool) -> Flow<'a> {
        let function = &self.program[self.frame.function];
        if function.is_question() {
            return self.give_up("it rests on a language model's reply");
        }
        let Some(body) = &function.body else { return self.give_up(format!("`{}` has no body", function.name)) };
        let result = self.landing(Target::Return, |this| this.evaluate_as(function.result, body))?;
        if let Some(local) = function.result_local.filter(|_| !self.frame.in_contract) {
            self.bind(local, result.clone());
            self.frame.in_contract = true;
            function
                .ensures
                .iter()
                .filter(|condition| wanted(condition))
                .try_for_each(|condition| self.require(condition))?;
        }
        Some(result)
    }

    fn by_induction(&mut self, measure: Measure, outer: &[Symbol<'a>], inner: &[Symbol<'a>]) -> Flow<'a> {
        let is_short = |size: &Term| &size.bounds().high - &size.bounds().low <= INDUCTION_DEPTH.into();
        let falls = measure.of(outer).filter(is_short).zip(measure.of(inner)).map(|(outer, inner)| inner.below(outer));
        let reason = format!("the solver cannot show that `{}` stops calling itself", self.program[self.subject].name);
        self.stop_if(Stop::GaveUp(reason.into()), !falls.unwrap_or(self.terms.truth(false)))?;
        self.by_provable_contract(inner)
    }

    /// A contract is proved of finite floats alone, as those are the inputs.
    fn by_provable_contract(&mut self, arguments: &[Symbol<'a>]) -> Flow<'a> {
        let floats = arguments.iter().flat_map(Symbol::terms).filter(|term| term.sort() == Sort::Float);
        let reason = "a recursive function may be given a float that is not finite".into();
        self.stop_if(Stop::GaveUp(reason), !self.terms.all(floats.map(super::number::is_finite)))?;
        self.by_contract()
    }

    fn by_contract(&mut self) -> Flow<'a> {
        let name = &self.program[self.frame.function].name;
        let reason = format!("it does not follow from the contract of `{name}`").into();
        self.assumed.push(Doubt { reason, when: self.reached() });
        let in_contract = self.frame.in_contract;
        self.any_result(|_| !in_contract)
    }

    /// Any result that meets the `ensures` that are `wanted`.
    fn any_result(&mut self, wanted: impl Fn(&Condition) -> bool) -> Flow<'a> {
        let function = &self.program[self.frame.function];
        let conditions = || function.ensures.iter().filter(|condition| wanted(condition));
        let facts = self.facts(function.result_local.as_slice(), conditions().map(|condition| &condition.holds));
        let result = self.any_value(function.result, facts.part(0), 1)?;
        self.admit(function.result, &result)?;
        function.result_local.inspect(|&local| self.bind(local, result.clone()));
        self.frame.in_contract = true;
        conditions().try_for_each(|condition| self.exclude(|_| true, |this| this.require(condition)))?;
        Some(result)
    }

    /// Any result or a fault, but the same as before for the same arguments.
    fn arbitrary(&mut self, naming: Naming<'a>, arguments: &[Symbol<'a>]) -> Flow<'a> {
        let callee = naming(self.program, self.frame.function) + &super::signature(self.program, self.frame.function);
        let mut result = self.any_result(|condition| condition.kind == ConditionKind::Refinement)?;
        let mut faults = self.terms.variable(Sort::Bool, None);
        let Calls::Arbitrary(_, mut earlier) = std::mem::replace(&mut self.calls, Calls::Bodies) else {
            unreachable!("matched above")
        };
        for known in earlier.iter().rev().filter(|call| call.callee == callee) {
            let pairs = arguments.iter().zip(&known.arguments);
            let same = self.terms.all(pairs.map(|(a, b)| self.related(Relation::Identical, a, b)));
            (result, faults) = (known.result.or_else(same, &result), same.choose(known.faults, faults));
        }
        earlier.push(ArbitraryCall { callee, arguments: arguments.to_vec(), result: result.clone(), faults });
        self.calls = Calls::Arbitrary(naming, earlier);
        self.fault_unless(!faults)?;
        Some(result)
    }
}
