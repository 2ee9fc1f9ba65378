//! What the specs say, in forms that a reader who does not code can follow.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value as Json};
use troth_evidence::{Basis, Report, Status};
use troth_runtime::show::type_name;
use troth_sema::program::{ExprKind, Function, FunctionKind, SlotKind, Type};
use troth_sema::stable_hash;

use crate::plan::Plan;
use crate::strength::Links;
use crate::{Options, Project};

#[derive(Default, Serialize)]
pub struct Overview {
    goals: Vec<String>,
    requirements: Vec<Requirement>,
    decisions: Vec<Decision>,
    flows: Vec<Flow>,
    files: Vec<File>,
}

#[derive(Serialize)]
struct Requirement {
    id: String,
    strength: String,
    text: String,
    status: Status,
    basis: Option<Basis>,
    /// The ids of the checks that bear on it.
    checks: Vec<String>,
}

#[derive(Serialize)]
struct Decision {
    name: String,
    file: String,
    inputs: Vec<String>,
    rules: Vec<Rule>,
}

#[derive(Serialize)]
struct Rule {
    name: String,
    line: u32,
    when: Option<String>,
    then: String,
}

#[derive(PartialEq, Serialize)]
struct Flow {
    name: String,
    states: Vec<String>,
    starts: Vec<u32>,
    arrows: Vec<(u32, u32)>,
}

#[derive(Serialize)]
struct File {
    name: String,
    text: String,
}

impl Project {
    pub(crate) fn fingerprints(&self) -> Map<String, Json> {
        let fingerprint = |file| {
            let hash = stable_hash(self.sources[file].text.lines().map(str::as_bytes));
            (self.sources.name(file), format!("{hash:08x}").into())
        };
        self.program.modules.iter().map(|module| fingerprint(module.file)).collect()
    }
}

impl Overview {
    /// `None` unless the report's specs are here, and are what they were when it was made.
    pub fn of(report: &Report) -> Option<Overview> {
        let paths: Vec<_> = report.specs.keys().map(PathBuf::from).collect();
        let project = (!paths.is_empty()).then(|| Project::open(&paths).ok())??;
        let (program, sources, options) = (&project.program, &project.sources, Options::default());
        if project.fingerprints() != report.specs {
            return None;
        }
        let plan = Plan::new(&project, &options);
        let links = Links::of(&plan, report);
        let requirements = program.requirements.iter().map(|requirement| {
            let subjects = links.subjects_for(&requirement.id);
            let (status, basis, _) = links.verdict(&subjects, &links.functions_for(&requirement.id));
            Requirement {
                id: requirement.id.to_string(),
                strength: requirement.strength.word().into(),
                text: requirement.text.to_string(),
                status,
                basis,
                checks: subjects.iter().map(|&subject| plan.subjects[subject].id.to_string()).collect(),
            }
        });
        let file = |file| File { name: sources.name(file), text: sources[file].text.clone() };
        Some(Overview {
            goals: program.goals.iter().map(|goal| goal.text.to_string()).collect(),
            requirements: requirements.collect(),
            decisions: program.functions.iter().filter_map(|function| decision(&project, function)).collect(),
            flows: flows(&project),
            files: program.modules.iter().map(|module| file(module.file)).collect(),
        })
    }
}

fn decision(Project { program, sources, .. }: &Project, function: &Function) -> Option<Decision> {
    let body = function.body.as_ref().filter(|_| function.kind == FunctionKind::Decision)?;
    let ExprKind::Rules(rules) = &body.kind else { return None };
    let rules = rules.iter().map(|rule| Rule {
        name: rule.name.to_string(),
        line: sources.line(rule.span),
        when: rule.when.as_ref().map(|when| sources.text(when.span).into()),
        then: sources.text(rule.then.span).into(),
    });
    let inputs = function.parameter_locals().map(|local| format!("{}: {}", local.name, type_name(program, local.ty)));
    let (name, file) = (function.name.to_string(), sources.name(function.span.file));
    Some(Decision { name, file, inputs: inputs.collect(), rules: rules.collect() })
}

fn flows(Project { program, .. }: &Project) -> Vec<Flow> {
    let mut all = Vec::new();
    for slot in &program.state.slots {
        let SlotKind::Store { flows, .. } = &slot.kind else { continue };
        for flow in flows {
            let Type::Enum(declared) = &program[flow.ty] else { continue };
            let (name, states) = (declared.name.to_string(), declared.variants.iter().map(|it| it.name.to_string()));
            let flow =
                Flow { name, states: states.collect(), starts: flow.starts.clone(), arrows: flow.arrows.clone() };
            if !all.contains(&flow) {
                all.push(flow);
            }
        }
    }
    all
}
