//! Sessions of one graph, shared by all who run it, which bounds their threads and memory.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use ort::session::Session;

use crate::{Engine, Error, Graph, spread::spread};

/// A session a core is fastest, but each holds its own packed weights, so on large machines they get more threads.
const MOST_SESSIONS: usize = 6;

pub struct Pool {
    engine: Engine,
    graph: Graph,
    size: usize,
    desk: Mutex<Desk>,
    changed: Condvar,
}

/// Lends in the order of asking, or a long call would take back each session that it returns.
#[derive(Default)]
struct Desk {
    /// A place is `None` until there is work for it. Open sessions are at the end, and are taken first.
    idle: Vec<Option<Session>>,
    asked: u64,
    served: u64,
}

impl Pool {
    /// Opens one session now, so that a fault shows at load.
    pub fn new(engine: &Engine, graph: Graph) -> Result<Self, Error> {
        let threads_each = engine.threads().div_ceil(MOST_SESSIONS);
        Self::of_at_most(engine.threads() / threads_each, engine, graph)
    }

    /// The same for a graph whose sessions are large. They divide the threads.
    pub fn of_at_most(sessions: usize, engine: &Engine, graph: Graph) -> Result<Self, Error> {
        let size = sessions.clamp(1, engine.threads());
        let mut idle: Vec<_> = (1..size).map(|_| None).collect();
        idle.push(Some(engine.session(&graph, engine.threads() / size)?));
        let desk = Mutex::new(Desk { idle, ..Desk::default() });
        Ok(Self { engine: engine.clone(), graph, size, desk, changed: Condvar::new() })
    }

    pub fn name(&self) -> &str {
        &self.graph.name
    }

    /// Waits for a free session and lends it to `work`.
    pub fn with<T>(&self, work: impl FnOnce(&mut Session) -> Result<T, Error>) -> Result<T, Error> {
        let mut loan = self.borrow();
        let session = match loan.session.take() {
            Some(session) => session,
            None => self.engine.session(&self.graph, self.engine.threads() / self.size)?,
        };
        work(loan.session.insert(session))
    }

    /// Works through `items` on as many sessions as come free, and gives the results in order.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut Session, &I) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        spread(items, self.size, |item| self.with(|session| work(session, item)))
    }

    /// Closes all idle sessions but one. They are opened again when there is work for them.
    pub fn close_spare(&self) {
        self.desk().idle.iter_mut().rev().filter(|place| place.is_some()).skip(1).for_each(|place| *place = None);
    }

    fn borrow(&self) -> Loan<'_> {
        let mut desk = self.desk();
        let turn = desk.asked;
        desk.asked += 1;
        let waited = self.changed.wait_while(desk, |desk| desk.served < turn || desk.idle.is_empty());
        let mut desk = waited.unwrap_or_else(PoisonError::into_inner);
        desk.served += 1;
        self.changed.notify_all();
        Loan { pool: self, session: desk.idle.pop().flatten() }
    }

    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives its place back however the work ends.
struct Loan<'a> {
    pool: &'a Pool,
    session: Option<Session>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.pool.desk().idle.push(self.session.take());
        self.pool.changed.notify_all();
    }
}
