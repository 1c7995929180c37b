//! Links that sign one browser in as the admin key. Each works once, and only in the process that made it.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use callmem_http::{CONSOLE, Code, Problem, Query};
use futures::{
    StreamExt,
    stream::{BoxStream, unfold},
};
use serde::Deserialize;
use tokio::sync::watch;

use super::{Kind, Voucher, turned_away};
use crate::{Gate, cookie::Secret};

const PATH: &str = "/console/enter";
const TICKET: &str = "ticket";

/// There is one link at a time. Using it makes the next.
#[derive(Clone)]
pub struct Invitations {
    name: &'static str,
    current: watch::Sender<Secret>,
}

#[derive(Deserialize)]
struct Shown {
    ticket: String,
}

impl Invitations {
    /// `name` is what the console calls whoever comes in.
    pub fn new(name: &'static str) -> Self {
        Self { name, current: watch::Sender::new(Secret::generate()) }
    }

    /// The path of each link in turn.
    pub fn paths(&self) -> BoxStream<'static, String> {
        let mut secrets = self.current.subscribe();
        secrets.mark_changed();
        let next = async |mut secrets: watch::Receiver<Secret>| {
            secrets.changed().await.ok()?;
            let path = format!("{PATH}?ticket={}", secrets.borrow_and_update().derive(TICKET));
            Some((path, secrets))
        };
        unfold(secrets, next).boxed()
    }

    fn spend(&self, ticket: &str) -> bool {
        self.current.send_if_modified(|secret| {
            let is_right = secret.gives(TICKET, ticket);
            if is_right {
                *secret = Secret::generate();
            }
            is_right
        })
    }
}

pub fn routes() -> Router<Arc<Gate>> {
    Router::new().route(PATH, get(enter))
}

async fn enter(
    State(gate): State<Arc<Gate>>,
    headers: HeaderMap,
    Query(shown): Query<Shown>,
) -> Result<Response, Problem> {
    let (Some(invitations), Some((_, grant))) = (&gate.invitations, &gate.admin) else {
        return Err(Code::NotFound.because("this server gives out no links"));
    };
    if invitations.spend(&shown.ticket) {
        gate.welcome(&headers, (grant, Voucher::AdminKey), invitations.name, "GET /console/enter").await
    } else if gate.cookie(Kind::Session, &headers).read(&headers).is_some() {
        Ok(Redirect::to(CONSOLE).into_response())
    } else {
        Ok(turned_away("used"))
    }
}
