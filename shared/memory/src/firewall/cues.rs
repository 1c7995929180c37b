//! A stance from a few plain words, for what the pack's heads have not read: notes, and spans from elsewhere.

use callmem_domain::{Mode, Owner, Qualifier, Record, RecordType, Role, Stance};

use super::{Call, channels, key_of};
use crate::{
    Key,
    words::{NEGATIONS, Words, is_among},
};

pub(super) const OTHERS: &str = "husband|wife|partner|spouse|son|daughter|mother|mum|mom|father|dad|parents|brother|sister|aunt|\
                      uncle|cousin|niece|nephew|grandson|granddaughter|grandmother|grandfather|friend|neighbour|\
                      neighbor|colleague|boss|carer|landlord|tenant|doctor|solicitor|lawyer|accountant|agent|manager|\
                      supervisor|engineer|courier|driver|branch|store|shop|depot|helpline|team|department|someone";
const HEDGES: &str =
    "if|might|may|maybe|perhaps|possibly|probably|whether|suppose|thinking|planning|considering|hoping";
const PAST: &str = "old|previous|previously|former|used to|no longer|moved from|moved out|changed from";
const CHANGE: &str = "new|now|moved|changed|change|update|updated|switched|instead";
const CUSTOMER: &str = "she|her|he|him|his|they|them|their|customer|cust|caller|client|i|me|my";
const PLAIN: &str = "the|a|an|is|was|are|has|have|be|been|can|should|will|to|from|at|on|as|by|in|and|or|also|another|\
                     second|other|alternative|backup|best|main|preferred|prefers|current|correct|wrong|right|not|no|\
                     longer|just|recently|please|use|uses|used|try|call|text|reach|reached|reachable|contact|contacted|\
                     lives|living|goes|known|full|first|last|legal|name|surname|number|phone|tel|mobile|cell|landline|\
                     email|address|home|work|office|personal|billing|shipping|delivery|postal|mailing|house|\
                     gave|confirmed|provided|wants|got|relocated|bills|send|deliver|ship";

/// The qualifiers that can tell a key's values apart.
pub(super) fn qualifiers(key: Key) -> &'static [Qualifier] {
    use Qualifier::*;
    match key {
        Key::Address => &[Billing, Shipping, Home, Work],
        Key::Phone => &[Home, Work, Mobile],
        Key::Email => &[Billing, Home, Work],
        Key::Reference => &[Account, Order, Policy, Claim, Ticket, Booking],
        Key::Name | Key::ContactBy | Key::Preference | Key::Detail => &[],
    }
}

pub(super) fn stance(call: &Call, record: &Record, is_note: bool) -> Stance {
    let span = record.span;
    let (before, after) = (call.before(span), call.after(span));
    let clause = Clause {
        before: Words::of(before.rsplit(" but ").next().unwrap_or_default()),
        after: Words::of(after.split([',', ';']).next().unwrap_or_default().split(" and ").next().unwrap_or_default()),
        question: call.question(span.turn),
    };
    let role = call.role(span.turn);
    let is_theirs = match record.kind {
        _ if role == Role::Unknown => false,
        kind if kind.is_event() => role == Role::Customer,
        _ if role == Role::Agent => {
            let is_addressed = clause.before.has("your|you at|you on|you down as") || clause.after.has("you|your");
            is_addressed && !clause.names_another("our|us|my")
        }
        _ if clause.names_another(if is_note { "our|us" } else { "your|you|his|her|their" }) => false,
        RecordType::Reference => true,
        RecordType::PersonName if is_note && !clause.before.has("name|surname|goes by|known as") => false,
        _ if is_note => clause.is_plainly_theirs(&call.values()),
        RecordType::PersonName => {
            call.is_introduction(span) || clause.before.has("name|surname") || clause.question.has("name|surname|who")
        }
        _ => true,
    };
    let is_read_back = role == Role::Agent && record.kind != RecordType::Reference;
    let is_in_doubt = clause.before.has(HEDGES) || after.trim_start().starts_with('?');
    let mode = match record.kind.is_event() {
        _ if is_read_back || is_in_doubt => Mode::Supposed,
        true => Mode::Stated,
        false => clause.mode(),
    };
    let contact = if record.kind == RecordType::Preference { channels::wishes(&record.text) } else { Vec::new() };
    let qualifier = key_of(record.kind).and_then(|key| clause.qualifier(key));
    Stance { owner: if is_theirs { Owner::Customer } else { Owner::Other }, mode, qualifier, contact }
}

struct Clause {
    before: Words,
    after: Words,
    question: Words,
}

impl Clause {
    /// Whether the last person named before the span is somebody else.
    fn names_another(&self, pronouns: &str) -> bool {
        let another = self.before.last(OTHERS).max(self.before.last(pronouns));
        another > self.before.last("my|mine|me|own|your")
            || another.is_some() && another == self.before.last("your")
            || self.after.starts_with("is|was") && self.after.has(OTHERS)
            || self.before.is_empty() && self.question.has(OTHERS)
    }

    /// Whether nothing but plain words and other values lead from the customer, or from the start, to the span. "Rang
    /// the pharmacy on" does not.
    fn is_plainly_theirs(&self, values: &Words) -> bool {
        let lead_in = self.before.iter().rev().take_while(|word| !is_among(word, CUSTOMER));
        let is_plain = |word| [PLAIN, PAST, CHANGE].iter().any(|list| is_among(word, list));
        lead_in.into_iter().all(|word| is_plain(word) || values.iter().any(|value| value == word))
    }

    fn mode(&self) -> Mode {
        let Self { before, after, .. } = self;
        let is_about_it = after.starts_with("is|was|isnt|doesnt|any|anymore|no longer");
        let cues = [
            (before.last(PAST), Mode::Former),
            (before.last(CHANGE).max(before.last("to").filter(|_| before.has(CHANGE))), Mode::Update),
            (before.last("also|another|second|alternative|backup"), Mode::Addition),
            (before.last("wrong|sorry|i mean|i meant|should be|mistake"), Mode::Correction),
        ];
        if is_about_it && (after.has(PAST) || after.has("any more|anymore"))
            || before.ends_with("from") && before.has(CHANGE)
        {
            Mode::Former
        } else if is_about_it && after.has("wrong|incorrect")
            || before.ends_with("not|isnt|wrong number|wrong address|wrong email")
        {
            Mode::Withdrawn
        } else if let Some((Some(_), mode)) = cues.into_iter().max_by_key(|&(at, _)| at) {
            mode
        } else if after.starts_with("now|instead|from now") {
            Mode::Update
        } else if before.has(NEGATIONS) && !before.starts_with("no") {
            Mode::Supposed
        } else {
            Mode::Stated
        }
    }

    fn qualifier(&self, key: Key) -> Option<Qualifier> {
        let named = |qualifier: &Qualifier| match qualifier {
            Qualifier::Billing => "billing|bill|bills|invoices".into(),
            Qualifier::Shipping => "shipping|ship|delivery|deliveries|deliver".into(),
            Qualifier::Home => "home|landline|personal".into(),
            Qualifier::Work => "work|office|business".into(),
            Qualifier::Mobile => "mobile|cell".into(),
            Qualifier::Ticket => "ticket|case".into(),
            Qualifier::Booking => "booking|reservation".into(),
            other => other.to_string(),
        };
        let last_in =
            |words: &Words| qualifiers(key).iter().filter_map(|it| Some((words.last(&named(it))?, *it))).max();
        last_in(&self.before).or_else(|| last_in(&self.question)).map(|(_, qualifier)| qualifier)
    }
}
