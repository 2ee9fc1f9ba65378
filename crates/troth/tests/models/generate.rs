//! `troth generate`.

use serde_json::json;

use crate::server::{Server, completion, offline};
use crate::support::{Folder, Run};

const NET: &str = r#"type Gross = Int in 0..=1_000_000
type Unrelated { hidden: Bool }
pub fn net(gross: Gross) -> Int ensures result >= 0 { @("Take off a fee of 5, but never go below zero") }
test "the fee is taken" { assert net(100) == 95 }
"#;
const RIGHT: &str = "```troth\nmax(gross - 5, 0)\n```";
const FILL: &str = "a.fills/net/net.fill";

fn files(folder: &Folder) -> usize {
    folder.path().read_dir().unwrap().count()
}

#[test]
fn a_critique_leads_to_a_fill_that_needs_no_model() {
    let (folder, server) = (Folder::with(&[("a.troth", NET)]), Server::replying(&["gross -", "gross - 5", RIGHT]));
    folder.troth("test").exits(1).has(json!({"name": "the fee is taken", "status": "BLOCKED"}));
    server
        .troth(&folder, "generate")
        .exits(0)
        .reports(json!({"fills": [{"status": "written", "attempts": 3}]}))
        .has(json!({"kind": "contract", "basis": "proved"}));
    let seen = server.seen();
    let opening = seen[0].last_message();
    assert!(
        ["ensures result >= 0", "type Gross", "net(100) == 95"].iter().all(|part| opening.contains(part))
            && !opening.contains("Unrelated")
    );
    assert!(seen[1].last_message().contains("does not compile, on line 1"));
    assert!(seen[2].last_message().contains("gross = 0") && seen[2].last_message().contains("in `net`"));
    assert!(folder.read(FILL).contains("author: openai/scripted"));
    assert_eq!(folder.read("a.troth"), NET);
    Run::of(&mut offline(&folder, "test --mutate")).exits(0).has(json!({"kind": "structural", "status": "PASS"}));
    Run::of(&mut offline(&folder, "generate")).exits(0).reports(json!({"fills": [{"status": "kept"}]}));
    folder.troth("prove").exits(0);
    folder.replace(FILL, "0)", "1)");
    folder.troth("verify").exits(1);
}

#[test]
fn a_changed_prompt_or_contract_is_stale_and_an_edit_is_never_overwritten() {
    let (folder, server) = (Folder::with(&[("a.troth", NET)]), Server::replying(&[RIGHT]));
    server.troth(&folder, "generate").exits(0);
    folder.write(
        "a.troth",
        NET.replace(" ensures", " // never negative\n  ensures").replace("hidden", "shown").replace('\n', "\r\n"),
    );
    folder.replace(FILL, "\n", "\r\n");
    folder.troth("test").exits(0);
    for (old, new, what) in
        [("fee of", "charge of", "prompt"), (">= 0", "> -1", "contract"), ("1_000_000", "999", "contract")]
    {
        folder.write("a.troth", NET.replace(old, new));
        folder.troth("test").exits(1).has(json!({"status": "STALE", "message": format!("~its {what} changed")}));
    }
    server.troth(&folder, "generate").exits(0);
    folder.replace(FILL, "max(gross - 5, 0)", "max(0, gross - 5)");
    folder.troth("test").exits(0);
    let edited = folder.read(FILL);
    folder.write("a.troth", NET);
    server.troth(&folder, "generate").exits(1).reports(json!({"fills": [{"status": "refused", "message": "~edited"}]}));
    assert_eq!((folder.read(FILL), server.seen().len()), (edited, 2));
    folder.write(FILL, "max(0, gross - 5)");
    folder.troth("test").exits(0);
    folder.write(FILL, "max(0, gros - 5)");
    folder.troth("test").exits(1).has(json!({"status": "STALE", "message": "~line 1 does not compile"}));
}

#[test]
fn a_hole_that_no_check_constrains_is_refused_before_any_call() {
    let server = Server::replying(&["1"]);
    for checks in ["", "test \"t\" { assert f(0) == 0 }"] {
        let folder = Folder::with(&[(
            "a.troth",
            &format!("fn f(n: Int) -> Int {{ if n == 0 {{ 0 }} else {{ @(\"One\") }} }}\n{checks}"),
        )]);
        server
            .troth(&folder, "generate")
            .exits(1)
            .reports(json!({"fills": [{"status": "refused", "message": "~no check"}]}));
    }
    assert_eq!(server.seen().len(), 0);
    server.troth(&Folder::with(&[("a.troth", "fn f() {}")]), "generate").exits(3);
}

