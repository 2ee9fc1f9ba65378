//! A small project with real code, for the tests of proofs.

use crate::support::Folder;

pub const SPEC: &str = r#"type Cents = Int in 0..=10_000_000_000

decision offer(income: Cents, debt: Cents, score: Int in 300..=850) -> Int {
  rule poor when score < 600 => 0
  rule stretched when debt * 100 > income * 37 => 1
  default => 2
}

never "a poor score gets an offer" (income: Cents, debt: Cents, score: Int in 300..=599) id "N-1" {
  offer(income, debt, score) > 0
}

impl offer { python "offers.py:offer" }
"#;

const CODE: &str = "from limits import SHARE

def offer(income, debt, score):
    from scores import LEAST
    if score < LEAST:
        return 0
    return 1 if debt * 100 > income * SHARE else 2
";

pub fn project() -> Folder {
    Folder::with(&[
        ("offers.troth", SPEC),
        ("offers.py", CODE),
        ("limits.py", "SHARE = 37\n"),
        ("scores.py", "LEAST = 600\n"),
    ])
}

impl Folder {
    /// Commits everything as this person, who from then on is git's user.
    #[track_caller]
    pub fn commit_as(&self, person: &str) {
        self.shell(&format!(
            "[ -d .git ] || git init -qb main
             git config user.name {person}; git config user.email {person}@example.com
             git add -A; git -c commit.gpgsign=false commit -q --allow-empty -m change"
        ));
    }

    /// Makes a key for each person under `keys/`, and lists the first in `signers`.
    pub fn make_keys(&self, people: &[&str]) {
        self.write("keys/.gitignore", "*\n");
        people.iter().for_each(|person| self.shell(&format!("ssh-keygen -q -t ed25519 -N '' -C '' -f keys/{person}")));
        self.write("signers", format!("{}@example.com {}", people[0], self.read(&format!("keys/{}.pub", people[0]))));
    }

    #[track_caller]
    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }
}
