//! What says whose call a file is: manifests, contact records, and names. A first line is a pattern for the second.

#![no_main]

use callmem_formats::{ContactFile, Pattern, ReadOptions, check_id, read_contact_records, read_manifest};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let options = ReadOptions { timezone: "-05:00".parse().ok(), date_order: None };
    read_manifest(file, &options).ok();
    for record in read_contact_records(file).into_iter().flatten().flatten() {
        record.details(&options);
    }
    let Some((pattern, name)) = str::from_utf8(file).ok().and_then(|text| text.split_once('\n')) else { return };
    ContactFile::of(name);
    if let Some(details) = pattern.parse::<Pattern>().ok().and_then(|pattern| pattern.read(name, &options).ok()) {
        assert!(details.id.iter().chain(&details.customer).all(|id| check_id(id).is_ok()));
    }
});
