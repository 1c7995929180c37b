use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{
    BASE_WEIGHTS,
    encoder::{Encoder, Sequence, unknown_answer},
    tokens::Tokenizer,
};
use crate::{Data, Engine, Error, Graph, HubFile};

const NAME: &str = "embedder";
const GRAPH: &[u8] = include_bytes!("../../../../models/embedder/graph.onnx");
const MANIFEST: &[u8] = include_bytes!("../../../../models/embedder/embedder.json");

/// With its two markers, the length that the model was made for.
const MOST_TOKENS: usize = 254;
const KNOWN_SIMILARITY: f32 = 0.95;

#[derive(Deserialize)]
struct Manifest {
    weights: HubFile,
    tokenizer: HubFile,
    known_text: String,
    known_vector: Vec<f32>,
}

/// Turns texts into vectors whose dot product says how close they are in meaning.
pub struct Embedder {
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Embedder {
    pub const DIMENSIONS: usize = 384;

    /// Fails unless a known text gets its known vector.
    pub fn load(engine: &Engine) -> Result<Self, Error> {
        let manifest: Manifest = serde_json::from_slice(MANIFEST).map_err(|error| Error::model(NAME, error))?;
        let data = vec![(BASE_WEIGHTS.to_owned(), Data::Hub(manifest.weights))];
        let embedder = Self {
            tokenizer: Tokenizer::load(engine, &manifest.tokenizer)?,
            encoder: Encoder::load(engine, Graph { name: NAME.into(), model: GRAPH.into(), data }, Self::DIMENSIONS)?,
        };
        let vectors = embedder.embed(&[&manifest.known_text])?;
        if dot(&vectors[0], &manifest.known_vector) >= KNOWN_SIMILARITY {
            Ok(embedder)
        } else {
            Err(unknown_answer(NAME))
        }
    }

    /// A unit vector for each text, in order. Only a text's first 254 tokens, about 200 words, count.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        self.encoder.run(&self.sequences(texts)?, unit_mean)
    }

    /// Times the forward pass of [`Self::embed`] alone.
    pub fn bare_pass(&self, texts: &[&str]) -> Result<Duration, Error> {
        let (sequences, began) = (self.sequences(texts)?, Instant::now());
        self.encoder.run(&sequences, |_| ()).map(|_| began.elapsed())
    }

    fn sequences(&self, texts: &[&str]) -> Result<Vec<Sequence>, Error> {
        texts.iter().map(|text| self.sequence(text)).collect()
    }

    fn sequence(&self, text: &str) -> Result<Sequence, Error> {
        let mut ids = vec![self.tokenizer.open];
        ids.extend(self.tokenizer.tokenize(text)?.iter().take(MOST_TOKENS).map(|token| token.id));
        ids.push(self.tokenizer.close);
        Ok(Sequence { ids, styles: Vec::new() })
    }
}

fn unit_mean(tokens: &[f32]) -> Vec<f32> {
    let mut sum = vec![0.0; Embedder::DIMENSIONS];
    for token in tokens.chunks(Embedder::DIMENSIONS) {
        sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
    }
    let length = dot(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
    sum.iter().map(|value| value / length).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
