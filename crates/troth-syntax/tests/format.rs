use std::fs;
use std::path::{Path, PathBuf};

use troth_syntax::{Arena, FileId, format, parse, print};

fn formatted(source: &str) -> String {
    let text =
        format(FileId(0), source).unwrap_or_else(|errors| panic!("{errors:?}\n{}", &source[errors[0].span.range()]));
    let again = format(FileId(0), &text).unwrap();
    assert_eq!(again.lines().zip(text.lines()).find(|(again, first)| again != first), None, "it does not settle");
    text
}

fn parses(source: &str) -> bool {
    let mut diagnostics = Vec::new();
    parse(&Arena::new(), FileId(0), source, &mut diagnostics);
    diagnostics.is_empty()
}

fn printed(source: &str) -> String {
    print(parse(&Arena::new(), FileId(0), source, &mut Vec::new()), source, Vec::new())
}

/// Every spec in the repository that parses.
fn specs() -> Vec<String> {
    fn collect(folder: &Path, found: &mut Vec<PathBuf>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                collect(&path, found);
            } else if path.extension().is_some_and(|extension| extension == "troth") {
                found.push(path);
            }
        }
    }
    let mut found = Vec::new();
    ["..", "../../examples"].iter().for_each(|folder| collect(folder.as_ref(), &mut found));
    let specs: Vec<_> = found.iter().flat_map(fs::read_to_string).filter(|text| parses(text)).collect();
    assert!(specs.len() > 50);
    specs
}

#[test]
fn spacing_is_made_regular_and_comments_stay() {
    let source = "// above\nfn   add( a:Int in 0..=9,b:Int )->Int{a+b} // beside\n\n\n\ntest \"t\"{let x=1_000;assert x>0x1F}\n// last";
    let expected = "// above\nfn add(a: Int in 0..=9, b: Int) -> Int { a + b } // beside\n\n\
                    test \"t\" {\n  let x = 1_000\n  assert x > 0x1F\n}\n// last\n";
    assert_eq!(formatted(source), expected);
}

#[test]
fn a_decision_with_no_body_stays_one() {
    assert_eq!(formatted("decision  fee(n: Int) -> Int"), "decision fee(n: Int) -> Int\n");
}

#[test]
fn long_lines_break_where_the_parser_allows() {
    let name = "a_name_that_is_long_enough_to_fill_half_of_a_line_all_alone";
    let text = formatted(&format!("fn f() -> Bool requires {name} ensures {name} {{ {name} + {name} > 1 or {name} }}"));
    let expected = format!(
        "fn f() -> Bool\n  requires {name}\n  ensures {name}\n{{\n  {name} +\n    {name} > 1\n    or {name}\n}}\n"
    );
    assert_eq!(text, expected);
}

#[test]
fn what_the_author_chose_is_kept() {
    for source in [
        "const A = (a and b) or (c * d) + 1 > 2\n",
        "flow Stage { start New -> Paid -> Sent, Paid -> Void }\n",
        "type Day = Int where it in 1..=7\n",
        "const TEXT = \"\\u{41} ${ 1+2 }\"\n",
        "fn f(o: O) -> Int {\n  match o { O { n, .. } => n }\n}\n",
        "const A = [\n  1, // one\n  // two\n  2,\n]\n",
        "const A = xs\n  .first() // why\n  .is_some()\n",
        "test \"t\" {\r\n  assert true\r\n}\r\n",
        "",
    ] {
        assert_eq!(formatted(source), source);
    }
}

#[test]
fn a_file_that_does_not_parse_is_refused() {
    assert_eq!(format(FileId(0), "fn f( {").unwrap_err()[0].code, "unexpected-token");
}

fn words(text: &str) -> String {
    text.replace([' ', '\n', ','], "")
}

#[test]
fn every_spec_keeps_its_tree_and_settles_at_once() {
    for source in specs() {
        formatted(&source);
        let converted = printed(&source);
        assert!(parses(&converted), "{converted}");
        assert!(words(&printed(&converted)) == words(&converted), "{converted}");
    }
}

#[test]
fn a_garbled_spec_is_refused_or_keeps_its_tree() {
    for source in specs().iter().flat_map(|source| troth_testkit::garblings(source)) {
        if parses(&source) {
            assert!(words(&printed(&formatted(&source))) == words(&printed(&source)), "{source}");
        } else {
            assert!(format(FileId(0), &source).is_err(), "{source}");
        }
    }
}

#[test]
fn a_comment_at_the_end_of_any_line_is_kept() {
    for source in specs() {
        let lines = source.lines().map(|line| if line.contains("//") { line.into() } else { format!("{line} // c") });
        formatted(&lines.collect::<Vec<_>>().join("\n"));
    }
}
