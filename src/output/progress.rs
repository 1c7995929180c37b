use std::{
    collections::HashMap,
    fmt::Display,
    io::{self, Write},
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use callmem_inference::Progress;
use callmem_telemetry::LogFormat;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use jiff::Timestamp;
use serde_json::json;

const TICK: Duration = Duration::from_millis(100);
/// The key of the line for the file in hand, which no task of the engine has.
const FILE_IN_HAND: &str = "";

static SPINNER: LazyLock<ProgressStyle> = LazyLock::new(|| styled("{spinner} {wide_msg} {elapsed}"));
static DOWNLOAD: LazyLock<ProgressStyle> =
    LazyLock::new(|| styled("{wide_msg} {bar:16} {percent:>3}% of {total_bytes}"));
static BACKFILL: LazyLock<ProgressStyle> = LazyLock::new(|| styled("{bar:24} {percent:>3}%  {prefix}  {wide_msg}"));

/// Progress bars on stderr. Where that is not a terminal, slow work gets one line as it starts.
pub struct Bars {
    log: LogFormat,
    screen: MultiProgress,
    shown: Mutex<HashMap<String, ProgressBar>>,
}

impl Bars {
    pub fn new(log: LogFormat) -> Self {
        Self { log, screen: MultiProgress::new(), shown: Mutex::default() }
    }

    /// Writes a line above the bars: with `label` for people, or with `level` among JSON logs.
    pub fn say(&self, level: &str, label: impl Display, message: &str) {
        let line = match self.log {
            LogFormat::Text => format!("{label}{message}\n"),
            LogFormat::Json => {
                format!("{}\n", json!({"timestamp": Timestamp::now(), "level": level, "message": message}))
            }
        };
        // With stderr gone there is nowhere left to complain.
        self.suspend(|| io::stderr().write_all(line.as_bytes())).ok();
    }

    /// Takes the bars off the screen while `write` runs.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.screen.suspend(write)
    }

    pub fn working_on(&self, file: Option<String>) {
        match file {
            Some(file) if !self.screen.is_hidden() => {
                drop(self.shown().insert(FILE_IN_HAND.into(), self.spinner(file)))
            }
            _ => self.finish(FILE_IN_HAND),
        }
    }

    /// Shows how much of many files is done, in place of the file in hand. Says whether there is a screen to show it on.
    pub fn measure(&self, done: u64, total: u64, time_left: &str, file: String) -> bool {
        if self.screen.is_hidden() {
            return false;
        }
        let mut shown = self.shown();
        let bar = shown.entry(FILE_IN_HAND.into()).or_insert_with(|| self.spinner(String::new()));
        if bar.length().is_none() {
            bar.set_length(total);
            bar.set_style(BACKFILL.clone());
        }
        bar.set_position(done);
        bar.set_prefix(time_left.to_owned());
        bar.set_message(file);
        true
    }

    fn spinner(&self, message: String) -> ProgressBar {
        let bar = self.screen.add(ProgressBar::no_length().with_style(SPINNER.clone()).with_message(message));
        bar.enable_steady_tick(TICK);
        bar
    }

    fn shown(&self) -> MutexGuard<'_, HashMap<String, ProgressBar>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Bars {
    fn report(&self, what: &str, done: u64, total: Option<u64>) {
        let mut shown = self.shown();
        let bar = shown.entry(what.into()).or_insert_with(|| {
            if self.screen.is_hidden() {
                self.say("INFO", "", what);
            }
            self.spinner(what.into())
        });
        if let Some(total) = total.filter(|&total| bar.length() != Some(total)) {
            bar.set_length(total);
            bar.set_style(DOWNLOAD.clone());
        }
        bar.set_position(done);
    }

    fn finish(&self, what: &str) {
        if let Some(bar) = self.shown().remove(what) {
            bar.finish_and_clear();
            self.screen.remove(&bar);
        }
    }
}

fn styled(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}
