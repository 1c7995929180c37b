//! A CSV file that says whose call each file is, for recordings, which cannot say so themselves.

use std::collections::{HashMap, hash_map::Entry};

use callmem_domain::{Details, ReadOptions};

use crate::{
    FormatError, dates,
    details::{Detail, Names, name, rank},
    error::Problem,
    limits::{MAX_COLUMNS, MAX_ITEMS, MAX_LINE_BYTES, MAX_METADATA_BYTES},
    table::{Row, Table},
    text,
};

pub(crate) const FILE: Names = &["file", "file_name", "file_path", "path"];

#[derive(Clone, Debug, PartialEq)]
pub struct ManifestRow {
    /// As written, but with `/` between folders.
    pub file: String,
    pub line: usize,
    pub details: Details,
}

/// One row a file. Any bad row refuses the whole: its call would otherwise be filed under nobody.
pub fn read_manifest(bytes: &[u8], options: &ReadOptions) -> Result<Vec<ManifestRow>, FormatError> {
    let text = text::decode(bytes)?;
    if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_BYTES) {
        return Err(Problem::TooLarge(MAX_LINE_BYTES >> 20, "MiB in a line").on_line(index + 1));
    }
    let table = Table::find(&text, |cell| rank(FILE, cell).is_some()).ok_or(Problem::NoHeader)?;
    let mut lines = table.rows();
    let header = lines.next().ok_or(Problem::NoHeader)??;
    let columns = columns(&header).map_err(|error| error.on_line(header.line))?;
    let start = columns.iter().position(|column| matches!(column, Column::Detail(Detail::StartedAt)));
    let options = dates::informed_by(options, start.into_iter().flat_map(|at| table.column(at)));

    let mut rows: Vec<ManifestRow> = Vec::new();
    let mut by_file = HashMap::new();
    for row in lines {
        let row = row?;
        // Exports that were joined end to end repeat their header.
        if row.cells().eq(header.cells()) {
            continue;
        }
        if rows.len() == MAX_ITEMS {
            return Err(Problem::TooLarge(MAX_ITEMS, "rows in a manifest").into());
        }
        let row = read_row(&row, &columns, &options).map_err(|error| error.on_line(row.line))?;
        match by_file.entry(row.file.clone()) {
            Entry::Vacant(entry) => {
                entry.insert(rows.len());
                rows.push(row);
            }
            Entry::Occupied(first) if rows[*first.get()].details == row.details => {}
            Entry::Occupied(first) => {
                return Err(Problem::RepeatedRow(rows[*first.get()].line).of("file").on_line(row.line));
            }
        }
    }
    Ok(rows)
}

enum Column {
    File,
    Detail(Detail),
    Metadata(String),
    Unnamed,
}

fn columns(header: &Row) -> Result<Vec<Column>, FormatError> {
    let titles: Vec<&str> = header.cells().take(MAX_COLUMNS + 1).collect();
    if titles.len() > MAX_COLUMNS {
        return Err(Problem::TooLarge(MAX_COLUMNS, "columns in a manifest").into());
    }
    let mut columns = Vec::new();
    for (at, &title) in titles.iter().enumerate() {
        columns.push(match titles[..at].iter().position(|&earlier| earlier == title) {
            _ if title.is_empty() => Column::Unnamed,
            Some(earlier) => return Err(Problem::RepeatedColumn(earlier + 1, at + 1).into()),
            None => Column::Metadata(name(title).map_err(|problem| problem.of("header"))?),
        });
    }
    let details = Detail::ALL.map(|detail| (detail.names(), Column::Detail(detail)));
    for (names, column) in details.into_iter().chain([(FILE, Column::File)]) {
        let mut matches: Vec<_> = (0..titles.len()).filter_map(|at| Some((rank(names, titles[at])?, at))).collect();
        matches.sort_unstable();
        match matches[..] {
            [(best, at), (next, again), ..] if best == next => {
                return Err(Problem::RepeatedColumn(at + 1, again + 1).into());
            }
            [(_, at), ..] => columns[at] = column,
            [] => {}
        }
    }
    Ok(columns)
}

fn read_row(row: &Row, columns: &[Column], options: &ReadOptions) -> Result<ManifestRow, FormatError> {
    if row.unended && row.cells().count() < columns.len() {
        return Err(Problem::ShortLastRow.into());
    }
    let (mut file, mut details, mut metadata_bytes) = (None, Details::default(), 0);
    for (at, cell) in row.cells().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        match columns.get(at) {
            Some(Column::File) => file = Some(cell.replace('\\', "/")),
            Some(Column::Detail(detail)) => detail.set_from_cell(&mut details, cell, options)?,
            Some(Column::Metadata(key)) => {
                metadata_bytes += key.len() + cell.len();
                details.metadata.insert(key.clone(), cell.into());
            }
            // Data frames write their row numbers first, under no name.
            Some(Column::Unnamed) if at == 0 => {}
            Some(Column::Unnamed) | None => return Err(Problem::UnnamedColumn(at + 1).into()),
        }
    }
    if metadata_bytes > MAX_METADATA_BYTES {
        return Err(Problem::TooLong(MAX_METADATA_BYTES >> 10, "KiB").of("metadata"));
    }
    Ok(ManifestRow { file: file.ok_or(Problem::Blank.of("file"))?, line: row.line, details })
}
