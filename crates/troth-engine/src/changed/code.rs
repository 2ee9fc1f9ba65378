//! Which bound functions a change to other files may concern.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use troth_evidence::{Origin, store};
use troth_sema::program::{FunctionId, Language};

use crate::Project;
use crate::audit::LOCKFILES;
use crate::lane::Lane;
use crate::plan::Plan;
use crate::project::is_spec;

/// `changed` are paths from the root.
pub(super) fn changes(plan: &Plan, changed: &[String]) -> Vec<(FunctionId, String)> {
    let changed: Vec<_> = changed.iter().map(Path::new).filter(|file| !is_spec(file)).collect();
    let mut causes = Vec::new();
    for lane in plan.lanes.iter().filter(|lane| lane.origin == Origin::Bound && !changed.is_empty()) {
        // Functions that are bound to one file load the same files.
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for function in lane.functions() {
            let binding = lane.binding(function);
            let file = binding.reference.rsplit_once(':').map_or(binding.reference.as_str(), |(file, _)| file);
            groups.entry((binding.span.file, file, binding.receiver.as_deref())).or_default().push(function);
        }
        for functions in groups.into_values() {
            let file = first_used(plan.project, &lane.part(&functions), &changed);
            causes.extend(
                file.into_iter()
                    .flat_map(|file| functions.iter().map(move |&id| (id, format!("`{}` changed", file.display())))),
            );
        }
    }
    causes
}

/// A file counts if the code loads it or names it, since a late import or a data file shows in no other way.
fn first_used<'c>(project: &Project, lane: &Lane, changed: &[&'c Path]) -> Option<&'c Path> {
    let mut used: Vec<PathBuf> = lane.files().into_iter().map(PathBuf::from).collect();
    if lane.language == Language::Command || used.is_empty() {
        return changed.first().copied();
    }
    let endings: BTreeSet<_> = used.iter().map(|file| file.extension().map(OsStr::to_owned)).collect();
    let is_code = |file: &Path| endings.contains(&file.extension().map(OsStr::to_owned));
    let all =
        WalkBuilder::new(&project.root).build().flatten().map(|entry| PathBuf::from(project.name_within(entry.path())));
    let mut others: Vec<_> = all.filter(|file| is_code(file) && !used.contains(file)).collect();
    let (mut text, mut read, loaded) = (String::new(), 0, used.len());
    while let Some(file) = used.get(read) {
        let source = store::read_text(&project.root.join(file)).unwrap_or_default();
        let words: BTreeSet<_> = late_imports(&source, read < loaded)
            .flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)))
            .collect();
        used.extend(others.extract_if(.., |other| words.contains(&*module_name(other))));
        (text, read) = (text + &source, read + 1);
    }
    changed.iter().copied().find(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        used.iter().any(|used| used == file)
            || LOCKFILES.contains(&&*name)
            || project
                .config
                .evidence
                .inputs
                .iter()
                .any(|input| file.starts_with(project.name_within(&project.root.join(input))))
            || text.contains(&*name)
            || project.root.join(file).is_symlink()
            || is_code(file) && !project.root.join(file).exists()
    })
}

/// The lines of the imports that may not have run yet. Those at the top of a file that is loaded have.
fn late_imports(source: &str, is_loaded: bool) -> impl Iterator<Item = &str> {
    let (mut open_brackets, mut goes_on) = (0, false);
    source.lines().filter(move |line| {
        let is_late = !is_loaded || line.starts_with([' ', '\t']) || line.contains('(');
        let counts = goes_on || is_late && (line.contains("import") || line.contains("require"));
        if counts {
            open_brackets =
                (open_brackets + line.matches(['(', '{']).count()).saturating_sub(line.matches([')', '}']).count());
        }
        goes_on = counts && (open_brackets > 0 || line.ends_with('\\'));
        counts
    })
}

/// What an import calls the file.
fn module_name(file: &Path) -> Cow<'_, str> {
    let is_of_its_folder = file.file_stem().is_some_and(|stem| stem == "__init__" || stem == "index");
    let named = if is_of_its_folder { file.parent().unwrap_or(file) } else { file };
    named.file_stem().unwrap_or_default().to_string_lossy()
}
