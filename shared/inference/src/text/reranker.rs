use serde::Deserialize;

use super::{
    BASE_WEIGHTS,
    encoder::{Encoder, Sequence, unknown_answer},
    tokens::Tokenizer,
};
use crate::{Data, Engine, Error, Graph, HubFile};

const NAME: &str = "reranker";
const GRAPH: &[u8] = include_bytes!("../../../../models/reranker/graph.onnx");
const MANIFEST: &[u8] = include_bytes!("../../../../models/reranker/reranker.json");

const MOST_QUERY_TOKENS: usize = 64;
const MOST_PASSAGE_TOKENS: usize = 256;
const CHECKED_AT_LOAD: usize = 2;
/// Scores run from about -11 to 11.
const KNOWN_TOLERANCE: f32 = 1.0;

#[derive(Deserialize)]
struct Manifest {
    weights: HubFile,
    tokenizer: HubFile,
    known_query: String,
    known_passages: Vec<String>,
    known_scores: Vec<f32>,
}

/// Reads a query and a passage together, and says how well the one answers the other.
pub struct Reranker {
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Reranker {
    /// Fails unless known passages get their known scores.
    pub fn load(engine: &Engine) -> Result<Self, Error> {
        let manifest: Manifest = serde_json::from_slice(MANIFEST).map_err(|error| Error::model(NAME, error))?;
        let data = vec![(BASE_WEIGHTS.to_owned(), Data::Hub(manifest.weights.clone()))];
        let reranker = Self {
            tokenizer: Tokenizer::load(engine, &manifest.tokenizer)?,
            encoder: Encoder::load(engine, Graph { name: NAME.into(), model: GRAPH.into(), data }, 1)?,
        };
        if reranker.knows(&manifest, CHECKED_AT_LOAD)? { Ok(reranker) } else { Err(unknown_answer(NAME)) }
    }

    /// The log-odds that each passage answers the query, in order. Only a passage's first 256 tokens count.
    pub fn score(&self, query: &str, passages: &[impl AsRef<str>]) -> Result<Vec<f32>, Error> {
        let mut asked = vec![self.tokenizer.open];
        asked.extend(self.closed_ids(query, MOST_QUERY_TOKENS)?);
        let pair = |passage: &str| {
            let ids = [asked.clone(), self.closed_ids(passage, MOST_PASSAGE_TOKENS)?].concat();
            Ok(Sequence { styles: (0..ids.len()).map(|at| i32::from(at >= asked.len())).collect(), ids })
        };
        let pairs = passages.iter().map(|passage| pair(passage.as_ref())).collect::<Result<Vec<_>, Error>>()?;
        self.encoder.run(&pairs, |scores| scores[0])
    }

    fn closed_ids(&self, text: &str, most: usize) -> Result<Vec<i32>, Error> {
        let tokens = self.tokenizer.tokenize(text)?;
        Ok(tokens.iter().take(most).map(|token| token.id).chain([self.tokenizer.close]).collect())
    }

    fn knows(&self, manifest: &Manifest, passages: usize) -> Result<bool, Error> {
        let scores = self.score(&manifest.known_query, &manifest.known_passages[..passages])?;
        Ok(scores.iter().zip(&manifest.known_scores).all(|(score, known)| (score - known).abs() <= KNOWN_TOLERANCE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::default_engine;

    #[test]
    fn scores_are_those_of_the_published_model_alone_and_in_a_batch() {
        let reranker = Reranker::load(&default_engine()).unwrap();
        let mut manifest: Manifest = serde_json::from_slice(MANIFEST).unwrap();
        assert!(reranker.knows(&manifest, manifest.known_passages.len()).unwrap());
        for (passage, known) in manifest.known_passages.iter().zip(&manifest.known_scores) {
            let alone = reranker.score(&manifest.known_query, &[passage]).unwrap()[0];
            assert!((alone - known).abs() < 0.6, "{alone} for {known}");
        }

        manifest.known_scores.swap(0, 1);
        assert!(!reranker.knows(&manifest, CHECKED_AT_LOAD).unwrap());
        assert_eq!(reranker.score(&"why ".repeat(900), &["", &"because ".repeat(900)]).unwrap().len(), 2);
    }
}
