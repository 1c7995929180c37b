//! Text as words that compare equal however they were written.

use rust_stemmers::{Algorithm, Stemmer};

use super::{dates, numbers};

/// What the check sees of a text.
pub(crate) struct Reading {
    pub(super) words: Vec<Word>,
    /// E-mail addresses and links, in lower case.
    pub(super) links: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    /// In lower case, without a contraction's ending. A number is in figures, however it was written.
    pub text: String,
    pub stem: String,
    pub is_number: bool,
    pub is_capitalised: bool,
    pub opens_sentence: bool,
    pub opens_clause: bool,
}

impl Word {
    /// Whether it is one of `options`, which are parted by `|`.
    pub fn is(&self, options: &str) -> bool {
        options.split('|').any(|option| option == self.text)
    }
}

impl Reading {
    pub(crate) fn of(text: &str) -> Self {
        let mut reader = Reader { words: Vec::new(), opens_sentence: true, opens_clause: true };
        let mut links = Vec::new();
        for chunk in text.replace(['’', '‘', 'ʼ'], "'").split_whitespace() {
            let core = chunk.trim_matches(|c: char| !c.is_alphanumeric());
            if is_link(core) {
                links.push(core.to_lowercase());
            }
            reader.read(&dates::spell_out(core).map_or_else(|| chunk.to_owned(), |date| chunk.replace(core, &date)));
        }
        let stemmer = Stemmer::create(Algorithm::English);
        let mut words = numbers::in_figures(reader.words);
        words.iter_mut().for_each(|word| word.stem = stemmer.stem(&word.text).into_owned());
        Self { words, links }
    }
}

fn is_link(chunk: &str) -> bool {
    let has_domain =
        chunk.split('.').skip(1).any(|part| part.chars().take_while(char::is_ascii_alphabetic).count() > 1);
    chunk.contains('@') || chunk.contains("://") || has_domain
}

struct Reader {
    words: Vec<Word>,
    opens_sentence: bool,
    opens_clause: bool,
}

impl Reader {
    /// Reads what stands between two spaces.
    fn read(&mut self, chunk: &str) {
        let chunk = chunk.replace("a.m.", "am").replace("p.m.", "pm");
        let mut rest = chunk.as_str();
        while let Some(first) = rest.chars().next() {
            let length = match first {
                _ if first.is_numeric() => self.figures(rest),
                _ if first.is_alphabetic() => self.letters(rest),
                _ => self.mark(first),
            };
            rest = &rest[length..];
        }
    }

    fn figures(&mut self, text: &str) -> usize {
        let length = run(text, char::is_numeric, ".,:");
        self.push(&numbers::normalise(&text[..length]), true);
        let ending = run(&text[length..], char::is_alphabetic, "");
        let is_ordinal = ["st", "nd", "rd", "th"].contains(&text[length..length + ending].to_lowercase().as_str());
        length + if is_ordinal { ending } else { 0 }
    }

    fn letters(&mut self, text: &str) -> usize {
        let length = run(text, char::is_alphabetic, "'");
        let word = &text[..length];
        let lower = word.to_lowercase();
        let (whole, ending) = match (lower.as_str(), lower.rsplit_once('\'')) {
            ("won't" | "wont", _) => ("will", "not"),
            ("can't" | "cant" | "cannot", _) => ("can", "not"),
            ("dont" | "didnt" | "doesnt" | "isnt" | "wasnt" | "hasnt" | "havent", _) => {
                (&lower[..lower.len() - 2], "not")
            }
            (_, Some((verb, "t"))) => (verb.strip_suffix('n').unwrap_or(verb), "not"),
            (_, Some((subject, "ll"))) => (subject, "will"),
            (_, Some((subject, "s" | "d" | "m" | "re" | "ve"))) => (subject, ""),
            (whole, _) => (whole, ""),
        };
        self.push(whole, false).is_capitalised = word.starts_with(char::is_uppercase);
        if !ending.is_empty() {
            self.push(ending, false);
        }
        length
    }

    fn mark(&mut self, mark: char) -> usize {
        let follows_title = self.words.last().is_some_and(|word| word.is("mr|mrs|ms|dr|st"));
        self.opens_sentence |= ".!?:“\"".contains(mark) && !follows_title;
        self.opens_clause |= ".!?:“”\",;()—".contains(mark);
        if let Some(unit) = numbers::unit_of_sign(mark) {
            self.push(unit, false);
        }
        mark.len_utf8()
    }

    fn push(&mut self, text: &str, is_number: bool) -> &mut Word {
        self.words.push_mut(Word {
            text: text.into(),
            is_number,
            opens_sentence: std::mem::take(&mut self.opens_sentence),
            opens_clause: std::mem::take(&mut self.opens_clause),
            ..Word::default()
        })
    }
}

/// The length of the characters of a class that `text` starts with, and of any one of `joiners` between two of them.
fn run(text: &str, is_of_class: fn(char) -> bool, joiners: &str) -> usize {
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let joins = joiners.contains(c) && chars.peek().is_some_and(|&(_, next)| is_of_class(next));
        if !is_of_class(c) && !joins {
            return at;
        }
    }
    text.len()
}
