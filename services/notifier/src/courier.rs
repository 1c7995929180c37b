//! Makes one attempt at one webhook, in the form of Standard Webhooks.

use std::{error::Error, iter::successors, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use callmem_http::{media, webhooks::Event};
use callmem_outbound::{USER_AGENT, choose_cryptography};
use callmem_store::events::Target;
use jiff::Timestamp;
use reqwest::{Client, header::CONTENT_TYPE, redirect::Policy};

use crate::{
    WebhookSettings,
    guard::{Guard, Refusal},
};

const IDLE_CONNECTIONS_LAST: Duration = Duration::from_secs(10);

pub struct Courier {
    client: Client,
    guard: Guard,
}

impl Courier {
    pub fn new(settings: &WebhookSettings) -> reqwest::Result<Self> {
        choose_cryptography();
        let guard = Guard::new(&settings.allow);
        // A proxy or a redirect would choose an address that the guard never sees.
        let client = Client::builder().no_proxy().redirect(Policy::none()).dns_resolver(guard.clone());
        let client = client.timeout(settings.timeout()).pool_idle_timeout(IDLE_CONNECTIONS_LAST);
        Ok(Self { client: client.user_agent(USER_AGENT).build()?, guard })
    }

    /// The error is stored and logged, so it quotes neither the address nor the answer.
    pub async fn post(&self, target: &Target, event: &Event) -> Result<(), String> {
        let url = self.guard.url(&target.url).map_err(|refusal| refusal.to_string())?;
        let body = serde_json::to_string(event).map_err(|error| error.to_string())?;
        let (id, time) = (&event.envelope.id, Timestamp::now().as_second());
        let request = self
            .client
            .post(url)
            .header(CONTENT_TYPE, media::JSON)
            .header("webhook-id", id)
            .header("webhook-timestamp", time)
            .header("webhook-signature", signature(&target.secret, id, time, &body));
        match request.body(body).send().await.map_err(|error| describe(&error))?.status() {
            status if status.is_success() => Ok(()),
            status if status.is_redirection() => Err(format!("answered {status}, and redirects are not followed")),
            status => Err(format!("answered {status}")),
        }
    }
}

/// As the libraries that check signatures take it.
pub fn written(secret: &[u8]) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(secret))
}

fn signature(secret: &[u8], id: &str, time: i64, body: &str) -> String {
    let code = callmem_seal::authenticate(secret, format!("{id}.{time}.{body}").as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(code))
}

fn describe(error: &reqwest::Error) -> String {
    let root = successors(error.source(), |&cause| cause.source()).last();
    match root {
        _ if error.is_timeout() => "did not answer in time".into(),
        Some(refusal) if refusal.is::<Refusal>() => refusal.to_string(),
        Some(cause) if error.is_connect() => format!("cannot connect: {:.200}", cause.to_string()),
        _ => "the connection broke, or the answer was not HTTP".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_the_standards_own_example() {
        let secret = BASE64_STANDARD.decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        assert_eq!(written(&secret), "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");
        assert_eq!(
            signature(&secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, r#"{"test": 2432232314}"#),
            "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
        );
    }
}
