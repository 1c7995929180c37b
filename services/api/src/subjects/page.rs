//! An export as a page that its customer can read and print.

use std::fmt::Display;

use callmem_domain::{CallTime, Citation, Role};
use callmem_http::{
    Conversation,
    subjects::{Export, Exported},
};

/// The page runs nothing and fetches nothing, even from a file.
pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
pub const END: &str = "</main></body></html>";
const STYLE: &str = "body{font:16px/1.5 system-ui,sans-serif;margin:0;color-scheme:light dark}\
    main{max-width:52rem;margin:auto;padding:1rem 1.5rem}h2{margin-top:2.5rem}\
    table{border-collapse:collapse;width:100%;margin:.75rem 0}\
    th,td{text-align:left;vertical-align:top;padding:.3rem 1rem .3rem 0;border-bottom:1px solid #8884}\
    td{overflow-wrap:anywhere;unicode-bidi:plaintext}td:first-child{overflow-wrap:normal}p{white-space:pre-line}";

pub fn start(Export { customer, merged, exported_at, facts, commitments, brief, summaries, .. }: &Export) -> String {
    let ids = Vec::from_iter([customer].into_iter().chain(merged).map(String::as_str)).join(", ");
    let facts = facts.iter().map(|fact| {
        let key = fact.qualifier.map_or(fact.key.to_string(), |qualifier| format!("{} ({qualifier})", fact.key));
        [words(key), fact.value.clone(), fact.status.to_string(), day(fact.valid_from), places(&fact.evidence)]
    });
    let commitments = commitments.iter().map(|it| {
        let due = it.due.map(|due| due.to_string()).unwrap_or_default();
        [it.by.to_string(), it.text.clone(), it.status.to_string(), due, places(&it.evidence)]
    });
    [
        format!(
            "<!doctype html><html lang=\"en\"><head><meta charset=\"utf-8\">\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\
             <meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\
             <title>Your data</title><style>{STYLE}</style></head><body><main>"
        ),
        tag("h1", "Your data"),
        tag("p", format_args!("What was held under {ids} on {}.", exported_at.strftime("%F at %R UTC"))),
        tag("p", "Software picked the details out of the words, and can be wrong. Stars stand for secrets, such as card numbers, which were not kept."),
        tag("h2", "Details"),
        table(["What", "Value", "Standing", "Since", "Said in"], facts),
        tag("h2", "Promises"),
        table(["By", "Words", "Standing", "Due", "Said in"], commitments),
        tag("h2", "What an agent is told when you call"),
        tag("p", &brief.text),
        tag("h2", "Month by month"),
        table(["Month", "Summary"], summaries.iter().map(|it| [it.period.to_string(), it.text()])),
        tag("h2", "Calls and notes"),
    ]
    .concat()
}

pub fn conversation(Exported { conversation, originals, llm_log }: &Exported) -> String {
    let Conversation { heading, turns, records, summary, .. } = conversation;
    let header = &heading.header;
    let started_at = header.started_at.map_or("undated".into(), |time| time.to_string());
    let identifiers = [("Phone", &header.identifiers.phone), ("E-mail", &header.identifiers.email)];
    let about = (identifiers.into_iter().filter_map(|(name, value)| Some([name.into(), value.clone()?])))
        .chain(
            header.metadata.iter().map(|(name, it)| [name.clone(), it.as_str().map_or(it.to_string(), String::from)]),
        )
        .chain(originals.iter().map(|original| ["Read from".into(), original.clone()]))
        .chain(
            llm_log.iter().map(|it| ["Sent to a language model".into(), format!("{}, {}", it.call.model, it.call.at)]),
        )
        .chain(summary.iter().flat_map(|it| it.sentences()).map(|sentence| ["Summary".into(), sentence.text]));
    let turns = turns.iter().enumerate().map(|(number, turn)| {
        let who = if header.note { "note".into() } else { turn.speaker.clone().unwrap_or(speaker(turn.role).into()) };
        [number.to_string(), who, turn.text.as_str().into()]
    });
    let records = records.iter().map(|record| {
        let value = record.value.clone().filter(|value| *value != record.text);
        let fields = record.fields.iter().map(|(name, value)| format!("{}: {value}", words(name)));
        let read_as = Vec::from_iter(value.into_iter().chain(fields)).join("; ");
        [record.span.turn.to_string(), words(record.kind), record.text.clone(), read_as]
    });
    [
        tag("h3", format_args!("{} {}, {started_at}", if header.note { "Note" } else { "Call" }, header.id)),
        table(["About it", ""], about),
        table(["Turn", "Who", "Words"], turns),
        table(["Turn", "Picked out as", "Words", "Read as"], records),
    ]
    .concat()
}

fn speaker(role: Role) -> &'static str {
    match role {
        Role::Agent => "Agent",
        Role::Customer => "You",
        Role::Unknown => "Unknown",
    }
}

fn words(name: impl Display) -> String {
    name.to_string().replace('_', " ")
}

fn day(time: Option<CallTime>) -> String {
    time.map(|time| time.date().to_string()).unwrap_or_default()
}

fn places(evidence: &[Citation]) -> String {
    Vec::from_iter(evidence.iter().map(|it| format!("{}, turn {}", it.conversation, it.span.turn))).join("; ")
}

fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: String = rows.map(|cells| format!("<tr>{}</tr>\n", cells.map(|cell| tag("td", cell)).concat())).collect();
    if rows.is_empty() {
        return String::new();
    }
    format!("<table><tr>{}</tr>\n{rows}</table>", headings.map(|heading| tag("th", heading)).concat())
}

/// The only way that text gets into the page. None goes into an attribute.
fn tag(name: &str, text: impl Display) -> String {
    let text = text.to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<{name}>{text}</{name}>")
}
