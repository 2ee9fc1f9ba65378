//! Runs git and ssh-keygen.

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;

use crate::Diagnostic;

/// The outer error is a program that does not start. The inner result is what it printed: its output, or its complaint.
pub(crate) fn run(command: &mut Command, input: &[u8]) -> Result<Result<String, String>, Diagnostic> {
    let program = command.get_program().display().to_string();
    let missing = |cause| {
        Diagnostic::error("missing-tool", format!("cannot run `{program}`: {cause}"))
            .with_help("install it, or add it to PATH")
    };
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(missing)?;
    let mut stdin = child.stdin.take().expect("it is piped");
    let output = thread::scope(|scope| {
        // A program that stops reading says why in its exit status.
        scope.spawn(move || _ = stdin.write_all(input));
        child.wait_with_output()
    });
    let output = output.map_err(missing)?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    Ok(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}
