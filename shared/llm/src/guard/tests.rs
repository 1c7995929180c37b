//! The clock is paused, so these times are exact and cost nothing.

use std::collections::VecDeque;

use callmem_domain::MaskedText;
use futures::future::join_all;
use tokio::time::timeout;

use super::{
    breaker::{FAILURES_TO_OPEN, PAUSE},
    *,
};
use crate::Ending;

const SECOND: Duration = Duration::from_secs(1);
const DOWN: Error = Error::Unavailable(500);

/// Takes a second over each attempt. It fails as told, and then succeeds.
struct Server {
    failures: Mutex<VecDeque<Failure>>,
    began: Instant,
    attempts: Mutex<Vec<Duration>>,
}

impl Attempt for Server {
    async fn attempt(&self, _: &Request) -> Result<Reply, Failure> {
        self.attempts.lock().unwrap().push(self.began.elapsed());
        let failure = self.failures.lock().unwrap().pop_front();
        sleep(SECOND).await;
        failure.map_or(Ok(Reply { text: "{}".into(), ending: Ending::Finished, usage: None }), Err)
    }
}

impl Guarded<Server> {
    fn failing(failures: impl IntoIterator<Item: Into<Failure>>, concurrency: usize, retries: u32) -> Self {
        let failures = Mutex::new(failures.into_iter().map(Into::into).collect());
        Self::new(Server { failures, began: Instant::now(), attempts: Mutex::default() }, concurrency, retries)
    }

    async fn call(&self) -> Result<(), Error> {
        let data = MaskedText::derived(String::new());
        let request = Request { instructions: String::new(), data, schema: ().into(), max_output_tokens: 1 };
        self.complete(&request).await.map(drop)
    }

    async fn calls(&self, count: u32) -> Vec<Result<(), Error>> {
        join_all((0..count).map(|_| self.call())).await
    }

    /// The second in which each began.
    fn attempts(&self) -> Vec<u64> {
        self.inner.attempts.lock().unwrap().iter().map(Duration::as_secs).collect()
    }
}

fn wait(seconds: u64) -> Failure {
    Failure { wait: Some(Duration::from_secs(seconds)), ..Error::RateLimited.into() }
}

fn paused(cause: Error) -> Result<(), Error> {
    Err(Error::Paused(Box::new(cause)))
}

#[tokio::test(start_paused = true)]
async fn backs_off_for_longer_each_time_up_to_a_limit() {
    let llm = Guarded::failing([DOWN; 7], 1, 7);
    assert_eq!(llm.call().await, Ok(()));
    let attempts = llm.inner.attempts.lock().unwrap();
    let pauses: Vec<_> = attempts.windows(2).map(|pair| (pair[1] - pair[0] - SECOND).as_millis()).collect();
    assert_eq!(pauses.len(), 7);
    for (pause, longest) in pauses.into_iter().zip([500, 1000, 2000, 4000, 8000, 8000, 8000]) {
        assert!((longest / 2..=longest + 1).contains(&pause), "{pause} ms for {longest}");
    }
}

#[tokio::test(start_paused = true)]
async fn retries_only_what_may_pass_and_only_so_often() {
    for (error, attempts) in [(DOWN, 3), (Error::Interrupted, 3), (Error::TimedOut, 1), (Error::OutOfQuota, 1)] {
        let llm = Guarded::failing(vec![error.clone(); 9], 1, 2);
        assert_eq!((llm.call().await, llm.attempts().len()), (Err(error), attempts));
    }
}

#[tokio::test(start_paused = true)]
async fn a_later_failure_does_not_hide_one_that_may_have_been_billed() {
    let llm = Guarded::failing([Error::Interrupted, DOWN, DOWN], 1, 2);
    assert_eq!(llm.call().await, Err(Error::Interrupted));
}

#[tokio::test(start_paused = true)]
async fn calls_beyond_the_concurrency_queue() {
    let llm = Guarded::failing([DOWN; 0], 2, 0);
    assert_eq!(llm.calls(5).await, vec![Ok(()); 5]);
    assert_eq!(llm.attempts(), [0, 0, 1, 1, 2]);
}

#[tokio::test(start_paused = true)]
async fn the_longest_wait_holds_for_every_caller() {
    let llm = Guarded::failing([wait(20), wait(5)], 4, 1);
    let latecomer = async {
        sleep(2 * SECOND).await;
        llm.call().await
    };
    assert_eq!(tokio::join!(llm.calls(2), latecomer), (vec![Ok(()); 2], Ok(())));
    assert_eq!(llm.attempts(), [0, 0, 21, 21, 21]);
}

#[tokio::test(start_paused = true)]
async fn a_wait_past_the_bound_fails_at_once_and_is_still_kept() {
    let llm = Guarded::failing([wait(300)], 1, 2);
    assert_eq!(llm.calls(2).await, vec![Err(Error::AskedToWait { seconds: 300 }); 2]);
    assert_eq!(llm.inner.began.elapsed(), SECOND);
    sleep(290 * SECOND).await;
    assert_eq!((llm.call().await, llm.attempts()), (Ok(()), vec![0, 301]));
}

#[tokio::test(start_paused = true)]
async fn the_bound_is_on_all_the_waits_of_a_call() {
    let llm = Guarded::failing([wait(40), wait(40)], 1, 5);
    assert_eq!((llm.call().await, llm.attempts()), (Err(Error::AskedToWait { seconds: 40 }), vec![0, 41]));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_only_ever_says_to_wait_does_not_hold_up_a_queue_for_long() {
    let llm = Guarded::failing(vec![wait(45); 1000], 4, 2);
    assert!(llm.calls(100).await.iter().all(Result::is_err));
    assert!(llm.inner.began.elapsed() < 2 * PATIENCE);
}

#[tokio::test(start_paused = true)]
async fn a_dead_server_costs_a_long_queue_only_its_first_calls() {
    let llm = Guarded::failing(vec![DOWN; 3000], 4, 2);
    let outcomes = llm.calls(1000).await;
    assert!(outcomes.iter().filter(|&outcome| *outcome == paused(DOWN)).count() >= 994);
    assert!(llm.inner.began.elapsed() < 10 * SECOND);
}

#[tokio::test(start_paused = true)]
async fn one_probe_with_one_attempt_decides_whether_the_breaker_closes() {
    let llm = Guarded::failing(vec![Error::TimedOut; FAILURES_TO_OPEN as usize].into_iter().chain([DOWN]), 4, 2);
    llm.calls(FAILURES_TO_OPEN).await;
    sleep(PAUSE - SECOND).await;
    assert_eq!(llm.call().await, paused(Error::TimedOut));
    sleep(SECOND).await;
    assert_eq!(llm.calls(2).await, [Err(DOWN), paused(DOWN)]);
    assert_eq!(llm.call().await, paused(DOWN));
    sleep(PAUSE).await;
    // The second waits for the probe, and is not failed for an outage that is over.
    assert_eq!(llm.calls(2).await, [Ok(()), Ok(())]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_probe_makes_way_for_another() {
    let llm = Guarded::failing([DOWN; FAILURES_TO_OPEN as usize], 1, 0);
    llm.calls(FAILURES_TO_OPEN).await;
    sleep(PAUSE).await;
    assert!(timeout(SECOND / 2, llm.call()).await.is_err());
    assert_eq!(llm.call().await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn only_failures_of_the_server_in_a_row_open_the_breaker() {
    let llm = Guarded::failing([DOWN, DOWN, Error::TooLong, Error::BadSchema, Error::Rejected(400), DOWN, DOWN], 1, 0);
    assert_eq!(llm.calls(8).await.last(), Some(&Ok(())));
}
