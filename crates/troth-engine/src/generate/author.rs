//! Who writes the candidates: a language model, or a command.

use std::path::Path;
use std::time::{Duration, Instant};

use troth_ai::{Chat, Client, Settings};
use troth_evidence::Usage;
use troth_targets::Shell;

/// How much of a failed command's errors is shown, in lines.
const LAST_LINES: usize = 10;

pub(super) enum Author<'a> {
    Model(Box<Client>, String),
    Command { line: &'a str, folder: &'a Path, limit: Duration },
}

impl Author<'_> {
    pub fn model(settings: &Settings) -> Result<Self, String> {
        Ok(Author::Model(Client::new(settings)?.into(), settings.model().unwrap_or_default()))
    }

    /// A command goes by its program alone, since its arguments may hold a key.
    pub fn name(&self) -> String {
        match self {
            Author::Model(_, name) => name.clone(),
            Author::Command { line, .. } => {
                let words = shlex::split(line).unwrap_or_default();
                format!("the command {}", words.iter().find(|word| !word.contains('=')).map_or("", String::as_str))
            }
        }
    }

    pub fn write(&self, chat: &Chat) -> Result<(String, Usage), String> {
        let (line, folder, limit) = match self {
            Author::Model(client, _) => {
                return client.complete(chat).map(|reply| (reply.text.clone(), client.usage(&reply)));
            }
            Author::Command { line, folder, limit } => (line, folder, *limit),
        };
        let speakers = ["", "Your answer was:\n"].into_iter().cycle();
        let turns: String = speakers.zip(&chat.turns).map(|(speaker, text)| format!("\n\n{speaker}{text}")).collect();
        let started = Instant::now();
        let run = |shell: Shell| {
            let prompt = shell.scratch().join("prompt");
            std::fs::write(&prompt, format!("{}{turns}\n", chat.system))?;
            let line = format!("exec <\"$TROTH_PROMPT\"\n{line}");
            shell.run(&line, folder, [("TROTH_PROMPT", prompt.as_os_str())], limit)
        };
        let ended = Shell::new().and_then(run).map_err(|cause| format!("cannot run the command: {cause}"))?;
        let errors: Vec<_> = ended.errors.lines().collect();
        match ended.status {
            Some(status) if status.success() => {
                Ok((ended.output, Usage { calls: 1, seconds: started.elapsed().as_secs_f64(), ..Usage::default() }))
            }
            Some(status) => Err(format!(
                "the command ended with {status}\n{}",
                errors[errors.len().saturating_sub(LAST_LINES)..].join("\n")
            )),
            None => Err(format!(
                "the command took over {} s; to allow more, set `command_seconds` under [generate] in troth.toml",
                limit.as_secs()
            )),
        }
    }
}
