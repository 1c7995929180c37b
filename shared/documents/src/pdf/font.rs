//! What the codes in a PDF's strings stand for, and how wide they are.

use std::{borrow::Cow, collections::BTreeMap};

use lopdf::{Dictionary, Document, Encoding, Object, dictionary};

use super::{
    Result,
    budget::{Budget, MAX_STREAM_BYTES, explain},
};

const UNKNOWN: &str = "\u{fffd}";

pub struct Font<'a> {
    letters: Letters<'a>,
    /// From the first code of a run to its last, and their width in ems.
    widths: BTreeMap<u32, (u32, f32)>,
    default_width: f32,
    pub is_bold: bool,
}

enum Letters<'a> {
    OneByte(Vec<String>),
    TwoBytes(Option<Encoding<'a>>),
}

pub struct Glyph<'a> {
    pub text: Cow<'a, str>,
    pub width: f32,
    /// Word spacing applies to it.
    pub is_space: bool,
}

impl<'a> Font<'a> {
    pub fn load(pdf: &'a Document, font: &'a Dictionary, budget: &mut Budget) -> Result<Self> {
        let name = entry(pdf, font, "BaseFont").and_then(|name| name.as_name().ok()).unwrap_or_default();
        let name = String::from_utf8_lossy(name).to_lowercase();
        let is_bold = ["bold", "black", "heavy", "cmbx"].iter().any(|weight| name.contains(weight));
        let has_map = entry(pdf, font, "ToUnicode").is_some_and(|map| map.as_stream().is_ok());
        let encoding = font.get_font_encoding_with_limit(pdf, MAX_STREAM_BYTES).map_err(explain)?;
        let descendant = items(pdf, entry(pdf, font, "DescendantFonts")).find_map(|font| font.as_dict().ok());
        let font = if let Some(descendant) = descendant {
            let letters = Letters::TwoBytes(Some(encoding).filter(|it| !matches!(it, Encoding::OneByteEncoding(_))));
            let default_width = number(entry(pdf, descendant, "DW")).map_or(1.0, |width| width / 1000.0);
            Self { letters, widths: widths_in_runs(pdf, descendant), default_width, is_bold }
        } else {
            let mapped = Some(encoding).filter(|it| has_map && matches!(it, Encoding::UnicodeMapEncoding(_)));
            let letters = Letters::OneByte(alphabet(pdf, font, mapped, budget)?);
            // The standard fonts may leave their widths out.
            let default_width = if name.contains("courier") { 0.6 } else { 0.5 };
            Self { letters, widths: widths_in_order(pdf, font), default_width, is_bold }
        };
        budget.spend(font.widths.len()).map(|()| font)
    }

    pub fn glyphs<'s>(&'s self, string: &'s [u8]) -> impl Iterator<Item = Glyph<'s>> {
        let code_bytes = if matches!(self.letters, Letters::OneByte(_)) { 1 } else { 2 };
        string.chunks_exact(code_bytes).map(|bytes| {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
            let text = match &self.letters {
                Letters::OneByte(alphabet) => alphabet[code as usize].as_str().into(),
                Letters::TwoBytes(map) => {
                    map.as_ref().and_then(|map| decode(map, bytes)).map_or(UNKNOWN.into(), Cow::from)
                }
            };
            let run = self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
            Glyph { text, width: run.map_or(self.default_width, |(_, (_, width))| *width), is_space: bytes == b" " }
        })
    }
}

/// The text of each of a simple font's codes.
///
/// The library gives up on all of a font's glyph names if it does not know one, so they are looked up singly.
fn alphabet(pdf: &Document, font: &Dictionary, mapped: Option<Encoding>, budget: &mut Budget) -> Result<Vec<String>> {
    let encoding = entry(pdf, font, "Encoding");
    let details = encoding.and_then(|encoding| encoding.as_dict().ok());
    let base = details.map_or(encoding, |details| entry(pdf, details, "BaseEncoding"));
    let mut alphabet = with_encoding(pdf, base.cloned().unwrap_or("StandardEncoding".into()), |base| {
        Some((0..=u8::MAX).map(|code| decode(base, &[code]).unwrap_or(UNKNOWN.into())).collect())
    })
    .unwrap_or_else(|| vec![UNKNOWN.to_owned(); 256]);

    let mut names =
        if base.is_none() && mapped.is_none() { built_in_names(pdf, font, budget)? } else { BTreeMap::new() };
    let mut code = 0u8;
    for item in items(pdf, details.and_then(|details| entry(pdf, details, "Differences"))) {
        if let Ok(name) = item.as_name() {
            names.insert(code, String::from_utf8_lossy(name).into_owned());
        }
        code = item.as_i64().map_or(code.wrapping_add(1), |first| first as u8);
    }
    for (code, name) in names {
        alphabet[usize::from(code)] = glyph_text(pdf, &name).unwrap_or(UNKNOWN.into());
    }
    for (code, text) in (0..=u8::MAX).zip(&mut alphabet) {
        if let Some(mapped) = mapped.as_ref().and_then(|map| decode(map, &[code])) {
            *text = mapped;
        }
    }
    Ok(alphabet)
}

