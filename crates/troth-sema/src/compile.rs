//! The entry point, and the order of the stages.

use std::path::{Path, PathBuf};

use troth_syntax::{Arena, Diagnostic, Sources, Span};

use crate::declare::{Context, counted};
use crate::export::Exporter;
use crate::load::{File, Readers, load};
use crate::program::{Fills, Program};
use crate::project;

const MAX_ERRORS: usize = 100;

#[derive(Debug)]
pub struct Compilation {
    pub sources: Sources,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` when any diagnostic is an error.
    pub program: Option<Program>,
    /// As far as checking got. Some come twice, and some are at code that lowering made of other syntax.
    pub mentions: Vec<Mention>,
}

/// A use of a name, for an editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub at: Span,
    pub definition: Span,
    /// It labels a field of a record or pattern, where it may stand for a variable too.
    pub is_label: bool,
    /// It is in a `use`, and so defines the name for the files that import it from there.
    pub is_import: bool,
}

/// Compiles `roots` and the files that they import. The deepest specs that the parser allows need a 256 MB stack.
pub fn compile(
    roots: &[PathBuf],
    project_root: &Path,
    read: &mut dyn FnMut(&Path) -> std::io::Result<String>,
) -> Compilation {
    compile_with(roots, project_root, read, &Fills::default(), Readers { extensions: &[], read: &mut |_| () })
}

/// With readers for other formats, and code for the holes that compiling the same files found.
pub fn compile_with(
    roots: &[PathBuf],
    project_root: &Path,
    read: &mut dyn FnMut(&Path) -> std::io::Result<String>,
    fills: &Fills,
    readers: Readers,
) -> Compilation {
    let arena = Arena::new();
    let mut context = Context::new(&arena);
    let files = load(&mut context, roots, project_root, read, readers);
    project::parse_fills(&mut context, fills);
    let program = analyse(&mut context, &files, fills).filter(|_| !context.has_errors());
    let Context { sources, mut diagnostics, mentions, .. } = context;
    // Aliases and fixtures are checked at each use, so their mistakes are found more than once.
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    diagnostics.dedup_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    shorten(&mut diagnostics);
    Compilation { sources, diagnostics, program, mentions }
}

/// Puts a count in place of the errors past [`MAX_ERRORS`].
fn shorten(diagnostics: &mut Vec<Diagnostic>) {
    let mut late = diagnostics.iter().enumerate().filter(|(_, found)| found.is_error()).skip(MAX_ERRORS);
    if let Some((index, first)) = late.next() {
        let message = format!("not shown: {}, from here on", counted(late.count() + 1, "more error"));
        let count = Diagnostic::error("too-many-errors", first.span, message);
        diagnostics.truncate(index);
        diagnostics.push(count);
    }
}

/// Stops early where an error may have hidden declarations, since what followed would be its echoes.
fn analyse<'a>(context: &mut Context<'a>, files: &[File<'a>], fills: &Fills) -> Option<Program> {
    if context.has_errors() || !context.declare_all(files) {
        return None;
    }
    project::bind_implementations(context, files);
    project::bind_fills(context, fills);
    let mut exporter = Exporter::new(context);
    exporter.export_declarations();
    let checks = project::checks(&mut exporter, files);
    let mut program = Program { checks, ..exporter.finish() };
    project::describe(context, files, &mut program);
    Some(program)
}
