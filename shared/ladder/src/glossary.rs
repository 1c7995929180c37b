//! What the prompts share: what the types mean, and how values are written.

use callmem_domain::{CallTime, RecordType, Topic};
use strum::VariantArray;

/// None for a secret, which no LLM is asked to find, and for a task that has a definition.
pub fn meaning(kind: RecordType) -> Option<&'static str> {
    use RecordType::*;
    Some(match kind {
        PersonName => "a person's name",
        Address => "a street address",
        Place => "a town, region or country",
        Organization => "a named business",
        Product => "a named plan, device or goods",
        Phone => "a phone number",
        Email => "an e-mail address",
        Reference => "an order, account or case number",
        Money => "an amount of money",
        Date => "a day",
        Time => "a time of day",
        Request => "C asks for something",
        Commitment => "a promise to act later",
        Resolution => "the matter is fixed or done",
        Complaint => "C is dissatisfied",
        Escalation => "going to a supervisor or higher",
        Preference => "C's standing wish",
        ErasureRequest => "C wants their data deleted",
        PersonalDetail => "a lasting fact about C",
        PaymentCard | SecurityCode | GovernmentId | Password | BankAccount | BirthDate | Custom(_) => return None,
    })
}

/// How a value of the type is written.
pub fn form(kind: RecordType) -> &'static str {
    match kind {
        RecordType::Phone => "E.164",
        RecordType::Money => "like 40.00 USD",
        RecordType::Time => "24-hour HH:MM",
        RecordType::Date => "YYYY-MM-DD",
        _ => "as it is written",
    }
}

pub fn topics() -> Vec<String> {
    Topic::VARIANTS.iter().map(Topic::to_string).collect()
}

/// The line of a prompt that relative dates are counted from.
pub fn date_line(started_at: Option<CallTime>) -> String {
    started_at.map(|time| format!("The call was on {}.\n", time.date().strftime("%A %Y-%m-%d"))).unwrap_or_default()
}
