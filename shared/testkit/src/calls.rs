//! Calls to put in a store, for tests that are not about what is said in them.

use callmem_domain::{
    CallTime, ConversationKey, CustomerKey, Fingerprint, Header, MaskedText, Mode, Owner, Record, RecordType, Revision,
    Role, Span, Stage, StagingId, Stance, Tier, Turn, Work,
};
use callmem_memory::{entries, mentions};
use callmem_seal::{DataKey, HashKey, random};
use callmem_store::{Input, Store, StoreError};
use jiff::{SignedDuration, Timestamp};

use crate::{revision, tenants};

pub struct Call {
    pub conversation: ConversationKey,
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
            live: false,
        };
        let [content, details, recipe] = [(); 3].map(|()| Fingerprint(random()));
        let input =
            Input { customer: CustomerKey([number; 16]), content, details, recipe, staging: StagingId(random()) };
        Self { conversation: revision(number, 1).conversation, key: DataKey::generate(), header, input }
    }

    /// A call of this customer's, made `number` days into 2026.
    pub fn of(customer: u8, number: u8) -> Self {
        let (mut call, day) = (Self::numbered(number), SignedDuration::from_hours(24 * i64::from(number)));
        (call.input.customer, call.header.customer) = (CustomerKey([customer; 16]), format!("customer {customer}"));
        call.header.started_at = Some(CallTime::utc("2026-01-01T00:00:00Z".parse::<Timestamp>().unwrap() + day));
        call
    }

    /// Stores it as if it had been read, and the customer had said each of these in a turn of its own.
    pub async fn say(&self, store: &Store, hashes: &HashKey, said: &[(RecordType, &str)]) -> Revision {
        let (mut turns, mut records) = (Vec::new(), Vec::new());
        for (turn, &(kind, text)) in said.iter().enumerate() {
            let span = Span { turn, start: 0, end: text.chars().count() };
            let stance = Stance { owner: Owner::Customer, mode: Mode::Stated, qualifier: None, contact: Vec::new() };
            turns.push(Turn::new(Role::Customer, text).map_text(MaskedText::derived));
            records.push(Record {
                kind,
                span,
                text: text.into(),
                value: Some(text.into()),
                stance: Some(stance),
                ..record()
            });
        }
        let entries = entries(&self.header, &turns, &records, Timestamp::now(), |text| hashes.term(text));
        let work = self.open(store).await;
        let mut tx = store.finish(&work).await.unwrap();
        tx.put_entries(&self.key, hashes, work.revision, &entries).await.unwrap();
        tx.put_mentions(hashes, work.revision, mentions(&records, &entries)).await.unwrap();
        tx.commit().await.unwrap();
        work.revision
    }

    /// Stores it as ingest would, and gives its first work: to be extracted.
    pub async fn open(&self, store: &Store) -> Work {
        store.begin_upload(&tenants().0, self.input.staging).await.unwrap();
        self.claim(store).await.unwrap()
    }

    pub(crate) async fn claim(&self, store: &Store) -> Result<Work, StoreError> {
        let (tenant, conversation, stage) = (tenants().0, self.conversation, Stage::Extract);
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
        fields: Default::default(),
        score: 0.7,
        tier: Tier::Span,
        pack: None,
        unsettled: Vec::new(),
        provisional: true,
        secret: false,
        stance: None,
    }
}
