use std::{
    fmt::Display,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use crate::{Failure, priority::compute};

/// How long a failed load is remembered, so that a backlog does not repeat a doomed download for every call.
const RELOAD_AFTER: Duration = Duration::from_secs(30);

/// Runs `work` where it cannot hold up other tasks.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Failure> {
    let span = tracing::Span::current();
    Ok(tokio::task::spawn_blocking(move || span.in_scope(work)).await?)
}

/// A model that is loaded when it is first needed, so that a command pays only for those it uses.
pub struct Model<T>(Arc<Shared<T>>);

struct Shared<T> {
    load: Box<dyn Fn() -> Result<T, String> + Send + Sync>,
    state: Mutex<State<T>>,
}

enum State<T> {
    Unloaded,
    Loaded(Arc<T>),
    Failed { reason: String, at: Instant },
}

impl<T: Send + Sync + 'static> Model<T> {
    pub fn new<E: Display>(load: impl Fn() -> Result<T, E> + Send + Sync + 'static) -> Self {
        let load = Box::new(move || load().map_err(|error| error.to_string()));
        Self(Arc::new(Shared { load, state: Mutex::new(State::Unloaded) }))
    }

    /// A model that is loaded with the help of this one.
    pub fn then<U: Send + Sync + 'static, E: Display>(
        &self,
        load: impl Fn(&T) -> Result<U, E> + Send + Sync + 'static,
    ) -> Model<U> {
        let first = self.clone();
        Model::new(move || load(&*first.load()?).map_err(|error| error.to_string()))
    }

    pub async fn get(&self) -> Result<Arc<T>, Failure> {
        if let Ok(State::Loaded(model)) = self.0.state.try_lock().as_deref() {
            return Ok(model.clone());
        }
        let model = self.clone();
        compute(move || model.load()).await?.map_err(Failure::NoModel)
    }

    /// Uses the model on a thread of its own.
    pub async fn run<R: Send + 'static, E: Display>(
        &self,
        infer: impl FnOnce(&T) -> Result<R, E> + Send + 'static,
    ) -> Result<R, Failure> {
        let model = self.get().await?;
        compute(move || infer(&model).map_err(Failure::transient)).await?
    }

    fn load(&self) -> Result<Arc<T>, String> {
        let mut state = self.0.state.lock().unwrap_or_else(PoisonError::into_inner);
        match &*state {
            State::Loaded(model) => return Ok(model.clone()),
            State::Failed { reason, at } if at.elapsed() < RELOAD_AFTER => return Err(reason.clone()),
            State::Failed { .. } | State::Unloaded => {}
        }
        let loaded = (self.0.load)().map(Arc::new);
        *state = loaded.clone().map_or_else(|reason| State::Failed { reason, at: Instant::now() }, State::Loaded);
        loaded
    }
}

impl<T> Clone for Model<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
