use std::io::Cursor;

use callmem_audio::{Clip, Piece, SAMPLE_RATE};
use callmem_inference::{Engine, Error};

use crate::{
    SpeechSettings, Utterance,
    align::{self, Heard},
    decoder::Decoder,
    encoder::Encoder,
    hypothesis::Hypothesis,
    vocabulary::Vocabulary,
    window::{WINDOW_SAMPLES, Window},
};

/// Windows decoded together. Each holds 37 MB of keys and values with the base model.
const BATCH: usize = 4;
/// Whisper sometimes skips a sentence or stops early. Anything shorter is mostly a stammer or a noise.
const WORTH_REHEARING: usize = SAMPLE_RATE * 3 / 2;
const HEARINGS: usize = 3;

const CHECK_RECORDING: &[u8] = include_bytes!("../../../models/whisper/good-morning.mp3");
const CHECK_WORDS: &str = "good morning";
/// Far less than a window, to keep loading quick.
const CHECK_SAMPLES: usize = 3 * SAMPLE_RATE;

pub struct Whisper {
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
}

impl Whisper {
    /// Fetches and optimises the model if need be, and checks that it hears a known phrase.
    pub fn load(engine: &Engine, settings: &SpeechSettings) -> Result<Self, Error> {
        let export = settings.model.export()?;
        let vocabulary = Vocabulary::read(&engine.fetch(&export.manifest.vocabulary)?).map_err(|error| {
            settings.model.error(&format!("its vocabulary cannot be read ({error}); fetch it again"))
        })?;
        let whisper = Self {
            encoder: Encoder::new(engine.session(&export.encoder, engine.threads())?),
            decoder: Decoder::new(engine.session(&export.decoder, engine.threads())?, export.manifest),
            vocabulary,
        };
        // A broken model hears nothing, which would pass for a silent call.
        if !whisper.hears_check_words(&clips_of(CHECK_RECORDING))? {
            let remedy =
                format!("clear the model cache {}, or use another version of ONNX Runtime", engine.cache().display());
            return Err(settings.model.error(&format!("it mishears a known phrase; {remedy}")));
        }
        Ok(whisper)
    }

    /// The same piece always gives the same utterances, in no particular order.
    pub fn transcribe(&self, piece: &Piece) -> Result<Vec<Utterance>, Error> {
        let mut utterances = Vec::new();
        let mut clips: Vec<&Clip> = piece.clips().iter().collect();
        for _ in 0..HEARINGS {
            let mut skipped = Vec::new();
            for batch in Window::pack(&clips).chunks(BATCH) {
                for (window, heard) in batch.iter().zip(self.hear(batch, WINDOW_SAMPLES)?) {
                    skipped.extend(passed_over(window, &heard));
                    utterances.extend(window.clips.iter().zip(heard).filter_map(|(clip, heard)| match heard {
                        Heard::Words(text) => Some(Utterance::new(clip, text)),
                        Heard::WithNeighbour | Heard::Nothing => None,
                    }));
                }
            }
            clips = skipped;
        }
        Ok(utterances)
    }

    /// What was heard in each clip of each window.
    fn hear(&self, windows: &[Window], padded_samples: usize) -> Result<Vec<Vec<Heard>>, Error> {
        let sounds: Vec<Vec<i16>> = windows.iter().map(Window::sound).collect();
        let mut hypotheses: Vec<_> = sounds.iter().map(|sound| Hypothesis::for_samples(sound.len())).collect();
        self.decoder.decode(self.encoder.encode(&sounds, padded_samples)?, &mut hypotheses)?;
        let heard = windows.iter().zip(&hypotheses);
        Ok(heard
            .map(|(window, hypothesis)| align::share_out(window, hypothesis.believed(), &self.vocabulary))
            .collect())
    }

    fn hears_check_words(&self, clips: &[Clip]) -> Result<bool, Error> {
        let heard = self.hear(&[Window { clips: clips.iter().collect() }], CHECK_SAMPLES)?;
        Ok(matches!(heard[0].first(), Some(Heard::Words(text)) if text.to_lowercase().starts_with(CHECK_WORDS)))
    }
}

fn clips_of(built_in: &'static [u8]) -> Vec<Clip> {
    let piece = callmem_audio::pieces(Cursor::new(built_in)).ok().and_then(|mut pieces| pieces.next()?.ok());
    piece.expect("the built-in recording decodes").clips().to_vec()
}

/// The clips to hear again: long runs without words, in a window that does hold speech.
fn passed_over<'a>(window: &Window<'a>, heard: &[Heard]) -> Vec<&'a Clip> {
    let clips: Vec<(&Clip, bool)> = window.clips.iter().zip(heard).map(|(&c, h)| (c, *h == Heard::Nothing)).collect();
    let speech = |run: &[(&Clip, bool)]| run.iter().map(|(clip, _)| clip.speech.len()).sum::<usize>();
    clips
        .chunk_by(|a, b| a.1 == b.1)
        .filter(|run| run[0].1 && run.len() < clips.len() && speech(run) >= WORTH_REHEARING)
        .flat_map(|run| run.iter().map(|(clip, _)| *clip))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::window::tests::clip;

    #[test]
    fn only_long_wordless_runs_among_speech_are_heard_again() {
        let clips: Vec<Clip> = (0..5).map(|at| clip(None, 2 * at, 1)).collect();
        let window = Window { clips: clips.iter().collect() };
        let starts = |heard: &[Heard]| -> Vec<usize> {
            passed_over(&window, heard).iter().map(|clip| clip.start / SAMPLE_RATE).collect()
        };
        let words = || Heard::Words("Yes.".into());

        assert_eq!(starts(&[words(), Heard::Nothing, words(), Heard::Nothing, Heard::Nothing]), [6, 8]);
        assert_eq!(starts(&[words(), Heard::WithNeighbour, Heard::Nothing, words(), words()]), [0; 0]);
        assert_eq!(starts(&[const { Heard::Nothing }; 5]), [0; 0]);
    }

    fn model_and_call() -> (Whisper, Vec<Clip>) {
        let engine = Engine::new(Default::default(), None).unwrap();
        let whisper = Whisper::load(&engine, &SpeechSettings::default()).unwrap();
        (whisper, clips_of(include_bytes!("../../../examples/lost-card.mp3")))
    }

    #[test]
    fn the_check_fails_when_the_phrase_is_not_heard() {
        let (whisper, mut clips) = model_and_call();
        clips.retain(|clip| clip.samples.len() < CHECK_SAMPLES);
        assert!(!whisper.hears_check_words(&clips[..1]).unwrap());
    }

    #[test]
    fn a_batch_equals_its_single_windows() {
        let (whisper, clips) = model_and_call();
        let windows: Vec<Window> = clips[..3].iter().map(|clip| Window { clips: vec![clip] }).collect();
        let hear = |windows: &[Window]| whisper.hear(windows, 8 * SAMPLE_RATE).unwrap();

        let together = hear(&windows);
        assert!(together.iter().all(|heard| matches!(heard[..], [Heard::Words(_)])));
        assert_eq!(together, windows.chunks(1).flat_map(hear).collect::<Vec<_>>());
    }
}
