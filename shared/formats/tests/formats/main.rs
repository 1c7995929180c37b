mod connect;
mod conversations;
mod dates;
mod exports;
mod generated;
mod manifests;
mod patterns;
mod texts;
mod vcons;
mod vendors;

use callmem_domain::{Role, Turn};
use callmem_formats::{Format, FormatError, ReadOptions, Reading};
use proptest::test_runner::{Config, RngSeed};

fn read(file: &[u8]) -> Result<Vec<Result<Reading, FormatError>>, FormatError> {
    callmem_formats::read(file, &ReadOptions::default())
}

#[track_caller]
fn all(file: impl ToString) -> Vec<Reading> {
    let file = file.to_string();
    let calls = read(file.as_bytes()).and_then(|calls| calls.into_iter().collect());
    calls.unwrap_or_else(|error| panic!("{error}, in\n{file}"))
}

#[track_caller]
fn one(file: impl ToString) -> Reading {
    let [only] = all(file).try_into().unwrap();
    only
}

#[track_caller]
fn refusal(file: impl ToString) -> String {
    read(file.to_string().as_bytes()).unwrap_err().to_string()
}

fn metadata(file: impl ToString) -> serde_json::Value {
    one(file).transcript.details.metadata.into()
}

/// Each call's turns as `0.5-2 Jo (customer): Hello`, without what a turn lacks.
#[track_caller]
fn scripts(file: impl ToString) -> Vec<Vec<String>> {
    let line = |Turn { role, speaker, text, start_s, end_s, .. }| {
        let [start, end] = [start_s, end_s].map(|time| time.map(|time| time.to_string()).unwrap_or_default());
        let times = start_s.or(end_s).map(|_| format!("{start}-{end} ")).unwrap_or_default();
        let who = Vec::from_iter(speaker.into_iter().chain((role != Role::Unknown).then(|| format!("({role})"))));
        if who.is_empty() { format!("{times}{text}") } else { format!("{times}{}: {text}", who.join(" ")) }
    };
    all(file).into_iter().map(|call| call.transcript.turns.into_iter().map(line).collect()).collect()
}

#[track_caller]
fn check(file: impl ToString, format: Format, expected: &[&str]) {
    let file = file.to_string();
    assert_eq!(scripts(&file), [expected], "{file}");
    assert_eq!(one(&file).format, format, "{file}");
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
