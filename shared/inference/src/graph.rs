use std::{
    borrow::Cow,
    fmt,
    path::{Component, Path},
};

use serde::{Deserialize, Serialize};

use crate::Error;

/// One file of a model on the Hugging Face hub, pinned.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct HubFile {
    pub repo: String,
    pub revision: String,
    pub name: String,
    pub sha256: String,
}

impl HubFile {
    /// Whether it names one file for good, in words that mean the same in an address and in a path.
    pub(crate) fn is_pinned(&self) -> bool {
        let is_hex = |text: &str, digits| text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_plain = |path: &str| path.len() <= 200 && path.split('/').all(is_plain_name);
        is_plain(&self.repo) && is_plain(&self.name) && is_hex(&self.revision, 40) && is_hex(&self.sha256, 64)
    }
}

impl fmt::Display for HubFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.repo, self.name)
    }
}

/// An ONNX model whose weights lie in other files.
#[derive(Clone)]
pub struct Graph {
    pub name: String,
    pub model: Cow<'static, [u8]>,
    /// Each external-data location that `model` names, and what is there.
    pub data: Vec<(String, Data)>,
}

#[derive(Clone)]
pub enum Data {
    Hub(HubFile),
    Bytes(Cow<'static, [u8]>),
}

pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// Names come from packs, which users bring, and are joined to our folders.
pub(crate) fn inner_path<'a>(model: &str, name: &'a str) -> Result<&'a Path, Error> {
    let path = Path::new(name);
    if !name.is_empty() && path.components().all(|part| matches!(part, Component::Normal(_))) {
        Ok(path)
    } else {
        Err(Error::model(model, format!("{name:?} leads out of its folder; make it a relative name without `..`")))
    }
}
