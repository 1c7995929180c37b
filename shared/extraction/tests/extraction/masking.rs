//! In these scripts `[words]` is what must be masked, and nothing else may be.

use callmem_domain::{Field, RecordType, Role, Turn};
use callmem_extraction::{ExtractionSettings, Extractor, SettingsError};

use crate::{Call, check};

#[track_caller]
fn masks(scripts: &[&str]) {
    masks_with(&ExtractionSettings::default(), scripts);
}

#[track_caller]
fn masks_with(settings: &ExtractionSettings, scripts: &[&str]) {
    let starred = |script: &str| {
        let texts: Vec<String> = Call::new(script).turns.into_iter().map(|turn| turn.text).collect();
        let hide = |(at, part): (usize, &str)| if at % 2 == 1 { "*".repeat(part.chars().count()) } else { part.into() };
        texts.join(" / ").split(['[', ']']).enumerate().map(hide).collect()
    };
    check(scripts.iter().map(|&script| (script, starred(script))), |script| {
        let call = Call { settings: settings.clone(), ..Call::new(&script.replace(['[', ']'], "")) };
        call.extract().turns.iter().map(|turn| turn.text.as_str()).collect::<Vec<_>>().join(" / ")
    });
}

#[test]
fn a_code_that_ran_on_from_the_expiry_is_masked_when_read_back() {
    masks(&[
        "A: Expiry and security code? / C: [Oh-nine, thirty-one. 604]. / A: Sorry, [604]?",
        "A: The expiry, then the code? / C: [Oh-nine, thirty-one. 604]. / A: Sorry, [604]?",
        "C: [4000 0566 5566 5556 09 31 604] / A: I heard [604] at the end.",
    ]);
}

#[test]
fn the_number_on_it_is_the_number_of_what_was_just_mentioned() {
    masks(&[
        "C: I renewed my licence last month. / A: Could you read me the number on it? / C: [K5520981].",
        "C: The parcel has a label. / A: Could you read me the number on it? / C: K5520981.",
    ]);
}

#[test]
fn a_bank_code_and_its_account_are_known_as_a_pair() {
    masks(&[
        "A: Where should the money go? / C: [two oh three one nine nine] and then [four four one oh seven seven two six]",
        "C: Send it to [011000015], and then [5520981].",
        "C: My order numbers are 203199 and 44107726.",
    ]);
}

#[test]
fn a_card_is_known_by_its_checksum_alone() {
    masks(&[
        "C: Put it on [5105-1051-0510-5100] please.",
        "C: Use [3782 822463 10005], that one has room.",
        "C: [6011000990139424]",
        "C: It's [4,000,056,655,665,556].",
        "C: So [4000. 0566. 5566. 5556]. Two tickets, please.",
        "C: Right, [4000, um, 0566, uh... 5566, 5556].",
        "C: [four triple oh, oh five double six, double five double six, treble five six]",
        "C: [fifty-one oh five, ten fifty-one, oh five ten, fifty-one hundred]",
        "C: [4000 zero five 66 fifty five sixty six 5556]",
        "C: [４０００ ０５６６ ５５６６ ５５５６]",
        "C: [٤٠٠٠٠٥٦٦٥٥٦٦٥٥٥٦]",
        "C: [4000\u{a0}0566\u{200b}5566\u{2011}5556]",
        "C: [4000 0566, and then 5566, and then 5556].",
        "C: [4000 0566 5566], and the last four are [5556].",
        "C: [40000566556655560929314]",
        "A: Which order is it? / C: Order [4000 0566 5566 5556].",
        "C: Order [88120, 4000 0566 5566 5556].",
        "[4000 0566] / Yes. / [5566] / Okay, go on. / [5556]",
        "C: [4000] / A: [4000]. / C: [0566] / A: [0566], yes. / C: [5566] / A: [5566]. / C: [5556]",
        "C: [400-005-6655] / A: Mm-hm. / C: [665556]",
        "C: Order [6246193615] / C: [559 0000] / C: [00]",
        "C: Order [40000566] / A: Yes. / C: [55665556]",
        "[4000] / [4000] / [0566] / [0566] / [5566] / [5566] / [5556]",
    ]);
}

