//! From a phone number, an e-mail address or a name to every place that has it.
//!
//! Where `find` gives the customers who fit best today, this errs wide: values that are no longer true count, and so
//! does any one of those given.

use std::collections::BTreeMap;

use axum::{Extension, Json, extract::State};
use callmem_domain::{Citation, ConversationKey, CustomerKey, Tenant, UNASSIGNED};
use callmem_http::{
    Access, Caller, Payload, Problem,
    erasure::Quote,
    memory::Find,
    subjects::{Lead, LeadKind, Leads},
};
use callmem_memory::{Key, Mention};
use callmem_runtime::Ports;
use callmem_seal::HashKey;
use callmem_store::Tx;

use crate::{Api, memory::ever_having};

/// For each thing asked.
const MAX_CONVERSATIONS: usize = 500;
const QUOTES_A_LEAD: usize = 3;

pub async fn locate(
    State(api): State<Api>,
    Extension(tenant): Caller,
    access: Access,
    Payload(find): Payload<Find>,
) -> Result<Json<Leads>, Problem> {
    let (wanted, hashes) = (api.wanted(find)?, api.ports.keys.hashes(&tenant).await?);
    let mut search = Search { ports: &api.ports, tenant: &tenant, hashes, leads: BTreeMap::new(), more: false };
    let mut owners = Vec::new();
    for (key, value) in &wanted {
        owners.extend(search.owners(*key, value).await?);
    }
    for (key, value) in &wanted {
        search.mentions(*key, value, &owners).await?;
    }
    search.leads.keys().for_each(|&(customer, conversation)| access.about(Some(customer), conversation));
    let mut leads = Vec::from_iter(search.leads.into_values());
    leads.sort_by_key(|it| (it.kind, usize::MAX - it.matched.len(), it.customer.clone(), it.conversation.clone()));
    Ok(Json(Leads { leads, more: search.more }))
}

struct Search<'a> {
    ports: &'a Ports,
    tenant: &'a Tenant,
    hashes: HashKey,
    leads: BTreeMap<(CustomerKey, Option<ConversationKey>), Lead>,
    more: bool,
}

impl Search<'_> {
    /// Adds those who gave the value as theirs, or whose calls came with it. Gives all their ids.
    async fn owners(&mut self, key: Key, value: &str) -> Result<Vec<CustomerKey>, Problem> {
        let mut tx = self.ports.store.read(self.tenant).await?;
        let (found, more) = ever_having(&mut tx, &self.hashes, key, value).await?;
        self.more |= more;
        let (mention, mut owners) = (Mention::to_find(key, value), Vec::new());
        for customer in found {
            let family = tx.family(customer).await?.members;
            let Some(id) = self.ports.id_if_known(&mut tx, family[0]).await? else { continue };
            let mut evidence = Vec::new();
            if let Some(mention) = &mention {
                for conversation in tx.mentioning_among(&self.hashes, mention, customer, QUOTES_A_LEAD).await? {
                    evidence.extend(self.quotes(&mut tx, conversation, mention).await?.into_iter().flat_map(|it| it.1));
                }
            }
            let conversation = id.strip_prefix(UNASSIGNED).filter(|_| family.len() == 1).map(String::from);
            let kind = if conversation.is_some() { LeadKind::Unassigned } else { LeadKind::Customer };
            self.add(
                (family[0], None),
                Lead { kind, customer: id, conversation, matched: vec![key.to_string()], evidence },
            );
            owners.extend(family);
        }
        Ok(owners)
    }

    /// Adds the calls of anybody but `owners` in which the value was said.
    async fn mentions(&mut self, key: Key, value: &str, owners: &[CustomerKey]) -> Result<(), Problem> {
        let Some(mention) = Mention::to_find(key, value).map(Mention::anybodys) else { return Ok(()) };
        let mut tx = self.ports.store.read(self.tenant).await?;
        let found = tx.conversations_mentioning(&self.hashes, &mention, owners, MAX_CONVERSATIONS + 1).await?;
        self.more |= found.len() > MAX_CONVERSATIONS;
        for conversation in found.into_iter().take(MAX_CONVERSATIONS) {
            let Some((customer, evidence)) = self.quotes(&mut tx, conversation, &mention).await? else { continue };
            let (at, matched) = ((self.hashes.customer(&customer), Some(conversation)), vec![key.to_string()]);
            let conversation = evidence.first().map(|quote| quote.citation.conversation.clone());
            self.add(at, Lead { kind: LeadKind::Mention, customer, conversation, matched, evidence });
        }
        Ok(())
    }

    /// The conversation's customer, and the words in it that give the mention, if any do.
    async fn quotes(
        &self,
        tx: &mut Tx,
        conversation: ConversationKey,
        mention: &Mention,
    ) -> Result<Option<(String, Vec<Quote>)>, Problem> {
        let keys = self.ports.keys.of_conversations(self.tenant, &[conversation]).await?;
        let Some((revision, header)) = tx.shown_headers(&keys).await?.pop() else { return Ok(None) };
        let (records, said) = (tx.records(&keys[&conversation], revision).await?, mention.clone().anybodys());
        let quote = |record: callmem_domain::Record| Quote {
            text: record.text,
            citation: Citation { conversation: header.id.clone(), span: record.span },
        };
        let quotes = Vec::from_iter(records.into_iter().filter(|it| Mention::said_in(it).contains(&said)).map(quote));
        Ok((!quotes.is_empty()).then_some((header.customer, quotes)))
    }

    fn add(&mut self, at: (CustomerKey, Option<ConversationKey>), mut lead: Lead) {
        lead.evidence.truncate(QUOTES_A_LEAD);
        let Some(known) = self.leads.get_mut(&at) else { return drop(self.leads.insert(at, lead)) };
        if !known.matched.contains(&lead.matched[0]) {
            known.matched.append(&mut lead.matched);
            known.evidence.append(&mut lead.evidence);
        }
    }
}
