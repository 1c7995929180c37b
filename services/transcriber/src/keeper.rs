//! Keeps a copy of a recording in which no secret can be heard.

use std::ops::Range;

use async_trait::async_trait;
use callmem_audio::{Redacted, Redaction, Source, keypad_tones};
use callmem_domain::{MaskedTurn, Stage, Work};
use callmem_runtime::{Failure, Handler, Ports, Sound};
use callmem_speech::Utterance;
use callmem_store::Extent;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::runtime::Handle;

use crate::{heard, undecodable};

/// Whisper hears this much on either side of speech, so nothing is let through that it did not hear.
const HEARD_MARGIN_S: f64 = 0.3;
const SECRET_MARGIN_S: f64 = 0.5;
const KEY_MARGIN_S: f64 = 0.05;

/// What becomes of a recording once it is transcribed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AudioSettings {
    /// Keep a copy of each recording, with its secrets silenced. Read where a call is accepted.
    pub keep: bool,
}

/// Runs between masking, which finds the secrets, and shredding, which destroys the recording.
pub struct Keeper;

#[async_trait]
impl Handler for Keeper {
    fn stage(&self) -> Stage {
        Stage::Keep
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let staging = ports.staging_for(work).await?;
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let turns = ports.store.read(&work.tenant).await?.turns(&key, work.revision).await?;
        let keys = staging.read_recording(keypad_tones).await?.map_err(undecodable)?;
        let redaction = redaction(&heard(&staging).await?.utterances, &turns, keys);

        let (sink, runtime) = ((ports.clone(), work.clone()), Handle::current());
        let put = move |number, chunk: &[u8]| runtime.block_on(sink.0.put_sound(&sink.1, number, chunk));
        let extent = staging.read_recording(move |recording| copy(recording, &redaction, put)).await??;

        let mut tx = ports.store.finish(work).await?;
        if let Some(extent) = extent {
            tx.mark_recording_kept(work.revision, extent).await?;
        }
        tx.then(Stage::Shred, 0..1).await?;
        Ok(tx.commit().await?)
    }
}

/// Lets through only what became English words, since keys and all other speech can hold secrets unseen. Words have
/// no times of their own, so a secret takes its whole turn with it.
fn redaction(heard: &[Utterance], turns: &[MaskedTurn], keys: Vec<Range<f64>>) -> Redaction {
    let widen = |seconds: Range<f64>, margin| seconds.start - margin..seconds.end + margin;
    let audible = heard.iter().filter(|said| said.language.is_none());
    let audible = audible.map(|said| (said.channel, widen(said.start_s..said.end_s, HEARD_MARGIN_S)));
    let secret = turns.iter().filter(|turn| turn.text.as_str().contains('*'));
    let secret = secret.map(|turn| turn.start_s.unwrap_or(0.0)..turn.end_s.unwrap_or(f64::INFINITY));
    let secret = secret.map(|seconds| widen(seconds, SECRET_MARGIN_S));
    let keys = keys.into_iter().map(|seconds| widen(seconds, KEY_MARGIN_S));
    Redaction { audible: audible.collect(), secret: secret.chain(keys).collect() }
}

/// Gives `put` each chunk with its number, for as long as it wants them. The first goes last, as it states the length.
fn copy(
    recording: impl Source,
    redaction: &Redaction,
    mut put: impl FnMut(u64, &[u8]) -> Result<bool, Failure>,
) -> Result<Option<Extent>, Failure> {
    let mut redacted = Redacted::new(recording, redaction).map_err(undecodable)?;
    let (mut first, mut waiting, mut bytes) = (Vec::new(), vec![0; Redacted::HEADER_BYTES], 0);
    for number in 0.. {
        while waiting.len() < Sound::CHUNK_BYTES && redacted.read_into(&mut waiting).map_err(undecodable)? {}
        let chunk: Vec<u8> = waiting.drain(..waiting.len().min(Sound::CHUNK_BYTES)).collect();
        bytes += chunk.len() as u64;
        if chunk.is_empty() {
            break;
        } else if number == 0 {
            first = chunk;
        } else if !put(number, &chunk)? {
            return Ok(None);
        }
    }
    first[..Redacted::HEADER_BYTES].copy_from_slice(&redacted.header());
    Ok(put(0, &first)?.then_some(Extent { bytes, milliseconds: redacted.milliseconds() }))
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, io::Cursor};

    use callmem_domain::{MaskedText, Role, Turn};

    use super::*;

    const CALL: &[u8] = include_bytes!("../../../examples/lost-card.mp3");

    #[test]
    fn a_secret_takes_its_whole_turn_and_only_english_words_are_let_through() {
        let said = |start_s, end_s| Utterance { channel: Some(2), start_s, end_s, ..Utterance::default() };
        let turn = |text, start_s, end_s| {
            Turn { start_s: Some(start_s), end_s: Some(end_s), ..Turn::new(Role::Customer, text) }
                .map_text(MaskedText::derived)
        };
        let heard = [said(1.3, 1.7), said(9.3, 9.7), Utterance { language: Some("Welsh".into()), ..said(20.0, 21.0) }];
        let turns = [turn("Hello.", 1.3, 1.7), turn("It is ****.", 9.5, 12.0)];
        let Redaction { audible, secret } = redaction(&heard, &turns, vec![1.55..1.95; 1]);
        assert_eq!(audible, [(Some(2), 1.0..2.0), (Some(2), 9.0..10.0)]);
        assert_eq!(secret, [9.0..12.5, 1.5..2.0]);
    }

    #[test]
    fn the_chunks_make_one_file_as_long_as_the_recording() {
        let mut chunks = BTreeMap::new();
        let put = |number, chunk: &[u8]| Ok(chunks.insert(number, chunk.to_vec()).is_none());
        let extent = copy(Cursor::new(CALL), &Redaction::default(), put).unwrap().unwrap();

        assert!(chunks.len() > 1 && chunks.values().rev().skip(1).all(|chunk| chunk.len() == Sound::CHUNK_BYTES));
        let file: Vec<u8> = chunks.into_values().flatten().collect();
        assert_eq!(file.len() as u64, extent.bytes);
        let [copy, original] = [file, CALL.to_vec()].map(|it| callmem_audio::inspect(Cursor::new(it)).unwrap());
        assert_eq!((copy.channels, copy.sample_rate), (original.channels, original.sample_rate));
        // An MP3 encoder's delay, which is trimmed in decoding and so is no part of any turn's times.
        assert_eq!(((original.seconds - copy.seconds) * f64::from(copy.sample_rate)).round(), 1105.0);
    }

    #[test]
    fn copying_stops_once_the_sound_is_not_wanted() {
        let mut offered = 0;
        let refuse = |_, _: &[u8]| {
            offered += 1;
            Ok(false)
        };
        assert_eq!(copy(Cursor::new(CALL), &Redaction::default(), refuse), Ok(None));
        assert_eq!(offered, 1);
    }
}
