#![no_main]

use pssp::dssp::{CLASSIC, WIDE, parse_rows};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let lines = text.split(|&byte| byte == b'\n').count();
    for width in [0, CLASSIC, 140, 153, 163, WIDE] {
        match parse_rows(text, width) {
            Ok(rows) => assert!(rows.len() <= lines),
            Err(line) => assert!(line < lines),
        }
    }
});