#[test]
fn what_only_seems_right_is_rejected_and_leaves_nothing() {
    let other = "use a.{net}\ntest \"elsewhere\" { assert net(10) == 5 }";
    for (reply, reason) in [
        ("95", "elsewhere"),
        ("if gross * 7 % 999_983 == 123_457 { -1 } else { max(gross - 5, 0) }", "ensures"),
        ("caller anonymous\nmax(gross - 5, 0)", "cannot run"),
        ("think[Int](\"You do it\")", "snapshot"),
        ("@(\"You do it\")", "hole"),
    ] {
        let (folder, server) = (Folder::with(&[("a.troth", NET), ("a_test.troth", other)]), Server::replying(&[reply]));
        let failed = json!({"fills": [{"status": "failed", "attempts": 2, "message": format!("~{reason}")}]});
        server.troth(&folder, "generate a.troth --attempts 2").exits(1).reports(failed);
        assert_eq!((files(&folder), server.seen().len()), (2, 2));
    }
}

#[test]
fn each_acceptance_is_on_a_new_seed() {
    let seed = || {
        let run = Server::replying(&["def net(gross: int) -> int:\n    return max(gross - 5, 0)"])
            .troth(&Folder::with(&[("a.troth", NET)]), "generate --target python");
        run.exits(0).row(json!({"kind": "contract", "basis": "tested"}))["seed"].as_u64().unwrap()
    };
    let seeds = [seed(), seed(), 424_242];
    assert!(seeds[0] != seeds[1] && !seeds[..2].contains(&seeds[2]));
}

#[test]
fn holes_that_share_a_check_are_filled_together() {
    let spec = r#"store Sales: Sale by id
        type Sale { id: Int in 0..=3, total: Int in 0..=100 }
        fn fee(total: Int in 0..=100) -> Int { let rate = @("A tenth"); min(rate, 5) }
        action charge(id: Int in 0..=3) -> Int reads Sales { let sale = Sales[id]; @("The total and its fee") }
        test "fee" { assert fee(30) == 3 }
        test "charge" { given Sales { id: 1, total: 40 }; assert charge(1) == 44 }"#;
    let server = Server::with(|number, seen| {
        match seen.body["messages"][1]["content"].as_str().unwrap().contains("@(\"The total") {
            true => completion("sale.total + fee(sale.total)"),
            false => completion(if number == 0 { "total / 9 + 1" } else { "total / 10" }),
        }
    });
    let folder = Folder::with(&[("a.troth", spec)]);
    let fills = json!([{"function": "fee", "attempts": 2}, {"function": "charge", "attempts": 1}]);
    server.troth(&folder, "generate").exits(0).reports(json!({"fills": fills}));
    assert!(server.seen()[1].last_message().contains("reads Sales"));
    folder.troth("test").exits(0);
}

#[test]
fn all_five_languages_can_fill_a_hole() {
    let folder = Folder::with(&[("a.troth", NET)]);
    for (language, code) in [
        ("python", "def net(gross: int) -> int:\n    return max(gross - 5, 0)"),
        ("typescript", "export function net(gross: number): number { return Math.max(gross - 5, 0); }"),
        ("java", "public class NetFill { public static long net(long gross) { return Math.max(gross - 5, 0); } }"),
        (
            "csharp",
            "public static class NetFill { public static long net(long gross) => System.Math.Max(gross - 5, 0); }",
        ),
        ("go", "package fill\n\nfunc net(gross int64) int64 { return max(gross-5, 0) }"),
    ] {
        let server = Server::replying(&["not (code", &format!("Here:\n```{language}\n{code}\n```")]);
        server
            .troth(&folder, &format!("generate --target {language}"))
            .exits(0)
            .reports(json!({"fills": [{"attempts": 2}]}));
    }
    let run = Run::of(&mut offline(&folder, "test")).exits(0).lacks(json!({"target": "model"}));
    assert_eq!(run.rows().len(), 15);
    folder.replace("a.troth", "fee of", "charge of");
    folder.troth("test").exits(1).has(json!({"target": "go", "status": "STALE"})).lacks(json!({"status": "PASS"}));
}

