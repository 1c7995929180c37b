//! Files that ffmpeg makes, read back and compared with its own decoding of them.

use std::{fs, io::Cursor, process::Command};

use callmem_audio::{Redacted, Redaction, SAMPLE_RATE, inspect, is_audio, stated_seconds};

use crate::{VOICES, entrances, is_cut_short, read, spliced, sum, wav};

/// A file's name, and how it is coded.
const IN_PROCESS: [(&str, &str); 13] = [
    ("ima.wav", "-ar 8000 -c:a adpcm_ima_wav"),
    ("ima-mono.wav", "-ar 8000 -ac 1 -c:a adpcm_ima_wav"),
    ("ms.wav", "-ar 8000 -c:a adpcm_ms"),
    ("ms-mono.wav", "-ar 8000 -ac 1 -c:a adpcm_ms"),
    ("gsm-mono.wav", "-ar 8000 -ac 1 -c:a libgsm_ms"),
    ("call.flac", "-ar 8000"),
    ("index-last.m4a", "-c:a aac"),
    ("index-first-mono.m4a", "-ac 1 -c:a aac -movflags +faststart"),
    ("fragments.m4a", "-c:a aac -movflags +empty_moov -frag_duration 1000000"),
    ("call.aac", ""),
    ("vorbis.ogg", "-c:a libvorbis"),
    ("call.opus", "-c:a libopus -b:a 64k"),
    ("voip-mono.opus", "-ac 1 -c:a libopus -b:a 12k -application voip"),
];
const THROUGH_FFMPEG: [(&str, &str); 6] = [
    ("g722-mono.wav", "-ac 1 -c:a g722"),
    ("g726-mono.wav", "-ar 8000 -ac 1 -c:a g726"),
    ("call.webm", "-c:a libopus"),
    ("call.wma", "-c:a wmav2"),
    ("call.au", "-ar 8000 -c:a pcm_mulaw"),
    ("index-last-alac.m4a", "-c:a alac"),
];

fn converted(file: &[u8], name: &str, options: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), file).unwrap();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.current_dir(&folder).args(["-nostdin", "-v", "error", "-i", "in"]).args(options.split_whitespace());
    assert!(ffmpeg.arg(name).status().expect("these tests need ffmpeg").success(), "{name}");
    fs::read(folder.path().join(name)).unwrap()
}

fn call_as(name: &str, options: &str) -> Vec<u8> {
    converted(&wav(&[&VOICES[0], &VOICES[1]]), name, options)
}

fn samples(file: &[u8]) -> Vec<f64> {
    let everything = Redaction { audible: vec![(None, 0.0..f64::INFINITY)], ..Redaction::default() };
    let (mut copy, mut bytes) = (Redacted::new(Cursor::new(file.to_vec()), &everything).unwrap(), Vec::new());
    while copy.read_into(&mut bytes).unwrap() {}
    bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair).into()).collect()
}

fn seconds(file: &[u8]) -> f64 {
    inspect(Cursor::new(file.to_vec())).unwrap().seconds
}

#[test]
fn every_format_gives_the_same_speakers_at_the_same_times() {
    for (name, options) in IN_PROCESS.into_iter().chain(THROUGH_FFMPEG) {
        let file = call_as(name, options);
        assert!(is_audio(&file[..12]), "{name}");
        let expected = if name.contains("mono") { &[(None, 0)][..] } else { &[(Some(1), 0), (Some(2), 5)] };
        assert_eq!(entrances(&file), expected, "{name}");
        let info = inspect(Cursor::new(file)).unwrap();
        assert!((info.seconds - 10.0).abs() < 0.3 && !info.is_cut_short, "{name}: {info:?}");
    }
}

