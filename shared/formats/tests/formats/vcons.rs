use base64::{Engine, engine::general_purpose::URL_SAFE};
use callmem_formats::Format;
use serde_json::{Value, json};

use crate::{assert_starts, check, one, refusal};

const START: &str = "2026-03-05T10:00:00-05:00";

fn vcon(dialog: Value, analysis: Value) -> Value {
    json!({"vcon": "0.0.1", "uuid": "0199-1", "created_at": "2026-09-01T00:00:00Z", "dialog": dialog, "analysis": analysis,
        "parties": [{"name": "Jo", "tel": "tel:+14155550132", "meta": {"role": "customer"}}, {"name": "Maria", "role": "agent"}]})
}

fn recorded(body: Value, encoding: &str) -> Value {
    let analysis = json!([{"type": "summary", "body": "No."}, {"type": "transcript", "dialog": 0, "body": body, "encoding": encoding}]);
    vcon(json!([{"type": "recording", "start": START, "parties": [1, 0]}]), analysis)
}

#[test]
fn messages_are_turns_of_their_first_party_or_originator() {
    let dialog = json!([
        {"type": "text", "start": START, "parties": [0, 1], "mimetype": "text/plain", "body": "Hi"},
        {"type": "transfer", "start": START},
        {"type": "text", "start": "2026-03-05T15:00:07Z", "duration": 0, "parties": [0, 1], "originator": 1,
         "encoding": "base64url", "body": URL_SAFE.encode("Où?")}]);
    let file = vcon(dialog, json!([]));
    let signed = json!({"payload": URL_SAFE.encode(file.to_string()), "signatures": []});
    for file in [file, signed] {
        check(&file, Format::Vcon, &["0- Jo (customer): Hi", "7- Maria (agent): Où?"]);
        let details = json!({"id": "0199-1", "customer": null, "identifiers": {"phone": "+14155550132"}, "started_at": START, "metadata": {}});
        assert_eq!(json!(one(file).transcript.details), details);
    }
}

#[test]
fn a_recordings_transcript_is_any_vendors_in_any_encoding() {
    let channel = |word, at| json!({"alternatives": [{"words": [{"word": word, "start": at, "end": at + 1}]}]});
    let deepgram = json!({"results": {"channels": [channel("Hello", 1), channel("Hi", 3)]}});
    let wtf = json!({"transcript": {"text": "Hello Hi"}, "speakers": {"0": {"label": "Maria"}, "1": {"label": "Jo"}}, "segments":
        [{"text": "Hello", "start": 1, "end": 2, "speaker": 0, "words": [0]}, {"text": "Hi", "start": 3, "end": 4, "speaker": 1}]});
    for file in [
        recorded(deepgram.clone(), "json"),
        recorded(deepgram.to_string().into(), "json"),
        recorded(URL_SAFE.encode(deepgram.to_string()).into(), "base64url"),
        recorded(wtf, "json"),
        recorded(
            "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Maria>Hello\n\n00:03.000 --> 00:04.000\n<v Jo>Hi".into(),
            "none",
        ),
    ] {
        check(file, Format::Vcon, &["1-2 Maria (agent): Hello", "3-4 Jo (customer): Hi"]);
    }
}

#[test]
fn the_order_of_parties_says_nothing_of_unlabelled_words() {
    let file = recorded(json!({"transcript": "Hello. Yes?\n\nHi.", "detected_language": "en"}), "none");
    check(&file, Format::Vcon, &["Hello. Yes?", "Hi."]);
    assert_eq!(one(file).transcript.details.metadata["language"], "en");
}

#[test]
fn no_dialog_and_no_transcript_is_passed_over() {
    let message = json!({"type": "text", "parties": [0], "body": "Call me."});
    let sound = json!({"type": "recording", "body": "AAAA"});
    let transcript = |of: Value| json!([{"type": "transcript", "dialog": of, "body": "Agent: Hello."}]);
    let hello = "Agent (agent): Hello.";
    check(vcon(json!([message, sound]), transcript(Value::Null)), Format::Vcon, &["Jo (customer): Call me.", hello]);
    check(vcon(json!([sound, sound]), transcript(json!([0, 1]))), Format::Vcon, &[hello]);
    assert!(refusal(vcon(json!([sound, sound]), transcript(json!(0)))).contains("a recording without a transcript"));
    let elsewhere = json!({"type": "text", "url": "https://example.com/a"});
    assert!(refusal(vcon(json!([message, elsewhere]), json!([]))).contains("`body` is at a URL"));
}

#[test]
fn a_party_is_found_however_its_number_or_name_is_spelled() {
    let dialog = json!([{"type": "text", "parties": [1.0], "body": "Hi."}, {"type": "recording"}]);
    let file = vcon(dialog, json!([{"type": "transcript", "dialog": 1.0, "body": "Maria: Hello.\nJo: Yes."}]));
    let expected = ["Maria (agent): Hi.", "Maria (agent): Hello.", "Zoë (customer): Yes."];
    check(file.to_string().replace("Jo", "Zoe\u{308}"), Format::Vcon, &expected);
}

#[test]
fn what_cannot_be_read_is_named() {
    let elsewhere = json!([{"type": "transcript", "url": "https://example.com/a"}]);
    for (file, cause) in [
        (vcon(json!([{"type": "recording", "body": "AAAA"}]), json!([])), "it has a recording without a transcript"),
        (vcon(json!([{"type": "recording"}]), elsewhere), "`body` is at a URL"),
        (recorded("!".into(), "base64url"), "`body` should be base64url"),
        (json!({"ciphertext": "AA", "iv": "AA"}), "it is encrypted"),
    ] {
        assert_starts(refusal(file), &format!("line 1: read as vCon, {cause}"));
    }
}
