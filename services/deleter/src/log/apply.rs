//! Bringing restored stores up to date with the erasure log.

use std::{
    collections::{BTreeMap, HashSet},
    str::FromStr,
};

use callmem_domain::{
    ConversationKey, CustomerKey, ErasureId, Fingerprint, Stage, Tenant, UNASSIGNED,
    erasure::{ErasureScope, ErasureStatus, Retained},
};
use callmem_runtime::{Failure, Ports};
use callmem_store::{
    KeyName, Tx,
    erasure::{Erasure, Hold, Kind, Reach, Tombstone},
};
use jiff::Timestamp;
use strum::VariantArray;

use super::{Entry, Log, LogError};

/// What the logs say of one tenant.
#[derive(Default)]
struct Events {
    holds: Vec<Hold>,
    waiting: Vec<Erasure>,
    moved: Vec<ConversationKey>,
    revoked: Vec<String>,
    /// That of the latest log.
    retention: Option<(Timestamp, BTreeMap<String, u32>)>,
    done: BTreeMap<ErasureId, (Erasure, Vec<Page>)>,
}

type Page = (Kind, Vec<Tombstone>);

impl Log {
    /// Places the holds, and begins each erasure that the stores have not had. The deleter's workers finish those.
    /// Safe to repeat.
    pub async fn apply(&self, ports: &Ports, backed_up_at: Timestamp) -> Result<(), LogError> {
        let ours = ports.keys.signer().await.map_err(Failure::from)?.public_key().to_string();
        if self.headings.iter().any(|heading| heading.public_key != ours) {
            return Err(LogError::Foreign);
        }
        let events = self.by_tenant()?;
        if !self.headings.iter().any(|heading| heading.of_all_tenants) {
            let tenants = ports.store.tenants().await.map_err(Failure::from)?;
            if let Some(uncovered) = tenants.iter().find(|tenant| !events.contains_key(tenant.as_str())) {
                return Err(LogError::Uncovered(uncovered.to_string()));
            }
        }
        for (tenant, mut events) in events {
            events.retention.take_if(|(taken_at, _)| *taken_at < backed_up_at);
            events.apply(ports, &parse(tenant, "tenant")?).await?;
        }
        Ok(())
    }

    fn by_tenant(&self) -> Result<BTreeMap<&str, Events>, LogError> {
        let (mut all, mut tenant, mut current) = (BTreeMap::<_, Events>::new(), None, None);
        let mut taken_at = Timestamp::MIN;
        for entry in &self.entries {
            match entry {
                Entry::Log(heading) => {
                    taken_at = heading.taken_at;
                    continue;
                }
                Entry::Signature(_) => continue,
                Entry::Tenant(name) => (tenant, current) = (Some(name.as_str()), None),
                _ => {}
            }
            let events = all.entry(tenant.ok_or(LogError::Malformed("order"))?).or_default();
            match *entry {
                Entry::Hold { ref customer, placed_at, released_at } => events.holds.push(Hold {
                    customer: parse(customer, "customer")?,
                    placed_at: placed_at.as_microsecond(),
                    released_at: released_at.map(|time| time.as_microsecond()),
                }),
                Entry::Moved(ref conversations) => {
                    for conversation in conversations {
                        events.moved.push(parse(conversation, "conversation")?);
                    }
                }
                Entry::Revoked(ref keys) => events.revoked.extend_from_slice(keys),
                Entry::Retention(ref days) => {
                    events.retention = events.retention.take().max(Some((taken_at, days.clone())))
                }
                Entry::Waiting { is_declined, ref id, scope, ref subject, requested_at } => {
                    events.waiting.push(Erasure {
                        id: parse(id, "id")?,
                        status: if is_declined { ErasureStatus::Declined } else { ErasureStatus::Held },
                        requested_at: requested_at.as_microsecond(),
                        ..Erasure::new(scope, subject.as_deref().map(name).transpose()?)
                    })
                }
                Entry::Erasure { ref id, scope, requested_at, erased_at } => {
                    let erasure = Erasure {
                        id: *current.insert(parse(id, "id")?),
                        status: ErasureStatus::Pending,
                        requested_at: requested_at.as_microsecond(),
                        erased_at: Some(erased_at.as_microsecond()),
                        ..Erasure::new(scope, None)
                    };
                    events.done.insert(erasure.id, (erasure, Vec::new()));
                }
                Entry::Covered { ref kind, ref names } => {
                    let page =
                        names.iter().map(|(it, revision)| Ok(Tombstone { name: name(it)?, revision: *revision }));
                    let page = (parse(kind, "kind")?, page.collect::<Result<_, LogError>>()?);
                    current.and_then(|id| events.done.get_mut(&id)).ok_or(LogError::Malformed("order"))?.1.push(page);
                }
                Entry::Log(_) | Entry::Tenant(_) | Entry::Signature(_) => {}
            }
        }
        Ok(all)
    }
}

