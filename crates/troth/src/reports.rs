//! The flags that also give a report in other formats.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use troth_engine::{Overview, absolute};
use troth_evidence::{Diagnostic, Exit, Report, store};
use troth_report::{github, html, junit, markdown, sarif};

use crate::commands::Outcome;
use crate::output::Output;

#[derive(Args)]
pub struct Reports {
    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write SARIF to this file
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Write one page for a reviewer to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write a summary in Markdown to this file
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Print GitHub Actions annotations on standard error
    #[arg(long)]
    github: bool,
}

struct Format {
    name: &'static str,
    /// What shows that a file is an earlier report, and may be replaced.
    mark: &'static str,
    render: fn(&Report) -> String,
}

impl Reports {
    fn files(&self) -> impl Iterator<Item = (&Path, Format)> {
        let page = |report: &Report| html::page(report, Overview::of(report).as_ref());
        let formats = [
            (&self.junit, Format { name: "JUnit XML", mark: junit::MARK, render: junit::document }),
            (&self.sarif, Format { name: "SARIF", mark: sarif::MARK, render: sarif::document }),
            (&self.html, Format { name: "a Troth page", mark: html::MARK, render: page }),
            (&self.markdown, Format { name: "a Troth summary", mark: markdown::MARK, render: markdown::summary }),
        ];
        formats.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    /// The files are removed first and written however `run` ends, so that none is left over from a better run.
    pub fn of(&self, is_strict: bool, run: impl FnOnce() -> Outcome) -> Outcome {
        let mut paths = BTreeSet::new();
        if let Some((path, _)) = self.files().find(|(path, _)| !paths.insert(absolute(path))) {
            return Err(Diagnostic::error("usage", format!("`{}` is named for two reports", path.display())).into());
        }
        self.files().try_for_each(|(path, format)| store::require_replaceable(path, format.mark, format.name))?;
        self.files().for_each(|(path, _)| _ = std::fs::remove_file(path));
        let mut output: Output = run().unwrap_or_else(|early| early);
        output.report = output.report.strict_if(is_strict);
        output.report.outcome = Some(output.exit);
        for (path, format) in self.files() {
            if let Err(cause) = store::write(path, (format.render)(&output.report).as_bytes()) {
                output.report.diagnostics.push(Diagnostic::unwritable(path, cause));
                output.exit = Exit::Invalid;
            }
        }
        if self.github {
            _ = std::io::stderr().write_all(github::annotations(&output.report).as_bytes());
        }
        Ok(output)
    }
}
