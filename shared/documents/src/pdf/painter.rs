//! Follows a page's instructions, as far as they place text.

use std::{collections::HashMap, iter, ptr, rc::Rc};

use lopdf::{
    Dictionary, Document, Object, ObjectId, Stream,
    content::{Content, Operation},
    decode_text_string,
};

use super::{
    Result,
    budget::{Budget, MAX_STREAM_BYTES, STREAM_TOO_LARGE, explain},
    file::is_picture,
    font::Font,
    lines::{Line, Lines},
    state::State,
};
use crate::{DocumentError, MAX_MARKDOWN_BYTES};

/// Of forms in forms, and of pages in their tree.
const MAX_DEPTH: usize = 64;
const MAX_SAVED_STATES: usize = 4096;
const END: &str = "End";
const FONTS_KEPT: usize = 64;
/// In square points.
const HALF_A_PAGE: f32 = 240_000.0;
const STAMP_BYTES: usize = 40;

#[derive(Default)]
pub struct Page {
    pub lines: Vec<Line>,
    /// Its instructions turned to nonsense before their end.
    pub is_cut_short: bool,
    picture_area: f32,
}

impl Page {
    /// Pictures alone, or a large one with no more text than a scanner stamps on it.
    pub fn is_scan(&self) -> bool {
        let text_bytes: usize = self.lines.iter().map(|line| line.text.len()).sum();
        self.picture_area > 0.0 && text_bytes == 0 || self.picture_area > HALF_A_PAGE && text_bytes <= STAMP_BYTES
    }
}

pub struct Painter<'a> {
    pdf: &'a Document,
    budget: Budget,
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    text_bytes: usize,
    lines: Lines,
    page: Page,
    /// The forms that are being painted, so that none paints itself.
    forms: Vec<*const Dictionary>,
    /// What the glyphs in this stretch stand for, whatever their font says.
    actual_text: Option<String>,
    /// How many marked stretches are open, from the outermost that is tagged as an artifact inwards.
    artifacts: usize,
}

impl<'a> Painter<'a> {
    pub fn new(pdf: &'a Document) -> Self {
        Self {
            pdf,
            budget: Budget::new(),
            fonts: HashMap::new(),
            text_bytes: 0,
            lines: Lines::default(),
            page: Page::default(),
            forms: Vec::new(),
            actual_text: None,
            artifacts: 0,
        }
    }

    pub fn page(&mut self, id: ObjectId) -> Result<Page> {
        let pdf = self.pdf;
        let page = pdf.get_dictionary(id).map_err(explain)?;
        let lineage = iter::successors(Some(page), |node| pdf.get_dict_in_dict(node, b"Parent").ok());
        let resources = lineage.take(MAX_DEPTH).find_map(|node| pdf.get_dict_in_dict(node, b"Resources").ok());
        let mut content = Vec::new();
        for id in pdf.get_page_contents(id) {
            content.extend(self.budget.unpack(pdf.get_object(id).and_then(Object::as_stream).map_err(explain)?)?);
            content.push(b'\n');
            if content.len() > MAX_STREAM_BYTES {
                return Err(STREAM_TOO_LARGE);
            }
        }
        (self.actual_text, self.artifacts) = (None, 0);
        self.paint(content, resources, State::default())?;
        Ok(Page { lines: self.lines.take(), ..std::mem::take(&mut self.page) })
    }

