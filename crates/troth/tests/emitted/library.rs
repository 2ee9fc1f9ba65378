//! A spec that calls every function of the library, made from their signatures.

use std::fmt::Write;

use troth_library::Declaration;

const TYPE_ARGUMENTS: [(&str, &str); 6] =
    [("T", "Int"), ("U", "String"), ("K", "String"), ("V", "Decimal"), ("E", "Bool"), ("F", "String")];

pub fn spec() -> String {
    let all = troth_library::sections().flat_map(|(_, declarations)| declarations);
    // Its pattern must be a literal, so `text.troth` has it.
    let all = all.filter(|declaration| declaration.name() != "matches");
    all.enumerate().map(|(index, declaration)| caller(index, declaration)).collect()
}

/// It takes the function's data, and gives its result with each `var` argument.
fn caller(index: usize, declaration: Declaration) -> String {
    let signature = instantiated(declaration.signature());
    let (parameters, result) = split_outside(&signature[signature.find('(').unwrap()..], " -> ");
    let (mut rest, result) = (&parameters[1..parameters.len() - 1], result.unwrap_or("()"));
    let (mut taken, mut passed, mut prologue, mut changed) = (Vec::new(), Vec::new(), String::new(), ("()", "()"));
    while !rest.is_empty() {
        let (parameter, later) = split_outside(rest, ", ");
        let (name, ty) = parameter.split_once(": ").unwrap();
        rest = later.unwrap_or_default();
        if let Some(function) = ty.strip_prefix("fn") {
            passed.push(closure(function));
            continue;
        }
        let given = name.trim_start_matches("var ");
        // A huge result would show nothing more, and take long.
        let is_size = ["times", "width"].contains(&name) || declaration.name() == "range";
        taken.push(format!("{given}: {ty}{}", if is_size { " in -2..=20" } else { "" }));
        if given != name {
            write!(prologue, "var changed = {given}; ").unwrap();
            changed = ("changed", ty);
        }
        passed.push(if given == name { name } else { "changed" }.into());
    }
    let (name, taken, passed, (value, ty)) = (declaration.name(), taken.join(", "), passed.join(", "), changed);
    format!("pub fn {name}_{index}({taken}) -> ({result}, {ty}) {{ {prologue}({name}({passed}), {value}) }}\n")
}

fn instantiated(signature: &str) -> String {
    let words = signature.split_inclusive(|letter: char| !letter.is_alphanumeric()).map(|piece| {
        let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        let argument = TYPE_ARGUMENTS.iter().find(|(parameter, _)| *parameter == word);
        argument.map_or(piece.into(), |(_, ty)| piece.replace(word, ty))
    });
    words.collect()
}

/// From a function type after its `fn`.
fn closure(ty: &str) -> String {
    let (parameters, result) = split_outside(ty, " -> ");
    let (names, text) = if parameters.contains(',') { ("a, b", "\"${a}${b}\"") } else { ("a", "\"${a}\"") };
    let body = match result.unwrap() {
        "Bool" => "@.len() % 2 == 0",
        "String" => "@.take(2)",
        "List[String]" => "@.take(2).chars()",
        "Option[String]" => "@.get(1)",
        "Result[String, Bool]" => "@.get(1).ok_or(true)",
        other => panic!("no closure here gives {other}"),
    };
    format!("|{names}| {}", body.replace('@', text))
}

/// At the first separator that no bracket holds.
fn split_outside<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    let is_outside = |at: &usize| text[..*at].matches(['(', '[']).count() == text[..*at].matches([')', ']']).count();
    let at = text.match_indices(separator).map(|(at, _)| at).find(is_outside);
    at.map_or((text, None), |at| (&text[..at], Some(&text[at + separator.len()..])))
}
