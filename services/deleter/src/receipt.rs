//! Making receipts, and checking them.

use std::collections::BTreeMap;

use callmem_domain::{ErasureId, Tenant, erasure::ErasureStatus};
use callmem_http::erasure::{Receipt, StoreReport};
use callmem_runtime::Failure;
use callmem_seal::{PublicKey, Signer};
use callmem_store::{
    Tx,
    erasure::{Erasure, Kind, Line},
};
use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::{Deleter, sweep::Store, time};

const FORMAT: u32 = 1;
const CAVEATS: [&str; 3] = [
    "Vectors and hashed terms cannot be sealed. They were deleted, and may linger in a database's free pages.",
    "A destroyed key may linger, wrapped, in a write-ahead log or a backup until its master key is retired.",
    "Original recordings and files, exports, an LLM provider's logs and models already trained are not covered.",
];

/// The figures of a receipt.
#[derive(Default)]
pub struct Findings {
    pub customers: u64,
    pub conversations: u64,
    stores: BTreeMap<String, (u64, Option<u64>)>,
}

impl Findings {
    /// A name has been read back only once every store that reports under it has.
    pub fn add(&mut self, store: &str, removed: u64, remaining: Option<u64>) {
        let line = self.stores.entry(store.into()).or_insert((0, Some(0)));
        *line = (line.0 + removed, line.1.zip(remaining).map(|(some, more)| some + more));
    }
}

impl Deleter {
    /// As things stand, or as it was signed on completion.
    pub(crate) async fn receipt(&self, tenant: &Tenant, id: ErasureId) -> Result<Option<Receipt>, Failure> {
        let mut tx = self.ports.store.read(tenant).await?;
        let Some(erasure) = tx.erasure(id).await? else { return Ok(None) };
        match &erasure.receipt {
            Some(signed) => serde_json::from_str(signed).map(Some).map_err(Failure::permanent),
            None => self.receipt_of(&mut tx, &erasure).await.map(Some),
        }
    }

    pub(crate) async fn receipt_of(&self, tx: &mut Tx, erasure: &Erasure) -> Result<Receipt, Failure> {
        let mut findings = Findings {
            customers: tx.tombstone_count(erasure.id, Kind::Customer).await?,
            conversations: tx.tombstone_count(erasure.id, Kind::Conversation).await?,
            ..Findings::default()
        };
        for Line { store, found, remaining } in tx.erasure_lines(erasure.id).await? {
            findings.add(&store, remaining.map_or(0, |remaining| found.saturating_sub(remaining)), remaining);
        }
        for stage in tx.unanswered(erasure.id).await?.into_iter().flatten() {
            for (store, _) in Store::of(stage).nothing().iter() {
                // It keeps what a read-back has found, and otherwise must not look empty.
                if findings.stores.get(store).is_none_or(|&(_, remaining)| remaining == Some(0)) {
                    findings.add(store, 0, None);
                }
            }
        }
        self.sign(tx.tenant(), erasure, findings).await
    }

    pub(crate) async fn sign(&self, tenant: &Tenant, erasure: &Erasure, found: Findings) -> Result<Receipt, Failure> {
        let is_complete = erasure.status == ErasureStatus::Complete;
        let report = |(store, (removed, remaining))| StoreReport { store, removed, remaining };
        let unsigned = Receipt {
            format: FORMAT,
            id: erasure.id.to_string(),
            tenant: tenant.to_string(),
            scope: erasure.scope,
            status: erasure.status,
            requested_at: time(erasure.requested_at),
            due_at: self.due_at(erasure),
            erased_at: erasure.erased_at.map(time),
            completed_at: is_complete.then(|| time(Timestamp::now().as_microsecond())),
            customers: found.customers,
            conversations: found.conversations,
            stores: found.stores.into_iter().map(report).collect(),
            caveats: CAVEATS.into_iter().filter(|_| is_complete).map(String::from).collect(),
            public_key: String::new(),
            signature: String::new(),
        };
        signed(unsigned, &self.ports.keys.signer().await?).map_err(Failure::permanent)
    }
}

fn signed(mut receipt: Receipt, signer: &Signer) -> serde_json::Result<Receipt> {
    receipt.public_key = signer.public_key().to_string();
    receipt.signature = signer.sign(&canonical(serde_json::from_value(serde_json::to_value(&receipt)?)?)?);
    Ok(receipt)
}

