//! Failing inputs and fuzzing's corpus, kept by value so that they outlive changes to a spec's ranges, and tried first in later runs.

use std::io;

use serde::{Deserialize, Serialize};
use troth_evidence::store::{self, State};
use troth_evidence::{Inputs, Row, Status};
use troth_library::Value;
use troth_runtime::Machine;
use troth_runtime::json::from_json;
use troth_search::Generator;
use troth_sema::program::{FunctionId, Program};
use troth_sema::{slug, stable_hash};

use crate::plan::Plan;

const FORMAT: &str = "troth-failures/1";
const MOST_KEPT: usize = 8;
/// Of the part of a file's name that is there for people.
const LONGEST_NAME: usize = 60;

#[derive(Default, Serialize, Deserialize)]
struct File {
    format: String,
    /// Newest first.
    inputs: Vec<Inputs>,
}

pub(super) struct Saved {
    state: State,
    name: String,
    function: FunctionId,
    /// `None` if the file is there but is not ours to replace.
    inputs: Option<Vec<Inputs>>,
    is_read_only: bool,
}

pub(super) fn arguments_from(program: &Program, function: FunctionId, inputs: &Inputs) -> Option<Vec<Value>> {
    let parameters = program[function].parameter_locals();
    parameters.map(|local| from_json(program, local.ty, inputs.get(local.name.as_str())?)).collect()
}

impl Saved {
    /// Those of one check on one target.
    pub fn failures(plan: &Plan, row: &Row, function: FunctionId) -> Saved {
        Saved::open(plan, row, function, "failures", &[&row.target, row.origin.name()])
    }

    /// That of one check, for all its targets.
    pub fn corpus(plan: &Plan, row: &Row, function: FunctionId) -> Saved {
        Saved::open(plan, row, function, "corpus", &[])
    }

    fn open(plan: &Plan, row: &Row, function: FunctionId, folder: &str, target: &[&str]) -> Saved {
        let spec = plan.project.name_within(row.file.as_ref());
        let key = [spec.as_str(), row.kind.name(), &row.name].into_iter().chain(target.iter().copied());
        let (words, hash) = (slug(&row.name), stable_hash(key.map(str::as_bytes)));
        let name = format!("{folder}/{}-{hash:08x}.json", &words[..words.floor_char_boundary(LONGEST_NAME)]);
        let state = plan.project.state();
        let file = store::read_text(&state.path(&name)).ok().and_then(|text| serde_json::from_str::<File>(&text).ok());
        let inputs = file.map_or(Some(Vec::new()), |file| (file.format == FORMAT).then_some(file.inputs));
        Saved { state, name, function, inputs, is_read_only: plan.options.is_preview }
    }

    pub fn written(&self) -> &[Inputs] {
        self.inputs.as_deref().unwrap_or_default()
    }

    /// Those that the check's parameters still allow.
    pub fn inputs(&self, machine: &mut Machine, generator: &Generator) -> Vec<Vec<Value>> {
        let program = machine.program();
        let readable = self.written().iter().filter_map(|inputs| arguments_from(program, self.function, inputs));
        readable.filter(|arguments| generator.accepts(machine, arguments)).collect()
    }

    pub fn replace(&self, inputs: Vec<Inputs>) -> io::Result<()> {
        if self.inputs.is_none() || self.is_read_only {
            return Ok(());
        }
        let text = serde_json::to_vec(&File { format: FORMAT.into(), inputs }).expect("it is plain data");
        self.state.write(&self.name, &text)
    }

    /// Adds the row's counterexamples, where they are new.
    pub fn keep(self, row: &mut Row) {
        let failures = [&*row].into_iter().chain(&row.also).filter(|row| row.status == Status::Fail);
        let found = failures.filter_map(|row| row.counterexample.as_deref());
        let new: Vec<_> = found.filter(|found| !self.written().contains(found)).collect();
        let inputs = new.iter().copied().chain(self.written()).take(MOST_KEPT.max(new.len())).cloned().collect();
        if !new.is_empty()
            && let Err(cause) = self.replace(inputs)
        {
            row.notes.push(format!("the failure could not be saved: {cause}"));
        }
    }
}
