/// Why there is no reply. It never quotes the server, which may be quoting the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Error {
    #[error("it could not be reached ({0}); check its url, and that it is running")]
    Unreachable(String),
    #[error("it did not answer in time; if it is only slow, raise its timeout_s or lower its concurrency")]
    TimedOut,
    #[error("the connection broke before its reply was complete")]
    Interrupted,
    #[error("it redirected the request (HTTP {0}); set its url to the final address")]
    Redirected(u16),
    #[error("it denied access (HTTP {0}); check its key")]
    Denied(u16),
    #[error("it has no such model or path; check its model, url and api")]
    NotFound,
    #[error("its account is out of credit or over its quota; see the provider's billing page")]
    OutOfQuota,
    #[error("it is limiting the rate of requests; try later, or lower its concurrency")]
    RateLimited,
    #[error("it asked to be left alone for another {seconds} s; try again after that")]
    AskedToWait { seconds: u64 },
    #[error("the request is too long for the model; use a model or a server setting with a larger context")]
    TooLong,
    #[error("it rejected the schema of the answer")]
    BadSchema,
    #[error("it rejected the request (HTTP {0}); check its model and api")]
    Rejected(u16),
    #[error("it is overloaded or out of order (HTTP {0}); try later")]
    Unavailable(u16),
    #[error("it reported an error in place of a reply; try later")]
    Aborted,
    #[error("what it sent is not a reply of its API; check its url and api")]
    Malformed,
    #[error("its reply is far larger than any that was asked for; check its url")]
    Oversized,
    /// The breaker is open, so nothing was sent. It holds the failure that opened it.
    #[error("it keeps failing, so calls to it are paused; the last time, {0}")]
    Paused(Box<Error>),
}

impl Error {
    /// Whether the model may have worked on the request, so that the provider may charge for it.
    pub fn may_have_billed(&self) -> bool {
        // These statuses are a proxy's, which lost touch with a model that may have gone on.
        matches!(
            self,
            Self::TimedOut
                | Self::Interrupted
                | Self::Aborted
                | Self::Malformed
                | Self::Oversized
                | Self::Unavailable(502 | 504 | 524)
        )
    }

    /// Whether another attempt is worth making. After a timeout it is not: it would double the wait and the bill.
    pub(crate) fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::Unreachable(_) | Self::Interrupted | Self::RateLimited | Self::Unavailable(_) | Self::Aborted
        )
    }

    /// Whether it says something of this request alone, and nothing of the next.
    pub(crate) fn blames_the_request(&self) -> bool {
        matches!(self, Self::TooLong | Self::BadSchema | Self::Rejected(_))
    }
}

/// Why a reply is of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Fault {
    #[error("its reply was cut off at the length limit")]
    CutOff,
    #[error("it refused")]
    Refused,
    #[error("it gave up on its reply")]
    Abandoned,
    #[error("its reply was empty")]
    Empty,
    #[error("its reply held no JSON object")]
    NotJson,
    #[error("its reply held more than one answer")]
    Ambiguous,
}

/// What is wrong with an [`Endpoint`](crate::Endpoint). It begins with the setting's name, and never shows its value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{setting} {problem}")]
pub struct SettingsError {
    pub setting: &'static str,
    problem: String,
}

impl SettingsError {
    pub(crate) fn new(setting: &'static str, problem: impl Into<String>) -> Self {
        Self { setting, problem: problem.into() }
    }
}
