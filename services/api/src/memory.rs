use axum::Router;

use crate::Api;

pub fn routes() -> Router<Api> {
    Router::new()
}
