//! Calls to put in a store, for tests that are not about what is said in them.

use callmem_domain::{CustomerKey, Fingerprint, Header, Record, RecordType, Span, Stage, StagingId, Tier, Work};
use callmem_seal::{DataKey, random};
use callmem_store::{Input, Store, StoreError};

use crate::{revision, tenants};

pub struct Call {
    number: u8,
    pub key: DataKey,
    pub header: Header,
    pub input: Input,
}

impl Call {
    /// Calls of the same number are revisions of one conversation.
    pub fn numbered(number: u8) -> Self {
        let header = Header {
            id: format!("call {number}"),
            customer: format!("customer {number}"),
            identifiers: Default::default(),
            started_at: None,
            metadata: Default::default(),
            source: None,
            note: false,
        };
        let [content, details, recipe] = [(); 3].map(|()| Fingerprint(random()));
        let input =
            Input { customer: CustomerKey([number; 16]), content, details, recipe, staging: StagingId(random()) };
        Self { number, key: DataKey::generate(), header, input }
    }

    /// Stores it as ingest would, and gives its first work: to be extracted.
    pub async fn open(&self, store: &Store) -> Work {
        store.begin_upload(&tenants().0, self.input.staging).await.unwrap();
        self.claim(store).await.unwrap()
    }

    pub(crate) async fn claim(&self, store: &Store) -> Result<Work, StoreError> {
        let (tenant, conversation, stage) = (tenants().0, revision(self.number, 1).conversation, Stage::Extract);
        let mut tx = store.write(&tenant, conversation).await?;
        let revision = tx.open_revision(&self.key, conversation, &self.header, self.input, stage).await?;
        tx.commit().await.map(|()| Work { tenant, revision, stage, part: 0 })
    }
}

/// A commitment with no date, whose null `due` must survive being stored.
pub(crate) fn record() -> Record {
    Record {
        kind: RecordType::Commitment,
        span: Span { turn: 0, start: 0, end: 1 },
        text: "0".into(),
        value: None,
        topic: None,
        due: Some(None),
        score: 0.7,
        tier: Tier::Span,
        unsettled: Vec::new(),
        provisional: true,
        secret: false,
        stance: None,
    }
}
