use std::collections::HashMap;

use async_trait::async_trait;
use callmem_domain::{Notice, Record, RecordType, Role, Stage, Work};
use callmem_memory::{Dossier, entries, mentions};
use callmem_runtime::{Failure, Handler, Ports, blocking, summaries::counted};
use callmem_store::{TURNS_PER_PAGE, models::Samples};
use callmem_summary::Digest;
use jiff::Timestamp;

/// Files what a revision says of its customer. Its work does not grow with their history.
pub struct Folder {
    pub samples: Samples,
}

#[async_trait]
impl Handler for Folder {
    fn stage(&self) -> Stage {
        Stage::Fold
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let (tenant, revision) = (&work.tenant, work.revision);
        let (key, hashes) =
            (ports.conversation_key(tenant, revision.conversation).await?, ports.keys.hashes(tenant).await?);
        let mut tx = ports.store.read(tenant).await?;
        let (header, turns) = (tx.header(&key, revision).await?, tx.turns(&key, revision).await?);
        let (records, earlier) = (tx.records(&key, revision).await?, tx.entries_of(&key, revision.conversation).await?);
        let (customer, id) = (tx.input(revision).await?.customer, header.id.clone());
        drop(tx);

        let (is_over, is_call) = (!header.live, !header.note);
        let is_callers = |record: &&Record| turns.get(record.span.turn).is_some_and(|turn| turn.role != Role::Agent);
        let asks_for_erasure = records.iter().filter(is_callers).any(|it| it.kind == RecordType::ErasureRequest);
        let said_at = header.started_at.map_or_else(Timestamp::now, |time| time.instant());
        let (pages, hasher) = (turns.len().div_ceil(TURNS_PER_PAGE) as u32, hashes.clone());
        let (entries, mentions, call) = blocking(move || {
            let mut entries = entries(&header, &turns, &records, Timestamp::now(), |text| hasher.term(text));
            // To read a call again is not to learn the same things anew.
            let learnt: HashMap<_, _> = earlier.iter().map(|entry| (entry.id, entry.learnt_at)).collect();
            for entry in &mut entries {
                entry.learnt_at = learnt.get(&entry.id).copied().unwrap_or(entry.learnt_at);
            }
            let mentions = mentions(&records, &entries);
            (entries, mentions, (header, turns, records))
        })
        .await?;

        let refile = |dossier: &mut Dossier| {
            dossier.entries.retain(|entry| entry.conversation != id);
            dossier.entries.extend(entries.iter().cloned());
        };
        let is_news = ports.is_news(tenant, customer, refile).await?;

        let mut tx = ports.store.finish(work).await?;
        if is_news {
            tx.notify_unless_quiet(revision.conversation, Notice::FactChanged(revision)).await?;
        }
        tx.set_reminders(revision.conversation, &entries).await?;
        tx.put_entries(&key, &hashes, revision, &entries).await?;
        tx.put_mentions(&hashes, revision, mentions).await?;
        tx.then(Stage::Index, 0..pages).await?;
        if asks_for_erasure {
            tx.request_erasure(revision.conversation, customer, said_at.as_microsecond()).await?;
        }
        if is_over {
            let was_counted = !tx.marks(revision.conversation).await?.is_empty();
            tx.ask_for_summary(revision).await?;
            // Or the call would drop out of every count until the summarizer came to it again.
            let (header, turns, records) = call;
            if was_counted && let Some(digest) = blocking(move || Digest::of(&header, &turns, &records)).await? {
                tx.put_digest(&key, revision, &digest, counted(&hashes, &digest, false)).await?;
            }
        }
        if is_over && is_call {
            tx.ask_for_trials(revision, self.samples).await?;
        }
        if is_over && entries.iter().any(|entry| entry.can_be_disputed()) {
            tx.ask_for(revision, Stage::Judge).await?;
        }
        Ok(tx.commit().await?)
    }
}
