//! From ranked entries to hits. The store has the last word: what it does not show, or no longer holds, is passed over.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use callmem_domain::{Citation, ConversationKey, CustomerKey, Header, MaskedTurn, Revision, Span, slice_chars};
use callmem_http::{
    Problem,
    search::{DocumentHit, FactHit, Hit, Place, SummaryHit, TurnHit},
};
use callmem_index::{Candidate, EntryId, Kind};
use callmem_memory::Fact;
use callmem_recall::{Ranked, Tag, fact_line, ordinal_of, shown_score, turn_of};
use callmem_seal::DataKey;
use callmem_store::{TURNS_PER_PAGE, Tx};
use callmem_summary::CallSummary;
use futures::future::try_join_all;

use super::{Scope, retrieve::Asked};

const MOST_TRIES: usize = 3;

/// A hit that is still being ranked.
#[derive(Clone)]
pub struct Cited {
    pub hit: Hit,
    pub score: f32,
    /// None for the summary of a period, which is not indexed.
    pub id: Option<EntryId>,
    /// For a turn, the one before it on its page. An answer means little without its question.
    pub before: Option<MaskedTurn>,
}

impl Cited {
    pub fn into_hit(mut self) -> Hit {
        *self.hit.score_mut() = shown_score(self.score);
        self.hit
    }

    /// Goes to the end of a list, unless it repeats what is there.
    pub fn join(self, list: &mut Vec<Self>) {
        if !list.iter().any(|earlier| self.repeats(earlier)) {
            list.push(self);
        }
    }

    /// Whether it is the same entry or the same fact, or another kind of hit on the same turn.
    pub fn repeats(&self, other: &Self) -> bool {
        if let (Hit::Fact(this), Hit::Fact(other)) = (&self.hit, &other.hit) {
            return this.customer == other.customer && this.fact.id == other.fact.id;
        }
        let (Some(this), Some(other)) = (self.id, other.id) else { return false };
        this == other || this.kind != other.kind && turn_of(this).is_some() && turn_of(this) == turn_of(other)
    }
}

/// Opens only what it cites, and nothing twice.
pub struct Citer<'a> {
    scope: &'a Scope<'a>,
    keys: BTreeMap<ConversationKey, DataKey>,
    /// Of the revisions that this search may show.
    headers: HashMap<Revision, Header>,
    pages: HashMap<(Revision, u32), Vec<MaskedTurn>>,
    facts: HashMap<CustomerKey, Vec<Fact>>,
}

