//! The worker loop on the embedded stores, with a handler that fails as it is told.

use std::{
    collections::VecDeque,
    io::{Read, Seek, SeekFrom},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
    time::Duration,
};

use async_trait::async_trait;
use callmem_bus::{Message, SqliteBus};
use callmem_domain::{Stage, Status, Work};
use callmem_runtime::{Failure, Handler, Item, Layout, Model, OpenError, Policy, Ports, Stores, Supervisor};
use callmem_sql::Durability;
use callmem_testkit::calls::Call;
use metrics_util::debugging::{DebugValue, DebuggingRecorder};
use tempfile::TempDir;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const LEASE: Duration = Duration::from_millis(1500);
const ATTEMPTS: u32 = 3;

#[derive(Clone)]
enum Step {
    Fail(Failure),
    Panic,
    Take(Duration),
}

/// Follows its steps, one a call, and then succeeds.
#[derive(Clone, Default)]
struct Scripted {
    steps: Arc<Mutex<VecDeque<Step>>>,
    calls: Arc<AtomicU32>,
}

#[async_trait]
impl Handler for Scripted {
    fn stage(&self) -> Stage {
        Stage::Extract
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        self.calls.fetch_add(1, SeqCst);
        let step = self.steps.lock().unwrap().pop_front();
        match step {
            Some(Step::Fail(failure)) => return Err(failure),
            Some(Step::Panic) => panic!("the PIN is 4821"),
            Some(Step::Take(time)) => sleep(time).await,
            None => {}
        }
        Ok(ports.store.finish(work).await?.commit().await?)
    }
}

struct Bench {
    ports: Ports,
    policy: Policy,
    handler: Scripted,
    /// Committed, but not announced, as after a crash.
    work: Work,
    _folder: TempDir,
}

impl Bench {
    async fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        let folder = TempDir::new().unwrap();
        let bus = SqliteBus::open(folder.path().join("quick.db"), Durability::Nothing, LEASE).await.unwrap();
        let ports = Ports { bus: Arc::new(bus), ..Stores::scratch(folder.path()).await.unwrap().ports };
        let policy = Policy { max_attempts: ATTEMPTS, first_backoff: Duration::from_millis(1), ..Policy::default() };
        let handler = Scripted { steps: Arc::new(Mutex::new(steps.into_iter().collect())), ..Scripted::default() };
        Self { work: Call::numbered(1).open(&ports.store).await, ports, policy, handler, _folder: folder }
    }

    async fn start(&self) -> Supervisor {
        let mut workers = Supervisor::start(self.ports.clone(), self.policy).await.unwrap();
        workers.work(self.handler.clone(), 2);
        workers
    }

    /// Works until the conversation settles, and gives its status and how often the handler was called.
    async fn run(&self) -> (Status, u32) {
        let workers = self.start().await;
        until(async || self.status().await.is_settled()).await;
        workers.stop().await;
        (self.status().await, self.handler.calls.load(SeqCst))
    }

    async fn status(&self) -> Status {
        let mut tx = self.ports.store.read(&self.work.tenant).await.unwrap();
        tx.conversation(self.work.revision.conversation).await.unwrap().unwrap().status
    }

    async fn dead_letters(&self) -> Vec<String> {
        self.ports.bus.dead_letters(9).await.unwrap().into_iter().map(|letter| letter.reason).collect()
    }

    async fn publish(&self, id: &str, payload: Vec<u8>) {
        self.ports
            .bus
            .publish(&[Message { subject: Stage::Extract.to_string(), id: id.into(), payload }])
            .await
            .unwrap();
    }

    /// Takes the message as a worker would.
    async fn take(&self) -> Box<dyn callmem_bus::Delivery> {
        self.ports.announce(&self.work.tenant, self.work.revision.conversation).await.unwrap();
        let subscription = self.ports.bus.subscribe(Stage::Extract.into()).await.unwrap();
        subscription.next(&CancellationToken::new()).await.unwrap().unwrap()
    }
}

