//! What is peculiar to each vendor. The shapes that they share are in `generated`.

use callmem_formats::Format;
use serde_json::json;

use crate::{check, metadata, one, options, refusal, scripts};

#[test]
fn transcribe_joins_punctuation_and_falls_back_on_its_plainer_lists() {
    let word = |text, at: f64, who| json!({"type": "pronunciation", "start_time": at, "end_time": at + 0.5, "speaker_label": who, "alternatives": [{"content": text}]});
    let stop = json!({"type": "punctuation", "alternatives": [{"content": "."}]});
    let job = json!({"jobName": "j-1", "isRedacted": true, "results": {"language_code": "en-US",
        "items": [word("Hello", 0.0, "spk_0"), stop, word("[PII]", 1.0, "spk_1"), stop]}});
    check(&job, Format::Transcribe, &["0-0.5 spk_0: Hello.", "1-1.5 spk_1: [PII]."]);
    assert_eq!(metadata(&job), json!({"job_id": "j-1", "language": "en-US", "redacted": true}));

    let segments = json!({"audio_segments": [{"transcript": "Hello.", "start_time": "1.0", "end_time": "2.0"}]});
    check(segments, Format::Transcribe, &["1-2 Hello."]);
    let bare = json!({"results": {"transcripts": [{"transcript": "Ask Dr. Lee. Who?"}], "items": []}});
    check(bare, Format::Transcribe, &["Ask Dr. Lee.", "Who?"]);
}

#[test]
fn contact_lens_gives_its_contact_and_a_chats_start() {
    let chat = json!({"ContentMetadata": {"Output": "Redacted"}, "CustomerMetadata": {"ContactId": "c-7"},
        "Participants": [{"ParticipantId": "p1", "ParticipantRole": "CUSTOMER"}],
        "Transcript": [
            {"Type": "EVENT", "ParticipantId": "p1", "AbsoluteTime": "2026-03-06T01:00:00Z"},
            {"Type": "MESSAGE", "ParticipantId": "p1", "DisplayName": "Jo", "Content": "Hi", "AbsoluteTime": "2026-03-06T01:00:05Z"},
            {"ContentType": "text/plain", "ParticipantRole": "AGENT", "Content": "Hello", "AbsoluteTime": "2026-03-06T01:00:09.5Z"}]});
    check(&chat, Format::ContactLens, &["0- Jo (customer): Hi", "4.5- AGENT (agent): Hello"]);
    assert_eq!(metadata(&chat), json!({"contact_id": "c-7", "redacted": true}));
    let local = callmem_formats::read(chat.to_string().as_bytes(), &options("America/New_York", "")).unwrap().remove(0);
    assert_eq!(local.unwrap().transcript.details.started_at.unwrap().to_string(), "2026-03-05T20:00:05-05:00");
}

#[test]
fn a_log_of_live_analyses_is_parted_by_contact() {
    let event = |contact, kind: &str, field: &str, text| json!({"ContactId": contact, "Segments": [{kind: {"ParticipantRole": "AGENT", field: text, "BeginOffsetMillis": 500}}]});
    let log = json!([{"ContactId": "a", "EventType": "STARTED"}, event("a", "Utterance", "PartialContent", "hel"),
        event("b", "Utterance", "PartialContent", "bye"), event("a", "Transcript", "Content", "Hello.")]);
    assert_eq!(scripts(log), [["0.5- AGENT (agent): Hello."], ["0.5- AGENT (agent): bye"]]);
}

