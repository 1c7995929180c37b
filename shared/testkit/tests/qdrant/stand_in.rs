//! A gRPC server with as much of Qdrant's API as the adapter uses, in the messages that qdrant-client publishes.

use std::{
    collections::HashMap,
    convert::Infallible,
    future::ready,
    sync::{Arc, Mutex},
};

use ::qdrant_client::qdrant::*;
use tokio::{net::TcpListener, task::JoinHandle};
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::{
    Status,
    body::Body,
    codegen::http::{Request, Response},
    server::Grpc,
    transport::{Server, server::TcpIncoming},
};
use tonic_prost::ProstCodec;
use tower::service_fn;

use super::collection::Collection;

pub const API_KEY: &str = "the-stand-ins-key";

pub struct StandIn {
    pub url: String,
    serving: JoinHandle<()>,
    stop: DropGuard,
}

#[derive(Default)]
struct Collections(HashMap<String, Collection>);

impl StandIn {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, stop) = (format!("http://{}", listener.local_addr().unwrap()), CancellationToken::new());
        let (state, incoming) =
            (Arc::<Mutex<Collections>>::default(), TcpIncoming::from(listener).with_nodelay(Some(true)));
        let service = service_fn(move |request| route(state.clone(), request));
        let stopped = stop.clone().cancelled_owned();
        let serve = async { Server::builder().serve_with_incoming_shutdown(service, incoming, stopped).await.unwrap() };
        Self { url, serving: tokio::spawn(serve), stop: stop.drop_guard() }
    }

    pub async fn stop(self) {
        drop(self.stop);
        self.serving.await.unwrap();
    }
}

async fn route(state: Arc<Mutex<Collections>>, request: Request<Body>) -> Result<Response<Body>, Infallible> {
    macro_rules! answer {
        (|$all:ident, $asked:ident: $message:ty| $answer:expr) => {{
            let answer = |$all: &mut Collections, $asked: $message| -> Result<_, Status> { Ok($answer) };
            let method = service_fn(move |request: tonic::Request<$message>| {
                ready(answer(&mut state.lock().unwrap(), request.into_inner()).map(tonic::Response::new))
            });
            Grpc::new(ProstCodec::default()).unary(method, request).await
        }};
    }
    if request.headers().get("api-key").is_none_or(|key| key != API_KEY) {
        return Ok(Status::unauthenticated("Invalid API key or JWT").into_http());
    }
    Ok(match request.uri().path() {
        "/qdrant.Collections/CollectionExists" => answer!(|all, it: CollectionExistsRequest| {
            let result = Some(CollectionExists { exists: all.0.contains_key(&it.collection_name) });
            CollectionExistsResponse { result, ..Default::default() }
        }),
        "/qdrant.Collections/Create" => answer!(|all, it: CreateCollection| all.create(it)?),
        "/qdrant.Collections/Get" => {
            answer!(|all, it: GetCollectionInfoRequest| all.named(&it.collection_name)?.info())
        }
        "/qdrant.Points/CreateFieldIndex" => {
            answer!(|all, it: CreateFieldIndexCollection| all.named(&it.collection_name)?.index_field(it))
        }
        "/qdrant.Points/Upsert" => answer!(|all, it: UpsertPoints| all.named(&it.collection_name)?.upsert(it)?),
        "/qdrant.Points/Delete" => answer!(|all, it: DeletePoints| all.named(&it.collection_name)?.delete(it)?),
        "/qdrant.Points/Count" => answer!(|all, it: CountPoints| all.named(&it.collection_name)?.count(it)?),
        "/qdrant.Points/Facet" => answer!(|all, it: FacetCounts| all.named(&it.collection_name)?.facet(it)?),
        "/qdrant.Points/Scroll" => answer!(|all, it: ScrollPoints| all.named(&it.collection_name)?.scroll(it)?),
        "/qdrant.Points/Query" => answer!(|all, it: QueryPoints| all.named(&it.collection_name)?.query(it)?),
        other => Status::unimplemented(other).into_http(),
    })
}

impl Collections {
    fn create(&mut self, request: CreateCollection) -> Result<CollectionOperationResponse, Status> {
        if self.0.contains_key(&request.collection_name) {
            return Err(Status::already_exists("the collection already exists"));
        }
        self.0.insert(request.collection_name.clone(), Collection::new(request)?);
        Ok(CollectionOperationResponse { result: true, ..Default::default() })
    }

    fn named(&mut self, name: &str) -> Result<&mut Collection, Status> {
        self.0.get_mut(name).ok_or_else(|| Status::not_found("the collection does not exist"))
    }
}
