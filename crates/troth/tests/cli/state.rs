//! Actions against real code, in a worker and behind HTTP, and under the other commands.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::support::{Folder, repository};

fn returns() -> Folder {
    Folder::copy_of(&repository().join("examples/returns"))
}

#[test]
fn the_returns_example_holds_and_each_planted_bug_is_found() {
    returns().troth("test --strict").exits(0).has(json!({"kind": "conformance", "target": "python", "status": "PASS"}));
    let bugs = [
        ("Decimal(5)", "Decimal(4)", "conformance", "~in `Payments.pay_back`"),
        ("role != \"Support\"", "not role", "structural", "~the model answers 403"),
        ("\"amount\": amount", "\"amount\": returned", "conformance", "~in `OrderRefunded`"),
        (
            "shop.payments_pay_back(amount)",
            "shop.payments_pay_back(returned)",
            "conformance",
            "~in `Payments.pay_back`",
        ),
        (
            "shop.reject(409)",
            "shop.orders_update(replace(order, stage=\"delivered\"))",
            "structural",
            "~illegal transition",
        ),
        (" or shop.reject(404)", "", "structural", "~AttributeError"),
    ];
    for (old, new, kind, message) in bugs {
        let folder = returns();
        folder.replace("returns.py", old, new);
        folder.troth(&format!("test --pattern {kind}")).exits(1).has(json!({"target": "python", "message": message}));
    }
}

#[test]
fn a_printed_trace_fails_as_a_test_and_is_saved() {
    let folder = returns();
    folder.replace("returns.troth", "if order.stage == Refunded { reject 409 }", "");
    let run = folder.troth("test --mode semantic --contracts").exits(1);
    let row = run
        .row(json!({"kind": "guarantee", "trace": [{}, {}, {"action": "refund_order"}, {"action": "refund_order"}]}));
    folder.write("returns.troth", folder.read("returns.troth") + row["test"].as_str().unwrap());
    let again = folder.troth("test --mode semantic").has(json!({"name": "~a case that failed", "status": "FAIL"}));
    again.has(json!({"kind": "guarantee", "notes": {"any": "~saved by an earlier run"}}));
}

#[test]
fn a_secret_must_not_show_in_what_real_code_gives_out() {
    let spec = r#"
event Charged { note: String }
integration Gateway { fn charge(card: String) -> Bool }
action pay(card: Secret[String]) -> String calls Gateway.charge emits Charged
impl pay { python "pay.py:pay" }
fn digits(card: Secret[String]) -> Int
impl digits { python "pay.py:digits" }"#;
    let code = |leak: &str| {
        format!(
            "def pay(shop, card):\n    shop.gateway_charge(card)\n    {leak}\n    return 'ok'\ndef digits(card):\n    return len(card)\n"
        )
    };
    Folder::with(&[("a.troth", spec), ("pay.py", &code("pass"))]).troth("test").exits(0);
    let leaks = [
        ("print('card', card)", "what it prints"),
        ("import logging; logging.getLogger('app').debug('card %s', card)", "what it prints"),
        ("shop.log(f'card {card}')", "`log`"),
        ("shop.emit_charged({'note': card})", "`emit_Charged`"),
        ("return card", "its result"),
        ("assert len(card) < 12, card", "an exception"),
    ];
    for (leak, place) in leaks {
        let run = Folder::with(&[("a.troth", spec), ("pay.py", &code(leak))]).troth("test").exits(1);
        assert!(!run.report.to_string().contains("troth-secret"), "{:#}", run.report);
        run.has(json!({"name": "pay", "message": format!("~lets a `Secret` into {place}")}));
    }
    let chatty =
        Folder::with(&[("a.troth", spec), ("pay.py", &code("pass").replace("return len", "print(card); return len"))]);
    chatty.troth("test").has(json!({"name": "digits", "message": "~what it prints"}));
}

#[test]
fn actions_are_mutated_covered_and_selected_like_functions() {
    let folder = returns();
    let mutants = folder.troth("test --mode semantic --mutate").report.to_string();
    assert!(mutants.contains("Orders.update(Order"), "{mutants}");
    folder
        .troth("test --mode semantic --coverage")
        .reports(json!({"coverage": {"scenarios": {"covered": 1, "total": 1}}}));
    folder.shell("git init -q && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm spec");
    folder.replace("returns.troth", "Delivered -> Refunded", "Refunded -> Delivered");
    folder.troth("test --mode semantic --changed").has(json!({"name": "a gold customer does not", "status": "FAIL"}));
}

/// The example's service, on a free port of the loopback address.
struct Server(Child);

