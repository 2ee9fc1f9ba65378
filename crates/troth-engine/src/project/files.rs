//! Finds the specs under some paths.

use std::path::{Component, Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;
use troth_evidence::Diagnostic;

use super::Config;

/// Each file once, in order. A folder gives its specs, less the hidden and git-ignored ones.
pub(super) fn specs(paths: &[PathBuf], warnings: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>, Vec<Diagnostic>> {
    let mut found = Vec::new();
    for path in paths {
        let unreadable = |cause: &dyn std::fmt::Display| vec![Diagnostic::unreadable(path, cause)];
        if path.metadata().map_err(|cause| unreadable(&cause))?.is_dir() {
            walk(path, &mut found, warnings).map_err(|cause| unreadable(&cause))?;
        } else if is_spec(path) {
            found.push(path.clone());
        } else {
            let endings = endings().collect::<Vec<_>>().join("`, `.");
            let message = format!("`{}` is not a spec: its name does not end in `.{endings}`", path.display());
            return Err(vec![Diagnostic::error("unknown-format", message)]);
        }
    }
    if paths.len() > 1 {
        let mut seen = FxHashSet::default();
        found.retain(|path| seen.insert(absolute(path)));
    }
    Ok(found)
}

pub fn is_spec(path: &Path) -> bool {
    path.extension().is_some_and(|own| endings().any(|ending| own.eq_ignore_ascii_case(ending)))
}

fn endings() -> impl Iterator<Item = &'static str> {
    ["troth"].into_iter().chain(troth_readers::EXTENSIONS.iter().copied())
}

/// This one and those within it, less the hidden and git-ignored ones.
pub fn folders(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_ours =
        |entry: &DirEntry| entry.file_type().is_some_and(|it| it.is_dir()) && entry.file_name() != "node_modules";
    WalkBuilder::new(root).filter_entry(is_ours).build().flatten().map(DirEntry::into_path)
}

fn walk(folder: &Path, found: &mut Vec<PathBuf>, warnings: &mut Vec<Diagnostic>) -> Result<(), ignore::Error> {
    let (skip, skipped) = mpsc::channel();
    let is_ours = move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if is_folder && entry.path().join(Config::FILE).exists() {
            _ = skip.send(entry.path().to_owned());
            return false;
        }
        entry.file_name() != "node_modules"
    };
    // What one machine ignores must not decide which checks run.
    let mut walker = WalkBuilder::new(folder);
    walker.git_global(false).git_exclude(false).ignore(false);
    for entry in walker.sort_by_file_name(Ord::cmp).filter_entry(is_ours).build() {
        let entry = entry?;
        let is_linked_folder = entry.depth() > 0 && entry.path_is_symlink() && entry.path().is_dir();
        if is_linked_folder && !entry.path().canonicalize()?.starts_with(folder.canonicalize()?) {
            warnings.extend(linked_specs(entry.path()));
        }
        let is_found = |path: &PathBuf| is_spec(path) && !troth_readers::is_left_out_of_folders(path) && !path.is_dir();
        found.extend(Some(entry.into_path()).filter(is_found));
    }
    warnings.extend(skipped.try_iter().map(|project| {
        let project = project.strip_prefix(".").unwrap_or(&project).display();
        Diagnostic::warning("nested-project", format!("`{project}` is left out: it has its own {}", Config::FILE))
            .with_help("give that folder as the path to check it")
    }));
    Ok(())
}

/// Links out of a folder are not followed, which is worth saying only where there are specs behind one.
fn linked_specs(link: &Path) -> Option<Diagnostic> {
    WalkBuilder::new(link).max_depth(Some(4)).build().flatten().find(|entry| is_spec(entry.path()))?;
    let warning = Diagnostic::warning("linked-folder", format!("`{}` is left out: it is a link", link.display()));
    Some(warning.with_help("give that folder as a path too, to check the specs in it"))
}

/// Without `.` and `..`, and without following links, which is how specs name each other.
pub fn absolute(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into()).components() {
        match part {
            Component::ParentDir => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}

/// The way to `path` from the folder `base`.
pub fn relative(base: &Path, path: &Path) -> PathBuf {
    let (base, path) = (absolute(base), absolute(path));
    let shared = base.iter().zip(&path).take_while(|(ours, theirs)| ours == theirs).count();
    let way: PathBuf = base.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}
