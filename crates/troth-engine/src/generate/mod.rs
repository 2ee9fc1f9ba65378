//! `troth generate`: has an author fill holes until every check that reaches them passes.
//!
//! Holes that share a check can only be judged together, so all are tried in rounds and written at once or not at all.

mod author;
mod brief;
mod trial;

use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use troth_ai::{Chat, unfenced};
use troth_evidence::{Basis, Diagnostic, Fill, FillStatus, Row, Status, Usage, store};
use troth_sema::program::Language;
use troth_targets::Confinement;

use crate::plan::Plan;
use crate::project::{Slot, unbindable};
use crate::{Config, Observer, Options, Project};
use author::Author;
use trial::{Court, Finding, TRIPWIRE, is_constrained};

/// How many failing checks go into one critique.
const MOST_CRITICISED: usize = 3;

#[derive(Default)]
pub struct Order {
    /// `None` for Troth.
    pub language: Option<Language>,
    /// Only the holes of the function with this name.
    pub function: Option<String>,
    pub attempts: Option<NonZero<u32>>,
    pub command: Option<String>,
    pub options: Options,
}

#[derive(Default)]
pub struct Generation {
    pub fills: Vec<Fill>,
    /// Of the last candidates that ran.
    pub checks: Vec<Row>,
    pub usage: Usage,
}

/// The work on one hole.
struct Effort {
    chat: Chat,
    code: String,
    attempts: u32,
    /// What is wrong with `code`, or with nothing yet, why it is needed.
    critique: Option<String>,
}

/// The holes that end a run, and why.
type Setback = (FillStatus, Vec<(usize, String)>);

pub fn generate(paths: &[PathBuf], order: &Order, observer: Observer) -> Result<Generation, Vec<Diagnostic>> {
    if order.language.is_some_and(|language| !troth_emit::LANGUAGES.contains(&language)) {
        return Err(
            Diagnostic::error("usage", "a hole is filled in Troth, python, typescript, java, csharp or go").into()
        );
    }
    let asked = Project::open(paths)?;
    let specs = &asked.with_importers()?;
    let project = &Project::open(specs)?;
    let sources = project.sources.iter().filter_map(|(_, file)| file.path.clone());
    let inputs = sources.chain(project.slots.iter().map(|slot| slot.path.clone()));
    let inputs =
        inputs.chain(Plan::new(project, &order.options).all_model_files()).chain([project.root.join(Config::FILE)]);
    let inputs = inputs.map(|path| (std::fs::read(&path).ok(), path)).collect();
    let is_wanted = |slot: &&Slot| {
        let (name, span) = &slot.hole.owner;
        slot.language == order.language
            && asked.is_chosen(span.file)
            && order.function.as_ref().is_none_or(|only| name == only)
    };
    let scratch = tempfile::tempdir().map_err(|cause| Diagnostic::unwritable(&std::env::temp_dir(), cause))?;
    let scratch = &scratch.path().canonicalize().unwrap_or_else(|_| scratch.path().into());
    let mut wanted: Vec<_> = project.slots.iter().filter(is_wanted).cloned().collect();
    for index in (Court { specs, slots: &wanted, scratch, options: &order.options, observer }).failing(order.language) {
        wanted[index].staleness = Some("a check fails on it".into());
    }
    let (kept, slots): (Vec<_>, Vec<_>) = wanted.into_iter().partition(Slot::is_filled);
    let mut generation =
        Generation { fills: kept.iter().map(|slot| fill(slot, FillStatus::Kept)).collect(), ..Default::default() };
    if slots.is_empty() {
        return Ok(generation);
    }
    let court = Court { specs, slots: &slots, scratch, options: &order.options, observer };
    let effort = |slot| Effort {
        chat: brief::opening(project, slot),
        code: String::new(),
        attempts: 0,
        critique: Some(String::new()),
    };
    let efforts = slots.iter().map(effort).collect();
    let mut workshop = Workshop { project, order, court, efforts, inputs, generation: &mut generation };
    let ending = match workshop.vet() {
        Ok(baseline) => {
            let author = workshop.author().map_err(|cause| Diagnostic::error("no-author", cause))?;
            workshop.refine(&author, &baseline).and_then(|seed| workshop.write(&author, seed))
        }
        Err(refusal) => Err(refusal),
    };
    let attempts: Vec<_> = workshop.efforts.iter().map(|effort| effort.attempts).collect();
    generation.fills.extend(slots.iter().zip(attempts).enumerate().map(|(index, (slot, attempts))| {
        let (status, message) = match &ending {
            Ok(()) => (FillStatus::Written, None),
            Err((status, causes)) => match causes.iter().find(|(blamed, _)| *blamed == index) {
                Some((_, cause)) => (*status, Some(cause.clone())),
                None => (FillStatus::Unfilled, None),
            },
        };
        Fill { attempts, message, ..fill(slot, status) }
    }));
    Ok(generation)
}

