//! callmem's own words, and how a caller's are set among them.

use callmem_domain::{CallTime, Channel, Role, Topic};
use callmem_memory::{Fact, Key, Label};
use jiff::civil::Date;

/// In characters. Nothing that a person says of themselves in one clause is longer.
const LONGEST_VALUE: usize = 300;

/// A user's text on one bounded line, with nothing in it that could end a quotation, a tag or a code block.
pub fn inline(text: &str) -> String {
    let harmless = |c: char| match c {
        '"' | '“' | '”' | '„' | '＂' | '`' => Some('\''),
        '<' => Some('‹'),
        '>' => Some('›'),
        _ => (!is_invisible(c)).then_some(c),
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    cut(&words.join(" ").chars().filter_map(harmless).collect::<String>(), LONGEST_VALUE)
}

pub fn quoted(text: &str) -> String {
    format!("“{}”", inline(text))
}

/// Whether it breaks a line, drives a terminal, reorders text or hides some.
pub fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// The text, or as many of its words as fit in `chars` and an ellipsis.
pub fn cut(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", text[..end].rsplit_once(' ').map_or(&text[..end], |(words, _)| words)),
        None => text.into(),
    }
}

/// Whether `part` is said in `whole`, word for word, whatever the case and the marks.
pub fn says(whole: &str, part: &str) -> bool {
    gist(whole).contains(&gist(part))
}

/// The words alone, with a space on each side of each.
pub fn gist(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |gist, word| gist + &word.to_lowercase() + " ")
}

pub fn day(date: Date) -> String {
    date.strftime("%-d %B %Y").to_string()
}

pub fn on(time: Option<CallTime>) -> String {
    time.map_or("in an undated call".into(), |time| format!("on {}", day(time.date())))
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and c".
pub fn list(items: &[impl AsRef<str>]) -> String {
    match items.iter().map(AsRef::as_ref).collect::<Vec<_>>().split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        only => only.map_or("", |(last, _)| last).into(),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

pub fn party(role: Role) -> &'static str {
    match role {
        Role::Agent => "the agent",
        Role::Customer => "the customer",
        Role::Unknown => "someone",
    }
}

/// What follows "about".
pub fn subject(topic: Topic) -> &'static str {
    match topic {
        Topic::SignUp => "signing up",
        Topic::Cancel => "cancelling",
        Topic::ChangeDetails => "a change of details",
        Topic::DisputeCharge => "a disputed charge",
        Topic::Refund => "a refund",
        Topic::LostCard => "a lost card",
        Topic::Payment => "a payment",
        Topic::Transfer => "a transfer",
        Topic::Balance => "a balance",
        Topic::Claim => "a claim",
        Topic::TechnicalProblem => "a technical problem",
        Topic::AccountAccess => "account access",
        Topic::Delivery => "a delivery",
        Topic::Booking => "a booking",
        Topic::Order => "an order",
        Topic::Information => "a question",
        Topic::Other => "something else",
    }
}

/// "billing address".
pub fn what(fact: &Fact) -> String {
    match (fact.key, fact.qualifier) {
        (Key::ContactBy, Some(channel)) => format!("consent to contact by {channel}"),
        (Key::Reference, Some(kind)) => format!("{kind} number"),
        (key, Some(kind)) => format!("{kind} {key}"),
        (key, None) => key.to_string(),
    }
}

/// "do not text", for a fact about a channel.
pub fn consent(fact: &Fact) -> String {
    let verb = match fact.qualifier {
        Some(Label::Channel(Channel::Text)) => "text",
        Some(Label::Channel(Channel::Call)) => "phone",
        Some(Label::Channel(Channel::Email)) => "email",
        Some(Label::Channel(Channel::Mail)) => "send post",
        _ => "make contact",
    };
    format!("{} {verb}", if fact.value == "no" { "do not" } else { "fine to" })
}
