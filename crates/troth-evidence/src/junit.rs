//! Reads the JUnit XML that a test runner wrote.

use roxmltree::{Document, Error, Node, ParsingOptions};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tests {
    /// Not counting those that were skipped.
    pub ran: u64,
    /// A line for each test or suite that failed.
    pub failures: Vec<String>,
}

impl Tests {
    /// Adds the tests of one report. Says whether the text is a JUnit report at all.
    pub fn add(&mut self, xml: &str) -> Result<bool, String> {
        let document = match Document::parse_with_options(
            xml.trim_start(),
            ParsingOptions { allow_dtd: true, ..Default::default() },
        ) {
            Ok(document) => document,
            // One with no element may be a report that was cut off at its start.
            Err(error) if error == Error::NoRootNode || xml.contains("<testsuite") => return Err(error.to_string()),
            Err(_) => return Ok(false),
        };
        let is_report = is_suite(&document.root_element());
        if is_report {
            self.visit(document.root_element());
        }
        Ok(is_report)
    }

    fn visit(&mut self, suite: Node) {
        let known_failures = self.failures.len();
        let cases: Vec<_> = suite.children().filter(|child| child.has_tag_name("testcase")).collect();
        let suites: Vec<_> = suite.children().filter(is_suite).collect();
        for case in &cases {
            let child = |names: &[&str]| case.children().find(|child| names.contains(&child.tag_name().name()));
            let is_left_out = matches!(case.attribute("status"), Some("notrun" | "disabled" | "skipped"));
            self.ran += u64::from(child(&["skipped"]).is_none() && !is_left_out);
            self.failures.extend(child(&["failure", "error"]).map(|failure| {
                let cause = failure.attribute("message").or(failure.text()).unwrap_or_default();
                format!("{}: {}", name(case), cause.trim().lines().next().unwrap_or("failed"))
            }));
        }
        suites.iter().for_each(|&inner| self.visit(inner));
        // A suite may give its counts alone, and one that fails to start has no case to blame.
        let count = |key| suite.attribute(key).and_then(|count| count.parse::<u64>().ok()).unwrap_or(0);
        if cases.is_empty() && suites.is_empty() {
            self.ran += count("tests").saturating_sub(count("skipped")).saturating_sub(count("disabled"));
        }
        if self.failures.len() == known_failures && (count("failures") > 0 || count("errors") > 0) {
            self.failures.push(format!("{}: the suite counts failures", name(&suite)));
        }
    }
}

/// The report among all else that a command printed.
pub fn printed(output: &str) -> Option<&str> {
    let opens_a_line = |&start: &usize| {
        let before = output[..start].trim_end_matches([' ', '\t', '\u{feff}']);
        before.is_empty() || before.ends_with(['\n', '>'])
    };
    let report = &output[output.match_indices("<testsuite").map(|(start, _)| start).find(opens_a_line)?..];
    let last = report.rfind("</testsuite").unwrap_or(0);
    Some(report[last..].find('>').map_or(report, |end| &report[..=last + end]))
}

fn is_suite(node: &Node) -> bool {
    matches!(node.tag_name().name(), "testsuite" | "testsuites")
}

fn name<'a>(node: &Node<'a, '_>) -> &'a str {
    node.attribute("name").unwrap_or("(no name)")
}
