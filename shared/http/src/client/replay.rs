//! A streamed body that can be sent again, if it was refused near its start.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Poll, ready},
};

use axum::body::{Body, BodyDataStream};
use bytes::Bytes;
use futures::{
    Stream, StreamExt,
    stream::{Fuse, poll_fn},
};

/// More than the sockets between can swallow before a refusal is heard.
const KEPT_BYTES: usize = 32 << 20;

#[derive(Clone)]
pub struct Replay(Arc<Mutex<Tape>>);

struct Tape {
    /// All that was read, until that is too much.
    kept: Option<Vec<Bytes>>,
    length: usize,
    rest: Fuse<BodyDataStream>,
    attempt: u32,
}

impl Replay {
    pub fn new(body: Body) -> Self {
        let tape = Tape { kept: Some(Vec::new()), length: 0, rest: body.into_data_stream().fuse(), attempt: 0 };
        Self(Arc::new(Mutex::new(tape)))
    }

    /// The body from its start. It fails once the tape is rewound.
    pub fn stream(&self) -> impl Stream<Item = Result<Bytes, axum::Error>> + use<> {
        let (replay, attempt, mut place) = (self.clone(), self.tape().attempt, 0);
        poll_fn(move |context| {
            let tape = &mut *replay.tape();
            if tape.attempt != attempt {
                return Poll::Ready(Some(Err(axum::Error::new("the body is being sent again"))));
            }
            let chunk = match tape.kept.as_ref().and_then(|kept| kept.get(place)) {
                Some(chunk) => Some(Ok(chunk.clone())),
                None => ready!(tape.rest.poll_next_unpin(context)).map(|chunk| chunk.inspect(|it| tape.keep(it))),
            };
            place += 1;
            Poll::Ready(chunk)
        })
    }

    /// False if too much has gone by.
    pub fn rewind(&self) -> bool {
        let mut tape = self.tape();
        tape.attempt += u32::from(tape.kept.is_some());
        tape.kept.is_some()
    }

    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tape {
    fn keep(&mut self, chunk: &Bytes) {
        self.length = self.length.saturating_add(chunk.len());
        match &mut self.kept {
            Some(kept) if self.length <= KEPT_BYTES => kept.push(chunk.clone()),
            kept => *kept = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::{TryStreamExt, stream::iter};

    use super::*;

    fn replay_of(chunks: [Bytes; 3]) -> Replay {
        Replay::new(Body::from_stream(iter(chunks.map(Ok::<_, axum::Error>))))
    }

    #[tokio::test]
    async fn a_second_attempt_has_the_whole_body_and_the_first_no_more() {
        let replay = replay_of(["a", "b", "c"].map(Bytes::from));
        let mut first = replay.stream();
        assert_eq!(first.try_next().await.unwrap().unwrap(), "a");
        assert!(replay.rewind());
        assert!(first.try_next().await.is_err());
        assert_eq!(replay.stream().try_collect::<Vec<_>>().await.unwrap(), ["a", "b", "c"]);
    }

    #[tokio::test]
    async fn a_long_body_is_not_kept() {
        let half = Bytes::from(vec![0; KEPT_BYTES / 2]);
        let replay = replay_of([half.clone(), half.clone(), half]);
        assert_eq!(replay.stream().count().await, 3);
        assert!(!replay.rewind());
    }
}
