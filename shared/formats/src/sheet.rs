//! CSV and TSV: a row for each turn, or for each call.

use std::collections::HashSet;

use callmem_domain::ReadOptions;

use crate::{
    Format, Outcomes, dates,
    details::{Detail, Names},
    draft::{CHANNEL, END, ROLE, SPEAKER, START},
    error::Problem,
    fields::Fields,
    inner::Context,
    limits::{MAX_COLUMNS, MAX_PIECES},
    manifest::FILE,
    rows::{CALL_ID, Calls, DATE, TEXT, WHOLE},
    table::{Row, Table},
};

/// These name a call only if their values repeat. Otherwise they number the rows.
const MAYBE_ID: Names = &["call", "conversation", "file", "file_name", "id"];

/// The table in a text, if its header has a column of words and another that is known.
pub(crate) fn find(text: &str) -> Option<Table<'_>> {
    Table::find_by(text, |row| {
        let header = header(row);
        let others = [SPEAKER, ROLE, CHANNEL, CALL_ID, MAYBE_ID, DATE, FILE, Detail::Customer.names(), &["name"]];
        // Markdown's tables are full of such words.
        let is_prose = row.cells().any(|title| title.contains('`'));
        !is_prose && header.has(TEXT) && (others.iter().any(|names| header.has(*names)) || is_timed(&header))
    })
}

/// Why a table that is no transcript is not one.
pub(crate) fn refusal(text: &str) -> Option<Problem> {
    let is_regular = |separator| {
        let mut widths = text.lines().take(3).map(|line| line.matches(separator).count());
        widths.next().is_some_and(|first| first > 0 && widths.clone().count() > 0 && widths.all(|it| it == first))
    };
    match Table::find_by(text, |row| header(row).has(FILE) && row.cells().count() > 1) {
        Some(_) => Some(Problem::Manifest),
        None => [',', ';', '\t'].into_iter().any(is_regular).then_some(Problem::OtherTable),
    }
}

pub(crate) fn read(table: &Table, options: &ReadOptions) -> Outcomes {
    let titles = table.rows().next().ok_or(Problem::OtherTable)??;
    if titles.cells().count() > MAX_COLUMNS {
        return Err(Problem::TooLarge(MAX_COLUMNS, "columns in a table").on_line(titles.line));
    } else if table.rows().nth(MAX_PIECES + 1).is_some() {
        return Err(Problem::TooLarge(MAX_PIECES, "rows in a table").into());
    }
    let header = header(&titles);
    // Exports that were joined end to end repeat their header.
    let rows = || table.rows().filter(|row| !row.as_ref().is_ok_and(|row| row.cells().eq(titles.cells())));
    let column = |title: Option<String>| {
        let at = titles.cells().position(|cell| Some(cell) == title.as_deref());
        at.into_iter().flat_map(|at| table.column(at))
    };
    let start = header.time(START).and_then(|(title, _)| Some(title.text().ok()?.into_owned()));
    let dated = [header.label(Detail::StartedAt.names()), header.label(DATE), start];
    let options = dates::informed_by(options, dated.into_iter().flat_map(column));

    let context = Context::new(&options);
    let has_voices = header.has(SPEAKER) || header.has(ROLE);
    let first = column(header.label(TEXT)).find(|text| !text.is_empty()).ok_or(Problem::NoRows)?;
    let is_timed = header.time(END).is_some();
    let of_calls = !has_voices
        && !is_timed
        && (header.has(WHOLE) || !self::is_timed(&header) && context.read_inner(&first) != Ok(None));
    if header.has(FILE) && !has_voices && !is_timed && !first.contains(' ') {
        return Err(Problem::Manifest.into());
    } else if !(of_calls || has_voices || header.has(CHANNEL) || header.has("name") || self::is_timed(&header)) {
        return Err(Problem::OtherTable.into());
    }
    let repeats = |name: &&'static str| {
        let mut seen = HashSet::new();
        column(header.label(*name)).any(|id| !seen.insert(id))
    };
    let id = match MAYBE_ID.iter().copied().find(repeats) {
        _ if header.has(CALL_ID) => CALL_ID.to_vec(),
        _ if of_calls => vec!["id"],
        repeated => Vec::from_iter(repeated),
    };

    let mut calls = Calls::new(Format::Table, &options);
    // The last row that named a call and had no words. It is a total or the like, unless that call's rows follow.
    let mut heading: Option<Row> = None;
    for row in rows() {
        let row = row?;
        check_width(&row, &titles).map_err(|problem| problem.on_line(row.line))?;
        let fields = Fields::of_row(titles.cells(), row.cells());
        let (text, call) = (fields.text(TEXT)?.unwrap_or_default(), fields.label(&id[..]));
        if text.is_empty() {
            heading = if call.is_some() { Some(row) } else { heading };
        } else if of_calls {
            let text = context.read_inner(&text).map(|inner| (text.into(), inner));
            calls.add_whole(call, row.line, &fields, text)?;
        } else {
            if let Some(heading) = heading.take() {
                let above = Fields::of_row(titles.cells(), heading.cells());
                if call.is_none() || call == above.label(&id[..]) {
                    calls.add(above.label(&id[..]), heading.line, |draft| draft.add_row(&above, ""))?;
                }
            }
            calls.add(call, row.line, |draft| draft.add_row(&fields, &text))?;
        }
    }
    Ok(calls.finish())
}

/// Each title under its own name.
fn header(row: &Row) -> Fields<'_> {
    Fields::of_row(row.cells().take(MAX_COLUMNS), row.cells())
}

fn is_timed(header: &Fields) -> bool {
    header.time(START).is_some()
}

fn check_width(row: &Row, titles: &Row) -> Result<(), Problem> {
    let width = titles.cells().count();
    if row.unended && row.cells().count() < width {
        return Err(Problem::ShortLastRow);
    }
    // Data frames write their row numbers first, under no name.
    let titles = titles.cells().chain(std::iter::repeat(""));
    let stray = row.cells().zip(titles).skip(1).position(|(cell, title)| title.is_empty() && !cell.is_empty());
    stray.map_or(Ok(()), |at| Err(Problem::UnnamedColumn(at + 2)))
}
