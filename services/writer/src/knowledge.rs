use axum::Router;

use crate::Desk;

pub fn routes() -> Router<Desk> {
    Router::new()
}
