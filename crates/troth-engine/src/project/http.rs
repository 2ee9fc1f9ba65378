//! The table `[http]` of `troth.toml`.

use std::collections::BTreeMap;
use std::num::NonZero;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use troth_sema::program::Route;
use ureq::http::Uri;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Http {
    url: Option<String>,
    allow_remote: bool,
    pub seconds: Option<NonZero<u32>>,
    /// By role. Braces name its fields.
    pub tokens: BTreeMap<String, String>,
    #[serde(deserialize_with = "route")]
    pub reset: Option<String>,
    #[serde(deserialize_with = "route")]
    pub seed: Option<String>,
    #[serde(deserialize_with = "route")]
    pub inspect: Option<String>,
    #[serde(deserialize_with = "route")]
    pub mock: Option<String>,
}

fn route<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    Route::parse(&text)
        .ok_or_else(|| D::Error::custom("a hook is a method and a path, such as \"POST /testing/reset\""))?;
    Ok(Some(text))
}

impl Http {
    /// What paths are added to, if one is set. The error is why it may not be used.
    pub fn address(&self) -> Option<Result<&str, String>> {
        let url = self.url.as_deref()?.trim_end_matches('/');
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.scheme_str() == Some("http") && uri.query().is_none());
        Some(match uri.as_ref().and_then(Uri::host) {
            None => Err("`url` under [http] in troth.toml must be like \"http://127.0.0.1:8000\"".into()),
            Some(host) if troth_ai::is_loopback(host) || self.allow_remote => Ok(url),
            Some(host) => Err(format!(
                "`{host}` is not a loopback address, and these checks reset and change its data; \
                 if that is meant, set `allow_remote = true` under [http] in troth.toml"
            )),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_allowed_unless_more_is_asked_for() {
        let is_allowed = |url: &str, allow_remote| {
            Http { url: Some(url.into()), allow_remote, ..Http::default() }.address().unwrap().is_ok()
        };
        assert!(
            ["http://127.0.0.1:8000/", "http://localhost", "http://[::1]:80/api"]
                .iter()
                .all(|url| is_allowed(url, false))
        );
        assert!(
            ["http://shop.invalid", "http://127.0.0.1.invalid", "http://localhost@shop.invalid", "127.0.0.1"]
                .iter()
                .all(|url| !is_allowed(url, false))
        );
        assert!(is_allowed("http://shop.invalid", true));
        assert!(Http::default().address().is_none());
    }
}