#[test]
fn a_candidate_can_neither_read_nor_change_the_spec() {
    let folder = Folder::with(&[("a.troth", NET), ("troth.toml", "[targets.python.sandbox]\noff = true")]);
    let path = folder.path().join("a.troth");
    for mode in ["r", "a"] {
        let code = format!("def net(gross: int) -> int:\n    open({path:?}, '{mode}')\n    return max(gross - 5, 0)");
        // Libraries are readable, so this puts the project among them.
        let mut command = Server::replying(&[&code]).command(&folder, "generate --target python --attempts 1");
        let run = Run::of(command.env("PYTHONPATH", folder.path()));
        run.exits(1).reports(json!({"fills": [{"message": "~Permission denied"}]}));
    }
    assert_eq!(files(&folder), 2);
}

#[test]
fn a_command_can_be_the_author_but_not_of_the_spec() {
    let agent = "if grep -q 'simplest input'; then echo 'max(gross - 5, 0)'; else echo 'gross - 5'; fi";
    let folder = Folder::with(&[("a.troth", NET), ("agent.sh", agent)]);
    let run = |command: &str| Run::of(&mut offline(&folder, &format!("generate --command '{command}'")));
    run("echo no >&2; exit 4").exits(1).reports(json!({"fills": [{"message": "~exit status: 4\nno"}]}));
    run("sed -i s/95/100/ a.troth; echo gross").exits(1).reports(json!({"fills": [{"message": "~a.troth` changed"}]}));
    folder.write("a.troth", NET);
    run("TOKEN=made-up sh agent.sh").exits(0).reports(json!({"fills": [{"attempts": 2}]}));
    assert!(folder.read(FILL).contains("author: the command sh\n"));
}

#[test]
fn an_action_is_filled_in_real_code_through_its_context() {
    let spec = r#"type Sale { id: Int, total: Int }
        store Sales: Sale by id
        action total(id: Int) -> Int reads Sales { @("The sale's total, or 0 if there is none") }
        test "known" { given Sales { id: 1, total: 40 }; assert total(1) == 40 }"#;
    let code = "def total(context, id):\n    sale = context.sales_get(id)\n    return sale.total if sale else 0";
    let (folder, server) = (Folder::with(&[("a.troth", spec)]), Server::replying(&[code]));
    server.troth(&folder, "generate --target python").exits(0);
    assert!(server.seen()[0].last_message().contains("Sales_get(Int) -> Option[Sale]"));
    folder.troth("test").exits(0).has(json!({"name": "known", "target": "python", "status": "PASS"}));
}

#[test]
fn a_fill_that_a_new_check_fails_is_replaced_unless_a_person_has_touched_it() {
    let (folder, server) = (Folder::with(&[("a.troth", NET)]), Server::replying(&["max(gross - 5, 1)", RIGHT]));
    server.troth(&folder, "generate").exits(0);
    let first = folder.read(FILL);
    folder.write("a.troth", format!("{NET}test \"never a gift\" {{ assert net(0) == 0 }}"));
    folder.write(FILL, format!("// Reviewed by the finance team.\n{first}"));
    server.troth(&folder, "generate").exits(1).reports(json!({"fills": [{"status": "refused", "message": "~fails"}]}));
    folder.write(FILL, first);
    server.troth(&folder, "generate").exits(0).reports(json!({"fills": [{"status": "written"}]}));
    folder.troth("test").exits(0);
}

#[test]
fn a_command_can_change_no_setting_and_is_held_to_no_budget() {
    let settings = "[generate]\ncommand = \"echo '[test]' >> troth.toml; echo 'max(gross - 5, 0)'\"\n";
    let folder = Folder::with(&[("a.troth", NET), ("troth.toml", settings)]);
    folder.troth("generate --budget 1").exits(2);
    folder.troth("generate").exits(1).reports(json!({"fills": [{"message": "~troth.toml` changed"}]}));
}

#[test]
fn a_server_that_dies_between_attempts_leaves_no_fill() {
    let folder = Folder::with(&[("a.troth", NET), ("troth.toml", "[model]\nretries = 0")]);
    let dying =
        Server::with(|number, _| if number == 0 { completion("0") } else { std::panic::resume_unwind(Box::new(())) });
    dying.troth(&folder, "generate").exits(1);
    folder.shell("test ! -e a.fills");
    Server::replying(&[RIGHT]).troth(&folder, "generate").exits(0);
}
