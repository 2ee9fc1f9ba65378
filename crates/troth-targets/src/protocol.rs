//! The messages of `docs/protocol.md`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Field, Shape, ShapeId};

pub const VERSION: u32 = 1;

/// A function in the user's code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Reference {
    /// The source file, project or package folder, unless the function is in an installed module.
    pub file: Option<PathBuf>,
    /// What stands before the colon, as written.
    pub module: String,
    pub name: String,
}

impl Reference {
    /// Reads `path:Qualified.name`, `module:Qualified.name` or `module.name`.
    pub fn parse(text: &str, folder: &Path, extensions: &[&str]) -> Result<Self, String> {
        let is_source = |module: &str| module.rsplit_once('.').is_some_and(|(_, last)| extensions.contains(&last));
        let is_name = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
        let (module, name) = (text.rsplit_once(':').or_else(|| text.rsplit_once('.').filter(|_| !is_source(text))))
            .filter(|(module, name)| !module.is_empty() && name.split('.').all(is_name))
            .ok_or_else(|| format!("`{text}` does not name a function; write it as `path:name`"))?;
        let path = folder.join(module);
        let file = (is_source(module) || module.starts_with('.') || (module.contains('/') && path.exists()))
            .then(|| path.canonicalize().map_err(|error| format!("cannot open {}: {error}", path.display())))
            .transpose()?;
        Ok(Self { file, module: module.to_owned(), name: name.to_owned() })
    }
}

/// The `setup` and `reset` functions.
#[derive(Clone, Debug, Serialize)]
pub struct Hooks {
    pub setup: Option<Reference>,
    pub reset: Option<Reference>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "start")]
pub struct Start<'a> {
    pub protocol: u32,
    pub shapes: &'a [Shape],
    pub root: &'a Path,
    pub folder: &'a Path,
    pub paths: &'a [PathBuf],
    /// Microseconds since 1970.
    pub clock: Option<i64>,
    #[serde(flatten)]
    pub hooks: &'a Hooks,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename = "load")]
pub struct Load {
    pub id: usize,
    pub function: Reference,
    pub receiver: Option<Reference>,
    pub parameters: Vec<Field>,
    pub result: ShapeId,
    pub fallible: bool,
    pub raises: Vec<String>,
    pub within: Option<f64>,
    pub action: bool,
}

/// The answer to `start` and to `load`.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Answer {
    Ready {
        #[serde(default)]
        receiver: bool,
        #[serde(default)]
        files: Vec<PathBuf>,
    },
    Blocked {
        message: String,
    },
}

pub fn line(message: &impl Serialize) -> Result<Vec<u8>, String> {
    let mut line = serde_json::to_vec(message).map_err(|error| error.to_string())?;
    line.push(b'\n');
    Ok(line)
}

pub fn write_call(line: &mut Vec<u8>, id: usize, count: usize, fresh: bool, arguments: &[u8]) {
    line.clear();
    write!(line, r#"{{"type":"call","id":{id},"count":{count},"fresh":{fresh},"arguments":["#)
        .expect("a vector takes any write");
    line.extend_from_slice(arguments);
    line.extend_from_slice(b"]}\n");
}
