mod connect;
mod conversations;
mod dates;
mod manifests;
mod patterns;

use callmem_formats::{FormatError, ReadOptions, Reading};
use proptest::test_runner::{Config, RngSeed};

fn read(file: &[u8]) -> Result<Vec<Result<Reading, FormatError>>, FormatError> {
    callmem_formats::read(file, &ReadOptions::default())
}

/// Either may be left empty.
fn options(timezone: &str, date_order: &str) -> ReadOptions {
    ReadOptions { timezone: timezone.parse().ok(), date_order: date_order.parse().ok() }
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The same text as different programs save it. It must fit Windows-1252.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let marked = format!("\u{feff}{text}");
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        marked.into(),
        encoding_rs::WINDOWS_1252.encode(text).0.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("```text\n{text}\n```\n").into(),
        format!("{text}\r\n\r\n\x1a").into(),
    ]
}

#[track_caller]
fn assert_starts(error: impl ToString, expected: &str) {
    let message = error.to_string();
    assert!(message.starts_with(expected), "{message}\nshould start with\n{expected}");
}
