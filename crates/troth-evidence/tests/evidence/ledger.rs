use std::fs;
use std::path::{Path, PathBuf};

use tempfile::{TempDir, tempdir};
use troth_evidence::ledger::{Entry, Event, FOLDER, Ledger};

use crate::{key, shell};

fn append(root: &Path, spec: &str, key: Option<&Path>) -> PathBuf {
    let event = Event::Approval { spec: spec.into(), review: None, files: [].into() };
    let id = Ledger::read(root).unwrap().append(None, event, key).unwrap();
    root.join(FOLDER).join(format!("{id}.json"))
}

fn three() -> (TempDir, [PathBuf; 3]) {
    let root = tempdir().unwrap();
    let files = ["first", "second", "third"].map(|spec| append(root.path(), spec, None));
    (root, files)
}

#[track_caller]
fn is_damaged(root: &TempDir, words: &str) {
    let ledger = Ledger::audit(root.path()).unwrap();
    assert!(matches!(&ledger.damage[..], [only] if only.contains(words)), "{:?}", ledger.damage);
    assert_eq!(ledger.whole().err().unwrap().code, "damaged-ledger");
}

#[test]
fn each_entry_follows_the_last() {
    let (root, _) = three();
    fs::write(root.path().join(FOLDER).join("README.md"), "notes").unwrap();
    let ledger = Ledger::audit(root.path()).unwrap().whole().unwrap();
    let [(first, a), (second, b), (_, c)] = ledger.entries()[..] else { panic!("there are three") };
    assert_eq!(ledger.approvals("second").iter().map(|(id, _)| *id).collect::<Vec<_>>(), [second]);
    assert!(a.parents.is_empty() && b.parents == [first] && c.parents == [second] && !ledger.knows_history);
}

#[test]
fn an_edited_cut_or_removed_entry_is_damage() {
    let (root, [first, ..]) = three();
    let text = fs::read_to_string(&first).unwrap();
    fs::write(&first, text.replace("first", "other")).unwrap();
    is_damaged(&root, "was edited");
    fs::write(&first, &text[..20]).unwrap();
    is_damaged(&root, "is not a whole entry");
    fs::remove_file(&first).unwrap();
    is_damaged(&root, &format!("{FOLDER}/{} was removed", first.file_name().unwrap().display()));
}

#[test]
fn git_shows_the_loss_of_the_newest_entry() {
    let (root, [first, _, newest]) = three();
    shell(root.path(), "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm ledger");
    assert!(Ledger::audit(root.path()).unwrap().whole().unwrap().knows_history);
    for file in [newest, first] {
        let text = fs::read(&file).unwrap();
        fs::remove_file(&file).unwrap();
        is_damaged(&root, "was removed");
        fs::write(&file, text).unwrap();
    }
}

#[test]
fn a_signed_entry_that_was_edited_and_renamed_is_damage() {
    let root = tempdir().unwrap();
    let file = append(root.path(), "first", Some(&key(root.path(), "own").0));
    Ledger::audit(root.path()).unwrap().whole().unwrap();
    let forged = fs::read_to_string(&file).unwrap().replace("first", "other");
    let id = serde_json::from_str::<Entry>(&forged).unwrap().id();
    fs::write(file.with_file_name(format!("{id}.json")), forged).unwrap();
    is_damaged(&root, "does not match its signature");
}

#[test]
fn a_ledger_that_cannot_be_read_is_not_an_empty_one() {
    let (root, [first, ..]) = three();
    fs::write(&first, r#"{"format": "troth-ledger/2"}"#).unwrap();
    assert_eq!(Ledger::read(root.path()).err().unwrap().code, "newer-format");
    shell(root.path(), &format!("rm -r {FOLDER}; touch {FOLDER}"));
    assert_eq!(Ledger::read(root.path()).err().unwrap().code, "unreadable-file");
}
