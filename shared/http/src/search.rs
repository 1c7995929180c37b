use callmem_domain::Role;
use serde::{Deserialize, Serialize};

use crate::{Client, Problem};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    pub query: String,
    pub customer: Option<String>,
    pub k: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hits {
    pub hits: Vec<Hit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hit {
    Turn(TurnHit),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TurnHit {
    pub conversation: String,
    pub customer: String,
    pub started_at: Option<callmem_domain::CallTime>,
    pub turn: usize,
    pub role: Role,
    /// Where `text` is in the turn, in code points: all of it, unless the turn is long.
    pub start: usize,
    pub end: usize,
    pub text: String,
    pub score: f32,
    pub start_s: Option<f64>,
    pub end_s: Option<f64>,
}

impl Client {
    pub async fn search(&self, search: &Search) -> Result<Hits, Problem> {
        self.post("/v1/search", search).await
    }
}
