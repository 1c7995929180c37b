//! Files as people save them, all derived from the example call.

mod codecs;

use std::{
    f32::consts::TAU,
    fs::File,
    io::{Cursor, Write},
    sync::LazyLock,
};

use callmem_audio::{Clip, Piece, Redacted, Redaction, SAMPLE_RATE, inspect, is_audio, keypad_tones, pieces};
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

const CALL: &[u8] = include_bytes!("../../../../examples/lost-card.mp3");
const DATA_LEN_AT: usize = 40;

/// The first ten seconds of each channel: the agent speaks, then the customer.
static VOICES: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| {
    let mut voices = [(); 2].map(|()| vec![0.0; 10 * SAMPLE_RATE]);
    for clip in clips(CALL) {
        let voice = voices[usize::from(clip.channel.unwrap()) - 1].iter_mut().skip(clip.start);
        voice.zip(clip.samples).for_each(|(slot, sample)| *slot = f32::from(sample) / 32768.0);
    }
    voices
});

#[derive(Clone, Copy, Debug)]
enum Coding {
    Integer(u16),
    Float(u16),
    MuLaw,
    ALaw,
}

impl Coding {
    fn tag_and_bits(self) -> (u16, u16) {
        match self {
            Self::Integer(bits) => (1, bits),
            Self::Float(bits) => (3, bits),
            Self::ALaw => (6, 8),
            Self::MuLaw => (7, 8),
        }
    }

    fn write(self, sample: f32, bytes: &mut Vec<u8>) {
        let (whole, sign) = ((sample * 2_f32.powi(31)) as i32, u8::from(sample < 0.0) << 7);
        let segment_and_step = |level: u32| match level.max(1).ilog2().saturating_sub(7) {
            0 if matches!(self, Self::ALaw) => (level >> 4) as u8,
            segment => (segment << 4 | level >> (segment + 3) & 15) as u8,
        };
        match self {
            Self::Integer(8) => bytes.push((whole >> 24) as u8 ^ 0x80),
            Self::Integer(bits) => bytes.extend(&whole.to_le_bytes()[usize::from(4 - bits / 8)..]),
            Self::Float(32) => bytes.extend(sample.to_le_bytes()),
            Self::Float(_) => bytes.extend(f64::from(sample).to_le_bytes()),
            Self::MuLaw => bytes.push(!(sign | segment_and_step((whole.unsigned_abs() >> 16) + 132))),
            Self::ALaw => bytes.push((sign | segment_and_step(whole.unsigned_abs() >> 16)) ^ 0xd5),
        }
    }
}

fn header(tag: u16, bits: u16, channels: u16, rate: u32, data_len: u32) -> Vec<u8> {
    let frame_len = channels * bits / 8;
    let [tag, channels, alignment, bits] = [tag, channels, frame_len, bits].map(u16::to_le_bytes);
    let [riff_len, rate, byte_rate, data_len] =
        [data_len.saturating_add(36), rate, rate * u32::from(frame_len), data_len].map(u32::to_le_bytes);
    let format = [&tag[..], &channels, &rate, &byte_rate, &alignment, &bits].concat();
    [&b"RIFF"[..], &riff_len, b"WAVEfmt \x10\0\0\0", &format, b"data", &data_len].concat()
}

fn wav_as(coding: Coding, rate: usize, channels: &[&[f32]]) -> Vec<u8> {
    let mut data = Vec::new();
    for frame in 0..channels[0].len() * rate / SAMPLE_RATE {
        channels.iter().for_each(|channel| coding.write(channel[frame * SAMPLE_RATE / rate], &mut data));
    }
    let (tag, bits) = coding.tag_and_bits();
    [header(tag, bits, channels.len() as u16, rate as u32, data.len() as u32), data].concat()
}

fn wav(channels: &[&[f32]]) -> Vec<u8> {
    wav_as(Coding::Integer(16), SAMPLE_RATE, channels)
}

fn spliced(file: &[u8], at: usize, remove: usize, insert: &[u8]) -> Vec<u8> {
    [&file[..at], insert, &file[at + remove..]].concat()
}

/// A file that goes on with zeros, which take no room.
fn padded(head: &[u8], len: u64) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(head).and_then(|()| file.set_len(len)).unwrap();
    file
}

fn read(file: &[u8]) -> Result<Vec<Piece>, String> {
    pieces(Cursor::new(file.to_vec())).and_then(Iterator::collect).map_err(|error| error.to_string())
}

fn is_cut_short(file: &[u8]) -> bool {
    inspect(Cursor::new(file.to_vec())).unwrap().is_cut_short
}

fn clips(file: &[u8]) -> Vec<Clip> {
    read(file).unwrap().iter().flat_map(Piece::clips).cloned().collect()
}

