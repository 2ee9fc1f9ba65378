//! Proof records: when they are valid, stale and invalid.

use serde_json::json;
use troth_evidence::record::{Proof, Record};
use troth_evidence::{Basis, Status};

use crate::lending;
use crate::support::{Folder, Run, repository};

const RECORD: &str = "proofs/offers.json";
const FALSE_CLAIM: &str = "guarantee \"false\" (n: Cents) { n < 5 }\n";

fn proved(folder: Folder, flags: &str) -> Folder {
    folder.troth(&format!("prove offers.troth --out {RECORD} {flags}"));
    folder
}

fn model_only(more: &str) -> Folder {
    let spec = lending::SPEC.split("impl").next().unwrap();
    Folder::with(&[("offers.troth", &format!("{spec}{more}"))])
}

#[track_caller]
fn verdict(folder: &Folder, flags: &str, status: &str, exit: i32) -> Run {
    folder.troth(&format!("verify {RECORD} {flags}")).exits(exit).reports(json!({"proof": {"status": status}}))
}

#[track_caller]
fn is_stale(folder: &Folder, reason: &str) {
    verdict(folder, "", "STALE", 1)
        .reports(json!({"proof": {"reasons": {"any": reason}}}))
        .lacks(json!({"status": "PASS"}))
        .lacks(json!({"basis": "proved"}));
}

/// As someone would who knows how the id is made. It keeps any signature.
fn forge(folder: &Folder, edit: impl FnOnce(&mut Proof)) {
    let mut proof = Record::read(&folder.path().join(RECORD)).unwrap().unwrap().proof;
    let signature = serde_json::to_value(&proof).unwrap()["signature"].take();
    edit(&mut proof);
    let mut forged = json!(Record::new(proof.request, proof.provenance, proof.freshness, proof.checks));
    forged["predicate"]["signature"] = signature;
    folder.write(RECORD, forged.to_string());
}

#[test]
fn a_proof_stays_valid_when_committed_cloned_and_read_from_anywhere() {
    let folder = lending::project();
    folder.commit_as("ada");
    let folder = proved(folder, "--seed 7");
    folder.write("notes.txt", "no proof rests on this");
    folder.commit_as("ada");
    verdict(&folder, "", "VALID", 0).has(json!({"target": "python", "seed": 7}));
    folder.shell("git clone -q . copy; (cd proofs; $TROTH verify offers.json); cd /; $TROTH verify \"$OLDPWD/copy/proofs/offers.json\"");
    folder.shell("mv proofs/offers.json moved.json; $TROTH verify moved.json --root .");
}

#[test]
fn a_proof_is_the_same_from_any_folder() {
    let folder = proved(model_only(""), "");
    folder.write("troth.toml", "");
    folder.shell("$TROTH prove offers.troth --out proofs/a.json; cd proofs; $TROTH prove ../offers.troth --out b.json; cmp a.json b.json");
    folder.shell("cd proofs; $TROTH prove; $TROTH verify");
}

#[test]
fn a_proof_goes_stale_when_anything_under_it_moves() {
    let folder = lending::project();
    folder.write("troth.toml", "[evidence]\ninputs = [\"data\"]\n");
    folder.write("data/rates.csv", "1\n");
    folder.write("uv.lock", "");
    let folder = proved(folder, "--env staging");
    for file in ["offers.troth", "offers.py", "limits.py", "scores.py", "uv.lock", "troth.toml", "data/rates.csv"] {
        let before = folder.read(file);
        folder.append(file, "\n");
        is_stale(&folder, &format!("{file} changed"));
        folder.write(file, before);
    }
    verdict(&folder, "--env staging", "VALID", 0);
    verdict(&folder, "--env production", "STALE", 1);
    folder.write("poetry.lock", "");
    is_stale(&folder, "poetry.lock is new");
    folder.shell("PATH=$(dirname $TROTH):$PATH; rm uv.lock; cd proofs; eval \"$($TROTH verify offers.json | sed -n 's/^ *renew *//p')\"");
    verdict(&folder, "--env staging", "VALID", 0);
    forge(&folder, |proof| {
        assert_eq!(proof.freshness.versions.keys().collect::<Vec<_>>(), ["python", "troth", "z3"]);
        proof.freshness.versions.insert("python".into(), "Python 3.0".into());
    });
    is_stale(&folder, "~python was Python 3.0");
}

