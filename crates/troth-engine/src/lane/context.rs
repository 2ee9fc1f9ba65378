//! Runs an action's implementation, whose context is a conversation with Troth.
//!
//! The code is called with the answers so far, and stops at the first question that has none. Troth carries out what
//! it asked for and calls it again, so a thousand calls still share each round trip, and no worker knows what a store is.

use serde_json::Value as Json;
use troth_library::{Meter, Value};
use troth_runtime::{Cause, Flavor, Machine, Refusal, Step, World};
use troth_sema::program::{FunctionId, Program, SlotKind, StateOp, TypeId, Verb};

use super::secrets::{Texts, leak};
use super::{Acted, Answer, Ending, Link, wire};
use crate::explain;

/// How often one call may be made again.
const MOST_QUESTIONS: usize = 1_000;

pub(crate) struct Method {
    pub name: String,
    pub parameters: Vec<TypeId>,
    pub result: Option<Returns>,
    does: Does,
}

#[derive(Clone, Copy)]
pub(crate) enum Returns {
    One(TypeId),
    Option(TypeId),
    List(TypeId),
}

enum Does {
    State(StateOp),
    Call(FunctionId),
    Role,
    Attribute(troth_library::Text),
    Reject,
    Log,
}

/// All that the action's context offers.
pub(crate) fn methods(program: &Program, action: FunctionId) -> Vec<Method> {
    let method = |name: String, parameters: &[TypeId], result, does| Method {
        name,
        parameters: parameters.into(),
        result,
        does,
    };
    let mut methods = vec![
        method("reject".into(), &[TypeId::INT], None, Does::Reject),
        method("log".into(), &[TypeId::STRING], None, Does::Log),
        method("caller_role".into(), &[], Some(Returns::Option(TypeId::STRING)), Does::Role),
    ];
    for field in (0..program.state.roles.len() as u32).flat_map(|role| &program.role(role).fields) {
        let name = format!("caller_{}", field.name);
        if methods.iter().all(|known| known.name != name) {
            methods.push(method(name, &[], Some(Returns::Option(field.ty)), Does::Attribute(field.name.clone())));
        }
    }
    for &(verb, id) in program[action].action.iter().flat_map(|action| &action.effects) {
        let (name, item) = (&program[id].name, program[id].item);
        let mut on_store = |suffix, parameters: &[TypeId], result, op| {
            methods.push(method(format!("{name}_{suffix}"), parameters, result, Does::State(op)))
        };
        match (verb, &program[id].kind) {
            (_, &SlotKind::Calls(function)) => {
                let parameters: Vec<_> = program[function].parameter_locals().map(|local| local.ty).collect();
                let result = Some(program[function].result).filter(|&ty| ty != TypeId::UNIT).map(Returns::One);
                methods.push(method(name.replace(".", "_").into(), &parameters, result, Does::Call(function)));
            }
            (_, SlotKind::Event) => {
                methods.push(method(format!("emit_{name}"), &[item], None, Does::State(StateOp::Emit(id))))
            }
            (Verb::Creates, _) => on_store("insert", &[item], None, StateOp::Insert(id)),
            (Verb::Updates, _) => on_store("update", &[item], None, StateOp::Update(id)),
            (Verb::Deletes, _) => on_store("delete", &[program.key_type(id)], None, StateOp::Delete(id)),
            _ => {
                on_store("get", &[program.key_type(id)], Some(Returns::Option(item)), StateOp::Get(id));
                on_store("all", &[], Some(Returns::List(item)), StateOp::All(id));
            }
        }
    }
    methods
}

struct Conversation<'v> {
    arguments: &'v [Value],
    world: World,
    /// The part of the transcript that has been carried out.
    heard: Vec<Json>,
    /// Wire JSON, each after a comma.
    answers: Vec<u8>,
    /// What the code has been given.
    texts: Texts,
    ending: Option<Ending>,
}

