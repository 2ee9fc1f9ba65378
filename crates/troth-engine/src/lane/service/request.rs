//! Makes a request of a call, and sends it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value as Json};
use troth_evidence::Status;
use troth_library::Value;
use troth_runtime::json::for_service;
use troth_sema::program::{FunctionId, Program, Route};

use super::{Service, lacking};
use crate::lane::{Answer, Ending};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone)]
pub(super) struct Request {
    method: String,
    path: String,
    token: Option<String>,
    pub body: Option<Map<String, Json>>,
}

pub(super) struct Response {
    /// As a spec counts them: any success is 200, and 422 is 400.
    pub status: u16,
    pub headers: String,
    pub body: String,
}

fn bare(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), String::from)
}

fn out_of_range(reason: &str) -> Ending {
    Ending::Answer(Answer::OutOfRange(reason.into()))
}

impl Request {
    pub fn hook(line: &str, body: Option<Map<String, Json>>) -> Request {
        let Route { method, path } = Route::parse(line).expect("it was checked when it was read");
        Request { method: method.into(), path: path.into(), token: None, body }
    }

    /// Arguments that the path does not name go in the query of a `GET` or `DELETE`, and otherwise in the body.
    pub fn of_call(program: &Program, action: FunctionId, line: &str, arguments: &[Value]) -> Result<Request, Ending> {
        let (mut request, mut rest) = (Request::hook(line, None), Map::new());
        for (local, value) in program[action].parameter_locals().zip(arguments) {
            let (json, place) = (for_service(program, local.ty, value), format!("{{{}}}", local.name));
            if !line.contains(&place) {
                rest.insert(local.name.to_string(), json);
            } else if matches!(&*bare(&json), "" | "." | "..")
                || bare(&json).contains(|letter: char| letter == '/' || letter.is_control())
            {
                return Err(out_of_range(
                    "a path cannot hold text that is empty, is only dots, or has a slash or a control",
                ));
            } else {
                request.path = request.path.replace(&place, &utf8_percent_encode(&bare(&json), RESERVED).to_string());
            }
        }
        if !matches!(&*request.method, "GET" | "DELETE") {
            return Ok(Request { body: (!rest.is_empty()).then_some(rest), ..request });
        }
        for (name, json) in rest.iter().filter(|(_, json)| !json.is_null()) {
            for item in json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice) {
                let joint = if request.path.contains('?') { '&' } else { '?' };
                request.path += &format!(
                    "{joint}{}={}",
                    utf8_percent_encode(name, RESERVED),
                    utf8_percent_encode(&bare(item), RESERVED)
                );
            }
        }
        Ok(request)
    }

    pub fn by(self, program: &Program, service: &Service, caller: &Value) -> Result<Request, Ending> {
        let Some(role) = caller.variant().checked_sub(1).map(|role| program.role(role)) else { return Ok(self) };
        let template = service.settings.tokens.get(role.name.as_str());
        let mut token =
            template.ok_or_else(|| lacking(&format!("a token for `{}` under [http.tokens]", role.name)))?.clone();
        for (field, value) in role.fields.iter().zip(caller.fields().iter().flat_map(Value::fields)) {
            let text = bare(&for_service(program, field.ty, value));
            token = token.replace(&format!("{{{}}}", field.name), &utf8_percent_encode(&text, RESERVED).to_string());
        }
        Ok(Request { token: Some(token), ..self })
    }
}

impl Service<'_> {
    pub(super) fn send(&self, request: &Request) -> Result<Response, Ending> {
        let blocked = |cause| Ending::Halted(Status::Blocked, cause);
        let address =
            self.settings.address().ok_or_else(|| lacking("the service's `url` under [http]"))?.map_err(blocked)?;
        let mut builder =
            ureq::http::Request::builder().method(&*request.method).uri(format!("{address}{}", request.path));
        if let Some(token) = &request.token {
            builder = builder.header("authorization", format!("Bearer {token}"));
        }
        let sent = match &request.body {
            None if matches!(&*request.method, "GET" | "DELETE") => {
                builder.body(()).map(|request| self.agent.run(request))
            }
            None => builder.body("").map(|request| self.agent.run(request)),
            Some(body) => builder
                .header("content-type", "application/json")
                .body(Json::from(body.clone()).to_string())
                .map(|request| self.agent.run(request)),
        };
        let received = sent.map_err(ureq::Error::from).flatten().and_then(|mut response| {
            let status = match response.status().as_u16() {
                200..300 => 200,
                422 => 400,
                other => other,
            };
            let headers = format!("{:?}", response.headers());
            Ok(Response { status, headers, body: String::from_utf8_lossy(&response.body_mut().read_to_vec()?).into() })
        });
        received.map_err(|cause| match cause {
            ureq::Error::Timeout(_) => Ending::Answer(Answer::Hung(
                "it did not answer in time; to allow more, set `seconds` under [http] in troth.toml".into(),
            )),
            other => blocked(format!("the service at {address} cannot be reached: {other}")),
        })
    }
}
