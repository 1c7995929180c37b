//! What was sent, and what the cluster said that it had accepted.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{Api, INBOX, Outside};

pub const CALLS_EACH: usize = 5;

#[derive(Default)]
pub struct Ledger {
    pub calls: Vec<Call>,
    /// The id of each erasure.
    pub erasures: Vec<String>,
}

pub struct Call {
    pub id: String,
    pub customer: String,
    /// Said in this call and no other.
    pub phone: String,
    pub is_erased: bool,
}

impl Ledger {
    /// Sends one customer's calls. One customer in ten has them sent by way of the bucket; one is erased as soon as
    /// theirs are accepted; and one loses their last call in the same way.
    pub fn send(&mut self, number: usize, api: &Api, outside: &Outside, accepted: impl Fn()) -> Result<()> {
        let mut calls = Vec::from_iter((0..CALLS_EACH).map(|day| Call::new(number, day)));
        for (day, call) in calls.iter().enumerate() {
            if number % 10 == 1 {
                outside.put(&format!("inbox/{}", call.id), call.json(day).to_string().as_bytes(), &[])?;
                outside.request(&json!({"tenant": "default", "url": format!("{INBOX}/{}", call.id)}).to_string())?;
            } else {
                ensure!(api.post("/v1/conversations", &call.json(day))?["id"] == call.id, "{} was refused", call.id);
            }
            accepted();
        }
        let last = CALLS_EACH - 1;
        let erasure = match number % 10 {
            2 => Some((json!({"customer": calls[0].customer}), 0)),
            7 => Some((json!({"conversation": calls[last].id}), last)),
            _ => None,
        };
        if let Some((request, first)) = erasure {
            let receipt = api.post("/v1/erasures", &request)?;
            self.erasures.push(receipt["id"].as_str().context("an erasure has no id")?.into());
            calls[first..].iter_mut().for_each(|call| call.is_erased = true);
        }
        self.calls.extend(calls);
        Ok(())
    }

    pub fn extend(&mut self, other: Self) {
        self.calls.extend(other.calls);
        self.erasures.extend(other.erasures);
    }
}

impl Call {
    fn new(customer: usize, day: usize) -> Self {
        let phone = format!("+1415{}", 2_200_000 + customer * CALLS_EACH + day);
        Self { id: format!("call-{customer}-{day}"), customer: format!("customer-{customer}"), phone, is_erased: false }
    }

    fn json(&self, day: usize) -> Value {
        let number = format!("415 {} {}", &self.phone[5..8], &self.phone[8..]);
        let turns = [
            ("agent", "Thanks for calling. How can I help?".to_owned()),
            ("customer", "I was charged twice for my order, and I'd like a refund.".into()),
            ("agent", "I'll refund it today. What's the best number for you?".into()),
            ("customer", format!("My new phone number is {number}.")),
        ];
        json!({
            "id": self.id,
            "customer": self.customer,
            "started_at": format!("2025-03-{:02}T10:00:00Z", day + 1),
            "turns": turns.map(|(role, text)| json!({"role": role, "text": text})),
        })
    }
}
