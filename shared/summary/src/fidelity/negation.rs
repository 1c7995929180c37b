//! What a text denies.

use std::collections::HashSet;

use super::{Reading, vocabulary, words::Word};

const NEGATORS: &str =
    "not|no|never|none|nothing|nobody|neither|nor|without|unable|refuse|refuses|refused|declines|declined";
/// "Doesn't want to cancel" denies the cancelling.
const CARRIERS: &str = "want|wants|wanted|wish|wishes|like|need|needs|going|able|longer|yet|ever|really|even|known";

#[derive(Default)]
struct Polarity<'a> {
    /// The first thing that each negation is about.
    denied: HashSet<&'a str>,
    /// Whatever follows a negation in its clause.
    shaded: HashSet<&'a str>,
    /// The rest.
    affirmed: HashSet<&'a str>,
}

impl<'a> Polarity<'a> {
    fn read(&mut self, words: &'a [Word]) {
        let (mut is_shaded, mut wants_head) = (false, false);
        for (at, word) in words.iter().enumerate() {
            if word.opens_clause || word.is("but|and|so|because") {
                (is_shaded, wants_head) = (false, false);
            }
            if negates(words, at) {
                (is_shaded, wants_head) = (true, true);
            } else if vocabulary::is_content(word) && !word.is(CARRIERS) {
                if std::mem::take(&mut wants_head) {
                    self.denied.insert(&word.stem);
                }
                if is_shaded { &mut self.shaded } else { &mut self.affirmed }.insert(&word.stem);
            }
        }
    }
}

/// "No problem" and "No, …" deny nothing that follows.
pub(super) fn negates(words: &[Word], at: usize) -> bool {
    let next = words.get(at + 1).filter(|next| !next.opens_clause);
    words[at].is(NEGATORS) && next.is_some_and(|next| !next.is("problem|worries|worry|only|i|we"))
}

/// Whether the text denies only what a source does, and affirms nothing that the sources only deny.
pub(super) fn agrees(words: &[Word], sources: &[Reading]) -> bool {
    let (mut written, mut said) = (Polarity::default(), Polarity::default());
    written.read(words);
    sources.iter().for_each(|source| said.read(&source.words));
    let may_deny = |stem| said.shaded.contains(stem) || !said.affirmed.contains(stem) && !said.denied.is_empty();
    let may_affirm = |stem| said.affirmed.contains(stem) || !said.denied.contains(stem);
    written.denied.iter().all(may_deny) && written.affirmed.iter().all(may_affirm)
}
