//! Runs token sequences through a graph: batched by length, on all cores.

use std::cmp::Reverse;

use ort::{session::Session, value::Tensor};

use crate::{Engine, Error, Graph, Pool};

/// Padding included. Larger batches overflow a core's cache, and are slower.
const BATCH_TOKENS: usize = 256;
/// Another run costs about as much as this many tokens, so a batch is not worth more padding.
const MOST_PADDING: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub ids: Vec<i32>,
    /// One a token, or none if the graph takes none.
    pub styles: Vec<i32>,
}

pub struct Encoder {
    pool: Pool,
    /// How many numbers the graph gives for each token.
    width: usize,
    /// A graph that is not told `lengths` takes no padding, and is given one sequence at a time.
    takes_padding: bool,
}

impl Encoder {
    pub fn load(engine: &Engine, graph: Graph, width: usize) -> Result<Self, Error> {
        let pool = Pool::new(engine, graph)?;
        let takes_padding = pool.with(|session| Ok(session.inputs().iter().any(|input| input.name() == "lengths")))?;
        Ok(Self { pool, width, takes_padding })
    }

    /// Applies `reduce` to each sequence's output (`width` numbers a token), and returns the results in input order.
    ///
    /// Batch mates affect each other's int8 rounding. Batches depend on `sequences` alone, never on other callers
    /// or on the number of threads, so the same input always gives the same output.
    pub fn run<T: Send>(&self, sequences: &[Sequence], reduce: impl Fn(&[f32]) -> T + Sync) -> Result<Vec<T>, Error> {
        let batches = batches(sequences, if self.takes_padding { BATCH_TOKENS } else { 0 });
        let outputs = self.pool.map(&batches, |session, batch| {
            self.forward(session, &Vec::from_iter(batch.iter().map(|&at| &sequences[at])), &reduce)
        })?;
        let mut done = Vec::from_iter(batches.into_iter().flatten().zip(outputs.into_iter().flatten()));
        done.sort_unstable_by_key(|&(at, _)| at);
        Ok(done.into_iter().map(|(_, output)| output).collect())
    }

    /// `rows` has its longest first.
    fn forward<T>(
        &self,
        session: &mut Session,
        rows: &[&Sequence],
        reduce: impl Fn(&[f32]) -> T,
    ) -> Result<Vec<T>, Error> {
        let longest = rows[0].ids.len();
        let padded = |column: fn(&Sequence) -> &[i32]| {
            let mut values = vec![0; rows.len() * longest];
            for (row, slots) in rows.iter().zip(values.chunks_mut(longest)) {
                slots[..row.ids.len()].copy_from_slice(column(row));
            }
            Tensor::from_array(([rows.len(), longest], values))
        };
        let mut inputs = ort::inputs!["ids" => padded(|row| &row.ids)?];
        if self.takes_padding {
            let lengths = Vec::from_iter(rows.iter().map(|row| row.ids.len() as i32));
            inputs.push(("lengths".into(), Tensor::from_array(([rows.len()], lengths))?.into()));
        }
        if !rows[0].styles.is_empty() {
            inputs.push(("styles".into(), padded(|row| &row.styles)?.into()));
        }
        let outputs = session.run(inputs)?;
        let values = outputs.get("output").map(|output| output.try_extract_tensor::<f32>()).transpose()?;
        let Some((_, values)) = values.filter(|(_, values)| values.len() == rows.len() * longest * self.width) else {
            let problem = format!("its graph does not give {} numbers a token; export it again", self.width);
            return Err(Error::model(self.pool.name(), problem));
        };
        let unpadded = rows.iter().zip(values.chunks(longest * self.width));
        Ok(unpadded.map(|(row, values)| reduce(&values[..row.ids.len() * self.width])).collect())
    }
}

/// For a built-in model that does not give its known answer.
pub fn unknown_answer(model: &str) -> Error {
    Error::model(model, "it fails its known-answer check; empty the model cache or use another ONNX Runtime")
}

/// The sequences' indices, longest first, in groups of like length.
fn batches(sequences: &[Sequence], most_tokens: usize) -> Vec<Vec<usize>> {
    let length = |at: usize| sequences[at].ids.len();
    let mut order = Vec::from_iter(0..sequences.len());
    order.sort_by_key(|&at| Reverse(length(at)));
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for at in order {
        let fits = |batch: &[usize]| {
            let padded = (batch.len() + 1) * length(batch[0]);
            let real = batch.iter().map(|&other| length(other)).sum::<usize>() + length(at);
            padded <= most_tokens && padded - real <= MOST_PADDING
        };
        match batches.last_mut() {
            Some(batch) if fits(batch) => batch.push(at),
            _ => batches.push(vec![at]),
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_ends_before_it_has_much_padding_or_many_tokens() {
        let lengths = [14, 200, 20, 14, 200, 18, 200, 3];
        let sequences = lengths.map(|length| Sequence { ids: vec![0; length], styles: Vec::new() });
        assert_eq!(batches(&sequences, 512), [&[1, 4][..], &[6], &[2, 5, 0], &[3], &[7]]);
        assert!(batches(&sequences, 0).iter().all(|batch| batch.len() == 1));
    }
}
