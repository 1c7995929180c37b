//! What a record can be: one of the built-in types, or a task that a tenant has defined.

use std::{borrow::Cow, fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::Task;

macro_rules! record_types {
    ($($variant:ident $name:literal)*) => {
        /// It is written as its bare name. Any well-formed name reads as a type, so one that a user gives must be
        /// read as [`BuiltIn`], or pass [`check`](Self::check).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum RecordType {
            $($variant,)*
            Custom(TaskName),
        }

        impl RecordType {
            pub const BUILT_IN: &[Self] = &[$(Self::$variant),*];

            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Custom(name) => name.as_str(),
                }
            }

            fn built_in(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

record_types! {
    PersonName "person_name"
    Address "address"
    Place "place"
    Organization "organization"
    Product "product"
    Phone "phone"
    Email "email"
    Reference "reference"
    Money "money"
    Date "date"
    Time "time"
    PaymentCard "payment_card"
    SecurityCode "security_code"
    GovernmentId "government_id"
    Password "password"
    BankAccount "bank_account"
    BirthDate "birth_date"
    Request "request"
    Commitment "commitment"
    Resolution "resolution"
    Complaint "complaint"
    Escalation "escalation"
    Preference "preference"
    ErasureRequest "erasure_request"
    PersonalDetail "personal_detail"
}

/// The name of a tenant's own task, which is never a built-in type's. It is held inline, padded with zeros.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskName([u8; LONGEST_NAME]);

/// A type named where no tenant's task can be meant, as in the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BuiltIn(pub RecordType);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("a name is 1 to {LONGEST_NAME} lower-case letters, digits or '_', and starts with a letter")]
    Malformed,
    #[error("{0} is a name that callmem uses; choose another")]
    Taken(String),
    #[error("{name} is not a record type; the types are {}", listed(.known))]
    Unknown { name: TaskName, known: Vec<RecordType> },
}

const LONGEST_NAME: usize = 31;
const NAME_PATTERN: &str = "^[a-z][a-z0-9_]{0,30}$";
/// In labelled data and its scores, these stand beside the types.
const RESERVED: [&str; 2] = ["ignore", "topic"];

impl RecordType {
    /// Masked unless a setting releases it.
    pub fn is_secret_by_default(self) -> bool {
        use RecordType::*;
        matches!(self, PaymentCard | SecurityCode | GovernmentId | Password | BankAccount | BirthDate)
    }

    /// May tell something lasting about the customer, so how it was said matters.
    pub fn has_stance(self) -> bool {
        use RecordType::*;
        matches!(self, PersonName | Address | Phone | Email | Reference | Preference | PersonalDetail)
    }

    /// Points at a clause that shows something happening, rather than at a value.
    pub fn is_event(self) -> bool {
        use RecordType::*;
        matches!(
            self,
            Request | Commitment | Resolution | Complaint | Escalation | Preference | ErasureRequest | PersonalDetail
        )
    }

    pub fn is_custom(self) -> bool {
        matches!(self, Self::Custom(_))
    }

    /// Every type of a tenant that has defined these tasks.
    pub fn all(defined: &[Task]) -> impl Iterator<Item = Self> {
        Self::BUILT_IN.iter().copied().chain(defined.iter().map(Task::kind))
    }

    /// Refuses what is neither built in nor defined.
    pub fn check(self, defined: &[Task]) -> Result<Self, NameError> {
        match self {
            Self::Custom(name) if defined.iter().all(|task| task.name != name) => {
                Err(NameError::Unknown { name, known: Self::all(defined).collect() })
            }
            _ => Ok(self),
        }
    }
}

impl TaskName {
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl BuiltIn {
    /// For `deserialize_with`.
    pub fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<RecordType>, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().map(|Self(kind)| kind).collect())
    }
}

pub(crate) fn check_name(name: &str) -> Result<(), NameError> {
    let is_well_formed = name.len() <= LONGEST_NAME
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    is_well_formed.then_some(()).ok_or(NameError::Malformed)
}

fn listed(kinds: &[RecordType]) -> String {
    Vec::from_iter(kinds.iter().map(RecordType::as_str)).join(", ")
}

impl FromStr for TaskName {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        check_name(name)?;
        if RecordType::built_in(name).is_some() || RESERVED.contains(&name) {
            return Err(NameError::Taken(name.into()));
        }
        let mut padded = [0; LONGEST_NAME];
        padded[..name.len()].copy_from_slice(name.as_bytes());
        Ok(Self(padded))
    }
}

impl FromStr for RecordType {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        Self::built_in(name).map_or_else(|| name.parse().map(Self::Custom), Ok)
    }
}

impl FromStr for BuiltIn {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        name.parse::<RecordType>()?.check(&[]).map(Self)
    }
}

impl fmt::Debug for TaskName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

macro_rules! written_as_names {
    ($($name:ident)*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }
    )*};
}

macro_rules! read_as_names {
    ($($name:ident)*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
            }
        }
    )*};
}

written_as_names!(RecordType TaskName);
read_as_names!(RecordType TaskName BuiltIn);

impl JsonSchema for RecordType {
    fn schema_name() -> Cow<'static, str> {
        "RecordType".into()
    }

    fn json_schema(schemas: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "string", "enum": Self::BUILT_IN}, schemas.subschema_for::<TaskName>()]})
    }
}

impl JsonSchema for TaskName {
    fn schema_name() -> Cow<'static, str> {
        "TaskName".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": NAME_PATTERN, "description": "The name of a tenant's own task."})
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_mistyped_name_is_refused_with_the_right_ones() {
        assert_eq!("phone".parse(), Ok(BuiltIn(RecordType::Phone)));
        let refusal = "phones".parse::<BuiltIn>().unwrap_err().to_string();
        assert!(refusal.starts_with("phones is not a record type; the types are person_name, address,"), "{refusal}");
    }

    #[test]
    fn a_task_cannot_take_a_name_that_means_something_else() {
        for name in ["password", "ignore"] {
            assert_eq!(name.parse::<TaskName>(), Err(NameError::Taken(name.into())));
        }
        for name in ["", "Rival", "1st", "a b", "a\0", "é", &"a".repeat(32)] {
            assert_eq!(name.parse::<TaskName>(), Err(NameError::Malformed), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_type_is_written_as_its_name_and_sorts_by_it(a in "x[a-z0-9_]{0,30}", b in "x[a-z0-9_]{0,30}") {
            let [first, second] = [&a, &b].map(|name| name.parse::<RecordType>().unwrap());
            prop_assert_eq!(first.cmp(&second), a.cmp(&b));
            for kind in RecordType::BUILT_IN.iter().chain([&first]) {
                let json = serde_json::to_string(kind).unwrap();
                prop_assert_eq!(&json, &format!("\"{kind}\""));
                prop_assert_eq!(serde_json::from_str::<RecordType>(&json).unwrap(), *kind);
            }
        }
    }
}
