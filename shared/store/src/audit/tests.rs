use callmem_domain::Action;
use callmem_seal::MasterKey;
use callmem_sql::Durability;
use sqlx::Executor;
use tempfile::TempDir;

use super::{Fault::*, *};

struct Bench {
    log: AuditLog,
    tenant: Tenant,
    _folder: TempDir,
}

impl Bench {
    async fn with_entries(count: usize) -> Self {
        let folder = TempDir::new().unwrap();
        let at = |name| Location::Sqlite { file: folder.path().join(name), durability: Durability::Nothing };
        let keys = Keyring::open(&at("keys"), MasterKey::generate()).await.unwrap();
        let log = AuditLog::open(&at("audit"), keys).await.unwrap();
        let bench = Self { log, tenant: "acme".parse().unwrap(), _folder: folder };
        bench.add(count).await;
        bench
    }

    async fn add(&self, count: usize) {
        let deed = |n| Deed { customer: Some(CustomerKey([n as u8; 16])), ..Deed::unasked(Action::Read, "test") };
        self.log.append(&self.tenant, &Vec::from_iter((0..count).map(deed))).await.unwrap();
    }

    async fn change(&self, sql: &'static str) {
        self.log.database.writer().execute(sql).await.unwrap();
    }

    async fn verify(&self, known: Option<&Head>) -> Result<Option<Head>, Fault> {
        self.log.verify(&self.tenant, known).await.unwrap()
    }
}

#[tokio::test]
async fn any_change_is_found_and_later_entries_do_not_hide_it() {
    for (change, fault) in [
        ("UPDATE audit_entries SET at = at + 1 WHERE number = 2", Altered(2)),
        ("UPDATE audit_entries SET actor = 'other' WHERE number = 2", Altered(2)),
        ("UPDATE audit_entries SET action = 'nonsense' WHERE number = 1", Altered(1)),
        ("UPDATE audit_entries SET actor = 'callmemr', action = 'ead' WHERE number = 4", Altered(4)),
        ("UPDATE audit_entries SET operation = '', outcome = 'denied' WHERE number = 3", Altered(3)),
        ("UPDATE audit_entries SET customer = '' WHERE number = 4", Altered(4)),
        ("UPDATE audit_entries SET number = -number; UPDATE audit_entries SET number = 5 + number", Altered(1)),
        ("UPDATE audit_entries SET number = 0 WHERE number = 1", Altered(0)),
        ("DELETE FROM audit_entries WHERE number = 1", Missing(1)),
        ("DELETE FROM audit_entries WHERE number = 3", Missing(3)),
        ("DELETE FROM audit_entries WHERE number = 4", CutOff(3)),
        (
            "DELETE FROM audit_entries WHERE number = 4;
             UPDATE audit_heads SET number = 3, seal = (SELECT link FROM audit_entries WHERE number = 3)",
            CutOff(3),
        ),
        ("DELETE FROM audit_heads", CutOff(4)),
        ("DELETE FROM audit_heads; DELETE FROM audit_entries", CutOff(0)),
    ] {
        let bench = Bench::with_entries(4).await;
        assert_eq!(bench.verify(None).await.unwrap().unwrap().number, 4);
        bench.change(change).await;
        assert_eq!(bench.verify(None).await, Err(fault), "{change}");
        bench.add(2).await;
        assert!(bench.verify(None).await.is_err(), "{change}");
    }
}

#[tokio::test]
async fn a_head_that_was_kept_shows_a_roll_back() {
    let bench = Bench::with_entries(2).await;
    let early = bench.verify(None).await.unwrap();
    bench.change("CREATE TABLE copy AS SELECT tenant, number, seal FROM audit_heads").await;
    bench.add(ROWS_AT_ONCE as usize).await;
    let late: Head = bench.verify(early.as_ref()).await.unwrap().unwrap().to_string().parse().unwrap();

    bench.change("DELETE FROM audit_entries WHERE number > 2; REPLACE INTO audit_heads SELECT * FROM copy").await;
    assert_eq!(bench.verify(None).await, Ok(early));
    assert_eq!(bench.verify(Some(&late)).await, Err(NotThrough));
    assert_eq!(bench.log.verify(&"other".parse().unwrap(), None).await.unwrap(), Ok(None));
}
