//! Tells a word that was broken at the end of a line from one that has a hyphen of its own.

use std::collections::HashSet;

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{ad}'];
/// These keep their hyphen, unless the document spells the word without.
const PREFIXES: &[&str] = &["e", "non", "self", "third", "well"];

/// The words of one document, in lower case.
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let (mut words, mut was_broken) = (HashSet::new(), false);
        for line in lines {
            let all = line.split(|c: char| !c.is_alphabetic() && c != '-').skip(usize::from(was_broken));
            words.extend(all.map(str::to_lowercase));
            was_broken = line.ends_with(HYPHENS);
        }
        Self(words)
    }

    /// Carries a paragraph on to its next line.
    pub fn join(&self, paragraph: &mut String, line: &str) {
        match paragraph.strip_suffix(HYPHENS).filter(|stem| stem.ends_with(char::is_alphanumeric)) {
            Some(stem) if paragraph.ends_with('\u{ad}') || self.is_one_word(stem, line) => {
                paragraph.truncate(stem.len())
            }
            Some(_) => {}
            None => paragraph.push(' '),
        }
        *paragraph += line;
    }

    fn is_one_word(&self, before: &str, after: &str) -> bool {
        let head = String::from_iter(before.chars().rev().take(32).take_while(|c| c.is_alphabetic()));
        let head = head.chars().rev().collect::<String>().to_lowercase();
        let tail = String::from_iter(after.chars().take_while(|c| c.is_alphabetic())).to_lowercase();
        let has = |word: &str| self.0.contains(word);
        if head.is_empty() || tail.is_empty() || has(&format!("{head}-{tail}")) {
            return false;
        }
        let is_compound = PREFIXES.contains(&head.as_str()) || has(&head) && has(&tail);
        has(&format!("{head}{tail}")) || after.starts_with(char::is_lowercase) && !is_compound
    }
}
