use std::path::PathBuf;

use clap::Args;
use troth_engine::{Emission, GENERATED, Language, Project, Targets};
use troth_evidence::Exit;
use troth_report::style::safe;

use super::Outcome;
use crate::output::Output;

/// Write the model's types, decisions and functions in another language
#[derive(Args)]
#[command(after_help = "Example:\n  troth emit pricing.troth --target typescript --out src/generated")]
pub struct Emit {
    /// Specs, or folders of them [default: the project]
    pub paths: Vec<PathBuf>,
    /// python, typescript, java, csharp or go [default: those that each spec declares with `targets`]
    #[arg(long = "target", visible_alias = "targets", value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<Language>,
    /// All five languages
    #[arg(long)]
    all_targets: bool,
    /// Where each language gets its folder [default: `generated` in the project]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// The Java package, and the C# namespace
    #[arg(long, value_name = "NAME", default_value = GENERATED)]
    package: String,
}

impl Emit {
    pub fn run(self) -> Outcome {
        let project = Project::open(&self.paths)?;
        let emission = self.plan(&project)?;
        write(emission, project.warnings.into())
    }

    pub fn targets(&self) -> Targets {
        match self.targets.clone() {
            named if self.all_targets => Targets::All(named),
            named if named.is_empty() => Targets::Declared(named),
            named => Targets::Named(named),
        }
    }

    pub fn plan(&self, project: &Project) -> Result<Emission, Output> {
        Ok(Emission::plan(project, &self.targets(), self.out.as_deref(), &self.package)?)
    }
}

/// Writes the files, and adds them to what a command has to say.
pub fn write(emission: Emission, mut output: Output) -> Outcome {
    emission.write()?;
    output.report.add_section("files", &emission);
    output.text.extend(emission.files.iter().map(|file| format!("wrote {}\n", safe(&file.path.to_string_lossy()))));
    if emission.files.is_empty() {
        output.text += "nothing to emit: no spec here declares a type, constant, decision or function\n";
        output.exit = Exit::NothingToCheck;
    }
    output.report.diagnostics.extend(emission.warnings);
    Ok(output)
}
