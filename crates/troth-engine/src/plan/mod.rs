//! Makes a job of each check on each target that it reaches.

mod graph;
mod subjects;

use troth_evidence::{Kind, MODEL, Row};
use troth_runtime::{Externals, LaneId};
use troth_sema::program::{FunctionId, Program};

pub(crate) use graph::Graph;
use graph::Leads;
pub(crate) use subjects::{Subject, kind_of, label};

use crate::lane::Lane;
use crate::prover::Prover;
use crate::{Options, Project};

pub(crate) const DEFAULT_SEED: u64 = 424_242;

pub(crate) struct Plan<'p> {
    pub project: &'p Project,
    pub program: &'p Program,
    pub options: &'p Options,
    pub graph: Graph<'p>,
    pub lanes: Vec<Lane<'p>>,
    pub externals: Externals,
    pub prover: Prover<'p>,
    pub subjects: Vec<Subject>,
    pub jobs: Vec<Job>,
}

/// One row of the report.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub subject: usize,
    /// `None` for the model.
    pub lane: Option<LaneId>,
    /// A function that it needs, which has neither a body nor an implementation here.
    pub lacks: Option<FunctionId>,
    /// Whether the model can run it too.
    pub has_model: bool,
}

/// What each function comes to in one lane.
struct Route {
    lane: LaneId,
    implementation: Leads,
    lacks: Leads,
}

impl<'p> Plan<'p> {
    pub fn new(project: &'p Project, options: &'p Options) -> Plan<'p> {
        let program = &project.program;
        let lanes = Lane::all(project, options);
        let ids = (0..).map(LaneId).zip(&lanes);
        let externals: Externals =
            ids.flat_map(|(id, lane)| lane.functions().map(move |function| (function, id))).collect();
        let subjects = subjects::choose(project, options, |function| lanes.iter().any(|lane| lane.runs(function)));
        let (graph, prover) = (Graph::new(program), Prover::new(project, options));
        let mut plan = Plan { project, program, options, graph, lanes, externals, prover, subjects, jobs: Vec::new() };
        plan.jobs = plan.place_subjects();
        plan
    }

    fn place_subjects(&self) -> Vec<Job> {
        let bodiless: Vec<_> = self.program.function_ids().filter(|&id| self.program[id].body.is_none()).collect();
        let model_lacks = self.graph.leads_to(bodiless.clone(), |_| false);
        let route = |(id, lane): (LaneId, &Lane)| Route {
            lane: id,
            implementation: self.graph.leads_to(lane.functions().collect(), |_| false),
            lacks: (self.graph)
                .leads_to(bodiless.iter().copied().filter(|&id| !lane.runs(id)).collect(), |id| lane.runs(id)),
        };
        let routes: Vec<Route> = (0..).map(LaneId).zip(&self.lanes).map(route).collect();

        let mut jobs = Vec::with_capacity(self.subjects.len());
        for (index, subject) in self.subjects.iter().enumerate() {
            let lacks = subject.function.and_then(|function| model_lacks.from(function));
            let on_model = Job { subject: index, lane: None, lacks, has_model: lacks.is_none() };
            let on_lane = |route: &Route| {
                let function = subject.function?;
                let (lacks, is_reached) = match subject.kind {
                    Kind::Conformance => (lacks, self[route.lane].runs(function)),
                    Kind::Decision => return None,
                    _ => (route.lacks.from(function), route.implementation.from(function).is_some()),
                };
                is_reached.then_some(Job { lane: Some(route.lane), lacks, ..on_model })
            };
            let runs_elsewhere = routes.iter().filter_map(on_lane).any(|job| job.lacks.is_none());
            if subject.kind != Kind::Conformance
                && (on_model.has_model || !runs_elsewhere || self.asks_by_contracts(subject))
            {
                jobs.push(on_model);
            }
            jobs.extend(routes.iter().filter_map(on_lane));
        }
        jobs
    }

    /// Whether the solver is to try this check even where the model cannot run it.
    pub fn asks_by_contracts(&self, subject: &Subject) -> bool {
        let has_body = subject.function.is_some_and(|function| self.program[function].body.is_some());
        let is_theorem = subject.kind.is_claim() || matches!(subject.kind, Kind::Property | Kind::Contract);
        self.options.proves && has_body && is_theorem && self.prover.z3().is_some()
    }

    pub fn seed(&self) -> u64 {
        self.options.seed.or(self.project.config.test.seed).unwrap_or(DEFAULT_SEED)
    }

    /// The job's row, with nothing found yet.
    pub fn row(&self, job: &Job) -> Row {
        let Subject { kind, id, name, span, .. } = &self.subjects[job.subject];
        let lane = job.lane.map(|lane| &self[lane]);
        Row {
            id: id.into(),
            kind: *kind,
            name: name.into(),
            file: self.project.sources.name(span.file),
            line: self.project.sources.line(*span),
            target: lane.map_or(MODEL, |lane| lane.language.name()).into(),
            origin: lane.map(|lane| lane.origin).unwrap_or_default(),
            ..Row::default()
        }
    }
}

impl<'p> std::ops::Index<LaneId> for Plan<'p> {
    type Output = Lane<'p>;

    fn index(&self, lane: LaneId) -> &Lane<'p> {
        &self.lanes[usize::from(lane.0)]
    }
}
