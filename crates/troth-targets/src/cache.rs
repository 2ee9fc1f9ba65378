//! Builds, kept for as long as the files that went into them are unchanged.

use std::fs;
use std::hash::Hash;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// Programs and libraries larger than this are known by their size and times, not read.
const LARGEST_READ: u64 = 1 << 20;
/// How long after its last use a superseded build stays, for runs that may still be using it.
const GRACE: Duration = Duration::from_secs(24 * 60 * 60);
/// How long after its last use any build stays.
const KEPT: Duration = GRACE.saturating_mul(30);

/// What a build reports about itself.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The user's source files.
    pub sources: Vec<PathBuf>,
    /// Other files whose change, arrival or removal calls for a new build. `folder/*.go` is the set of such names,
    /// `folder/**.cs` the same at any depth, and a folder the names of all that is in it.
    pub watched: Vec<PathBuf>,
    /// What the built program needs to read when it runs.
    pub readable: Vec<PathBuf>,
}

pub struct Build {
    pub folder: PathBuf,
    pub facts: Facts,
}

impl Facts {
    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.iter().chain(&self.watched)
    }

    /// The project files and compiler settings among what is watched.
    pub fn settings(&self) -> Vec<PathBuf> {
        let is_local = |path: &&PathBuf| !path.iter().any(|part| part == "node_modules");
        self.watched.iter().filter(|path| is_setting(path)).filter(is_local).cloned().collect()
    }

    /// Watches a settings file, and those of its kind that it names in quotes, such as one that it extends.
    pub fn watch_settings(&mut self, path: PathBuf) {
        if self.watched.contains(&path) {
            return;
        }
        let text = fs::read_to_string(&path)
            .unwrap_or_default()
            .replace("$(MSBuildThisFileDirectory)", "./")
            .replace('\\', "/");
        let folder = self.watched.push_mut(path).with_file_name("");
        for name in text.split(['"', '\'']).filter(|name| !name.contains('\n')) {
            let named = [folder.join(name), folder.join(format!("{name}.json"))]
                .into_iter()
                .filter_map(|path| path.canonicalize().ok());
            named.filter(|path| is_setting(path)).for_each(|path| self.watch_settings(path));
        }
    }

    fn digest(&self) -> String {
        digest(&self.inputs().map(|path| (path, fingerprint(path).ok())).collect::<Vec<_>>())
    }

    fn edited_since(&self, time: SystemTime) -> bool {
        let during = time..=SystemTime::now();
        let files = self.inputs().flat_map(|path| matching(path).unwrap_or_else(|| vec![path.clone()]));
        let mut times = files.filter_map(|path| path.metadata().ok()).map(|metadata| changed(&metadata));
        times.any(|edited| during.contains(&edited)) || !self.sources.iter().all(|source| source.exists())
    }
}

/// Finds the current build for `key` under `cache`, or has `make` fill an empty folder.
pub fn build(
    cache: &Path,
    key: &impl Hash,
    make: impl FnOnce(&Path) -> Result<Facts, String>,
) -> Result<Build, String> {
    let home = cache.join("targets").join(digest(&(env!("CARGO_PKG_VERSION"), key)));
    if let Some(build) = current(&home) {
        let _ = fs::File::open(&build.folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        return Ok(build);
    }
    let unwritable = |error: io::Error| format!("cannot write to {}: {error}", home.display());
    remove_unused(&cache.join("targets"), &home);
    fs::create_dir_all(&home).map_err(unwritable)?;
    let draft = tempfile::tempdir_in(&home).map_err(unwritable)?;
    let started = SystemTime::now();
    let facts = make(draft.path())?;
    let folder = home.join(facts.digest());
    if facts.edited_since(started) {
        // It is unknown which version was compiled, so this build serves one run only.
        return Ok(Build { folder: draft.keep(), facts });
    }
    publish(draft.path(), &folder, &home, &facts).map_err(unwritable)?;
    Ok(Build { folder, facts })
}

fn current(home: &Path) -> Option<Build> {
    let facts: Facts = serde_json::from_slice(&fs::read(home.join("facts.json")).ok()?).ok()?;
    let folder = home.join(facts.digest());
    folder.is_dir().then_some(Build { folder, facts })
}

fn publish(draft: &Path, folder: &Path, home: &Path, facts: &Facts) -> io::Result<()> {
    // Another run may have published the same build first.
    fs::rename(draft, folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
    let file = tempfile::NamedTempFile::new_in(home)?;
    fs::write(&file, serde_json::to_vec(facts)?)?;
    file.persist(home.join("facts.json"))?;
    Ok(())
}

/// A build's time is that of its last use.
fn remove_unused(homes: &Path, superseded: &Path) {
    let is_older = |path: &Path, limit| {
        let time = path.metadata().and_then(|metadata| metadata.modified());
        time.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > limit))
    };
    let is_abandoned = |home: &PathBuf| is_older(home, KEPT) && entries(home).iter().all(|build| is_older(build, KEPT));
    let old_builds = entries(superseded).into_iter().filter(|build| is_older(build, GRACE));
    for path in old_builds.chain(entries(homes).into_iter().filter(is_abandoned)) {
        let _ = fs::remove_dir_all(path);
    }
}

fn is_setting(path: &Path) -> bool {
    ["json", "props", "targets", "projitems"].iter().any(|end| has_extension(path, end)) && path.is_file()
}

/// Unlike the time of modification, this is not kept by `mv`, `cp -p` or `rsync -t`.
fn changed(metadata: &fs::Metadata) -> SystemTime {
    let (seconds, nanoseconds) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
    SystemTime::UNIX_EPOCH + Duration::new(seconds.unwrap_or(0), nanoseconds.unwrap_or(0))
}

/// The files that a path stands for, if it is a pattern.
fn matching(path: &Path) -> Option<Vec<PathBuf>> {
    match path.file_name()?.to_str()?.split_once('.')? {
        ("*", extension) => Some(files_with_extension(path.parent()?, extension)),
        ("**", extension) => Some(files_under(path.parent()?, extension)),
        _ => None,
    }
}

fn fingerprint(path: &Path) -> io::Result<String> {
    if let Some(files) = matching(path) {
        return Ok(digest(&files));
    }
    Ok(match path.metadata()? {
        metadata if metadata.is_dir() => digest(&entries(path)),
        metadata if metadata.len() > LARGEST_READ => {
            digest(&(metadata.len(), metadata.modified()?, changed(&metadata)))
        }
        _ => digest(&fs::read(path)?),
    })
}

fn digest(value: &impl Hash) -> String {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    format!("{:032x}", hasher.digest128())
}

/// What a folder holds, in order; nothing if it cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn files_with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut paths = entries(folder);
    paths.retain(|path| has_extension(path, extension));
    paths
}

/// The files of one kind at any depth, outside hidden and linked folders.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let inner = entries(folder).into_iter().filter(|path| path.is_dir() && !path.is_symlink() && !is_hidden(path));
    files_with_extension(folder, extension)
        .into_iter()
        .chain(inner.flat_map(|path| files_under(&path, extension)))
        .collect()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

/// Writes a file, and the folders that lead to it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    (path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents)))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
