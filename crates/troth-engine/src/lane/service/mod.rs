//! Actions behind HTTP. A service has one set of data, so its cases take turns.

mod hooks;
mod request;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use serde_json::json;
use troth_evidence::Status;
use troth_library::Value;
use troth_runtime::json::from_json;
use troth_runtime::{Cause, Machine, Refusal, World, show};
use troth_sema::program::{FunctionId, SlotId, SlotKind, TypeId};

pub(crate) use hooks::Served;
use request::{Request, Response};

use super::context::broke;
use super::secrets::{Texts, leak};
use super::{Acted, Answer, Ending, Link};
use crate::explain;
use crate::project::Http;
use crate::run::lock;

const DEFAULT_SECONDS: u32 = 10;
/// How much of a body is shown, in bytes.
const EXCERPT: usize = 200;

pub(crate) struct Service<'p> {
    settings: &'p Http,
    agent: ureq::Agent,
    turn: Mutex<()>,
    /// The slots that no hook showed.
    unseen: Mutex<BTreeSet<String>>,
}

/// One call of an action, and what its check needs of it.
pub(crate) struct Errand<'a> {
    pub action: FunctionId,
    pub arguments: &'a [Value],
    pub world: World,
    /// The state after the model's call, which stands in for what the service does not show.
    pub model: &'a World,
    pub model_succeeds: bool,
    /// What the check itself reads.
    pub read: &'a [SlotId],
    pub is_structural: bool,
}

fn lacking(setting: &str) -> Ending {
    Ending::Halted(Status::Unverified, format!("it needs {setting} in troth.toml"))
}

impl<'p> Service<'p> {
    /// Unless a number is set, since a request costs a thousand times what a call does.
    pub const CASES: u64 = 100;

    pub fn new(settings: &'p Http) -> Service<'p> {
        let limit = Duration::from_secs(settings.seconds.map_or(DEFAULT_SECONDS, u32::from).into());
        // No proxy and no redirect may lead a request away from the address that was checked.
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(limit));
        Service { settings, agent: config.build().into(), turn: Mutex::default(), unseen: Mutex::default() }
    }

    pub fn can_be_seeded(&self) -> bool {
        self.settings.seed.is_some()
    }

    pub fn warning(&self) -> Option<String> {
        let unseen = Vec::from_iter(lock(&self.unseen).clone()).join(", ");
        (!unseen.is_empty())
            .then(|| format!("no `inspect` hook shows what the service does to {unseen}, so that was not checked"))
    }
}