impl Link<'_> {
    /// Those after a hang or an exit may be left out. The error is why the action is blocked.
    pub fn converse(
        &mut self,
        machine: &mut Machine,
        action: FunctionId,
        calls: Vec<(&[Value], World)>,
        starts_cases: bool,
    ) -> Result<Vec<Option<Acted>>, String> {
        let methods = methods(machine.program(), action);
        let begin = |(arguments, world)| Conversation {
            arguments,
            world,
            heard: Vec::new(),
            answers: Vec::new(),
            texts: self.texts(action, arguments),
            ending: None,
        };
        let mut conversations: Vec<_> = calls.into_iter().map(begin).collect();
        loop {
            let mut open: Vec<_> =
                conversations.iter_mut().filter(|conversation| conversation.ending.is_none()).collect();
            self.batch.clear();
            for conversation in &open {
                self.batch.begin_call();
                self.batch.argument().extend([b"[", conversation.answers.get(1..).unwrap_or_default(), b"]"].concat());
                self.write_arguments(action, conversation.arguments);
            }
            let replies = self.send(action, starts_cases)?;
            let mut is_cut_short = open.is_empty();
            for (index, (conversation, reply)) in open.iter_mut().zip(replies.iter()).enumerate() {
                let transcript = replies.transcript(index);
                is_cut_short |= transcript.is_none();
                conversation.ending =
                    match transcript.map_or(Ok(false), |text| self.hear(machine, &methods, conversation, text)) {
                        Ok(true) if conversation.texts.show_in(self.printed()) => Some(broke(leak("what it prints"))),
                        Ok(true) => None,
                        Ok(false) => Some(Ending::Answer(self.answer_given(
                            machine,
                            action,
                            conversation.arguments,
                            reply,
                            &conversation.texts,
                        ))),
                        Err(Ending::Stopped(_)) if conversation.texts.show_in(self.printed()) => {
                            Some(broke(leak("what it prints")))
                        }
                        Err(ending) => Some(ending),
                    };
            }
            if is_cut_short || open.iter().all(|conversation| conversation.ending.is_some()) {
                let acted = |Conversation { world, texts, ending, .. }| Some(Acted { ending: ending?, world, texts });
                return Ok(conversations.into_iter().map(acted).collect());
            }
        }
    }

    /// Carries out what is new in a transcript, and says whether the code waits for an answer.
    fn hear(
        &self,
        machine: &mut Machine,
        methods: &[Method],
        conversation: &mut Conversation,
        text: &str,
    ) -> Result<bool, Ending> {
        let transcript: Vec<Json> = serde_json::from_str(text)
            .map_err(|cause| broke(format!("its transcript breaks the protocol: {cause}")))?;
        let Some(news) = transcript.strip_prefix(conversation.heard.as_slice()) else {
            let what = "given the same answers again, the code used its context in another way";
            return Err(Ending::Answer(Answer::Unrepeatable(what.into())));
        };
        for entry in news {
            let (method, mut arguments) = self.read_entry(machine, methods, entry)?;
            let answer = self.perform(machine, conversation, method, &mut arguments)?;
            conversation.heard.push(entry.clone());
            if let Some(returns) = method.result {
                conversation.answers.push(b',');
                self.write_answer(conversation, returns, &answer);
                let is_endless = conversation.heard.len() > MOST_QUESTIONS;
                return if is_endless {
                    Err(broke(format!("it uses its context over {MOST_QUESTIONS} times")))
                } else {
                    Ok(true)
                };
            }
        }
        Ok(false)
    }

    fn read_entry<'m>(
        &self,
        machine: &mut Machine,
        methods: &'m [Method],
        entry: &Json,
    ) -> Result<(&'m Method, Vec<Value>), Ending> {
        let (program, message) = (machine.program(), entry["message"].as_str().unwrap_or_default());
        let Some(method) = entry[0].as_u64().and_then(|index| methods.get(index as usize)) else {
            return Err(match entry["problem"].as_str() {
                Some("out_of_range") => Ending::Answer(Answer::OutOfRange(message.into())),
                Some("unfit") => broke(format!("it gives its context what does not fit the spec: {message}")),
                _ => {
                    let names: Vec<_> = methods.iter().map(|method| method.name.as_str()).collect();
                    broke(format!(
                        "it uses `{message}`, an effect that it does not declare\nits context has {}",
                        names.join(", ")
                    ))
                }
            });
        };
        let argument = |(&ty, place): (&TypeId, usize)| {
            let unfit =
                |cause: String| broke(format!("what it gives `{}` does not fit the spec: {cause}", method.name));
            let value = wire::value(program, ty, &entry[place]).ok_or_else(|| unfit(entry[place].to_string()))?;
            machine.admit(ty, &value).map_err(|failure| unfit(explain::cause(self.lane.project, &failure)))?;
            Ok(value)
        };
        Ok((method, method.parameters.iter().zip(1..).map(argument).collect::<Result<_, _>>()?))
    }

    fn perform(
        &self,
        machine: &mut Machine,
        conversation: &mut Conversation,
        method: &Method,
        arguments: &mut [Value],
    ) -> Result<Value, Ending> {
        let (program, Conversation { world, texts, .. }) = (machine.program(), conversation);
        let shows_secret =
            || method.parameters.iter().zip(&*arguments).any(|(&ty, value)| texts.show_within(program, ty, value));
        match &method.does {
            Does::Call(function) => self.call_integration(machine, world, *function, arguments),
            Does::State(StateOp::Emit(_) | StateOp::Insert(_) | StateOp::Update(_)) | Does::Log if shows_secret() => {
                Err(broke(leak(&format!("`{}`", method.name))))
            }
            Does::State(op) => {
                let mut meter = Meter { fuel: 0, memory_limit: usize::MAX };
                world.apply(program, *op, arguments, &mut meter, 0).map_err(|cause| match cause {
                    Cause::Refused(illegal @ Refusal::Transition { .. }) => illegal_transition(program, &illegal),
                    other => Ending::Stopped(other),
                })
            }
            Does::Role => {
                let role = world.caller.as_ref().and_then(|caller| caller.variant().checked_sub(1));
                Ok(role.map(|role| Value::from(program.role(role).name.clone())).into())
            }
            Does::Attribute(name) => Ok(world.attribute(program, name).ok().into()),
            Does::Reject => Err(match arguments[0].word() {
                status @ 400..600 => Ending::Stopped(Refusal::ByHand(status as u16).into()),
                other => broke(format!("it rejects with {other}, which is not from 400 to 599")),
            }),
            Does::Log => Ok(Value::UNIT),
        }
    }

    /// Logs a call that the code made, and asks the mock.
    pub(super) fn call_integration(
        &self,
        machine: &mut Machine,
        world: &mut World,
        function: FunctionId,
        arguments: &[Value],
    ) -> Result<Value, Ending> {
        let entry = machine.function(function, Flavor::default());
        match machine.evaluate_in(world, entry, arguments) {
            Step::Done(reply) => Ok(reply),
            Step::Failed(failure) if matches!(failure.cause, Cause::Condition { .. }) => Err(broke(format!(
                "in its call of `{}`, {}",
                machine.program()[function].name,
                explain::cause(self.lane.project, &failure)
            ))),
            Step::Failed(failure) => Err(Ending::Stopped(failure.cause)),
            Step::Rejected | Step::Waiting(_) => {
                Err(Ending::Stopped(Cause::Unprepared("a mock can neither `assume` nor call bound code".into())))
            }
        }
    }

    fn write_answer(&self, conversation: &mut Conversation, returns: Returns, answer: &Value) {
        let program = &self.lane.project.program;
        let mut writer =
            wire::Writer { program, quotes_large_integers: self.quotes_large_integers, out: &mut conversation.answers };
        let (ty, items) = match returns {
            Returns::One(ty) => (ty, vec![answer.clone()]),
            Returns::Option(ty) => (ty, answer.fields().into()),
            Returns::List(ty) => (ty, answer.list().iter().collect()),
        };
        match (returns, items.first()) {
            (Returns::List(_), _) => writer.array(&items, |writer, item| writer.value(ty, item)),
            (_, Some(only)) => writer.value(ty, only),
            (_, None) => writer.out.extend(b"null"),
        }
        items
            .iter()
            .filter(|_| self.lane.settings.overhears)
            .for_each(|item| conversation.texts.add(program, ty, item));
    }
}

pub(super) fn broke(message: String) -> Ending {
    Ending::Answer(Answer::Broke(message))
}

pub(super) fn illegal_transition(program: &Program, refusal: &Refusal) -> Ending {
    broke(format!("it stores an illegal transition: {}", explain::refusal(program, refusal)))
}