async fn until(holds: impl AsyncFn() -> bool) {
    let wait = async {
        while !holds().await {
            sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(Duration::from_secs(60), wait).await.expect("it comes to hold");
}

fn failing(times: u32, failure: Failure) -> Vec<Step> {
    vec![Step::Fail(failure); times as usize]
}

#[tokio::test]
async fn a_passing_failure_is_retried_and_each_message_is_counted() {
    let recorder = DebuggingRecorder::new();
    let _recording = metrics::set_default_local_recorder(&recorder);
    assert_eq!(Bench::new(failing(2, Failure::transient("hiccup"))).await.run().await, (Status::Complete, 3));

    let describe = |(key, .., value): (metrics_util::CompositeKey, _, _, _)| {
        let labels: Vec<_> = key.key().labels().map(|label| label.value()).collect();
        let count = match value {
            DebugValue::Counter(count) => count as usize,
            DebugValue::Histogram(times) => times.len(),
            DebugValue::Gauge(_) => 0,
        };
        format!("{} {} {count}", key.key().name(), labels.join(" "))
    };
    let mut reported: Vec<_> = recorder.snapshotter().snapshot().into_vec().into_iter().map(describe).collect();
    reported.sort();
    let expected = [
        "callmem_message_seconds transcript.ready 3",
        "callmem_messages_total transcript.ready done 1",
        "callmem_messages_total transcript.ready retried 2",
    ];
    assert_eq!(reported, expected);
}

#[tokio::test]
async fn a_lasting_failure_is_dead_lettered_and_can_be_retried() {
    let bench = Bench::new(failing(ATTEMPTS, Failure::transient("hiccup"))).await;
    assert_eq!(bench.run().await, (Status::Failed, ATTEMPTS));
    assert_eq!(bench.dead_letters().await, ["hiccup"]);

    let mut tx = bench.ports.store.write(&bench.work.tenant, bench.work.revision.conversation).await.unwrap();
    tx.retry(bench.work.revision.conversation).await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(bench.run().await, (Status::Complete, ATTEMPTS + 1));
}

#[tokio::test]
async fn a_panic_fails_its_message_at_once_and_is_not_quoted() {
    let bench = Bench::new([Step::Panic]).await;
    assert_eq!(bench.run().await, (Status::Failed, 1));
    assert!(matches!(&bench.dead_letters().await[..], [reason] if !reason.contains("4821")));
}

#[tokio::test]
async fn an_outage_or_a_missing_model_costs_no_attempts() {
    let steps = [failing(4, Failure::Outage("down".into())), failing(4, Failure::NoModel("gone".into()))].concat();
    assert_eq!(Bench::new(steps).await.run().await, (Status::Complete, 9));
}

#[tokio::test]
async fn a_person_is_told_of_a_missing_model_at_once() {
    let mut bench = Bench::new(failing(1, Failure::NoModel("gone".into()))).await;
    bench.policy.patience = Some(Duration::from_secs(600));
    assert_eq!(bench.run().await, (Status::Failed, 1));
}

#[tokio::test]
async fn an_outage_that_outlasts_a_persons_patience_ends_the_worker_and_not_the_work() {
    let mut bench = Bench::new(failing(1, Failure::Outage("down".into()))).await;
    bench.policy.patience = Some(Duration::ZERO);
    let mut workers = bench.start().await;
    assert_eq!(workers.failure().await, Failure::Outage("down".into()));
    workers.stop().await;
    assert_eq!(bench.run().await, (Status::Complete, 2));
}

#[tokio::test]
async fn a_handler_that_hangs_is_given_up_on() {
    let mut bench = Bench::new(vec![Step::Take(Duration::from_secs(600)); ATTEMPTS as usize]).await;
    bench.policy.handler_timeout = Duration::from_millis(20);
    assert_eq!(bench.run().await, (Status::Failed, ATTEMPTS));
}

#[tokio::test]
async fn slow_work_keeps_its_message() {
    assert_eq!(Bench::new([Step::Take(LEASE * 2)]).await.run().await, (Status::Complete, 1));
}

#[tokio::test]
async fn stopping_finishes_the_message_in_hand() {
    let bench = Bench::new([Step::Take(Duration::from_millis(500))]).await;
    let workers = bench.start().await;
    until(async || bench.handler.calls.load(SeqCst) == 1).await;
    workers.stop().await;
    assert_eq!(bench.status().await, Status::Complete);
}

#[tokio::test]
async fn work_that_keeps_killing_its_worker_is_not_tried_again() {
    let bench = Bench::new([]).await;
    for _ in 0..ATTEMPTS {
        bench.take().await.retry(Duration::ZERO).await.unwrap();
    }
    assert_eq!(bench.run().await, (Status::Failed, 0));
}

#[tokio::test]
async fn an_event_that_the_bus_lost_is_announced_again() {
    let mut bench = Bench::new([]).await;
    bench.policy.overdue_after = Duration::from_millis(100);
    let mut workers = Supervisor::start(bench.ports.clone(), bench.policy).await.unwrap();
    bench.take().await.ack().await.unwrap();
    workers.work(bench.handler.clone(), 1);
    until(async || bench.status().await == Status::Complete).await;
    assert_eq!(bench.handler.calls.load(SeqCst), 1);
}

#[tokio::test]
async fn a_repeated_event_is_dropped_and_a_garbled_one_is_dead_lettered() {
    let bench = Bench::new([]).await;
    assert_eq!(bench.run().await, (Status::Complete, 1));
    bench.publish("repeated", callmem_schemas::encode(&bench.work)).await;
    bench.publish("garbled", vec![0xff]).await;
    let workers = bench.start().await;
    until(async || !bench.dead_letters().await.is_empty()).await;
    workers.stop().await;
    assert!(matches!(&bench.dead_letters().await[..], [reason] if reason.contains("not protobuf")));
    assert_eq!(bench.handler.calls.load(SeqCst), 1);
}

#[tokio::test]
async fn a_live_call_passes_a_backlog_that_holds_every_other_worker() {
    let bench = Bench::new(vec![Step::Take(Duration::from_secs(600)); 2]).await;
    let (store, tenant) = (&bench.ports.store, &bench.work.tenant);
    for number in 2..=5 {
        Call::numbered(number).open(store).await;
    }
    let _workers = bench.start().await;
    until(async || bench.handler.calls.load(SeqCst) == 2).await;

    let live = Call::numbered(6).open(store).await.revision.conversation;
    let staging = bench.ports.new_staging(tenant).await.unwrap();
    let mut tx = store.write(tenant, live).await.unwrap();
    tx.begin_live(live, staging.id()).await.unwrap();
    tx.commit().await.unwrap();
    bench.ports.announce(tenant, live).await.unwrap();

    let counts = async || store.read(tenant).await.unwrap().status_counts().await.unwrap();
    until(async || counts().await.len() > 1).await;
    assert_eq!(counts().await, [(Status::Open, 1), (Status::Queued, 5)]);
}

#[tokio::test]
async fn a_chore_that_fails_is_reported() {
    let mut workers = Bench::new([]).await.start().await;
    workers.every(Duration::ZERO, |_| async { Err(Failure::permanent("broken")) });
    assert_eq!(workers.failure().await, Failure::permanent("broken"));
}

#[tokio::test]
async fn a_recording_streams_back_across_chunks_until_it_is_shredded() {
    let bench = Bench::new([]).await;
    let staging = bench.ports.new_staging(&bench.work.tenant).await.unwrap();
    let recording: Vec<u8> = (0..251).cycle().take(5 << 20).collect();
    let mut writer = staging.write_recording();
    for bytes in recording.chunks(999_983) {
        writer.write(bytes).await.unwrap();
    }
    writer.finish().await.unwrap();
    let read = async || {
        let all = |mut reader: callmem_runtime::RecordingReader| {
            let (mut end, mut bytes) = (Vec::new(), Vec::new());
            reader.seek(SeekFrom::End(-1_500_000)).and_then(|_| reader.read_to_end(&mut end)).ok()?;
            reader.rewind().and_then(|()| reader.read_to_end(&mut bytes)).ok()?;
            (bytes[bytes.len() - 1_500_000..] == end).then_some(bytes)
        };
        staging.read_recording(all).await
    };
    assert!(read().await == Ok(Some(recording)));

    bench.ports.discard_upload(&bench.work.tenant, staging.id()).await.unwrap();
    staging.put(Item::RecordingLength, &(5 << 20)).await.unwrap();
    assert!(matches!(read().await, Err(Failure::Permanent(reason)) if reason.contains("missing")));
}

#[tokio::test]
async fn a_model_loads_once_and_its_failure_reaches_those_that_need_it() {
    let loads = Arc::new(AtomicU32::new(0));
    let counter = loads.clone();
    let engine = Model::new(move || Err::<u32, _>(format!("no library on try {}", counter.fetch_add(1, SeqCst))));
    let pack = engine.then(|&engine| Ok::<_, String>(engine));
    assert_eq!(pack.get().await, Err(Failure::NoModel("no library on try 0".into())));
    assert_eq!(engine.get().await, Err(Failure::NoModel("no library on try 0".into())));
    assert_eq!(loads.load(SeqCst), 1);
}

#[tokio::test]
async fn a_lost_store_is_noticed_in_a_folder_that_has_no_bus() {
    let folder = TempDir::new().unwrap();
    let (layout, file) = (Layout::in_folder(folder.path()), |name: &str| folder.path().join(name));
    for lost in [&[][..], &["bus.db"], &["audit.db"]] {
        lost.iter().for_each(|name| std::fs::remove_file(file(name)).unwrap());
        Stores::open(&layout).await.unwrap().close().await;
    }
    for name in ["bus.db", "store.db"] {
        std::fs::remove_file(file(name)).unwrap();
    }
    assert!(matches!(Stores::open(&layout).await, Err(OpenError::Missing(lost)) if lost == file("store.db")));
}
