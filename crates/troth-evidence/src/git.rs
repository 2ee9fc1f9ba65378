//! What git knows of a project. Paths in and out are relative to the project's root.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::{Diagnostic, tool};

pub struct Git<'a> {
    pub root: &'a Path,
}

/// Some of a commit's files, in a folder that goes when this does.
pub struct Export {
    /// Where the top of the working tree is in that folder, and where the project's root is.
    pub top: PathBuf,
    pub root: PathBuf,
    _folder: TempDir,
}

impl Git<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(self.root).args(["--literal-pathspecs", "-c", "log.showSignature=false"]);
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<String, Diagnostic> {
        finish(self.command().args(arguments), &[])
    }

    fn paths(&self, arguments: &[&str]) -> Result<Vec<String>, Diagnostic> {
        Ok(self.run(arguments)?.split('\0').filter(|path| !path.is_empty()).map(String::from).collect())
    }

    /// The top of the working tree.
    pub fn top(&self) -> Result<PathBuf, Diagnostic> {
        Ok(self.root.join(self.run(&["rev-parse", "--show-cdup"])?))
    }

    pub fn commit(&self, revision: &str) -> Result<String, Diagnostic> {
        let name = format!("{revision}^{{commit}}");
        self.run(&["rev-parse", "--verify", "--end-of-options", &name]).or_else(|_| {
            self.top()?;
            Err(Diagnostic::error("unknown-revision", format!("git has no commit `{revision}`")))
        })
    }

    /// Where the present branch left `revision`.
    pub fn fork_point(&self, revision: &str) -> Result<String, Diagnostic> {
        let apart =
            |_| Diagnostic::error("unknown-revision", format!("HEAD has no history in common with `{revision}`"));
        self.run(&["merge-base", &self.commit(revision)?, "HEAD"]).map_err(apart)
    }

    /// Whether older history, and with it who wrote what, was left out of this clone.
    pub fn is_shallow(&self) -> Result<bool, Diagnostic> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// `Name <address>`, as on a commit made now.
    pub fn user(&self) -> Option<String> {
        let identity = self.run(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).ok()?;
        Some(identity[..=identity.rfind('>')?].into())
    }

    pub fn signing_key(&self) -> Option<PathBuf> {
        self.run(&["config", "--type=path", "user.signingkey"]).ok().map(PathBuf::from)
    }

    /// Those of `paths` that differ from what `commit` has, or are not tracked.
    pub fn changed_since(&self, commit: &str, paths: &[&str]) -> Result<Vec<String>, Diagnostic> {
        let untracked = self.paths(&[&["ls-files", "--others", "--full-name", "-z", "--"], paths].concat())?;
        let edited = self
            .paths(&[&["diff", "--name-only", "--no-renames", "--no-relative", "-z", commit, "--"], paths].concat())?;
        Ok(untracked.into_iter().chain(edited).map(self.seen_from_root()?).collect())
    }

    /// All in the repository that differs from what `commit` has, or is neither tracked nor ignored.
    pub fn changed_files(&self, commit: &str) -> Result<Vec<String>, Diagnostic> {
        let git = Git { root: &self.top()? };
        let tracked = git.paths(&["diff", "--name-only", "--no-renames", "-z", commit, "--"])?;
        let files = tracked.into_iter().chain(git.paths(&["ls-files", "--others", "--exclude-standard", "-z"])?);
        Ok(files.map(self.seen_from_root()?).collect())
    }

    /// Turns a path from the top of the working tree into one from the project's root.
    fn seen_from_root(&self) -> Result<impl Fn(String) -> String, Diagnostic> {
        let prefix = self.run(&["rev-parse", "--show-prefix"])?;
        let up = "../".repeat(prefix.matches('/').count());
        Ok(move |file: String| {
            let shared = prefix.split('/').zip(file.split('/')).take_while(|(a, b)| a == b).count();
            format!("{}{}", &up[3 * shared..], file.splitn(shared + 1, '/').last().unwrap_or(""))
        })
    }

    pub fn tracked_but_ignored(&self) -> Result<Vec<String>, Diagnostic> {
        self.paths(&["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"])
    }

    /// The files that any commit so far has added under `folder`.
    pub fn ever_added(&self, folder: &str) -> Result<Vec<String>, Diagnostic> {
        let options =
            ["--format=", "-z", "--name-only", "--relative", "--no-renames", "--full-history", "--diff-filter=A"];
        self.paths(&[&["log"], &options[..], &["--", folder]].concat())
    }

    /// For each file, the names and addresses of the authors, and the addresses of the co-authors, of the commits after
    /// `base` that touch it under any of its names.
    pub fn authors(&self, base: Option<&str>) -> Result<BTreeMap<String, BTreeSet<String>>, Diagnostic> {
        let range = base.map_or("HEAD".into(), |base| format!("{base}..HEAD"));
        let format = "--format=%x01%an%n%ae%n%aE%n%(trailers:key=Co-authored-by,valueonly)";
        let log = ["log", "--no-merges", "--topo-order", "--name-status", "-M", "--no-relative", "-z", format, &range];
        let (mut pieces, from_root) = (self.paths(&log)?.into_iter(), self.seen_from_root()?);
        let (mut authors, mut renames, mut people) = (BTreeMap::<_, BTreeSet<_>>::new(), Vec::new(), Vec::new());
        while let Some(piece) = pieces.next() {
            if let Some(names) = piece.trim_start().strip_prefix('\u{1}') {
                people = names.lines().filter(|person| !person.is_empty()).map(address).collect();
                continue;
            }
            let earlier = piece.trim_start().starts_with('R').then(|| pieces.next().map(&from_root)).flatten();
            let file = from_root(pieces.next().unwrap_or_default());
            authors.entry(file.clone()).or_default().extend(people.clone());
            renames.extend(earlier.map(|earlier| (earlier, file)));
        }
        for (earlier, file) in renames.into_iter().rev() {
            let inherited = authors.get(&earlier).cloned().unwrap_or_default();
            authors.entry(file).or_default().extend(inherited);
        }
        Ok(authors)
    }

    /// The addresses of those who last changed these lines. A file that was never committed has none.
    pub fn blame(&self, path: &str, lines: &[RangeInclusive<u32>]) -> Result<BTreeSet<String>, Diagnostic> {
        if lines.is_empty() || self.run(&["ls-tree", "HEAD", "--", path])?.is_empty() {
            return Ok(BTreeSet::new());
        }
        let ranges = lines.iter().map(|lines| format!("-L{},{}", lines.start(), lines.end()));
        let blamed = finish(self.command().args(["blame", "--porcelain", "-w"]).args(ranges).args(["--", path]), &[])?;
        Ok(blamed.lines().filter_map(|line| line.strip_prefix("author-mail ")).map(address).collect())
    }

    /// The files of `commit`, anywhere in the repository, whose paths are `wanted`.
    pub fn export(&self, commit: &str, wanted: impl Fn(&Path) -> bool) -> Result<Export, Diagnostic> {
        let scratch = |cause| Diagnostic::unwritable(&std::env::temp_dir(), cause);
        let folder = tempfile::tempdir().map_err(scratch)?;
        let (top, tree) = (self.top()?, folder.path().join("tree"));
        let root = tree.join(self.run(&["rev-parse", "--show-prefix"])?);
        std::fs::create_dir_all(&root).map_err(scratch)?;
        let git = Git { root: &top };
        let mut paths = git.paths(&["ls-tree", "-r", "-z", "--name-only", commit])?;
        paths.retain(|path| wanted(path.as_ref()));
        // An index of its own leaves the user's alone.
        let apart = |arguments: &[&str], input: &str| {
            finish(git.command().env("GIT_INDEX_FILE", folder.path().join("index")).args(arguments), input.as_bytes())
        };
        apart(&["read-tree", commit], "")?;
        apart(&["checkout-index", "-z", "--stdin", &format!("--prefix={}/", tree.display())], &paths.join("\0"))?;
        Ok(Export { top: tree, root, _folder: folder })
    }
}

fn finish(command: &mut Command, input: &[u8]) -> Result<String, Diagnostic> {
    tool::run(command, input)?.map_err(|complaint| Diagnostic::error("git", format!("git says: {complaint}")))
}

/// What tells one person from another: the address in `Name <address>`, or else the whole, in lower case.
pub fn address(person: &str) -> String {
    person.rsplit('<').next().unwrap_or(person).trim().trim_end_matches('>').to_lowercase()
}
