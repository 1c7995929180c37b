use callmem_domain::RecordType::{self, Commitment, PersonName, Phone, Preference, Reference, Resolution};
use callmem_memory::CommitmentStatus;
use callmem_testkit::calls::Call;
use tempfile::TempDir;

use super::*;
use crate::Stores;

const ANN: CustomerKey = CustomerKey([1; 16]);

struct Bench {
    ports: Ports,
    tenant: Tenant,
    _folder: TempDir,
}

impl Bench {
    async fn new() -> Self {
        let (folder, tenant) = (TempDir::new().unwrap(), "acme".parse().unwrap());
        let ports = Stores::scratch(folder.path()).await.unwrap().ports;
        ports.keys.get_or_create(&tenant, KeyName::Customer(ANN)).await.unwrap();
        Self { ports, tenant, _folder: folder }
    }

    async fn call(&self, number: u8, said: &[(RecordType, &str)]) -> Revision {
        let Self { ports, tenant, .. } = self;
        let (mut call, hashes) = (Call::of(1, number), ports.keys.hashes(tenant).await.unwrap());
        call.conversation = hashes.conversation(&call.header.id);
        call.key = ports.keys.get_or_create(tenant, KeyName::Conversation(call.conversation)).await.unwrap();
        call.say(&ports.store, &hashes, said).await
    }

    async fn values(&self) -> Vec<String> {
        self.ports.facts(&self.tenant, &[ANN]).await.unwrap().into_iter().map(|fact| fact.value).collect()
    }
}

#[tokio::test]
async fn a_bounded_read_finds_what_was_said_once_under_many_repeats() {
    let bench = Bench::new().await;
    bench.call(0, &[(PersonName, "Wen Li"), (Preference, "Write in large print"), (Phone, "111")]).await;
    for number in 30..130 {
        bench.call(number, &[(PersonName, "Wen"), (Preference, "Speak slowly"), (Phone, "222")]).await;
    }
    assert_eq!(bench.values().await, ["Wen Li", "222", "Speak slowly", "Write in large print"]);

    let read = async |extent| bench.ports.dossier(&bench.tenant, &[ANN], Subject::Facts, extent).await.unwrap();
    let (bounded, whole) = (read(Extent::Bounded).await, read(Extent::Whole).await);
    assert_eq!((bounded.entries.len(), whole.entries.len()), (3 * 18, 3 * 101));
    let outline =
        |facts: Facts| Vec::from_iter(facts.history().into_iter().map(|it| (it.id, it.valid_from, it.status)));
    assert_eq!(outline(Facts::of(&bounded)), outline(Facts::of(&whole)));
}

#[tokio::test]
async fn destroying_a_calls_key_brings_back_what_it_had_ended() {
    let (bench, now) = (Bench::new().await, "2026-03-01T00:00:00Z".parse().unwrap());
    bench.call(1, &[(Phone, "111"), (Commitment, "I'll refund it")]).await;
    let later = bench.call(40, &[(Phone, "222"), (Resolution, "The refund came")]).await;
    let status = async || bench.ports.commitments(&bench.tenant, &[ANN], now).await.unwrap()[0].status;
    assert_eq!((bench.values().await, status().await), (vec!["222".into()], CommitmentStatus::Kept));

    bench.ports.keys.destroy(&bench.tenant, KeyName::Conversation(later.conversation)).await.unwrap();
    assert_eq!((bench.values().await, status().await), (vec!["111".into()], CommitmentStatus::Open));
}

#[tokio::test]
async fn calls_are_linked_by_a_promise_until_it_is_kept() {
    let (bench, now) = (Bench::new().await, "2026-03-01T00:00:00Z".parse().unwrap());
    let (promise, order) = ((Commitment, "An engineer will come"), (Reference, "A1"));
    let first = bench.call(1, &[promise, order]).await;
    let (again, same_order) = (bench.call(2, &[promise]).await, bench.call(3, &[order]).await);
    let links = async || bench.ports.links(&bench.tenant, first.conversation, now).await.unwrap();
    let by_order = Link { revision: same_order, shares: Shared::Reference };
    assert_eq!(links().await, [by_order, Link { revision: again, shares: Shared::Commitment }]);

    bench.call(4, &[(Resolution, "The technician has been")]).await;
    assert_eq!(links().await, [by_order]);
}
