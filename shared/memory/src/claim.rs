use callmem_domain::{Channel, Mode, Qualifier, Role, Span, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::words::Words;

/// How the words begin that make a detail a need, which outranks any newer detail.
const NEEDS: &str = "hearing|deaf|blind|sight|eyesight|vision|visual|wheelchair|disab|mobility|housebound|stairs|\
    interpret|translat|language|english|braille|large print|dyslex|cant read|cant hear|cant see|cant walk|stammer|stutter|\
    speech|allerg|carer|caregiver|dementia|memory|autis|anxiety|oxygen|dialysis|medic|ill |illness|cancer|chemo|stroke|\
    bereave|widow|passed away|vulnerab|attorney";

/// What a fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, JsonSchema, Display, VariantArray)]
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

impl Key {
    /// Any number of its values hold side by side.
    pub(crate) fn is_list(self) -> bool {
        matches!(self, Self::Preference | Self::Detail | Self::Reference)
    }
}

/// Tells apart the values of one key that can hold side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Display)]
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
    pub by: Role,
    pub tier: Tier,
}

impl Claim {
    /// Whether it says that its value holds, and not that it was wrong or is past.
    pub fn affirms(&self) -> bool {
        !matches!(self.mode, Mode::Withdrawn | Mode::Former | Mode::Supposed)
    }

    pub(crate) fn is_lasting(&self) -> bool {
        matches!(self.qualifier, Some(Label::Kind(Qualifier::Account | Qualifier::Policy)))
            || self.key == Key::Detail && is_a_need(&self.value)
    }

    pub(crate) fn channel(&self) -> Option<Channel> {
        match self.qualifier? {
            Label::Channel(channel) => Some(channel),
            Label::Kind(_) => None,
        }
    }

    /// Whether it can be about a value that has this qualifier.
    pub(crate) fn fits(&self, qualifier: Option<Label>) -> bool {
        self.key == Key::Reference || self.qualifier.zip(qualifier).is_none_or(|(ours, theirs)| ours == theirs)
    }
}

/// Whether a detail bears on how the customer has to be served.
pub fn is_a_need(detail: &str) -> bool {
    // Without its apostrophe, "I'll" would be an illness.
    let detail = detail.to_lowercase().replace('’', "'").replace("i'll", "i will");
    let words = format!(" {} ", Vec::from_iter(Words::of(&detail).iter()).join(" "));
    NEEDS.split('|').any(|need| words.contains(&format!(" {need}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_is_no_illness() {
        let details = ["I've been ill", "I'm hard of hearing", "I'll be away in June", "I’ll be away in June"];
        assert_eq!(details.map(is_a_need), [true, true, false, false]);
    }
}