impl<'p> Link<'p> {
    /// Waits for the service to be free, and forgets what it holds.
    pub fn take_turn(&mut self) -> Option<MutexGuard<'p, ()>> {
        self.served = None;
        self.lane.service.as_ref().map(|service| lock(&service.turn))
    }

    pub fn request(&mut self, service: &Service, machine: &mut Machine, mut errand: Errand) -> Acted {
        let program = machine.program();
        let mut texts = self.texts(errand.action, errand.arguments);
        for slot in self.slots().into_iter().filter(|&slot| self.lane.settings.overhears && program[slot].is_store()) {
            errand
                .world
                .contents(program, slot)
                .map()
                .values()
                .for_each(|record| texts.add(program, program[slot].item, record));
        }
        let ending = self.exchange(service, machine, &mut errand, &texts).unwrap_or_else(|ending| ending);
        Acted { ending, world: errand.world, texts }
    }

    fn exchange(
        &mut self,
        service: &Service,
        machine: &mut Machine,
        errand: &mut Errand,
        texts: &Texts,
    ) -> Result<Ending, Ending> {
        let (program, &mut Errand { action, model, .. }) = (machine.program(), &mut *errand);
        let request = Request::of_call(program, action, &self.lane.binding(action).reference, errand.arguments)?;
        let request =
            request.by(program, service, errand.world.caller.as_ref().expect("a call of real code has a caller"))?;
        self.prepare(service, &errand.world)?;
        let has_changed = |slot: SlotId| model.contents(program, slot) != errand.world.contents(program, slot);
        let needs_replies =
            self.slots().into_iter().any(|slot| matches!(program[slot].kind, SlotKind::Calls(_)) && has_changed(slot));
        // The gate can be tried whatever an integration replies.
        let is_unmocked = service.settings.mock.is_none() && (errand.is_structural || !needs_replies);
        if !is_unmocked {
            self.send_replies(service, machine, action, &errand.world, model)?;
        }
        if errand.is_structural && errand.model_succeeds {
            garble(service, &request)?;
        }
        let mut response = service.send(&request)?;
        let before = errand.world.detached();
        let unseen = self.inspect(service, machine, action, &mut errand.world, response.status == 200)?;
        for &slot in &unseen {
            if errand.read.contains(&slot) {
                return Err(lacking(&format!("an `inspect` hook that shows `{}` under [http]", program[slot].name)));
            }
            lock(&service.unseen).insert(format!("`{}`", program[slot].name));
            errand.world.replace(slot, model.contents(program, slot));
        }
        let stores = self.stores(&errand.world);
        self.served.get_or_insert_default().stores = stores;
        if is_unmocked && needs_replies && !unseen.is_empty() {
            self.served = None;
        }
        for slot in self.slots().into_iter().filter(|&slot| matches!(program[slot].kind, SlotKind::Event)) {
            let (events, known) = (errand.world.contents(program, slot), before.contents(program, slot).list().len());
            if events.list().iter().skip(known).any(|event| texts.show_within(program, program[slot].item, &event)) {
                return Err(broke(leak(&format!("`{}`", program[slot].name))));
            }
        }
        // A server's error is a fault, unless the model rejects the call with that very status.
        if response.status >= 500 && (errand.model_succeeds || model.status != response.status) {
            response.status = 500;
        }
        self.read_response(machine, action, &response, texts)
    }

    fn read_response(
        &self,
        machine: &mut Machine,
        action: FunctionId,
        response: &Response,
        texts: &Texts,
    ) -> Result<Ending, Ending> {
        let (program, Response { status, headers, body }) = (machine.program(), response);
        let ty = program[action].result;
        let result =
            serde_json::from_str(body).ok().and_then(|json| from_json(program, ty, &json)).filter(|_| *status == 200);
        let is_handed_back = result.as_ref().is_some_and(|result| {
            Texts::of(program, [(ty, result)]).secret.iter().any(|own| texts.secret.contains(own))
        });
        let is_shown = match &result {
            Some(result) if is_handed_back => texts.show_within(program, ty, result),
            _ => texts.show_in(body),
        };
        if is_shown || texts.show_in(headers) {
            return Err(broke(leak("its response")));
        }
        let mut excerpt = body.clone();
        texts.redact(&mut excerpt);
        excerpt.truncate(excerpt.floor_char_boundary(EXCERPT));
        Ok(match (status, result) {
            (200, _) if ty == TypeId::UNIT => Ending::Answer(Answer::Value(Value::UNIT)),
            (200, None) => {
                broke(format!("its response does not fit the spec's `{}`: {excerpt}", show::type_name(program, ty)))
            }
            (200, Some(result)) => match machine.admit(ty, &result) {
                Ok(()) => Ending::Answer(Answer::Value(result)),
                Err(failure) => broke(format!(
                    "its response does not fit the spec: {}",
                    explain::cause(self.lane.project, &failure)
                )),
            },
            (500, _) => Ending::Answer(Answer::Threw(format!("it answers 500: {excerpt}"))),
            (400..600, _) => Ending::Stopped(Cause::Refused(Refusal::ByHand(*status))),
            _ => broke(format!("it answers {status}, which Troth does not follow")),
        })
    }
}

/// Sends the request once for each argument in its body, with a value of the wrong type there.
fn garble(service: &Service, request: &Request) -> Result<(), Ending> {
    request.body.iter().flatten().try_for_each(|(name, value)| {
        let wrong = if value.is_object() || value.is_null() { json!([[{}]]) } else { json!({ "wrong": [] }) };
        let mut garbled = request.clone();
        garbled.body.get_or_insert_default().insert(name.clone(), wrong.clone());
        match service.send(&garbled)?.status {
            400 => Ok(()),
            other => Err(broke(format!("given {wrong} for `{name}` it must answer 400, and it answers {other}"))),
        }
    })
}
