//! Fills a tenant: some calls by ingesting them, and the rest by copying what that stored.

mod original;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, ensure};
use callmem_domain::Turn;
use callmem_index::{Batch, Index, Kind};
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::original::Original;
use super::{noise::Noise, stores::Stores, talk};
use crate::{
    figures::Times,
    process::{Binary, succeed},
};

pub const LARGE_CUSTOMER: &str = "large";
const LARGE_CUSTOMER_CALLS: usize = 250;
const CALLS_PER_CUSTOMER: usize = 25;
const TURNS_PER_CALL: usize = 20;
/// One turn in this many is left out, to be a query.
const UNSEEN_EVERY: usize = 20;
/// One entry in this many gets a term that no other has, as references and names make a real vocabulary grow.
const RARE_TERM_EVERY: usize = 4;
/// The calls are spread over the two years from the start of 2024.
const FIRST_CALL: Timestamp = Timestamp::constant(1_704_067_200, 0);
const SPAN: SignedDuration = SignedDuration::from_hours(2 * 365 * 24);

#[derive(Serialize, Deserialize)]
pub struct Loaded {
    #[serde(skip)]
    pub data: PathBuf,
    turns: u32,
    /// Customers whose calls were ingested. Only they have links, and the digests that a brief reads.
    pub ingested: Vec<String>,
    pub copied: Vec<String>,
    /// Turns that were not stored.
    pub unseen: Vec<String>,
}

/// Loads the folder, unless that was done before.
pub async fn once(binary: &Binary, folder: &Path, turns: u32) -> Result<Loaded> {
    let (data, receipt) = (folder.join("data"), folder.join("loaded.json"));
    if receipt.exists() {
        let loaded: Loaded = serde_json::from_slice(&fs::read(receipt)?)?;
        ensure!(loaded.turns == turns, "{} holds {} turns; give that as --turns", folder.display(), loaded.turns);
        return Ok(Loaded { data, ..loaded });
    }
    ensure!(!data.exists(), "{} holds other data, or a load that was cut short", data.display());
    fs::create_dir_all(folder)?;

    let (unseen, talk): (Vec<_>, Vec<_>) = (1..).zip(talk::turns()?).partition(|(at, _)| at % UNSEEN_EVERY == 0);
    let talk = Vec::from_iter(talk.into_iter().map(|(_, turn)| turn));
    let calls = Vec::from_iter(talk.chunks_exact(TURNS_PER_CALL));
    let copies = (turns as usize).div_ceil(TURNS_PER_CALL).saturating_sub(calls.len());
    let customers = |name, calls: usize| (0..(calls / CALLS_PER_CUSTOMER).max(1)).map(move |at| format!("{name}-{at}"));
    let loaded = Loaded {
        data,
        turns,
        ingested: customers("ingested", calls.len()).collect(),
        copied: customers("copied", copies.saturating_sub(LARGE_CUSTOMER_CALLS)).collect(),
        unseen: unseen.into_iter().map(|(_, turn)| turn.text).collect(),
    };
    loaded.ingest(binary, &calls)?;
    loaded.copy(copies).await?;
    fs::write(receipt, serde_json::to_vec(&loaded)?)?;
    Ok(loaded)
}

impl Loaded {
    fn ingest(&self, binary: &Binary, calls: &[&[Turn]]) -> Result<()> {
        let line = |(at, (turns, customer))| {
            let started_at = time_of(at, calls.len());
            json!({"id": format!("call-{at}"), "customer": customer, "started_at": started_at, "turns": turns})
                .to_string()
        };
        let file = tempfile::NamedTempFile::with_suffix(".jsonl")?;
        fs::write(
            &file,
            Vec::from_iter(calls.iter().zip(self.ingested.iter().cycle()).enumerate().map(line)).join("\n"),
        )?;
        succeed(binary.command_on(&self.data).arg("ingest").arg(file.path()))
    }

    async fn copy(&self, copies: usize) -> Result<()> {
        let (stores, mut random) = (Stores::open(&self.data).await?, Rng::with_seed(1));
        let originals = Original::all_of(&stores, &self.ingested).await?;
        let of_turns = originals.iter().flat_map(|call| &call.batches).filter(|batch| batch.kind == Kind::Turn);
        let real = Vec::from_iter(of_turns.flat_map(|batch| &batch.entries).map(|entry| &entry.vector));
        let noise = Noise::like(&real);
        println!("{} real vectors, at a median cosine of {:.2} to their nearest", real.len(), noise.nearness);

        // Each customer's calls are far apart in the files, as they would be after years.
        let usual = self.copied.iter().map(String::as_str).cycle();
        let mut customers =
            Vec::from_iter([LARGE_CUSTOMER; LARGE_CUSTOMER_CALLS].into_iter().chain(usual).take(copies));
        random.shuffle(&mut customers);
        let (mut puts, mut first, mut entries) = (Times::default(), None, 0);
        for (at, customer) in customers.into_iter().enumerate() {
            let original = &originals[random.usize(..originals.len())];
            for mut batch in original.copy(&stores, format!("copy-{at}"), customer, time_of(at, copies)).await? {
                vary(&mut batch, &noise, &mut random);
                let began = Instant::now();
                stores.index.put(&stores.tenant, &batch).await?;
                puts.push(began.elapsed());
                entries += batch.entries.len();
                first.get_or_insert(batch);
            }
            if (at + 1) % copies.div_ceil(5) == 0 || at + 1 == copies {
                std::mem::take(&mut puts).print(&format!("a put, up to {entries} entries"));
            }
        }
        if let Some(batch) = first {
            let began = Instant::now();
            stores.index.put(&stores.tenant, &batch).await?;
            println!("replacing the oldest call took {:.1?}", began.elapsed());
        }
        stores.close().await;
        Ok(())
    }
}

fn vary(batch: &mut Batch, noise: &Noise, random: &mut Rng) {
    for entry in &mut batch.entries {
        entry.vector = noise.copy(&entry.vector, random);
        if random.usize(..RARE_TERM_EVERY) == 0 {
            entry.terms.push(random.u64(..));
            entry.terms.sort_unstable();
        }
    }
}

fn time_of(call: usize, calls: usize) -> Timestamp {
    FIRST_CALL + SPAN.mul_f64(call as f64 / calls as f64)
}
