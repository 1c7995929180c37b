//! Gives each word of a window back to the clip that it was said in, going by where the decoder listened.

use std::ops::Range;

use callmem_audio::{Clip, SAMPLE_RATE};

use crate::{frames::POSITION_SAMPLES, hypothesis::Token, vocabulary::Vocabulary, window::Window};

/// Keeps one stray glance from outweighing the words around it.
const LEAST_ATTENTION: f32 = 0.01;
/// Less attention than this, from all tokens together, and a clip was passed over.
const HEEDED: f32 = 0.5;
/// Anything shorter says too little of its speaker to stand alone.
const SHORTEST_SENTENCE: usize = SAMPLE_RATE * 3 / 10;
/// No word reaches further than this from where it was listened to. Sound well beyond is music or noise.
const REACH: usize = SAMPLE_RATE * 3 / 2;

#[derive(Debug, PartialEq)]
pub(crate) enum Heard {
    Words(Vec<Sentence>),
    /// Part of a word, such as a long number, that went to a neighbour.
    WithNeighbour,
    Nothing,
}

/// A sentence, or as much of one as a clip holds. The next may be somebody else's.
#[derive(Debug, PartialEq)]
pub(crate) struct Sentence {
    pub text: String,
    /// Among its clip's samples.
    pub speech: Range<usize>,
}

struct Word {
    ids: Vec<i64>,
    /// The samples of its clip that the decoder listened to most, for each token that is spoken.
    peaks: Vec<usize>,
}

/// What was heard in each clip.
pub(crate) fn share_out(window: &Window, tokens: &[Token], vocabulary: &Vocabulary) -> Vec<Heard> {
    let edges: Vec<usize> = [0].into_iter().chain(window.ends()).map(|end| end / POSITION_SAMPLES).collect();
    let listening = |tokens: &[Token], clip: usize| -> Vec<(f32, usize)> {
        let spoken = tokens.iter().filter(|token| vocabulary.is_spoken(token.id));
        let shares = spoken.map(|token| &token.alignment[edges[clip]..edges[clip + 1]]);
        shares.map(|shares| (shares.iter().sum(), greatest(shares.iter().copied()).0 * POSITION_SAMPLES)).collect()
    };
    let fit = |word, clip| listening(word, clip).iter().map(|(share, _)| share.max(LEAST_ATTENTION).ln()).sum();
    let words: Vec<&[Token]> = tokens.chunk_by(|_, next| !vocabulary.begins_word(next.id)).collect();
    let fits = words.iter().map(|word| (0..window.clips.len()).map(|clip| fit(word, clip)).collect()).collect();
    let never_back = |_, from, to| if from <= to { 0.0 } else { f32::INFINITY };

    let mut by_clip: Vec<Vec<Word>> = window.clips.iter().map(|_| Vec::new()).collect();
    for (word, clip) in words.iter().zip(best_path(fits, never_back)) {
        let peaks = listening(word, clip).into_iter().map(|(_, peak)| peak).collect();
        by_clip[clip].push(Word { ids: word.iter().map(|token| token.id).collect(), peaks });
    }
    let heard = |(clip, words): (usize, &Vec<Word>)| match sentences(window.clips[clip], words, vocabulary) {
        said if said.iter().any(|sentence| sentence.text.contains(char::is_alphanumeric)) => Heard::Words(said),
        _ if listening(tokens, clip).iter().map(|(share, _)| share).sum::<f32>() >= HEEDED => Heard::WithNeighbour,
        _ => Heard::Nothing,
    };
    by_clip.iter().enumerate().map(heard).collect()
}

