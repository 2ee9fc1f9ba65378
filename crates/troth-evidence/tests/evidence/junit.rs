use troth_evidence::junit::{Tests, printed};

#[test]
fn tests_that_ran_and_failures_are_counted() {
    for (inner, ran, failures) in [
        ("<testsuite><testcase/><testcase/></testsuite>", 2, &[][..]),
        ("<testcase><skipped/></testcase><testcase status='notrun'/><testcase status='disabled'/>", 0, &[]),
        ("<testcase name='a'><failure message='no'/></testcase>", 1, &["a: no"]),
        ("<testsuite errors='1'><testcase name='a'><error>one\ntwo</error></testcase></testsuite>", 1, &["a: one"]),
        ("<testsuite tests='5' skipped='1' disabled='2'/><testsuite tests='3'/>", 5, &[]),
        ("<testsuite tests='9'><testcase/></testsuite>", 1, &[]),
        ("<testsuite tests='9'><testsuite/></testsuite>", 0, &[]),
        ("<testsuite name='s' failures='1'/>", 0, &["s: the suite counts failures"]),
        ("<testsuite name='s' errors='1'><testcase/></testsuite>", 1, &["s: the suite counts failures"]),
        ("<properties><testcase/></properties>", 0, &[]),
    ] {
        let mut tests = Tests::default();
        assert_eq!(tests.add(&format!("\n<testsuites>{inner}</testsuites>")), Ok(true));
        assert!(tests.ran == ran && tests.failures == failures, "{inner}: {tests:?}");
    }
}

#[test]
fn a_report_that_was_cut_off_is_an_error_and_other_xml_is_no_report() {
    let add = |xml| Tests::default().add(xml).ok();
    assert_eq!(["", "<testsuite><testca"].map(add), [None; 2]);
    assert_eq!(add("<!DOCTYPE testsuite><testsuite/>"), Some(true));
    assert_eq!(["<project/>", "<project><a"].map(add), [Some(false); 2]);
}

#[test]
fn a_printed_report_is_found_among_other_output() {
    for report in ["<testsuite tests='1'/>", "<testsuites>\n<testsuite></testsuite>\n</testsuites>"] {
        for before in ["", "\u{feff}", "> app@1 test\n\n  ", "<?xml version='1.0'?>"] {
            assert_eq!(printed(&format!("{before}{report}\n> done")), Some(report));
        }
    }
    assert_eq!(printed("expected a <testsuite> here"), None);
}
