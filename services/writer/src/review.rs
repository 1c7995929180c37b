//! A person accepts, rejects and adds records.

use std::collections::BTreeMap;

use axum::{Extension, Json, extract::State};
use callmem_domain::{CallTime, Candidate, MaskedTurn, Record, RecordType, Review, Span, Stage, slice_chars};
use callmem_extraction::Extractor;
use callmem_http::{
    About, Access, Action, Caller, Code, Operation, Path, Payload, Problem, Routes, Scope,
    reviews::{Decisions, Marked},
    tasks::check_types,
};
use callmem_runtime::blocking;

use crate::Desk;

pub fn routes() -> Routes<Desk> {
    Routes::new().add(
        Operation::post("/v1/conversations/{id}/review", "Review a conversation's records")
            .needs(Scope::Write)
            .about(About::Conversation)
            .audited(Action::Correction)
            .described("The records change at once; facts, the summary and the index follow. It needs `read` too."),
        review,
    )
}

async fn review(
    State(desk): State<Desk>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
    Payload(decisions): Payload<Decisions>,
) -> Result<Json<Review>, Problem> {
    access.grant().require(Scope::Read)?;
    let named = Vec::from_iter(decisions.add.iter().map(|marked| marked.kind).chain(decisions.complete.clone()));
    check_types(&named, &desk.ports.tasks(&tenant).await?)?;
    let (ports, conversation) = (&desk.ports, desk.ports.keys.hashes(&tenant).await?.conversation(&id));
    let mut tx = ports.store.write(&tenant, conversation).await?;
    let row = tx.conversation(conversation).await?.filter(|row| !row.is_note).ok_or_else(Problem::no_conversation)?;
    // One review may follow another at once, while that one's facts are still being drawn.
    if !tx.are_records_settled(&row).await? {
        return Err(Code::Conflict.because("the conversation's records are not final yet; review it once they are"));
    }
    let (key, revision) = (ports.conversation_key(&tenant, conversation).await?, row.shown);
    let call = Call {
        rules: desk.rules.clone(),
        started_at: tx.header(&key, revision).await?.started_at,
        turns: tx.turns(&key, revision).await?,
        records: tx.records(&key, revision).await?,
    };
    let earlier = tx.review_of(&key, revision).await?.unwrap_or_default();
    let review = blocking(move || call.reviewed(earlier, decisions)).await??;
    tx.put_review(&key, revision, &review).await?;
    tx.ask_for(revision, Stage::Fold).await?;
    tx.review(conversation).await?;
    tx.commit().await?;
    ports.announce(&tenant, conversation).await?;
    Ok(Json(review))
}

struct Call {
    rules: Extractor,
    started_at: Option<CallTime>,
    turns: Vec<MaskedTurn>,
    /// In the order of their spans.
    records: Vec<Record>,
}

impl Call {
    fn reviewed(&self, mut review: Review, decisions: Decisions) -> Result<Review, Problem> {
        let Decisions { accept, reject, add, complete, reference } = decisions;
        let kinds = accept.iter().chain(&reject).chain(&add).map(|marked| marked.kind).chain(complete.clone());
        if let Some(secret) = { kinds }.find(|&kind| self.rules.is_secret(kind)) {
            let remedy = "to hide one that was missed, erase the call and ingest it with the secret starred out";
            return Err(Code::InvalidInput.because(format!("{secret} is a secret, which is not reviewed; {remedy}")));
        }
        for (at, marked) in reject.iter().enumerate() {
            let found = self.found(marked, &review.rejected).map_err(|cause| wrong("reject", at, cause))?;
            found.into_iter().for_each(|record| review.reject(record));
        }
        for (at, marked) in accept.iter().enumerate() {
            let found = self.found(marked, &review.rejected).map_err(|cause| wrong("accept", at, cause))?;
            found.into_iter().for_each(|record| review.confirm(record));
        }
        self.made(&add, &review.rejected)?.into_iter().for_each(|record| review.confirm(record));
        let unruled = self.records.iter().filter(|it| complete.contains(&it.kind) && !review.overrules(it));
        Vec::from_iter(unruled).into_iter().for_each(|record| review.confirm(record.clone()));
        review.complete.extend(complete);
        review.reference = reference.unwrap_or(review.reference);
        Ok(review)
    }

    /// A record that was rejected is found too, so that a request can be repeated and a slip undone.
    fn found(&self, marked: &Marked, rejected: &[Record]) -> Result<Vec<Record>, &'static str> {
        let is_meant =
            |it: &&Record| it.kind == marked.kind && marked.topic.is_none_or(|topic| it.topic == Some(topic));
        let among = |sorted: &[Record]| {
            let from = sorted[sorted.partition_point(|it| it.span < marked.span)..].iter();
            Some(Vec::from_iter(from.take_while(|it| it.span == marked.span).filter(is_meant).cloned()))
                .filter(|found| !found.is_empty())
        };
        let found = among(&self.records).or_else(|| among(rejected)).ok_or("the conversation has no such record")?;
        if found.iter().any(|record| record.secret) { Err("it is masked, and so not reviewed") } else { Ok(found) }
    }

    /// Each with its value and, if it mends a rejected record, that record's stance.
    fn made(&self, add: &[Marked], rejected: &[Record]) -> Result<Vec<Record>, Problem> {
        let candidate = |(at, marked)| self.candidate(marked).map_err(|cause| wrong("add", at, cause));
        let candidates: Vec<Candidate> = add.iter().enumerate().map(candidate).collect::<Result<_, _>>()?;
        let mut stances: BTreeMap<_, Vec<_>> = BTreeMap::new();
        rejected.iter().for_each(|it| stances.entry((it.span.turn, it.kind)).or_default().push(it));
        let mut records = self.rules.vouched_for(&self.turns, &candidates, self.started_at);
        for record in &mut records {
            let mut mended = stances.get(&(record.span.turn, record.kind)).into_iter().flatten();
            record.stance = mended.find(|it| it.span.overlaps(record.span)).and_then(|it| it.stance.clone());
        }
        Ok(records)
    }

    fn candidate(&self, &Marked { kind, span, topic }: &Marked) -> Result<Candidate, &'static str> {
        let words = self.words(span).ok_or("the conversation has no such span")?;
        if !words.contains(char::is_alphanumeric) {
            return Err("the span holds no word");
        } else if topic.is_some() != (kind == RecordType::Request) {
            return Err("a request needs a topic, and nothing else has one");
        }
        Ok(Candidate { kind, span, score: 1.0, topic, doubtful: false, provisional: false })
    }

    fn words(&self, span: Span) -> Option<&str> {
        slice_chars(self.turns.get(span.turn)?.text.as_str(), span.chars())
    }
}

fn wrong(list: &str, at: usize, cause: &str) -> Problem {
    Code::InvalidInput.because(format!("{list}[{at}]: {cause}"))
}
