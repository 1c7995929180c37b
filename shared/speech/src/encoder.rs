use std::sync::{Mutex, PoisonError};

use callmem_inference::{Error, Pool};
use ort::{
    memory::Allocator,
    value::{Tensor, TensorRef},
};

use crate::{
    frames::{Frames, POSITION_SAMPLES},
    mel::{self, BANDS, Mel},
};

pub(crate) struct Encoder {
    mel: Mel,
    sessions: Pool,
}

/// What the decoder attends to, with a row for each window. Shorter rows are padded with frames of no weight.
pub(crate) struct Encoded {
    /// Two a layer: keys as `[rows, heads, size, frames]`, and values as `[rows, heads, frames, size]`.
    pub layers: Vec<Tensor<f32>>,
    pub log_weights: Tensor<f32>,
}

impl Encoder {
    pub fn new(sessions: Pool) -> Self {
        Self { mel: Mel::new(), sessions }
    }

    pub fn encode(&self, sounds: &[Vec<i16>]) -> Result<Encoded, Error> {
        let frames = Vec::from_iter(sounds.iter().map(|sound| Frames::for_samples(sound.len())));
        let longest = frames.iter().map(Frames::len).max().unwrap_or(0);
        let layers: Mutex<Vec<Tensor<f32>>> = Mutex::default();
        self.sessions.map(&Vec::from_iter(0..sounds.len()), |session, &row| {
            let (own, Frames { positions, log_weights }) = (frames[row].len(), &frames[row]);
            let mel_frames = own * POSITION_SAMPLES / mel::HOP;
            let mel = self.mel.spectrogram(&sounds[row], mel_frames);
            let outputs = session.run(ort::inputs![
                "mel" => TensorRef::from_array_view(([1, BANDS, mel_frames], &*mel))?,
                "positions" => TensorRef::from_array_view(([own], &**positions))?,
                "log_weights" => TensorRef::from_array_view(([own], &**log_weights))?,
            ])?;
            let mut layers = layers.lock().unwrap_or_else(PoisonError::into_inner);
            for (slot, output) in outputs.values().enumerate() {
                let (shape, values) = output.try_extract_tensor::<f32>()?;
                let frames_axis = 3 - slot % 2;
                if slot == layers.len() {
                    let mut padded = shape.to_vec();
                    padded[frames_axis] = longest as i64;
                    layers.push(with_rows(sounds.len(), &padded)?);
                }
                let per_frame = shape[frames_axis + 1..].iter().product::<i64>() as usize;
                let padded = &mut layers[slot].extract_tensor_mut().1[row * values.len() / own * longest..];
                for (to, from) in padded.chunks_mut(longest * per_frame).zip(values.chunks(own * per_frame)) {
                    to[..from.len()].copy_from_slice(from);
                    to[from.len()..].fill(0.0);
                }
            }
            Ok(())
        })?;

        let padded = |frames: Frames| frames.log_weights.into_iter().chain([f32::MIN].repeat(longest)).take(longest);
        let log_weights = Vec::from_iter(frames.into_iter().flat_map(padded));
        Ok(Encoded {
            layers: layers.into_inner().unwrap_or_else(PoisonError::into_inner),
            log_weights: Tensor::from_array(([sounds.len(), 1, 1, longest], log_weights))?,
        })
    }

    pub fn close_spare_sessions(&self) {
        self.sessions.close_spare();
    }
}

/// A tensor whose rows have the shape of those in `shape`.
pub(crate) fn with_rows(rows: usize, shape: &[i64]) -> ort::Result<Tensor<f32>> {
    Tensor::new(&Allocator::default(), [&[rows as i64], &shape[1..]].concat())
}
