//! Wishes about how to be reached.

use callmem_domain::{Channel, ContactWish, Mode, Record, Tier};

use super::Call;
use crate::{
    Claim, Key, Label,
    words::{NEGATIONS, TITLES, Words, is_among},
};

const WISHING: &str = "prefer|prefers|preferred|preference|rather|want|wants|like|likes|best|only|please|fine|ok|okay|\
                       happy|stop|instead|always|can|contact|contacted|reach|reached|use";
const PLAIN: &str = "i|id|im|me|my|she|her|he|him|his|they|them|their|customer|you|would|do|does|is|are|be|to|by|via|\
                     on|over|with|for|the|a|any|more|anymore|again|ever|way|method|of|than|or|nor|and|send|sent|sending|get|\
                     receive|message|messages|now|from|just|in|future|asked|asks";

/// The `contact_by` claims that a preference comes to.
pub(super) fn claims(preference: &Claim, wishes: &[ContactWish]) -> Vec<Claim> {
    let mode = match preference.mode {
        // "Don't text me" takes nothing back but the channel, which `allowed` says already.
        Mode::Supposed | Mode::Former => Mode::Supposed,
        _ => Mode::Update,
    };
    let claim = |&ContactWish { channel, allowed }: &ContactWish| Claim {
        key: Key::ContactBy,
        qualifier: Some(Label::Channel(channel)),
        value: if allowed { "yes" } else { "no" }.into(),
        mode,
        ..preference.clone()
    };
    wishes.iter().map(claim).collect()
}

/// The channels that the heads read, each allowed or not as the words say if they are plain enough to leave no doubt.
pub(super) fn checked(call: &Call, record: &Record, read: &[ContactWish]) -> Vec<ContactWish> {
    let around = Words::of(&format!("{} {}", call.before(record.span), call.after(record.span)));
    let plain = if around.has(NEGATIONS) || around.has("stop") { Vec::new() } else { wishes(&record.text) };
    read.iter().map(|read| *plain.iter().find(|it| it.channel == read.channel).unwrap_or(read)).collect()
}

/// The wishes that the sentence can be making. A complaint of being texted is no leave to text, nor one of not being
/// called back a ban on calls; and "call me Jim" is not about calls.
pub(super) fn meant(call: &Call, record: &Record, wishes: &[ContactWish]) -> Vec<ContactWish> {
    if record.tier == Tier::Human {
        return wishes.into();
    }
    let sentence = Words::of(&call.text(call.sentence(record.span)));
    let is_pestered =
        sentence.has("you keep|you kept|you still|you always|keep getting|keeps|asked you not|told you not");
    let is_neglected =
        sentence.has("you never|you didnt|you havent|nobody|no one") && !sentence.has("please|stop|want");
    let names = call.names().chain(TITLES.split('|').map(String::from));
    let is_naming = sentence.has("call me") && { names }.any(|name| sentence.has(&format!("call me {name}")));
    let is_meant = |wish: &&ContactWish| {
        !(if wish.allowed { is_pestered } else { is_neglected } || is_naming && wish.channel == Channel::Call)
    };
    wishes.iter().filter(is_meant).copied().collect()
}

/// The channels that `text` allows or rules out, if it says that and nothing else: "no calls before noon" does not.
pub(super) fn wishes(text: &str) -> Vec<ContactWish> {
    let all = Words::of(text);
    let is_known =
        |word| channel(word).is_some() || [WISHING, PLAIN, NEGATIONS, "but"].iter().any(|it| is_among(word, it));
    if !all.iter().all(is_known) || !(all.has(WISHING) || all.has(NEGATIONS)) {
        return Vec::new();
    }
    let mut wishes: Vec<ContactWish> = Vec::new();
    for clause in text.split([',', ';', ':']).map(Words::of) {
        // "Texts are not ok."
        let is_denied_after =
            clause.last(NEGATIONS).is_some_and(|at| clause.iter().skip(at).all(|it| channel(it).is_none()));
        let (mut allowed, mut is_compared) = (!is_denied_after, false);
        for word in clause.iter() {
            match (word, channel(word)) {
                (_, Some(channel)) if !is_compared && wishes.iter().all(|wish| wish.channel != channel) => {
                    wishes.push(ContactWish { channel, allowed });
                }
                // To like one more is not to rule out the other.
                ("than" | "over" | "to", _) if clause.has("prefer|prefers|rather") => is_compared = !wishes.is_empty(),
                ("but" | "just" | "only", _) => allowed = true,
                ("stop" | "of", _) => allowed = word == "of" && !clause.has("instead of") && allowed,
                _ if is_among(word, NEGATIONS) => (allowed, is_compared) = (false, false),
                _ => {}
            }
        }
    }
    // "Called her, no answer" wishes for nothing.
    wishes.retain(|wish| !wish.allowed || all.has(WISHING) || all.has("but|just"));
    wishes
}

fn channel(word: &str) -> Option<Channel> {
    let channels = [
        (Channel::Text, "text|texts|texted|texting|sms"),
        (Channel::Call, "call|calls|called|calling|phone|phoned|phoning|ring|rung|telephone"),
        (Channel::Email, "email|emails|emailed|emailing"),
        (Channel::Mail, "mail|post|letter|letters"),
    ];
    channels.into_iter().find(|(_, words)| is_among(word, words)).map(|(channel, _)| channel)
}
