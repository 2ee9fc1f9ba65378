use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use serde_json::json;
use troth_engine::{Audit, Options, Project, relative};
use troth_evidence::git::Git;
use troth_evidence::ledger::{Event, Ledger};
use troth_evidence::record::Record;
use troth_evidence::{Diagnostic, Exit, Report};
use troth_report::{audit, terminal};

use super::{Outcome, watched};
use crate::recorded::Recorded;
use crate::showing::{Showing, Trusting};
use crate::signing::Signing;

/// Where a record goes, under the project's state folder, unless it is to be kept.
pub const LATEST: &str = "proof.json";

/// Run every check, prove what the solver can, and write a proof record
#[derive(Args)]
#[command(after_help = "Example:\n  troth prove billing.troth --out billing.proof.json")]
pub struct Prove {
    #[command(flatten)]
    recorded: Recorded,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    trusting: Trusting,
    /// Keep the record here, and enter it in the ledger [default: .troth/proof.json, and no entry]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Name the environment that the record is for
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    #[command(flatten)]
    signing: Signing,
    /// Write each query that the solver is asked to this file, as SMT-LIB
    #[arg(long, value_name = "FILE")]
    save_queries: Option<PathBuf>,
}

impl Prove {
    pub fn run(self, is_json: bool) -> Outcome {
        self.showing.reported(|| self.prove(is_json))
    }

    fn prove(&self, is_json: bool) -> Outcome {
        let started = Instant::now();
        let selection = &self.recorded.selection;
        let project = Project::open(&selection.paths)?;
        let key = self.signing.key(&project.root)?;
        let saved_queries = self.save_queries.clone();
        // A signer vouches for the run, and a query is saved only if it is asked.
        let distrusts_cache = key.is_some() || saved_queries.is_some();
        let options = Options { proves: true, distrusts_cache, saved_queries, ..selection.options() };
        let audit = Audit::new(&project, &options);
        let report = watched(|observer| audit.run(observer));
        let mut output = self.trusting.add_to(self.showing.output(report, is_json, started), &audit);
        if output.exit == Exit::NothingToCheck {
            return Ok(output);
        }
        if !audit.is_repeatable() {
            let message = "no record was written, since the solver broke down";
            output.report.notes.push(message.into());
            output.text += &terminal::notes(&[message.into()]);
            output.exit = output.exit.max(if self.out.is_some() { Exit::Invalid } else { Exit::Clean });
            return Ok(output);
        }
        // The results are shown even if the record cannot be kept.
        match self.keep(&project, &audit, &output.report, key.as_deref()) {
            Ok((record, path)) => {
                let proof = &record.proof;
                let section = json!({ "path": path, "status": proof.status, "id": proof.id, "intent": proof.intent });
                output.report.add_section("proof", &section);
                output.text += &audit::proof(proof, &path);
            }
            Err(error) => {
                output.report.diagnostics.push(error);
                output.exit = Exit::Invalid;
            }
        }
        Ok(output)
    }

    fn keep(
        &self,
        project: &Project,
        audit: &Audit,
        report: &Report,
        key: Option<&Path>,
    ) -> Result<(Record, String), Diagnostic> {
        let state = project.state();
        let latest = || state.prepare(LATEST).map_err(|cause| Diagnostic::unwritable(&state.path(LATEST), cause));
        let out = self.out.clone().map_or_else(latest, Ok)?;
        let paths = &self.recorded.selection.paths;
        let mut record = audit.record(report, paths, &self.recorded.flags, self.env.clone())?;
        let mut write = |out: &Path| {
            record.proof.provenance.root = relative(out.parent().unwrap_or(out), &project.root).display().to_string();
            key.map_or(Ok(()), |key| record.sign(key))?;
            record.write(out)
        };
        write(&out)?;
        let names_a_file = paths.iter().any(|path| path.is_file());
        if let Some(beside) = project.customary_record().filter(|_| self.out.is_none() && names_a_file) {
            write(&beside)?;
            return Ok((record, beside.display().to_string()));
        }
        if self.out.is_some() {
            let proof = record.proof.clone();
            let event = Event::Proof {
                id: proof.id,
                path: project.name_within(&out),
                status: proof.status,
                intent: proof.intent,
            };
            let mut ledger = Ledger::read(&project.root)?.whole()?;
            if !ledger.entries().iter().any(|(_, entry)| entry.event == event) {
                ledger.append(Git { root: &project.root }.user(), event, key)?;
            }
        }
        Ok((record, out.strip_prefix(".").unwrap_or(&out).display().to_string()))
    }
}
