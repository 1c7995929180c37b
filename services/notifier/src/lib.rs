//! Signs and sends webhooks.
