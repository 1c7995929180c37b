//! A generated call, written in each format, reads back as itself.

use callmem_domain::Role;
use proptest::{collection::vec, prelude::*, sample::Index};
use serde_json::{Value, json};

use crate::{read, seeded};

/// Each word takes half a second, and a second passes between turns.
#[derive(Clone, Debug)]
struct Said {
    side: usize,
    words: Vec<String>,
    start: f64,
}

impl Said {
    fn text(&self) -> String {
        self.words.join(" ")
    }

    fn end(&self) -> f64 {
        self.start + self.words.len() as f64 / 2.0
    }

    fn name(&self) -> &'static str {
        ["Agent", "Caller"][self.side]
    }

    fn each_word(&self, write: impl Fn(&str, f64, f64) -> Value) -> Vec<Value> {
        let at = |index: usize| self.start + index as f64 / 2.0;
        self.words.iter().enumerate().map(|(index, word)| write(word, at(index), at(index + 1))).collect()
    }
}

fn calls() -> impl Strategy<Value = Vec<Said>> {
    vec(vec("[a-zé0-9][a-z'&]{0,5}[,.?]?", 1..8), 2..7).prop_map(|turns| {
        let mut start = 0.5;
        let said = |(index, words)| {
            let said = Said { side: index % 2, words, start };
            start = said.end() + 1.0;
            said
        };
        turns.into_iter().enumerate().map(said).collect()
    })
}

fn clock(seconds: f64) -> String {
    format!("00:{:02}:{:06.3}", seconds as u32 / 60, seconds % 60.0)
}

fn ms(seconds: f64) -> u64 {
    (seconds * 1e3) as u64
}

fn lines(values: Vec<Value>) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

fn of_recognisers(call: &[Said]) -> Vec<String> {
    let turns = |write: &dyn Fn(&Said) -> Value| Vec::from_iter(call.iter().map(write));
    let words = |write: &dyn Fn(usize, &str, f64, f64) -> Value| {
        Vec::from_iter(call.iter().flat_map(|it| it.each_word(|word, start, end| write(it.side, word, start, end))))
    };
    let on = |side, write: &dyn Fn(&str, f64, f64) -> Value| {
        Vec::from_iter(call.iter().filter(|said| said.side == side).flat_map(|said| said.each_word(write)))
    };
    let amazon = |word: &str, start: f64, end: f64| json!({"start_time": start.to_string(), "end_time": end.to_string(), "alternatives": [{"content": word}]});
    let deepgram =
        |word: &str, start: f64, end: f64| json!({"word": "x", "punctuated_word": word, "start": start, "end": end});
    let google = |tag: usize, word: &str, start: f64, end: f64| json!({"word": word, "startTime": format!("{start}s"), "endTime": format!("{end}s"), "speakerTag": tag});
    let protobuf = |time: f64| json!({"seconds": (time as u64).to_string(), "nanos": (time.fract() * 1e9) as u64});
    let whole = [
        json!({"results": {"items": words(&|_, word, start, end| amazon(word, start, end)), "speaker_labels": {"segments":
            turns(&|it| json!({"start_time": it.start.to_string(), "speaker_label": format!("spk_{}", it.side)}))}}}),
        json!({"results": {"channel_labels": {"channels":
            ([1, 0].map(|side| json!({"channel_label": format!("ch_{side}"), "items": on(side, &amazon)})))}}}),
        json!({"Transcript": turns(&|it| json!({"ParticipantRole": it.name(), "Content": it.text(),
            "BeginOffsetMillis": ms(it.start), "EndOffsetMillis": ms(it.end())}))}),
        json!({"results": {"channels": ([0, 1].map(|side| json!({"alternatives": [{"words": on(side, &deepgram)}]})))}}),
        json!({"audio_duration": 9, "text": "x", "utterances": null, "words": words(&|side, word, start, end|
            json!({"text": word, "start": ms(start), "end": ms(end), "channel": (side + 1).to_string()}))}),
        json!({"response": {"results": [{"alternatives": [{"words": words(&|_, word, start, end| google(0, word, start, end))}]},
            {"alternatives": [{"words": words(&|side, word, start, end| google(side + 1, word, start, end))}]}]}}),
        json!({"results": {"gs://calls/a.wav": {"inline_result": {"transcript": {"results": turns(&|it|
            json!({"channel_tag": it.side + 1, "alternatives": [{"words": it.each_word(|word, start, end|
                json!({"word": word, "start_offset": protobuf(start), "end_offset": protobuf(end)}))}]}))}}}}}),
        json!({"recognizedPhrases": turns(&|it| json!({"channel": it.side, "offset": format!("PT{}S", it.start),
            "durationInTicks": ms(it.end() - it.start) * 10_000, "nBest": [{"lexical": "x", "display": it.text()}]}))}),
        json!({"phrases": turns(&|it| json!({"speaker": it.side, "offsetMilliseconds": ms(it.start),
            "durationMilliseconds": ms(it.end() - it.start), "text": it.text()}))}),
        json!({"monologues": turns(&|it| json!({"speaker": it.side, "elements":
            it.each_word(|word, start, end| json!({"type": "text", "value": word, "ts": start, "end_ts": end}))}))}),
        json!({"results": words(&|side, word, start, end| json!({"type": "word", "start_time": start, "end_time": end,
            "alternatives": [{"content": word, "speaker": format!("S{side}")}]}))}),
        json!({"segments": turns(&|it| json!({"start": it.start, "end": it.end(), "text": it.text(), "speaker": it.side}))}),
    ];
    let streamed = [
        turns(&|it| {
            json!({"type": "Results", "channel_index": [it.side, 2], "is_final": true,
            "channel": {"alternatives": [{"words": it.each_word(deepgram)}]}})
        }),
        turns(&|it| {
            json!({"RecognitionStatus": "Success", "SpeakerId": format!("Guest-{}", it.side),
            "Offset": ms(it.start) * 10_000, "Duration": ms(it.end() - it.start) * 10_000, "DisplayText": it.text()})
        }),
        turns(&|it| {
            json!({"TranscriptEvent": {"Transcript": {"Results": [{"IsPartial": false, "ChannelId": it.side,
            "StartTime": it.start, "EndTime": it.end(), "Alternatives": [{"Transcript": it.text()}]}]}}})
        }),
    ];
    whole.iter().map(|file| format!("{file:#}")).chain(streamed.map(lines)).collect()
}

