use callmem_domain::{Header, MaskedText, MaskedTurn, Record, Role, Turn};
use callmem_formats::export::{Call, csv_header};
use jiff::Timestamp;
use proptest::{collection::vec, option, prelude::*};
use serde_json::{Value, json};

use crate::{one, scripts, seeded};

fn header(started_at: Option<&str>) -> Header {
    let header = json!({"id": "c-1", "customer": "007", "started_at": started_at, "metadata": {"queue": "a"},
        "identifiers": {"phone": "+14155550132"}});
    serde_json::from_value(header).unwrap()
}

fn vcon(started_at: Option<&str>, turns: &[Turn]) -> Value {
    let turns: Vec<MaskedTurn> = turns.iter().map(|turn| turn.clone().map_text(MaskedText::derived)).collect();
    Call { header: &header(started_at), turns: &turns, records: &[] }.vcon([0xff; 16], Timestamp::UNIX_EPOCH)
}

/// The cells of a record that has this text.
fn row(text: &str) -> Vec<(String, String)> {
    let record = json!({"type": "place", "turn": 0, "start": 0, "end": 1, "text": text, "value": null, "score": 0.98,
        "tier": "span", "unsettled": ["type", "value"]});
    let records: [Record; 1] = [serde_json::from_value(record).unwrap()];
    let turns = [Turn::new(Role::Agent, text).map_text(MaskedText::derived)];
    let call = Call { header: &header(Some("2026-03-05T23:00:00-05:00")), turns: &turns, records: &records };
    let file = csv_header() + &String::from_iter(call.csv_rows());
    let mut reader = csv::Reader::from_reader(file.as_bytes());
    let [row] = Vec::from_iter(reader.records().map(Result::unwrap)).try_into().unwrap();
    reader.headers().unwrap().iter().zip(&row).map(|(title, cell)| (title.into(), cell.into())).collect()
}

fn cell(text: &str) -> String {
    row(text).into_iter().find(|(title, _)| title == "text").unwrap().1
}

#[test]
fn a_row_says_whose_record_it_is() {
    let cells = Vec::from_iter(row("Zoë's \"inn\", York").into_iter().map(|(_, cell)| cell));
    let expected = r#"c-1|'007|2026-03-05T23:00:00-05:00|2026-03-05|0||agent||place|Zoë's "inn", York|||||0.98|span|type value|false|false|0|1|{"queue":"a"}"#;
    assert_eq!(cells.join("|"), expected);
}

#[test]
fn a_spreadsheet_runs_and_rounds_nothing() {
    for (text, written) in [
        ("=cmd|' /C calc'!A0", "'=cmd|' /C calc'!A0"),
        ("\t @SUM(1)", "  '@SUM(1)"),
        ("a;=1\n-2 + 3", "a;'=1\n'-2 + 3"),
        ("123456789012", "'123456789012"),
        ("4471", "4471"),
    ] {
        assert_eq!(cell(text), written);
    }
    assert_eq!(cell(&"a".repeat(40_000)).chars().count(), 16_001);
}

#[test]
fn a_vcons_dialogs_stand_without_its_analysis() {
    let first =
        Turn { speaker: Some("Jo".into()), start_s: Some(0.0), end_s: Some(1.5), ..Turn::new(Role::Customer, "Hi") };
    let turns = [first, Turn { start_s: Some(2.1), ..Turn::new(Role::Agent, "Hello") }];
    for started_at in [Some("2026-03-05T10:00:00-05:00"), None] {
        let mut file = vcon(started_at, &turns);
        assert_eq!(file["uuid"], "ffffffff-ffff-8fff-bfff-ffffffffffff");
        file["analysis"].take();
        assert_eq!(scripts(&file), [["0-1.5 Jo (customer): Hi", "2.1- (agent): Hello"]]);
        let details = one(file).transcript.details;
        assert_eq!(
            (details.started_at, details.identifiers),
            (header(started_at).started_at, header(None).identifiers)
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_vcon_reads_back_as_the_same_call(said in vec(("(?s).{0,20}", option::of("Agent|Jo"), option::of(0..9999u16), any::<bool>()), 1..4)) {
        let turn = |(text, speaker, quarters, role_inferred): (String, _, Option<u16>, bool)| {
            let (role, start_s) = (if role_inferred { Role::Customer } else { Role::Unknown }, quarters.map(|it| f64::from(it) / 4.0));
            Turn { role, role_inferred, speaker, text, start_s, end_s: start_s }
        };
        let turns = Vec::from_iter(said.into_iter().map(turn));
        let read = one(vcon(None, &turns)).transcript;
        prop_assert_eq!((read.turns, read.details.customer.as_deref(), read.details.started_at), (turns, Some("007"), None));
    }

    #[test]
    fn no_cell_begins_a_formula_whatever_parts_the_cells(text in "[-=+@a;,\"\t\r\n ]{1,8}") {
        let written = cell(&text);
        prop_assert!(written.split([';', '\n']).all(|part| !part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@'])));
    }
}
