//! `verify by command`: runs it, and reads its exit code and any JUnit XML that it leaves.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use ignore::WalkBuilder;
use troth_evidence::junit::{self, Tests};
use troth_evidence::{Basis, Row, Status, store};
use troth_targets::{Ended, Shell};

use crate::Targets;
use crate::plan::Plan;

/// The shell's exit codes for a program that is not executable, and not found.
const NOT_STARTED: [i32; 2] = [126, 127];
/// The file that `TROTH_JUNIT` names.
const OFFERED: &str = "junit.xml";
const LINES_SHOWN: usize = 12;

pub(super) fn run(plan: &Plan, folder: &Path, line: &str) -> Row {
    let mut row = Row::default();
    if plan.options.targets == Targets::None {
        row.ends(Status::Unverified, "no command runs under `--mode semantic`");
        return row;
    }
    let seconds = plan.project.config.evidence.command_seconds.get();
    match execute(&plan.project.root, &Path::new(".").join(folder), line, Duration::from_secs(seconds.into())) {
        Ok((ended, reports)) => judge(&ended, &reports, seconds, &mut row),
        Err(cause) => row.ends(Status::Blocked, format!("it could not be run: {cause}")),
    }
    row
}

/// With the name and text of each XML file that the command wrote.
fn execute(root: &Path, folder: &Path, line: &str, limit: Duration) -> io::Result<(Ended, Vec<(String, String)>)> {
    let shell = Shell::new()?;
    let offered = shell.scratch().join(OFFERED);
    let words = shlex::split(line).unwrap_or_default();
    let named = words.iter().filter_map(|word| word.rsplit('=').next()).filter(|word| is_xml(word.as_ref()));
    let places: Vec<_> =
        [root.into(), folder.into(), offered.clone()].into_iter().chain(named.map(|word| folder.join(word))).collect();
    let before = xml_files(&places);
    let ended = shell.run(line, folder, [("TROTH_JUNIT", offered.as_os_str())], limit)?;
    let read = |(path, ..): &Stamp| {
        let name = path.file_name().unwrap_or_default().display().to_string();
        Ok((name, store::read_lossily(path)?))
    };
    Ok((ended, xml_files(&places).difference(&before).map(read).collect::<io::Result<_>>()?))
}

type Stamp = (PathBuf, SystemTime, u64);

fn is_xml(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("xml"))
}

/// Ignored folders count, since that is where reports go.
fn xml_files(places: &[PathBuf]) -> BTreeSet<Stamp> {
    let is_ours = |entry: &ignore::DirEntry| {
        ![".git", ".troth", ".venv", "node_modules"].iter().any(|name| entry.file_name() == *name)
    };
    let places: BTreeSet<_> = places.iter().filter_map(|place| place.canonicalize().ok()).collect();
    let outermost = places.iter().filter(|place| !place.ancestors().skip(1).any(|above| places.contains(above)));
    let walk = |place| WalkBuilder::new(place).standard_filters(false).filter_entry(is_ours).build();
    let stamp = |entry: ignore::DirEntry| {
        let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some((entry.into_path(), file.modified().ok()?, file.len()))
    };
    outermost.flat_map(walk).flatten().filter(|entry| is_xml(entry.path())).filter_map(stamp).collect()
}

fn judge(ended: &Ended, reports: &[(String, String)], seconds: u32, row: &mut Row) {
    let printed = junit::printed(&ended.output).map(|xml| ("its output", xml));
    let (mut tests, mut has_report, mut unreadable) = (Tests::default(), false, None);
    for (name, xml) in reports.iter().map(|(name, xml)| (name.as_str(), xml.as_str())).chain(printed) {
        match tests.add(xml) {
            Ok(false) if name == OFFERED => unreadable = Some(format!("{name} is not JUnit XML")),
            Ok(is_report) => has_report |= is_report,
            Err(cause) => unreadable = Some(format!("{name} is not well-formed JUnit XML: {cause}")),
        }
    }
    let said = format!("{}\n{}", ended.output.trim_end(), ended.errors);
    let lines: Vec<_> = said.trim().lines().collect();
    let tail: String =
        lines[lines.len().saturating_sub(LINES_SHOWN)..].iter().map(|line| format!("\n  {line}")).collect();
    let ran_nothing = if has_report { tests.ran == 0 } else { super::runners::ran_nothing(&said) };
    row.cases = tests.ran;
    let Some(exit) = ended.status else {
        let advice = "to allow more, set `command_seconds` under [evidence] in troth.toml";
        return row.ends(Status::Inconclusive, format!("it did not end within {seconds} s; {advice}{tail}"));
    };
    if !tests.failures.is_empty() {
        let failures: String = tests.failures.iter().take(LINES_SHOWN).map(|line| format!("\n  {line}")).collect();
        row.ends(Status::Fail, format!("{} of its tests failed{failures}", tests.failures.len()));
    } else if exit.code().is_some_and(|code| NOT_STARTED.contains(&code)) {
        row.ends(Status::Blocked, format!("it could not be run{tail}"));
    } else if ran_nothing {
        row.ends(Status::Inconclusive, format!("it ran no tests{tail}"));
    } else if !exit.success() {
        row.ends(Status::Fail, format!("it failed ({exit}){tail}"));
    } else if let Some(cause) = unreadable {
        row.ends(Status::Inconclusive, cause);
    } else {
        row.passes(Basis::Tested);
        row.notes.extend((!has_report).then(|| "the command left no JUnit XML, so only its exit code counts".into()));
    }
}
