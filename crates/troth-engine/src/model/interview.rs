//! Answers what one case asks of the host on every target: its questions and its measures.

use troth_ai::{Question, Reader, Request, Tape, Transcript, Unanswered};
use troth_library::{Text, Value};
use troth_runtime::{Cause, Fiber, Machine, Step};
use troth_sema::program::{self, FunctionKind, TypeId};

use crate::plan::Plan;

pub(crate) struct Interview<'i> {
    pub plan: &'i Plan<'i>,
    pub tape: &'i Tape,
    /// Counting from 1.
    pub repeat: u32,
    pub heard: Heard,
}

#[derive(Default)]
pub(crate) struct Heard {
    pub transcript: Transcript,
    /// Each metric, its value, and whether that was a `Bool`.
    pub measures: Vec<(String, f64, bool)>,
    /// The request that no snapshot answers.
    pub miss: Option<Box<Request>>,
}

impl Interview<'_> {
    /// Resumes the case until it ends or calls real code. The error is why it cannot go on.
    pub fn attend(&mut self, machine: &mut Machine, fiber: &mut Fiber, mut step: Step) -> Result<Step, String> {
        let (program, sources) = (self.plan.program, &self.plan.project.sources);
        while let Step::Waiting(id) = step
            && let FunctionKind::Request(request) = program[id].kind
        {
            let (function, arguments) = (&program[id], fiber.arguments());
            let answer = if request == program::Request::Measure {
                let ty = function.local(function.parameters[0].local).ty;
                self.heard.measures.push((
                    Text::to_string(&function.name),
                    number(ty, &arguments[0]),
                    ty == TypeId::BOOL,
                ));
                Ok(Value::UNIT)
            } else {
                let (question, reader) = (Question { function: id, arguments }, &mut Reader { machine, sources });
                self.plan.session.ask((self.tape, self.repeat), &question, reader, &mut self.heard.transcript)
            };
            let answer = match answer {
                Ok(value) => Ok(value),
                Err(Unanswered::Unfit(flaw)) => Err(Cause::Reply(flaw)),
                Err(Unanswered::Blocked(cause)) => return Err(cause),
                Err(Unanswered::Missed(request)) => {
                    self.heard.miss = Some(request);
                    return Err("no snapshot answers it".into());
                }
            };
            step = machine.resume(fiber, answer);
        }
        Ok(step)
    }
}

fn number(ty: TypeId, value: &Value) -> f64 {
    match ty {
        TypeId::FLOAT => value.float(),
        TypeId::DECIMAL => value.decimal().to_string().parse().expect("a decimal reads as a float"),
        _ => value.word() as f64,
    }
}
