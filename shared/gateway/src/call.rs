//! One call: making it, and measuring it.

use callmem_domain::{Cost, LlmCall, estimate_tokens};
use callmem_llm::{Error, Llm, Reply, Usage};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use crate::{Ask, Price, Unanswered};

/// No real call uses more. A server that says so is not believed, or it could overflow the books.
const MOST_TOKENS: u64 = 100_000_000;

pub struct Call<'a> {
    pub ask: &'a Ask,
    pub model: &'a str,
    pub price: Price,
}

pub struct Made {
    pub figures: LlmCall,
    pub reply: Result<Reply, Error>,
}

impl Call<'_> {
    /// What it would cost if the reply ran to its limit.
    pub fn worst_case(&self) -> Cost {
        self.price.of_call(Usage { output_tokens: self.ask.request.max_output_tokens.into(), ..self.input() })
    }

    pub async fn make<T: DeserializeOwned>(&self, llm: &dyn Llm) -> Made {
        let (at, began) = (Timestamp::now(), Instant::now());
        let reply = llm.complete(&self.ask.request).await;
        let latency = began.elapsed();
        let outcome = match self.answer::<T>(reply.as_ref()) {
            Ok(_) => LlmCall::ANSWERED,
            Err(Unanswered::Failed(_, error)) => error.into(),
            Err(Unanswered::Unusable(_, fault)) => fault.into(),
            Err(_) => "misshapen",
        };
        let Cost { input_tokens, output_tokens, usd, .. } = self.price.of_call(self.usage(&reply));

        let Ask { tier, task, .. } = *self.ask;
        let labels = [("tier", tier.into()), ("task", task), ("outcome", outcome)];
        metrics::counter!("callmem_llm_calls_total", &labels).increment(1);
        metrics::counter!("callmem_llm_tokens_total", &labels).increment(input_tokens + output_tokens);
        metrics::histogram!("callmem_llm_seconds", &labels).record(latency);
        tracing::debug!(%tier, task, outcome, input_tokens, output_tokens, "asked an LLM");

        let (task, model, outcome) = (task.into(), self.model.into(), outcome.into());
        let latency_ms = latency.as_millis() as u64;
        Made {
            figures: LlmCall { at, tier, task, model, outcome, input_tokens, output_tokens, latency_ms, usd },
            reply,
        }
    }

    pub fn answer<T: DeserializeOwned>(&self, reply: Result<&Reply, &Error>) -> Result<T, Unanswered> {
        let tier = self.ask.tier;
        let reply = reply.map_err(|error| Unanswered::Failed(tier, error.clone()))?;
        let json = reply.json().map_err(|fault| Unanswered::Unusable(tier, fault))?;
        serde_json::from_value(json).map_err(|_| Unanswered::Misshapen(tier))
    }

    /// As the server counted it or, failing that, an estimate.
    fn usage(&self, reply: &Result<Reply, Error>) -> Usage {
        let is_credible =
            |usage: &Usage| (1..MOST_TOKENS).contains(&usage.input_tokens) && usage.output_tokens < MOST_TOKENS;
        match reply {
            Ok(reply) => (reply.usage.filter(is_credible))
                .unwrap_or_else(|| Usage { output_tokens: estimate_tokens(&reply.text) as u64, ..self.input() }),
            Err(error) if error.may_have_billed() => self.input(),
            Err(_) => Usage::default(),
        }
    }

    fn input(&self) -> Usage {
        let request = &self.ask.request;
        let parts = [&request.instructions, request.data.as_str(), &request.schema.to_string()];
        Usage { input_tokens: parts.into_iter().map(estimate_tokens).sum::<usize>() as u64, output_tokens: 0 }
    }
}
