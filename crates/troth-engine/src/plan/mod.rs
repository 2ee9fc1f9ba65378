//! Makes a job of each check on each target that it reaches.

mod graph;
mod holes;
mod subjects;

use std::sync::Mutex;

use troth_ai::Session;
use troth_evidence::{Diagnostic, Kind, MODEL, Origin, Row, Status, Usage};
use troth_runtime::{Externals, LaneId, Machine};
use troth_sema::program::{Check, Evidence, FunctionId, Language, Program};

pub(crate) use graph::Graph;
use graph::Leads;
pub(crate) use subjects::{Subject, kind_of, label};

use crate::changed::Changed;
use crate::lane::Lane;
use crate::prover::Prover;
use crate::shard::Share;
use crate::strength::Survey;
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
    pub session: Session,
    /// Of the calls of a language model so far.
    pub usage: Mutex<Usage>,
    pub subjects: Vec<Subject>,
    pub jobs: Vec<Job>,
    pub changed: Option<Changed>,
    pub survey: Option<Survey<'p>>,
    pub share: Option<Share>,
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
    /// A function that it needs, which cannot be emitted in this language.
    refused: Option<FunctionId>,
}

impl Job {
    pub fn on_model(subject: usize, lacks: Option<FunctionId>) -> Job {
        Job { subject, lane: None, lacks, has_model: lacks.is_none(), refused: None }
    }
}

/// What each function comes to in one lane.
struct Route {
    lane: LaneId,
    implementation: Leads,
    lacks: Leads,
    refused: Leads,
}

