//! Runs a pack's stance graph along a call. It reads the encoder's features across the encoder's windows, so a
//! value is judged with the turns after it: the answer to a read-back, or a correction.

use std::ops::Range;

use ort::{session::Session, value::Tensor};

use super::manifest::StanceHeads;
use crate::{Engine, Error, Graph, Pool};

/// Stretches that are run together. The groups do not depend on the number of threads, so nor does the result.
const BATCH_STRETCHES: usize = 4;

pub struct StanceReader {
    pub heads: StanceHeads,
    pool: Pool,
}

/// One call's way through the reader. It holds only the features that are still to be read.
pub struct StancePass<'a> {
    reader: &'a StanceReader,
    total: usize,
    /// How many tokens have been answered for.
    done: usize,
    /// A row a token, from the first that the next stretch reads.
    features: Vec<f32>,
}

struct Stretch<'a> {
    features: &'a [f32],
    /// The rows that it answers for.
    owned: Range<usize>,
}

impl StanceReader {
    pub fn load(engine: &Engine, graph: Graph, heads: StanceHeads) -> Result<Self, Error> {
        Ok(Self { heads, pool: Pool::new(engine, graph)? })
    }

    pub fn pass(&self, tokens: usize) -> StancePass<'_> {
        StancePass { reader: self, total: tokens, done: 0, features: Vec::new() }
    }

    /// The owned rows of all the stretches, end to end.
    fn run(&self, stretches: &[Stretch]) -> Result<Vec<f32>, Error> {
        let batches = Vec::from_iter(stretches.chunks(BATCH_STRETCHES));
        Ok(self.pool.map(&batches, |session, batch| self.forward(session, batch))?.concat())
    }

    fn forward(&self, session: &mut Session, batch: &[Stretch]) -> Result<Vec<f32>, Error> {
        let (features, width) = (self.heads.features, self.heads.width());
        let lengths = Vec::from_iter(batch.iter().map(|stretch| (stretch.features.len() / features) as i32));
        let longest = lengths.iter().max().map_or(0, |&length| length as usize);
        let mut padded = vec![0.0; batch.len() * longest * features];
        for (stretch, slots) in batch.iter().zip(padded.chunks_mut(longest * features)) {
            slots[..stretch.features.len()].copy_from_slice(stretch.features);
        }
        let outputs = session.run(ort::inputs![
            "features" => Tensor::from_array(([batch.len(), longest, features], padded))?,
            "lengths" => Tensor::from_array(([batch.len()], lengths))?,
        ])?;
        let output = outputs.get("output").map(|output| output.try_extract_tensor::<f32>()).transpose()?;
        let Some((_, rows)) = output.filter(|(_, rows)| rows.len() == batch.len() * longest * width) else {
            let problem = format!("its stance graph does not give {width} numbers a token; export it again");
            return Err(Error::model(self.pool.name(), problem));
        };
        let owned = batch.iter().zip(rows.chunks(longest * width));
        Ok(owned
            .flat_map(|(Stretch { owned, .. }, rows)| &rows[owned.start * width..owned.end * width])
            .copied()
            .collect())
    }
}

impl StancePass<'_> {
    /// Takes the features of the next tokens, and gives a row of probabilities for each token that it can now judge.
    pub fn advance<'f>(&mut self, features: impl Iterator<Item = &'f [f32]>) -> Result<Vec<f32>, Error> {
        let StanceHeads { features: width, owned, before, after, .. } = self.reader.heads;
        features.for_each(|row| self.features.extend_from_slice(row));
        let first = self.done.saturating_sub(before);
        let arrived = first + self.features.len() / width;

        let mut stretches = Vec::new();
        while self.done < self.total && self.total.min(self.done + owned + after) <= arrived {
            let (start, end) = (self.done.saturating_sub(before), self.total.min(self.done + owned));
            let features = &self.features[(start - first) * width..(arrived.min(end + after) - first) * width];
            stretches.push(Stretch { features, owned: self.done - start..end - start });
            self.done = end;
        }
        let rows = self.reader.run(&stretches)?;
        self.features.drain(..(self.done.saturating_sub(before) - first) * width);
        Ok(rows)
    }
}
