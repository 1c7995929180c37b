//! Summaries, briefs and context, for people.

use std::io::{self, Write};

use callmem_domain::{Citation, Span};
use callmem_summary::{Author, Brief, CallSummary, Context, Ending, PeriodSummary, Sentence, Talk};
use console::style;

use super::{
    Readable,
    text::{clock, count, plain},
};

/// Printed under its conversation.
impl Readable for CallSummary {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut rows: Vec<(&str, String)> = Vec::new();
        rows.extend(self.reason.iter().map(|reason| ("Reason", said(reason))));
        rows.extend(self.other_requests.iter().map(|request| ("Also", said(request))));
        let is_apart = |it: &&Sentence<Span>| self.reason.iter().all(|reason| reason.citations != it.citations);
        rows.extend(self.complaint.iter().filter(is_apart).map(|complaint| ("Complaint", said(complaint))));
        rows.extend(self.outcome.iter().map(|outcome| match outcome.status {
            // The promise is among the action items.
            Ending::FollowUp => ("Outcome", outcome.status.label().into()),
            status => ("Outcome", format!("{}: {}", status.label(), said(&outcome.sentence))),
        }));
        rows.extend(self.action_items.iter().map(|item| {
            let due = item.due.map(|due| format!(", by {due}")).unwrap_or_default();
            ("To do", format!("{}{due}: {}", item.by, said(&item.sentence)))
        }));
        rows.extend((self.more_action_items > 0).then(|| ("To do", format!("and {} more", self.more_action_items))));
        rows.extend(self.talk.iter().map(|talk| ("Talk", figures(talk))));
        if !rows.is_empty() {
            writeln!(out)?;
        }
        rows.iter().try_for_each(|(label, text)| writeln!(out, "  {:<10} {text}", style(label).bold()))
    }
}

fn said(sentence: &Sentence<Span>) -> String {
    let turns: Vec<String> = sentence.citations.iter().map(|span| format!("turn {}", span.turn)).collect();
    let text = plain(&sentence.text);
    let text = if sentence.tier == Author::Extractive { format!("“{text}”") } else { text };
    format!("{text} {}", credit(turns, sentence.tier))
}

fn figures(talk: &Talk) -> String {
    format!(
        "{}; agent {:.0}%, customer {:.0}%; {:.0} s of silence, {:.1} s at most; {}",
        clock(talk.duration_s),
        talk.agent_share * 100.0,
        talk.customer_share * 100.0,
        talk.silence_s,
        talk.longest_silence_s,
        count(talk.interruptions, "interruption"),
    )
}

fn credit(mut places: Vec<String>, tier: Author) -> impl std::fmt::Display {
    places.dedup();
    let author = if tier == Author::Extractive { String::new() } else { format!("; by the {tier} tier") };
    style(format!("({}{author})", places.join(", "))).dim()
}

impl Readable for PeriodSummary {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", style(self.period.title()).bold())?;
        for Sentence { text, tier, citations } in &self.sentences {
            let mut calls: Vec<String> =
                citations.iter().map(|Citation { conversation, .. }| plain(conversation)).collect();
            calls.sort();
            writeln!(out, "  {} {}", plain(text), credit(calls, *tier))?;
        }
        writeln!(out)
    }
}

impl Readable for Brief {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        // Each paragraph's first line is its heading.
        let mut is_heading = true;
        for line in self.text.lines() {
            writeln!(out, "{}", if is_heading { style(plain(line)).bold() } else { style(plain(line)) })?;
            is_heading = line.is_empty();
        }
        Ok(())
    }
}

impl Readable for Context {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.text.lines().try_for_each(|line| writeln!(out, "{}", plain(line)))
    }
}
