//! The adapters, over HTTP.

mod dialects;
mod failures;
mod llama;
mod replies;
mod requests;

use std::sync::Arc;

use callmem_domain::MaskedText;
use callmem_llm::{Endpoint, Error, Llm, Reply, Request, connect};
use callmem_scripted::{Answer, Api, Scripted};
use serde_json::{Value, json};

fn request() -> Request {
    Request {
        instructions: "Say how the caller feels, and why. Answer in JSON with `mood` and `reason`.".into(),
        data: MaskedText::derived("My parcel is a week late, and I am furious. The code was ****.".into()),
        schema: object(json!({"mood": {"type": "string", "enum": ["angry", "calm"]}, "reason": {"type": "string"}})),
        max_output_tokens: 200,
    }
}

fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn verdict() -> Value {
    json!({"mood": "angry", "reason": "a late parcel"})
}

fn good() -> Answer {
    Answer::json(verdict())
}

fn endpoint(url: String, api: Api) -> Endpoint {
    let api = api.name().parse().unwrap();
    Endpoint { url, model: "small".into(), key: "hunter2".into(), api, ..Endpoint::default() }
}

fn client(server: &Scripted, api: Api) -> Arc<dyn Llm> {
    connect(&endpoint(server.url(), api)).unwrap()
}

async fn ask(endpoint: Endpoint) -> Result<Reply, Error> {
    connect(&endpoint).unwrap().complete(&request()).await
}

/// What comes of one attempt that is answered so.
async fn outcome(api: Api, answer: Answer) -> Result<Reply, Error> {
    let server = Scripted::in_turn([answer]);
    ask(Endpoint { retries: 0, ..endpoint(server.url(), api) }).await
}
