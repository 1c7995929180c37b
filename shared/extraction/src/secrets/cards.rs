//! Card numbers that no cue announced, and the rest of those that were found in part.

use callmem_domain::RecordType::{self, PaymentCard, SecurityCode};

use super::{
    Evidence,
    chains::{self, Chain, Piece},
};
use crate::{
    cues::Subject,
    finding::{Finding, Marks},
    text::{Run, Token, spell},
};

/// For how many turns a mention of a card makes a long number a card.
const MENTION_TURNS: usize = 3;

/// For how many turns after a card its security code is looked for.
const CODE_TURNS: usize = 4;

pub(super) fn find(evidence: &Evidence, secrets: &[Finding]) -> Vec<Finding> {
    let known = Marks::of(evidence.lines, secrets.iter().filter(|it| it.kind != PaymentCard));
    let cards = Marks::of(evidence.lines, secrets.iter().filter(|it| it.kind == PaymentCard));
    let mentions: Vec<bool> =
        evidence.lines.iter().map(|line| line.cues.iter().any(|cue| cue.subject == Subject::Card)).collect();

    // A number that is a card by issuer, length and checksum is one whatever it was said to be.
    let all = evidence
        .lines
        .iter()
        .enumerate()
        .flat_map(|(turn, line)| line.numbers.iter().map(move |run| Piece { turn, run }));
    let mut whole: Vec<Piece> = all.filter(|piece| is_card(&piece.run.text) || has_card_groups(piece.run)).collect();
    whole.extend(spoken_chains(evidence).iter().filter_map(|chain| card_over_turns(evidence, &chain.pieces)).flatten());
    let mut pieces = Vec::new();
    for reading in readings(evidence, &known) {
        let turn = reading[0].turn;
        let is_mentioned = mentions[turn.saturating_sub(MENTION_TURNS)..=turn].contains(&true);
        let is_begun = reading.iter().any(|piece| cards.on(piece.turn, &piece.run.tokens).next().is_some());
        if reading.chunks(1).chain([&reading[..]]).any(|pieces| reads_as_card(evidence, pieces, is_mentioned)) {
            pieces.extend(reading);
        } else if is_begun {
            pieces.extend(
                reading.into_iter().filter(|it| evidence.claims.by_model.over(it.turn, &it.run.tokens).is_none()),
            );
        }
    }

    // "4000 0566, and then 5566 5556" is one number, and one record.
    let is_one = |a: &Piece, b: &Piece| {
        let between = || &evidence.lines[a.turn].tokens[a.run.tokens.end..b.run.tokens.start];
        a.turn == b.turn
            && a.run.text.len() < 13
            && b.run.text.len() < 13
            && between().iter().all(|it| !it.has_substance())
    };
    let card = |pieces: &[Piece]| {
        Finding::by_rule(
            PaymentCard,
            pieces[0].turn,
            pieces[0].run.tokens.start..pieces[pieces.len() - 1].run.tokens.end,
        )
    };
    whole.chunks(1).chain(pieces.chunk_by(is_one)).map(card).collect()
}

/// Three unexplained digits soon after a card are its security code.
pub(super) fn codes_after(evidence: &Evidence, secrets: &[Finding]) -> Vec<Finding> {
    let taken = Marks::of(evidence.lines, secrets);
    let (mut found, mut last_card) = (Vec::new(), None);
    for (turn, line) in evidence.lines.iter().enumerate() {
        for run in &line.numbers {
            if taken.at(turn, run.tokens.start) == Some(PaymentCard) {
                last_card = Some(turn);
            }
            // The run may start in an expiry: "July 29, 314".
            let is_free =
                |&at: &usize| evidence.claims.by_format.at(turn, at).is_none() && !line.tokens[at].is_symbol();
            let Some(tokens) = run.tokens.clone().find(is_free).map(|start| start..run.tokens.end) else { continue };
            let stands_alone = [line.cursor(tokens.start).behind(1), line.tokens.get(tokens.end)]
                .into_iter()
                .all(|beside| !beside.is_some_and(Token::has_substance));
            let is_explained = taken.over(turn, &tokens).or(evidence.claims.by_model.over(turn, &tokens)).is_some()
                || evidence.is_harmless(turn, &tokens);
            let is_soon = last_card.is_some_and(|card| turn - card <= CODE_TURNS);
            if is_soon && stands_alone && !is_explained && spell(&line.tokens[tokens.clone()]).len() == 3 {
                found.push(Finding::by_rule(SecurityCode, turn, tokens));
            }
        }
    }
    found
}

/// The unexplained numbers of a call, grouped with those that only back-channels part them from.
fn readings<'a>(evidence: &Evidence<'a>, known: &Marks<RecordType>) -> impl Iterator<Item = Vec<Piece<'a>>> + use<'a> {
    let is_explained = |Piece { turn, run }: Piece, before: &[Piece]| {
        // "The last four" of a card that is being read out are a piece like any other.
        let ends_reading =
            evidence.vouched.over(turn, &run.tokens) == Some(Subject::LastFour) && is_most_of_a_card(before);
        evidence.is_harmless(turn, &run.tokens) && !ends_reading || known.over(turn, &run.tokens).is_some()
    };
    chains::find(evidence, is_explained).into_iter().map(|chain| chain.pieces)
}

