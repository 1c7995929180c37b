use callmem_domain::{ConversationKey, Fingerprint, MaskedText, Revision, Tenant};
use callmem_seal::MasterKey;
use callmem_sql::Location;
use callmem_store::{
    KeyName, Keyring, Store, StoreError,
    knowledge::{About, Edition, Section},
};

use crate::tenants;

struct Shelf {
    store: Store,
    keys: Keyring,
    tenant: Tenant,
}

impl Shelf {
    async fn open(location: &Location) -> Self {
        let (store, keys) = (Store::open(location).await, Keyring::open(location, MasterKey::generate()).await);
        Self { store: store.unwrap(), keys: keys.unwrap(), tenant: tenants().0 }
    }

    async fn reserve(&self, document: u8) -> Revision {
        let id = ConversationKey([document; 16]);
        let mut tx = self.store.write(&self.tenant, id).await.unwrap();
        let revision = tx.reserve_document(id).await.unwrap();
        tx.commit().await.map(|()| revision).unwrap()
    }

    async fn show(&self, revision: Revision, text: &str, origin: Option<Fingerprint>) -> Result<(), StoreError> {
        let text = MaskedText::derived(text.into());
        let about = About { name: "faq".into(), title: None, format: "text".into(), sections: 1 };
        let sections = vec![Section { headings: Vec::new(), chars: 0..3, text: text.clone() }];
        let edition = Edition { about, content: Fingerprint([0; 16]), origin, markdown: text, sections };
        let key = self.keys.get_or_create(&self.tenant, KeyName::Conversation(revision.conversation)).await?;
        let mut tx = self.store.write(&self.tenant, revision.conversation).await?;
        tx.show_document(revision).await?;
        tx.put_document(&key, revision, &edition).await?;
        tx.commit().await
    }

    /// The texts, and the count of changes.
    async fn cite(&self, revisions: &[Revision]) -> (Vec<String>, i64) {
        let wanted = Vec::from_iter(revisions.iter().map(|&revision| (revision, 0)));
        let mut tx = self.store.read(&self.tenant).await.unwrap();
        let cited = tx.cite_sections(&self.keys, &wanted).await.unwrap();
        let texts = cited.values().map(|(_, section)| section.text.as_str().into()).collect();
        (texts, tx.document_changes().await.unwrap())
    }
}

crate::suite! { knowledge, Location:
    one_revision_is_cited_and_never_an_earlier_one
    documents_are_listed_and_found_for_their_tenant_while_they_have_a_key
}

mod tests {
    use super::*;

    pub async fn one_revision_is_cited_and_never_an_earlier_one(location: &Location) {
        let shelf = Shelf::open(location).await;
        let all @ [old, slow, new] = [shelf.reserve(1).await, shelf.reserve(1).await, shelf.reserve(1).await];
        assert_eq!(shelf.cite(&all).await, (vec![], 0));
        shelf.show(old, "old", None).await.unwrap();
        assert_eq!(shelf.cite(&all).await, (vec!["old".into()], 0));
        shelf.show(new, "new", None).await.unwrap();
        assert!(matches!(shelf.show(slow, "slow", None).await, Err(StoreError::Stale)));
        assert_eq!(shelf.cite(&all).await, (vec!["new".into()], 2));
    }

    pub async fn documents_are_listed_and_found_for_their_tenant_while_they_have_a_key(location: &Location) {
        let (shelf, origin) = (Shelf::open(location).await, Fingerprint([7; 16]));
        let Shelf { store, keys, tenant } = &shelf;
        let [first, second, keyless] = [shelf.reserve(1).await, shelf.reserve(2).await, shelf.reserve(3).await];
        for (revision, origin) in [(first, None), (second, Some(origin)), (keyless, None)] {
            shelf.show(revision, "one", origin).await.unwrap();
        }
        keys.destroy(tenant, KeyName::Conversation(keyless.conversation)).await.unwrap();

        let mut tx = store.read(tenant).await.unwrap();
        let pages = [tx.documents(keys, None, 1).await, tx.documents(keys, Some(first.conversation), 9).await];
        assert_eq!(pages.map(|page| Vec::from_iter(page.unwrap().iter().map(|it| it.revision))), [[first], [second]]);
        assert_eq!(tx.document_from(keys, origin).await.unwrap().unwrap().revision, second);
        let (_, key) = tx.document(keys, first.conversation).await.unwrap().unwrap();
        assert_eq!(tx.markdown(&key, first).await.unwrap().as_str(), "one");
        assert_eq!(tx.shown_document(first.conversation).await.unwrap(), Some(first));
        assert!(tx.has_documents().await.unwrap());
        drop(tx);
        assert!(!store.read(&tenants().1).await.unwrap().has_documents().await.unwrap());
    }
}