#[test]
fn lockfiles_count_up_to_the_top_of_the_repository_and_beside_a_spec_outside_it() {
    let folder = Folder::with(&[("top/app/a.troth", "test \"t\" { assert true }"), ("top/app/troth.toml", "")]);
    folder.shell("touch uv.lock top/go.sum top/app/yarn.lock; git init -q top; cd top/app; $TROTH prove");
    let record = Record::read(&folder.path().join("top/app/.troth/proof.json")).unwrap().unwrap();
    assert_eq!(record.proof.freshness.inputs.keys().collect::<Vec<_>>(), ["../go.sum", "troth.toml", "yarn.lock"]);
    folder.write("far/b.troth", "test \"t\" { assert true }");
    folder.shell("touch far/go.mod; cd top; $TROTH prove ../far/b.troth; grep -q go.mod .troth/proof.json");
}

#[test]
fn a_new_spec_in_a_proved_folder_makes_it_stale() {
    let folder = model_only("");
    folder.troth(&format!("prove --out {RECORD}")).exits(0);
    folder.write("more.troth", "never \"x\"");
    is_stale(&folder, "more.troth is new");
}

#[test]
fn with_a_command_the_whole_tree_counts() {
    let folder = model_only("guarantee \"g\" verify by command \"true\"");
    folder.write(".gitignore", "build\n");
    folder.commit_as("ada");
    let folder = proved(folder, "");
    folder.write("build/output", "ignored");
    folder.shell("$TROTH prove --out another.json; $TROTH approve offers.troth");
    folder.commit_as("ada");
    verdict(&folder, "", "VALID", 0);
    folder.write("anything.txt", "");
    is_stale(&folder, "anything.txt is new");
}

#[test]
fn a_record_with_failures_never_exits_0_however_it_is_edited() {
    let folder = proved(model_only(FALSE_CLAIM), "");
    verdict(&folder, "", "VALID", 1);
    let honest = folder.read(RECORD);
    for (old, new) in
        [("FAIL", "PASS"), ("DRAFT", "COMPLETE"), ("FAIL", "FINE"), ("\"partial\"", "\"extra\": 1, \"partial\"")]
    {
        folder.write(RECORD, honest.replace(old, new));
        verdict(&folder, "", "INVALID", 1);
    }
    type Forgery = fn(&mut Proof);
    let forgeries: [(Forgery, &str); 3] = [
        (
            |proof| {
                proof
                    .checks
                    .iter_mut()
                    .for_each(|check| (check.status, check.basis) = (Status::Pass, Some(Basis::Proved)))
            },
            "~gives FAIL",
        ),
        (|proof| proof.checks.retain(|check| check.status == Status::Pass), "~leaves out guarantee \"false\""),
        (|proof| proof.request.flags.push("--pattern=N-1".into()), "~misstates"),
    ];
    for (forgery, reason) in forgeries {
        folder.write(RECORD, &honest);
        forge(&folder, forgery);
        verdict(&folder, "", "INVALID", 1).reports(json!({"proof": {"reasons": {"any": reason}}}));
    }
}

