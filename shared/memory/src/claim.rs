use callmem_domain::{Channel, Mode, Qualifier, Span, Tier};
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

/// What a fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Key {
    Name,
    Phone,
    Email,
    Address,
    /// Whether a channel may be used: `yes` or `no`.
    ContactBy,
    /// Any other standing wish, as said.
    Preference,
    Detail,
    Reference,
}

/// Tells apart the values of one key that can hold side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(untagged)]
pub enum Label {
    #[strum(transparent)]
    Kind(Qualifier),
    #[strum(transparent)]
    Channel(Channel),
}

/// Something said of the customer that has passed the firewall.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub key: Key,
    pub qualifier: Option<Label>,
    pub value: String,
    pub mode: Mode,
    pub span: Span,
    /// The words of the span.
    pub text: String,
    pub tier: Tier,
}

impl Claim {
    /// Whether it says that its value holds, and not that it was wrong or is past.
    pub fn affirms(&self) -> bool {
        !matches!(self.mode, Mode::Withdrawn | Mode::Former | Mode::Supposed)
    }
}
