//! A person's note about a customer goes the way of a call, as a conversation of one turn.

use axum::{Json, extract::State, http::StatusCode};
use callmem_domain::{CallTime, Details, Header, Role, Transcript, Turn};
use callmem_formats::check_id;
use callmem_http::{Accepted, Code, ImportOptions, Path, Payload, Problem, memory::Note};
use callmem_seal::random;
use jiff::Timestamp;

use crate::{
    Ingest,
    admit::{Kind, Submission},
    idempotency::Sender,
};

const MAX_CHARS: usize = 4000;

pub async fn note(
    State(ingest): State<Ingest>,
    sender: Sender,
    Path(customer): Path<String>,
    Payload(Note { text }): Payload<Note>,
) -> Result<(StatusCode, Json<Accepted>), Problem> {
    check_id(&customer).map_err(|cause| Code::InvalidInput.because(cause))?;
    let text = text.trim();
    if text.chars().nth(MAX_CHARS).is_some() {
        return Err(Code::TooLarge.because(format!("a note can be at most {MAX_CHARS} characters")));
    } else if !text.contains(char::is_alphanumeric) {
        return Err(Code::InvalidInput.because("the note has no words"));
    }
    let attempt = ingest.attempt(&sender, ("note", &customer, text)).await?;
    let Header { id, customer, started_at, .. } = Header::of_note(random(), customer, CallTime::utc(Timestamp::now()));
    let details = Details { id: Some(id), customer: Some(customer), started_at, ..Details::default() };
    // It speaks for the customer, and the pack finds their details best in their own turns.
    let transcript = Transcript { details, turns: vec![Turn::new(Role::Customer, text)] };
    let staged = ingest.stage(&sender.grant.tenant, transcript, Kind::Note).await?;
    let accepted =
        ingest.admit_or_discard(Submission::new(&sender, &ImportOptions::default(), attempt), staged).await?;
    Ok((StatusCode::ACCEPTED, Json(accepted)))
}
