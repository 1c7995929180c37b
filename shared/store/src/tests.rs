use callmem_domain::{Action, ConversationKey, Deed, Scope, Tenant};
use callmem_seal::{DataKey, MasterKey};
use callmem_sql::Durability;
use sqlx::{AssertSqlSafe, Executor};

use super::*;
use crate::audit::AuditLog;

#[tokio::test]
async fn keys_sessions_and_the_audit_log_are_written_after_a_later_version_adds_columns() {
    let (folder, tenant) = (tempfile::tempdir().unwrap(), "acme".parse().unwrap());
    let at = |name| Location::Sqlite { file: folder.path().join(name), durability: Durability::Nothing };
    let store = Store::open(&at("store")).await.unwrap();
    let keys = Keyring::open(&at("keys"), MasterKey::generate()).await.unwrap();
    let log = AuditLog::open(&at("audit"), keys.clone()).await.unwrap();
    for database in [store.database(), keys.database(), log.database()] {
        for table in database.tables().await.unwrap() {
            let widen = format!("ALTER TABLE {table} ADD COLUMN later BIGINT NOT NULL DEFAULT 0");
            database.writer().execute(AssertSqlSafe(widen)).await.unwrap();
        }
    }

    log.append(&tenant, &[Deed::unasked(Action::Read, "test")]).await.unwrap();
    keys.rotate().await.unwrap();
    assert_eq!(log.verify(&tenant, None).await.unwrap().unwrap().unwrap().number, 1);

    let (sealing, scopes) = (DataKey::generate(), [Scope::Read].into());
    let key = ApiKey { id: "id".into(), scopes, limited_to: None, created_at: 1, revoked_at: None };
    let session = Session {
        hash: "cookie".into(),
        actor: key.id.clone(),
        voucher: "voucher".into(),
        scopes: key.scopes.clone(),
        limited_to: None,
        expires_at: i64::MAX,
    };
    let mut tx = store.write_api_keys(&tenant).await.unwrap();
    tx.add_api_key(&sealing, &key, "name", "hash").await.unwrap();
    tx.add_session(&sealing, &session, "name").await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(store.api_key_with("hash").await.unwrap().unwrap().1.id, "id");
    assert_eq!(store.session_with("cookie").await.unwrap().unwrap().1.actor, "id");
}

#[tokio::test]
async fn a_stage_that_a_later_version_opened_counts_as_work_left() {
    let (folder, conversation) = (tempfile::tempdir().unwrap(), ConversationKey([1; 16]));
    let tenant: Tenant = "acme".parse().unwrap();
    let location = Location::Sqlite { file: folder.path().join("store"), durability: Durability::Nothing };
    let store = Store::open(&location).await.unwrap();
    let insert = format!(
        "INSERT INTO parts (tenant, conversation, revision, stage, part, opened_at, background, announced_at)
         VALUES ('acme', '{conversation}', 1, 'later.stage', 0, 0, 0, 0)"
    );
    store.database().writer().execute(AssertSqlSafe(insert)).await.unwrap();
    assert_eq!(store.read(&tenant).await.unwrap().parts_left(conversation).await.unwrap(), [(None, 1)]);
}
