use clap::Args;
use serde_json::json;
use troth_engine::Project;
use troth_evidence::{Exit, Report, ledger};
use troth_report::{audit, terminal};

use super::Outcome;
use crate::output::Output;

/// List the project's proofs and approvals, and check that none was edited or removed
#[derive(Args)]
#[command(after_help = "Example:\n  troth ledger")]
pub struct Ledger {}

impl Ledger {
    pub fn run(self) -> Outcome {
        let ledger = ledger::Ledger::audit(&Project::root_here()?)?;
        let entries = ledger.entries();
        let listed = entries.iter().map(|(id, entry)| {
            json!({ "id": id, "parents": entry.parents, "time": entry.time, "by": entry.by, "event": entry.event })
        });
        let (status, exit) = match (ledger.damage.is_empty(), entries.is_empty()) {
            (false, _) => ("INVALID", Exit::Red),
            (true, true) => ("EMPTY", Exit::NothingToCheck),
            (true, false) => ("VALID", Exit::Clean),
        };
        let mut report = Report::new(Vec::new(), Vec::new());
        let section = json!({ "status": status, "entries": listed.collect::<Vec<_>>(), "damage": ledger.damage });
        report.add_section("ledger", &section);
        let blind = "git has no history here, so the removal of the newest entries would not show";
        report.notes.extend((!ledger.knows_history).then(|| blind.into()));
        Ok(Output { text: audit::ledger(&ledger) + &terminal::notes(&report.notes), report, exit })
    }
}
