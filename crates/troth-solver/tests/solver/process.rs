//! Finding, caching and surviving the solver.

use std::fs;
use std::path::Path;

use troth_solver::{Goal, Missing, Proof, Z3};

use crate::support::{Spec, z3};

const CLAIMS: &str = r#"
guarantee "true" (a: Int in 0..99, b: Int in 0..99) { a < b or b <= a + a }
guarantee "false" (a: Int in 0..99, b: Int in 0..99) { a + b != 150 }
"#;

fn verdicts(z3: &Z3) -> Vec<Proof> {
    let (spec, mut solver) = (Spec::new(CLAIMS), z3.solver());
    ["true", "false"].map(|name| solver.prove(&spec.program, spec.function(name), Goal::Check)).into()
}

fn assert_right(verdicts: &[Proof]) {
    assert!(matches!(verdicts, [Proof::Proved { .. }, Proof::Refuted(_)]), "{verdicts:?}");
}

#[test]
fn a_wrong_path_says_how_to_install() {
    let missing = Z3::find(Some(Path::new("no/z3")), Path::new(".")).err().unwrap();
    assert!(matches!(missing, Missing::NotAt(_)));
    assert!(missing.to_string().contains("pip install z3-solver"));
}

#[test]
fn the_version_is_read() {
    assert!(z3().version().unwrap().starts_with(|first: char| first.is_ascii_digit()));
}

#[test]
fn a_repeat_asks_nothing_unless_the_limit_changes() {
    let folder = tempfile::tempdir().unwrap();
    let [cold, warm] = [(); 2].map(|()| z3().with_cache(folder.path()));
    let first = verdicts(&cold);
    assert_right(&first);
    assert_eq!(verdicts(&warm), first);
    assert_eq!((cold.queries_sent(), warm.queries_sent()), (2, 0));
    let other = z3().with_cache(folder.path()).with_limit(123_456);
    assert_eq!((verdicts(&other), other.queries_sent()), (first, 2));
}

#[test]
fn damaged_answers_are_asked_again() {
    let folder = tempfile::tempdir().unwrap();
    verdicts(&z3().with_cache(folder.path()));
    for entry in fs::read_dir(folder.path()).unwrap() {
        let path = entry.unwrap().path();
        let stored = fs::read_to_string(&path).unwrap();
        let (header, answer) = stored.split_once('\n').unwrap();
        fs::write(&path, if answer == "unsat" { String::new() } else { format!("{header}\nunsat") }).unwrap();
    }
    let again = z3().with_cache(folder.path());
    assert_right(&verdicts(&again));
    assert_eq!(again.queries_sent(), 2);
}

#[test]
fn threads_share_a_cache() {
    let folder = tempfile::tempdir().unwrap();
    let (shared, alone) = (z3().with_cache(folder.path()), format!("{:?}", verdicts(&z3())));
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(format!("{:?}", verdicts(&shared)), alone)))
    });
}

#[test]
fn a_low_limit_gives_unknown() {
    assert!(
        verdicts(&z3().with_limit(1))
            .iter()
            .all(|verdict| matches!(verdict, Proof::Unknown(reason) if reason.contains("limit")))
    );
}

#[test]
fn z3_runs_the_dump() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("queries.smt2");
    verdicts(&z3().with_dump(fs::File::create(&file).unwrap()));
    let output = std::process::Command::new(z3().path()).arg(file).output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"unsat\nsat\n"));
}

/// Each stand-in misbehaves at its first start, and is the real solver from then on.
#[cfg(unix)]
#[test]
fn a_broken_solver_gives_unknown_and_is_restarted() {
    let cases = [
        ("exit 3", "stopped"),
        ("echo 'Segmentation fault'; exec cat >/dev/null", "made no sense"),
        ("echo '(error \"line 3\")'; echo unsat; echo end-of-reply; exec cat >/dev/null", "made no sense"),
        ("echo unsat; exit 0", "stopped"),
    ];
    for (misbehaviour, expected) in cases {
        let folder = tempfile::tempdir().unwrap();
        let script = format!(
            "#!/bin/sh\necho $$ >>\"$0.ids\"\nif mkdir \"$0.started\"; then {misbehaviour}; fi\nexec '{}' \"$@\"\n",
            z3().path().display()
        );
        // A shell writes it, since a file that this process has open for writing may be too busy to run.
        let mut write = std::process::Command::new("sh");
        write.args(["-c", "printf %s \"$0\" >z3 && chmod +x z3", &script]).current_dir(folder.path());
        assert!(write.status().unwrap().success());

        let broken = Z3::find(Some(Path::new("z3")), folder.path()).unwrap().with_cache(&folder.path().join("cache"));
        let first = verdicts(&broken);
        assert!(
            matches!(&first[..], [Proof::Unknown(reason), Proof::Refuted(_)] if reason.contains(expected)),
            "{first:?}"
        );
        assert!(broken.breakdown().unwrap().contains(expected));
        assert_right(&verdicts(&broken));
        drop(broken);
        let ids = fs::read_to_string(folder.path().join("z3.ids")).unwrap();
        assert_eq!(ids.lines().count(), 2, "a sound process is used again");
        for id in ids.lines() {
            let probe = std::process::Command::new("sh").args(["-c", "kill -0 $0", id]).output().unwrap();
            assert!(!probe.status.success(), "a solver was left running");
        }
    }
}
