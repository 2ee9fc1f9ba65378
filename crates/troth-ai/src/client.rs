//! Calls a provider, within limits on time, retries, calls in flight and money.

use std::error::Error;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatOptions, ChatRequest, JsonSpec};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use troth_evidence::Usage;

use crate::settings::{Api, Destination, Price};
use crate::{Settings, brief, lock, schema};

/// In dollars, where the price is known and no budget is set.
const DEFAULT_BUDGET: f64 = 10.0;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Chat {
    pub system: String,
    /// The user's and the model's by turns, starting and ending with the user's.
    pub turns: Vec<String>,
    pub schema: Option<Json>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    pub text: String,
    /// It stopped at the limit on tokens.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    #[serde(default)]
    pub seconds: f64,
}

impl Reply {
    pub(crate) fn usage(&self, price: Option<Price>, is_replayed: bool) -> Usage {
        let cost = price.and_then(|price| price.of(self));
        let &Reply { input_tokens, output_tokens, seconds, .. } = self;
        let (replayed, spent) = if is_replayed { (1, Some(0.0)) } else { (0, cost) };
        Usage { calls: 1, replayed, input_tokens, output_tokens, seconds, cost, spent }
    }
}

pub struct Client {
    runtime: tokio::runtime::Runtime,
    client: genai::Client,
    destination: Destination,
    settings: Settings,
    price: Option<Price>,
    traffic: Mutex<Traffic>,
    has_room: Condvar,
}

#[derive(Default)]
struct Traffic {
    in_flight: u8,
    spent: f64,
    /// A rate limit holds back every caller.
    resumes: Option<Instant>,
    /// Why no further call can succeed.
    breakdown: Option<String>,
}

enum Setback {
    /// With the wait that the provider asks for.
    Passing(String, Option<Duration>),
    OfThisRequest(String),
    Lasting(String),
}

