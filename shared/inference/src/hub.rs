//! Downloads from the Hugging Face hub, under the variables that its own clients honour.

use std::{
    env,
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use reqwest::{
    StatusCode, Url,
    blocking::{Client, Response},
    header::RANGE,
};

use crate::{
    Error, HubFile, Progress,
    cache::{Cache, Claim, hash_file},
    error::root_cause,
    graph::inner_path,
    progress::Task,
};

const ATTEMPTS: u32 = 4;
/// A pack can name any file as its base.
const MOST_BYTES: u64 = 4 << 30;
const DEFAULT_STALL: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(crate) struct Hub {
    endpoint: String,
    token: Option<String>,
    offline: bool,
    /// The longest wait for the next bytes. A download as a whole may take any time.
    stall: Duration,
    /// Doubles after each attempt.
    first_pause: Duration,
}

enum Failure {
    Passing(String),
    Lasting(String),
    Disk(std::io::Error),
}

impl Hub {
    pub fn from_env() -> Self {
        Self::from_variables(|name| env::var(name).ok())
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: variable("HF_TOKEN"),
            offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str())),
            stall: variable("HF_HUB_DOWNLOAD_TIMEOUT")
                .and_then(|seconds| seconds.parse::<u16>().ok().filter(|&seconds| seconds > 0))
                .map_or(DEFAULT_STALL, |seconds| Duration::from_secs(seconds.into())),
            first_pause: Duration::from_millis(500),
        }
    }

    /// A cached copy that no longer matches its checksum is fetched again.
    pub fn fetch(&self, file: &HubFile, cache: &Cache, progress: Option<&dyn Progress>) -> Result<PathBuf, Error> {
        let mut entry = cache.root().join("hub");
        for part in [&file.repo, &file.revision, &file.name] {
            entry.push(inner_path(&file.repo, part)?);
        }
        if cache.holds(&entry, &file.sha256) {
            return Ok(entry);
        }
        if self.offline {
            return Err(Error::Offline { file: file.to_string() });
        }
        let task = Task::start(progress, format!("Fetching {file}"));
        let claim = Claim::take(&entry)?;
        if !cache.holds(&entry, &file.sha256) {
            let partial = claim.scratch().join("download");
            self.download(file, &partial, &task).map_err(|failure| match failure {
                Failure::Disk(cause) => Error::Cache { path: entry.clone(), cause },
                Failure::Passing(problem) | Failure::Lasting(problem) => {
                    Error::Download { file: file.to_string(), host: self.host(), problem }
                }
            })?;
            claim.publish(&partial)?;
        }
        Ok(entry)
    }

    /// The endpoint without any password in it.
    fn host(&self) -> String {
        let host = Url::parse(&self.endpoint).ok().and_then(|url| Some(url.host_str()?.to_owned()));
        host.unwrap_or_else(|| "HF_ENDPOINT".into())
    }

    fn download(&self, file: &HubFile, partial: &Path, task: &Task) -> Result<(), Failure> {
        callmem_outbound::choose_cryptography();
        let client = Client::builder()
            .user_agent(callmem_outbound::USER_AGENT)
            .timeout(self.stall)
            .build()
            .map_err(|error| Failure::Lasting(root_cause(&error)))?;
        for attempt in 1..ATTEMPTS {
            match self.attempt(&client, file, partial, task) {
                Err(Failure::Passing(problem)) => tracing::debug!(%file, attempt, problem, "download failed"),
                outcome => return outcome,
            }
            thread::sleep(self.first_pause * (1 << (attempt - 1)));
        }
        self.attempt(&client, file, partial, task)
    }

    /// Goes on from where the last attempt broke off, if the server allows.
    fn attempt(&self, client: &Client, file: &HubFile, partial: &Path, task: &Task) -> Result<(), Failure> {
        let mut output = File::options().create(true).append(true).open(partial).map_err(Failure::Disk)?;
        let mut done = output.metadata().map_err(Failure::Disk)?.len();
        let mut response = self.request(client, file, done)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            output.set_len(0).map_err(Failure::Disk)?;
            done = 0;
        }
        let total = response.content_length().map(|rest| done.saturating_add(rest));
        let mut buffer = vec![0; 1 << 18];
        loop {
            let read = response.read(&mut buffer).map_err(|error| Failure::Passing(root_cause(&error)))?;
            if read == 0 {
                break;
            }
            if total.unwrap_or(done) > MOST_BYTES {
                return Err(Failure::Lasting(format!("it is over {} GiB", MOST_BYTES >> 30)));
            }
            output.write_all(&buffer[..read]).map_err(Failure::Disk)?;
            done += read as u64;
            task.report(done, total);
        }
        output.sync_all().map_err(Failure::Disk)?;
        if hash_file(partial).map_err(Failure::Disk)?.eq_ignore_ascii_case(&file.sha256) {
            return Ok(());
        }
        fs::remove_file(partial).map_err(Failure::Disk)?;
        Err(Failure::Passing("what came does not match its checksum".into()))
    }

    fn request(&self, client: &Client, file: &HubFile, from: u64) -> Result<Response, Failure> {
        let HubFile { repo, revision, name, .. } = file;
        let mut request =
            client.get(format!("{}/{repo}/resolve/{revision}/{name}", self.endpoint.trim_end_matches('/')));
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        if from > 0 {
            request = request.header(RANGE, format!("bytes={from}-"));
        }
        let response = request.send().map_err(|error| {
            let failure = if error.is_builder() { Failure::Lasting } else { Failure::Passing };
            failure(root_cause(&error.without_url()))
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let passing =
            status.is_server_error() || matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT);
        let failure = if passing { Failure::Passing } else { Failure::Lasting };
        Err(failure(format!("it answered {status}")))
    }
}

#[cfg(test)]
mod tests;
