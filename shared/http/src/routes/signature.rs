//! What a handler's own types say of its operation.

use axum::{
    Extension, Json,
    body::{Body, Bytes},
    extract::{Multipart, Request, State},
    http::{HeaderMap, StatusCode},
    response::{Html, Response, Sse},
};
use schemars::{JsonSchema, SchemaGenerator};

use super::{Operation, media, operation::opaque};
use crate::{Access, Lines, Path, Payload, Problem, Query};

/// An extractor that a handler may take.
#[diagnostic::on_unimplemented(note = "take callmem_http's Path, Query and Payload, of types that derive JsonSchema")]
pub trait Input {
    fn describe(_: &mut Operation) {}
}

/// What a handler may give.
#[diagnostic::on_unimplemented(note = "give Json or Lines of a type that derives JsonSchema, or a Response")]
pub trait Output {
    fn describe(_: &mut Operation) {}
}

impl<T> Input for State<T> {}
impl<T> Input for Extension<T> {}
impl<T> Input for Option<Extension<T>> {}
impl<T> Input for Path<T> {}
impl Input for Access {}
impl Input for HeaderMap {}
impl Input for Request {}
impl Input for Body {}
impl Input for Bytes {}
impl Input for Multipart {}

impl<T: Input, Rejection> Input for Result<T, Rejection> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

impl<T: JsonSchema> Input for Query<T> {
    fn describe(operation: &mut Operation) {
        operation.queries.push(T::json_schema);
    }
}

impl<T: JsonSchema> Input for Payload<T> {
    fn describe(operation: &mut Operation) {
        operation.takes.insert(media::JSON, SchemaGenerator::subschema_for::<T>);
    }
}

impl Output for () {}
impl Output for StatusCode {}
impl Output for Response {}
impl Output for Body {}
impl Output for String {}
impl Output for &'static str {}

impl<T: JsonSchema> Output for Json<T> {
    fn describe(operation: &mut Operation) {
        operation.gives.insert(media::JSON, SchemaGenerator::subschema_for::<T>);
    }
}

impl<T: JsonSchema> Output for Lines<T> {
    fn describe(operation: &mut Operation) {
        operation.gives.insert(media::LINES, SchemaGenerator::subschema_for::<T>);
    }
}

impl<T> Output for Html<T> {
    fn describe(operation: &mut Operation) {
        operation.gives.entry(media::HTML).or_insert(opaque);
    }
}

impl<Events> Output for Sse<Events> {
    fn describe(operation: &mut Operation) {
        operation.gives.entry(media::EVENTS).or_insert(opaque);
    }
}

impl<T: Output> Output for Result<T, Problem> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

impl<Head, T: Output> Output for (Head, T) {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

impl<Headers, T: Output> Output for (StatusCode, Headers, T) {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

#[diagnostic::on_unimplemented(note = "each argument must be a callmem_http::Input, and the result an Output")]
pub trait Signature<Arguments> {
    fn describe(operation: &mut Operation);
}

macro_rules! signatures {
    ($(($($argument:ident)*))*) => {$(
        impl<Handler, Answer, $($argument: Input),*> Signature<($($argument,)*)> for Handler
        where
            Handler: FnOnce($($argument),*) -> Answer,
            Answer: Future<Output: Output>,
        {
            fn describe(operation: &mut Operation) {
                $($argument::describe(operation);)*
                <Answer::Output as Output>::describe(operation);
            }
        }
    )*};
}

signatures! { () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) }
