//! Greedy decoding of a batch of windows. A step is bound by reading the weights, which the batch shares.

use callmem_inference::{Error, Pool};
use ort::{
    memory::{Allocator, MemoryInfo},
    session::{IoBinding, Session, SessionOutputs},
    value::Tensor,
};

use crate::{
    encoder::{Encoded, with_rows},
    hypothesis::{Hypothesis, Token},
    language::Language,
    model::Manifest,
};

const HEAD_SIZE: usize = 64;
/// The most tokens that the model has positions for.
pub(crate) const POSITIONS: usize = 448;

pub(crate) struct Decoder {
    sessions: Pool,
    manifest: Manifest,
}

/// What the rows of a batch attend to: two tensors a layer, keys and values, of their sound and of their tokens.
struct Caches {
    sound: Encoded,
    past: Vec<Tensor<f32>>,
}

impl Decoder {
    pub fn new(sessions: Pool, manifest: Manifest) -> Self {
        Self { sessions, manifest }
    }

    /// Writes each hypothesis to its end, from its row of `sound`, as if it followed the tokens `earlier`.
    /// `choose` gives each row's language, in order, from the probability of each.
    ///
    /// `sound` is large, so it is made only once there is a session to read it.
    pub fn decode(
        &self,
        sound: impl FnOnce() -> Result<Encoded, Error>,
        hypotheses: &mut [Hypothesis],
        earlier: &[i64],
        choose: impl FnMut(usize, &[f32]) -> Language,
    ) -> Result<(), Error> {
        self.sessions.with(|session| Ok(self.decode_on(session, sound()?, hypotheses, earlier, choose)?))
    }

    pub fn close_spare_sessions(&self) {
        self.sessions.close_spare();
    }

    fn decode_on(
        &self,
        session: &mut Session,
        sound: Encoded,
        hypotheses: &mut [Hypothesis],
        earlier: &[i64],
        mut choose: impl FnMut(usize, &[f32]) -> Language,
    ) -> ort::Result<()> {
        let Manifest { layers, heads, prompt: [start, english, task, untimed], earlier_token, end_token, .. } =
            self.manifest;
        let lead = if earlier.is_empty() { Vec::new() } else { [&[earlier_token], earlier].concat() };
        let prompt = [&lead[..], &[start, english, task, untimed]].concat();
        let capacity = POSITIONS.min(prompt.len() + hypotheses.iter().map(Hypothesis::budget).max().unwrap_or(0));
        let past = || Tensor::new(&Allocator::default(), [hypotheses.len(), heads, capacity, HEAD_SIZE]);
        let mut caches = Caches { sound, past: (0..2 * layers).map(|_| past()).collect::<ort::Result<_>>()? };
        let mut rows: Vec<&mut Hypothesis> = hypotheses.iter_mut().collect();
        let mut binding = caches.bind(session)?;

        // Whether anyone speaks, and in which language, is asked before any earlier words can sway the answer.
        feed(&mut binding, vec![start; rows.len()], 0)?;
        let outputs = session.run_binding(&binding)?;
        let languages = floats(&outputs, "languages")?;
        let answers = floats(&outputs, "no_speech")?.iter().zip(languages.chunks_exact(languages.len() / rows.len()));
        for (index, (row, (&no_speech, languages))) in rows.iter_mut().zip(answers).enumerate() {
            (row.no_speech, row.language) = (no_speech, choose(index, languages));
        }
        drop(outputs);

        for position in usize::from(lead.is_empty())..capacity {
            let token = |row: &&mut Hypothesis| match prompt.get(position) {
                Some(&token) if token == english => row.language.token(english),
                token => token.copied().or(row.last()).unwrap_or(end_token),
            };
            feed(&mut binding, rows.iter().map(token).collect(), position)?;
            let outputs = session.run_binding(&binding)?;
            if position + 1 < prompt.len() {
                continue;
            }
            let (_, next) = outputs["next"].try_extract_tensor::<i64>()?;
            let (log_probabilities, alignments) =
                (floats(&outputs, "log_probability")?, floats(&outputs, "alignment")?);
            let alignments = alignments.chunks_exact(alignments.len() / rows.len());
            let mut unfinished = Vec::new();
            for (index, (row, alignment)) in rows.iter_mut().zip(alignments).enumerate() {
                let token =
                    Token { id: next[index], log_probability: log_probabilities[index], alignment: alignment.to_vec() };
                unfinished.push(token.id != end_token && row.push(token).is_continue());
            }
            drop(outputs);

            if !unfinished.contains(&true) {
                break;
            }
            // A finished row would go on costing a pass over its sound each step.
            if unfinished.contains(&false) {
                binding.clear();
                rows = rows.into_iter().zip(&unfinished).filter_map(|(row, keep)| keep.then_some(row)).collect();
                caches.keep_rows(&unfinished)?;
                binding = caches.bind(session)?;
            }
        }
        Ok(())
    }
}

fn feed(binding: &mut IoBinding, tokens: Vec<i64>, position: usize) -> ort::Result<()> {
    let rows = tokens.len();
    binding.bind_input("tokens", &Tensor::from_array(([rows], tokens))?)?;
    binding.bind_input("positions", &Tensor::from_array(([rows], vec![position as i32; rows]))?)
}

fn floats<'a>(outputs: &'a SessionOutputs, name: &str) -> ort::Result<&'a [f32]> {
    outputs[name].try_extract_tensor::<f32>().map(|(_, values)| values)
}

impl Caches {
    /// Each `past` tensor is also the output `present`, so a step appends to it where it lies.
    fn bind(&mut self, session: &Session) -> ort::Result<IoBinding> {
        let mut binding = session.create_binding()?;
        binding.bind_input("log_weights", &self.sound.log_weights)?;
        for (slot, (sound, past)) in self.sound.layers.iter().zip(&mut self.past).enumerate() {
            binding.bind_input(format!("sound_{slot}"), sound)?;
            binding.bind_input(format!("past_{slot}"), past)?;
            binding.bind_output(format!("present_{slot}"), past)?;
        }
        for name in ["next", "log_probability", "no_speech", "languages", "alignment"] {
            binding.bind_output_to_device(name, &MemoryInfo::default())?;
        }
        Ok(binding)
    }

    fn keep_rows(&mut self, keep: &[bool]) -> ort::Result<()> {
        for tensor in self.sound.layers.iter_mut().chain([&mut self.sound.log_weights]).chain(&mut self.past) {
            let (shape, values) = tensor.extract_tensor();
            let row_len = values.len() / keep.len();
            let rows: Vec<&[f32]> =
                values.chunks_exact(row_len).zip(keep).filter_map(|(row, keep)| keep.then_some(row)).collect();
            let mut kept = with_rows(rows.len(), shape)?;
            kept.extract_tensor_mut()
                .1
                .chunks_exact_mut(row_len)
                .zip(rows)
                .for_each(|(to, from)| to.copy_from_slice(from));
            *tensor = kept;
        }
        Ok(())
    }
}