impl<'p> Plan<'p> {
    pub fn new(project: &'p Project, options: &'p Options) -> Plan<'p> {
        let program = &project.program;
        let lanes = Lane::all(project, options);
        let ids = (0..).map(LaneId).zip(&lanes);
        let externals: Externals =
            ids.flat_map(|(id, lane)| lane.functions().map(move |function| (function, id))).collect();
        let subjects =
            subjects::choose(project, options, |function| lanes.iter().any(|lane| lane.answers_for(function)));
        let (graph, prover) = (Graph::new(program), Prover::new(project, options));
        let mut plan = Plan {
            project,
            program,
            options,
            graph,
            lanes,
            externals,
            prover,
            session: Session::new(project.config.model(options), options.asking),
            usage: Mutex::default(),
            subjects,
            jobs: Vec::new(),
            changed: None,
            survey: None,
            share: None,
        };
        plan.settle();
        plan
    }

    /// Keeps only the checks that a change gives a reason for.
    pub fn narrow(&mut self, changed: Changed) {
        self.subjects.retain(|subject| changed.reasons.contains_key(&subject.id));
        self.changed = Some(changed);
        self.settle();
    }

    pub fn settle(&mut self) {
        self.jobs = self.place_subjects();
        self.survey = self.options.surveys.then(|| Survey::of(self));
    }

    fn place_subjects(&self) -> Vec<Job> {
        let bodiless: Vec<_> = self.program.function_ids().filter(|&id| self.program[id].lacks_body()).collect();
        let model_lacks = self.graph.leads_to(bodiless.clone(), |_| false);
        let route = |(id, lane): (LaneId, &Lane)| Route {
            lane: id,
            implementation: self.graph.leads_to(lane.functions().collect(), |_| false),
            lacks: (self.graph)
                .leads_to(bodiless.iter().copied().filter(|&id| !lane.runs(id)).collect(), |id| lane.runs(id)),
            refused: self.graph.leads_to(lane.refused(), |_| false),
        };
        let routes: Vec<Route> = (0..).map(LaneId).zip(&self.lanes).map(route).collect();

        let mut jobs = Vec::with_capacity(self.subjects.len());
        for (index, subject) in self.subjects.iter().enumerate() {
            let lacks = subject.function.and_then(|function| model_lacks.from(function));
            let on_model = Job::on_model(index, lacks);
            let on_lane = |route: &Route| {
                let (runs, lane) = (subject.function?, &self[route.lane]);
                let function = self.program.subject(runs);
                let (refused, missing) = (route.refused.from(function), route.lacks.from(runs));
                // A target that was asked for shows what it lacks, too.
                let is_wanting = lane.origin == Origin::Emitted && refused.or(missing).is_some();
                let (lacks, is_reached) = match subject.kind {
                    Kind::Conformance => (lacks, lane.answers_for(function)),
                    Kind::Decision => return None,
                    _ => (missing, route.implementation.from(function).is_some() || is_wanting),
                };
                is_reached.then_some(Job { lane: Some(route.lane), lacks, refused, ..on_model })
            };
            let on_lanes = self.without_stand_ins(routes.iter().filter_map(on_lane).collect());
            let runs_elsewhere = on_lanes.iter().any(|job| job.lacks.is_none());
            if subject.kind != Kind::Conformance
                && (on_model.has_model
                    || !runs_elsewhere
                    || self.asks_by_contracts(subject)
                    || self.unfilled(&on_model).is_some())
            {
                jobs.push(on_model);
            }
            jobs.extend(on_lanes);
        }
        jobs
    }

    /// Emitted code stands in only for a language whose own code a check does not reach, unless it is to be shipped.
    fn without_stand_ins(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        let mut seen = Vec::new();
        jobs.retain(|job| {
            let language = job.lane.map(|lane| self[lane].language);
            let is_first = !seen.contains(&language);
            seen.push(language);
            is_first || (self.options.ships && job.lacks.is_none())
        });
        jobs
    }

    /// Why a hole or the emitted code keeps a job from running, and what its row then reads.
    pub fn obstacle(&self, job: &Job) -> Option<(Status, String)> {
        let Subject { kind, function, .. } = self.subjects[job.subject];
        if let Some(gap) = self.unfilled(job) {
            return Some(gap);
        }
        let lane = job.lane.filter(|_| job.lacks.is_none())?;
        self[lane].obstacle(
            job.refused,
            function.filter(|_| kind == Kind::Conformance).map(|runs| self.program.subject(runs)),
        )
    }

    /// Whether the solver is to try this check even where the model cannot run it.
    pub fn asks_by_contracts(&self, subject: &Subject) -> bool {
        let has_body = subject.function.is_some_and(|function| self.program[function].body.is_some());
        let asks = || subject.function.is_some_and(|function| self.program.asks(function));
        let is_theorem = subject.kind.is_claim() || matches!(subject.kind, Kind::Property | Kind::Contract);
        self.options.proves && has_body && is_theorem && !asks() && self.prover.z3().is_some()
    }

    /// Each claim with each check that it names as evidence. They have to run together.
    pub fn ties(&self) -> Vec<(&'p Check, &'p Check)> {
        let program = self.program;
        let tests = |claim: &'p Check| {
            let tests =
                claim.evidence.iter().filter_map(|by| if let Evidence::Test(test) = by { Some(*test) } else { None });
            tests.map(move |test| (claim, &program[test]))
        };
        self.subjects.iter().filter_map(|subject| Some(&program[subject.written?])).flat_map(tests).collect()
    }

    /// The targets that were asked for, but have no bound code and cannot be emitted.
    pub fn unbound_targets(&self) -> impl Iterator<Item = Diagnostic> {
        let is_unbound = |language: &Language| {
            self.options.targets.names(*language) && self.lanes.iter().all(|lane| lane.language != *language)
        };
        let unbound = [Language::Command, Language::Http].into_iter().filter(is_unbound);
        unbound.map(|language| Diagnostic::error("usage", format!("nothing is bound to {}", language.name())))
    }

    pub fn machine(&self) -> Machine<'_> {
        Machine::new(self.program, &self.externals, self.project.config.limits)
    }

    pub fn seed(&self) -> u64 {
        let seed = self.options.seed.or(self.project.config.test.seed).unwrap_or(DEFAULT_SEED);
        // Every shard fuzzes every check, each from a seed of its own.
        let offset =
            self.share.as_ref().filter(|_| self.options.fuzzes_for.is_some()).map(|share| share.shard.index - 1);
        seed.wrapping_add(offset.unwrap_or(0).into())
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
