//! How good the checks are: mutation, MC/DC, coverage and assurance.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Basis, Inputs, Kind, Status};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// Arguments of a function that show something.
#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    pub arguments: Inputs,
    /// A `test` to paste.
    pub test: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mutation {
    pub killed: usize,
    pub timed_out: usize,
    pub survived: usize,
    pub equivalent: usize,
    pub dismissed: usize,
    /// The percentage that were caught, of those that are neither equivalent nor dismissed.
    pub score: Option<f64>,
    pub mutants: Vec<Mutant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Killed,
    /// It ran away, so a check failed.
    TimedOut,
    Survived,
    Equivalent,
    Dismissed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mutant {
    pub function: String,
    #[serde(flatten)]
    pub site: Site,
    /// The source at that place, and what the mutant has instead.
    pub original: String,
    pub replacement: String,
    pub status: Fate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killed_by: Option<String>,
    /// For one that was not caught: the changed lines, each after `- ` or `+ `.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killing_input: Option<Inputs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// Why it was dismissed, or why it has no killing input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Mutation {
    pub fn of(mutants: Vec<Mutant>) -> Mutation {
        let count = |fate| mutants.iter().filter(|mutant| mutant.status == fate).count();
        let [killed, timed_out, survived, equivalent, dismissed] =
            [Fate::Killed, Fate::TimedOut, Fate::Survived, Fate::Equivalent, Fate::Dismissed].map(count);
        let score = percentage(killed + timed_out, killed + timed_out + survived);
        Mutation { killed, timed_out, survived, equivalent, dismissed, score, mutants }
    }
}

/// Rounded down to a tenth, so that nothing short of all reads as 100. There is none of nothing.
pub fn percentage(part: usize, whole: usize) -> Option<f64> {
    (part * 1000).checked_div(whole).map(|tenths| tenths as f64 / 10.0)
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Mcdc {
    pub shown: usize,
    /// Of those, how many the written examples show alone.
    pub shown_by_examples: usize,
    pub impossible: usize,
    pub total: usize,
    pub decisions: Vec<Decision>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    pub function: String,
    #[serde(flatten)]
    pub site: Site,
    pub text: String,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Condition {
    pub text: String,
    pub status: Independence,
    /// `constant`, or `coupled` where the same condition stands twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nature: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<Pair>,
    /// What each evaluation that is lacking needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Missing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Independence {
    Shown,
    Missing,
    /// No input can show it.
    Impossible,
}

/// Two evaluations that show a condition changing the outcome.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// `unique-cause` if no other condition that ran in both differs, or else `masking`.
    pub kind: &'static str,
    pub by_examples: bool,
    pub when_true: Evaluation,
    pub when_false: Evaluation,
}

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// A letter for each condition: `T`, `F`, or `-` where it did not run.
    pub vector: String,
    pub outcome: bool,
    pub check: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Missing {
    /// The value with which the condition has never decided the outcome.
    pub value: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Inputs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// Why there is no input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub goals: Share,
    pub requirements: Share,
    pub rules: Share,
    pub guarantees: Share,
    pub prohibitions: Share,
    pub scenarios: Share,
    pub traces: Share,
    pub targets: Share,
    pub lines: Share,
    pub branches: Share,
    pub code_lines: Share,
    pub code_branches: Share,
    /// A percentage of all but the lines and branches.
    pub overall: Option<f64>,
    /// Of specs, then of bound code.
    pub files: Vec<FileCoverage>,
}

impl Coverage {
    /// What the specs mean, as opposed to their lines.
    pub fn of_meaning(&self) -> [(&'static str, &Share); 8] {
        [
            ("goals", &self.goals),
            ("requirements", &self.requirements),
            ("rules", &self.rules),
            ("guarantees", &self.guarantees),
            ("prohibitions", &self.prohibitions),
            ("scenarios", &self.scenarios),
            ("traces", &self.traces),
            ("targets", &self.targets),
        ]
    }

    pub fn shares(&self) -> impl Iterator<Item = (&'static str, &Share)> {
        let of_text = [
            ("lines", &self.lines),
            ("branches", &self.branches),
            ("code lines", &self.code_lines),
            ("code branches", &self.code_branches),
        ];
        self.of_meaning().into_iter().chain(of_text)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gap {
    pub name: String,
    pub file: String,
    pub line: u32,
}

impl Share {
    pub fn count(&mut self, is_covered: bool, gap: impl FnOnce() -> Gap) {
        self.total += 1;
        if is_covered {
            self.covered += 1;
        } else {
            self.gaps.push(gap());
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileCoverage {
    pub file: String,
    /// How often each line that has code ran.
    pub lines: BTreeMap<u32, u64>,
    /// Each place with more than one way on, in order.
    #[serde(skip)]
    pub forks: Vec<Fork>,
}

#[derive(Clone, Debug)]
pub struct Fork {
    pub line: u32,
    /// What each way is, and whether it was taken.
    pub ways: Vec<(String, bool)>,
}

/// A requirement, and all that bears on it.
#[derive(Clone, Debug, Serialize)]
pub struct Assured {
    pub id: String,
    pub strength: String,
    pub text: String,
    pub file: String,
    pub line: u32,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    pub implementation: Vec<String>,
    pub checks: Vec<Backing>,
    /// Of the implementation's model, by these checks alone.
    pub lines: Share,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Backing {
    pub id: String,
    pub kind: Kind,
    pub name: String,
    pub target: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}
