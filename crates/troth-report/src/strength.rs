//! Mutation, MC/DC, coverage and assurance, for a person.

use std::fmt::Write;

use anstyle::Style;
use troth_evidence::strength::{
    Assured, Condition, Coverage, Evaluation, Fate, Gap, Independence, Mcdc, Mutant, Mutation, Share, Site, percentage,
};

use crate::style::{self, BAD, BOLD, DIM, GAP, GOOD, columns, counted, number, paint, safe};
use crate::terminal::labelled;

/// Of each kind of gap, unless all are asked for.
const MOST_LISTED: usize = 20;

fn place(site: &Site) -> String {
    paint(DIM, format_args!("{}:{}:{}", safe(&site.file), site.line, site.column))
}

fn percent(figure: Option<f64>) -> String {
    figure.map_or("none".into(), |figure| format!("{figure}%"))
}

/// The first of `items`, or all, and a line for the rest.
fn listed<T>(items: &[T], is_verbose: bool, show: impl Fn(&T) -> String) -> String {
    let count = if is_verbose { items.len() } else { items.len().min(MOST_LISTED) };
    let rest = (count < items.len())
        .then(|| paint(DIM, format_args!("  and {} more; --verbose lists all\n", items.len() - count)));
    items[..count].iter().map(show).chain(rest).collect()
}

pub fn mutation(mutation: &Mutation, is_verbose: bool) -> String {
    let Mutation { killed, timed_out, survived, equivalent, dismissed, score, mutants } = mutation;
    let survivors: Vec<_> = mutants.iter().filter(|mutant| mutant.status == Fate::Survived).collect();
    let counts = [
        (killed, "killed", GOOD),
        (timed_out, "timed out", GOOD),
        (survived, "survived", GAP),
        (equivalent, "equivalent", DIM),
        (dismissed, "dismissed", DIM),
    ];
    let counts = counts
        .iter()
        .filter(|(count, ..)| **count > 0)
        .map(|(count, word, style)| paint(*style, format_args!("{} {word}", number(**count as u64))));
    let totals = [counted(mutants.len() as u64, "mutant")].into_iter().chain(counts).collect::<Vec<_>>().join(", ");
    format!(
        "{}\n{} {}: {totals}\n",
        listed(&survivors, is_verbose, |mutant| survivor(mutant)),
        paint(BOLD, "mutation score"),
        percent(*score)
    )
}

fn survivor(mutant: &Mutant) -> String {
    let mut out =
        format!("\n{} in {}  {}\n", paint(GAP, "SURVIVED"), paint(BOLD, safe(&mutant.function)), place(&mutant.site));
    for line in &mutant.diff {
        _ = writeln!(out, "  {}", paint(if line.starts_with('-') { BAD } else { GOOD }, safe(line)));
    }
    out + &labelled("killed by", mutant.test.as_deref().unwrap_or(""))
        + &labelled("no input", mutant.reason.as_deref().unwrap_or(""))
}

pub fn mcdc(mcdc: &Mcdc, is_verbose: bool) -> String {
    let mut decisions: Vec<_> = mcdc.decisions.iter().collect();
    if !is_verbose && decisions.len() > MOST_LISTED {
        decisions.retain(|decision| decision.conditions.iter().any(|condition| condition.pair.is_none()));
    }
    let mut out = listed(&decisions, is_verbose, |decision| {
        let table = columns("  ", &decision.conditions.iter().map(cells).collect::<Vec<_>>());
        let lines = table.lines().zip(&decision.conditions).map(|(line, condition)| {
            let missing = condition.missing.iter().map(|missing| {
                let text = missing.test.as_deref().or(missing.reason.as_deref()).unwrap_or("no input was looked for");
                labelled(&format!("  as {}", missing.value), text)
            });
            format!("{line}\n{}", missing.collect::<String>())
        });
        format!(
            "\n{} in {}  {}\n{}",
            paint(BOLD, safe(&decision.text)),
            safe(&decision.function),
            place(&decision.site),
            lines.collect::<String>()
        )
    });
    let Mcdc { shown, shown_by_examples, impossible, total, .. } = *mcdc;
    let (score, added) = (percent(percentage(shown, total)), shown - shown_by_examples);
    _ = write!(out, "\n{} {score}: {shown} of {} shown", paint(BOLD, "MC/DC"), counted(total as u64, "condition"));
    _ = writeln!(
        out,
        " ({shown_by_examples} by written examples, {added} more by generated cases), {impossible} impossible"
    );
    out
}

