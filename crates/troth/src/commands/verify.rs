use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use troth_engine::{Inquiry, Options, Project, Validity, Verified};
use troth_evidence::record::Record;
use troth_evidence::store::State;
use troth_evidence::{Diagnostic, Exit};
use troth_report::audit;

use super::prove::LATEST;
use super::{Outcome, watched};
use crate::output::Output;
use crate::recorded::Recorded;
use crate::reports::Reports;

/// Say whether a proof record is VALID, STALE or INVALID, by running its checks again
#[derive(Args)]
#[command(after_help = "Example:\n  troth verify billing.proof.json")]
pub struct Verify {
    /// [default: the project's .troth/proof.json]
    record: Option<PathBuf>,
    /// A spec that the record must be of
    spec: Option<PathBuf>,
    /// The environment that the record must be for
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Whose signatures spare the checks a second run [default: `allowed_signers` in troth.toml]
    #[arg(long, value_name = "FILE")]
    allowed_signers: Option<PathBuf>,
    /// Run the checks again whoever signed
    #[arg(long)]
    rerun: bool,
    /// The project's root, if the record has been moved
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// Fail on gaps too, such as a claim that nothing checks
    #[arg(long)]
    strict: bool,
    /// Threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    reports: Reports,
}

impl Verify {
    pub fn run(self) -> Outcome {
        self.reports.of(self.strict, || self.verify())
    }

    fn verify(&self) -> Outcome {
        let latest = || Project::root_here().map(|root| State::of(&root).path(LATEST));
        let path = self.record.clone().map_or_else(latest, Ok)?;
        let (verified, record) = match Record::read(&path)? {
            Ok(record) => (self.examine(&record, &path)?, Some(record)),
            Err(tampering) => (Verified::invalid(tampering), None),
        };
        let Verified { validity, reasons, signer, .. } = &verified;
        let renewal =
            record.as_ref().filter(|_| *validity != Validity::Valid).map(|record| self.renewal(record, &path));
        let proof = record.as_ref().map(|record| &record.proof);
        let section = json!({
            "path": path, "status": validity, "id": proof.map(|proof| &proof.id),
            "reasons": reasons, "signer": signer, "renew": renewal,
        });
        let text = audit::verified(&path.display().to_string(), &verified, proof, renewal.as_deref());
        let is_partial = self.strict && proof.is_some_and(|proof| proof.request.partial);
        let stands = *validity == Validity::Valid && !is_partial;
        let mut report = verified.report.strict_if(self.strict);
        let exit = if stands { report.exit() } else { Exit::Red };
        report.add_section("proof", &section);
        Ok(Output { report, text, exit })
    }

    fn root(&self, record: &Record, path: &Path) -> PathBuf {
        let recorded =
            || troth_engine::relative(".".as_ref(), &path.with_file_name("").join(&record.proof.provenance.root));
        self.root.clone().unwrap_or_else(recorded)
    }

    fn examine(&self, record: &Record, path: &Path) -> Result<Verified, Vec<Diagnostic>> {
        if let Some(spec) = &self.spec {
            spec.metadata().map_err(|cause| vec![Diagnostic::unreadable(spec, cause)])?;
            let within = troth_engine::relative(&self.root(record, path), spec);
            let within = within.strip_prefix(".").unwrap_or(&within);
            let paths = &record.proof.request.paths;
            let is_whole = (paths.is_empty() || paths.iter().any(|path| path == ".")) && !within.starts_with("..");
            let was_asked_for = is_whole || paths.iter().any(|path| within.starts_with(path));
            if !was_asked_for || !record.proof.freshness.specs.keys().any(|read| Path::new(read).starts_with(within)) {
                return Ok(Verified::invalid(format!("it is not a record of `{}`", spec.display())));
            }
        }
        let Ok(Recorded { selection, .. }) = Recorded::parse(&record.proof.request.flags) else {
            let message = format!("this Troth does not know its flags: {}", record.proof.request.flags.join(" "));
            return Err(vec![Diagnostic::error("newer-format", message).in_file(path).with_help("upgrade Troth")]);
        };
        let inquiry = Inquiry {
            root: &self.root(record, path),
            options: Options { jobs: self.jobs, ..selection.options() },
            environment: self.env.clone(),
            signers: self.allowed_signers.as_deref(),
            reruns: self.rerun,
        };
        watched(|observer| troth_engine::verify(record, inquiry, observer))
    }

    /// The command that makes the record afresh, from the current folder.
    fn renewal(&self, record: &Record, path: &Path) -> String {
        let (root, proof) = (self.root(record, path), &record.proof);
        let from_root = |path: &Path| troth_engine::relative(&root, path).display().to_string();
        let mut words: Vec<String> = vec!["troth".into(), "prove".into()];
        words.extend(proof.request.paths.iter().chain(&proof.request.flags).cloned());
        words.extend(self.env.as_ref().or(proof.freshness.environment.as_ref()).map(|name| format!("--env={name}")));
        if from_root(path) != from_root(&State::of(&root).path(LATEST)) {
            words.extend(["--out".into(), from_root(path)]);
        }
        words.extend(proof.signature.is_some().then(|| "--sign".into()));
        let command = troth_engine::shell_words(&words);
        if root == Path::new(".") {
            return command;
        }
        format!("(cd {} && {command})", troth_engine::shell_words(&[root.display().to_string()]))
    }
}
