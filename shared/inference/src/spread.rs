use std::{
    panic::resume_unwind,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use crate::Error;

/// Does `work` on each item with up to `threads` threads, this one among them, and gives the results in order.
pub fn spread<I: Sync, T: Send>(
    items: &[I],
    threads: usize,
    work: impl Fn(&I) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < items.len());
        taken.map(|at| Ok((at, work(&items[at])?))).collect::<Result<Vec<_>, Error>>()
    };
    let mut done = thread::scope(|scope| {
        let others = Vec::from_iter((1..threads.min(items.len())).map(|_| scope.spawn(take_turns)));
        let mut done = take_turns()?;
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        Ok::<_, Error>(done)
    })?;
    done.sort_unstable_by_key(|&(at, _)| at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
