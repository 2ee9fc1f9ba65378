//! Which bound functions a change to other files may concern.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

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
    let loaded = lane.files();
    if lane.language == Language::Command || loaded.is_empty() {
        return changed.first().copied();
    }
    let texts = loaded.iter().filter_map(|file| store::read_text(&project.root.join(file)).ok());
    let (mut words, mut imports) = (String::new(), BTreeSet::new());
    for text in texts {
        let lines = text.lines().filter(|line| line.contains("import") || line.contains("require"));
        imports.extend(
            lines
                .flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)))
                .map(String::from),
        );
        words += &text;
    }
    changed.iter().copied().find(|file| {
        let (name, stem) = (
            file.file_name().unwrap_or_default().to_string_lossy(),
            file.file_stem().unwrap_or_default().to_string_lossy(),
        );
        let is_like_loaded = loaded.iter().any(|loaded| Path::new(loaded).extension() == file.extension());
        loaded.iter().any(|loaded| Path::new(loaded) == *file)
            || LOCKFILES.contains(&&*name)
            || words.contains(&*name)
            || is_like_loaded && (imports.contains(&*stem) || !project.root.join(file).exists())
    })
}
