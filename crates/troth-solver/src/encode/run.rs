//! One run of the function in question, from its inputs to how it ends.

use troth_library::Value;
use troth_sema::program::{ConditionKind, Expr, ExprKind, FunctionId, LocalId, Program, Type, TypeId};

use super::facts::Facts;
use super::{Doubt, Encoder, Stop, Stops, Symbol};
use crate::term::{Model, Term};

pub(crate) struct Inputs<'a> {
    program: &'a Program,
    function: FunctionId,
    pub arguments: Vec<Symbol<'a>>,
    /// That they are values of their base types.
    pub exist: Term<'a>,
}

impl Inputs<'_> {
    pub fn values(&self, model: &mut Model) -> Option<Vec<Value>> {
        let types = self.program[self.function].parameter_locals().map(|local| local.ty);
        types
            .zip(&self.arguments)
            .map(|(ty, argument)| argument.to_value(self.program, ty, &mut Some(&mut *model)))
            .collect()
    }
}

pub(crate) struct Run<'a> {
    /// That the inputs meet their refinements and `requires`. The rest counts only where this holds.
    pub accepted: Term<'a>,
    pub stops: Stops<'a>,
    /// The result, and then the last values of the `var` parameters. `None` if no run finishes.
    pub outputs: Option<Vec<Symbol<'a>>>,
    /// That an assertion is reached.
    pub asserted: Term<'a>,
}

impl<'a> Encoder<'a> {
    pub(super) fn parameter_facts(&mut self, function: FunctionId) -> Facts {
        let function = &self.program[function];
        let locals: Vec<LocalId> = function.parameters.iter().map(|parameter| parameter.local).collect();
        let mut facts = self.facts(&locals, function.requires.iter().map(|condition| &condition.holds));
        let mut assumed = Vec::new();
        if let Some(ExprKind::Block(statements)) = function.body.as_ref().map(|body| &body.kind) {
            assumed.extend(statements.iter().filter_map(|statement| match &statement.kind {
                ExprKind::Assume(condition) => Some(&**condition),
                _ => None,
            }));
        }
        facts.make_room(&self.facts(&locals, assumed.into_iter()));
        facts
    }

