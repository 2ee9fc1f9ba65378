use serde_json::{Value as Json, json};
use troth_evidence::Status::*;
use troth_evidence::strength::{Coverage, Gap, Mutation};
use troth_evidence::{Basis, Diagnostic, Exit, Kind, Origin, Report, Row, Status, Summary};

use crate::row;

const STATUSES: [Status; 7] = [NotApplicable, Pass, Unverified, Stale, Inconclusive, Blocked, Fail];

fn report(statuses: &[Status]) -> Report {
    Report::new(statuses.iter().map(|&status| row("a", status)).collect(), Vec::new())
}

fn with(statuses: &[Status], key: &str, section: Json) -> Report {
    let mut report = report(statuses);
    report.add_section(key, &section);
    report
}

/// As it is, and under `--strict`.
fn exits(report: Report) -> [Exit; 2] {
    [false, true].map(|is_strict| report.clone().strict_if(is_strict).exit())
}

#[test]
fn the_worst_row_decides_the_exit_code() {
    assert_eq!(exits(report(&[])), [Exit::NothingToCheck; 2]);
    assert_eq!(exits(report(&[NotApplicable])), [Exit::NothingToCheck; 2]);
    assert_eq!(exits(report(&[NotApplicable, Pass])), [Exit::Clean; 2]);
    assert_eq!(exits(report(&[Pass, Unverified])), [Exit::Clean, Exit::Red]);
    for red in [Stale, Inconclusive, Blocked, Fail] {
        assert_eq!(exits(report(&[Pass, red, Unverified])), [Exit::Red; 2]);
    }
    assert_eq!(exits(report(&[Unverified]).strict_if(true)), [Exit::Red; 2]);
}

#[test]
fn an_error_outweighs_the_rows_and_a_warning_does_not() {
    let beside = |diagnostic| Report::new(vec![row("a", Pass)], vec![diagnostic]).exit();
    assert_eq!(beside(Diagnostic::error("code", "text")), Exit::Invalid);
    assert_eq!(beside(Diagnostic::warning("code", "text")), Exit::Clean);
}

#[test]
fn a_diagnostic_keeps_all_that_it_is_given() {
    let found: Vec<_> = Diagnostic::warning("code", "text").in_file("a".as_ref()).with_help("how").into();
    assert_eq!(
        json!(found),
        json!([{"severity": "warning", "code": "code", "message": "text", "file": "a", "help": "how"}])
    );
}

#[test]
fn a_stored_outcome_can_only_make_a_report_worse() {
    let ended = |status, outcome| Report { outcome: Some(outcome), ..report(&[status]) }.exit();
    assert_eq!([ended(Pass, Exit::Red), ended(Fail, Exit::Clean)], [Exit::Red; 2]);
}

#[test]
fn survivors_and_uncovered_things_are_gaps() {
    let surviving = |survived| with(&[Pass], "mutation", json!(Mutation { survived, ..Mutation::default() }));
    assert_eq!([exits(surviving(0)), exits(surviving(1))], [[Exit::Clean; 2], [Exit::Clean, Exit::Red]]);
    let mut coverage = Coverage::default();
    assert_eq!(exits(with(&[Pass], "coverage", json!(coverage))), [Exit::Clean; 2]);
    coverage.branches.count(false, || Gap { name: "else".into(), file: "a.troth".into(), line: 1 });
    assert_eq!(exits(with(&[Pass], "coverage", json!(coverage))), [Exit::Clean, Exit::Red]);
}

fn shard_of(checks: usize) -> Report {
    with(&[], "shard", json!({"index": 2, "count": 3, "run": {}, "checks": checks, "places": []}))
}

#[test]
fn an_empty_shard_is_clean_only_if_the_run_has_checks() {
    assert_eq!([shard_of(1).exit(), shard_of(0).exit()], [Exit::Clean, Exit::NothingToCheck]);
}

