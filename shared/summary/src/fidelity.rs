//! Whether written text keeps to its sources.
//!
//! It errs towards refusing, since what it refuses gives way to a quotation.

mod dates;
mod negation;
mod numbers;
mod shape;
mod vocabulary;
mod words;

use std::collections::HashSet;

pub(crate) use self::words::Reading;
use self::words::Word;

/// Why text was refused. It never quotes the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Unfaithful {
    #[error("it holds an e-mail address or a link that its sources do not")]
    Link,
    #[error("it holds a date or time that its sources do not")]
    Date,
    #[error("it holds a number that its sources do not")]
    Number,
    #[error("it holds a name, or an uncommon word, that its sources do not")]
    Name,
    #[error("it turns a negation round, drops a condition, or gives a promise to the other side")]
    Meaning,
    #[error("it is empty, runs on, or strays from its sources")]
    Rambling,
    #[error("it cites nothing, or what it was not given")]
    Citation,
    #[error("it leaves out an open commitment")]
    DroppedCommitment,
}

/// Refuses `text` if it adds a name, number, date or link to its `sources`, or turns one of their negations round.
pub fn check_fidelity<'a>(text: &str, sources: impl IntoIterator<Item = &'a str>) -> Result<(), Unfaithful> {
    let sources: Vec<Reading> = sources.into_iter().map(Reading::of).collect();
    Reading::of(text).keeps_to(&sources)
}

impl Reading {
    pub(crate) fn keeps_to(&self, sources: &[Self]) -> Result<(), Unfaithful> {
        let require = |holds: bool, fault| holds.then_some(()).ok_or(fault);
        let links: HashSet<&String> = sources.iter().flat_map(|source| &source.links).collect();
        require(self.links.iter().all(|link| links.contains(link)), Unfaithful::Link)?;
        let dates: HashSet<String> = sources.iter().flat_map(|source| dates::of(&source.words)).collect();
        require(dates::of(&self.words).iter().all(|date| dates.contains(date)), Unfaithful::Date)?;
        require(numbers::are_among(&self.words, sources), Unfaithful::Number)?;
        require(self.names_are_among(sources), Unfaithful::Name)?;
        require(negation::agrees(&self.words, sources), Unfaithful::Meaning)
    }

    /// A name need not have a capital, so any word that the sources lack must be a common one.
    fn names_are_among(&self, sources: &[Self]) -> bool {
        let known = || sources.iter().flat_map(|source| &source.words);
        let spellings: HashSet<&str> = known().map(|word| word.text.as_str()).collect();
        let stems: HashSet<&str> = known().map(|word| word.stem.as_str()).collect();
        let is_grounded = |word: &Word| match word.is_capitalised {
            _ if word.is_number || spellings.contains(word.text.as_str()) || dates::is_name(word) => true,
            true if !word.opens_sentence => vocabulary::takes_a_capital(word),
            true if vocabulary::is_also_a_name(word) => false,
            _ => stems.contains(word.stem.as_str()) || vocabulary::is_common(word),
        };
        self.words.iter().all(is_grounded)
    }
}
