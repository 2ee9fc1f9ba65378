//! `--shard` and `troth merge`.

use serde_json::json;

use crate::support::{Folder, Run};

fn project() -> Folder {
    let tests: String = (0..30).map(|n| format!("test \"case {n}\" {{ assert twice({n}) == {} }}\n", 2 * n)).collect();
    let rest = "fn twice(n: Int in 0..=99) -> Int { if n > 50 { n + n } else { n * 2 } }
impl twice { python \"a.py:twice\" }
guarantee \"even\" verify by test \"case 3\" verify by test \"case 20\"";
    Folder::with(&[("a.troth", &(tests + rest)), ("a.py", "def twice(n): return 2 * n")])
}

fn shard(folder: &Folder, command: &str, index: u32) -> Run {
    let run = folder.troth(&format!("{command} --shard {index}/3"));
    folder.write(&format!("{index}.json"), run.report.to_string());
    run
}

#[test]
fn the_merge_is_what_one_machine_gives() {
    let folder = project();
    for command in ["test", "test --mutate --coverage --strict", "test --pattern 'case 17'"] {
        let (whole, parts) = (folder.troth(command), [1, 2, 3].map(|index| shard(&folder, command, index)));
        let merged = folder.troth("merge 3.json 1.json 2.json");
        assert_eq!((merged.exit, &merged.report), (whole.exit, &whole.report), "{command}");
        if !command.contains("--mutate") {
            assert_eq!(parts.iter().map(|part| part.rows().len()).sum::<usize>(), whole.rows().len());
            assert!(parts.iter().all(|part| part.exit == 0 && (command != "test" || part.rows().len() > 6)));
        }
    }
}

#[test]
fn shards_that_are_missing_repeated_or_of_another_run_are_refused() {
    let folder = project();
    let refuses = |files: &str, why: &str| {
        folder
            .troth(&format!("merge {files}"))
            .exits(2)
            .reports(json!({"diagnostics": [{"message": format!("~{why}")}]}));
    };
    (1..=3).for_each(|index| _ = shard(&folder, "test", index));
    refuses("1.json 3.json", "shard 2/3 is missing");
    refuses("1.json 2.json 3.json 2.json", "both shard 2");
    shard(&folder, "test --seed 1", 3);
    refuses("1.json 2.json 3.json", "their flags differ");
    folder.replace("a.py", "2 * n", "n * 2");
    shard(&folder, "test", 3);
    refuses("1.json 2.json 3.json", "their implementations differ");
    (1..=2).for_each(|index| _ = shard(&folder, "test", index));
    folder.write("requirements.txt", "six");
    shard(&folder, "test", 3);
    refuses("1.json 2.json 3.json", "lockfiles");
    folder.write("3.json", folder.troth("test").report.to_string());
    refuses("1.json 2.json 3.json", "is not a shard");
    folder.troth("test --shard 0/3").exits(2);
}

#[test]
fn each_shard_fuzzes_from_its_own_seed() {
    let folder = Folder::with(&[("a.troth", "property \"p\" (text: String) { assert text.len() >= 0 }")]);
    let parts = [1, 2, 3].map(|index| shard(&folder, "fuzz --duration 50ms", index));
    assert_ne!(parts[0].rows()[0]["seed"], parts[1].rows()[0]["seed"]);
    let runs: u64 = parts.iter().map(|part| part.rows()[0]["fuzzing"]["runs"].as_u64().unwrap()).sum();
    folder.troth("merge 1.json 2.json 3.json").exits(0).reports(json!({"checks": [{"fuzzing": {"runs": runs}}]}));
}

#[test]
fn shards_that_loaded_different_files_merge() {
    let folder = project();
    folder.write("a.py", "def twice(n):\n    if n == 29:\n        import late\n    return 2 * n");
    folder.write("late.py", "");
    (1..=3).for_each(|index| _ = shard(&folder, "test --pattern case", index));
    folder.troth("merge 1.json 2.json 3.json").exits(0);
}