#[test]
fn a_stream_keeps_only_its_final_results() {
    let amazon = |partial, text| json!({"Transcript": {"Results": [{"IsPartial": partial, "Alternatives": [{"Transcript": text}]}]}});
    let analytics =
        |partial, text| json!({"UtteranceEvent": {"IsPartial": partial, "ParticipantRole": "", "Transcript": text}});
    let deepgram =
        |done, text| json!({"is_final": done, "channel": {"alternatives": [{"transcript": text, "words": []}]}});
    let flux = |event, text| json!({"type": "TurnInfo", "event": event, "transcript": text});
    let old = |kind, text| json!({"message_type": kind, "audio_start": "", "text": text});
    let turn = |done, text| json!({"type": "Turn", "turn_order": 0, "end_of_turn": done, "transcript": text});
    let google =
        |done, text| json!({"results": [{"isFinal": done, "stability": 0.1, "alternatives": [{"transcript": text}]}]});
    let azure = |status, text| json!({"RecognitionStatus": status, "DisplayText": text});
    let rev = |kind, text| json!({"type": kind, "elements": [{"type": "text", "value": text}]});
    let matics =
        |kind, text| json!({"message": kind, "results": [{"alternatives": [{"content": text, "speaker": "UU"}]}]});
    for (format, messages) in [
        (Format::Transcribe, vec![amazon(true, "hel"), amazon(false, "Hello.")]),
        (Format::CallAnalytics, vec![analytics(true, "hel"), analytics(false, "Hello.")]),
        (
            Format::Deepgram,
            vec![deepgram(false, "hel"), deepgram(true, "Hello."), json!({"type": "Metadata", "channels": 1})],
        ),
        (Format::Deepgram, vec![flux("Update", "hel"), flux("EndOfTurn", "Hello.")]),
        (Format::AssemblyAi, vec![old("PartialTranscript", "hel"), old("FinalTranscript", "Hello.")]),
        (
            Format::AssemblyAi,
            vec![json!({"type": "Begin"}), turn(false, "hel"), turn(true, "hello"), turn(true, "Hello.")],
        ),
        (Format::Google, vec![google(false, "hel"), google(true, "Hello.")]),
        (Format::Azure, vec![json!({"Text": "hel"}), azure("Success", "Hello."), azure("EndOfDictation", "")]),
        (Format::RevAi, vec![json!({"type": "connected"}), rev("partial", "hel"), rev("final", "Hello.")]),
        (
            Format::Speechmatics,
            vec![
                json!({"message": "AudioAdded"}),
                matics("AddPartialTranscript", "hel"),
                matics("AddTranscript", "Hello."),
            ],
        ),
    ] {
        check(String::from_iter(messages.iter().map(|message| format!("{message}\n"))), format, &["Hello."]);
        check(json!(messages), format, &["Hello."]);
    }
}

#[test]
fn a_word_said_over_a_sentence_does_not_cut_it() {
    let word = |word, start: f64| json!({"word": word, "start": start, "end": start + 0.5, "speaker": 0});
    let channels =
        [vec![word("It's", 0.0), word("415", 0.5), word("0132.", 1.0), word("Thanks.", 4.0)], vec![word("Mhm.", 0.7)]];
    let file = json!({"channels": channels.map(|words| json!({"alternatives": [{"words": words}]}))});
    check(
        file,
        Format::Deepgram,
        &["0-1.5 Channel 0: It's 415 0132.", "0.7-1.2 Channel 1: Mhm.", "4-4.5 Channel 0: Thanks."],
    );
}

#[test]
fn the_only_channel_is_no_speaker() {
    let phrase = |text| json!({"Offset": 0, "NBest": [{"Display": text}], "RecognitionStatus": "Success"});
    let file = json!({"AudioFileResults": [{"SegmentResults": [phrase("Hello."), phrase("Hi.")]}]});
    check(file, Format::Azure, &["0- Hello.", "0- Hi."]);
}

#[test]
fn google_may_lack_words_times_and_zeros() {
    let result =
        |tag, end, text| json!({"channelTag": tag, "resultEndTime": end, "alternatives": [{"transcript": text}]});
    let file = json!({"results": [result(1, "2s", "hello"), result(1, "9s", "bye"), {"alternatives": [{}]}, result(2, "4s", " hi")]});
    check(file, Format::Google, &["-2 Channel 1: hello", "-4 Channel 2: hi", "-9 Channel 1: bye"]);

    let words = json!([{"word": "hello", "speakerTag": 1}, {"word": "hi", "speakerTag": 2}]);
    let file =
        json!({"results": [{"alternatives": [{"transcript": "hello hi"}]}, {"alternatives": [{"words": words}]}]});
    check(file, Format::Google, &["Speaker 1: hello", "Speaker 2: hi"]);

    let first = json!({"alternatives": [{"words": [{"word": "hello", "endOffset": "1s", "speakerLabel": "1"}]}]});
    let next = json!({"alternatives": [{"words": [{"word": "hi", "startOffset": "1s", "endOffset": "2s", "speakerLabel": "2"}]}]});
    check(json!({"results": [first, next]}), Format::Google, &["0-1 Speaker 1: hello", "1-2 Speaker 2: hi"]);
}

#[test]
fn speechmatics_names_channels_attaches_marks_and_once_listed_speakers_apart() {
    let item = |kind, text, to| json!({"type": kind, "attaches_to": to, "channel": "Agent", "alternatives": [{"content": text}]});
    let file = json!({"results": [item("punctuation", "¿", "next"), item("word", "Sí", ""), item("punctuation", "?", "previous"),
        {"type": "speaker_change"}, {"channel": "Caller", "alternatives": [{"content": "Hola", "speaker": "UU"}]}]});
    check(file, Format::Speechmatics, &["Agent (agent): ¿Sí?", "Caller (customer): Hola"]);

    let at = |name, time| json!({"name": name, "time": time, "duration": "1.0"});
    let old = json!({"job": {"id": 7}, "speakers": [at("F1", "0.0"), at("M1", "2.0")],
        "words": [at("Hello", "0.5"), at(".", "1.5"), at("Hi", "2.0")]});
    check(old, Format::Speechmatics, &["0.5-1.5 F1: Hello.", "2-3 M1: Hi"]);
}

