use std::{collections::HashMap, fs, io, path::Path};

use tokenizers::{
    Decoder, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer, decoders::byte_level::ByteLevel,
};

/// How the vocabulary writes a space.
const SPACE: char = 'Ġ';

/// Tokens to text and back. Loading the whole tokenizer takes several times as long.
pub(crate) struct Vocabulary {
    ids: HashMap<String, i64>,
    pieces: HashMap<i64, String>,
}

impl Vocabulary {
    pub fn read(path: &Path) -> io::Result<Self> {
        let ids: HashMap<String, i64> = serde_json::from_slice(&fs::read(path)?)?;
        Ok(Self { pieces: ids.iter().map(|(piece, &id)| (id, piece.clone())).collect(), ids })
    }

    /// Tokens are numbered in the order of their merges, so no list of those is needed.
    pub fn tokens(&self, text: &str) -> Vec<i64> {
        let mut words = PreTokenizedString::from(text);
        if ByteLevel::default().pre_tokenize(&mut words).is_err() {
            return Vec::new();
        }
        let mut tokens = Vec::new();
        for (word, ..) in words.get_splits(OffsetReferential::Original, OffsetType::None) {
            let mut pieces: Vec<String> = word.chars().map(String::from).collect();
            let merged = |(at, pair): (usize, &[String])| Some((self.ids.get(&pair.concat())?, at));
            while let Some((_, at)) = pieces.windows(2).enumerate().filter_map(merged).min() {
                let second = pieces.remove(at + 1);
                pieces[at] += &second;
            }
            tokens.extend(pieces.iter().filter_map(|piece| self.ids.get(piece)));
        }
        tokens
    }

    pub fn begins_word(&self, id: i64) -> bool {
        self.piece(id).starts_with(SPACE)
    }

    /// Punctuation is not said, so has no place in time.
    pub fn is_spoken(&self, id: i64) -> bool {
        self.piece(id).contains(|c: char| c.is_alphanumeric() && c != SPACE)
    }

    pub fn text(&self, ids: &[i64]) -> String {
        let pieces = ids.iter().map(|&id| self.piece(id).to_owned()).collect();
        ByteLevel::default().decode(pieces).unwrap_or_default().trim().to_owned()
    }

    fn piece(&self, id: i64) -> &str {
        self.pieces.get(&id).map_or("", String::as_str)
    }
}
