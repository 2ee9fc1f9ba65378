//! What a command has to say, and how it reaches the user.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use serde::Serialize;
use troth_evidence::{Diagnostic, Exit, Report};
use troth_report::terminal;

pub struct Output {
    pub report: Report,
    /// The report for a person, less its diagnostics.
    pub text: String,
    pub exit: Exit,
}

impl From<Vec<Diagnostic>> for Output {
    fn from(diagnostics: Vec<Diagnostic>) -> Output {
        let report = Report::new(Vec::new(), diagnostics);
        Output { exit: if report.has_errors() { Exit::Invalid } else { Exit::Clean }, report, text: String::new() }
    }
}

impl From<Diagnostic> for Output {
    fn from(diagnostic: Diagnostic) -> Output {
        vec![diagnostic].into()
    }
}

impl Output {
    /// Ends as the report does.
    pub fn of(report: Report, text: String) -> Output {
        Output { exit: report.exit(), report, text }
    }

    pub fn add(&mut self, key: &str, section: &impl Serialize, text: String) {
        self.report.add_section(key, section);
        self.text += &text;
    }

    /// A score of checks that fail would mean nothing, and the report then says so.
    pub fn allows_a_score(&mut self) -> bool {
        let is_red = self.report.checks.iter().any(|row| row.status.is_red());
        if is_red {
            let note = ["there is no score until every check passes".to_owned()];
            self.text += &terminal::notes(&note);
            self.report.notes.extend(note);
        }
        !is_red
    }

    pub fn print(mut self, as_json: bool) -> ExitCode {
        let exit = match self.write(as_json) {
            // A reader that has seen enough, such as `head`, changes no verdict.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                _ = writeln!(io::stderr(), "error: cannot write the report: {cause}");
                Exit::Invalid
            }
            _ => self.exit,
        };
        // The process ends next, so freeing a large report is wasted time.
        std::mem::forget(self);
        ExitCode::from(exit as u8)
    }

    pub fn write(&mut self, as_json: bool) -> io::Result<()> {
        self.report.outcome = Some(self.exit);
        if as_json { self.write_json() } else { self.write_text() }
    }

    fn write_json(&self) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        serde_json::to_writer(&mut out, &self.report)?;
        out.write_all(b"\n")?;
        out.flush()
    }

    fn write_text(&self) -> io::Result<()> {
        anstream::stderr().write_all(terminal::diagnostics(&self.report.diagnostics).as_bytes())?;
        // Stripped in memory, since a stream that strips makes a write of each piece.
        let mut text = anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
        text.write_all(self.text.as_bytes())?;
        io::stdout().write_all(&text.into_inner())
    }
}
