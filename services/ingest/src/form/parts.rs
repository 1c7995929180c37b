//! A form's parts, with a bound on what lies between them.
//!
//! The parser keeps all that it reads while it looks for the next part. With a boundary that is not the body's, that
//! would be the whole of a recording.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use axum::{
    body::Body,
    extract::{FromRequest, Multipart, Request, multipart::Field},
};
use callmem_http::{Code, Problem};
use futures::{StreamExt, stream};

use crate::upload::unreadable;

const MAX_BETWEEN_PARTS: usize = 64 << 10;
/// The most that one chunk counts for, as the parser takes a few of any size before it looks.
const MAX_OF_A_CHUNK: usize = MAX_BETWEEN_PARTS / 8;

pub struct Parts {
    form: Multipart,
    search: Arc<Search>,
}

#[derive(Default)]
struct Search {
    is_on: AtomicBool,
    bytes: AtomicUsize,
}

impl Parts {
    pub async fn of(request: Request) -> Result<Self, Problem> {
        let search = Arc::new(Search::default());
        let watched = search.clone();
        let watch = move |chunk: Result<axum::body::Bytes, axum::Error>| {
            let search = watched.clone();
            async move {
                // The parser reads for as long as bytes are ready, and only then looks at them.
                tokio::task::yield_now().await;
                let chunk = chunk.map_err(io::Error::other)?;
                let counted = chunk.len().min(MAX_OF_A_CHUNK);
                if search.is_on.load(Relaxed) && search.bytes.fetch_add(counted, Relaxed) > MAX_BETWEEN_PARTS {
                    return Err(io::Error::other("no part was found"));
                }
                Ok(chunk)
            }
        };
        // It also takes a form for cut short if the first boundary and the body's end reach it at once.
        let pause = stream::once(tokio::task::yield_now()).filter_map(async |()| None);
        let request = request.map(|body| Body::from_stream(body.into_data_stream().then(watch).chain(pause)));
        let form = Multipart::from_request(request, &());
        let unnamed = |_| Code::BadRequest.because("send a form as multipart/form-data, with its boundary named");
        Ok(Self { form: form.await.map_err(unnamed)?, search })
    }

    pub async fn next(&mut self) -> Result<Option<Field<'_>>, Problem> {
        self.search.bytes.store(0, Relaxed);
        self.search.is_on.store(true, Relaxed);
        let part = self.form.next_field().await;
        self.search.is_on.store(false, Relaxed);
        part.map_err(|error| match self.search.bytes.load(Relaxed) {
            ..=MAX_BETWEEN_PARTS => unreadable(error.body_text()),
            _ => Code::BadRequest.because("the form's next part was not found; check the boundary in its Content-Type"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PART: &str = "--named\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n";

    /// A form with 1.6 MB between `start` and `end`.
    async fn parts(start: &'static str, end: String) -> Parts {
        let filler = "x".repeat(100_000);
        let chunks = [start.to_owned() + &filler].into_iter().chain(vec![filler; 15]).chain([end]);
        let request = Request::post("/").header("content-type", "multipart/form-data; boundary=named");
        Parts::of(request.body(Body::from_stream(stream::iter(chunks.map(io::Result::Ok)))).unwrap()).await.unwrap()
    }

    #[tokio::test]
    async fn a_form_that_arrives_in_one_piece_is_read() {
        let request = Request::post("/").header("content-type", "multipart/form-data; boundary=named");
        let mut form = Parts::of(request.body(format!("{PART}x\r\n--named--").into()).unwrap()).await.unwrap();
        assert_eq!(form.next().await.unwrap().unwrap().text().await.unwrap(), "x");
    }

    #[tokio::test]
    async fn only_a_part_can_be_long() {
        for start in ["--another\r\n", "--named\r\nContent-Disposition: "] {
            let refusal = parts(start, String::new()).await.next().await.unwrap_err();
            assert!(refusal.detail.contains("check the boundary"), "{refusal}");
        }
        let mut form = parts(PART, format!("\r\n{PART}x\r\n--named--\r\n")).await;
        for length in [1_600_000, 1] {
            assert_eq!(form.next().await.unwrap().unwrap().bytes().await.unwrap().len(), length);
        }
        assert!(form.next().await.unwrap().is_none());
    }
}
