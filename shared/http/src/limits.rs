use std::time::Duration;

use crate::{Code, Problem};

const USUAL_PAGE_SIZE: u32 = 200;

/// What a request is held to. A server puts its own among each request's extensions.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For an operation that names no size of its own.
    pub body_bytes: u64,
    /// For one that does.
    pub upload_bytes: u64,
    /// Of JSON arrays and objects.
    pub nesting: usize,
    pub page_size: u32,
    /// How long a body may stop arriving.
    pub patience: Option<Duration>,
    /// How many open parts put off an operation that adds work.
    pub backlog: Option<u32>,
}

/// For a caller in this process, who is their own worker and may be typing the body.
impl Default for Limits {
    fn default() -> Self {
        Self {
            body_bytes: 256 << 10,
            upload_bytes: u64::MAX,
            nesting: 32,
            page_size: 1000,
            patience: None,
            backlog: None,
        }
    }
}

impl Limits {
    /// How many items to give a listing that has this `limit`.
    pub fn page(&self, limit: Option<u32>) -> Result<u32, Problem> {
        let size = limit.unwrap_or(USUAL_PAGE_SIZE.min(self.page_size));
        let wrong = || Code::BadRequest.because(format!("the limit is from 1 to {}", self.page_size));
        (1..=self.page_size).contains(&size).then_some(size).ok_or_else(wrong)
    }
}