    /// Fails with the reason if the solver can choose none.
    pub fn inputs(&mut self) -> Result<Inputs<'a>, String> {
        let (program, function) = (self.program, self.subject);
        let facts = self.parameter_facts(function);
        let (arguments, stops) = self.attempt(|this| {
            let types = program[function].parameter_locals().enumerate();
            types.map(|(index, local)| this.any_value(local.ty, facts.part(index), 1)).collect::<Option<Vec<_>>>()
        });
        match (stops.gave_up().next(), arguments) {
            (None, Some(arguments)) => Ok(Inputs { program, function, arguments, exist: stops.passed }),
            (doubt, _) => {
                let reason = doubt.map(|doubt| doubt.reason).or(self.partial.clone());
                Err(reason.map_or("its parameters have no values".into(), String::from))
            }
        }
    }

    /// Binds the inputs, and gives the condition that they are accepted.
    pub fn accept(&mut self, inputs: &Inputs<'a>) -> Term<'a> {
        let function = &self.program[self.subject];
        self.bind_parameters(&inputs.arguments);
        let (_, stops) = self.attempt(|this| {
            this.admit_fields(
                &function.parameter_locals().map(|local| local.ty).collect::<Vec<_>>(),
                &inputs.arguments,
            )?;
            function.requires.iter().try_for_each(|condition| this.suppose(|this| this.require(condition)))
        });
        self.bind_parameters(&inputs.arguments);
        (self.asserted, self.exercised) = (self.terms.truth(false), self.terms.truth(false));
        self.subject_arguments = Some(inputs.arguments.clone());
        inputs.exist & stops.passed
    }

    /// Without `ensures`, it still checks the result's refinement.
    pub fn run(&mut self, inputs: &Inputs<'a>, ensures: bool) -> Run<'a> {
        let accepted = self.accept(inputs);
        let changed = self.program[self.subject].parameters.iter().filter(|parameter| parameter.mutable);
        let (outputs, stops) = self.attempt(|this| {
            let result = this.by_body(|condition| ensures || condition.kind != ConditionKind::Ensures)?;
            Some([result].into_iter().chain(changed.map(|parameter| this.local(parameter.local))).collect())
        });
        Run { accepted, stops, outputs, asserted: self.asserted }
    }

    /// Evaluates a condition of the function in question by itself, once its inputs are accepted.
    pub fn test(&mut self, condition: &'a Expr) -> (Term<'a>, Stops<'a>) {
        let locals = self.frame.locals.clone();
        let (holds, stops) = self.attempt(|this| {
            let holds = this.term(condition);
            if this.frame.jumps.drain(..).count() > 0 {
                this.frame.path = this.terms.truth(true);
                this.give_up("a rule's condition returns early")?;
            }
            holds
        });
        self.frame.locals = locals;
        (holds.unwrap_or(self.terms.truth(false)), stops)
    }

    /// That two runs on the same inputs end in ways that a caller could tell apart.
    pub fn differ(&mut self, a: &Run<'a>, b: &Run<'a>) -> (Term<'a>, Vec<Doubt<'a>>) {
        let terms = self.terms;
        let finished = a.stops.passed & b.stops.passed;
        let (same, stops) = self.attempt(|this| {
            let pairs = a.outputs.as_ref()?.iter().zip(b.outputs.as_ref()?);
            Some(terms.all(pairs.map(|(a, b)| this.related(super::Relation::Identical, a, b))))
        });
        let endings =
            |run: &Run<'a>| [run.stops.passed, run.stops.failed(), run.stops.any(|stop| *stop == Stop::Rejected)];
        let (first, second) = (endings(a), endings(b));
        let unlike = (0..3).flat_map(|x| (0..3).filter(move |&y| y != x).map(move |y| first[x] & second[y]));
        let differs = terms.any(unlike) | (finished & stops.passed & !same.unwrap_or(terms.truth(true)));
        (differs, stops.gave_up().map(|doubt| Doubt { when: finished & doubt.when, ..doubt }).collect())
    }
}

/// Text that is the same for two functions, of any programs, just when their values are laid out and named alike.
pub fn signature(program: &Program, function: FunctionId) -> String {
    let function = &program[function];
    let (mut text, mut open) = (String::new(), Vec::new());
    for parameter in &function.parameters {
        text += if parameter.mutable { "var " } else { "" };
        write_shape(program, function.local(parameter.local).ty, &mut open, &mut text);
    }
    write_shape(program, function.result, &mut open, &mut text);
    text
}

fn write_shape(program: &Program, ty: TypeId, open: &mut Vec<TypeId>, text: &mut String) {
    if let Some(depth) = open.iter().position(|&outer| outer == ty) {
        return *text += &format!("^{depth};");
    }
    let (head, parts): (String, Vec<TypeId>) = match &program[ty] {
        &Type::List(item) => ("List".into(), vec![item]),
        &Type::Set(item) => ("Set".into(), vec![item]),
        &Type::Map(key, value) => ("Map".into(), vec![key, value]),
        Type::Tuple(parts) => ("Tuple".into(), parts.clone()),
        Type::Function { parameters, result } => ("fn".into(), [&parameters[..], &[*result]].concat()),
        Type::Record(record) => {
            (record.fields.iter().map(|field| format!("{}:", field.name)).collect(), program[ty].parts(0))
        }
        Type::Enum(declared) => (
            declared.variants.iter().map(|variant| format!("{}/{}|", variant.name, variant.values.len())).collect(),
            declared.variants.iter().flat_map(|variant| variant.values.clone()).collect(),
        ),
        primitive => (format!("{primitive:?}"), Vec::new()),
    };
    *text += &(head + "(");
    open.push(ty);
    parts.into_iter().for_each(|part| write_shape(program, part, open, text));
    open.pop();
    *text += ")";
}
