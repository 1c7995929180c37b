//! A JSON object or a table's row, whose values are asked for by any of their names.

use std::borrow::Cow;

use crate::{
    FormatError,
    details::{Names, is_blank},
    error::Problem,
    json::Json,
    limits::MAX_COLUMNS,
    text::is_space,
};

/// What may follow the name of a time, and the seconds in its unit.
const UNITS: [(&str, Option<f64>); 12] = [
    ("", None),
    ("utc", None),
    ("s", Some(1.0)),
    ("sec", Some(1.0)),
    ("secs", Some(1.0)),
    ("seconds", Some(1.0)),
    ("inseconds", Some(1.0)),
    ("ms", Some(1e-3)),
    ("millis", Some(1e-3)),
    ("milliseconds", Some(1e-3)),
    ("ticks", Some(1e-7)),
    ("inticks", Some(1e-7)),
];

/// One name, or several in order of preference. Case and punctuation do not count.
pub(crate) trait Wanted {
    fn names(&self) -> &[&'static str];
}

impl Wanted for &'static str {
    fn names(&self) -> &[&'static str] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Wanted for [&'static str; N] {
    fn names(&self) -> &[&'static str] {
        self
    }
}

impl Wanted for &[&'static str] {
    fn names(&self) -> &[&'static str] {
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Json(Json<'a>),
    Cell(&'a str),
}

impl<'a> Value<'a> {
    /// A string, a number, true or false.
    pub fn text(self) -> Result<Cow<'a, str>, Problem> {
        match self {
            Self::Cell(cell) => Ok(cell.into()),
            Self::Json(json) if json.is_string() || json.is_list() || json.is_object() => json.string().map(Cow::Owned),
            Self::Json(json) => Ok(json.source().into()),
        }
    }

    pub fn json(self) -> Option<Json<'a>> {
        match self {
            Self::Json(json) => Some(json),
            Self::Cell(_) => None,
        }
    }
}

/// Null counts as absent, and what is no object has no fields.
#[derive(Clone, Default)]
pub(crate) struct Fields<'a>(Vec<(&'a str, Value<'a>)>);

impl<'a> Fields<'a> {
    pub fn of(json: Json<'a>) -> Self {
        let given = json.entries().filter(|(_, value)| value.source() != "null");
        Self(given.take(MAX_COLUMNS).map(|(key, value)| (key, Value::Json(value))).collect())
    }

    pub fn of_row(titles: impl Iterator<Item = &'a str>, cells: impl Iterator<Item = &'a str>) -> Self {
        Self(titles.zip(cells.map(Value::Cell)).collect())
    }

    pub fn get(&self, wanted: impl Wanted) -> Option<Value<'a>> {
        let is_named = |key, name| after(key, name).is_some_and(|mut rest| rest.next().is_none());
        wanted.names().iter().find_map(|name| self.0.iter().find(|(key, _)| is_named(key, name))).map(|found| found.1)
    }

    /// A time, and the seconds in its unit if its name gives one, as `start_ms` and `offsetInTicks` do.
    pub fn time(&self, wanted: impl Wanted) -> Option<(Value<'a>, Option<f64>)> {
        let named = |name| {
            self.0.iter().find_map(|(key, value)| {
                let rest = after(key, name)?;
                UNITS.iter().find(|(unit, _)| unit.bytes().eq(rest.clone())).map(|(_, unit)| (*value, *unit))
            })
        };
        wanted.names().iter().find_map(|name| named(name))
    }

    pub fn has(&self, wanted: impl Wanted) -> bool {
        self.get(wanted).is_some()
    }

    pub fn json(&self, wanted: impl Wanted) -> Option<Json<'a>> {
        self.get(wanted)?.json()
    }

    pub fn has_list(&self, wanted: impl Wanted) -> bool {
        self.json(wanted).is_some_and(Json::is_list)
    }

    pub fn object(&self, wanted: impl Wanted) -> Self {
        self.json(wanted).map(Self::of).unwrap_or_default()
    }

    /// The object of this name, or these fields themselves if they came without that wrapping.
    pub fn inside(&self, wanted: impl Wanted) -> Self {
        self.json(wanted).filter(|json| json.is_object()).map_or_else(|| self.clone(), Self::of)
    }

    pub fn list<W: Wanted>(&self, wanted: W) -> impl Iterator<Item = Self> + use<'a, W> {
        self.json(wanted).into_iter().flat_map(Json::items).map(Self::of)
    }

    pub fn first(&self, wanted: impl Wanted) -> Self {
        self.list(wanted).next().unwrap_or_default()
    }

    /// A recogniser's result together with its likeliest alternative.
    pub fn best(self) -> Self {
        self.first(["alternatives", "n_best"]).over(self)
    }

    /// These fields, and then those of `other`.
    pub fn over(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Words that were said, so that a value of the wrong kind is an error.
    pub fn text(&self, wanted: impl Wanted) -> Result<Option<Cow<'a, str>>, FormatError> {
        let name = wanted.names()[0];
        self.get(wanted).map(Value::text).transpose().map_err(|problem| problem.of(name))
    }

    pub fn required_text(&self, names: Names) -> Result<Cow<'a, str>, FormatError> {
        self.text(names)?.ok_or(Problem::Missing.of(names[0]))
    }

    /// A name, a number or a keyword, unless it is blank.
    pub fn label(&self, wanted: impl Wanted) -> Option<String> {
        wanted.names().iter().find_map(|&name| {
            let text = self.get(name)?.text().ok()?;
            Some(text.trim_matches(is_space)).filter(|label| !is_blank(label)).map(String::from)
        })
    }

    pub fn is(&self, wanted: impl Wanted, keyword: &str) -> bool {
        self.label(wanted).is_some_and(|label| label.eq_ignore_ascii_case(keyword))
    }
}

/// The letters of `key` that follow those of `name`, if it begins with them.
fn after<'k>(key: &'k str, name: &str) -> Option<impl Iterator<Item = u8> + Clone + use<'k>> {
    fn letters(name: &str) -> impl Iterator<Item = u8> + Clone {
        name.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).map(|it| it.to_ascii_lowercase())
    }
    // Most keys differ at once, and there are many of them.
    if key.bytes().next().is_some_and(|first| first.is_ascii_alphabetic() && first | 32 != name.as_bytes()[0]) {
        return None;
    }
    let mut rest = letters(key);
    letters(name).all(|letter| rest.next() == Some(letter)).then_some(rest)
}
