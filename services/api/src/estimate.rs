//! What a backfill will take, before it is sent.

use std::{num::NonZero, thread::available_parallelism};

use axum::{Extension, Json, extract::State};
use callmem_domain::{LlmTier, Measure, Tally};
use callmem_gateway::Price;
use callmem_http::{
    About, Caller, Operation, Payload, Problem, Routes, Scope,
    imports::{Estimate, Load, SpendBasis},
};
use callmem_store::today;
use jiff::ToSpan;
use strum::VariantArray;

use crate::Api;

// Seconds of one core with AVX2 and no VNNI.
const A_CALL: f64 = 0.015;
const A_WORD: f64 = 0.0012;
const A_SECOND_OF_SOUND: f64 = 0.047;

const WORDS_A_SECOND: f64 = 2.5;
const TOKENS_A_WORD: f64 = 1.5;
const PROMPT_TOKENS: f64 = 1200.0;
const WRITTEN_SHARE: f64 = 0.1;
const HISTORY_DAYS: i64 = 30;
/// Fewer calls than this say little of the next.
const LEAST_HISTORY: u64 = 20;

pub fn routes() -> Routes<Api> {
    let operation = Operation::post("/v1/imports/estimate", "Estimate the time and spend of an import");
    Routes::new().add(operation.needs(Scope::Ingest).about(About::Tenant).unaudited(), estimate)
}

async fn estimate(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Payload(load): Payload<Load>,
) -> Result<Json<Estimate>, Problem> {
    let (calls, sound) = (load.calls as f64, load.audio_seconds as f64);
    let words = load.words as f64 + sound * WORDS_A_SECOND;
    let cores = available_parallelism().map_or(1, NonZero::get);
    let seconds = (calls * A_CALL + words * A_WORD + sound * A_SECOND_OF_SOUND) / cores as f64;

    let days = today().saturating_sub((HISTORY_DAYS - 1).days())..=today();
    let mut tx = api.ports.store.read(&tenant).await?;
    let spent: f64 = tx.spend(&days).await?.iter().map(|(_, cost)| cost.usd).sum();
    let read: Tally = tx.tallies(&days).await?.values().sum();

    let (settings, tokens) = (api.gateway.settings(), calls * PROMPT_TOKENS + words * TOKENS_A_WORD);
    let tiers = LlmTier::VARIANTS.iter().filter(|&&tier| api.gateway.allows(&tenant, tier));
    let prices = Vec::from_iter(tiers.map(|&tier| settings.price(tier)));
    let (usd, usd_basis) = spend(tokens, &prices, spent, &read);
    Ok(Json(Estimate { seconds, cores, usd, usd_basis, daily_usd: settings.caps(&tenant).usd }))
}

/// `prices` are those of the tiers that may be used. `spent` is what it cost to read what `read` counts.
fn spend(tokens: f64, prices: &[Option<Price>], spent: f64, read: &Tally) -> (f64, SpendBasis) {
    if prices.is_empty() {
        (0.0, SpendBasis::NoLlm)
    } else if spent > 0.0 && read.of(Measure::Conversations) >= LEAST_HISTORY {
        (spent * tokens / read.of(Measure::WholeInputTokens).max(1) as f64, SpendBasis::History)
    } else {
        let once = prices.iter().flatten().map(|price| price.of(tokens as u64, (tokens * WRITTEN_SHARE) as u64));
        let basis = if prices.contains(&None) { SpendBasis::Unpriced } else { SpendBasis::Prices };
        (once.fold(0.0, |sum, usd| sum + usd), basis)
    }
}

#[cfg(test)]
mod tests {
    use super::{SpendBasis::*, *};

    #[test]
    fn spend_follows_the_tenants_own_calls_once_there_are_enough() {
        let price = Some(Price { input: 3.0, output: 15.0 });
        for (prices, calls, expected) in [
            (&[][..], 20, (0.0, NoLlm)),
            (&[price, price], 19, (9.0, Prices)),
            (&[price, None], 19, (4.5, Unpriced)),
            (&[price], 20, (5.0, History)),
        ] {
            let mut read = Tally::default();
            read.add(Measure::Conversations, calls);
            read.add(Measure::WholeInputTokens, 100_000);
            assert_eq!(spend(1e6, prices, 0.5, &read), expected);
        }
    }
}
