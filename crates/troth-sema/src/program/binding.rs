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
    /// A running service, for actions alone.
    Http,
}

impl Language {
    pub const ALL: [Language; 7] = [
        Language::Python,
        Language::TypeScript,
        Language::Java,
        Language::CSharp,
        Language::Go,
        Language::Command,
        Language::Http,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Language::Python => "python",
            Language::TypeScript => "typescript",
            Language::Java => "java",
            Language::CSharp => "csharp",
            Language::Go => "go",
            Language::Command => "command",
            Language::Http => "http",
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

/// A request line such as `POST /sales/{id}/refund`.
#[derive(Clone, Copy, Debug)]
pub struct Route<'a> {
    pub method: &'a str,
    pub path: &'a str,
}

impl<'a> Route<'a> {
    pub const METHODS: [&'static str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

    pub fn parse(text: &'a str) -> Option<Route<'a>> {
        let (method, path) = text.split_once(' ')?;
        let is_path = path.starts_with('/') && path.chars().all(|letter| letter.is_ascii_graphic() && letter != '#');
        (Route::METHODS.contains(&method) && is_path).then_some(Route { method, path })
    }

    /// The names in braces.
    pub fn placeholders(self) -> impl Iterator<Item = &'a str> {
        self.path.split('{').skip(1).map(|rest| rest.split('}').next().unwrap_or(rest))
    }
}
