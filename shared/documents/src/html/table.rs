//! A table of data as Markdown's rows.

use super::{tree::Element, writer};

/// Cells are padded to stay in their columns only this far across.
const MAX_COLUMNS: usize = 32;

/// None for a table that lays out a page, or has content outside its cells.
pub fn rows(table: &Element) -> Option<Vec<String>> {
    if table.attribute("role") == Some("presentation") || holds_more_than_data(table) {
        return None;
    }
    let groups = table.elements().filter(|child| child.name != "caption");
    let rows = groups.flat_map(|child| if child.name == "tr" { vec![child] } else { child.elements().collect() });
    let mut covered = [0; MAX_COLUMNS];
    let rows = rows.map(|row| cells(row, &mut covered)).filter(|cells| cells.iter().any(|cell| !cell.is_empty()));
    let (widths, mut lines): (Vec<_>, Vec<_>) = rows.map(|it| (it.len(), format!("| {} |", it.join(" | ")))).unzip();
    let width = widths.iter().copied().max().filter(|&width| width > 1)?;
    lines[0] += &"  |".repeat(width - widths[0]);
    lines.insert(1, format!("|{}", " --- |".repeat(width)));
    Some(lines)
}

fn holds_more_than_data(element: &Element) -> bool {
    let is_frame = ["table", "thead", "tbody", "tfoot", "tr"].contains(&element.name.as_str());
    let belongs = |child: &Element| match (element.name.as_str(), child.name.as_str()) {
        ("tr", name) => matches!(name, "td" | "th"),
        ("table", "thead" | "tbody" | "tfoot" | "caption" | "colgroup" | "col") => true,
        (_, name) => name == "tr",
    };
    is_frame && element.has_own_text()
        || element.elements().any(|child| {
            is_frame && !belongs(child)
                || child.name == "table"
                || child.heading_level().is_some_and(|level| level <= 2)
                || holds_more_than_data(child)
        })
}

/// `covered` counts, for each column, the rows still taken by a cell from above.
fn cells(row: &Element, covered: &mut [usize; MAX_COLUMNS]) -> Vec<String> {
    let mut cells = Vec::new();
    for cell in row.elements() {
        while covered.get(cells.len()).is_some_and(|&rows| rows > 0) {
            cells.push(String::new());
        }
        let columns = covered.iter_mut().skip(cells.len()).take(cell.number("colspan").unwrap_or(1));
        columns.for_each(|rows| *rows = cell.number("rowspan").unwrap_or(1).max(1));
        cells.push(writer::one_line(cell).replace('|', "\\|"));
    }
    covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
    cells
}
