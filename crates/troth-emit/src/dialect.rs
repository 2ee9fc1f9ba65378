//! What lowering and naming need to know of a language.

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use troth_sema::program::Language;

use crate::code::{Type, Unit};
use crate::print::{self, Syntax};
use crate::support::Library;

pub struct Dialect {
    pub title: &'static str,
    /// The path of a module's file, from the module's name in snake case.
    pub file: fn(&str) -> String,
    pub syntax: &'static dyn Syntax,
    pub library: fn() -> &'static Library,
    /// Support functions that are written out in place, with `$0`, `$1` and `$2` for their arguments.
    pub short_forms: &'static [(&'static str, &'static str)],
    /// Words that nothing may be called, with spaces between them.
    pub reserved: &'static str,
    /// Likewise for a field.
    pub reserved_fields: &'static [&'static str],
    pub public: Case,
    pub private: Case,
    pub variable: Case,
    pub field: Case,
    pub constant: Case,
    /// Of the constants of an enum. With `None` they stand beside the types, and begin with their enum's name.
    pub variant: Option<Case>,
    /// Whether a variant is known by its spelling, as a string.
    pub spells_variants: bool,
    /// Whether its functions are in a class.
    pub has_class: bool,
    pub has_conditional: bool,
    /// Whether its own type for durations holds all of Troth's.
    pub has_duration: bool,
    /// How far its own operators agree with Troth's, beyond integers, floats and equality of booleans, text and enums.
    pub operators: fn(&Unit, &Type) -> Operators,
    /// What a set's item or a map's key may hold, beyond records, enums and exact scalars.
    pub keys: &'static [Key],
    pub regex: Regex,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Operators {
    None,
    Equality,
    Order,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Bytes,
    Collection,
    Option,
}

/// How a regular expression is written.
pub struct Regex {
    /// One character outside printable ASCII, or one UTF-16 unit.
    pub escape: fn(u32) -> String,
    pub counts_utf16: bool,
    pub start: &'static str,
    pub end: &'static str,
    /// Without it, `\b` must be ASCII, and no count may pass 1,000.
    pub has_lookaround: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Snake,
    /// Snake case after an underscore.
    Hidden,
    Shout,
    Camel,
    Pascal,
}

impl Case {
    /// Always gives an ASCII identifier.
    pub fn apply(self, words: &str) -> String {
        let spelt = |letter: char| if letter.is_ascii() { letter.into() } else { format!("u{:x}", u32::from(letter)) };
        let mut words: String = words.chars().map(spelt).collect();
        if !words.trim_start_matches(|letter: char| !letter.is_ascii_alphanumeric()).starts_with(char::is_alphabetic) {
            words.insert_str(0, "value_");
        }
        match self {
            Case::Snake => words.to_snake_case(),
            Case::Hidden => format!("_{}", words.to_snake_case()),
            Case::Shout => words.to_shouty_snake_case(),
            Case::Camel => words.to_lower_camel_case(),
            Case::Pascal => words.to_upper_camel_case(),
        }
    }
}

impl Dialect {
    pub fn short_form(&self, name: &str) -> Option<&'static str> {
        self.short_forms.iter().find(|(known, _)| *known == name).map(|(_, form)| *form)
    }

    pub fn of(language: Language) -> Option<&'static Dialect> {
        match language {
            Language::Python => Some(&print::python::DIALECT),
            Language::TypeScript => Some(&print::typescript::DIALECT),
            Language::Java => Some(&print::java::DIALECT),
            Language::CSharp => Some(&print::csharp::DIALECT),
            Language::Go => Some(&print::go::DIALECT),
            Language::Command | Language::Http => None,
        }
    }
}