/// Each channel that speaks, and the second, rounded, at which it first does.
fn entrances(file: &[u8]) -> Vec<(Option<u8>, usize)> {
    let mut clips = clips(file);
    clips.dedup_by_key(|clip| clip.channel);
    clips.iter().map(|clip| (clip.channel, (clip.start + clip.speech.start + SAMPLE_RATE / 2) / SAMPLE_RATE)).collect()
}

fn sum(a: &[f32], gain: f32, b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + gain * b).collect()
}

fn tones(hertz: &[f32], on_s: f32, every_s: f32) -> Vec<f32> {
    let sample = |time: f32| hertz.iter().map(|hertz| 0.2 * (TAU * hertz * time).sin()).sum();
    let times = (0..6 * SAMPLE_RATE).map(|at| at as f32 / SAMPLE_RATE as f32);
    times.map(|time| if time % every_s < on_s { sample(time) } else { 0.0 }).collect()
}

#[test]
fn every_coding_and_rate_gives_the_same_speakers_at_the_same_times() {
    use Coding::*;
    let [agent, customer] = &*VOICES;
    let kinds = [(MuLaw, 8000), (ALaw, 8000), (Integer(8), 11_025), (Integer(16), 44_100), (Integer(24), 48_000)];
    for (coding, rate) in kinds.into_iter().chain([(Integer(32), 16_000), (Float(32), 22_050), (Float(64), 8000)]) {
        let file = wav_as(coding, rate, &[agent, customer]);
        assert_eq!(entrances(&file), [(Some(1), 0), (Some(2), 5)], "{coding:?}");
        let info = inspect(Cursor::new(file)).unwrap();
        assert_eq!((info.channels, info.sample_rate as usize, info.seconds), (2, rate, 10.0));
    }
}

#[test]
fn a_redacted_copy_keeps_time_and_sounds_only_where_allowed() {
    let hum = tones(&[440.0], 1.0, 1.0);
    let redaction = Redaction { audible: vec![(Some(1), 0.0..4.0), (None, 5.0..9.0)], secret: vec![2.0..3.0; 1] };
    for (rate, kept_rate) in [(8000, 8000), (11_025, 11_025), (44_100, SAMPLE_RATE)] {
        let file = wav_as(Coding::Integer(24), rate, &[&hum, &hum]);
        let (mut redacted, mut data) = (Redacted::new(Cursor::new(file), &redaction).unwrap(), Vec::new());
        while redacted.read_into(&mut data).unwrap() {}

        assert_eq!(redacted.header(), header(1, 16, 2, kept_rate as u32, data.len() as u32));
        assert_eq!(redacted.milliseconds(), 6000);
        let sounds = |channel| {
            let is_heard = |second: &[u8]| second.chunks(2).skip(channel).step_by(2).any(|sample| sample != [0, 0]);
            String::from_iter(data.chunks(4 * kept_rate).map(|second| if is_heard(second) { '~' } else { '_' }))
        };
        assert_eq!([0, 1].map(sounds), ["~~_~_~", "_____~"], "{rate}");
    }
}

#[test]
fn unusual_headers_give_the_clean_files_pieces() {
    let clean = wav(&[&VOICES[0]]);
    let extension = b"\x16\0\x10\0\x04\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let variants = [
        ("streamed", spliced(&clean, DATA_LEN_AT, 4, &[0xff; 4])),
        ("streamed by sox", spliced(&clean, DATA_LEN_AT, 4, &0x7fff_f000_u32.to_le_bytes())),
        ("never closed", spliced(&clean, DATA_LEN_AT, 4, &[0; 4])),
        ("too short", spliced(&clean, DATA_LEN_AT, 4, &64_000_u32.to_le_bytes())),
        ("too long", spliced(&clean, DATA_LEN_AT, 4, &2_000_000_000_u32.to_le_bytes())),
        ("odd chunk", spliced(&clean, 36, 0, b"LIST\x03\0\0\0abc\0")),
        ("trailing chunk", [&clean[..], b"LIST\0\x04\0\0", &[0x55; 1024]].concat()),
        ("extensible", spliced(&spliced(&clean, 36, 0, extension), 16, 6, b"\x28\0\0\0\xfe\xff")),
        ("tagged", spliced(&clean, 0, 0, b"ID3\x04\0\0\0\0\0\x02xx")),
    ];
    let expected = read(&clean);
    assert!(!clips(&clean).is_empty());
    for (name, file) in variants {
        assert!(is_audio(&file[..12]), "{name}");
        assert_eq!(read(&file), expected, "{name}");
        assert!(!is_cut_short(&file), "{name}");
    }
}

#[test]
fn a_wav_that_lacks_more_than_a_second_is_cut_short() {
    let clean = wav(&[&VOICES[0]]);
    let without = |samples: usize| is_cut_short(&clean[..clean.len() - 2 * samples]);
    assert_eq!([0, SAMPLE_RATE / 2, 2 * SAMPLE_RATE].map(without), [false, false, true]);
}

