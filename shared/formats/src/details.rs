//! What a conversation file and a manifest both say about a call, and how its names may be spelled.

use callmem_domain::{Details, ReadOptionError, ReadOptions};

use crate::{FormatError, dates, error::Problem, limits::MAX_NAME_CHARS, text::is_space};

/// A field's name, then other names that people give it.
pub(crate) type Names = &'static [&'static str];

/// Which of `names` a key is, ignoring case and punctuation: `started_at`, `startedAt`, `Started At`.
pub(crate) fn rank(names: Names, key: &str) -> Option<usize> {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
    }
    names.iter().position(|name| letters(name).eq(letters(key)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Id,
    Customer,
    StartedAt,
    Phone,
    Email,
}

impl Detail {
    pub const ALL: [Self; 5] = [Self::Id, Self::Customer, Self::StartedAt, Self::Phone, Self::Email];

    pub const fn names(self) -> Names {
        match self {
            Self::Id => &["id", "conversation_id", "call_id"],
            Self::Customer => &["customer", "customer_id"],
            Self::StartedAt => &["started_at"],
            Self::Phone => &["phone", "phone_number"],
            Self::Email => &["email", "email_address"],
        }
    }

    /// Blanks, and what exports write for a blank, set nothing: else all those calls would share the customer "NULL".
    pub fn set(self, details: &mut Details, value: &str, options: &ReadOptions) -> Result<(), FormatError> {
        let value = value.trim_matches(is_space);
        if is_blank(value) {
            return Ok(());
        }
        match self {
            Self::Id => id(value).map(|id| details.id = Some(id)),
            Self::Customer => id(value).map(|id| details.customer = Some(id)),
            Self::StartedAt => dates::settle(value, options).map(|time| details.started_at = Some(time)),
            Self::Phone => name(value).map(|phone| details.identifiers.phone = Some(phone)),
            Self::Email => name(value).map(|email| details.identifiers.email = Some(email)),
        }
        .map_err(|problem| problem.of(self.names()[0]))
    }

    /// For a value that a program may have taken for a number.
    pub fn set_from_cell(self, details: &mut Details, cell: &str, options: &ReadOptions) -> Result<(), FormatError> {
        self.set(details, restore_digits(cell).map_err(|problem| problem.of(self.names()[0]))?, options)
    }
}

pub(crate) fn is_blank(value: &str) -> bool {
    const BLANKS: [&str; 10] = ["", "-", "null", "none", "nan", "n/a", "#n/a", "\\n", "[pii]", "[redacted]"];
    BLANKS.iter().any(|blank| value.eq_ignore_ascii_case(blank))
}

/// What one field of a form says of a call, unless no detail has that name.
pub fn read_field(name: &str, value: &str, options: &ReadOptions) -> Option<Result<Details, FormatError>> {
    let mut details = Details::default();
    let set = match name {
        "metadata" if value.trim().is_empty() => Ok(()),
        "metadata" => crate::json::read_metadata(value).map(|metadata| details.metadata = metadata),
        _ => Detail::ALL.into_iter().find(|detail| rank(detail.names(), name).is_some())?.set(
            &mut details,
            value,
            options,
        ),
    };
    Some(set.map(|()| details))
}

/// What one field of a form says of how times are read, unless no option has that name.
pub fn read_option(name: &str, value: &str) -> Option<Result<ReadOptions, ReadOptionError>> {
    let (value, none) = (Some(value).filter(|value| !value.trim().is_empty()), ReadOptions::default());
    Some(match rank(&["timezone", "date_order"], name)? {
        0 => value.map(str::parse).transpose().map(|timezone| ReadOptions { timezone, ..none }),
        _ => value.map(str::parse).transpose().map(|date_order| ReadOptions { date_order, ..none }),
    })
}

/// Whether `id` can name a conversation or a customer.
pub fn check_id(id: &str) -> Result<(), FormatError> {
    self::id(id).map(drop).map_err(|problem| problem.of("id"))
}

pub(crate) fn id(id: &str) -> Result<String, Problem> {
    match id {
        "" => Err(Problem::Blank),
        // No address can name these.
        "." | ".." => Err(Problem::Expected("more than dots")),
        _ if id != id.trim() => Err(Problem::Expected("without spaces at its ends")),
        _ => name(id),
    }
}

pub(crate) fn name(name: &str) -> Result<String, Problem> {
    if name.chars().nth(MAX_NAME_CHARS).is_some() {
        Err(Problem::TooLong(MAX_NAME_CHARS, "characters"))
    } else if name.contains(char::is_control) {
        Err(Problem::Expected("on one line, without control characters"))
    } else {
        Ok(name.to_owned())
    }
}

/// The digits of an id or phone number that a program took for a number, such as `1001.0`.
pub(crate) fn restore_digits(number: &str) -> Result<&str, Problem> {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    // A bare `12e34` may well be an id in hexadecimal.
    let rounded = number.split_once(['e', 'E']).is_some_and(|(mantissa, exponent)| {
        let marked = mantissa.contains(['.', ',']) || exponent.starts_with('+');
        marked && mantissa.split(['.', ',']).all(digits) && digits(exponent.trim_start_matches('+'))
    });
    if rounded { Err(Problem::Rounded) } else { Ok(number.strip_suffix(".0").filter(|n| digits(n)).unwrap_or(number)) }
}
