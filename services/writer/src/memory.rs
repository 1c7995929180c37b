//! What turns records into memory, and the routes by which people overrule it.

mod corrections;
mod folder;
mod merges;
mod rulings;
mod settler;

use callmem_domain::{CustomerKey, Tenant};
use callmem_http::{About, Action, Operation, Problem, Routes, Scope, memory::unknown_customer};
use callmem_runtime::Supervisor;
use callmem_store::models::Samples;

use crate::Desk;

pub fn routes() -> Routes<Desk> {
    Routes::new()
        .add(
            Operation::post("/v1/customers/{id}/facts/{fact}/correct", "Correct a fact")
                .needs(Scope::Write)
                .about(About::Customer)
                .audited(Action::Correction),
            corrections::correct,
        )
        .add(
            Operation::post("/v1/customers/{id}/facts/{fact}/reject", "Reject a fact")
                .needs(Scope::Write)
                .about(About::Customer)
                .audited(Action::Correction),
            rulings::reject,
        )
        .add(
            Operation::post("/v1/customers/{id}/commitments/{commitment}/close", "Close a commitment")
                .needs(Scope::Write)
                .about(About::Customer)
                .audited(Action::Correction),
            rulings::close,
        )
        .add(
            Operation::post("/v1/customers/{id}/merge", "Merge a customer")
                .needs(Scope::Write)
                .about(About::Customer)
                .audited(Action::Correction),
            merges::merge,
        )
        .add(
            Operation::post("/v1/customers/{id}/unmerge", "Unmerge a customer")
                .needs(Scope::Write)
                .about(About::Customer)
                .audited(Action::Correction),
            merges::unmerge,
        )
}

pub fn start(workers: &mut Supervisor, samples: Samples, at_once: usize) {
    workers.work(folder::Folder { samples }, at_once);
    workers.work(settler::Settler, 1);
}

impl Desk {
    async fn known_family(&self, tenant: &Tenant, customer: &str) -> Result<Vec<CustomerKey>, Problem> {
        self.ports.family_of(tenant, customer).await?.ok_or_else(unknown_customer)
    }
}
