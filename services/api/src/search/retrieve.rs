//! From a request to the index's candidates, ranked.

use std::collections::HashSet;

use callmem_domain::{CustomerKey, Tenant};
use callmem_http::{
    Code, Problem,
    memory::unknown_customer,
    search::{HitKind, Place, Search},
};
use callmem_index::{Found, Kind, Query, Term, Vector};
use callmem_recall::{MAX_METADATA_PAIRS, Question, Ranked, Tag, Window, merge, metadata_pairs, rank, route};
use callmem_seal::HashKey;
use jiff::Zoned;

use super::MAX_HITS;
use crate::Api;

const DEFAULT_HITS: usize = 10;
const MAX_QUERY_CHARS: usize = 10_000;
/// By meaning and by words, each. Scores are standardised over these, so a few would rank badly.
const MIN_CANDIDATES: usize = 100;
/// Of the days that a question names, which may all lie beyond the others.
const DATED_CANDIDATES: usize = 30;

/// What one request may find.
pub struct Scope<'a> {
    pub api: &'a Api,
    pub tenant: &'a Tenant,
    pub hashes: HashKey,
    pub k: usize,
    pub customer: Option<String>,
    /// Empty for the whole tenant.
    pub family: Vec<CustomerKey>,
    /// The kinds wanted of calls.
    pub kinds: Vec<Kind>,
    wants_documents: bool,
    pub window: Window,
    pub tags: Vec<Vec<Term>>,
}

/// A query, read.
pub struct Asked {
    pub question: Question,
    pub vector: Vector,
}

impl<'a> Scope<'a> {
    pub async fn new(api: &'a Api, tenant: &'a Tenant, search: &Search) -> Result<Self, Problem> {
        let k = search.k.unwrap_or(DEFAULT_HITS);
        require((1..=MAX_HITS).contains(&k), &format!("k is from 1 to {MAX_HITS}"))?;
        let window = Window { since: search.since, until: search.until };
        require(!window.is_backwards(), "since is later than until")?;
        let hashes = api.ports.keys.hashes(tenant).await?;
        let tags = tag_groups(search, &hashes)?;

        let wants = |kind| search.kinds.is_empty() || search.kinds.contains(&kind);
        let of_calls = [(HitKind::Turn, Kind::Turn), (HitKind::Fact, Kind::Fact), (HitKind::Summary, Kind::Summary)];
        let of_calls = of_calls.into_iter().filter(|&(kind, _)| wants(kind) && search.place != Place::Knowledge);
        let kinds = Vec::from_iter(of_calls.map(|(_, kind)| kind));
        let wants_documents = wants(HitKind::Document) && search.place != Place::Calls;
        require(wants_documents || !kinds.is_empty(), &format!("no hit of those kinds is in {}", search.place))?;
        let wants_documents = wants_documents && tags.is_empty() && window.is_open();
        require(wants_documents || !kinds.is_empty(), "a document has no time, role, topic, type or metadata")?;

        let family = match &search.customer {
            Some(id) => api.ports.family_of(tenant, id).await?.ok_or_else(unknown_customer)?,
            None => Vec::new(),
        };
        Ok(Self {
            api,
            tenant,
            hashes,
            k,
            customer: search.customer.clone(),
            family,
            kinds,
            wants_documents,
            window,
            tags,
        })
    }

    pub async fn read(&self, query: &str) -> Result<Asked, Problem> {
        if query.chars().count() > MAX_QUERY_CHARS {
            return Err(Code::TooLarge.because(format!("a query can be at most {MAX_QUERY_CHARS} characters")));
        }
        let question = Question::read(query, &self.hashes, &self.api.rules, Zoned::now().date());
        require(!question.terms.is_empty(), "the query has no words")?;
        let query = query.to_owned();
        let vector = self.api.embedder.run(move |embedder| embedder.embed(&[&query])).await?.concat();
        Ok(Asked { question, vector: Vector::quantise(&vector) })
    }

