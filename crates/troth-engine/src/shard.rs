//! Narrows a run to one machine's share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use troth_evidence::shard::{Part, Shard};
use troth_evidence::{Diagnostic, Report, digest};
use troth_library::Text;
use troth_sema::stable_hash;

use crate::lane::Lane;
use crate::{Audit, Options, VERSION, absolute};

pub(crate) struct Share {
    pub shard: Shard,
    /// The ids of the whole run's checks, in order.
    checks: Vec<Text>,
    /// The whole run's snapshots, datasets and fills.
    answers: BTreeSet<PathBuf>,
}

impl Share {
    pub fn owns(&self, key: &str) -> bool {
        // The hash's low bits are its weakest, so the high ones choose.
        let spread = stable_hash([key.as_bytes()].into_iter()).wrapping_mul(0x9e37_79b1);
        (u64::from(spread) * u64::from(self.shard.count)) >> 32 == u64::from(self.shard.index - 1)
    }
}

impl Audit<'_> {
    /// Measures need every check to run on every shard, and so does fuzzing. They share out mutants and seeds.
    pub fn narrow_to_shard(&mut self, shard: Shard) {
        let plan = &mut self.plan;
        let checks = plan.subjects.iter().map(|subject| subject.id.clone()).collect();
        let share = Share { shard, checks, answers: plan.all_model_files() };
        if !plan.options.surveys && plan.options.fuzzes_for.is_none() {
            // Checks that are tied go wherever the least of their ids does.
            let (ties, mut leaders) = (plan.ties(), FxHashMap::<&Text, &Text>::default());
            let mut is_settled = false;
            while !std::mem::replace(&mut is_settled, true) {
                for ids in ties.iter().map(|(claim, test)| [&claim.id, &test.id]) {
                    let [first, second] = ids.map(|id| *leaders.get(id).unwrap_or(&id));
                    is_settled &= first == second;
                    leaders.extend(ids.map(|id| (id, first.min(second))));
                }
            }
            plan.subjects.retain(|subject| share.owns(leaders.get(&subject.id).copied().unwrap_or(&subject.id)));
            plan.settle();
        }
        plan.share = Some(share);
    }

    /// Says in a shard's report what merging needs to know.
    pub fn mark_shard(&self, report: &mut Report) -> Result<(), Diagnostic> {
        let (plan, project) = (&self.plan, self.plan.project);
        let Some(Share { shard, checks, answers }) = &plan.share else { return Ok(()) };
        let specs: Vec<_> = report.specs.keys().map(|name| absolute(name.as_ref())).collect();
        let inputs = self.inputs(&specs, &self.top(), answers.clone())?;
        let mut code = self.digests(self.bound_lanes().flat_map(Lane::files).collect())?;
        let sources: Vec<_> = code.keys().map(|name| absolute(&project.root.join(name))).collect();
        code.extend(self.inputs(&sources, &self.top(), BTreeSet::new())?);
        let ids: Vec<_> = checks.iter().map(Text::as_str).collect();
        let run = [
            ("Troth versions", VERSION.into()),
            ("specs", digest::of_json(&report.specs)),
            ("settings, lockfiles, datasets, snapshots or fills", digest::of_json(&inputs)),
            ("language models", digest::of_json(&plan.session.settings.model())),
            ("flags", digest::of_json(&format!("{:?}", Options { jobs: None, ..plan.options.clone() }))),
            ("checks", digest::of_json(&ids)),
        ];
        let run: BTreeMap<_, _> = run.into_iter().map(|(what, it)| (what.into(), digest::short(&it).into())).collect();
        let place: FxHashMap<_, _> = ids.iter().copied().zip(0..).collect();
        let places = report.checks.iter().map(|row| place[row.id.as_str()]).collect();
        report.add_section("shard", &Part { shard: *shard, run, code, checks: ids.len(), places });
        Ok(())
    }
}
