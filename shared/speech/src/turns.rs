//! From utterances, which end at every pause, to the turns of a conversation.

use std::ops::AddAssign;

use callmem_audio::{Clip, SAMPLE_RATE, Variation, Voice, VoiceMeter};
use callmem_domain::{AudioChannel, Languages, Role, Turn};
use serde::{Deserialize, Serialize};

use crate::{
    align::{Sentence, ends_sentence},
    language::Language,
    speakers,
};

/// A sentence stays whole across a pause this long, so that a number read out in groups is one turn.
const PAUSE_IN_SENTENCE_S: f64 = 2.5;
/// Someone whom the other speaker broke in on has kept the floor if they go on this soon.
const PAUSE_WHEN_INTERRUPTED_S: f64 = 0.8;
/// With nobody else speaking, a new sentence this soon belongs to the same turn.
const PAUSE_IN_TURN_S: f64 = 3.0;
/// A turn this long ends at its next pause, so that a search hit stays readable.
const LONG_TURN_S: f64 = 45.0;

/// What was heard in a piece of a recording or, added up, in all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Speech {
    /// In no particular order.
    pub utterances: Vec<Utterance>,
    variation: Variation,
}

/// What was said on one channel, up to a pause or the end of a sentence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Utterance {
    /// 1 or 2; `None` in a mono recording.
    pub channel: Option<u8>,
    pub start_s: f64,
    pub end_s: f64,
    pub text: String,
    /// Its name, unless it is English.
    pub language: Option<String>,
    pub voice: Voice,
}

impl Utterance {
    /// Whether the words alone suggest that `next` is by the same speaker.
    fn runs_into(&self, next: &Self) -> bool {
        next.start_s - self.end_s <= if ends_sentence(&self.text) { 0.0 } else { PAUSE_IN_SENTENCE_S }
    }

    /// `next` is by the same speaker, if that `is_known`.
    fn goes_on_with(&self, next: &Self, is_known: bool, interrupted: bool) -> bool {
        let longest_pause = match (ends_sentence(&self.text), interrupted) {
            (false, false) => PAUSE_IN_SENTENCE_S,
            (false, true) => PAUSE_WHEN_INTERRUPTED_S,
            (true, false) if is_known => PAUSE_IN_TURN_S,
            // Any new sentence after a pause may be the other speaker's, or answer them.
            (true, _) => 0.0,
        };
        next.start_s - self.end_s <= longest_pause
            && self.end_s - self.start_s < LONG_TURN_S
            && self.language.is_some() == next.language.is_some()
    }
}

impl AddAssign for Speech {
    fn add_assign(&mut self, other: Self) {
        self.utterances.extend(other.utterances);
        self.variation += other.variation;
    }
}

impl Speech {
    pub(crate) fn add(&mut self, clip: &Clip, sentence: Sentence, language: Language, meter: &VoiceMeter) {
        let seconds = |sample: usize| (clip.start + sample) as f64 / SAMPLE_RATE as f64;
        self.utterances.push(Utterance {
            channel: clip.channel,
            start_s: seconds(sentence.speech.start),
            end_s: seconds(sentence.speech.end),
            text: sentence.text,
            language: language.foreign_name().map(String::from),
            voice: meter.measure(&clip.samples[sentence.speech], &mut self.variation),
        });
    }

    /// The turns of the call, by their start, and the language of those that are not in English.
    pub fn into_turns(mut self) -> (Vec<Turn>, Languages) {
        self.utterances.sort_by(|a, b| a.start_s.total_cmp(&b.start_s).then(a.channel.cmp(&b.channel)));
        let mut joined: Vec<(Option<String>, Utterance)> = Vec::new();
        for (speaker, next) in self.speakers().into_iter().zip(self.utterances) {
            let count = joined.len();
            match joined.iter_mut().enumerate().rfind(|(_, (whose, _))| *whose == speaker) {
                Some((at, (_, turn))) if turn.goes_on_with(&next, speaker.is_some(), at + 1 < count) => {
                    turn.end_s = next.end_s;
                    turn.text.extend([" ", &next.text]);
                }
                _ => joined.push((speaker, next)),
            }
        }
        let languages =
            joined.iter().enumerate().filter_map(|(at, (_, turn))| Some((at, turn.language.clone()?))).collect();
        let turn = |(speaker, Utterance { start_s, end_s, text, .. })| Turn {
            speaker,
            start_s: Some(start_s),
            end_s: Some(end_s),
            ..Turn::new(Role::Unknown, text)
        };
        (joined.into_iter().map(turn).collect(), languages)
    }

