//! Turns findings into records. Text comes from the masked turn, and values only from what is not masked.

use std::ops::Range;

use callmem_domain::{CallTime, Field, MaskedTurn, Record, RecordType, Span, Topic};
use jiff::civil::DateTime;

use crate::{
    Extractor,
    finding::{Finding, Marks},
    line::Line,
    placeholders::without_placeholders,
    region::Region,
    text::{Token, spell},
    values::{Due, Tense, date, email, money, phone, time},
};

impl Extractor {
    pub(crate) fn records(
        &self,
        findings: &[Finding],
        hidden: Marks<RecordType>,
        lines: &[Line],
        turns: &[MaskedTurn],
        started_at: Option<CallTime>,
    ) -> Vec<Record> {
        let call = Call { lines, hidden, region: self.region, now: started_at.map(CallTime::local) };
        let mut records = Vec::with_capacity(findings.len());
        for of_turn in findings.chunk_by(|a, b| a.turn == b.turn) {
            let masked: Vec<char> = turns[of_turn[0].turn].text.as_str().chars().collect();
            records.extend(of_turn.iter().map(|it| call.record(it, &masked, self.policy.masks(it.kind))));
        }
        call.join_phone_pieces(findings, &mut records);
        without_placeholders(records, turns)
    }
}

struct Call<'a> {
    lines: &'a [Line],
    hidden: Marks<RecordType>,
    region: Region,
    now: Option<DateTime>,
}

impl Call<'_> {
    fn record(&self, finding: &Finding, masked: &[char], secret: bool) -> Record {
        let Finding { kind, turn, tier, score, provisional, .. } = *finding;
        let Range { start, end } = self.lines[turn].chars(&finding.tokens);
        let text: String = masked[start..end].iter().collect();
        let value = if secret { None } else { self.value(finding, &text) };
        // Every request has a topic; one that is not known is "other", and unsettled.
        let topic = (kind == RecordType::Request).then(|| finding.topic.unwrap_or(Topic::Other));
        let is_open = |at| self.hidden.at(turn, at).is_none();
        let due = (kind == RecordType::Commitment)
            .then(|| Due::of(&self.lines[turn], &finding.tokens, is_open, self.region, self.now));
        let open = [
            (Field::Type, finding.doubtful),
            (Field::Value, value.is_none() && !secret),
            (Field::Topic, kind == RecordType::Request && finding.topic.is_none()),
            (Field::Due, due == Some(Due::Unclear)),
        ];
        let unsettled = open.into_iter().filter_map(|(field, is_open)| is_open.then_some(field)).collect();
        let due = due.map(Due::date);
        Record {
            kind,
            span: Span { turn, start, end },
            text,
            value,
            topic,
            due,
            fields: Default::default(),
            score,
            tier,
            pack: None,
            unsettled,
            provisional,
            secret,
            stance: None,
        }
    }

    fn value(&self, finding: &Finding, said: &str) -> Option<String> {
        use RecordType::*;
        let tokens = &finding.tokens;
        let line = &self.lines[finding.turn];
        match finding.kind {
            Phone => phone::value(&phone::dialled(line, tokens), self.region),
            Email => email::value(&line.tokens[tokens.clone()], said),
            Reference | GovernmentId | BankAccount => {
                Some(spell(&line.tokens[tokens.clone()]).to_uppercase()).filter(|code| !code.is_empty())
            }
            Money => money::value(self.readable(finding), tokens, self.region),
            Time => time::value(self.readable(finding), tokens),
            Date | BirthDate => {
                let tense =
                    if finding.kind == Date { Tense::of(self.lines, finding.turn, tokens) } else { Tense::Past };
                let now = self.now.filter(|_| finding.kind == Date);
                Some(date::day(self.readable(finding), tokens, self.region)?.resolve(now, tense)?.to_string())
            }
            _ => Some(said.into()),
        }
    }

    /// The turn from its start up to the next masked token, so that no value reads on into a secret.
    fn readable(&self, finding: &Finding) -> &[Token] {
        const REACH: usize = 32;
        let tokens = &self.lines[finding.turn].tokens;
        let is_open = |&at: &usize| self.hidden.at(finding.turn, at).is_none();
        &tokens[..finding.tokens.end + (finding.tokens.end..tokens.len()).take(REACH).take_while(is_open).count()]
    }

    /// A number given over several turns has a record in each, and each has the whole as its value.
    fn join_phone_pieces(&self, findings: &[Finding], records: &mut [Record]) {
        const MOST_PIECES: usize = 5;
        let is_piece =
            |&at: &usize| records[at].kind == RecordType::Phone && records[at].value.is_none() && !records[at].secret;
        let mut pieces: Vec<usize> = (0..records.len()).filter(is_piece).collect();
        let voice = |at: usize| &self.lines[findings[at].turn].voice;
        pieces.sort_by_key(|&at| voice(at).may_be_agent());
        let is_next = |&a: &usize, &b: &usize| voice(a) == voice(b) && findings[a].turn.abs_diff(findings[b].turn) <= 2;
        for number in pieces.chunk_by(is_next).filter(|number| (2..=MOST_PIECES).contains(&number.len())) {
            let dialled: String =
                number.iter().map(|&at| phone::dialled(&self.lines[findings[at].turn], &findings[at].tokens)).collect();
            let Some(value) = phone::value(&dialled, self.region) else { continue };
            for &at in number {
                records[at].value = Some(value.clone());
                records[at].unsettled.retain(|&field| field != Field::Value);
            }
        }
    }
}
