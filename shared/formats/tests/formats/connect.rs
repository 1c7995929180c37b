use callmem_domain::{Details, ReadOptions, Rendition::*};
use callmem_formats::{ContactFile, read_contact_records};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{assert_starts, savings, seeded};

const ID: &str = "0a1b2c3d-0000-4000-8000-00000000000f";

fn record(changes: Value) -> Value {
    let mut record = json!({
        "AWSContactTraceRecordFormatVersion": "2017-03-10", "ContactId": ID, "InitialContactId": null,
        "Agent": {"Username": "sam"}, "Queue": {"Name": "Billing"}, "Channel": "VOICE", "InitiationMethod": "INBOUND",
        "CustomerEndpoint": {"Address": "+14155550132", "Type": "TELEPHONE_NUMBER"},
        "SystemEndpoint": {"Address": "+18005550100", "Type": "TELEPHONE_NUMBER"},
        "InitiationTimestamp": "2026-03-05T02:00:00Z", "LastUpdateTimestamp": "2026-03-05T02:09:00Z",
        "Attributes": {"pin": "4821"}, "Recording": null, "Recordings": null,
    });
    record.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    record
}

fn details(changes: Value) -> Details {
    let options = ReadOptions { timezone: "America/New_York".parse().ok(), date_order: None };
    read_contact_records(record(changes).to_string().as_bytes()).unwrap().remove(0).unwrap().details(&options)
}

#[test]
fn a_record_gives_the_caller_the_time_and_the_agent() {
    let expected = json!({
        "identifiers": {"phone": "+14155550132"}, "started_at": "2026-03-04T21:00:00-05:00",
        "metadata": {"agent": "sam", "queue": "Billing", "channel": "voice", "initiation": "inbound"},
    });
    assert_eq!(details(json!({})), serde_json::from_value(expected).unwrap());

    let callback =
        details(json!({"InitiationMethod": "CALLBACK", "ConnectedToSystemTimestamp": "2026-03-05T14:00:00Z"}));
    assert_eq!(callback.started_at.unwrap().to_string(), "2026-03-05T09:00:00-05:00");
    assert_eq!(details(json!({"InitiationMethod": "OUTBOUND"})).identifiers.phone.unwrap(), "+14155550132");
    for nobody in [json!({"Address": "anonymous"}), json!({"Address": "+18005550100"}), json!(null)] {
        assert!(details(json!({"CustomerEndpoint": nobody, "Agent": null})).identifiers.is_empty());
    }
}

#[test]
fn records_are_read_however_they_are_joined() {
    let moved =
        record(json!({"Recordings": [{"Location": "bucket/calls/other.wav"}, {"Location": format!("b/{ID}.wav")}]}));
    let (first, event) = (record(json!({})), json!({"EventType": "HEART_BEAT"}));
    for text in
        [format!("{first}{event}{moved}"), format!("{first}\n{moved}\n"), format!("{:#}", json!([first, moved]))]
    {
        for bytes in savings(&text) {
            let files = read_contact_records(&bytes).unwrap().into_iter().map(|record| record.unwrap().files);
            assert_eq!(Vec::from_iter(files), [vec![], vec!["other.wav"]]);
        }
    }
    let cut = format!("{first}\n{{\"ContactId\"");
    let [whole, broken] = read_contact_records(cut.as_bytes()).unwrap().try_into().unwrap();
    assert_eq!(whole.unwrap().id, ID);
    assert_starts(broken.unwrap_err(), "line 2: the contact records are cut");
    let call = json!({"turns": [{"text": "Hello."}], "metadata": first});
    assert_eq!(read_contact_records(call.to_string().as_bytes()), None);
}

#[test]
fn a_record_with_a_bad_id_or_time_is_a_fault_and_the_others_are_read() {
    for (changes, cause) in [
        (json!({"ContactId": null}), "`ContactId` is missing"),
        (json!({"ContactId": 7}), "`ContactId` should be a string"),
        (json!({"ContactId": ".."}), "`ContactId` should be more than dots"),
        (json!({"InitiationTimestamp": ""}), "`InitiationTimestamp` is missing"),
        (json!({"InitiationTimestamp": "Thursday"}), "`InitiationTimestamp` cannot be read"),
        (json!({"LastUpdateTimestamp": 7}), "`LastUpdateTimestamp` cannot be read"),
    ] {
        let (good, bad) = (record(json!({})), record(changes));
        let [first, fault, last] =
            read_contact_records(format!("{good}{bad}{good}").as_bytes()).unwrap().try_into().unwrap();
        assert!(first.is_ok() && last.is_ok());
        assert_starts(fault.unwrap_err(), &format!("record 2: {cause}"));
        assert!(read_contact_records(bad.to_string().as_bytes()).unwrap()[0].is_err());
    }
}

#[test]
fn a_name_says_what_a_file_is_of_its_contact() {
    let (minute, second) = (Some("2026-03-05T15:04:00Z"), Some("2026-03-05T15:04:05Z"));
    for (path, rendition, time) in [
        ("CallRecordings/2026/03/05/ID_20260305T15:04_UTC.wav", Recording, minute),
        ("CallRecordings/ivr/2026/03/05/ID_20260305T15_04_UTC.wav", MenuRecording, minute),
        ("ChatTranscripts/2026/03/05/ID_20260305T15%3A04_UTC.json", Transcript, minute),
        ("Analysis/Voice/ID_analysis_2026-03-05T15:04:05Z.json", Transcript, second),
        ("ID_analysis_redacted_2026-03-05T15 04 05Z (1).json", RedactedTranscript, second),
        ("ID_call_recording_redacted_2026-03-05T15:04:05Z.wav", RedactedRecording, second),
        ("ID.wav", Recording, None),
    ] {
        let expected = ContactFile { id: ID, rendition, started_at: time.map(|time| time.parse().unwrap()) };
        assert_eq!(ContactFile::of(&path.replace("ID", ID)), Some(expected), "{path}");
    }
    assert_eq!(ContactFile::of(&format!("{ID}/a-name-that-is-quite-as-long-as-a-uuid.wav")), None);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_file_cut_anywhere_never_loses_a_record_silently(cut in 0usize..1500) {
        let (one, text) = (record(json!({})).to_string().len(), record(json!({})).to_string().repeat(3));
        let cut = cut.min(text.len());
        match read_contact_records(&text.as_bytes()[..cut]) {
            None => prop_assert!(cut < one),
            Some(all) => prop_assert_eq!((all.iter().flatten().count(), all.len()), (cut / one, cut.div_ceil(one))),
        }
    }

    #[test]
    fn a_name_has_a_contact_only_if_it_begins_with_its_id(start in "[0-9a-fé-]{0,3}", rest in "(_analysis_|_UTC|[0-9Z:é.])*") {
        prop_assert_eq!(ContactFile::of(&format!("{start}{ID}{rest}")).is_some(), start.is_empty());
    }
}
