//! One table of binding rules, held against the same fixture in every language.

use std::fs;

use troth_targets::{Language, Loaded};

use crate::support::{Project, assert_replies, call};

const ORDER: &str = r#"["o-1", 1, [["0.1", 3], ["12.25", 2]]]"#;
const ID: &str = r#""123e4567-e89b-12d3-a456-426614174000""#;

/// A function, its signature, arguments, and the reply.
const RULES: &[(&str, &str, &str, &str)] = &[
    ("add", "a: int, b: int -> int", "2, -5", "-3"),
    ("awaited", "n: int -> int", "20", "21"),
    ("negate", "flag: bool -> bool", "true", "false"),
    ("shout", "text: string -> string", r#""é\"\\\n😀\u0000\u2028""#, "\"é\\\"\\\\\\n😀\\u0000\u{2028}!\""),
    ("halve", "x: float -> float", "0.5", "0.25"),
    ("halve", "x: float -> float", "3", "1.5"),
    ("halve", "x: float -> float", r#""NaN""#, r#""NaN""#),
    ("halve", "x: float -> float", r#""-Infinity""#, r#""-Infinity""#),
    ("halve", "x: decimal -> decimal", r#""0.1""#, r#""0.05""#),
    ("total", "order: Order -> decimal", ORDER, r#""23.8*""#),
    ("flip", "standing: Standing -> Standing", "0", "1"),
    ("flip", "standing: Standing -> Standing", "1", "0"),
    ("upgrade", "tier: Tier -> Tier", "0", "1"),
    ("nickname_of", "person: Person -> option(string)", r#"["Ada", null]"#, "null"),
    ("nickname_of", "person: Person -> option(string)", r#"["Ada", "A"]"#, r#""A""#),
    (
        "later",
        "at: instant, by: duration -> instant",
        r#""2027-01-31T23:59:59.5Z", 1250000"#,
        r#""2027-02-01T00:00:00.75*Z""#,
    ),
    ("next_day", "day: date -> date", r#""2028-02-28""#, r#""2028-02-29""#),
    ("same_id", "id: uuid -> uuid", ID, ID),
    ("backwards", "data: bytes -> bytes", "[0, 128, 255]", "[255,128,0]"),
    ("sorted_in_place", "items: list(int) -> list(int)", "[3, 1, 2]", "[1,2,3]"),
    ("sorted_in_place", "items: list(int) -> list(int)", "[]", "[]"),
    ("doubled", "counts: map(string, int) -> map(string, int)", r#"[["a", 2]]"#, r#"[["a",4]]"#),
    ("without_zero", "items: set(int) -> set(int)", "[0, 7]", "[7]"),
    ("swap", "pair: tuple(int, string) -> tuple(string, int)", r#"[1, "a"]"#, r#"["a",1]"#),
    ("wrap", "tree: Tree -> Tree", "[1, [[2, []]]]", "[0,[[1,[[2,[]]]]]]"),
    ("grow", "figure: Figure -> Figure", "[0]", "[1,1]"),
    ("grow", "figure: Figure -> Figure", "[1, 4]", "[2,4,8]"),
    ("grow", "figure: Figure -> Figure", "[2, 4, 8]", "[0]"),
    ("noisy", "n: int -> int", "7", "7"),
    ("noisy", "n: int -> unit", "7", "null"),
    // Only the spec's fields are read, and all of them must be there.
    ("summarise", "n: int -> Summary", "3", "[3]"),
    ("summarise", "n: int -> Wider", "3", "unfit: *page_count*"),
    ("negate", "flag: bool -> int", "true", "unfit: *"),
    ("nickname_of", "person: Person -> string", r#"["Ada", null]"#, "unfit: *"),
    // Text is a variant's spelling exactly, or its name in any case.
    ("nickname_of", "person: Person -> Grade", r#"["Ada", "A-"]"#, "1"),
    ("nickname_of", "person: Person -> Grade", r#"["Ada", "LARGE"]"#, "2"),
    ("nickname_of", "person: Person -> Grade", r#"["Ada", "Mb"]"#, "unfit: *"),
    ("nickname_of", "person: Person -> Grade", r#"["Ada", "B-"]"#, "unfit: *"),
    ("nickname_of", "person: Person -> Standing", r#"["Ada", "past-due"]"#, "1"),
    // A refusal in a form that Troth does not know is no `Ok(())`.
    ("negate", "flag: bool -> unit?", "false", "null"),
    ("negate", "flag: bool -> unit?", "true", "unfit: *"),
    ("verdict", "-> unit?", "", "unfit: *"),
    ("verdict", "-> unit", "", "null"),
    // Nothing is truncated, and nothing without a counterpart is sent.
    ("halve", "x: int -> float", "9007199254740993", "out of range: *9007199254740993*"),
    ("halve", "x: decimal -> float", r#""0.12345678901234567890123""#, "out of range: *"),
    ("add", "a: option(int), b: int -> int", "null, 1", "out of range: *"),
    ("nickname_of", "person: Stranger -> option(string)", r#"["Ada", null, 9]"#, "blocked: *shoe_size*"),
    ("upgrade", "tier: Metal -> Tier", "0", "blocked: *Platinum*"),
    ("add", "a: int -> int", "1", "blocked: *"),
    ("add", "a: string, b: int -> int", r#""1", 1"#, "blocked: *"),
    ("absent", "-> int", "", "blocked: *bsent*"),
    ("book", "seats: int -> int", "13", "failed: *unlucky*ules.*"),
];

struct Fixture {
    language: Language,
    file: &'static str,
    /// What comes before a name in a reference.
    owner: &'static str,
    refusal: &'static str,
    /// A file that `file` imports, with the constant 41 in it.
    imported: &'static str,
}

impl Fixture {
    fn project(&self) -> Project {
        Project::from_fixture(self.language, self.language.name())
    }

    fn reference(&self, name: &str) -> String {
        let (class, name) = name.split_at(name.find('.').map_or(0, |dot| dot + 1));
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        let pascal: String = name.split('_').map(capitalised).collect();
        let name = match self.language {
            Language::TypeScript | Language::Java => name[..1].to_owned() + &pascal[1..],
            Language::CSharp | Language::Go => pascal,
            Language::Python | Language::Command | Language::Http => name.to_owned(),
        };
        format!("{}:{}{class}{name}", self.file, self.owner)
    }

    fn values_cross_as_declared(&self) {
        let mut project = self.project();
        let spelt = |arguments: &str| match self.language {
            Language::TypeScript => arguments.replace("9007199254740993", r#""9007199254740993""#),
            _ => arguments.to_owned(),
        };
        let owned: Vec<_> =
            RULES.iter().map(|(name, _, arguments, _)| (self.reference(name), spelt(arguments))).collect();
        let rows =
            RULES.iter().zip(&owned).map(|(rule, (reference, arguments))| (&**reference, rule.1, &**arguments, rule.3));
        project.check(&rows.collect::<Vec<_>>());
    }

    fn cases_are_isolated_and_trouble_is_traced(&self) {
        let mut project = self.project();
        project.settings.call_seconds = 3.0;
        project.settings.setup = Some(self.reference("set_up"));
        project.settings.reset = Some(self.reference("reset"));
        project.bind(&self.reference("Counter.bump"), "-> int");
        project.bind(&self.reference("Counter.bump"), "-> int").receiver = Some(self.reference("counter_from_ten"));
        project.bind(&self.reference("visit"), "-> int");
        project.bind(&self.reference("book"), "seats: int -> int").raises = vec!["Other".into(), self.refusal.into()];
        project.bind(&self.reference("unruly"), "n: int -> int");
        let checked = project.bind(&self.reference("checked"), "n: int -> int");
        (checked.fallible, checked.raises) = (true, vec!["TooFew".into()]);
        let worker = &mut project.target().connect();

        assert_replies(&call(worker, 5, &["4", "0"], true), &["4", "refused: Some(0) *"]);
        assert_eq!(worker.status(0), Ok(Loaded { has_receiver: true }));
        assert_eq!(worker.status(2), Ok(Loaded { has_receiver: false }));
        assert_replies(&call(worker, 0, &["", ""], true), &["1", "1"]);
        assert_replies(&call(worker, 0, &["", ""], false), &["2", "3"]);
        assert_replies(&call(worker, 1, &["", ""], true), &["11", "11"]);
        assert_replies(&call(worker, 2, &["", ""], true), &["101", "101"]);
        assert_replies(&call(worker, 2, &[""], false), &["102"]);
        assert_replies(&call(worker, 1, &[""], false), &["11"]);
        assert_replies(&call(worker, 3, &["0", "13", "2"], true), &["refused: Some(1) *no seats*", "failed: *", "2"]);
        assert_replies(&call(worker, 4, &["1", "17", "2"], true), &["1", "exited: *3*farewell*"]);
        assert_replies(&call(worker, 4, &["1", "41", "2"], true), &["1", "hung"]);
        assert_replies(&call(worker, 4, &["5"], true), &["5"]);
    }

    fn edits_are_seen_and_nothing_else_rebuilds(&self) {
        let mut project = self.project();
        project.bind(&self.reference("limit"), "-> int");
        let limit = || call(&mut project.target().connect(), 0, &[""], true);
        let builds = || {
            let homes = fs::read_dir(project.root.join(".troth/targets")).unwrap();
            let facts = homes.map(|home| home.unwrap().path().join("facts.json").metadata().unwrap());
            facts.map(|facts| facts.modified().unwrap()).max()
        };
        assert_replies(&limit(), &["41"]);
        let first = builds();
        assert_replies(&limit(), &["41"]);
        assert_eq!(builds(), first);

        let imported = project.root.join(self.imported);
        let files = project.target().files();
        assert!(files.contains(&imported) && files.contains(&project.root.join(self.file)), "{files:?}");
        let text = fs::read_to_string(&imported).unwrap();
        // The Java compiler itself refuses a byte order mark.
        let mark = if self.language == Language::Java { "" } else { "\u{feff}" };
        fs::write(&imported, format!("{mark}{}", text.replace("41", "42").replace('\n', "\r\n"))).unwrap();
        assert_replies(&limit(), &["42"]);
        fs::write(&imported, text.replace("41", "41 (")).unwrap();
        assert_replies(&limit(), &["blocked: *imits.*"]);
        assert!(project.target().version().is_some_and(|version| version.contains('.')));
    }

    fn the_sandbox_holds(&self) {
        let mut project = self.project();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port().to_string();
        let (save, dial) = (self.reference("save"), self.reference("dial"));
        let rows = |saved, dialled| {
            [(&*save, "path: string -> unit", r#""out.txt""#, saved), (&*dial, "port: int -> unit", &*port, dialled)]
        };
        project.check(&rows("*`write` under [targets.*.sandbox]*", "*`network = true` under [targets.*.sandbox]*"));
        assert!(!project.root.join("out.txt").exists());
        project.settings.sandbox.write.push(".".into());
        project.settings.sandbox.network = true;
        project.check(&rows("null", "null"));
        assert!(project.root.join("out.txt").exists());
    }
}

macro_rules! hold_to_the_rules {
    ($($module:ident: $language:ident, $file:literal, $owner:literal, $refusal:literal, $imported:literal;)+) => {$(
        mod $module {
            use super::*;

            const FIXTURE: Fixture =
                Fixture { language: Language::$language, file: $file, owner: $owner, refusal: $refusal, imported: $imported };

            #[test]
            fn values_cross_as_declared() {
                FIXTURE.values_cross_as_declared();
            }

            #[test]
            fn cases_are_isolated_and_trouble_is_traced() {
                FIXTURE.cases_are_isolated_and_trouble_is_traced();
            }

            #[test]
            fn edits_are_seen_and_nothing_else_rebuilds() {
                FIXTURE.edits_are_seen_and_nothing_else_rebuilds();
            }

            #[test]
            #[cfg_attr(not(target_os = "linux"), ignore = "only Linux has a sandbox")]
            fn the_sandbox_holds() {
                FIXTURE.the_sandbox_holds();
            }
        }
    )+};
}

hold_to_the_rules! {
    python: Python, "rules.py", "", "ValueError", "limits.py";
    typescript: TypeScript, "rules.ts", "", "RangeError", "limits.ts";
    java: Java, "shop/Rules.java", "Rules.", "IllegalArgumentException", "shop/limits/Limits.java";
    go: Go, "rules.go", "", "ErrNoSeats", "limits/limits.go";
    csharp: CSharp, "Rules.cs", "Rules.", "ArgumentException", "Limits.cs";
}
