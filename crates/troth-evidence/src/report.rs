//! All that one command found, and the exit code that follows from it.

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::shard::Part;
use crate::strength::{Coverage, Mutation};
use crate::{Basis, Row, Status, store};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format: String,
    pub checks: Vec<Row>,
    pub diagnostics: Vec<Diagnostic>,
    pub summary: Summary,
    /// What concerns the whole run, such as a sandbox that is not in force.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Each spec that was loaded, by its name in the rows, and a hash that tells whether it is still the same.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub specs: Map<String, Json>,
    /// Whether gaps count as red.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    /// How its command ended, which may follow from more than the rows: a policy, say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Exit>,
    /// What a command adds, each under its own key.
    #[serde(flatten)]
    pub sections: Map<String, Json>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Clean = 0,
    Red = 1,
    /// Bad usage, or a spec that does not compile.
    Invalid = 2,
    NothingToCheck = 3,
}

impl Report {
    pub const FORMAT: &str = "troth-report/1";

    pub fn new(checks: Vec<Row>, diagnostics: Vec<Diagnostic>) -> Report {
        let summary = Summary::of(&checks);
        let (format, (notes, specs, strict, outcome, sections)) = (Report::FORMAT.into(), Default::default());
        Report { format, checks, diagnostics, summary, notes, specs, strict, outcome, sections }
    }

    /// One that `--json` printed.
    pub fn read(path: &Path) -> Result<Report, Diagnostic> {
        let text = store::read_text(path).map_err(|cause| Diagnostic::unreadable(path, cause))?;
        let invalid = |cause: String| {
            let error = Diagnostic::error("invalid-report", format!("it is not a report: {cause}")).in_file(path);
            error.with_help("save one with `troth test --json > report.json`")
        };
        let report: Report = serde_json::from_str(&text).map_err(|cause| invalid(cause.to_string()))?;
        store::require_version(path, Some(&report.format), Report::FORMAT)?;
        if report.format != Report::FORMAT {
            return Err(invalid(format!("its format is {}", report.format)));
        }
        for key in ["mutation", "coverage", "shard"].into_iter().filter(|key| report.sections.contains_key(*key)) {
            let is_whole = match key {
                "mutation" => report.mutation().is_some(),
                "coverage" => report.coverage().is_some(),
                _ => report.part().is_some(),
            };
            is_whole.then_some(()).ok_or_else(|| invalid(format!("its `{key}` is damaged")))?;
        }
        Ok(Report { summary: Summary::of(&report.checks), ..report })
    }

    fn section<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.sections.get(key)?).ok()
    }

    pub fn mutation(&self) -> Option<Mutation> {
        self.section("mutation")
    }

    pub fn coverage(&self) -> Option<Coverage> {
        self.section("coverage")
    }

    /// Where this is the report of one shard.
    pub fn part(&self) -> Option<Part> {
        self.section("shard")
    }

    fn has_weak_checks(&self) -> bool {
        self.mutation().is_some_and(|mutation| mutation.survived > 0)
            || self.coverage().is_some_and(|coverage| coverage.shares().any(|(_, share)| !share.gaps.is_empty()))
    }

    pub fn add_section(&mut self, key: &str, section: &impl Serialize) {
        self.sections.insert(key.into(), serde_json::to_value(section).expect("a section is plain data"));
    }

    /// Of a run that asked a language model.
    pub fn usage(&self) -> Option<crate::Usage> {
        serde_json::from_value(self.sections.get("usage")?.clone()).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == "error")
    }

    /// A report that was strict stays so.
    pub fn strict_if(self, is_strict: bool) -> Report {
        Report { strict: self.strict || is_strict, ..self }
    }

    pub fn exit(&self) -> Exit {
        let strict = self.strict;
        match self.checks.iter().map(|row| row.status).max() {
            _ if self.has_errors() => Exit::Invalid,
            _ if let Some(bad) = self.outcome.filter(|outcome| *outcome != Exit::Clean) => bad,
            _ if strict && self.has_weak_checks() => Exit::Red,
            // The other shards have them all.
            None | Some(Status::NotApplicable) if self.part().is_some_and(|part| part.checks > 0) => Exit::Clean,
            None | Some(Status::NotApplicable) => Exit::NothingToCheck,
            Some(worst) if worst.is_red() || (strict && worst == Status::Unverified) => Exit::Red,
            Some(_) => Exit::Clean,
        }
    }

    /// The exit code, in words.
    pub fn verdict(&self) -> String {
        let verdict = match self.exit() {
            Exit::Clean if self.summary.unverified > 0 => "nothing failed, and some checks are unverified",
            Exit::Clean => "every check passed",
            Exit::Red if self.checks.iter().any(|row| row.status.is_red()) => "some checks did not pass",
            Exit::Red if !self.objections().is_empty() => "the evidence is not accepted",
            Exit::Red => "there are gaps",
            Exit::Invalid => "the checks did not run to the end",
            Exit::NothingToCheck => "there was nothing to check",
        };
        let part = self.part().map(|part| format!(" in shard {}/{}", part.shard.index, part.shard.count));
        verdict.to_owned() + &part.unwrap_or_default()
    }

    /// What is wrong apart from the rows: breaches of a policy, and why a proof record does not stand.
    pub fn objections(&self) -> Vec<String> {
        let rulings = self.sections.get("policy").and_then(Json::as_array).into_iter().flatten();
        let proof = self.sections.get("proof").filter(|proof| proof["status"] != "VALID");
        let lists = rulings.map(|ruling| &ruling["breaches"]).chain(proof.map(|proof| &proof["reasons"]));
        lists.filter_map(Json::as_array).flatten().filter_map(Json::as_str).map(String::from).collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub proved: usize,
    pub tested: usize,
    pub assumed: usize,
    pub unverified: usize,
    pub stale: usize,
    pub inconclusive: usize,
    pub blocked: usize,
    pub failed: usize,
    pub not_applicable: usize,
}

impl Summary {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Summary {
        let mut summary = Summary::default();
        for row in rows {
            *match (row.status, row.basis) {
                (Status::Pass, Some(Basis::Proved)) => &mut summary.proved,
                (Status::Pass, Some(Basis::Tested)) => &mut summary.tested,
                (Status::Pass, _) => &mut summary.assumed,
                (Status::Unverified, _) => &mut summary.unverified,
                (Status::Stale, _) => &mut summary.stale,
                (Status::Inconclusive, _) => &mut summary.inconclusive,
                (Status::Blocked, _) => &mut summary.blocked,
                (Status::Fail, _) => &mut summary.failed,
                (Status::NotApplicable, _) => &mut summary.not_applicable,
            } += 1;
        }
        summary
    }
}

/// A mistake in a spec, in `troth.toml` or on the command line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnostic {
    pub severity: String,
    pub code: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// With its source lines and colours, where it has a place in a spec.
    #[serde(skip)]
    pub rendered: Option<String>,
}

impl Diagnostic {
    pub fn error(code: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: "error".into(), code: code.into(), message: message.into(), ..Diagnostic::default() }
    }

    pub fn warning(code: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: "warning".into(), ..Diagnostic::error(code, message) }
    }

    pub fn in_file(self, path: &Path) -> Diagnostic {
        Diagnostic { file: Some(path.display().to_string()), ..self }
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Diagnostic {
        Diagnostic::error("unreadable-file", format!("cannot read `{}`: {cause}", path.display()))
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Diagnostic {
        Diagnostic::error("unwritable-file", format!("cannot write `{}`: {cause}", path.display()))
    }

    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(only: Diagnostic) -> Vec<Diagnostic> {
        vec![only]
    }
}
