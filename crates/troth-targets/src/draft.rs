//! A first spec for existing code: its types, its signatures and their bindings. The code is read, and never run.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use serde::Deserialize;

use crate::{Language, languages};

/// What a file offers, in Troth's terms.
#[derive(Default, Deserialize)]
pub(crate) struct Outline {
    pub records: Vec<(String, Vec<(String, Type)>)>,
    /// Each variant by how the code spells it.
    pub enums: Vec<(String, Vec<String>)>,
    pub functions: Vec<Signature>,
}

#[derive(Deserialize)]
pub(crate) struct Signature {
    /// Such as `fee` or `Quoter.quote`.
    pub path: String,
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    pub raises: BTreeSet<String>,
}

/// A name and its arguments. A tuple has no name, and a type that Troth lacks has the name `?`.
#[derive(Clone, Deserialize)]
pub(crate) struct Type(pub String, pub Vec<Type>);

const BUILT_IN: &str = "Bool Int Decimal Float String Bytes Date Instant Duration Uuid List Set Map Option ";

/// Inputs are bounded, so that a first run is not all overflows.
const BOUNDED: [(&str, &str, &str); 3] = [
    ("Int", "Whole", "Int in -1_000..=1_000"),
    ("Decimal", "Amount", "Decimal where it >= -1_000_000 and it <= 1_000_000 and it.places() <= 2"),
    ("Float", "Real", "Float where it >= -1_000_000 and it <= 1_000_000"),
];

/// `reference` is the file's path as the spec is to name it.
pub fn draft(file: &Path, reference: &str) -> Result<String, String> {
    let (language, mut outline) = languages::outline(file)?;
    outline.records.retain(|(name, _)| name != "Result" && !is_built_in(name));
    while let Some(index) =
        outline.records.iter().position(|(_, fields)| !fields.iter().all(|(_, ty)| outline.knows(ty)))
    {
        outline.records.remove(index);
    }
    outline.spec(language, reference)
}

fn is_built_in(name: &str) -> bool {
    BUILT_IN.split(' ').any(|known| known == name)
}

impl Outline {
    fn declares(&self, name: &str) -> bool {
        self.records.iter().any(|(own, _)| own == name) || self.enums.iter().any(|(own, _)| own == name)
    }

    fn knows(&self, Type(name, arguments): &Type) -> bool {
        (is_built_in(name) || self.declares(name)) && arguments.iter().all(|it| self.knows(it))
    }

