//! What is sent, and where.

use std::{env, process::Command, time::Duration};

use futures::future::try_join_all;

use super::*;

#[tokio::test]
async fn each_api_gets_the_whole_request() {
    for (api, header, key) in
        [(Api::OpenAi, "authorization", "Bearer hunter2"), (Api::Anthropic, "x-api-key", "hunter2")]
    {
        let server = Scripted::in_turn([good()]);
        assert_eq!(ask(endpoint(server.url(), api)).await.unwrap().json(), Ok(verdict()));
        let ([seen], request) = (&server.seen()[..], request()) else { panic!("not one request") };
        assert_eq!((seen.api, seen.model.as_str(), seen.headers[header].as_str()), (api, "small", key));
        assert_eq!((&seen.instructions, seen.data.as_str()), (&request.instructions, request.data.as_str()));
        assert_eq!((&seen.schema, &seen.body["max_tokens"]), (&request.schema, &json!(200)));
        assert_eq!(seen.body["temperature"], 0);
        assert!(api == Api::Anthropic || seen.body["response_format"]["json_schema"]["strict"] == true);
    }
}

#[tokio::test]
async fn the_key_goes_where_the_server_looks_for_it() {
    let server = Scripted::in_turn([good()]);
    let azure = server.url().replace("/v1", "/openai/deployments/small?api-version=2024-10-21");
    let keyless = |url| Endpoint { key: "".into(), ..endpoint(url, Api::OpenAi) };
    ask(endpoint(azure, Api::OpenAi)).await.unwrap();
    ask(keyless(server.url())).await.unwrap();
    ask(keyless(server.url().replace("//", "//me:pw@"))).await.unwrap();

    let seen = server.seen();
    let sent = |name| seen.iter().map(|seen| seen.headers.get(name).map(String::as_str)).collect::<Vec<_>>();
    assert_eq!(seen[0].target, "/openai/deployments/small/chat/completions?api-version=2024-10-21");
    assert_eq!(sent("api-key"), [Some("hunter2"), None, None]);
    assert_eq!(sent("authorization"), [None, None, Some("Basic bWU6cHc=")]);
}

#[tokio::test]
async fn a_nullable_enum_suits_both_apis() {
    let mood = json!({"type": ["string", "null"], "enum": ["angry", null]});
    let schema = object(json!({"type": {"type": "array", "items": object(json!({"enum": mood}))}}));
    for api in Api::ALL {
        let server = Scripted::in_turn([good()]);
        client(&server, api).complete(&Request { schema: schema.clone(), ..request() }).await.unwrap();
        assert_eq!(server.seen()[0].schema["properties"]["type"]["items"]["properties"]["enum"]["enum"], mood["enum"]);
    }
}

#[tokio::test]
async fn a_schema_outside_the_subset_is_an_error_and_is_not_worked_around() {
    let mut optional = request().schema;
    optional["required"] = json!(["mood"]);
    let open = object(json!({"caller": {"type": "object", "properties": {}}}));
    for (apis, schema) in [
        (&Api::ALL[..], json!({"type": "array", "items": {"type": "string"}})),
        (&Api::ALL, open),
        (&Api::ALL, object(json!({"mood": {"oneOf": [{"type": "string"}]}}))),
        (&Api::ALL, object(json!({"mood": {"type": "string", "enum": []}}))),
        (&[Api::OpenAi], optional),
        (&[Api::Anthropic], object(json!({"turn": {"type": "integer", "minimum": 0}}))),
    ] {
        for &api in apis {
            let server = Scripted::in_turn([good()]);
            let outcome = client(&server, api).complete(&Request { schema: schema.clone(), ..request() }).await;
            assert_eq!((outcome, server.rejected().len()), (Err(Error::BadSchema), 1), "{api:?} {schema}");
        }
    }
}

#[tokio::test]
async fn no_more_are_in_flight_than_the_concurrency() {
    let server = Scripted::in_turn([good().after(Duration::from_millis(30))]);
    let llm = connect(&Endpoint { concurrency: 2, ..endpoint(server.url(), Api::OpenAi) }).unwrap();
    let request = request();
    try_join_all((0..8).map(|_| llm.complete(&request))).await.unwrap();
    assert!(server.seen().len() == 8 && server.most_at_once() <= 2);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Scripted::in_turn([good()]);
    for (api, status) in [(Api::OpenAi, 307), (Api::Anthropic, 301)] {
        let redirect = Answer::raw(status, "").header("location", elsewhere.url() + "/chat/completions");
        assert_eq!(outcome(api, redirect).await, Err(Error::Redirected(status)));
    }
    assert!(elsewhere.seen().is_empty() && elsewhere.rejected().is_empty());
}

/// Runs another test in a process of its own, since the variables are the whole process's.
#[test]
fn a_loopback_request_takes_no_proxy() {
    let proxy = Scripted::in_turn([good()]);
    let run = Command::new(env::current_exe().unwrap())
        .args(["--exact", "requests::each_api_gets_the_whole_request"])
        .env_clear()
        .env("http_proxy", proxy.url().trim_end_matches("/v1"))
        .output()
        .unwrap();
    assert_eq!(proxy.rejected(), [""; 0]);
    assert!(String::from_utf8_lossy(&run.stdout).contains("1 passed"), "{run:?}");
}
