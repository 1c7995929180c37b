//! Who calls again and again.

use std::{cmp::Reverse, collections::HashMap, ops::Range};

use callmem_domain::{CustomerKey, Tenant};
use callmem_http::{
    Access, Problem,
    overview::{RepeatCaller, RepeatCallers},
};

use crate::Api;

const MOST_CALLS: u32 = 20_000;
const TOP: usize = 10;

pub async fn repeating(
    api: &Api,
    tenant: &Tenant,
    access: &Access,
    during: Range<i64>,
) -> Result<RepeatCallers, Problem> {
    let (mut tx, mut by_head) = (api.ports.store.read(tenant).await?, HashMap::<CustomerKey, u64>::new());
    for (customer, calls, was_merged) in tx.callers(during, MOST_CALLS).await? {
        let head = if was_merged { tx.family(customer).await?.members[0] } else { customer };
        *by_head.entry(head).or_default() += calls;
    }
    let (calls, customers) = (by_head.values().sum::<u64>(), by_head.len() as u64);
    let mut repeating = Vec::from_iter(by_head.into_iter().filter(|&(_, calls)| calls > 1));
    repeating.sort_unstable_by_key(|&(customer, calls)| (Reverse(calls), customer));

    let mut known = Vec::new();
    for &(head, calls) in repeating.iter().take(TOP) {
        if let Some(id) = api.ports.id_if_known(&mut tx, head).await? {
            access.about(Some(head), None);
            known.push((id, tx.family(head).await?.members, calls));
        }
    }
    drop(tx);
    let mut top = Vec::new();
    for (customer, family, calls) in known {
        top.push(RepeatCaller { customer, name: api.name_of(tenant, &family).await?, calls });
    }
    Ok(RepeatCallers { calls, more: calls == u64::from(MOST_CALLS), customers, repeating: repeating.len() as u64, top })
}