#[test]
fn mp3_is_read_inside_wav_and_joined_end_to_end() {
    let in_wav = [&header(0x55, 0, 2, 16_000, CALL.len() as u32), CALL].concat();
    assert_eq!(read(&in_wav), read(CALL));
    let last_start = |file: &[u8]| clips(file).iter().map(|clip| clip.start / SAMPLE_RATE).max().unwrap();
    assert!(last_start(&CALL.repeat(2)) > last_start(CALL) + 35);
}

#[test]
fn channels_that_copy_each_other_are_mono() {
    let both = sum(&VOICES[0], 1.0, &VOICES[1]);
    assert_eq!(read(&wav(&[&both, &both])), read(&wav(&[&both])));
    assert_eq!(entrances(&wav(&[&both, &sum(&both, -0.5, &both)])), [(None, 0)]);
}

#[test]
fn an_echo_is_not_a_speaker_but_a_quiet_interruption_is() {
    let [agent, customer] = &*VOICES;
    let late = [&[0.0; SAMPLE_RATE / 10], &agent[..]].concat();
    assert_eq!(entrances(&wav(&[agent, &sum(customer, 0.1, &late)])), [(Some(1), 0), (Some(2), 5)]);
    let interruption: Vec<f32> = customer[4 * SAMPLE_RATE..].iter().map(|sample| sample * 0.1).collect();
    assert_eq!(entrances(&wav(&[&agent[..interruption.len()], &interruption])), [(Some(1), 0), (Some(2), 1)]);
}

#[test]
fn cross_talk_that_runs_into_a_channels_own_speech_is_cut_from_it() {
    let [agent, customer] = &*VOICES;
    // The customer begins as the agent ends.
    let customer = [&customer[SAMPLE_RATE * 7 / 10..], &[0.0; SAMPLE_RATE * 7 / 10]].concat();
    for (gain, delay, softer) in [(0.05, 1000, 0.0), (0.3, 0, 0.75), (0.5, 100, 0.0)] {
        let agent = &sum(agent, -softer, agent);
        let late = |voice: &[f32]| [&vec![0.0; delay], voice].concat();
        let clips = clips(&wav(&[&sum(agent, gain, &late(&customer)), &sum(&customer, gain, &late(agent))]));
        for clip in &clips {
            let middle = (clip.start + clip.speech.start.midpoint(clip.speech.end)) / SAMPLE_RATE;
            assert_eq!(clip.channel, Some(if middle < 4 { 1 } else { 2 }), "{gain} at {middle} s");
        }
        let speech: usize = clips.iter().map(|clip| clip.speech.len()).sum();
        assert!((7..10).contains(&(speech / SAMPLE_RATE)), "{gain}: {speech}");
    }
}

#[test]
fn keypad_tones_are_found_under_speech_and_speech_alone_has_few() {
    let [agent, customer] = &*VOICES;
    let keys = tones(&[852.0, 1477.0], 0.06, 0.5);
    for rate in [8000, 16_000] {
        let file = wav_as(Coding::MuLaw, rate, &[&customer[..keys.len()], &sum(agent, 0.7, &keys)]);
        let found = keypad_tones(Cursor::new(file)).unwrap();
        for key in 0..12 {
            assert!(found.iter().any(|tone| tone.contains(&(0.5 * f64::from(key) + 0.03))), "{key}: {found:?}");
        }
    }
    assert!(keypad_tones(Cursor::new(CALL)).unwrap().len() <= 2);
}

#[test]
fn a_key_is_found_though_either_of_its_tones_is_8_db_fainter() {
    let keys_found = |loud, faint, decibels: f32| {
        let keys = sum(&tones(&[loud], 0.06, 0.5), 10_f32.powf(-decibels / 20.0), &tones(&[faint], 0.06, 0.5));
        keypad_tones(Cursor::new(wav_as(Coding::MuLaw, 8000, &[&keys]))).unwrap().len()
    };
    for (row, column) in [(697.0, 1209.0), (770.0, 1336.0), (852.0, 1477.0), (941.0, 1336.0)] {
        assert_eq!([keys_found(row, column, 8.0), keys_found(column, row, 8.0)], [12, 12], "{row} and {column}");
        assert_eq!(keys_found(row, column, 20.0), 0, "one tone is no key");
    }
}

#[test]
fn silence_hum_ringing_and_keys_hold_no_speech() {
    let sounds = [
        tones(&[], 1.0, 1.0),
        tones(&[50.0, 150.0], 1.0, 1.0),
        tones(&[440.0, 480.0], 2.0, 4.0),
        tones(&[400.0], 0.4, 0.8),
        tones(&[770.0, 1336.0], 0.12, 0.25),
    ];
    for (index, sound) in sounds.iter().enumerate() {
        assert_eq!(entrances(&wav(&[sound])), [], "sound {index}");
    }
}

