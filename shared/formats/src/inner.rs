//! A transcript inside another: a vCon's analysis, a table's cell, or a field of an export.

use callmem_domain::ReadOptions;

use crate::{FormatError, Reading, captions, error::Problem, json, plain::Script};

/// Google's batch results, inside a vCon, are six deep.
const MAX_DEPTH: u8 = 8;

/// How a file is to be read, and how far into it the reader is.
#[derive(Clone, Copy)]
pub(crate) struct Context<'o> {
    pub options: &'o ReadOptions,
    depth: u8,
}

impl<'o> Context<'o> {
    pub fn new(options: &'o ReadOptions) -> Self {
        Self { options, depth: 0 }
    }

    pub fn deeper(self) -> Result<Self, Problem> {
        if self.depth == MAX_DEPTH { Err(Problem::TooDeep) } else { Ok(Self { depth: self.depth + 1, ..self }) }
    }

    /// The call in a text, unless that is only words.
    pub fn read_inner(self, text: &str) -> Result<Option<Reading>, FormatError> {
        let calls = if json::recognises(text) {
            json::read(text, self.deeper()?)
        } else if let Some(format) = captions::recognise(text) {
            Ok(vec![captions::read(text, format, self.options)])
        } else if let Some(script) = Script::of(text) {
            script.read(self.options)
        } else {
            return Ok(None);
        };
        let only = |calls: Vec<_>| <[_; 1]>::try_from(calls).map_or(Err(Problem::SeveralInside.into()), |[only]| only);
        calls.and_then(only).map(Some).map_err(FormatError::off_line)
    }
}
