//! Users' text, made safe for a string or a comment.

/// Whether a character could end a line, hide in one or change how it reads.
fn is_invisible(letter: char) -> bool {
    !"'\"\\".contains(letter) && letter.escape_debug().len() > 1
}

/// A string literal. With `is_ascii`, `escape` gets every other character, and otherwise only the invisible ones.
pub fn quoted(text: &str, is_ascii: bool, escape: fn(u32) -> String) -> String {
    let mut literal = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => literal.extend(letter.escape_default()),
            _ if is_invisible(letter) || (is_ascii && !letter.is_ascii()) => literal += &escape(letter.into()),
            _ => literal.push(letter),
        }
    }
    literal + "\""
}

/// As Python, C# and Go write one in a string.
pub fn fixed_escape(code: u32) -> String {
    if code > 0xFFFF { format!("\\U{code:08X}") } else { format!("\\u{code:04X}") }
}

/// As Java and Go write one in a regular expression.
pub fn braced_escape(code: u32) -> String {
    format!("\\x{{{code:X}}}")
}

/// Each line of a comment after `start`. `escape` gives the characters that would mean something there.
pub fn comment(text: &str, start: &str, escape: fn(char) -> Option<String>) -> String {
    let visible = |letter: char| match escape(letter) {
        _ if letter == '\t' => " ".into(),
        _ if is_invisible(letter) => format!("U+{:04X}", u32::from(letter)),
        escaped => escaped.unwrap_or_else(|| letter.into()),
    };
    text.lines()
        .map(|line| format!("{start} {}", line.chars().map(visible).collect::<String>()).trim_end().to_owned() + "\n")
        .collect()
}

/// For a comment that is markup, or in a file that must be ASCII. Java reads `\u` even in a comment.
pub fn entity(letter: char) -> Option<String> {
    (!letter.is_ascii() || "&<>@\\".contains(letter)).then(|| format!("&#{};", u32::from(letter)))
}

/// A `/** ... */` comment.
pub fn block_comment(text: &str, escape: fn(char) -> Option<String>) -> String {
    let starred = comment(text, " *", escape).replace("*/", "* /");
    match starred.lines().count() {
        1 => format!("/*{} */\n", starred.trim()),
        _ => format!("/**\n{starred} */\n"),
    }
}
