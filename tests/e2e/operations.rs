//! Readiness, metrics, traces and logs.

use std::collections::BTreeSet;

use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest, common::v1::any_value::Value::StringValue, trace::v1::Span,
};
use prost::Message;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call},
    receiver::{Receiver, eventually},
    server::{ADMIN_KEY, Server, send},
    webhooks::{self, drained, subscribe},
};

const MARKER: &str = "zqmarker";

fn spans(collector: &Receiver) -> Vec<Span> {
    let exports = collector.posts("/v1/traces").into_iter().map(|post| ExportTraceServiceRequest::decode(post.body));
    let resources = exports.flat_map(|export| export.unwrap().resource_spans);
    resources.flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans).collect()
}

fn attribute<'a>(span: &'a Span, key: &str) -> Option<&'a str> {
    match span.attributes.iter().find(|attribute| attribute.key == key)?.value.as_ref()?.value.as_ref()? {
        StringValue(text) => Some(text),
        _ => None,
    }
}

fn serve(callmem: &Callmem, role: &str) -> Server {
    let mut serve = callmem.command(&["serve", "--listen", "127.0.0.1:0", "--role", role]);
    Server::run(serve.env("CALLMEM_ADMIN_KEY", ADMIN_KEY))
}

#[test]
fn a_role_is_ready_once_its_own_models_load() {
    let callmem = Callmem::new().with("CALLMEM_MODELS_FOLDER", "nowhere");
    let (extractor, writer) = (serve(&callmem, "extractor-cpu"), serve(&callmem, "writer"));
    let mut checks = json!({"audit": "ok", "blobs": "ok", "bus": "ok", "index": "ok", "keys": "ok", "store": "ok"});
    let ready = eventually(|| Some(writer.get("/readyz")).filter(|answer| answer.status == 200));
    assert_eq!(ready.json(), json!({"ready": true, "checks": checks}));

    checks["pack"] = "failing".into();
    let unready = eventually(|| Some(extractor.get("/readyz")).filter(|answer| answer.json()["checks"] == checks));
    assert_eq!((unready.status, extractor.get("/healthz").status), (503, 200));
    assert!(extractor.get("/metrics").text.contains(r#"callmem_ready{check="pack"} 0"#));
    eventually(|| extractor.log().contains("nowhere/sentence-transformers").then_some(()));
}

#[test]
fn a_call_has_one_trace_across_processes_and_nothing_of_it_is_in_logs_metrics_or_traces() {
    let (collector, receiver) = (Receiver::start(), Receiver::start());
    let callmem = webhooks::callmem()
        .with("CALLMEM_LOG", "trace")
        .with("CALLMEM_TELEMETRY_LOG_FORMAT", "json")
        .with("CALLMEM_TELEMETRY_OTLP_URL", &collector.url)
        .with("OTEL_BSP_SCHEDULE_DELAY", "100");
    let webhook = subscribe(&callmem, &receiver, &format!("/{MARKER}"), &[]);
    let api = serve(&callmem, "api");
    let (id, customer, words) =
        (format!("call-{MARKER}"), format!("ann-{MARKER}"), format!("My name is Ann {MARKER}."));
    api.post("/v1/conversations", &call(&id, &customer, &["Who is calling?", &words])).ok();
    let waiting = r#"callmem_backlog{stage="transcript.ready"} 1"#;
    eventually(|| api.get("/metrics").text.contains(waiting).then_some(()));

    let workers = ["extractor-cpu", "writer,indexer,summarizer,deleter,notifier"].map(|roles| serve(&callmem, roles));
    assert_eq!(api.get(&format!("/v1/conversations/{id}?wait=60")).ok()["status"], "complete");
    drained(&callmem, &webhook);
    api.get(&format!("/v1/customers/{customer}/facts")).ok();
    api.post("/v1/search", &json!({"query": words, "customer": customer})).ok();
    api.post("/v1/search", &json!({"query": words, "k": words, MARKER: 1})).problem();
    api.get(&format!("/{MARKER}?{MARKER}")).problem();
    send(api.request(Method::from_bytes(MARKER.as_bytes()).unwrap(), "/v1/search").bearer_auth(MARKER)).problem();
    for (tool, key) in [("search_memory", "query"), ("get_brief", "customer"), ("get_brief", MARKER), (MARKER, "a")] {
        let params = json!({"name": tool, "arguments": {key: customer}});
        let request = api.request(Method::POST, "/mcp").header("accept", "application/json, text/event-stream");
        let body = json!({"jsonrpc": "2.0", "id": MARKER, "method": "tools/call", "params": params});
        assert_eq!(send(request.bearer_auth(ADMIN_KEY).json(&body)).json()["id"], MARKER);
    }

    let hops = ["accept", "transcript.ready", "records.ready", "records.settled", "memory.changed", "delivery"];
    let has_every_hop = |spans: &Vec<Span>| hops.iter().all(|hop| spans.iter().any(|span| span.name == *hop));
    let is_whole = |spans: &Vec<Span>| spans.iter().filter(|span| span.name == "POST /mcp").count() == 4;
    let spans = eventually(|| Some(spans(&collector)).filter(has_every_hop).filter(is_whole));
    let of_call = Vec::from_iter(spans.iter().filter(|span| hops.contains(&&*span.name)));
    let hex = |id: &[u8]| String::from_iter(id.iter().map(|byte| format!("{byte:02x}")));
    let conversation = attribute(of_call[0], "conversation").unwrap();
    assert_eq!(BTreeSet::from_iter(of_call.iter().map(|span| hex(&span.trace_id))), [conversation.into()].into());
    let [accept, request] = ["accept", "POST /v1/conversations"].map(|name| spans.iter().find(|it| it.name == name));
    assert_eq!(accept.unwrap().links[0].span_id, request.unwrap().span_id);

    let servers = || workers.iter().chain([&api]);
    let metrics = String::from_iter(servers().map(|server| server.get("/metrics").text));
    for line in [
        r#"callmem_http_requests_total{method="GET",route="/v1/customers/{id}/facts",status="200"} 1"#,
        r#"callmem_messages_total{stage="transcript.ready",outcome="done"} 1"#,
        "# HELP callmem_message_seconds Time spent",
        "# TYPE callmem_webhook_seconds histogram",
    ] {
        assert!(metrics.contains(line), "{line} is not in {metrics}");
    }
    let logs = String::from_iter(servers().map(Server::log));
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"));
    let lines: Vec<Value> = logs.lines().map(parse).collect();
    assert!(lines.iter().any(|line| line["span"]["conversation"] == conversation && line["level"] == "DEBUG"));
    for (place, text) in [("logs", logs), ("metrics", metrics), ("traces", format!("{spans:?}"))] {
        assert_eq!(text.lines().find(|line| line.contains(MARKER)), None, "in the {place}");
    }
}

#[test]
fn a_wrong_setting_is_named_and_not_quoted() {
    for (variable, value, named) in [
        ("CALLMEM_SPEECH_MODLE", "tiny", "CALLMEM_SPEECH_MODLE"),
        ("CALLMEM_LOG", "callmem=loud", "CALLMEM_LOG"),
        ("CALLMEM_TELEMETRY_OTLP_URL", "collector", "telemetry.otlp_url"),
        ("CALLMEM_TELEMETRY_TRACE_RATIO", "2", "telemetry.trace_ratio"),
        ("CALLMEM_WEBHOOKS_ALLOW", "[10.0.0.0/40]", "webhooks.allow"),
    ] {
        let error = Callmem::new().with(variable, value).error(&["list"]);
        assert!(error.contains(named), "{error}");
    }
    let in_a_pod = Callmem::new().with("KUBERNETES_SERVICE_HOST", "127.0.0.1").with("CALLMEM_STORE_PORT", "tcp://a:1");
    assert!(in_a_pod.lines(&["list"]).is_empty());
    in_a_pod.write("callmem.toml", "[bus]\npassword = 8675309");
    assert_eq!(in_a_pod.error(&["list", "--config", "callmem.toml"]), "callmem.toml: bus.password: expected a string");
}
