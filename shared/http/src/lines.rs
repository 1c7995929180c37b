use std::marker::PhantomData;

use axum::{
    body::Body,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt};
use serde::Serialize;

use crate::media;

/// An answer of JSON Lines, each made as the one before it is read.
pub struct Lines<T>(Body, PhantomData<fn() -> T>);

impl<T: Serialize> Lines<T> {
    pub fn new(items: impl Stream<Item = T> + Send + 'static) -> Self {
        Self(Body::from_stream(items.map(|item| serde_json::to_string(&item).map(|line| line + "\n"))), PhantomData)
    }
}

impl<T> IntoResponse for Lines<T> {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, media::LINES)], self.0).into_response()
    }
}