fn fill(slot: &Slot, status: FillStatus) -> Fill {
    let (function, path) = (slot.hole.owner.0.to_string(), slot.path.display().to_string());
    let language = slot.language.map_or("troth", Language::name).into();
    Fill { function, language, path, status, attempts: 0, message: None }
}

struct Workshop<'w> {
    project: &'w Project,
    order: &'w Order,
    court: Court<'w>,
    efforts: Vec<Effort>,
    /// The specs, fills, settings, datasets and snapshots, as they were at the start.
    inputs: Vec<(Option<Vec<u8>>, PathBuf)>,
    generation: &'w mut Generation,
}

impl<'w> Workshop<'w> {
    /// A setback, if `cause` finds one for any hole.
    fn blame(&self, status: FillStatus, cause: impl Fn(usize, &Slot) -> Option<String>) -> Result<(), Setback> {
        let causes = self.court.slots.iter().enumerate().filter_map(|(index, slot)| Some((index, cause(index, slot)?)));
        Some((status, causes.collect::<Vec<_>>())).filter(|(_, causes)| !causes.is_empty()).map_or(Ok(()), Err)
    }

    /// Refuses what no author should be paid to try. Gives the checks that a Troth candidate must then pass.
    fn vet(&self) -> Result<Vec<Finding>, Setback> {
        let (Project { program, config, root, slots: all, .. }, language) = (self.project, self.order.language);
        self.blame(FillStatus::Refused, |_, slot| {
            let edited =
                slot.staleness.as_ref().filter(|_| slot.is_edited).map(|why| format!("{why}, and {}", slot.advice()));
            edited.or_else(|| {
                let language = language?;
                let reason = unbindable(program, slot.hole.owner.1, language);
                (reason.map(|reason| format!("it {reason}, so it cannot be filled in {}", language.name())))
                    .or_else(|| {
                        Some(troth_targets::toolchain(language, &config.target(language), root).err()?.to_string())
                    })
                    .or_else(|| {
                        (Confinement::best() != Confinement::InForce)
                            .then(|| "this system has no sandbox to try code in".into())
                    })
            })
        })?;
        let is_tried = |slot: &&Slot| {
            let is_its = |wanted: &Slot| {
                wanted.hole.owner == slot.hole.owner && (language.is_some() || wanted.path == slot.path)
            };
            slot.language.is_none() && self.court.slots.iter().any(is_its)
        };
        let tripwires = all.iter().filter(is_tried).map(|slot| (slot.path.as_path(), TRIPWIRE)).collect();
        let findings = self.court.hear(tripwires, None, None).unwrap_or_default();
        self.blame(FillStatus::Refused, |index, _| {
            let is_stuck = |finding: &&Finding| {
                let counts = language.is_none() || finding.row.target == troth_evidence::MODEL;
                counts
                    && finding.reaches.contains(&index)
                    && matches!(finding.row.status, Status::Blocked | Status::Stale)
            };
            let stuck = findings.iter().find(is_stuck).map(|Finding { row, .. }| {
                format!(
                    "the {} \"{}\" cannot run: {}",
                    row.kind.name(),
                    row.name,
                    row.message.as_deref().unwrap_or_default()
                )
            });
            stuck.or_else(|| (!is_constrained(&findings, index, language)).then(unconstrained))
        })?;
        Ok(findings
            .into_iter()
            .filter(|finding| language.is_none() && finding.row.status != Status::Unverified)
            .collect())
    }

