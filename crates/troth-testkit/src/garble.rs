//! Small damage to a text, of the kind that still gets far into its reader.

use fastrand::Rng;

const ODDITIES: [&str; 6] = ["", "", "é\\", "\n", "-1 ", "99999999999999999999 "];

/// Copies of `text`, each with up to three pieces replaced, or cut off. `TROTH_GARBLINGS` asks for other than 40.
pub fn garblings(text: &str) -> impl Iterator<Item = String> {
    let pieces: Vec<_> = text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let count = std::env::var("TROTH_GARBLINGS").map_or(40, |count| count.parse().unwrap());
    (0..count).map(move |seed| {
        let (mut rng, mut garbled) = (Rng::with_seed(seed), pieces.clone());
        for _ in 0..rng.usize(1..=3) {
            let (at, from) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
            // A piece with the same ending often still parses.
            let similar = pieces[from..].iter().find(|piece| piece.chars().last() == pieces[at].chars().last());
            garbled[at] = match rng.u32(..8) {
                0 => pieces[from],
                1 => ODDITIES[rng.usize(..ODDITIES.len())],
                _ => similar.unwrap_or(&""),
            };
        }
        garbled[..rng.usize(..20 * pieces.len()).min(pieces.len())].concat()
    })
}
