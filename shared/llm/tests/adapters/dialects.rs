//! Models that do not take the usual request. The rejections are worded as their servers word them.

use callmem_llm::{Fault, Usage};
use callmem_scripted::Seen;

use super::{
    replies::{completion, message},
    *,
};

/// Makes two calls, which must both succeed, and returns all that was sent.
async fn sent_in_two_calls(api: Api, script: impl FnMut(&Seen) -> Answer + Send + 'static) -> Vec<Seen> {
    let server = Scripted::start(script);
    let llm = connect(&Endpoint { retries: 0, ..endpoint(server.url(), api) }).unwrap();
    for _ in 0..2 {
        assert_eq!(llm.complete(&request()).await.unwrap().json(), Ok(verdict()));
    }
    server.seen()
}

fn limits(seen: &[Seen]) -> Vec<u64> {
    seen.iter().filter_map(|seen| seen.max_output_tokens).collect()
}

#[tokio::test]
async fn an_openai_reasoning_model_is_learnt_once() {
    let seen = sent_in_two_calls(Api::OpenAi, |seen| {
        if seen.body.get("max_tokens").is_some() {
            Answer::error(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
        } else if seen.body.get("temperature").is_some() {
            Answer::error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        } else {
            good()
        }
    });
    assert_eq!(limits(&seen.await), [200; 4]);
}

#[tokio::test]
async fn an_anthropic_model_that_takes_no_temperature_gets_none() {
    let seen = sent_in_two_calls(Api::Anthropic, |seen| match seen.body.get("temperature") {
        Some(_) => Answer::error(400, "`temperature` is deprecated for this model."),
        None => good(),
    });
    assert_eq!(seen.await.len(), 3);
}

#[tokio::test]
async fn a_model_without_structured_output_is_shown_the_schema() {
    for (api, complaint) in [
        (Api::OpenAi, "Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model."),
        (Api::Anthropic, "'small' does not support output format."),
    ] {
        let script = move |seen: &Seen| if seen.schema.is_null() { good() } else { Answer::error(400, complaint) };
        let seen = sent_in_two_calls(api, script).await;
        assert!(seen.len() == 3 && seen[2].instructions.ends_with(&request().schema.to_string()));
    }
}

#[tokio::test]
async fn a_model_without_a_system_role_is_instructed_ahead_of_the_data() {
    let seen = sent_in_two_calls(Api::OpenAi, |seen| match seen.instructions.as_str() {
        "" => good(),
        _ => Answer::raw(400, json!({"object": "error", "message": "System role not supported"})),
    });
    assert_eq!(seen.await[2].data, format!("{}\n\n{}", request().instructions, request().data.as_str()));
}

#[tokio::test]
async fn nothing_is_learnt_from_a_request_that_fails_anyway() {
    let echo = Answer::error(400, "Cannot read {'temperature': 0, 'response_format': ...}");
    let server = Scripted::in_turn([echo.clone(), echo.clone(), echo, good()]);
    let llm = client(&server, Api::OpenAi);
    assert_eq!(llm.complete(&request()).await, Err(Error::Rejected(400)));
    llm.complete(&request()).await.unwrap();
    assert_eq!(server.seen()[3].body, server.seen()[0].body);
}

fn lost_in_thought() -> [(Api, Answer); 4] {
    let usage = json!({"prompt_tokens": 30, "completion_tokens": 200, "input_tokens": 30, "output_tokens": 200});
    let mut unseen = usage.clone();
    unseen["completion_tokens_details"] = json!({"reasoning_tokens": 200});
    [
        (Api::OpenAi, completion(json!({"content": ""}), "length", unseen)),
        (Api::OpenAi, completion(json!({"content": null, "reasoning": "Well"}), "length", usage.clone())),
        (Api::OpenAi, Answer::cut_off("<think>Well").usage(30, 200)),
        (Api::Anthropic, message(json!([{"type": "thinking", "thinking": ""}]), "max_tokens", usage)),
    ]
}

#[tokio::test]
async fn a_model_that_thinks_is_given_room_and_both_tries_are_counted() {
    for (api, cut_off) in lost_in_thought() {
        let server = Scripted::in_turn([cut_off.clone(), good().usage(30, 900), cut_off]);
        let llm = client(&server, api);
        let reply = llm.complete(&request()).await.unwrap();
        assert_eq!((reply.json(), reply.usage), (Ok(verdict()), Some(Usage { input_tokens: 60, output_tokens: 1100 })));
        assert_eq!(llm.complete(&request()).await.unwrap().json(), Err(Fault::CutOff));
        assert_eq!(limits(&server.seen()), [200, 4296, 4296]);
    }
}

#[tokio::test]
async fn the_first_try_is_still_counted_if_the_second_fails() {
    for (api, cut_off) in lost_in_thought() {
        let server = Scripted::in_turn([cut_off, Answer::status(500)]);
        let reply = ask(endpoint(server.url(), api)).await.unwrap();
        assert_eq!((reply.json(), reply.usage.unwrap().output_tokens), (Err(Fault::CutOff), 200));
    }
}

#[tokio::test]
async fn room_to_think_gives_way_to_a_small_context() {
    let seen = sent_in_two_calls(Api::OpenAi, |seen| match seen.max_output_tokens {
        Some(200) => Answer::text(&format!("<think>Easy.</think>{}", verdict())),
        _ => Answer::error(400, "This model's maximum context length is 4096 tokens."),
    });
    assert_eq!(limits(&seen.await), [200, 4296, 200]);
}
