//! JUnit XML: a suite for each spec, and a case for each row.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use troth_evidence::{Report, Row, Status};

use crate::finding::{detail, findings, title};

pub const MARK: &str = "<testsuites";

/// In a strict run each gap is a failure. Otherwise an unverified check is skipped, and never passes.
pub fn document(report: &Report) -> String {
    let mut document = quick_junit::Report::new("troth");
    for rows in report.checks.chunk_by(|a, b| a.file == b.file) {
        let mut suite = TestSuite::new(&rows[0].file);
        suite.add_test_cases(rows.iter().map(|row| case(row, report.strict)));
        document.add_test_suite(suite);
    }
    // A run that fails for another reason than a row must not read as a pass.
    let exit = report.exit();
    if exit != troth_evidence::Exit::Clean && document.failures + document.errors == 0 {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(report.verdict());
        status.set_description(findings(report).into_iter().map(|it| it.title + "\n").collect::<String>());
        let mut suite = TestSuite::new("troth");
        suite.add_test_case(TestCase::new("the run", status));
        document.add_test_suite(suite);
    }
    document.to_string().expect("a string takes any text")
}

fn case(row: &Row, is_strict: bool) -> TestCase {
    let mut status = match row.status {
        Status::Pass => TestCaseStatus::success(),
        Status::Unverified if is_strict => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Unverified | Status::NotApplicable => TestCaseStatus::skipped(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Stale | Status::Inconclusive | Status::Blocked => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let message = row.message.as_deref().and_then(|message| message.lines().next()).unwrap_or_default();
    status.set_type(row.status.name()).set_message(message).set_description(detail(row));
    let mut case = TestCase::new(title(row), status);
    case.set_classname(&row.file).add_properties(row.basis.map(|basis| ("basis", basis.name())));
    case
}
