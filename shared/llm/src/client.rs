//! One attempt at a request.

mod retry_after;
mod transport;

use std::sync::{Mutex, MutexGuard, PoisonError};

use self::transport::Transport;
use crate::{
    Api, Ending, Endpoint, Reply, Request, SettingsError, Usage,
    guard::{Attempt, Failure},
    wire::{Complaint, Completion, Dialect, Question},
};

pub(crate) struct Client {
    transport: Transport,
    api: Api,
    model: String,
    thinking_tokens: u32,
    dialect: Mutex<Dialect>,
}

impl Client {
    pub fn new(endpoint: &Endpoint) -> Result<Self, SettingsError> {
        Ok(Self {
            transport: Transport::new(endpoint)?,
            api: endpoint.api,
            model: endpoint.model.clone(),
            thinking_tokens: endpoint.thinking_tokens,
            dialect: Mutex::default(),
        })
    }

    /// Asks again without each parameter that the server objects to. Such rejections are not billed.
    async fn negotiate(&self, request: &Request, dialect: &mut Dialect) -> Result<Completion, Failure> {
        loop {
            let question =
                Question { request, model: &self.model, dialect: *dialect, thinking_tokens: self.thinking_tokens };
            let response = self.transport.post(&question.body(self.api)).await?;
            let Some(complaint) = Complaint::of(response.status, &response.body) else {
                return Ok(Completion::read(self.api, &response.body)?);
            };
            if complaint.is_refusal() {
                let reply = Reply { text: String::new(), ending: Ending::Refused, usage: None };
                return Ok(Completion { reply, thought: false });
            }
            *dialect = complaint.way_around(*dialect).ok_or_else(|| response.failure(complaint.error()))?;
        }
    }

    /// Only what has led to a reply is kept, so that one odd error cannot spoil the requests after it.
    fn remember(&self, dialect: Dialect) {
        let mut known = self.dialect();
        let learnt = Dialect { thinks: dialect.thinks || known.thinks, ..dialect };
        if learnt.schema_in_prompt && !known.schema_in_prompt {
            tracing::warn!(model = self.model, "the model has no structured output, so schemas go in its prompts");
        }
        *known = learnt;
    }

    fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Attempt for Client {
    async fn attempt(&self, request: &Request) -> Result<Reply, Failure> {
        let mut dialect = *self.dialect();
        let more_room_to_give = !dialect.thinks && self.thinking_tokens > 0;
        let Completion { reply, thought } = self.negotiate(request, &mut dialect).await?;
        dialect.thinks |= thought;
        self.remember(dialect);
        if !(reply.ending == Ending::CutOff && thought && more_room_to_give) {
            return Ok(reply);
        }
        // The first reply has been paid for, so its usage is reported whatever comes of the second.
        let Ok(Completion { reply: second, .. }) = self.negotiate(request, &mut dialect).await else {
            return Ok(reply);
        };
        let usage = reply.usage.zip(second.usage).map(|(first, second)| Usage {
            input_tokens: first.input_tokens + second.input_tokens,
            output_tokens: first.output_tokens + second.output_tokens,
        });
        Ok(Reply { usage, ..second })
    }
}