fn sentences(clip: &Clip, words: &[Word], vocabulary: &Vocabulary) -> Vec<Sentence> {
    let text = |words: &[Word]| vocabulary.text(&Vec::from_iter(words.iter().flat_map(|word| &word.ids).copied()));
    let sentence =
        |words: &[Word], within: Range<usize>| Sentence { text: text(words), speech: trimmed(within, words) };
    let (mut sentences, mut first, mut start) = (Vec::new(), 0, clip.speech.start);
    for next in (1..words.len()).filter(|&next| ends_sentence(&text(&words[next - 1..next]))) {
        let between = words[next - 1].peaks.last().zip(words[next].peaks.first());
        let room = start + SHORTEST_SENTENCE..clip.speech.end.saturating_sub(SHORTEST_SENTENCE);
        if let Some(cut) = between.and_then(|(&from, &to)| quietest(clip, from..to)).filter(|cut| room.contains(cut)) {
            sentences.push(sentence(&words[first..next], start..cut));
            (first, start) = (next, cut);
        }
    }
    sentences.push(sentence(&words[first..], start..clip.speech.end));
    sentences
}

pub(crate) fn ends_sentence(text: &str) -> bool {
    text.ends_with(['.', '?', '!'])
}

fn quietest(clip: &Clip, within: Range<usize>) -> Option<usize> {
    let loudness = |sound: &[i16]| sound.iter().map(|&sample| u32::from(sample.unsigned_abs())).sum::<u32>();
    let spans = clip.samples.get(within.clone())?.windows(2 * POSITION_SAMPLES).step_by(POSITION_SAMPLES);
    let (at, _) = spans.enumerate().min_by_key(|(_, sound)| loudness(sound))?;
    Some(within.start + (at + 1) * POSITION_SAMPLES)
}

/// Without the music that the voice detector took for part of the sentence.
fn trimmed(mut speech: Range<usize>, words: &[Word]) -> Range<usize> {
    let mut peaks: Vec<usize> = words.iter().flat_map(|word| &word.peaks).copied().collect();
    peaks.retain(|peak| speech.contains(peak));
    peaks.sort_unstable();
    if let Some(first) = peaks.first().filter(|&&first| first > speech.start + 2 * REACH) {
        speech.start = first - REACH;
    }
    if let Some(last) = peaks.last().filter(|&&last| last + 2 * REACH < speech.end) {
        speech.end = last + REACH;
    }
    speech
}

/// A column for each row, with the greatest sum of `fits` less the `cost` of each step: to a row, from a column, to one.
pub(crate) fn best_path(mut fits: Vec<Vec<f32>>, cost: impl Fn(usize, usize, usize) -> f32) -> Vec<usize> {
    let best_before =
        |totals: &[f32], row, to| greatest(totals.iter().enumerate().map(|(from, total)| total - cost(row, from, to)));
    for row in 1..fits.len() {
        for column in 0..fits[row].len() {
            fits[row][column] += best_before(&fits[row - 1], row, column).1;
        }
    }
    let mut path = Vec::from_iter(fits.last().map(|totals| greatest(totals.iter().copied()).0));
    for row in (1..fits.len()).rev() {
        path.push(best_before(&fits[row - 1], row, path[path.len() - 1]).0);
    }
    path.reverse();
    path
}

/// Its position and its value.
pub(crate) fn greatest(values: impl Iterator<Item = f32>) -> (usize, f32) {
    values.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_glance_back_does_not_reorder_words() {
        let fits = [[0, -4, -4], [-4, -4, 0], [-4, -4, 0], [0, -4, -2], [-4, -4, 0]];
        let fits = fits.map(|row: [i8; 3]| row.map(f32::from).to_vec()).to_vec();
        assert_eq!(best_path(fits, |_, from, to| if from <= to { 0.0 } else { f32::INFINITY }), [0, 2, 2, 2, 2]);
    }

    #[test]
    fn only_a_long_stretch_without_words_is_trimmed() {
        let second = SAMPLE_RATE;
        let words = [Word { ids: Vec::new(), peaks: vec![14 * second, 18 * second] }];
        assert_eq!(trimmed(0..20 * second, &words), 14 * second - REACH..20 * second);
        assert_eq!(trimmed(12 * second..28 * second, &words), 12 * second..18 * second + REACH);
    }
}
