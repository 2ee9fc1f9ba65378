//! Finds, reads and parses the files of a compilation.

use std::io;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use troth_syntax::tree::{Item, ItemKind, Use};
use troth_syntax::{Arena, Diagnostic, FileId, Sources, Span, parse};

use crate::declare::{Context, ModuleId};

/// The file at index `n` of a compilation is `FileId(n)` and `ModuleId(n)`.
pub(crate) struct File<'a> {
    pub id: FileId,
    /// Absolute, so that a file has one identity however it is reached.
    pub identity: PathBuf,
    pub items: &'a [Item<'a>],
    pub imports: Vec<(&'a Use<'a>, ModuleId, bool)>,
}

impl File<'_> {
    pub fn module(&self) -> ModuleId {
        ModuleId(self.id.0)
    }
}

/// How files in other formats are read.
pub struct Readers<'r> {
    /// The endings of their names, in small letters.
    pub extensions: &'r [&'r str],
    /// Gives each such file its items. It is called once, when every Troth file is loaded.
    pub read: &'r mut dyn FnMut(&mut Loader),
}

pub(crate) fn load<'a>(
    context: &mut Context<'a>,
    roots: &[PathBuf],
    project_root: &Path,
    read: &mut dyn FnMut(&Path) -> io::Result<String>,
    readers: Readers,
) -> Vec<File<'a>> {
    let (foreign, files, known) = (readers.extensions, Vec::new(), FxHashMap::default());
    let mut loader = Loader { context, project_root, read, foreign, files, known, roots: 0 };
    for root in roots {
        if let Err(cause) = loader.open(root) {
            let file = loader.add(root, String::new());
            let message = format!("cannot read `{}`: {cause}", root.display());
            loader.context.error("unreadable-file", Span { file, start: 0, end: 0 }, message);
        }
    }
    loader.roots = loader.files.len();
    let mut next = 0;
    while let Some(file) = loader.files.get(next) {
        let id = file.id;
        for item in file.items {
            if let ItemKind::Use(import) = item.kind
                && let Some(found) = loader.find(import, id)
            {
                loader.files[next].imports.push((import, ModuleId(found.0), item.public));
            }
        }
        next += 1;
    }
    (readers.read)(&mut loader);
    loader.files
}

pub struct Loader<'a, 'b> {
    context: &'b mut Context<'a>,
    project_root: &'b Path,
    read: &'b mut dyn FnMut(&Path) -> io::Result<String>,
    foreign: &'b [&'b str],
    files: Vec<File<'a>>,
    known: FxHashMap<PathBuf, FileId>,
    /// How many of the files were asked for. They come first.
    roots: usize,
}

impl<'a> Loader<'a, '_> {
    pub fn arena(&self) -> &'a Arena {
        self.context.arena
    }

    pub fn sources(&self) -> &Sources {
        &self.context.sources
    }

    pub fn project_root(&self) -> &Path {
        self.project_root
    }

    /// Those that are open so far.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn is_root(&self, file: FileId) -> bool {
        (file.0 as usize) < self.roots
    }

    /// Each name that a `use` takes, with the file that it is from.
    pub fn imported_names(&self) -> FxHashSet<(FileId, &'a str)> {
        let imports = self.files.iter().flat_map(|file| &file.imports);
        imports.flat_map(|(import, from, _)| import.imports.iter().map(|it| (FileId(from.0), it.name.text))).collect()
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.context.diagnostics.push(diagnostic);
    }

    pub fn has_errors(&self) -> bool {
        self.context.has_errors()
    }

    /// A file for code that counts as the library's, and is no module of the program. None is opened after it.
    pub fn add_library(&mut self, text: &str) -> FileId {
        let id = self.context.sources.add(None, text.into());
        self.files.push(File { id, identity: PathBuf::new(), items: &[], imports: Vec::new() });
        id
    }

    /// Gives a file that a reader has lowered its items, and the file that each of its imports is from.
    pub fn define(&mut self, file: FileId, items: &'a [Item<'a>], imports: Vec<(&'a Use<'a>, FileId)>) {
        let file = &mut self.files[file.0 as usize];
        file.items = items;
        file.imports = imports.into_iter().map(|(import, from)| (import, ModuleId(from.0), false)).collect();
    }

    pub fn open(&mut self, path: &Path) -> io::Result<FileId> {
        match self.known.get(&identity(path)) {
            Some(&file) => Ok(file),
            None => (self.read)(path).map(|text| self.add(path, text)),
        }
    }

    fn add(&mut self, path: &Path, text: String) -> FileId {
        let Context { arena, sources, diagnostics, .. } = &mut *self.context;
        let id = sources.add(Some(normalise(path)), text);
        let is_foreign = path.extension().is_some_and(|own| self.foreign.iter().any(|it| own.eq_ignore_ascii_case(it)));
        let items = if is_foreign { &[] } else { parse(arena, id, arena.alloc_str(&sources[id].text), diagnostics) };
        self.context.foreign.extend(is_foreign.then_some(id));
        let identity = identity(path);
        self.known.insert(identity.clone(), id);
        self.files.push(File { id, identity, items, imports: Vec::new() });
        id
    }

    fn find(&mut self, import: &Use, importer: FileId) -> Option<FileId> {
        let span = import.path[0].span.to(import.path.last()?.span);
        let relative = import.path.iter().map(|part| part.text).collect::<PathBuf>().with_extension("troth");
        let beside = self.context.sources[importer].path.as_ref()?.parent()?.join(&relative);
        let mut places = vec![beside, normalise(&self.project_root.join(&relative))];
        places.dedup_by_key(|place| identity(place));
        let endings = ["troth"].into_iter().chain(self.foreign.iter().copied());
        for place in endings.flat_map(|ending| places.iter().map(move |place| place.with_extension(ending))) {
            match self.open(&place) {
                Ok(file) => return Some(file),
                Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                Err(cause) => {
                    self.context.error("unreadable-file", span, format!("cannot read `{}`: {cause}", place.display()));
                    return None;
                }
            }
        }
        let places: Vec<_> = places.iter().map(|place| format!("`{}`", place.display())).collect();
        let message = format!("there is no module `{}`", self.context.sources.text(span));
        self.context.error("unknown-module", span, message).help(format!("looked for {}", places.join(" and ")));
        None
    }
}

fn identity(path: &Path) -> PathBuf {
    normalise(&std::path::absolute(path).unwrap_or_else(|_| path.into()))
}

/// Removes `.`, and each `..` together with the folder before it.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}