#[test]
fn only_a_trusted_signature_spares_the_second_run() {
    let folder = model_only("");
    folder.make_keys(&["ada", "eve"]);
    let folder = proved(folder, "--sign keys/ada");
    let reran =
        |run: Run| run.reports(json!({"proof": {"signer": null}})).report["solver"]["queries"].as_u64() > Some(0);
    verdict(&folder, "--allowed-signers signers", "VALID", 0)
        .reports(json!({"proof": {"signer": "ada@example.com"}, "solver": null}));
    assert!(reran(verdict(&folder, "", "VALID", 0)));
    assert!(reran(verdict(&folder, "--allowed-signers signers --rerun", "VALID", 0)));
    folder.troth(&format!("verify {RECORD} --allowed-signers missing")).exits(2);
    forge(&folder, |proof| proof.checks.truncate(1));
    verdict(&folder, "--allowed-signers signers", "INVALID", 1)
        .reports(json!({"proof": {"reasons": {"any": "~signature"}}}));

    let folder = proved(folder, "--sign keys/eve");
    assert!(reran(verdict(&folder, "--allowed-signers signers", "VALID", 0).reports(json!({"notes": ["~not among"]}))));
    folder.append("offers.troth", FALSE_CLAIM);
    folder.write("troth.toml", "[evidence]\nallowed_signers = \"signers\"\n");
    let folder = proved(folder, "--sign keys/ada");
    verdict(&folder, "", "VALID", 1).reports(json!({"proof": {"signer": "ada@example.com"}}));
}

