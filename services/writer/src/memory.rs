//! What turns records into memory, and the routes by which people overrule it.

mod corrections;
mod folder;
mod merges;
mod rulings;
mod settler;

use axum::{Router, routing::post};
use callmem_domain::{CustomerKey, Tenant};
use callmem_http::{Problem, memory::unknown_customer};
use callmem_runtime::Supervisor;

use crate::Desk;

pub fn routes() -> Router<Desk> {
    Router::new()
        .route("/v1/customers/{id}/facts/{fact}/correct", post(corrections::correct))
        .route("/v1/customers/{id}/facts/{fact}/reject", post(rulings::reject))
        .route("/v1/customers/{id}/commitments/{commitment}/close", post(rulings::close))
        .route("/v1/customers/{id}/merge", post(merges::merge))
        .route("/v1/customers/{id}/unmerge", post(merges::unmerge))
}

pub fn start(workers: &mut Supervisor) {
    workers.work(folder::Folder, 1);
    workers.work(settler::Settler, 1);
}

impl Desk {
    async fn known_family(&self, tenant: &Tenant, customer: &str) -> Result<Vec<CustomerKey>, Problem> {
        self.ports.family_of(tenant, customer).await?.ok_or_else(unknown_customer)
    }
}
