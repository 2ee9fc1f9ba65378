//! Where a function's real implementations are.

use troth_library::Text;
use troth_syntax::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Language {
    Python,
    /// JavaScript too.
    TypeScript,
    Java,
    CSharp,
    Go,
    /// Any program that speaks the worker protocol.
    Command,
}

impl Language {
    pub const ALL: [Language; 6] =
        [Language::Python, Language::TypeScript, Language::Java, Language::CSharp, Language::Go, Language::Command];

    pub fn name(self) -> &'static str {
        match self {
            Language::Python => "python",
            Language::TypeScript => "typescript",
            Language::Java => "java",
            Language::CSharp => "csharp",
            Language::Go => "go",
            Language::Command => "command",
        }
    }

    /// From its name or a usual short form, in any letter case.
    pub fn named(name: &str) -> Option<Language> {
        match name.to_ascii_lowercase().as_str() {
            "py" => Some(Language::Python),
            "ts" | "js" | "javascript" => Some(Language::TypeScript),
            "cs" | "c#" => Some(Language::CSharp),
            name => Language::ALL.into_iter().find(|language| language.name() == name),
        }
    }
}

impl std::str::FromStr for Language {
    type Err = String;

    fn from_str(name: &str) -> Result<Language, String> {
        let names = || Language::ALL.map(Language::name).join(", ");
        Language::named(name).ok_or_else(|| format!("there is no target `{name}`; the targets are {}", names()))
    }
}

/// One line of an `impl`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub language: Language,
    /// Such as `src/billing.py:refund`, relative to the file that holds `span`.
    pub reference: Text,
    /// From `self`.
    pub receiver: Option<Text>,
    pub raises: Vec<Raises>,
    pub within: Option<f64>,
    pub span: Span,
}

/// An exception that stands for `Err`.
#[derive(Clone, Debug)]
pub struct Raises {
    pub exception: Text,
    /// The variant of the error type that it is tied to.
    pub variant: Option<u32>,
}
