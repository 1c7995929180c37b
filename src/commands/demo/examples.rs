//! The demo's calls, which are in the binary and are dated back from today.

use std::iter::zip;

use anyhow::{Context, Result};
use callmem_domain::{CallTime, Details, Metadata};
use callmem_http::{
    Client, ImportOptions,
    erasure::{NewHold, Target},
    knowledge::AddOptions,
};
use figment::providers::{Format, Toml};
use futures::{TryStreamExt, future::ok, stream::once};
use jiff::{SignedDuration, Timestamp, ToSpan, Zoned, civil::Time};
use serde::Deserialize;
use serde_json::{Value, json};

const SCRIPTS: &str = include_str!("calls.toml");
const POLICIES: &str = include_str!("policies.md");
const RECORDING: &[u8] = include_bytes!("../../../examples/lost-card.mp3");
const TRANSCRIPTS: [&str; 3] = [
    include_str!("../../../examples/double-charge.json"),
    include_str!("../../../examples/moving-house.json"),
    include_str!("../../../examples/two-calls.jsonl"),
];
/// After the last of those.
const TRANSCRIPTS_END: &str = "2026-03-18T00:00:00Z";
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Deserialize)]
struct Scripts {
    call: Vec<Script>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    customer: String,
    days_ago: i32,
    at: Time,
    queue: String,
    /// The agent's and the customer's, in turn.
    turns: Vec<String>,
}

/// Returns once the transcripts are summarised. The recording is left on its way, as its model may have to be fetched.
pub async fn load(client: &Client) -> Result<()> {
    let now = Zoned::now();
    let lines = [scripted(&now)?, transcripts(now.timestamp())?].concat().into_iter().map(|call| format!("{call}\n"));
    for id in send(client, &ImportOptions::default(), String::from_iter(lines).into()).await? {
        client.summarized(&id).await?;
    }
    let policies = AddOptions { name: "support-policies".into(), origin: None, replace: false };
    client.add_document(&policies, POLICIES.into()).await?;
    client.hold("victor-lindqvist", &NewHold { reason: Some("Small claims case SC-2291".into()) }).await?;
    client.erase(&Target { customer: Some("paula-nowak".into()), ..Target::default() }).await?;

    let details = Details {
        id: Some("lost-card".into()),
        customer: Some("james-foster".into()),
        started_at: Some(call_time(&now.round(jiff::Unit::Minute)?.checked_sub(40.minutes())?)),
        metadata: Metadata::from_iter([("queue".into(), "cards".into())]),
        ..Details::default()
    };
    let options = ImportOptions { details, source: Some("lost-card.mp3".into()), ..ImportOptions::default() };
    send(client, &options, RECORDING.into()).await.map(drop)
}

async fn send(client: &Client, options: &ImportOptions, file: Vec<u8>) -> Result<Vec<String>> {
    let accepted = client.import(options, once(ok(file.into()))).await?;
    Ok(accepted.map_ok(|accepted| accepted.id).try_collect().await?)
}

fn scripted(now: &Zoned) -> Result<Vec<Value>> {
    let call = |(number, Script { customer, days_ago, at, queue, turns }): (u32, Script)| {
        let started_at = call_time(&now.checked_sub(days_ago.days())?.with().time(at).build()?);
        let turns = zip(["agent", "customer"].into_iter().cycle(), turns);
        let turns = Vec::from_iter(turns.map(|(role, text)| json!({"role": role, "text": text})));
        let (id, metadata) = (format!("call-{number}"), json!({"queue": queue}));
        Ok(json!({"id": id, "customer": customer, "started_at": started_at, "metadata": metadata, "turns": turns}))
    };
    zip(1001.., Toml::from_str::<Scripts>(SCRIPTS)?.call).map(call).collect()
}

/// They are moved by whole weeks, so that "by Friday" stays as far off as it was.
fn transcripts(now: Timestamp) -> Result<Vec<Value>> {
    let weeks = now.duration_since(TRANSCRIPTS_END.parse()?).as_secs().div_euclid(WEEK.as_secs());
    let moved = |call: serde_json::Result<Value>| {
        let mut call = call?;
        let began: CallTime = call["started_at"].as_str().context("an example is undated")?.parse()?;
        call["started_at"] = json!(CallTime::new(began.instant() + WEEK * i32::try_from(weeks)?, began.offset()));
        Ok(call)
    };
    TRANSCRIPTS.iter().flat_map(|file| serde_json::Deserializer::from_str(file).into_iter()).map(moved).collect()
}

fn call_time(time: &Zoned) -> CallTime {
    CallTime::new(time.timestamp(), time.offset())
}
