//! Reading and writing the files that Troth keeps.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::NamedTempFile;

use crate::Diagnostic;

/// A text file in UTF-8, or in UTF-16 with its byte-order mark, and without that mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if !is_damaged {
        return Ok(text.into_owned());
    }
    let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
    Err(io::Error::new(io::ErrorKind::InvalidData, format!("line {line} is not UTF-8; save it with that encoding")))
}

/// The same, for what another program wrote, in which one odd byte must not hide the rest.
pub fn read_lossily(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}

/// Replaces a file whole or not at all, whatever happens meanwhile.
pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let file = beside(path, contents)?;
    file.as_file().sync_all()?;
    Ok(_ = file.persist(path)?)
}

fn beside(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made as any new file is, since a temporary file's own permissions would shut out everyone else.
    let mut file = tempfile::Builder::new().prefix(".troth-").make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(contents).map(|()| file)
}

/// Writes JSON for people to read and for git to compare.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Diagnostic> {
    let text = serde_json::to_string_pretty(value).expect("it is plain data") + "\n";
    write(path, text.as_bytes()).map_err(|cause| Diagnostic::unwritable(path, cause))
}

/// Keeps a mistyped path from costing a file: what is there must be empty, or be `what`, as `mark` near its start shows.
pub fn require_replaceable(path: &Path, mark: &str, what: &str) -> Result<(), Diagnostic> {
    const START: u64 = 200;
    let mut start = Vec::new();
    let is_read =
        path.is_file() && fs::File::open(path).and_then(|file| file.take(START).read_to_end(&mut start)).is_ok();
    if !path.exists() || (is_read && (start.is_empty() || String::from_utf8_lossy(&start).contains(mark))) {
        return Ok(());
    }
    Err(Diagnostic::unwritable(path, format!("it exists, and is not {what}")))
}

/// Refuses another version of a format such as `troth-ledger/1`, before its contents can be mistaken for damage.
pub(crate) fn require_version(path: &Path, found: Option<&str>, format: &str) -> Result<(), Diagnostic> {
    let family = format.trim_end_matches(|last: char| last.is_ascii_digit());
    match found.filter(|found| found.starts_with(family) && *found != format) {
        Some(found) => {
            let error =
                Diagnostic::error("newer-format", format!("its format is {found}, and this Troth reads {format}"));
            Err(error.in_file(path).with_help("upgrade Troth"))
        }
        None => Ok(()),
    }
}

/// The project's folder of disposable state.
#[derive(Clone, Debug)]
pub struct State(PathBuf);

impl State {
    pub const FOLDER: &str = ".troth";

    pub fn of(root: &Path) -> State {
        State(root.join(State::FOLDER))
    }

    /// A place to read from. It may not exist.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Does not wait for the disk, since only a power cut could spoil the file, and it can be made again.
    pub fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = self.prepare(name)?;
        Ok(_ = beside(&path, contents)?.persist(path)?)
    }

    /// A place to write to, in a folder that keeps itself out of git.
    pub fn prepare(&self, name: &str) -> io::Result<PathBuf> {
        let ignore = self.path(".gitignore");
        if !ignore.exists() {
            write(&ignore, b"*\n")?;
        }
        Ok(self.path(name))
    }
}
