//! Answers on disk, one file each, named by a hash of the question.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3Default;

const FORMAT: &str = "troth-answer/1";

pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: &Path) -> Cache {
        Cache { folder: folder.to_owned() }
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let stored = fs::read_to_string(self.folder.join(name)).ok()?;
        let (first_line, answer) = stored.split_once('\n')?;
        (first_line == header(name, answer)).then(|| answer.to_owned())
    }

    pub fn put(&self, name: &str, answer: &str) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(format!("{}\n{answer}", header(name, answer)).as_bytes())?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }
}

/// Ties the answer to its question, so that a file that is damaged or misplaced reads as a miss.
fn header(name: &str, answer: &str) -> String {
    format!("{FORMAT} {}", digest(&[name, answer]))
}

pub(super) fn digest(parts: &[&str]) -> String {
    let mut hasher = Xxh3Default::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes());
        hasher.update(part.as_bytes());
    }
    format!("{:032x}", hasher.digest128())
}