/// An embedded Type 1 font lists its own, in lines like `dup 12 /fi put`.
fn built_in_names(pdf: &Document, font: &Dictionary, budget: &mut Budget) -> Result<BTreeMap<u8, String>> {
    let program = pdf.get_dict_in_dict(font, b"FontDescriptor").ok().and_then(|it| entry(pdf, it, "FontFile"));
    let Some(Object::Stream(program)) = program else { return Ok(BTreeMap::new()) };
    let name = |line: &str| {
        let (code, name) = line.trim().strip_prefix("dup ")?.strip_suffix(" put")?.split_once('/')?;
        Some((code.trim().parse().ok()?, name.to_owned()))
    };
    Ok(String::from_utf8_lossy(&budget.unpack(program)?).split(['\n', '\r']).filter_map(name).collect())
}

/// Reads names such as `eacute`, `f_i`, `one.oldstyle` and `uni20AC`.
fn glyph_text(pdf: &Document, name: &str) -> Option<String> {
    let letter = |name: &str| {
        let numbered = name.strip_prefix("uni").and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
        numbered.map(String::from).or_else(|| {
            with_encoding(pdf, dictionary! { "Differences" => vec![0.into(), name.into()] }.into(), |it| {
                decode(it, &[0])
            })
        })
    };
    name.split('.').next()?.split('_').take(4).map(letter).collect()
}

/// The library's tables are reached only through a font.
fn with_encoding<T>(pdf: &Document, encoding: Object, read: impl FnOnce(&Encoding) -> Option<T>) -> Option<T> {
    let font = dictionary! { "Type" => "Font", "Encoding" => encoding };
    read(&font.get_font_encoding(pdf).ok()?)
}

fn decode(encoding: &Encoding, code: &[u8]) -> Option<String> {
    encoding.bytes_to_string(code).ok().filter(|text| !text.is_empty() && !text.contains(UNKNOWN))
}

fn widths_in_order(pdf: &Document, font: &Dictionary) -> BTreeMap<u32, (u32, f32)> {
    let scale = number(items(pdf, entry(pdf, font, "FontMatrix")).next()).unwrap_or(0.001);
    let first = number(entry(pdf, font, "FirstChar")).unwrap_or_default() as u32;
    let widths = (first..256).zip(items(pdf, entry(pdf, font, "Widths")));
    widths.filter_map(|(code, width)| Some((code, (code, width.as_float().ok()? * scale)))).collect()
}

/// Runs are written `first [width width …]` or `first last width`.
fn widths_in_runs(pdf: &Document, font: &Dictionary) -> BTreeMap<u32, (u32, f32)> {
    let (mut widths, mut runs) = (BTreeMap::new(), items(pdf, entry(pdf, font, "W")));
    let ems = |width| number(width).unwrap_or_default() / 1000.0;
    while let Some(first) = number(runs.next()).map(|first| first as u32) {
        let next = runs.next();
        if let Some(last) = number(next) {
            widths.insert(first, (last as u32, ems(runs.next())));
        }
        widths.extend((first..1 << 16).zip(items(pdf, next)).map(|(code, width)| (code, (code, ems(Some(width))))));
    }
    widths
}

fn entry<'a>(pdf: &'a Document, dictionary: &'a Dictionary, key: &str) -> Option<&'a Object> {
    dictionary.get_deref(key.as_bytes(), pdf).ok()
}

fn items<'a>(pdf: &'a Document, array: Option<&'a Object>) -> impl Iterator<Item = &'a Object> {
    let items = array.and_then(|array| array.as_array().ok()).into_iter().flatten();
    items.map(|item| pdf.dereference(item).map_or(item, |(_, item)| item))
}

fn number(object: Option<&Object>) -> Option<f32> {
    object?.as_float().ok()
}
