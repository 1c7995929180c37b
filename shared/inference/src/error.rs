use std::{
    io,
    path::{Path, PathBuf},
};

/// Each message is one line: what is wrong, then what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this user has no home folder to cache models in; set HOME, or name a model cache in the settings")]
    NoCache,
    #[error("cannot use {}: {cause}; check its permissions and free space, or name another model cache", path.display())]
    Cache { path: PathBuf, cause: io::Error },
    #[error(
        "ORT_DYLIB_PATH names {}, which {problem}; point it at ONNX Runtime 1.{} or later, or unset it to have one fetched",
        path.display(), ort::MINOR_VERSION
    )]
    NamedRuntime { path: PathBuf, problem: String },
    #[error(
        "ONNX Runtime is not ready: {problem}; install version 1.{} or later and set ORT_DYLIB_PATH to its library",
        ort::MINOR_VERSION
    )]
    NoRuntime { problem: String },
    #[error(
        "cannot download {file} from {host}: {problem}; check the network, HF_ENDPOINT and HF_TOKEN, \
         or name a model folder that holds it"
    )]
    Download { file: String, host: String, problem: String },
    #[error(
        "{file} is missing from the cache, or damaged, and HF_HUB_OFFLINE forbids downloading it; \
         unset that, or name a model folder that holds it"
    )]
    Offline { file: String },
    #[error("the model file {} {problem}; copy it from {repo} at revision {revision}", path.display())]
    Folder { path: PathBuf, problem: String, repo: String, revision: String },
    /// `problem` ends with its remedy.
    #[error("cannot use the model {name}: {problem}")]
    Model { name: String, problem: String },
    #[error("ONNX Runtime failed: {}", one_line(.0))]
    Run(#[from] ort::Error),
}

impl Error {
    pub fn model(name: impl Into<String>, problem: impl ToString) -> Self {
        Self::Model { name: name.into(), problem: one_line(&problem) }
    }

    /// For `map_err`.
    pub(crate) fn cache(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Cache { path: path.to_owned(), cause }
    }
}

pub(crate) fn one_line(message: &impl ToString) -> String {
    message.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    one_line(&callmem_outbound::root_cause(error))
}
