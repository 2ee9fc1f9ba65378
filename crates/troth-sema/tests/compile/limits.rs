//! Specs that are absurd in size or shape get an answer, and soon.

use crate::support::compile_texts;

fn codes(text: &str) -> Vec<&'static str> {
    let mut codes: Vec<_> = compile_texts(&[("spec.troth", text)]).diagnostics.iter().map(|found| found.code).collect();
    codes.dedup();
    codes
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn the_longest_chains_that_parse_also_check() {
    for chain in [
        format!("1{} + 0.5", " + 1".repeat(9900)),
        format!("[1]{}", ".map(|n| n + 1)".repeat(9900)),
        format!("{}{{ 2 }}", "if false { 1 } else ".repeat(9900)),
        format!("{}true", "true implies ".repeat(9900)),
        format!("{}1{}", "max(1, ".repeat(250), ")".repeat(250)),
    ] {
        assert_eq!(codes(&format!("const X = {chain}")), [""; 0]);
    }
}

#[test]
fn a_mistake_within_nested_closures_is_not_retried_without_end() {
    let folds = format!("{}oops{}", "[1].fold(0, |a, b| ".repeat(100), ")".repeat(100));
    assert_eq!(codes(&format!("const X = {folds}")), ["unknown-name"]);
}

#[test]
fn types_that_grow_without_end_are_refused() {
    let doubling = lines(60, |index| format!("type T{} = (T{index}, T{index})", index + 1));
    let pairs = lines(60, |_| "let a = (a, a)".into());
    for spec in [
        format!("type T0 = Int\n{doubling}"),
        format!("fn f() {{ let a = []\n{pairs} }}"),
        "fn f[T](x: T) { f([x]); f(Some(x)) }\nfn main() { f(1) }".into(),
        "enum Nest[T] { End, More(Nest[List[T]], Nest[Set[T]]) }\nfn f(n: Nest[Int]) {}".into(),
    ] {
        assert_eq!(codes(&spec), ["type-too-large"]);
    }
}

#[test]
fn long_chains_of_definitions() {
    let backward = lines(5000, |index| format!("const C{} = C{index}", index + 1));
    assert_eq!(codes(&format!("const C0 = 0\n{backward}")), [""; 0]);
    let forward = lines(5000, |index| format!("const C{index} = C{}", index + 1));
    assert_eq!(codes(&format!("{forward}const C5000 = 0")), ["too-deep"]);
}

#[test]
fn a_wide_match_is_ordinary() {
    let arms = lines(2000, |index| format!("{index} => true"));
    assert_eq!(codes(&format!("fn f(n: Int) -> Bool {{ match n {{ {arms} _ => false }} }}")), [""; 0]);
    let flags = |at: usize| (0..40).map(|index| if index == at { "true" } else { "_" }).collect::<Vec<_>>().join(", ");
    let (arms, ty) = (lines(40, |index| format!("({}) => 1", flags(index))), ["Bool"; 40].join(", "));
    assert_eq!(codes(&format!("fn f(t: ({ty})) -> Int {{ match t {{ {arms} _ => 0 }} }}")), [""; 0]);
}

#[test]
fn a_long_chain_of_fixtures_is_refused() {
    let chain = |count| lines(count, |index| format!("fixture f{} using f{index} {{ let x = x + 1 }}", index + 1));
    assert_eq!(codes(&format!("fixture f0 {{ let x = 0 }}\n{}", chain(99))), [""; 0]);
    assert_eq!(codes(&format!("fixture f0 {{ let x = 0 }}\n{}", chain(100))), ["too-deep"]);
}

#[test]
fn errors_past_the_first_hundred_are_counted() {
    let found = compile_texts(&[("spec.troth", &lines(250, |index| format!("const C{index} = oops")))]).diagnostics;
    assert_eq!((found.len(), found[100].message.as_str()), (101, "not shown: 150 more errors, from here on"));
}

#[test]
fn actions_share_the_types_of_their_steps() {
    let actions = lines(100, |index| format!("action a{index}(id: Int) updates Rows {{ Rows.update(Row {{ id }}) }}"));
    let spec = format!("type Row {{ id: Int }}\nstore Rows: Row by id\n{actions}");
    assert!(compile_texts(&[("spec.troth", &spec)]).program.unwrap().types.len() < 200);
}
