//! The words of a promise or a resolution that tell it from another.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::LazyLock,
};

use rust_stemmers::{Algorithm, Stemmer};

use crate::words::{Words, is_among};

const MAX_WORDS: usize = 48;

/// Words that any promise might have.
const IDLE: &str = "a|an|the|this|that|thats|these|those|it|its|i|ill|ive|im|id|we|well|weve|were|you|youll|youve|your|\
    they|theyll|them|their|he|she|me|my|us|our|someone|somebody|will|would|shall|should|can|could|going|gonna|to|be|\
    been|being|is|are|was|am|has|have|had|do|did|done|get|got|gets|getting|make|made|sure|go|gone|went|come|came|take|\
    put|give|given|let|see|look|issue|issued|process|processed|arrange|arranged|\
    sort|sorted|resolved|complete|completed|promise|promised|and|or|but|so|as|if|when|once|then|of|for|on|in|\
    at|by|with|from|within|into|about|out|over|up|through|back|off|now|just|already|right|away|straight|today|tonight|\
    tomorrow|yesterday|morning|afternoon|evening|day|days|week|weeks|month|hour|hours|minutes|next|last|end|later|soon|\
    shortly|first|thing|working|business|before|after|monday|tuesday|wednesday|thursday|friday|saturday|sunday|\
    january|february|march|april|may|june|july|august|september|october|november|december|one|two|three|four|five|six|\
    seven|ten|all|also|again|there|here|new|full|please|thanks|thank|yes|okay|ok|good|great|finally|definitely|\
    successfully|dollars|pounds|euros|account|order|number";
/// Words for one deed. The first stands for the rest.
const DEEDS: [&str; 10] = [
    "send|sent|sending|post|posted|mail|mailed|email|emailed|ship|shipped|dispatch|dispatched|deliver|delivered|\
     delivery|arrive|arrived|receive|received",
    "refund|refunded|refunds|reimburse|reimbursed|credit|credited|reverse|reversed|money",
    "call|called|calling|callback|ring|rang|phone|phoned",
    "engineer|technician|visit|visited",
    "pay|paid|payment|paying",
    "charge|charged|billed",
    "replace|replaced|replacement",
    "fix|fixed|repair|repaired|mend|mended",
    "change|changed|update|updated|amend|amended",
    "cancel|cancelled|canceled|cancellation|block|blocked|close|closed",
];
/// Something was done about a promise, and it was not to keep it.
const SETBACKS: &str = "decline|declined|deny|denied|refuse|refused|reject|rejected|reschedule|rescheduled|postpone|\
    postponed|delayed|cancel|cancelled|canceled|note|noted";
/// So much is sent and changed that only what is sent or changed tells.
const COMMON_DEEDS: [&str; 2] = ["send", "change"];

static IS_IDLE: LazyLock<HashSet<&str>> = LazyLock::new(|| IDLE.split('|').collect());
static DEED_OF: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let named = |words: &'static str| words.split('|').zip(words.split('|').take(1).cycle());
    DEEDS.into_iter().flat_map(named).collect()
});

#[derive(Clone, Default)]
pub(super) struct Telling {
    words: BTreeSet<String>,
    deeds: BTreeSet<&'static str>,
    /// Those of its words that are setbacks.
    setbacks: Vec<String>,
}

impl Telling {
    pub fn of(text: &str) -> Self {
        let (stemmer, said, mut telling) = (Stemmer::create(Algorithm::English), Words::of(text), Self::default());
        let (before, after) = ([""].into_iter().chain(said.iter()), said.iter().skip(1).chain([""]));
        for ((previous, word), next) in before.zip(said.iter()).zip(after).take(MAX_WORDS) {
            // "From your last call" says when, and not what.
            if word == "call" && is_among(previous, "last|previous|earlier") {
                continue;
            }
            // A phone number is no call, and a credit card no refund.
            let deed = DEED_OF.get(word).copied().filter(|_| !matches!(next, "number" | "address" | "card"));
            telling.deeds.extend(deed);
            let (is_setback, word) = (is_among(word, SETBACKS), deed.unwrap_or(word));
            telling.setbacks.extend(is_setback.then(|| stemmer.stem(word).into_owned()));
            if !IS_IDLE.contains(word) && !COMMON_DEEDS.contains(&word) && !word.contains(char::is_numeric) {
                telling.words.insert(stemmer.stem(word).into_owned());
            }
        }
        telling
    }

    /// Whether it says no more than "that's done".
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.deeds.is_empty()
    }

    /// How many words the two share, and how many the shorter and the longer have.
    pub fn overlap(&self, other: &Self) -> (usize, usize, usize) {
        let (ours, theirs) = (self.words.len(), other.words.len());
        (self.words.intersection(&other.words).count(), ours.min(theirs), ours.max(theirs))
    }

    /// Whether `later` tells of a setback that is not itself what was promised.
    pub fn is_set_back_by(&self, later: &Self) -> bool {
        later.setbacks.iter().any(|word| !self.words.contains(word))
    }

    /// Whether it names a deed that tells by itself.
    pub fn has_telling_deed(&self) -> bool {
        self.deeds.iter().any(|deed| !COMMON_DEEDS.contains(deed))
    }

    /// Unless one of them names no deed.
    pub fn is_same_deed(&self, other: &Self) -> Option<bool> {
        (!self.deeds.is_empty() && !other.deeds.is_empty()).then(|| !self.deeds.is_disjoint(&other.deeds))
    }
}
