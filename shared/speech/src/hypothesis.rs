//! What the decoder has written for one window, and the guards against its two faults: looping and inventing.

use std::ops::ControlFlow;

use callmem_audio::SAMPLE_RATE;

use crate::language::Language;

/// Digits read out quickly, with a separator after each, come to about eight.
const TOKENS_A_SECOND: usize = 12;
const SPARE_TOKENS: usize = 8;
/// A card number of one repeated digit, with separators, is half as long.
const LOOP_TOKENS: usize = 64;
const LOOP_REPEATS: usize = 3;
/// Words are taken for invented if "no speech" is likelier than the first figure, and their mean log probability
/// is below the second. The more the model doubts that anyone spoke, the surer it must be of what it wrote.
const DOUBTS: [(f32, f32); 2] = [(0.6, -0.5), (0.1, -1.5)];

pub(crate) struct Token {
    pub id: i64,
    pub log_probability: f32,
    /// How the decoder's attention was spread over the encoder's positions as it chose this token.
    pub alignment: Vec<f32>,
}

pub(crate) struct Hypothesis {
    /// The model's own estimate that the window holds no speech.
    pub no_speech: f32,
    pub language: Language,
    tokens: Vec<Token>,
    budget: usize,
}

impl Hypothesis {
    pub fn for_samples(samples: usize) -> Self {
        Self {
            no_speech: 0.0,
            language: Language::default(),
            tokens: Vec::new(),
            budget: SPARE_TOKENS + samples * TOKENS_A_SECOND / SAMPLE_RATE,
        }
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    pub fn last(&self) -> Option<i64> {
        self.tokens.last().map(|token| token.id)
    }

    /// Breaks when there are more tokens than could have been said, or they loop; a loop is cut back to one round.
    pub fn push(&mut self, token: Token) -> ControlFlow<()> {
        self.tokens.push(token);
        let is_spent = self.tokens.len() >= self.budget;
        match self.find_loop(if is_spent { SPARE_TOKENS } else { LOOP_TOKENS }) {
            Some(first_round_end) => self.tokens.truncate(first_round_end),
            None if is_spent => {}
            None => return ControlFlow::Continue(()),
        }
        ControlFlow::Break(())
    }

    /// The tokens, or none if they look invented.
    pub fn believed(&self) -> &[Token] {
        let mean = self.tokens.iter().map(|token| token.log_probability).sum::<f32>() / self.tokens.len() as f32;
        let is_invented = DOUBTS.iter().any(|&(no_speech, sure)| self.no_speech > no_speech && mean < sure);
        if is_invented { &[] } else { &self.tokens }
    }

    fn find_loop(&self, min_tokens: usize) -> Option<usize> {
        let latest_first = || self.tokens.iter().rev().map(|token| token.id);
        (1..=self.tokens.len() / LOOP_REPEATS).find_map(|period| {
            let repeated = latest_first().zip(latest_first().skip(period)).take_while(|(a, b)| a == b).count();
            (period + repeated >= min_tokens.max(LOOP_REPEATS * period)).then(|| self.tokens.len() - repeated)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(seconds: usize, ids: impl IntoIterator<Item = i64>, no_speech: f32, log_probability: f32) -> Vec<i64> {
        let mut hypothesis = Hypothesis { no_speech, ..Hypothesis::for_samples(seconds * SAMPLE_RATE) };
        let _ =
            ids.into_iter().try_for_each(|id| hypothesis.push(Token { id, log_probability, alignment: Vec::new() }));
        hypothesis.believed().iter().map(|token| token.id).collect()
    }

    #[test]
    fn a_loop_is_cut_back_to_one_round() {
        let looping = || [1, 2].into_iter().chain([3, 4, 5].into_iter().cycle());
        assert_eq!(kept(28, looping(), 0.0, -0.1), [1, 2, 3, 4, 5]);
        assert_eq!(kept(1, looping(), 0.0, -0.1), [1, 2, 3, 4, 5]);
    }

    #[test]
    fn sixteen_equal_digits_are_not_a_loop() {
        let card = [7, 8].repeat(16);
        assert_eq!(kept(8, card.clone(), 0.0, -0.1), card);
    }

    #[test]
    fn no_more_is_written_than_could_be_said() {
        assert_eq!(kept(2, 0.., 0.0, -0.1).len(), 32);
    }

    #[test]
    fn unsure_words_are_dropped_only_where_speech_is_in_doubt() {
        for (no_speech, log_probability, count) in
            [(0.9, -0.7, 0), (0.3, -2.0, 0), (0.9, -0.1, 3), (0.3, -1.0, 3), (0.0, -2.0, 3)]
        {
            assert_eq!(kept(5, 0..3, no_speech, log_probability).len(), count, "{no_speech}, {log_probability}");
        }
    }
}
