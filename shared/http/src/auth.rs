//! Lets in the holder of one key.

use axum::{
    Router,
    extract::Request,
    http::header::{AUTHORIZATION, WWW_AUTHENTICATE},
    middleware::{Next, from_fn},
    response::IntoResponse,
};
use callmem_domain::Tenant;

use crate::{Code, Grant};

/// `routes`, acting for `tenant`, and refusing every request that does not bear `key`.
pub fn behind_key(routes: Router, key: &str, tenant: Tenant) -> Router {
    // Hashes compare in constant time.
    let expected = blake3::hash(key.as_bytes());
    routes.layer(from_fn(move |mut request: Request, next: Next| {
        let given = request.headers().get(AUTHORIZATION).and_then(|header| header.to_str().ok()?.split_once(' '));
        let is_admitted = given.is_some_and(|(scheme, key)| {
            scheme.eq_ignore_ascii_case("bearer") && blake3::hash(key.trim().as_bytes()) == expected
        });
        request.extensions_mut().insert(Grant::full(tenant.clone(), "admin-key"));
        async move {
            if is_admitted {
                return next.run(request).await;
            }
            let problem = Code::Unauthorized.because("send the key as `Authorization: Bearer KEY`");
            ([(WWW_AUTHENTICATE, "Bearer")], problem).into_response()
        }
    }))
}
