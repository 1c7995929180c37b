//! What a person can ask about themselves: where they are in what is stored, and a copy of it.

mod export;
mod locate;
mod page;

use callmem_http::{About, Action, Operation, Routes, Scope, media, subjects::Export};

use crate::Api;

pub fn routes() -> Routes<Api> {
    let locate = Operation::post("/v1/customers/locate", "Locate a person").needs(Scope::Read);
    let export = Operation::get("/v1/customers/{id}/export", "Export a customer's data");
    let export = export.needs(Scope::Read).about(About::Customer).audited(Action::Export);
    Routes::new()
        .add(locate.about(About::Tenant).audited(Action::Read), locate::locate)
        .add(export.gives_as::<Export>(media::JSON).gives(media::HTML), export::export)
}