    /// How often the documents have changed, if there are any and they are wanted.
    pub async fn document_changes(&self) -> Result<Option<i64>, Problem> {
        if !self.wants_documents {
            return Ok(None);
        }
        let mut tx = self.api.ports.store.read(self.tenant).await?;
        Ok(if tx.has_documents().await? { Some(tx.document_changes().await?) } else { None })
    }

    /// The candidates of the place that the router chooses, best first.
    pub async fn retrieve(&self, asked: &Asked, with_documents: bool) -> Result<(Place, Vec<Ranked>), Problem> {
        let in_documents = async {
            let query = Query { customers: Vec::new(), ..self.query(asked, &[Kind::Document]) };
            if with_documents { self.search(&query).await } else { Ok(Found::default()) }
        };
        let (calls, documents) = tokio::try_join!(self.in_calls(asked, &self.kinds), in_documents)?;
        let place = if self.kinds.is_empty() { Place::Knowledge } else { route(&asked.question, &calls, &documents) };
        let found = match place {
            Place::Calls => calls,
            Place::Knowledge => documents,
            Place::All => merge(calls, documents),
        };
        Ok((place, rank(&asked.question, found)))
    }

    pub async fn in_calls(&self, asked: &Asked, kinds: &[Kind]) -> Result<Found, Problem> {
        if kinds.is_empty() {
            return Ok(Found::default());
        }
        let query = self.query(asked, kinds);
        let mut found = self.search(&query).await?;
        // A fact has an entry wherever it was said, and all of them make one hit or, once it is superseded, none.
        let facts = found.candidates.iter().filter(|it| it.id.kind == Kind::Fact).count();
        let others = Vec::from_iter(kinds.iter().copied().filter(|&kind| kind != Kind::Fact));
        if facts > MIN_CANDIDATES / 2 && !others.is_empty() {
            add_candidates(&mut found, self.search(&self.query(asked, &others)).await?);
        }
        if let Some(named) = asked.question.window().map(Window::micros) {
            let time = named.start.max(query.time.start)..named.end.min(query.time.end);
            let dated = self.api.ports.index.search(self.tenant, &Query { time, ..query }, DATED_CANDIDATES).await?;
            add_candidates(&mut found, dated);
        }
        Ok(found)
    }

    pub fn query(&self, Asked { question, vector }: &Asked, kinds: &[Kind]) -> Query {
        Query {
            customers: self.family.clone(),
            kinds: kinds.into(),
            time: self.window.micros(),
            tags: self.tags.clone(),
            ..Query::new(vector.clone(), question.terms.clone())
        }
    }

    pub async fn search(&self, query: &Query) -> Result<Found, Problem> {
        // Twice k, since the store passes over some.
        Ok(self.api.ports.index.search(self.tenant, query, MIN_CANDIDATES.max(2 * self.k)).await?)
    }
}

fn add_candidates(found: &mut Found, more: Found) {
    let known: HashSet<_> = found.candidates.iter().map(|it| it.id).collect();
    found.candidates.extend(more.candidates.into_iter().filter(|it| !known.contains(&it.id)));
}

/// A group for each filter, and for each key of the metadata.
fn tag_groups(search: &Search, hashes: &HashKey) -> Result<Vec<Vec<Term>>, Problem> {
    let mut pairs = metadata_pairs(&search.metadata);
    let limit = format!("a search can have at most {MAX_METADATA_PAIRS} values of metadata");
    require(pairs.len() <= MAX_METADATA_PAIRS, &limit)?;
    pairs.sort();
    let mut groups: Vec<Vec<Tag>> = vec![
        search.roles.iter().copied().map(Tag::Role).collect(),
        search.topics.iter().copied().map(Tag::Topic).collect(),
        search.types.iter().copied().map(Tag::Type).collect(),
    ];
    groups.extend(pairs.chunk_by(|a, b| a.0 == b.0).map(|of_key| of_key.iter().map(Tag::Metadata).collect()));
    let distinct = |group: Vec<Tag>| Vec::from_iter(HashSet::<Term>::from_iter(group.iter().map(|it| it.term(hashes))));
    Ok(groups.into_iter().filter(|group| !group.is_empty()).map(distinct).collect())
}

fn require(holds: bool, otherwise: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err(Code::BadRequest.because(otherwise)) }
}
