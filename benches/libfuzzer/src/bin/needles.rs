//! The variable NEEDLE says which fault to look for.

#![no_main]

use std::sync::LazyLock;

static NEEDLE: LazyLock<u32> = LazyLock::new(|| std::env::var("NEEDLE").expect("it is set").parse().expect("a digit"));

fn big(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, &byte| sum * 256 + u64::from(byte))
}

fn little(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |sum, &byte| sum * 256 + u64::from(byte))
}

fn deepest(input: &[u8]) -> u32 {
    let (mut depth, mut most) = (0, 0);
    for byte in input {
        match byte {
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            _ => return 0,
        }
        most = most.max(depth);
    }
    if depth == 0 { most } else { 0 }
}

fn opens(input: &[u8]) -> bool {
    let mut state = 0;
    for byte in input {
        state = match (state, byte) {
            (0, 9) | (1, 200) | (2, 31) | (3, 77) | (4, 140) => state + 1,
            (5, 3) => return true,
            _ => 0,
        };
    }
    false
}

fn is_found(input: &[u8]) -> bool {
    let len = input.len();
    match *NEEDLE {
        0 => len > 1 && input[0] == 171 && input[1] == 205,
        1 => len > 3 && input[0] == 70 && input[1] == 85 && input[2] == 90 && input[3] == 33,
        2 => len > 3 && little(&input[..4]) == 0x1bad_cafe,
        3 => len > 7 && big(&input[4..8]) == 0x7e57_ab1e,
        4 => len > 8 && little(&input[2..9]) == 0x11_2233_4455_6677,
        5 => opens(input),
        6 => len > 7 && input.iter().zip(b"sesame!!").all(|(byte, wanted)| byte == wanted),
        7 => len > 40 && big(&input[..2]) == 0xcafe && little(&input[2..4]) == len as u64 && input[len - 1] == 90,
        8 => deepest(input) >= 12,
        _ => {
            len > 15
                && big(&input[..4]) == 0x5452_4f54
                && input[4] == 7
                && little(&input[8..12]) == 0x0def_aced
                && input[..14].iter().map(|&byte| u64::from(byte)).sum::<u64>() == little(&input[14..16])
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| assert!(!is_found(input)));
