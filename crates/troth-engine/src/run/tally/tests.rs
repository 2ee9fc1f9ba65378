use troth_evidence::Status::*;

use super::*;

/// So many cases, each of which asserted something and called real code.
fn held(held: u64) -> Tally {
    Tally { held, asserted: held, called: held, ..Tally::default() }
}

fn rule() -> (Sources, Span) {
    let mut sources = Sources::default();
    let file = sources.add(None, "rule".into());
    (sources, Span { file, start: 0, end: 1 })
}

fn row(tally: Tally, kind: Kind, origin: Origin, is_whole: bool) -> Row {
    let mut row = Row { kind, origin, ..Row::default() };
    tally.conclude(&mut row, is_whole, &rule().0);
    row
}

fn sampled(tally: Tally) -> Row {
    row(tally, Kind::Property, Origin::Bound, false)
}

fn words(row: Row) -> String {
    row.message.into_iter().chain(row.notes).collect()
}

#[test]
fn only_a_whole_domain_on_the_model_is_a_proof() {
    let basis = |kind, origin, is_whole| row(held(1), kind, origin, is_whole).basis.unwrap();
    assert_eq!(basis(Kind::Property, Origin::Model, true), Basis::Proved);
    assert_eq!(basis(Kind::Property, Origin::Model, false), Basis::Tested);
    assert_eq!(basis(Kind::Property, Origin::Bound, true), Basis::Tested);
    assert_eq!(basis(Kind::Test, Origin::Model, true), Basis::Tested);
}

#[test]
fn one_case_in_a_hundred_must_count() {
    for (lost, status) in [(198, Pass), (199, Inconclusive)] {
        let tally = || Tally { model_faults: 50, out_of_range: 40, rejected: lost - 90, ..held(2) };
        assert_eq!(sampled(tally()).status, status);
        // What a refinement keeps out of a whole domain was never an input.
        assert_eq!(row(tally(), Kind::Property, Origin::Bound, true).status, Pass);
    }
    assert_eq!(row(Tally { model_faults: 100, ..held(1) }, Kind::Property, Origin::Bound, true).status, Inconclusive);
    assert_eq!(words(sampled(held(0))), "no input meets its refinements");
    let (faults, rejections) = ("the model faults on 3 of ", "rejected 5 of 8 cases");
    assert!(!words(sampled(Tally { model_faults: 3, ..held(0) })).contains("rejected"));
    let both = words(sampled(Tally { model_faults: 3, rejected: 5, ..held(0) }));
    assert!(both.contains(faults) && both.contains(rejections), "{both}");
}

#[test]
fn a_run_that_showed_nothing_does_not_pass() {
    let status = |tally, kind, origin| row(tally, kind, origin, true).status;
    let silent = [Kind::Property, Kind::Contract, Kind::Fuzz]
        .map(|kind| status(Tally { asserted: 0, ..held(1) }, kind, Origin::Model));
    assert_eq!(silent, [Inconclusive, Pass, Pass]);
    let uncalled =
        [Origin::Bound, Origin::Model].map(|origin| status(Tally { called: 0, ..held(1) }, Kind::Test, origin));
    assert_eq!(uncalled, [NotApplicable, Pass]);
    let items = |met, kind| status(Tally { item_rules: [(rule().1, met)].into(), ..held(1) }, kind, Origin::Model);
    assert_eq!(
        [items(false, Kind::Property), items(true, Kind::Property), items(false, Kind::Test)],
        [Inconclusive, Pass, Pass]
    );
    assert_eq!(sampled(Tally { obstacle: Some("why".into()), ..held(1) }).status, Inconclusive);
}

#[test]
fn a_weak_pass_says_so() {
    let refusing = |has_accepted| Tally { has_refused: true, has_accepted, ..held(1) };
    for (tally, kind, note) in [
        (held(1), Kind::Property, ""),
        (held(1), Kind::Structural, ""),
        (Tally { snapped: 1, ..held(1) }, Kind::Test, "only `within`"),
        (Tally { borrowed: 1, ..held(1) }, Kind::Test, "came from the model"),
        (Tally { borrowed: 1, ..held(1) }, Kind::Conformance, "came from the model"),
        (Tally { borrowed: 1, ..held(1) }, Kind::Structural, ""),
        (Tally { asserted: 2, ..held(21) }, Kind::Property, "only 2 of 21"),
        (Tally { asserted: 2, ..held(20) }, Kind::Property, ""),
        (Tally { asserted: 2, ..held(21) }, Kind::Contract, ""),
        (Tally { asserted: 0, ..held(21) }, Kind::Fuzz, ""),
        (refusing(false), Kind::Structural, "refused every input"),
        (refusing(true), Kind::Structural, ""),
        (refusing(false), Kind::Test, ""),
        (Tally { model_faults: 2, out_of_range: 3, rejected: 4, ..held(5) }, Kind::Property, "faults on 2 of 14"),
    ] {
        let said = words(row(tally, kind, Origin::Bound, false));
        assert!(said.contains(note) && said.is_empty() == note.is_empty(), "{note}: {said}");
    }
}

#[test]
fn two_tallies_add_up() {
    let tally = |is_first: bool| {
        let mut tally = Tally {
            rejected: 3,
            model_faults: 3,
            snapped: 3,
            borrowed: 3,
            has_refused: true,
            has_accepted: true,
            ..held(3)
        };
        for _ in 0..3 {
            tally.note_out_of_range(if is_first { "b" } else { "a" }.into());
            tally.note_item_rule(rule().1, true);
            tally.note_moves(2, [2, 1]);
            tally.note_size(&[troth_library::Text::from("abc").into()]);
        }
        Tally { obstacle: tally.range_reason.clone(), ..tally }
    };
    let mut sum = tally(true);
    sum.merge(tally(false));
    sum.merge(Tally { item_rules: [(rule().1, false)].into(), ..Tally::default() });
    let counts = [
        sum.held,
        sum.asserted,
        sum.called,
        sum.rejected,
        sum.model_faults,
        sum.out_of_range,
        sum.snapped,
        sum.borrowed,
    ];
    assert_eq!((counts, sum.sampled, &sum.moves[..]), ([6; 8], 6, &[[0, 0], [0, 0], [12, 6]][..]));
    assert!(sum.has_refused && sum.has_accepted && sum.item_rules[&rule().1]);
    assert!([&sum.range_reason, &sum.obstacle].iter().all(|least| least.as_deref() == Some("a")));
    assert_eq!([sampled(sum).mean_size, sampled(held(1)).mean_size], [Some(3.0), None]);
}
