//! The example, against llama.cpp serving SmolLM2-360M-Instruct. That model is weak, so only the plumbing is asserted.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::{Value as Json, json};

use crate::server::offline;
use crate::support::{Folder, Run, repository};

struct Llama(Child);

impl Llama {
    fn start(port: u16) -> Llama {
        let tools =
            PathBuf::from(env::var_os("TROTH_TOOLS").expect("run scripts/install-tools, and source .tools/env"));
        let mut command = Command::new(tools.join("llama/bin/llama-server"));
        command.arg("--model").arg(tools.join("model.gguf")).args(["--host", "127.0.0.1", "--port", &port.to_string()]);
        command.args(["--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--offline", "--no-webui"]);
        Llama(
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .expect("scripts/install-tools installs llama.cpp"),
        )
    }
}

impl Drop for Llama {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn example() -> Folder {
    Folder::copy_of(&repository().join("examples/triage"))
}

#[test]
fn the_example_runs_offline() {
    let missed = json!({"kind": "evaluation", "status": "FAIL", "message": "~recall is 0.25"});
    let checks = json!([{"status": "PASS"}, {"status": "PASS"}, missed]);
    Run::of(&mut offline(&example(), "test"))
        .reports(json!({"checks": checks, "usage": {"replayed": 9, "spent": 0.0}}));
}

#[test]
fn a_real_model_is_recorded_and_replayed() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (llama, folder) = (Llama::start(port), example());
    fs::remove_file(folder.path().join("triage.snapshots.json")).unwrap();
    // While it loads, the server is not there or answers 503, which is retried.
    folder.replace("troth.toml", "http://127.0.0.1:8080/v1\"", &format!("http://127.0.0.1:{port}/v1\"\nretries = 9"));
    let live = Run::of(&mut offline(&folder, "test triage.troth --update-snapshots"));
    drop(llama);

    let replayed = Run::of(&mut offline(&folder, "test triage.troth --replay"));
    let gist = |row: &Json| ["name", "status", "message", "metrics", "judgements"].map(|key| row[key].clone());
    assert_eq!(Vec::from_iter(live.rows().iter().map(gist)), Vec::from_iter(replayed.rows().iter().map(gist)));
    assert_eq!(live.rows().len(), 3);
    for row in live.rows() {
        println!("{} {} {}", row["status"], row["name"], row["metrics"]);
        let has_typed_answers =
            row["status"] == "PASS" || row["status"] == "FAIL" && !row["message"].to_string().contains("does not fit");
        assert!(
            has_typed_answers && row["usage"]["replayed"] == 0 && row["usage"]["output_tokens"].as_u64() > Some(0),
            "{row:#}"
        );
    }
    assert_eq!(replayed.report["usage"]["replayed"], live.report["usage"]["calls"]);
}