#[test]
fn whisper_in_its_many_wrappings() {
    let expected = ["1-4 It cost $40.50 in all.", "4-5 Sorry."];
    let pieces = [(1, 2, " It cost $40.50"), (2, 4, " in all."), (4, 5, " Sorry.")];
    let segments =
        pieces.map(|(start, end, text)| json!({"start": start, "end": end, "text": text, "avg_logprob": "?"}));
    for file in [
        json!({"segments": segments}).to_string().replace(r#""?""#, "NaN"),
        json!({"data": {"result": {"segments": segments}}}).to_string(),
        json!({"chunks": pieces.map(|(start, end, text)| json!({"timestamp": [start, end], "text": text}))}).to_string(),
        json!({"transcription": pieces.map(|(from, to, text)| json!({"offsets": {"from": from * 1000, "to": to * 1000}, "text": text}))}).to_string(),
    ] {
        check(file, Format::Whisper, &expected);
    }
    check(json!({"text": "Hello. It is NaN."}), Format::Whisper, &["Hello.", "It is NaN."]);
    let words = json!([{"word": "Hello", "start": 1, "end": 2}, {"word": "Hi", "start": 2, "end": 3}]);
    check(json!({"text": "Hello. Hi.", "words": words}), Format::Whisper, &["1-2 Hello.", "2-3 Hi."]);
}

#[test]
fn whisperx_changes_speaker_between_sentences_and_names_one_only_then() {
    let segment = |text: &str, speakers: [&str; 2]| {
        let words = text.split(' ').zip(speakers).map(|(word, speaker)| json!({"word": word, "speaker": speaker}));
        json!({"text": text, "speaker": speakers[0], "words": Vec::from_iter(words)})
    };
    let file = json!({"segments": [segment("Good morning.", ["A", "B"]), segment("Yes? Hi.", ["A", "B"]), {"text": "It's Jo."}]});
    check(file, Format::Whisper, &["A: Good morning. Yes?", "B: Hi. It's Jo."]);
}

#[test]
fn chat_messages_are_what_was_said_and_not_what_tools_did() {
    let messages = json!([
        {"role": "system", "content": "Be kind."},
        {"role": "user", "name": "Jo", "content": [{"type": "text", "text": "Hi."}, {"type": "image", "source": {}}, {"type": "text", "text": "Help?"}]},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "{}"},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "42"}]},
        {"type": "function_call_output", "output": "42"},
        {"role": "assistant", "content": "Yes."}]);
    let expected = ["Jo (customer): Hi.\nHelp?", "(agent): Yes."];
    let call = json!({"id": 7, "customer_id": "c-1", "metadata": {"queue": "web"}, "created_at": 1772739000, "messages": messages});
    check(&messages, Format::Chat, &expected);
    assert_eq!(scripts(format!("{call}\n{messages}\n{messages}")), [expected; 3]);
    let details = json!({"id": "7", "customer": "c-1", "identifiers": {}, "started_at": "2026-03-05T19:30:00Z", "metadata": {"queue": "web"}});
    assert_eq!(json!(one(call).transcript.details), details);
}

#[test]
fn a_transcript_may_be_a_field_of_an_export() {
    let export = json!({"call_id": "c-1", "from": "+14155550132", "transcript": "Agent: Hello.\nCaller: Hi."});
    check(&export, Format::Text, &["Agent (agent): Hello.", "Caller (customer): Hi."]);
    assert_eq!(one(export).transcript.details.id.unwrap(), "c-1");
}

#[test]
fn what_holds_no_words_says_why() {
    for (file, cause) in [
        (
            json!({"status": "error", "audio_url": "x", "error": "4111"}),
            "read as AssemblyAI, this tells of a job that failed",
        ),
        (json!({"name": "op", "done": false}), "this tells of a job"),
        (json!({"TranscriptionJob": {}}), "this tells of a job"),
        (json!({"text": "", "segments": []}), "read as Whisper, the transcript has no words"),
        (json!({"segments": [{"text": "a"}, {"start": 4111}]}), "read as Whisper, `text` is missing"),
        (json!({"segments": [{"text": "a", "start": "x4111"}]}), "read as Whisper, `start` should be seconds"),
        (json!({"messages": [{"role": "user", "content": "a"}, {"role": "user"}]}), "`text` is missing"),
        (json!({"name": "callmem", "data": {"value": 4111}}), "wrong shape"),
        ((0..20).fold(json!([]), |inner, _| json!({"data": inner})), "the transcript is wrapped too deeply"),
    ] {
        let error = refusal(&file);
        assert!(error.starts_with(&format!("line 1: {cause}")) && !error.contains("4111"), "{file}: {error}");
    }
}
