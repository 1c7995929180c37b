//! What keeps imports from taking all of the memory, or from lengthening the backlog past its limit.

use std::time::{Duration, Instant};

use callmem_domain::Tenant;
use callmem_formats::MAX_FILE_BYTES;
use callmem_http::Problem;
use callmem_runtime::Ports;
use tokio::sync::{Semaphore, SemaphorePermit};

/// A file is read whole, so this bounds the text of all the process's requests together.
static TEXT_BYTES: Semaphore = Semaphore::const_new(2 * MAX_FILE_BYTES);
/// Of each file. No ordinary call is put off for somebody else's backfill.
const UNCOUNTED_BYTES: usize = 1 << 20;

/// How many calls are let in on one look at a backlog that has room for them.
const STRIDE: u32 = 64;
const PAUSE: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(5 * 60);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// One file's share of the memory, for as long as it or its calls are held.
pub struct Share {
    of: &'static Semaphore,
    held: Option<SemaphorePermit<'static>>,
}

impl Default for Share {
    fn default() -> Self {
        Self { of: &TEXT_BYTES, held: None }
    }
}

impl Share {
    /// It does not wait, as files that each held a part could wait for one another for ever.
    pub fn grow_to(&mut self, bytes: usize) -> Result<(), Problem> {
        let held = self.held.as_ref().map_or(0, SemaphorePermit::num_permits);
        let more = u32::try_from(bytes.saturating_sub(UNCOUNTED_BYTES + held)).unwrap_or(u32::MAX);
        let full = |_| Problem::put_off("too many large files are being read", RETRY_AFTER);
        let more = self.of.try_acquire_many(more).map_err(full)?;
        match &mut self.held {
            Some(held) => held.merge(more),
            None => self.held = Some(more),
        }
        Ok(())
    }
}

/// Lets a file's calls in no faster than the backlog has room for them.
pub struct Pace {
    max_backlog: Option<u32>,
    allowed: u32,
}

impl Pace {
    /// The request's guard has looked for its first call.
    pub fn new(max_backlog: Option<u32>) -> Self {
        Self { max_backlog, allowed: 1 }
    }

    pub async fn wait(&mut self, ports: &Ports, tenant: &Tenant) -> Result<(), Problem> {
        let Some(most) = self.max_backlog else { return Ok(()) };
        let reaches = async |parts| ports.store.read(tenant).await?.has_backlog_of(parts).await;
        let began = Instant::now();
        while self.allowed == 0 {
            if most > STRIDE && !reaches(most - STRIDE).await? {
                self.allowed = STRIDE;
            } else if !reaches(most).await? {
                self.allowed = 1;
            } else if began.elapsed() < PATIENCE {
                tokio::time::sleep(PAUSE).await;
            } else {
                let cause = "too many calls are waiting to be read, so the rest of the file was not taken";
                return Err(Problem::put_off(cause, RETRY_AFTER));
            }
        }
        self.allowed -= 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_files_share_the_memory_and_small_ones_need_none_of_it() {
        static BYTES: Semaphore = Semaphore::const_new(100);
        let [mut first, mut second, mut small] = [(); 3].map(|()| Share { of: &BYTES, held: None });
        first.grow_to(UNCOUNTED_BYTES + 30).unwrap();
        first.grow_to(UNCOUNTED_BYTES + 100).unwrap();
        assert_eq!(second.grow_to(UNCOUNTED_BYTES + 1).unwrap_err().status, 429);
        small.grow_to(UNCOUNTED_BYTES).unwrap();
        drop(first);
        second.grow_to(UNCOUNTED_BYTES + 100).unwrap();
    }
}
