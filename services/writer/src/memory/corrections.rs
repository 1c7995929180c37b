//! A person gives a fact another value. The value is stored as a note, so that it too has words to point at.

use axum::{Extension, Json, extract::State};
use callmem_domain::{CallTime, Fingerprint, Header, MaskedText, Notice, Role, Stage, StagingId, Turn};
use callmem_http::{
    Caller, Code, Path, Payload, Problem,
    memory::{Changed, Correction},
};
use callmem_memory::{Dossier, Fact, FactStatus, Facts, Key, Ruling, correction, entries};
use callmem_reading::Reader;
use callmem_runtime::{
    Failure,
    memory::{Extent, Subject},
};
use callmem_seal::random;
use callmem_store::{Input, KeyName};
use jiff::Timestamp;

use crate::Desk;

const MAX_VALUE_CHARS: usize = 500;

pub async fn correct(
    State(desk): State<Desk>,
    Extension(tenant): Caller,
    Path((customer, id)): Path<(String, String)>,
    Payload(Correction { value }): Payload<Correction>,
) -> Result<Json<Changed<Fact>>, Problem> {
    let (ports, tenant, made_at) = (&desk.ports, &tenant, Timestamp::now());
    let family = desk.known_family(tenant, &customer).await?;
    let (fact, target) = desk.fact(tenant, &family, &id, made_at).await?;
    if fact.status == FactStatus::Retracted {
        return Err(Code::Conflict.because("that fact is retracted; correct the one in its place, or add a note"));
    }
    let (turn, record) = correction(&fact, &desk.normalise(fact.key, value.trim()).await?);
    let (turns, records) = ([turn], [record]);

    let owners = desk.owners(tenant, &family, &fact.evidence).await?;
    let owner = owners.latest().unwrap_or(family[0]);
    let header = Header::of_note(random(), ports.customer_id(tenant, owner).await?, CallTime::utc(made_at));
    let hashes = ports.keys.hashes(tenant).await?;
    let entries = entries(&header, &turns, &records, made_at, |text| hashes.term(text));
    let replacement = entries.first().ok_or_else(|| Failure::permanent("the correction made no claim"))?.id;
    let ruling = Ruling::Correction { fact: target, replacement, made_at };
    let overrule = |dossier: &mut Dossier| {
        dossier.entries.extend(entries.iter().cloned());
        dossier.rulings.push(ruling.clone());
    };
    let is_news = ports.is_news(tenant, owner, overrule).await?;

    // Nothing is staged, as the value is masked already; a revision still has an upload to its name.
    let (conversation, staging, unique) = (hashes.conversation(&header.id), StagingId(random()), Fingerprint(random()));
    ports.store.begin_upload(tenant, staging).await?;
    let input = Input { customer: owner, content: unique, details: unique, recipe: unique, staging };
    let mut tx = ports.store.write(tenant, conversation).await?;
    owners.add(&mut tx, &ruling).await?;
    let key = ports.keys.get_or_create(tenant, KeyName::Conversation(conversation)).await?;
    let revision = tx.open_revision(&key, conversation, &header, input, Stage::Write).await?;
    tx.put_turns(&key, revision, &turns).await?;
    tx.propose(&key, revision, 0, &records).await?;
    // With the ruling, so that no reader finds the old value gone and the new one not yet there.
    tx.put_entries(&key, &hashes, revision, &entries).await?;
    if is_news {
        tx.notify(Notice::FactChanged(revision)).await?;
    }
    tx.commit().await?;
    ports.announce(tenant, conversation).await?;

    let dossier = ports.dossier(tenant, &family, Subject::Facts, Extent::Whole).await?;
    let cites_it = |fact: &Fact| fact.evidence.iter().any(|citation| citation.conversation == header.id);
    let corrected = Facts::of(&dossier).history().into_iter().find(cites_it);
    let result = corrected.ok_or_else(|| Code::Conflict.because("the facts changed meanwhile; list them again"))?;
    Ok(Json(Changed { result, pending: vec![header.id] }))
}

impl Desk {
    /// The value as a call's record would have it.
    async fn normalise(&self, key: Key, typed: &str) -> Result<MaskedText, Problem> {
        let invalid = |cause: &str| Code::InvalidInput.because(format!("the value {cause}"));
        if typed.chars().nth(MAX_VALUE_CHARS).is_some() {
            return Err(Code::TooLarge.because(format!("a value can be at most {MAX_VALUE_CHARS} characters")));
        } else if !typed.contains(char::is_alphanumeric) {
            return Err(invalid("is blank; to remove a fact, reject it"));
        }
        // Beside its key, as digits that are a phone number or a reference may pass for a secret alone.
        let said = format!("My {key} is {typed}");
        let is_prose = matches!(key, Key::Preference | Key::Detail);
        if self.rules.mask_text(&said).as_str() != said || is_prose && self.model_finds_secret(typed).await? {
            return Err(invalid("holds a secret, and secrets are not kept"));
        }
        let value = match key {
            Key::Phone => self.rules.phone(typed).ok_or_else(|| invalid("is not a phone number"))?,
            Key::Email => self.rules.email(typed).ok_or_else(|| invalid("is not an e-mail address"))?,
            Key::Reference => typed.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_uppercase).collect(),
            Key::ContactBy => {
                let answer = ["yes", "no"].into_iter().find(|answer| answer.eq_ignore_ascii_case(typed));
                answer.ok_or_else(|| invalid("of contact_by is yes or no"))?.into()
            }
            Key::Name | Key::Address | Key::Preference | Key::Detail => typed.into(),
        };
        Ok(MaskedText::derived(value))
    }

    async fn model_finds_secret(&self, typed: &str) -> Result<bool, Failure> {
        let (read, _) = Reader::new(&self.pack, &self.rules).read(vec![Turn::new(Role::Customer, typed)]).await?;
        Ok(read.records.iter().any(|record| record.secret))
    }
}