/// These name each side, so they give roles too.
fn of_people(call: &[Said]) -> Vec<String> {
    let each = |head: &str, write: &dyn Fn(usize, &Said) -> String| {
        head.to_owned() + &String::from_iter(call.iter().enumerate().map(|(index, said)| write(index + 1, said)))
    };
    let times = |it: &Said| format!("{} --> {}", clock(it.start), clock(it.end()));
    let sent = |it: &Said| format!("2026-03-05T10:{}Z", &clock(it.start)[3..]);
    let dialog = |it: &Said| json!({"type": "text", "start": sent(it), "duration": it.end() - it.start, "parties": [it.side], "body": it.text()});
    let dialogs =
        [json!({"type": "recording", "start": "2026-03-05T10:00:00Z"})].into_iter().chain(call.iter().map(dialog));
    vec![
        each("WEBVTT\n", &|_, it| {
            format!("\n{}\n<v {}>{}</v>\n", times(it), it.name(), it.text().replace('&', "&amp;"))
        }),
        each("WEBVTT\n", &|number, it| format!("\n{number}\n{}\n{}: {}\n", times(it), it.name(), it.text())),
        each("", &|number, it| {
            format!("{number}\n{}\n[{}]: {}\n\n", times(it).replace('.', ","), it.name(), it.words.join("\n"))
        }),
        each("Start;End;Speaker;Text\n", &|_, it| format!("{};{};{};{}\n", it.start, it.end(), it.name(), it.text())),
        each("text\trole\tstart_ms\tend_ms\n", &|_, it| {
            format!("{}\t{}\t{}\t{}\n", it.text(), it.name(), ms(it.start), ms(it.end()))
        }),
        each("A title\n\n", &|_, it| format!("[{}] {}: {}\n", times(it), it.name(), it.words.join("\n  "))),
        lines(
            call.iter()
                .map(|it| json!({"speaker": it.name(), "content": it.text(), "start": it.start, "end": it.end()}))
                .collect(),
        ),
        json!({"parties": [{"role": "agent"}, {"role": "customer"}], "dialog": Vec::from_iter(dialogs)}).to_string(),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..seeded() })]

    #[test]
    fn every_format_gives_back_the_call(call in calls()) {
        let expected = Vec::from_iter(call.iter().map(|it| (it.text(), Some(it.start), Some(it.end()), it.side)));
        let (heard, written) = (of_recognisers(&call), of_people(&call));
        for file in heard.iter().chain(&written) {
            let turns = crate::one(file).transcript.turns;
            let is_first = |turn: &callmem_domain::Turn| (&turn.speaker, turn.role) == (&turns[0].speaker, turns[0].role);
            let got = turns.iter().map(|turn| (turn.text.clone(), turn.start_s, turn.end_s, usize::from(!is_first(turn))));
            prop_assert_eq!(&Vec::from_iter(got), &expected, "{}", file);
            let is_named = written.contains(file) || file.contains("ParticipantRole");
            let roles = if is_named { [Role::Agent, Role::Customer] } else { [Role::Unknown; 2] };
            prop_assert_eq!([turns[0].role, turns[1].role], roles, "{}", file);
        }
    }

    #[test]
    fn damage_gives_sound_turns_or_an_error_that_quotes_nothing(
        call in calls(),
        damage in vec((any::<Index>(), "[-{}\\[\\]\":,.<>0-9\n é]{0,2}"), 1..4),
    ) {
        for mut file in of_recognisers(&call).into_iter().chain(of_people(&call)) {
            for (at, new) in &damage {
                let at = file.floor_char_boundary(at.index(file.len()));
                file.replace_range(at..file.ceil_char_boundary(at + 1), new);
            }
            for outcome in read(file.as_bytes()).unwrap_or_else(|error| vec![Err(error)]) {
                match outcome {
                    Ok(call) => prop_assert!(call.transcript.turns.iter().all(|it| it.end_s.is_none() || it.start_s <= it.end_s)),
                    Err(error) => prop_assert!(!error.to_string().contains(['\n', 'é']), "{}", error),
                }
            }
        }
    }
}
