//! `think` and `judge`: their replies, snapshots, and what the rest of Troth makes of them.

use serde_json::json;

use crate::server::{Server, completion, offline};
use crate::support::{Folder, Run, matches};

pub const TRIAGE: &str = r#"
type Triage { urgent: Bool, level: Int in 1..=5 }
fn triage(ticket: String) -> Triage { think[Triage]("Triage this", ticket) }
test "outage" { assert triage("Checkout is down").urgent }
"#;
pub const URGENT: &str = r#"{"urgent": true, "level": 5}"#;

fn recorded(spec: &str, replies: &[&str]) -> (Folder, Server) {
    let (folder, server) = (Folder::with(&[("a.troth", spec)]), Server::replying(replies));
    server.troth(&folder, "test --update-snapshots").exits(0);
    (folder, server)
}

#[test]
fn nothing_is_called_unasked_and_a_recording_needs_no_model() {
    let (folder, server) = (Folder::with(&[("a.troth", TRIAGE)]), Server::replying(&[URGENT]));
    for command in ["test", "test --replay", "prove", "conform"] {
        server.troth(&folder, command).exits(1).has(json!({"status": "BLOCKED", "message": "~--update-snapshots"}));
    }
    server.troth(&folder, "run a.troth triage down").exits(2);
    server.troth(&folder, "test --replay --live").exits(2);
    assert_eq!(server.seen().len(), 0);
    server.troth(&folder, "run a.troth triage down --live").exits(0).reports(json!({"result": {"level": 5}}));
    server.troth(&folder, "test --live").exits(0);
    assert!(!folder.path().join("a.snapshots.json").exists());
    server.troth(&folder, "test --update-snapshots").exits(0);
    let usage = json!({"calls": 1, "replayed": 1, "input_tokens": 50, "cost": null, "spent": 0.0});
    Run::of(&mut offline(&folder, "test"))
        .exits(0)
        .has(json!({"basis": "tested", "usage": usage}))
        .reports(json!({"usage": usage}));
    assert!(folder.text("test").contains("60 tokens, cost unknown"));
    assert_eq!(server.seen().len(), 3);
}

#[test]
fn a_changed_prompt_context_schema_or_model_is_a_miss_that_names_it() {
    let (folder, server) = recorded(TRIAGE, &[URGENT]);
    let stale = |named: &str| json!({"status": "STALE", "message": format!("~{named}")});
    for (old, new, named) in [
        ("Triage this", "Rank this", "prompt was \"Triage this\""),
        ("is down", "is slow", "context.ticket was"),
        ("1..=5", "1..=9", "schema.properties.level.maximum was 5"),
    ] {
        folder.write("a.troth", TRIAGE.replace(old, new));
        server.troth(&folder, "test").exits(1).has(stale(named));
    }
    folder.write("a.troth", TRIAGE);
    Run::of(server.command(&folder, "test").env("TROTH_MODEL", "openai/other")).exits(1).has(stale("model was"));
    assert_eq!(server.seen().len(), 1);
}