fn canonical(mut fields: Map<String, Value>) -> serde_json::Result<Vec<u8>> {
    fields.remove("signature");
    serde_json_canonicalizer::to_vec(&fields)
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReceiptError {
    #[error("it is not a receipt: {0}")]
    Malformed(String),
    #[error("it is of format {0}, and this callmem knows only {FORMAT}; upgrade callmem")]
    Newer(u64),
    #[error("its signature does not fit: it was changed after it was signed")]
    Changed,
}

/// The receipt, if it is as the key that it names signed it. Whether that key is the right one is the caller's to say.
pub fn verify(json: &str) -> Result<(Receipt, PublicKey), ReceiptError> {
    let malformed = |cause: serde_json::Error| ReceiptError::Malformed(cause.to_string());
    // The signature is checked on every field, known or not. Reading the known ones refuses any that stands twice.
    let fields: Map<String, Value> = serde_json::from_str(json).map_err(malformed)?;
    if let Some(format) = fields.get("format").and_then(Value::as_u64).filter(|&it| it > FORMAT.into()) {
        return Err(ReceiptError::Newer(format));
    }
    let receipt: Receipt = serde_json::from_str(json).map_err(malformed)?;
    let key: PublicKey = receipt.public_key.parse().map_err(|_| ReceiptError::Changed)?;
    let is_intact = key.has_signed(&canonical(fields).map_err(malformed)?, &receipt.signature);
    is_intact.then_some((receipt, key)).ok_or(ReceiptError::Changed)
}

#[cfg(test)]
mod tests {
    use callmem_seal::DataKey;
    use serde_json::json;

    use super::*;

    fn receipt() -> Value {
        let at = "2026-03-05T10:00:00Z";
        let unsigned = json!({
            "format": 1, "id": "00", "tenant": "acme", "scope": "customer", "status": "complete", "requested_at": at,
            "due_at": null, "erased_at": at, "completed_at": at, "customers": 1, "conversations": 2,
            "stores": [{"store": "index", "removed": 31, "remaining": 0}, {"store": "keys", "removed": 3, "remaining": 0}],
            "caveats": CAVEATS, "public_key": "", "signature": "",
        });
        json!(signed(serde_json::from_value(unsigned).unwrap(), &DataKey::generate().into()).unwrap())
    }

    /// Every way to change, drop or add one value.
    fn changes(value: &Value) -> Vec<Value> {
        let changed = |key: &dyn Fn(&mut Value) -> &mut Value, inner: &Value| {
            let with = |new| {
                let mut copy = value.clone();
                *key(&mut copy) = new;
                copy
            };
            Vec::from_iter(changes(inner).into_iter().map(with))
        };
        match value {
            Value::Object(fields) => {
                let without = |name: &String| Value::from_iter(fields.clone().into_iter().filter(|(it, _)| it != name));
                let added = Value::from_iter(fields.clone().into_iter().chain([("extra".into(), json!(1))]));
                let inner = fields.iter().flat_map(|(name, inner)| changed(&|it| &mut it[name], inner));
                inner.chain(fields.keys().map(without)).chain([added]).collect()
            }
            Value::Array(items) => {
                let inner = items.iter().enumerate().flat_map(|(at, inner)| changed(&|it| &mut it[at], inner));
                inner.chain([json!(items[1..]), Value::from_iter(items.iter().rev().cloned())]).collect()
            }
            Value::String(text) => vec![json!(format!("{text} ")), json!(format!("{text}0")), Value::Null],
            Value::Number(number) => vec![json!(number.as_u64().unwrap() + 1), json!(number.to_string())],
            _ => vec![json!("2026-03-05T10:00:00Z")],
        }
    }

    #[test]
    fn any_changed_value_fails() {
        let receipt = receipt();
        let changes = changes(&receipt);
        assert!(changes.len() > 70);
        changes.iter().for_each(|changed| assert!(verify(&changed.to_string()).is_err(), "{changed}"));
        let twice = receipt.to_string().replacen('{', r#"{"status":"held","#, 1);
        assert!(matches!(verify(&twice), Err(ReceiptError::Malformed(_))));
    }

    #[test]
    fn reformatting_changes_nothing() {
        let receipt = receipt();
        let backwards = receipt.as_object().unwrap().iter().rev().map(|(name, value)| format!("\"{name}\" :\t{value}"));
        let backwards = format!("{{{}}}", Vec::from_iter(backwards).join(",\r\n"));
        for json in [format!("{receipt:#}\n"), backwards, receipt.to_string().replace("acme", "\\u0061cme")] {
            assert_eq!(json!(verify(&json).unwrap().0), receipt);
        }
    }
}
