//! How a detail was said, which decides whether it may become a fact.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Stance {
    pub owner: Owner,
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub qualifier: Option<Qualifier>,
    /// For a preference, the ways of being reached that it allows or rules out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contact: Vec<ContactWish>,
}

macro_rules! labels {
    ($($(#[$doc:meta])* $name:ident $variants:tt)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name $variants
    )*};
}

labels! {
    /// Whose detail it is, whoever says it.
    Owner {
        Customer,
        /// The agent's, the company's, a relative's, or nobody's.
        Other,
    }

    Mode {
        /// Said to be so, with no word of how it stands to an earlier value.
        Stated,
        /// It takes the place of a value that was true: "I've moved to".
        Update,
        /// It holds beside another: "you can also try".
        Addition,
        /// It takes the place of a value that never was true: "no, sorry, it's".
        Correction,
        /// Said to be wrong, or taken back.
        Withdrawn,
        /// It was true once: "my old address is".
        Former,
        /// Asked, guessed or planned. A read-back is this until the customer confirms it.
        Supposed,
    }

    /// Tells apart values of one type that can hold side by side.
    Qualifier { Billing, Shipping, Home, Work, Mobile, Account, Order, Policy, Claim, Ticket, Booking }

    Channel { Text, Call, Email, Mail }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ContactWish {
    pub channel: Channel,
    pub allowed: bool,
}
