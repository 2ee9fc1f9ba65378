//! Compiling with the readers of other formats, and converting from those.

use std::io;
use std::path::{Path, PathBuf};

use troth_evidence::Diagnostic;
use troth_readers::EXTENSIONS;
use troth_sema::program::Fills;
use troth_sema::{Compilation, Readers, compile_with};
use troth_syntax::FileId;

use super::{Project, placed, read_spec};

type Read<'r> = &'r mut dyn FnMut(&Path) -> io::Result<String>;

pub(super) fn compile(specs: &[PathBuf], root: &Path, read: Read) -> Compilation {
    compile_filled(specs, root, read, &Fills::default())
}

pub(super) fn compile_filled(specs: &[PathBuf], root: &Path, read: Read, fills: &Fills) -> Compilation {
    compile_with(specs, root, read, fills, Readers { extensions: EXTENSIONS, read: &mut troth_readers::read })
}

impl Project {
    /// Where the one spec that was asked for has its own tool keep a proof record.
    pub fn customary_record(&self) -> Option<PathBuf> {
        let spec = (self.chosen == 1).then(|| &self.sources[FileId(0)])?;
        Some(spec.path.as_ref()?.with_file_name(troth_readers::record_name(spec)?))
    }

    /// A spec in another format as Troth source, and any warnings. One that does not compile is not converted.
    pub fn convert(spec: &Path) -> Result<(String, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (specs, mut text) = ([spec.to_owned()], None);
        let root = super::config::find(Path::new("."), &specs).map_err(|error| vec![error])?.0;
        let readers = Readers { extensions: EXTENSIONS, read: &mut |loader| text = troth_readers::convert(loader) };
        let Compilation { sources, diagnostics, program, .. } =
            compile_with(&specs, &root, &mut read_spec, &Fills::default(), readers);
        let found = placed(&sources, &diagnostics);
        match (program, text) {
            (Some(_), Some(text)) => Ok((text, found.collect())),
            (None, _) if troth_readers::is_foreign(spec) => Err(found.collect()),
            _ => {
                let message =
                    format!("the name of `{}` does not end in `.{}`", spec.display(), EXTENSIONS.join("`, `."));
                Err(vec![Diagnostic::error("unknown-format", message)])
            }
        }
    }
}
