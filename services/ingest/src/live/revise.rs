//! From the turns that a live call has gathered to a revision of it.

use std::time::Duration;

use async_trait::async_trait;
use callmem_domain::{ConversationKey, Details, Header, Stage, Tenant, Work};
use callmem_http::{Code, ImportOptions, Problem};
use callmem_runtime::{Failure, Handler, Item, Ports, Staging};
use callmem_store::{Input, KeyName, LiveCall, StoreError, Tx};

use crate::{
    Ingest,
    admit::{Call, Kind},
    bars::{Likeness, refuse_if_erased},
};

/// Each revision reads the whole call. Resting a second for each so many bytes keeps the work in step with its length.
const BYTES_A_SECOND: usize = 8 << 10;

/// A live call as it was at one moment, with its turns staged.
struct Snapshot {
    call: LiveCall,
    digest: blake3::Hash,
    staging: Staging,
}

/// Opens a revision of a call that goes on.
pub struct Advancer(pub Ingest);

#[async_trait]
impl Handler for Advancer {
    fn stage(&self) -> Stage {
        Stage::Advance
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let (Self(ingest), tenant) = (self, &work.tenant);
        let snapshot = ingest.snapshot(tenant, work.revision.conversation).await?.ok_or(Failure::Stale)?;
        let mut tx = ingest.or_discard(tenant, &snapshot.staging, ports.store.finish(work).await).await?;
        let (header, input) = ingest.latest_revision(&mut tx, tenant, snapshot.call).await?;
        ingest.open_next(&mut tx, tenant, &snapshot, &header, input).await?;
        tx.mark_read(snapshot.call, Duration::from_secs((snapshot.call.bytes / BYTES_A_SECOND) as u64)).await?;
        Ok(tx.commit().await?)
    }
}

impl Ingest {
    /// Opens the call's last revision, just as if it had been sent whole, unless it was appended to since `idle_since`.
    /// Says whether it did.
    pub async fn close(
        &self,
        tenant: &Tenant,
        conversation: ConversationKey,
        idle_since: i64,
    ) -> Result<bool, Problem> {
        while let Some(snapshot) = self.snapshot(tenant, conversation).await? {
            let mut tx = self.ports.store.write(tenant, conversation).await?;
            let now = tx.live_call(conversation).await?;
            let is_active = now.is_some_and(|call| call.appended_at >= idle_since);
            if now == Some(snapshot.call) && !is_active {
                return self.close_as(tx, tenant, snapshot).await.map(|()| true);
            }
            drop(tx);
            self.discard(tenant, snapshot.staging.id()).await;
            if is_active {
                break;
            }
        }
        Ok(false)
    }

    async fn close_as(&self, mut tx: Tx, tenant: &Tenant, snapshot: Snapshot) -> Result<(), Problem> {
        let (hashes, conversation) = (self.ports.keys.hashes(tenant).await?, snapshot.call.conversation);
        let (header, input) = self.latest_revision(&mut tx, tenant, snapshot.call).await?;
        let whole = Call {
            details: Details::default(),
            digest: snapshot.digest,
            first: Stage::Extract,
            kind: Kind::Whole,
            contact: None,
        };
        let likeness = Likeness::of(&hashes, &whole, header.started_at);
        let mut verdict = Ok(());
        if snapshot.call.turns > 0 {
            verdict = refuse_if_erased(&mut tx, &likeness.arriving(conversation, input.customer, &[])).await;
            match &verdict {
                Ok(()) => likeness.keep(&mut tx, conversation).await?,
                // Only now can it be told that these words were erased. The call closes without them.
                Err(problem) if problem.code == Code::Erased => snapshot.staging.put_bytes(Item::Turns, b"[]").await?,
                Err(_) => return verdict,
            }
        }
        let input = Input { content: hashes.fingerprint(snapshot.digest.as_bytes()), ..input };
        self.open_next(&mut tx, tenant, &snapshot, &Header { live: false, ..header }, input).await?;
        tx.end_live(snapshot.call).await?;
        tx.commit().await?;
        // A backup may have seen the call open. Its key is then left to the sweeper.
        if self.ports.store.is_input_kept().await.is_ok_and(|is_kept| !is_kept) {
            self.discard(tenant, snapshot.call.staging).await;
        }
        self.announce(tenant, conversation).await;
        verdict
    }

    /// Unless the call is closed or gone.
    async fn snapshot(&self, tenant: &Tenant, conversation: ConversationKey) -> Result<Option<Snapshot>, Failure> {
        let mut tx = self.ports.store.read(tenant).await?;
        let Some(call) = tx.live_call(conversation).await? else { return Ok(None) };
        let turns = match self.ports.keys.get(tenant, KeyName::Staging(call.staging)).await {
            Err(StoreError::Missing(_)) => return Ok(None),
            key => tx.live_turns(&key?, call).await?,
        };
        drop(tx);
        let staging = self.stage_turns(tenant, &turns).await?;
        self.or_discard(tenant, &staging, staging.put(Item::Settings, &self.recipe.extraction).await).await?;
        Ok(Some(Snapshot { call, digest: blake3::hash(&turns), staging }))
    }

    async fn latest_revision(&self, tx: &mut Tx, tenant: &Tenant, call: LiveCall) -> Result<(Header, Input), Failure> {
        let latest = tx.conversation(call.conversation).await?.ok_or(Failure::Stale)?.latest;
        let key = self.ports.conversation_key(tenant, call.conversation).await?;
        Ok((tx.header(&key, latest).await?, tx.input(latest).await?))
    }

    async fn open_next(
        &self,
        tx: &mut Tx,
        tenant: &Tenant,
        Snapshot { call, staging, .. }: &Snapshot,
        header: &Header,
        input: Input,
    ) -> Result<(), Failure> {
        let key = self.ports.conversation_key(tenant, call.conversation).await?;
        let recipe = self.recipe_for(&self.ports.keys.hashes(tenant).await?, &ImportOptions::default())?;
        let input = Input { recipe, staging: staging.id(), ..input };
        let revision = tx.open_revision(&key, call.conversation, header, input, Stage::Extract).await?;
        Ok(tx.carry_identifiers(revision).await?)
    }
}
