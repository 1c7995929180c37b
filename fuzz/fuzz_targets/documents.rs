//! Markdown, text, HTML and PDF.

#![no_main]

use callmem_documents::{read, sections, title};
use callmem_domain::slice_chars;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(document) = read(file) else { return };
    title(&document.markdown);
    for section in sections(&document.markdown) {
        assert_eq!(slice_chars(&document.markdown, section.chars), Some(section.text));
    }
});
