//! The cues themselves. Patterns are written as for [`Cursor`].

use std::sync::LazyLock;

use super::Subject::{self, *};
use crate::text::{Cursor, Phrases};

const STRONG: bool = false;
const WEAK: bool = true;

/// The next cue's subject, and whether the cue is weak.
pub(super) fn read(cursor: &mut Cursor) -> Option<(Subject, bool)> {
    static CUES: LazyLock<Phrases<(Subject, bool)>> = LazyLock::new(|| Phrases::new(TABLE));
    let start = *cursor;
    let (subject, weak) = CUES.read(cursor)?;
    // "The code" gives way to the "code we sent" that starts inside it.
    let mut inside = start;
    inside.at += 1;
    if weak
        && cursor.at > inside.at
        && let Some(strong @ (_, STRONG)) = CUES.read(&mut inside)
    {
        *cursor = inside;
        return Some(strong);
    }
    Some((subject, weak))
}

#[rustfmt::skip]
const TABLE: &[((Subject, bool), &[&str])] = &[
    ((Card, STRONG), &[
        "card|visa|mastercard|amex|debit|cc 's? number|numbers|no|num|#|details|digits|information|info",
        "long card? number",
        "sixteen|16|fifteen|15 digit|digits card? number?",
        "number|numbers|digits on|across|from|of|off the|your|my|that front? of? the|your|my? credit|debit|new? card",
        "number|numbers|digits on|across the front",
        "payment details|information",
        "read|give me? out? me? the|your|that credit|debit? card",
    ]),
    ((Card, WEAK), &["card|cards|visa|mastercard|amex|maestro|pan", "american express"]),
    ((SecurityCode, STRONG), &[
        "cvv|cvc|cv|csc|ccv|cvn|cid 2? code|number?",
        "c .? v .? v|c",
        "security code|digits|number|numbers",
        "card verification code|value|number",
        "three|3 digit|digits security? code|number|numbers",
        "three|3 digits|numbers",
        "code|digits|number|numbers on|from|at|off the back|reverse|signature",
        "three|3|four|4 digit|digits|numbers security? code|number? on|from|at|off the back|reverse|signature",
        "four|4 digit|digits security? code|number? on the front",
        "three|3 on the back",
        "turn|flip it|that|the|your card? over",
        "last three|3 digits|numbers? on|from the back|reverse|signature",
    ]),
    ((SecurityCode, WEAK), &["on the back", "back of the|your card"] ),
    ((GovernmentId, STRONG), &[
        "social security|insurance number|no|num|#?",
        "your|my|the|his|her social",
        "ssn|itin|ein|nino|tfn|utr|aadhaar|aadhar|ppsn",
        "national insurance|id|identity|identification number?",
        "ni|sin|tin|pps|nhs|medicare|medicaid|pan number|no",
        "passport 's? number|no|num|#|id|details",
        "driver|drivers|driving 's? licence|license number|no?",
        "licence|license|dl number|no|#",
        "tax|taxpayer|government|state id|identification number?",
        "tax|taxpayer file? number|reference",
        "id|identity card number",
    ]),
    ((GovernmentId, WEAK), &["passport|social|licence|license"]),
    ((Pin, STRONG), &[
        "pin|otp|mpin code|number?",
        "one time code|passcode|password|pin",
        "verification|authentication|authenticator|authorisation|authorization|access|login|activation|sms|secret code|pin",
        "reset|recovery|backup|unlock|door|gate|alarm|temporary code",
        "2 fa code?",
        "two factor code",
        "a code should|will|has|was",
        "four|4|five|5|six|6|eight|8 digit code|pin|passcode",
        "code that? we|i|you|they 've|have? just? sent|texted|emailed|received|got",
        "code in|from|on the|your|my|that text|message|sms|app|email|phone",
        "sent|texted|send|text|texting|sending you|me? a|the|another new? code",
    ]),
    ((Pin, WEAK), &["the|that|my|your|use|enter code", "punched|keyed in"]),
    ((Password, STRONG), &["password|passcode|passphrase|passwd|pwd|pswd", "pw :|=|is", "pass word|code|phrase", "wifi|network key"]),
    ((SecurityAnswer, STRONG), &[
        "maiden name",
        "memorable|secret|security|safe|code word|phrase|answer",
        "my|your memorable name|place|information|date",
        "codeword",
        "your pet 's name",
        "city|town where? did? your parents met|meet",
        "question you set|chose|picked",
        "security|secret question",
        "first|childhood pet|dog|cat 's? name?",
        "name of your|my first|childhood|primary|elementary pet|dog|cat|school|teacher|friend|car|employer",
        "your first|primary|elementary school|car|teacher|employer",
        "your childhood|oldest best? nickname|friend",
        "your favourite|favorite colour|color|teacher|book|film|team|pet|sports",
        "your father|mother 's middle name",
        "city|town|where were|was you|your mother|father? born",
        "city|town you were born",
        "place|city|town of birth",
        "street did? you grow|grew up",
    ]),
    ((Bank, STRONG), &[
        "iban|bsb|aba|ifsc number|code?",
        "sort|sorting|routing|transit|branch code|number|no|#",
        "sortcode|routing",
        "bank account number|no|num|#|details",
        "bank|banking details",
    ]),
    ((Bank, WEAK), &["bank account"]),
    ((BirthDate, STRONG), &[
        "date|day|year|month of birth", "birth date|year", "birthdate|dob|born", "d .? o .? b", "your|and birthday",
    ]),
    ((BirthDate, WEAK), &["my|his|her birthday"]),
    ((Account, STRONG), &["account|acct|acc|ac|checking|savings 's? number|no|num|#|id"]),
    ((Account, WEAK), &["account|acct"]),
    ((Reference, STRONG), &[
        "order|policy|claim|ticket|booking|case|invoice|tracking|reference|ref|confirmation|reservation|customer|member|\
         membership|complaint|transaction|quote|return|parcel|shipment|consignment|contract|incident|application|job|\
         subscriber|receipt|rma|loyalty 's? number|no|num|#|id|reference|ref|code",
        "order|booking|claim|case|policy|payment|customer|complaint reference|confirmation number|code",
        "loyalty|membership|library|rewards card number",
        "your|the|my|a reference",
        "record locator",
    ]),
    ((Reference, WEAK), &["order|policy|claim|ticket|booking|case|invoice|reference|ref|confirmation|tracking|rma|pnr"]),
    ((Phone, STRONG), &[
        "phone|telephone|mobile|cell|cellphone|contact|callback|landline|home|work|daytime|fax|direct number|no|num|#",
        "best|good number",
        "call back number",
        "call|reach|ring|text|contact|phone me|us|you|them|him|her back? on|at",
        "number to|for call|reach|contact|ring|text",
        "number can|should|shall i|we call|reach|contact|ring|text",
    ]),
    ((Phone, WEAK), &["phone|telephone|mobile|cell|landline|tel|ph", "my|our|their|new number"]),
    ((Mentioned, STRONG), &["number|digits on|of|from it|there", "its number"]),
    ((LastFour, STRONG), &["last|final four|4 digits|numbers?", "ending|ends in|with", "ending"]),
    ((Expiry, STRONG), &["expiry|expiration|exp date?", "expires|expiring", "valid until|thru|through|to"]),
    ((Other, STRONG), &[
        "zip|post|postal|area|promo|promotional|discount|voucher|coupon|error|fault|product|status|dialling code",
        "zip|zipcode|postcode|imei|extension|mileage|address|amount|balance|username|surname|email",
        "serial|model|house|flat|apartment|unit|room|seat|flight|meter|item|part|street|sim|plate number",
        "licence|license plate",
        "meter reading",
        "your|full|first|last|company|user name",
        "how much|many",
        "social media",
        "your|my|the social media|worker|club",
    ]),
];