#[test]
fn a_card_is_known_by_its_context_when_misheard_or_unfinished() {
    masks(&[
        "A: May I have the sixteen digits? / C: [4000 0566 5566 555].",
        "C: My Visa is [9000 0566 5566 5551].",
        "A: Which card shall we use? / C: The blue one, [1000 0566 5566 5551].",
        "C: [5105 1051 0510 5109]",
        "C: [3782 822463 10001], valid until 09/29.",
        "C: The card number starts [4000 0566], hang on, I dropped it.",
        "A: And the card number? / C: Hold on, my wallet is upstairs. / A: Take your time. / C: Found it. [4000 0566] / A: Yep. / C: [5566 5551].",
        "A: Card number please. / C: [four oh] / A: Uh-huh. / C: [oh oh] / A: Go on. / C: [oh five six six]",
        "A: The card number, four digits at a time. / C: The first four are [4000].",
        "A: Your card number? / C: [4000 0566 5566] / A: And the last four? / C: [5551].",
        "A: The number on the front? / C: [4000 0566] / A: The line broke up there, carry on. / C: [5566 5551]. / A: Lovely. You have 3 items for $1200.",
        "A: Card number? / C: [four one one one for two for two one one one one]",
        "A: Card number? / C: [4000 0566 5566 5551]. / A: Was the middle part [0566 5566]? / C: No, [0656].",
        "A: Card number? / C: [4000 0566 5566 5556]. / A: Thanks. That is charged to the card ending in 5556.",
    ]);
}

#[test]
fn security_codes_are_masked_and_expiry_dates_are_not() {
    masks(&[
        "C: The CVC is [081].",
        "C: [4000 0566 5566 5556], good until July 29, [314].",
        "C: [4000 0566 5566 5556]. / A: What's printed beside your signature? / C: [314].",
        "C: [4000 0566 5566 5556]. / A: How much shall I take? / C: 250. / A: That leaves 120 points.",
        "A: Now flip it over. / C: [314].",
        "A: And the three numbers on the back of the card? / C: Um, [oh eight one].",
        "A: What's the CVV2? / C: Let me turn it over. It says [4417].",
        "C: [4000 0566 5566 5556], expires 09/29, and the code is [314].",
        "C: [4000 0566 5566 5556], expiry 09/29 and [314].",
        "A: Expiry and security code? / C: 09/29 and [314].",
        "A: And the expiry? / C: [oh nine twenty-nine, three one four].",
        "A: Expiry date? / C: 09/29. / A: And on the back? / C: [314].",
    ]);
}

#[test]
fn government_ids() {
    masks(&[
        "C: It should be under [219-09-9999].",
        "C: My social security number is [two one nine, oh nine, double nine double nine].",
        "C: My social ends in [3058].",
        "A: What are the last 4 digits of your SSN? / C: Sure, that's [3058].",
        "A: Your social, please. / C: [219] / A: Mm-hmm. / C: [09] / A: Yes. / C: [9999].",
        "C: I'm [QQ 12 34 56 C] on the payslip.",
        "A: Could I take your passport number? / C: [K as in kite, 4471902].",
        "C: The driver's license number is [D441-7720-9031] and it expires soon.",
        "C: My tax ID is [12-3456789].",
    ]);
}

#[test]
fn passwords_pins_and_security_answers() {
    masks(&[
        "C: I typed my PIN, [4471], and nothing happened.",
        "C: The PIN I always use is [4471].",
        "C: [4471] is my PIN.",
        "C: Change my PIN from [4471] to [9026].",
        "C: My PIN is [4471], no, sorry, [4417].",
        "A: I've texted you a code. / C: One moment. / A: Sure. / C: Okay, [660 218].",
        "C: The verification code is [K7Q2ZP].",
        "C: The code we received this morning was [660218].",
        "A: Your password? / C: Good question, [marmalade].",
        "C: My password is [marmalade] but it won't take it.",
        "C: My password is / A: Mm-hm. / C: [marmalade].",
        "C: The password's [Tr0ub4dor&3].",
        "C: My password is [purple monkey dishwasher].",
        "C: I changed the password to [Heron!2024] last night.",
        "C: I tried [Heron2024] as the password.",
        "C: The password is [capital H, e, r, o, n, four four].",
        "A: What is the password on the account? / C: I think it's [seashell].",
        "A: What was the name of your first pet? / C: We had a cat called [Biscuit].",
        "A: Which city were you born in? / C: I was born in [San Antonio].",
        "A: Name of your primary school? / C: [King's Field].",
        "C: The password was [Heron#44] and now it is [Heron#45].",
        "A: Your security question is about a teacher. Who was it? / C: [Mrs Abara].",
        "C: My memorable word is [lighthouse].",
        "And your mother's maiden name? [Varga]. Thank you.",
        "C: My password is [spring2031], no wait, [spring2032].",
        "A: What's the passcode? / C: [Tulip].",
        "A: Mother's maiden name? / C: Hold on. / A: Of course. / C: [Varga, V-A-R-G-A].",
        "A: Can I have your account number and PIN? / C: 30918844 and [4471].",
        "A: Can I have your account number and PIN? / C: [4471] and 30918844.",
        "C: The PIN for account 30918844 is [4471].",
    ]);
}

