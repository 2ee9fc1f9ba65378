use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use troth_engine::{Generation, Language, Options, Order};
use troth_evidence::{Exit, FillStatus, Report};
use troth_report::{model, terminal};

use super::{Outcome, watched};
use crate::asking::Budget;
use crate::output::Output;

/// Have a language model or a command fill each hole, until every check that reaches it passes
#[derive(Args)]
#[command(after_help = "Example:\n  troth generate billing.troth --target python")]
pub struct Generate {
    /// Specs, or folders of them [default: the project]
    paths: Vec<PathBuf>,
    /// Write python, typescript, java, csharp or go [default: troth]
    #[arg(long, value_name = "TARGET", value_parser = target)]
    target: Option<Target>,
    /// Only the holes in this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Run this in place of a model: it reads the prompt on standard input, and prints the code
    #[arg(long, value_name = "LINE", conflicts_with = "budget")]
    command: Option<String>,
    /// Candidates for each hole [default: 5]
    #[arg(long, value_name = "N")]
    attempts: Option<NonZero<u32>>,
    #[command(flatten)]
    budget: Budget,
    /// Cases for each generated check [default: 1000, or more where the boundaries need it]
    #[arg(long, value_name = "N")]
    cases: Option<NonZero<u64>>,
}

/// `None` for Troth.
#[derive(Clone)]
struct Target(Option<Language>);

fn target(name: &str) -> Result<Target, String> {
    (name != "troth").then(|| name.parse()).transpose().map(Target)
}

impl Generate {
    pub fn run(self) -> Outcome {
        let Generate { paths, target, function, command, attempts, budget, cases } = self;
        let options = Options { cases, budget: budget.budget, ..Options::default() };
        let order = Order { language: target.and_then(|target| target.0), function, attempts, command, options };
        let Generation { fills, checks, usage } = watched(|observer| troth_engine::generate(&paths, &order, observer))?;
        let is_filled = fills.iter().all(|fill| matches!(fill.status, FillStatus::Written | FillStatus::Kept));
        let (exit, text) = match is_filled {
            _ if fills.is_empty() => {
                (Exit::NothingToCheck, "nothing to generate: no hole is written or selected\n".into())
            }
            true => (Exit::Clean, terminal::checks(&checks, false) + &model::fills(&fills)),
            false => (Exit::Red, model::fills(&fills) + "\nnothing was written\n"),
        };
        let mut output = Output { report: Report::new(checks, Vec::new()), text, exit };
        output.report.add_section("fills", &fills);
        output.add("usage", &usage, model::total(&usage));
        Ok(output)
    }
}