fn cells(condition: &Condition) -> Vec<(Style, String)> {
    let side = |evaluation: &Evaluation| {
        format!("{} gives {} in \"{}\"", evaluation.vector, evaluation.outcome, evaluation.check)
    };
    let (style, status) = match (&condition.pair, condition.status) {
        (Some(pair), _) => (GOOD, if pair.by_examples { "shown" } else { "generated" }),
        (None, Independence::Impossible) => (GAP, "impossible"),
        (None, _) => (GAP, "missing"),
    };
    let kinds: Vec<_> = condition.pair.iter().map(|pair| pair.kind).chain(condition.nature).collect();
    let pair = condition.pair.as_ref().map(|pair| format!("{}; {}", side(&pair.when_true), side(&pair.when_false)));
    vec![
        (style, status.into()),
        (Style::new(), condition.text.clone()),
        (DIM, kinds.join(", ")),
        (DIM, pair.unwrap_or_default()),
    ]
}

pub fn coverage(coverage: &Coverage, is_verbose: bool) -> String {
    let shares: Vec<_> = coverage.shares().filter(|(_, share)| share.total > 0).collect();
    let cells = |(name, share): &(&str, &Share)| {
        let style = if share.gaps.is_empty() { GOOD } else { GAP };
        let figure = percent(percentage(share.covered, share.total));
        vec![(Style::new(), name.to_string()), (style, format!("{} of {}", share.covered, share.total)), (DIM, figure)]
    };
    let table = columns("  ", &shares.iter().map(cells).collect::<Vec<_>>());
    let gap = |Gap { name, file, line }: &Gap| {
        format!("    {} {}", paint(DIM, format_args!("{}:{line}", safe(file))), safe(name)).trim_end().to_owned() + "\n"
    };
    let lines = table
        .lines()
        .zip(&shares)
        .map(|(line, (_, share))| format!("{line}\n{}", listed(&share.gaps, is_verbose, gap)));
    let has_python = coverage.files.iter().any(|it| it.file.ends_with(".py"));
    let limit = if has_python { "  in Python, a choice made within one line is not counted as a branch\n" } else { "" };
    format!(
        "\n{} {} of what the specs mean\n{}{limit}",
        paint(BOLD, "coverage"),
        percent(coverage.overall),
        lines.collect::<String>()
    )
}

pub fn assurance(requirements: &[Assured]) -> String {
    let mut out = String::new();
    for requirement in requirements {
        let Assured { id, strength, text, status, basis, implementation, checks, lines, notes, .. } = requirement;
        let verdict = paint(style::of(*status), status.name())
            + &basis.map(|basis| format!(" ({})", basis.name())).unwrap_or_default();
        _ = writeln!(out, "\n{verdict} {} {strength}: {}", paint(BOLD, safe(id)), safe(text));
        let checks = checks.iter().map(|check| {
            format!("{} {} \"{}\" on {}", check.status.name(), check.kind.name(), safe(&check.name), check.target)
        });
        out += &labelled("code", &implementation.join("\n"));
        out += &labelled("checks", &checks.collect::<Vec<_>>().join("\n"));
        out.extend((lines.total > 0).then(|| labelled("lines", &format!("{} of {}", lines.covered, lines.total))));
        out.extend(notes.iter().map(|note| labelled("note", note)));
    }
    let count = |status| requirements.iter().filter(|requirement| requirement.status == status).count();
    let total = requirements.len() - count(troth_evidence::Status::NotApplicable);
    out + &format!("\n{} of {} met\n", count(troth_evidence::Status::Pass), counted(total as u64, "requirement"))
}
