//! The result of one check on one target.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::{Basis, Judgement, Metric, Status, Usage};

/// The target of a spec's own code.
pub const MODEL: &str = "model";

/// Arguments by their parameters' names.
pub type Inputs = Map<String, Json>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub id: String,
    pub kind: Kind,
    pub name: String,
    pub file: String,
    pub line: u32,
    pub target: String,
    pub origin: Origin,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// How many cases ran, not counting rejected ones.
    pub cases: u64,
    /// How many more ran that the solver chose, on and next to the model's boundaries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boundary_cases: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The mean number of list items and characters in a generated input, from a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_size: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Box<Inputs>>,
    /// The counterexample as Troth source, a line for each parameter.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input: Vec<String>,
    /// Likewise, the input as it was first found, where shrinking changed it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub original_input: Vec<String>,
    /// The shortest sequence found that fails.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<TraceStep>,
    /// What came of the steps of all generated sequences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<ActionCount>,
    /// How many states there are, where all were explored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<u64>,
    /// What a model cannot get wrong, so that no case counts as a test of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_construction: Vec<String>,
    /// The model's result, as Troth source, where an implementation's differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// The spec's call stack, innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<Place>,
    /// The command that runs this check again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<String>,
    /// A `test` that pins the counterexample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// For a claim, each thing that its status rests on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verification: Vec<Verification>,
    /// What a pass takes on trust: contracts that are not proved, and approvals.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuzzing: Option<Fuzzing>,
    /// Of its calls of a language model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Box<Usage>>,
    /// The first few verdicts of its judges, refusals first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub judgements: Vec<Judgement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<Metric>,
    /// The other ways in which fuzzing made it fail.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Row>,
    /// In a run that is narrowed to a change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_because: Option<String>,
}

/// What the fuzzing of a check's model came to.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fuzzing {
    pub runs: u64,
    /// The runs that neither failed nor were rejected.
    pub held: u64,
    pub edges: u64,
    pub crashes: u64,
    pub timeouts: u64,
    pub corpus: u64,
    pub seconds: f64,
}

impl Row {
    pub fn passes(&mut self, basis: Basis) {
        (self.status, self.basis) = (Status::Pass, Some(basis));
    }

    /// Gives the row any status but `Pass`, and the reason.
    pub fn ends(&mut self, status: Status, message: impl Into<String>) {
        self.basis = (status == Status::Fail).then_some(Basis::Tested);
        (self.status, self.message) = (status, Some(message.into()));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Test,
    Shadow,
    Property,
    Fuzz,
    Guarantee,
    Never,
    Scenario,
    Evaluation,
    Contract,
    Conformance,
    Structural,
    Decision,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Test => "test",
            Kind::Shadow => "shadow",
            Kind::Property => "property",
            Kind::Fuzz => "fuzz",
            Kind::Guarantee => "guarantee",
            Kind::Never => "never",
            Kind::Scenario => "scenario",
            Kind::Evaluation => "evaluation",
            Kind::Contract => "contract",
            Kind::Conformance => "conformance",
            Kind::Structural => "structural",
            Kind::Decision => "decision",
        }
    }

    pub fn is_claim(self) -> bool {
        matches!(self, Kind::Guarantee | Kind::Never)
    }

    /// Whether it is one written case, which no run can make a proof.
    pub fn is_example(self) -> bool {
        matches!(self, Kind::Test | Kind::Shadow | Kind::Scenario)
    }

    /// Whether Troth makes it from a function, rather than someone writing it.
    pub fn is_derived(self) -> bool {
        matches!(self, Kind::Contract | Kind::Conformance | Kind::Structural | Kind::Decision)
    }
}

/// Whose code ran. Only `Bound` is evidence about the user's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Model,
    Bound,
    /// Troth's own translation of the model.
    Emitted,
    /// Nothing ran: the results came from a file.
    Fed,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Origin::Model => "model",
            Origin::Bound => "bound",
            Origin::Emitted => "emitted",
            Origin::Fed => "fed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verification {
    /// `body`, `test`, `command`, `review` or `proof`.
    pub kind: String,
    /// The check's name, the command or the review's subject.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

/// A call of an action, or a record that no action wrote.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TraceStep {
    /// An action's name, or `given` and a store's.
    pub action: String,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub caller: Json,
    pub arguments: Inputs,
    /// By function, for those that it called.
    #[serde(skip_serializing_if = "Inputs::is_empty")]
    pub replies: Inputs,
    /// Absent where the step itself is what failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActionCount {
    pub action: String,
    pub tried: u64,
    pub succeeded: u64,
}