#[test]
fn each_decoder_agrees_with_ffmpeg_and_knows_the_length_from_the_header() {
    for (name, options) in IN_PROCESS {
        let file = call_as(name, options);
        let rate = inspect(Cursor::new(file.clone())).unwrap().sample_rate;
        let (ours, theirs) = (samples(&file), samples(&converted(&file, "out.wav", &format!("-ar {rate}"))));
        // Decoders differ in how much of the encoder's delay they trim.
        let second = SAMPLE_RATE..2 * SAMPLE_RATE;
        let error = |delay: usize| second.clone().step_by(16).map(|at| (ours[at + delay] - theirs[at]).powi(2)).sum();
        let power: f64 = second.clone().step_by(16).map(|at| theirs[at].powi(2)).sum();
        let least = (0..=2048).map(error).fold(f64::INFINITY, f64::min);
        assert!(least < 0.05 * power, "{name}: {}", least / power);

        let stated = stated_seconds(Cursor::new(file)).unwrap();
        assert!(stated.map_or(name == "fragments.m4a", |it| (it - 10.0).abs() < 1.5), "{name}: {stated:?}");
    }
}

#[test]
fn a_file_is_read_to_its_end_whatever_length_it_states() {
    for (name, options) in [
        ("call.mp3", ""),
        ("call.flac", ""),
        ("call.opus", "-page_duration 100000"),
        ("call.m4a", "-movflags +faststart"),
        ("call.wav", "-ac 1 -c:a g722"),
    ] {
        let file = call_as(name, options);
        assert!((2.0..8.0).contains(&seconds(&file[..file.len() / 2])), "{name}");
        assert!(!entrances(&file[..file.len() / 2]).is_empty(), "{name}");
        assert!(is_cut_short(&file[..file.len() / 2]), "{name}");
        assert!(!is_cut_short(&[&file[..], b"TAG", &[b' '; 125]].concat()), "{name}");
    }
    // Its quiet opening makes it seem far longer than it is.
    let uncounted = call_as("call.mp3", "-af adelay=3000:all=1 -q:a 0 -write_xing 0");
    assert!(stated_seconds(Cursor::new(uncounted.clone())).unwrap() > Some(20.0) && !is_cut_short(&uncounted));
    let flac = call_as("call.flac", "");
    for frames in [0_u32, 16_000, 4_000_000_000] {
        assert_eq!(read(&spliced(&flac, 22, 4, &frames.to_be_bytes())), read(&flac), "{frames}");
    }
    let g722 = call_as("call.wav", "-ac 1 -c:a g722");
    let len_at = g722.windows(4).position(|name| name == b"data").unwrap() + 4;
    assert_eq!(read(&spliced(&g722, len_at, 4, &800_u32.to_le_bytes())), read(&g722));
    assert!((seconds(&call_as("call.mp3", "").repeat(3)) - 30.0).abs() < 0.5);
    let joined = [call_as("first.opus", ""), call_as("second.opus", "")].concat();
    assert!((seconds(&joined) - 20.0).abs() < 0.1);
}

#[test]
fn copies_of_one_channel_are_still_mono_after_lossy_coding() {
    let both = sum(&VOICES[0], 1.0, &VOICES[1]);
    let copies = wav(&[&both, &sum(&both, -0.3, &both)]);
    for (name, options) in
        [("a.mp3", "-ar 8000 -b:a 16k -joint_stereo 0"), ("a.opus", "-b:a 12k"), ("a.m4a", "-b:a 16k")]
    {
        assert_eq!(entrances(&converted(&copies, name, options)), [(None, 0)], "{name}");
    }
}

#[test]
fn a_second_track_or_a_playlist_is_refused() {
    let refusal = |file: &[u8]| read(file).unwrap_err();
    assert!(refusal(&call_as("two.m4a", "-map 0:a -map 0:a")).contains("2 audio tracks"));
    assert!(refusal(&call_as("two.mka", "-map 0:a -map 0:a -c:a flac")).contains("one audio track"));
    assert!(refusal(b"ffconcat version 1.0\nfile call.wav\n").contains("not a recording"));
    assert!(refusal(b".snd\nffconcat version 1.0\nfile call.wav\n").contains("ffmpeg cannot decode this Sun AU"));
}