impl Client {
    /// The error says what is wrong with the settings. Nothing is sent yet.
    pub fn new(settings: &Settings) -> Result<Client, String> {
        let (destination, model) = (settings.destination()?, settings.model().unwrap_or_default());
        let price = settings.price(&model);
        if settings.budget.is_some() && price.is_none() {
            return Err(format!(
                "a budget needs a price: add `\"{model}\" = {{ input = 0, output = 0 }}` under [model.prices] \
                 in troth.toml, in dollars for a million tokens"
            ));
        }
        let unusable = |cause: &dyn Error| format!("cannot set up the model's client: {}", causes(cause));
        #[expect(deprecated, reason = "its rival adds post-quantum key exchange, and minutes of C to every build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect could carry the key elsewhere.
        let mut http = reqwest::Client::builder()
            .timeout(Duration::from_secs(settings.seconds.get().into()))
            .redirect(reqwest::redirect::Policy::none());
        if crate::is_loopback(destination.url.host_str().unwrap_or_default()) {
            http = http.no_proxy();
        }
        if destination.url.scheme() == "http" {
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(|cause| unusable(&cause))?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        Ok(Client {
            runtime: runtime.map_err(|cause| unusable(&cause))?,
            client: genai::Client::builder().with_reqwest(http).build().map_err(|cause| unusable(&cause))?,
            destination,
            settings: settings.clone(),
            price,
            traffic: Mutex::default(),
            has_room: Condvar::new(),
        })
    }

    pub fn usage(&self, reply: &Reply) -> Usage {
        reply.usage(self.price, false)
    }

    /// Any number of threads may wait here.
    pub fn complete(&self, chat: &Chat) -> Result<Reply, String> {
        let is_full = |traffic: &mut Traffic| traffic.in_flight >= self.settings.concurrency.get();
        self.has_room.wait_while(lock(&self.traffic), is_full).unwrap_or_else(PoisonError::into_inner).in_flight += 1;
        let reply = self.persist(chat);
        let mut traffic = lock(&self.traffic);
        traffic.in_flight -= 1;
        match reply.as_ref().map(|reply| self.usage(reply).cost) {
            Ok(Some(cost)) => traffic.spent += cost,
            Ok(None) if self.settings.budget.is_some() => {
                traffic.breakdown = Some("the server does not count tokens, so the budget cannot be kept".into())
            }
            _ => {}
        }
        self.has_room.notify_one();
        reply
    }

    fn persist(&self, chat: &Chat) -> Result<Reply, String> {
        let mut tries = 0_u32;
        loop {
            self.wait_for_leave()?;
            tries += 1;
            let cause = match self.send(chat) {
                Ok(reply) => return Ok(reply),
                Err(Setback::OfThisRequest(cause)) => return Err(cause),
                Err(Setback::Lasting(cause)) => cause,
                Err(Setback::Passing(cause, Some(wait))) if wait > LONGEST_WAIT => {
                    format!("{cause}; it asks for a wait of {} s", wait.as_secs())
                }
                Err(Setback::Passing(cause, _)) if tries > self.settings.retries.into() => {
                    format!("{cause} (try {tries} of {tries})")
                }
                Err(Setback::Passing(_, wait)) => {
                    let wait = wait.unwrap_or(LONGEST_WAIT.min(FIRST_WAIT * (1 << (tries - 1).min(16))));
                    let mut traffic = lock(&self.traffic);
                    traffic.resumes = traffic.resumes.max(Some(Instant::now() + wait));
                    continue;
                }
            };
            return Err(lock(&self.traffic).breakdown.get_or_insert(cause).clone());
        }
    }

    fn wait_for_leave(&self) -> Result<(), String> {
        loop {
            let traffic = lock(&self.traffic);
            let budget = self.settings.budget.unwrap_or(DEFAULT_BUDGET);
            if let Some(cause) = &traffic.breakdown {
                return Err(cause.clone());
            }
            if traffic.spent >= budget {
                return Err(format!("the budget of ${budget} is spent; to allow more, give `--budget`"));
            }
            let Some(wait) = traffic.resumes.and_then(|then| then.checked_duration_since(Instant::now())) else {
                return Ok(());
            };
            drop(traffic);
            thread::sleep(wait);
        }
    }

    fn send(&self, chat: &Chat) -> Result<Reply, Setback> {
        let Destination { api, model, url, key } = &self.destination;
        let adapter = match api {
            Api::Anthropic => AdapterKind::Anthropic,
            Api::OpenAi => AdapterKind::OpenAI,
            Api::Gemini => AdapterKind::Gemini,
        };
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(url.as_str()),
            auth: AuthData::from_single(key.as_deref().unwrap_or("none")),
            model: ModelIden::new(adapter, model.clone()),
        };
        let speakers = [ChatMessage::user, ChatMessage::assistant].into_iter().cycle();
        let messages = speakers.zip(&chat.turns).map(|(says, text)| says(text.clone())).collect();
        let schema = chat.schema.as_ref().and_then(|schema| schema::enforceable(schema, *api));
        let options = ChatOptions {
            temperature: self.settings.temperature,
            max_tokens: Some(self.settings.max_tokens.get()),
            response_format: schema.map(|schema| JsonSpec::new("answer", schema).into()),
            ..ChatOptions::default()
        };
        let (started, request) = (Instant::now(), ChatRequest::new(messages).with_system(&chat.system));
        let response = self.runtime.block_on(self.client.exec_chat(target, request, Some(&options)));
        let response = response.map_err(|error| self.setback(&error))?;
        let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok());
        Ok(Reply {
            text: self.redacted(&response.texts().concat()),
            cut_off: response.stop_reason.as_ref().is_some_and(|reason| reason.is_max_tokens()),
            input_tokens: count(response.usage.prompt_tokens),
            output_tokens: count(response.usage.completion_tokens),
            seconds: started.elapsed().as_millis() as f64 / 1e3,
        })
    }

    fn setback(&self, error: &genai::Error) -> Setback {
        let server = self.destination.url.origin().ascii_serialization();
        let says =
            |what: &str, detail: &str| format!("the model at {server} {what}: {}", brief(&self.redacted(detail)));
        let genai::Error::WebModelCall { webc_error, .. } = error else {
            let detail = match error {
                genai::Error::ChatResponseGeneration { cause, .. } => cause.clone(),
                other => other.to_string(),
            };
            return Setback::OfThisRequest(says("gave no usable reply", &detail));
        };
        match webc_error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                let cause = says(&format!("answered {status}"), body);
                let wait = |name: &str, per_second: f64| {
                    Duration::try_from_secs_f64(headers.get(name)?.to_str().ok()?.parse::<f64>().ok()? / per_second)
                        .ok()
                };
                match status.as_u16() {
                    408 | 409 | 429 | 500.. => {
                        Setback::Passing(cause, wait("retry-after-ms", 1e3).or_else(|| wait("retry-after", 1.0)))
                    }
                    401 | 403 if self.destination.key.is_none() => {
                        Setback::Lasting(format!("{cause}; to send a key, set both TROTH_BASE_URL and TROTH_API_KEY"))
                    }
                    400 | 413 | 422 => Setback::OfThisRequest(cause),
                    _ => Setback::Lasting(cause),
                }
            }
            webc::Error::Reqwest(cause) if cause.is_timeout() => {
                let advice = "to allow more, set `seconds` under [model] in troth.toml";
                Setback::Passing(says(&format!("took over {} s", self.settings.seconds), advice), None)
            }
            webc::Error::Reqwest(cause) => Setback::Passing(says("cannot be reached", &causes(cause)), None),
            other => Setback::Lasting(says("gave no usable reply", &other.to_string())),
        }
    }

    /// A server may quote the key. One too short to be a secret would only garble the text.
    fn redacted(&self, text: &str) -> String {
        let key = self.destination.key.as_deref().filter(|key| key.len() >= 8);
        key.map_or_else(|| text.into(), |key| text.replace(key, "<key>"))
    }
}

fn causes(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), causes)
}
