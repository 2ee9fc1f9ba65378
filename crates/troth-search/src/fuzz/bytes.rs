//! Changes bytes, or the bytes of text.

use memchr::memmem;
use troth_library::Value;

use super::mutate::Mutator;

const AWKWARD: [u8; 12] = [0, 1, 0x7f, 0x80, 0xff, b'\n', b' ', b'"', b'\\', b'-', b'0', b'9'];

impl Mutator<'_> {
    pub fn bytes(&mut self, bytes: &mut Vec<u8>, donor: &[u8], longest: usize) {
        let (at, gap) = (self.place(bytes.len()), self.place(bytes.len() + 1));
        // Short stretches are likelier than long ones.
        let most = 1 << self.dice.below(8);
        let stretch = 1 + self.place(most);
        match self.dice.below(16) {
            0..=3 if !self.comparisons.is_empty() => self.follow_comparison(bytes, gap, longest),
            4..=5 if !self.tokens.is_empty() => {
                let token = self.dice.pick(self.tokens);
                let end = if self.dice.below(2) == 0 { gap } else { bytes.len().min(gap + token.len()) };
                bytes.splice(gap..end, token.iter().copied());
            }
            6 => {
                let gift = &donor[self.place(donor.len())..];
                bytes.splice(gap..gap, gift.iter().copied().take(stretch));
            }
            7 => {
                bytes.truncate(gap);
                bytes.extend_from_slice(&donor[self.place(donor.len())..]);
            }
            8 => _ = bytes.splice(gap..gap, std::iter::repeat_n(self.byte(), stretch)),
            _ if bytes.is_empty() => bytes.push(self.byte()),
            9..=10 => _ = bytes.drain(at..bytes.len().min(at + stretch)),
            11 => {
                let copy = bytes[at..bytes.len().min(at + stretch)].to_vec();
                bytes.splice(gap..gap, copy);
            }
            12 => bytes[at] ^= 1 << self.dice.below(8),
            13 => bytes[at] = bytes[at].wrapping_add(self.dice.between(-8, 8) as u8),
            14 => bytes[at] = self.byte(),
            _ => bytes.insert(gap, self.byte()),
        }
        bytes.truncate(longest);
    }

    fn place(&mut self, count: usize) -> usize {
        self.dice.below(count as u64) as usize
    }

    fn byte(&mut self) -> u8 {
        match self.dice.below(4) {
            0 => *self.dice.pick(&AWKWARD),
            1 => self.dice.between(0x20, 0x7e) as u8,
            _ => self.dice.below(256) as u8,
        }
    }

    /// Puts what the code wanted where the input has what it met, or else at `gap`.
    fn follow_comparison(&mut self, bytes: &mut Vec<u8>, gap: usize, longest: usize) {
        let (met, other) = self.dice.pick(self.comparisons);
        let [met, other] = match (met, other) {
            (&Value::Word(met), &Value::Word(other)) => {
                let other = other.wrapping_add(*self.dice.pick(&[0, 0, 0, 0, 0, 0, 1, -1]));
                if met == bytes.len() as i64 && (0..=longest as i64).contains(&other) && self.dice.below(2) == 0 {
                    return bytes.resize(other as usize, self.byte());
                }
                let bits = |word: i64| 64 - (if word < 0 { !word } else { word }).leading_zeros();
                let least = bits(met).max(bits(other)).div_ceil(8).max(1) as usize;
                let (width, form) = ((least << (self.dice.below(6).saturating_sub(3))).min(8), self.dice.below(5));
                let width = if form % 2 == 0 { width.next_power_of_two() } else { width };
                [met, other].map(|word| match form {
                    0 | 1 => word.to_le_bytes()[..width].to_vec(),
                    2 | 3 => word.to_be_bytes()[8 - width..].to_vec(),
                    _ => word.to_string().into(),
                })
            }
            _ => [met, other].map(|value| match value {
                Value::Text(text) => text.as_bytes().into(),
                Value::Bytes(bytes) => bytes.to_vec(),
                Value::Decimal(decimal) => decimal.to_string().into(),
                _ => Vec::new(),
            }),
        };
        let found = match self.dice.below(4) {
            0 => memmem::rfind(&bytes[..bytes.len().min(gap + met.len())], &met),
            _ => memmem::find(&bytes[gap..], &met).map(|start| gap + start),
        };
        let found = found.or_else(|| memmem::find(bytes, &met));
        let range = found.filter(|_| self.dice.below(8) > 0).map_or(gap..gap, |start| start..start + met.len());
        bytes.splice(range, other);
    }
}
