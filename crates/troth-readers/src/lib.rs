//! Reads ThunderLang, ThinkLang, NanoLang, MVL and Carotene files into Troth's syntax tree.
//!
//! `kit` holds all that the readers share. Each other module is one format, with any library in a `prelude.troth`.

mod carrot;
mod kit;
mod mvl;
mod nano;
mod think;
mod thunder;

use std::path::Path;

use troth_sema::Loader;
use troth_syntax::{FileId, SourceFile};

use kit::{Purpose, Reader, Stages};
pub use think::replies as imported_replies;

const ENDINGS: [(&str, Dialect); 6] = [
    ("thunder", Dialect::Thunder),
    ("intent", Dialect::Thunder),
    ("tl", Dialect::Think),
    ("nano", Dialect::Nano),
    ("mvl", Dialect::Mvl),
    ("carrot", Dialect::Carrot),
];

pub const EXTENSIONS: &[&str] = &{
    let (mut all, mut index) = ([""; ENDINGS.len()], 0);
    while index < all.len() {
        all[index] = ENDINGS[index].0;
        index += 1;
    }
    all
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Thunder,
    Think,
    Nano,
    Mvl,
    Carrot,
}

impl Dialect {
    fn of(path: &Path, text: &str) -> Option<Dialect> {
        let ending = path.extension()?;
        let (_, dialect) = ENDINGS.into_iter().find(|(known, _)| ending.eq_ignore_ascii_case(known))?;
        // ThunderLang uses ThinkLang's ending too.
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim_start);
        let mut words = lines.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        Some(if dialect == Dialect::Think && words.next() == Some("mission") { Dialect::Thunder } else { dialect })
    }

    fn of_file(file: &SourceFile) -> Option<Dialect> {
        Dialect::of(file.path.as_ref()?, &file.text)
    }

    fn reader<'a>(self, loader: &Loader<'a, '_>, purpose: Purpose) -> Box<dyn Stages<'a> + 'a> {
        match self {
            Dialect::Thunder => Box::new(Reader::<thunder::Thunder>::new(loader.arena(), purpose)),
            Dialect::Think => Box::new(Reader::<think::Think>::new(loader.arena(), purpose)),
            Dialect::Carrot => Box::new(Reader::<carrot::Carrot>::new(loader.arena(), purpose)),
            Dialect::Nano => Box::new(Reader::<nano::Nano>::new(loader.arena(), purpose)),
            Dialect::Mvl => Box::new(Reader::<mvl::Mvl>::new(loader.arena(), purpose)),
        }
    }
}

/// Gives the loader the items of each file that is in another format, and of all that those import.
pub fn read(loader: &mut Loader) {
    read_for(loader, Purpose::Running);
}

/// As [`read`], and gives the first file as Troth source. `None` if it is Troth already.
pub fn convert(loader: &mut Loader) -> Option<String> {
    read_for(loader, Purpose::Converting).first()?.print(FileId(0), loader)
}

fn read_for<'a>(loader: &mut Loader<'a, '_>, purpose: Purpose) -> Vec<Box<dyn Stages<'a> + 'a>> {
    let mut groups: Vec<(Dialect, Vec<FileId>)> = Vec::new();
    for file in loader.files() {
        let Some(dialect) = Dialect::of_file(&loader.sources()[file]) else { continue };
        match groups.iter_mut().find(|(known, _)| *known == dialect) {
            Some((_, files)) => files.push(file),
            None => groups.push((dialect, vec![file])),
        }
    }
    let mut readers: Vec<_> = groups.iter().map(|(dialect, _)| dialect.reader(loader, purpose)).collect();
    readers.iter_mut().zip(&groups).for_each(|(reader, (_, files))| reader.outline(files, loader));
    readers.iter_mut().for_each(|reader| reader.lower(loader));
    readers
}

pub fn is_foreign(path: &Path) -> bool {
    Dialect::of(path, "").is_some()
}

/// Whether a search of a folder leaves this file out. ThinkLang keeps tests apart from programs by their names.
pub fn is_left_out_of_folders(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_think = |bytes: Vec<u8>| Dialect::of(path, &String::from_utf8_lossy(&bytes)) == Some(Dialect::Think);
    name.ends_with(".tl") && !name.ends_with(".test.tl") && std::fs::read(path).is_ok_and(is_think)
}

/// The names that tie a file to others, so that a change to one concerns them all.
pub fn shared_names(file: &SourceFile) -> Vec<String> {
    if Dialect::of_file(file) == Some(Dialect::Thunder) { thunder::shared_names(&file.text) } else { Vec::new() }
}

/// What the file's own tool calls the proof record that it writes beside the file.
pub fn record_name(file: &SourceFile) -> Option<String> {
    let stem = file.path.as_ref()?.file_stem()?.to_string_lossy();
    (Dialect::of_file(file)? == Dialect::Thunder).then(|| format!("{stem}.thunder-proof.json"))
}