#[test]
fn the_verdict_says_why() {
    let refused = |key, section| Report { outcome: Some(Exit::Red), ..with(&[Pass], key, section) };
    for (report, verdict) in [
        (report(&[Pass]), "every check passed"),
        (report(&[Pass, Unverified]), "nothing failed, and some checks are unverified"),
        (report(&[Unverified]).strict_if(true), "there are gaps"),
        (report(&[Pass, Blocked]), "some checks did not pass"),
        (refused("policy", json!([{"breaches": ["why"]}])), "the evidence is not accepted"),
        (refused("proof", json!({"status": "STALE", "reasons": ["why"]})), "the evidence is not accepted"),
        (refused("proof", json!({"status": "VALID", "reasons": ["why"]})), "there are gaps"),
        (shard_of(0), "there was nothing to check in shard 2/3"),
    ] {
        assert_eq!(report.verdict(), verdict);
    }
    assert_eq!(refused("policy", json!([{"breaches": ["a"]}, {"breaches": ["b"]}])).objections(), ["a", "b"]);
}

#[test]
fn each_row_is_counted_once_and_a_pass_with_no_basis_is_only_assumed() {
    let passes = [Some(Basis::Proved), Some(Basis::Assumed), None].map(|basis| Row { basis, ..row("a", Pass) });
    let rows: Vec<_> = STATUSES.map(|status| row("a", status)).into_iter().chain(passes).collect();
    let counts = json!(Summary::of(&rows));
    assert!(counts.as_object().unwrap().iter().all(|(key, count)| count == if key == "assumed" { 2 } else { 1 }));
}

#[test]
fn only_a_pass_or_a_failure_has_a_basis() {
    let mut row = Row::default();
    row.passes(Basis::Proved);
    assert_eq!((row.status, row.basis), (Pass, Some(Basis::Proved)));
    for (status, basis) in [(Fail, Some(Basis::Tested)), (Stale, None)] {
        row.ends(status, "why");
        assert_eq!((row.status, row.basis, row.message.as_deref()), (status, basis, Some("why")));
    }
}

#[test]
fn names_on_the_screen_are_those_in_json() {
    STATUSES.iter().for_each(|status| assert_eq!(json!(status), status.name()));
    [Basis::Assumed, Basis::Tested, Basis::Proved].iter().for_each(|basis| assert_eq!(json!(basis), basis.name()));
    [Origin::Model, Origin::Fed].iter().for_each(|origin| assert_eq!(json!(origin), origin.name()));
    [Kind::Test, Kind::Never].iter().for_each(|kind| assert_eq!(json!(kind), kind.name()));
}

#[test]
fn kinds_are_claims_examples_derived_or_none_of_those() {
    let sorts = [Kind::Never, Kind::Shadow, Kind::Contract, Kind::Property]
        .map(|kind| [kind.is_claim(), kind.is_example(), kind.is_derived()].iter().position(|is| *is));
    assert_eq!(sorts, [Some(0), Some(1), Some(2), None]);
}

fn read(edit: impl FnOnce(&mut Json)) -> Result<Report, Diagnostic> {
    let (file, mut json) = (tempfile::NamedTempFile::new().unwrap(), json!(report(&[Fail])));
    edit(&mut json);
    std::fs::write(&file, format!("\u{feff}{json}")).unwrap();
    Report::read(file.path())
}

#[test]
fn a_saved_report_is_counted_afresh() {
    assert_eq!(read(|json| json["summary"]["failed"] = 0.into()).unwrap().summary.failed, 1);
}

#[test]
fn a_saved_report_of_another_format_or_with_a_damaged_section_is_refused() {
    let code = |key: &str, value: Json| read(|json| json[key] = value).err().map(|error| error.code);
    assert_eq!(code("format", "troth-report/2".into()).unwrap(), "newer-format");
    assert_eq!(code("format", "other/1".into()).unwrap(), "invalid-report");
    let shard = shard_of(1).sections["shard"].clone();
    for (key, whole) in
        [("mutation", json!(Mutation::default())), ("coverage", json!(Coverage::default())), ("shard", shard)]
    {
        assert_eq!([code(key, whole), code(key, json!({}))], [None, Some("invalid-report".into())]);
    }
}
