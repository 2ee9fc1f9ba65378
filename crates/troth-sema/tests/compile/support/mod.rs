//! Compiles specs from memory, and holds each program to the contract of `program`.

mod verify;

use std::path::{Path, PathBuf};

use troth_sema::{Compilation, compile};

pub fn compile_with(
    roots: &[PathBuf],
    project_root: &Path,
    mut read: impl FnMut(&Path) -> std::io::Result<String> + Send,
) -> Compilation {
    troth_testkit::on_large_stack(|| {
        let compilation = compile(roots, project_root, &mut read);
        compilation.program.iter().for_each(|program| verify::verify(program, &compilation.sources));
        compilation
    })
}

/// Every file is a root.
pub fn compile_texts(files: &[(&str, &str)]) -> Compilation {
    let roots: Vec<PathBuf> = files.iter().map(|(path, _)| path.into()).collect();
    compile_with(&roots, Path::new("."), |path| {
        let found = files.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, text)| text.to_string()).ok_or(std::io::ErrorKind::NotFound.into())
    })
}

pub fn rendered(compilation: &Compilation) -> String {
    compilation.diagnostics.iter().map(|found| found.render(&compilation.sources, false) + "\n").collect()
}