#[test]
fn bank_accounts() {
    masks(&[
        "C: Send it to [GB29 NWBK 6016 1331 9268 19] by Friday.",
        "C: send it to [de89370400440532013000] please",
        "A: What's the IBAN? / C: [golf bravo two nine, N W B K, 6016 1331 9268 10].",
        "C: Sort code [60-16-13], account number [31926819].",
        "C: The account number is [31926819] and the sort code is [sixty sixteen thirteen].",
        "A: Routing number? / C: [021000021]. / A: And the account? / C: [7730019284].",
        "A: Your sort code and account number, please. / C: [601613] and [31926819].",
        "C: Pay it into [60-16-13 31926819].",
        "C: Routing [021000021], account [773 001 9284].",
    ]);
}

#[test]
fn birth_dates() {
    masks(&[
        "C: I was born on [the 2nd of November 1971] in Hull.",
        "C: DOB [11/02/1971].",
        "A: When were you born? / C: One second. [May 2nd]. / A: Which year was that? / C: [Seventy-one].",
        "A: And your date of birth? / C: It's [the second of the eleventh, seventy-one].",
        "A: what's your date of birth / C: [november second nineteen seventy one]",
        "A: Date of birth? / C: [oh two one one seven one].",
        "A: Your birth date, please? / C: [November 2nd]. / A: And the year? / C: [1971].",
        "A: Please confirm your date of birth and zip code. / C: [November 2, 1971], 60614.",
        "C: My birthday is [November 2nd].",
    ]);
}

#[test]
fn a_secret_is_masked_wherever_else_it_is_said() {
    masks(&[
        "C: Is [4471] any use? / A: What is it? / C: Well, my PIN is [four four seven one].",
        "C: My PIN is [4471]. / A: Please never tell anyone that it is [double four, seventy-one].",
        "C: My password is [Heron44]. / A: Try typing [heron 44] in lower case.",
        "A: Mother's maiden name? / C: [Varga]. / A: I have it spelled [V A R G A] here.",
        "A: Date of birth? / C: [11/02/1971]. / A: I see [the second of November] here, and a visit on November 3rd.",
        "C: My SSN is [219-09-3058]. / A: Our file shows [3058] too.",
        "C: The CVV is [415]. / A: That comes to $415, and I'll ring 415-555-0188.",
    ]);
}

#[test]
fn what_the_model_finds_in_part_is_masked_in_full() {
    masks(&[
        "C: Try [9911 {payment_card 2244} 3355 66] instead.",
        "C: [{payment_card 9911 2244}] / A: Yes. / C: [3355 6677]",
        "C: It was [{password Her}on_44!] all along.",
        "C: That would be [{birth_date November} 2nd, 1971], yes.",
        "C: It says [AB {government_id? 4471} 902] here.",
        "A: And the last four? / C: [{government_id? 3058}].",
        "C: It was <b> [{password Biscuit}] </b>",
        "C: We called him [{password Biscuit}]. / A: [Biscuit] matches.",
    ]);
}

