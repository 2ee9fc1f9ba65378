//! For each function and claim: what is proved, what is tested, and what is taken on trust.

use serde::Serialize;
use troth_evidence::{Basis, Kind, Origin, Report, Row, Status};
use troth_sema::program::{FunctionId, FunctionKind};

use super::Audit;
use super::reach::Bearing;
use crate::plan::label;

#[derive(Debug, Serialize)]
pub struct Trust {
    pub functions: Vec<Trusted>,
    pub claims: Vec<Trusted>,
    /// What every result rests on.
    pub assumptions: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Trusted {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub proved: Vec<Witness>,
    pub tested: Vec<Witness>,
    pub assumed: Vec<String>,
    /// The checks that did not pass.
    pub open: Vec<Witness>,
}

/// A check, or another piece of evidence, on one target.
#[derive(Debug, Serialize)]
pub struct Witness {
    pub kind: String,
    pub name: String,
    pub target: String,
    pub status: Status,
}

impl Trusted {
    fn add(&mut self, kind: &str, name: &str, row: &Row, (status, basis): (Status, Option<Basis>)) {
        let witness = Witness { kind: kind.into(), name: name.into(), target: row.target.clone(), status };
        match (status, basis) {
            (Status::NotApplicable, _) => {}
            (Status::Pass, Some(Basis::Proved)) => self.proved.push(witness),
            (Status::Pass, Some(Basis::Tested)) => self.tested.push(witness),
            (Status::Pass, _) => row.assumes.iter().for_each(|assumption| self.assume(assumption.clone())),
            _ => self.open.push(witness),
        }
    }

    fn assume(&mut self, assumption: String) {
        if !self.assumed.contains(&assumption) {
            self.assumed.push(assumption);
        }
    }
}

impl Audit<'_> {
    pub fn trust(&self, report: &Report) -> Trust {
        let (project, program) = (self.plan.project, self.plan.program);
        let by_function = self.rows_by_function(report);
        let is_listed = |id: &FunctionId| program[*id].kind.is_routine() && project.is_chosen(program[*id].span.file);
        let mut functions: Vec<_> = program.function_ids().filter(is_listed).collect();
        functions.sort_by_key(|&id| program[id].span);
        let functions =
            functions.into_iter().map(|id| self.function(id, by_function.get(&id).map_or(&[], Vec::as_slice)));
        let claims = report.checks.chunk_by(|a, b| a.id == b.id).filter(|rows| rows[0].kind.is_claim());
        Trust { functions: functions.collect(), claims: claims.map(claim).collect(), assumptions: self.assumptions() }
    }

    fn function(&self, id: FunctionId, rows: &[Bearing]) -> Trusted {
        let (sources, function) = (&self.plan.project.sources, &self.plan.program[id]);
        let (file, line) = (sources.name(function.span.file), sources.line(function.span));
        let mut trusted =
            Trusted { name: label(self.plan.program, id, &function.name).into(), file, line, ..Trusted::default() };
        rows.iter()
            .for_each(|&Bearing { row, status, basis }| trusted.add(row.kind.name(), &row.name, row, (status, basis)));
        for binding in &function.bindings {
            let (language, reference) = (binding.language.name(), &binding.reference);
            let is_compared = |it: &Bearing| {
                (it.row.kind, it.status) == (Kind::Conformance, Status::Pass) && it.row.target == language
            };
            let like = if rows.iter().any(is_compared) { "matches the model" } else { "is right" };
            trusted.assume(format!("the {language} code at {reference} {like} on inputs that were not tried"));
        }
        trusted
    }

    fn assumptions(&self) -> Vec<String> {
        let assumption = |(tool, version): (String, String)| match tool.as_str() {
            "troth" => format!("Troth {version} compiles, runs and encodes the specs correctly"),
            "z3" => format!("the solver, z3 {version}, is right when it finds no counterexample"),
            _ => format!("the {tool} toolchain ({version}) runs the code as production does"),
        };
        let integrations =
            self.plan.program.functions.iter().filter(|function| function.kind == FunctionKind::Integration);
        let mocked = integrations.map(|function| {
            format!("`{}`, which is only mocked, replies as its type says and does nothing else", function.name)
        });
        let replies = self
            .plan
            .program
            .has_questions
            .then(|| "a language model goes on answering as it did in these checks".into());
        self.versions().into_iter().map(assumption).chain(mocked).chain(replies).collect()
    }
}

/// From its row on each target.
fn claim(rows: &[Row]) -> Trusted {
    let Row { name, file, line, kind, .. } = rows[0].clone();
    let mut trusted = Trusted { name, file, line, ..Trusted::default() };
    for row in rows.iter().filter(|row| matches!(row.origin, Origin::Model | Origin::Bound)) {
        if row.verification.is_empty() {
            trusted.add(kind.name(), &row.name, row, (row.status, row.basis));
        }
        for by in &row.verification {
            match by.kind.as_str() {
                "body" => trusted.add(kind.name(), &row.name, row, (by.status, by.basis)),
                "proof" if by.status == Status::Pass => {}
                other => trusted.add(other, &by.name, row, (by.status, by.basis)),
            }
            if by.status == Status::Pass && matches!(by.kind.as_str(), "test" | "command") {
                trusted.assume(format!("{} \"{}\" checks what the claim says", by.kind, by.name));
            }
        }
        row.assumes.iter().for_each(|assumption| trusted.assume(assumption.clone()));
        if row.origin == Origin::Bound && row.status == Status::Pass {
            trusted.assume(format!("the {} code keeps it on inputs that were not tried", row.target));
        }
    }
    trusted
}