impl Events {
    async fn apply(self, ports: &Ports, tenant: &Tenant) -> Result<(), Failure> {
        let mut tx = ports.store.write_alone(tenant).await?;
        for hold in self.holds {
            tx.put_hold(hold).await?;
        }
        for key in &self.revoked {
            tx.revoke_api_key(key).await?;
        }
        if let Some((_, days)) = &self.retention {
            for &kind in Retained::VARIANTS {
                tx.set_retention(kind, days.get(&kind.to_string()).copied()).await?;
            }
        }
        for erasure in self.waiting {
            let known = tx.erasure(erasure.id).await?;
            if known.as_ref().is_none_or(|it| matches!(it.status, ErasureStatus::Requested | ErasureStatus::Held)) {
                tx.put_erasure(&Erasure { spoken_in: known.and_then(|it| it.spoken_in), ..erasure }).await?;
            }
        }
        let mut done = Vec::from_iter(self.done.into_values());
        done.sort_by_key(|(erasure, _)| erasure.erased_at);
        for (erasure, pages) in &done {
            // A backup that has had it may hold the same customer's later calls, which stay.
            if tx.erasure(erasure.id).await?.is_some_and(|known| known.id == erasure.id && known.erased_at.is_some()) {
                continue;
            }
            tx.put_erasure(erasure).await?;
            let customers = pages.iter().filter(|(kind, _)| *kind == Kind::Customer).flat_map(|(_, page)| page);
            let customers = HashSet::from_iter(customers.map(|it| CustomerKey(it.name)));
            for &conversation in &self.moved {
                set_aside(ports, &mut tx, conversation, &customers).await?;
            }
            for (kind, page) in pages {
                tx.add_tombstones(erasure.id, *kind, page).await?;
            }
            // The backup may have more of a tenant than was left to erase, such as what expired in between.
            let reach = if erasure.scope == ErasureScope::Tenant { Reach::Tenant } else { Reach::Logged(erasure.id) };
            tx.bury(erasure.id, &reach).await?;
        }
        tx.commit().await?;
        for work_on in done.iter().map(|(erasure, _)| erasure.id.revision().conversation).chain(self.moved) {
            ports.announce(tenant, work_on).await?;
        }
        Ok(())
    }
}

/// Leaves a conversation unassigned if the backup still has it as one of the `erased`'s. The log cannot say
/// whose it became, as it holds no ids.
async fn set_aside(
    ports: &Ports,
    tx: &mut Tx,
    conversation: ConversationKey,
    erased: &HashSet<CustomerKey>,
) -> Result<(), Failure> {
    let Some(row) = tx.conversation(conversation).await?.filter(|row| erased.contains(&row.customer)) else {
        return Ok(());
    };
    let (tenant, key) = (tx.tenant().clone(), ports.conversation_key(tx.tenant(), conversation).await?);
    let mut header = tx.header(&key, row.shown).await?;
    header.customer = format!("{UNASSIGNED}{}", header.id);
    let own = ports.keys.hashes(&tenant).await?.customer(&header.customer);
    tx.add_customer(&ports.keys.get_or_create(&tenant, KeyName::Customer(own)).await?, own, &header.customer).await?;
    tx.assign(&key, row.shown, &header, own).await?;
    if row.status.is_settled() {
        tx.ask_for(row.shown, Stage::Fold).await?;
    }
    Ok(tx.review(conversation).await?)
}

fn parse<T: FromStr>(text: &str, what: &'static str) -> Result<T, LogError> {
    text.parse().map_err(|_| LogError::Malformed(what))
}

fn name(hex: &str) -> Result<[u8; 16], LogError> {
    parse::<Fingerprint>(hex, "name").map(|name| name.0)
}
