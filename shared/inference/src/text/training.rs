//! Which turns a pack was trained on, by hashes that the trainer leaves in it.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::cache::hash;

/// Anybody might say a shorter turn.
const LEAST_WORDS: usize = 5;
/// Of more, only the lowest are listed.
const MOST_LISTED: usize = 50_000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct TrainedTurns(BTreeSet<String>);

impl TrainedTurns {
    /// Whether the pack was trained on these words. None if there is no telling.
    pub fn has(&self, text: &str) -> Option<bool> {
        let hash = hash_of_turn(text)?;
        let would_be_listed = self.0.len() < MOST_LISTED || self.0.last() >= Some(&hash);
        would_be_listed.then(|| self.0.contains(&hash))
    }

    pub fn add(&mut self, text: &str) {
        self.0.extend(hash_of_turn(text));
        if self.0.len() > MOST_LISTED {
            self.0.pop_last();
        }
    }

    pub fn into_hashes(self) -> Vec<String> {
        self.0.into_iter().collect()
    }
}

fn hash_of_turn(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    (words.len() >= LEAST_WORDS).then(|| format!("{:.16}", hash(words.join(" ").as_bytes())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_is_known_by_its_words_alone() {
        let trained = TrainedTurns([hash(b"it s 12 mill lane")[..16].to_owned()].into());
        let turns = ["It's 12, Mill Lane!", "It's 13 Mill Lane", "12 Mill Lane"];
        assert_eq!(turns.map(|turn| trained.has(turn)), [Some(true), Some(false), None]);
    }

    #[test]
    fn a_full_list_tells_nothing_of_higher_hashes() {
        let trained = TrainedTurns((0..MOST_LISTED).map(|low| format!("{low:016x}")).collect());
        assert_eq!(trained.has("one two three four five"), None);
    }
}
