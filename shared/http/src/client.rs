//! The one client of the routes, in process or over HTTP.

mod remote;
mod replay;

use std::io;

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Request, header::CONTENT_TYPE, request::Builder},
};
use bytes::Bytes;
use callmem_domain::Tenant;
use futures::{
    Stream, StreamExt, TryStreamExt,
    future::ready,
    stream::{BoxStream, iter, once, try_unfold},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use remote::Remote;
use reqwest::Url;
use serde::{Serialize, de::DeserializeOwned};
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
};
use tower::ServiceExt;

use crate::{
    Accepted, Code, Conversation, Grant, ImportOptions, Imported, ListOptions, Listed, Listing, Problem, RawTranscript,
    WaitOptions, media,
};

/// How long each request for an unsettled conversation is held.
const WAIT_SECONDS: u64 = 30;

/// Calls the services' routes, for one tenant.
#[derive(Clone)]
pub struct Client(Way);

#[derive(Clone)]
enum Way {
    InProcess(Router, Grant),
    Remote(Remote),
}

impl Client {
    /// For whoever has the stores themselves, and so may do anything.
    pub fn in_process(router: Router, tenant: Tenant) -> Self {
        Self(Way::InProcess(router, Grant::full(tenant, "command-line")))
    }

    /// With `tenant`, the server refuses a key that is another's.
    pub fn remote(url: &Url, key: &str, tenant: Option<&Tenant>) -> Result<Self, Problem> {
        Remote::new(url, key, tenant).map(Way::Remote).map(Self)
    }

    pub fn for_tenant(&self, tenant: Tenant) -> Self {
        self.regranted(|grant| grant.tenant = tenant)
    }

    /// Acts for somebody else, with their scopes, and under their name in the audit log.
    pub fn bearing(&self, grant: Grant) -> Self {
        self.regranted(|own| *own = grant)
    }

    /// A remote client stays as it is: its key alone says what it may do.
    fn regranted(&self, change: impl FnOnce(&mut Grant)) -> Self {
        let mut way = self.0.clone();
        if let Way::InProcess(_, grant) = &mut way {
            change(grant);
        }
        Self(way)
    }

