//! The turns of a call that is going on.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use callmem_domain::Turn;

use super::read_at_most;

/// Far more than the live turns that a request may hold.
const MAX_LIVE_BYTES: u64 = 16 << 20;

/// Reads one conversation, or its turns alone: as a list, or one a line. A call that has not begun has none.
pub fn live_turns(path: &Path) -> Result<Vec<Turn>> {
    read_turns(path).map_err(|cause| anyhow!("{}: {cause}", path.display()))
}

fn read_turns(path: &Path) -> Result<Vec<Turn>> {
    let Some(mut bytes) = read_at_most(MAX_LIVE_BYTES, path)? else { bail!("it is over {} MiB", MAX_LIVE_BYTES >> 20) };
    if bytes.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let text = callmem_formats::decode(&bytes)?;
    let values: Result<Vec<serde_json::Value>, _> = serde_json::Deserializer::from_str(&text).into_iter().collect();
    let bare_turns = match values.unwrap_or_default().as_slice() {
        [] => None,
        [serde_json::Value::Array(turns)] => Some(turns.clone()),
        [conversation] if conversation["turns"] == serde_json::json!([]) => Some(Vec::new()),
        turns => Some(turns.to_vec()),
    };
    match bare_turns.filter(|turns| turns.iter().all(|turn| turn.get("turns").is_none())) {
        Some(turns) if turns.is_empty() => return Ok(Vec::new()),
        Some(turns) => bytes = serde_json::json!({"turns": turns}).to_string().into_bytes(),
        None => {}
    }
    match <[_; 1]>::try_from(callmem_formats::read(&bytes, &Default::default())?) {
        Ok([conversation]) => Ok(conversation?.transcript.turns),
        Err(several) => bail!("it holds {} conversations, and live turns are of one", several.len()),
    }
}