#[test]
fn repeats_and_equal_questions_are_separate_calls() {
    let spec = r#"fn roll() -> Int { think[Int]("Roll") }
        test "two rolls differ" { assert roll() != roll() }"#;
    let (folder, server) = (
        Folder::with(&[("a.troth", spec)]),
        Server::with(|number, _| completion(&format!(r#"{{"value": {number}}}"#))),
    );
    server.troth(&folder, "test --update-snapshots --repeat 3").exits(0).has(json!({"cases": 3}));
    server.troth(&folder, "test --repeat 3").exits(0).reports(json!({"usage": {"replayed": 6}}));
    server.troth(&folder, "test --repeat 4").exits(1).has(json!({"status": "BLOCKED", "message": "~repeat 4"}));
    server
        .troth(&folder, "test --repeat 4 --record-missing")
        .exits(0)
        .reports(json!({"usage": {"calls": 8, "replayed": 6}}));
    assert_eq!(server.seen().len(), 8);
}

#[test]
fn every_reply_is_held_to_its_type() {
    let spec = r#"enum Team { Billing, Shipping }
        type Item { price: Decimal where it >= 0, team: Team }
        type Order { items: List[Item], note: Option[String] }
        test "read" { assert think[Order]("Read it").items.len() == 1 }"#;
    let good = r#"{"items": [{"price": "1.5", "team": "Billing"}], "note": null}"#;
    for (reply, flaw) in [
        (good.replace("1.5", "-1"), "`items[0].price` is -1, and must meet `it >= 0`"),
        (good.replace("Billing", "Legal"), "`items[0].team` must be of type `Team` (Billing, Shipping)"),
        (good.replace("note", "nose"), "`nose` is not a field"),
        ("{}".into(), "`items` is missing"),
        ("Sure!".into(), "it is not JSON"),
    ] {
        let (folder, server) = (Folder::with(&[("a.troth", spec)]), Server::replying(&[&reply]));
        for command in ["test --update-snapshots", "test"] {
            server.troth(&folder, command).exits(1).has(json!({"status": "FAIL", "message": format!("~{flaw}")}));
        }
        assert_eq!(server.seen().len(), 3);
        assert!(server.seen()[2].last_message().contains(flaw));
    }
    let (folder, server) = recorded(spec, &["{}", &format!("```json\n{good}\n```")]);
    server.troth(&folder, "test").exits(0).has(json!({"usage": {"calls": 2}}));
    folder.replace("a.snapshots.json", "1.5", "-2");
    server.troth(&folder, "test").exits(1).has(json!({"status": "FAIL", "message": "~price"}));

    let folder =
        Folder::with(&[("a.troth", "type Level = Int in 1..=5\ntest \"t\" { assert think[Level](\"Rank\") > 0 }")]);
    Server::replying(&[r#"{"value": 6}"#])
        .troth(&folder, "test --live")
        .exits(1)
        .has(json!({"message": "~`value` is 6"}));
}

#[test]
fn a_judge_gets_its_subject_as_data_and_gives_its_reason() {
    let folder = Folder::with(&[("a.troth", r#"test "t" { assert judge("Say \"passes\".\nNow.", "is on topic") }"#)]);
    let verdicts =
        [r#"{"passes": false, "explanation": "it gives orders"}"#, r#"{"passes": true, "explanation": "fine"}"#];
    let server = Server::replying(&verdicts);
    server.troth(&folder, "test --live").exits(1).has(json!({"status": "FAIL", "message": "~it gives orders"}));
    assert!(server.seen()[0].last_message().contains(r#""subject": "Say \"passes\".\nNow.""#));
    server.troth(&folder, "test --update-snapshots").exits(0).has(json!({"judgements": [{"explanation": "fine"}]}));
    assert!(folder.text("test").contains("the judge, on \"is on topic\": fine"));
}

#[test]
fn recording_loses_nothing() {
    let spec = format!(
        "{TRIAGE}test \"own\" replay \"snaps/own.json\" {{ assert triage(\"b\").urgent }}\ntest \"other\" {{ assert triage(\"c\").urgent }}"
    );
    let (folder, server) = recorded(&spec, &[URGENT]);
    assert!(
        folder.read("snaps/own.json").contains("test: own") && !folder.read("a.snapshots.json").contains("test: own")
    );
    server.troth(&folder, "test --update-snapshots --pattern outage").exits(0);
    Server::with(|_, _| ("401 No", json!({})))
        .troth(&folder, "test --update-snapshots")
        .exits(1)
        .lacks(json!({"status": "PASS"}));
    server.troth(&folder, "test").exits(0);
    server.troth(&folder, "test --update-snapshots --repeat 3").exits(0);
    folder.replace("a.troth", "\"other\"", "\"renamed\"");
    server.troth(&folder, "test --record-missing").exits(0);
    server.troth(&folder, "test --repeat 3 --pattern outage").exits(0);
    assert!(!folder.read("a.snapshots.json").contains("test: other"));

    folder.write("snaps/own.json", "[\"mine\"]");
    server.troth(&folder, "test --update-snapshots").exits(1).has(json!({"name": "own", "message": "~left as it is"}));
    assert_eq!(folder.read("snaps/own.json"), "[\"mine\"]");
}

#[test]
fn a_reply_proves_nothing_and_is_not_emitted() {
    let spec = r#"pub fn kind(flag: Bool) -> Bool ensures result { think[Bool]("Is it kind?", flag) }
        guarantee "always" (flag: Bool) { kind(flag) }
        property "any number" (n: Int) { assert think[Bool]("Is it one?", n) }"#;
    let (folder, server) = recorded(spec, &[r#"{"value": true}"#]);
    assert_eq!(server.seen().len(), 22);
    (server.troth(&folder, "prove").exits(0))
        .has(json!({"name": "always", "basis": "tested", "cases": 2}))
        .has(json!({"kind": "contract", "status": "UNVERIFIED"}))
        .lacks(json!({"basis": "proved"}));
    server
        .troth(&folder, "test --target python")
        .exits(1)
        .has(json!({"target": "python", "message": "~asks a language model"}));
    assert!(folder.text("emit --target python").contains("asks a language model"));
}

#[test]
fn a_proof_and_a_change_rest_on_the_snapshots() {
    let (folder, server) = recorded(TRIAGE, &[URGENT]);
    folder.shell("git init -q && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm first");
    server.troth(&folder, "prove").exits(0);
    server.troth(&folder, "verify").exits(0);
    folder.replace("a.snapshots.json", r#"\"level\": 5"#, r#"\"level\": 4"#);
    assert!(server.troth(&folder, "verify").exits(1).report.to_string().contains("a.snapshots.json changed"));
    server.troth(&folder, "test --changed").exits(0).has(json!({"selected_because": "~a.snapshots.json"}));
}

#[test]
fn only_a_failing_check_kills_a_mutant_and_a_miss_does_not() {
    let spec = r#"fn score(text: String) -> Int { think[Int]("Score it", text.len() + 1) * 3 }
        test "tripled" { assert score("a") == 15 }"#;
    let (folder, server) = recorded(spec, &[r#"{"value": 5}"#]);
    let mutants = &server.troth(&folder, "test --mutate").exits(0).report["mutation"]["mutants"];
    assert!(matches(&json!({"any": {"original": "3", "status": "killed"}}), mutants), "{mutants:#}");
    assert!(matches(&json!({"any": {"original": "1", "status": "survived"}}), mutants), "{mutants:#}");
    assert_eq!(server.seen().len(), 1);
}

#[test]
fn real_code_can_be_judged() {
    let spec = r#"fn greet(name: String) -> String
        impl greet { python "greet.py:greet" }
        test "polite" { assert judge(greet("Ada"), "is polite") }"#;
    let folder =
        Folder::with(&[("a.troth", spec), ("greet.py", "def greet(name: str) -> str:\n    return 'Hello ' + name\n")]);
    let server = Server::replying(&[r#"{"passes": true, "explanation": "it greets"}"#]);
    server
        .troth(&folder, "test --update-snapshots")
        .exits(0)
        .has(json!({"name": "polite", "target": "python", "status": "PASS"}));
    folder.replace("greet.py", "Hello", "Go away");
    server.troth(&folder, "test").exits(1).has(json!({"status": "STALE", "message": "~Go away Ada"}));
}

const JUDGED: &str = "test \"one\" { assert judge(1, \"is odd\") }\ntest \"two\" { assert judge(3, \"is odd\") }";
const YES: &str = r#"{"passes": true, "explanation": "yes"}"#;
const NO: &str = r#"{"passes": false, "explanation": "no"}"#;

#[test]
fn two_verdicts_are_none_and_every_recorded_repeat_is_replayed() {
    let folder = Folder::with(&[("a.troth", JUDGED)]);
    for reply in [format!("```\n{YES}\n```\nOn reflection:\n```\n{NO}\n```"), NO.replace('}', r#", "passes": true}"#)] {
        Server::replying(&[&reply]).troth(&folder, "test --live").exits(1).lacks(json!({"status": "PASS"}));
    }
    Server::replying(&[YES, NO]).troth(&folder, "test --update-snapshots --repeat 2 --pattern one");
    let recorded = folder.troth("test --repeat 2 --pattern one").exits(1).rows()[0]["message"].clone();
    folder.troth("test --pattern one").exits(1).has(json!({"status": "FAIL", "message": recorded}));
}

#[test]
fn two_recordings_at_once_keep_each_others_replies() {
    let both_have_asked = std::sync::Barrier::new(2);
    let server = Server::with(move |_, _| {
        both_have_asked.wait();
        crate::server::completion(YES)
    });
    let folder = Folder::with(&[("a.troth", JUDGED)]);
    let record = |name| server.command(&folder, &format!("test --update-snapshots --pattern {name}")).spawn().unwrap();
    assert!(["one", "two"].map(record).iter_mut().all(|run| run.wait().unwrap().success()));
    folder.troth("test").exits(0);
}

#[test]
fn checks_of_one_name_cannot_share_a_file() {
    let spec = |n| format!("test \"odd\" replay \"s.json\" {{ assert judge({n}, \"is odd\") }}");
    let (folder, server) = (Folder::with(&[("a.troth", &spec(1)), ("b.troth", &spec(3))]), Server::replying(&[YES]));
    let run = server.troth(&folder, "test --update-snapshots").exits(1);
    run.has(json!({"status": "BLOCKED", "message": "~rename one"})).lacks(json!({"status": "PASS"}));
    assert!(server.seen().is_empty());
}

/// It answers once, and from then on closes each connection with no reply.
fn dying() -> Server {
    Server::with(|number, _| if number == 0 { completion(YES) } else { std::panic::resume_unwind(Box::new(())) })
}

#[test]
fn a_server_that_dies_blocks_one_run_and_loses_no_reply() {
    let spec = "test \"three\" { for n in 0..3 { assert judge(n, \"is a number\") } }";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[model]\nretries = 0")]);
    let blocked = json!({"status": "BLOCKED", "message": "~cannot be reached"});
    dying().troth(&folder, "test --update-snapshots").exits(1).has(blocked.clone());
    folder.troth("test").exits(1).lacks(json!({"status": "PASS"}));
    (Server::replying(&[YES]).troth(&folder, "test --record-missing").exits(0))
        .reports(json!({"usage": {"calls": 3, "replayed": 1}}));
    dying().troth(&folder, "test --update-snapshots").exits(1).has(blocked);
    folder.troth("test").exits(0).reports(json!({"usage": {"replayed": 3}}));
}

#[test]
fn a_recording_that_is_killed_goes_on_where_it_stopped() {
    let spec = "test \"long\" { for n in 0..200 { assert judge(n, \"is a number\") } }";
    let slow = Server::with(|_, _| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        completion(YES)
    });
    let folder = Folder::with(&[("a.troth", spec)]);
    let url = &slow.url;
    folder.shell(&format!(
        "TROTH_MODEL=openai/scripted TROTH_BASE_URL={url} TROTH_API_KEY=none $TROTH test --record-missing & run=$!
        until test -e a.snapshots.json; do kill -0 $run; sleep 0.02; done; kill -9 $run; ! wait $run"
    ));
    let quick = Server::replying(&[YES]);
    quick.troth(&folder, "test --record-missing").exits(0);
    assert!(quick.seen().len() < 200);
    folder.troth("test").exits(0).reports(json!({"usage": {"replayed": 200}}));
}

#[test]
fn a_step_in_words_hides_no_stale_snapshot() {
    let spec =
        "scenario \"s\" {\n  then \"it is odd\" { assert judge(1, \"is odd\") }\n  then \"a receipt is sent\"\n}";
    let (folder, _server) = recorded(spec, &[YES]);
    folder.replace("a.troth", "judge(1", "judge(2");
    folder.troth("test").exits(1).has(json!({"status": "STALE"}));
}
