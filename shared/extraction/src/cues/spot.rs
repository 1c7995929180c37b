//! Whether what starts at one token is the value that a cue is waiting for.

use std::ops::Range;

use callmem_domain::RecordType;

use super::{
    Claims,
    Subject::*,
    expectation::Expectation,
    shapes::{birth_date_around, birth_date_length, is_circumstance, is_remark, words_from},
};
use crate::{
    line::Line,
    text::{Kind, Run, Token, Weight, Words, is_quantity, unbroken},
};

/// How many words of substance may part a secret from its cue, and from a passing mention in an earlier turn.
const REACH: usize = 12;
const PASSING_REACH: usize = 1;

static CHANGES: Words = Words::new("change changed changing set reset update updated have got");

pub(super) struct Value {
    pub tokens: Range<usize>,
    /// In letters and digits.
    pub length: usize,
}

/// A token of a call, with what is known on reaching it.
pub(super) struct Spot<'a> {
    pub lines: &'a [Line],
    pub claims: &'a Claims,
    pub expected: &'a [Expectation],
    /// The last code that was given as an answer.
    pub last_code: Option<&'a Run>,
    pub turn: usize,
    pub at: usize,
}

impl Spot<'_> {
    pub fn value_for(&self, it: &Expectation) -> Option<Value> {
        let reach = if it.is_keen(self.turn) { REACH } else { PASSING_REACH };
        if !it.is_direct(self.turn) && (!it.subject.is_secret() || it.gap > reach) {
            return None;
        }
        match it.subject {
            BirthDate => self.birth_date(it),
            Password | SecurityAnswer => self.words(it).or_else(|| self.run(it)),
            _ => self.run(it),
        }
    }

    fn line(&self) -> &Line {
        &self.lines[self.turn]
    }

    /// Whether nothing of substance follows, as when a number is read out a little at a time.
    fn is_bare(&self, it: &Expectation, tokens: &Range<usize>) -> bool {
        it.is_direct(self.turn) && !self.line().tokens.get(tokens.end).is_some_and(Token::has_substance)
    }

    fn birth_date(&self, it: &Expectation) -> Option<Value> {
        let tokens = birth_date_around(self.line(), self.at).filter(|tokens| tokens.start == self.at)?;
        let length = birth_date_length(&self.line().tokens[tokens.clone()]);
        let is_enough =
            length >= 6 || length >= 4 && it.is_direct(self.turn) || length >= 2 && self.is_bare(it, &tokens);
        let is_free = self.claims.by_format.over(self.turn, &tokens).is_none_or(|kind| kind == RecordType::Date);
        let is_aside = is_quantity(self.line().cursor(self.at)) || self.line().cursor(self.at).sees("may i|we");
        (is_enough && is_free && !is_aside).then_some(Value { tokens, length })
    }

    fn run(&self, it: &Expectation) -> Option<Value> {
        let (line, at) = (self.line(), self.at);
        let run = if it.subject.takes_letters() { line.code_at(at) } else { line.number_at(at) }?;
        let is_number = run.tokens.start == at && run.digits() > 0 && !is_quantity(line.cursor(at));
        (is_number && self.fits(it, run) && !self.is_something_else(it, run))
            .then(|| Value { tokens: run.tokens.clone(), length: run.text.len() })
    }

    fn fits(&self, it: &Expectation, run: &Run) -> bool {
        let (length, lengths, direct) = (run.text.len(), it.subject.lengths(), it.is_direct(self.turn));
        let is_piece = self.is_bare(it, &run.tokens) || it.is_under_way() && length >= 3;
        if let Some(heard) = it.heard.filter(|_| it.is_complete()) {
            return match it.subject {
                // A card runs on into its expiry and code, and a sort code into its account.
                Card => is_piece || length >= 3,
                Bank if length >= 6 => true,
                // A correction or a read-back is about as long as the first try.
                subject if subject.is_secret() => heard.length.abs_diff(length) <= 1 || it.asked && is_piece,
                _ => self.last_code.is_some_and(|code| code.text == run.text),
            };
        }
        match (it.subject, it.weak) {
            (Card, true) => length >= 8,
            (SecurityCode, true) => length == 3,
            (Pin, true) => (3..=8).contains(&length),
            (Account | Reference, true) => length >= 5 || length == 4 && run.digits() < length,
            (Phone, true) => (7..=15).contains(&length),
            (_, true) => length >= *lengths.start(),
            (Card, _) if direct || it.asked && self.line().cursor(self.at).follows("are|with") => {
                is_piece || length >= 4
            }
            (Card, _) => is_piece || length >= 8,
            (LastFour, _) => length <= 4,
            (Expiry | Phone, _) => length >= 3 || is_piece,
            _ => lengths.contains(&length) || direct && length >= 3 || is_piece && it.turn < self.turn,
        }
    }

    /// A cue yields to a format, and to the model or the words around unless it was plainly answered.
    fn is_something_else(&self, it: &Expectation, run: &Run) -> bool {
        let direct = it.is_direct(self.turn);
        match self.claims.by_format.over(self.turn, &run.tokens) {
            Some(RecordType::Date) => !(it.subject == Expiry || direct && it.subject == Bank),
            Some(RecordType::Phone) => !direct || it.is_complete() || it.weak && !matches!(it.subject, Phone | Bank),
            Some(_) => true,
            None if direct && it.turn == self.turn || it.asked && (direct || it.is_under_way()) => false,
            None => {
                self.claims.by_model.over(self.turn, &run.tokens).is_some() || is_circumstance(self.line(), self.at)
            }
        }
    }

    /// A password or security answer in words.
    fn words(&self, it: &Expectation) -> Option<Value> {
        let is_announced = || match it.heard {
            Some(_) => it.subject == Password && self.mixes_letters_and_digits(),
            None if it.turn == self.turn => self.is_stated(it),
            None => self.is_reply(it) || self.is_carried_on(it),
        };
        (self.can_start_password() && is_announced()).then(|| {
            let tokens = words_from(self.line(), self.at);
            Value { length: self.line().chars(&tokens).len().max(*it.subject.lengths().start()), tokens }
        })
    }

    /// A second try, such as "Heron#45".
    fn mixes_letters_and_digits(&self) -> bool {
        let tokens = &self.line().tokens;
        let word = &tokens[unbroken(tokens, self.at..self.at + 1)];
        word[0].text.len() > 2 && word[0].kind == Kind::Word && word.iter().any(|token| token.kind == Kind::Figures)
    }

    fn can_start_password(&self) -> bool {
        let (line, at) = (self.line(), self.at);
        let token = &line.tokens[at];
        let is_spelled = line.code_at(at).is_some_and(|code| code.groups.len() > 2);
        let starts_phrase = token.is("correct|good|strong|long|new|old|my")
            && line.tokens.get(at + 1..at + 4).is_some_and(|next| !next.iter().any(is_remark));
        !token.is_symbol() && !is_quantity(line.cursor(at)) && (!is_remark(token) || is_spelled || starts_phrase)
    }

    /// "My password is …", "I changed the password to …", "password heron 44".
    fn is_stated(&self, it: &Expectation) -> bool {
        let (line, at) = (self.line(), self.at);
        let Some(between) = line.tokens.get(it.cue_end..at).filter(|between| between.len() <= REACH) else {
            return false;
        };
        let is_link = |token: &&Token| token.weight != Weight::Hesitation && !token.is("\"|'|,|.|-|just|now");
        match between.iter().rfind(is_link).map(|link| link.text.as_str()) {
            None => between.is_empty() && line.tokens.get(at + 1).is_some_and(Token::is_number),
            Some("is" | "'s") if it.gap == 0 => true,
            Some("is" | "'s" | "was" | "be" | ":" | "=" | "called" | "named") => {
                it.gap <= 3 && line.sentence(&(at..at + 1)).start < it.cue_end
            }
            Some("to" | "as") => {
                it.gap == 0 && line.tokens[it.cue_end.saturating_sub(5)..at].iter().any(|it| CHANGES.has(&it.text))
            }
            // A recording with one channel may have question and answer in one turn.
            Some("?") => it.asked && line.voice.may_be_customer(),
            Some(_) => false,
        }
    }

    /// "My password is", and the rest in the speaker's next turn.
    fn is_carried_on(&self, it: &Expectation) -> bool {
        let begun = &self.lines[it.turn];
        let mut after_cue =
            begun.tokens[it.cue_end..].iter().filter(|it| it.weight != Weight::Hesitation && !it.is(",|.|…|-"));
        let is_cut_off = after_cue.next().is_some_and(|link| link.is("is|'s|:")) && after_cue.next().is_none();
        is_cut_off && it.gap == 0 && begun.voice == self.line().voice
    }

    /// "Biscuit" or "we had a cat called Biscuit", but not "I don't know, my husband is away".
    fn is_reply(&self, it: &Expectation) -> bool {
        let (line, at) = (self.line(), self.at);
        let is_answering = it.asked && line.voice.may_be_customer() && !line.voice.is(&self.lines[it.turn].voice);
        let is_latest =
            self.expected.iter().all(|other| other.clause <= it.clause || other.weak || other.subject == BirthDate);
        let answers_another = self.claims.by_model.at(self.turn, at).is_some()
            && self.expected.iter().any(|other| other.subject == Other && other.clause == it.clause);
        let is_led_in = || {
            let links = if it.subject == Password { "is|was|'s|be" } else { "is|was|'s|be|called|named|in|to" };
            let cursor = line.cursor(at);
            let before = &line.tokens[line.sentence(&(at..at + 1)).start..at];
            (it.gap <= 5 && cursor.follows(links) || it.gap <= 2 && cursor.follows(","))
                && !before.iter().any(|it| it.is("don't|can't|not|forgot|forgotten|idea|clue"))
        };
        is_answering && is_latest && !answers_another && (it.gap == 0 || is_led_in())
    }
}
