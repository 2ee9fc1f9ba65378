//! Unicode's tables as the VM has them, written as text, so that no target's own version of Unicode matters.

/// The table that `shared.troth` declares under this name.
pub fn table(name: &str) -> Option<String> {
    let lower = |letter: char| letter.to_lowercase().collect::<Vec<_>>();
    let upper = |letter: char| letter.to_uppercase().collect::<Vec<_>>();
    Some(match name {
        "lower_case_runs" => runs(lower),
        "upper_case_runs" => runs(upper),
        "upper_case_expansions" => {
            let long = assigned().filter(|&letter| upper(letter).len() > 1);
            long.flat_map(|letter| [',', letter].into_iter().chain(upper(letter))).collect()
        }
        "cased_bounds" => bounds(|letter| ends_word_after(&[letter])),
        "case_ignorable_bounds" => bounds(|letter| ends_word_after(&['a', letter]) && !ends_word_after(&[letter])),
        "invisible_bounds" => bounds(|letter| !"'\"\\".contains(letter) && letter.escape_debug().len() > 1),
        _ => return None,
    })
}

/// Leaves out the planes that are all alike, but for the start of each.
fn assigned() -> impl Iterator<Item = char> {
    ('\0'..'\u{40001}').chain('\u{e0000}'..'\u{e1000}')
}

/// The standard library shows these two properties only in how it lowers a sigma.
fn ends_word_after(letters: &[char]) -> bool {
    letters.iter().chain(&['Σ']).collect::<String>().to_lowercase().ends_with('ς')
}

/// Each character at which the answer changes, starting from no.
fn bounds(test: impl Fn(char) -> bool) -> String {
    let mut inside = false;
    assigned().filter(|&letter| std::mem::replace(&mut inside, test(letter)) != inside).collect()
}

/// Four characters for each run: its first, its last, its step as a digit, and what the first becomes.
fn runs(change: impl Fn(char) -> Vec<char>) -> String {
    let gap = |from: char, to: char| i64::from(u32::from(to)) - i64::from(u32::from(from));
    let mut runs: Vec<[char; 4]> = Vec::new();
    for letter in assigned() {
        let changed = match change(letter)[..] {
            [changed] if changed != letter => changed,
            _ => continue,
        };
        if let Some([first, last, step, target]) = runs.last_mut()
            && gap(*first, *target) == gap(letter, changed)
            && let Some(distance) = char::from_digit(gap(*last, letter).min(3) as u32, 3)
            && (first == last || distance == *step)
        {
            (*last, *step) = (letter, distance);
        } else {
            runs.push([letter, letter, '1', changed]);
        }
    }
    runs.into_iter().flatten().collect()
}
