use std::{
    io::Cursor,
    sync::atomic::{AtomicUsize, Ordering},
};

use callmem_audio::{Clip, Piece, SAMPLE_RATE, VoiceMeter};
use callmem_domain::Glossary;
use callmem_inference::{Engine, Error, Pool, give_back_free_memory};

use crate::{
    Speech, SpeechSettings,
    align::{self, Heard},
    decoder::{Decoder, POSITIONS},
    encoder::Encoder,
    hearing::{Hearing, side_by_side},
    hypothesis::Hypothesis,
    language::Language,
    vocabulary::Vocabulary,
    window::Window,
};

/// Windows decoded together. A full one holds 37 MB of keys and values with the base model.
const BATCH: usize = 2;
/// Sessions of each graph, which divide the cores. Threads that two runs share spend much time waiting for each other.
const SESSIONS: usize = 2;
/// Whisper sometimes skips a sentence or stops early. Anything shorter is mostly a stammer or a noise.
const WORTH_REHEARING: usize = SAMPLE_RATE * 3 / 2;
const HEARINGS: usize = 3;

const CHECK_RECORDING: &[u8] = include_bytes!("../../../models/whisper/good-morning.mp3");
const CHECK_WORDS: &str = "good morning";

pub struct Whisper {
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
    glossary: Glossary,
    pieces_in_hand: AtomicUsize,
}

impl Whisper {
    /// Fetches and optimises the model if need be, and checks that it hears a known phrase.
    pub fn load(engine: &Engine, settings: &SpeechSettings) -> Result<Self, Error> {
        let export = settings.model.export()?;
        let vocabulary = Vocabulary::read(&engine.fetch(&export.manifest.vocabulary)?).map_err(|error| {
            settings.model.error(&format!("its vocabulary cannot be read ({error}); fetch it again"))
        })?;
        let whisper = Self {
            encoder: Encoder::new(Pool::of_at_most(SESSIONS, engine, export.encoder)?),
            decoder: Decoder::new(Pool::of_at_most(SESSIONS, engine, export.decoder)?, export.manifest),
            vocabulary,
            glossary: settings.vocabulary.clone(),
            pieces_in_hand: AtomicUsize::new(0),
        };
        // A broken model hears nothing, which would pass for a silent call.
        if !whisper.hears_check_words(&clips_of(CHECK_RECORDING))? {
            let remedy =
                format!("clear the model cache {}, or use another version of ONNX Runtime", engine.cache().display());
            return Err(settings.model.error(&format!("it mishears a known phrase; {remedy}")));
        }
        Ok(whisper)
    }

    /// The same piece always gives the same speech. `glossary` takes the place of the one in the settings.
    pub fn transcribe(&self, piece: &Piece, glossary: Option<&Glossary>) -> Result<Speech, Error> {
        self.pieces_in_hand.fetch_add(1, Ordering::Relaxed);
        let speech = self.hear_piece(piece, glossary);
        // The text models come next, and need the room.
        if self.pieces_in_hand.fetch_sub(1, Ordering::Relaxed) == 1 {
            self.encoder.close_spare_sessions();
            self.decoder.close_spare_sessions();
            give_back_free_memory();
        }
        speech
    }

    fn hear_piece(&self, piece: &Piece, glossary: Option<&Glossary>) -> Result<Speech, Error> {
        let earlier = self.prompt_for(glossary.unwrap_or(&self.glossary));
        let (mut speech, meter, mut language) = (Speech::default(), VoiceMeter::default(), Language::ENGLISH);
        let mut clips: Vec<&Clip> = piece.clips().iter().collect();
        for _ in 0..HEARINGS {
            let mut skipped = Vec::new();
            let windows = Window::pack(&clips);
            let hear = |batch: &&[Window], before| self.hear(batch, &earlier, before);
            let hearings = side_by_side(&Vec::from_iter(windows.chunks(BATCH)), SESSIONS, language, hear)?;
            for (window, hearing) in windows.iter().zip(hearings) {
                language = hearing.language;
                skipped.extend(passed_over(window, &hearing.clips));
                for (clip, heard) in window.clips.iter().zip(hearing.clips) {
                    if let Heard::Words(sentences) = heard {
                        sentences.into_iter().for_each(|sentence| speech.add(clip, sentence, language, &meter));
                    }
                }
            }
            clips = skipped;
        }
        Ok(speech)
    }

    /// Whisper spells a name as it was spelled in what it takes to have been said just before.
    fn prompt_for(&self, glossary: &Glossary) -> Vec<i64> {
        let mut tokens = match glossary.as_slice() {
            [] => Vec::new(),
            terms => self.vocabulary.tokens(&format!("{}.", terms.join(", "))),
        };
        tokens.truncate(POSITIONS / 2);
        tokens
    }

    /// `language` is that of the window before these.
    fn hear(&self, windows: &[Window], earlier: &[i64], mut language: Language) -> Result<Vec<Hearing>, Error> {
        let sounds: Vec<Vec<i16>> = windows.iter().map(Window::sound).collect();
        let mut hypotheses: Vec<_> = sounds.iter().map(|sound| Hypothesis::for_samples(sound.len())).collect();
        let choose = |row: usize, probabilities: &[f32]| {
            language = language.next(windows[row].clips.iter().map(|clip| clip.speech.len()).sum(), probabilities);
            language
        };
        self.decoder.decode(|| self.encoder.encode(&sounds), &mut hypotheses, earlier, choose)?;
        // Batches run on whichever thread is free, and each would keep a batch's worth for itself.
        give_back_free_memory();
        let hearing = |(window, it): (_, &Hypothesis)| Hearing {
            language: it.language,
            clips: align::share_out(window, it.believed(), &self.vocabulary),
        };
        Ok(windows.iter().zip(&hypotheses).map(hearing).collect())
    }

    fn hears_check_words(&self, clips: &[Clip]) -> Result<bool, Error> {
        let hearings = self.hear(&[Window { clips: clips.iter().collect() }], &[], Language::ENGLISH)?;
        let first = hearings[0].clips.first();
        Ok(matches!(first, Some(Heard::Words(said)) if said[0].text.to_lowercase().starts_with(CHECK_WORDS)))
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
        let words = || Heard::Words(Vec::new());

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
        clips.retain(|clip| clip.samples.len() < 3 * SAMPLE_RATE);
        assert!(!whisper.hears_check_words(&clips[..1]).unwrap());
    }

    #[test]
    fn a_glossary_gets_the_tokens_that_transformers_gives_it() {
        let glossary = "Big Jim's Auto, Zoë Nguyen, X-200".parse().unwrap();
        assert_eq!(
            model_and_call().0.prompt_for(&glossary),
            [5429, 6637, 311, 13738, 11, 10337, 15101, 426, 2794, 16580, 11, 1783, 12, 7629, 13]
        );
    }

    #[test]
    fn a_batch_equals_its_single_windows() {
        let (whisper, clips) = model_and_call();
        let windows: Vec<Window> = clips[..3].iter().map(|clip| Window { clips: vec![clip] }).collect();
        let text = |hearing: Hearing| match &hearing.clips[..] {
            [Heard::Words(said)] => Vec::from_iter(said.iter().map(|sentence| &*sentence.text)).join(" "),
            other => panic!("{other:?}"),
        };
        let hear = |windows: &[Window]| whisper.hear(windows, &[], Language::ENGLISH).unwrap().into_iter().map(text);

        assert_eq!(Vec::from_iter(hear(&windows)), Vec::from_iter(windows.chunks(1).flat_map(hear)));
    }
}
