//! The packs that a tenant has promoted.

use std::time::Duration;

use callmem_domain::{RecordType, Tenant};
use callmem_reading::{Shelf, TaskPack};
use callmem_runtime::{Failure, Ports};

use crate::{ExtractorCpu, Recipes};

pub struct Promoted {
    pub shelf: Shelf,
    /// How long a pack may take over 2,000 tokens.
    pub patience: Duration,
    /// For work on scratch stores, where the tenant's tasks and packs are.
    pub home: Option<(Ports, Tenant)>,
}

impl Promoted {
    /// Whose tasks and packs hold for work on these stores.
    pub(crate) fn home_of<'a>(&'a self, own: (&'a Ports, &'a Tenant)) -> (&'a Ports, &'a Tenant) {
        self.home.as_ref().map_or(own, |(ports, tenant)| (ports, tenant))
    }
}

impl ExtractorCpu {
    /// The packs that do tasks in the main one's place, and what decides each task's candidates. The store is asked for
    /// each call, so every extractor follows a promotion at once.
    pub(crate) async fn line_up(
        &self,
        (ports, tenant): (&Ports, &Tenant),
        may_serve: impl Fn(RecordType) -> bool,
    ) -> Result<(Vec<TaskPack>, Recipes), Failure> {
        let Promoted { shelf, patience, .. } = &self.promoted;
        let mut serving = ports.store.read(tenant).await?.duties().await?.serving;
        serving.retain(|&task, _| may_serve(task));

        let mut packs = shelf.packs((ports, tenant), &serving, *patience).await?;
        for pack in &self.task_packs {
            let left = Vec::from_iter(pack.tasks().iter().copied().filter(|task| !serving.contains_key(task)));
            packs.extend((!left.is_empty()).then(|| pack.clone().doing(left, *patience)));
        }
        let mut recipes = self.recipes.clone();
        serving.into_iter().for_each(|(task, duty)| recipes.entry(task).or_default().push_str(&duty.pack));
        Ok((packs, recipes))
    }
}