    /// By channel if both speak, and otherwise by voice.
    fn speakers(&self) -> Vec<Option<String>> {
        let said = &self.utterances;
        if [1, 2].iter().all(|&channel| said.iter().any(|it| it.channel == Some(channel))) {
            return said.iter().map(|it| it.channel.map(AudioChannel::label)).collect();
        }
        let runs_on = [false].into_iter().chain(said.windows(2).map(|pair| pair[0].runs_into(&pair[1])));
        let voices: Vec<(&Voice, bool)> = said.iter().map(|it| &it.voice).zip(runs_on).collect();
        match speakers::tell_apart(&voices, &self.variation) {
            Some(numbers) => numbers.iter().map(|number| Some(format!("speaker {number}"))).collect(),
            None => vec![None; said.len()],
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    /// Each utterance is a channel (0 for mono), a start and its text, and lasts one second.
    fn texts(said: &[(u8, f64, &str)]) -> Vec<String> {
        let utterance = |&(channel, start_s, text): &(u8, f64, &str)| Utterance {
            channel: (channel > 0).then_some(channel),
            start_s,
            end_s: start_s + 1.0,
            text: text.into(),
            ..Utterance::default()
        };
        let speech = Speech { utterances: said.iter().map(utterance).collect(), ..Speech::default() };
        speech.into_turns().0.into_iter().map(|turn| turn.text).collect()
    }

    #[test]
    fn channels_interleave_and_a_speaker_keeps_the_turn_until_a_long_pause() {
        let said = [(1, 0.0, "Hello."), (1, 1.5, "Name?"), (1, 5.0, "Thanks."), (1, 60.0, "Done."), (2, 3.0, "Ada.")];
        assert_eq!(texts(&said), ["Hello. Name?", "Ada.", "Thanks.", "Done."]);
    }

    #[test]
    fn a_murmur_from_the_listener_does_not_split_a_number() {
        let said = [(2, 0.0, "It is 4242,"), (1, 0.9, "Yes."), (2, 1.6, "4242.")];
        assert_eq!(texts(&said), ["It is 4242, 4242.", "Yes."]);
    }

    #[test]
    fn sentences_with_no_pause_between_them_stay_together() {
        assert_eq!(texts(&[(2, 0.0, "4242."), (1, 0.5, "Yes."), (2, 1.0, "4242.")]), ["4242. 4242.", "Yes."]);
    }

    #[test]
    fn mono_is_cut_at_pauses_between_sentences() {
        let said = [(0, 0.0, "Your address?"), (0, 1.4, "12 Mill Lane,"), (0, 4.0, "York."), (0, 5.5, "Thanks.")];
        assert_eq!(texts(&said), ["Your address?", "12 Mill Lane, York.", "Thanks."]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn every_word_is_kept_whatever_the_order_of_pieces(gaps in vec((0..3u8, 0.1..5.0, any::<bool>()), 0..80)) {
            let mut now = 0.0;
            let mut said = Vec::new();
            for (channel, gap, ends_sentence) in gaps {
                now += gap;
                said.push((channel, now, if ends_sentence { "end." } else { "and" }));
            }
            let in_order = texts(&said);
            prop_assert_eq!(in_order.join(" ").split_whitespace().count(), said.len());
            said.reverse();
            prop_assert_eq!(texts(&said), in_order);
        }
    }
}