impl<'a> Citer<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self { scope, keys: BTreeMap::new(), headers: HashMap::new(), pages: HashMap::new(), facts: HashMap::new() }
    }

    /// The best `count` hits, and where they are from. If a document is replaced meanwhile, it starts again.
    pub async fn find(&mut self, asked: &Asked, count: usize) -> Result<(Place, Vec<Cited>), Problem> {
        let (mut changes, mut tries) = (self.scope.document_changes().await?, 1);
        loop {
            let (place, ranked) = self.scope.retrieve(asked, changes.is_some()).await?;
            let best = self.best(ranked, count).await?;
            let now = if changes.is_some() { self.scope.document_changes().await? } else { None };
            if now == changes || tries == MOST_TRIES {
                return Ok((place, best));
            }
            (changes, tries) = (now, tries + 1);
        }
    }

    /// The first `count` that can be cited and do not repeat each other.
    pub async fn best(
        &mut self,
        ranked: impl IntoIterator<Item = Ranked>,
        count: usize,
    ) -> Result<Vec<Cited>, Problem> {
        let (mut ranked, mut best) = (ranked.into_iter(), Vec::<Cited>::new());
        loop {
            let batch = Vec::from_iter(ranked.by_ref().take(count - best.len()));
            if batch.is_empty() {
                return Ok(best);
            }
            self.cite(batch).await?.into_iter().for_each(|cited| cited.join(&mut best));
        }
    }

    /// The key of a call that has been cited.
    pub fn key(&self, revision: Revision) -> Option<&DataKey> {
        self.keys.get(&revision.conversation)
    }

    async fn cite(&mut self, batch: Vec<Ranked>) -> Result<Vec<Cited>, Problem> {
        let Scope { api, tenant, .. } = self.scope;
        let of_kind = |kind| batch.iter().map(|it| &it.candidate).filter(move |it| it.id.kind == kind);
        self.read_facts(of_kind(Kind::Fact).filter_map(|it| it.customer).collect()).await?;
        let mut tx = api.ports.store.read(tenant).await?;
        let sections = Vec::from_iter(of_kind(Kind::Document).map(|it| (it.id.revision, it.id.number)));
        let mut sections = tx.cite_sections(&api.ports.keys, &sections).await?;
        let ids = batch.iter().map(|it| it.candidate.id);
        self.open_calls(&mut tx, ids.filter(|id| id.kind != Kind::Document)).await?;
        let mut pages = BTreeSet::from_iter(of_kind(Kind::Turn).map(|it| page_of(it.id)));
        pages.retain(|page| self.headers.contains_key(&page.0) && !self.pages.contains_key(page));
        self.pages.extend(tx.turn_pages(&self.keys, &Vec::from_iter(pages)).await?);

        let mut cited = Vec::new();
        for Ranked { candidate, score } in batch {
            let id = candidate.id;
            let hit = match id.kind {
                Kind::Turn => self.turn_hit(&candidate),
                Kind::Fact => self.fact_hit(&candidate),
                Kind::Summary => self.summary_hit(&mut tx, id).await?,
                Kind::Document => sections.remove(&(id.revision, id.number)).map(|(document, section)| {
                    Hit::Document(DocumentHit {
                        document,
                        section: id.number,
                        headings: section.headings,
                        start: section.chars.start,
                        end: section.chars.end,
                        text: section.text.as_str().into(),
                        score,
                    })
                }),
            };
            let before = id.neighbours().find(|it| it.number < id.number).and_then(|it| self.turn(it));
            cited.extend(hit.map(|hit| Cited { hit, score, id: Some(id), before: before.cloned() }));
        }
        Ok(cited)
    }

    async fn open_calls(&mut self, tx: &mut Tx, ids: impl Iterator<Item = EntryId>) -> Result<(), Problem> {
        let Scope { api, tenant, hashes, family, window, .. } = self.scope;
        let unopened = ids.map(|id| id.revision.conversation).filter(|it| !self.keys.contains_key(it));
        let mut keys = api.ports.keys.of_conversations(tenant, &Vec::from_iter(unopened)).await?;
        // The index trails the store when a call is assigned to another customer.
        let is_theirs = |header: &Header| family.is_empty() || family.contains(&hashes.customer(&header.customer));
        let shown = tx.shown_headers(&keys).await?.into_iter();
        self.headers.extend(shown.filter(|(_, header)| is_theirs(header) && window.admits(header.started_at)));
        self.keys.append(&mut keys);
        Ok(())
    }

    async fn read_facts(&mut self, mut customers: BTreeSet<CustomerKey>) -> Result<(), Problem> {
        let Scope { api, tenant, family, .. } = self.scope;
        customers.retain(|customer| !self.facts.contains_key(customer));
        // In one customer's search they are all one family.
        let families = if family.is_empty() { customers.len() } else { 1 };
        let read = |customer| async move {
            let family = if family.is_empty() { api.ports.family(tenant, customer).await? } else { family.clone() };
            Ok::<_, Problem>((api.ports.facts(tenant, &family).await?, family))
        };
        for (facts, family) in try_join_all(customers.into_iter().take(families).map(read)).await? {
            self.facts.extend(family.into_iter().map(|member| (member, facts.clone())));
        }
        Ok(())
    }

    fn turn(&self, id: EntryId) -> Option<&MaskedTurn> {
        self.pages.get(&page_of(id))?.get(id.number % TURNS_PER_PAGE)
    }

    fn turn_hit(&self, Candidate { id, entry, .. }: &Candidate) -> Option<Hit> {
        let (header, turn) = (self.headers.get(&id.revision)?, self.turn(*id)?);
        Some(Hit::Turn(TurnHit {
            conversation: header.id.clone(),
            customer: header.customer.clone(),
            started_at: header.started_at,
            turn: id.number,
            role: turn.role,
            speaker: turn.speaker.clone(),
            start: entry.chars.start,
            end: entry.chars.end,
            text: slice_chars(turn.text.as_str(), entry.chars.clone())?.into(),
            score: 0.0,
            start_s: turn.start_s,
            end_s: turn.end_s,
        }))
    }

    fn fact_hit(&self, Candidate { id, customer, entry, .. }: &Candidate) -> Option<Hit> {
        let header = self.headers.get(&id.revision)?;
        let span = Span { turn: turn_of(*id)?.number, start: entry.chars.start, end: entry.chars.end };
        let is_said_here =
            |fact: &&Fact| fact.evidence.iter().any(|it| it.conversation == header.id && it.span == span);
        let is_tagged = |label| entry.tags.contains(&Tag::Qualifier(label).term(&self.scope.hashes));
        let said_here = self.facts.get(customer.as_ref()?)?.iter().filter(is_said_here);
        let fact = said_here.max_by_key(|fact| fact.qualifier.is_some_and(is_tagged))?;
        Some(Hit::Fact(FactHit {
            conversation: header.id.clone(),
            customer: header.customer.clone(),
            started_at: header.started_at,
            span,
            text: fact_line(fact.key, fact.qualifier, &fact.value, fact.said.as_deref()),
            score: 0.0,
            fact: fact.clone(),
        }))
    }

    async fn summary_hit(&self, tx: &mut Tx, id: EntryId) -> Result<Option<Hit>, Problem> {
        let Some((key, header)) = self.key(id.revision).zip(self.headers.get(&id.revision)) else { return Ok(None) };
        let summary: Option<CallSummary> = tx.call_summary(key, id.revision).await?;
        Ok(summary.and_then(|summary| summary.sentences().into_iter().nth(ordinal_of(id))).map(|sentence| {
            let cite = |span| Citation { conversation: header.id.clone(), span };
            Hit::Summary(SummaryHit {
                conversation: header.id.clone(),
                customer: header.customer.clone(),
                started_at: header.started_at,
                period: None,
                text: sentence.text,
                score: 0.0,
                citations: sentence.citations.into_iter().map(cite).collect(),
            })
        }))
    }
}

pub fn page_of(turn: EntryId) -> (Revision, u32) {
    (turn.revision, (turn.number / TURNS_PER_PAGE) as u32)
}
