//! An HTTP server on the loopback interface that keeps what is posted to it.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicU16, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
};
use serde_json::Value;
use tokio::{net::TcpListener, runtime::Runtime};

/// It answers `/slow` never, `/moved` with a redirect, and the rest with the status that it was last given.
pub struct Receiver {
    pub url: String,
    inbox: Arc<Inbox>,
    _runtime: Runtime,
}

#[derive(Clone, Debug)]
pub struct Post {
    path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

struct Inbox {
    posts: Mutex<Vec<Post>>,
    status: AtomicU16,
}

impl Receiver {
    pub fn start() -> Self {
        let (runtime, inbox) =
            (Runtime::new().unwrap(), Arc::new(Inbox { posts: Mutex::default(), status: 200.into() }));
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, Router::new().fallback(receive).with_state(inbox.clone())).into_future());
        Self { url, inbox, _runtime: runtime }
    }

    pub fn answer_with(&self, status: u16) {
        self.inbox.status.store(status, Relaxed);
    }

    pub fn posts(&self, path: &str) -> Vec<Post> {
        self.inbox.posts.lock().unwrap().iter().filter(|post| post.path == path).cloned().collect()
    }
}

impl Post {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

async fn receive(State(inbox): State<Arc<Inbox>>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    inbox.posts.lock().unwrap().push(Post { path: uri.path().into(), headers, body });
    match uri.path() {
        "/slow" => std::future::pending().await,
        "/moved" => Redirect::temporary("/elsewhere").into_response(),
        _ => StatusCode::from_u16(inbox.status.load(Relaxed)).unwrap().into_response(),
    }
}

/// Asks until there is an answer, for far longer than it should take.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let pause = || thread::sleep(Duration::from_millis(100));
    (0..1800).find_map(|_| ask().ok_or_else(pause).ok()).expect("it never happened")
}
