//! Packs' duties, their trials, and reference sets.

use callmem_store::Store;

crate::suite!(models, Store:
    promotions_are_undone_in_turn_and_within_their_tenant
    comparisons_are_summed_and_a_call_counts_once
    a_reference_call_opens_only_with_its_keys
);

mod tests {
    use callmem_domain::{Agreement, RecordType::Money, Trial};
    use callmem_seal::DataKey;
    use callmem_store::{
        Store, Tx,
        models::{Asset, AssetKind, Comparison, Samples, SealedCall},
    };

    use crate::{calls::Call, revision, tenants};

    async fn with_packs(store: &Store, packs: &[&str]) -> Tx {
        let mut tx = store.write_models(&tenants().0).await.unwrap();
        for pack in packs {
            let asset = tx.reserve_asset(AssetKind::Pack, pack).await.unwrap();
            tx.describe_asset(asset, &()).await.unwrap();
        }
        tx
    }

    async fn on_money(tx: &mut Tx) -> [Option<String>; 2] {
        let duties = tx.duties().await.unwrap();
        [duties.serving, duties.candidates].map(|mut them| them.remove(&Money).map(|duty| duty.pack))
    }

    pub async fn promotions_are_undone_in_turn_and_within_their_tenant(store: &Store) {
        let mut tx = with_packs(store, &["a", "b", "c"]).await;
        for pack in ["a", "b", "a"] {
            tx.nominate(Money, pack).await.unwrap();
            tx.promote(Money, pack).await.unwrap();
        }
        tx.nominate(Money, "c").await.unwrap();
        tx.put_gate_result("c", Money, &1).await.unwrap();
        tx.put_gate_result("c", Money, &2).await.unwrap();
        assert_eq!(tx.gate_result("c", Money).await.unwrap(), Some(2));
        assert!(tx.set_drifting(Money, "a", true).await.unwrap() && !tx.set_drifting(Money, "a", true).await.unwrap());
        tx.commit().await.unwrap();
        assert_eq!(store.drifting_tasks().await.unwrap(), 1);
        assert_eq!(on_money(&mut store.read(&tenants().1).await.unwrap()).await, [None, None]);

        let mut tx = store.write_models(&tenants().0).await.unwrap();
        for pack in ["a", "b"] {
            assert_eq!(on_money(&mut tx).await, [Some(pack.into()), Some("c".into())]);
            tx.withdraw(Money, pack).await.unwrap();
        }
        tx.forget_pack("c").await.unwrap();
        assert_eq!((on_money(&mut tx).await, tx.gate_result::<u8>("c", Money).await.unwrap()), ([None, None], None));
    }

    pub async fn comparisons_are_summed_and_a_call_counts_once(store: &Store) {
        let (work, key) = (Call::numbered(1).open(store).await, DataKey::generate());
        let (mut tx, of) =
            (with_packs(store, &["a"]).await, Comparison { trial: Trial::Shadow, task: Money, pack: "a" });
        for waiting in [0, 1] {
            tx.ask_for_trials(work.revision, Samples { shadow: 1.0, drift: 1.0 }).await.unwrap();
            assert_eq!(tx.waiting_trials().await.unwrap(), waiting);
            tx.nominate(Money, "a").await.unwrap();
        }
        assert!(tx.asked_at(&work).await.unwrap() > 0);

        let failed = Agreement { failure: Some("it broke".into()), ..Agreement::default() };
        for (call, counts, apart) in [
            (1, failed.clone(), &[][..]),
            (1, Agreement::of(3, 1, 0), &["missed"]),
            (2, Agreement::of(1, 0, 1), &["extra"]),
            (3, Agreement::of(0, 0, 0), &[]),
            (4, failed, &[]),
        ] {
            tx.put_comparison(&key, (of, revision(call, 1)), &counts, apart).await.unwrap();
        }
        let all = Agreement { calls: 3, failed: 1, failure: Some("it broke".into()), ..Agreement::of(4, 1, 1) };
        assert_eq!((all.agreement, tx.agreement(of).await.unwrap()), (Some(0.8), all));
        assert_eq!(tx.recent_agreement(of, 1).await.unwrap(), Agreement { calls: 1, ..Agreement::of(1, 0, 1) });
        assert!(
            tx.was_compared(of, revision(3, 1)).await.unwrap() && !tx.was_compared(of, revision(4, 1)).await.unwrap()
        );
        let newest = tx.disagreeing(of, 1).await.unwrap().remove(0);
        assert_eq!(newest.disagreements::<String>(&key).unwrap(), ["extra"]);
        tx.dismiss_candidate(Money).await.unwrap();
        assert_eq!(tx.agreement(of).await.unwrap(), Agreement::default());
    }

    pub async fn a_reference_call_opens_only_with_its_keys(store: &Store) {
        let (mut tx, [key, own]) = (with_packs(store, &[]).await, [(); 2].map(|()| DataKey::generate()));
        let set = tx.reserve_asset(AssetKind::Reference, "set").await.unwrap();
        let call = SealedCall::new((&key, Some(&own)), 0, Some(revision(1, 1).conversation), "d".into(), &"words");
        tx.add_reference_call(set, &call.unwrap()).await.unwrap();
        assert!(tx.assets::<()>(AssetKind::Reference).await.unwrap().is_empty(), "it is not whole yet");
        tx.describe_asset(set, &7).await.unwrap();
        assert!(matches!(tx.assets(AssetKind::Reference).await.unwrap()[..], [Asset { about: 7u8, .. }]));

        let call = tx.reference_calls(set).await.unwrap().remove(0);
        assert!(call.open::<String>(&key, Some(&own)).unwrap() == "words" && call.open::<String>(&key, None).is_err());
        tx.remove_asset(set).await.unwrap();
        assert_eq!(tx.reference_digests(set).await.unwrap(), [""; 0]);
    }
}
