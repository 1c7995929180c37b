//! Every metric, and what it means. A test fails for any in the code that is not here.

use std::{sync::LazyLock, thread, time::Duration};

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

/// From a cached read to a long recording.
const BUCKET_SECONDS: [f64; 15] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 5., 10., 30., 60., 300., 1800.];
/// A histogram's samples pile up until they are sorted into buckets, which a scrape also does.
const UPKEEP: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Counter,
    Gauge,
    Histogram,
}

#[rustfmt::skip]
const METRICS: &[(&str, Kind, &str)] = {
    use Kind::*;
    &[
        ("callmem_ready", Gauge, "1 if a `check` of /readyz passes, and 0 if not"),
        ("callmem_http_requests_total", Counter, "Requests, by `method`, `route` pattern and `status`"),
        ("callmem_http_request_seconds", Histogram, "Time until the head of the answer, by `method` and `route`"),
        ("callmem_messages_total", Counter, "Messages, by `stage` and `outcome`: done, dropped, retried or dead"),
        ("callmem_message_seconds", Histogram, "Time spent on a message, by `stage`"),
        ("callmem_backlog", Gauge, "Parts waiting or in hand, by `stage`"),
        ("callmem_backlog_age_seconds", Gauge, "The age of the oldest part that is waiting or in hand, by `stage`"),
        ("callmem_dead_letters", Gauge, "Parts that were given up on and await `callmem retry`, by `stage`"),
        ("callmem_records_refused_total", Counter, "Records that the firewall refused"),
        ("callmem_llm_calls_total", Counter, "LLM calls, by `tier`, `task` and `outcome`, which is answered or a fault"),
        ("callmem_llm_tokens_total", Counter, "LLM tokens, in and out, by `tier`, `task` and `outcome`"),
        ("callmem_llm_seconds", Histogram, "LLM latency, by `tier`, `task` and `outcome`"),
        ("callmem_trials_total", Counter, "Tasks of sampled calls read again, by `trial` and `outcome`: agreed, disagreed, failed"),
        ("callmem_tasks_drifting", Gauge, "Tasks on which the frontier has come to disagree with a promoted pack"),
        ("callmem_reflections_total", Counter, "Times that a customer's summaries were brought up to date"),
        ("callmem_summaries_refused_total", Counter, "LLM prose that failed its check, by `task` and `reason`"),
        ("callmem_webhook_attempts_total", Counter, "Webhook posts, by `outcome`: delivered, dropped, retried, given_up"),
        ("callmem_webhook_seconds", Histogram, "Time that a receiver took over an attempt"),
        ("callmem_webhook_deliveries", Gauge, "Events not yet accepted, by `state`: pending or given_up"),
        ("callmem_events_published_total", Counter, "Events put on the public topic"),
        ("callmem_erasures_pending", Gauge, "Erasures that are still open, by `status`; from the `deleter` role"),
        ("callmem_erasure_oldest_age_seconds", Gauge, "The age of the oldest open erasure, by `status`"),
        ("callmem_erasure_deadline_ratio", Gauge, "The oldest open erasure's share of its time, by `status`; 1 is late"),
    ]
};

/// Until this is first used, metrics are not kept, and cost nothing.
pub static RECORDER: LazyLock<PrometheusHandle> = LazyLock::new(|| {
    let builder = PrometheusBuilder::new().set_buckets(&BUCKET_SECONDS).expect("there are buckets");
    let recorder = builder.install_recorder().expect("nothing else records metrics");
    for &(name, kind, meaning) in METRICS {
        match kind {
            Kind::Counter => metrics::describe_counter!(name, meaning),
            Kind::Gauge => metrics::describe_gauge!(name, meaning),
            Kind::Histogram => metrics::describe_histogram!(name, meaning),
        }
    }
    thread::spawn(|| {
        loop {
            thread::sleep(UPKEEP);
            RECORDER.run_upkeep();
        }
    });
    recorder
});

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, fs, path::Path};

    use walkdir::WalkDir;

    use super::*;

    fn root() -> &'static Path {
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
    }

    #[test]
    fn the_catalogue_lists_exactly_the_metrics_in_the_code() {
        let files = ["src", "services", "shared"].into_iter().flat_map(|folder| WalkDir::new(root().join(folder)));
        let sources = files.map(|file| file.unwrap().into_path()).filter(|it| it.extension() == Some("rs".as_ref()));
        let code: String = sources.flat_map(fs::read_to_string).collect::<String>().split_whitespace().collect();
        let mut found = BTreeSet::new();
        for kind in ["Counter", "Gauge", "Histogram"] {
            let call = format!("{}!(\"", kind.to_lowercase());
            found.extend(code.split(&call).skip(1).map(|rest| format!("{kind} {}", rest.split('"').next().unwrap())));
        }
        assert_eq!(found, METRICS.iter().map(|(name, kind, _)| format!("{kind:?} {name}")).collect());
    }

    #[test]
    fn the_manual_lists_the_catalogue() {
        let rows = METRICS.iter().map(|(name, kind, meaning)| format!("| `{name}` | {kind:?} | {meaning} |\n"));
        let table = format!("| Metric | Type | Measures |\n| --- | --- | --- |\n{}\n", String::from_iter(rows));
        let page = fs::read_to_string(root().join("docs/operations.md")).unwrap();
        assert!(page.contains(&table), "docs/operations.md should have this table:\n\n{table}");
    }
}
