//! A PDF's objects and outline.

use std::{cell::RefCell, collections::HashSet};

use lopdf::{Dictionary, Document, LoadOptions, Object, ObjectId, decode_text_string};

use super::{
    Result,
    budget::{Budget, MAX_STREAM_BYTES, explain},
};
use crate::DocumentError;

/// How far from its end a file's last marker may be.
const TAIL: usize = 2048;

thread_local! {
    /// The loader's filter is a plain function, so what it counts cannot be passed to it.
    static LOADING: RefCell<Result<Budget>> = RefCell::new(Ok(Budget::new()));
}

/// One that restricts only copying or printing opens, as it does in a viewer.
pub fn open(bytes: &[u8]) -> Result<Document> {
    let end = bytes.iter().rposition(u8::is_ascii_graphic).map_or(0, |last| last + 1);
    if !bytes[end.saturating_sub(TAIL)..end].windows(5).any(|window| window == b"%%EOF") {
        return Err(DocumentError::Truncated);
    }
    // A table of offsets that no longer fits the file can be rebuilt.
    match load(bytes, false) {
        Err(DocumentError::Damaged) => load(bytes, true),
        loaded => loaded,
    }
}

fn load(bytes: &[u8], force_reconstruct: bool) -> Result<Document> {
    let limited = LoadOptions::with_max_decompressed_size(MAX_STREAM_BYTES);
    let loaded =
        Document::load_mem_with_options(bytes, LoadOptions { filter: Some(admit), force_reconstruct, ..limited });
    LOADING.replace(Ok(Budget::new()))?;
    let pdf = loaded.map_err(explain)?;
    if pdf.trailer.has(b"Encrypt") {
        return Err(DocumentError::Encrypted);
    }
    pdf.catalog().and_then(|catalog| pdf.get_dict_in_dict(catalog, b"Pages")).map_err(explain)?;
    Ok(pdf)
}

/// Charges each object to the budget, and keeps none once that is spent. Pictures lose their pixels.
fn admit(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    LOADING.with_borrow_mut(|loading| {
        let budget = loading.as_mut().ok()?;
        let mut bytes = size(object);
        if let Object::Stream(stream) = object {
            if stream.dict.has_type(b"ObjStm") {
                bytes += stream.get_plain_content_with_limit(MAX_STREAM_BYTES).map_or(0, |content| content.len());
            } else if is_picture(&stream.dict) {
                stream.set_content(vec![0]);
            }
        }
        budget.spend(bytes).map_err(|error| *loading = Err(error)).ok()?;
        Some((id, object.clone()))
    })
}

fn size(object: &Object) -> usize {
    size_of::<Object>()
        + match object {
            Object::Array(items) => items.iter().map(size).sum(),
            Object::Dictionary(entries) => entries.iter().map(|(_, value)| size(value)).sum(),
            _ => 0,
        }
}

pub fn is_picture(stream: &Dictionary) -> bool {
    stream.get(b"Subtype").and_then(Object::as_name).is_ok_and(|subtype| subtype == b"Image")
}

/// Each bookmark's title and depth. The library's own walk would follow a loop of them for ever.
pub fn outline(pdf: &Document) -> Vec<(String, usize)> {
    let root = pdf.catalog().and_then(|catalog| pdf.get_dict_in_dict(catalog, b"Outlines"));
    let (mut titles, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = Vec::from_iter(root.ok().map(|root| (root, 0)));
    while let Some((item, depth)) = pending.pop() {
        titles.extend(item.get_deref(b"Title", pdf).and_then(decode_text_string).map(|title| (title, depth)));
        for (link, depth) in [(&b"Next"[..], depth), (b"First", depth + 1)] {
            let id = item.get(link).and_then(Object::as_reference).ok().filter(|&id| seen.insert(id));
            pending.extend(id.and_then(|id| pdf.get_dictionary(id).ok()).map(|item| (item, depth)));
        }
    }
    titles
}
