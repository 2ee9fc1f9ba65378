//! Evaluations: their datasets, their metrics, and results from elsewhere.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde_json::json;

use crate::server::{Server, completion};
use crate::support::Folder;

const SPEC: &str = r#"type Ticket { text: String, urgent: Bool, level: Option[Int in 1..=5] }
evaluation "urgency" (row: Ticket) dataset "DATA" require recall >= 0.75 {
  if row.urgent { measure recall = row.text.contains("down") }
  measure length = row.text.len()
}"#;

fn with_dataset(name: &str, contents: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with(&[("a.troth", &SPEC.replace("DATA", name))]);
    folder.write(name, contents);
    folder
}

#[test]
fn a_metric_shows_its_bar_its_interval_and_its_worst_rows() {
    let folder =
        with_dataset("t.csv", "text,urgent\nsite down,true\n\n\"data\nloss\",true\napi down,true\nnice,false\n");
    let worst = json!([{"line": 4, "value": 0.0, "row": {"row": {"text": "data\nloss"}}}]);
    let metrics = json!([{"name": "recall", "met": false, "measures": 3, "worst": worst}, {"name": "length", "value": 7.5, "met": null}]);
    folder.troth("test --evals").exits(1).has(json!({"status": "FAIL", "cases": 4, "metrics": metrics}));
    assert!(folder.text("test").contains("95% interval 0.208 to 0.939"));
    folder.replace("t.csv", "nice,false", "down,true");
    folder.troth("prove").exits(0).has(json!({"basis": "tested", "notes": ["~95% interval does not"]}));
    folder.replace("t.csv", "site", "shop");
    folder.troth("verify").exits(1);
}

#[test]
fn a_dataset_reads_the_same_as_other_programs_save_it() {
    let wide: Vec<u8> = "\u{feff}text\turgent\r\nis down\tTRUE\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, contents) in [
        ("t.csv", "\u{feff}Text;Urgent;Level;\r\nis down; TRUE ;;\r\n;;;\r\n".as_bytes()),
        ("t.CSV", b"sep=|\rtext|urgent|level\ris down|true|2.0"),
        ("t.tsv", &wide),
        ("t.jsonl", "\u{feff}{\"text\": \"is down\", \"urgent\": true}\r\n\r\n".as_bytes()),
    ] {
        with_dataset(name, contents)
            .troth("test")
            .exits(0)
            .has(json!({"cases": 1, "metrics": [{"value": 1.0}, {"value": 7.0}]}));
    }
}

#[test]
fn a_bad_row_is_named_by_its_line_and_nothing_passes_on_no_rows() {
    let good = r#"{"text": "down", "urgent": true}"#;
    for (name, contents, message) in [
        ("t.jsonl", format!("{good}\n\n{{\"text\": 1"), "t.jsonl:3: it is not JSON"),
        ("t.jsonl", format!("{good}\n{{\"text\": \"a\"}}"), "t.jsonl:2: `urgent` is missing"),
        ("t.csv", "text,urgent,level\ndown,true,9".into(), "t.csv:2: `level` is Some(9)"),
        ("t.csv", "text,urgent\ndown,true\nup,perhaps".into(), "t.csv:3: `urgent` must be of type `Bool`"),
        ("t.csv", "text,urgent\ndown, now,true".into(), "t.csv:2: it has 3 cells"),
        ("t.csv", "urgent,text\ntrue,\"down\ntrue,up\n".into(), "t.csv:2: a quote is never closed"),
        (
            "t.csv",
            "text,urgent\n\"down,true\nup,true\n15\" wide,true\nup,true".into(),
            "t.csv:2: a quote is never closed",
        ),
        ("t.csv", "text,urgency\ndown,true".into(), "one column `urgent`"),
    ] {
        with_dataset(name, contents)
            .troth("test")
            .exits(1)
            .has(json!({"status": "BLOCKED", "message": format!("~{message}")}));
    }
    with_dataset("t.jsonl", "").troth("test").exits(1).has(json!({"status": "INCONCLUSIVE"}));
    with_dataset("t.csv", "text,urgent\na,false").troth("test").exits(1).has(json!({"status": "INCONCLUSIVE"}));
    Folder::with(&[("a.troth", &SPEC.replace("DATA", "gone.csv"))])
        .troth("test")
        .exits(1)
        .has(json!({"status": "BLOCKED"}));
}

#[test]
fn rows_are_asked_together_up_to_the_limit_and_replay_alike() {
    let spec = r#"evaluation "echo" (n: Int) dataset "n.jsonl" require right == 1 { measure right = think[Int]("Echo", n) == n }"#;
    let rows: String = (0..40).map(|n| format!("{n}\n")).collect();
    let folder = Folder::with(&[("a.troth", spec), ("n.jsonl", &rows), ("troth.toml", "[model]\nconcurrency = 5")]);
    // How many are in flight, and the most that have been. The first are held until the limit is reached.
    let flight = Arc::new((Mutex::new((0, 0)), Condvar::new()));
    let shared = flight.clone();
    let server = Server::with(move |_, seen| {
        let mut counts = shared.0.lock().unwrap();
        *counts = (counts.0 + 1, counts.1.max(counts.0 + 1));
        shared.1.notify_all();
        drop(shared.1.wait_timeout_while(counts, Duration::from_secs(5), |counts| counts.1 < 5));
        std::thread::sleep(Duration::from_millis(5));
        shared.0.lock().unwrap().0 -= 1;
        completion(&seen.last_message().replace(|letter: char| !letter.is_ascii_digit(), ""))
    });
    server.troth(&folder, "test --update-snapshots --repeat 2").exits(0).has(json!({"cases": 80}));
    assert_eq!(flight.0.lock().unwrap().1, 5);
    folder.write("n.jsonl", rows.lines().rev().collect::<Vec<_>>().join("\n"));
    server.troth(&folder, "test --repeat 2").exits(0).reports(json!({"usage": {"replayed": 80}}));
    folder.write("n.jsonl", format!("99\n{rows}"));
    server.troth(&folder, "test").exits(1).has(json!({"status": "BLOCKED", "message": "~on line 1 of the dataset"}));
    assert_eq!(server.seen().len(), 80);
}