#[test]
fn soft_speech_straight_after_a_loud_tone_is_kept() {
    let soft = sum(&VOICES[0], -0.7, &VOICES[0]);
    let clips = clips(&wav(&[&[tones(&[440.0, 480.0], 1.0, 1.0), soft].concat()]));
    assert!(clips.iter().any(|clip| (clip.start..clip.start + clip.samples.len()).contains(&(7 * SAMPLE_RATE))));
}

#[test]
fn a_long_call_is_cut_in_a_pause_and_read_a_piece_at_a_time() {
    let sound = wav(&[&VOICES[0]]).split_off(DATA_LEN_AT + 4).repeat(34);
    let file = padded(&[header(1, 16, 1, 16_000, 0), sound].concat(), 1 << 30);
    let pieces: Vec<Piece> = pieces(file).unwrap().take(2).map(Result::unwrap).collect();

    let first_late = pieces[1].clips().first().unwrap();
    assert!((270..=330).contains(&(first_late.start / SAMPLE_RATE)));
    assert_eq!(first_late.start / SAMPLE_RATE % 10 % 9, 0, "the piece begins with a sentence");
    let clips = pieces.iter().flat_map(Piece::clips);
    assert!((34 * 3..34 * 5).contains(&(clips.map(|clip| clip.speech.len()).sum::<usize>() / SAMPLE_RATE)));
}

#[test]
fn each_bad_file_gets_one_line_with_its_cause() {
    let clean = wav(&[&VOICES[0]]);
    let cases: [(&[u8], &str); 11] = [
        (b"", "is empty"),
        (&header(1, 16, 1, 8000, 0), "is empty"),
        (&clean[..30], "truncated: it ends before"),
        (&CALL[..20], "truncated: it ends before"),
        (b"{\"turns\": []}", "not a recording"),
        (b"OggS\0\x02\0\0\0\0\0\0", "truncated: it ends before"),
        (b"\0\0\0\x10ftypM4A \0\0\0\0\0\0\x10\0mdatsound", "MP4 index is missing"),
        (&clean.repeat(2), "another WAV file is joined"),
        (&header(1, 16, 6, 8000, 0), "has 6 channels"),
        (&header(1, 16, 1, 4000, 0), "4000 Hz"),
        (&[&clean[..12], &[0; 99]].concat(), "damaged"),
    ];
    for (file, cause) in cases {
        let message = inspect(Cursor::new(file.to_vec())).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains('\n'), "{message}");
        assert_eq!(read(file), Err(message));
    }
}

#[test]
fn a_recording_past_a_limit_is_refused() {
    let gsm = spliced(&header(0x31, 0, 1, 8000, 0), 32, 2, &[65, 0]);
    let refusal = |len| inspect(padded(&gsm, len)).unwrap_err().to_string();
    assert!(refusal(13 * 3600 * 1625).contains("longer than 12 hours"));
    assert!(refusal(5 << 30).contains("larger than 4 GiB"));
}

#[test]
fn text_in_any_encoding_is_not_audio() {
    for head in [&b"\xff\xfe{\0\"\0"[..], b"\xfe\xff\0{", b"\xef\xbb\xbf{", b"ID3,customer", b"WEBVTT", b""] {
        assert!(!is_audio(head), "{head:?}");
    }
}

#[test]
fn a_piece_survives_storage_and_a_cut_one_is_refused() {
    let piece = &read(CALL).unwrap()[0];
    let bytes = piece.to_bytes();
    assert_eq!(&Piece::from_bytes(&bytes).unwrap(), piece);
    for len in [0, 6, 10, 30, bytes.len() - 1] {
        assert!(Piece::from_bytes(&bytes[..len]).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..ProptestConfig::default()
    })]

    #[test]
    fn a_corrupt_file_is_refused_or_gives_sound_pieces(is_mp3: bool, changes in vec(any::<(Index, u8)>(), 1..6)) {
        let mut file = match is_mp3 {
            true => [&CALL[..60], &CALL[1000..4000]].concat(),
            false => wav_as(Coding::Float(32), 8000, &[&VOICES[0][..SAMPLE_RATE / 2]]),
        };
        let reach = if is_mp3 { file.len() } else { 64 };
        changes.iter().for_each(|(at, byte)| file[at.index(reach)] = *byte);
        match read(&file) {
            Ok(pieces) => prop_assert_eq!(&Piece::from_bytes(&pieces[0].to_bytes()).unwrap(), &pieces[0]),
            Err(message) => prop_assert!(!message.contains('\n')),
        }
    }
}