#[test]
fn bad_input_is_an_error_and_loses_nothing() {
    let folder = proved(model_only(""), "");
    let whole = folder.read(RECORD);
    let refused = |arguments: &str, message: &str| {
        folder.troth(arguments).exits(2).reports(json!({"diagnostics": {"any": {"message": message}}}))
    };
    refused(&format!("prove --out {RECORD} --sign no-such-key"), "~cannot sign").has(json!({"status": "PASS"}));
    assert_eq!(folder.read(RECORD), whole);
    refused("prove --out offers.troth", "~not a proof record");
    folder.troth("check").exits(0);
    for (text, message) in [
        (&whole[..whole.len() / 2], "~cut off"),
        (&whole.replace("proof/1", "proof/2"), "~proof/2"),
        ("[]", "~not a proof"),
    ] {
        folder.write("bad.json", text);
        refused("verify bad.json", message);
    }
    refused("verify missing.json", "~cannot read");
    folder.write(RECORD, format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    verdict(&folder, "", "VALID", 0);
}

#[test]
fn code_that_changes_during_the_run_gets_no_record() {
    let folder = model_only("guarantee \"g\" verify by command \"sleep 0.05; echo >> offers.troth\"");
    folder.troth("prove").exits(2).reports(json!({"diagnostics": {"any": {"code": "moving-source"}}}));
}

/// The versions in the sample differ from those installed sooner or later, so it may be stale. It is never invalid.
#[test]
fn stored_samples_are_still_read() {
    let folder = Folder::copy_of(&repository().join("crates/troth/tests/stored"));
    let record = Record::read(&folder.path().join("fee.proof.json")).unwrap().unwrap();
    let signer = troth_evidence::signature::Signed::By("ada@example.com".into());
    assert_eq!(record.signed(Some(&folder.path().join("signers"))).unwrap(), signer);
    assert!(record.proof.freshness.edits(|name| Some(folder.read(name).into())).is_empty());
    folder
        .troth("ledger")
        .exits(0)
        .reports(json!({"ledger": {"entries": {"any": {"event": {"id": record.proof.id}}}}}));
    folder.troth("gate").exits(0).has(json!({"basis": "assumed"}));
}

#[test]
fn a_file_that_is_gone_makes_it_stale() {
    let folder = proved(lending::project(), "");
    folder.shell("rm scores.py");
    is_stale(&folder, "scores.py is gone");
}

#[test]
fn strict_wants_a_record_of_every_check_with_no_gap() {
    for (more, flags, exit) in [("", "", 0), ("", "--pattern N-1", 1), ("never \"unchecked\"", "", 1)] {
        let folder = proved(model_only(more), flags);
        verdict(&folder, "", "VALID", 0);
        verdict(&folder, "--strict", "VALID", exit);
    }
}

#[test]
fn a_check_that_is_invented_repeated_or_promoted_is_invalid() {
    let folder = proved(model_only("test \"t\" { assert true }"), "");
    let honest = folder.read(RECORD);
    type Forgery = fn(&mut Proof);
    let forgeries: [(Forgery, &str); 4] = [
        (|proof| proof.checks[0].id = "invented".into(), "~there is no"),
        (|proof| proof.checks.extend_from_within(..1), "~repeated"),
        (|proof| proof.checks[0].name = "something grander".into(), "~misdescribes"),
        (|proof| proof.checks.iter_mut().for_each(|check| check.basis = Some(Basis::Proved)), "~gives PASS (tested)"),
    ];
    for (forgery, reason) in forgeries {
        folder.write(RECORD, &honest);
        forge(&folder, forgery);
        verdict(&folder, "", "INVALID", 1).reports(json!({"proof": {"reasons": {"any": reason}}}));
    }
}

#[test]
fn neither_verify_nor_the_gate_takes_a_stored_answer() {
    let folder = proved(model_only(""), "");
    folder.troth("prove").reports(json!({"solver": {"queries": 0}}));
    for command in ["verify", "gate"] {
        assert!(folder.troth(command).exits(0).report["solver"]["queries"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_signature_spares_no_record_from_going_stale() {
    let folder = model_only("");
    folder.make_keys(&["ada"]);
    folder.write("troth.toml", "[evidence]\nallowed_signers = \"signers\"\n");
    let folder = proved(folder, "--sign keys/ada");
    folder.write("uv.lock", "");
    is_stale(&folder, "uv.lock is new");
    folder.append("offers.troth", FALSE_CLAIM);
    is_stale(&folder, "offers.troth changed");
}

#[test]
fn a_record_of_the_project_is_not_one_of_a_spec_that_it_left_out() {
    for spec in ["inner/b.troth", ".hidden/b.troth", "ignored.troth"] {
        let folder = model_only("");
        folder.shell("git init -q");
        folder.write("inner/troth.toml", "");
        folder.write(".gitignore", "ignored.troth");
        folder.write(spec, "test \"false\" { assert false }");
        folder.troth(&format!("prove --out {RECORD}")).exits(0);
        verdict(&folder, "offers.troth", "VALID", 0);
        verdict(&folder, spec, "INVALID", 1);
    }
}

#[test]
fn a_tracked_file_counts_though_it_is_ignored() {
    let folder = model_only("guarantee \"g\" verify by command \"sh build/check.sh\"");
    folder.write("build/check.sh", "true");
    folder.commit_as("ada");
    folder.write(".gitignore", "build\n");
    let folder = proved(folder, "");
    folder.write("build/check.sh", "false");
    is_stale(&folder, "build/check.sh changed");
    folder.shell("rm build/check.sh; mkdir -p .troth; touch .troth/kept; git add -f .troth/kept");
    folder.troth("prove").exits(1);
    assert!(!folder.read(".troth/proof.json").contains("kept"));
}

#[test]
fn a_solver_that_dies_neither_makes_a_record_nor_condemns_one() {
    let folder = model_only("guarantee \"g\" (a: Cents, b: Cents) { a < b or b <= a + a }");
    folder.write("troth.toml", "[solver]\npath = \"z3\"\n");
    folder
        .shell(r#"printf '#!/bin/sh\n[ -e dies -a $1 != --version ] && kill -9 $$\nexec z3 "$@"\n' > z3; chmod +x z3"#);
    let folder = proved(folder, "");
    let honest = folder.read(RECORD);
    folder.shell("touch dies; rm -r .troth");
    folder.troth(&format!("verify {RECORD}")).exits(2).reports(json!({"proof": null}));
    folder.troth(&format!("prove offers.troth --out {RECORD}")).exits(2);
    assert_eq!(folder.read(RECORD), honest);
    folder.shell("rm dies");
    verdict(&folder, "", "VALID", 0);
}
