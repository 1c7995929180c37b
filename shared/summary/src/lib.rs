//! Summaries that cite their spans, and the check that keeps them true. Nothing here does I/O.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallSummary {}
