use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

pub(crate) const NEGATIONS: &str =
    "not|no|never|dont|doesnt|didnt|isnt|wasnt|arent|hasnt|havent|cant|cannot|couldnt|wont|wouldnt";
pub(crate) const TITLES: &str = "mr|mrs|ms|miss|mx|mister|dr|doctor|sir|madam|prof|professor";

/// Text without case, accents or punctuation. It is searched with lists of phrases: `"my|this is"`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Words(Vec<String>);

impl Words {
    pub fn of(text: &str) -> Self {
        let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect();
        let plain = plain.replace('’', "'").replace("e-mail", "email");
        let words = plain.split(|c: char| !c.is_alphanumeric() && c != '\'');
        let words = words.map(|word| word.strip_suffix("'s").unwrap_or(word).replace('\'', ""));
        Self(words.filter(|word| !word.is_empty()).collect())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, phrases: &str) -> bool {
        self.last(phrases).is_some()
    }

    /// Where the last of the phrases begins.
    pub fn last(&self, phrases: &str) -> Option<usize> {
        (0..self.0.len()).rfind(|&at| self.phrase_at(at, phrases).next().is_some())
    }

    pub fn starts_with(&self, phrases: &str) -> bool {
        self.phrase_at(0, phrases).next().is_some()
    }

    pub fn ends_with(&self, phrases: &str) -> bool {
        (0..self.0.len()).any(|at| self.phrase_at(at, phrases).any(|length| at + length == self.0.len()))
    }

    /// What is left once any of these words are taken off the front.
    pub fn after_any(mut self, words: &str) -> Self {
        self.0.drain(..self.0.iter().take_while(|word| is_among(word, words)).count());
        self
    }

    /// What is left once any of these words are taken off the end.
    pub fn before_any(mut self, words: &str) -> Self {
        while self.0.pop_if(|word| is_among(word, words)).is_some() {}
        self
    }

    /// The length of each phrase that begins at this word.
    fn phrase_at(&self, at: usize, phrases: &str) -> impl Iterator<Item = usize> {
        phrases.split('|').filter_map(move |phrase| {
            phrase.split(' ').try_fold(0, |matched, word| (self.0.get(at + matched)? == word).then_some(matched + 1))
        })
    }
}

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split('|').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_whole_words_however_written() {
        let words = Words::of("Zoë’s E-mail ISN'T this one, is it?");
        assert!(words.starts_with("zoe email") && words.has("was|isnt this") && words.ends_with("is|is it"));
        assert!(!words.has("mail|this is") && !words.ends_with("is"));
    }
}
