//! A random secret that a browser keeps out of its pages' reach, and what is derived from it.

use std::time::Duration;

use axum::http::{
    HeaderMap, HeaderName,
    header::{COOKIE, SET_COOKIE},
};
use callmem_seal::random;

#[derive(Clone, Copy)]
pub enum Kind {
    Session,
    /// Ties an issuer's answer to the browser that asked for it.
    SignIn,
}

#[derive(Clone, Copy)]
pub struct Cookie {
    pub kind: Kind,
    /// The browser reaches the server over TLS.
    pub is_secure: bool,
}

#[derive(Clone)]
pub struct Secret([u8; 32]);

pub type Setting = [(HeaderName, String); 1];

impl Cookie {
    pub fn read(self, headers: &HeaderMap) -> Option<Secret> {
        let name = self.name();
        // Another program's cookie on the same host need not be ASCII.
        let pairs = headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let mut values = pairs.filter_map(|pair| pair.trim_ascii().strip_prefix(name.as_bytes())?.strip_prefix(b"="));
        Secret::parse(values.next()?)
    }

    pub fn set(self, secret: &Secret, lasting: Duration) -> Setting {
        self.setting(&secret.expose(), lasting)
    }

    pub fn clear(self) -> Setting {
        self.setting("", Duration::ZERO)
    }

    fn setting(self, value: &str, lasting: Duration) -> Setting {
        let (name, seconds, secure) = (self.name(), lasting.as_secs(), if self.is_secure { "; Secure" } else { "" });
        // The issuer's answer comes by way of its own site.
        let site = if matches!(self.kind, Kind::SignIn) { "Lax" } else { "Strict" };
        [(SET_COOKIE, format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite={site}{secure}"))]
    }

    /// With the prefix, no other host of the same site can plant one.
    fn name(self) -> String {
        let purpose = if matches!(self.kind, Kind::SignIn) { "sign_in" } else { "session" };
        format!("{}callmem_{purpose}", if self.is_secure { "__Host-" } else { "" })
    }
}

impl Secret {
    pub fn generate() -> Self {
        Self(random())
    }

    pub fn parse(text: impl AsRef<[u8]>) -> Option<Self> {
        hex::decode(text).ok()?.try_into().ok().map(Self)
    }

    pub fn expose(&self) -> String {
        hex::encode(self.0)
    }

    /// A value that only the secret's holder can make, and that says nothing of it or of another purpose's.
    pub fn derive(&self, purpose: &str) -> String {
        self.hash(purpose).to_string()
    }

    /// Compares in constant time.
    pub fn gives(&self, purpose: &str, value: impl AsRef<[u8]>) -> bool {
        blake3::Hash::from_hex(value).is_ok_and(|value| value == self.hash(purpose))
    }

    fn hash(&self, purpose: &str) -> blake3::Hash {
        blake3::keyed_hash(&self.0, purpose.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;

    #[test]
    fn a_cookie_is_found_among_others_by_its_whole_name() {
        let secret = Secret::generate();
        let read = |is_secure, line: String| {
            let headers = HeaderMap::from_iter([(COOKIE, HeaderValue::from_bytes(line.as_bytes()).unwrap())]);
            Cookie { kind: Kind::Session, is_secure }.read(&headers).map(|found| found.expose())
        };
        let value = secret.expose();
        assert_eq!(read(false, format!("a=é; callmem_session_2=1; callmem_session={value}; b")), Some(value.clone()));
        assert_eq!(read(true, format!("__Host-callmem_session={value}")), Some(value.clone()));
        assert_eq!(read(true, format!("callmem_session={value}")), None);
        assert_eq!(read(false, format!("callmem_session={}", &value[2..])), None);
    }
}
