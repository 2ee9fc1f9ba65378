use serde_json::{Value as Json, json};
use troth_evidence::record::Freshness;

fn freshness(changes: Json) -> Freshness {
    let mut all = json!({
        "specs": {"a.troth": "1"}, "code": {"a.py": "1"}, "inputs": {"uv.lock": "1"}, "tree": {"run.sh": "1"},
        "versions": {"z3": "4"}, "approvals": {"the review": "1"}, "environment": "staging",
    });
    all.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    serde_json::from_value(all).unwrap()
}

#[test]
fn an_edit_to_any_recorded_file_is_named() {
    let files = |name: &str| json!({name: troth_evidence::digest::of_bytes(b"a\n")});
    let then = freshness(json!({"specs": files("a"), "code": files("b"), "inputs": files("c"), "tree": files("d")}));
    assert_eq!(then.edits(|_| Some("a\n".into())), [""; 0]);
    for file in ["a", "b", "c", "d"] {
        let edits = |now: Option<&str>| then.edits(|name| if name == file { now } else { Some("a\n") }.map(Vec::from));
        assert_eq!([edits(Some("b\n")), edits(None)], [[format!("{file} changed")], [format!("{file} is gone")]]);
        assert!(edits(Some("a\r\n"))[0].contains("line ends alone"));
    }
}

#[test]
fn all_else_that_moved_is_named() {
    for (now, drift) in [
        (json!({}), None),
        (json!({"environment": null}), None),
        (json!({"environment": "live"}), Some("the environment was `staging`, and is now `live`")),
        (json!({"code": {"a.py": "1", "b.py": "1"}}), Some("b.py is new")),
        (json!({"versions": {"z3": "5"}}), Some("z3 was 4, and is now 5")),
        (json!({"versions": {}}), Some("z3 was 4, and is now not found")),
        (json!({"versions": {"z3": "4", "go": "1"}}), Some("go was not used, and is now 1")),
        (json!({"approvals": {}}), Some("the review changed")),
    ] {
        assert_eq!(freshness(json!({})).drift(&freshness(now)), Vec::from_iter(drift));
    }
}
