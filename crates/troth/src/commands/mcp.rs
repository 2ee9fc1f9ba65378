use std::path::Path;
use std::process::Stdio;

use clap::Args;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, ServiceExt, schemars, tool, tool_handler, tool_router};
use serde::Deserialize;
use serde_json::json;
use troth_evidence::{Diagnostic, Report};
use troth_guard::Guard;

use super::Outcome;

/// More rows than this would crowd out an agent's other work.
const MOST_ROWS: usize = 50;

/// Serve a coding agent over the Model Context Protocol. It can check, test and prove, but not approve or sign
#[derive(Args)]
#[command(after_help = "Example, as the command in an agent's settings:\n  troth mcp")]
pub struct Mcp {}

impl Mcp {
    pub fn run(self) -> Outcome {
        let serve = || -> Result<(), Box<dyn std::error::Error>> {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async { Ok(_ = Tools.serve(rmcp::transport::stdio()).await?.waiting().await?) })
        };
        serve().map_err(|cause| Diagnostic::error("protocol", cause.to_string()))?;
        Ok(Vec::new().into())
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Specs {
    /// Specs, or folders of them, inside the project. Leave out for all.
    #[serde(default)]
    paths: Vec<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    /// Specs, or folders of them, inside the project. Leave out for all.
    #[serde(default)]
    paths: Vec<String>,
    /// Only checks whose name, id or path holds this text.
    pattern: Option<String>,
    /// Cases for each generated check.
    cases: Option<u64>,
    seed: Option<u64>,
}

impl Run {
    fn flags(&self) -> Vec<String> {
        let values = [
            ("pattern", self.pattern.clone()),
            ("cases", self.cases.map(|it| it.to_string())),
            ("seed", self.seed.map(|it| it.to_string())),
        ];
        values.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))).collect()
    }
}

#[derive(Clone)]
struct Tools;

#[tool_router]
impl Tools {
    /// One page on Troth's language and statuses. Read it before writing a spec.
    #[tool(annotations(read_only_hint = true))]
    fn guide(&self) -> String {
        include_str!("../../../../docs/guide.md").into()
    }

    /// Finds the mistakes in specs, and runs nothing.
    #[tool(annotations(read_only_hint = true))]
    async fn check(&self, Parameters(Specs { paths }): Parameters<Specs>) -> Result<String, String> {
        troth("check", &[], &paths).await
    }

    /// Runs the checks on the model and the real code. Each failure comes with its smallest counterexample.
    #[tool]
    async fn test(&self, Parameters(run): Parameters<Run>) -> Result<String, String> {
        troth("test", &run.flags(), &run.paths).await
    }

    /// Runs the checks and proves what a solver can. Each failure comes with its counterexample.
    #[tool]
    async fn prove(&self, Parameters(run): Parameters<Run>) -> Result<String, String> {
        troth("prove", &run.flags(), &run.paths).await
    }
}

#[tool_handler]
impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("troth", env!("CARGO_PKG_VERSION")))
            .with_instructions(
                "Specs say what the code must do. When a check fails, mend the code, and ask before weakening a spec.",
            )
    }
}

/// Each call is a process of its own, so that nothing it does can disturb the protocol. No path can become a flag.
async fn troth(command: &str, flags: &[String], paths: &[String]) -> Result<String, String> {
    let here = Path::new(".").canonicalize().map_err(|cause| cause.to_string())?;
    if let Some(path) = paths.iter().find(|path| !Path::new(path).canonicalize().is_ok_and(|it| it.starts_with(&here)))
    {
        return Err(format!("there is no `{path}` inside {}", here.display()));
    }
    let mut process = tokio::process::Command::new(std::env::current_exe().map_err(|cause| cause.to_string())?);
    process.args([command, "--json"]).args(flags).arg("--").args(paths).process_group(0);
    let child = process.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let child = child.map_err(|cause| cause.to_string())?;
    let _guard = child.id().map(|id| Guard::over(id, None)).transpose().map_err(|cause| cause.to_string())?;
    let ended = child.wait_with_output().await.map_err(|cause| cause.to_string())?;
    let report: Report =
        serde_json::from_slice(&ended.stdout).map_err(|_| String::from_utf8_lossy(&ended.stderr).into_owned())?;
    let verdict = if command == "check" && ended.status.success() { "it compiles".into() } else { report.verdict() };
    let Report { mut checks, diagnostics, summary, notes, .. } = report;
    checks.sort_by_key(|row| std::cmp::Reverse(row.status));
    let left_out = checks.split_off(checks.len().min(MOST_ROWS));
    let unlisted = json!({"checks": left_out.len(), "red": left_out.iter().filter(|it| it.status.is_red()).count()});
    let diagnostics = &diagnostics[..diagnostics.len().min(MOST_ROWS)];
    Ok(json!({"verdict": verdict, "summary": summary, "diagnostics": diagnostics, "checks": checks, "unlisted": unlisted, "notes": notes}).to_string())
}
