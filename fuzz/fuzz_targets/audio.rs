//! The headers and containers of recordings.

#![no_main]

use std::{io::Cursor, panic};

use callmem_audio::{inspect, stated_seconds};

libfuzzer_sys::fuzz_target!(init: prepare(), |file: &[u8]| {
    let stated = stated_seconds(Cursor::new(file.to_vec())).ok().flatten();
    assert!(stated.is_none_or(|seconds| seconds.is_finite() && seconds >= 0.0));
    inspect(Cursor::new(file.to_vec())).ok();
});

fn prepare() {
    // SAFETY: no other thread has started yet. Without ffmpeg, which is slow to start, only our readers run.
    unsafe { std::env::set_var("PATH", "/nonexistent") };
    // The crate turns Symphonia's panics into errors. One that it lets through still stops the run.
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|place| place.file().contains("symphonia")) {
            abort(info);
        }
    }));
}
