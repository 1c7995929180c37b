//! Valid JSON, taken apart only as far as it is needed: fields we do not know cost no memory, ids keep all their
//! digits, and no error of serde's, which would quote the value, gets out.

use std::fmt;

use serde::de::{Deserialize, Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::{
    FormatError,
    details::{Names, rank},
    error::Problem,
};

#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(&'a RawValue);

impl<'a> Json<'a> {
    pub fn new(raw: &'a RawValue) -> Self {
        Self(raw)
    }

    pub fn source(self) -> &'a str {
        self.0.get()
    }

    pub fn is_list(self) -> bool {
        self.source().starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.source().starts_with('{')
    }

    pub fn is_string(self) -> bool {
        self.source().starts_with('"')
    }

    pub fn is_number(self) -> bool {
        self.source().starts_with(|c: char| c == '-' || c.is_ascii_digit())
    }

    pub fn is_not(self, expected: &'static str) -> Problem {
        let found = match self.source().chars().next() {
            Some('{') => "an object",
            Some('[') => "a list",
            Some('"') => "a string",
            Some('t' | 'f') => "true or false",
            Some('n') => "null",
            _ => "a number",
        };
        Problem::Type { expected, found }
    }

    pub fn string(self) -> Result<String, Problem> {
        if !self.is_string() {
            return Err(self.is_not("a string"));
        }
        serde_json::from_str(self.source())
            .map_err(|_| Problem::Expected("whole Unicode, but has half a surrogate pair"))
    }

    /// The members of a list, unless there are more than `limit`.
    pub fn members(self, limit: usize) -> Option<Vec<Self>> {
        Some(Vec::from_iter(self.items().take(limit + 1))).filter(|members| members.len() <= limit)
    }

    /// The members of a list, one at a time. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.values_after('[')
    }

    /// The keys of an object, as they are written, with their values. Anything else has none.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let mut values = self.values_after('{');
        std::iter::from_fn(move || Some((values.next()?.source().trim_matches('"'), values.next()?)))
    }

    fn values_after(self, bracket: char) -> impl Iterator<Item = Self> {
        let mut rest = self.source().strip_prefix(bracket).unwrap_or("]");
        std::iter::from_fn(move || {
            rest = rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ',' || c == ':');
            let next = Some(rest).filter(|rest| !rest.starts_with([']', '}']))?;
            let raw = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(next)).ok()?;
            rest = &rest[raw.get().len()..];
            Some(Self(raw))
        })
    }

    /// The wanted fields of an object. Null counts as absent.
    pub fn fields<const N: usize>(self, wanted: [Names; N]) -> Result<[Option<Self>; N], FormatError> {
        self.0.deserialize_map(Picker { wanted }).map_err(|_| Problem::Encoding)?
    }
}

struct Picker<const N: usize> {
    wanted: [Names; N],
}

impl<'a, const N: usize> Visitor<'a> for Picker<N> {
    type Value = Result<[Option<Json<'a>>; N], FormatError>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut found: [Option<(usize, Json)>; N] = [None; N];
        let mut repeated = None;
        while let Some((key, value)) = object.next_entry::<String, Option<&RawValue>>()? {
            for (names, slot) in self.wanted.iter().zip(&mut found) {
                let (Some(rank), Some(value)) = (rank(names, &key), value) else { continue };
                match *slot {
                    Some((held, first)) if held == rank && first.source() != value.get() => repeated = Some(names[0]),
                    Some((held, _)) if held <= rank => {}
                    _ => *slot = Some((rank, Json(value))),
                }
            }
        }
        Ok(match repeated {
            Some(name) => Err(Problem::Repeated.of(name)),
            None => Ok(found.map(|slot| slot.map(|(_, value)| value))),
        })
    }
}
