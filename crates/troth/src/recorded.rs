//! A selection of checks that can be written into a proof record, and read back from one.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

use crate::selection::Selection;

pub struct Recorded {
    pub selection: Selection,
    /// Those that were given, less `--jobs`, which changes no result.
    pub flags: Vec<String>,
}

impl Recorded {
    pub fn parse(flags: &[String]) -> Result<Recorded, Error> {
        let command = Recorded::augment_args(Command::new("troth prove").no_binary_name(true).disable_help_flag(true));
        Recorded::from_arg_matches(&command.try_get_matches_from(flags)?)
    }
}

impl FromArgMatches for Recorded {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Recorded, Error> {
        let mut flags = Vec::new();
        for argument in Selection::augment_args(Command::new("")).get_arguments() {
            let id = argument.get_id().as_str();
            let is_given = id != "jobs" && matches.value_source(id) == Some(ValueSource::CommandLine);
            let Some(long) = argument.get_long().filter(|_| is_given) else { continue };
            let values = matches.get_raw(id).filter(|_| argument.get_action().takes_values());
            let values: Vec<_> =
                values.into_iter().flatten().map(|value| format!("--{long}={}", value.display())).collect();
            flags.extend(if values.is_empty() { vec![format!("--{long}")] } else { values });
        }
        Ok(Recorded { selection: Selection::from_arg_matches(matches)?, flags })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Recorded::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl Args for Recorded {
    fn augment_args(command: Command) -> Command {
        Selection::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Selection::augment_args_for_update(command)
    }
}
