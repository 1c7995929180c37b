//! Admits requests: keys, tokens, sessions, limits, and the routes of keys and of the audit log.
//!
//! The [`Gate`] decides who is calling. What they may then do is decided by each operation's own guard.

mod audit;
mod cookie;
mod gate;
mod keys;
mod linger;
mod listener;
mod oidc;
mod secret;
mod sessions;
mod settings;

use callmem_http::Routes;
use callmem_runtime::Ports;
pub use gate::Gate;
pub use listener::Listener;
pub use sessions::{Invitations, operations as session_operations};
pub use settings::{OidcSettings, ServerSettings, SettingsError};

pub fn routes(ports: Ports) -> Routes {
    keys::routes().merge(audit::routes()).with_state(ports)
}
