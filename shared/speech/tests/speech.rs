//! The real model, on the example call.

use std::{f32::consts::TAU, io::Cursor, sync::LazyLock};

use callmem_audio::{SAMPLE_RATE, pieces};
use callmem_domain::{Glossary, Turn};
use callmem_inference::Engine;
use callmem_speech::{Speech, SpeechModel, SpeechSettings, Whisper};

const CALL: &[u8] = include_bytes!("../../../examples/lost-card.mp3");
/// A phrase from each of its turns, and when the turn begins.
const SAID: [(&str, f64); 7] = [
    ("how can i help you today", 0.2),
    ("i lost my debit card", 4.9),
    ("sorry to hear that", 13.7),
    ("number is", 19.1),
    ("replacement card tomorrow", 23.3),
    ("do not call me at work", 29.2),
    ("made a note", 34.6),
];

static WHISPER: LazyLock<Whisper> =
    LazyLock::new(|| Whisper::load(&Engine::new(Default::default(), None).unwrap(), &Default::default()).unwrap());

fn transcribe(file: Vec<u8>) -> Vec<Turn> {
    transcribe_with(file, None)
}

fn transcribe_with(file: Vec<u8>, glossary: Option<&Glossary>) -> Vec<Turn> {
    let mut speech = Speech::default();
    pieces(Cursor::new(file))
        .unwrap()
        .for_each(|piece| speech += WHISPER.transcribe(&piece.unwrap(), glossary).unwrap());
    let (turns, languages) = speech.into_turns();
    assert!(languages.is_empty(), "{languages:?}");
    turns
}

/// Mono, 16 bits, 8 kHz, of unstated length.
fn telephone_wav(samples: impl Iterator<Item = i16>) -> Vec<u8> {
    let header = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\0\0\0\0";
    header.iter().copied().chain(samples.flat_map(i16::to_le_bytes)).collect()
}

/// The example call's seven turns, by speakers with this label and a number.
fn assert_alternates(turns: &[Turn], label: &str) {
    assert_eq!(turns.len(), SAID.len(), "{turns:#?}");
    for (index, (turn, (phrase, start_s))) in turns.iter().zip(SAID).enumerate() {
        assert_eq!(turn.speaker, Some(format!("{label} {}", index % 2 + 1)));
        assert!(turn.text.to_lowercase().contains(phrase), "{turn:?}");
        assert!((turn.start_s.unwrap() - start_s).abs() < 0.3, "{turn:?}");
    }
}

/// Those of the example call's channels, as one, at 8 kHz.
fn mixed(channels: &[u8]) -> Vec<i16> {
    let mut mixed = vec![0; 40 * SAMPLE_RATE];
    let piece = pieces(Cursor::new(CALL)).unwrap().next().unwrap().unwrap();
    for clip in piece.clips().iter().filter(|clip| channels.contains(&clip.channel.unwrap())) {
        mixed[clip.start..].iter_mut().zip(&clip.samples).for_each(|(sum, sample)| *sum += sample / 2);
    }
    mixed.chunks_exact(2).map(|pair| pair[0] / 2 + pair[1] / 2).collect()
}

#[test]
fn a_stereo_call_alternates_between_its_channels() {
    let turns = transcribe(CALL.to_vec());
    assert_alternates(&turns, "channel");
    assert_eq!(turns[3].text.replace(|c: char| !c.is_ascii_digit(), ""), "7394");
}

#[test]
fn a_mono_telephone_call_alternates_between_its_voices_also_beside_a_silent_channel() {
    let mut file = telephone_wav(mixed(&[1, 2]).into_iter().flat_map(|sample| [0, sample]));
    file[22] = 2;
    assert_alternates(&transcribe(file), "speaker");
}

#[test]
fn one_voice_is_not_split_in_two_and_a_glossary_spells_its_names() {
    let glossary = "Jaymes Foster, Acme".parse().unwrap();
    let turns = transcribe_with(telephone_wav(mixed(&[2]).into_iter()), Some(&glossary));
    assert!(turns.iter().all(|turn| turn.speaker.is_none()), "{turns:#?}");
    let text = Vec::from_iter(turns.into_iter().map(|turn| turn.text)).join(" ");
    assert!(text.contains("Jaymes Foster") && !text.contains("Acme"), "{text}");
}

#[test]
fn silence_noise_and_music_give_no_words() {
    let mut seed = 1_u32;
    let mut hiss = move |_| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) as i16 / 6
    };
    let chords = |at: usize| {
        let (root, time) = ([220.0, 262.0, 330.0, 294.0][at / 3200 % 4], at as f32 / 8000.0);
        let notes: f32 = [1.0, 1.25, 1.5, 2.0, 2.5, 3.0].iter().map(|step| (TAU * root * step * time).sin()).sum();
        (3000.0 * notes * (-5.0 * (time % 0.4)).exp()) as i16
    };
    let sounds: [&mut dyn FnMut(usize) -> i16; 3] = [&mut |_| 0, &mut hiss, &mut { chords }];
    for sound in sounds {
        assert_eq!(transcribe(telephone_wav((0..80_000).map(sound))), []);
    }
}

#[test]
fn a_setting_names_the_size_and_a_wrong_name_lists_the_right_ones() {
    let read = |name: &str| serde_json::from_value::<SpeechSettings>(serde_json::json!({ "model": name }));
    assert_eq!(read("openai/whisper-small").unwrap().model, SpeechModel::Small);
    assert!(read("huge").unwrap_err().to_string().contains("openai/whisper-base"));
}
