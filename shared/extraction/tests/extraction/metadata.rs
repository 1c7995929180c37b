use callmem_extraction::{ExtractionSettings, Extractor};
use serde_json::{Value, json};

#[track_caller]
fn masks(metadata: Value, expected: Value) {
    let extractor = Extractor::new(&ExtractionSettings::default()).unwrap();
    assert_eq!(Value::Object(extractor.mask_metadata(serde_json::from_value(metadata).unwrap())), expected);
}

#[test]
fn a_key_types_its_value() {
    masks(
        json!({"customerSSN": "219099999", "ivr_pin": 4471, "password": "no idea", "card": {"number": "4000 05", "cvv": "314"}}),
        json!({"customerSSN": "*********", "ivr_pin": "****", "password": "*******", "card": {"number": "*******", "cvv": "***"}}),
    );
}

#[test]
fn a_uuid_stays_unless_its_key_names_a_secret() {
    let (card_like, iban_like) = ("d8f33418-f3d4-4711-9804-f92283868a29", "b2221a58-008a-45a6-8464-7159c324c985");
    let kept = json!({"contact_id": card_like, "file": format!("{iban_like}_analysis.json")});
    masks(kept.clone(), kept);
    masks(json!({"password": card_like}), json!({"password": "*".repeat(36)}));
    masks(
        json!({"note": format!("{card_like} paid with 4111 1111 1111 1111")}),
        json!({"note": format!("{card_like} paid with {}", "*".repeat(19))}),
    );
}

#[test]
fn secrets_are_found_in_notes_lists_and_keys() {
    masks(
        json!({"notes": ["PIN is 4471", {"x": 4000056655665556u64}], "4000056655665556": true}),
        json!({"notes": ["PIN is ****", {"x": "****************"}], "****************": true}),
    );
}

#[test]
fn the_rest_is_untouched() {
    let metadata = json!({
        "queue": "billing", "pin_attempts": 3, "password_status": "expired", "pin_verified": true, "card_last_four": "5556",
        "order_id": "4000056655665551", "started_ms": 1781118000003u64, "wait_s": 12.5, "agent": null,
        "call_id": "550e8400-e29b-41d4-a716-446655440000", "confidence": 0.4000056655665556,
    });
    masks(metadata.clone(), metadata);
}
