mod html;
mod pdf;
mod sections;
mod text;

use proptest::test_runner::{Config, RngSeed};

#[track_caller]
fn markdown(file: impl AsRef<[u8]>) -> String {
    callmem_documents::read(file.as_ref()).unwrap().markdown
}

#[track_caller]
fn refusal(file: impl AsRef<[u8]>) -> String {
    callmem_documents::read(file.as_ref()).unwrap_err().to_string()
}

/// The heading path of each section.
#[track_caller]
fn paths(file: impl AsRef<[u8]>) -> Vec<String> {
    callmem_documents::sections(&markdown(file)).iter().map(|section| section.headings.join(" > ")).collect()
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), cases: 128, failure_persistence: None, ..Config::default() }
}
