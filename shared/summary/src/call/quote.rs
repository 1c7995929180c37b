//! Widens a span to words that read alone.

use std::ops::Range;

use callmem_domain::Span;

/// In characters. A longer sentence is quoted by its clause, and a longer clause by the span alone.
const LONGEST: usize = 280;
const CONJUNCTIONS: &str = "and|but|so|then";
const SUBJECTS: &str =
    "i|i'm|i'd|i'll|i've|we|we're|we'd|we'll|we've|you|you'll|you're|it|it's|it'll|they|they'll|he|she|if";
/// What a quotation is better without, if it comes before the words that matter.
const PREAMBLES: &str = "hi|hello|hey|yeah|yes|yep|okay|ok|alright|all right|right|um|uh|erm|er|oh|ah|well|so|and|but|\
    also|sure|great|look|listen|actually|basically|anyway|good morning|good afternoon|good evening|hi there|thanks|\
    thank you|no problem|no worries|not to worry|don't worry|of course|certainly|absolutely|i understand|i see|\
    sorry about that|one more thing|by the way";
const ABBREVIATIONS: &str = "mr|mrs|ms|dr|st|a.m|p.m|e.g|i.e|apt|ave|rd|inc|ltd|vs";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Up to where another subject begins, so that a condition stays with its promise.
    Clause,
    Sentence,
}

struct Word {
    chars: Range<usize>,
    /// In lower case, without the marks around it.
    bare: String,
    last: char,
}

impl Word {
    fn is(&self, options: &str) -> bool {
        options.split('|').any(|option| option == self.bare)
    }
}

/// The text and place of the sentence or clause around `span`, if that is inside `turn`. It does not widen across
/// any of the `seams`, at which a word is known to begin a sentence.
pub(crate) fn quote(turn: &str, span: Span, reach: Reach, seams: &[usize]) -> Option<(String, Span)> {
    // Wider than any quotation, so that a word cut by its edge is never in one.
    let offset = span.start.saturating_sub(2 * LONGEST);
    let window: Vec<char> = turn.chars().skip(offset).take(span.start - offset + 2 * LONGEST).collect();
    let words = words(&window);
    let first = words.iter().position(|word| word.chars.end + offset > span.start)?;
    let last = words.iter().rposition(|word| word.chars.start + offset < span.end).filter(|&last| last >= first)?;

    let chars = |range: &Range<usize>| words[range.start].chars.start..words[range.end - 1].chars.end;
    let widened = |reach| {
        let is_edge = |&at: &usize| begins(&words, at, reach) || seams.contains(&(words[at].chars.start + offset));
        let mut start = (1..=first).rfind(is_edge).unwrap_or(0);
        while let Some(length) = preamble(&words[start..first]) {
            start += length;
        }
        start..(last + 1..words.len()).find(is_edge).unwrap_or(words.len())
    };
    let cut = (first + 1..=last + 1).take_while(|&end| chars(&(first..end)).len() <= LONGEST).last()?;
    let mut choices = [widened(reach), widened(Reach::Clause), first..cut].into_iter();
    let Range { start, mut end } = chars(&choices.find(|range| chars(range).len() <= LONGEST)?);
    while end > start + 1 && ",;:-—".contains(window[end - 1]) {
        end -= 1;
    }
    Some((window[start..end].iter().collect(), Span { start: offset + start, end: offset + end, ..span }))
}

/// How many words the longest preamble has that these begin with.
fn preamble(words: &[Word]) -> Option<usize> {
    let length = |phrase: &str| {
        let length = phrase.split(' ').count();
        phrase.split(' ').eq(words.iter().take(length).map(|word| word.bare.as_str())).then_some(length)
    };
    PREAMBLES.split('|').filter_map(length).max()
}

/// Whether a sentence or clause begins at this word.
fn begins(words: &[Word], at: usize, reach: Reach) -> bool {
    let (before, word) = (&words[at - 1], &words[at]);
    let is_shortened =
        before.last == '.' && (before.is(ABBREVIATIONS) || before.chars.len() == 2) && !word.is(SUBJECTS);
    let joins_a_subject = word.is(CONJUNCTIONS)
        && !before.is(CONJUNCTIONS)
        && words[at + 1..].iter().find(|next| !next.is(CONJUNCTIONS)).is_some_and(|next| next.is(SUBJECTS));
    ".!?…。".contains(before.last) && !is_shortened || reach == Reach::Clause && (before.last == ';' || joins_a_subject)
}

fn words(text: &[char]) -> Vec<Word> {
    let mut at = 0;
    let mut words = Vec::new();
    for run in text.chunk_by(|a, b| a.is_whitespace() == b.is_whitespace() && *a != '。') {
        let chars = at..at + run.len();
        at = chars.end;
        if !run[0].is_whitespace() {
            let written = run.iter().collect::<String>().to_lowercase().replace('’', "'");
            let last = written.trim_end_matches(['"', '”', '\'', ')']).chars().next_back().unwrap_or(' ');
            words.push(Word { chars, bare: written.trim_matches(|c: char| !c.is_alphanumeric()).into(), last });
        }
    }
    words
}
