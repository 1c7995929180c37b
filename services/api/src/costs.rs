use std::collections::{BTreeMap, BTreeSet};

use axum::{Extension, Json, extract::State};
use callmem_domain::{Cost, LlmTier, Measure, Tally, Tenant};
use callmem_gateway::{Caps, Price};
use callmem_http::{
    About, Caller, Code, Operation, Path, Problem, Query, Routes, Scope,
    costs::{AllFrontier, Costs, Fallback, LlmCalls, Period, Spend, TierSpend},
};
use callmem_store::{Account, today};
use jiff::{ToSpan, civil::Date};
use strum::VariantArray;

use crate::Api;

const USUAL_DAYS: i64 = 30;

pub fn routes() -> Routes<Api> {
    Routes::new()
        .add(Operation::get("/v1/costs", "Get LLM costs").needs(Scope::Read).about(About::Tenant).unaudited(), costs)
        .add(
            Operation::get("/v1/conversations/{id}/llm-calls", "List a conversation's LLM calls")
                .needs(Scope::Read)
                .about(About::Conversation)
                .unaudited(),
            llm_calls,
        )
}

async fn costs(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Query(period): Query<Period>,
) -> Result<Json<Costs>, Problem> {
    over_days(&api, &tenant, days_of(period)?).await.map(Json)
}

pub fn days_of(period: Period) -> Result<(Date, Date), Problem> {
    let until = period.until.unwrap_or_else(today);
    let since = period.since.unwrap_or(until.saturating_sub((USUAL_DAYS - 1).days()));
    if since > until {
        return Err(Code::BadRequest.because(format!("the period starts on {since}, after its end on {until}")));
    }
    Ok((since, until))
}

pub async fn over_days(api: &Api, tenant: &Tenant, (since, until): (Date, Date)) -> Result<Costs, Problem> {
    let mut tx = api.ports.store.read(tenant).await?;
    let (accounts, tallies) = (tx.spend(&(since..=until)).await?, tx.tallies(&(since..=until)).await?);

    let settings = api.gateway.settings();
    let over = |is_in: &dyn Fn(Date) -> bool| {
        let tallies = tallies.iter().filter(|(day, _)| is_in(**day)).map(|(_, tally)| tally);
        let accounts = accounts.iter().filter(|(account, _)| is_in(account.day));
        spend(accounts, tallies.sum(), settings.price(LlmTier::Frontier))
    };
    let days: BTreeSet<Date> = accounts.iter().map(|(account, _)| account.day).chain(tallies.keys().copied()).collect();
    let unpriced = LlmTier::VARIANTS.iter().filter(|&&tier| settings.price(tier).is_none());
    let unpriced: BTreeSet<String> =
        unpriced.filter_map(|&tier| Some(settings.endpoint(tier)?.model.clone())).collect();
    let Caps { usd: daily_usd, tokens: daily_tokens } = settings.caps(tenant);
    Ok(Costs {
        since,
        until,
        total: over(&|_| true),
        days: days.into_iter().map(|day| (day, over(&|other| other == day))).collect(),
        daily_usd,
        daily_tokens,
        unpriced: Vec::from_iter(unpriced),
    })
}

fn spend<'a>(accounts: impl Iterator<Item = &'a (Account, Cost)>, tally: Tally, frontier: Option<Price>) -> Spend {
    let mut tiers: BTreeMap<LlmTier, TierSpend> = BTreeMap::new();
    for (account, cost) in accounts {
        let tier = tiers.entry(account.tier).or_default();
        tier.cost += *cost;
        *tier.tasks.entry(account.task.clone()).or_default() += *cost;
    }
    let (input_tokens, output_tokens) = (tally.of(Measure::WholeInputTokens), tally.of(Measure::WholeOutputTokens));
    let (fell_back, of) = (tally.fell_back.values().sum::<u64>(), tally.of(Measure::ChunkTasks));
    Spend {
        conversations: tally.of(Measure::Conversations),
        cost: tiers.values().map(|tier| tier.cost).sum(),
        tiers,
        all_frontier: AllFrontier {
            input_tokens,
            output_tokens,
            usd: frontier.map(|it| it.of(input_tokens, output_tokens)),
        },
        rejected_answers: tally.of(Measure::RejectedAnswers),
        dropped_quotes: tally.of(Measure::DroppedQuotes),
        // A retry can hand over today what was counted yesterday.
        fallback: Fallback { rate: fell_back as f64 / of.max(fell_back).max(1) as f64, of, causes: tally.fell_back },
    }
}

async fn llm_calls(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Json<LlmCalls>, Problem> {
    let conversation = api.ports.keys.hashes(&tenant).await?.conversation(&id);
    let mut tx = api.ports.store.read(&tenant).await?;
    let row = tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?;
    Ok(Json(LlmCalls { calls: tx.llm_calls(row.shown).await? }))
}
