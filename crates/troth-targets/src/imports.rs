//! Within a process a module's or class's name has one meaning, so bindings that disagree on one must run apart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::languages::Job;
use crate::protocol::Load;
use crate::target::grouped;

/// For each name, the place that it is taken from.
pub type Meanings = BTreeMap<PathBuf, PathBuf>;

/// How a language that does not import by path finds code.
pub struct Imports {
    /// Where the code in a bound file, or in an installed module, looks for names. The first to have one gives it.
    pub homes: fn(&Job, Option<&Path>) -> Vec<PathBuf>,
    pub meanings: fn(&[PathBuf]) -> Meanings,
}

impl Imports {
    /// Bindings stay together wherever they can, since they may share state.
    pub fn agreeing<'a>(&self, job: &Job<'a>) -> Vec<Vec<&'a Load>> {
        let mut homes = BTreeMap::new();
        for file in job.loads.iter().map(|load| &load.function.file) {
            homes.entry(file).or_insert_with(|| (self.homes)(job, file.as_deref()));
        }
        let by_homes = grouped(job.loads.iter().copied(), |load| &homes[&load.function.file]);
        if by_homes.len() == 1 {
            return vec![job.loads.to_vec()];
        }
        let mut groups: Vec<(Meanings, Vec<&Load>)> = Vec::new();
        for (homes, loads) in by_homes {
            let own = (self.meanings)(homes);
            let agrees = |known: &Meanings| own.iter().all(|(name, home)| known.get(name).is_none_or(|it| it == home));
            match groups.iter_mut().find(|(known, _)| agrees(known)) {
                Some((known, group)) => {
                    known.extend(own);
                    group.extend(loads);
                }
                None => groups.push((own, loads)),
            }
        }
        groups.into_iter().map(|(_, loads)| loads).collect()
    }
}

/// Each of the `files` in these folders offers its path from there, less its extension, as a name.
pub fn offered(homes: &[PathBuf], files: impl Fn(&Path) -> Vec<PathBuf>) -> Meanings {
    let offers = homes.iter().rev().flat_map(|home| files(home).into_iter().map(move |file| (file, home)));
    offers.filter_map(|(file, home)| Some((file.strip_prefix(home).ok()?.with_extension(""), home.clone()))).collect()
}
