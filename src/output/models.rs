use std::io::{self, Write};

use callmem_domain::{Agreement, Trial};
use callmem_http::models::{
    Disagreement, Flag, GateResult, Labeller, Models, PackOnTask, Reference, Side, StoredPack, TaskModels, TrialReport,
    Verdict,
};
use console::style;

use super::{
    Readable,
    text::{count, plain},
};

const TIME: &str = "%F %T UTC";

impl Readable for Models {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.tasks.iter().try_for_each(|task| task.write(out))?;
        self.packs.iter().try_for_each(|pack| writeln!(out).and_then(|()| pack.write(out)))
    }
}

impl Readable for TaskModels {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let serving = match (&self.serving, self.on_frontier) {
            (Some(pack), false) => on_task(pack, "the frontier agrees"),
            (Some(pack), true) => format!("the frontier, after {}", on_task(pack, "")),
            (None, true) => "the frontier".into(),
            (None, false) => style("nobody: there is no pack for it, and no frontier").yellow().to_string(),
        };
        writeln!(out, "{:<17} {serving}", style(self.task).bold())?;
        self.candidate.iter().try_for_each(|pack| writeln!(out, "{:17} candidate {}", "", on_task(pack, "agrees")))
    }
}

impl Readable for StoredPack {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (megabytes, added_at) = (self.about.bytes as f64 / 1e6, self.added_at.strftime(TIME));
        let about = format!("{megabytes:.1} MB, base {}, added {added_at}", plain(&self.about.base));
        writeln!(out, "{}  {}{}", style(plain(&self.id)).bold(), style(about).dim(), flagged(&self.flags))?;
        let unscored = self.about.tasks.iter().filter(|&&task| self.gate.iter().all(|result| result.task != task));
        let unscored = Vec::from_iter(unscored.map(|task| task.as_str()));
        self.gate.iter().try_for_each(|result| write!(out, "  ").and_then(|()| result.write(out)))?;
        if unscored.is_empty() { Ok(()) } else { writeln!(out, "  not gated: {}", unscored.join(", ")) }
    }
}

impl Readable for GateResult {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { recall, recall_interval: [low, high], precision, .. } = self;
        let verdict = match self.verdict {
            Verdict::Passed => style("passed").green(),
            Verdict::LowRecall => style("low recall").red(),
            Verdict::LowPrecision => style("low precision").red(),
            Verdict::Broken => style("misses its known answers").red(),
            Verdict::TooFewLabels => style("too few labels").yellow(),
        };
        let labels = count(self.labels as usize, "label");
        let set = style(format!("{labels} by {} in {}", who(self.labeller), plain(&self.reference))).dim();
        let figures = format!("recall {recall:.3} ({low:.3} to {high:.3})  precision {precision:.3}");
        writeln!(out, "{:<17} {verdict:<14}  {figures}  {set}", self.task)
    }
}

impl Readable for Reference {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let erased = if self.erased > 0 { format!(" and {} erased", self.erased) } else { String::new() };
        let about = format!("{}{erased}, labelled by {}", count(self.calls, "call"), who(self.labeller));
        let frozen = format!("frozen {}, checksum {:.16}", self.frozen_at.strftime(TIME), plain(&self.checksum));
        writeln!(out, "{}  {about}  {}", style(plain(&self.name)).bold(), style(frozen).dim())?;
        let labels = Vec::from_iter(self.labels.iter().map(|(task, labels)| format!("{} {labels}", plain(task))));
        writeln!(out, "  {}", labels.join(", "))
    }
}

impl Readable for TrialReport {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (pack, Agreement { agreed, only_served, only_challenger, .. }) = (plain(&self.pack), &self.figures);
        let (challenger, who) = match self.trial {
            Trial::Shadow => ("candidate", format!("the candidate {pack}")),
            Trial::Drift => ("frontier", format!("the frontier, checking {pack},")),
        };
        writeln!(out, "{}  {who} {}", style(self.task).bold(), agrees(&self.figures, "agrees"))?;
        let counts = format!("{agreed} in both, {only_served} only served, {only_challenger} only the {challenger}'s");
        writeln!(out, "  {}", style(counts).dim())?;
        self.disagreements.iter().try_for_each(
            |Disagreement { conversation, span, only, before, text, after, .. }| {
                let side = if *only == Side::Served { "served" } else { challenger };
                let [before, text, after] = [before, text, after].map(|words| plain(words.as_str()));
                let place = style(format!("{} turn {}", plain(conversation), span.turn)).dim();
                writeln!(out, "  only {side:<9}  {place}  {before}[{}]{after}", style(text).bold())
            },
        )
    }
}

fn on_task(pack: &PackOnTask, verb: &str) -> String {
    let gate = pack.gate.as_ref().map(|it| format!("  recall {:.3}, precision {:.3}", it.recall, it.precision));
    let tried = pack.shadow.as_ref().filter(|it| it.calls + it.failed > 0).map(|it| format!("; {}", agrees(it, verb)));
    format!("{}{}{}{}", plain(&pack.pack), gate.unwrap_or_default(), tried.unwrap_or_default(), flagged(&pack.flags))
}

fn agrees(figures: &Agreement, verb: &str) -> String {
    let calls = count(figures.calls as usize, "call");
    let agreement = match figures.agreement {
        Some(agreement) => format!("{verb} {agreement:.3} on {calls}"),
        None => format!("has nothing to compare in {calls}"),
    };
    let failed = figures.failure.as_deref().map(|why| format!(", and failed on {}: {}", figures.failed, plain(why)));
    agreement + &failed.unwrap_or_default()
}

fn flagged(flags: &[Flag]) -> String {
    let word = |flag: &Flag| match flag {
        Flag::Provisional => style("provisional").dim(),
        Flag::Drifting => style("drifting").red(),
        Flag::TrainedOnErased => style("trained on an erased call").red(),
    };
    flags.iter().map(|flag| format!("  [{}]", word(flag))).collect()
}

fn who(labeller: Labeller) -> &'static str {
    match labeller {
        Labeller::People => "people",
        Labeller::Model => "a model",
    }
}