#[test]
fn look_alikes_stay() {
    masks(&[
        "C: My order number is 4000 0566 5566 5551.",
        "A: What's the tracking number? / C: {payment_card 9205 5000 1234 5678 9012 34}.",
        "C: My order number is 40000002. / A: 40000002, thanks.",
        "C: The IMEI is 490154203237518.",
        "C: Try 415-555-0188, 415-555-0142.",
        "C: It's the card ending in {payment_card 5556}.",
        "A: What are the last four digits of the card number? / C: 5556.",
        "C: My card was charged 1450 on the 3rd, and {payment_card $2,000.00} after that.",
        "C: I forgot my PIN and I've banked here since 2009.",
        "C: I got my PIN wrong 3 times on 12/03/2026.",
        "C: I forgot my PIN. / A: What's your house number? / C: 1200.",
        "A: I'll reset your PIN. What's your postcode? / C: 60614. / A: 60614, thanks.",
        "C: My password is not working, and the new password was rejected.",
        "C: My password is wrong. I need a password to log in.",
        "A: Have you tried resetting your password? / C: Twice already.",
        "A: What's your password? / C: I don't know, my husband is away.",
        "A: Would you like a new password? / C: Tomorrow maybe.",
        "C: My account number is {bank_account 31926819}.",
        "A: Now your postal code? / C: {government_id 60614}.",
        "A: Don't give out your PIN. Anything else? / C: Yes, I want to put 2500 in savings.",
        "C: The page shows <img src=x {password? onerror=go}> and no picture.",
        "C: It's my {password? Amex}, {payment_card okay}?",
        "C: Leave it in a safe place, the porch is fine.",
        "C: The promo code is 55120 and the error code was 4031.",
        "C: It's for a birthday on July 4th.",
        "A: Could I have the card number? / C: I'd rather not. Call me on 415 555 0188.",
        "C: I lost my passport 2 weeks ago on flight 4471.",
    ]);
}

#[test]
fn secrets_are_typed_by_their_cue_and_have_no_value() {
    let script =
        "C: Card [4000056655665556], CVV 314, PIN 4471, SSN 219-09-9999, born 2 May 1971, IBAN NO9386011117947.";
    let records = Call::new(script).extract().records;
    let kinds: Vec<String> = records.iter().map(|record| record.kind.to_string()).collect();
    assert_eq!(kinds, ["payment_card", "security_code", "password", "government_id", "birth_date", "bank_account"]);
    assert!(records.iter().all(|it| it.secret && it.value.is_none() && !it.unsettled.contains(&Field::Value)));
}

#[test]
fn settings_add_and_release_types() {
    use RecordType::*;
    let settings = ExtractionSettings {
        mask: vec![Phone, PersonName],
        release: vec![BirthDate, GovernmentId],
        ..Default::default()
    };
    masks_with(
        &settings,
        &[
            "C: I'm [{person_name Ines Duarte}] on [415-555-0188]. / A: Thanks, [Ines]. So [4155550188].",
            "C: I was born on 2 May 1971.",
            "C: My passport number is [4000 0566 5566 5556].",
        ],
    );
    let released = Call { settings, ..Call::new("C: I was born on 2 May 1971.") }.extract().records.remove(0);
    assert_eq!((released.kind, released.value.as_deref(), released.secret), (BirthDate, Some("1971-05-02"), false));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    use RecordType::*;
    let refusal = |region: &str, mask: &[_], release: &[_]| {
        Extractor::new(&ExtractionSettings { region: region.into(), mask: mask.into(), release: release.into() }).err()
    };
    assert_eq!(refusal("US", &[], &[PaymentCard]), Some(SettingsError::AlwaysMasked(PaymentCard)));
    assert_eq!(refusal("US", &[], &[SecurityCode]), Some(SettingsError::AlwaysMasked(SecurityCode)));
    assert_eq!(refusal("US", &[Password], &[Password]), Some(SettingsError::MaskedAndReleased(Password)));
    assert_eq!(refusal("Mars", &[], &[]), Some(SettingsError::UnknownRegion("Mars".into())));
    assert_eq!(refusal("uk", &[], &[]), None);
}

#[test]
fn a_wrongly_inferred_role_hides_no_question() {
    let mut call = Call::new("C: What's your memorable word? / A: Lighthouse.");
    call.turns.iter_mut().for_each(|turn| turn.role_inferred = true);
    assert_eq!(call.extract().turns[1].text.as_str(), "**********.");
}

#[test]
fn speaker_labels_are_masked_too() {
    let said = |label: &str, text| Turn { speaker: Some(label.into()), ..Turn::new(Role::Customer, text) };
    let turns = vec![
        said("Caller 4000056655665556", "Hello."),
        said("Caller 4471", "My PIN is 4471."),
        said("Caller 2", "Bye."),
    ];
    let labels: Vec<_> =
        Call { turns, ..Call::new("") }.extract().turns.into_iter().flat_map(|turn| turn.speaker).collect();
    assert_eq!(labels, ["Caller ****************", "Caller ****", "Caller 2"]);
}

#[test]
fn shorthand_and_keypads_announce_a_secret() {
    masks(&[
        "C: pw: [tulip42x]",
        "C: I keyed in [8273] and the door stayed shut.",
        "A: Your passport number? / C: [PW7302918].",
    ]);
}
