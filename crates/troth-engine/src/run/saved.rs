//! Failing inputs, kept by value so that they outlive changes to a spec's ranges, and tried first in later runs.

use serde::{Deserialize, Serialize};
use troth_evidence::store::{self, State};
use troth_evidence::{Inputs, Row, Status};
use troth_library::Value;
use troth_runtime::Machine;
use troth_runtime::json::from_json;
use troth_search::Generator;
use troth_sema::program::FunctionId;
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

/// The failures of one check on one target.
pub(super) struct Saved {
    state: State,
    name: String,
    function: FunctionId,
    /// `None` if the file is there but is not ours to replace.
    inputs: Option<Vec<Inputs>>,
}

impl Saved {
    pub fn of(plan: &Plan, row: &Row, function: FunctionId) -> Saved {
        let spec = plan.project.name_within(row.file.as_ref());
        let key = [spec.as_str(), row.kind.name(), &row.name, &row.target, row.origin.name()];
        let (words, hash) = (slug(&row.name), stable_hash(key.into_iter().map(str::as_bytes)));
        let name = format!("failures/{}-{hash:08x}.json", &words[..words.floor_char_boundary(LONGEST_NAME)]);
        let state = plan.project.state();
        let file = store::read_text(&state.path(&name)).ok().and_then(|text| serde_json::from_str::<File>(&text).ok());
        let inputs = file.map_or(Some(Vec::new()), |file| (file.format == FORMAT).then_some(file.inputs));
        Saved { state, name, function, inputs }
    }

    /// Those that the check's parameters still allow.
    pub fn inputs(&self, machine: &mut Machine, generator: &Generator) -> Vec<Vec<Value>> {
        let program = machine.program();
        let arguments = |inputs: &Inputs| {
            let parameters = program[self.function].parameter_locals();
            parameters.map(|local| from_json(program, local.ty, inputs.get(local.name.as_str())?)).collect()
        };
        let readable = self.inputs.iter().flatten().filter_map(arguments);
        readable.filter(|arguments: &Vec<_>| generator.accepts(machine, arguments)).collect()
    }

    /// Adds the row's counterexample, if it has a new one.
    pub fn keep(self, row: &mut Row) {
        let (Some(mut inputs), Some(found), Status::Fail) = (self.inputs, &row.counterexample, row.status) else {
            return;
        };
        if inputs.contains(found) {
            return;
        }
        inputs.insert(0, (**found).clone());
        inputs.truncate(MOST_KEPT);
        let text = serde_json::to_vec_pretty(&File { format: FORMAT.into(), inputs }).expect("it is plain data");
        if let Err(cause) = self.state.prepare(&self.name).and_then(|path| store::write(&path, &text)) {
            row.notes.push(format!("the failure could not be saved: {cause}"));
        }
    }
}
