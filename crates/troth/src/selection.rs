//! The flags that choose which checks run, and how.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use troth_engine::{Language, Options, Targets};
use troth_evidence::Kind;

#[derive(Args)]
pub struct Selection {
    /// Specs, or folders of them [default: the project]
    pub paths: Vec<PathBuf>,
    /// Only checks whose name, id or path holds this text
    #[arg(long, value_name = "TEXT")]
    pattern: Option<String>,
    /// Only properties
    #[arg(long, alias = "property")]
    properties: bool,
    /// Only contracts and claims
    #[arg(long)]
    contracts: bool,
    /// Only scenarios
    #[arg(long)]
    scenarios: bool,
    /// Only evaluations
    #[arg(long)]
    evals: bool,
    /// Try every function for faults, not only the bound ones
    #[arg(long)]
    structural: bool,
    /// Leave out the shadows of imported files
    #[arg(long)]
    root_shadows_only: bool,
    /// Only this language beside the model, with emitted code where nothing is bound: python, typescript, java,
    /// csharp, go, command or http
    #[arg(long = "target", visible_alias = "targets", value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<Language>,
    /// Every language, with emitted code where nothing is bound
    #[arg(long)]
    all_targets: bool,
    #[arg(long, value_enum, conflicts_with_all = ["targets", "all_targets"])]
    mode: Option<Mode>,
    /// Cases for each generated check [default: 1000, or more where the boundaries need it]
    #[arg(long, value_name = "N")]
    cases: Option<NonZero<u64>>,
    /// Run each row of an evaluation, and each case that asks a language model, this many times
    #[arg(long, value_name = "N")]
    repeat: Option<NonZero<u16>>,
    /// Answer `think` and `judge` from snapshots alone, as is the default
    #[arg(long)]
    replay: bool,
    /// [default: 424242]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    /// The model alone: no implementation is loaded
    Semantic,
}

impl Selection {
    pub fn options(&self) -> Options {
        let mut kinds = Vec::new();
        kinds.extend(self.properties.then_some(Kind::Property));
        kinds.extend(self.contracts.then_some([Kind::Contract, Kind::Guarantee, Kind::Never]).into_iter().flatten());
        kinds.extend(self.scenarios.then_some(Kind::Scenario));
        kinds.extend(self.evals.then_some(Kind::Evaluation));
        kinds.extend((self.structural && !kinds.is_empty()).then_some(Kind::Structural));
        let targets = match self.mode {
            Some(Mode::Semantic) => Targets::None,
            None if self.all_targets => Targets::All(self.targets.clone()),
            None if self.targets.is_empty() => Targets::Bound,
            None => Targets::Named(self.targets.clone()),
        };
        let &Selection { structural, root_shadows_only, cases, repeat, seed, jobs, .. } = self;
        Options {
            pattern: self.pattern.clone(),
            kinds,
            structural,
            root_shadows_only,
            targets,
            cases,
            repeat,
            seed,
            jobs,
            ..Options::default()
        }
    }
}
