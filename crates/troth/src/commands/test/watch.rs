//! `troth test --watch`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use troth_engine::{Audit, Project, absolute, folders};
use troth_evidence::Exit;

use super::Test;
use super::saves::Saves;
use crate::commands::Outcome;
use crate::output::Output;

impl Test {
    /// Ends only on Ctrl-C, or when nothing reads what it prints.
    pub(super) fn watch(&self, is_json: bool) -> Outcome {
        let (paths, options, mut saves) = (&self.selection.paths, self.options(), Saves::new()?);
        Project::specs(paths)?;
        // The last project that compiled, and all that has been saved since.
        let (mut last, mut saved, mut was_broken) = (None, BTreeSet::<PathBuf>::new(), false);
        loop {
            let named = paths.iter().filter_map(|path| {
                if path.is_dir() { Some(path.clone()) } else { Some(absolute(path).parent()?.into()) }
            });
            saves.watch(named.chain(Project::root_here().ok()).flat_map(|folder| folders(&folder)))?;
            let started = Instant::now();
            let output = match Project::open(paths) {
                Err(errors) => Some(Output::from(errors)),
                Ok(project) => {
                    let results = self.feeding.results.as_deref().map(absolute);
                    let is_fed_anew = results.as_ref().is_some_and(|results| saved.contains(results));
                    let files: Vec<_> =
                        std::mem::take(&mut saved).iter().map(|path| project.name_within(path)).collect();
                    let mut audit = Audit::new(&project, &options);
                    // Once a mistake is mended, all is run, so that the error is not the last word.
                    let is_concerned =
                        last.is_none() || was_broken || is_fed_anew || audit.narrow_since(last.as_ref(), &files);
                    let outcome = is_concerned.then(|| self.carry_out(&project, &audit, is_json, started));
                    saves.follow(audit.files().into_iter().chain(results))?;
                    drop(audit);
                    last = Some(project);
                    outcome.map(|outcome| outcome.unwrap_or_else(|early| early))
                }
            };
            if let Some(mut output) = output {
                was_broken = output.exit == Exit::Invalid;
                output.text += "watching for changes\n\n";
                if output.write(is_json).is_err() {
                    return Ok(Vec::new().into());
                }
            }
            saved.extend(saves.next());
        }
    }
}
