//! Closing a connection on a body that is still arriving resets it, and the client may never read why.

use std::{future::pending, task::Poll, time::Duration};

use axum::body::{Body, BodyDataStream, HttpBody};
use futures::{StreamExt, stream::poll_fn};
use tokio::{runtime::Handle, time::timeout};

const LINGER: Duration = Duration::from_secs(3);
/// A body that ends within this leaves its connection fit for another request.
const DRAINED_BYTES: usize = 1 << 20;

struct Unread(Option<BodyDataStream>);

/// The same body, which keeps its connection open a little if it is dropped unread.
pub fn lingering(body: Body) -> Body {
    if body.is_end_stream() {
        return body;
    }
    let mut unread = Unread(Some(body.into_data_stream()));
    Body::from_stream(poll_fn(move |context| {
        let Unread(rest) = &mut unread;
        let next = rest.as_mut().map_or(Poll::Ready(None), |rest| rest.poll_next_unpin(context));
        if matches!(next, Poll::Ready(None | Some(Err(_)))) {
            *rest = None;
        }
        next
    }))
}

impl Drop for Unread {
    fn drop(&mut self) {
        let (Some(mut rest), Ok(runtime)) = (self.0.take(), Handle::try_current()) else { return };
        runtime.spawn(timeout(LINGER, async move {
            let mut drained = 0;
            while let Some(Ok(chunk)) = rest.next().await {
                drained += chunk.len();
                if drained > DRAINED_BYTES {
                    pending::<()>().await;
                }
            }
        }));
    }
}
