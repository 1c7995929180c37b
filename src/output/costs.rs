//! Spend, gaps, and what a replay would change.

use std::{
    fmt,
    io::{self, Write},
};

use callmem_domain::{Cost, Gap, LlmCall};
use callmem_http::costs::{Costs, Spend};
use console::style;

use super::{
    Readable,
    conversation::describe,
    text::{count, plain},
};
use crate::commands::replay::{Difference, Totals};

impl Readable for Costs {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Spend { conversations, cost, tiers, all_frontier, fallback, .. } = &self.total;
        let title =
            format!("{} to {} (UTC): {}", self.since, self.until, count(*conversations as usize, "conversation"));
        writeln!(out, "{}\n", style(title).bold())?;

        writeln!(out, "{}", style(row("Tier and task", ["calls", "tokens in", "tokens out", "USD"])).dim())?;
        for (tier, spend) in tiers {
            for (task, cost) in &spend.tasks {
                writeln!(out, "{}", row(&format!("{tier} {task}"), figures(cost)))?;
            }
        }
        writeln!(out, "{}", style(row("Total", figures(cost))).bold())?;
        let (read, written) = (all_frontier.input_tokens.to_string(), all_frontier.output_tokens.to_string());
        let whole = [conversations.to_string(), read, written, usd(all_frontier.usd)];
        writeln!(out, "{}", row("All to the frontier (est.)", whole))?;

        if !self.days.is_empty() {
            writeln!(out, "\n{}", style(row("Day", ["calls", "USD", "all-frontier", "fallback"])).dim())?;
        }
        for (day, Spend { cost, all_frontier, fallback, .. }) in &self.days {
            let figures =
                [cost.llm_calls.to_string(), usd(Some(cost.usd)), usd(all_frontier.usd), percent(fallback.rate)];
            writeln!(out, "{}", row(&day.to_string(), figures))?;
        }

        let causes: String = fallback.causes.iter().map(|(cause, times)| format!("; {times} {cause}")).collect();
        writeln!(out, "\nFallback: {} of {} tasks on chunks{causes}.", percent(fallback.rate), fallback.of)?;
        let Spend { rejected_answers, dropped_quotes, .. } = self.total;
        let (answers, quotes) = (count(rejected_answers as usize, "answer"), count(dropped_quotes as usize, "quote"));
        writeln!(out, "Not grounded: {answers} rejected, {quotes} dropped.")?;
        let caps =
            [self.daily_usd.map(|cap| format!("{cap} USD")), self.daily_tokens.map(|cap| format!("{cap} tokens"))];
        caps.into_iter().flatten().try_for_each(|cap| writeln!(out, "Daily cap: {cap}."))?;
        self.unpriced.iter().try_for_each(|model| writeln!(out, "{} has no price, so it counts as free.", plain(model)))
    }
}

impl Readable for LlmCall {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { at, tier, task, model, outcome, input_tokens, output_tokens, latency_ms, .. } = self;
        let spent =
            format!("{input_tokens} tokens in, {output_tokens} out, {latency_ms} ms, {} USD", usd(Some(self.usd)));
        writeln!(out, "{at:.0}  {tier} {task} ({})  {outcome}  {spent}", plain(model))
    }
}

impl Readable for Gap {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let tasks: Vec<String> = self.tasks.iter().map(ToString::to_string).collect();
        let turns =
            self.turns.first().zip(self.turns.last()).map(|(first, last)| format!(" in turns {first} to {last}"));
        let place = tasks.join(", ") + &turns.unwrap_or_default();
        let place = if place.is_empty() { place } else { place + ": " };
        writeln!(out, "  {} {place}{}.", style("Gap:").yellow(), plain(&self.reason))
    }
}

impl Readable for Difference {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (added, removed, changed) = (self.added.len(), self.removed.len(), self.changed.len());
        let counts = format!("{added} added, {removed} removed, {changed} changed, {} the same", self.unchanged);
        writeln!(out, "{}  {counts}", style(plain(&self.id)).bold())?;

        let changes = self.changed.iter().flat_map(|change| [("<", &change.before), (">", &change.after)]);
        let mut lines: Vec<_> = self.removed.iter().map(|record| ("-", record)).chain(changes).collect();
        lines.extend(self.added.iter().map(|record| ("+", record)));
        lines.sort_by_key(|(_, record)| (record.span, record.kind));
        for (sign, record) in lines {
            writeln!(out, "  {sign} turn {} {} {}", record.span.turn, describe(record), style(record.tier).dim())?;
        }
        if self.masked && added + removed + changed > 0 {
            writeln!(
                out,
                "  {}",
                style("It was read with its secrets masked, which may account for some of this.").dim()
            )?;
        }
        self.gaps.iter().try_for_each(|gap| gap.write(out))?;
        if self.cost.before != self.cost.after {
            writeln!(out, "  Cost: {}, then; {}, now.", spent(&self.cost.before), spent(&self.cost.after))?;
        }
        Ok(())
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { conversations, added, removed, changed, cost, .. } = self;
        let conversations = count(*conversations, "conversation");
        writeln!(f, "{conversations}: {added} added, {removed} removed, {changed} changed. Memory was not touched.")?;
        write!(
            f,
            "Cost: {}, then; {}, now. Paid for this replay: {}.",
            spent(&cost.before),
            spent(&cost.after),
            spent(&self.spent)
        )
    }
}

pub fn spent(cost: &Cost) -> String {
    let calls = count(cost.llm_calls as usize, "LLM call");
    format!("{calls}, {} tokens, {} USD", cost.input_tokens + cost.output_tokens, usd(Some(cost.usd)))
}

fn row(name: &str, cells: [impl fmt::Display; 4]) -> String {
    let [a, b, c, d] = cells;
    format!("{name:<28}{a:>8}{b:>14}{c:>14}{d:>12}")
}

fn figures(cost: &Cost) -> [String; 4] {
    [cost.llm_calls.to_string(), cost.input_tokens.to_string(), cost.output_tokens.to_string(), usd(Some(cost.usd))]
}

fn usd(amount: Option<f64>) -> String {
    amount.map_or("no price".into(), |amount| format!("{amount:.4}"))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
