//! A real llama.cpp server, which speaks both formats: `.ci/llama cargo test -p callmem-llm`.

use callmem_llm::Fault;

use super::*;

async fn ask_llama(api: Api, request: Request) -> Result<Reply, Error> {
    let url = std::env::var("CALLMEM_TEST_LLM_URL").expect("CALLMEM_TEST_LLM_URL");
    connect(&Endpoint { timeout_s: 600.0, ..endpoint(url, api) }).unwrap().complete(&request).await
}

#[tokio::test]
#[ignore = "needs CALLMEM_TEST_LLM_URL; run it with .ci/llama and --ignored"]
async fn the_schema_is_enforced() {
    // The prompt mentions neither the field nor its values.
    let schema = object(json!({"zq": {"type": "string", "enum": ["vx1", "vx2"]}}));
    let reply = ask_llama(Api::OpenAi, Request { schema, ..request() }).await.unwrap();
    assert!([json!({"zq": "vx1"}), json!({"zq": "vx2"})].map(Ok).contains(&reply.json()), "{reply:?}");
}

#[tokio::test]
#[ignore = "needs CALLMEM_TEST_LLM_URL; run it with .ci/llama and --ignored"]
async fn a_cut_off_is_recognised_and_a_cached_prompt_is_counted() {
    let mut usages = Vec::new();
    for api in [Api::OpenAi, Api::OpenAi, Api::Anthropic] {
        let reply = ask_llama(api, Request { max_output_tokens: 3, ..request() }).await.unwrap();
        assert_eq!(reply.json(), Err(Fault::CutOff), "{api:?} {reply:?}");
        usages.push(reply.usage.unwrap());
    }
    assert!(usages[0].input_tokens > 30 && usages[0].output_tokens == 3, "{usages:?}");
    assert_eq!(usages, [usages[0]; 3]);
}

#[tokio::test]
#[ignore = "needs CALLMEM_TEST_LLM_URL; run it with .ci/llama and --ignored"]
async fn a_prompt_beyond_the_context_is_too_long() {
    for api in Api::ALL {
        let data = MaskedText::derived("parcel ".repeat(10_000));
        assert_eq!(ask_llama(api, Request { data, ..request() }).await, Err(Error::TooLong), "{api:?}");
    }
}
