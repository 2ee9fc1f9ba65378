//! Whole functions, closures and fragments: their parameters, contracts and return.

use troth_sema::program::{Expr, FunctionKind, LocalId, StateOp, TypeId};

use super::{Compiler, Context, Home, Scope};
use crate::image::{Code, Flavor, Image, Pending, Source, Stop, Unit};
use crate::op::{Bank, Extent, Op, Register};

pub(crate) fn compile<'p>(image: &mut Image, source: Source<'p>, pending: Pending<'p>, more: &mut Vec<Pending<'p>>) {
    let function = source.function(pending.function);
    let start = image.ops.len() as u32;
    let results = Extent { words: 1, values: 1 };
    let mut compiler = Compiler {
        image,
        pending: more,
        source,
        program: source.program,
        flavor: pending.flavor,
        function: pending.function,
        scopes: vec![Scope { id: pending.function, function, locals: vec![None; function.locals.len()] }],
        context: Context { scope: 0, exit: (None, 0), span: function.span, noting: false, implication: None, turn: 0 },
        loops: Vec::new(),
        labels: vec![0],
        top: results,
        most: results,
        clears: false,
    };
    compiler.clears = function.body.as_ref().is_some_and(|body| compiler.changes_values(body));
    let mut code = Code { start, body: start, ..Code::default() };
    let kept = match pending.unit {
        Unit::Function => compiler.whole_function(&mut code),
        Unit::Fragment { expr, parameters } => compiler.fragment(&mut code, &parameters, &[], expr, expr.ty),
        Unit::Closure { parameters, body, captures, result } => {
            compiler.slot();
            code.is_closure = true;
            compiler.fragment(&mut code, parameters, &captures, body, result)
        }
    };
    compiler.finish(&mut code, kept);
    image.codes[pending.code as usize] = code;
}

impl<'p> Compiler<'_, '_, 'p> {
    /// Gives the number of leading slots that the caller reads afterwards.
    fn whole_function(&mut self, code: &mut Code) -> u16 {
        let function = self.scope().function;
        code.parameters = function.parameters.iter().map(|parameter| self.declare(parameter.local)).collect();
        let is_external = matches!(function.kind, FunctionKind::Request(_))
            || self.flavor.lane.is_some_and(|lane| self.source.externals.contains(&(self.function, lane)));
        // An action's implementation is its own gatekeeper.
        let is_action = function.action.is_some();
        let marks = |this: &mut Self, op| (is_action && !is_external).then(|| this.mark_action(op));
        let gate = StateOp::Enter(self.function);
        marks(self, gate);
        function.requires.iter().filter(|_| !(is_action && is_external)).for_each(|condition| self.require(condition));
        marks(self, StateOp::Admit);
        code.body = if is_action { code.start } else { self.here() };
        self.edge();

        let result = self.open_result(code, if self.flavor.rule_name { TypeId::STRING } else { function.result });
        match &function.body {
            _ if is_external => self.request(&code.parameters, result.unwrap_or(UNIT_RESULT)),
            // The rules' own type may be `()`, which would drop the name.
            Some(body) if self.flavor.rule_name => self.at(body.span, |this| this.statement_or_value(body, result)),
            Some(body) => self.compile(body, result),
            None => self.stop(Stop::NoBody(self.function)),
        }
        self.place_label(self.context.exit.1);

        if let Some(local) = function.result_local.filter(|_| !self.flavor.in_contract && !self.flavor.rule_name) {
            let result = result.unwrap_or_else(|| self.loaded(Bank::Word, ().into()));
            self.bind(local, Home::Register(result));
            self.flavor = Flavor { in_contract: true, ..self.flavor };
            function.ensures.iter().for_each(|condition| self.require(condition));
        }
        marks(self, StateOp::Leave);
        let changed = function.parameters.iter().zip(&code.parameters).filter(|(parameter, _)| parameter.mutable);
        code.changes_a_word = changed.clone().any(|(_, register)| register.bank != Bank::Value);
        changed
            .filter(|(_, register)| register.bank == Bank::Value)
            .map(|(_, register)| register.index)
            .max()
            .unwrap_or(0)
            + 1
    }

    /// A closure finds its captures in the closure value, which is its first argument.
    fn fragment(
        &mut self,
        code: &mut Code,
        parameters: &[LocalId],
        captures: &[LocalId],
        body: &'p Expr,
        ty: TypeId,
    ) -> u16 {
        code.parameters = parameters.iter().map(|&parameter| self.declare(parameter)).collect();
        for (index, &capture) in captures.iter().enumerate() {
            let dst = self.declare(capture);
            self.emit(Op::Field { dst, of: 1, index: index as u16 });
        }
        let result = self.open_result(code, ty);
        self.compile(body, result);
        self.place_label(self.context.exit.1);
        1
    }

    /// A result of `()` is never written: the caller knows it.
    fn open_result(&mut self, code: &mut Code, ty: TypeId) -> Option<Register> {
        code.result = (ty != TypeId::UNIT).then(|| Register { bank: self.bank(ty), index: 0 });
        self.context.exit.0 = code.result;
        code.result
    }

    fn request(&mut self, parameters: &[Register], dst: Register) {
        let first = self.top.values;
        for &parameter in parameters {
            let argument = self.register(Bank::Value);
            self.copy(argument, parameter);
        }
        self.emit(Op::Request { function: self.function, dst, first, end: self.top.values });
    }

    fn finish(mut self, code: &mut Code, kept: u16) {
        let leave = Op::Return { first: kept, end: self.most.values };
        self.emit(leave);
        let last = self.here() - 1;
        for op in &mut self.image.ops[code.start as usize..] {
            if let Some(label) = op.label_mut() {
                *label = self.labels[*label as usize];
            }
            if matches!(op, Op::Jump { to } if *to == last) {
                *op = leave;
            }
        }
        code.registers = self.most;
        code.cost = self.here() - code.start;
        if self.most.words == u16::MAX || self.most.values == u16::MAX {
            (code.start, code.body) = (self.here(), self.here());
            self.stop(Stop::TooLarge);
        }
    }
}

const UNIT_RESULT: Register = Register { bank: Bank::Word, index: 0 };