/// The numbers of a call, explained or not, but for those that a cue and their form both rule out as part of a card.
pub(super) fn spoken_chains<'a>(evidence: &Evidence<'a>) -> Vec<Chain<'a>> {
    chains::find(evidence, |Piece { turn, run }, _| match evidence.vouched.over(turn, &run.tokens) {
        Some(Subject::Phone) => evidence.claims.by_format.over(turn, &run.tokens).is_some(),
        Some(_) => evidence.lines[turn].code_at(run.tokens.start).is_some_and(|code| code.digits() < code.text.len()),
        None => false,
    })
}

/// The pieces with which one speaker, over several turns, makes a card by issuer, length and checksum.
fn card_over_turns<'a>(evidence: &Evidence, chain: &[Piece<'a>]) -> Option<Vec<Piece<'a>>> {
    let voice = |piece: &Piece| &evidence.lines[piece.turn].voice;
    let (mut own, mut digits, mut longest) = (Vec::new(), String::new(), None);
    for &piece in chain.iter().filter(|it| voice(it) == voice(&chain[0])) {
        // A number and its echo, where speakers cannot be told apart.
        if digits == piece.run.text && digits.len() > 4 || digits.len() > *Subject::Card.lengths().end() {
            break;
        }
        digits += &piece.run.text;
        own.push(piece);
        if is_card(&digits) && piece.turn > chain[0].turn {
            longest = Some(own.clone());
        }
    }
    longest
}

pub(super) fn may_begin_card(digits: &str) -> bool {
    digits.starts_with(['2', '3', '4', '5', '6', '8'])
}

fn is_most_of_a_card(reading: &[Piece]) -> bool {
    (8..15).contains(&reading.iter().take(15).map(|piece| piece.run.text.len()).sum::<usize>())
}

fn reads_as_card(evidence: &Evidence, reading: &[Piece], is_mentioned: bool) -> bool {
    let voice = |piece: &Piece| &evidence.lines[piece.turn].voice;
    let first = &reading[0];
    let is_taken = evidence.claims.by_model.over(first.turn, &first.run.tokens).is_some();

    // The listener may say each piece back, so try the reader's own, and the pieces without their echoes.
    let own: Vec<&Run> = reading.iter().filter(|it| voice(it) == voice(first)).map(|it| it.run).collect();
    let unechoed: Vec<&Run> = reading.iter().step_by(2).map(|it| it.run).collect();
    let has_echoes = reading.len() > 2 && reading.chunks_exact(2).all(|pair| pair[0].run.text == pair[1].run.text);
    let versions = [Some(own), has_echoes.then_some(unechoed), Some(reading.iter().map(|it| it.run).collect())];

    versions.into_iter().flatten().any(|runs| {
        let digits: String = runs.iter().map(|run| run.text.as_str()).collect();
        let groups: Vec<usize> = runs.iter().flat_map(|run| run.groups.iter().copied()).collect();
        let is_one_number = runs.len() == 1 || runs.iter().all(|run| run.text.len() <= 12);
        let looks_right = has_issuer(&digits) && matches!(digits.len(), 15 | 16);
        holds_card(&digits, &groups)
            || digits.len() == 16 && passes_luhn(&digits) && !digits.starts_with('0')
            || is_one_number && is_mentioned && (13..=26).contains(&digits.len())
            || is_one_number && looks_right && (!is_taken || groups == [4; 4])
    })
}

/// A card at the start, running on into its expiry and code, or in whole groups further on.
fn holds_card(digits: &str, groups: &[usize]) -> bool {
    let ends: Vec<usize> = groups
        .iter()
        .scan(0, |end, group| {
            *end += group;
            Some(*end)
        })
        .collect();
    let runs_on = [15, 16].into_iter().any(|length| digits.len() >= length + 3 && is_card(&digits[..length]));
    runs_on
        || [0].iter().chain(&ends).enumerate().any(|(at, &start)| {
            let mut stops = ends[at.min(ends.len())..].iter().take_while(|&&end| end <= start + 19);
            stops.any(|&end| is_card(&digits[start..end]))
        })
}

/// Whether sixteen digits that stand together, or in fours at one end, make a card.
fn has_card_groups(run: &Run) -> bool {
    let last = || &run.text[run.text.len() - 16..];
    (run.groups.ends_with(&[16]) || run.groups.ends_with(&[4; 4]) && !run.groups.ends_with(&[4; 5])) && is_card(last())
}

fn is_card(digits: &str) -> bool {
    has_issuer(digits) && passes_luhn(digits)
}

/// Whether some network issues numbers that start like this one and are as long.
fn has_issuer(digits: &str) -> bool {
    let Some(prefix) = digits.get(..2).and_then(|prefix| prefix.parse::<u8>().ok()) else { return false };
    matches!(
        (prefix, digits.len()),
        (40..=49, 13 | 16 | 18 | 19)
            | (22..=27 | 51..=55 | 81 | 82, 16)
            | (34 | 37, 15)
            | (30 | 36 | 38 | 39, 14..=19)
            | (22 | 35, 16..=19)
            | (50 | 56..=69, 13..=19)
    )
}

fn passes_luhn(digits: &str) -> bool {
    let weigh = |(at, digit): (usize, u8)| {
        let value = usize::from(digit - b'0') << (at % 2);
        value / 10 + value % 10
    };
    digits.bytes().rev().enumerate().map(weigh).sum::<usize>().is_multiple_of(10)
}
