//! Text as the encoder reads it. `models/trainer/tokens.py` does the same for training.

use std::{fs, ops::Range};

use callmem_domain::Role;

use crate::{Data, Engine, Error, HubFile};

/// The tokenizer needs some hundred bytes of memory for each byte of text, so it is given long texts in pieces.
const PIECE_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub id: i32,
    /// In code points.
    pub chars: Range<usize>,
    pub first_char: char,
    /// No space parts it from the token before.
    pub glued: bool,
    pub continues_word: bool,
}

impl Token {
    /// What the uncased vocabulary loses, and who is speaking.
    pub fn style(&self, role: Role) -> i32 {
        role_style(role) + 2 * i32::from(self.first_char.is_uppercase()) + i32::from(self.glued)
    }
}

/// The style of the markers around a turn's tokens.
pub fn role_style(role: Role) -> i32 {
    match role {
        Role::Unknown => 0,
        Role::Agent => 4,
        Role::Customer => 8,
    }
}

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    name: String,
    /// The id of the marker that opens a window.
    pub open: i32,
    /// The id of the marker that closes a turn.
    pub close: i32,
}

impl Tokenizer {
    pub fn load(engine: &Engine, file: &HubFile) -> Result<Self, Error> {
        Self::from_data(engine, &Data::Hub(file.clone()))
    }

    pub fn from_data(engine: &Engine, data: &Data) -> Result<Self, Error> {
        let (name, json) = match data {
            Data::Hub(file) => {
                let path = engine.fetch(file)?;
                (file.to_string(), fs::read(&path).map_err(Error::cache(&path))?)
            }
            Data::Bytes(json) => ("tokenizer.json".into(), json.to_vec()),
        };
        let unfit = |problem: String| Error::model(&name, format!("{problem}; name a BERT tokenizer.json in the pack"));
        let json = str::from_utf8(&json).map_err(|e| unfit(e.to_string()))?;
        // Its other constructors are generic, and would compile its large parser again in this crate.
        let mut inner = json.parse::<tokenizers::Tokenizer>().map_err(|e| unfit(e.to_string()))?;
        inner.with_padding(None).with_truncation(None).map_err(|e| unfit(e.to_string()))?;
        // A caller who says "[SEP]" has not ended a turn.
        inner.set_encode_special_tokens(true);
        let id = |markers: [&str; 2]| {
            let id = markers.iter().find_map(|marker| inner.token_to_id(marker));
            id.map(u32::cast_signed).ok_or_else(|| unfit(format!("it has no {}", markers.join(" or "))))
        };
        let (open, close) = (id(["[CLS]", "<s>"])?, id(["[SEP]", "</s>"])?);
        Ok(Self { inner, name, open, close })
    }

    pub fn tokenize(&self, text: &str) -> Result<Vec<Token>, Error> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut chars_before = 0;
        for piece in pieces(text) {
            let encoding = self.inner.encode_char_offsets(piece, false).map_err(|_| {
                Error::model(&self.name, "it cannot tokenize all text; name a tokenizer that has an unknown token")
            })?;
            let chars: Vec<char> = piece.chars().collect();
            let (offsets, mut last_word) = (encoding.get_offsets(), None);
            for (at, (&id, &(start, end))) in encoding.get_ids().iter().zip(offsets).enumerate() {
                // Some vocabularies count a space as part of the token after it, or as a token.
                let Some(start) = (start..end).find(|&at| chars.get(at).is_some_and(|c| !c.is_whitespace())) else {
                    continue;
                };
                // Normalising drops combining accents, which belong to the word that they follow.
                let next = offsets.get(at + 1).map_or(chars.len(), |&(next, _)| next);
                let dropped = chars.get(end..next).unwrap_or_default().iter().take_while(|c| !c.is_whitespace());
                let span = chars_before + start..chars_before + end + dropped.count();
                let glued = tokens.last().is_some_and(|last| span.start <= last.chars.end);
                let word = Some(encoding.get_word_ids()[at]);
                let continues_word = std::mem::replace(&mut last_word, word) == word && glued;
                tokens.push(Token {
                    id: id.cast_signed(),
                    first_char: chars[start],
                    glued,
                    continues_word,
                    chars: span,
                });
            }
            chars_before += chars.len();
        }
        Ok(tokens)
    }
}

/// Cut at spaces, which no token crosses.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let space = text.bytes().skip(PIECE_BYTES).position(|byte| matches!(byte, b' ' | b'\n'));
        let piece;
        (piece, text) = text.split_at(space.map_or(text.len(), |at| PIECE_BYTES + at));
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::EngineSettings;

    #[test]
    fn a_vocabulary_that_marks_spaces_gives_words_without_them() {
        let vocabulary = ["<unk>", "<s>", "</s>", "▁", "▁Ann", "ette", "é"].map(|piece| json!([piece, -1.0]));
        let json = json!({
            "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
            "model": {"type": "Unigram", "unk_id": 0, "vocab": vocabulary},
        });
        let engine = Engine::new(EngineSettings::default(), None).unwrap();
        let tokenizer = Tokenizer::from_data(&engine, &Data::Bytes(json.to_string().into_bytes().into())).unwrap();
        let tokens = tokenizer.tokenize("Ann  Annette é").unwrap();
        let read = Vec::from_iter(tokens.into_iter().map(|it| (it.chars, it.first_char, it.continues_word)));
        assert_eq!(read, [(0..3, 'A', false), (5..8, 'A', false), (8..12, 'e', true), (13..14, 'é', false)]);
        assert_eq!((tokenizer.open, tokenizer.close), (1, 2));
    }
}