    fn author(&self) -> Result<Author<'w>, String> {
        let (Project { config, root, .. }, order) = (self.project, self.order);
        match order.command.as_ref().or(config.generate.command.as_ref()) {
            Some(_) if order.options.budget.is_some() => Err("`--budget` cannot limit what a command spends".into()),
            Some(line) => {
                let limit = Duration::from_secs(config.generate.command_seconds.get().into());
                Ok(Author::Command { line, folder: root, limit })
            }
            None => Author::model(&config.model(&order.options)),
        }
    }

    /// Gives the fresh seed on which the last candidates passed.
    fn refine(&mut self, author: &Author, baseline: &[Finding]) -> Result<u64, Setback> {
        let limit = self.order.attempts.unwrap_or(self.project.config.generate.attempts).get();
        loop {
            self.blame(FillStatus::Failed, |index, _| {
                let Effort { attempts, critique, .. } = &self.efforts[index];
                Some(format!(
                    "no candidate passed. Of the last:\n{}",
                    critique.as_ref().filter(|_| *attempts >= limit)?
                ))
            })?;
            (0..self.efforts.len()).try_for_each(|index| self.ask(author, index))?;
            // Each try has a seed of its own, since a failure on one goes back to the author.
            let seed = RandomState::new().hash_one(()) >> 16;
            if self.examine(baseline, None) && self.examine(baseline, Some(seed)) {
                return self.require_constraint().map(|()| seed);
            }
        }
    }

    fn ask(&mut self, author: &Author, index: usize) -> Result<(), Setback> {
        let effort = &mut self.efforts[index];
        let Some(critique) = effort.critique.take() else { return Ok(()) };
        if effort.attempts > 0 {
            let request = format!(
                "{critique}\n\nReply with all of the code again, corrected. Handle every input, not only this one."
            );
            effort.chat.turns.extend([format!("```\n{}\n```", effort.code), request]);
        }
        effort.attempts += 1;
        let written = author.write(&effort.chat).and_then(|written| {
            // A command is not confined, and a check that it has weakened would pass anything.
            let moved = self.moved_file().map(|path| format!("`{}` changed while the author worked", path.display()));
            moved.map_or(Ok(written), Err)
        });
        let (text, usage) = written.map_err(|cause| (FillStatus::Failed, vec![(index, cause)]))?;
        self.efforts[index].code = unfenced(&text).replace("\r\n", "\n");
        self.generation.usage += usage;
        Ok(())
    }

    fn moved_file(&self) -> Option<&Path> {
        self.inputs.iter().find(|(then, path)| std::fs::read(path).ok() != *then).map(|(_, path)| path.as_path())
    }

    fn candidates(&self) -> Vec<(&Path, &str)> {
        self.court
            .slots
            .iter()
            .zip(&self.efforts)
            .map(|(slot, effort)| (slot.path.as_path(), effort.code.as_str()))
            .collect()
    }

    /// Says whether the candidates pass, and otherwise leaves a critique for at least one.
    fn examine(&mut self, baseline: &[Finding], seed: Option<u64>) -> bool {
        let slots = self.court.slots;
        let mut critiques = vec![Vec::new(); slots.len()];
        match self.court.hear(self.candidates(), self.order.language, seed) {
            Err(diagnostics) => {
                for error in diagnostics.iter().filter(|found| found.severity == "error") {
                    let own = slots
                        .iter()
                        .position(|slot| error.file.as_ref().is_some_and(|file| slot.path == Path::new(file)));
                    let line = error
                        .line
                        .filter(|_| own.is_some())
                        .map(|line| format!(", on line {line}"))
                        .unwrap_or_default();
                    let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
                    let text = format!("It does not compile{line}: {}{help}", error.message);
                    own.map_or(0..slots.len(), |own| own..own + 1)
                        .for_each(|index| critiques[index].push(text.clone()));
                }
            }
            Ok(findings) => {
                let mut red: Vec<_> = findings.iter().filter(|finding| finding.row.status.is_red()).collect();
                // Code that does not load blocks every check in the same words.
                red.dedup_by_key(|finding| (&finding.row.message, &finding.reaches));
                // A check of several holes blames them only while none fails a check of fewer.
                let is_narrower = |a: &Finding, b: &Finding| {
                    a.reaches.len() < b.reaches.len() && a.reaches.iter().all(|index| b.reaches.contains(index))
                };
                for finding in red.iter().filter(|finding| !red.iter().any(|other| is_narrower(other, finding))) {
                    finding
                        .reaches
                        .iter()
                        .for_each(|&index| critiques[index].push(brief::critique(&finding.row, &slots[index])));
                }
                let has_run = |old: &Row| {
                    let is_it = |row: &Row| (&row.id, &row.target) == (&old.id, &old.target);
                    findings.iter().any(|Finding { row, .. }| is_it(row) && row.status != Status::Unverified)
                };
                for Finding { row, reaches } in baseline.iter().filter(|old| seed.is_none() && !has_run(&old.row)) {
                    let text = format!(
                        "With this code the {} check \"{}\" cannot run. Use no state, language model or function without a body.",
                        row.kind.name(),
                        row.name
                    );
                    reaches.iter().for_each(|&index| critiques[index].push(text.clone()));
                }
                for (index, critique) in critiques.iter_mut().enumerate().filter(|_| red.is_empty() && seed.is_none()) {
                    let passes = |finding: &Finding| finding.constrains(index) && finding.row.status == Status::Pass;
                    critique.extend((!findings.iter().any(passes)).then(|| "No check could run this code.".into()));
                }
                self.generation.checks = findings.into_iter().map(|finding| finding.row).collect();
            }
        }
        for (effort, mut critique) in self.efforts.iter_mut().zip(critiques) {
            critique.dedup();
            critique.truncate(MOST_CRITICISED);
            effort.critique = (!critique.is_empty()).then(|| critique.join("\n\n"));
        }
        self.efforts.iter().all(|effort| effort.critique.is_none())
    }

    /// One tripwire may have hidden another, so each hole is now tried among the accepted code of the rest.
    fn require_constraint(&self) -> Result<(), Setback> {
        self.blame(FillStatus::Failed, |index, _| {
            (self.efforts.len() > 1 && self.order.language.is_none()).then_some(())?;
            let mut candidates = self.candidates();
            candidates[index].1 = TRIPWIRE;
            let findings = self.court.hear(candidates, None, None).unwrap_or_default();
            (!is_constrained(&findings, index, None)).then(unconstrained)
        })
    }

    fn write(&self, author: &Author, seed: u64) -> Result<(), Setback> {
        let mut files = Vec::new();
        for (index, (slot, effort)) in self.court.slots.iter().zip(&self.efforts).enumerate() {
            let count = |basis| self.generation.checks.iter().filter(|row| row.basis == Some(basis)).count();
            let spec =
                self.project.sources[slot.hole.span.file].path.as_deref().and_then(Path::file_name).unwrap_or_default();
            let facts = [
                format!("{} in {}", slot.hole.owner.0, spec.display()),
                slot.hole.prompt.to_string(),
                author.name(),
                effort.attempts.to_string(),
                format!("by Troth {}, on the fresh seed {seed}", crate::VERSION),
                format!("{} proved, {} tested", count(Basis::Proved), count(Basis::Tested)),
            ];
            let folder = slot.path.parent().unwrap_or(&slot.path);
            files.extend(slot.files(folder, slot.stamped(&effort.code, &facts)).into_iter().map(|file| (index, file)));
        }
        if let Some(path) = self.moved_file() {
            return Err((FillStatus::Failed, vec![(0, format!("`{}` changed while the checks ran", path.display()))]));
        }
        let before: Vec<_> = files.iter().map(|(_, (path, _))| std::fs::read(path).ok()).collect();
        for (done, (index, (path, text))) in files.iter().enumerate() {
            let Err(cause) = store::write(path, text.as_bytes()) else { continue };
            for ((_, (path, _)), old) in files[..done].iter().zip(&before) {
                _ = old.as_ref().map_or_else(|| std::fs::remove_file(path), |old| store::write(path, old));
            }
            return Err((FillStatus::Failed, vec![(*index, Diagnostic::unwritable(path, cause).message)]));
        }
        Ok(())
    }
}

fn unconstrained() -> String {
    "no check constrains it, so any code would do; add an `ensures`, or a test or property that runs it".into()
}
