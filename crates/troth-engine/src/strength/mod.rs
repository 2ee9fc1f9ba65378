//! How good the checks are.
//!
//! `chart` says where probes go, and `survey` gathers what they saw in a run. The rest read that. `hunt` looks for
//! the input that a missing test needs, and `play` takes the steps of one about actions.

mod assurance;
mod chart;
mod coverage;
mod formula;
mod hunt;
mod mcdc;
mod mutation;
mod play;
mod survey;

use troth_evidence::strength::Site;
use troth_syntax::Span;

pub(crate) use assurance::Links;
pub use assurance::Requirements;
pub(crate) use survey::Survey;

use crate::Project;

impl Project {
    fn site(&self, span: Span) -> Site {
        let position = self.sources[span.file].position(span.start);
        Site { file: self.sources.name(span.file), line: position.line, column: position.column }
    }
}