impl Server {
    fn start(folder: &Folder) -> Server {
        let mut command = Command::new("uvicorn");
        command.args(["server:app", "--host", "127.0.0.1", "--port", "0", "--no-access-log"]).env("NOTES_TESTING", "1");
        let mut server = Server(
            command.current_dir(folder.path()).stderr(Stdio::piped()).spawn().expect("run scripts/install-tools"),
        );
        let mut log = BufReader::new(server.0.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = log.find_map(|line| line.split(' ').find(|word| word.starts_with("http://")).map(String::from));
        folder.replace("troth.toml", "http://127.0.0.1:8000", &url.expect("it has started"));
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

fn notes() -> Folder {
    Folder::copy_of(&repository().join("examples/notes-api"))
}

#[test]
fn a_missing_role_check_and_a_read_across_tenants_are_found_over_http() {
    let folder = notes();
    let _server = Server::start(&folder);
    folder
        .troth("test --cases 30")
        .exits(1)
        .has(
            json!({"kind": "structural", "name": "delete_note", "target": "http", "message": "~the model answers 403"}),
        )
        .has(json!({"kind": "never", "target": "http", "status": "FAIL", "trace": [{"action": "write_note"}]}))
        .has(json!({"kind": "conformance", "name": "publish", "status": "PASS"}))
        .has(json!({"kind": "test", "target": "http", "status": "PASS"}));
}

#[test]
fn the_mended_service_passes_and_a_missing_hook_is_unverified() {
    let folder = notes();
    folder.replace("server.py", "dependencies=[Depends(signed_in)]", "dependencies=[Depends(admin)]");
    folder.replace("server.py", "    return find(id)", "    return find(id if find(id).tenant == tenant else \"\")");
    let _server = Server::start(&folder);
    folder.troth("test --strict --cases 30").exits(0);
    let settings = folder.read("troth.toml");
    for name in ["url", "reset", "seed", "mock", "inspect", "Admin"] {
        folder.write("troth.toml", settings.replace(&format!("\n{name} ="), "\n#"));
        folder
            .troth("test --pattern announced")
            .has(json!({"target": "http", "status": "UNVERIFIED", "message": format!("~`{name}`")}));
    }
}

#[test]
fn a_store_is_filled_past_the_length_that_the_spec_names() {
    for (key, capacity) in [("Int", 50), ("String", 200), ("Uuid", 50)] {
        let spec = format!(
            "const CAPACITY = {capacity}\ntype Entry {{ key: {key} }}\nstore Entries: Entry by key
action put(key: {key}) creates Entries {{ Entries.insert(Entry {{ key }}) }}
never \"it overflows\" {{ Entries.all().len() > CAPACITY }}"
        );
        Folder::with(&[("a.troth", &spec)]).troth("test").has(json!({"name": "it overflows", "status": "FAIL"}));
    }
}

#[test]
fn a_service_that_dies_in_a_request_blocks_one_run() {
    let folder = notes();
    folder.replace("server.py", "    notes[id].stage = \"Published\"", "    os.kill(os.getpid(), 9)");
    let _dying = Server::start(&folder);
    let blocked = json!({"target": "http", "status": "BLOCKED", "message": "~cannot be reached"});
    folder.troth("test --pattern announced").exits(1).has(blocked);
    let example = notes();
    for file in ["server.py", "troth.toml"] {
        folder.write(file, example.read(file));
    }
    let _sound = Server::start(&folder);
    folder.troth("test --pattern announced").exits(0).has(json!({"target": "http", "status": "PASS"}));
}

#[test]
fn a_service_that_takes_a_wrong_type_or_gives_one_fails() {
    let takes = "async def write_note(draft: dict, tenant: Annotated[str, Depends(member)]) -> None:
    try:
        draft = Draft(**draft)
    except ValueError:
        if isinstance(draft['id'], str) and isinstance(draft['text'], str):
            raise HTTPException(400)
        return";
    let head = "async def write_note(draft: Draft, tenant: Annotated[str, Depends(member)]) -> None:";
    for (old, new, pattern, message) in [
        (head, takes, "write_note", "~it must answer 400"),
        ("publish(id: str) -> bool", "publish(id: str) -> int", "announced", "~does not fit"),
    ] {
        let folder = notes();
        folder.replace("server.py", old, new);
        let _server = Server::start(&folder);
        (folder.troth(&format!("test --cases 30 --pattern {pattern}")).exits(1))
            .has(json!({"target": "http", "status": "FAIL", "message": message}));
    }
}

#[test]
fn a_step_in_words_hides_no_failure_that_does_not_repeat() {
    let spec = r#"fn one() -> Int
impl one { python "a.py:one" }
scenario "partly in words" {
  then "it is one" { assert one() == 1 }
  then "a receipt is sent"
}"#;
    let code =
        "import os\ndef one():\n    if os.path.exists('seen'): return 1\n    open('seen', 'w').close()\n    return 0";
    let settings = "[targets.python.sandbox]\nwrite = [\".\"]";
    let folder = Folder::with(&[("a.troth", spec), ("a.py", code), ("troth.toml", settings)]);
    folder.troth("test --scenarios").exits(1).has(json!({"status": "INCONCLUSIVE", "message": "~failed once"}));
}

#[test]
fn an_invariant_is_not_proved_without_the_actions_of_other_specs() {
    let folder = Folder::with(&[
        ("a.troth", "pub event Knocked\naction rest() { }\nnever \"a knock\" { emitted(Knocked).len() > 0 }"),
        ("b.troth", "use a.{Knocked}\naction knock() emits Knocked { emit Knocked }"),
    ]);
    folder.troth("prove a.troth").lacks(json!({"name": "a knock", "basis": "proved"}));
}

#[test]
fn a_service_must_refuse_a_wrong_type_or_length_in_any_field() {
    for (declaration, message) in [
        ("text: Annotated[str, Field(max_length=40)] | dict", "~for `text` it must answer 400"),
        ("text: str", "~outside its type"),
    ] {
        let folder = notes();
        folder.replace("server.py", "text: str = Field(max_length=40)", declaration);
        let _server = Server::start(&folder);
        folder
            .troth("test --cases 30 --pattern write_note")
            .exits(1)
            .has(json!({"target": "http", "message": message}));
    }
}