    fn paint(&mut self, mut content: Vec<u8>, resources: Option<&'a Dictionary>, mut state: State<'a>) -> Result<()> {
        let mut saved = Vec::new();
        // The parser stops at nonsense as it does at the end, so the end is marked.
        content.extend(format!("\n{END}").bytes());
        for Operation { operator, operands } in Content::decode_iter(&content).flatten() {
            let resource = |kind: &[u8]| {
                let of_kind = self.pdf.get_dict_in_dict(resources?, kind).ok()?;
                of_kind.get_deref(operands.first()?.as_name().ok()?, self.pdf).ok()
            };
            state.apply(&operator, &operands.iter().filter_map(|it| it.as_float().ok()).collect::<Vec<_>>());
            match (operator.as_str(), operands.last()) {
                (END, _) => return Ok(()),
                ("q", _) if saved.len() < MAX_SAVED_STATES => saved.push(state.clone()),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("Tf", _) => {
                    let font = resource(b"Font").and_then(|font| font.as_dict().ok());
                    state.font = font.map(|font| self.font(font)).transpose()?;
                }
                ("Tj" | "'" | "\"", Some(string)) => self.show(string, &mut state)?,
                ("TJ", Some(Object::Array(parts))) => parts.iter().try_for_each(|part| self.show(part, &mut state))?,
                ("BMC" | "BDC", Some(properties)) => {
                    let is_artifact = self.artifacts > 0 || operands[0].as_name().is_ok_and(|tag| tag == b"Artifact");
                    self.artifacts += usize::from(is_artifact);
                    self.actual_text =
                        properties.as_dict().and_then(|it| decode_text_string(it.get(b"ActualText")?)).ok();
                }
                ("EMC", _) => (self.actual_text, self.artifacts) = (None, self.artifacts.saturating_sub(1)),
                ("BI", _) => self.page.picture_area += state.picture_area(),
                ("Do", _) if let Some(Object::Stream(stream)) = resource(b"XObject") => {
                    self.place(stream, resources, state.clone())?;
                }
                _ => {}
            }
        }
        self.page.is_cut_short = true;
        Ok(())
    }

    /// Paints a picture, or a form: instructions that pages can share.
    fn place(&mut self, form: &'a Stream, resources: Option<&'a Dictionary>, mut state: State<'a>) -> Result<()> {
        if is_picture(&form.dict) {
            self.page.picture_area += state.picture_area();
        } else if self.forms.len() < MAX_DEPTH && !self.forms.contains(&ptr::from_ref(&form.dict)) {
            let matrix = form.dict.get(b"Matrix").and_then(Object::as_array).into_iter().flatten();
            state.apply("cm", &matrix.filter_map(|it| it.as_float().ok()).collect::<Vec<_>>());
            let content = self.budget.unpack(form)?;
            self.forms.push(&form.dict);
            self.paint(content, self.pdf.get_dict_in_dict(&form.dict, b"Resources").ok().or(resources), state)?;
            self.forms.pop();
        }
        Ok(())
    }

    fn font(&mut self, description: &'a Dictionary) -> Result<Rc<Font<'a>>> {
        if let Some(font) = self.fonts.get(&ptr::from_ref(description)) {
            return Ok(font.clone());
        }
        if self.fonts.len() == FONTS_KEPT {
            self.fonts.clear();
        }
        let font = Rc::new(Font::load(self.pdf, description, &mut self.budget)?);
        self.fonts.insert(description, font.clone());
        Ok(font)
    }

    /// Shows a string, or moves back by a number of thousandths of an em.
    fn show(&mut self, part: &Object, state: &mut State) -> Result<()> {
        let Object::String(string, _) = part else {
            state.advance(-part.as_float().unwrap_or_default() / 1000.0 * state.size);
            return Ok(());
        };
        let font = state.font.clone().ok_or(DocumentError::Damaged)?;
        for glyph in font.glyphs(string) {
            let spacing = state.char_spacing + if glyph.is_space { state.word_spacing } else { 0.0 };
            let text = self.actual_text.as_mut().map_or(glyph.text, |actual| std::mem::take(actual).into());
            self.text_bytes += text.len();
            if self.text_bytes > MAX_MARKDOWN_BYTES {
                return Err(DocumentError::TOO_MUCH_TEXT);
            }
            self.lines.add(&text, state.mark(glyph.width, self.artifacts > 0));
            state.advance(glyph.width * state.size + spacing);
        }
        Ok(())
    }
}
