//! A WAV of any size, made as it is sent.

use std::io::{self, Cursor, Read};

use reqwest::blocking::Body;

const RATE: u32 = 16_000;

/// The media type and body of a form whose file has `bytes` of 16-bit mono samples, and whose customer follows it.
pub fn form(bytes: u32) -> (&'static str, Body) {
    let head = [
        &b"--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"long.wav\"\r\n\r\nRIFF"[..],
        &(bytes + 36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
        &RATE.to_le_bytes(),
        &(2 * RATE).to_le_bytes(),
        b"\x02\0\x10\0data",
        &bytes.to_le_bytes(),
    ];
    let tail = &b"\r\n--cut\r\nContent-Disposition: form-data; name=\"customer\"\r\n\r\nlong-talker\r\n--cut--\r\n"[..];
    let form = Cursor::new(head.concat()).chain(io::repeat(0).take(bytes.into())).chain(tail);
    ("multipart/form-data; boundary=cut", Body::new(form))
}