#[test]
fn a_bar_with_no_body_waits_for_results_and_no_gap_in_them_meets_it() {
    let folder =
        Folder::with(&[("a.troth", "evaluation \"safe\" dataset \"v3\" require leaks == 0 require recall >= 0.95")]);
    folder.troth("test --evals").exits(0).has(json!({"status": "UNVERIFIED"}));
    assert!(folder.text("test").contains("DECLARED"));
    folder.troth("test --strict").exits(1);
    for (results, exit) in [
        (r#"{"leaks": 0, "recall": 0.95}"#, 0),
        (r#"{"safe": {"leaks": 0, "recall": 1}}"#, 0),
        (r#"{"leaks": 0, "recall": 0.94}"#, 1),
        (r#"{"leaks": null, "recall": 1}"#, 1),
        (r#"{"recall": 1}"#, 1),
        ("{}", 1),
        (r#"{"leaks": 0, "recal": 1}"#, 2),
        (r#"{"leaks": "0", "recall": 1}"#, 2),
        (r#"{"leaks": 1, "leaks": 0, "recall": 1}"#, 2),
    ] {
        folder.write("m.json", results);
        folder.troth("test --strict --results m.json").exits(exit).lacks(json!({"basis": "tested"}));
    }
}

#[test]
fn a_lowered_bar_is_a_change_and_a_weakening() {
    let folder = with_dataset("t.csv", "text,urgent\ndown,true");
    folder.shell("git init -q && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm first");
    folder.replace("a.troth", "0.75", "0.5");
    folder.troth("diff HEAD").reports(json!({"changes": [{"change": "weakened", "message": "~recall >= 0.75"}]}));
    folder.troth("test --changed").exits(0).has(json!({"selected_because": "it changed"}));
    folder.replace("a.troth", ">= 0.5", "> 0.75");
    folder.troth("diff HEAD").reports(json!({"changes": [{"change": "strengthened"}]}));
}

#[test]
fn a_row_that_can_be_read_two_ways_is_never_the_kinder_one() {
    for (name, rows, status, why) in [
        ("d.tsv", "text\tcost\n\"Help\t1\nslow\t2\n15\"\t3\n", "BLOCKED", "~quote"),
        ("d.csv", "text;cost\na;1.200\nb;9\n", "BLOCKED", "~thousands"),
        ("d.jsonl", r#"{"text": "a", "cost": 900, "cost": 1}"#, "BLOCKED", "~twice"),
        ("d.jsonl", r#"{"text": "a", "Cost": 900}"#, "FAIL", "~mean"),
    ] {
        let head =
            format!(r#"evaluation "e" (text: String, cost: Option[Decimal]) dataset "{name}" require mean <= 500"#);
        let spec = head + " { measure mean = cost.unwrap_or(0) }";
        Folder::with(&[("a.troth", &spec), (name, rows)]).troth("test").has(json!({"status": status, "message": why}));
    }
}

#[test]
fn a_bar_is_not_met_by_no_number_or_by_the_few_rows_that_ran() {
    let spec = r#"const ZERO: Float = 0.0
fn is_kept(n: Int) -> Bool
impl is_kept { python "a.py:is_kept" }
evaluation "not a number" (n: Int) dataset "n.jsonl" require x <= 1 { measure x = ZERO / ZERO }
evaluation "endless" (n: Int) dataset "n.jsonl" require x >= 1 { measure x = 1.0 / ZERO }
evaluation "asserted" (n: Int) dataset "n.jsonl" require x == 1 { assert n != 7; measure x = true }
evaluation "choosy" (n: Int) dataset "n.jsonl" require x == 1 { assume n == 7; measure x = true }
evaluation "too wide" (n: Int) dataset "n.jsonl" require x == 1 { measure x = is_kept(n) }"#;
    let rows = format!("{}7\n9007199254740993\n", "0\n".repeat(200));
    let folder = Folder::with(&[("a.troth", spec), ("n.jsonl", &rows), ("a.py", "def is_kept(n: float): return True")]);
    (folder.troth("test --evals").lacks(json!({"status": "PASS"})))
        .has(json!({"name": "asserted", "status": "FAIL", "message": "~line 201"}))
        .has(json!({"name": "choosy", "status": "INCONCLUSIVE", "message": "~nearly every row"}))
        .has(json!({"name": "too wide", "status": "INCONCLUSIVE", "message": "~could not be run on every row"}));
}

#[test]
fn a_slip_in_the_title_of_an_optional_column_is_not_a_column_of_nothing() {
    let spec = r#"evaluation "e" (text: String, leaked: Option[String]) dataset "t.csv" require r == 1 { measure r = leaked == None }"#;
    let folder = Folder::with(&[("a.troth", spec), ("t.csv", "text,source\na,b")]);
    folder.troth("test").exits(0);
    folder.replace("t.csv", "source", "leakd");
    folder.troth("test").exits(1).has(json!({"status": "BLOCKED", "message": "~`leakd`"}));
}
