//! Documents.

use axum::http::Request;
use callmem_domain::MaskedText;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, PageOptions, Problem,
    client::{query, read, segment},
};

/// The query of a request whose body is the file.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddOptions {
    pub name: String,
    /// Any text that stands for the file which `name` was derived from. A file keeps the name that it was first added
    /// under, and does not take that of another.
    pub origin: Option<String>,
    /// Take the name from another file.
    #[serde(default)]
    pub replace: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    pub name: String,
    /// Its first heading.
    pub title: Option<String>,
    /// `markdown`, `text`, `html` or `pdf`.
    pub format: String,
    pub sections: usize,
    pub added_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    Added,
    Replaced,
    Unchanged,
    Removed,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ChangedDocument")]
pub struct Changed {
    #[serde(flatten)]
    pub document: Document,
    pub status: Change,
    /// The pages of a PDF that are scans or are damaged, counting from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread_pages: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Shown {
    #[serde(flatten)]
    pub document: Document,
    pub markdown: MaskedText,
}

/// In no useful order, since names are sealed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Documents {
    pub documents: Vec<Document>,
    /// Asks for the next page, if there may be one.
    pub cursor: Option<String>,
}

impl Client {
    /// Answers once the document is searchable.
    pub async fn add_document(&self, options: &AddOptions, file: Vec<u8>) -> Result<Changed, Problem> {
        read(self.send(Request::post(format!("/v1/knowledge?{}", query(options)?)), file.into()).await?).await
    }

    /// All of them, by name.
    pub async fn documents(&self) -> Result<Vec<Document>, Problem> {
        let (mut all, mut options) = (Vec::new(), PageOptions::default());
        loop {
            let page: Documents = self.get(format!("/v1/knowledge?{}", query(&options)?)).await?;
            all.extend(page.documents);
            options.cursor = page.cursor;
            if options.cursor.is_none() {
                all.sort_by(|a, b| a.name.cmp(&b.name));
                return Ok(all);
            }
        }
    }

    pub async fn document(&self, name: &str) -> Result<Shown, Problem> {
        self.get(format!("/v1/knowledge/{}", segment(name))).await
    }

    pub async fn remove_document(&self, name: &str) -> Result<Changed, Problem> {
        self.delete(format!("/v1/knowledge/{}", segment(name))).await
    }
}