    /// Adds the names of all the types within this one.
    fn reach<'t>(&'t self, Type(name, arguments): &'t Type, reached: &mut BTreeSet<&'t str>) {
        let is_new = reached.insert(name);
        let fields = self.records.iter().filter(|(own, _)| is_new && own == name).flat_map(|(_, fields)| fields);
        arguments.iter().chain(fields.map(|(_, ty)| ty)).for_each(|part| self.reach(part, reached));
    }

    fn obstacle(&self, Signature { path, parameters, .. }: &Signature) -> String {
        match parameters.iter().find(|(_, ty)| !self.knows(ty)) {
            Some((name, _)) => format!("{path}: `{name}` is not a plain parameter of a type that Troth knows"),
            None => format!("{path}: its result has no type that Troth knows"),
        }
    }

    fn spec(&self, language: Language, reference: &str) -> Result<String, String> {
        let is_known =
            |it: &&Signature| it.parameters.iter().map(|(_, ty)| ty).chain([&it.result]).all(|ty| self.knows(ty));
        let (functions, left_out): (Vec<_>, Vec<_>) = self.functions.iter().partition(is_known);
        if functions.is_empty() {
            let reasons: String = left_out.iter().map(|it| format!("\n  {}", self.obstacle(it))).collect();
            return Err(format!("it has no public function that can be drafted{reasons}"));
        }
        let (mut given, mut returned) = (BTreeSet::new(), BTreeSet::new());
        for function in &functions {
            function.parameters.iter().for_each(|(_, ty)| self.reach(ty, &mut given));
            self.reach(&function.result, &mut returned);
        }
        let mut text = String::from(
            "// A draft. Narrow each type to the inputs that you allow, then add `ensures`, tests and claims.\n\n",
        );
        let bounded: Vec<_> =
            BOUNDED.iter().filter(|(base, alias, _)| given.contains(base) && !self.declares(alias)).collect();
        text.extend(bounded.iter().map(|(_, alias, ty)| format!("type {alias} = {ty}\n")));
        let is_used = |name: &str| given.contains(name) || returned.contains(name);
        for (name, variants) in self.enums.iter().filter(|(name, _)| is_used(name)) {
            let variants: Vec<_> = (0..variants.len()).map(|index| variant(variants, index)).collect();
            _ = writeln!(text, "enum {name} {{ {} }}", variants.join(", "));
        }
        let listed = |members: &[(String, Type)], bounded: &[_]| {
            members.iter().map(|(name, ty)| format!("{name}: {}", ty.written(bounded))).collect::<Vec<_>>().join(", ")
        };
        for (name, fields) in self.records.iter().filter(|(name, _)| is_used(name)) {
            let bounded = if returned.contains(name.as_str()) { &[][..] } else { &bounded };
            _ = writeln!(text, "type {name} {{ {} }}", listed(fields, bounded));
        }
        let mut taken = BTreeSet::new();
        for Signature { path, parameters, result, raises } in functions {
            let short = usable(path.rsplit('.').next().unwrap_or_default());
            let name = if taken.insert(short.clone()) { short } else { usable(&path.replace('.', "_")) };
            let parameters: Vec<_> = parameters.iter().map(|(name, ty)| (usable(name), ty.clone())).collect();
            let (result, raises) = match Vec::from_iter(raises.iter().cloned()).join(", ") {
                none if none.is_empty() => (result.written(&[]), none),
                all => (format!("Result[{}, String]", result.written(&[])), format!(" raises {all}")),
            };
            _ = writeln!(text, "\nfn {name}({}) -> {result}", listed(&parameters, &bounded));
            _ = writeln!(
                text,
                "impl {name} {{ {} {}{raises} }}",
                language.name(),
                quoted(&format!("{reference}:{path}"))
            );
        }
        text.extend((!left_out.is_empty()).then_some("\n// Left out:\n"));
        text.extend(left_out.iter().map(|function| format!("//   {}\n", self.obstacle(function))));
        Ok(text)
    }
}

impl Type {
    pub fn named(name: &str, arguments: impl IntoIterator<Item = Type>) -> Type {
        Type(name.into(), arguments.into_iter().collect())
    }

    fn written(&self, bounded: &[&(&str, &str, &str)]) -> String {
        let arguments = self.1.iter().map(|argument| argument.written(bounded)).collect::<Vec<_>>().join(", ");
        match self.0.as_str() {
            "" => format!("({arguments})"),
            name if arguments.is_empty() => {
                bounded.iter().find(|(base, ..)| *base == name).map_or(name, |it| it.1).into()
            }
            name => format!("{name}[{arguments}]"),
        }
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace("${", "\\${").replace('\n', "\\n"))
}

fn usable(name: &str) -> String {
    let is_reserved =
        ["assert", "assume", "implies", "let", "match", "var", "and", "or", "not", "result", ""].contains(&name);
    name.replace('$', "_") + if is_reserved { "_" } else { "" }
}

/// Names match across letter case, so only one that is more than letters needs its spelling.
fn variant(spellings: &[String], index: usize) -> String {
    let gist = |spelling: &String| spelling.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let spelling = &spellings[index];
    let is_unique = spellings.iter().filter(|other| gist(other) == gist(spelling)).count() == 1;
    let words = spelling.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let is_shouted = *spelling == spelling.to_uppercase();
    let name: String = words
        .map(|word| word[..1].to_uppercase() + &if is_shouted { word[1..].to_lowercase() } else { word[1..].into() })
        .collect();
    match is_unique && name.starts_with(char::is_alphabetic) {
        true if spelling.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') => name,
        true => format!("{name} = {}", quoted(spelling)),
        false => format!("Choice{index} = {}", quoted(spelling)),
    }
}