    /// Streams a file of any supported kind. Its conversations are taken in as the answer is read, and one that is
    /// reported as accepted is durable.
    pub async fn import<F: Stream<Item = io::Result<Bytes>> + Send + 'static>(
        &self,
        options: &ImportOptions,
        file: F,
    ) -> Result<impl Stream<Item = Result<Accepted, Problem>> + use<F>, Problem> {
        Ok(imported(self.upload(Request::post("/v1/imports"), options, file).await?))
    }

    /// The same, for a multipart body that somebody else made.
    pub async fn import_form(
        &self,
        request: Builder,
        form: Body,
    ) -> Result<impl Stream<Item = Result<Accepted, Problem>> + use<>, Problem> {
        Ok(imported(self.send(request.method("POST").uri("/v1/imports"), form).await?))
    }

    pub async fn conversation(&self, id: &str) -> Result<Conversation, Problem> {
        self.get(format!("/v1/conversations/{}", segment(id))).await
    }

    /// The conversation, once it is searchable or has failed.
    pub async fn settled(&self, id: &str) -> Result<Conversation, Problem> {
        self.wait(id, false).await
    }

    /// The conversation, once its background work is done too.
    pub async fn summarized(&self, id: &str) -> Result<Conversation, Problem> {
        self.wait(id, true).await
    }

    /// Waits until no work is left on a conversation, as none is on one that has been erased.
    pub async fn outwait(&self, id: &str) -> Result<(), Problem> {
        match self.summarized(id).await {
            Err(problem) if problem.code != Code::NotFound => Err(problem),
            _ => Ok(()),
        }
    }

    async fn wait(&self, id: &str, summarized: bool) -> Result<Conversation, Problem> {
        let path =
            format!("/v1/conversations/{}?{}", segment(id), query(&WaitOptions { wait: WAIT_SECONDS, summarized })?);
        loop {
            let found: Conversation = self.get(path.clone()).await?;
            if found.heading.status.is_settled() && !(summarized && found.summarizing) {
                return Ok(found);
            }
        }
    }

    /// Takes up what a partial or failed conversation lacks.
    pub async fn retry(&self, id: &str) -> Result<(), Problem> {
        self.send(Request::post(format!("/v1/conversations/{}/retry", segment(id))), Body::empty()).await.map(drop)
    }

    /// Every conversation, or a customer's, newest first.
    pub fn list_all(&self, customer: Option<String>) -> impl Stream<Item = Result<Listed, Problem>> {
        self.list_matching(ListOptions { customer, ..ListOptions::default() })
    }

    pub fn list_matching(&self, filters: ListOptions) -> impl Stream<Item = Result<Listed, Problem>> {
        let pages = try_unfold(Some(filters), async |options| {
            let Some(options) = options else { return Ok::<_, Problem>(None) };
            let Listing { conversations, cursor } = self.list(&options).await?;
            let next = cursor.map(|cursor| ListOptions { cursor: Some(cursor), ..options });
            Ok(Some((iter(conversations).map(Ok), next)))
        });
        pages.try_flatten()
    }

    pub async fn raw_transcript(&self, id: &str) -> Result<RawTranscript, Problem> {
        self.get(format!("/v1/conversations/{}/raw", segment(id))).await
    }

    pub async fn list(&self, options: &ListOptions) -> Result<Listing, Problem> {
        self.get(format!("/v1/conversations?{}", query(options)?)).await
    }

    pub async fn get<T: DeserializeOwned>(&self, path: impl AsRef<str>) -> Result<T, Problem> {
        read(self.send(Request::get(path.as_ref()), Body::empty()).await?).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T, Problem> {
        self.json(Request::post(path), body).await
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T, Problem> {
        self.json(Request::put(path), body).await
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: impl AsRef<str>) -> Result<T, Problem> {
        read(self.send(Request::delete(path.as_ref()), Body::empty()).await?).await
    }

    pub async fn json<T: DeserializeOwned>(&self, request: Builder, body: &impl Serialize) -> Result<T, Problem> {
        read(self.send(request.header(CONTENT_TYPE, media::JSON), to_json(body)?.into()).await?).await
    }

    /// Streams a multipart body of `options` and `file`.
    pub async fn upload(
        &self,
        request: Builder,
        options: &impl Serialize,
        file: impl Stream<Item = io::Result<Bytes>> + Send + 'static,
    ) -> Result<Body, Problem> {
        let whole = |bytes| once(ready(Ok(bytes))).boxed();
        self.send_form(request, vec![("options", whole(to_json(options)?.into())), ("file", file.boxed())]).await
    }

    /// Streams a multipart body of these parts, each under its name.
    pub(crate) async fn send_form(
        &self,
        request: Builder,
        parts: Vec<(&'static str, BoxStream<'static, io::Result<Bytes>>)>,
    ) -> Result<Body, Problem> {
        let boundary = hex::encode(callmem_seal::random::<16>());
        let text = |text: String| once(ready(Ok(text.into()))).boxed();
        let mut pieces = Vec::new();
        for (name, part) in parts {
            let head = format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n");
            pieces.extend([text(head), part, text("\r\n".into())]);
        }
        pieces.push(text(format!("--{boundary}--\r\n")));
        let request = request.header(CONTENT_TYPE, format!("{}; boundary={boundary}", media::FORM));
        self.send(request, Body::from_stream(iter(pieces).flatten())).await
    }

    /// Gives the body of a successful answer, as it arrives.
    pub async fn send(&self, request: Builder, body: Body) -> Result<Body, Problem> {
        let mut request = request.body(body).map_err(|error| Code::BadRequest.because(error))?;
        let response = match &self.0 {
            Way::InProcess(router, grant) => {
                request.extensions_mut().insert(grant.clone());
                let Ok(response) = router.clone().oneshot(request).await;
                response
            }
            Way::Remote(remote) => remote.send(request).await?,
        };
        let (status, body) = (response.status(), response.into_body());
        if status.is_success() {
            return Ok(body);
        }
        Err(read(body).await.unwrap_or_else(|_| internal(format!("the request was answered with {status}"))))
    }
}

fn imported(answer: Body) -> impl Stream<Item = Result<Accepted, Problem>> {
    lines(answer).map(|line| match line? {
        Imported::Accepted(accepted) => Ok(accepted),
        Imported::Refused { error } => Err(error),
    })
}

/// Reads an answer of JSON Lines as it arrives.
pub fn lines<T: DeserializeOwned>(body: Body) -> impl Stream<Item = Result<T, Problem>> {
    text_lines(body).map(|line| from_json(line?.as_bytes()))
}

/// Reads the data of server-sent events as they arrive. One may be a problem document.
pub(crate) fn events<T: DeserializeOwned>(body: Body) -> impl Stream<Item = Result<T, Problem>> {
    let data = text_lines(body).try_filter_map(|line| ready(Ok(line.strip_prefix("data:").map(String::from))));
    data.and_then(|data| ready(from_json(data.as_bytes()).map_or_else(|_| from_json(data.as_bytes()), Err)))
}

fn text_lines(body: Body) -> impl Stream<Item = Result<String, Problem>> {
    let bytes = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    FramedRead::new(bytes, LinesCodec::new()).map_err(internal)
}

/// An empty answer reads as `()`.
pub async fn read<T: DeserializeOwned>(body: Body) -> Result<T, Problem> {
    from_json(&to_bytes(body, usize::MAX).await.map_err(internal)?)
}

fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(if json.is_empty() { b"null" } else { json })
        .map_err(|_| internal("the answer is not of the expected shape"))
}

pub fn query(options: &impl Serialize) -> Result<String, Problem> {
    serde_urlencoded::to_string(options).map_err(internal)
}

pub(crate) fn segment(id: &str) -> impl std::fmt::Display {
    utf8_percent_encode(id, NON_ALPHANUMERIC)
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<String, Problem> {
    serde_json::to_string(value).map_err(internal)
}

fn internal(cause: impl std::fmt::Display) -> Problem {
    Code::Internal.because(cause)
}
