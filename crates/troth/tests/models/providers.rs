//! What each provider is sent, and the limits on calling one.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::replay::{TRIAGE, URGENT};
use crate::server::{Response, Seen, Server, completion, offline};
use crate::support::{Folder, Run, matches};

const KEY: &str = "key-made-up-for-this-test";

fn sent_to(model: &str, response: Response) -> Seen {
    let (folder, server) = (Folder::with(&[("a.troth", TRIAGE)]), Server::with(move |_, _| response.clone()));
    let run =
        Run::of(server.command(&folder, "test --update-snapshots").env("TROTH_MODEL", model).env("TROTH_API_KEY", KEY));
    run.exits(0).has(json!({"usage": {"input_tokens": 50, "output_tokens": 10}}));
    assert!(!folder.read("a.snapshots.json").contains(KEY));
    server.seen().remove(0)
}

#[track_caller]
fn assert_request(seen: &Seen, lines: &[&str], body: serde_json::Value) {
    assert!(
        lines.iter().all(|line| seen.head.contains(line)) && matches(&body, &seen.body),
        "{}{:#}",
        seen.head,
        seen.body
    );
}

#[test]
fn openai_and_ollama_get_a_strict_schema() {
    let level = json!({"type": "integer", "minimum": 1, "maximum": 5});
    let schema =
        json!({"properties": {"level": level}, "required": ["urgent", "level"], "additionalProperties": false});
    for model in ["openai/team/small:q8", "ollama/team/small:q8"] {
        let body = json!({
            "model": "team/small:q8",
            "messages": [{"role": "system"}, {"role": "user", "content": "~Checkout is down"}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}},
        });
        assert_request(
            &sent_to(model, completion(URGENT)),
            &["post /v1/chat/completions ", &format!("authorization: bearer {KEY}")],
            body,
        );
    }
}

#[test]
fn anthropic_gets_no_bound_that_it_refuses() {
    let usage = json!({"input_tokens": 50, "output_tokens": 10});
    let reply =
        json!({"model": "m", "content": [{"type": "text", "text": URGENT}], "stop_reason": "end_turn", "usage": usage});
    let level = json!({"type": "integer", "minimum": null, "maximum": null, "description": "~1..=5"});
    let format =
        json!({"type": "json_schema", "schema": {"properties": {"level": level}, "additionalProperties": false}});
    let body = json!({"model": "m", "max_tokens": 4096, "system": "~\"maximum\":5", "messages": [{"role": "user"}], "output_config": {"format": format}});
    let lines = ["post /v1/messages ", &format!("x-api-key: {KEY}"), "anthropic-version: 2023-06-01"];
    assert_request(&sent_to("anthropic/m", ("200 OK", reply)), &lines, body);
}

#[test]
fn gemini_gets_a_json_schema_and_no_key_in_its_address() {
    let candidate = json!({"content": {"role": "model", "parts": [{"text": URGENT}]}, "finishReason": "STOP"});
    let reply =
        json!({"candidates": [candidate], "usageMetadata": {"promptTokenCount": 50, "candidatesTokenCount": 10}});
    let config = json!({"responseMimeType": "application/json", "responseJsonSchema": {"properties": {"level": {"maximum": 5}}}});
    let body = json!({"contents": [{"role": "user", "parts": [{"text": "~Triage this"}]}], "generationConfig": config});
    let lines = ["post /v1beta/models/m:generatecontent ", &format!("x-goog-api-key: {KEY}")];
    assert_request(&sent_to("gemini/m", ("200 OK", reply)), &lines, body);
}

#[test]
fn a_schema_that_no_provider_enforces_goes_in_the_prompt() {
    let spec = r#"type Tree { tags: Map[String, Int], kids: List[Tree] }
        test "t" { assert think[Tree]("Draw").kids[0].tags["a"] == 1 }"#;
    let server = Server::replying(&[r#"{"tags": {}, "kids": [{"tags": {"a": 1}, "kids": []}]}"#]);
    server.troth(&Folder::with(&[("a.troth", spec)]), "test --live").exits(0);
    assert_request(
        &server.seen()[0],
        &[],
        json!({"response_format": null, "messages": {"any": {"content": "~#/$defs/Tree"}}}),
    );
}

#[test]
fn a_key_goes_only_where_it_belongs_and_is_never_shown() {
    let server = Server::with(|_, seen| ("401 Unauthorized", json!({"error": seen.head})));
    let settings = format!("[model]\nname = \"openai/m\"\nbase_url = \"{}/v1\"", server.url);
    let folder = Folder::with(&[("a.troth", TRIAGE), ("troth.toml", &settings)]);
    Run::of(offline(&folder, "test --live").env("OPENAI_API_KEY", KEY).env("TROTH_API_KEY", KEY))
        .has(json!({"status": "BLOCKED", "message": "~set both"}));
    assert!(!server.seen()[0].head.contains(KEY));
    let run = Run::of(server.command(&folder, "test --live").env("TROTH_API_KEY", KEY))
        .has(json!({"status": "BLOCKED", "message": "~401"}));
    assert!(run.report.to_string().contains("<key>") && !run.report.to_string().contains(KEY));
    assert_eq!(server.seen().len(), 2);
    Run::of(offline(&folder, "test --live").env("TROTH_MODEL", "gpt")).has(json!({"message": "~not `provider/name`"}));
    folder.write("troth.toml", format!("[model]\napi_key = \"{KEY}\""));
    Run::of(&mut offline(&folder, "test")).exits(2);
}

#[test]
fn a_rate_limit_is_waited_out_and_retries_end() {
    let folder = Folder::with(&[("a.troth", TRIAGE), ("troth.toml", "[model]\nretries = 1\nseconds = 1")]);
    let limited =
        Server::with(
            |number, _| if number == 0 { ("429 Slow\r\nretry-after: 1", json!({})) } else { completion(URGENT) },
        );
    let started = Instant::now();
    limited.troth(&folder, "test --live").exits(0);
    assert!(started.elapsed() >= Duration::from_secs(1));

    let silent = Server::with(|_, _| {
        std::thread::sleep(Duration::from_secs(30));
        completion(URGENT)
    });
    silent.troth(&folder, "test --live").exits(1).has(json!({"status": "BLOCKED", "message": "~took over 1 s"}));
    assert_eq!(silent.seen().len(), 2);
}

#[test]
fn a_budget_stops_the_calls() {
    let (folder, server) = (Folder::with(&[("a.troth", TRIAGE)]), Server::replying(&[URGENT]));
    server.troth(&folder, "test --live --budget 1").exits(1).has(json!({"message": "~needs a price"}));
    folder.write(
        "troth.toml",
        "[model]\nconcurrency = 1\n[model.prices]\n\"openai/scripted\" = { input = 4000, output = 5000 }",
    );
    server.troth(&folder, "test --live").exits(0).reports(json!({"usage": {"cost": 0.25, "spent": 0.25}}));
    let run = server.troth(&folder, "test --live --repeat 9 --budget 0.5").exits(1);
    run.has(json!({"status": "BLOCKED", "message": "~budget"})).reports(json!({"usage": {"spent": 0.5}}));
    assert_eq!(server.seen().len(), 3);
}
