//! How test runners say that they found nothing to do, or skipped it all.

/// Of pytest, unittest, Jest, Vitest, Maven and .NET.
const NO_TESTS: [&str; 8] = [
    "no tests ran",
    "Ran 0 tests",
    "No tests found",
    "No test files found",
    "No tests to run",
    "Tests are skipped.",
    "No test is available",
    "No test matches the given testcase filter",
];

pub(super) fn ran_nothing(output: &str) -> bool {
    let lines = || output.lines().map(|line| line.trim_matches(['=', ' ']));
    let any = |is_wanted: &dyn Fn(&str) -> bool| lines().any(is_wanted);
    let node_says = |count: &str| any(&|line| line.strip_prefix(['#', 'ℹ']).is_some_and(|rest| rest.trim() == count));
    let node = node_says("pass 0") && node_says("fail 0");
    let ran = lines().find_map(|line| line.strip_prefix("Ran ")?.split(' ').next());
    let unittest = ran.is_some_and(|count| any(&|line| line == format!("OK (skipped={count})")));
    let is_summary =
        |line: &&str| line.starts_with("Tests") || line.starts_with(char::is_numeric) && line.contains(" in ");
    let only_skips = lines().rfind(is_summary).is_some_and(|line| {
        ["skipped", "deselected"].iter().any(|word| line.contains(word))
            && !["passed", "failed", "error"].iter().any(|word| line.contains(word))
    });
    let is_idle_package = |line: &str| line.ends_with("[no test files]") || line.ends_with("[no tests to run]");
    let busy_packages =
        lines().filter(|line| (line.starts_with("ok ") || line.starts_with("FAIL")) && !is_idle_package(line)).count();
    // With no package named, Go says it on a line of its own.
    let go = busy_packages == 0 && any(&is_idle_package)
        || busy_packages == 1 && !any(&is_idle_package) && output.contains("testing: warning: no tests to run");
    let mut results = lines().filter(|line| line.starts_with("test result:")).peekable();
    let cargo = results.peek().is_some() && results.all(|line| line.contains(" 0 passed; 0 failed"));
    // One project of a solution, or one module of a build, may have nothing to run while another has.
    let another_ran =
        any(&|line| line.starts_with("Passed!") || line.contains("Tests run: ") && !line.contains("run: 0"));
    let says_so = !another_ran && NO_TESTS.iter().any(|words| output.contains(words));
    node || unittest || only_skips || go || cargo || says_so
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_run_counts_only_if_some_test_ran() {
        let runs = [
            ("ℹ tests 1\nℹ pass 0\nℹ fail 0\nℹ skipped 1", "# pass 1\n# fail 0"),
            ("Ran 2 tests in 0.000s\n\nOK (skipped=2)", "Ran 2 tests in 0.000s\n\nOK (skipped=1)"),
            ("testing: warning: no tests to run\nPASS\nok  \ta\t0.1s", "PASS\nok  \ta\t0.1s"),
            ("Tests:       2 skipped, 2 total", "Tests:       1 skipped, 1 passed, 2 total"),
            ("3 skipped in 0.01s\nlogged in as ada", "3 passed in 0.01s\n2 skipped lines"),
            ("No test is available", "No test is available\nPassed!  - Failed: 0, Passed: 3"),
            ("No tests to run.\n[INFO] Tests run: 0,", "No tests to run.\n[INFO] Tests run: 2,"),
            ("==== 3 skipped in 0.01s ====", "1 passed, 3 skipped in 0.01s"),
            ("?   \ta\t[no test files]\nok  \tb\t0.1s [no tests to run]", "?   \ta\t[no test files]\nok  \tb\t0.1s"),
            (
                "test result: ok. 0 passed; 0 failed; 1 ignored",
                "test result: ok. 0 passed; 0 failed\ntest result: ok. 10 passed; 0 failed",
            ),
        ];
        for (idle, busy) in runs {
            assert!(super::ran_nothing(idle) && !super::ran_nothing(busy), "{idle}");
        }
    }
}
