use callmem_domain::StagingId;
use callmem_seal::{MasterKey, MasterKeys, random};
use callmem_sql::Location;
use callmem_store::{KeyName, Keyring, StoreError};

use crate::tenants;

const NAME: KeyName = KeyName::Staging(StagingId([1; 16]));

crate::suite! { keys, Location:
    all_who_create_a_key_at_once_get_the_same
    a_destroyed_key_is_gone_for_its_tenant_alone
    another_master_key_is_refused
    a_rotation_changes_no_key_and_misses_none_that_is_made_meanwhile
}

mod tests {
    use super::*;

    pub async fn all_who_create_a_key_at_once_get_the_same(location: &Location) {
        let (master, (tenant, _)) = (MasterKey::generate(), tenants());
        let create = async |_| Keyring::open(location, master.clone()).await?.get_or_create(&tenant, NAME).await;
        let keys = futures::future::try_join_all((0..4).map(create)).await.unwrap();
        let sealed = keys[0].seal("here", b"words");
        assert!(keys.iter().all(|key| key.open("here", &sealed).is_ok()));
    }

    pub async fn a_destroyed_key_is_gone_for_its_tenant_alone(location: &Location) {
        let (keys, (ours, theirs)) = (Keyring::open(location, MasterKey::generate()).await.unwrap(), tenants());
        let sealed = keys.get_or_create(&ours, NAME).await.unwrap().seal("here", b"words");
        keys.get_or_create(&theirs, NAME).await.unwrap();
        keys.destroy(&ours, NAME).await.unwrap();
        assert!(matches!(keys.get(&ours, NAME).await, Err(StoreError::Missing(_))));
        assert!(keys.get(&theirs, NAME).await.unwrap().open("here", &sealed).is_err());
        assert!(keys.get_or_create(&ours, NAME).await.unwrap().open("here", &sealed).is_err());
    }

    pub async fn another_master_key_is_refused(location: &Location) {
        Keyring::open(location, MasterKey::generate()).await.unwrap().hashes(&tenants().0).await.unwrap();
        assert!(matches!(Keyring::open(location, MasterKey::generate()).await, Err(StoreError::WrongMasterKey(_))));
    }

    pub async fn a_rotation_changes_no_key_and_misses_none_that_is_made_meanwhile(location: &Location) {
        let [old, new] = ["a", "b"].map(|digit| digit.repeat(64));
        let open = async |masters: &str| Keyring::open(location, masters.parse::<MasterKeys>().unwrap()).await;
        let (unaware, (ours, theirs)) = (open(&old).await.unwrap(), tenants());
        let hash = unaware.hashes(&ours).await.unwrap().term("word");
        let keys = open(&format!("{new},{old}")).await.unwrap();
        let make = async |count| {
            let mut made = Vec::new();
            for name in (0..count).map(|_| KeyName::Staging(StagingId(random()))) {
                made.push((name, keys.get_or_create(&theirs, name).await.unwrap().seal("here", b"words")));
            }
            made
        };
        let before = make(300).await;
        assert!(unaware.get(&theirs, before[0].0).await.is_ok(), "a new key wraps nothing until it is rotated to");

        let master = keys.masters().first();
        let (rewrapped, meanwhile) = tokio::join!(keys.rotate(), make(50));
        assert!(rewrapped.unwrap() > 300);
        assert_eq!(keys.masters_in_use().await.unwrap(), [master.id()]);
        assert!(matches!(unaware.get_or_create(&ours, NAME).await, Err(StoreError::WrongMasterKey(_))));
        assert!(open(&old).await.is_err());
        let keys = open(&new).await.unwrap();
        assert_eq!(keys.hashes(&ours).await.unwrap().term("word"), hash);
        for (name, sealed) in [before, meanwhile].concat() {
            assert!(keys.get(&theirs, name).await.unwrap().open("here", &sealed).is_ok());
        }
    }
}
