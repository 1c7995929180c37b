//! Lets queries have the processor before the models that work through a backlog.
//!
//! A thread cannot take its priority back, and hands it on to those that it starts. So only inference is lowered, on a
//! thread that ends with it: no store's connection, and no thread of tokio's, ever is.

use std::{panic::resume_unwind, thread};

use crate::{Failure, blocking};

tokio::task_local! {
    static NICENESS: Option<i32>;
}

/// Does `task` with its inference lowered by `niceness`, if there is one. Even at 0, it gives way to a waking thread.
pub(crate) async fn giving_way<T>(niceness: Option<i32>, task: impl Future<Output = T>) -> T {
    NICENESS.scope(niceness, task).await
}

/// Runs `work` on a thread of its own, at this task's priority.
pub(crate) async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Failure> {
    let Ok(Some(niceness)) = NICENESS.try_with(|&niceness| niceness) else { return blocking(work).await };
    let span = tracing::Span::current();
    let lowered = move || {
        lower_this_thread(niceness);
        span.in_scope(work)
    };
    blocking(|| thread::spawn(lowered).join().unwrap_or_else(|panic| resume_unwind(panic))).await
}

/// A refusal only costs queries some speed.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn lower_this_thread(niceness: i32) {
    /// Longer than the usual, and since Linux 6.12 a thread with a shorter slice does not wait for it to end.
    const SLICE_NANOSECONDS: u64 = 10_000_000;

    // SAFETY: both calls act on the calling thread alone, and the kernel only reads `attributes`, for `size` bytes.
    unsafe {
        let attributes = libc::sched_attr {
            size: size_of::<libc::sched_attr>() as u32,
            sched_policy: libc::SCHED_OTHER as u32,
            sched_flags: 0,
            sched_nice: libc::nice(niceness),
            sched_priority: 0,
            sched_runtime: SLICE_NANOSECONDS,
            sched_deadline: 0,
            sched_period: 0,
        };
        libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
    }
}

/// Elsewhere, niceness is the whole process's.
#[cfg(not(target_os = "linux"))]
fn lower_this_thread(_: i32) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn niceness() -> i32 {
        let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(16).unwrap().parse().unwrap()
    }

    #[tokio::test]
    async fn only_the_inference_of_a_task_that_gives_way_is_lowered() {
        let (usual, with_helper) = (niceness(), || [niceness(), thread::spawn(niceness).join().unwrap()]);
        assert_eq!(giving_way(Some(3), compute(with_helper)).await, Ok([(usual + 3).min(19); 2]));
        assert_eq!(giving_way(Some(3), blocking(niceness)).await, Ok(usual));
        assert_eq!(compute(niceness).await, Ok(usual));
    }
}
