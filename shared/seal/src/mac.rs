use ring::hmac;

/// HMAC-SHA256, for messages that another system checks with the same secret.
pub fn authenticate(secret: &[u8], message: &[u8]) -> impl AsRef<[u8]> + use<> {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), message)
}
