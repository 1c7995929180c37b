//! Erasures and their receipts, holds and retention.

use axum::{body::Body, http::Request};
use callmem_domain::{
    Citation,
    erasure::{ErasureScope, ErasureStatus},
};
use futures::Stream;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Client, Problem,
    client::{lines, query, segment},
};

/// What to erase: exactly one of these.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    /// With every id merged with theirs.
    pub customer: Option<String>,
    pub conversation: Option<String>,
    /// Every customer, conversation and document.
    pub whole_tenant: bool,
    /// Count what would go, and change nothing.
    pub dry_run: bool,
}

/// What an erasure did. It holds no personal data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// The version of this shape.
    pub format: u32,
    pub id: String,
    pub tenant: String,
    pub scope: ErasureScope,
    pub status: ErasureStatus,
    pub requested_at: Timestamp,
    /// The legal deadline. Retention has none.
    pub due_at: Option<Timestamp>,
    /// When the data became unreadable. It covers everything accepted before then.
    pub erased_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    /// How many ids it covers.
    pub customers: u64,
    /// How many calls and notes it covers.
    pub conversations: u64,
    pub stores: Vec<StoreReport>,
    /// What a `complete` does not promise.
    pub caveats: Vec<String>,
    /// The installation's Ed25519 key, in hexadecimal.
    pub public_key: String,
    /// Of the rest of the receipt in its canonical form (RFC 8785), in hexadecimal.
    pub signature: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoreReport {
    pub store: String,
    /// Rows, keys, entries or blobs. In a preview, those that would be.
    pub removed: u64,
    /// What was found when the store was read back; null until it has been. In a preview, what is there now.
    pub remaining: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Receipts {
    pub receipts: Vec<Receipt>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReceiptKey {
    /// Ed25519, in hexadecimal.
    pub public_key: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReceiptOptions {
    /// Seconds to hold the answer while the erasure is pending; at most 60.
    pub wait: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ErasureOptions {
    pub status: Option<ErasureStatus>,
    /// As the page before gave it.
    pub cursor: Option<String>,
    /// The most items in the page.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Erasures {
    /// Newest first.
    pub erasures: Vec<Listed>,
    /// Asks for the next page, if there may be one.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ListedErasure")]
pub struct Listed {
    pub id: String,
    pub scope: ErasureScope,
    pub status: ErasureStatus,
    pub requested_at: Timestamp,
    pub due_at: Option<Timestamp>,
    /// Whom it is about, until they are erased.
    pub customer: Option<String>,
    /// The caller's words, if it was asked for in a call.
    pub said: Vec<Quote>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    pub text: String,
    #[serde(flatten)]
    pub citation: Citation,
}

/// The places that calls were sent from. callmem does not delete what is there.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Originals {
    pub originals: Vec<String>,
    /// There are too many to list them all.
    pub more: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewHold {
    /// Such as the matter's reference.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hold {
    pub customer: String,
    pub reason: Option<String>,
    pub placed_at: Timestamp,
    pub released_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HoldOptions {
    /// Only those on this customer, under any of their ids.
    pub customer: Option<String>,
    /// As the page before gave it.
    pub cursor: Option<String>,
    /// The most items in the page.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Holds {
    /// Oldest first.
    pub holds: Vec<Hold>,
    /// Asks for the next page, if there may be one.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Released {
    pub holds: Vec<Hold>,
    /// Of the erasures that were waiting, and have now begun.
    pub receipts: Vec<Receipt>,
}

/// For how many days each kind is kept. Null keeps it until it is erased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// A conversation and all that was drawn from it, counted from when it began.
    #[schemars(range(min = 1, max = 36500))]
    pub transcript: Option<u32>,
    /// Kept sound, counted likewise.
    #[schemars(range(min = 1, max = 36500))]
    pub audio: Option<u32>,
    /// What an LLM was asked and answered, counted from then.
    #[schemars(range(min = 1, max = 36500))]
    pub llm_log: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExpiryOptions {
    /// Count what would go, and change nothing.
    pub dry_run: bool,
}

impl Client {
    pub async fn erase(&self, target: &Target) -> Result<Receipt, Problem> {
        self.post("/v1/erasures", target).await
    }

    pub async fn originals(&self, target: &Target) -> Result<Originals, Problem> {
        self.post("/v1/originals", target).await
    }

    pub async fn receipt(&self, id: &str, options: ReceiptOptions) -> Result<Receipt, Problem> {
        self.get(format!("/v1/erasures/{}?{}", segment(id), query(&options)?)).await
    }

    pub async fn receipt_key(&self) -> Result<ReceiptKey, Problem> {
        self.get("/v1/receipt-key").await
    }

    pub async fn erasures(&self, options: &ErasureOptions) -> Result<Erasures, Problem> {
        self.get(format!("/v1/erasures?{}", query(options)?)).await
    }

    pub async fn approve(&self, id: &str) -> Result<Receipt, Problem> {
        self.post(&format!("/v1/erasures/{}/approve", segment(id)), &()).await
    }

    pub async fn decline(&self, id: &str) -> Result<Receipt, Problem> {
        self.post(&format!("/v1/erasures/{}/decline", segment(id)), &()).await
    }

    pub async fn erasure_log<T: DeserializeOwned>(
        &self,
    ) -> Result<impl Stream<Item = Result<T, Problem>> + use<T>, Problem> {
        self.send(Request::get("/v1/erasure-log"), Body::empty()).await.map(lines)
    }

    pub async fn hold(&self, customer: &str, hold: &NewHold) -> Result<Hold, Problem> {
        self.put(&format!("/v1/customers/{}/hold", segment(customer)), hold).await
    }

    pub async fn release(&self, customer: &str) -> Result<Released, Problem> {
        self.delete(format!("/v1/customers/{}/hold", segment(customer))).await
    }

    pub async fn holds(&self, options: &HoldOptions) -> Result<Holds, Problem> {
        self.get(format!("/v1/holds?{}", query(options)?)).await
    }

    pub async fn retention(&self) -> Result<Retention, Problem> {
        self.get("/v1/retention").await
    }

    pub async fn set_retention(&self, retention: Retention) -> Result<Retention, Problem> {
        self.put("/v1/retention", &retention).await
    }

    /// Begins to erase some of what has expired. Repeat it until it gives nothing.
    pub async fn expire(&self, options: ExpiryOptions) -> Result<Receipts, Problem> {
        self.post("/v1/retention/run", &options).await
    }
}
