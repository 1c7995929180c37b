//! From a document as it was read to what is stored of it.

use callmem_documents::{Document, sections, title};
use callmem_domain::{Fingerprint, MaskedText};
use callmem_extraction::Extractor;
use callmem_seal::HashKey;
use callmem_store::knowledge::{About, Edition, Section};

use super::masking::mask;

pub fn of(name: String, origin: Option<Fingerprint>, read: &Document, rules: &Extractor, hashes: &HashKey) -> Edition {
    let markdown = mask(&read.markdown, rules);
    let section = |callmem_documents::Section { headings, chars, text }| Section {
        headings,
        chars,
        text: MaskedText::derived(text.into()),
    };
    let sections: Vec<Section> = sections(markdown.as_str()).into_iter().map(section).collect();
    let about =
        About { name, title: title(markdown.as_str()), format: read.format.to_string(), sections: sections.len() };
    Edition { about, content: hashes.fingerprint(markdown.as_str().as_bytes()), origin, markdown, sections }
}
