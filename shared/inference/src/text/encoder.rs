//! Runs token sequences through a graph: batched by length, on all cores.

use std::{
    cmp::Reverse,
    panic::resume_unwind,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use ort::{session::Session, value::Tensor};

use super::pool::Pool;
use crate::{Engine, Error, Graph};

/// Padding included. Larger batches are no faster on a core, and share the work among cores less evenly.
const BATCH_TOKENS: usize = 512;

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
}

impl Encoder {
    pub fn load(engine: &Engine, graph: Graph, width: usize) -> Result<Self, Error> {
        Ok(Self { pool: Pool::new(engine, graph)?, width })
    }

    /// Applies `reduce` to each sequence's output (`width` numbers a token), and returns the results in input order.
    ///
    /// Batch mates affect each other's int8 rounding. Batches depend on `sequences` alone, never on other callers
    /// or on the number of threads, so the same input always gives the same output.
    pub fn run<T: Send>(&self, sequences: &[Sequence], reduce: impl Fn(&[f32]) -> T + Sync) -> Result<Vec<T>, Error> {
        let batches = batches(sequences);
        let next = AtomicUsize::new(0);
        let work = || {
            let mut done = Vec::new();
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                let rows: Vec<&Sequence> = batch.iter().map(|&at| &sequences[at]).collect();
                let outputs = self.pool.with(|session| self.forward(session, &rows, &reduce))?;
                done.extend(batch.iter().copied().zip(outputs));
            }
            Ok::<_, Error>(done)
        };
        let mut done = thread::scope(|scope| {
            let others: Vec<_> = (1..self.pool.size().min(batches.len())).map(|_| scope.spawn(work)).collect();
            let mut done = work()?;
            for other in others {
                done.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic))?);
            }
            Ok::<_, Error>(done)
        })?;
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
        let lengths: Vec<i32> = rows.iter().map(|row| row.ids.len() as i32).collect();
        let mut inputs = ort::inputs![
            "ids" => padded(|row| &row.ids)?,
            "lengths" => Tensor::from_array(([rows.len()], lengths))?,
        ];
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
fn batches(sequences: &[Sequence]) -> Vec<Vec<usize>> {
    let length = |at: usize| sequences[at].ids.len();
    let mut order = Vec::from_iter(0..sequences.len());
    order.sort_by_key(|&at| Reverse(length(at)));
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for at in order {
        match batches.last_mut() {
            Some(batch)
                if (batch.len() + 1) * length(batch[0]) <= BATCH_TOKENS && length(batch[0]) <= 2 * length(at) =>
            {
                batch.push(at);
            }
            _ => batches.push(vec![at]),
        }
    }
    batches
}
