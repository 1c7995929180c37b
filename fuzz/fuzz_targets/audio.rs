//! The headers and containers of recordings.

#![no_main]

use std::io::Cursor;

use callmem_audio::{inspect, stated_seconds};

libfuzzer_sys::fuzz_target!(
    // Without a PATH there is no ffmpeg, which is not ours to fuzz and is slow to start.
    // SAFETY: no other thread has started yet.
    init: unsafe { std::env::set_var("PATH", "/nonexistent") },
    |file: &[u8]| {
        let stated = stated_seconds(Cursor::new(file.to_vec())).ok().flatten();
        assert!(stated.is_none_or(|seconds| seconds.is_finite() && seconds >= 0.0));
        inspect(Cursor::new(file.to_vec())).ok();
    }
);
