//! What each JSON value is, and which of them make one call together.

use std::collections::HashMap;

use super::{Json, conversation, messages};
use crate::{
    Format, FormatError, Outcomes, Reading,
    details::{Detail, Names},
    draft::Draft,
    error::Problem,
    fields::Fields,
    gathered::Gathered,
    inner::Context,
    limits::{MAX_ITEMS, TOO_MANY_VALUES},
    rows::CALL_ID,
    text::Lines,
    vcon,
    vendors::{self, Extent, Vendor},
};

/// Where APIs and exports put a transcript, its turns, or a list of calls.
const WRAPPERS: Names = &[
    "messages",
    "utterances",
    "conversation_items",
    "conversations",
    "calls",
    "vcons",
    "transcripts",
    "inline_result",
    "transcript",
    "transcription",
    "dialogue",
    "dialog",
    "entries",
    "history",
    "contents",
    "conversation",
    "chat",
    "response",
    "results",
    "result",
    "data",
    "items",
    "output",
    "payload",
    "body",
];

/// A value and its line.
pub(super) type Item<'a> = (Json<'a>, usize);

#[derive(Clone, Copy)]
enum Shape<'a> {
    Own,
    Vcon,
    Vendor(&'static Vendor, Extent),
    /// One turn, or a whole call as text.
    Message,
    Wrapper(Json<'a>),
    Other,
}

impl<'a> Shape<'a> {
    fn of(json: Json<'a>) -> Self {
        let fields = Fields::of(json);
        let wrapped = || WRAPPERS.iter().flat_map(|&name| fields.json(name)).find(|it| it.is_list() || it.is_object());
        if json.is_list() {
            Self::Wrapper(json)
        } else if fields.has("turns") {
            Self::Own
        } else if vcon::recognises(&fields) {
            Self::Vcon
        } else if let Some((vendor, extent)) = vendors::recognise(&fields) {
            Self::Vendor(vendor, extent)
        } else if messages::recognises(&fields) && !fields.has_list(&WRAPPERS[..3]) {
            Self::Message
        } else {
            wrapped().map_or(Self::Other, Self::Wrapper)
        }
    }
}

/// Whether a value holds a whole call, so that one on a line of its own shows a file to be JSON Lines.
pub(super) fn is_call(json: Json) -> bool {
    !matches!(Shape::of(json), Shape::Other | Shape::Message | Shape::Vendor(_, Extent::Part))
}

/// The calls in the members of one list, or in the values of a file.
pub(super) fn read(items: Vec<Result<Item, FormatError>>, context: Context) -> Outcomes {
    let shapes = Vec::from_iter(items.iter().map(|item| item.as_ref().map_or(Shape::Other, |it| Shape::of(it.0))));
    let is_stream = shapes.iter().any(|shape| matches!(shape, Shape::Vendor(_, Extent::Part)));
    let has_calls = shapes.iter().any(|shape| matches!(shape, Shape::Own | Shape::Vcon | Shape::Vendor(..)));
    let count = |is: fn(&&Shape) -> bool| shapes.iter().filter(is).count();
    let are_messages = count(|it| matches!(it, Shape::Message)) > count(|it| matches!(it, Shape::Wrapper(_)));
    // A call is spread over these values, so a broken one spoils the whole.
    if is_stream {
        return streams(items.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().zip(shapes), context);
    } else if are_messages && !has_calls {
        return messages::read(&items.into_iter().collect::<Result<Vec<_>, _>>()?, context);
    }
    let mut calls = Gathered::default();
    for (item, shape) in items.into_iter().zip(shapes) {
        let read = |(json, line)| whole(json, line, shape, context).map_err(|error| error.on_line(line));
        calls.add(item.and_then(read).unwrap_or_else(|error| vec![Err(error)]))?;
    }
    Ok(calls.calls)
}

fn whole(json: Json, line: usize, shape: Shape, context: Context) -> Outcomes {
    let reading = match shape {
        Shape::Own => {
            let transcript = conversation::read(json, line, context.options)?;
            Reading { format: Format::Callmem, transcript, undated: None }
        }
        Shape::Vcon => vcon::read(&Fields::of(json), context).map_err(|error| error.in_format(Format::Vcon))?,
        Shape::Vendor(vendor, _) => vendor.read(&[json], context.options)?,
        Shape::Wrapper(inside) => return unwrap(json, inside, line, context),
        _ if vendors::is_unfinished(&Fields::of(json)) => return Err(Problem::Unfinished.into()),
        Shape::Message | Shape::Other => return Err(Problem::NotConversation.into()),
    };
    Ok(vec![Ok(reading)])
}

fn unwrap(wrapper: Json, inside: Json, line: usize, context: Context) -> Outcomes {
    let members = match vendors::by_file(inside) {
        Some(files) => files.take(MAX_ITEMS).collect(),
        None if inside.is_list() => inside.members(MAX_ITEMS).ok_or(TOO_MANY_VALUES)?,
        None => vec![inside],
    };
    let mut lines = Lines::new(wrapper.source(), line);
    let items = members.into_iter().map(|json| Ok((json, lines.of(json.source()))));
    let mut calls = read(items.collect(), context.deeper()?)?;
    let fields = Fields::of(wrapper);
    match &mut calls[..] {
        [] if vendors::is_unfinished(&fields) => Err(Problem::Unfinished.into()),
        [] => Err(Problem::NoWords.into()),
        [Ok(only)] => describe(only, &fields, context).map(|()| calls),
        _ => Ok(calls),
    }
}

/// Gives a call what the object round it says of it.
fn describe(call: &mut Reading, wrapper: &Fields, context: Context) -> Result<(), FormatError> {
    let mut outer = Draft::new(call.format, context.options);
    outer.describe(wrapper)?;
    outer.describe(&wrapper.object("identifiers"))?;
    // Round a vendor's result, times and metadata are those of the job.
    if call.format == Format::Chat {
        if let Some(metadata) = wrapper.json("metadata").filter(|json| json.is_object()) {
            outer.details.metadata.extend(conversation::metadata(metadata).map_err(|it| it.of("metadata"))?);
        }
        if call.transcript.details.started_at.is_none() {
            outer.date_by(wrapper);
        }
    }
    if let Some(id) = wrapper.label(CALL_ID).or(wrapper.label("id")).filter(|_| call.transcript.details.id.is_none()) {
        Detail::Id.set_from_cell(&mut outer.details, &id, context.options)?;
    }
    outer.lend(call);
    Ok(())
}

/// The results of live recognition, by call. The other messages of a session hold no words.
fn streams<'a>(items: impl Iterator<Item = (Item<'a>, Shape<'a>)>, context: Context) -> Outcomes {
    let (mut streams, mut places) = (Vec::<(&Vendor, usize, Vec<Json>)>::new(), HashMap::new());
    let mut calls = Gathered::default();
    for ((json, line), shape) in items {
        match shape {
            Shape::Vendor(vendor, Extent::Part) => {
                let at = *places.entry((vendor.format, vendors::session(&Fields::of(json)))).or_insert(streams.len());
                streams.extend((at == streams.len()).then(|| (vendor, line, Vec::new())));
                streams[at].2.push(json);
            }
            Shape::Own | Shape::Vcon | Shape::Vendor(..) => {
                calls.add(whole(json, line, shape, context).unwrap_or_else(|it| vec![Err(it.on_line(line))]))?;
            }
            Shape::Message | Shape::Wrapper(_) | Shape::Other => {}
        }
    }
    let read = |(vendor, line, parts): (&Vendor, _, Vec<_>)| {
        vendor.read(&parts, context.options).map_err(|it| it.on_line(line))
    };
    calls.add(streams.into_iter().map(read))?;
    Ok(calls.calls)
}
