//! Each day's totals: what LLMs cost, and how much work went to which tier.

use std::{collections::BTreeMap, ops::RangeInclusive};

use callmem_domain::{Cost, LlmTier, Tally};
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use sqlx::AssertSqlSafe;

use crate::{Result, StoreError, Tx};

const NANOS_PER_USD: f64 = 1e9;

/// What is spent on one task by one tier in one day.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub day: Date,
    pub tier: LlmTier,
    pub task: String,
}

/// Days are UTC's, so that every worker agrees on when a cap starts anew.
pub fn today() -> Date {
    Timestamp::now().to_zoned(TimeZone::UTC).date()
}

pub(crate) fn to_nanos(usd: f64) -> i64 {
    (usd * NANOS_PER_USD).round() as i64
}

pub(crate) fn to_usd(nanos: i64) -> f64 {
    nanos as f64 / NANOS_PER_USD
}

impl Tx {
    /// Charges `cost` to the account, in place of what was `reserved` there for the same call.
    pub async fn charge(&mut self, account: &Account, cost: Cost, reserved: Cost) -> Result<()> {
        let more = |of: fn(Cost) -> u64| of(cost) as i64 - of(reserved) as i64;
        sqlx::query(
            "INSERT INTO llm_spend (tenant, day, tier, task, calls, input_tokens, output_tokens, nano_usd)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (tenant, day, tier, task) DO UPDATE SET
                 calls = llm_spend.calls + $5, input_tokens = llm_spend.input_tokens + $6,
                 output_tokens = llm_spend.output_tokens + $7, nano_usd = llm_spend.nano_usd + $8",
        )
        .bind(self.tenant.as_str())
        .bind(account.day.to_string())
        .bind(account.tier.to_string())
        .bind(account.task.as_str())
        .bind(more(|cost| cost.llm_calls))
        .bind(more(|cost| cost.input_tokens))
        .bind(more(|cost| cost.output_tokens))
        .bind(to_nanos(cost.usd) - to_nanos(reserved.usd))
        .execute(&mut *self.sql)
        .await?;
        Ok(())
    }

    /// By day, tier and task.
    pub async fn spend(&mut self, days: &RangeInclusive<Date>) -> Result<Vec<(Account, Cost)>> {
        let rows: Vec<(String, String, String, i64, i64, i64, i64)> = sqlx::query_as(
            "SELECT day, tier, task, calls, input_tokens, output_tokens, nano_usd FROM llm_spend
             WHERE tenant = $1 AND day BETWEEN $2 AND $3 AND calls > 0 ORDER BY day, tier, task",
        )
        .bind(self.tenant.as_str())
        .bind(days.start().to_string())
        .bind(days.end().to_string())
        .fetch_all(&mut *self.sql)
        .await?;
        let line = |(day, tier, task, calls, input, output, nanos): (String, String, _, i64, i64, i64, _)| {
            let cost = Cost {
                llm_calls: calls as u64,
                input_tokens: input as u64,
                output_tokens: output as u64,
                usd: to_usd(nanos),
            };
            Some((Account { day: day.parse().ok()?, tier: tier.parse().ok()?, task }, cost))
        };
        rows.into_iter().map(|row| line(row).ok_or(StoreError::Malformed("account"))).collect()
    }

    pub(crate) async fn add_tally(&mut self, tally: &Tally) -> Result<()> {
        let measures = tally.measures.iter().map(|(measure, amount)| (measure.to_string(), *amount));
        let causes = tally.fell_back.iter().map(|(cause, amount)| (cause.to_string(), *amount));
        let amounts: Vec<(String, u64)> = measures.chain(causes).collect();
        if amounts.is_empty() {
            return Ok(());
        }
        let rows: Vec<String> =
            (0..amounts.len()).map(|row| format!("($1, $2, {})", crate::placeholders(3 + 2 * row, 2))).collect();
        let insert = format!(
            "INSERT INTO tallies (tenant, day, measure, amount) VALUES {}
             ON CONFLICT (tenant, day, measure) DO UPDATE SET amount = tallies.amount + excluded.amount",
            rows.join(", ")
        );
        let query = sqlx::query(AssertSqlSafe(insert)).bind(self.tenant.as_str()).bind(today().to_string());
        let query = amounts.into_iter().fold(query, |query, (name, amount)| query.bind(name).bind(amount as i64));
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn tallies(&mut self, days: &RangeInclusive<Date>) -> Result<BTreeMap<Date, Tally>> {
        let rows: Vec<(String, String, i64)> =
            sqlx::query_as("SELECT day, measure, amount FROM tallies WHERE tenant = $1 AND day BETWEEN $2 AND $3")
                .bind(self.tenant.as_str())
                .bind(days.start().to_string())
                .bind(days.end().to_string())
                .fetch_all(&mut *self.sql)
                .await?;
        let mut tallies: BTreeMap<Date, Tally> = BTreeMap::new();
        for (day, name, amount) in rows {
            let tally = tallies.entry(day.parse().map_err(|_| StoreError::Malformed("day"))?).or_default();
            tally.measures.extend(name.parse().map(|measure| (measure, amount as u64)));
            tally.fell_back.extend(name.parse().map(|cause| (cause, amount as u64)));
        }
        Ok(tallies)
    }
}
