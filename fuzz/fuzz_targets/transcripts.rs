//! Every kind of transcript: callmem's JSON, the vendors', captions, tables and plain text.

#![no_main]

use callmem_formats::{ReadOptions, read, read_details};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let options = ReadOptions { timezone: "-05:00".parse().ok().filter(|_| file.len() % 2 == 0), date_order: None };
    read_details(file, &options).ok();
    for conversation in read(file, &options).into_iter().flatten() {
        match conversation {
            Ok(reading) => {
                let times = reading.transcript.turns.iter().flat_map(|turn| [turn.start_s, turn.end_s]).flatten();
                assert!({ times }.all(|seconds| seconds.is_finite() && seconds >= 0.0));
            }
            Err(error) => assert!(!error.to_string().contains('\n')),
        }
    }
});
