use std::sync::{Mutex, PoisonError};

use callmem_inference::{Error, Pool};
use ort::{
    memory::Allocator,
    value::{Tensor, TensorRef},
};

use crate::mel::{self, BANDS, Mel};

/// Samples that one position of the encoder's output stands for.
pub(crate) const POSITION_SAMPLES: usize = 2 * mel::HOP;

pub(crate) struct Encoder {
    mel: Mel,
    pub sessions: Pool,
}

impl Encoder {
    pub fn new(sessions: Pool) -> Self {
        Self { mel: Mel::new(), sessions }
    }

    /// The keys and values that each layer of the decoder attends to, with a row for each sound, padded to `samples`.
    pub fn encode(&self, sounds: &[Vec<i16>], samples: usize) -> Result<Vec<Tensor<f32>>, Error> {
        let frames = samples / mel::HOP;
        let batch: Mutex<Vec<Tensor<f32>>> = Mutex::default();
        self.sessions.map(&Vec::from_iter(0..sounds.len()), |session, &row| {
            let mel = self.mel.spectrogram(&sounds[row], frames);
            let outputs = session.run(ort::inputs![TensorRef::from_array_view(([1, BANDS, frames], &*mel))?])?;
            let mut batch = batch.lock().unwrap_or_else(PoisonError::into_inner);
            for (slot, output) in outputs.values().enumerate() {
                let (shape, values) = output.try_extract_tensor::<f32>()?;
                if slot == batch.len() {
                    batch.push(with_rows(sounds.len(), shape)?);
                }
                batch[slot].extract_tensor_mut().1[row * values.len()..][..values.len()].copy_from_slice(values);
            }
            Ok(())
        })?;
        Ok(batch.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A tensor whose rows have the shape of those in `shape`.
pub(crate) fn with_rows(rows: usize, shape: &[i64]) -> ort::Result<Tensor<f32>> {
    Tensor::new(&Allocator::default(), [&[rows as i64], &shape[1..]].concat())
}
