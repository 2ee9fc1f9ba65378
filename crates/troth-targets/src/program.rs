//! A built worker with everything needed to start it.

use std::path::PathBuf;
use std::process::Command;

use crate::languages::{Job, Launch};
use crate::process::Process;
use crate::protocol::{self, Start};
use crate::sandbox::Sandbox;
use crate::{Grants, Language, Shape};

pub struct Program {
    pub launch: Launch,
    pub sandbox: Sandbox,
    /// The `start` message.
    pub greeting: Vec<u8>,
    working_folder: PathBuf,
    environment: Vec<(String, String)>,
    overhears: bool,
}

impl Program {
    pub fn new(
        language: Language,
        launch: Launch,
        job: &Job,
        shapes: &[Shape],
        grants: &Grants,
    ) -> Result<Self, String> {
        let Job { root, folder, paths, hooks, settings, .. } = *job;
        let clock = settings.clock.map(|clock| clock.as_microsecond());
        let greeting =
            protocol::line(&Start { protocol: protocol::VERSION, shapes, root, folder, paths, clock, hooks })?;
        let beside_bound_files = job.files().into_iter().filter_map(|file| file.parent().map(PathBuf::from));
        let projects = [root, folder].into_iter().map(PathBuf::from).chain(beside_bound_files);
        let libraries = launch.readable.iter().chain(&launch.sources).chain(paths).cloned();
        let mut sandbox = Sandbox::new(language, grants, root, projects, libraries, settings.memory_mb)?;
        settings.seal_on(folder).inspect(|seal| sandbox.hide(&seal.hidden));
        Ok(Self {
            sandbox,
            greeting,
            working_folder: if launch.is_command { folder } else { root }.to_owned(),
            environment: settings.env.clone().into_iter().collect(),
            overhears: settings.overhears,
            launch,
        })
    }

    pub fn spawn(&self) -> Result<Process, String> {
        let spawn = || {
            let scratch = tempfile::Builder::new().prefix("troth-").tempdir()?;
            let mut command = Command::new(&self.launch.program);
            command.args(&self.launch.arguments).current_dir(&self.working_folder);
            let restraints = self.sandbox.enclose(&mut command, scratch.path())?;
            command.envs(self.launch.environment.iter().cloned()).envs(self.environment.iter().cloned());
            Process::spawn(command, self.launch.is_command, self.overhears, restraints, scratch)
        };
        spawn()
            .map_err(|error| self.sandbox.explained(format!("cannot start {}: {error}", self.launch.program.display())))
    }
}
