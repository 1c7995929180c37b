//! When there is no reply.

use std::time::{Duration, Instant};

use tokio::net::TcpSocket;

use super::*;

#[tokio::test]
async fn each_failure_is_named_without_quoting_the_server() {
    let error = |status, error| Answer::raw(status, json!({"error": error}));
    for api in Api::ALL {
        for (answer, expected) in [
            (Answer::error(400, "Cannot read: my parcel"), Error::Rejected(400)),
            (Answer::error(400, "prompt is too long: 210000 tokens > 200000 maximum"), Error::TooLong),
            (Answer::error(400, "'max_completion_tokens' is above the maximum context length"), Error::TooLong),
            (Answer::error(400, "Your credit balance is too low."), Error::OutOfQuota),
            (Answer::error(401, "Incorrect API key provided: hunter2"), Error::Denied(401)),
            (Answer::status(402), Error::OutOfQuota),
            (Answer::status(403), Error::Denied(403)),
            (error(404, json!("model \"small\" not found, try pulling it first")), Error::NotFound),
            (Answer::status(413), Error::TooLong),
            (Answer::status(429), Error::RateLimited),
            (Answer::error(429, "Request too large for small on tokens per min"), Error::TooLong),
            (error(429, json!({"code": "insufficient_quota"})), Error::OutOfQuota),
            (Answer::status(500), Error::Unavailable(500)),
            (Answer::raw(502, "<html>Bad Gateway</html>"), Error::Unavailable(502)),
            (Answer::status(529), Error::Unavailable(529)),
            (Answer::status(200), Error::Aborted),
            (error(200, json!({"code": 429})), Error::RateLimited),
            (error(200, json!({"type": "overloaded_error"})), Error::Unavailable(529)),
            (Answer::raw(200, json!({"choices": [{"error": {"code": "503"}}]})), Error::Unavailable(503)),
            (Answer::raw(200, json!({"object": "error", "code": 404})), Error::NotFound),
            (Answer::raw(200, "<html>Sign in to see my parcel</html>"), Error::Malformed),
            (Answer::raw(200, json!({"choices": []})), Error::Malformed),
            (Answer::raw(204, ""), Error::Malformed),
            (Answer::raw(200, " ".repeat(5 << 20)), Error::Oversized),
            (Answer::raw(200, "{").header("content-length", 100), Error::Interrupted),
            (Answer::hang_up(), Error::Interrupted),
        ] {
            let error = outcome(api, answer).await.unwrap_err();
            assert_eq!(error, expected, "{api:?}");
            assert!(!["parcel", "hunter2"].iter().any(|word| error.to_string().contains(word)));
        }
    }
}

#[tokio::test]
async fn a_server_that_is_not_running_has_billed_nothing() {
    // Bound, so that no other test gets the port, but not listening.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    for api in Api::ALL {
        let url = format!("http://{}/v1?key=hunter2", socket.local_addr().unwrap());
        let error = ask(Endpoint { retries: 0, ..endpoint(url, api) }).await.unwrap_err();
        assert!(matches!(&error, Error::Unreachable(cause) if cause.contains("refused")), "{error}");
        assert!(!error.may_have_billed() && !error.to_string().contains("hunter2"));
    }
}

#[tokio::test]
async fn a_server_that_hangs_may_have_billed() {
    for api in Api::ALL {
        let server = Scripted::in_turn([Answer::hang()]);
        let error = ask(Endpoint { timeout_s: 0.5, ..endpoint(server.url(), api) }).await.unwrap_err();
        assert!(error == Error::TimedOut && error.may_have_billed(), "{error}");
    }
}

#[tokio::test]
async fn passing_failures_are_retried_no_sooner_than_the_server_asks() {
    for api in Api::ALL {
        let overloaded = Answer::status(529).header("retry-after-ms", 600);
        let server = Scripted::in_turn([overloaded, Answer::retry_after(1), good()]);
        let began = Instant::now();
        assert_eq!(ask(endpoint(server.url(), api)).await.unwrap().json(), Ok(verdict()));
        assert!(began.elapsed() >= Duration::from_millis(1600));
    }
}

#[tokio::test]
async fn what_a_retry_cannot_mend_is_sent_once() {
    for api in Api::ALL {
        for answer in [
            Answer::status(400),
            Answer::status(401),
            Answer::raw(429, json!({"error": {"type": "insufficient_quota"}})),
            Answer::status(500).header("x-should-retry", false),
            Answer::retry_after(3600),
        ] {
            let server = Scripted::in_turn([answer, good()]);
            let error = ask(endpoint(server.url(), api)).await.unwrap_err();
            assert!(server.seen().len() == 1 && !error.may_have_billed(), "{error}");
        }
    }
}

#[tokio::test]
async fn a_server_that_keeps_failing_is_left_alone_and_the_cause_is_kept() {
    for api in Api::ALL {
        let server = Scripted::in_turn([Answer::status(401)]);
        let llm = client(&server, api);
        for _ in 0..3 {
            assert_eq!(llm.complete(&request()).await, Err(Error::Denied(401)));
        }
        let error = llm.complete(&request()).await.unwrap_err();
        assert!(matches!(error, Error::Paused(_)) && error.to_string().ends_with("check its key"), "{error}");
        assert_eq!(server.seen().len(), 3);
    }
}
