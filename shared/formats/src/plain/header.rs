//! The lines above a plain transcript: titles, and fields such as `Date: 5 March 2026`.

use super::{Script, is_idle, line::Line};
use crate::{
    FormatError,
    dates::Stamp,
    details::{Detail, Names, rank},
    draft::{Draft, ends_sentence},
    labels,
    limits::MAX_TITLE_LINES,
};

const IDS: Names = &["call_id", "conversation_id", "chat_id", "interaction_id"];
const DATES: Names = &["date", "call_date", "date_time", "started_at", "started", "start", "start_time", "recorded"];

#[derive(Default)]
pub(super) struct Header<'a> {
    /// In lines.
    pub length: usize,
    fields: Vec<(&'a str, &'a str)>,
}

impl<'a> Header<'a> {
    /// `Agent: Maria` is a field among other fields, and a turn anywhere else.
    pub fn of(lines: impl Iterator<Item = &'a str>, script: &Script<'a>) -> Self {
        let (mut header, mut names, mut among_fields) = (Self::default(), Vec::new(), false);
        for (index, text) in lines.take(MAX_TITLE_LINES).enumerate() {
            let line = Line::parse(text);
            match (field(text), script.speaker(&line)) {
                (Some((label, value)), None) if !header.is_begun_again_by(text) && !are_speech(&names) => {
                    header.fields.extend(names.drain(..).chain([(label, value)]));
                    (header.length, among_fields) = (index + 1, true);
                }
                (Some(_), None) => break,
                _ if line.times.is_some() && script.is_timed => break,
                (_, Some(label)) if is_name(&line) => names.push((label, line.words)),
                (_, Some(_)) => break,
                _ if is_idle(text) && (among_fields && are_people(&names) || introduces(&names, script)) => {
                    header.fields.append(&mut names);
                    (header.length, among_fields) = (index + 1, false);
                }
                _ if !names.is_empty() => break,
                _ => {}
            }
        }
        header
    }

    pub fn is_begun_again_by(&self, line: &str) -> bool {
        self.value(IDS).is_some() && field(line).is_some_and(|(label, _)| rank(IDS, label).is_some())
    }

    pub fn describe(&self, draft: &mut Draft) -> Result<(), FormatError> {
        let with_time =
            self.value(DATES).zip(self.value(&["time", "start_time"])).map(|(day, at)| format!("{day} {at}"));
        let with_time = with_time.as_deref().filter(|both| Stamp::parse(both).is_some());
        draft.date(with_time.or(self.value(DATES)).unwrap_or_default());
        for &(label, value) in &self.fields {
            if rank(IDS, label).is_some() {
                Detail::Id.set(&mut draft.details, value, draft.options)?;
            } else if rank(&["customer_id"], label).is_some() {
                Detail::Customer.set(&mut draft.details, value, draft.options)?;
            } else if !value.is_empty() {
                draft.note(label, Some(value.into()));
            }
        }
        Ok(())
    }

    fn value(&self, names: Names) -> Option<&'a str> {
        self.fields.iter().find(|(label, _)| rank(names, label).is_some()).map(|(_, value)| *value)
    }
}

fn field(line: &str) -> Option<(&str, &str)> {
    labels::split(line.trim()).filter(|(label, _)| labels::candidate(label).is_some_and(labels::is_field))
}

/// Whether these are the names under which people go on to speak.
fn introduces(names: &[(&str, &str)], script: &Script) -> bool {
    let speaks = |name: &str| script.cast.has(name) || name.split(' ').next().is_some_and(|it| script.cast.has(it));
    names.len() > 1 && names.iter().all(|(label, name)| labels::is_explicit(label) && speaks(name))
}

fn are_people(names: &[(&str, &str)]) -> bool {
    names.iter().all(|(_, name)| labels::is_name(name))
}

/// `Agent: Your name please`, but not `Agent: m.lopez`.
fn are_speech(names: &[(&str, &str)]) -> bool {
    names.iter().any(|(_, words)| words.contains(' ') && !labels::is_name(words))
}

fn is_name(line: &Line) -> bool {
    (1..=4).contains(&line.words.split_whitespace().take(5).count()) && !ends_sentence(line.words)
}
