//! What a reply is taken for.

use callmem_llm::{Fault, Usage};

use super::*;

pub fn completion(message: Value, finish_reason: &str, usage: Value) -> Answer {
    Answer::raw(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}))
}

pub fn message(content: Value, stop_reason: &str, usage: Value) -> Answer {
    Answer::raw(200, json!({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage}))
}

#[tokio::test]
async fn each_fault_is_recognised_and_keeps_its_usage() {
    let text = verdict().to_string();
    for api in Api::ALL {
        for (answer, expected) in [
            (Answer::text(&format!("Here it is: {text} Anything else?")), Ok(verdict())),
            (Answer::text(&format!("```json\n{text}\n```")), Ok(verdict())),
            (Answer::text(&format!("<think>{{\"mood\": \"calm\"}}?</think>{text}")), Ok(verdict())),
            (Answer::cut_off(&text[..20]), Err(Fault::CutOff)),
            (Answer::cut_off(&text), Err(Fault::CutOff)),
            (Answer::cut_off(""), Err(Fault::CutOff)),
            (Answer::refusal(), Err(Fault::Refused)),
            (Answer::empty(), Err(Fault::Empty)),
            (Answer::text("The caller is angry."), Err(Fault::NotJson)),
            (Answer::text(&format!("{text} or {{}}")), Err(Fault::Ambiguous)),
        ] {
            let reply = outcome(api, answer.usage(31, 7)).await.unwrap();
            assert_eq!(reply.json(), expected, "{api:?} {reply:?}");
            assert_eq!(reply.usage, Some(Usage { input_tokens: 31, output_tokens: 7 }));
        }
        assert_eq!(outcome(api, good().without_usage()).await.unwrap().usage, None);
    }
}

#[tokio::test]
async fn reads_every_shape_of_chat_completion() {
    let parts = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "{\"a\": 1}"}]},
        {"type": "text", "text": "{"},
        {"type": "text", "text": "}"},
    ]);
    for (message, finish_reason, expected) in [
        (json!({"content": parts}), "stop", Ok(json!({}))),
        (json!({"content": "{}", "refusal": "", "reasoning_content": "{\"a\": 1}"}), "eos", Ok(json!({}))),
        (json!({"content": null}), "stop", Err(Fault::Empty)),
        (json!({"tool_calls": [{}]}), "tool_calls", Err(Fault::Empty)),
        (json!({"content": [{"type": "refusal", "refusal": "No."}]}), "stop", Err(Fault::Refused)),
        (json!({"content": "{}"}), "content_filter", Err(Fault::Refused)),
        (Value::Null, "content_filter", Err(Fault::Refused)),
        (json!({"content": "{}"}), "abort", Err(Fault::Abandoned)),
    ] {
        let reply = outcome(Api::OpenAi, completion(message.clone(), finish_reason, Value::Null)).await;
        assert_eq!(reply.unwrap().json(), expected, "{message} {finish_reason}");
    }
}

#[tokio::test]
async fn a_prompt_that_a_filter_turns_away_is_a_refusal() {
    let filtered = json!({"error": {"code": "content_filter", "param": "prompt", "message": "It was filtered."}});
    assert_eq!(outcome(Api::OpenAi, Answer::raw(400, filtered)).await.unwrap().json(), Err(Fault::Refused));
}

#[tokio::test]
async fn reads_every_stop_reason_of_a_message() {
    let content = json!([{"type": "thinking", "thinking": "{\"a\": 1}"}, {"type": "text", "text": "{}"}]);
    for (stop_reason, expected) in [
        ("end_turn", Ok(json!({}))),
        ("stop_sequence", Ok(json!({}))),
        ("tool_use", Ok(json!({}))),
        ("max_tokens", Err(Fault::CutOff)),
        ("model_context_window_exceeded", Err(Fault::CutOff)),
        ("refusal", Err(Fault::Refused)),
        ("pause_turn", Err(Fault::Abandoned)),
        ("schema_enforcement_failed", Err(Fault::Abandoned)),
    ] {
        let reply = outcome(Api::Anthropic, message(content.clone(), stop_reason, Value::Null)).await;
        assert_eq!(reply.unwrap().json(), expected, "{stop_reason}");
    }
}

#[tokio::test]
async fn cached_and_thinking_tokens_are_counted_once() {
    let openai = |usage| (Api::OpenAi, completion(json!({}), "stop", usage));
    let anthropic = |usage| (Api::Anthropic, message(json!([]), "end_turn", usage));
    for (api, answer) in [
        openai(json!({
            "prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}, "total_tokens": 120,
            "completion_tokens": 20, "completion_tokens_details": {"reasoning_tokens": 15},
        })),
        openai(json!({"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 120})),
        anthropic(json!({
            "input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": 20,
        })),
        anthropic(json!({"input_tokens": 100, "cache_read_input_tokens": null, "output_tokens": 20})),
    ] {
        assert_eq!(outcome(api, answer).await.unwrap().usage, Some(Usage { input_tokens: 100, output_tokens: 20 }));
    }
    assert_eq!(outcome(Api::OpenAi, good().usage(u64::MAX, 1)).await.unwrap().usage, None);
}
