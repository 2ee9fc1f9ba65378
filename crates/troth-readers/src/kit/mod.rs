//! What the readers share: tokens, a cursor, names across files, enough of types to choose a lowering, and the stages.
//!
//! A reader lowers as it parses, with no tree of its own. It first outlines each file into symbols, and then reads each
//! symbol's tokens again until nothing new is learnt, so an item may use what is declared, or found out, after it.

mod build;
mod calls;
mod cursor;
mod lexer;
mod locals;
mod script;
mod stages;
mod symbols;
mod types;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_sema::Loader;
use troth_syntax::tree::Name;
use troth_syntax::{Arena, Diagnostic, Span};

pub use build::{Build, is_identifier};
pub use lexer::{Kind, Lexicon, Quote, Quoted, Token, comment_lines};
pub use locals::{Local, shared_change};
pub use script::{Labelled, Script, inside};
pub use stages::Stages;
pub use symbols::{Case, Meaning, Part, Signature, SymbolId};
pub use types::{Head, Ty};
pub use values::{Line, Value, is_arithmetic};

use symbols::{Module, Symbol};

pub type Parsed<T> = Result<T, Diagnostic>;

/// A format, and what its reader remembers.
pub trait Format<'a>: Default + 'a {
    /// Its library, in Troth. What is `pub` there is in scope in every file.
    const PRELUDE: &'static str;

    /// Declares the current file's symbols, and opens what it imports.
    fn outline(reader: &mut Reader<'a, Self>, loader: &mut Loader<'a, '_>) -> Parsed<()>;

    /// Reads the current symbol, from its first token to its last.
    fn item(reader: &mut Reader<'a, Self>) -> Parsed<()>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Running,
    /// The prelude will share a file, and so its names, with the code that uses it.
    Converting,
}

/// Reads all the files of one format.
pub struct Reader<'a, F> {
    pub state: F,
    pub build: Build<'a>,
    /// The current item's type parameters.
    pub generics: &'a [&'a str],
    pub locals: Vec<Local<'a>>,
    /// In the first round, which reads signatures and skips bodies.
    pub is_outlining: bool,
    /// Something has been learnt that code read earlier may need, so there will be another round.
    pub is_unsettled: bool,
    /// The symbol that is being read.
    pub current: SymbolId,
    pub symbols: Vec<Symbol<'a>>,
    /// The place of the next token.
    pub at: usize,
    /// Where the values are that a statement prints. They may be dropped, whatever they are.
    pub printed: FxHashSet<Span>,
    purpose: Purpose,
    /// The prelude comes first.
    modules: Vec<Module<'a>>,
    module: usize,
    tokens: &'a [Token<'a>],
    nesting: cursor::Nesting,
    /// Where the variables that some code changes are declared.
    changed: FxHashSet<Span>,
    library: FxHashMap<&'a str, &'a [Signature<'a>]>,
}

impl<'a, F: Format<'a>> Reader<'a, F> {
    pub fn new(arena: &'a Arena, purpose: Purpose) -> Self {
        Reader {
            state: F::default(),
            build: Build(arena),
            generics: &[],
            locals: Vec::new(),
            is_outlining: true,
            is_unsettled: false,
            current: SymbolId(0),
            symbols: Vec::new(),
            at: 0,
            printed: FxHashSet::default(),
            purpose,
            modules: vec![Module::prelude(F::PRELUDE)],
            module: 0,
            tokens: &[],
            nesting: cursor::Nesting::default(),
            changed: FxHashSet::default(),
            library: FxHashMap::default(),
        }
    }
}

/// For what a format has and Troth cannot run.
pub fn unsupported(span: Span, construct: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("not-supported", span, format!("{construct} is not supported"))
}

/// For a keyword of that kind.
pub fn refused(word: Name) -> Diagnostic {
    unsupported(word.span, format_args!("`{}`", word.text))
}

pub fn with_help(mut diagnostic: Diagnostic, help: impl Into<String>) -> Diagnostic {
    diagnostic.help(help);
    diagnostic
}
