use std::fs;

use serde_json::json;
use troth_evidence::record::{Freshness, Outcome, Provenance, Record, Request, Standing};
use troth_evidence::signature::Signed;
use troth_evidence::{Diagnostic, Status, digest};

use crate::{key, row};

fn record(partial: bool, spec: &str, statuses: &[Status]) -> Record {
    let specs = [("a.troth".into(), digest::of_bytes(spec.as_bytes()))].into();
    let checks = statuses.iter().map(|&status| Outcome::of(&row("a", status), "a.troth".into())).collect();
    let freshness = Freshness { specs, ..Freshness::default() };
    Record::new(Request { partial, ..Request::default() }, Provenance::default(), freshness, checks)
}

fn passing() -> Record {
    record(false, "spec", &[Status::Pass])
}

fn read(text: &str) -> Result<Result<Record, String>, Diagnostic> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Record::read(file.path())
}

#[test]
fn a_record_is_complete_only_if_nothing_is_left_out_and_all_passes() {
    use Status::*;
    assert_eq!(record(false, "", &[Pass, NotApplicable]).proof.status.name(), "COMPLETE");
    assert_eq!(record(true, "", &[Pass]).proof.status.name(), "DRAFT");
    for statuses in [&[][..], &[NotApplicable], &[Pass, Unverified], &[Fail, Pass]] {
        assert_eq!(record(false, "", statuses).proof.status, Standing::Draft);
    }
}

#[test]
fn the_id_follows_the_specs_and_the_results_and_the_intent_only_the_specs() {
    let [first, failing, other] =
        [passing(), record(false, "spec", &[Status::Fail]), record(false, "other", &[Status::Pass])].map(|it| it.proof);
    assert!(first.id != failing.id && first.id != other.id && first.id.len() == "proof-".len() + 12);
    assert!(first.intent == failing.intent && first.intent != other.intent);
}

#[test]
fn an_outcome_gives_its_row_back() {
    let outcome = json!({
        "id": "a", "kind": "never", "name": "b", "file": "a.troth", "line": 2, "target": "go", "origin": "bound",
        "status": "PASS", "basis": "tested", "verification": [{"kind": "body", "status": "PASS"}],
    });
    let row = serde_json::from_value::<Outcome>(outcome.clone()).unwrap().row();
    assert_eq!(json!(Outcome::of(&row, row.file.clone())), outcome);
}

#[test]
fn an_edit_shows_and_a_change_of_layout_does_not() {
    let failing = record(false, "spec", &[Status::Fail]);
    let text = format!("{:#}", json!(failing));
    assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), Ok(Ok(failing)));
    let twice = r#""status": "FAIL", "status": "FAIL""#;
    for (old, new) in [("FAIL", "PASS"), ("DRAFT", "COMPLETE"), ("\"line\"", "\"x\""), (r#""status": "FAIL""#, twice)] {
        assert!(read(&text.replace(old, new)).unwrap().unwrap_err().starts_with("it was edited"), "{new}");
    }
}

#[test]
fn what_is_no_record_for_this_version_is_told_apart() {
    let text = json!(passing()).to_string();
    let newer = text.replace("proof/1", "proof/2");
    assert_eq!(read(&newer).unwrap_err().code, "newer-format");
    assert_eq!(read("{}").unwrap_err().message, "it is not a proof record");
    assert!(read(&text[..50]).unwrap_err().message.starts_with("it is cut off"));
    let is_in = [&text, &newer, r#"{"predicateType": "other"}"#, "text"].map(|text| Record::is_in(text.as_bytes()));
    assert_eq!(is_in, [true, true, false, false]);
}

#[test]
fn a_record_replaces_only_a_record_or_an_empty_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for record in [passing(), record(true, "", &[])] {
        record.write(file.path()).unwrap();
        assert_eq!(Record::read(file.path()), Ok(Ok(record)));
    }
    fs::write(&file, "notes").unwrap();
    assert_eq!(passing().write(file.path()).unwrap_err().code, "unwritable-file");
    assert_eq!(fs::read_to_string(&file).unwrap(), "notes");
}

#[test]
fn a_signature_names_only_an_allowed_signer_of_these_contents() {
    let folder = tempfile::tempdir().unwrap();
    let [(own, allowed), (_, others)] = ["own", "other"].map(|name| key(folder.path(), name));
    let mut record = passing();
    assert_eq!(record.signed(Some(&allowed)), Ok(Signed::No));
    record.sign(&own).unwrap();
    assert_eq!(read(&json!(record).to_string()), Ok(Ok(record.clone())));
    assert_eq!(record.signed(Some(&allowed)), Ok(Signed::By("own".into())));
    assert_eq!([record.signed(Some(&others)), record.signed(None)], [Ok(Signed::ByStranger), Ok(Signed::ByStranger)]);
    record.proof.provenance.root = "..".into();
    assert_eq!(record.signed(Some(&allowed)), Ok(Signed::Broken));
}

#[test]
fn the_digest_of_a_text_is_that_of_its_plain_line_ends() {
    assert_eq!(digest::of_text("a\r\n"), digest::of_bytes(b"a\n"));
}
