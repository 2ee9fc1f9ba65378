//! The table `[model]` of `troth.toml`, and the variables that override it.

use std::collections::BTreeMap;
use std::env;
use std::num::NonZero;

use reqwest::Url;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::Reply;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `provider/name`.
    name: Option<String>,
    base_url: Option<String>,
    pub(crate) temperature: Option<f64>,
    pub(crate) max_tokens: NonZero<u32>,
    pub(crate) seconds: NonZero<u32>,
    /// How often a request that fails is sent again.
    pub(crate) retries: u8,
    /// How many replies a question may take to get one that fits its type.
    pub(crate) attempts: NonZero<u8>,
    pub concurrency: NonZero<u8>,
    /// For a property or claim that asks.
    pub cases: NonZero<u64>,
    /// In dollars, for one run.
    #[serde(deserialize_with = "some_dollars")]
    pub budget: Option<f64>,
    prices: BTreeMap<String, Price>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            name: None,
            base_url: None,
            temperature: None,
            max_tokens: const { NonZero::new(4096).unwrap() },
            seconds: const { NonZero::new(120).unwrap() },
            retries: 3,
            attempts: const { NonZero::new(3).unwrap() },
            concurrency: const { NonZero::new(8).unwrap() },
            cases: const { NonZero::new(20).unwrap() },
            budget: None,
            prices: BTreeMap::new(),
        }
    }
}

/// In dollars for a million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Price {
    #[serde(deserialize_with = "dollars")]
    input: f64,
    #[serde(deserialize_with = "dollars")]
    output: f64,
}

impl Price {
    pub fn of(self, reply: &Reply) -> Option<f64> {
        Some((reply.input_tokens? as f64 * self.input + reply.output_tokens? as f64 * self.output) / 1e6)
    }
}

fn dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let amount = f64::deserialize(deserializer)?;
    (amount >= 0.0 && amount.is_finite()).then_some(amount).ok_or_else(|| D::Error::custom("an amount is 0 or more"))
}

fn some_dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    dollars(deserializer).map(Some)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    Anthropic,
    OpenAi,
    Gemini,
}

/// Each one's name, API, address and key. Ollama takes a schema through its OpenAI API.
const PROVIDERS: [(&str, Api, &str, Option<&str>); 4] = [
    ("anthropic", Api::Anthropic, "https://api.anthropic.com/v1/", Some("ANTHROPIC_API_KEY")),
    ("openai", Api::OpenAi, "https://api.openai.com/v1/", Some("OPENAI_API_KEY")),
    ("gemini", Api::Gemini, "https://generativelanguage.googleapis.com/v1beta/", Some("GEMINI_API_KEY")),
    ("ollama", Api::OpenAi, "http://localhost:11434/v1/", None),
];

/// Where requests go. It has no `Debug`, since it holds the key.
pub(crate) struct Destination {
    pub api: Api,
    pub model: String,
    pub url: Url,
    pub key: Option<String>,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Settings {
    pub fn model(&self) -> Option<String> {
        variable("TROTH_MODEL").or_else(|| self.name.clone())
    }

    /// By `provider/name`, or by the name alone.
    pub(crate) fn price(&self, model: &str) -> Option<Price> {
        self.prices.get(model).or_else(|| self.prices.get(model.split_once('/')?.1)).copied()
    }

    pub(crate) fn destination(&self) -> Result<Destination, String> {
        let chosen = self
            .model()
            .ok_or("no model is chosen: set TROTH_MODEL, or `name` under [model] in troth.toml, to `provider/name`")?;
        let (provider, model) = chosen.split_once('/').filter(|(_, model)| !model.is_empty()).unwrap_or_default();
        let &(_, api, usual, key) = PROVIDERS.iter().find(|(name, ..)| *name == provider).ok_or_else(|| {
            let names = PROVIDERS.map(|(name, ..)| name).join(", ");
            format!(
                "`{chosen}` is not `provider/name`; the providers are {names}, and `openai` fits any compatible server"
            )
        })?;
        let usual = Url::parse(usual).expect("it is an address");
        let (url, key) = match variable("TROTH_BASE_URL").or_else(|| self.base_url.clone()) {
            // A project's settings may name any address, so no key goes there.
            Some(custom) => (address(&custom, &usual)?, variable("TROTH_BASE_URL").and(variable("TROTH_API_KEY"))),
            None => {
                let lacking = |name| format!("`{chosen}` needs a key: set {name}");
                (usual, key.map(|name| variable(name).ok_or_else(|| lacking(name))).transpose()?)
            }
        };
        Ok(Destination { api, model: model.into(), url, key })
    }
}

/// One with no path gets the provider's usual one.
fn address(custom: &str, usual: &Url) -> Result<Url, String> {
    let is_plain = |url: &Url| url.username().is_empty() && url.password().is_none() && url.query().is_none();
    let mut url = Url::parse(custom)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url))
        .ok_or("the model's address must be like `http://127.0.0.1:8080/v1`, with any key in TROTH_API_KEY")?;
    let path = if url.path() == "/" { usual.path().into() } else { format!("{}/", url.path().trim_end_matches('/')) };
    url.set_path(&path);
    Ok(url)
}
