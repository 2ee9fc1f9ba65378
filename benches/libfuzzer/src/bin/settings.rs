#![no_main]

fn after_spaces(input: &[u8], mut at: usize) -> usize {
    while at < input.len() && matches!(input[at], b' ' | b'\t') {
        at += 1;
    }
    at
}

fn after_name(input: &[u8], start: usize) -> usize {
    let mut at = start;
    while at < input.len() && (matches!(input[at], b'a'..=b'z' | b'_') || at > start && input[at].is_ascii_digit()) {
        at += 1;
    }
    at
}

/// The counts of sections, texts and numbers, and the sum of the numbers.
fn parse(input: &[u8]) -> Result<[i64; 4], usize> {
    let (mut at, end, [mut sections, mut texts, mut numbers, mut sum]) = (0, input.len(), [0; 4]);
    loop {
        at = after_spaces(input, at);
        match input.get(at) {
            None => break,
            Some(b'\n') => {}
            Some(b'#') => at += input[at..].iter().take_while(|&&byte| byte != b'\n').count(),
            Some(b'[') => {
                let close = after_name(input, at + 1);
                if close == at + 1 || input.get(close) != Some(&b']') {
                    return Err(close);
                }
                (sections, at) = (sections + 1, close + 1);
            }
            Some(_) => {
                let after_key = after_name(input, at);
                if after_key == at {
                    return Err(at);
                }
                at = after_spaces(input, after_key);
                if input.get(at) != Some(&b'=') {
                    return Err(at);
                }
                at = after_spaces(input, at + 1);
                if *input.get(at).ok_or(at)? == b'"' {
                    at += 1;
                    while at < end && input[at] != b'"' {
                        at += if input[at] == b'\\' { 2 } else { 1 };
                    }
                    if at >= end {
                        return Err(end);
                    }
                    (texts, at) = (texts + 1, at + 1);
                } else {
                    let (sign, first) = if input[at] == b'-' { (-1, at + 1) } else { (1, at) };
                    let mut value = 0;
                    at = first;
                    while at < end && input[at].is_ascii_digit() {
                        if at - first == 9 {
                            return Err(at);
                        }
                        (value, at) = (value * 10 + i64::from(input[at] - b'0'), at + 1);
                    }
                    if at == first {
                        return Err(at);
                    }
                    (numbers, sum) = (numbers + 1, sum + sign * value);
                }
            }
        }
        at = after_spaces(input, at);
        match input.get(at) {
            None => break,
            Some(b'\n') => at += 1,
            Some(_) => return Err(at),
        }
    }
    Ok([sections, texts, numbers, sum])
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = std::hint::black_box(parse(input));
});
